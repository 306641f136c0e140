/* Records the files whose data goes into a model that is converted rather than passed on. */
#include "studio/export/gltf/writer.h"
#include "studio/scene/members.h"

/* A picture that no material uses was made into another map, as heights are into normals, so it counts too. */
static void record_textures(gltf_writer *out, const fly_scene *scene, const GArray *parts)
{
    g_autoptr(GHashTable) undrawn = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < scene->model.materials->len; i++) {
        const fly_model_material *material = FLY_AT(scene->model.materials, fly_model_material, i);
        for (size_t slot = 0; slot < FLY_COUNT(material->maps); slot++) {
            g_hash_table_add(undrawn, (void *)material->maps[slot].texture);
        }
    }
    for (guint i = 0; i < parts->len; i++) {
        const fly_part *part = FLY_AT(parts, fly_part, i);
        for (size_t slot = 0; part->shape->uvs[0] && slot < FLY_COUNT(part->material->maps); slot++) {
            g_hash_table_remove(undrawn, part->material->maps[slot].texture);
        }
    }
    const char *const *files = (const char *const *)scene->model.files->pdata;
    for (const char *const *file = files; *file; file++) {
        const fly_texture *texture = g_hash_table_lookup(scene->model.textures_by_path, *file);
        if ((texture && !g_hash_table_contains(undrawn, texture)) ||
            g_strcmp0(*file, scene->options.base_color_texture) == 0 ||
            g_strcmp0(*file, scene->options.normal_texture) == 0) {
            gltf_record_file(out, *file, files[0]);
        }
    }
}

/* Only a glTF, a NRRD and a MetaImage can keep their shape in other files. Of an MTL file, just the colours are taken.
 */
static fly_result record(gltf_writer *out, const fly_scene *scene, const GArray *parts, fly_error *error)
{
    const char *const *files = (const char *const *)scene->model.files->pdata;
    const bool is_volume = files[0] && g_regex_match_simple("\\.(nrrd|nhdr|mhd|mha)(\\.gz)?$", files[0],
                                                            G_REGEX_CASELESS | G_REGEX_RAW, 0);
    fly_result result = scene->model.is_gltf && files[1] ? gltf_record_buffers(out, files[0], error) : FLY_OK;
    for (size_t i = 1; is_volume && result == FLY_OK && files[i]; i++) {
        result = gltf_record_shape_file(out, files[i], files[0], error);
    }
    if (!scene->options.clay) {
        record_textures(out, scene, parts);
    }
    return result;
}

fly_result gltf_record_converted(gltf_writer *out, const fly_scene *scene, fly_error *error)
{
    fly_result result = scene->members ? FLY_OK : record(out, scene, scene->parts, error);
    for (guint m = 0; result == FLY_OK && scene->members && m < scene->members->len; m++) {
        result = record(out, FLY_AT(scene->members, fly_member, m)->scene, scene->parts, error);
    }
    return result;
}
