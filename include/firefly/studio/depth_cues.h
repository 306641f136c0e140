/* Outlines and a fade with distance, for either renderer's picture. Both are traced from the geometry alone, so they
 * do not depend on the lights. */
#ifndef FIREFLY_STUDIO_DEPTH_CUES_H
#define FIREFLY_STUDIO_DEPTH_CUES_H

#include "firefly/studio/render.h"

typedef struct fly_depth_cue_options {
    int width, height;
    float line_width; /* in pixels; 0 for no outline */
    bool fades;
    fly_workers workers;
} fly_depth_cue_options;

/* The usual width of an outline, in proportion to the picture: 0.15 mm in a figure 90 mm high. */
static inline float fly_outline_width(int width, int height)
{
    return (float)(width < height ? width : height) / 600.0f;
}

/* They serve every picture of this size, camera and pose. */
FLY_API fly_depth_cues *fly_depth_cues_create(const fly_tracer *tracer, const fly_camera *camera,
                                              const fly_depth_cue_options *options, fly_error *error);
FLY_API void fly_depth_cues_destroy(fly_depth_cues *cues);

/* What is far fades into the background, which is linear; or, in a picture with alpha, towards transparency. */
FLY_API void fly_depth_cues_draw(const fly_depth_cues *cues, const fly_picture *picture, fly_vec3 background);

#endif
