#include "studio/scene/model/spatial_hash.h"

#include "core/base/vec.h"

static int cell_of(const fly_spatial_hash *grid, float coordinate)
{
    return (int)floorf(fly_clampf(coordinate / grid->radius, -1e9f, 1e9f));
}

/* Cells along x get neighbouring buckets, which keeps a search within a few cache lines. */
static size_t bucket_of(const fly_spatial_hash *grid, int x, int y, int z)
{
    uint64_t row = ((uint64_t)(uint32_t)y << 32 | (uint32_t)z) * 0x9E3779B97F4A7C15u;
    return ((size_t)(row >> 32) + (uint32_t)x) & grid->mask;
}

static size_t bucket_at(const fly_spatial_hash *grid, fly_vec3 p)
{
    return bucket_of(grid, cell_of(grid, p.x), cell_of(grid, p.y), cell_of(grid, p.z));
}

void fly_spatial_hash_init(fly_spatial_hash *grid, const fly_vec3 *positions, size_t count, float radius)
{
    *grid = (fly_spatial_hash){.radius = radius, .mask = ((size_t)1 << g_bit_storage(count + 64)) - 1};
    grid->starts = g_new0(uint32_t, grid->mask + 3);
    grid->points = g_new(struct fly_neighbour, count);
    for (size_t i = 0; i < count; i++) {
        grid->starts[bucket_at(grid, positions[i]) + 2]++;
    }
    for (size_t b = 0; b <= grid->mask; b++) {
        grid->starts[b + 2] += grid->starts[b + 1];
    }
    for (uint32_t i = 0; i < count; i++) {
        grid->points[grid->starts[bucket_at(grid, positions[i]) + 1]++] = (struct fly_neighbour){positions[i], i};
    }
}

void fly_spatial_hash_clear(fly_spatial_hash *grid)
{
    g_free(grid->starts);
    g_free(grid->points);
}

size_t fly_spatial_hash_find(const fly_spatial_hash *grid, fly_vec3 place, struct fly_neighbour *found, size_t most)
{
    int x = cell_of(grid, place.x), y = cell_of(grid, place.y), z = cell_of(grid, place.z);
    size_t count = 0;
    const float per_radius = 1.0f / grid->radius;
    for (int k = 0; k < 9; k++) {
        const int row = y + k % 3 - 1, slice = z + k / 3 - 1;
        /* A row's three buckets are one stretch of points, unless they wrap round the table's end. */
        const size_t first = bucket_of(grid, x - 1, row, slice), step = first + 2 <= grid->mask ? 3 : 1;
        for (size_t along = 0; along < 3; along += step) {
            const size_t bucket = (first + along) & grid->mask;
            for (uint32_t i = grid->starts[bucket], end = grid->starts[bucket + step]; i < end && count < most; i++) {
                const fly_vec3 p = grid->points[i].position, offset = fly_scale(fly_sub(p, place), per_radius);
                /* Two rows of cells may share a bucket, and its points must not be listed twice. */
                if (fly_dot(offset, offset) <= 1.0f && cell_of(grid, p.y) == row && cell_of(grid, p.z) == slice) {
                    found[count++] = grid->points[i];
                }
            }
        }
    }
    return count;
}
