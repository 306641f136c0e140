/* Spheres as triangles, for when they are cut or are not opaque. */
#ifndef FLY_MODEL_SPHERE_MESH_H
#define FLY_MODEL_SPHERE_MESH_H

#include "studio/scene/model/model.h"

/* An empty shape with room for this many spheres, whose fineness suits their number. `rings` gets that. */
fly_shape fly_sphere_mesh_create(size_t count, uint32_t *rings);

/* Adds the part of a sphere that lies less than `height` radii along a unit axis, closed by a disc. At a height of 1 it
 * is whole. */
void fly_sphere_mesh_add(fly_shape *shape, uint32_t rings, fly_sphere sphere, fly_vec3 color, fly_vec3 axis,
                         float height);

#endif
