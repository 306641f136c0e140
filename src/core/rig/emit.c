/* Splits a light into its emitters. */
#include "core/rig/emitters.h"
#include "core/rig/surround.h"
#include "core/surface/space.h"

#define RING_THICKNESS 0.3f /* of its radius */

/* Places in the light's plane, in units of its size. Returns their count, and the radius that each stands for. */
static size_t lay_out(const fly_light *light, fly_detail detail, float places[][2], float *radius)
{
    if (light->area == FLY_RING) {
        size_t count = detail == FLY_FINE ? FLY_MAX_EMITTERS : FLY_MAX_EMITTERS / 2;
        for (size_t i = 0; i < count; i++) {
            places[i][0] = sinf(2.0f * FLY_PI * (float)i / (float)count);
            places[i][1] = cosf(2.0f * FLY_PI * (float)i / (float)count);
        }
        *radius = RING_THICKNESS;
        return count;
    }
    /* Rows and columns, coarse and fine, for a narrow, a middling and a square one. */
    static const size_t grids[3][2][2] = {{{3, 1}, {6, 1}}, {{2, 2}, {4, 2}}, {{2, 2}, {3, 3}}};
    const float aspect = fly_light_aspect(light);
    const size_t *grid = grids[(aspect > 0.3f) + (aspect > 0.7f)][detail], rows = grid[0], columns = grid[1];
    for (size_t i = 0; i < columns * rows; i++) {
        size_t column = i % columns, row = i / columns;
        places[i][0] = aspect * ((float)(2 * column + 1) / (float)columns - 1.0f);
        places[i][1] = (float)(2 * row + 1) / (float)rows - 1.0f;
    }
    *radius = 1.2f / (float)rows;
    return columns * rows;
}

size_t fly_emit(const fly_rig *rig, size_t index, const fly_space *space, float phase, fly_detail detail,
                fly_placed_light *emitters)
{
    const fly_light *light = &rig->lights[index];
    if (light->type == FLY_LIGHT_AMBIENT) {
        return fly_emit_sky(rig, index, space, phase, emitters);
    }
    fly_placed_light whole = emitters[0] = fly_rig_place(rig, index, space, phase);
    if (light->type != FLY_LIGHT_AREA || light->area == FLY_CARD) {
        return light->type != FLY_LIGHT_AREA;
    }
    whole.is_in_surround = fly_rig_light_is_in_surround(rig, index);
    fly_vec3 upright = fly_v3(0.0f, 1.0f, 0.0f), across, along;
    upright = light->frame == FLY_FRAME_CAMERA ? upright : fly_space_turn_in(space, upright);
    fly_area_axes(fly_unit(whole.position), upright, light->roll_degrees, &across, &along);
    float places[FLY_MAX_EMITTERS][2], radius, size = whole.spread * fly_length(whole.position), share = 0.0f;
    size_t count = lay_out(light, light->casts_shadows ? detail : FLY_FINE, places, &radius);
    /* A point at an angle t from the middle gives the subject's centre cos^3 t of what the middle would. */
    for (size_t i = 0; i < count; i++) {
        float slope = whole.spread * hypotf(places[i][0], places[i][1]);
        share += powf(1.0f + slope * slope, -1.5f);
    }
    for (size_t i = 0; i < count; i++) {
        emitters[i] = whole;
        emitters[i].position =
            fly_along(fly_along(whole.position, across, size * places[i][0]), along, size * places[i][1]);
        emitters[i].power =
            fly_scale(whole.power, (1.0f + light->grade * places[i][0] / fly_light_aspect(light)) / share);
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
