#include "photo/light_estimate.h"

#include "core/base/least_squares.h"
#include "core/rig/emitters.h"

#define USUAL_SHADE 0.4f        /* assumed as far as the picture shows no shadow */
#define LEAST_SCENE_SHADE 0.24f /* what is darker than this is dark paint */
#define CLEAR_GAIN 0.75f        /* the most of the misfit that a second light may leave */
#define LEAST_RIM 0.3f          /* of the lit side's brightness */

enum { RIM_SECTORS = 12 };

/* A rim is a stretch of outline, turned from the key, that is brighter than what lies just inside it. */
static void find_rim(const fly_light_estimate *estimate, float lit, fly_look *look)
{
    struct {
        float sum[2], count[2];
    } sectors[RIM_SECTORS] = {0};
    for (const fly_shading_sample *at = estimate->shading_samples; at < estimate->shading_samples + estimate->count;
         at++) {
        if (at->normal.z < 0.75f && at->facing < 0.25f) {
            int sector =
                (int)(RIM_SECTORS * (1.0f + atan2f(at->normal.y, at->normal.x) / (2.0f * FLY_PI)) + 0.5f) % RIM_SECTORS;
            sectors[sector].sum[at->is_outline] += at->is_outline || at->normal.z > 0.5f ? fly_sample_grey(at) : 0.0f;
            sectors[sector].count[at->is_outline] += at->is_outline || at->normal.z > 0.5f;
        }
    }
    fly_vec3 side = {0};
    float greatest = 0.0f;
    for (int i = 0; i < RIM_SECTORS; i++) {
        if (fly_minf(sectors[i].count[0], sectors[i].count[1]) >= 8.0f) {
            float excess = (sectors[i].sum[1] / sectors[i].count[1] - sectors[i].sum[0] / sectors[i].count[0]) / lit;
            float angle = 2.0f * FLY_PI * (float)i / RIM_SECTORS;
            side = fly_along(side, fly_v3(cosf(angle), sinf(angle), 0.0f),
                             fly_maxf(excess - 0.5f * LEAST_RIM, 0.0f) * sectors[i].count[1]);
            greatest = fly_maxf(greatest, excess);
        }
    }
    look->rim = greatest > LEAST_RIM ? fly_minf(3.0f * greatest, 3.0f) : 0.0f;
    look->to_rim = fly_unit(fly_along(fly_v3(0.0f, 0.0f, -0.8f), fly_unit(side), 0.6f));
}

/* The variance of the linear colours that is left by the key, ambient light and one more light. `strengths` gets the
 * luminances of the first and the last. */
static float misfit_with(const fly_light_estimate *estimate, fly_vec3 to_other, float strengths[2])
{
    fly_least_squares fits[3] = {{.count = 4}, {.count = 4}, {.count = 4}};
    for (size_t i = 0; i < estimate->count; i += 1 + estimate->count / 400) {
        const fly_shading_sample *at = &estimate->shading_samples[i];
        const float terms[FLY_MOST_UNKNOWNS] = {1.0f, fly_maxf(at->facing, 0.0f),
                                                fly_maxf(fly_dot(at->normal, to_other), 0.0f), at->normal.z};
        const float color[3] = {at->color.x, at->color.y, at->color.z};
        for (int c = 0; c < 3; c++) { /* squared is near enough to linear */
            const float value = color[c] / at->albedo;
            fly_least_squares_add(&fits[c], terms, estimate->power > 1.5f ? value * value : value,
                                  1.0f / (1.0f + 4.0f * terms[1]));
        }
    }
    float misfit = 0.0f, unknowns[4];
    strengths[0] = strengths[1] = 0.0f;
    for (int c = 0; c < 3; c++) {
        const float variance = (float)(fits[c].squared_sum - fits[c].sum * fits[c].sum / fits[c].weight);
        misfit += variance * (1.03f - fly_least_squares_solve(&fits[c], 1e-3f, unknowns));
        strengths[0] += unknowns[1], strengths[1] += unknowns[2];
    }
    return misfit;
}

/* A second light shows as a shadow side that brightens again, or changes colour. In front it is the fill, and behind it
 * is a rim. */
static void find_side_light(const fly_light_estimate *estimate, fly_look *look)
{
    enum { DIRECTIONS = 80 };
    float strengths[2], share = 0.0f, least = CLEAR_GAIN * misfit_with(estimate, fly_splat(0.0f), strengths);
    fly_vec3 best = {0};
    for (int i = 0; i < DIRECTIONS; i++) {
        const fly_vec3 trial = fly_spiral_point(i, DIRECTIONS);
        if (fly_dot(trial, estimate->to_light) < 0.3f && trial.z > -0.7f) {
            const float misfit = misfit_with(estimate, trial, strengths);
            if (misfit < least && strengths[0] > 0.0f && strengths[1] > 0.12f * strengths[0]) {
                least = misfit, best = trial, share = fly_minf(strengths[1] / strengths[0], 3.0f);
            }
        }
    }
    if (share > 0.0f && best.z > -0.15f) {
        look->to_fill = best;
        look->rim *= fly_dot(best, look->to_rim) < 0.3f;
    } else if (share > 0.0f && look->sitter == FLY_FACE) {
        look->rim = share, look->to_rim = best;
    }
}

/* Where the guessed shape is wrong, each side holds some of the other, so the levels lie a little beyond the
 * medians. */
void fly_light_estimate_describe(fly_light_estimate *estimate, fly_look *look)
{
    fly_histogram towards = {0}, away = {0};
    float mean = 0.0f;
    for (const fly_shading_sample *at = estimate->shading_samples; at < estimate->shading_samples + estimate->count;
         at++) {
        fly_histogram_add(&towards, fly_sample_grey(at),
                          fly_clampf((at->facing - 0.3f) / 0.5f, 1e-3f, 1.0f) * (at->facing > 0.0f));
        fly_histogram_add(&away, fly_sample_grey(at),
                          at->is_outline ? 0.0f : fly_clampf((0.15f - at->facing) / 0.3f, 0.0f, 1.0f));
        mean += fly_sample_grey(at) / (float)estimate->count;
    }
    float doubt = 0.38f * (1.0f - fly_clampf(estimate->explained, 0.0f, 1.0f));
    float lit = fly_maxf(fly_histogram_quantile(&towards, 0.5f + doubt), 0.01f),
          seen = fly_histogram_quantile(&away, 0.5f - doubt) / lit;
    float trust = away.total / (away.total + 0.01f * (float)estimate->count);
    look->shade = fly_clampf(trust * seen + (1.0f - trust) * USUAL_SHADE,
                             look->sitter == FLY_SCENE ? LEAST_SCENE_SHADE : 0.04f, 0.85f);
    look->lightness = fly_minf(mean / lit, 1.0f);
    float linear = powf(look->shade, estimate->power);
    look->key_to_fill = fly_clampf(FLY_FILL_CAUGHT * (1.0f - linear) / linear, 1.0f, 64.0f);
    estimate->lit = lit;
    look->rim = 0.0f;
    if (look->sitter == FLY_OBJECT) {
        find_rim(estimate, lit, look);
    }
    look->to_fill = fly_splat(0.0f);
    if (look->sitter == FLY_FACE || (look->sitter == FLY_OBJECT && estimate->explained > 0.5f)) {
        find_side_light(estimate, look);
    }
}
