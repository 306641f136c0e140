/* The lit side of a surface is what lies between the 60th and the 85th percentile of its light. */
#ifndef FLY_VISIBILITY_LIT_SIDE_H
#define FLY_VISIBILITY_LIT_SIDE_H

#include "core/surface/surface.h"

/* The light that falls on the samples, as what a white matte surface would show of it. */
typedef struct fly_meter_reading {
    float subject, frame; /* on the lit side of the subject, and of all that is in the frame */
    float peak;           /* that all but the brightest few of the frame stay under */
} fly_meter_reading;

fly_meter_reading fly_read_incident(const fly_surface *surface, const fly_kernels *kernels, const float *incident);

/* The greatest difference between a colour and its lit side, in lightness, weighted as CIEDE2000 weighs that. `shades`
 * is each sample's brightness. */
float fly_estimate_color_error(const fly_surface *surface, const float *shades);

/* The whole of CIEDE2000, from the tiles' displayed colours, which are averaged in linear light as the measure does. */
float fly_estimate_color_difference(const fly_surface *surface, const fly_kernels *kernels, fly_tone tone,
                                    const fly_color_block *colors, const float *shades);

/* `scale` times the derivatives of the subject's reading by each tile's incident light, and of the colour error by
 * each sample's shade. The second adds to what is there. */
void fly_incident_gradient(const fly_surface *surface, const fly_kernels *kernels, const float *incident, float scale,
                           float *gradient);
void fly_add_color_error_gradient(const fly_surface *surface, const float *shades, float scale, float *gradient);

#endif
