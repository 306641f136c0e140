/* The inner loops. Each is written once, compiled for every vector width, and chosen at run time. Counts are
 * multiples of FLY_BLOCK. */
#ifndef FLY_SHADING_KERNELS_H
#define FLY_SHADING_KERNELS_H

#include "core/shading/lattice.h"
#include "core/shading/surround_state.h"
#include "firefly/formula.h"

/* No call of the WebAssembly package gives local lights, and every page that uses it would download their search. */
#ifdef __EMSCRIPTEN__
#define FLY_SEARCHES_LOCAL_LIGHTS 0
#else
#define FLY_SEARCHES_LOCAL_LIGHTS 1
#endif

/* An array, or with a step of 0 one number that stands for a whole array. */
typedef struct fly_operand {
    const float *values;
    size_t step;
} fly_operand;

/* From the derivatives of something by an operation's results to those by one of its operands. */
typedef struct fly_pullback {
    fly_operand operands[3];
    int operand;
    const float *by_result;
    float *by_operand;
    bool adds; /* to what is there */
    size_t count;
} fly_pullback;

/* The same through the tone curve, for samples under local lights. */
typedef struct fly_tone_pullback {
    fly_tone tone;
    size_t block_count;
    const fly_sample_block *samples;
    const fly_color_block *emission, *plain, *colors;
    const float *shades, *by_shade, *by_gain;
    float *by_share, *by_irradiance; /* out */
} fly_tone_pullback;

enum { FLY_CORNERS = 4 }; /* of a lattice cell */

typedef struct fly_blend {
    const void *rows[FLY_CORNERS];
    float weights[FLY_CORNERS];
} fly_blend;

static inline fly_blend fly_blend_of(const void *row, float weight)
{
    return (fly_blend){{row, row, row, row}, {weight}};
}

/* Visibility takes a bit a sample: bit b of word w's lane i belongs to lane i of block 31 w + b. */
enum { FLY_BLOCKS_PER_WORD = 31 };

static inline size_t fly_visibility_size(size_t block_count)
{
    return (block_count + FLY_BLOCKS_PER_WORD - 1) / FLY_BLOCKS_PER_WORD * FLY_BLOCK * sizeof(int32_t);
}

/* Sixteen samples, as shadows see them: each stepped off its surface, clear of the surface's own coarse copies. */
typedef struct fly_probe_block {
    float in_view[3][FLY_BLOCK];   /* by about a pixel */
    float in_voxels[3][FLY_BLOCK]; /* by about a voxel */
} fly_probe_block;

typedef struct fly_point_block {
    float position[3][FLY_BLOCK];
} fly_point_block;

enum { FLY_TRIANGLE_BATCH = 128, FLY_VOXELS = 48 };

#define FLY_VOXEL_SIZE (2.0f / FLY_VOXELS)

/* From a mesh's coordinates to the subject's, and on to pixels: column = (x scale + w offset) / w about the eye. */
typedef struct fly_projection {
    float to_space[3][4];
    fly_vec3 eye;
    bool orthographic;
    float scale[2], offset[2];
    int width, height;
} fly_projection;

enum { FLY_MAX_SHADOW_MAP = 96, FLY_WALL_SIDE = 8 };

/* Half the width of a shadow map, which just holds the unit sphere as a light at distance 1 / nearness sees it. */
static inline float fly_shadow_reach(float nearness)
{
    return 1.0f / __builtin_sqrtf(1.0f - nearness * nearness);
}

typedef struct fly_shadow_job {
    const fly_point_block *occluders;
    size_t occluder_block_count;
    const fly_projection *view;
    const float *depths; /* of its pixels */
    const fly_probe_block *probes;
    size_t probe_block_count;
    fly_vec3 direction; /* from the centre towards the light */
    float nearness;     /* 1 / distance */
    uint64_t walled; /* a bit for each of the map's FLY_WALL_SIDE^2 squares, on fly_tangents' axes: scenery hides it */
    int32_t *lit;    /* out: fly_visibility_size bytes */
} fly_shadow_job;

typedef struct fly_triangle_batch {
    float corners[3][3][FLY_TRIANGLE_BATCH]; /* corner, axis. In: the mesh's coordinates. Out: the subject's */
    float edges[3][3][FLY_TRIANGLE_BATCH];   /* a corner's weight is a x + b y + c, over the sum of all three */
    float depths[3][FLY_TRIANGLE_BATCH];
    int32_t box[4][FLY_TRIANGLE_BATCH]; /* left, top, right, bottom; x and y count from its first pixel */
    int32_t may_cover[FLY_TRIANGLE_BATCH];
    int32_t voxel[FLY_TRIANGLE_BATCH]; /* of the centroid, times 8, plus its octant; negative if larger than one */
} fly_triangle_batch;

#define FLY_EDGE_SLACK 1e-4f /* closes cracks between triangles */

/* Brightness of samples, a plane of `count` for each place in a tile, reduced to tiles. */
typedef struct fly_tile_job {
    const float *samples;
    size_t count;
    int plane_count; /* 1 or 4, not counting the two planes of the shape pair that follow */
    const float *pair_scales;
    float *brightness, *variance; /* out */
    float *contrast;              /* out, or NULL if there are no pairs */
} fly_tile_job;

/* Samples that are scored beside the tiles. In a set of pairs, each one's partner is `count` places on. */
typedef struct fly_sample_set {
    size_t first, count;
    float *weights, *scales; /* for each; the weights sum to 1 */
} fly_sample_set;

/* The ramps that stand for two thresholds: an L* of 99 as a brightness, and a step of 10 in L*. */
#define FLY_BURNT_FROM 0.97f
#define FLY_BURNT_TO 0.995f
#define FLY_FALSE_EDGE_FROM 7.0f
#define FLY_FALSE_EDGE_TO 13.0f

/* Keeps account of the light that falls on samples, as what a white matte surface would show. */
typedef struct fly_incidence {
    const float *before;
    float *after;         /* before + this light. The two may be the same */
    const float *weights; /* of the samples, in the mean */
} fly_incidence;

enum { FLY_MAX_BASES = 256 };

/* Values are far + the sum of weight / sqrt(1 + squared distance from the centre). */
typedef struct fly_radial_bases {
    size_t count, dimension_count, value_count;
    const float *centers;
    size_t center_stride;
    const float *weights; /* each one's row is padded to whole blocks, as is `far` */
    size_t weight_stride;
    const float *far;
} fly_radial_bases;

typedef struct fly_kernels {
    const char *name;

    /* With `incidence`, returns the mean of the light that arrives. */
    float (*shade)(const fly_shading *job, const fly_incidence *incidence);
    void (*tone_map)(fly_tone tone, fly_color_block *colors, size_t block_count);
    void (*brightness)(fly_tone tone, const fly_color_block *colors, size_t block_count, float *out);
    void (*tiles)(const fly_tile_job *job);
    void (*look_around)(const fly_surround *surround, const fly_ray_block *rays, size_t block_count,
                        fly_color_block *radiance);

    /* `shades` is each sample's brightness. `terms`, unless NULL, gets each pair's lost outline, and then each one's
     * burnt outline. */
    float (*false_edges)(const fly_sample_set *pairs, const float *shades);
    void (*outline)(const fly_sample_set *pairs, const fly_sample_block *samples, const fly_color_block *colors,
                    const float *shades, fly_tone tone, fly_vec3 background, float *lost, float *burnt, float *terms);
    float (*burnt)(const float *shades, const float *weights, size_t count);

    void (*map)(fly_term term, float *out, const fly_operand operands[3], size_t count);
    float (*reduce)(fly_term term, const float *values, const float *weights, size_t count);
    /* Joins a blend of rows to `out` by FLY_TERM_ADD, MIN or MAX; any other term overwrites it. */
    void (*blend)(fly_term term, float *out, const fly_blend *blend, size_t count);
    /* From a block of points, in a row for each dimension, to a row for each value and its padding. */
    void (*interpolate)(const fly_radial_bases *bases, const float *points, float *values);

    void (*pull_back)(fly_term term, const fly_pullback *job);
    void (*pull_back_tone)(const fly_tone_pullback *job);
    void (*lightness)(const float *shades, size_t count, float *values, float *slopes);

    void (*lattice_gather)(const fly_lattice_job *job);
    void (*lattice_scatter)(const fly_lattice_job *job);
    void (*lattice_blur)(fly_local_weights *out, const fly_local_weights *in, const uint32_t (*neighbours)[2],
                         float share, size_t count);
    void (*add_local_light)(const fly_sample_block *samples, const fly_color_block *emission,
                            const fly_color_block *plain, const float *shares, const float *irradiances,
                            size_t block_count, fly_color_block *out);
    void (*adam)(const fly_adam_job *job);

    void (*project)(const fly_projection *projection, fly_triangle_batch *batch, size_t count);
    void (*cast_shadows)(const fly_shadow_job *job);
    void (*blend_visibility)(float *out, const fly_blend *blend, size_t block_count);
} fly_kernels;

/* Those that this processor can run, widest first and scalar last; NULL past the end. */
const fly_kernels *fly_kernels_at(size_t index);

#endif
