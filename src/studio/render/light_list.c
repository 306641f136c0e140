/* A rig at one phase, as the list of lights that both renderers draw. */
#include "core/rig/emitters.h"
#include "firefly/studio/render.h"

#include <math.h>

fly_light_list fly_list_rig(const fly_rig *rig, const fly_space *space, float phase, fly_listed_light *lights,
                            bool *changes)
{
    const float reach = fly_rig_reach(rig);
    fly_light_list list = {rig->tone,  reach == 0.0f ? INFINITY : reach <= FLY_NO_REACH ? 0.0f : reach * space->radius,
                           0,          lights,
                           rig->local, *space,
                           rig,        phase};
    for (size_t i = 0; i < rig->light_count; i++) {
        fly_placed_light emitters[FLY_MAX_EMITTERS];
        for (size_t k = 0, count = fly_rig_emitters(rig, i, space, phase, emitters); k < count; k++) {
            if (changes) {
                changes[list.count] = fly_rig_light_changes(rig, i);
            }
            lights[list.count++] = (fly_listed_light){emitters[k], space->center, true, true};
        }
    }
    return list;
}
