/* One number for a light's colour: -1 is blue like shade, 0 white, and 1 amber like a filament. */
#ifndef FLY_WARMTH_H
#define FLY_WARMTH_H

#include "core/base/vec.h"

#define FLY_WARM_RED 0.5f /* the logarithm of red over green, at a warmth of 1 */
#define FLY_WARM_BLUE (-0.85f)

/* Of luminance 1. */
static inline fly_vec3 fly_warm_color(float warmth)
{
    if (warmth == 0.0f) {
        return fly_splat(1.0f);
    }
    fly_vec3 color = fly_v3(expf(FLY_WARM_RED * warmth), 1.0f, expf(FLY_WARM_BLUE * warmth));
    return fly_scale(color, 1.0f / fly_luminance(color));
}

static inline float fly_warmth_of(fly_vec3 color)
{
    float least = 0.01f * fly_largest(color) + 1e-30f;
    return logf(fly_maxf(color.x, least) / fly_maxf(color.z, least)) / (FLY_WARM_RED - FLY_WARM_BLUE);
}

#endif
