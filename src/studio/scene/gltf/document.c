/* Opens the container, checks its extensions, and runs the other parts of the reader. */
#include "studio/io/scalar.h"
#include "studio/scene/gltf/draco.h"
#include "studio/scene/gltf/gltf.h"
#include "studio/scene/model/sides.h"

static size_t word_at(const fly_source *source, size_t offset)
{
    return (size_t)fly_scalar_read(source->bytes + offset, FLY_U32, false);
}

/* A header of three words, then chunks that each start with their length and type. */
static bool open_binary(gltf_reader *gltf, const fly_source *source, const char **json, size_t *json_size)
{
    if (source->size >= 8 && word_at(source, 4) != 2) {
        return gltf_fail(gltf, "this is glTF %zu; only version 2 is read", word_at(source, 4));
    }
    if (source->size < 20 || word_at(source, 8) > source->size || word_at(source, 12) > source->size - 20) {
        return gltf_fail(gltf, "the file is cut short: its header promises more than its %zu bytes", source->size);
    }
    *json = source->bytes + 20;
    *json_size = word_at(source, 12);
    size_t next = 20 + *json_size;
    while (*json_size > 0 && (*json)[*json_size - 1] == '\0') {
        --*json_size;
    }
    if (next + 8 <= source->size && memcmp(source->bytes + next + 4, "BIN", 4) == 0) {
        gltf->binary =
            g_bytes_new_static(source->bytes + next + 8, MIN(word_at(source, next), source->size - next - 8));
    }
    return true;
}

bool gltf_parse(gltf_reader *gltf, fly_source *source, size_t flags)
{
    const char *json = NULL;
    size_t size = 0;
    if (g_str_has_prefix(source->bytes, "glTF") ? !open_binary(gltf, source, &json, &size)
                                                : fly_source_as_text(source, gltf->error) != FLY_OK) {
        return false;
    }
    json_error_t failure;
    gltf->root = json_loadb(json ? json : source->bytes, json ? size : source->size, flags, &failure);
    if (!gltf->root) {
        return gltf_fail(gltf, "the glTF's JSON is broken at line %d: %s", failure.line, failure.text);
    }
    const char *version = gltf_text(json_object_get(gltf->root, "asset"), "version");
    return (version && version[0] == '2') ||
           gltf_fail(gltf, "the file is not glTF 2: asset.version is %s", version ? version : "missing");
}

/* Extensions to materials, textures and lights change only the look, so a file that needs them still opens. */
static bool check_extensions(gltf_reader *gltf)
{
    static const char *const known[] = {GLTF_DRACO,
                                        GLTF_MESHOPT,
                                        GLTF_KHR_MESHOPT,
                                        "KHR_mesh_quantization",
                                        "EXT_mesh_gpu_instancing",
                                        "KHR_animation_pointer",
                                        "KHR_node_visibility",
                                        NULL};
    size_t i;
    json_t *entry;
    json_array_foreach (json_object_get(gltf->root, "extensionsRequired"), i, entry) {
        const char *name = json_is_string(entry) ? json_string_value(entry) : "";
        bool is_look = strstr(name, "_materials_") || strstr(name, "_texture_") || strstr(name, "_lights_");
        if (!is_look && !g_strv_contains(known, name)) {
            return gltf_fail(gltf, "the file needs the extension %s, which is not supported", name);
        }
    }
    return true;
}

fly_result fly_read_gltf(fly_source *source, fly_model *model, fly_error *error)
{
    g_autoptr(GHashTable) blobs = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_bytes_unref);
    g_autoptr(GHashTable) images = g_hash_table_new(NULL, NULL), made = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GHashTable) dracos = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)fly_draco_destroy);
    gltf_reader gltf = {.model = model,
                        .path = source->path,
                        .blobs = blobs,
                        .images = images,
                        .dracos = dracos,
                        .made = made,
                        .error = error};
    bool is_read = gltf_parse(&gltf, source, JSON_DECODE_INT_AS_REAL) && check_extensions(&gltf) &&
                   gltf_read_variants(&gltf) && gltf_read_nodes(&gltf) && gltf_read_animations(&gltf);
    if (!is_read && model->variant != FLY_NONE) { /* the file's own materials may be sound */
        fly_error_prefix(error, "with the variant \"%s\"", model->options->variant);
    }
    if (is_read) {
        gltf_list_files(&gltf);
        gltf_note_document(&gltf);
        fly_model_resolve_sides(model);
    }
    if (is_read && gltf_arrays_mark(&gltf)) {
        gltf_complete_arrays(&gltf);
    } else {
        model->front = fly_v3(0.0f, 0.0f, 1.0f);
        model->is_in_metres = model->is_gltf = true;
        gltf_heed_generator(&gltf);
    }
    json_decref(gltf.root);
    g_bytes_unref(gltf.binary);
    return is_read ? FLY_OK : FLY_ERROR_FILE;
}
