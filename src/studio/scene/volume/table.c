/* A CT scanner's table is thin, wide, and the same in every axial slice. No part of a body is all three. */
#include "studio/scene/model/disjoint_sets.h"
#include "studio/scene/volume/body.h"

#define SOLID 200.0f    /* Hounsfield units above air. The table's shell is thinner than a voxel, and so faint */
#define THICKEST 13.0f  /* mm */
#define NARROWEST 50.0f /* mm */

enum { FEWEST_SLICES = 16 };

/* The grid, with the axis that is most nearly the patient's long one last. */
typedef struct axial_grid {
    float *values;
    size_t size[3], strides[3];
    float spacings[3];
} axial_grid;

static axial_grid axial_grid_of(const fly_volume *volume, const fly_field *field)
{
    const size_t strides[3] = {1, (size_t)field->size[0], (size_t)field->size[0] * (size_t)field->size[1]};
    const int upright = fly_volume_long_axis(volume);
    const int axes[3] = {upright == 0, upright == 2 ? 1 : 2, upright};
    axial_grid grid = {.values = field->values};
    for (int k = 0; k < 3; k++) {
        grid.size[k] = (size_t)field->size[axes[k]];
        grid.strides[k] = strides[axes[k]];
        grid.spacings[k] = fly_volume_spacing(volume, axes[k]);
    }
    return grid;
}

static float *voxel_at(const axial_grid *grid, size_t pixel, size_t slice)
{
    return grid->values + pixel % grid->size[0] * grid->strides[0] + pixel / grid->size[0] * grid->strides[1] +
           slice * grid->strides[2];
}

/* Marks the pixels of short solid runs along one axis of a slice. */
static void mark_thin(const axial_grid *grid, const bool *is_solid, int axis, bool *is_thin)
{
    const size_t step = axis ? grid->size[0] : 1, across = axis ? 1 : grid->size[0];
    for (size_t line = 0; line < grid->size[!axis]; line++) {
        for (size_t i = 0, first = 0; i <= grid->size[axis]; i++) {
            if (i < grid->size[axis] && is_solid[line * across + i * step]) {
                continue;
            }
            for (size_t k = first; (float)(i - first) * grid->spacings[axis] <= THICKEST && k < i; k++) {
                is_thin[line * across + k * step] = true;
            }
            first = i + 1;
        }
    }
}

/* Which pixels are thin in most of a few slices. Returns the mean number of solid pixels. */
static size_t find_constant(const axial_grid *grid, float solid, bool *is_constant)
{
    const size_t count = grid->size[0] * grid->size[1];
    g_autofree bool *is_solid = g_new0(bool, count), *is_thin = g_new0(bool, count);
    g_autofree uint8_t *times = g_new0(uint8_t, count);
    size_t area = 0;
    for (size_t s = 0; s < FEWEST_SLICES; s++) {
        for (size_t i = 0; i < count; i++) {
            area += is_solid[i] = *voxel_at(grid, i, (2 * s + 1) * grid->size[2] / 2 / FEWEST_SLICES) > solid;
            is_thin[i] = false;
        }
        mark_thin(grid, is_solid, 0, is_thin);
        mark_thin(grid, is_solid, 1, is_thin);
        for (size_t i = 0; i < count; i++) {
            times[i] += is_thin[i];
            is_constant[i] = 4 * times[i] >= 3 * FEWEST_SLICES;
        }
    }
    return area / FEWEST_SLICES;
}

/* Keeps the connected sets of pixels that are wide enough, and returns their area. */
static size_t keep_wide(const axial_grid *grid, bool *is_marked)
{
    const size_t width = grid->size[0], count = width * grid->size[1];
    g_autofree uint32_t *sets = fly_sets_create(count);
    g_autofree float *spans = g_new0(float, count);
    for (size_t i = 0; i < count; i++) {
        const size_t x = i % width;
        const size_t before[4] = {x > 0 ? i - 1 : i, x > 0 ? i - width - 1 : i, i - width,
                                  x + 1 < width ? i - width + 1 : i};
        for (int k = 0; is_marked[i] && k < 4; k++) {
            if (before[k] < i && is_marked[before[k]]) {
                fly_sets_join(sets, (uint32_t)i, (uint32_t)before[k]);
            }
        }
    }
    for (size_t i = 0; i < count; i++) {
        const size_t root = fly_sets_find(sets, (uint32_t)i), rows = i / width - root / width;
        spans[root] = fly_maxf(spans[root], hypotf(((float)(i % width) - (float)(root % width)) * grid->spacings[0],
                                                   (float)rows * grid->spacings[1]));
    }
    size_t area = 0;
    for (size_t i = 0; i < count; i++) {
        area += is_marked[i] &= spans[fly_sets_find(sets, (uint32_t)i)] >= NARROWEST;
    }
    return area;
}

bool fly_remove_table(const fly_volume *volume, const fly_field *field, float air)
{
    const axial_grid grid = axial_grid_of(volume, field);
    const size_t width = grid.size[0], count = width * grid.size[1];
    if (grid.size[2] < FEWEST_SLICES) {
        return false;
    }
    g_autofree bool *is_table = g_new0(bool, count);
    const size_t solid_area = find_constant(&grid, air + SOLID, is_table), area = keep_wide(&grid, is_table);
    if (area == 0 || 2 * area > solid_area) { /* a pipe or a tray may be the subject itself */
        return false;
    }
    for (size_t slice = 0; slice < grid.size[2]; slice++) {
        for (size_t i = 0; i < count; i++) {
            if (is_table[i]) {
                *voxel_at(&grid, i, slice) = air;
            }
        }
    }
    return true;
}
