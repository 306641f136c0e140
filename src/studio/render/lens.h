/* Between places in a picture and rays in the world. Pixel (0, 0) spans 0 to 1 from the top left corner. */
#ifndef FLY_RENDER_LENS_H
#define FLY_RENDER_LENS_H

#include "core/surface/space.h"

typedef struct fly_lens {
    fly_space axes; /* its centre is the eye */
    bool orthographic;
    float pixel; /* width of one: at unit depth in perspective */
    float middle[2];
} fly_lens;

/* For a camera that has passed fly_space_face. */
static inline fly_lens fly_lens_of(const fly_camera *camera, int width, int height)
{
    fly_lens lens = {.axes = {.center = camera->position, .radius = 1.0f},
                     .orthographic = camera->orthographic,
                     .pixel = 2.0f * fly_camera_half_height(camera) / (float)height,
                     .middle = {0.5f * (float)width, 0.5f * (float)height}};
    fly_space_face(&lens.axes, camera, NULL);
    return lens;
}

static inline fly_ray fly_lens_ray(const fly_lens *lens, float x, float y)
{
    fly_vec3 side = fly_space_turn_out(
        &lens->axes, fly_v3((x - lens->middle[0]) * lens->pixel, (lens->middle[1] - y) * lens->pixel, 0.0f));
    if (lens->orthographic) {
        return (fly_ray){fly_add(lens->axes.center, side), fly_scale(lens->axes.back, -1.0f), INFINITY};
    }
    fly_vec3 direction = fly_sub(side, lens->axes.back);
    return (fly_ray){lens->axes.center, fly_scale(direction, 1.0f / fly_length(direction)), INFINITY};
}

/* The rays of 4 x 4 places a pixel apart, row by row. */
static inline void fly_lens_square(const fly_lens *lens, float left, float top, fly_ray rays[16])
{
    static const float columns[16] = {0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3},
                       rows[16] = {0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3};
    const fly_lens copy = *lens; /* which the rays cannot alias */
    for (int i = 0; i < 16; i++) {
        rays[i] = fly_lens_ray(&copy, left + columns[i], top + rows[i]);
    }
}

static inline float fly_lens_footprint(const fly_lens *lens, float depth)
{
    return lens->pixel * (lens->orthographic ? 1.0f : depth);
}

/* x and y in the picture, and depth. */
static inline fly_vec3 fly_lens_project(const fly_lens *lens, fly_vec3 position)
{
    fly_vec3 seen = fly_space_from_world(&lens->axes, position);
    float footprint = fly_lens_footprint(lens, -seen.z);
    return fly_v3(lens->middle[0] + seen.x / footprint, lens->middle[1] - seen.y / footprint, -seen.z);
}

#endif
