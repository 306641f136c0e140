/* The options that hide, recolour or retexture a model's meshes. */
#include "scene/scene.h"

#include "scene/formats/formats.h"

#include <string.h>

bool fly_node_is_named(const fly_model *model, guint node, const char *const *names)
{
    for (int n = (int)node; names && *names && n != FLY_NONE; n = FLY_AT(model->nodes, fly_node, n)->parent) {
        const char *name = FLY_AT(model->nodes, fly_node, n)->name;
        if (name && g_strv_contains(names, name)) {
            return true;
        }
    }
    return false;
}

static fly_result check_names(const fly_scene *scene, const char *const *names, fly_error *error)
{
    for (; names && *names; names++) {
        if (fly_find_name((const char *const *)scene->names->pdata, *names, "object", error) < 0) {
            return FLY_ERROR_ARGUMENT;
        }
    }
    return FLY_OK;
}

static fly_result recolor(fly_scene *scene, const char *assignment, fly_error *error)
{
    fly_model *model = &scene->model;
    const char *equals = strrchr(assignment, '=');
    g_autofree char *name = equals ? g_strndup(assignment, (gsize)(equals - assignment)) : NULL;
    const char *const names[] = {name, NULL};
    fly_vec3 color;
    if (check_names(scene, names, error) != FLY_OK || fly_color_parse(equals ? equals + 1 : assignment, &color, error) != FLY_OK) {
        return FLY_ERROR_ARGUMENT;
    }
    for (guint n = 0; n < model->nodes->len; n++) {
        const fly_node *node = FLY_AT(model->nodes, fly_node, n);
        for (guint s = 0; s < node->shape_count && (!name || fly_node_is_named(model, n, names)); s++) {
            fly_shape *shape = FLY_AT(model->shapes, fly_shape, node->first_shape + s);
            fly_finish finish = *FLY_AT(model->finishes, fly_finish, shape->finish);
            finish.material.color = color;
            finish.maps[FLY_COLOR_MAP].texture = NULL;
            shape->finish = fly_model_add_finish(model, finish);
            g_clear_pointer(&shape->colors, g_free);
        }
    }
    return FLY_OK;
}

static fly_result apply_loose_map(fly_model *model, const char *path, fly_map_slot slot, fly_error *error)
{
    if (!path) {
        return FLY_OK;
    }
    bool has_uvs = false;
    for (guint s = 0; s < model->shapes->len; s++) {
        has_uvs |= FLY_AT(model->shapes, fly_shape, s)->uvs[0] != NULL;
    }
    fly_texture *texture = has_uvs ? fly_texture_read(path, error) : NULL;
    if (!texture) {
        if (!has_uvs) {
            fly_error_set(error, FLY_ERROR_FILE, "the model has no texture coordinates");
        }
        fly_error_prefix(error, "texture %s", path);
        return FLY_ERROR_FILE;
    }
    g_ptr_array_add(model->textures, texture);
    g_ptr_array_add(model->files, g_strdup(path));
    for (guint f = 0; f < model->finishes->len; f++) {
        fly_finish *finish = FLY_AT(model->finishes, fly_finish, f);
        finish->maps[slot] = fly_map_of(texture);
        finish->material.color = slot == FLY_COLOR_MAP ? fly_splat(1.0f) : finish->material.color;
    }
    return FLY_OK;
}

/* Cut-outs keep their holes, since those are shape. */
static void make_clay(fly_model *model)
{
    for (guint f = 0; f < model->finishes->len; f++) {
        fly_finish *finish = FLY_AT(model->finishes, fly_finish, f);
        finish->material = fly_clay();
        finish->transmission = 0.0f;
        finish->alpha_mode = finish->alpha_mode == FLY_MASKED ? FLY_MASKED : FLY_OPAQUE;
    }
}

fly_result fly_scene_dress(fly_scene *scene, fly_error *error)
{
    fly_model *model = &scene->model;
    const fly_scene_options *options = &scene->options;
    if (apply_loose_map(model, options->base_color_texture, FLY_COLOR_MAP, error) != FLY_OK ||
        apply_loose_map(model, options->normal_texture, FLY_NORMAL_MAP, error) != FLY_OK) {
        return FLY_ERROR_FILE;
    }
    if (options->iso_level && isnan(model->iso_level)) {
        fly_model_warn(model, "the iso-level is not used: this is not a volume");
    }
    if (!model->molecule) {
        if (options->representations || options->assembly) {
            fly_model_warn(model, "representations and assemblies are not used: this is not a molecule");
        }
        fly_result result = check_names(scene, options->focus, error);
        result = result == FLY_OK ? check_names(scene, options->hide, error) : result;
        for (const char *const *color = options->colors; result == FLY_OK && color && *color; color++) {
            result = recolor(scene, *color, error);
        }
        if (result != FLY_OK) {
            return result;
        }
        for (guint n = 0; n < model->nodes->len; n++) {
            FLY_AT(model->nodes, fly_node, n)->shape_count *= !fly_node_is_named(model, n, options->hide);
        }
    }
    if (options->clay) {
        make_clay(model);
    }
    return FLY_OK;
}
