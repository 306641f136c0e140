/* The parts of the glTF 2.0 reader. */
#ifndef FLY_GLTF_GLTF_H
#define FLY_GLTF_GLTF_H

#include "studio/io/source.h"
#include "studio/scene/model/texture_search.h"

#include <jansson.h>

#define GLTF_LIGHTS "KHR_lights_punctual"
#define GLTF_DRACO "KHR_draco_mesh_compression"
#define GLTF_MESHOPT "EXT_meshopt_compression"
#define GLTF_KHR_MESHOPT "KHR_meshopt_compression"
#define GLTF_MARK "firefly" /* in the extras of all that an export adds */

/* The entry point: a fly_reader. */
fly_result fly_read_gltf(fly_source *source, fly_model *model, fly_error *error);

typedef struct gltf_reader {
    fly_model *model;
    const char *path;
    json_t *root;
    GBytes *binary;     /* a GLB's own buffer, or NULL */
    GHashTable *blobs;  /* from a buffer's or view's JSON to its GBytes */
    GHashTable *images; /* from an image's JSON to its texture, or to NULL if it is undecodable */
    GHashTable *dracos; /* from a primitive's Draco extension to its fly_draco, if that was decoded ahead */
    GHashTable *made;   /* from a material's, mesh's, skin's or node's JSON to its gltf_range in the model */
    fly_error *error;
} gltf_reader;

typedef struct gltf_range {
    guint first, count;
} gltf_range;

static inline const gltf_range *gltf_cached(const gltf_reader *gltf, const json_t *object)
{
    return g_hash_table_lookup(gltf->made, object);
}

static inline const gltf_range *gltf_cache(gltf_reader *gltf, json_t *object, guint first, guint count)
{
    g_hash_table_insert(gltf->made, object, g_memdup2(&(gltf_range){first, count}, sizeof(gltf_range)));
    return gltf_cached(gltf, object);
}

/* The factors that a material's pbrMetallicRoughness had before an export dulled it, or NULL. */
static inline json_t *gltf_own_finish(const json_t *pbr)
{
    json_t *own = json_object_get(json_object_get(pbr, "extras"), GLTF_MARK);
    return json_is_object(own) ? own : NULL;
}

static inline bool gltf_is_marked(const json_t *object)
{
    const json_t *mark = json_object_get(json_object_get(object, "extras"), GLTF_MARK);
    return json_is_true(mark) || json_number_value(mark) == 1; /* as Blender saves it */
}

/* Sets the root and the binary chunk, which borrows from the source. The flags are Jansson's. */
bool gltf_parse(gltf_reader *gltf, fly_source *source, size_t flags);

/* Members that are absent or of another type give the fallback, NULL, or leave the values alone. */
double gltf_number(const json_t *object, const char *key, double fallback);
const char *gltf_text(const json_t *object, const char *key);
void gltf_numbers(const json_t *object, const char *key, double *values, size_t count);
fly_vec3 gltf_color(const json_t *object, const char *key, float fallback);
json_t *gltf_extension(const json_t *object, const char *name);

/* A count, offset or length: 0 if absent, and more than any file holds if it is negative. */
size_t gltf_size(const json_t *object, const char *key);

/* Entry `index` of one of the root's lists, or NULL and an error. */
json_t *gltf_item(gltf_reader *gltf, const char *list, const json_t *index);

/* The bytes behind a "data:" URI; or NULL, and in `file` the name that any other stands for. Free both. */
GBytes *gltf_open_uri(const char *uri, char **file);

/* A buffer's or view's meshopt extension, by either name; or NULL. */
json_t *gltf_meshopt(const json_t *object);

/* Decodes a view's meshopt data into `count` elements of `stride` bytes. */
bool gltf_meshopt_decode(const json_t *packing, const uint8_t *bytes, size_t size, uint8_t *out, size_t count,
                         size_t stride);

/* Decompressed if need be. The reader keeps it. NULL on error. */
GBytes *gltf_view(gltf_reader *gltf, const json_t *index);

/* An accessor's values, `width` for each element, as floats or as uint32_t. Free `data` with g_free. */
typedef struct gltf_values {
    size_t count;
    int width;
    void *data;
} gltf_values;

/* Whether an accessor exists and has no elements. That is not valid, but exporters write it for an empty mesh. */
bool gltf_is_empty(const gltf_reader *gltf, const json_t *index);

/* Elements are cut or filled with 1 to `width`, unless that is 0. `data` is NULL on error. With `decoded`, which
 * holds floats as they are stored, the accessor only describes them. */
gltf_values gltf_accessor(gltf_reader *gltf, const json_t *index, int width, bool as_integers,
                          const gltf_values *decoded);

/* The texture that a material's use of it names, and the image that is read for a texture; or NULL. */
const json_t *gltf_texture_of(const gltf_reader *gltf, const json_t *use);
json_t *gltf_image_of(const gltf_reader *gltf, const json_t *texture);

/* Decodes in parallel most of what these meshes need. */
void gltf_decode_ahead(gltf_reader *gltf, const GPtrArray *meshes);

/* The model's material for a primitive's, read on first use. False on error. */
bool gltf_read_material(gltf_reader *gltf, const json_t *index, guint *material);

/* Converts a specular-glossiness material, whose colour is the diffuse one, to the nearest metallic-roughness
 * material. */
void gltf_convert_specular(fly_model *model, fly_model_material *material, fly_vec3 specular, float glossiness,
                           const fly_map *specular_map);

/* Name what is not drawn, of a material that is used and of the file as a whole. */
void gltf_note_material(const gltf_reader *gltf, json_t *material, bool has_film);
void gltf_note_document(const gltf_reader *gltf);

/* Lists every buffer and image outside the file, used or not. */
void gltf_list_files(const gltf_reader *gltf);

/* The shapes of a mesh, made on first use. NULL on error. */
const gltf_range *gltf_mesh(gltf_reader *gltf, json_t *mesh);

/* Lists the usable variants, and applies the one that the options name. False on error. */
bool gltf_read_variants(gltf_reader *gltf);

/* Makes a variant's materials the primitives' own. Those that it does not mention keep theirs. */
void gltf_apply_variant(json_t *root, int variant);

/* What marks a file as a program's arrays rather than an asset; or NULL. See arrays.c. */
json_t *gltf_arrays_mark(const gltf_reader *gltf);
void gltf_complete_arrays(const gltf_reader *gltf);

/* From an image of such a file that is bare pixels. Free with g_free. */
fly_texture *gltf_bare_texture(const json_t *layout, GBytes *pixels, fly_error *error);

/* Corrects what certain programs are known to write. */
void gltf_heed_generator(const gltf_reader *gltf);

bool gltf_read_nodes(gltf_reader *gltf);
bool gltf_read_animations(gltf_reader *gltf);

#define gltf_fail(gltf, ...) (fly_error_set((gltf)->error, FLY_ERROR_FILE, __VA_ARGS__), false)

#endif
