/* Cuts triangles until no edge is longer than a limit. */
#ifndef FLY_MODEL_SUBDIVIDE_H
#define FLY_MODEL_SUBDIVIDE_H

#include "studio/scene/model/shape.h"

/* A place on one of the first triangles: the weights of its second and third corner. */
typedef struct fly_barycentric {
    uint32_t triangle;
    float u, v;
} fly_barycentric;

/* A shape with the same positions, normals, texture coordinates and colours, and no cracks. Without normals no two
 * first triangles share a vertex. `places` gets where each vertex lies; the caller frees it. */
fly_shape fly_shape_subdivide(const fly_shape *shape, float longest, fly_barycentric **places);

#endif
