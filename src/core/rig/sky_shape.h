/* Builds what a matte surface gets of a sky, from the sky's parts. */
#ifndef FLY_RIG_SKY_SHAPE_H
#define FLY_RIG_SKY_SHAPE_H

#include "core/base/vec.h"
#include "firefly/rig.h"

/* Adds constant + slope y + bend (3 y^2 - 1) / 2, where y is the normal's share along a unit axis. */
static inline void fly_sky_shape_add(fly_sky_shape *shape, fly_vec3 axis, float constant, float slope, float bend)
{
    const float even = constant - 0.5f * bend;
    shape->slope = fly_along(shape->slope, axis, slope);
    shape->bend[0] = fly_along(fly_add(shape->bend[0], fly_v3(even, 0.0f, 0.0f)), axis, 1.5f * bend * axis.x);
    shape->bend[1] = fly_along(fly_add(shape->bend[1], fly_v3(0.0f, even, 0.0f)), axis, 1.5f * bend * axis.y);
    shape->bend[2] = fly_along(fly_add(shape->bend[2], fly_v3(0.0f, 0.0f, even)), axis, 1.5f * bend * axis.z);
}

/* Adds a round patch of this radiance, which covers `share` of the sphere. */
static inline void fly_sky_shape_add_patch(fly_sky_shape *shape, fly_vec3 direction, float share, float radiance)
{
    const float mean = share * radiance, cosine = 1.0f - 2.0f * share;
    fly_sky_shape_add(shape, direction, mean, mean * (1.0f + cosine), 0.625f * mean * cosine * (1.0f + cosine));
}

static inline fly_vec3 fly_from_axes(const fly_vec3 axes[3], fly_vec3 v)
{
    return fly_along(fly_along(fly_scale(axes[0], v.x), axes[1], v.y), axes[2], v.z);
}

/* The shape in coordinates in which its own X, Y and Z are these. */
static inline fly_sky_shape fly_sky_shape_turned(const fly_sky_shape *shape, const fly_vec3 axes[3])
{
    const fly_vec3 rows[3] = {fly_from_axes(axes, shape->bend[0]), fly_from_axes(axes, shape->bend[1]),
                              fly_from_axes(axes, shape->bend[2])};
    return (fly_sky_shape){fly_from_axes(axes, shape->slope),
                           {fly_from_axes(rows, fly_v3(axes[0].x, axes[1].x, axes[2].x)),
                            fly_from_axes(rows, fly_v3(axes[0].y, axes[1].y, axes[2].y)),
                            fly_from_axes(rows, fly_v3(axes[0].z, axes[1].z, axes[2].z))}};
}

#endif
