/* The options that hide, recolour or retexture a model's meshes. */
#include "studio/scene/scene.h"

#include "studio/scene/model/normals.h"
#include "studio/scene/value_colors.h"

#include <string.h>

static fly_result check_names(const fly_scene *scene, const char *const *names, fly_error *error)
{
    for (; names && *names; names++) {
        if (fly_find_name((const char *const *)scene->names->pdata, *names, "object", error) < 0) {
            return FLY_ERROR_ARGUMENT;
        }
    }
    return FLY_OK;
}

static fly_result parse_color(const fly_model *model, const char *text, fly_vec3 *color, fly_error *error)
{
    fly_error cause;
    if (fly_color_parse(text, color, &cause) == FLY_OK) {
        return FLY_OK;
    }
    g_autofree char *fields = g_strjoinv(", ", (char **)model->fields->pdata);
    return fly_fail(error, FLY_ERROR_ARGUMENT, "%s (or colour by %s%sheight, radius)", cause.message, fields,
                    *fields ? ", " : "");
}

static fly_result recolor(fly_scene *scene, const char *assignment, fly_error *error)
{
    fly_model *model = &scene->model;
    const char *equals = strrchr(assignment, '=');
    g_autofree char *name = equals ? g_strndup(assignment, (gsize)(equals - assignment)) : NULL;
    const char *const names[] = {name, NULL};
    const char *choice = equals ? equals + 1 : assignment;
    const bool by_value = fly_is_value_choice(model, choice);
    fly_vec3 color = fly_splat(1.0f);
    if (check_names(scene, names, error) != FLY_OK ||
        (by_value ? fly_model_unshare_shapes(model, error) : parse_color(model, choice, &color, error)) != FLY_OK) {
        return FLY_ERROR_ARGUMENT;
    }
    for (guint n = 0; n < model->nodes->len; n++) {
        const fly_node *node = FLY_AT(model->nodes, fly_node, n);
        for (guint s = 0; s < node->shape_count && (!name || fly_node_is_named(model, n, names)); s++) {
            fly_shape *shape = FLY_AT(model->shapes, fly_shape, node->first_shape + s);
            fly_model_material material = *FLY_AT(model->materials, fly_model_material, shape->material);
            material.factors.color = color;
            material.colored_by = by_value ? choice : NULL;
            material.maps[FLY_COLOR_MAP].texture = NULL;
            shape->material = fly_model_add_material(model, material);
            g_clear_pointer(&shape->colors, g_free);
        }
    }
    return FLY_OK;
}

static fly_vec3 color_at(const fly_texture *texture, const float uv[2], bool flipped, float footprint)
{
    float rgba[4];
    fly_texture_sample(texture, (fly_wrap[]){FLY_REPEAT, FLY_REPEAT}, (float[]){uv[0], flipped ? 1.0f - uv[1] : uv[1]},
                       footprint * footprint, rgba);
    return fly_load3(rgba);
}

/* A loose picture does not say which way its rows run, and tools disagree. The right way round, it has one colour on
 * both sides of the mesh's seams, and its detail lies where the vertices crowd. */
static bool is_upside_down(const fly_model *model, const fly_texture *texture)
{
    double mismatch[2] = {1e-9, 1e-9}, detail[2] = {1e-9, 1e-9};
    for (guint s = 0; s < model->shapes->len; s++) {
        const fly_shape *shape = FLY_AT(model->shapes, fly_shape, s);
        g_autofree uint32_t *remap = shape->uvs[0] ? fly_shape_position_remap(shape) : NULL;
        for (size_t v = 0; remap && v < shape->vertex_count; v += 1 + shape->vertex_count / 50000) {
            for (int flipped = 0; flipped < 2; flipped++) {
                fly_vec3 color = color_at(texture, shape->uvs[0][v], flipped, 0.004f);
                mismatch[flipped] +=
                    fly_length(fly_sub(color, color_at(texture, shape->uvs[0][remap[v]], flipped, 0.004f)));
                detail[flipped] += remap[v] == v
                                       ? fly_length(fly_sub(color, color_at(texture, shape->uvs[0][v], flipped, 0.05f)))
                                       : 0.0f;
            }
        }
    }
    return detail[1] * detail[1] / mismatch[1] > 1.4 * detail[0] * detail[0] / mismatch[0];
}

/* Both maps go the way that the first one given does. */
static fly_result apply_loose_map(fly_model *model, const char *path, fly_map_slot slot, fly_map *layout,
                                  fly_error *error)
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
    if (!layout->texture && is_upside_down(model, texture)) {
        layout->transform[1][1] = -1.0f;
        layout->transform[1][2] = 1.0f;
    }
    layout->texture = texture;
    for (guint f = 0; f < model->materials->len; f++) {
        fly_model_material *material = FLY_AT(model->materials, fly_model_material, f);
        material->maps[slot] = *layout;
        material->factors.color = slot == FLY_COLOR_MAP ? fly_splat(1.0f) : material->factors.color;
    }
    return FLY_OK;
}

/* Cut-outs keep their holes, since those are shape. */
static void make_clay(fly_model *model)
{
    for (guint f = 0; f < model->materials->len; f++) {
        fly_model_material *material = FLY_AT(model->materials, fly_model_material, f);
        material->factors = fly_clay();
        material->occlusion_strength = 0.0f;
        material->alpha_mode =
            material->alpha_mode == FLY_MASKED || material->is_veil ? material->alpha_mode : FLY_OPAQUE;
    }
}

fly_result fly_scene_apply_overrides(fly_scene *scene, fly_error *error)
{
    fly_model *model = &scene->model;
    const fly_scene_options *options = &scene->options;
    fly_map layout = fly_map_of(NULL);
    if (apply_loose_map(model, options->base_color_texture, FLY_COLOR_MAP, &layout, error) != FLY_OK ||
        apply_loose_map(model, options->normal_texture, FLY_NORMAL_MAP, &layout, error) != FLY_OK) {
        return FLY_ERROR_FILE;
    }
    if ((options->iso_level || options->levels) && isnan(model->iso_level)) {
        fly_model_warn(model, "the iso-level is not used: this is not a volume");
    }
    if (options->variant && model->variants->len == 0) {
        fly_model_warn(model, "the variant is not used: this model has none");
    }
    if (!model->molecule) {
        if (options->representations || options->assembly) {
            fly_model_warn(model, "representations and assemblies are not used: this is not a molecule");
        }
        if (options->molecule) {
            fly_model_warn(model, "the choice of molecule is not used: this is not a molecule");
        }
        fly_result result = check_names(scene, options->focus, error);
        result = result == FLY_OK ? check_names(scene, options->hide, error) : result;
        for (const char *const *color = options->colors; result == FLY_OK && color && *color; color++) {
            result = recolor(scene, *color, error);
        }
        if (result != FLY_OK || (result = fly_model_color_by_fields(model, error)) != FLY_OK) {
            return result;
        }
        for (guint n = 0; n < model->nodes->len; n++) {
            fly_node *node = FLY_AT(model->nodes, fly_node, n);
            node->shape_count *= !fly_node_is_named(model, n, options->hide);
            node->is_scenery =
                options->focus && options->within == 0.0f && !fly_node_is_named(model, n, options->focus);
        }
    }
    if (options->clay) {
        make_clay(model);
    }
    return FLY_OK;
}
