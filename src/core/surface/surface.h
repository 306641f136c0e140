/* The solver's private copy of the scene: samples of what the camera sees, and what shadows them. Its size does not
 * depend on the geometry's. */
#ifndef FLY_SURFACE_H
#define FLY_SURFACE_H

#include "core/surface/palette.h"
#include "core/surface/pyramid.h"
#include "core/surface/scan.h"

/* The building blocks from FLY_TERM_SHAPE to FLY_TERM_SPOT_UNDO, which no light changes. */
enum { FLY_FACT_COUNT = FLY_TERM_SPOT_UNDO - FLY_TERM_SHAPE + 1 };

typedef struct fly_sampling {
    fly_tone tone;
    size_t most_tiles;
    int plane_count; /* samples in a tile: 1 or 4 */
    bool with_pairs; /* two more, for a shape pair */
    bool with_rest;  /* some tiles outside the soft mask */
    bool with_rays;  /* the host can find shadows from scenery */
    bool with_scenery, with_smooth_pairs, with_palette, with_relief;
    bool with_glass, with_albedo_contrast;
    size_t most_outline;
    bool discounts_outline; /* of a subject amid scenery */
    bool is_dense; /* every covered pixel is a tile, and pairs are cells of the pyramid, with no samples of their own */
} fly_sampling;

typedef struct fly_surface {
    fly_space space;
    fly_camera camera;
    fly_subject_kind kind;
    fly_sampling sampling;
    size_t tile_count;
    float *facts[FLY_FACT_COUNT];
    float *tile_weights; /* sum to 1 */
    float *area_weights; /* the same without the soft mask */
    float *pair_scales;

    /* Sample s of tile t has the number s * tile_count + t. The sets follow. */
    fly_sample_set scenery, outline, smooth_pairs; /* the last are of clay, so that paint makes no edges */
    fly_palette palette;
    fly_pyramid pyramid; /* if it is dense */
    size_t block_count;
    fly_sample_block *samples;
    fly_color_block *emission;
    fly_probe_block *probes;
    fly_vec3 *ray_origins; /* in the world */
    float (*places)[2];    /* in the camera's picture */
    float *sample_weights; /* sum to 1; a pair's samples have none, nor have the sets' */
    float *frame_weights;  /* sum to 1 over each tile's first sample and the scenery */

    fly_projection view;
    float *depths;              /* of its pixels */
    fly_point_block *occluders; /* NULL if the host's rays find all shadows */
    size_t occluder_block_count;
    fly_surroundings *surroundings; /* NULL then too, and for a whole subject */

    float spacing[2];       /* of its pixels, as places */
    float box[2][2];        /* round what is seen of the subject: by axis, its least place and its size */
    float aspect, coverage; /* of that: its width over its height, and the share that the subject fills */

    bool matte;
} fly_surface;

/* A sample's place along one axis of the box, from 0 to 1. */
static inline float fly_surface_in_box(const fly_surface *surface, size_t sample, int axis)
{
    return (surface->places[sample][axis] - surface->box[axis][0]) / surface->box[axis][1];
}

static inline float *fly_surface_fact(const fly_surface *surface, fly_term term)
{
    return surface->facts[term - FLY_TERM_SHAPE];
}

#endif
