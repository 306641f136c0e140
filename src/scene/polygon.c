#include "scene/polygon.h"

#include <string.h>

enum { LARGEST_CONCAVE = 2000 }; /* clipping ears takes quadratic time or worse */

static void add_triangle(GArray *indices, uint32_t a, uint32_t b, uint32_t c)
{
    g_array_append_vals(indices, (uint32_t[]){a, b, c}, 3);
}

static float turn(fly_vec3 a, fly_vec3 b, fly_vec3 c, fly_vec3 normal)
{
    return fly_dot(fly_cross(fly_sub(b, a), fly_sub(c, a)), normal);
}

static bool is_ear(const fly_vec3 *positions, const uint32_t *ring, size_t count, size_t tip, fly_vec3 normal)
{
    fly_vec3 a = positions[ring[(tip + count - 1) % count]], b = positions[ring[tip]],
             c = positions[ring[(tip + 1) % count]];
    bool is_clear = turn(a, b, c, normal) > 0.0f;
    for (size_t i = 2; is_clear && i + 1 < count; i++) {
        fly_vec3 p = positions[ring[(tip + i) % count]];
        is_clear = !(turn(a, b, p, normal) > 0.0f && turn(b, c, p, normal) > 0.0f && turn(c, a, p, normal) >= 0.0f);
    }
    return is_clear;
}

void fly_triangulate_fan(const uint32_t *corners, size_t count, GArray *indices)
{
    for (size_t i = 2; i < count; i++) {
        add_triangle(indices, corners[0], corners[i - 1], corners[i]);
    }
}

void fly_triangulate(const fly_vec3 *positions, const uint32_t *corners, size_t count, GArray *indices)
{
    fly_vec3 normal = {0};
    bool is_convex = true;
    for (size_t i = 2; count > 3 && i < count; i++) {
        fly_vec3 first = positions[corners[0]];
        normal = fly_add(normal,
                         fly_cross(fly_sub(positions[corners[i - 1]], first), fly_sub(positions[corners[i]], first)));
    }
    normal = fly_unit(normal);
    for (size_t i = 0; count > 3 && is_convex && i < count; i++) {
        is_convex = turn(positions[corners[i]], positions[corners[(i + 1) % count]],
                         positions[corners[(i + 2) % count]], normal) >= 0.0f;
    }
    if (is_convex || count > LARGEST_CONCAVE) {
        fly_triangulate_fan(corners, count, indices);
        return;
    }
    g_autofree uint32_t *ring = g_memdup2(corners, count * sizeof *ring);
    for (size_t tip = 0, misses = 0; count > 3 && misses < count; tip %= count) {
        if (!is_ear(positions, ring, count, tip, normal)) {
            tip++, misses++;
            continue;
        }
        add_triangle(indices, ring[(tip + count - 1) % count], ring[tip], ring[(tip + 1) % count]);
        memmove(ring + tip, ring + tip + 1, (--count - tip) * sizeof *ring);
        misses = 0;
    }
    fly_triangulate_fan(ring, count, indices);
}

void fly_triangulate_strip(const uint32_t *corners, size_t count, GArray *indices)
{
    for (size_t i = 2; i < count; i++) {
        uint32_t a = corners[i - 2 + i % 2], b = corners[i - 1 - i % 2], c = corners[i];
        if (a != b && b != c && a != c) {
            add_triangle(indices, a, b, c);
        }
    }
}

void fly_shape_take_indices(fly_shape *shape, GArray *indices)
{
    shape->triangle_count = indices->len / 3;
    shape->indices = g_array_steal(indices, NULL);
}
