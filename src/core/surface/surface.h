/* The solver's private copy of the scene: samples of what the camera sees, and what shadows them. Its size does not
 * depend on the geometry's. */
#ifndef FLY_SURFACE_H
#define FLY_SURFACE_H

#include "core/base/arena.h"
#include "core/kernels/kernels.h"

/* The building blocks from FLY_TERM_SHAPE to FLY_TERM_TENSOR_GAP, which no light changes. */
enum { FLY_FACT_COUNT = FLY_TERM_TENSOR_GAP - FLY_TERM_SHAPE + 1 };

typedef struct fly_sampling {
    size_t most_tiles;
    int plane_count; /* samples in a tile: 1 or 4 */
    bool with_pairs; /* two more, for a shape pair */
} fly_sampling;

typedef struct fly_surface {
    fly_space space;
    fly_subject_kind kind;
    fly_sampling sampling;
    size_t tile_count;
    float *facts[FLY_FACT_COUNT];
    float *tile_weights; /* sum to 1 */
    float *pair_scales;

    /* Sample s of tile t has the number s * tile_count + t. */
    size_t block_count;
    fly_sample_block *samples;
    fly_color_block *emission;
    fly_probe_block *probes;
    fly_vec3 *ray_origins; /* in the world */
    float *sample_weights; /* sum to 1; a pair's samples have none */

    fly_projection view;
    float *depths; /* of its pixels */
    fly_point_block *occluders;
    size_t occluder_block_count;

    bool matte;
    bool has_glass;    /* which is not sampled */
    float reflectance; /* mean, halfway between luminance and the strongest channel */
    float metallic;    /* mean */
    float clutter;     /* the share of its pixels where depth jumps or folds sharply: high for a heap of atoms */
} fly_surface;

fly_result fly_surface_create(fly_surface *surface, const fly_geometry *geometry, const fly_camera *camera,
                              fly_sampling sampling, const fly_kernels *kernels, fly_workers workers, fly_arena *arena,
                              fly_error *error);

static inline float *fly_surface_fact(const fly_surface *surface, fly_term term)
{
    return surface->facts[term - FLY_TERM_SHAPE];
}

#endif
