/* Divides the view into 64 x 64 tiles (Stoppel et al. 2019, section 3.4) and picks the ones to score. Tiles that are
 * read at one point and hold a shape pair are half as wide, so that where pairs crowd, more of them are scored. */
#ifndef FLY_TILES_H
#define FLY_TILES_H

#include "core/surface/scan.h"
#include "core/surface/surface.h"

typedef struct fly_pixel {
    uint8_t x, y;
} fly_pixel;

/* Two neighbouring cells whose normals or depths differ enough that a viewer should see a difference. A pixel of each
 * stands for its cell, and the cells differ by `scale` times what the pixels do. In a dense surface the pixels only
 * name the cells, at `level`. */
typedef struct fly_shape_pair {
    fly_pixel pixels[2];
    float scale;
    int level;
} fly_shape_pair;

typedef struct fly_tile {
    fly_pixel pixels[4]; /* all on the subject: a covered one stands in for any that is not */
    float weight;        /* its share of the image, counting the tiles it stands for */
    float shape;         /* density of shape pairs; its weighted mean is 1, or 0 if the view has none */
    float attention;     /* the soft mask, which is already in the weight; its mean over the subject is 1 */
    fly_shape_pair pair; /* one of them, if `shape` is above 0 */
} fly_tile;

/* What the pair finder leaves in a tile. */
typedef struct fly_tile_pairs {
    float shape;   /* their density, in any unit */
    uint32_t pick; /* its own note of the one that it chose */
} fly_tile_pairs;

typedef struct fly_tile_grid {
    int side, shift; /* a tile is 1 << shift pixels wide */
    fly_tile_pairs *tiles;
} fly_tile_grid;

typedef struct fly_pair_finder fly_pair_finder;

/* Fills in the grid's tiles. NULL without memory. */
fly_pair_finder *fly_find_shape_pairs(const fly_scan *scan, const fly_tile_grid *grid, fly_workers workers,
                                      fly_arena *arena);
fly_shape_pair fly_pick_shape_pair(const fly_pair_finder *job, uint32_t pick, bool is_dense);

/* How a covered pixel meets the covered one to its right, or below it. `turn` gets 1 less the cosine between them. */
typedef enum fly_join { FLY_SMOOTH, FLY_STEEP, FLY_EDGE } fly_join;
fly_join fly_join_at(const fly_pair_finder *job, int x, int y, int down, float *turn);

typedef struct fly_tiling {
    fly_tile *tiles;
    size_t count;                 /* padded to whole blocks with tiles of no weight */
    const fly_pair_finder *pairs; /* if the sampling has them */
} fly_tiling;

fly_result fly_choose_tiles(const fly_scan *scan, fly_sampling sampling, fly_arena *arena, fly_tiling *tiling,
                            fly_error *error);

#endif
