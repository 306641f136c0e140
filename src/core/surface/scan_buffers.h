/* What a scan draws into, and how its pixels map to the subject's space. scan.h runs the pass; raster.h and gbuffer.h
 * fill the buffers. */
#ifndef FLY_SCAN_BUFFERS_H
#define FLY_SCAN_BUFFERS_H

#include "core/base/vec.h"
#include "core/shading/kernels.h"
#include "core/surface/surroundings.h"
#include "firefly/pictures.h"

#include <stdatomic.h>
#include <string.h>

#define FLY_NOTHING ((uint64_t)0x7F800000 << 32) /* at an infinite depth */

enum { FLY_VIEW_SIZE = 256 };
enum { FLY_SCAN_PARTS = 32, FLY_MOST_CANVASES = 8 };

/* Each worker draws parts of the geometry on pictures of its own, which are merged into the first at the end. */
typedef struct fly_canvas {
    uint64_t *pixels;               /* depth's bits over primitive number, so that the least is the nearest */
    uint8_t *voxels;                /* a bit for each octant. NULL if the host finds the shadows */
    fly_surroundings *surroundings; /* NULL then too, and for a whole subject */
    uint64_t *glass;                /* as `pixels`, for the glass that those look past; or NULL */
    bool bad_index;
} fly_canvas;

/* Right and bottom are just outside it. */
typedef struct fly_pixel_box {
    int left, top, right, bottom;
} fly_pixel_box;

typedef struct fly_scan {
    /* Inputs. */
    const fly_geometry *geometry; /* or else */
    const fly_gbuffer *gbuffer;
    const fly_camera *camera;
    const fly_space *space;
    fly_subject_kind kind;
    const fly_kernels *kernels;
    fly_workers workers;
    float extent; /* of the view round a part, in radii */
    bool with_glass;

    /* Set by the scan. */
    fly_projection view;        /* of the part of the frame where the subject can be */
    float frame[2];             /* the whole frame's size in those pixels */
    uint32_t *first_primitives; /* of each mesh, then of the spheres */
    int canvas_count, drawn_parts, last_part;
    atomic_int next_part;
    fly_canvas canvases[FLY_MOST_CANVASES];
    uint64_t *pixels;      /* once finished: of the subject alone */
    fly_pixel_box covered; /* and round all that is seen, with the scenery. Later passes keep within it */
} fly_scan;

/* A finished scan with its scenery. */
static inline fly_scan fly_scan_with_scenery(const fly_scan *scan)
{
    fly_scan frame = *scan;
    frame.pixels = scan->canvases[0].pixels;
    return frame;
}

/* Where a pixel lies in the camera's picture along one axis, from 0 to 1. */
static inline float fly_scan_place(const fly_scan *scan, int axis, float pixel)
{
    return 0.5f + (pixel - scan->view.offset[axis]) / scan->frame[axis];
}

/* INFINITY where there is nothing. */
FLY_SMALL float fly_pixel_depth(uint64_t pixel)
{
    uint32_t bits = (uint32_t)(pixel >> 32);
    float depth;
    memcpy(&depth, &bits, sizeof depth);
    return depth;
}

/* The same outside the view. */
FLY_SMALL float fly_scan_depth(const fly_scan *scan, int x, int y)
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

static inline fly_vec3 fly_view_to_eye(const fly_projection *view, fly_vec3 position)
{
    return view->orthographic ? fly_v3(0.0f, 0.0f, 1.0f) : fly_unit(fly_sub(view->eye, position));
}

FLY_SMALL float fly_view_pixel_size(const fly_projection *view, float depth)
{
    return (view->orthographic ? 1.0f : depth) / view->scale[0];
}

#endif
