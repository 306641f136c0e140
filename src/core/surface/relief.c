/* Depth less its own blur, as in Luft, Colditz and Deussen, "Image Enhancement by Unsharp Masking the Depth Buffer"
 * (2006), on a pyramid. */
#include "core/surface/relief.h"

enum { FINEST_SHIFT = 3, LEVELS = 6, SIDE = FLY_VIEW_SIZE >> FINEST_SHIFT, FORM_LEVEL = 1 };

typedef struct cell {
    float depth, count; /* sums over its covered pixels */
} cell;

typedef cell level[SIDE][SIDE];

/* A covered pixel must lie within half a cell. */
static float blurred_at(level cells, int shift, int column_of_view, int row_of_view)
{
    const int last = (FLY_VIEW_SIZE >> shift) - 1;
    const float x = fly_clampf(((float)column_of_view + 0.5f) / (float)(1 << shift) - 0.5f, 0.0f, (float)last);
    const float y = fly_clampf(((float)row_of_view + 0.5f) / (float)(1 << shift) - 0.5f, 0.0f, (float)last);
    cell sum = {0};
    for (int k = 0; k < 4; k++) {
        const int column = (int)x + k % 2, row = (int)y + k / 2;
        const float weight = (1.0f - fabsf(x - (float)column)) * (1.0f - fabsf(y - (float)row));
        const cell *coarse = &cells[fly_mini(row, last)][fly_mini(column, last)];
        sum = (cell){sum.depth + weight * coarse->depth, sum.count + weight * coarse->count};
    }
    return sum.depth / sum.count;
}

static void build_pyramid(const fly_scan *scan, level *levels)
{
    for (int y = scan->covered.top; y < scan->covered.bottom; y++) {
        for (int x = scan->covered.left; x < scan->covered.right; x++) {
            const float depth = fly_scan_depth(scan, x, y);
            cell *coarse = &levels[0][y >> FINEST_SHIFT][x >> FINEST_SHIFT];
            *coarse = depth < INFINITY ? (cell){coarse->depth + depth, coarse->count + 1.0f} : *coarse;
        }
    }
    for (int k = 1; k < LEVELS; k++) {
        for (int i = 0, side = SIDE >> (k - 1); i < side * side; i++) {
            const cell *fine = &levels[k - 1][i / side][i % side];
            cell *coarse = &levels[k][i / side / 2][i % side / 2];
            *coarse = (cell){coarse->depth + fine->depth, coarse->count + fine->count};
        }
    }
}

/* Each scale gives -1 to 1. */
static float relative_depth(level *levels, fly_pixel pixel, float depth, float pixel_size)
{
    float sum = 0.0f;
    for (int k = 0, shift = FINEST_SHIFT; k < LEVELS; k++, shift++) {
        const float behind = depth - blurred_at(levels[k], shift, pixel.x, pixel.y);
        sum += fly_clampf(behind / (0.25f * pixel_size * (float)(1 << shift)), -1.0f, 1.0f);
    }
    return sum / LEVELS;
}

static fly_vec3 form_normal(level cells, fly_pixel pixel, float pixel_size)
{
    const int shift = FINEST_SHIFT + FORM_LEVEL, step = (1 << shift) / 2 - 1;
    const float across =
        blurred_at(cells, shift, pixel.x + step, pixel.y) - blurred_at(cells, shift, pixel.x - step, pixel.y);
    const float upwards =
        blurred_at(cells, shift, pixel.x, pixel.y - step) - blurred_at(cells, shift, pixel.x, pixel.y + step);
    return fly_unit(fly_v3(across, upwards, 2.0f * (float)step * pixel_size));
}

bool fly_describe_relief(const fly_surface *surface, const fly_scan *scan, const fly_tile *tiles, fly_arena *arena)
{
    level *levels = fly_arena_zeroed(arena, LEVELS, sizeof *levels);
    if (!levels) {
        return false;
    }
    build_pyramid(scan, levels);
    float *depths = fly_surface_fact(surface, FLY_TERM_RELATIVE_DEPTH), mean = 0.0f;
    for (size_t i = 0; i < surface->tile_count; i++) {
        const fly_pixel pixel = tiles[i].pixels[0];
        const float depth = fly_scan_depth(scan, pixel.x, pixel.y), size = fly_view_pixel_size(&scan->view, depth);
        const fly_vec3 normal = form_normal(levels[FORM_LEVEL], pixel, size);
        fly_surface_fact(surface, FLY_TERM_FORM_X)[i] = normal.x;
        fly_surface_fact(surface, FLY_TERM_FORM_Y)[i] = normal.y;
        fly_surface_fact(surface, FLY_TERM_FORM_Z)[i] = normal.z;
        depths[i] = relative_depth(levels, pixel, depth, size);
        mean += surface->tile_weights[i] * depths[i];
    }
    for (size_t i = 0; i < surface->tile_count; i++) {
        depths[i] -= mean;
    }
    return true;
}
