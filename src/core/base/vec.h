/* Small maths beyond the public vec.h, shared by the core and the studio. */
#ifndef FLY_VEC_H
#define FLY_VEC_H

#include "firefly/vec.h"

#define FLY_UP ((fly_vec3){0.0f, 1.0f, 0.0f})
#define FLY_GOLDEN_ANGLE 2.39996323f
#define FLY_COUNT(array) (sizeof(array) / sizeof((array)[0]))

FLY_SMALL int fly_mini(int a, int b)
{
    return a < b ? a : b;
}

FLY_SMALL int fly_maxi(int a, int b)
{
    return a > b ? a : b;
}

FLY_SMALL size_t fly_round_up(size_t count, size_t multiple)
{
    return (count + multiple - 1) / multiple * multiple;
}

FLY_SMALL fly_vec3 fly_load3(const float *values)
{
    return fly_v3(values[0], values[1], values[2]);
}

FLY_SMALL fly_vec3 fly_mul(fly_vec3 a, fly_vec3 b)
{
    return fly_v3(a.x * b.x, a.y * b.y, a.z * b.z);
}

FLY_SMALL fly_vec3 fly_mix(fly_vec3 a, fly_vec3 b, float t)
{
    return fly_along(a, fly_sub(b, a), t);
}

FLY_SMALL fly_vec3 fly_min3(fly_vec3 a, fly_vec3 b)
{
    return fly_v3(fly_minf(a.x, b.x), fly_minf(a.y, b.y), fly_minf(a.z, b.z));
}

FLY_SMALL fly_vec3 fly_max3(fly_vec3 a, fly_vec3 b)
{
    return fly_v3(fly_maxf(a.x, b.x), fly_maxf(a.y, b.y), fly_maxf(a.z, b.z));
}

FLY_SMALL bool fly_finite(fly_vec3 a)
{
    return isfinite(a.x) && isfinite(a.y) && isfinite(a.z);
}

/* Two unit vectors that make a right-handed frame with the unit vector n. They vary smoothly except at -Z. */
static inline void fly_tangents(fly_vec3 n, fly_vec3 *right, fly_vec3 *up)
{
    if (n.z < -0.9999f) {
        *right = fly_v3(-1.0f, 0.0f, 0.0f);
        *up = fly_v3(0.0f, 1.0f, 0.0f);
        return;
    }
    float k = 1.0f / (1.0f + n.z);
    *right = fly_v3(1.0f - n.x * n.x * k, -n.x * n.y * k, -n.x);
    *up = fly_v3(-n.x * n.y * k, 1.0f - n.y * n.y * k, -n.y);
}

/* Point `index` of `count`, spread evenly over the unit sphere on a golden spiral. */
static inline fly_vec3 fly_spiral_point(int index, int count)
{
    float y = 1.0f - (2.0f * (float)index + 1.0f) / (float)count;
    float ring = sqrtf(1.0f - y * y), turn = FLY_GOLDEN_ANGLE * (float)index;
    return fly_v3(ring * sinf(turn), y, ring * cosf(turn));
}

static inline float fly_towards_value(float from, float to, float share)
{
    return from + (to - from) * share;
}

/* CIE L* of a linear luminance. */
static inline float fly_lightness_of(float luminance)
{
    return luminance > 0.008856f ? 116.0f * cbrtf(luminance) - 16.0f : 903.3f * luminance;
}

static inline float fly_smoothstep(float from, float to, float value)
{
    const float t = fly_clampf((value - from) / (to - from), 0.0f, 1.0f);
    return t * t * (3.0f - 2.0f * t);
}

#endif
