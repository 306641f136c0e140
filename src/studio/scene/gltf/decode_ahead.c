/* Decodes the Draco data and the main pictures of the drawn meshes on all workers, before the reader asks for them.
 * What fails here is left for the reader, which says why. */
#include "studio/scene/gltf/draco.h"
#include "studio/scene/gltf/gltf.h"

typedef struct decoding {
    const json_t *owner; /* an image, or a primitive's Draco extension */
    bool is_image;
    GBytes *bytes; /* the reader's; or NULL for a picture at `path` */
    char *path;
    void *result;
} decoding;

typedef struct plan {
    gltf_reader *gltf;
    GArray *decodings;
    GHashTable *seen, *seen_paths;
} plan;

static void add_view(const plan *ahead, const json_t *owner, bool is_image)
{
    const decoding next = {owner, is_image, .bytes = gltf_view(ahead->gltf, json_object_get(owner, "bufferView"))};
    g_array_append_vals(ahead->decodings, &next, next.bytes != NULL);
}

static void add_map(const plan *ahead, const json_t *owner, const char *key)
{
    const json_t *use = json_object_get(owner, key);
    const json_t *image = use ? gltf_image_of(ahead->gltf, gltf_texture_of(ahead->gltf, use)) : NULL;
    if (!image || !g_hash_table_add(ahead->seen, (void *)image)) {
        return;
    }
    const char *uri = gltf_text(image, "uri");
    if (!uri) {
        add_view(ahead, image, true);
    } else if (!g_str_has_prefix(uri, "data:")) {
        g_autofree char *name = NULL;
        gltf_open_uri(uri, &name);
        char *path = fly_find_texture(ahead->gltf->path, name);
        if (path && g_hash_table_add(ahead->seen_paths, g_strdup(path))) {
            g_array_append_vals(ahead->decodings, &(decoding){image, true, .path = g_steal_pointer(&path)}, 1);
        }
        g_free(path);
    }
}

static void add_primitive(const plan *ahead, const json_t *primitive)
{
    const json_t *packing = gltf_extension(primitive, GLTF_DRACO), *index = json_object_get(primitive, "material");
    const json_t *material = index ? gltf_item(ahead->gltf, "materials", index) : NULL;
    if (packing) {
        add_view(ahead, packing, false);
    }
    if (!gltf_extension(material, "KHR_materials_pbrSpecularGlossiness")) {
        const json_t *pbr = json_object_get(material, "pbrMetallicRoughness");
        add_map(ahead, pbr, "baseColorTexture");
        add_map(ahead, gltf_extension(material, "KHR_materials_unlit") ? NULL : pbr, "metallicRoughnessTexture");
    }
    add_map(ahead, material, "normalTexture");
    add_map(ahead, material, "emissiveTexture");
}

static size_t size_of(const decoding *item)
{
    return item->bytes ? g_bytes_get_size(item->bytes) : SIZE_MAX;
}

static int largest_first(const void *a, const void *b)
{
    return (size_of(a) < size_of(b)) - (size_of(a) > size_of(b));
}

static void decode(void *decodings, int number, int worker)
{
    (void)worker;
    decoding *item = (decoding *)decodings + number;
    size_t size = 0;
    const void *bytes = item->bytes ? g_bytes_get_data(item->bytes, &size) : NULL;
    item->result = !item->is_image ? (void *)fly_draco_decode(bytes, size)
                   : item->path    ? (void *)fly_texture_read(item->path, &(fly_error){0})
                                   : (void *)fly_texture_decode(bytes, size, NULL, &(fly_error){0});
}

static void hand_over(gltf_reader *gltf, const decoding *item)
{
    if (!item->is_image) {
        g_hash_table_insert(gltf->dracos, (void *)item->owner, item->result);
    } else if (item->path) {
        fly_model_keep_texture(gltf->model, item->path, item->result);
    } else {
        g_hash_table_insert(gltf->images, (void *)item->owner, item->result);
        g_ptr_array_add(gltf->model->textures, item->result);
    }
}

void gltf_decode_ahead(gltf_reader *gltf, const GPtrArray *meshes)
{
    const fly_workers workers = gltf->model->options->workers;
    if (workers.count < 2 || gltf_arrays_mark(gltf)) {
        return;
    }
    g_autoptr(GArray) decodings = g_array_new(FALSE, FALSE, sizeof(decoding));
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) seen_paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const plan ahead = {gltf, decodings, seen, seen_paths};
    fly_error ignored, *fatal = gltf->error;
    gltf->error = &ignored;
    for (guint m = 0; m < meshes->len; m++) {
        const json_t *primitives =
            g_hash_table_add(seen, meshes->pdata[m]) ? json_object_get(meshes->pdata[m], "primitives") : NULL;
        for (size_t p = 0; p < json_array_size(primitives); p++) {
            add_primitive(&ahead, json_array_get(primitives, p));
        }
    }
    gltf->error = fatal;
    g_array_sort(decodings, largest_first);
    fly_workers_run(workers, decode, decodings->data, (int)decodings->len);
    for (guint i = 0; i < decodings->len; i++) {
        const decoding *item = FLY_AT(decodings, decoding, i);
        if (item->result) {
            hand_over(gltf, item);
        }
        g_free(item->path);
    }
}
