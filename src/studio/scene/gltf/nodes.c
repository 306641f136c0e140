/* The tree of nodes, with their meshes, instances, skins, cameras and lights. */
#include "studio/scene/gltf/gltf.h"

enum { DEEPEST = 1024 };

typedef struct visit {
    json_t *node;
    int parent, depth;
    bool is_drawn, is_hidden;
} visit;

static fly_affine from_columns(const double columns[16])
{
    fly_affine matrix;
    for (int i = 0; i < 12; i++) {
        matrix.m[i / 4][i % 4] = columns[i % 4 * 4 + i / 4];
    }
    return matrix;
}

static void read_transform(const json_t *given, fly_node *node)
{
    double columns[16] = {0};
    gltf_numbers(given, "matrix", columns, 16);
    node->has_matrix = json_array_size(json_object_get(given, "matrix")) == 16;
    node->matrix = from_columns(columns);
    gltf_numbers(given, "translation", node->translation, 3);
    gltf_numbers(given, "rotation", node->rotation, 4);
    gltf_numbers(given, "scale", node->scale, 3);
}

static bool add_nodes_up_to_limit(gltf_reader *gltf, size_t more)
{
    return fly_check_limit((double)gltf->model->nodes->len + (double)more, FLY_MAX_NODES, "nodes and instances",
                           gltf->error) == FLY_OK;
}

/* Lists every tree breadth first, so parents come before children. Trees outside the scene may hold joints. */
static bool walk(gltf_reader *gltf, GArray *visits)
{
    for (guint next = gltf->model->nodes->len; next < visits->len; next++) {
        visit at = *FLY_AT(visits, visit, next);
        if (gltf_cached(gltf, at.node) || at.depth > DEEPEST) {
            return gltf_fail(gltf, "the nodes are not a tree of at most %d levels: one has two parents, or is its own",
                             DEEPEST);
        }
        const json_t *mesh = json_array_get(json_object_get(gltf->root, "meshes"), gltf_size(at.node, "mesh"));
        const char *name = gltf_text(at.node, "name");
        name = name || !json_object_get(at.node, "mesh") ? name : gltf_text(mesh, "name");
        fly_node *node = fly_model_add_node(gltf->model, name, at.parent);
        read_transform(at.node, node);
        gltf_cache(gltf, at.node, next, 1);
        if (json_is_false(json_object_get(gltf_extension(at.node, "KHR_node_visibility"), "visible"))) {
            node->visibility = FLY_NODE_HIDDEN;
            FLY_AT(visits, visit, next)->is_hidden = at.is_hidden = true;
        }
        if (!at.is_drawn && json_object_get(at.node, "mesh")) {
            fly_model_note_omitted(gltf->model, "meshes outside the scene");
        }
        size_t i;
        json_t *index;
        json_array_foreach (json_object_get(at.node, "children"), i, index) {
            visit child = {gltf_item(gltf, "nodes", index), (int)next, at.depth + 1, at.is_drawn, at.is_hidden};
            if (!child.node) {
                return false;
            }
            g_array_append_val(visits, child);
        }
    }
    return true;
}

static bool list_nodes(gltf_reader *gltf, GArray *visits)
{
    const json_t *nodes = json_object_get(gltf->root, "nodes");
    const json_t *scene = json_array_get(json_object_get(gltf->root, "scenes"), gltf_size(gltf->root, "scene"));
    g_autoptr(GHashTable) children = g_hash_table_new(NULL, NULL);
    size_t i, k;
    json_t *node, *index;
    json_array_foreach (json_object_get(scene, "nodes"), i, index) {
        visit root = {gltf_item(gltf, "nodes", index), FLY_NONE, 1, true, false};
        if (!root.node || (!gltf_cached(gltf, root.node) && !walk(gltf, g_array_append_val(visits, root)))) {
            return false;
        }
    }
    json_array_foreach (nodes, i, node) {
        json_array_foreach (json_object_get(node, "children"), k, index) {
            g_hash_table_add(children, gltf_item(gltf, "nodes", index));
        }
    }
    json_array_foreach (nodes, i, node) {
        visit root = {node, FLY_NONE, 1, !scene, false};
        if (json_is_object(node) && !gltf_cached(gltf, node) && !g_hash_table_contains(children, node) &&
            !walk(gltf, g_array_append_val(visits, root))) {
            return false;
        }
    }
    return true;
}

static const gltf_range *read_skin(gltf_reader *gltf, json_t *skin)
{
    if (!skin || gltf_cached(gltf, skin)) {
        return gltf_cached(gltf, skin);
    }
    const json_t *index = json_object_get(skin, "inverseBindMatrices"), *joints = json_object_get(skin, "joints");
    index = gltf_is_empty(gltf, index) ? NULL : index;
    gltf_values binds = index ? gltf_accessor(gltf, index, 16, false, NULL) : (gltf_values){0};
    g_autofree float *matrices = binds.data;
    if (index && !matrices) {
        return NULL;
    }
    guint first = gltf->model->joints->len;
    for (size_t j = 0; j < json_array_size(joints); j++) {
        const gltf_range *node = gltf_cached(gltf, gltf_item(gltf, "nodes", json_array_get(joints, j)));
        if (!node || (matrices && j >= binds.count)) {
            fly_error_set(gltf->error, FLY_ERROR_FILE, "a skin's joint %zu has no node, or no matrix", j);
            return NULL;
        }
        double columns[16];
        for (size_t c = 0; c < 16; c++) {
            columns[c] = matrices ? matrices[16 * j + c] : c % 5 == 0;
        }
        g_array_append_vals(gltf->model->joints, &(fly_joint){node->first, from_columns(columns)}, 1);
    }
    return gltf_cache(gltf, skin, first, gltf->model->joints->len - first);
}

static void read_weights(gltf_reader *gltf, const json_t *given, const json_t *mesh, fly_node *node)
{
    const json_t *weights = json_object_get(json_object_get(given, "weights") ? given : mesh, "weights");
    node->first_weight = gltf->model->weights->len;
    node->weight_count =
        node->shape_count ? (guint)FLY_AT(gltf->model->shapes, fly_shape, node->first_shape)->morph_count : 0;
    for (guint m = 0; m < node->weight_count; m++) {
        g_array_append_vals(gltf->model->weights, (float[]){(float)json_number_value(json_array_get(weights, m))}, 1);
    }
}

/* Each instance becomes a child that draws the mesh in its parent's stead. */
static bool read_instances(gltf_reader *gltf, const json_t *attributes, guint number)
{
    static const char *const names[] = {"TRANSLATION", "ROTATION", "SCALE"};
    const fly_node parent = *FLY_AT(gltf->model->nodes, fly_node, number);
    guint first = gltf->model->nodes->len;
    for (int k = 0; k < 3; k++) {
        const json_t *index = json_object_get(attributes, names[k]);
        if (gltf_is_empty(gltf, index)) {
            FLY_AT(gltf->model->nodes, fly_node, number)->shape_count = 0;
            continue;
        }
        gltf_values values = index ? gltf_accessor(gltf, index, k == 1 ? 4 : 3, false, NULL) : (gltf_values){0};
        g_autofree float *numbers = values.data;
        if (index && (!numbers || !add_nodes_up_to_limit(gltf, gltf->model->nodes->len == first ? values.count : 0))) {
            return false;
        }
        for (size_t i = 0; i < values.count && first + i < FLY_MAX_NODES; i++) {
            fly_node *child = first + i < gltf->model->nodes->len ? FLY_AT(gltf->model->nodes, fly_node, first + i)
                                                                  : fly_model_add_node(gltf->model, NULL, (int)number);
            double *const targets[] = {child->translation, child->rotation, child->scale};
            for (size_t c = 0; c < (size_t)values.width; c++) {
                targets[k][c] = numbers[i * (size_t)values.width + c];
            }
            child->first_shape = parent.first_shape;
            child->shape_count = parent.shape_count;
            child->first_weight = parent.first_weight;
            child->weight_count = parent.weight_count;
        }
    }
    FLY_AT(gltf->model->nodes, fly_node, number)->shape_count *= gltf->model->nodes->len == first;
    return true;
}

static bool attach_mesh(gltf_reader *gltf, const json_t *given, guint number)
{
    json_t *mesh = gltf_item(gltf, "meshes", json_object_get(given, "mesh"));
    const json_t *skin = json_object_get(given, "skin");
    const gltf_range *shapes = mesh ? gltf_mesh(gltf, mesh) : NULL;
    const gltf_range *joints = shapes && skin ? read_skin(gltf, gltf_item(gltf, "skins", skin)) : &(gltf_range){0};
    if (!shapes || !joints) {
        return false;
    }
    fly_node *node = FLY_AT(gltf->model->nodes, fly_node, number);
    node->first_shape = shapes->first;
    node->shape_count = shapes->count;
    node->first_joint = joints->first;
    node->joint_count = joints->count;
    read_weights(gltf, given, mesh, node);
    return read_instances(gltf, json_object_get(gltf_extension(given, "EXT_mesh_gpu_instancing"), "attributes"),
                          number);
}

static void attach_camera(gltf_reader *gltf, const json_t *camera, guint number)
{
    double fov = gltf_number(json_object_get(camera, "perspective"), "yfov", 0.5);
    double half_height = fabs(gltf_number(json_object_get(camera, "orthographic"), "ymag", 0));
    fly_model_camera converted = {number, fly_clampf(fly_degrees((float)fov), 0.1f, 170.0f), (float)half_height};
    g_array_append_vals(gltf->model->cameras, &converted, camera != NULL);
}

/* Under E lux, white matte has the value E / pi. */
static void attach_light(gltf_reader *gltf, const json_t *light, guint number)
{
    const char *type = gltf_text(light, "type");
    const json_t *cone = json_object_get(light, "spot");
    float outer = fly_clampf(fly_degrees((float)gltf_number(cone, "outerConeAngle", G_PI / 4)), 1.0f, 90.0f);
    fly_model_light converted = {
        number,
        {
            .role = FLY_EXTRA,
            .type = g_strcmp0(type, "spot") == 0    ? FLY_LIGHT_SPOT
                    : g_strcmp0(type, "point") == 0 ? FLY_LIGHT_POINT
                                                    : FLY_LIGHT_DIRECTIONAL,
            .frame = FLY_FRAME_WORLD,
            .color = gltf_color(light, "color", 1.0f),
            .intensity = fly_clampf((float)gltf_number(light, "intensity", 1), 0.0f, 1e12f) / FLY_PI,
            .size_degrees = 2.0f,
            .casts_shadows = true,
            .inner_degrees = fly_clampf(fly_degrees((float)gltf_number(cone, "innerConeAngle", 0)), 0.0f, outer - 0.5f),
            .outer_degrees = outer,
        }};
    g_array_append_vals(gltf->model->lights, &converted, light != NULL);
}

static void decode_drawn_meshes(gltf_reader *gltf, const GArray *visits)
{
    g_autoptr(GPtrArray) meshes = g_ptr_array_new();
    for (guint n = 0; n < visits->len; n++) {
        const visit *at = FLY_AT(visits, visit, n);
        if (at->is_drawn && json_object_get(at->node, "mesh")) {
            g_ptr_array_add(meshes, json_array_get(json_object_get(gltf->root, "meshes"), gltf_size(at->node, "mesh")));
        }
    }
    gltf_decode_ahead(gltf, meshes);
}

bool gltf_read_nodes(gltf_reader *gltf)
{
    g_autoptr(GArray) visits = g_array_new(FALSE, FALSE, sizeof(visit));
    if (!add_nodes_up_to_limit(gltf, json_array_size(json_object_get(gltf->root, "nodes"))) ||
        !list_nodes(gltf, visits)) {
        return false;
    }
    decode_drawn_meshes(gltf, visits);
    const json_t *lights = json_object_get(gltf_extension(gltf->root, GLTF_LIGHTS), "lights");
    for (guint n = 0; n < visits->len; n++) {
        const json_t *node = FLY_AT(visits, visit, n)->is_drawn ? FLY_AT(visits, visit, n)->node : NULL;
        if (json_object_get(node, "mesh") && !attach_mesh(gltf, node, n)) {
            return false;
        }
        if (json_object_get(node, "camera")) {
            attach_camera(gltf, json_array_get(json_object_get(gltf->root, "cameras"), gltf_size(node, "camera")), n);
        }
        if (gltf_extension(node, GLTF_LIGHTS) && !FLY_AT(visits, visit, n)->is_hidden &&
            !(gltf_is_marked(node) && gltf->model->options->drops_exported_lights)) {
            attach_light(gltf, json_array_get(lights, gltf_size(gltf_extension(node, GLTF_LIGHTS), "light")), n);
        }
    }
    return true;
}
