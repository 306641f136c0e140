/* Light that is worked out once for each vertex, for viewers that do no lighting. */
#ifndef FLY_CPU_BAKE_H
#define FLY_CPU_BAKE_H

#include "firefly/studio/render.h"

typedef struct fly_bake {
    const fly_tracer *tracer;
    fly_camera camera;
    fly_light_list lights;
    fly_workers workers;
} fly_bake;

/* Each point's colour as it is displayed, in linear RGB, without highlights. The side that faces away from the camera
 * gets the mirror image of the light on the front, which meets it without a seam. */
void fly_bake_points(const fly_bake *bake, const fly_point *points, size_t count, fly_vec3 *colors);

/* Whether the camera sees each point. */
void fly_bake_find_seen(const fly_bake *bake, const fly_point *points, size_t count, bool *is_seen);

#endif
