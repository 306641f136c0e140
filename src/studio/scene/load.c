/* Reads a model, applies the options to it, and poses it for the first time. */
#include "studio/scene/formats/formats.h"
#include "studio/scene/model/point_cloud.h"
#include "studio/scene/molecule/molecule.h"
#include "studio/scene/scene.h"
#include "studio/scene/subject/subject.h"

#include <string.h>

static fly_result complete_shapes(fly_model *model, fly_error *error)
{
    for (guint s = 0; s < model->shapes->len; s++) {
        fly_shape *shape = FLY_AT(model->shapes, fly_shape, s);
        fly_shape_drop_unused(shape);
        if (shape->triangle_count == 0 && shape->vertex_count > 0) {
            if (fly_check_limit((double)shape->vertex_count, FLY_MAX_ATOMS, "points", error) != FLY_OK) {
                return FLY_ERROR_FILE;
            }
            fly_shape_complete_cloud(shape);
        }
    }
    return FLY_OK;
}

static void list_names(fly_scene *scene)
{
    const fly_model *model = &scene->model;
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autofree bool *draws = g_new0(bool, model->nodes->len);
    for (guint n = model->nodes->len; n-- > 0;) {
        const fly_node *node = FLY_AT(model->nodes, fly_node, n);
        draws[n] |= node->shape_count > 0;
        if (node->parent != FLY_NONE) {
            draws[node->parent] |= draws[n];
        }
    }
    for (guint n = 0; n < model->nodes->len; n++) {
        const char *name = FLY_AT(model->nodes, fly_node, n)->name;
        if (draws[n] && name && g_hash_table_add(seen, (void *)name)) {
            g_ptr_array_add(scene->names, (void *)name);
        }
    }
    if (model->molecule) {
        fly_molecule_list_names(model->molecule, scene->names);
    }
}

static fly_result complete(fly_scene *scene, fly_error *error)
{
    fly_model *model = &scene->model;
    fly_result result = complete_shapes(model, error);
    if (result != FLY_OK) {
        return result;
    }
    scene->clip = FLY_NONE;
    list_names(scene);
    if (!scene->options.keeps_all && !model->molecule) {
        fly_set_aside_hidden(model);
    }
    if ((scene->options.clip &&
         (result = fly_scene_find_clip(scene, scene->options.clip, &scene->clip, error)) != FLY_OK) ||
        (result = fly_scene_apply_overrides(scene, error)) != FLY_OK) {
        return result;
    }
    scene->facts.names = (const char *const *)scene->names->pdata;
    scene->facts.files = (const char *const *)model->files->pdata;
    scene->facts.clips = (const fly_clip_facts *)model->clips->data;
    scene->facts.clip_count = model->clips->len;
    scene->facts.clip = scene->clip == FLY_NONE ? NULL : &scene->facts.clips[scene->clip];
    scene->facts.iso_level = model->iso_level;
    memcpy(scene->facts.value_range, model->value_range, sizeof model->value_range);
    scene->facts.labels = (const fly_label_facts *)model->labels->data;
    scene->facts.label_count = model->labels->len;
    scene->facts.assemblies = (const char *const *)model->assemblies->pdata;
    scene->facts.variants = (const char *const *)model->variants->pdata;
    result = fly_scene_pose(scene, scene->options.time, error);
    fly_model_complete_notes(model);
    scene->facts.notes = (const char *const *)model->notes->pdata;
    return result;
}

fly_scene *fly_scene_load(const char *path, const fly_scene_options *options, fly_error *error)
{
    return fly_scene_make(path, NULL, NULL, options, error);
}

fly_scene *fly_scene_make(const char *path, void (*build)(fly_scene *scene, const void *user), const void *user,
                          const fly_scene_options *options, fly_error *error)
{
    fly_scene *scene = g_new(fly_scene, 1);
    *scene = (fly_scene){
        .is_as_given = build != NULL,
        .meshes = g_array_new(FALSE, FALSE, sizeof(fly_mesh)),
        .parts = g_array_new(FALSE, FALSE, sizeof(fly_part)),
        .spheres = g_array_new(FALSE, FALSE, sizeof(fly_sphere)),
        .sphere_colors = g_array_new(FALSE, FALSE, sizeof(fly_vec3)),
        .sphere_normals = g_array_new(FALSE, TRUE, sizeof(fly_vec3)),
        .sphere_is_scenery = g_array_new(FALSE, FALSE, sizeof(bool)),
        .cameras = g_array_new(FALSE, FALSE, sizeof(fly_camera)),
        .posed_arrays = g_ptr_array_new_with_free_func(g_free),
        .names = g_ptr_array_new_null_terminated(1, NULL, TRUE),
    };
    if (options) {
        scene->options = *options;
    }
    fly_model_init(&scene->model, &scene->options);
    fly_result result = path    ? fly_read_model(path, &scene->model, error)
                        : build ? FLY_OK
                                : fly_generate_model(&scene->model, error);
    if (result == FLY_OK && build) {
        build(scene, user);
    }
    if (result != FLY_OK || complete(scene, error) != FLY_OK) {
        fly_error_prefix(error, "%s", path ? path : "the built-in subject");
        fly_scene_destroy(scene);
        return NULL;
    }
    return scene;
}

void fly_scene_destroy(fly_scene *scene)
{
    if (!scene) {
        return;
    }
    GArray *arrays[] = {scene->meshes,        scene->parts,          scene->spheres,
                        scene->sphere_colors, scene->sphere_normals, scene->sphere_is_scenery,
                        scene->cameras};
    for (size_t i = 0; i < FLY_COUNT(arrays); i++) {
        g_array_unref(arrays[i]);
    }
    g_ptr_array_unref(scene->posed_arrays);
    g_ptr_array_unref(scene->names);
    fly_rig_destroy(scene->lights);
    g_free(scene->lamps);
    fly_model_clear(&scene->model);
    g_free(scene);
}
