#ifndef FLY_POINT_H
#define FLY_POINT_H

#include "firefly/geometry.h"

/* Fills in a hit's u and v from its position, and returns its shading normal, facing `to_eye`. */
fly_vec3 fly_hit_complete(const fly_geometry *geometry, fly_hit *hit, fly_vec3 to_eye);

/* fly_geometry_point, and then the geometry's `paint`. */
fly_point fly_geometry_painted(const fly_geometry *geometry, const fly_hit *hit, fly_vec3 to_eye);

#endif
