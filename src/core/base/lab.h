/* Colours as people tell them apart. */
#ifndef FLY_LAB_H
#define FLY_LAB_H

#include "firefly/base.h"

/* CIE L*, a* and b*, from linear sRGB. */
fly_vec3 fly_lab_from_linear(fly_vec3 color);

/* CIEDE2000, between two of those. */
float fly_color_difference(fly_vec3 first, fly_vec3 second);

#endif
