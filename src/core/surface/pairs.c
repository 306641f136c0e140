/* Finds shape pairs as the hidden-shape measure defines them (docs/methods.md), on a pyramid of the small view. */
#include "core/base/random.h"
#include "core/surface/point.h"
#include "core/surface/space.h"
#include "core/surface/tiles.h"

#define COS_15_DEGREES 0.96592583f

enum { LEVELS = 3, BANDS = 16 };

/* The measure has two levels finer than the view. Its finest level stands for them too. */
static const float level_weights[LEVELS] = {3.0f, 1.0f, 1.0f};

typedef struct cell {
    fly_vec3 normal;
    float depth; /* infinite unless wholly on the subject */
} cell;

typedef struct level {
    cell *cells;
    int width, height;
    uint32_t *pairs; /* the first cell's index times 2, plus 1 if the second is below it */
    size_t pair_count;
} level;

typedef struct pyramid {
    const fly_scan *scan;
    level levels[LEVELS];
} pyramid;

static void find_normals(void *context, int band, int worker)
{
    (void)worker;
    const pyramid *job = context;
    const fly_scan *scan = job->scan;
    const level *finest = &job->levels[0];
    for (int y = finest->height * band / BANDS; y < finest->height * (band + 1) / BANDS; y++) {
        for (int x = 0; x < finest->width; x++) {
            cell found = {.depth = fly_scan_depth(scan, x, y)};
            if (found.depth < INFINITY) {
                fly_vec3 to_eye;
                fly_hit hit = fly_scan_hit(scan, x, y, &to_eye);
                found.normal = fly_space_turn_in(scan->space, fly_hit_complete(scan->geometry, &hit, to_eye));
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

static bool differ(const cell *a, const cell *b, float depth_step)
{
    return (b->depth < INFINITY) &
           ((fly_dot(a->normal, b->normal) < COS_15_DEGREES) | (fabsf(a->depth - b->depth) > depth_step));
}

static void list_pairs(const fly_projection *view, level *own, int cell_size)
{
    size_t count = 0;
    for (int y = 0; y < own->height; y++) {
        for (int x = 0; x < own->width; x++) {
            uint32_t index = (uint32_t)(y * own->width + x);
            const cell *here = &own->cells[index];
            if (here->depth == INFINITY) {
                continue;
            }
            float depth_step = 3.0f * (float)cell_size * fly_view_pixel_size(view, here->depth);
            own->pairs[count] = 2 * index;
            count += x + 1 < own->width && differ(here, here + 1, depth_step);
            own->pairs[count] = 2 * index + 1;
            count += y + 1 < own->height && differ(here, here + own->width, depth_step);
        }
    }
    own->pair_count = count;
}

/* Each pair goes to a tile under it, and each tile keeps one of its pairs, with a chance in proportion to its weight.
 * The chances follow from the pair's place alone, so a change elsewhere in the picture does not disturb them. */
static void deal_pairs(const level *own, int index, fly_tile *grid)
{
    int size = 1 << index;
    float weight = level_weights[index] / (float)own->pair_count;
    for (size_t i = 0; i < own->pair_count; i++) {
        int first = (int)(own->pairs[i] / 2), down = (int)(own->pairs[i] % 2);
        uint64_t state = (uint64_t)own->pairs[i] * LEVELS + (uint64_t)index;
        int x = first % own->width * size + fly_random_below(&state, size);
        int y = first / own->width * size + fly_random_below(&state, size);
        fly_tile *tile = &grid[y / FLY_TILE_PIXELS * FLY_TILE_GRID + x / FLY_TILE_PIXELS];
        tile->shape += weight;
        if (fly_random_unit(&state) * tile->shape < weight) {
            tile->pair = (fly_shape_pair){
                {{(uint8_t)x, (uint8_t)y}, {(uint8_t)(x + (1 - down) * size), (uint8_t)(y + down * size)}},
                {own->cells[first].normal, own->cells[first + (down ? own->width : 1)].normal},
            };
        }
    }
}

bool fly_find_shape_pairs(const fly_scan *scan, fly_tile *grid, fly_workers workers, fly_arena *arena)
{
    pyramid job = {.scan = scan};
    for (int i = 0; i < LEVELS; i++) {
        level *own = &job.levels[i];
        own->width = scan->view.width >> i;
        own->height = scan->view.height >> i;
        size_t count = (size_t)own->width * (size_t)own->height;
        own->cells = fly_arena_reserve(arena, count, sizeof *own->cells);
        own->pairs = fly_arena_reserve(arena, 2 * count + 1, sizeof *own->pairs);
    }
    if (arena->failed) {
        return false;
    }
    fly_workers_run(workers, find_normals, &job, BANDS);
    for (int i = 0; i < LEVELS; i++) {
        if (i > 0) {
            halve(&job.levels[i - 1], &job.levels[i]);
        }
        list_pairs(&scan->view, &job.levels[i], 1 << i);
        deal_pairs(&job.levels[i], i, grid);
    }
    return true;
}
