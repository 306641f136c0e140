#include "studio/scene/model/shape.h"

#include "core/base/vec.h"

#include <string.h>

static void *picked(void *array, size_t size, const uint32_t *sources, size_t count, GDestroyNotify release)
{
    char *copy = array ? g_malloc_n(count, size) : NULL;
    for (size_t i = 0; copy && i < count; i++) {
        memcpy(copy + i * size, (char *)array + sources[i] * size, size);
    }
    if (release) {
        release(array);
    }
    return copy;
}

static void pick_all(fly_shape *shape, const uint32_t *sources, size_t count, GDestroyNotify release)
{
#define PICK(array) ((array) = picked((array), sizeof *(array), sources, count, release))
    PICK(shape->positions);
    PICK(shape->normals);
    PICK(shape->uvs[0]);
    PICK(shape->uvs[1]);
    PICK(shape->colors);
    PICK(shape->radii);
    PICK(shape->values);
    PICK(shape->bindings);
    for (size_t i = 0; i < shape->morph_count; i++) {
        PICK(shape->morphs[i].positions);
        PICK(shape->morphs[i].normals);
    }
#undef PICK
    shape->vertex_count = count;
}

void fly_shape_pick_vertices(fly_shape *shape, const uint32_t *sources, size_t count)
{
    pick_all(shape, sources, count, g_free);
}

fly_shape fly_shape_copy_vertices(const fly_shape *shape, const uint32_t *sources, size_t count)
{
    fly_shape copy = *shape;
    copy.morphs = g_memdup2(shape->morphs, shape->morph_count * sizeof *shape->morphs);
    copy.indices = NULL;
    copy.triangle_count = 0;
    pick_all(&copy, sources, count, NULL);
    return copy;
}

void fly_shape_split_corners(fly_shape *shape)
{
    fly_shape_pick_vertices(shape, shape->indices, 3 * shape->triangle_count);
    for (uint32_t i = 0; i < shape->vertex_count; i++) {
        shape->indices[i] = i;
    }
}

void fly_shape_color_faces(fly_shape *shape, const fly_vec3 *colors)
{
    g_clear_pointer(&shape->colors, g_free);
    fly_shape_split_corners(shape);
    shape->colors = g_malloc_n(shape->vertex_count, sizeof *shape->colors);
    for (size_t v = 0; v < shape->vertex_count; v++) {
        fly_shape_set_color(shape, v, colors[v / 3]);
    }
}

void fly_shape_partition(fly_shape *shape, const uint32_t *groups, fly_shape *parts, size_t part_count)
{
    g_autofree size_t *ends = g_new0(size_t, part_count + 1);
    g_autofree uint32_t *corners = g_new0(uint32_t, 3 * shape->triangle_count);
    for (size_t t = 0; t < shape->triangle_count; t++) {
        ends[groups[t] + 1] += 3;
    }
    for (size_t p = 1; p < part_count; p++) {
        ends[p] += ends[p - 1];
    }
    for (size_t i = 0; i < 3 * shape->triangle_count; i++) {
        corners[ends[groups[i / 3]]++] = shape->indices[i];
    }
    g_autofree uint32_t *numbers = g_new0(uint32_t, shape->vertex_count),
                        *sources = g_new(uint32_t, shape->vertex_count);
    for (size_t p = 0, first = 0; p < part_count; first = ends[p++]) {
        uint32_t count = 0;
        for (size_t i = first; i < ends[p]; i++) {
            const uint32_t vertex = corners[i];
            if (numbers[vertex] >= count || sources[numbers[vertex]] != vertex) { /* it is not yet in this part */
                numbers[vertex] = count;
                sources[count++] = vertex;
            }
            corners[i] = numbers[vertex];
        }
        parts[p] = fly_shape_copy_vertices(shape, sources, count);
        parts[p].triangle_count = (ends[p] - first) / 3;
        parts[p].indices = g_memdup2(corners + first, (ends[p] - first) * sizeof *corners);
    }
    fly_shape_clear(shape);
}

void fly_shape_clear(fly_shape *shape)
{
    fly_shape_pick_vertices(shape, NULL, 0);
    g_free(shape->morphs);
    g_free(shape->indices);
    *shape = (fly_shape){0};
}

void fly_shape_drop_unused(fly_shape *shape)
{
    g_autofree uint32_t *numbers = g_new0(uint32_t, shape->vertex_count),
                        *sources = g_new(uint32_t, shape->vertex_count);
    for (size_t i = 0; i < 3 * shape->triangle_count; i++) {
        numbers[shape->indices[i]] = 1;
    }
    uint32_t count = 0;
    for (uint32_t v = 0; v < shape->vertex_count; v++) {
        bool is_used = shape->triangle_count > 0 ? numbers[v] != 0 : shape->is_lines || fly_finite(shape->positions[v]);
        sources[count] = v;
        numbers[v] = count;
        count += is_used;
    }
    if (count < shape->vertex_count) {
        for (size_t i = 0; i < 3 * shape->triangle_count; i++) {
            shape->indices[i] = numbers[shape->indices[i]];
        }
        fly_shape_pick_vertices(shape, sources, count);
    }
}
