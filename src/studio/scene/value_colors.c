#include "studio/scene/value_colors.h"

#include "core/surface/mesh.h"
#include "studio/scene/model/color_scale.h"

#include <string.h>

static bool is_position_choice(const char *choice)
{
    return choice && (fly_choice_is(choice, "height") || fly_choice_is(choice, "radius"));
}

const char *fly_field_named(const fly_model *model, const char *choice)
{
    for (guint f = 0; choice && f < model->fields->len; f++) {
        if (fly_choice_is(choice, model->fields->pdata[f])) {
            return model->fields->pdata[f];
        }
    }
    return NULL;
}

bool fly_is_value_choice(const fly_model *model, const char *choice)
{
    return fly_field_named(model, choice) || is_position_choice(choice);
}

static const char *choice_of(const fly_model *model, const fly_shape *shape)
{
    return FLY_AT(model->materials, fly_model_material, shape->material)->colored_by;
}

fly_result fly_model_unshare_shapes(fly_model *model, fly_error *error)
{
    g_autofree guint *uses = fly_model_count_uses(model);
    double vertex_count = 0;
    for (guint s = 0; s < model->shapes->len; s++) {
        vertex_count += uses[s] > 1 ? (uses[s] - 1.0) * (double)FLY_AT(model->shapes, fly_shape, s)->vertex_count : 0;
    }
    if (fly_check_limit(vertex_count, 2e7, "vertices of instances to colour", error) != FLY_OK) {
        return FLY_ERROR_FILE;
    }
    for (guint n = 0; n < model->nodes->len; n++) {
        fly_node *node = FLY_AT(model->nodes, fly_node, n);
        const guint first = node->first_shape;
        if (node->shape_count == 0 || uses[first]-- <= 1) {
            continue;
        }
        node->first_shape = model->shapes->len;
        for (guint s = first; s < first + node->shape_count; s++) {
            const fly_shape *shape = FLY_AT(model->shapes, fly_shape, s);
            g_autofree uint32_t *sources = g_new(uint32_t, shape->vertex_count);
            for (uint32_t v = 0; v < shape->vertex_count; v++) {
                sources[v] = v;
            }
            fly_shape copy = fly_shape_copy_vertices(shape, sources, shape->vertex_count);
            copy.triangle_count = shape->triangle_count;
            copy.indices = g_memdup2(shape->indices, 3 * shape->triangle_count * sizeof *shape->indices);
            g_array_append_val(model->shapes, copy);
        }
    }
    return FLY_OK;
}

/* Other maps need the shape's own texture coordinates. */
static bool has_other_maps(const fly_model_material *material)
{
    bool has_any = false;
    for (int slot = FLY_COLOR_MAP + 1; slot < FLY_MAP_COUNT; slot++) {
        has_any |= material->maps[slot].texture != NULL;
    }
    return has_any;
}

static void apply_scale(fly_model *model, const fly_color_scale *scale)
{
    fly_map map = fly_map_of(fly_color_scale_texture(scale));
    map.wrap[0] = map.wrap[1] = FLY_CLAMP;
    g_ptr_array_add(model->textures, (void *)map.texture);
    for (guint s = 0; s < model->shapes->len; s++) {
        fly_shape *shape = FLY_AT(model->shapes, fly_shape, s);
        fly_model_material *material = FLY_AT(model->materials, fly_model_material, shape->material);
        if (g_strcmp0(material->colored_by, scale->choice) != 0) {
            continue;
        }
        if (shape->triangle_count > 0 && !has_other_maps(material)) {
            material->maps[FLY_COLOR_MAP] = map;
            shape->uvs[0] = g_realloc_n(shape->uvs[0], shape->vertex_count, sizeof *shape->uvs[0]);
            for (size_t v = 0; v < shape->vertex_count; v++) {
                fly_color_scale_uv(scale, shape->values ? shape->values[v] : NAN, shape->uvs[0][v]);
            }
        } else if (shape->values) {
            shape->colors = g_realloc_n(shape->colors, shape->vertex_count, sizeof *shape->colors);
            for (size_t v = 0; v < shape->vertex_count; v++) {
                fly_shape_set_color(shape, v, fly_color_scale_at(scale, shape->values[v]));
            }
        }
        g_clear_pointer(&shape->values, g_free);
    }
}

/* All shapes with one choice share a scale. Their values are used up. */
static fly_result paint(fly_model *model, const char *choice, fly_error *error)
{
    g_autoptr(GArray) values = g_array_new(FALSE, FALSE, sizeof(float));
    for (guint s = 0; s < model->shapes->len; s++) {
        fly_shape *shape = FLY_AT(model->shapes, fly_shape, s);
        if (shape->values && g_strcmp0(choice_of(model, shape), choice) == 0) {
            g_array_append_vals(values, shape->values, (guint)shape->vertex_count);
        }
    }
    const char *field = fly_field_named(model, choice);
    const bool is_radius = !field && fly_choice_is(choice, "radius");
    fly_color_scale scale = {choice,
                             field       ? field
                             : is_radius ? "Radius"
                                         : "Height",
                             .palette = is_radius ? FLY_RAINBOW : FLY_VIRIDIS};
    fly_result result = fly_color_scale_fit(&scale, (const float *)values->data, values->len, false, error);
    if (result == FLY_OK && field && fly_color_scale_is_signed(&scale)) {
        result = fly_color_scale_fit(&scale, (const float *)values->data, values->len, true, error);
        scale.palette = scale.low == -scale.high ? FLY_BLUE_WHITE_RED : scale.palette;
    }
    scale = *fly_keep_scale(model->scales, &scale);
    if (result == FLY_OK) {
        apply_scale(model, &scale);
    }
    return result;
}

static fly_result paint_all(fly_model *model, fly_error *error)
{
    fly_result result = FLY_OK;
    for (guint s = 0; result == FLY_OK && s < model->shapes->len; s++) {
        const fly_shape *shape = FLY_AT(model->shapes, fly_shape, s);
        result = shape->values ? paint(model, choice_of(model, shape), error) : FLY_OK;
    }
    return result;
}

fly_result fly_model_color_by_fields(fly_model *model, fly_error *error)
{
    for (guint s = 0; s < model->shapes->len; s++) {
        fly_shape *shape = FLY_AT(model->shapes, fly_shape, s);
        if (!fly_field_named(model, choice_of(model, shape))) {
            g_clear_pointer(&shape->values, g_free);
        }
    }
    return paint_all(model, error);
}

/* In the file's units: from the middle of what is framed, or above its lowest point. */
static float measure(const fly_scene *scene, bool is_radius, fly_vec3 place)
{
    return (float)scene->facts.unit * (is_radius ? fly_length(place) : place.y + fly_scene_half_size(scene).y);
}

/* Gives the shape room for values if it is to be coloured by position, and says by which. */
static bool wants_values(const fly_model *model, const fly_node *node, fly_shape *shape, bool *is_radius)
{
    const char *choice = choice_of(model, shape);
    if (node->role != FLY_ROLE_SUBJECT || !is_position_choice(choice) || fly_field_named(model, choice)) {
        return false;
    }
    shape->values = g_renew(float, shape->values, shape->vertex_count);
    *is_radius = fly_choice_is(choice, "radius");
    return true;
}

/* Calls `visit` for each cloud of points, with the number of its first sphere. */
static void for_each_cloud(fly_scene *scene, void (*visit)(fly_scene *, const fly_node *, fly_shape *, guint))
{
    guint first = 0;
    for (guint n = 0; n < scene->model.nodes->len; n++) {
        const fly_node *node = FLY_AT(scene->model.nodes, fly_node, n);
        for (guint s = node->first_shape; s < node->first_shape + node->shape_count; s++) {
            fly_shape *shape = FLY_AT(scene->model.shapes, fly_shape, s);
            if (shape->triangle_count == 0 && shape->vertex_count > 0) {
                visit(scene, node, shape, first);
                first += (guint)shape->vertex_count;
            }
        }
    }
}

static void measure_cloud(fly_scene *scene, const fly_node *node, fly_shape *shape, guint first)
{
    bool is_radius = false;
    for (size_t v = wants_values(&scene->model, node, shape, &is_radius) ? shape->vertex_count : 0; v-- > 0;) {
        shape->values[v] = measure(scene, is_radius, FLY_AT(scene->spheres, fly_sphere, first + v)->center);
    }
}

static void recolor_cloud(fly_scene *scene, const fly_node *node, fly_shape *shape, guint first)
{
    (void)node;
    for (size_t v = 0; shape->colors && choice_of(&scene->model, shape) && v < shape->vertex_count; v++) {
        *FLY_AT(scene->sphere_colors, fly_vec3, first + v) = fly_load3(shape->colors[v]);
    }
}

fly_result fly_scene_color_by_position(fly_scene *scene, fly_error *error)
{
    fly_model *model = &scene->model;
    for (guint m = 0; m < scene->meshes->len; m++) {
        const fly_part *part = FLY_AT(scene->parts, fly_part, m);
        fly_shape *shape = (fly_shape *)part->shape;
        bool is_radius = false;
        const bool is_wanted = wants_values(model, FLY_AT(model->nodes, fly_node, part->node), shape, &is_radius);
        for (size_t v = 0; is_wanted && v < shape->vertex_count; v++) {
            shape->values[v] = measure(scene, is_radius, fly_mesh_vertex(FLY_AT(scene->meshes, fly_mesh, m), v));
        }
    }
    for_each_cloud(scene, measure_cloud);
    const fly_result result = paint_all(model, error);
    for_each_cloud(scene, recolor_cloud);
    return result;
}
