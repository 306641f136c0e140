/* Divides the view into 64 x 64 tiles (Stoppel et al. 2019, section 3.4) and picks the ones to score. */
#ifndef FLY_TILES_H
#define FLY_TILES_H

#include "core/surface/scan.h"

enum { FLY_TILE_GRID = 64, FLY_TILE_PIXELS = 2, FLY_VIEW_SIZE = FLY_TILE_GRID * FLY_TILE_PIXELS };

typedef struct fly_pixel {
    uint8_t x, y;
} fly_pixel;

/* Two neighbouring cells whose normals or depths differ enough that a viewer should see a difference. */
typedef struct fly_shape_pair {
    fly_pixel pixels[2];
    fly_vec3 normals[2]; /* means over the cells, in the subject's space */
} fly_shape_pair;

typedef struct fly_tile {
    fly_pixel pixels[4]; /* all on the subject: a covered one stands in for any that is not */
    float weight;        /* its share of the image, counting the tiles it stands for */
    float shape;         /* density of shape pairs; its weighted mean is 1, or 0 if the view has none */
    fly_shape_pair pair; /* one of them, if `shape` is above 0 */
} fly_tile;

/* Fills grid[y * FLY_TILE_GRID + x].shape, in any unit, and .pair. False without memory. */
bool fly_find_shape_pairs(const fly_scan *scan, fly_tile *grid, fly_workers workers, fly_arena *arena);

/* At most `most` tiles, padded to whole blocks with tiles of no weight. */
fly_result fly_choose_tiles(const fly_scan *scan, size_t most, bool with_pairs, fly_workers workers, fly_arena *arena,
                            fly_tile **tiles, size_t *count, fly_error *error);

#endif
