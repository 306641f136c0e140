/* A colour and a lightness for focus, non-focus and background: ELE's nine dimensions. Colours are in the plane of
 * Ottosson's Oklab (2020), where equal steps look equal. */
#include "core/rig/tones.h"
#include "core/rig/warmth.h"
#include "core/shading/lab.h"
#include "core/shading/rows.h"
#include "stage/state.h"

#define GREATEST_CHROMA 22.0f
#define TINT_SHARE 0.43f /* of the skin's tolerance. The rest is for errors of exposure */

enum { CANDIDATES = 16, ITERATIONS = 70, ITERATIONS_PER_FRAME = 2, DIMENSIONS = 3 * FLY_CLASS_COUNT };

/* Its z is 0. */
static fly_vec3 chroma_of(fly_vec3 rgb)
{
    const fly_vec3 cones = {cbrtf(fly_dot(rgb, fly_v3(0.4122215f, 0.5363325f, 0.0514460f))),
                            cbrtf(fly_dot(rgb, fly_v3(0.2119035f, 0.6806995f, 0.1073970f))),
                            cbrtf(fly_dot(rgb, fly_v3(0.0883025f, 0.2817188f, 0.6299787f)))};
    const float scale = 100.0f / fly_dot(cones, fly_v3(0.2104543f, 0.7936178f, -0.0040720f));
    const fly_vec3 chroma = fly_v3(scale * fly_dot(cones, fly_v3(1.9779985f, -2.4285922f, 0.4505937f)),
                                   scale * fly_dot(cones, fly_v3(0.0259040f, 0.7827718f, -0.8086758f)), 0.0f);
    return fly_scale(chroma, fly_minf(GREATEST_CHROMA / (fly_length(chroma) + 1e-6f), 1.0f));
}

/* Of luminance 1. */
static fly_vec3 color_of(fly_tint tint)
{
    fly_vec3 cones = fly_v3(1.0f + 0.003963378f * tint.a + 0.002158038f * tint.b,
                            1.0f - 0.001055613f * tint.a - 0.000638542f * tint.b,
                            1.0f - 0.000894842f * tint.a - 0.012914855f * tint.b);
    cones = fly_mul(cones, fly_mul(cones, cones));
    const fly_vec3 rgb = fly_max3(fly_v3(fly_dot(cones, fly_v3(4.0767417f, -3.3077116f, 0.2309699f)),
                                         fly_dot(cones, fly_v3(-1.2684380f, 2.6097574f, -0.3413194f)),
                                         fly_dot(cones, fly_v3(-0.0041961f, -0.7034186f, 1.7076147f))),
                                  fly_splat(0.02f));
    return fly_scale(rgb, 1.0f / fly_luminance(rgb));
}

/* As a colour picker has them, at full value. */
static fly_vec3 color_of_hue(float hue, float saturation)
{
    float channels[3];
    for (int c = 0; c < 3; c++) {
        float shown = fly_clampf(2.0f - fabsf(remainderf(hue - 120.0f * (float)c, 360.0f)) / 60.0f, 0.0f, 1.0f);
        channels[c] = powf(1.0f - saturation * (1.0f - shown), 2.2f);
    }
    return fly_load3(channels);
}

/* What the mood asks for. */
typedef struct color_targets {
    const float *mood;
    fly_vec3 warm; /* the unit direction from cool to warm */
    fly_vec3 focus, palette[FLY_MAX_PALETTE];
    int palette_count;
    float gap, warm_gap, warmth; /* of the focus over the background, and of the focus alone */
    const fly_tint *former;
} color_targets;

static color_targets read_mood(const fly_stage *stage)
{
    const float *mood = stage->mood.values, tension = mood[FLY_TENSION];
    color_targets targets = {
        .mood = mood,
        .warm = fly_unit(chroma_of(fly_warm_color(0.3f))),
        .focus = isnan(mood[FLY_SATURATION])
                     ? fly_splat(0.0f)
                     : chroma_of(color_of_hue(isnan(mood[FLY_HUE]) ? 30.0f : mood[FLY_HUE], mood[FLY_SATURATION])),
        .palette_count = stage->mood.palette_count,
        .gap = 9.0f + 16.0f * mood[FLY_CONTRAST] + 14.0f * tension - 6.0f * (mood[FLY_VISIBILITY] - 0.5f),
        .warm_gap = 3.0f + 2.0f * mood[FLY_CONTRAST] + 8.0f * tension,
        .warmth = 14.0f * (mood[FLY_MOOD_WARMTH] - 0.5f) + 3.0f * tension,
        .former = stage->has_started ? stage->wanted_tints : NULL,
    };
    for (int i = 0; i < targets.palette_count; i++) {
        targets.palette[i] = chroma_of(stage->mood.palette[i]);
    }
    return targets;
}

static float squared(float x)
{
    return x * x;
}

static float cost_of(const color_targets *targets, const float *point)
{
    const float *mood = targets->mood;
    float cost = 0.0f, warmth[FLY_CLASS_COUNT], lightness[FLY_CLASS_COUNT];
    for (size_t c = 0; c < FLY_CLASS_COUNT; c++) {
        const fly_vec3 chroma = fly_v3(point[3 * c], point[3 * c + 1], 0.0f);
        float nearest = targets->palette_count > 0 ? INFINITY : 0.0f;
        for (int i = 0; i < targets->palette_count; i++) {
            nearest = fly_minf(nearest, squared(fly_distance(chroma, targets->palette[i])));
        }
        warmth[c] = fly_dot(chroma, targets->warm), lightness[c] = point[3 * c + 2];
        cost +=
            mood[FLY_COLOR_PALETTE] * nearest + mood[FLY_COLOR_WARMTH] * squared(fly_cross(chroma, targets->warm).z);
        if (targets->former) {
            cost += mood[FLY_COLOR_CONTINUITY] *
                    squared(fly_distance(fly_load3(point + 3 * c), fly_v3(targets->former[c].a, targets->former[c].b,
                                                                          targets->former[c].lightness)));
        }
    }
    const fly_vec3 focus = fly_v3(point[0], point[1], 0.0f);
    cost += isnan(mood[FLY_HUE])
                ? 0.0f
                : mood[FLY_COLOR_HUE] *
                      squared(fly_distance(focus,
                                           fly_scale(fly_unit_or(targets->focus, fly_splat(0.0f)), fly_length(focus))));
    cost += isnan(mood[FLY_SATURATION])
                ? 0.0f
                : mood[FLY_COLOR_SATURATION] * squared(fly_length(focus) - fly_length(targets->focus));
    cost += mood[FLY_COLOR_LIGHTNESS] * squared(lightness[FLY_FOCUS] - mood[FLY_LIGHTNESS]) +
            mood[FLY_COLOR_WARMTH] * squared(warmth[FLY_FOCUS] - targets->warmth);
    for (int c = FLY_NON_FOCUS; c < FLY_CLASS_COUNT; c++) {
        const float share = c == FLY_BACKGROUND ? 1.0f : 0.18f;
        cost += mood[FLY_COLOR_CONTRAST] * (squared(lightness[FLY_FOCUS] - lightness[c] - share * targets->gap) +
                                            squared(warmth[FLY_FOCUS] - warmth[c] - share * targets->warm_gap));
        cost += mood[FLY_COLOR_DEPTH] * (squared(fly_maxf(lightness[c] - lightness[c - 1] + 2.0f, 0.0f)) +
                                         squared(fly_maxf(warmth[c] - warmth[c - 1], 0.0f)));
    }
    return cost;
}

static fly_bounds bounds_round(const fly_tint *tints)
{
    fly_bounds bounds = {.count = DIMENSIONS, .broad_count = DIMENSIONS};
    for (size_t c = 0; c < FLY_CLASS_COUNT; c++) {
        bounds.axes[3 * c] = (fly_axis){tints[c].a, -GREATEST_CHROMA, GREATEST_CHROMA, 3.0f};
        bounds.axes[3 * c + 1] = (fly_axis){tints[c].b, -GREATEST_CHROMA, GREATEST_CHROMA, 3.0f};
        bounds.axes[3 * c + 2] = (fly_axis){tints[c].lightness, 8.0f, 90.0f, 3.0f};
    }
    return bounds;
}

bool fly_stage_prepare_colors(fly_stage *stage)
{
    for (int c = 0; c < FLY_CLASS_COUNT; c++) {
        stage->wanted_tints[c].lightness = 55.0f - 7.0f * (float)c;
    }
    const fly_bounds bounds = bounds_round(stage->wanted_tints);
    return fly_optimizer_prepare(&stage->color_search, &bounds, CANDIDATES, ITERATIONS, 1, &stage->arena);
}

/* Continuity holds each search back a little, so they go on until one changes next to nothing. */
static void take_result(fly_stage *stage)
{
    fly_coordinates point;
    fly_optimizer_best_point(&stage->color_search, point);
    for (size_t c = 0; c < FLY_CLASS_COUNT; c++) {
        fly_tint *tint = &stage->wanted_tints[c];
        stage->are_colors_stale |=
            fly_distance(fly_load3(point + 3 * c), fly_v3(tint->a, tint->b, tint->lightness)) > 0.7f;
        *tint = (fly_tint){point[3 * c], point[3 * c + 1], point[3 * c + 2]};
    }
}

static void search(fly_stage *stage)
{
    fly_optimizer *optimizer = &stage->color_search;
    if (stage->are_colors_stale && (fly_optimizer_is_done(optimizer) || fly_is_cut(stage))) {
        const fly_bounds bounds = bounds_round(stage->wanted_tints);
        fly_optimizer_restart(optimizer, &bounds);
        stage->are_colors_stale = false;
    }
    if (fly_optimizer_is_done(optimizer)) {
        return;
    }
    const color_targets targets = read_mood(stage);
    for (int round = 0; (round < ITERATIONS_PER_FRAME || fly_is_cut(stage)) && !fly_optimizer_is_done(optimizer);
         round++) {
        fly_optimizer_sample(optimizer);
        for (int i = 0; i < CANDIDATES; i++) {
            fly_coordinates point;
            fly_optimizer_member_point(optimizer, i, point, 0);
            optimizer->members[i].score = (fly_score){cost_of(&targets, point), 0.0f};
        }
        fly_optimizer_update(optimizer);
    }
    if (fly_optimizer_is_done(optimizer)) {
        take_result(stage);
    }
}

void fly_stage_choose_colors(fly_stage *stage)
{
    search(stage);
    const float *mood = stage->mood.values, share = fly_ease(stage, 1.6f);
    for (int c = 0; c < FLY_CLASS_COUNT; c++) {
        fly_tint *current = &stage->tints[c], wanted = stage->wanted_tints[c];
        if (c == FLY_BACKGROUND && !isnan(mood[FLY_BACKGROUND_SATURATION])) {
            const fly_vec3 chroma = chroma_of(color_of_hue(
                isnan(mood[FLY_BACKGROUND_HUE]) ? 30.0f : mood[FLY_BACKGROUND_HUE], mood[FLY_BACKGROUND_SATURATION]));
            wanted.a = chroma.x, wanted.b = chroma.y;
        }
        *current =
            (fly_tint){fly_towards_value(current->a, wanted.a, share), fly_towards_value(current->b, wanted.b, share),
                       fly_towards_value(current->lightness, wanted.lightness, share)};
        stage->colors[c] = fly_chromaticity(fly_tone_tint(stage->options.tone, color_of(*current)));
    }
}

float fly_stage_level_for(const fly_stage *stage, fly_class kind, float luminance)
{
    const fly_tone tone = stage->options.tone;
    const float ratio = fly_luminance_of_lightness(stage->tints[kind].lightness) / luminance;
    return exp2f(stage->options.exposure) * fly_tone_level(tone) *
           powf(ratio, fly_tone_power(tone) / fly_tone_power(FLY_TONE_SRGB));
}

fly_vec3 fly_stage_color_for(const fly_stage *stage, fly_class kind, fly_vec3 practicals)
{
    const bool is_prescribed = stage->mood.palette_count > 0 || !isnan(stage->mood.values[FLY_SATURATION]);
    const float share = fly_minf(2.0f * stage->mood.values[FLY_REALISM], 1.0f) * (1.0f - stage->filter_share);
    return fly_chromaticity(
        fly_mul(stage->colors[kind], fly_mix(fly_splat(1.0f), practicals, is_prescribed ? 0.0f : share)));
}

/* Tries saturations from -0.25, which offsets what is given, to 1 in one block, beside white light, and interpolates
 * where the error passes its bound. */
float fly_stage_saturation_for(const fly_stage *stage, fly_vec3 skin, fly_vec3 given, float strength, fly_vec3 color)
{
    enum { STEPS = 5 };
    if (stage->mood.palette_count > 0 || !isnan(stage->mood.values[FLY_SATURATION])) {
        return 1.0f;
    }
    const fly_tone tone = stage->options.tone;
    const fly_vec3 albedo =
        fly_add(fly_tone_material(tone, (fly_material){skin, .specular = 1.0f}).color, fly_splat(0.02f));
    fly_color_block shown = {0};
    for (int i = 0; i <= STEPS + 1; i++) {
        const fly_vec3 light =
            i > STEPS ? fly_splat(1.0f)
                      : fly_along(given, fly_mix(fly_splat(1.0f), color, 0.25f * (float)(i - 1)), strength);
        fly_rows_set(shown.rgb, (size_t)i, fly_scale(fly_mul(albedo, fly_chromaticity(light)), fly_tone_level(tone)));
    }
    fly_tone_map(tone, &shown, 1);
    const fly_vec3 under_white = fly_lab_from_linear(fly_rows_get(shown.rgb, STEPS + 1));
    const float bound = TINT_SHARE * stage->mood.values[FLY_SKIN_TOLERANCE];
    float above = 0.0f;
    for (int i = STEPS; i >= 0; i--) {
        const float error = fly_color_difference(under_white, fly_lab_from_linear(fly_rows_get(shown.rgb, (size_t)i)));
        if (error <= bound) {
            return i == STEPS ? 1.0f : 0.25f * ((float)(i - 1) + (bound - error) / (above - error));
        }
        if (i < STEPS && error > above) { /* past the least error */
            return 0.25f * (float)i;
        }
        above = error;
    }
    return -0.25f;
}
