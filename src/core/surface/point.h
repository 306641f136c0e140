#ifndef FLY_POINT_H
#define FLY_POINT_H

#include "firefly/geometry.h"

/* A triangle as it is seen from one side. Hits that lie close together mostly share one. */
typedef struct fly_facet {
    const fly_mesh *mesh;
    const uint32_t *indices;
    fly_vec3 corners[3], normals[3];
    fly_vec3 normal; /* unit, towards the eye */
} fly_facet;

/* fly_geometry_point for a run of hits. `last` starts as zeros, and is kept from one to the next. */
void fly_geometry_next_point(const fly_geometry *geometry, const fly_hit *hit, fly_vec3 to_eye, fly_facet *last,
                             fly_point *point);

/* Fills in a hit's u and v from its position, and returns its shading normal, facing `to_eye`. */
fly_vec3 fly_hit_complete(const fly_geometry *geometry, fly_hit *hit, fly_vec3 to_eye);

/* fly_geometry_point, and then the geometry's `paint`. */
fly_point fly_geometry_painted(const fly_geometry *geometry, const fly_hit *hit, fly_vec3 to_eye);

#endif
