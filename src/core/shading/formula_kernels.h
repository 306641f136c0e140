/* The operations of the formula language, on rows of tiles. Part of kernel_table.c. */
#include "core/base/vec.h"
#include "core/shading/kernels.h"
#include "core/shading/wide.h"

/* |a|^b, with a's sign if b is odd. */
FLY_INLINE fly_wide signed_power(fly_wide a, fly_wide b)
{
    fly_wide magnitude = fly_exp2(fly_log2(fly_at_least(fly_abs(a), 1e-37f)) * b);
    fly_mask whole = fly_truncate(fly_clamp(b, -1e6f, 1e6f));
    return fly_select((a < 0.0f) & (fly_to_float(whole) == b) & ((whole & 1) != 0), -magnitude, magnitude);
}

FLY_INLINE fly_wide smooth_step(fly_wide t)
{
    t = fly_clamp(t, 0.0f, 1.0f);
    return t * t * (3.0f - 2.0f * t);
}

FLY_INLINE fly_wide apply(fly_term term, fly_wide a, fly_wide b, fly_wide c)
{
    switch (term) {
    case FLY_TERM_ADD: return a + b;
    case FLY_TERM_SUBTRACT: return a - b;
    case FLY_TERM_MULTIPLY: return a * b;
    case FLY_TERM_DIVIDE: return a / b;
    case FLY_TERM_POWER: return signed_power(a, b);
    case FLY_TERM_NEGATE: return -a;
    case FLY_TERM_ABS: return fly_abs(a);
    case FLY_TERM_SQRT: return fly_root(fly_at_least(a, 0.0f));
    case FLY_TERM_EXP: return fly_exp2(a * 1.44269504f);
    case FLY_TERM_LOG: return fly_log2(fly_at_least(a, 1e-37f)) * 0.69314718f;
    case FLY_TERM_MIN: return fly_min(a, b);
    case FLY_TERM_MAX: return fly_max(a, b);
    case FLY_TERM_CLAMP: return fly_min(fly_max(a, b), c);
    case FLY_TERM_RAMP: return smooth_step((a - b) / (c - b));
    default: return b;
    }
}

/* `term` is a constant at each call, so every operation gets a loop of its own. */
FLY_INLINE void map_with(fly_term term, float *out, const fly_operand operands[3], size_t count)
{
    float repeated[3][FLY_LANES];
    const float *from[3];
    size_t step[3];
    for (int k = 0; k < 3; k++) {
        fly_store(repeated[k], fly_real(operands[k].values[0]));
        from[k] = operands[k].step ? operands[k].values : repeated[k];
        step[k] = operands[k].step * FLY_LANES;
    }
    for (size_t i = 0; i < count; i += FLY_LANES) {
        fly_store(out + i, apply(term, fly_load(from[0]), fly_load(from[1]), fly_load(from[2])));
        from[0] += step[0], from[1] += step[1], from[2] += step[2];
    }
}

static void map(fly_term term, float *out, const fly_operand operands[3], size_t count)
{
#define CASE(name)                                                                                                     \
    case FLY_TERM_##name: map_with(FLY_TERM_##name, out, operands, count); break
    switch (term) {
        CASE(ADD);
        CASE(SUBTRACT);
        CASE(MULTIPLY);
        CASE(DIVIDE);
        CASE(POWER);
        CASE(NEGATE);
        CASE(ABS);
        CASE(SQRT);
        CASE(EXP);
        CASE(LOG);
        CASE(MIN);
        CASE(MAX);
        CASE(CLAMP);
        CASE(RAMP);
    default: break;
    }
#undef CASE
}

FLY_INLINE float reduce_with(fly_term term, const float *values, const float *weights, size_t count)
{
    fly_wide running[FLY_BLOCK / FLY_LANES];
    FLY_EACH_LANE (lane) {
        running[lane / FLY_LANES] = fly_real(term == FLY_TERM_ADD ? 0.0f : values[0]);
    }
    for (size_t i = 0; i < count; i += FLY_BLOCK) {
        FLY_EACH_LANE (lane) {
            fly_wide value = fly_load(values + i + lane), *total = &running[lane / FLY_LANES];
            if (term == FLY_TERM_ADD) {
                value *= fly_load(weights + i + lane);
            }
            *total = apply(term, *total, value, value);
        }
    }
    const float *totals = (const float *)running;
    if (term == FLY_TERM_ADD) {
        return fly_fold_sum(totals);
    }
    float extreme = totals[0];
    for (int i = 1; i < FLY_BLOCK; i++) {
        extreme = term == FLY_TERM_MIN ? fly_minf(extreme, totals[i]) : fly_maxf(extreme, totals[i]);
    }
    return extreme;
}

static float reduce(fly_term term, const float *values, const float *weights, size_t count)
{
    switch (term) {
    case FLY_TERM_MIN: return reduce_with(FLY_TERM_MIN, values, weights, count);
    case FLY_TERM_MAX: return reduce_with(FLY_TERM_MAX, values, weights, count);
    default: return reduce_with(FLY_TERM_ADD, values, weights, count);
    }
}

FLY_INLINE void blend_with(fly_term term, float *out, const fly_blend *corners, size_t count)
{
    const float *a = corners->rows[0], *b = corners->rows[1], *c = corners->rows[2], *d = corners->rows[3];
    const float wa = corners->weights[0], wb = corners->weights[1], wc = corners->weights[2], wd = corners->weights[3];
    for (size_t i = 0; i < count; i += FLY_LANES) {
        fly_wide value = (fly_load(a + i) * wa + fly_load(b + i) * wb) + (fly_load(c + i) * wc + fly_load(d + i) * wd);
        fly_store(out + i, apply(term, fly_load(out + i), value, value));
    }
}

static void blend(fly_term term, float *out, const fly_blend *corners, size_t count)
{
    switch (term) {
    case FLY_TERM_ADD: blend_with(FLY_TERM_ADD, out, corners, count); break;
    case FLY_TERM_MIN: blend_with(FLY_TERM_MIN, out, corners, count); break;
    case FLY_TERM_MAX: blend_with(FLY_TERM_MAX, out, corners, count); break;
    default: blend_with(FLY_TERM_NUMBER, out, corners, count); break;
    }
}
