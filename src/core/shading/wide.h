/* One vector type, FLY_LANES floats wide. Every operation here is plain IEEE arithmetic on each lane by itself (no
 * fused or estimated instructions), so all widths give the same bits. Needs GCC or Clang. */
#ifndef FLY_SHADING_WIDE_H
#define FLY_SHADING_WIDE_H

#include "firefly/shading.h"

#ifndef FLY_LANES
#define FLY_LANES 4
#endif

#if defined(__SSE2__) && FLY_LANES > 1
#include <immintrin.h>
#endif

typedef float fly_wide __attribute__((vector_size(FLY_LANES * 4), aligned(4), may_alias));
typedef int32_t fly_mask __attribute__((vector_size(FLY_LANES * 4), aligned(4), may_alias));

#define FLY_INLINE static inline __attribute__((always_inline))

/* For what would add more to a page's download than a call does to its time. */
#ifdef __EMSCRIPTEN__
#define FLY_LONG static __attribute__((noinline, unused))
#else
#define FLY_LONG FLY_INLINE
#endif

FLY_INLINE fly_wide fly_real(float x)
{
    return x - (fly_wide){0};
}

FLY_INLINE fly_wide fly_load(const float *from)
{
    return *(const fly_wide *)from;
}

FLY_INLINE void fly_store(float *to, fly_wide value)
{
    *(fly_wide *)to = value;
}

FLY_INLINE void fly_store_ints(int32_t *to, fly_mask value)
{
    *(fly_mask *)to = value;
}

FLY_INLINE fly_mask fly_truncate(fly_wide x)
{
    return __builtin_convertvector(x, fly_mask);
}

/* The number of the pixel that holds a place within a small picture. WebAssembly's conversion is slow, since it
 * saturates, so there the whole number is read from the low bits of its sum with 2^23. */
FLY_INLINE fly_mask fly_pixel_index(fly_wide column, fly_wide row, int width)
{
#ifdef __wasm_simd128__
    return (fly_mask)(__builtin_wasm_trunc_f32x4(row) * (float)width + __builtin_wasm_trunc_f32x4(column) + 0x1p23f) &
           0x7FFFFF;
#else
    return fly_truncate(row) * width + fly_truncate(column);
#endif
}

FLY_INLINE fly_wide fly_to_float(fly_mask x)
{
    return __builtin_convertvector(x, fly_wide);
}

/* A comparison gives all ones in each true lane. */
FLY_INLINE fly_wide fly_select(fly_mask condition, fly_wide yes, fly_wide no)
{
    return (fly_wide)(((fly_mask)yes & condition) | ((fly_mask)no & ~condition));
}

/* GCC does not see a minimum in a select, and these are the commonest operations. Both give b if either is NaN. */
#if defined(__AVX512F__) && FLY_LANES == 16
#define FLY_NATIVE(operation) _mm512_##operation##_ps
#elif defined(__AVX__) && FLY_LANES == 8
#define FLY_NATIVE(operation) _mm256_##operation##_ps
#elif defined(__SSE2__) && FLY_LANES == 4
#define FLY_NATIVE(operation) _mm_##operation##_ps
#endif

FLY_INLINE fly_wide fly_min(fly_wide a, fly_wide b)
{
#ifdef FLY_NATIVE
    return FLY_NATIVE(min)(a, b);
#elif defined(__wasm_simd128__)
    return __builtin_wasm_pmin_f32x4(b, a);
#else
    return fly_select(a < b, a, b);
#endif
}

FLY_INLINE fly_wide fly_max(fly_wide a, fly_wide b)
{
#ifdef FLY_NATIVE
    return FLY_NATIVE(max)(a, b);
#elif defined(__wasm_simd128__)
    return __builtin_wasm_pmax_f32x4(b, a);
#else
    return fly_select(a > b, a, b);
#endif
}

FLY_INLINE bool fly_any(fly_mask condition)
{
#if defined(FLY_NATIVE) && FLY_LANES < 16
    return FLY_NATIVE(movemask)((fly_wide)condition) != 0;
#elif defined(__wasm_simd128__)
    return __builtin_wasm_bitmask_i32x4(condition) != 0;
#else
    int32_t any = 0;
    for (int i = 0; i < FLY_LANES; i++) {
        any |= condition[i];
    }
    return any != 0;
#endif
}

FLY_INLINE fly_wide fly_gather(const float *values, const int32_t *indices)
{
#if defined(__AVX512F__) && FLY_LANES == 16
    return _mm512_i32gather_ps(_mm512_loadu_si512(indices), values, 4);
#elif FLY_LANES == 4 /* left as a loop, it would go through memory */
    return (fly_wide){values[indices[0]], values[indices[1]], values[indices[2]], values[indices[3]]};
#else
    fly_wide gathered = {0};
    for (int i = 0; i < FLY_LANES; i++) {
        gathered[i] = values[indices[i]];
    }
    return gathered;
#endif
}

FLY_INLINE fly_wide fly_at_least(fly_wide x, float low)
{
    return fly_max(x, fly_real(low));
}

/* NaN becomes `low`. */
FLY_INLINE fly_wide fly_clamp(fly_wide x, float low, float high)
{
    return fly_min(fly_at_least(x, low), fly_real(high));
}

FLY_INLINE fly_wide fly_abs(fly_wide x)
{
    return (fly_wide)((fly_mask)x & INT32_MAX);
}

/* `a` where x < limit, otherwise `b`. */
FLY_INLINE fly_wide fly_below(fly_wide x, float limit, fly_wide a, fly_wide b)
{
    return fly_select(x < limit, a, b);
}

/* For |x| under 2^31. */
FLY_INLINE fly_wide fly_floor(fly_wide x)
{
    fly_mask whole = fly_truncate(x);
    return fly_to_float(whole + (fly_to_float(whole) > x));
}

/* For x >= 0. */
FLY_INLINE fly_wide fly_root(fly_wide x)
{
#ifdef FLY_NATIVE
    return FLY_NATIVE(sqrt)(x);
#elif defined(__wasm_simd128__)
    return __builtin_wasm_sqrt_f32x4(x);
#else
    for (int i = 0; i < FLY_LANES; i++) {
        x[i] = __builtin_sqrtf(x[i]);
    }
    return x;
#endif
}

/* Finite at 0. */
FLY_INLINE fly_wide fly_rsqrt(fly_wide x)
{
    return 1.0f / fly_root(fly_at_least(x, 1e-30f));
}

/* For x > 0. With the mantissa m within a factor of sqrt 2 of 1, ln m = 2 atanh((m - 1) / (m + 1)). */
FLY_LONG fly_wide fly_log2(fly_wide x)
{
    fly_mask shifted = (fly_mask)x - 0x3F3504F3;
    fly_wide mantissa = (fly_wide)((shifted & 0x007FFFFF) + 0x3F3504F3);
    fly_wide s = (mantissa - 1.0f) / (mantissa + 1.0f), s2 = s * s;
    /* tools/fit_log2.py fits the last term. */
    return fly_to_float(shifted >> 23) + s * (2.88539008f + s2 * (0.96179669f + s2 * 0.58780f));
}

/* Taylor's series about the nearest whole number: within 4e-6. */
FLY_LONG fly_wide fly_exp2(fly_wide x)
{
    x = fly_clamp(x, -126.0f, 127.0f);
    fly_mask biased = fly_truncate(x + 127.5f);
    fly_wide f = x - fly_to_float(biased - 127);
    fly_wide series =
        1.0f + f * (0.69314718f + f * (0.24022651f + f * (0.05550411f + f * (0.00961813f + f * 0.00133336f))));
    return series * (fly_wide)(biased << 23);
}

FLY_LONG fly_wide fly_pow(fly_wide x, float exponent)
{
    return fly_exp2(fly_log2(fly_at_least(x, 1e-30f)) * exponent);
}

typedef struct fly_wide3 {
    fly_wide x, y, z;
} fly_wide3;

#define fly_three(x, y, z) ((fly_wide3){x, y, z})

FLY_INLINE fly_wide3 fly_load_rows(const float rows[3][FLY_BLOCK], int lane)
{
    return (fly_wide3){fly_load(rows[0] + lane), fly_load(rows[1] + lane), fly_load(rows[2] + lane)};
}

FLY_INLINE void fly_store_rows(float rows[3][FLY_BLOCK], int lane, fly_wide3 value)
{
    fly_store(rows[0] + lane, value.x);
    fly_store(rows[1] + lane, value.y);
    fly_store(rows[2] + lane, value.z);
}

FLY_INLINE fly_wide fly_dot_wide(fly_wide3 a, fly_wide3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

FLY_INLINE fly_wide fly_dot_each(fly_wide3 a, fly_vec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

/* b - a s */
FLY_INLINE fly_wide3 fly_towards(fly_vec3 b, fly_wide3 a, float s)
{
    return (fly_wide3){b.x - a.x * s, b.y - a.y * s, b.z - a.z * s};
}

/* Sums always keep FLY_BLOCK running totals and fold them in this order, whatever the width. */
FLY_INLINE float fly_fold_sum(const float totals[FLY_BLOCK])
{
    float quarter[4];
    for (int i = 0; i < 4; i++) {
        quarter[i] = (totals[i] + totals[i + 4]) + (totals[i + 8] + totals[i + 12]);
    }
    return (quarter[0] + quarter[2]) + (quarter[1] + quarter[3]);
}

/* NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is declared here */
#define FLY_EACH_LANE(lane) for (int lane = 0; (lane) < FLY_BLOCK; (lane) += FLY_LANES)

#endif
