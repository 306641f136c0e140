#ifndef FLY_MOLECULE_FRAMES_H
#define FLY_MOLECULE_FRAMES_H

#include "studio/scene/molecule/molecule.h"

static inline const fly_conformation *fly_molecule_frame_at(const fly_molecule *molecule, float time)
{
    const float last = (float)molecule->frames->len - 1.0f;
    return FLY_AT(molecule->frames, fly_conformation,
                  (guint)fly_clampf(time * FLY_FRAMES_PER_SECOND + 1e-3f, 0.0f, last));
}

#endif
