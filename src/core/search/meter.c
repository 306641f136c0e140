#include "core/search/meter.h"

#include "core/base/vec.h"

#include <string.h>

#define CLAY_BRIGHTNESS 0.68f
#define HIGHLIGHT 0.93f /* the brightness that only HIGHLIGHT_SHARE of the subject may pass */
#define HIGHLIGHT_SHARE 0.015f
#define DEEPEST_CUT 0.78f /* of the mean brightness, to save highlights */
#define CLEARLY_BRIGHTER 1.15f
#define LEAST_OWN_LIGHT 0.15f /* however bright the lamps are, the rig has a say */

/* Emission is left out: no exposure of the lights could dim it. */
static const fly_color_block *shade(fly_meter meter, const fly_light *lights, size_t count)
{
    memset(meter.scratch, 0, meter.response->surface->block_count * sizeof *meter.scratch);
    return fly_response_shade(meter.response, meter.scratch, lights, count, 0.0f, NULL, 0);
}

/* The tiles' brightness with the colours scaled by `factor`. */
static const float *expose(fly_meter meter, const fly_color_block *colors, float factor)
{
    const fly_operand operands[3] = {{(const float *)colors, 1}, {&factor, 0}, {&factor, 0}};
    meter.response->kernels->map(FLY_TERM_MULTIPLY, (float *)meter.scratch, operands,
                                 meter.response->surface->block_count * 3 * FLY_BLOCK);
    return fly_response_picture(meter.response, meter.scratch, 0);
}

/* Where it can, it looks past the soft mask: lifting a cavity to full brightness would burn out the rest. */
static const float *weights_of(const fly_surface *surface)
{
    return surface->sampling.with_rest ? surface->area_weights : surface->tile_weights;
}

static float mean_of(fly_meter meter, const float *tiles)
{
    const fly_surface *surface = meter.response->surface;
    return meter.response->kernels->reduce(FLY_TERM_ADD, tiles, weights_of(surface), surface->tile_count);
}

float fly_meter_colors(fly_meter meter, const fly_color_block *colors)
{
    return mean_of(meter, expose(meter, colors, 1.0f));
}

/* `unit` is a first guess. The bounds stop a black or unlit subject from running the factor up. */
static float factor_for(fly_meter meter, const fly_color_block *colors, float unit, float brightness)
{
    const float undoing = fly_tone_power(meter.response->tone);
    const float power =
        fly_clampf(1.6f, 0.7f * undoing, 1.15f * undoing); /* near enough to converge, in shade and highlights */
    float factor = unit;
    for (int round = 0; round < 6; round++) {
        factor *= powf(brightness / fly_maxf(mean_of(meter, expose(meter, colors, factor)), 1e-3f), power);
        factor = fly_clampf(factor, 1e-4f * unit, 200.0f * unit);
    }
    return factor;
}

float fly_meter_lights(fly_meter meter, const fly_light *lights, size_t count, float brightness)
{
    float strongest = 1e-30f;
    for (size_t i = 0; i < count; i++) {
        strongest = fly_maxf(strongest, lights[i].intensity);
    }
    return factor_for(meter, shade(meter, lights, count), 1.0f / strongest, brightness);
}

float fly_meter_brightness(fly_meter meter, const fly_light *lights, size_t count)
{
    return fly_meter_colors(meter, shade(meter, lights, count));
}

static bool burns_out(fly_meter meter, const float *tiles)
{
    const fly_surface *surface = meter.response->surface;
    float share = 0.0f;
    for (size_t i = 0; i < surface->tile_count; i++) {
        share += weights_of(surface)[i] * fly_clampf((tiles[i] - HIGHLIGHT) * 20.0f + 0.5f, 0.0f, 1.0f);
    }
    return share > HIGHLIGHT_SHARE;
}

/* A dark model is lifted until it can be read, but not until it looks pale. One with deep cavities is then darkened
 * until its open parts keep their detail. */
static float choose_brightness(fly_meter meter, const fly_color_block *colors, float mood)
{
    float wanted = mood * CLAY_BRIGHTNESS * powf(fly_clampf(meter.response->surface->reflectance, 0.03f, 1.0f), 0.25f);
    wanted *= meter.response->surface->kind == FLY_SUBJECT_ROOM ? 0.85f : 1.0f; /* it fills the frame */
    float low = factor_for(meter, colors, 1.0f, DEEPEST_CUT * wanted), high = factor_for(meter, colors, 1.0f, wanted);
    for (int round = 0; round < 8; round++) {
        float middle = 0.5f * (low + high);
        *(burns_out(meter, expose(meter, colors, middle)) ? &high : &low) = middle;
    }
    return mean_of(meter, expose(meter, colors, high));
}

static float brightness_for(fly_meter meter, const fly_design *design, const fly_color_block *colors)
{
    float brightness = design->settings[FLY_SET_BRIGHTNESS];
    return isnan(brightness) ? choose_brightness(meter, colors, design->mood) : brightness;
}

float fly_meter_exposure(fly_meter meter, const fly_design *design, const fly_light *lights, size_t count)
{
    const fly_color_block *colors = shade(meter, lights, count);
    return factor_for(meter, colors, 1.0f, brightness_for(meter, design, colors));
}

static const fly_color_block *shade_design(fly_meter meter, const fly_design *design, fly_vec3 direction)
{
    fly_light lights[FLY_DESIGN_LIGHTS];
    fly_vec3 key = fly_scale(fly_unit(direction), design->settings[FLY_SET_DISTANCE]);
    return shade(meter, lights, fly_design_lights(design, &design->start, key, 0.0f, lights));
}

/* Scenery may hide the key where it starts. Metered there, it would burn the subject out from anywhere better. */
static fly_vec3 metering_direction(fly_meter meter, const fly_design *design)
{
    const fly_vec3 start = fly_design_key(&design->start);
    if (meter.response->surface->kind != FLY_SUBJECT_PART || design->key_is_pinned || fly_unit(start).z < 0.7f) {
        return start;
    }
    fly_vec3 best = start;
    float most = 0.0f;
    for (int side = 1; side >= -1; side--) {
        fly_vec3 trial = fly_v3(start.x * (float)side, start.y, start.z);
        float brightness = fly_meter_colors(meter, shade_design(meter, design, trial));
        best = brightness > CLEARLY_BRIGHTER * most ? trial : best;
        most = brightness > CLEARLY_BRIGHTER * most ? brightness : most;
    }
    return best;
}

float fly_meter_design(fly_meter meter, fly_design *design, float share, float given)
{
    const fly_color_block *colors = shade_design(meter, design, metering_direction(meter, design));
    float brightness = brightness_for(meter, design, colors);
    design->key_intensity = factor_for(meter, colors, 1.0f, share * brightness);
    design->key_intensity *= design->own_light =
        fly_maxf(1.0f - powf(given / brightness, fly_tone_power(meter.response->tone)), LEAST_OWN_LIGHT);
    return brightness;
}
