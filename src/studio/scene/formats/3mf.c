/* A 3MF's package, and its build as nodes. */
#include "studio/scene/formats/3mf.h"

#include "studio/scene/model/units.h"

enum { DEEPEST = 1024 };

static void read_relationship(GMarkupParseContext *context, const char *element, const char **names,
                              const char **values, void *root, GError **error)
{
    (void)context, (void)element, (void)error;
    const char *type = tmf_text((tmf_attributes){names, values}, "Type");
    if (type && g_str_has_suffix(type, "/3dmodel") && !*(char **)root) {
        *(char **)root = g_strdup(tmf_text((tmf_attributes){names, values}, "Target"));
    }
}

static fly_result place(tmf_reader *reader, const tmf_placement *placement, int parent, int depth)
{
    if (!g_hash_table_contains(reader->parts, placement->part) && tmf_read_part(reader, placement->part) != FLY_OK) {
        return FLY_ERROR_FILE;
    }
    tmf_resource *object = g_hash_table_lookup(g_hash_table_lookup(reader->parts, placement->part), &placement->id);
    if (!object) {
        return fly_bad_file(reader->error, "object %u is used but does not exist", placement->id);
    }
    if (depth > DEEPEST) {
        return fly_bad_file(reader->error, "object %u holds itself, or lies over %d levels deep", placement->id,
                            DEEPEST);
    }
    const guint number = reader->model->nodes->len;
    fly_node *node = fly_model_add_node(reader->model, object->name, parent);
    node->has_matrix = object->is_placed = true;
    node->matrix = placement->matrix;
    node->first_shape = object->first_shape;
    node->shape_count = object->shape_count;
    node->visibility = object->is_hidden ? FLY_NODE_HIDDEN : FLY_NODE_VISIBLE;
    fly_result result = fly_check_limit(number, FLY_MAX_NODES, "objects and components", reader->error);
    for (guint i = 0; result == FLY_OK && i < object->components->len; i++) {
        result = place(reader, FLY_AT(object->components, tmf_placement, i), (int)number, depth + 1);
    }
    return result;
}

static void note_unplaced(void *id, void *resource, void *model)
{
    (void)id;
    const tmf_resource *object = resource;
    if (object->shape_count > 0 && !object->is_placed) {
        fly_model_note_omitted(model, "objects outside the build");
    }
}

fly_result fly_read_3mf(fly_source *source, fly_model *model, fly_error *error)
{
    g_autoptr(fly_zip) zip = fly_zip_open(source, error);
    g_autoptr(GHashTable) parts =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_hash_table_unref);
    g_autoptr(GArray) build = g_array_new(FALSE, FALSE, sizeof(tmf_placement));
    tmf_reader reader = {model, zip, parts, build, 1, error};
    g_autofree char *named = NULL;
    if (!zip ||
        tmf_parse(&reader, "_rels/.rels", &(GMarkupParser){.start_element = read_relationship}, &named) != FLY_OK) {
        return FLY_ERROR_FILE;
    }
    const char *root = named ? named : "/3D/3dmodel.model";
    fly_result result = tmf_read_part(&reader, root);
    fly_node *top = fly_model_add_node(model, NULL, FLY_NONE);
    top->scale[0] = top->scale[1] = top->scale[2] = reader.millimetres;
    for (guint i = 0; result == FLY_OK && i < build->len; i++) {
        result = place(&reader, FLY_AT(build, tmf_placement, i), 0, 1);
    }
    g_hash_table_foreach(g_hash_table_lookup(parts, root), note_unplaced, model);
    model->metres = FLY_MILLIMETRE;
    model->up = fly_v3(0.0f, 0.0f, 1.0f);
    return result;
}
