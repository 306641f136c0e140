#ifndef FLY_MODEL_COLOR_H
#define FLY_MODEL_COLOR_H

#include "core/base/vec.h"

float fly_linear_from_srgb(float encoded);
float fly_srgb_from_linear(float linear);

static inline fly_vec3 fly_displayed_color(fly_vec3 linear)
{
    return fly_v3(fly_srgb_from_linear(linear.x), fly_srgb_from_linear(linear.y), fly_srgb_from_linear(linear.z));
}

/* From displayed values, where `white` stands for 1. */
fly_vec3 fly_color_decode(const double rgb[3], double white);

/* From 0xRRGGBB as displayed. */
fly_vec3 fly_color_from_hex(uint32_t hex);

#endif
