/* The body of a Stanford PLY file: faces, strips or bare points. */
#include "scene/color.h"
#include "scene/formats/ply_header.h"
#include "scene/normals.h"
#include "scene/polygon.h"

typedef struct ply_reader {
    const ply_header *header;
    char *at, *end;
    fly_datum anchor;
    fly_shape shape;
    GArray *indices;
    GArray *corners;     /* of the current face; UINT32_MAX ends a strip */
    GArray *face_uvs;    /* of the current face */
    GArray *corner_uvs;  /* for each index, if faces carry them */
    GArray *face_colors; /* for each triangle, if faces carry them */
} ply_reader;

static inline bool read_value(ply_reader *ply, fly_scalar type, double *value)
{
    if (ply->header->is_text) {
        return fly_next_number(&ply->at, value);
    }
    if ((size_t)(ply->end - ply->at) < fly_scalar_size(type)) {
        return false;
    }
    *value = fly_scalar_read(ply->at, type, ply->header->is_big_endian);
    ply->at += fly_scalar_size(type);
    return true;
}

static bool read_list(ply_reader *ply, const ply_property *property)
{
    double count, value;
    if (!read_value(ply, property->count_type, &count) ||
        !(count >= 0 && count <= (double)MIN(ply->end - ply->at, INT_MAX))) {
        return false;
    }
    bool is_corners = property->meaning == PLY_CORNERS, is_uvs = property->meaning == PLY_CORNER_UVS;
    if (is_corners || is_uvs) {
        g_array_set_size(is_corners ? ply->corners : ply->face_uvs, (guint)count);
    }
    for (guint i = 0; i < (guint)count; i++) {
        if (!read_value(ply, property->type, &value)) {
            return false;
        }
        if (is_corners) {
            *FLY_AT(ply->corners, uint32_t, i) = value >= 0 && value < UINT32_MAX ? (uint32_t)value : UINT32_MAX;
        } else if (is_uvs) {
            *FLY_AT(ply->face_uvs, float, i) = (float)value;
        }
    }
    return true;
}

static bool read_row(ply_reader *ply, const ply_element *element, double values[PLY_MEANINGS])
{
    for (int p = 0; p < element->property_count; p++) {
        const ply_property *property = &element->properties[p];
        if (!(property->is_list ? read_list(ply, property)
                                : read_value(ply, property->type, &values[property->meaning]))) {
            return false;
        }
    }
    return true;
}

static fly_vec3 color_of(const ply_element *element, const double values[PLY_MEANINGS])
{
    bool is_bytes = element->color_type == FLY_I32 || element->color_type == FLY_U32 ||
                    (element->color_type >= FLY_F32 && values[PLY_RED] + values[PLY_GREEN] + values[PLY_BLUE] > 3.01);
    return fly_color_decode(values + PLY_RED, is_bytes ? 255 : fly_scalar_range(element->color_type));
}

static fly_result start_vertices(ply_reader *ply, const ply_element *element, fly_error *error)
{
    fly_shape *shape = &ply->shape;
    if (!element->has[PLY_X] || !element->has[PLY_Y] || !element->has[PLY_Z] || shape->positions) {
        return fly_bad_file(error, "there must be one list of vertices, with x, y and z");
    }
    if (fly_check_limit((double)element->count, FLY_MAX_VERTICES, "vertices", error) != FLY_OK) {
        return FLY_ERROR_FILE;
    }
    shape->vertex_count = element->count;
    shape->positions = g_new(fly_vec3, element->count);
    shape->normals = element->has[PLY_NX] ? g_new(fly_vec3, element->count) : NULL;
    shape->colors = element->has[PLY_RED] ? g_malloc_n(element->count, sizeof *shape->colors) : NULL;
    shape->uvs[0] = element->has[PLY_U] ? g_malloc_n(element->count, sizeof *shape->uvs[0]) : NULL;
    return FLY_OK;
}

static void store_vertex(ply_reader *ply, const ply_element *element, size_t v, const double values[PLY_MEANINGS])
{
    fly_shape *shape = &ply->shape;
    shape->positions[v] = fly_anchored(&ply->anchor, values + PLY_X);
    if (shape->normals) {
        shape->normals[v] = fly_narrow((fly_double3){values[PLY_NX], values[PLY_NY], values[PLY_NZ]});
    }
    if (shape->colors) {
        fly_shape_set_color(shape, v, color_of(element, values));
    }
    if (shape->uvs[0]) {
        shape->uvs[0][v][0] = (float)values[PLY_U];
        shape->uvs[0][v][1] = 1.0f - (float)values[PLY_V];
    }
}

/* Gives each new index its corner's uv, and each new triangle its face's colour. */
static void store_face_extras(ply_reader *ply, const ply_element *element, guint first,
                              const double values[PLY_MEANINGS])
{
    for (guint i = first; element->has[PLY_CORNER_UVS] && i < ply->indices->len; i++) {
        guint k = 0;
        while (k < 64 && *FLY_AT(ply->corners, uint32_t, k) != *FLY_AT(ply->indices, uint32_t, i)) {
            k++;
        }
        const float *uv =
            2 * k + 1 < ply->face_uvs->len ? FLY_AT(ply->face_uvs, float, 2 * (size_t)k) : (float[]){0.0f, 0.0f};
        g_array_append_vals(ply->corner_uvs, (float[]){uv[0], 1.0f - uv[1]}, 1);
    }
    for (guint i = first; element->has[PLY_RED] && i < ply->indices->len; i += 3) {
        g_array_append_vals(ply->face_colors, (fly_vec3[]){color_of(element, values)}, 1);
    }
}

static fly_result store_face(ply_reader *ply, bool is_strips, fly_error *error)
{
    const uint32_t *corners = (const uint32_t *)ply->corners->data;
    size_t count = ply->corners->len, start = 0;
    for (size_t i = 0; i <= count; i++) {
        if (is_strips && i > 0 && (i == count || corners[i] == UINT32_MAX)) {
            fly_triangulate_strip(corners + start, i - MIN(start, i), ply->indices);
            start = i + 1;
        } else if (i < count && corners[i] >= ply->shape.vertex_count) {
            return fly_bad_file(error, "a face uses vertex %d, but there are %zu", (int)corners[i],
                                ply->shape.vertex_count);
        }
    }
    if (!is_strips) {
        fly_triangulate(ply->shape.positions, corners, count, ply->indices);
    }
    return FLY_OK;
}

static fly_result read_element(ply_reader *ply, const ply_element *element, fly_error *error)
{
    bool is_vertices = strcmp(element->name, "vertex") == 0, is_strips = strcmp(element->name, "tristrips") == 0;
    bool is_faces = is_strips || strcmp(element->name, "face") == 0;
    if (is_faces && element->count > 0 && !element->has[PLY_CORNERS]) {
        return fly_bad_file(error, "the faces have no list called vertex_indices");
    }
    fly_result result = is_vertices
                            ? start_vertices(ply, element, error)
                            : fly_check_limit(is_faces ? (double)element->count : 0, FLY_MAX_TRIANGLES, "faces", error);
    for (size_t i = 0; result == FLY_OK && element->property_count > 0 && i < element->count; i++) {
        double values[PLY_MEANINGS] = {0};
        guint first = ply->indices->len;
        if (!read_row(ply, element, values)) {
            return fly_bad_file(error, "the file is cut short or corrupt at %s %zu of %zu", element->name, i + 1,
                                element->count);
        }
        if (is_vertices) {
            store_vertex(ply, element, i, values);
        } else if (is_faces && (result = store_face(ply, is_strips, error)) == FLY_OK) {
            store_face_extras(ply, element, first, values);
        }
    }
    return result;
}

/* What faces carry needs a vertex for each corner. */
static void apply_face_extras(ply_reader *ply)
{
    fly_shape *shape = &ply->shape;
    size_t count = 3 * shape->triangle_count;
    bool has_uvs = ply->corner_uvs->len == count,
         has_colors = !shape->colors && 3 * (size_t)ply->face_colors->len == count;
    if (count == 0 || (!has_uvs && !has_colors)) {
        return;
    }
    fly_shape_pick_vertices(shape, shape->indices, count);
    shape->colors = has_colors ? g_malloc_n(count, sizeof *shape->colors) : shape->colors;
    for (size_t i = 0; i < count; i++) {
        shape->indices[i] = (uint32_t)i;
        if (has_colors) {
            fly_shape_set_color(shape, i, *FLY_AT(ply->face_colors, fly_vec3, i / 3));
        }
    }
    if (has_uvs) {
        g_free(shape->uvs[0]);
        shape->uvs[0] = g_array_steal(ply->corner_uvs, NULL);
    }
}

static void apply_texture(fly_shape *shape, const char *owner, const char *reference, fly_model *model)
{
    fly_finish finish = fly_plain_finish();
    finish.maps[FLY_COLOR_MAP] = fly_map_of(fly_read_texture_beside(owner, reference, model));
    if (finish.maps[FLY_COLOR_MAP].texture) {
        finish.material.color = fly_splat(1.0f);
        shape->finish = fly_model_add_finish(model, finish);
        g_clear_pointer(&shape->colors, g_free);
    }
}

fly_result fly_read_ply(fly_source *source, fly_model *model, fly_error *error)
{
    g_autofree ply_header *header = g_new0(ply_header, 1);
    fly_result result = fly_read_ply_header(source, header, error);
    if (result != FLY_OK) {
        return result;
    }
    g_autoptr(GArray) indices = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                      corners = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autoptr(GArray) face_uvs = g_array_new(FALSE, FALSE, sizeof(float)),
                      corner_uvs = g_array_new(FALSE, FALSE, 2 * sizeof(float));
    g_autoptr(GArray) face_colors = g_array_new(FALSE, FALSE, sizeof(fly_vec3));
    ply_reader ply = {header,     header->body, source->bytes + source->size, .indices = indices, corners, face_uvs,
                      corner_uvs, face_colors};
    for (int e = 0; result == FLY_OK && e < header->element_count; e++) {
        result = read_element(&ply, &header->elements[e], error);
    }
    if (result == FLY_OK) {
        fly_shape_take_indices(&ply.shape, indices);
        apply_face_extras(&ply);
        if (header->texture && ply.shape.uvs[0]) {
            apply_texture(&ply.shape, source->path, header->texture, model);
        }
        fly_source_clear(source);
        fly_shape_ensure_normals(&ply.shape);
        fly_model_add_object(model, NULL, &ply.shape, ply.anchor.origin);
    }
    fly_shape_clear(&ply.shape);
    return result;
}
