/* Lights as the window shows them: as dots and as numbers. */
#include "firefly/studio/inspect.h"
#include "viewer/engine.h"

void view_lighting_add(view_lighting *lighting, const fly_space *space, const char *name, fly_role role,
                       const fly_placed_light *light, fly_vec3 subject)
{
    fly_vec3 to_light;
    const fly_vec3 value = fly_incident_light(light, subject, &to_light);
    if (lighting->count < VIEW_MOST_LIGHTS) {
        lighting->lights[lighting->count++] =
            (view_light){name,
                         role,
                         light->type,
                         fly_space_turn_in(space, to_light),
                         fly_scale(value, 1.0f / fly_maxf(fly_largest(value), 1e-20f)),
                         fly_luminance(value),
                         fly_degrees(atanf(light->spread))};
    }
}

void view_lighting_describe(view_lighting *lighting, const fly_rig *rig, const fly_space *space, float phase,
                            float tail)
{
    lighting->count = 0;
    for (const fly_light *light = rig->lights; light < rig->lights + rig->light_count; light++) {
        const fly_placed_light placed = fly_light_place_in_world(light, space, phase);
        view_lighting_add(lighting, space, fly_role_names[light->role], light->role, &placed, space->center);
    }
    const fly_light *key = fly_rig_find(rig, FLY_KEY);
    lighting->key_moves = key && key->path.count > 0;
    for (int i = 0; lighting->key_moves && i < VIEW_TRAIL; i++) {
        const float back = (float)i / (VIEW_TRAIL - 1);
        lighting->path[i] = fly_unit(fly_light_place(key, space, phase - back).position);
        lighting->tail[i] = fly_unit(fly_light_place(key, space, phase - back * tail).position);
    }
}
