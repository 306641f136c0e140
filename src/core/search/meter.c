#include "core/search/meter.h"

#include "core/base/vec.h"

#include <string.h>

#define CLAY_BRIGHTNESS 0.6f

/* A dark model is lifted until it can be read, but not until it looks pale. */
float fly_meter_target(const fly_goal *goal, const fly_surface *surface)
{
    float given = goal->settings[FLY_SET_BRIGHTNESS];
    return isnan(given) ? CLAY_BRIGHTNESS * powf(fly_clampf(surface->reflectance, 0.03f, 1.0f), 0.25f) : given;
}

/* Emission is left out: no exposure of the lights could dim it. */
float fly_meter_lights(const fly_light *lights, size_t count, fly_response *response, float brightness, fly_color_block *scratch)
{
    const fly_surface *surface = response->surface;
    memset(scratch, 0, surface->block_count * sizeof *scratch);
    const fly_color_block *colors = fly_response_shade(response, scratch, lights, count, 0.0f, NULL, 0);
    /* The start is in the lights' own unit, and the bounds stop a black or unlit subject from running it up. */
    float strongest = 1e-30f;
    for (size_t i = 0; i < count; i++) {
        strongest = fly_maxf(strongest, lights[i].intensity);
    }
    float factor = 1.0f / strongest;
    for (int round = 0; round < 6; round++) {
        const fly_operand operands[3] = {{(const float *)colors, 1}, {&factor, 0}, {&factor, 0}};
        response->kernels->map(FLY_TERM_MULTIPLY, (float *)scratch, operands, surface->block_count * 3 * FLY_BLOCK);
        const float *picture = fly_response_picture(response, scratch, 0);
        float mean = response->kernels->reduce(FLY_TERM_ADD, picture, surface->tile_weights, surface->tile_count);
        /* Every tone curve is close to a power between 1 / 1.4 and 1 / 2.2. */
        factor = fly_clampf(factor * powf(brightness / fly_maxf(mean, 1e-3f), 1.6f), 1e-4f / strongest, 200.0f / strongest);
    }
    return factor;
}

float fly_meter_design(const fly_design *design, fly_response *response, float brightness, fly_color_block *scratch)
{
    fly_light lights[FLY_DESIGN_LIGHTS];
    fly_vec3 key = fly_scale(fly_unit(fly_design_key(&design->start)), design->settings[FLY_SET_DISTANCE]);
    return fly_meter_lights(lights, fly_design_lights(design, &design->start, key, NULL, lights), response, brightness, scratch);
}
