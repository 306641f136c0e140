/* Tiles are picked by ordered dither: a tile is in if its importance beats its threshold. That spreads them evenly,
 * and a pixel gained or lost changes one tile rather than all that follow. */
#include "core/surface/tiles.h"

#include "core/base/error.h"
#include "core/base/random.h"

enum { GRID_COUNT = FLY_VIEW_SIZE * FLY_VIEW_SIZE }; /* at most */

#define SHAPE_SHARE 0.8f /* of the tiles go where the shape pairs are, if a formula reads those */

#define REST_SHARE 0.35f /* as many tiles again lie outside the soft mask, if the whole subject's exposure is read */
#define LEAST_ATTENTION 1e-3f

typedef struct tile_ranking {
    size_t count;
    uint16_t places[GRID_COUNT];
    float importance[GRID_COUNT];
    float priority[GRID_COUNT];
} tile_ranking;

/* Returns how many of the tile's pixels are on the subject. */
static int cover(const fly_scan *scan, int shift, int column, int row, fly_tile *tile)
{
    if (shift == 0) {
        tile->pixels[0] = (fly_pixel){(uint8_t)column, (uint8_t)row};
        return fly_scan_depth(scan, column, row) < INFINITY ? 4 : 0;
    }
    int covered = 0;
    for (int k = 0; k < 4; k++) {
        int turned = (k + column + 2 * row) % 4; /* so that tiles read at one pixel do not all use the same corner */
        int x = (2 * column + turned % 2) << (shift - 1), y = (2 * row + turned / 2) << (shift - 1);
        tile->pixels[covered] = (fly_pixel){(uint8_t)x, (uint8_t)y};
        covered += fly_scan_depth(scan, x, y) < INFINITY;
    }
    for (int k = covered; covered > 0 && k < 4; k++) {
        tile->pixels[k] = tile->pixels[k - covered];
    }
    return covered;
}

/* Lists covered tiles in squares of 8 x 8, which keeps neighbours together for ray packets. */
static void list_covered(const fly_scan *scan, const fly_tile_grid *grid, tile_ranking *all)
{
    all->count = 0;
    for (int i = 0; i < grid->side * grid->side; i++) {
        int square = i / 64, squares_across = grid->side / 8;
        int column = square % squares_across * 8 + i % 8, row = square / squares_across * 8 + i / 8 % 8;
        fly_tile *tile = &grid->tiles[row * grid->side + column];
        tile->weight = (float)cover(scan, grid->shift, column, row, tile);
        all->places[all->count] = (uint16_t)(row * grid->side + column);
        all->count += tile->weight > 0.0f;
    }
}

/* Weighs the tiles by the soft mask, which is at least two tiles wide. False if it is off the subject. */
static bool attend(const fly_scan *scan, const fly_tile_grid *grid, const tile_ranking *all, float least)
{
    fly_camera camera = *scan->camera;
    float size = (float)(1 << grid->shift), area = 0.0f, attended = 0.0f;
    camera.spot.radius = camera.spot.radius > 0.0f ? fly_maxf(camera.spot.radius, 2.0f * size / scan->frame[1]) : 0.0f;
    for (size_t i = 0; i < all->count; i++) {
        fly_tile *tile = &grid->tiles[all->places[i]];
        int column = all->places[i] % grid->side, row = all->places[i] / grid->side;
        tile->attention = fly_camera_attention(&camera, fly_scan_place(scan, 0, ((float)column + 0.5f) * size - 0.5f),
                                               fly_scan_place(scan, 1, ((float)row + 0.5f) * size - 0.5f));
        area += tile->weight;
        attended += tile->weight * tile->attention;
    }
    for (size_t i = 0; attended > 0.0f && i < all->count; i++) {
        fly_tile *tile = &grid->tiles[all->places[i]];
        tile->attention = fly_maxf(tile->attention * (area / attended), least);
        tile->weight *= tile->attention;
        tile->shape *= tile->attention;
    }
    return attended > 0.0f;
}

/* `rest` is the importance that a tile has whatever the soft mask says. */
static void rank(const fly_tile_grid *grid, float rest, tile_ranking *all)
{
    float area = 0.0f, shape = 0.0f;
    for (size_t i = 0; i < all->count; i++) {
        area += grid->tiles[all->places[i]].weight;
        shape += grid->tiles[all->places[i]].shape;
    }
    for (size_t i = 0; i < all->count; i++) {
        const int column = all->places[i] % grid->side, row = all->places[i] / grid->side;
        fly_tile *tile = &grid->tiles[all->places[i]];
        tile->shape = shape > 0.0f && tile->weight > 0.0f ? tile->shape / shape * area / tile->weight : 0.0f;
        all->importance[i] = tile->weight * (1.0f - SHAPE_SHARE + SHAPE_SHARE * tile->shape) + rest;
        all->priority[i] = all->importance[i] / fly_dither(column, row);
    }
}

static size_t count_above(const tile_ranking *all, float bar)
{
    int count = 0;
    for (size_t i = 0; i < all->count; i++) {
        count += all->priority[i] > bar;
    }
    return (size_t)count;
}

/* The lowest bar that lets no more than `most` tiles pass. */
static float find_bar(const tile_ranking *all, size_t most)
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

fly_result fly_choose_tiles(const fly_scan *scan, fly_sampling sampling, fly_arena *arena, fly_tiling *tiling,
                            fly_error *error)
{
    const size_t most = sampling.is_dense ? GRID_COUNT : sampling.most_tiles;
    fly_tile_grid grid = {.shift = sampling.is_dense ? 0 : sampling.with_pairs && sampling.plane_count == 1 ? 1 : 2};
    grid.side = FLY_VIEW_SIZE >> grid.shift;
    grid.tiles = fly_arena_zeroed(arena, (size_t)grid.side * (size_t)grid.side, sizeof *grid.tiles);
    fly_tile *chosen = fly_arena_reserve(arena, fly_round_up(most, FLY_BLOCK), sizeof *chosen);
    tile_ranking *all = fly_arena_reserve(arena, 1, sizeof *all);
    const fly_pair_finder *pairs =
        sampling.with_pairs && grid.tiles ? fly_find_shape_pairs(scan, &grid, scan->workers, arena) : NULL;
    if (!grid.tiles || !chosen || !all || (sampling.with_pairs && !pairs)) {
        return fly_no_memory(error);
    }
    list_covered(scan, &grid, all);
    bool keeps_rest = sampling.with_rest && scan->camera->spot.radius > 0.0f;
    if (!attend(scan, &grid, all, keeps_rest ? LEAST_ATTENTION : 0.0f) && all->count > 0) {
        return fly_fail(error, FLY_ERROR_GEOMETRY, "the spot covers nothing of the subject");
    }
    rank(&grid, keeps_rest ? 4.0f * REST_SHARE * (sampling.with_pairs ? 1.0f : 1.0f - SHAPE_SHARE) : 0.0f, all);
    const float bar = sampling.is_dense ? 0.0f : find_bar(all, most);
    size_t made = 0;
    for (size_t i = 0; i < all->count && made < most; i++) {
        if (all->priority[i] > bar) {
            chosen[made] = grid.tiles[all->places[i]];
            if (chosen[made].shape > 0.0f) {
                chosen[made].pair = fly_pick_shape_pair(pairs, chosen[made].pick, sampling.is_dense);
            }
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
    *tiling = (fly_tiling){chosen, made, pairs};
    return FLY_OK;
}
