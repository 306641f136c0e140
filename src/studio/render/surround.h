#ifndef FLY_RENDER_SURROUND_H
#define FLY_RENDER_SURROUND_H

#include "core/rig/surround.h"
#include "firefly/studio/render.h"

/* What glossy surfaces mirror under a list of lights, in the world. False if the list came from no rig. */
static inline bool fly_list_surround(const fly_light_list *list, fly_surround *surround)
{
    if (list->rig) {
        fly_surround_of(surround, list->rig, &list->space, list->phase);
        fly_surround_to_world(surround, &list->space);
    }
    return list->rig != NULL;
}

#endif
