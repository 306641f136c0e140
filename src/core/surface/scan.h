/* One pass over the geometry leaves two small pictures of it, whatever its size: what the camera sees, and which
 * voxels hold surface. Both are the same in any order of triangles. All positions are in the subject's space. */
#ifndef FLY_SCAN_H
#define FLY_SCAN_H

#include "core/base/arena.h"
#include "core/base/vec.h"
#include "core/kernels/kernels.h"

#include <string.h>

#define FLY_NOTHING ((uint64_t)0x7F800000 << 32) /* at an infinite depth */

enum { FLY_VOXEL_COUNT = FLY_VOXELS * FLY_VOXELS * FLY_VOXELS };

typedef struct fly_scan {
    const fly_geometry *geometry;
    const fly_space *space;
    fly_projection view;
    uint32_t *first_primitives; /* of each mesh, then of the spheres */
    uint64_t *pixels;           /* depth's bits over primitive number, so that the least is the nearest */
    uint8_t *voxels;            /* a bit for each octant; empty unless the subject is all the geometry */
} fly_scan;

/* The view is `size` pixels across the part of the frame where the subject can be. */
fly_result fly_scan_create(fly_scan *scan, const fly_geometry *geometry, const fly_camera *camera,
                           const fly_space *space, int size, const fly_kernels *kernels, fly_workers workers,
                           fly_arena *arena, fly_error *error);

/* Only for a covered pixel. Also gives the unit vector towards the eye, in the world, and leaves u and v at 0. */
fly_hit fly_scan_hit(const fly_scan *scan, int x, int y, fly_vec3 *to_eye);

/* INFINITY where there is nothing. */
static inline float fly_pixel_depth(uint64_t pixel)
{
    uint32_t bits = (uint32_t)(pixel >> 32);
    float depth;
    memcpy(&depth, &bits, sizeof depth);
    return depth;
}

/* The same outside the view. */
static inline float fly_scan_depth(const fly_scan *scan, int x, int y)
{
    bool is_inside = (unsigned)x < (unsigned)scan->view.width && (unsigned)y < (unsigned)scan->view.height;
    return is_inside ? fly_pixel_depth(scan->pixels[y * scan->view.width + x]) : INFINITY;
}

static inline fly_vec3 fly_view_position(const fly_projection *view, float x, float y, float depth)
{
    float w = view->orthographic ? 1.0f : depth;
    return fly_add(view->eye, fly_v3((x - view->offset[0]) * w / view->scale[0],
                                     (y - view->offset[1]) * w / view->scale[1], -depth));
}

static inline float fly_view_pixel_size(const fly_projection *view, float depth)
{
    return (view->orthographic ? 1.0f : depth) / view->scale[0];
}

#endif
