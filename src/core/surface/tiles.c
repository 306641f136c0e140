/* Tiles are picked by ordered dither: a tile is in if its importance beats its threshold. That spreads them evenly,
 * and a pixel gained or lost changes one tile rather than all that follow. */
#include "core/surface/tiles.h"

#include "core/base/error.h"
#include "core/base/random.h"

enum { GRID_COUNT = FLY_VIEW_SIZE * FLY_VIEW_SIZE }; /* at most */
enum { SQUARE = 8 };

#define SHAPE_SHARE 0.8f /* of the tiles go where the shape pairs are, if a formula reads those */

#define REST_SHARE 0.35f /* as many tiles again lie outside the soft mask, if the whole subject's exposure is read */
#define LEAST_ATTENTION 1e-3f

/* As in fly_tile. */
typedef struct covered_tile {
    uint8_t column, row;
    float weight, shape, attention;
    float importance;
} covered_tile;

typedef struct tile_ranking {
    size_t count;
    covered_tile *tiles;
    float *priorities;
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

/* Whether a square of tiles meets the box round the subject. */
static bool touches(const fly_scan *scan, int shift, int first_column, int first_row)
{
    const fly_pixel_box box = scan->covered;
    return first_column << shift < box.right && (first_column + SQUARE) << shift > box.left &&
           first_row << shift < box.bottom && (first_row + SQUARE) << shift > box.top;
}

/* Lists covered tiles in squares, which keeps neighbours together for ray packets. */
static void list_covered(const fly_scan *scan, const fly_tile_grid *grid, tile_ranking *all)
{
    for (int top = 0; top < grid->side; top += SQUARE) {
        for (int left = 0; left < grid->side; left += SQUARE) {
            for (int i = 0, count = touches(scan, grid->shift, left, top) ? SQUARE * SQUARE : 0; i < count; i++) {
                const int column = left + i % SQUARE, row = top + i / SQUARE;
                fly_tile tile;
                const int covered = cover(scan, grid->shift, column, row, &tile);
                all->tiles[all->count] =
                    (covered_tile){(uint8_t)column, (uint8_t)row, (float)covered,
                                   grid->tiles[row * grid->side + column].shape, .attention = 1.0f};
                all->count += covered > 0;
            }
        }
    }
}

/* Weighs the tiles by the soft mask, which is at least two tiles wide. False if it is off the subject. */
static bool attend(const fly_scan *scan, const fly_tile_grid *grid, const tile_ranking *all, float least)
{
    fly_camera camera = *scan->camera;
    float size = (float)(1 << grid->shift), area = 0.0f, attended = 0.0f;
    camera.spot.radius = fly_maxf(camera.spot.radius, 2.0f * size / scan->frame[1]);
    for (covered_tile *tile = all->tiles; tile < all->tiles + all->count; tile++) {
        tile->attention =
            fly_camera_attention(&camera, fly_scan_place(scan, 0, ((float)tile->column + 0.5f) * size - 0.5f),
                                 fly_scan_place(scan, 1, ((float)tile->row + 0.5f) * size - 0.5f));
        area += tile->weight;
        attended += tile->weight * tile->attention;
    }
    for (covered_tile *tile = all->tiles; attended > 0.0f && tile < all->tiles + all->count; tile++) {
        tile->attention = fly_maxf(tile->attention * (area / attended), least);
        tile->weight *= tile->attention;
        tile->shape *= tile->attention;
    }
    return attended > 0.0f;
}

/* `rest` is the importance that a tile has whatever the soft mask says. */
static void rank(float rest, const tile_ranking *all)
{
    float area = 0.0f, shape = 0.0f;
    for (size_t i = 0; i < all->count; i++) {
        area += all->tiles[i].weight;
        shape += all->tiles[i].shape;
    }
    for (size_t i = 0; i < all->count; i++) {
        covered_tile *tile = &all->tiles[i];
        tile->shape = shape > 0.0f && tile->weight > 0.0f ? tile->shape / shape * area / tile->weight : 0.0f;
        tile->importance = tile->weight * (1.0f - SHAPE_SHARE + SHAPE_SHARE * tile->shape) + rest;
        all->priorities[i] = tile->importance / fly_dither(tile->column, tile->row);
    }
}

static size_t count_above(const tile_ranking *all, float bar)
{
    int count = 0;
    for (size_t i = 0; i < all->count; i++) {
        count += all->priorities[i] > bar;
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
    const size_t room = (size_t)grid.side * (size_t)grid.side;
    tile_ranking ranking = {0, fly_arena_reserve(arena, room, sizeof(covered_tile)),
                            fly_arena_reserve(arena, room, sizeof(float))},
                 *all = &ranking;
    const fly_pair_finder *pairs =
        sampling.with_pairs && grid.tiles ? fly_find_shape_pairs(scan, &grid, scan->workers, arena) : NULL;
    if (!grid.tiles || arena->failed) {
        return fly_no_memory(error);
    }
    list_covered(scan, &grid, all);
    bool keeps_rest = sampling.with_rest && scan->camera->spot.radius > 0.0f;
    if (scan->camera->spot.radius > 0.0f && !attend(scan, &grid, all, keeps_rest ? LEAST_ATTENTION : 0.0f) &&
        all->count > 0) {
        return fly_fail(error, FLY_ERROR_GEOMETRY, "the spot covers nothing of the subject");
    }
    rank(keeps_rest ? 4.0f * REST_SHARE * (sampling.with_pairs ? 1.0f : 1.0f - SHAPE_SHARE) : 0.0f, all);
    const float bar = sampling.is_dense ? 0.0f : find_bar(all, most);
    size_t made = 0;
    for (size_t i = 0; i < all->count && made < most; i++) {
        if (all->priorities[i] > bar) {
            const covered_tile *covered = &all->tiles[i];
            fly_tile *tile = &chosen[made++];
            *tile = (fly_tile){.weight = covered->weight * fly_maxf(bar / covered->importance, 1.0f),
                               .shape = covered->shape,
                               .attention = covered->attention};
            cover(scan, grid.shift, covered->column, covered->row, tile);
            if (tile->shape > 0.0f) {
                const uint32_t pick = grid.tiles[covered->row * grid.side + covered->column].pick;
                tile->pair = fly_pick_shape_pair(pairs, pick, sampling.is_dense);
            }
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
