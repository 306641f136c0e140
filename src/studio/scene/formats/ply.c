/* The body of a Stanford PLY file: faces, strips, edges, bare points or Gaussian splats. */
#include "core/surface/mesh.h"
#include "studio/io/tokenizer.h"
#include "studio/scene/formats/ply_header.h"
#include "studio/scene/model/color.h"
#include "studio/scene/model/color_scale.h"
#include "studio/scene/model/lines.h"
#include "studio/scene/model/normals.h"
#include "studio/scene/model/polygon.h"

#define SPLAT_HARMONIC 0.28209479177387814 /* the constant spherical harmonic, 1 / (2 sqrt(pi)) */
#define FAINTEST_SPLAT (-2.2)              /* the logit of an opacity of 0.1 */

typedef struct ply_reader {
    fly_model *model;
    const ply_header *header;
    char *at, *end;
    fly_datum anchor;
    fly_shape shape;
    GArray *indices;
    GArray *corners;       /* of the current face; UINT32_MAX ends a strip */
    GArray *face_uvs;      /* of the current face */
    GArray *corner_uvs;    /* for each index, if faces carry them */
    GArray *face_colors;   /* for each triangle, if faces carry them */
    GArray *face_textures; /* for each triangle, if there are several */
    GArray *ends;          /* of the edges */
    GArray *end_colors;    /* for each end, if edges carry them */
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

static uint32_t index_of(double value)
{
    return value >= 0 && value < UINT32_MAX ? (uint32_t)value : UINT32_MAX;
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
            *FLY_AT(ply->corners, uint32_t, i) = index_of(value);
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
    shape->colors =
        element->has[PLY_RED] || element->has[PLY_SPLAT_RED] ? g_malloc_n(element->count, sizeof *shape->colors) : NULL;
    shape->values = element->has[PLY_FIELD] ? g_new(float, element->count) : NULL;
    shape->uvs[0] = element->has[PLY_U] ? g_malloc_n(element->count, sizeof *shape->uvs[0]) : NULL;
    return FLY_OK;
}

/* Its centre, in the mean of its colours from all sides. One that is little more than haze is marked as missing. */
static void store_splat(fly_shape *shape, size_t v, const double values[PLY_MEANINGS])
{
    double rgb[3];
    for (int c = 0; c < 3; c++) {
        rgb[c] = 0.5 + SPLAT_HARMONIC * values[PLY_SPLAT_RED + c];
    }
    fly_shape_set_color(shape, v, fly_color_decode(rgb, 1));
    shape->positions[v].x = values[PLY_OPACITY] < FAINTEST_SPLAT ? NAN : shape->positions[v].x;
}

static void store_vertex(ply_reader *ply, const ply_element *element, size_t v, const double values[PLY_MEANINGS])
{
    fly_shape *shape = &ply->shape;
    shape->positions[v] = fly_datum_offset(&ply->anchor, values + PLY_X);
    if (shape->normals) {
        shape->normals[v] = fly_to_vec3((fly_double3){values[PLY_NX], values[PLY_NY], values[PLY_NZ]});
    }
    if (element->has[PLY_SPLAT_RED]) {
        store_splat(shape, v, values);
    } else if (shape->colors) {
        fly_shape_set_color(shape, v, color_of(element, values));
    }
    if (shape->values) {
        shape->values[v] = fabs(values[PLY_FIELD]) < 1e37 ? (float)values[PLY_FIELD] : NAN;
    }
    if (shape->uvs[0]) {
        shape->uvs[0][v][0] = (float)values[PLY_U];
        shape->uvs[0][v][1] = 1.0f - (float)values[PLY_V];
    }
}

/* Gives each new index its corner's uv, and each new triangle its face's colour and texture. */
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
    const uint32_t count = ply->header->texture_count;
    for (guint i = first; count > 1 && i < ply->indices->len; i += 3) {
        const uint32_t texture =
            values[PLY_TEXTURE] >= 0 && values[PLY_TEXTURE] < count ? (uint32_t)values[PLY_TEXTURE] : count;
        g_array_append_val(ply->face_textures, texture);
    }
}

static fly_result store_edge(ply_reader *ply, const ply_element *element, const double values[PLY_MEANINGS],
                             fly_error *error)
{
    if (!element->has[PLY_CORNERS]) {
        g_array_set_size(ply->corners, 2);
        *FLY_AT(ply->corners, uint32_t, 0) = index_of(values[PLY_FROM]);
        *FLY_AT(ply->corners, uint32_t, 1) = index_of(values[PLY_TO]);
    }
    const uint32_t *points = (const uint32_t *)ply->corners->data;
    if (ply->corners->len > 0 && fly_greatest_index(points, ply->corners->len) >= ply->shape.vertex_count) {
        return fly_bad_file(error, "an edge uses vertex %d, but there are %zu",
                            (int)fly_greatest_index(points, ply->corners->len), ply->shape.vertex_count);
    }
    fly_list_segments(points, ply->corners->len, false, ply->ends);
    while (element->has[PLY_RED] && ply->end_colors->len < ply->ends->len) {
        g_array_append_vals(ply->end_colors, (fly_vec3[]){color_of(element, values)}, 1);
    }
    return FLY_OK;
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
    bool is_edges = strcmp(element->name, "edge") == 0 && (element->has[PLY_TO] || element->has[PLY_CORNERS]);
    /* The Point Cloud Library ends every file with a camera. */
    if (!is_vertices && !is_faces && !is_edges && element->count > 0 && strcmp(element->name, "camera") != 0) {
        fly_model_note_omitted(ply->model, "the element \"%.40s\"", element->name);
    } else if (element->has[PLY_SPLAT_RED]) {
        fly_model_note_omitted(ply->model, "the Gaussian splats' shapes and haze (their centres are drawn as points)");
    }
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
        } else if (is_edges) {
            result = store_edge(ply, element, values, error);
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
    if (has_colors) {
        fly_shape_color_faces(shape, FLY_AT(ply->face_colors, fly_vec3, 0));
    } else {
        fly_shape_split_corners(shape);
    }
    if (has_uvs) {
        g_free(shape->uvs[0]);
        shape->uvs[0] = g_array_steal(ply->corner_uvs, NULL);
    }
}

static void apply_texture(fly_shape *shape, const char *owner, const char *reference, fly_model *model)
{
    fly_model_material material = fly_default_material();
    material.maps[FLY_COLOR_MAP] = fly_map_of(fly_read_texture_beside(owner, reference, model));
    if (material.maps[FLY_COLOR_MAP].texture) {
        material.factors.color = fly_splat(1.0f);
        shape->material = fly_model_add_material(model, material);
        g_clear_pointer(&shape->colors, g_free);
    }
}

/* With no faces, vertices that the edges mostly leave alone are a cloud of points as well. */
static void add_edges(ply_reader *ply)
{
    fly_shape lines = fly_shape_of_lines(&ply->shape, FLY_AT(ply->ends, uint32_t, 0), ply->ends->len);
    if (ply->end_colors->len == lines.vertex_count) {
        lines.colors = g_realloc_n(lines.colors, lines.vertex_count, sizeof *lines.colors);
        for (size_t v = 0; v < lines.vertex_count; v++) {
            fly_shape_set_color(&lines, v, *FLY_AT(ply->end_colors, fly_vec3, v));
        }
    }
    if (ply->indices->len == 0 && 2 * lines.vertex_count > ply->shape.vertex_count) {
        fly_shape_clear(&ply->shape);
    }
    fly_model_add_object(ply->model, NULL, &lines, ply->anchor.origin);
}

/* One shape for each texture, and a last one for the faces that name none. */
static void add_surface(ply_reader *ply, const char *owner)
{
    const ply_header *header = ply->header;
    fly_shape_take_indices(&ply->shape, ply->indices);
    apply_face_extras(ply);
    fly_shape_ensure_normals(&ply->shape);
    const size_t count = ply->face_textures->len > 0 ? header->texture_count + 1 : 1;
    g_autofree fly_shape *parts = g_memdup2(&ply->shape, sizeof *parts);
    if (count > 1) {
        parts = g_renew(fly_shape, parts, count);
        fly_shape_partition(&ply->shape, FLY_AT(ply->face_textures, uint32_t, 0), parts, count);
    }
    ply->shape = (fly_shape){0};
    for (size_t i = 0; i < count; i++) {
        if (i < header->texture_count && parts[i].uvs[0]) {
            apply_texture(&parts[i], owner, header->textures[i], ply->model);
        } else if (i < header->texture_count) {
            fly_model_note_omitted(ply->model, "a texture without coordinates");
        }
        if (parts[i].vertex_count > 0) {
            fly_model_add_object(ply->model, NULL, &parts[i], ply->anchor.origin);
        }
        fly_shape_clear(&parts[i]);
    }
    for (size_t i = 0; i < header->texture_count; i++) {
        fly_list_texture(owner, header->textures[i], ply->model);
    }
}

/* Any other number that vertices have is a field, such as MeshLab's quality or a scanner's intensity. */
static void list_fields(ply_element *element, fly_model *model)
{
    ply_property *chosen = NULL;
    const char *const *latest = NULL;
    for (ply_property *property = element->properties; property < element->properties + element->property_count;
         property++) {
        if (property->meaning == PLY_UNUSED && !property->is_list && *property->name &&
            strcmp(property->name, "alpha") != 0) {
            const char *name = fly_model_intern(model, property->name), *const *choice = fly_find_choice(
                                                                            model->options->colors, name);
            g_ptr_array_add(model->fields, (void *)name);
            if (choice && (!latest || choice > latest)) {
                chosen = property, latest = choice;
            }
        }
    }
    if (chosen) {
        chosen->meaning = PLY_FIELD;
        element->has[PLY_FIELD] = true;
    }
}

fly_result fly_read_ply(fly_source *source, fly_model *model, fly_error *error)
{
    g_autofree ply_header *header = g_new0(ply_header, 1);
    fly_result result = fly_read_ply_header(source, header, error);
    if (result != FLY_OK) {
        return result;
    }
    ply_reader ply = {.model = model, .header = header, .at = header->body, .end = source->bytes + source->size};
    GArray **arrays[] = {&ply.indices,  &ply.corners,    &ply.face_textures, &ply.ends,
                         &ply.face_uvs, &ply.corner_uvs, &ply.face_colors,   &ply.end_colors};
    const guint widths[] = {1, 1, 1, 1, 1, 2, 3, 3};
    for (size_t i = 0; i < FLY_COUNT(arrays); i++) {
        *arrays[i] = g_array_new(FALSE, FALSE, widths[i] * sizeof(float));
    }
    for (int e = 0; result == FLY_OK && e < header->element_count; e++) {
        if (strcmp(header->elements[e].name, "vertex") == 0 && !header->elements[e].has[PLY_SPLAT_RED]) {
            list_fields(&header->elements[e], model);
        }
        result = read_element(&ply, &header->elements[e], error);
    }
    if (result == FLY_OK) {
        for (size_t i = 0; i < header->texture_count; i++) {
            header->textures[i] = g_string_chunk_insert(model->strings, header->textures[i]);
        }
        fly_source_clear(source);
        if (ply.ends->len > 0) {
            add_edges(&ply);
        }
        add_surface(&ply, source->path);
    }
    fly_shape_clear(&ply.shape);
    for (size_t i = 0; i < FLY_COUNT(arrays); i++) {
        g_array_unref(*arrays[i]);
    }
    return result;
}
