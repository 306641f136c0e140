#include "core/rig/emitters.h"

#include "core/surface/space.h"

#define RING_THICKNESS 0.3f /* of its radius */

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

/* Places in the light's plane, in units of its size. Returns their count, and the radius that each stands for. */
static size_t lay_out(fly_area area, fly_detail detail, float places[][2], float *radius)
{
    if (area == FLY_RING) {
        size_t count = detail == FLY_FINE ? FLY_MAX_EMITTERS : FLY_MAX_EMITTERS / 2;
        for (size_t i = 0; i < count; i++) {
            places[i][0] = sinf(2.0f * FLY_PI * (float)i / (float)count);
            places[i][1] = cosf(2.0f * FLY_PI * (float)i / (float)count);
        }
        *radius = RING_THICKNESS;
        return count;
    }
    size_t columns = area == FLY_STRIP ? 1 : detail == FLY_FINE ? 3 : 2;
    size_t rows = area != FLY_STRIP ? columns : detail == FLY_FINE ? 6 : 3;
    for (size_t i = 0; i < columns * rows; i++) {
        size_t column = i % columns, row = i / columns;
        places[i][0] = (float)(2 * column + 1) / (float)columns - 1.0f;
        places[i][1] = (float)(2 * row + 1) / (float)rows - 1.0f;
    }
    *radius = 1.2f / (float)rows;
    return columns * rows;
}

size_t fly_emit(const fly_rig *rig, size_t index, const fly_space *space, float phase, fly_detail detail,
                fly_placed_light *emitters)
{
    const fly_light *light = &rig->lights[index];
    const fly_placed_light whole = emitters[0] = fly_rig_place(rig, index, space, phase);
    if (light->type != FLY_LIGHT_AREA) {
        return 1;
    }
    fly_vec3 upright = fly_v3(0.0f, 1.0f, 0.0f), across, along;
    upright = light->frame == FLY_FRAME_CAMERA ? upright : fly_space_turn_in(space, upright);
    fly_area_axes(fly_unit(whole.position), upright, light->roll_degrees, &across, &along);
    float places[FLY_MAX_EMITTERS][2], radius, size = whole.spread * fly_length(whole.position), share = 0.0f;
    size_t count = lay_out(light->area, light->casts_shadows ? detail : FLY_FINE, places, &radius);
    /* A point at an angle t from the middle gives the subject's centre cos^3 t of what the middle would. */
    for (size_t i = 0; i < count; i++) {
        float slope = whole.spread * hypotf(places[i][0], places[i][1]);
        share += powf(1.0f + slope * slope, -1.5f);
    }
    for (size_t i = 0; i < count; i++) {
        emitters[i] = whole;
        emitters[i].position =
            fly_along(fly_along(whole.position, across, size * places[i][0]), along, size * places[i][1]);
        emitters[i].power = fly_scale(whole.power, 1.0f / share);
        emitters[i].spread = whole.spread * radius;
    }
    return count;
}

size_t fly_rig_emitters(const fly_rig *rig, size_t index, const fly_space *space, float phase,
                        fly_placed_light emitters[FLY_MAX_EMITTERS])
{
    size_t count = fly_emit(rig, index, space, phase, FLY_FINE, emitters);
    for (size_t i = 0; i < count; i++) {
        emitters[i] = fly_placed_to_world(emitters[i], space);
    }
    return count;
}
