/* Small maths, shared by the core and the studio. */
#ifndef FLY_VEC_H
#define FLY_VEC_H

#include "firefly/base.h"

#include <math.h>

#define FLY_PI 3.14159265358979f
#define FLY_UP ((fly_vec3){0.0f, 1.0f, 0.0f})
#define FLY_GOLDEN_ANGLE 2.39996323f
#define FLY_COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* A call would be longer than these, above all in WebAssembly, which passes structs through memory. */
#define FLY_SMALL static inline __attribute__((always_inline, unused))

/* Unlike fminf and fmaxf, these compile to one instruction. */
FLY_SMALL float fly_minf(float a, float b)
{
    return a < b ? a : b;
}

FLY_SMALL float fly_maxf(float a, float b)
{
    return a > b ? a : b;
}

FLY_SMALL float fly_clampf(float x, float low, float high)
{
    return fly_minf(fly_maxf(x, low), high);
}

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

FLY_SMALL float fly_radians(float degrees)
{
    return degrees * (FLY_PI / 180.0f);
}

FLY_SMALL float fly_degrees(float radians)
{
    return radians * (180.0f / FLY_PI);
}

FLY_SMALL fly_vec3 fly_v3(float x, float y, float z)
{
    return (fly_vec3){x, y, z};
}

FLY_SMALL fly_vec3 fly_splat(float x)
{
    return (fly_vec3){x, x, x};
}

FLY_SMALL fly_vec3 fly_load3(const float *values)
{
    return fly_v3(values[0], values[1], values[2]);
}

FLY_SMALL fly_vec3 fly_add(fly_vec3 a, fly_vec3 b)
{
    return fly_v3(a.x + b.x, a.y + b.y, a.z + b.z);
}

FLY_SMALL fly_vec3 fly_sub(fly_vec3 a, fly_vec3 b)
{
    return fly_v3(a.x - b.x, a.y - b.y, a.z - b.z);
}

FLY_SMALL fly_vec3 fly_mul(fly_vec3 a, fly_vec3 b)
{
    return fly_v3(a.x * b.x, a.y * b.y, a.z * b.z);
}

FLY_SMALL fly_vec3 fly_scale(fly_vec3 a, float s)
{
    return fly_v3(a.x * s, a.y * s, a.z * s);
}

/* a + b s */
FLY_SMALL fly_vec3 fly_along(fly_vec3 a, fly_vec3 b, float s)
{
    return fly_add(a, fly_scale(b, s));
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

FLY_SMALL float fly_largest(fly_vec3 a)
{
    return fly_maxf(a.x, fly_maxf(a.y, a.z));
}

FLY_SMALL float fly_dot(fly_vec3 a, fly_vec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

FLY_SMALL fly_vec3 fly_cross(fly_vec3 a, fly_vec3 b)
{
    return fly_v3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

FLY_SMALL float fly_length(fly_vec3 a)
{
    return sqrtf(fly_dot(a, a));
}

FLY_SMALL float fly_distance(fly_vec3 a, fly_vec3 b)
{
    return fly_length(fly_sub(a, b));
}

/* About a unit axis, anticlockwise. */
static inline fly_vec3 fly_turned(fly_vec3 v, fly_vec3 axis, float radians)
{
    float cosine = cosf(radians);
    return fly_along(fly_along(fly_scale(v, cosine), fly_cross(axis, v), sinf(radians)), axis,
                     fly_dot(axis, v) * (1.0f - cosine));
}

FLY_SMALL bool fly_finite(fly_vec3 a)
{
    return isfinite(a.x) && isfinite(a.y) && isfinite(a.z);
}

static inline fly_vec3 fly_unit_or(fly_vec3 a, fly_vec3 fallback)
{
    float squared = fly_dot(a, a);
    if (squared > 1e-30f && squared < 1e30f) {
        return fly_scale(a, 1.0f / sqrtf(squared));
    }
    /* The cross product of tiny or huge edges has a square beyond float's range. */
    double precise = (double)a.x * a.x + (double)a.y * a.y + (double)a.z * a.z;
    return precise > 1e-74 && precise < 1e76 ? fly_scale(a, (float)(1.0 / sqrt(precise))) : fallback;
}

static inline fly_vec3 fly_unit(fly_vec3 a)
{
    return fly_unit_or(a, fly_v3(0.0f, 0.0f, 1.0f));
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

/* Azimuth turns from +Z towards +X, elevation rises towards +Y; both in radians. */
static inline fly_vec3 fly_direction(float azimuth, float elevation)
{
    return fly_v3(cosf(elevation) * sinf(azimuth), sinf(elevation), cosf(elevation) * cosf(azimuth));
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

FLY_SMALL float fly_luminance(fly_vec3 rgb)
{
    return 0.2126f * rgb.x + 0.7152f * rgb.y + 0.0722f * rgb.z;
}

/* CIE L* of a linear luminance. */
static inline float fly_lightness_of(float luminance)
{
    return luminance > 0.008856f ? 116.0f * cbrtf(luminance) - 16.0f : 903.3f * luminance;
}

#endif
