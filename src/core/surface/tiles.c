/* Tiles are picked by ordered dither: a tile is in if its importance beats its threshold. That spreads them evenly,
 * and a pixel gained or lost changes one tile rather than all that follow. */
#include "core/surface/tiles.h"

#include "core/base/error.h"

enum { GRID_COUNT = FLY_TILE_GRID * FLY_TILE_GRID };

#define SHAPE_SHARE 0.8f /* of the tiles go where the shape pairs are, if a formula reads those */

typedef struct ballot {
    size_t count;
    uint16_t places[GRID_COUNT];
    float importance[GRID_COUNT];
    float priority[GRID_COUNT];
} ballot;

/* Returns how many of the tile's pixels are on the subject. */
static int cover(const fly_scan *scan, int column, int row, fly_tile *tile)
{
    int covered = 0;
    for (int k = 0; k < 4; k++) {
        int turned = (k + column + 2 * row) % 4; /* so that tiles read at one pixel do not all use the same corner */
        int x = column * FLY_TILE_PIXELS + turned % 2, y = row * FLY_TILE_PIXELS + turned / 2;
        tile->pixels[covered] = (fly_pixel){(uint8_t)x, (uint8_t)y};
        covered += fly_scan_depth(scan, x, y) < INFINITY;
    }
    for (int k = covered; covered > 0 && k < 4; k++) {
        tile->pixels[k] = tile->pixels[k - covered];
    }
    return covered;
}

/* Lists covered tiles in squares of 8 x 8, which keeps neighbours together for ray packets. */
static void list_covered(const fly_scan *scan, fly_tile *grid, ballot *all)
{
    all->count = 0;
    for (int i = 0; i < GRID_COUNT; i++) {
        int square = i / 64, squares_across = FLY_TILE_GRID / 8;
        int column = square % squares_across * 8 + i % 8, row = square / squares_across * 8 + i / 8 % 8;
        fly_tile *tile = &grid[row * FLY_TILE_GRID + column];
        tile->weight = (float)cover(scan, column, row, tile);
        all->places[all->count] = (uint16_t)(row * FLY_TILE_GRID + column);
        all->count += tile->weight > 0.0f;
    }
}

static void rank(fly_tile *grid, ballot *all)
{
    float area = 0.0f, shape = 0.0f;
    for (size_t i = 0; i < all->count; i++) {
        area += grid[all->places[i]].weight;
        shape += grid[all->places[i]].shape;
    }
    for (size_t i = 0; i < all->count; i++) {
        uint32_t column = all->places[i] % FLY_TILE_GRID, row = all->places[i] / FLY_TILE_GRID;
        fly_tile *tile = &grid[all->places[i]];
        tile->shape = shape > 0.0f ? tile->shape / shape * area / tile->weight : 0.0f;
        /* The R2 sequence: multiples of 1 / p and 1 / p^2 for the plastic number p, in 32-bit fixed point. */
        uint32_t threshold = 0x80000000u + column * 0xC13FA9A9u + row * 0x91E10DA5u;
        all->importance[i] = tile->weight * (1.0f - SHAPE_SHARE + SHAPE_SHARE * tile->shape);
        all->priority[i] = all->importance[i] / (((float)(threshold >> 8) + 1.0f) * 0x1p-24f);
    }
}

static size_t count_above(const ballot *all, float bar)
{
    int count = 0;
    for (size_t i = 0; i < all->count; i++) {
        count += all->priority[i] > bar;
    }
    return (size_t)count;
}

/* The lowest bar that lets no more than `most` tiles pass. */
static float find_bar(const ballot *all, size_t most)
{
    float low = 0.01f, high = 1e4f;
    for (int step = 0; step < 18; step++) {
        float middle = sqrtf(low * high);
        *(count_above(all, middle) > most ? &low : &high) = middle;
    }
    return high;
}

static void normalise(fly_tile *tiles, size_t count)
{
    float area = 0.0f, shape = 0.0f;
    for (size_t i = 0; i < count; i++) {
        area += tiles[i].weight;
        shape += tiles[i].weight * tiles[i].shape;
    }
    for (size_t i = 0; i < count; i++) {
        tiles[i].weight /= area;
        tiles[i].shape *= shape > 0.0f ? area / shape : 0.0f;
    }
}

fly_result fly_choose_tiles(const fly_scan *scan, size_t most, bool with_pairs, fly_workers workers, fly_arena *arena,
                            fly_tile **tiles, size_t *count, fly_error *error)
{
    fly_tile *grid = fly_arena_zeroed(arena, GRID_COUNT, sizeof *grid);
    fly_tile *chosen = fly_arena_reserve(arena, fly_round_up(most, FLY_BLOCK), sizeof *chosen);
    ballot *all = fly_arena_reserve(arena, 1, sizeof *all);
    if (!grid || !chosen || !all || (with_pairs && !fly_find_shape_pairs(scan, grid, workers, arena))) {
        return fly_no_memory(error);
    }
    list_covered(scan, grid, all);
    rank(grid, all);
    float bar = find_bar(all, most);
    size_t made = 0;
    for (size_t i = 0; i < all->count && made < most; i++) {
        if (all->priority[i] > bar) {
            chosen[made] = grid[all->places[i]];
            chosen[made++].weight *= fly_maxf(bar / all->importance[i], 1.0f);
        }
    }
    if (made == 0) {
        return fly_fail(error, FLY_ERROR_GEOMETRY, "the camera sees nothing of the model");
    }
    normalise(chosen, made);
    for (; made % FLY_BLOCK != 0; made++) {
        chosen[made] = chosen[0];
        chosen[made].weight = 0.0f;
    }
    *tiles = chosen;
    *count = made;
    return FLY_OK;
}
