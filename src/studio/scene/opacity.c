/* The option that turns parts of a model into veils. */
#include "studio/scene/model/spatial_hash.h"
#include "studio/scene/model/sphere_mesh.h"
#include "studio/scene/model/veil.h"
#include "studio/scene/molecule/frames.h"
#include "studio/scene/scene.h"

#define ATOM_REACH 4.0f /* angstroms, from a surface or a ribbon to its nearest atom */

static fly_result parse(const char *text, float *opacity, fly_error *error)
{
    const char *equals = strrchr(text, '='), *value = equals ? equals + 1 : text;
    char *end;
    const double number = g_ascii_strtod(value, &end);
    if (end == value || *end || !(number > 0 && number <= 1)) {
        return fly_fail(error, FLY_ERROR_ARGUMENT, "an opacity is a number above 0 and up to 1, not \"%s\"", value);
    }
    *opacity = (float)number;
    return FLY_OK;
}

fly_result fly_opacity_check(const char *text, fly_error *error)
{
    return parse(text, &(float){0}, error);
}

/* The renderers' spheres are always opaque. */
static fly_result tessellate(fly_shape *shape, fly_error *error)
{
    enum { MOST_SPHERES = 500000 };
    if (fly_check_limit((double)shape->vertex_count, MOST_SPHERES, "atoms or points that are not opaque", error) !=
        FLY_OK) {
        return FLY_ERROR_FILE;
    }
    uint32_t rings;
    fly_shape mesh = fly_sphere_mesh_create(shape->vertex_count, &rings);
    for (size_t v = 0; v < shape->vertex_count; v++) {
        fly_sphere_mesh_add(&mesh, rings, (fly_sphere){shape->positions[v], shape->radii[v]},
                            shape->colors ? fly_load3(shape->colors[v]) : fly_splat(1.0f), fly_v3(0.0f, 0.0f, 1.0f),
                            1.0f);
    }
    mesh.material = shape->material;
    fly_shape_clear(shape);
    *shape = mesh;
    return FLY_OK;
}

static fly_result set_opacity(fly_model *model, fly_shape *shape, float opacity, fly_error *error)
{
    if (shape->triangle_count == 0 && shape->vertex_count > 0 && opacity < 1.0f && tessellate(shape, error) != FLY_OK) {
        return FLY_ERROR_FILE;
    }
    fly_shape_set_opacity(shape, model, opacity);
    return FLY_OK;
}

static bool is_near_selected(const fly_spatial_hash *atoms, const bool *selected, fly_vec3 place)
{
    struct fly_neighbour near[64];
    const size_t count = fly_spatial_hash_find(atoms, place, near, FLY_COUNT(near));
    size_t nearest = 0;
    for (size_t i = 1; i < count; i++) {
        nearest = fly_distance(near[i].position, place) < fly_distance(near[nearest].position, place) ? i : nearest;
    }
    return count > 0 && selected[near[nearest].number];
}

/* Takes out of a shape the triangles, or spheres, whose nearest atom is selected. */
static fly_shape take_selected(fly_shape *shape, const fly_spatial_hash *atoms, const bool *selected)
{
    fly_shape parts[2] = {{0}};
    const bool is_mesh = shape->triangle_count > 0;
    const size_t count = is_mesh ? shape->triangle_count : shape->vertex_count;
    g_autofree uint32_t *groups = g_new(uint32_t, count), *sources = g_new(uint32_t, count);
    for (size_t i = 0; i < count; i++) {
        groups[i] = is_near_selected(atoms, selected, shape->positions[is_mesh ? shape->indices[3 * i] : i]);
    }
    if (is_mesh) {
        fly_shape_partition(shape, groups, parts, 2);
    }
    for (uint32_t group = 0; !is_mesh && group < 2; group++) {
        size_t taken = 0;
        for (uint32_t v = 0; v < count; v++) {
            sources[taken] = v;
            taken += groups[v] == group;
        }
        parts[group] = fly_shape_copy_vertices(shape, sources, taken);
    }
    fly_shape_clear(shape);
    *shape = parts[0];
    return parts[1];
}

static fly_result veil_atoms(fly_model *model, const char *name, float opacity, float time, fly_error *error)
{
    const fly_conformation *frame = fly_molecule_frame_at(model->molecule, time);
    const fly_atom *atoms = FLY_AT(model->molecule->atoms, fly_atom, frame->first_atom);
    g_autofree bool *selected = g_new0(bool, frame->atom_count);
    g_autofree fly_vec3 *places = g_new(fly_vec3, frame->atom_count);
    fly_result result = fly_molecule_select(model->molecule, atoms, frame->atom_count, name, selected, error);
    for (guint i = 0; i < frame->atom_count; i++) {
        places[i] = atoms[i].position;
    }
    g_auto(fly_spatial_hash) grid;
    fly_spatial_hash_init(&grid, places, frame->atom_count, ATOM_REACH);
    for (guint n = 0, count = model->nodes->len; result == FLY_OK && n < count; n++) {
        const fly_node node = *FLY_AT(model->nodes, fly_node, n);
        for (guint s = node.first_shape; result == FLY_OK && s < node.first_shape + node.shape_count; s++) {
            fly_shape taken = take_selected(FLY_AT(model->shapes, fly_shape, s), &grid, selected);
            result = set_opacity(model, &taken, opacity, error);
            fly_model_add_child(model, n, g_array_append_val(model->shapes, taken)->len - 1);
        }
    }
    return result;
}

static fly_result apply(fly_scene *scene, const char *assignment, float time, fly_error *error)
{
    fly_model *model = &scene->model;
    const char *equals = strrchr(assignment, '=');
    g_autofree char *name = equals ? g_strndup(assignment, (gsize)(equals - assignment)) : NULL;
    float opacity;
    fly_result result = parse(assignment, &opacity, error);
    const bool veils_alone = !name && fly_model_has_veil(model);
    bool is_found = !name;
    for (guint n = 0; result == FLY_OK && n < model->nodes->len; n++) {
        const fly_node *node = FLY_AT(model->nodes, fly_node, n);
        const bool is_named = !name || fly_node_is_named(model, n, (const char *const[]){name, NULL});
        is_found |= is_named;
        for (guint s = 0; result == FLY_OK && is_named && s < node->shape_count; s++) {
            fly_shape *shape = FLY_AT(model->shapes, fly_shape, node->first_shape + s);
            if (!veils_alone || FLY_AT(model->materials, fly_model_material, shape->material)->is_veil) {
                result = set_opacity(model, shape, opacity, error);
            }
        }
    }
    if (result != FLY_OK || is_found) {
        return result;
    }
    if (model->molecule) {
        return veil_atoms(model, name, opacity, time, error);
    }
    fly_find_name((const char *const *)scene->names->pdata, name, "object", error);
    return FLY_ERROR_ARGUMENT;
}

fly_result fly_scene_apply_opacities(fly_scene *scene, float time, fly_error *error)
{
    const fly_molecule *molecule = scene->model.molecule;
    fly_result result = molecule && molecule->is_veiled ? apply(scene, "surface=0.25", time, error) : FLY_OK;
    for (const char *const *given = scene->options.opacities; result == FLY_OK && given && *given; given++) {
        result = apply(scene, *given, time, error);
    }
    return result;
}
