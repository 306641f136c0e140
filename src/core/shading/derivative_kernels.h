/* The derivatives of the formula language's operations. Part of kernel_table.c. */
#include "core/shading/formula_kernels.h"
#include "core/shading/shading_kernels.h"

FLY_INLINE fly_wide only_where(fly_mask condition, fly_wide value)
{
    return fly_select(condition, value, fly_real(0.0f));
}

FLY_INLINE fly_wide either(bool is_first, fly_wide first, fly_wide second)
{
    return is_first ? first : second;
}

FLY_INLINE fly_wide ramp_slope(int operand, fly_wide a, fly_wide b, fly_wide c)
{
    const fly_wide per_width = 1.0f / (c - b), t = fly_clamp((a - b) * per_width, 0.0f, 1.0f);
    const fly_wide slope = 6.0f * t * (1.0f - t) * per_width;
    return either(operand == 0, slope, slope * either(operand == 1, t - 1.0f, -t));
}

/* Of term(a, b, c), by one operand. At a corner it is that of the branch which `apply` takes. */
FLY_INLINE fly_wide slope_of(fly_term term, int operand, fly_wide a, fly_wide b, fly_wide c)
{
    const fly_wide one = fly_real(1.0f);
    switch (term) {
    case FLY_TERM_SUBTRACT: return either(operand == 0, one, -one);
    case FLY_TERM_MULTIPLY: return operand == 0 ? b : a;
    case FLY_TERM_DIVIDE: return either(operand == 0, 1.0f / b, -a / (b * b));
    case FLY_TERM_POWER:
        return only_where(fly_abs(a) > 1e-12f,
                          signed_power(a, b) * either(operand == 0, b / a, apply(FLY_TERM_LOG, fly_abs(a), a, a)));
    case FLY_TERM_NEGATE: return -one;
    case FLY_TERM_ABS: return fly_select(a < 0.0f, -one, one);
    case FLY_TERM_SQRT: return only_where(a > 1e-12f, 0.5f * fly_rsqrt(a));
    case FLY_TERM_EXP: return apply(term, a, a, a);
    case FLY_TERM_LOG: return only_where(a > 1e-12f, 1.0f / a);
    case FLY_TERM_MIN: return only_where(operand == 0 ? a < b : a >= b, one);
    case FLY_TERM_MAX: return only_where(operand == 0 ? a > b : a <= b, one);
    case FLY_TERM_CLAMP:
        return only_where(operand == 2 ? fly_max(a, b) >= c : (operand == 0 ? a > b : a <= b) & (fly_max(a, b) < c),
                          one);
    case FLY_TERM_RAMP: return ramp_slope(operand, a, b, c);
    default: return one;
    }
}

FLY_INLINE void pull_back_with(fly_term term, const fly_pullback *given)
{
    const fly_pullback job = *given;
    float repeated[3][FLY_LANES];
    const float *from[3];
    size_t step[3];
    for (int k = 0; k < 3; k++) {
        fly_store(repeated[k], fly_real(job.operands[k].values[0]));
        from[k] = job.operands[k].step ? job.operands[k].values : repeated[k];
        step[k] = job.operands[k].step * FLY_LANES;
    }
    for (size_t i = 0; i < job.count; i += FLY_LANES) {
        fly_wide part = fly_load(job.by_result + i) *
                        slope_of(term, job.operand, fly_load(from[0]), fly_load(from[1]), fly_load(from[2]));
        if (job.adds) {
            part += fly_load(job.by_operand + i);
        }
        fly_store(job.by_operand + i, part);
        from[0] += step[0], from[1] += step[1], from[2] += step[2];
    }
}

static void pull_back(fly_term term, const fly_pullback *job)
{
    switch (term) {
    case FLY_TERM_ADD: pull_back_with(FLY_TERM_ADD, job); break;
    case FLY_TERM_MULTIPLY: pull_back_with(FLY_TERM_MULTIPLY, job); break;
    case FLY_TERM_RAMP: pull_back_with(FLY_TERM_RAMP, job); break;
    default: pull_back_with(term, job); break;
    }
}

/* L* of each brightness, and its derivative. */
static void lightness(const float *shades, size_t count, float *values, float *slopes)
{
    for (size_t i = 0; i < count; i += FLY_LANES) {
        const fly_wide shade = fly_load(shades + i), value = estimate_lightness(shade);
        fly_store(values + i, value);
        fly_store(slopes + i,
                  fly_below(shade, 0.0922f, fly_real(8.0f / 0.0922f), 0.8f * (value + 16.0f) / (shade + 0.055f)));
    }
}

#define TONE_STEP 0.003f
#define BURNT_SLOPE                                                                                                    \
    0.5f /* past white the curve is flat, and a sample that should be darker would never find its way back */

/* The energy's derivative by a factor on one part of a block's light. The tone curve is differenced along that part's
 * colour, in a step that is a fixed share of the sample's luminance. */
FLY_INLINE void pull_back_part(const fly_tone_pullback *job, size_t b, const float part[3][FLY_BLOCK], float *by_part)
{
    fly_color_block raised;
    float shades[FLY_BLOCK], shares[FLY_BLOCK], luminances[FLY_BLOCK];
    FLY_EACH_LANE (lane) {
        const fly_wide3 color = fly_load_rows(job->colors[b].rgb, lane), added = fly_load_rows(part, lane);
        const fly_wide luminance = fly_luma(color.x, color.y, color.z) + 1e-6f;
        const fly_wide share = fly_luma(added.x, added.y, added.z) / luminance, step = TONE_STEP / (share + 1e-9f);
        fly_store_rows(raised.rgb, lane,
                       fly_three(color.x + added.x * step, color.y + added.y * step, color.z + added.z * step));
        fly_store(shares + lane, share);
        fly_store(luminances + lane, luminance);
    }
    brightness(job->tone, &raised, 1, shades);
    FLY_EACH_LANE (lane) {
        const size_t i = b * FLY_BLOCK + (size_t)lane;
        const fly_wide by_shade = fly_load(job->by_shade + i);
        fly_wide slope = (fly_load(shades + lane) - fly_load(job->shades + i)) * (1.0f / TONE_STEP);
        slope = fly_select((fly_load(luminances + lane) > 1.0f - TONE_STEP) & (by_shade > 0.0f),
                           fly_at_least(slope, BURNT_SLOPE), slope);
        fly_store(by_part + i, (by_shade * slope + fly_load(job->by_gain + i)) * fly_load(shares + lane));
    }
}

static void pull_back_tone(const fly_tone_pullback *given)
{
    const fly_tone_pullback job = *given;
    for (size_t b = 0; b < job.block_count; b++) {
        fly_color_block lit;
        FLY_EACH_LANE (lane) {
            for (int c = 0; c < 3; c++) {
                fly_store(lit.rgb[c] + lane,
                          fly_load(job.plain[b].rgb[c] + lane) - fly_load(job.emission[b].rgb[c] + lane));
            }
        }
        pull_back_part(&job, b, ((const fly_color_block *)&lit)->rgb, job.by_share);
        pull_back_part(&job, b, job.samples[b].diffuse, job.by_irradiance);
    }
}
