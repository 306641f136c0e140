/* What the setting `from-face` does: it measures directions from where the subject's face looks, and meters there. */
#ifndef FLY_SOLVER_FACE_FRAME_H
#define FLY_SOLVER_FACE_FRAME_H

#include "core/energy/settings.h"
#include "core/surface/surface.h"
#include "firefly/solver.h"

static inline bool fly_follows_face(const fly_goal *goal, const fly_solver_options *options)
{
    return goal->settings[FLY_SET_FROM_FACE] > 0.0f && options->face.region.radius > 0.0f;
}

/* Only the axes are set. */
fly_space fly_face_axes(fly_vec3 forward, fly_vec3 up);

/* From a face's own axes to the subject's space. As the face turns away, its lights come back round to the camera. */
fly_vec3 fly_direction_from_face(const fly_face *face, const fly_space *space, fly_vec3 direction);

/* Turns the key's place and range, and mirrors them if `side` asks for the face's other side. */
void fly_place_key_from_face(fly_entry *key, fly_face_side side, const fly_face *face, const fly_space *space);

/* Gives the face most of the weight in means and in the meter. The rest keeps enough not to be burnt. */
void fly_weigh_face(const fly_surface *surface, const fly_face *face);

#endif
