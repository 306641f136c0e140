/* A program's arrays, in glTF's container; docs/formats.md defines the mark. They are taken as a mesh file is: with no
 * unit, an up that the shape may overrule, and smooth where they have no normals. */
#include "studio/scene/gltf/gltf.h"
#include "studio/scene/model/normals.h"
#include "studio/scene/model/veil.h"

#include <string.h>

json_t *gltf_arrays_mark(const gltf_reader *gltf)
{
    return json_object_get(json_object_get(json_object_get(gltf->root, "asset"), "extras"), "firefly-arrays");
}

fly_texture *gltf_bare_texture(const json_t *layout, GBytes *pixels, fly_error *error)
{
    const size_t width = gltf_size(layout, "width"), height = gltf_size(layout, "height");
    const bool is_sized = MIN(width, height) > 0 && MAX(width, height) <= FLY_LARGEST_TEXTURE;
    const size_t count = width * height, channels = is_sized ? g_bytes_get_size(pixels) / count : 0;
    if (channels < 1 || channels > 4 || channels * count != g_bytes_get_size(pixels)) {
        fly_error_set(error, FLY_ERROR_FILE, "it must have 1 to %d pixels along a side, of 1 to 4 bytes",
                      FLY_LARGEST_TEXTURE);
        return NULL;
    }
    fly_texture *texture = fly_texture_create((int)width, (int)height);
    if (!texture) {
        fly_no_memory(error);
        return NULL;
    }
    const uint8_t *from = g_bytes_get_data(pixels, NULL);
    const size_t step = channels > 2; /* 0 repeats a grey */
    for (size_t i = 0; i < count; i++, from += channels) {
        const uint8_t texel[4] = {from[0], from[step], from[2 * step], channels % 2 ? UINT8_MAX : from[channels - 1]};
        memcpy(texture->levels[0].texels[i], texel, sizeof texel);
    }
    return fly_texture_complete(texture);
}

static void complete_shape(fly_model *model, fly_shape *shape)
{
    shape->is_solid = shape->radii && shape->triangle_count == 0 && !shape->is_lines;
    if (shape->is_solid) {
        g_clear_pointer(&shape->normals, g_free);
    } else {
        g_clear_pointer(&shape->radii, g_free);
    }
    for (size_t v = 0; v < shape->vertex_count && (shape->values || shape->radii); v++) {
        if (shape->values && !(fabsf(shape->values[v]) < 1e37f)) {
            shape->values[v] = NAN;
        }
        if (shape->radii && !(shape->radii[v] > 0.0f && shape->radii[v] < 1e37f)) {
            shape->radii[v] = 0.0f;
        }
    }
    fly_shape_ensure_normals(shape);
    const fly_model_material *material = FLY_AT(model->materials, fly_model_material, shape->material);
    if (shape->triangle_count > 0 && material->alpha_mode == FLY_BLENDED && material->alpha < 1.0f) {
        fly_shape_set_opacity(shape, model, material->alpha);
    }
}

void gltf_complete_arrays(const gltf_reader *gltf)
{
    fly_model *model = gltf->model;
    const json_t *mark = gltf_arrays_mark(gltf);
    size_t i;
    json_t *name;
    json_array_foreach (json_object_get(mark, "fields"), i, name) {
        if (json_is_string(name)) {
            g_ptr_array_add(model->fields, (void *)fly_model_intern(model, json_string_value(name)));
        }
    }
    for (guint s = 0; s < model->shapes->len; s++) {
        complete_shape(model, FLY_AT(model->shapes, fly_shape, s));
    }
    const char *up = gltf_text(mark, "up");
    model->is_up_unstated = g_strcmp0(up, "+Y") != 0;
    model->up = g_strcmp0(up, "usually +Z") == 0 ? fly_v3(0.0f, 0.0f, 1.0f) : model->up;
    model->front = fly_v3(0.0f, 0.0f, model->is_up_unstated ? 0.0f : 1.0f);
}
