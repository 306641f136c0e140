#include "scene/shape.h"

#include "core/base/vec.h"

#include <string.h>

static void *picked(void *array, size_t size, const uint32_t *sources, size_t count)
{
    char *copy = array ? g_malloc_n(count, size) : NULL;
    for (size_t i = 0; copy && i < count; i++) {
        memcpy(copy + i * size, (char *)array + sources[i] * size, size);
    }
    g_free(array);
    return copy;
}

void fly_shape_pick_vertices(fly_shape *shape, const uint32_t *sources, size_t count)
{
#define PICK(array) ((array) = picked((array), sizeof *(array), sources, count))
    PICK(shape->positions);
    PICK(shape->normals);
    PICK(shape->uvs[0]);
    PICK(shape->uvs[1]);
    PICK(shape->colors);
    PICK(shape->radii);
    PICK(shape->bindings);
    for (size_t i = 0; i < shape->morph_count; i++) {
        PICK(shape->morphs[i].positions);
        PICK(shape->morphs[i].normals);
    }
#undef PICK
    shape->vertex_count = count;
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
        bool is_used = shape->triangle_count > 0 ? numbers[v] != 0 : fly_finite(shape->positions[v]);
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
