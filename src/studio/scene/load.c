/* Reads a model, applies the options to it, and poses it for the first time. */
#include "studio/scene/formats/formats.h"
#include "studio/scene/members.h"
#include "studio/scene/model/point_cloud.h"
#include "studio/scene/model/units.h"
#include "studio/scene/molecule/molecule.h"
#include "studio/scene/scene.h"
#include "studio/scene/subject/subject.h"
#include "studio/scene/volume/contours.h"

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
            if (!shape->is_solid) {
                fly_shape_complete_cloud(shape);
            }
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

fly_result fly_scene_list_contents(fly_scene *scene, fly_error *error)
{
    list_names(scene);
    return complete_shapes(&scene->model, error);
}

/* A molecule takes its options each time that it is drawn. */
fly_result fly_scene_apply_options(fly_scene *scene, fly_error *error)
{
    if (!scene->options.keeps_all && !scene->model.molecule) {
        fly_set_aside_hidden(&scene->model);
    }
    const fly_result result = fly_scene_apply_overrides(scene, error);
    return result == FLY_OK && !scene->model.molecule ? fly_scene_apply_opacities(scene, 0.0f, error) : result;
}

fly_result fly_scene_draw_molecules(fly_scene *scene, float time, fly_error *error)
{
    if (scene->members) {
        return fly_scene_draw_members(scene, time, error);
    }
    const fly_result result = fly_molecule_draw(&scene->model, time, error);
    if (!scene->is_placed && (fly_length(scene->options.up) == 0.0f || scene->model.focus_radius > 0)) {
        scene->favoured_back = scene->model.molecule->view_back;
        scene->favoured_up = scene->model.molecule->view_up;
    }
    return result == FLY_OK ? fly_scene_apply_opacities(scene, time, error) : result;
}

fly_result fly_scene_options_check(const fly_scene_options *options, fly_error *error)
{
    if (options->units && !fly_unit_parse(options->units, &(double){0}, error)) {
        return FLY_ERROR_ARGUMENT;
    }
    fly_result result = options->cut ? fly_cut_check(options->cut, error) : FLY_OK;
    for (const char *const *text = options->opacities; result == FLY_OK && text && *text; text++) {
        result = fly_opacity_check(*text, error);
    }
    for (const char *const *text = options->levels; result == FLY_OK && text && *text; text++) {
        result = fly_level_check(strchr(*text, '=') ? strrchr(*text, '=') + 1 : *text, error);
    }
    return result;
}

static fly_result read_alone(fly_scene *scene, const char *path, void (*build)(fly_scene *scene, const void *user),
                             const void *user, fly_error *error)
{
    fly_member self = {scene, path ? path : "", .is_volume = path && fly_is_volume_file(path)};
    const char *const *levels = scene->options.levels;
    scene->options.levels = fly_levels_for(scene, &self);
    fly_result result = path    ? fly_read_model(path, &scene->model, error)
                        : build ? FLY_OK
                                : fly_generate_model(&scene->model, error);
    if (result == FLY_OK && build) {
        build(scene, user);
    }
    scene->options.levels = levels;
    result = result == FLY_OK ? fly_scene_list_contents(scene, error) : result;
    if (result == FLY_OK && (self.is_volume || (scene->options.cut && strchr(scene->options.cut, '=')))) {
        result = fly_share_options(scene, &self, 1, error);
    }
    return result == FLY_OK ? fly_scene_apply_options(scene, error) : result;
}

static fly_result complete(fly_scene *scene, fly_error *error)
{
    fly_model *model = &scene->model;
    fly_result result =
        scene->options.clip ? fly_scene_find_clip(scene, scene->options.clip, &scene->clip, error) : FLY_OK;
    if (result != FLY_OK) {
        return result;
    }
    scene->facts.names = (const char *const *)scene->names->pdata;
    scene->facts.files = (const char *const *)model->files->pdata;
    scene->facts.clips = (const fly_clip_facts *)model->clips->data;
    scene->facts.clip_count = model->clips->len;
    scene->facts.clip = scene->clip == FLY_NONE ? NULL : &scene->facts.clips[scene->clip];
    fly_scene_find_length_unit(scene);
    scene->facts.iso_level = model->iso_level;
    memcpy(scene->facts.value_range, model->value_range, sizeof model->value_range);
    scene->facts.labels = (const fly_label_facts *)model->labels->data;
    scene->facts.label_count = model->labels->len;
    scene->facts.assemblies = (const char *const *)model->assemblies->pdata;
    scene->facts.variants = (const char *const *)model->variants->pdata;
    result = fly_scene_pose(scene, scene->options.time, error);
    fly_model_complete_notes(model);
    scene->facts.fields = (const char *const *)model->fields->pdata;
    scene->facts.scale_count = model->scales->len;
    scene->facts.notes = (const char *const *)model->notes->pdata;
    return result;
}

fly_scene *fly_scene_load(const char *path, const fly_scene_options *options, fly_error *error)
{
    return fly_scene_make(path, NULL, NULL, options, error);
}

static void free_shape(void *shape)
{
    fly_shape_clear(shape);
    g_free(shape);
}

fly_scene *fly_scene_create(const fly_scene_options *options)
{
    fly_scene *scene = g_new(fly_scene, 1);
    *scene = (fly_scene){
        .clip = FLY_NONE,
        .lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref),
        .cut_offset = NAN,
        .cut_shapes = g_ptr_array_new_with_free_func(free_shape),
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
    return scene;
}

fly_scene *fly_scene_make(const char *path, void (*build)(fly_scene *scene, const void *user), const void *user,
                          const fly_scene_options *options, fly_error *error)
{
    fly_scene *scene = fly_scene_create(options);
    scene->is_as_given = build != NULL;
    fly_result result = fly_scene_options_check(&scene->options, error);
    if (result == FLY_OK) {
        result = path && !build && (scene->options.others || fly_is_cube_file(path))
                     ? fly_scene_read_members(scene, path, error)
                     : read_alone(scene, path, build, user, error);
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
    g_ptr_array_unref(scene->cut_shapes);
    g_ptr_array_unref(scene->lists);
    g_clear_pointer(&scene->members, g_array_unref);
    g_free(scene);
}
