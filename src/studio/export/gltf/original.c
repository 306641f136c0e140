/* The user's own glTF, without what an earlier export added, and made to stand alone. */
#include "studio/export/gltf/original.h"

static void drop_references(json_t *list, const json_t *nodes)
{
    for (size_t i = json_array_size(list); i-- > 0;) {
        const json_t *item = json_array_get(list, i);
        if (gltf_is_marked(json_is_integer(item) ? json_array_get(nodes, (size_t)json_integer_value(item)) : item)) {
            json_array_remove(list, i);
        }
    }
}

/* Another tool may have moved Firefly's things among the user's, or hung the user's from them. So only what stands at
 * the end of a list is removed; any other node just loses its light or camera. */
static void forget_earlier_export(gltf_writer *out)
{
    json_t *nodes = gltf_root_list(out, "nodes"), *node, *scene;
    bool holds_others = false;
    size_t i, k;
    json_array_foreach (nodes, i, node) {
        const json_t *child;
        json_array_foreach (json_object_get(node, "children"), k, child) {
            holds_others |=
                gltf_is_marked(node) != gltf_is_marked(json_array_get(nodes, (size_t)json_integer_value(child)));
        }
        if (gltf_is_marked(node)) {
            json_object_del(node, "camera");
            json_object_del(json_object_get(node, "extensions"), GLTF_LIGHTS);
        }
        holds_others |= i > 0 && !gltf_is_marked(node) && gltf_is_marked(json_array_get(nodes, i - 1));
    }
    drop_references(gltf_root_list(out, "animations"), NULL);
    json_array_foreach (holds_others ? NULL : gltf_root_list(out, "scenes"), i, scene) {
        drop_references(json_object_get(scene, "nodes"), nodes);
    }
    static const char *const lists[] = {"nodes", "cameras", "lights", "accessors", "bufferViews"};
    for (i = holds_others; i < FLY_COUNT(lists); i++) {
        json_t *list = gltf_root_list(out, lists[i]);
        for (k = json_array_size(list); k-- > 0 && gltf_is_marked(json_array_get(list, k));) {
            json_array_remove(list, k);
        }
    }
}

static void restore_polish(gltf_writer *out)
{
    size_t i;
    const json_t *material;
    json_array_foreach (json_object_get(out->root, "materials"), i, material) {
        json_t *pbr = json_object_get(material, "pbrMetallicRoughness"), *extras = json_object_get(pbr, "extras");
        if (gltf_own_finish(pbr)) {
            json_object_set(pbr, "metallicFactor", json_object_get(gltf_own_finish(pbr), "metallicFactor"));
            json_object_set(pbr, "roughnessFactor", json_object_get(gltf_own_finish(pbr), "roughnessFactor"));
            json_object_del(json_object_size(extras) > 1 ? extras : pbr,
                            json_object_size(extras) > 1 ? GLTF_MARK : "extras");
        }
    }
}

/* A file with no scene shows all its trees. */
static void need_scene(gltf_writer *out)
{
    const json_t *nodes = gltf_root_list(out, "nodes"), *node, *child;
    if (json_is_object(json_array_get(gltf_root_list(out, "scenes"), gltf_size(out->root, "scene")))) {
        return;
    }
    g_autoptr(GHashTable) children = g_hash_table_new(NULL, NULL);
    json_t *scene = json_object();
    size_t i, k;
    json_array_foreach (nodes, i, node) {
        json_array_foreach (json_object_get(node, "children"), k, child) {
            g_hash_table_add(children, json_array_get(nodes, (size_t)json_integer_value(child)));
        }
    }
    json_array_foreach (nodes, i, node) {
        if (!g_hash_table_contains(children, node)) {
            json_array_append_new(gltf_list(scene, "nodes"), json_integer((json_int_t)i));
        }
    }
    json_object_set_new(out->root, "scene", json_integer(gltf_add(out, "scenes", scene)));
}

/* `source` must outlive the original, and its root is the writer's. Clear it whatever this returns. */
static fly_result open_original(gltf_writer *out, fly_source *source, int variant, gltf_original *original)
{
    gltf_reader *file = &original->file;
    const bool is_read = fly_source_read(source, file->path, file->error) == FLY_OK && gltf_parse(file, source, 0);
    json_decref(out->root);
    out->root = file->root;
    if (!is_read) {
        return FLY_ERROR_FILE;
    }
    original->buffer_count = json_array_size(gltf_original_list(original, "buffers"));
    original->buffers = g_new0(gltf_buffer, original->buffer_count);
    original->used = g_hash_table_new(NULL, NULL);
    forget_earlier_export(out);
    restore_polish(out);
    need_scene(out);
    gltf_apply_variant(out->root, variant);
    gltf_find_used(original);
    return FLY_OK;
}

static void clear_original(gltf_original *original)
{
    for (size_t i = 0; i < original->buffer_count; i++) {
        g_bytes_unref(original->buffers[i].bytes);
        g_free(original->buffers[i].path);
    }
    g_free(original->buffers);
    g_clear_pointer(&original->used, g_hash_table_unref);
    g_bytes_unref(original->file.binary);
}

static fly_result load(gltf_writer *out, const char *path, int variant, bool takes_images, bool decompresses,
                       fly_error *error)
{
    g_auto(fly_source) source;
    gltf_original original = {.file = {.path = path, .error = error}};
    fly_result result = open_original(out, &source, variant, &original);
    result = result == FLY_OK && decompresses ? gltf_decompress(&original, out->drops_doubles) : result;
    g_autoptr(GArray) images = result == FLY_OK && takes_images ? gltf_collect_images(out, &original) : NULL;
    result = result == FLY_OK ? gltf_pack_buffers(out, &original) : result;
    if (result == FLY_OK && images) {
        gltf_add_images(out, images);
    }
    clear_original(&original);
    return result;
}

/* The files that compressed geometry comes from are not among the buffers that are then packed. */
fly_result gltf_load_original(gltf_writer *out, const fly_scene *scene, bool decompresses, fly_error *error)
{
    const char *path = scene->facts.files[0];
    const fly_result result = decompresses && gltf_record_buffers(out, path, error) != FLY_OK
                                  ? FLY_ERROR_FILE
                                  : load(out, path, scene->model.variant, true, decompresses, error);
    for (guint i = 0; result == FLY_OK && i < scene->model.materials->len; i++) {
        const fly_model_material *material = FLY_AT(scene->model.materials, fly_model_material, i);
        gltf_write_dulling(json_array_get(json_object_get(out->root, "materials"), material->number_in_file - 1),
                           material);
    }
    return result;
}

fly_result gltf_record_buffers(gltf_writer *out, const char *model, fly_error *error)
{
    gltf_writer trial;
    gltf_writer_init(&trial);
    const fly_result result = load(&trial, model, FLY_NONE, false, false, error);
    for (guint i = 0; i < trial.files->len; i++) {
        gltf_record_file(out, trial.files->pdata[i], model);
    }
    gltf_writer_clear(&trial);
    return result;
}
