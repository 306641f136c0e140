/* From a picture's samples to the solver's estimates of the measures in docs/methods.md. Each threshold is a ramp, so
 * that the search can feel it coming. Part of kernel_table.c. */
#include "core/shading/shading_kernels.h"

FLY_INLINE fly_wide rising(fly_wide x, float from, float to)
{
    return fly_clamp((x - from) * (1.0f / (to - from)), 0.0f, 1.0f);
}

FLY_INLINE void accumulate(float *totals, fly_wide share, const float *weights)
{
    fly_store(totals, fly_load(totals) + share * fly_load(weights));
}

static float false_edges(const fly_sample_set *pairs, const float *shades)
{
    float totals[FLY_BLOCK] = {0};
    for (size_t first = 0; first < pairs->count; first += FLY_BLOCK) {
        FLY_EACH_LANE (lane) {
            const size_t i = first + (size_t)lane;
            const float *pair = shades + pairs->first + i;
            fly_wide step =
                fly_abs(estimate_lightness(fly_load(pair)) - estimate_lightness(fly_load(pair + pairs->count)));
            accumulate(totals + lane,
                       rising(step * fly_load(pairs->scales + i), FLY_FALSE_EDGE_FROM, FLY_FALSE_EDGE_TO),
                       pairs->weights + i);
        }
    }
    return fly_fold_sum(totals);
}

FLY_INLINE void estimate_toned(fly_tone tone, const fly_color_block *linear, fly_color_block *toned)
{
    if (tone != FLY_TONE_FAITHFUL) {
        *toned = *linear;
        tone_map(tone, toned, 1);
        return;
    }
    FLY_EACH_LANE (lane) {
        const fly_wide3 color = fly_shoulder(fly_load_rows(linear->rgb, lane), FLY_FAITHFUL_KNEE);
        fly_store_rows(toned->rgb, lane,
                       fly_three(estimate_decoded(estimate_figure(color.x)), estimate_decoded(estimate_figure(color.y)),
                                 estimate_decoded(estimate_figure(color.z))));
    }
}

static void outline(const fly_sample_set *pairs, const fly_sample_block *samples, const fly_color_block *colors,
                    const float *shades, fly_tone tone, fly_vec3 background, float *lost, float *burnt, float *terms)
{
    const fly_wide3 behind = {fly_real(background.x), fly_real(background.y), fly_real(background.z)};
    const fly_wide3 page = estimate_lab(behind);
    float totals[2][FLY_BLOCK] = {{0}};
    for (size_t first = 0; first < pairs->count; first += FLY_BLOCK) {
        fly_color_block toned;
        estimate_toned(tone, &colors[(pairs->first + first) / FLY_BLOCK], &toned);
        FLY_EACH_LANE (lane) {
            const size_t i = first + (size_t)lane;
            fly_wide3 color = fly_load_rows(toned.rgb, lane);
            fly_wide cover = fly_load(pairs->scales + i), rest = 1.0f - cover;
            color = estimate_lab(fly_three(color.x * cover + behind.x * rest, color.y * cover + behind.y * rest,
                                           color.z * cover + behind.z * rest));
            /* The search's shadows are hard. Drawn soft, a pale surface's would fade through a dark page's colour. */
            fly_wide3 paint = fly_load_rows(samples[(pairs->first + first) / FLY_BLOCK].diffuse, lane);
            fly_wide penumbra = fly_min(25.0f * fly_root(fly_abs(fly_luma(paint.x, paint.y, paint.z))), page.x);
            fly_wide3 apart = {fly_max(color.x, penumbra) - page.x, color.y - page.y, color.z - page.z};
            fly_wide inner = estimate_lightness(fly_load(shades + pairs->first + pairs->count + i)),
                     step = color.x - inner;
            fly_wide merged = rising(fly_root(fly_dot_wide(apart, apart)), 8.5f, 5.0f);
            /* A rim that falls to below the page's lightness further in passes through it, partly within the outline.
             */
            fly_wide crossing = rising(apart.x, 0.0f, 4.0f) * rising(inner - page.x, -1.0f, -5.0f) *
                                rising(apart.y * apart.y + apart.z * apart.z, 50.0f, 20.0f);
            const fly_wide both[2] = {fly_max(merged, 0.35f * crossing),
                                      rising(color.x, 87.0f, 91.0f) * rising(step, 19.0f, 27.0f)};
            for (size_t k = 0; k < 2; k++) {
                accumulate(totals[k] + lane, both[k], pairs->weights + i);
                if (terms) {
                    fly_store(terms + k * pairs->count + i, both[k]);
                }
            }
        }
    }
    *lost = fly_fold_sum(totals[0]);
    *burnt = fly_fold_sum(totals[1]);
}

static float burnt(const float *shades, const float *weights, size_t count)
{
    float totals[FLY_BLOCK] = {0};
    for (size_t first = 0; first < count; first += FLY_BLOCK) {
        FLY_EACH_LANE (lane) {
            accumulate(totals + lane, rising(fly_load(shades + first + lane), FLY_BURNT_FROM, FLY_BURNT_TO),
                       weights + first + lane);
        }
    }
    return fly_fold_sum(totals);
}
