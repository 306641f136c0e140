#ifndef FLY_SCENE_NAMED_SURFACES_H
#define FLY_SCENE_NAMED_SURFACES_H

#include "firefly/fixtures.h"
#include "firefly/studio/scene.h"

/* A fly_transport's `sample`, for a scene's opaque triangles. */
fly_result fly_scene_sample_surface(const fly_scene *scene, const fly_named_surface *surface, size_t count,
                                    fly_surface_sample *samples, float *area, fly_error *error);

#endif
