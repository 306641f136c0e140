/* Flattens a model at one moment into the world's meshes, spheres, cameras and lights. */
#include "studio/scene/cut.h"
#include "studio/scene/model/animate.h"
#include "studio/scene/model/deform.h"
#include "studio/scene/molecule/molecule.h"
#include "studio/scene/scene.h"
#include "studio/scene/subject/subject.h"
#include "studio/scene/value_colors.h"
#include "studio/scene/world.h"

#include <string.h>

typedef struct pose_state {
    fly_scene *scene;
    const fly_model *model;
    fly_affine *placed;
    guint *uses; /* of each shape */
    fly_box all, framed, focus;
    bool has_scenery;
} pose_state;

static double scale_of(const fly_affine *a)
{
    return hypot(hypot(a->m[0][0], a->m[1][0]), a->m[2][0]);
}

static fly_result count(fly_scene *scene, fly_error *error)
{
    const fly_model *model = &scene->model;
    double triangles = 0, vertices = 0, spheres = 0;
    for (guint n = 0; n < model->nodes->len; n++) {
        const fly_node *node = FLY_AT(model->nodes, fly_node, n);
        for (guint s = node->first_shape; s < node->first_shape + node->shape_count; s++) {
            const fly_shape *shape = FLY_AT(model->shapes, fly_shape, s);
            triangles += (double)shape->triangle_count;
            *(shape->triangle_count > 0 ? &vertices : &spheres) += (double)shape->vertex_count;
        }
        if (fly_check_limit(triangles, FLY_MAX_TRIANGLES, "or more triangles", error) != FLY_OK ||
            fly_check_limit(vertices, FLY_MAX_VERTICES, "or more vertices", error) != FLY_OK ||
            fly_check_limit(spheres, FLY_MAX_ATOMS, "or more points", error) != FLY_OK) {
            return FLY_ERROR_FILE;
        }
    }
    fly_scene_facts *facts = &scene->facts;
    facts->triangle_count = (size_t)triangles;
    facts->atom_count = model->atom_count;
    facts->point_count = model->molecule ? 0 : (size_t)spheres;
    return triangles + spheres > 0 ? FLY_OK
                                   : fly_bad_file(error, "there is nothing to draw: no triangles, atoms or points");
}

/* Atoms and solid spheres count with their radii, and points without. */
static fly_result measure_node(pose_state *state, guint n, fly_error *error)
{
    const fly_node *node = FLY_AT(state->model->nodes, fly_node, n);
    g_auto(fly_deformer) deformer;
    fly_deformer_init(&deformer, state->model, n, state->placed, &FLY_IDENTITY);
    fly_box box = FLY_EMPTY_BOX;
    for (guint s = node->first_shape; s < node->first_shape + node->shape_count; s++) {
        const fly_shape *shape = FLY_AT(state->model->shapes, fly_shape, s);
        for (size_t v = 0; v < shape->vertex_count; v++) {
            fly_double3 p = fly_deform(&deformer, shape, v, NULL);
            double r = shape->radii && (state->model->molecule || shape->is_solid) ? shape->radii[v] : 0;
            if (!isfinite(p.x + p.y + p.z)) {
                return fly_bad_file(error, "a vertex%s%s is not a finite number (NaN or infinity)",
                                    node->name ? " of " : "", node->name ? node->name : "");
            }
            fly_box_enclose(&box, (fly_box){{p.x - r, p.y - r, p.z - r}, {p.x + r, p.y + r, p.z + r}});
        }
    }
    fly_box_enclose(&state->all, box);
    fly_box_enclose(&state->framed, node->role == FLY_ROLE_SUBJECT ? box : FLY_EMPTY_BOX);
    state->has_scenery |= node->is_scenery && !fly_box_is_empty(box);
    if (node->shape_count > 0 && fly_node_is_named(state->model, n, state->scene->options.focus)) {
        fly_box_enclose(&state->focus, box);
    }
    return FLY_OK;
}

static void add_spheres(fly_scene *scene, const fly_deformer *deformer, const fly_shape *shape, bool is_scenery)
{
    const fly_model_material *material = FLY_AT(scene->model.materials, fly_model_material, shape->material);
    guint first = scene->spheres->len;
    g_array_set_size(scene->spheres, first + (guint)shape->vertex_count);
    g_array_set_size(scene->sphere_colors, scene->spheres->len);
    const bool has_cloud = !scene->model.molecule && (!shape->is_solid || scene->sphere_normals->len > 0);
    g_array_set_size(scene->sphere_normals, has_cloud ? scene->spheres->len : 0);
    g_array_set_size(scene->sphere_is_scenery, scene->spheres->len);
    memset(FLY_AT(scene->sphere_is_scenery, bool, first), is_scenery, shape->vertex_count);
    double scale = scale_of(&deformer->matrix);
    for (size_t v = 0; v < shape->vertex_count; v++) {
        fly_vec3 *normal = shape->normals ? FLY_AT(scene->sphere_normals, fly_vec3, first + v) : NULL;
        fly_vec3 center = fly_to_vec3(fly_deform(deformer, shape, v, normal));
        *FLY_AT(scene->spheres, fly_sphere, first + v) =
            (fly_sphere){center, fly_clampf((float)(shape->radii[v] * scale), 1e-6f, 1.0f)};
        *FLY_AT(scene->sphere_colors, fly_vec3, first + v) =
            shape->colors ? fly_load3(shape->colors[v]) : material->factors.color;
    }
    scene->geometry.sphere_material = scene->options.clay ? fly_clay() : material->factors;
}

/* A shape that is drawn once and never posed again is moved where it lies, to save a copy. Either way there is one
 * spare element, since Embree reads vertices four floats at a time. */
static fly_vec3 *output_array(fly_scene *scene, fly_vec3 **original, size_t count, bool in_place)
{
    if (in_place || !*original) {
        return *original = *original ? g_renew(fly_vec3, *original, count + 1) : NULL;
    }
    g_ptr_array_add(scene->posed_arrays, g_new(fly_vec3, count + 1));
    return scene->posed_arrays->pdata[scene->posed_arrays->len - 1];
}

static void add_mesh(fly_scene *scene, const fly_deformer *deformer, fly_shape *shape, guint node, bool in_place)
{
    fly_part part = {shape, FLY_AT(scene->model.materials, fly_model_material, shape->material), node,
                     fly_affine_determinant(shape->bindings && deformer->joint_count > 0 ? deformer->joints
                                                                                         : &deformer->matrix) < 0};
    fly_vec3 *positions = output_array(scene, &shape->positions, shape->vertex_count, in_place);
    fly_vec3 *normals = output_array(scene, &shape->normals, shape->vertex_count, in_place);
    for (size_t v = 0; v < shape->vertex_count; v++) {
        positions[v] = fly_to_vec3(fly_deform(deformer, shape, v, normals ? &normals[v] : NULL));
    }
    bool is_faint = part.material->alpha_mode == FLY_BLENDED && part.material->alpha < 0.5f;
    fly_mesh mesh = {
        .positions = (const float *)positions,
        .normals = (const float *)normals,
        .vertex_count = shape->vertex_count,
        .indices = shape->indices,
        .triangle_count = shape->triangle_count,
        .material = part.material->factors,
        .see_through = is_faint || part.material->factors.transmission > 0.5f || shape->sides == FLY_HULL,
        .is_scenery = FLY_AT(scene->model.nodes, fly_node, node)->is_scenery,
        .is_lent = scene->clip == FLY_NONE,
    };
    g_array_append_val(scene->meshes, mesh);
    g_array_append_val(scene->parts, part);
    scene->facts.is_textured |=
        part.material->maps[FLY_COLOR_MAP].texture && shape->uvs[0] && !part.material->colored_by;
}

static void add_node(const pose_state *state, guint n)
{
    const fly_node *node = FLY_AT(state->model->nodes, fly_node, n);
    g_auto(fly_deformer) deformer;
    fly_deformer_init(&deformer, state->model, n, state->placed, &state->scene->to_world);
    for (guint s = node->first_shape; s < node->first_shape + node->shape_count; s++) {
        fly_shape *shape = FLY_AT(state->model->shapes, fly_shape, s);
        if (shape->triangle_count > 0) {
            add_mesh(state->scene, &deformer, shape, n, state->uses[s] == 1 && state->scene->clip == FLY_NONE);
        } else if (shape->vertex_count > 0) {
            add_spheres(state->scene, &deformer, shape, node->is_scenery);
        }
    }
}

/* The solver looks past glass. If that is most of what there is, it should look at the glass. */
static void keep_something_solid(fly_scene *scene)
{
    size_t solid = scene->spheres->len;
    for (guint m = 0; m < scene->meshes->len; m++) {
        const fly_mesh *mesh = FLY_AT(scene->meshes, fly_mesh, m);
        solid += mesh->see_through ? 0 : mesh->triangle_count;
    }
    for (guint m = 0; 10 * solid < scene->facts.triangle_count && m < scene->meshes->len; m++) {
        FLY_AT(scene->meshes, fly_mesh, m)->see_through &=
            solid > 0 && FLY_AT(scene->parts, fly_part, m)->material->is_veil;
    }
}

static void add_cameras(const pose_state *state)
{
    for (guint i = 0; i < state->model->cameras->len; i++) {
        const fly_model_camera *given = FLY_AT(state->model->cameras, fly_model_camera, i);
        fly_affine place = fly_affine_times(&state->scene->to_world, &state->placed[given->node]);
        fly_camera camera = {.position = fly_affine_column(&place, 3),
                             .up = fly_unit(fly_affine_column(&place, 1)),
                             .fov_y_degrees = given->fov_y_degrees,
                             .orthographic = given->half_height > 0.0f};
        fly_vec3 back = fly_unit(fly_affine_column(&place, 2));
        float distance = fly_maxf(fly_dot(camera.position, back), 0.3f); /* to the middle of the scene */
        camera.target = fly_along(camera.position, back, -distance);
        if (camera.orthographic) {
            camera.fov_y_degrees =
                2.0f * fly_degrees(atanf(given->half_height / (float)state->scene->facts.unit / distance));
        }
        g_array_append_val(state->scene->cameras, camera);
    }
    state->scene->facts.camera_count = state->scene->cameras->len;
}

static void add_lights(const pose_state *state)
{
    fly_scene *scene = state->scene;
    scene->facts.lights = scene->lights =
        state->model->lights->len > 0 ? fly_rig_create(state->model->lights->len) : NULL;
    scene->facts.lamps = scene->lamps = g_renew(fly_placed_light, scene->lamps, state->model->lights->len);
    for (guint i = 0; scene->lights && i < state->model->lights->len; i++) {
        const fly_model_light *given = FLY_AT(state->model->lights, fly_model_light, i);
        fly_affine place = fly_affine_times(&scene->to_world, &state->placed[given->node]);
        fly_light *light = &scene->lights->lights[i];
        fly_vec3 back = fly_unit(fly_affine_column(&place, 2));
        *light = given->light;
        light->position = light->type == FLY_LIGHT_DIRECTIONAL ? back : fly_affine_column(&place, 3);
        light->target = fly_sub(light->position, back);
        /* A rig's intensities are those at the subject's centre. */
        double distance =
            scene->facts.unit * MAX(fly_length(fly_sub(light->position, scene->geometry.subject.region.center)), 1e-4);
        light->intensity /= light->type == FLY_LIGHT_DIRECTIONAL ? 1.0f : (float)(distance * distance);
        const fly_space world = {scene->geometry.subject.region.center, 1.0f, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
        scene->lamps[i] = fly_light_place_in_world(light, &world, 0.0f);
    }
}

static fly_subject focus_region(const pose_state *state)
{
    bool is_named = !fly_box_is_empty(state->focus);
    fly_double3 center = is_named ? fly_box_middle(state->focus) : state->model->focus_center;
    double radius = is_named ? fly_box_diagonal(state->focus) / 2 : state->model->focus_radius;
    fly_sphere region = {fly_scene_from_file(state->scene, center),
                         (float)((radius + state->scene->options.within) / state->scene->facts.unit)};
    bool is_masked = state->scene->options.within == 0.0f;
    return radius > 0 && (region.radius < 0.95f || (is_masked && state->has_scenery))
               ? (fly_subject){FLY_SUBJECT_PART, region}
               : (fly_subject){0};
}

static void clear_pose(fly_scene *scene)
{
    GArray *arrays[] = {scene->meshes,        scene->parts,          scene->spheres,
                        scene->sphere_colors, scene->sphere_normals, scene->sphere_is_scenery,
                        scene->cameras};
    for (size_t i = 0; i < FLY_COUNT(arrays); i++) {
        g_array_set_size(arrays[i], 0);
    }
    g_ptr_array_set_size(scene->posed_arrays, 0);
    g_ptr_array_set_size(scene->cut_shapes, 0);
    g_clear_pointer(&scene->lights, fly_rig_destroy);
    scene->geometry =
        (fly_geometry){.paint = scene->options.clay ? NULL : fly_scene_evaluate_material, .paint_user = scene};
}

/* The model as it stands, in the file's coordinates. */
static fly_result measure(pose_state *state, fly_scene *scene, fly_error *error)
{
    const fly_model *model = &scene->model;
    *state = (pose_state){
        scene,         model, fly_model_place_nodes(model), fly_model_count_uses(model), FLY_EMPTY_BOX, FLY_EMPTY_BOX,
        FLY_EMPTY_BOX, false};
    fly_result result = FLY_OK;
    for (guint n = 0; result == FLY_OK && n < model->nodes->len; n++) {
        result = measure_node(state, n, error);
    }
    return result;
}

static void pose_state_clear(pose_state *state)
{
    g_free(state->placed);
    g_free(state->uses);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(pose_state, pose_state_clear)

static void flatten(const pose_state *state)
{
    fly_scene *scene = state->scene;
    for (guint n = 0; n < state->model->nodes->len; n++) {
        add_node(state, n);
    }
    fly_box all = state->all;
    fly_box_enclose(&all, scene->strays);
    scene->facts.low = all.low;
    scene->facts.high = all.high;
}

static void publish_geometry(fly_scene *scene)
{
    keep_something_solid(scene);
    scene->geometry.meshes = (const fly_mesh *)scene->meshes->data;
    scene->geometry.mesh_count = scene->meshes->len;
    scene->geometry.spheres = (const fly_sphere *)scene->spheres->data;
    scene->geometry.sphere_count = scene->spheres->len;
    scene->geometry.sphere_normals = scene->sphere_normals->len > 0 ? FLY_AT(scene->sphere_normals, fly_vec3, 0) : NULL;
    scene->geometry.sphere_is_scenery = (const bool *)scene->sphere_is_scenery->data;
}

/* The first pose also decides what the subject is, and fixes the transform from the file to the world. */
static fly_result pose_first(pose_state *state, fly_scene *scene, fly_error *error)
{
    fly_model *model = &scene->model;
    const bool is_mesh = !scene->is_as_given && !model->molecule && isnan(model->value_range[0]);
    const fly_subject_analysis analysis =
        is_mesh && !scene->options.keeps_all && !scene->members && !model->is_molecular
            ? fly_find_subject(model, scene->clip != FLY_NONE)
            : (fly_subject_analysis){.strays = FLY_EMPTY_BOX};
    scene->strays = analysis.strays;
    if (measure(state, scene, error) != FLY_OK) {
        return FLY_ERROR_FILE;
    }
    scene->framed = state->framed;
    fly_scene_place_world(scene, fly_unit_or(scene->options.up, model->up));
    const fly_vec3 usual_view = fly_scene_direction_to_file(scene, FLY_USUAL_VIEW);
    if (!fly_box_is_empty(state->focus) && !model->molecule && !scene->options.cut &&
        fly_cut_away_to_focus(model, state->focus, usual_view)) {
        pose_state_clear(state);
        measure(state, scene, NULL);
    }
    flatten(state);
    publish_geometry(scene);
    if (is_mesh && model->is_up_unstated) {
        fly_scene_stand_upright(scene, analysis.floor_normal);
    }
    return fly_scene_color_by_position(scene, error);
}

fly_result fly_scene_pose(fly_scene *scene, float time, fly_error *error)
{
    fly_model *model = &scene->model;
    if (scene->is_placed && scene->clip == FLY_NONE) {
        return FLY_OK;
    }
    clear_pose(scene);
    if (scene->clip != FLY_NONE) {
        fly_model_animate(model, (guint)scene->clip, time, 1.0f);
    }
    if (scene->overlay.weight > 0.0f) {
        fly_model_animate(model, scene->overlay.clip, scene->overlay.time, scene->overlay.weight);
    }
    fly_result result =
        model->molecule ? fly_scene_draw_molecules(scene, scene->clip == FLY_NONE ? 0.0f : time, error) : FLY_OK;
    result = result == FLY_OK && (model->molecule || !scene->is_placed) ? count(scene, error) : result;
    g_auto(pose_state) state = {0};
    if (result == FLY_OK && !scene->is_placed) {
        result = pose_first(&state, scene, error);
    } else if (result == FLY_OK && (result = measure(&state, scene, error)) == FLY_OK) {
        flatten(&state);
    }
    if (result == FLY_OK) {
        scene->geometry.subject = focus_region(&state);
        result = scene->options.cut || model->is_sectioned ? fly_scene_cut(scene, state.placed, error) : FLY_OK;
        publish_geometry(scene);
        add_cameras(&state);
        add_lights(&state);
    }
    return result;
}
