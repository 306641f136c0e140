#include "core/surface/pyramid_builder.h"
#include "core/surface/shape_pair.h"

#define NO_CELL UINT32_MAX
#define ONE_COLOR 0.02f /* in albedo */

void fly_pyramid_average(const fly_pyramid *pyramid, float *values)
{
    memset(values + pyramid->firsts[1], 0, (fly_pyramid_size(pyramid) - pyramid->firsts[1]) * sizeof *values);
    for (size_t i = 0; i < pyramid->firsts[FLY_PYRAMID_LEVELS - 1]; i++) {
        values[pyramid->parents[i]] += pyramid->shares[i] * values[i];
    }
}

void fly_pyramid_distribute(const fly_pyramid *pyramid, float *derivatives)
{
    for (size_t i = pyramid->firsts[FLY_PYRAMID_LEVELS - 1]; i-- > 0;) {
        derivatives[i] += pyramid->shares[i] * derivatives[pyramid->parents[i]];
    }
}

typedef struct builder {
    fly_surface *surface;
    uint32_t *grids[FLY_PYRAMID_LEVELS]; /* each level's cells by their places */
    fly_pixel *corners;                  /* of each cell */
    float *areas;                        /* in pixels */
} builder;

static uint32_t *cell_at(const builder *job, int level, int x, int y)
{
    return &job->grids[level][(y >> level) * (FLY_VIEW_SIZE >> level) + (x >> level)];
}

static void connect_levels(const builder *job, const fly_tile *tiles)
{
    fly_pyramid *pyramid = &job->surface->pyramid;
    size_t count = pyramid->firsts[1] = job->surface->tile_count;
    for (size_t i = 0; i < count; i++) {
        uint32_t *cell = cell_at(job, 0, tiles[i].pixels[0].x, tiles[i].pixels[0].y);
        job->corners[i] = tiles[i].pixels[0];
        job->areas[i] = *cell == NO_CELL ? 1.0f : 0.0f; /* the padding repeats a tile */
        *cell = *cell == NO_CELL ? (uint32_t)i : *cell;
    }
    for (int level = 1; level < FLY_PYRAMID_LEVELS; pyramid->firsts[++level] = count) {
        for (size_t i = pyramid->firsts[level - 1]; i < pyramid->firsts[level]; i++) {
            const fly_pixel corner = job->corners[i];
            uint32_t *parent = cell_at(job, level, corner.x, corner.y);
            if (*parent == NO_CELL) {
                job->corners[count] = corner;
                job->areas[count] = 0.0f;
                *parent = (uint32_t)count++;
            }
            job->areas[pyramid->parents[i] = *parent] += job->areas[i];
        }
    }
    for (size_t i = 0; i < pyramid->firsts[FLY_PYRAMID_LEVELS - 1]; i++) {
        pyramid->shares[i] = job->areas[i] / job->areas[pyramid->parents[i]];
    }
}

static void name_pairs(const builder *job, const fly_tile *tiles, fly_pixel_set smooth_pairs)
{
    fly_pyramid *pyramid = &job->surface->pyramid;
    for (size_t i = 0; i < job->surface->tile_count; i++) {
        const fly_shape_pair pair = tiles[i].pair;
        pyramid->patches[i] = *cell_at(job, FLY_PATCH_LEVEL, job->corners[i].x, job->corners[i].y);
        for (int side = 0; side < 2; side++) {
            pyramid->shape_pairs[i][side] = tiles[i].shape > 0.0f
                                                ? *cell_at(job, pair.level, pair.pixels[side].x, pair.pixels[side].y)
                                                : (uint32_t)i;
        }
    }
    const float *albedo = fly_surface_fact(job->surface, FLY_TERM_ALBEDO);
    for (size_t i = 0; i < smooth_pairs.count; i++) {
        const fly_pick *pick = &smooth_pairs.picks[i];
        const uint32_t a = *cell_at(job, 0, pick->pixels[0].x, pick->pixels[0].y),
                       b = *cell_at(job, 0, pick->pixels[1].x, pick->pixels[1].y);
        if (pick->scale > 0.0f && fabsf(albedo[a] - albedo[b]) < ONE_COLOR) {
            pyramid->smooth.pairs[pyramid->smooth.count++] = (fly_cell_pair){{a, b}, pick->weight, pick->scale};
        }
    }
}

/* `means` has room for five values of each cell. */
static void find_flat_pairs(const builder *job, float *means)
{
    static const fly_term facts[] = {FLY_TERM_NORMAL_X, FLY_TERM_NORMAL_Y, FLY_TERM_NORMAL_Z, FLY_TERM_DEPTH,
                                     FLY_TERM_ALBEDO};
    enum { SIDE = 1 << FLY_PATCH_LEVEL };
    const fly_surface *surface = job->surface;
    fly_pyramid *pyramid = &job->surface->pyramid;
    float *of[FLY_COUNT(facts)];
    for (size_t k = 0; k < FLY_COUNT(facts); k++) {
        of[k] = memcpy(means + k * fly_pyramid_size(pyramid), fly_surface_fact(surface, facts[k]),
                       surface->tile_count * sizeof *means);
        fly_pyramid_average(pyramid, of[k]);
    }
    for (size_t i = 2 * pyramid->firsts[FLY_PATCH_LEVEL]; i < 2 * pyramid->firsts[FLY_PATCH_LEVEL + 1]; i++) {
        const uint32_t a = (uint32_t)(i / 2);
        const int x = job->corners[a].x + (i % 2 ? 0 : SIDE), y = job->corners[a].y + (i % 2 ? SIDE : 0);
        const uint32_t b = x < FLY_VIEW_SIZE && y < FLY_VIEW_SIZE ? *cell_at(job, FLY_PATCH_LEVEL, x, y) : NO_CELL;
        if (b != NO_CELL && job->areas[a] + job->areas[b] == 2 * SIDE * SIDE &&
            fabsf(of[4][a] - of[4][b]) < ONE_COLOR &&
            fly_is_flat_pair(fly_unit(fly_v3(of[0][a], of[1][a], of[2][a])),
                             fly_unit(fly_v3(of[0][b], of[1][b], of[2][b])), of[3][a] - of[3][b],
                             SIDE * fly_view_pixel_size(&surface->view, surface->view.eye.z + of[3][a]))) {
            pyramid->flat.pairs[pyramid->flat.count++] = (fly_cell_pair){{a, b}, 0.0f, 1.0f};
        }
    }
    for (size_t i = 0; i < pyramid->flat.count; i++) {
        pyramid->flat.pairs[i].weight = 1.0f / (float)pyramid->flat.count;
    }
}

bool fly_pyramid_build(fly_surface *surface, const fly_tile *tiles, fly_pixel_set smooth_pairs, fly_arena *arena,
                       fly_arena *scratch)
{
    const size_t count = surface->tile_count, most = FLY_PYRAMID_LEVELS * count;
    fly_pyramid *pyramid = &surface->pyramid;
    pyramid->parents = fly_arena_reserve(arena, most, sizeof *pyramid->parents);
    pyramid->shares = fly_arena_reserve(arena, most, sizeof *pyramid->shares);
    pyramid->patches = fly_arena_reserve(arena, count, sizeof *pyramid->patches);
    pyramid->shape_pairs = fly_arena_reserve(arena, count, sizeof *pyramid->shape_pairs);
    pyramid->smooth.pairs = fly_arena_reserve(arena, smooth_pairs.count, sizeof(fly_cell_pair));
    pyramid->flat.pairs = fly_arena_reserve(arena, 2 * count, sizeof(fly_cell_pair));
    builder job = {.surface = surface, .corners = fly_arena_reserve(scratch, most, sizeof(fly_pixel))};
    job.areas = fly_arena_reserve(scratch, most, sizeof(float));
    float *means = fly_arena_reserve(scratch, 5 * most, sizeof(float));
    for (int level = 0; level < FLY_PYRAMID_LEVELS; level++) {
        const size_t size = (size_t)(FLY_VIEW_SIZE * FLY_VIEW_SIZE >> 2 * level) * sizeof(uint32_t);
        if ((job.grids[level] = fly_arena_reserve(scratch, size, 1))) {
            memset(job.grids[level], 0xFF, size);
        }
    }
    if (arena->failed || scratch->failed) {
        return false;
    }
    connect_levels(&job, tiles);
    name_pairs(&job, tiles, smooth_pairs);
    find_flat_pairs(&job, means);
    return true;
}
