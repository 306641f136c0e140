/* Triangles that lie on one another shadow each other in a path tracer, in streaks. */
#include "core/base/vec.h"
#include "studio/export/gltf/writer.h"
#include "studio/scene/model/spatial_hash.h"

#include <string.h>

#define ROUNDING 1e-6f /* of the largest coordinate */

/* With the same winding: a reversed one is the back of a sheet. */
static bool coincide(const fly_vec3 *positions, const uint32_t *a, const uint32_t *b, float tolerance)
{
    for (int turn = 0; turn < 3; turn++) {
        int same = 0;
        while (same < 3 && fly_distance(positions[a[same]], positions[b[(same + turn) % 3]]) <= tolerance) {
            same++;
        }
        if (same == 3) {
            return true;
        }
    }
    return false;
}

size_t gltf_drop_doubles(const fly_vec3 *positions, uint32_t *indices, size_t triangle_count)
{
    g_autofree fly_vec3 *centers = g_new0(fly_vec3, triangle_count);
    float largest = 0.0f;
    for (size_t i = 0; i < 3 * triangle_count; i++) {
        const fly_vec3 corner = positions[indices[i]];
        centers[i / 3] = fly_along(centers[i / 3], corner, 1.0f / 3.0f);
        largest = fly_maxf(largest, fly_largest(fly_max3(corner, fly_scale(corner, -1.0f))));
        if (!fly_finite(corner)) {
            return triangle_count;
        }
    }
    if (largest == 0.0f) {
        return triangle_count;
    }
    g_auto(fly_spatial_hash) grid;
    fly_spatial_hash_init(&grid, centers, triangle_count, ROUNDING * largest);
    g_autofree bool *is_double = g_new0(bool, triangle_count);
    for (size_t t = 0; t < triangle_count; t++) {
        const uint32_t *own = indices + 3 * t;
        /* Far from the origin, neighbours may be as near as rounding. */
        const float shortest = fly_minf(fly_distance(positions[own[0]], positions[own[1]]),
                                        fly_minf(fly_distance(positions[own[1]], positions[own[2]]),
                                                 fly_distance(positions[own[2]], positions[own[0]])));
        struct fly_neighbour found[8];
        for (size_t k = fly_spatial_hash_find(&grid, centers[t], found, FLY_COUNT(found)); k-- > 0;) {
            is_double[t] |= found[k].number < t && coincide(positions, own, indices + 3 * (size_t)found[k].number,
                                                            fly_minf(grid.radius, 0.01f * shortest));
        }
    }
    size_t kept = 0;
    for (size_t t = 0; t < triangle_count; t++) {
        if (!is_double[t]) {
            memmove(indices + 3 * kept++, indices + 3 * t, 3 * sizeof *indices);
        }
    }
    return kept;
}
