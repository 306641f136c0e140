#include "core/rig/emitters.h"

fly_vec3 fly_caught_light(const fly_placed_light *key, fly_vec3 position)
{
    fly_vec3 to_key = key->type == FLY_LIGHT_DIRECTIONAL ? key->position : fly_unit(fly_sub(key->position, position));
    float cosine = -fly_dot(to_key, fly_unit(position));
    return fly_scale(fly_arriving_at(key, position), fly_maxf(0.5f + 0.5f * cosine, 1e-4f));
}

fly_placed_light fly_rig_place(const fly_rig *rig, size_t index, const fly_space *space, float phase)
{
    const fly_light *light = &rig->lights[index], *key = fly_is_reflector(light) ? fly_rig_find(rig, FLY_KEY) : NULL;
    fly_placed_light placed = fly_light_place(light, space, phase);
    if (key) {
        fly_placed_light now = fly_light_place(key, space, phase), first = fly_light_place(key, space, 0.0f);
        float at_start = fly_luminance(fly_caught_light(&first, fly_light_place(light, space, 0.0f).position));
        fly_vec3 caught = fly_caught_light(&now, placed.position);
        placed.power = fly_mul(placed.power, fly_scale(caught, at_start > 0.0f ? 1.0f / at_start : 0.0f));
    }
    return placed;
}

void fly_area_axes(fly_vec3 direction, fly_vec3 upright, float roll_degrees, fly_vec3 *across, fly_vec3 *along)
{
    fly_vec3 right, up;
    fly_tangents(direction, &right, &up);
    right = fly_unit_or(fly_cross(upright, direction), right);
    up = fly_cross(direction, right);
    float cosine = cosf(fly_radians(roll_degrees)), sine = sinf(fly_radians(roll_degrees));
    *across = fly_along(fly_scale(right, cosine), up, -sine);
    *along = fly_along(fly_scale(up, cosine), right, sine);
}
