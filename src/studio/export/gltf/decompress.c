/* For tools that refuse a file with Draco, meshopt or quantised geometry. It is decoded into one more buffer, and what
 * it replaces is left unused. */
#include "studio/export/gltf/original.h"
#include "studio/scene/gltf/draco.h"

#define QUANTIZATION "KHR_mesh_quantization"

typedef struct decoder {
    gltf_reader file;
    gltf_writer plain;    /* on the same root, with the new buffer */
    GHashTable *replaced; /* from an accessor's JSON to the index of its plain one, plus 1 */
    bool is_quantized, drops_doubles;
} decoder;

static bool drop_extension(json_t *root, const char *name)
{
    bool is_used = false;
    for (int is_required = 0; is_required < 2; is_required++) {
        json_t *list = json_object_get(root, is_required ? "extensionsRequired" : "extensionsUsed");
        for (size_t i = json_array_size(list); i-- > 0;) {
            is_used |= g_strcmp0(json_string_value(json_array_get(list, i)), name) == 0 && !json_array_remove(list, i);
        }
    }
    return is_used;
}

static void drop_member_extension(json_t *owner, const char *name)
{
    json_t *extensions = json_object_get(owner, "extensions");
    if (json_object_del(extensions, name) == 0 && json_object_size(extensions) == 0) {
        json_object_del(owner, "extensions");
    }
}

/* Draco's rounding leaves their sum a little off 1, which glTF forbids. */
static void normalize_weights(const gltf_values *weights)
{
    for (float *row = weights->data, *end = row + 4 * weights->count; weights->width == 4 && row < end; row += 4) {
        const float sum = row[0] + row[1] + row[2] + row[3];
        for (int i = 0; i < 4 && sum > 0.9f && sum < 1.1f; i++) {
            row[i] /= sum;
        }
    }
}

/* As floats, but for joints. Returns the new accessor, or FLY_NONE on error. */
static int add_plain(decoder *job, const json_t *index, const gltf_values *decoded, bool is_joints)
{
    const gltf_values values = gltf_accessor(&job->file, index, 0, false, decoded);
    g_autofree float *numbers = values.data;
    const size_t count = is_joints && numbers ? values.count * (size_t)values.width : 0;
    g_autofree uint16_t *joints = g_new(uint16_t, count);
    for (size_t i = 0; i < count; i++) {
        joints[i] = (uint16_t)fly_clampf(numbers[i], 0.0f, UINT16_MAX);
    }
    return !numbers    ? FLY_NONE
           : is_joints ? gltf_add_accessor(&job->plain, joints, values.count, values.width, GLTF_SHORT, GLTF_VERTICES)
                       : gltf_add_accessor(&job->plain, numbers, values.count, values.width, GLTF_FLOAT, GLTF_VERTICES);
}

/* Triangles that coincide only at rest must stay. */
static bool may_drop_doubles(const decoder *job, const json_t *primitive)
{
    return job->drops_doubles && !json_object_get(primitive, "targets") &&
           !json_object_get(json_object_get(primitive, "attributes"), "JOINTS_0");
}

/* Returns how many triangles are left. */
static size_t without_doubles(const gltf_values *points, uint32_t *indices, size_t corner_count)
{
    bool is_sound = points->data && indices;
    for (size_t i = 0; is_sound && i < corner_count; i++) {
        is_sound = indices[i] < points->count;
    }
    return is_sound ? gltf_drop_doubles(points->data, indices, corner_count / 3) : corner_count / 3;
}

static bool decode_draco(decoder *job, json_t *primitive, const json_t *packing)
{
    GBytes *bytes = gltf_view(&job->file, json_object_get(packing, "bufferView"));
    fly_draco *draco = bytes ? fly_draco_decode(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)) : NULL;
    json_t *attributes = json_object_get(primitive, "attributes"), *id;
    const char *name;
    bool is_good = draco != NULL;
    size_t count = 0;
    g_autofree uint32_t *indices = draco ? fly_draco_indices(draco, &count) : NULL;
    json_object_foreach (draco ? json_object_get(packing, "attributes") : NULL, name, id) {
        const json_t *index = json_object_get(attributes, name);
        gltf_values decoded = {0};
        g_autofree float *stored = decoded.data =
            index ? fly_draco_attribute(draco, (uint32_t)json_integer_value(id), &decoded.count, &decoded.width) : NULL;
        if (stored && strcmp(name, "POSITION") == 0 && decoded.width == 3 && may_drop_doubles(job, primitive)) {
            count = 3 * without_doubles(&decoded, indices, count);
        }
        if (stored && strcmp(name, "WEIGHTS_0") == 0 && !json_object_get(attributes, "WEIGHTS_1")) {
            normalize_weights(&decoded);
        }
        const int plain = stored ? add_plain(job, index, &decoded, g_str_has_prefix(name, "JOINTS_")) : FLY_NONE;
        is_good &= !index || (plain != FLY_NONE && json_object_set_new(attributes, name, json_integer(plain)) == 0);
    }
    if (count > 0) {
        json_object_set_new(primitive, "indices",
                            json_integer(gltf_add_accessor(&job->plain, indices, count, 1, GLTF_INT, GLTF_INDICES)));
        json_object_del(primitive, "mode"); /* a strip is decoded as triangles */
    }
    fly_draco_destroy(draco);
    return is_good || gltf_fail(&job->file, "the data of " GLTF_DRACO_EXTENSION " cannot be decoded");
}

static bool dequantize(decoder *job, json_t *attributes)
{
    const char *name;
    json_t *index;
    json_object_foreach (job->is_quantized ? attributes : NULL, name, index) {
        json_t *accessor = gltf_item(&job->file, "accessors", index);
        if (gltf_size(accessor, "componentType") == GLTF_FLOAT || gltf_is_empty(&job->file, index) ||
            !g_regex_match_simple("^(POSITION|NORMAL|TANGENT|TEXCOORD_)", name, 0, 0)) {
            continue;
        }
        int plain = GPOINTER_TO_INT(g_hash_table_lookup(job->replaced, accessor)) - 1;
        if (plain < 0 && (plain = add_plain(job, index, NULL, false)) == FLY_NONE) {
            return false;
        }
        g_hash_table_insert(job->replaced, accessor,
                            GINT_TO_POINTER(plain + 1)); /* NOLINT(performance-no-int-to-ptr) */
        json_object_set_new(attributes, name, json_integer(plain));
    }
    return true;
}

/* What cannot be read here is passed on as it is. */
static void drop_doubles(decoder *job, json_t *primitive)
{
    const json_t *attributes = json_object_get(primitive, "attributes"), *index = json_object_get(primitive, "indices");
    if (!index || gltf_number(primitive, "mode", 4) != 4) {
        return;
    }
    gltf_reader *file = &job->file;
    fly_error unread, *error = file->error;
    file->error = &unread;
    const gltf_values points = gltf_accessor(file, json_object_get(attributes, "POSITION"), 3, false, NULL),
                      corners = gltf_accessor(file, index, 1, true, NULL);
    file->error = error;
    g_autofree uint32_t *indices = corners.data;
    const size_t kept = without_doubles(&points, indices, corners.count);
    g_free(points.data);
    if (kept < corners.count / 3) {
        json_object_set_new(primitive, "indices",
                            json_integer(gltf_add_accessor(&job->plain, indices, 3 * kept, 1, GLTF_INT, GLTF_INDICES)));
    }
}

static bool decode_primitive(decoder *job, json_t *primitive)
{
    const json_t *packing = gltf_extension(primitive, GLTF_DRACO_EXTENSION);
    if (!packing && may_drop_doubles(job, primitive)) {
        drop_doubles(job, primitive);
    }
    bool is_good = (!packing || decode_draco(job, primitive, packing)) &&
                   dequantize(job, json_object_get(primitive, "attributes"));
    size_t i;
    json_t *target;
    json_array_foreach (json_object_get(primitive, "targets"), i, target) {
        is_good = is_good && dequantize(job, target);
    }
    return is_good;
}

static bool decode_meshes(decoder *job, const gltf_original *original)
{
    size_t i, k;
    json_t *mesh, *primitive;
    json_array_foreach (gltf_original_list(original, "meshes"), i, mesh) {
        json_array_foreach (json_object_get(mesh, "primitives"), k, primitive) {
            if (g_hash_table_contains(original->used, mesh) && !decode_primitive(job, primitive)) {
                return false;
            }
            drop_member_extension(primitive, GLTF_DRACO_EXTENSION);
        }
    }
    return true;
}

/* Views from `first_new` on are in the new buffer already. */
static bool move_views(decoder *job, const gltf_original *original, size_t first_new)
{
    size_t i;
    json_t *view;
    json_array_foreach (gltf_original_list(original, "bufferViews"), i, view) {
        const bool is_packed = gltf_meshopt(view);
        if (is_packed) {
            g_autoptr(json_t) index = json_integer((json_int_t)i);
            GBytes *bytes = gltf_view(&job->file, index);
            if (!bytes) {
                return false;
            }
            const size_t offset = gltf_append(&job->plain, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
            json_object_set_new(view, "byteOffset", json_integer((json_int_t)offset));
            json_object_set_new(view, "byteLength", json_integer((json_int_t)g_bytes_get_size(bytes)));
            drop_member_extension(view, GLTF_MESHOPT);
            drop_member_extension(view, GLTF_KHR_MESHOPT);
        }
        if (is_packed || i >= first_new) {
            json_object_set_new(view, "buffer", json_integer((json_int_t)original->buffer_count));
        }
    }
    return true;
}

fly_result gltf_decompress(gltf_original *original, bool drops_doubles)
{
    json_t *root = original->file.root;
    decoder job = {original->file,
                   {.root = root, .binary = g_string_new(NULL)},
                   g_hash_table_new(NULL, NULL),
                   drop_extension(root, QUANTIZATION),
                   drops_doubles};
    job.file.blobs = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_bytes_unref);
    const size_t view_count = json_array_size(gltf_original_list(original, "bufferViews"));
    const bool is_good = decode_meshes(&job, original) && move_views(&job, original, view_count);
    drop_extension(root, GLTF_DRACO_EXTENSION);
    drop_extension(root, GLTF_MESHOPT);
    drop_extension(root, GLTF_KHR_MESHOPT);
    g_hash_table_unref(job.file.blobs);
    g_hash_table_unref(job.replaced);
    original->buffers = g_renew(gltf_buffer, original->buffers, original->buffer_count + 1);
    original->buffers[original->buffer_count++] = (gltf_buffer){true, g_string_free_to_bytes(job.plain.binary), NULL};
    g_hash_table_remove_all(original->used);
    gltf_find_used(original);
    return is_good ? FLY_OK : FLY_ERROR_FILE;
}
