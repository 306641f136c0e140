/* Filters on a grid of values. Beyond its walls, a grid repeats its outermost values. */
#ifndef FLY_VOLUME_FILTERS_H
#define FLY_VOLUME_FILTERS_H

#include "studio/scene/model/isosurface.h"

static inline void fly_field_clear(fly_field *field)
{
    g_clear_pointer(&field->values, g_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(fly_field, fly_field_clear)

/* A grid of another size with the same walls, blurred by a Gaussian. `sigmas` are in the given grid's voxels, and are
 * raised where the change of size needs it. Values are first held within `limits`, unless that is NULL. */
fly_field fly_field_resample(const fly_field *field, const int size[3], const float sigmas[3], const float limits[2],
                             fly_workers workers);

/* Catmull-Rom interpolation, at a place in voxel numbers. */
float fly_field_sample(const fly_field *field, fly_vec3 place);

/* Drops the closed pieces, solid or hollow, that enclose less than this share of the largest. Returns how many solid
 * ones there were. */
size_t fly_shape_drop_dust(fly_shape *shape, double share);

#endif
