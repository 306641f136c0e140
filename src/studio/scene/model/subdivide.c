/* Longest-edge bisection. Every edge over the limit is cut at its middle in the end, so the two sides of it agree. */
#include "studio/scene/model/subdivide.h"

typedef struct corner {
    uint32_t vertex;
    float u, v;
    fly_vec3 position;
} corner;

typedef struct subdivision {
    float longest;
    uint32_t triangle;
    GArray *places, *indices;
    GHashTable *middles; /* from the two ends of an edge to its middle, plus 1 */
} subdivision;

static uint32_t add_vertex(subdivision *job, float u, float v)
{
    g_array_append_vals(job->places, &(fly_barycentric){job->triangle, u, v}, 1);
    return job->places->len - 1;
}

static corner middle_of(subdivision *job, corner a, corner b)
{
    const guint64 edge = (guint64)MIN(a.vertex, b.vertex) * 0x9E3779B97F4A7C15u + MAX(a.vertex, b.vertex);
    corner middle = {GPOINTER_TO_UINT(g_hash_table_lookup(job->middles, &edge)), 0.5f * (a.u + b.u), 0.5f * (a.v + b.v),
                     fly_scale(fly_add(a.position, b.position), 0.5f)};
    if (middle.vertex-- == 0) {
        middle.vertex = add_vertex(job, middle.u, middle.v);
        g_hash_table_insert(job->middles, g_memdup2(&edge, sizeof edge), GUINT_TO_POINTER(middle.vertex + 1));
    }
    return middle;
}

static void bisect(subdivision *job, const corner corners[3])
{
    int first = 0;
    float longest = 0.0f;
    for (int k = 0; k < 3; k++) {
        const float length = fly_distance(corners[k].position, corners[(k + 1) % 3].position);
        first = length > longest ? k : first;
        longest = MAX(length, longest);
    }
    if (!(longest > job->longest)) {
        g_array_append_vals(job->indices, (uint32_t[]){corners[0].vertex, corners[1].vertex, corners[2].vertex}, 3);
        return;
    }
    const corner a = corners[first], b = corners[(first + 1) % 3], c = corners[(first + 2) % 3];
    const corner middle = middle_of(job, a, b);
    bisect(job, (corner[]){a, middle, c});
    bisect(job, (corner[]){middle, b, c});
}

/* NULL for NULL. */
static void *interpolate(const fly_shape *shape, const GArray *places, const void *attribute, size_t width)
{
    const float *values = attribute;
    float *result = values ? g_new(float, places->len *width) : NULL;
    for (size_t i = 0; values && i < places->len * width; i++) {
        const fly_barycentric at = g_array_index(places, fly_barycentric, i / width);
        const uint32_t *corners = shape->indices + 3 * (size_t)at.triangle;
        result[i] = (1.0f - at.u - at.v) * values[corners[0] * width + i % width] +
                    at.u * values[corners[1] * width + i % width] + at.v * values[corners[2] * width + i % width];
    }
    return result;
}

fly_shape fly_shape_subdivide(const fly_shape *shape, float longest, fly_barycentric **places)
{
    g_autoptr(GHashTable) middles = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    g_autofree uint32_t *copies = g_new0(uint32_t, shape->vertex_count); /* plus 1 */
    subdivision job = {longest, 0, g_array_new(FALSE, FALSE, sizeof **places),
                       g_array_new(FALSE, FALSE, sizeof(uint32_t)), middles};
    for (; job.triangle < shape->triangle_count; job.triangle++) {
        corner corners[3];
        for (size_t k = 0; k < 3; k++) {
            const uint32_t vertex = shape->indices[3 * (size_t)job.triangle + k];
            if (copies[vertex] == 0 || !shape->normals) {
                copies[vertex] = add_vertex(&job, k == 1, k == 2) + 1;
            }
            corners[k] = (corner){copies[vertex] - 1, k == 1, k == 2, shape->positions[vertex]};
        }
        bisect(&job, corners);
    }
    fly_shape finer = {
        .vertex_count = job.places->len,
        .triangle_count = job.indices->len / 3,
        .positions = interpolate(shape, job.places, shape->positions, 3),
        .normals = interpolate(shape, job.places, shape->normals, 3),
        .uvs = {interpolate(shape, job.places, shape->uvs[0], 2), interpolate(shape, job.places, shape->uvs[1], 2)},
        .colors = interpolate(shape, job.places, shape->colors, 4),
        .material = shape->material,
        .sides = shape->sides};
    finer.indices = (uint32_t *)g_array_free(job.indices, FALSE);
    *places = (fly_barycentric *)g_array_free(job.places, FALSE);
    return finer;
}
