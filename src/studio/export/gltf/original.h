/* The steps that make the user's own glTF stand alone, with only the data that its scenes use. Every index stays as it
 * is, since unknown extensions may hold any of them: what is not used stays in its list, but empty. */
#ifndef FLY_GLTF_ORIGINAL_H
#define FLY_GLTF_ORIGINAL_H

#include "studio/export/gltf/writer.h"

#define GLTF_DRACO_EXTENSION "KHR_draco_mesh_compression"

typedef struct gltf_buffer {
    bool is_read;
    GBytes *bytes; /* NULL if it is missing, or only a placeholder for compressed views */
    char *path;    /* NULL if it lies in the model's own file */
} gltf_buffer;

typedef struct gltf_original {
    gltf_reader file;
    gltf_buffer *buffers;
    size_t buffer_count;
    GHashTable *used; /* the JSON of nodes, meshes, accessors, images and so on; and of the views needed whole */
} gltf_original;

static inline json_t *gltf_original_list(const gltf_original *original, const char *list)
{
    return json_object_get(original->file.root, list);
}

/* The item that `owner` names under `key`, or NULL. */
static inline json_t *gltf_original_item(const gltf_original *original, const char *list, const json_t *owner,
                                         const char *key)
{
    return json_object_get(owner, key) ? json_array_get(gltf_original_list(original, list), gltf_size(owner, key))
                                       : NULL;
}

/* usage.c: fills in `used`. */
void gltf_find_used(gltf_original *original);

/* decompress.c: replaces the compressed geometry that is used by plain, drops doubled triangles if asked, and finds
 * what is used again. */
fly_result gltf_decompress(gltf_original *original, bool drops_doubles);

/* pack.c: the buffer of a view or of its compressed form, read on first use; NULL if there is none. */
const gltf_buffer *gltf_buffer_of(gltf_original *original, const json_t *view);

/* Moves the bytes that are used into the writer's one buffer. */
fly_result gltf_pack_buffers(gltf_writer *out, gltf_original *original);

/* images.c: collects the pictures that are to be embedded anew, before packing, and adds them after it. */
GArray *gltf_collect_images(gltf_writer *out, gltf_original *original);
void gltf_add_images(gltf_writer *out, const GArray *images);

#endif
