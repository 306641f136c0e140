/* Finds shape pairs (shape_pair.h) on a pyramid of the small view. */
#include "core/base/random.h"
#include "core/surface/shape_pair.h"
#include "core/surface/tiles.h"

#define COS_30_DEGREES 0.8660254f

enum { LEVELS = FLY_PYRAMID_LEVELS, BANDS = 16 };

typedef struct cell {
    fly_vec3 normal;
    float depth; /* infinite unless wholly on the subject */
} cell;

typedef struct level {
    cell *cells;
    int left, top, width, height; /* of the part of the view's cells that is kept, round what is covered */
    int row_length;               /* of the view's */
    uint32_t *pairs; /* the first cell's index among the view's times 2, plus 1 if the second is below it */
    size_t pair_count;
} level;

struct fly_pair_finder {
    const fly_scan *scan;
    level levels[LEVELS];
};

static void find_normals(void *context, int band, int worker)
{
    (void)worker;
    const fly_pair_finder *job = context;
    const fly_scan *scan = job->scan;
    const level *finest = &job->levels[0];
    for (int y = finest->height * band / BANDS; y < finest->height * (band + 1) / BANDS; y++) {
        for (int x = 0; x < finest->width; x++) {
            cell found = {.depth = fly_scan_depth(scan, finest->left + x, finest->top + y)};
            if (found.depth < INFINITY) {
                found.normal = fly_scan_normal(scan, finest->left + x, finest->top + y);
            }
            finest->cells[y * finest->width + x] = found;
        }
    }
}

static void halve(const level *fine, level *coarse)
{
    for (int y = 0; y < coarse->height; y++) {
        for (int x = 0; x < coarse->width; x++) {
            const cell *top = &fine->cells[2 * y * fine->width + 2 * x], *bottom = top + fine->width;
            fly_vec3 sum = fly_add(fly_add(top[0].normal, top[1].normal), fly_add(bottom[0].normal, bottom[1].normal));
            float depth = 0.25f * (top[0].depth + top[1].depth + bottom[0].depth + bottom[1].depth);
            coarse->cells[y * coarse->width + x] = (cell){depth < INFINITY ? fly_unit(sum) : sum, depth};
        }
    }
}

static bool differ(const cell *a, const cell *b, float cell_width)
{
    return (b->depth < INFINITY) & fly_is_shape_pair(a->normal, b->normal, a->depth - b->depth, cell_width);
}

static void list_pairs(const fly_projection *view, level *layer, int cell_size)
{
    size_t count = 0;
    for (int y = 0; y < layer->height; y++) {
        for (int x = 0; x < layer->width; x++) {
            const cell *here = &layer->cells[y * layer->width + x];
            if (here->depth == INFINITY) {
                continue;
            }
            const uint32_t index = (uint32_t)((layer->top + y) * layer->row_length + layer->left + x);
            float cell_width = (float)cell_size * fly_view_pixel_size(view, here->depth);
            layer->pairs[count] = 2 * index;
            count += x + 1 < layer->width && differ(here, here + 1, cell_width);
            layer->pairs[count] = 2 * index + 1;
            count += y + 1 < layer->height && differ(here, here + layer->width, cell_width);
        }
    }
    layer->pair_count = count;
}

/* The finest level is as much work as all the others. */
static void list_levels(void *context, int item, int worker)
{
    (void)worker;
    fly_pair_finder *job = context;
    for (int i = item; i < (item == 0 ? 1 : LEVELS); i++) {
        if (i > 0) {
            halve(&job->levels[i - 1], &job->levels[i]);
        }
        list_pairs(&job->scan->view, &job->levels[i], 1 << i);
    }
}

/* A pair of one level: the first cell's corner in pixels, and the step to the second. */
typedef struct span {
    int x, y, size, right, down;
    const cell *cells[2];
} span;

static const cell *cell_at(const level *layer, int column, int row)
{
    return &layer->cells[(row - layer->top) * layer->width + column - layer->left];
}

static span span_at(const level *layer, int index, int column, int row, int down)
{
    const int size = 1 << index;
    const cell *first = cell_at(layer, column, row);
    return (span){column * size,     row * size,  size,
                  (1 - down) * size, down * size, {first, first + (down ? layer->width : 1)}};
}

static span span_of(const level *layer, int index, uint32_t code)
{
    const int first = (int)(code / 2);
    return span_at(layer, index, first % layer->row_length, first / layer->row_length, (int)(code % 2));
}

/* Whether two neighbouring pixels lie on either side of a crease or an outline, rather than on one smooth slope. */
static bool is_edge(const fly_projection *view, span at)
{
    const cell *a = at.cells[0], *b = at.cells[1];
    fly_vec3 step = fly_sub(fly_view_position(view, (float)(at.x + at.right), (float)(at.y + at.down), b->depth),
                            fly_view_position(view, (float)at.x, (float)at.y, a->depth));
    return fly_dot(a->normal, b->normal) < COS_30_DEGREES ||
           fabsf(fly_dot(step, fly_add(a->normal, b->normal))) > 2.0f * fly_view_pixel_size(view, a->depth);
}

static fly_join join_of(const fly_projection *view, span at)
{
    bool is_steep =
        fly_is_depth_step(at.cells[0]->depth - at.cells[1]->depth, fly_view_pixel_size(view, at.cells[0]->depth));
    return is_edge(view, at) ? FLY_EDGE : is_steep ? FLY_STEEP : FLY_SMOOTH;
}

fly_join fly_join_at(const fly_pair_finder *job, int x, int y, int down, float *turn)
{
    const span at = span_at(&job->levels[0], 0, x, y, down);
    *turn = 1.0f - fly_dot(at.cells[0]->normal, at.cells[1]->normal);
    return join_of(&job->scan->view, at);
}

/* The measure's finest level has twice the view's resolution, and is inferred. An edge has twice the pairs along it, a
 * steep slope four times the pairs, and a gentle turn none. */
static float finer_pairs(const fly_projection *view, span at)
{
    static const float counts[] = {[FLY_SMOOTH] = 0.0f, [FLY_STEEP] = 4.0f, [FLY_EDGE] = 2.0f};
    return counts[join_of(view, at)];
}

enum { FINER = LEVELS, KINDS = LEVELS + 1 };

/* Each pair goes to a tile under it, and a tile keeps one, with a chance in proportion to its weight. The chances
 * follow from the pair's place alone, so a change elsewhere in the picture does not disturb them. */
static void distribute(span at, uint32_t pick, float weight, const fly_tile_grid *grid)
{
    uint64_t random = pick;
    int x = at.x + fly_random_below(&random, at.size), y = at.y + fly_random_below(&random, at.size);
    fly_tile_pairs *tile = &grid->tiles[(y >> grid->shift) * grid->side + (x >> grid->shift)];
    tile->shape += weight;
    tile->pick = fly_random_unit(&random) * tile->shape < weight ? pick : tile->pick;
}

/* Every level weighs the same, however many pairs it has. */
static void deal_level(const fly_pair_finder *job, int kind, const fly_tile_grid *grid)
{
    int index = kind == FINER ? 0 : kind;
    const level *layer = &job->levels[index];
    float total = kind == FINER ? 0.0f : (float)layer->pair_count;
    for (size_t i = 0; kind == FINER && i < layer->pair_count; i++) {
        total += finer_pairs(&job->scan->view, span_of(layer, 0, layer->pairs[i]));
    }
    for (size_t i = 0; total > 0.0f && i < layer->pair_count; i++) {
        span at = span_of(layer, index, layer->pairs[i]);
        distribute(at, layer->pairs[i] * KINDS + (uint32_t)kind,
                   (kind == FINER ? finer_pairs(&job->scan->view, at) : 1.0f) / total, grid);
    }
}

/* Compares two differences of normal and depth. `per_depth` makes the least step in depth count as the least turn. */
static float agreement(const cell *const a[2], const cell *const b[2], float per_depth)
{
    return fly_dot(fly_sub(a[0]->normal, a[1]->normal), fly_sub(b[0]->normal, b[1]->normal)) +
           (a[0]->depth - a[1]->depth) * (b[0]->depth - b[1]->depth) * per_depth * per_depth;
}

/* Shading a cell's mean normal would invent a bevel at every crease. So of a few pairs of real pixels, this takes the
 * one that differs most nearly as the cells do. */
static fly_shape_pair stand_ins(const fly_pair_finder *job, span at, uint64_t *random)
{
    const level *finest = &job->levels[0];
    float per_depth = 0.087f / ((float)at.size * fly_view_pixel_size(&job->scan->view, at.cells[0]->depth));
    float whole = agreement(at.cells, at.cells, per_depth), best = -INFINITY;
    fly_shape_pair pair = {0};
    for (int attempt = 0; attempt < 8; attempt++) {
        fly_shape_pair trial = {0};
        const cell *pixels[2];
        for (int k = 0; k < 2; k++) {
            int x = at.x + k * at.right + fly_random_below(random, at.size),
                y = at.y + k * at.down + fly_random_below(random, at.size);
            trial.pixels[k] = (fly_pixel){(uint8_t)x, (uint8_t)y};
            pixels[k] = cell_at(finest, x, y);
        }
        float shared = agreement(pixels, at.cells, per_depth), layer = agreement(pixels, pixels, per_depth) + 1e-12f;
        float likeness = shared / sqrtf(layer * whole) - 0.1f * fabsf(shared / whole - 1.0f);
        trial.scale = fly_clampf(shared / layer, 0.0f, 1.5f);
        pair = likeness > best ? trial : pair;
        best = fly_maxf(likeness, best);
    }
    return pair;
}

fly_shape_pair fly_pick_shape_pair(const fly_pair_finder *job, uint32_t pick, bool is_dense)
{
    int kind = (int)(pick % KINDS), index = kind == FINER ? 0 : kind;
    span at = span_of(&job->levels[index], index, pick / KINDS);
    uint64_t random = ~(uint64_t)pick;
    if (index > 0 && !is_dense) {
        return stand_ins(job, at, &random);
    }
    /* Anti-aliasing shares an edge's step between the pixels that it crosses. */
    float least = kind == FINER ? 0.5f : 0.35f, smooth = kind == FINER ? 0.5f : 1.0f;
    float scale =
        index == 0 && is_edge(&job->scan->view, at) ? least + (1.0f - least) * fly_random_unit(&random) : smooth;
    return (fly_shape_pair){
        {{(uint8_t)at.x, (uint8_t)at.y}, {(uint8_t)(at.x + at.right), (uint8_t)(at.y + at.down)}}, scale, index};
}

fly_pair_finder *fly_find_shape_pairs(const fly_scan *scan, const fly_tile_grid *grid, fly_workers workers,
                                      fly_arena *arena)
{
    fly_pair_finder *job = fly_arena_zeroed(arena, 1, sizeof *job);
    const int coarsest = 1 << (LEVELS - 1), left = scan->covered.left / coarsest * coarsest,
              top = scan->covered.top / coarsest * coarsest;
    for (int i = 0; job && i < LEVELS; i++) {
        level *layer = &job->levels[i];
        layer->left = left >> i, layer->top = top >> i;
        layer->width = fly_maxi(scan->covered.right - left, 0) >> i;
        layer->height = fly_maxi(scan->covered.bottom - top, 0) >> i;
        layer->row_length = scan->view.width >> i;
        size_t count = (size_t)layer->width * (size_t)layer->height;
        layer->cells = fly_arena_reserve(arena, count, sizeof *layer->cells);
        layer->pairs = fly_arena_reserve(arena, 2 * count + 1, sizeof *layer->pairs);
    }
    if (!job || arena->failed) {
        return NULL;
    }
    job->scan = scan;
    fly_workers_run(workers, find_normals, job, BANDS);
    fly_workers_run(workers, list_levels, job, 2);
    for (int kind = 0; kind < KINDS; kind++) {
        deal_level(job, kind, grid);
    }
    return job;
}
