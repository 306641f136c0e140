/* The geometry as far-off shadows need it: a grid over the subject's sphere, then a point for each voxel. */
#ifndef FLY_VOXELS_H
#define FLY_VOXELS_H

#include "core/surface/scan.h"

/* `voxel` as in fly_triangle_batch. */
static inline void fly_voxels_mark(uint8_t *voxels, int32_t voxel)
{
    voxels[voxel >> 3] |= (uint8_t)(1 << (voxel & 7));
}

void fly_voxels_mark_triangle(uint8_t *voxels, const fly_vec3 corners[3]);
void fly_voxels_mark_sphere(uint8_t *voxels, fly_sphere sphere);

/* NULL without memory. */
fly_point_block *fly_voxels_to_points(const uint8_t *voxels, fly_arena *arena, size_t *block_count);

#endif
