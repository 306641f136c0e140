/* Across lit things, brightness is a sawtooth: it falls slowly away from the light, and jumps back at each edge,
 * whether what lies behind is darker or paler. So most slopes rise towards the light, though their sum need not. */
#include "photo/scene.h"

#define USUAL_SLANT 0.9f /* radians. Slopes do not show it */
#define HIGHLIGHT_WEIGHT 0.8f
#define FROM_ABOVE 0.014f /* decides where the clues are weak */
#define LEAST_AGREEMENT 0.012f

enum { SIDE = 128 };

/* Light from a lamp or window fades across a room, and the shadows on its walls run against the sawtooth. So the second
 * clue is where the highlights outside the subject lie from its middle, times their share of all highlights. */
static fly_vec3 highlight_offset(fly_grid grey, fly_grid mask)
{
    fly_vec3 bright = {0}, subject = {0};
    float all = 1e-9f;
    for (int y = 0, i = 0; y < grey.height; y++) {
        for (int x = 0; x < grey.width; x++, i++) {
            fly_vec3 place = fly_v3((float)x / SIDE, (float)-y / SIDE, 1.0f);
            float glow = powf(grey.values[i], 6.0f);
            bright = fly_along(bright, place, glow * (1.0f - fly_minf(mask.values[i], 1.0f)));
            all += glow;
            subject = fly_along(subject, place, mask.values[i]);
        }
    }
    return fly_scale(fly_along(bright, subject, -bright.z / fly_maxf(subject.z, 1e-9f)), 1.0f / all);
}

void fly_estimate_scene_light(const fly_working_image *image, fly_light_estimate *estimate, fly_arena *arena)
{
    const fly_box whole = {0.0f, 0.0f, (float)image->grey.width, (float)image->grey.height};
    const float scale = fly_minf(SIDE / fly_maxf(whole.width, whole.height), 1.0f);
    const fly_grid grey =
        fly_grid_resample(image->grey, NULL, whole, (int)(whole.width * scale), (int)(whole.height * scale), arena);
    const fly_grid mask = fly_grid_resample(image->mask, NULL, whole, grey.width, grey.height, arena);
    fly_vec3 sum = {0};
    float total = 1e-9f;
    for (int y = 1; y + 1 < mask.height; y++) {
        for (int i = y * grey.width + 1; i + 1 < (y + 1) * grey.width; i++) {
            const float *at = grey.values + i, weight = (0.4f + mask.values[i]) * fly_minf(*at / 0.2f, 1.0f);
            fly_vec3 rise = fly_v3(at[1] - at[-1], at[-grey.width] - at[grey.width], 0.0f);
            sum = fly_along(sum, rise, weight / (fly_length(rise) + 0.02f * (*at + 0.1f)));
            total += weight;
        }
    }
    float agreement = fly_length(sum) / total;
    sum = fly_along(sum, highlight_offset(grey, mask), HIGHLIGHT_WEIGHT * total);
    sum.y += FROM_ABOVE * total;
    estimate->to_light =
        fly_along(fly_v3(0.0f, 0.0f, cosf(USUAL_SLANT)), fly_unit_or(sum, fly_v3(0.0f, 1.0f, 0.0f)), sinf(USUAL_SLANT));
    estimate->explained = fly_clampf((agreement - LEAST_AGREEMENT) / 0.15f, 0.0f, 1.0f);
    estimate->confidence = 0.15f + 0.2f * estimate->explained; /* the slant is a guess */
    /* No shape is known, so the brighter parts are taken to face the light. */
    fly_histogram greys = {0};
    for (size_t k = 0; k < estimate->count; k++) {
        fly_histogram_add(&greys, fly_luminance(estimate->shading_samples[k].color), 1.0f);
    }
    const float middle = fly_maxf(fly_histogram_quantile(&greys, 0.5f), 0.01f);
    for (size_t k = 0; k < estimate->count; k++) {
        estimate->shading_samples[k].facing = fly_luminance(estimate->shading_samples[k].color) > middle ? 1.0f : -1.0f;
    }
}
