/* Primitives to shapes. */
#include "studio/scene/gltf/draco.h"
#include "studio/scene/gltf/gltf.h"
#include "studio/scene/model/lines.h"
#include "studio/scene/model/polygon.h"
#include "studio/scene/model/sides.h"

enum { POINTS, LINES, LINE_LOOP, LINE_STRIP, TRIANGLES, STRIP, FAN };

typedef struct primitive_reader {
    gltf_reader *gltf;
    const json_t *draco_ids;
    fly_draco *draco;
    fly_shape *shape;
    bool failed;
} primitive_reader;

/* NULL if the attribute is absent, or on error. The first one read sets the number of vertices. */
static void *read_attribute(primitive_reader *reader, const json_t *attributes, const char *name, int width)
{
    const json_t *index = json_object_get(attributes, name);
    if (!index || reader->failed || gltf_is_empty(reader->gltf, index)) {
        return NULL;
    }
    gltf_values decoded = {0};
    if (json_object_get(reader->draco_ids, name)) {
        decoded.data = fly_draco_attribute(reader->draco, (uint32_t)gltf_size(reader->draco_ids, name), &decoded.count,
                                           &decoded.width);
        if (!decoded.data) {
            reader->failed = !gltf_fail(reader->gltf, "the " GLTF_DRACO " data lacks its %s", name);
            return NULL;
        }
    }
    gltf_values values = gltf_accessor(reader->gltf, index, width, false, decoded.data ? &decoded : NULL);
    g_free(decoded.data);
    size_t *vertex_count = &reader->shape->vertex_count;
    *vertex_count = *vertex_count ? *vertex_count : values.count;
    if (values.data && values.count < *vertex_count) {
        fly_error_set(reader->gltf->error, FLY_ERROR_FILE, "%s has %zu values for %zu vertices", name, values.count,
                      *vertex_count);
        g_clear_pointer(&values.data, g_free);
    }
    reader->failed = !values.data;
    return values.data;
}

static void read_bindings(primitive_reader *reader, const json_t *attributes)
{
    static const char *const names[][2] = {{"JOINTS_0", "WEIGHTS_0"}, {"JOINTS_1", "WEIGHTS_1"}};
    fly_shape *shape = reader->shape;
    for (size_t set = 0; set < FLY_COUNT(names); set++) {
        g_autofree float *joints = read_attribute(reader, attributes, names[set][0], 4);
        g_autofree float *weights = read_attribute(reader, attributes, names[set][1], 4);
        if (!joints || !weights) {
            return;
        }
        shape->bindings = shape->bindings ? shape->bindings : g_new0(fly_binding, shape->vertex_count);
        for (size_t i = 0; i < 4 * shape->vertex_count; i++) {
            shape->bindings[i / 4].joints[4 * set + i % 4] = (uint16_t)fly_clampf(joints[i], 0.0f, UINT16_MAX);
            shape->bindings[i / 4].weights[4 * set + i % 4] = weights[i];
        }
    }
}

static void read_vertices(primitive_reader *reader, const json_t *primitive)
{
    const json_t *attributes = json_object_get(primitive, "attributes"),
                 *targets = json_object_get(primitive, "targets");
    fly_shape *shape = reader->shape;
    shape->positions = read_attribute(reader, attributes, "POSITION", 3);
    shape->normals = read_attribute(reader, attributes, "NORMAL", 3);
    shape->uvs[0] = read_attribute(reader, attributes, "TEXCOORD_0", 2);
    shape->uvs[1] = read_attribute(reader, attributes, "TEXCOORD_1", 2);
    shape->colors = read_attribute(reader, attributes, "COLOR_0", 4);
    if (gltf_arrays_mark(reader->gltf)) {
        shape->values = read_attribute(reader, attributes, "_VALUE", 1);
        shape->radii = read_attribute(reader, attributes, "_RADIUS", 1);
    }
    read_bindings(reader, attributes);
    reader->draco_ids = NULL; /* morph targets are never compressed */
    shape->morph_count = json_array_size(targets);
    shape->morphs = g_new0(fly_morph, shape->morph_count);
    for (size_t m = 0; m < shape->morph_count; m++) {
        shape->morphs[m].positions = read_attribute(reader, json_array_get(targets, m), "POSITION", 3);
        shape->morphs[m].normals = read_attribute(reader, json_array_get(targets, m), "NORMAL", 3);
    }
}

static gltf_values read_corners(const primitive_reader *reader, const json_t *index)
{
    gltf_values corners = {reader->shape->vertex_count, 1, NULL};
    if (reader->draco) {
        corners.data = fly_draco_indices(reader->draco, &corners.count);
        if (!corners.data) {
            fly_error_set(reader->gltf->error, FLY_ERROR_FILE, "the " GLTF_DRACO " data has no triangles");
        }
    } else if (index) {
        corners = gltf_accessor(reader->gltf, index, 1, true, NULL);
    } else {
        uint32_t *counting = corners.data = g_new(uint32_t, corners.count);
        for (uint32_t i = 0; i < corners.count; i++) {
            counting[i] = i;
        }
    }
    return corners;
}

static void connect_lines(fly_shape *shape, const uint32_t *points, size_t count, int mode)
{
    g_autoptr(GArray) ends = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    if (mode == LINES) {
        g_array_append_vals(ends, points, (guint)count);
    } else {
        fly_list_segments(points, count, mode == LINE_LOOP, ends);
    }
    const fly_shape lines = fly_shape_of_lines(shape, (const uint32_t *)ends->data, ends->len);
    fly_shape_clear(shape);
    *shape = lines;
}

static bool connect_vertices(const primitive_reader *reader, const json_t *index, int mode)
{
    fly_shape *shape = reader->shape;
    gltf_values values = read_corners(reader, index);
    g_autofree uint32_t *corners = values.data;
    if (!corners) {
        return false;
    }
    for (size_t i = 0; i < values.count; i++) {
        if (corners[i] >= shape->vertex_count) {
            return gltf_fail(reader->gltf, "a triangle or line uses vertex %u, but there are %zu", corners[i],
                             shape->vertex_count);
        }
    }
    if (mode == TRIANGLES || reader->draco) {
        shape->triangle_count = values.count / 3;
        shape->indices = g_steal_pointer(&corners);
    } else if (mode < TRIANGLES) {
        connect_lines(shape, corners, values.count, mode);
    } else {
        g_autoptr(GArray) indices = g_array_new(FALSE, FALSE, sizeof(uint32_t));
        (mode == STRIP ? fly_triangulate_strip : fly_triangulate_fan)(corners, values.count, indices);
        fly_shape_take_indices(shape, indices);
    }
    return true;
}

static bool read_primitive(gltf_reader *gltf, const json_t *primitive, int mode, fly_shape *shape)
{
    const json_t *packing = gltf_extension(primitive, GLTF_DRACO);
    primitive_reader reader = {.gltf = gltf, .draco_ids = json_object_get(packing, "attributes"), .shape = shape};
    if (packing) {
        GBytes *packed = gltf_view(gltf, json_object_get(packing, "bufferView"));
        if (packed && !g_hash_table_steal_extended(gltf->dracos, packing, NULL, (void **)&reader.draco)) {
            reader.draco = fly_draco_decode(g_bytes_get_data(packed, NULL), g_bytes_get_size(packed));
        }
        if (!reader.draco) {
            return packed && gltf_fail(gltf, "the " GLTF_DRACO " data cannot be decoded");
        }
    }
    read_vertices(&reader, primitive);
    bool is_read =
        !reader.failed && (mode == POINTS || connect_vertices(&reader, json_object_get(primitive, "indices"), mode));
    fly_draco_destroy(reader.draco);
    const json_t *material = json_object_get(primitive, "material");
    if (!is_read || !material) {
        return is_read;
    }
    if (!gltf_read_material(gltf, material, &shape->material)) {
        return false;
    }
    /* Light crosses both faces of glass. */
    const bool is_two_sided =
        json_is_true(json_object_get(gltf_item(gltf, "materials", material), "doubleSided")) ||
        FLY_AT(gltf->model->materials, fly_model_material, shape->material)->factors.transmission > 0.0f;
    shape->sides = is_two_sided || shape->triangle_count == 0 ? FLY_TWO_SIDED : FLY_ONE_SIDED;
    return true;
}

const gltf_range *gltf_mesh(gltf_reader *gltf, json_t *mesh)
{
    if (gltf_cached(gltf, mesh)) {
        return gltf_cached(gltf, mesh);
    }
    GArray *shapes = gltf->model->shapes;
    guint first = shapes->len;
    size_t i;
    json_t *primitive;
    json_array_foreach (json_object_get(mesh, "primitives"), i, primitive) {
        double mode = gltf_number(primitive, "mode", TRIANGLES);
        const json_t *positions = json_object_get(json_object_get(primitive, "attributes"), "POSITION");
        if (!(mode >= POINTS && mode <= FAN)) {
            fly_model_note_omitted(gltf->model, "primitives of the unknown mode %g", mode);
            continue;
        }
        if (!positions || gltf_is_empty(gltf, positions) ||
            gltf_is_empty(gltf, json_object_get(primitive, "indices"))) {
            continue;
        }
        g_auto(fly_shape) shape = {0};
        if (!read_primitive(gltf, primitive, (int)mode, &shape)) {
            return NULL;
        }
        if (mode == POINTS || shape.triangle_count > 0 || (shape.is_lines && shape.vertex_count > 0)) {
            fly_shape hull;
            fly_shape_drop_unused(&shape); /* primitives often share one long list of vertices */
            if (fly_shape_split_hull(&shape, &hull)) {
                fly_model_add_shape(gltf->model, &hull);
            }
            fly_model_add_shape(gltf->model, &shape);
        }
    }
    return gltf_cache(gltf, mesh, first, shapes->len - first);
}
