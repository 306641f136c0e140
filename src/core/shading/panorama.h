/* A panorama, prefiltered. Its pixels are equirectangular: the middle is +X, the top +Y, and +Z lies to the right of
 * the middle. All values here are over its mean luminance. */
#ifndef FLY_SHADING_PANORAMA_H
#define FLY_SHADING_PANORAMA_H

#include "core/base/vec.h"
#include "firefly/rig.h"

#include <stdatomic.h>

enum { FLY_PANORAMA_LEVELS = 7, FLY_PANORAMA_SOURCES = 7 };

/* A bright part, which is shaded as a distant light so that it casts a shadow. */
typedef struct fly_panorama_source {
    fly_vec3 direction, power;
    float spread;
} fly_panorama_source;

struct fly_panorama {
    atomic_int references;
    int width;     /* twice the height. Each level has half of the one before */
    uint8_t *rgbe; /* as given, in Radiance's four bytes a pixel */
    int level_count;
    fly_vec3 *levels[FLY_PANORAMA_LEVELS];
    int source_count;
    fly_panorama_source sources[FLY_PANORAMA_SOURCES];
    fly_vec3 rest;       /* the mean of what the sources leave */
    fly_sky_shape shape; /* of that */
};

/* Both run from 0 to 1, across and down. */
static inline fly_vec3 fly_panorama_direction(float u, float v)
{
    return fly_direction(FLY_PI * (1.5f - 2.0f * u), FLY_PI * (0.5f - v));
}

/* Bilinear, round the sides and clamped at the poles. */
static inline fly_vec3 fly_panorama_texel(const fly_vec3 *pixels, int width, float u, float v)
{
    const int height = width / 2;
    const float x = fly_clampf(u, 0.0f, 1.0f) * (float)width + 0.5f,
                y = fly_clampf(v * (float)height - 0.5f, 0.0f, (float)height - 1.0f);
    const int right = (int)x < width ? (int)x : 0, left = (right > 0 ? right : width) - 1, top = (int)y;
    const fly_vec3 *upper = pixels + (size_t)top * (size_t)width, *lower = top + 1 < height ? upper + width : upper;
    const float share = x - (float)(int)x;
    return fly_mix(fly_mix(upper[left], upper[right], share), fly_mix(lower[left], lower[right], share),
                   y - (float)top);
}

/* The level, whole or not, that shows a blur in radians. Level k is blurred by about one of its own pixels. */
static inline float fly_panorama_level(const fly_panorama *panorama, float blur)
{
    return fly_clampf(log2f(fly_maxf(blur * (float)panorama->width / (2.0f * FLY_PI), 1.0f)), 0.0f,
                      (float)panorama->level_count - 1.0f);
}

static inline fly_vec3 fly_panorama_seen(const fly_panorama *panorama, fly_vec3 direction, float blur)
{
    const float u = 0.5f + atan2f(direction.z, direction.x) * (0.5f / FLY_PI),
                v = acosf(fly_clampf(direction.y, -1.0f, 1.0f)) * (1.0f / FLY_PI),
                level = fly_panorama_level(panorama, blur);
    const int fine = (int)level, coarse = fly_mini(fine + 1, panorama->level_count - 1);
    return fly_mix(fly_panorama_texel(panorama->levels[fine], panorama->width >> fine, u, v),
                   fly_panorama_texel(panorama->levels[coarse], panorama->width >> coarse, u, v), level - (float)fine);
}

#endif
