#include "core/surface/pyramid_builder.h"
#include "core/surface/shape_pair.h"

#define NO_CELL UINT32_MAX
#define LEAST_TURN 0.04f /* radians: a surface that turns by less between two cells looks plane */
#define OFF_PLANE 0.5f
#define ONE_COLOR 0.04f /* in albedo */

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
    float *means;                        /* MEAN_COUNT rows */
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

/* A cell's mean of what no light changes. */
typedef struct cell_facts {
    fly_vec3 normal;
    float depth, albedo;
} cell_facts;

enum { MEAN_COUNT = 5 };

static cell_facts facts_at(const builder *job, uint32_t cell)
{
    const size_t stride = fly_pyramid_size(&job->surface->pyramid);
    const float *at = job->means + cell;
    return (cell_facts){fly_unit(fly_v3(at[0], at[stride], at[2 * stride])), at[3 * stride], at[4 * stride]};
}

static void average_facts(const builder *job)
{
    static const fly_term facts[MEAN_COUNT] = {FLY_TERM_NORMAL_X, FLY_TERM_NORMAL_Y, FLY_TERM_NORMAL_Z, FLY_TERM_DEPTH,
                                               FLY_TERM_ALBEDO};
    const fly_surface *surface = job->surface;
    for (size_t k = 0; k < MEAN_COUNT; k++) {
        fly_pyramid_average(&surface->pyramid,
                            memcpy(job->means + k * fly_pyramid_size(&surface->pyramid),
                                   fly_surface_fact(surface, facts[k]), surface->tile_count * sizeof(float)));
    }
}

static void pair_neighbours(const builder *job, int level)
{
    const fly_projection *view = &job->surface->view;
    fly_pyramid *pyramid = &job->surface->pyramid;
    const int side = 1 << level;
    const float share = 0.5f / (float)(pyramid->firsts[level + 1] - pyramid->firsts[level]);
    for (size_t i = 2 * pyramid->firsts[level]; i < 2 * pyramid->firsts[level + 1]; i++) {
        const uint32_t a = (uint32_t)(i / 2);
        const int x = job->corners[a].x + (i % 2 ? 0 : side), y = job->corners[a].y + (i % 2 ? side : 0);
        const uint32_t b = x < FLY_VIEW_SIZE && y < FLY_VIEW_SIZE ? *cell_at(job, level, x, y) : NO_CELL;
        if (b == NO_CELL) {
            continue;
        }
        const cell_facts first = facts_at(job, a), second = facts_at(job, b);
        const float width = (float)side * fly_view_pixel_size(view, view->eye.z + first.depth),
                    step = first.depth - second.depth, cover = job->areas[a] * job->areas[b] / (float)(1 << 4 * level);
        if (fabsf(first.albedo - second.albedo) >= ONE_COLOR) {
            continue;
        }
        if (level == FLY_PATCH_LEVEL && cover == 1.0f && !fly_is_depth_step(step, width) &&
            fly_dot(first.normal, second.normal) > FLY_FLAT_PAIR_COSINE) {
            pyramid->flat.pairs[pyramid->flat.count++] = (fly_cell_pair){{a, b}, 0.0f, 1.0f};
        }
        /* How far each lies off the other's plane counts as a turn too. */
        const fly_vec3 between = fly_v3(i % 2 ? 0.0f : width, i % 2 ? -width : 0.0f, step);
        const float off = fly_dot(fly_unit(fly_add(first.normal, second.normal)), fly_unit(between)) * OFF_PLANE;
        const float turn = 2.0f * (1.0f - fly_dot(first.normal, second.normal)) + off * off; /* radians squared */
        pyramid->joined.pairs[pyramid->joined.count++] =
            (fly_cell_pair){{a, b}, share * cover, 1.0f / (1.0f + turn / (LEAST_TURN * LEAST_TURN))};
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
    pyramid->joined.pairs = fly_arena_reserve(arena, 2 * most, sizeof(fly_cell_pair));
    job.means = fly_arena_reserve(scratch, MEAN_COUNT * most, sizeof(float));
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
    average_facts(&job);
    for (int level = 1; level < FLY_PYRAMID_LEVELS; level++) {
        pair_neighbours(&job, level);
    }
    for (size_t i = 0; i < pyramid->flat.count; i++) {
        pyramid->flat.pairs[i].weight = 1.0f / (float)pyramid->flat.count;
    }
    return true;
}
