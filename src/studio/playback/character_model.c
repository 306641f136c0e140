#include "studio/playback/character_model.h"

#include "core/base/least_squares.h"
#include "core/surface/mesh.h"
#include "studio/playback/primitives.h"

#include <string.h>

#define HEAD_SHARE 0.135f /* of the height, where no node or joint says what the head is */
#define HOVER_SHARE 0.04f

static void prepare_model(fly_scene *scene, const void *character)
{
    if (!((const fly_character *)character)->model) {
        fly_add_default_character(&scene->model, character);
    }
    scene->options.clip = scene->model.clips->len > 0 ? FLY_AT(scene->model.clips, fly_clip_facts, 0)->name : NULL;
}

static bool mentions(const char *name, const char *const *words)
{
    g_autofree char *lower = g_ascii_strdown(name ? name : "", -1);
    while (*words && !strstr(lower, *words)) {
        words++;
    }
    return *words != NULL;
}

/* The named clip, or else the first whose name has one of the words. */
static fly_result choose_clip(const fly_scene *scene, const char *name, const char *const *words, int *clip,
                              fly_error *error)
{
    for (size_t i = scene->facts.clip_count; !name && i-- > 0;) {
        *clip = mentions(scene->facts.clips[i].name, words) ? (int)i : *clip;
    }
    return name ? fly_scene_find_clip(scene, name, clip, error) : FLY_OK;
}

static fly_result choose_clips(fly_character_model *model, fly_error *error)
{
    const GArray *points = model->character->waypoints;
    model->walk = model->scene->clip;
    model->idle = FLY_NONE;
    model->idles = g_new(int, points->len);
    fly_result result =
        choose_clip(model->scene, model->character->clip, (const char *const[]){"walk", NULL}, &model->walk, error);
    result = result == FLY_OK ? choose_clip(model->scene, model->character->idle,
                                            (const char *const[]){"idle", "survey", NULL}, &model->idle, error)
                              : result;
    for (guint i = 0; result == FLY_OK && i < points->len; i++) {
        model->idles[i] = model->idle;
        result = choose_clip(model->scene, FLY_AT(points, fly_waypoint, i)->clip, (const char *const[]){NULL},
                             &model->idles[i], error);
    }
    return result;
}

/* The joint that moves the highest vertex most, or FLY_NONE. */
static int top_joint(const fly_character_model *model)
{
    float highest = -INFINITY;
    int joint = FLY_NONE;
    for (size_t m = 0; m < model->mesh_count; m++) {
        const fly_part *part = FLY_AT(model->scene->parts, fly_part, m);
        const fly_node *node = FLY_AT(model->scene->model.nodes, fly_node, part->node);
        for (size_t v = 0; part->shape->bindings && v < part->shape->vertex_count; v++) {
            const float height = fly_mesh_vertex(&model->scene->geometry.meshes[m], v).y;
            const fly_binding *binding = &part->shape->bindings[v];
            for (int k = 0; k < FLY_INFLUENCES; k++) {
                if (height > highest && binding->weights[k] >= 0.5f && binding->joints[k] < node->joint_count) {
                    highest = height;
                    joint = (int)FLY_AT(model->scene->model.joints, fly_joint, node->first_joint + binding->joints[k])
                                ->node;
                }
            }
        }
    }
    return joint;
}

/* Marks the vertices that hang from the head's node, or are mostly bound to it. Returns whether there were any. */
static bool mark_head(fly_character_model *model, int joint)
{
    const fly_model *file_model = &model->scene->model;
    g_autofree bool *in_head = g_new0(bool, file_model->nodes->len);
    for (guint n = 0; n < file_model->nodes->len; n++) {
        const fly_node *node = FLY_AT(file_model->nodes, fly_node, n);
        in_head[n] = (int)n == joint || (node->parent != FLY_NONE && in_head[node->parent]) ||
                     (model->character->head ? g_strcmp0(node->name, model->character->head) == 0
                                             : mentions(node->name, (const char *const[]){"head", NULL}));
    }
    bool has_any = false;
    for (size_t m = 0; m < model->mesh_count; m++) {
        const fly_part *part = FLY_AT(model->scene->parts, fly_part, m);
        const fly_node *node = FLY_AT(file_model->nodes, fly_node, part->node);
        for (size_t v = 0; v < part->shape->vertex_count; v++) {
            float share = part->shape->bindings && node->joint_count > 0 ? 0.0f : in_head[part->node];
            for (int k = 0; part->shape->bindings && k < FLY_INFLUENCES; k++) {
                const fly_binding *binding = &part->shape->bindings[v];
                share +=
                    binding->joints[k] < node->joint_count &&
                            in_head[FLY_AT(file_model->joints, fly_joint, node->first_joint + binding->joints[k])->node]
                        ? binding->weights[k]
                        : 0.0f;
            }
            has_any |= model->is_head[m][v] = share > 0.5f;
        }
    }
    return has_any;
}

/* Its radius is the mean of its box's half sides. */
static fly_sphere head_of(const fly_character_model *model, const fly_mesh *meshes)
{
    fly_vec3 low = fly_splat(INFINITY), high = fly_splat(-INFINITY);
    for (size_t m = 0; m < model->mesh_count; m++) {
        for (size_t v = 0; v < meshes[m].vertex_count; v++) {
            if (model->is_head[m][v]) {
                low = fly_min3(low, fly_mesh_vertex(&meshes[m], v));
                high = fly_max3(high, fly_mesh_vertex(&meshes[m], v));
            }
        }
    }
    return (fly_sphere){fly_mix(low, high, 0.5f), fly_dot(fly_sub(high, low), fly_splat(1.0f / 6.0f))};
}

/* The least-squares map from the head's present vertices to any later pose of them is linear in that pose. These are
 * its weights for one direction. */
static void find_facing_weights(fly_character_model *model, fly_sphere head, fly_vec3 facing)
{
    const fly_mesh *meshes = model->scene->geometry.meshes;
    fly_least_squares fit = {.count = 4};
    float solution[4];
    for (size_t m = 0; m < model->mesh_count; m++) {
        for (size_t v = 0; v < meshes[m].vertex_count; v++) {
            const fly_vec3 place = fly_sub(fly_mesh_vertex(&meshes[m], v), head.center);
            if (model->is_head[m][v]) {
                fly_least_squares_add(&fit, (float[]){1.0f, place.x, place.y, place.z}, 0.0f, 1.0f);
            }
        }
    }
    fit.products[1][4] = facing.x, fit.products[2][4] = facing.y, fit.products[3][4] = facing.z;
    fly_least_squares_solve(&fit, 1e-6f * head.radius * head.radius, solution);
    for (size_t m = 0; m < model->mesh_count; m++) {
        for (size_t v = 0; v < meshes[m].vertex_count; v++) {
            const fly_vec3 place = fly_sub(fly_mesh_vertex(&meshes[m], v), head.center);
            model->facing_weights[m][v] =
                model->is_head[m][v] ? solution[0] + fly_dot(fly_load3(solution + 1), place) : 0.0f;
        }
    }
}

/* A head of one flat card has no direction of its own, and keeps the body's. */
static fly_vec3 facing_of(const fly_character_model *model, fly_vec3 center, fly_vec3 of_body)
{
    fly_vec3 sum = {0};
    for (size_t m = 0; m < model->mesh_count; m++) {
        for (size_t v = 0; v < model->scene->geometry.meshes[m].vertex_count; v++) {
            sum = fly_along(sum, fly_sub(model->positions[m][v], center), model->facing_weights[m][v]);
        }
    }
    return fly_length(sum) > 0.5f * model->scale ? fly_unit(sum) : of_body;
}

/* The body's triangles are collapsed, or the shoulders would be taken for part of the head. */
static fly_result measure_head(fly_character_model *model, fly_sphere head, fly_vec3 facing, fly_error *error)
{
    fly_geometry alone = model->scene->geometry;
    g_autofree fly_mesh *meshes = g_memdup2(alone.meshes, alone.mesh_count * sizeof *meshes);
    g_autoptr(GPtrArray) copies = g_ptr_array_new_with_free_func(g_free);
    for (size_t m = 0; m < alone.mesh_count; m++) {
        uint32_t *indices = g_new(uint32_t, 3 * meshes[m].triangle_count);
        for (size_t i = 0; i < 3 * meshes[m].triangle_count; i++) {
            const uint32_t first = meshes[m].indices[i - i % 3];
            indices[i] = model->is_head[m][first] ? meshes[m].indices[i] : first;
        }
        meshes[m].indices = indices;
        g_ptr_array_add(copies, indices);
    }
    alone.meshes = meshes;
    const fly_result result = fly_head_measure(&alone, head, facing, &model->head_model, error);
    model->head_model.body_albedo = fly_geometry_albedo(&model->scene->geometry);
    return result;
}

static fly_result measure(fly_character_model *model, const fly_scene *level, fly_error *error)
{
    const fly_geometry *geometry = &model->scene->geometry;
    const fly_vec3 corners[] = {fly_scene_from_file(model->scene, model->scene->facts.low),
                                fly_scene_from_file(model->scene, model->scene->facts.high)};
    const float height = fabsf(corners[1].y - corners[0].y);
    model->ground = fly_mix(corners[0], corners[1], 0.5f);
    model->ground.y -= 0.5f * height;
    model->height = model->character->height / (float)level->facts.unit;
    model->scale = model->height / fly_maxf(height, 1e-6f);
    const bool is_named = mark_head(model, FLY_NONE) || (!model->character->head && mark_head(model, top_joint(model)));
    if (model->character->head && !is_named) {
        return fly_bad_file(error, "\"head\": no vertex belongs to a node called \"%s\"", model->character->head);
    }
    const bool is_squat = height < 1.3f * fabsf(corners[1].x - corners[0].x) &&
                          height < 2.0f * fabsf(corners[1].z - corners[0].z); /* all head */
    for (size_t m = 0; !is_named && m < model->mesh_count; m++) {
        for (size_t v = 0; v < geometry->meshes[m].vertex_count; v++) {
            model->is_head[m][v] = is_squat || fly_mesh_vertex(&geometry->meshes[m], v).y >=
                                                   model->ground.y + (1.0f - HEAD_SHARE) * height;
        }
    }
    const fly_sphere head = head_of(model, geometry->meshes);
    model->head_radius = head.radius * model->scale;
    const fly_vec3 facing = fly_direction(-fly_radians(model->character->turn_degrees), 0.0f);
    find_facing_weights(model, head, facing);
    const fly_result result = measure_head(model, head, facing, error);
    fly_tracer *tracer = result == FLY_OK ? fly_tracer_create(model->scene, 1, error) : NULL;
    if (!tracer) {
        return result == FLY_OK ? FLY_ERROR_MEMORY : result;
    }
    fly_head_find_shadows(&model->head_model, head, facing, fly_tracer_rays(tracer));
    fly_tracer_destroy(tracer);
    return FLY_OK;
}

static fly_result apply_clips(fly_character_model *model, int idle, float walked_seconds, float seconds, float walking,
                              fly_error *error)
{
    fly_scene *scene = model->scene;
    if (model->walk == FLY_NONE) {
        return FLY_OK;
    }
    const float stride_time = fmodf(walked_seconds, fly_maxf(scene->facts.clips[model->walk].seconds, 1e-3f));
    for (guint i = 0; i < model->rest->len; i++) {
        *FLY_AT(scene->model.nodes, fly_node, i) = *FLY_AT(model->rest, fly_node, i);
    }
    /* The walk lies over the idle clip, so that no joint that only the walk moves is left in mid stride. */
    scene->clip = idle == FLY_NONE ? model->walk : idle;
    scene->overlay = (fly_blended_clip){idle == FLY_NONE ? 0.0f : walking, (guint)model->walk, stride_time};
    return fly_scene_pose(
        scene, idle == FLY_NONE ? stride_time : fmodf(seconds, fly_maxf(scene->facts.clips[idle].seconds, 1e-3f)),
        error);
}

fly_result fly_character_model_load(fly_character_model *model, const fly_character *character, const fly_scene *level,
                                    const fly_play_options *options, fly_error *error)
{
    *model =
        (fly_character_model){character,
                              fly_scene_make(character->model, prepare_model, character,
                                             &(fly_scene_options){.warn = options->warn, .user = options->user}, error),
                              .walk = FLY_NONE};
    if (!model->scene) {
        return FLY_ERROR_FILE;
    }
    if (model->scene->geometry.sphere_count > 0) {
        return fly_bad_file(error, "%s: a character must be made of triangles", character->model);
    }
    model->rest = g_array_copy(model->scene->model.nodes);
    model->mesh_count = model->scene->geometry.mesh_count;
    model->positions = g_new0(fly_vec3 *, model->mesh_count + 1);
    model->normals = g_new0(fly_vec3 *, model->mesh_count + 1);
    model->is_head = g_new0(bool *, model->mesh_count + 1);
    model->facing_weights = g_new0(float *, model->mesh_count + 1);
    for (size_t m = 0; m < model->mesh_count; m++) {
        const size_t count = model->scene->geometry.meshes[m].vertex_count + 1; /* Embree reads one further */
        model->positions[m] = g_new0(fly_vec3, count);
        model->normals[m] = g_new0(fly_vec3, count);
        model->is_head[m] = g_new0(bool, count);
        model->facing_weights[m] = g_new0(float, count);
    }
    fly_result result = choose_clips(model, error);
    result = result == FLY_OK ? apply_clips(model, model->idle, 0.0f, 0.0f, 0.0f, error) : result;
    return result == FLY_OK ? measure(model, level, error) : result;
}

void fly_character_model_clear(fly_character_model *model)
{
    g_strfreev((char **)model->positions);
    g_strfreev((char **)model->normals);
    g_strfreev((char **)model->is_head);
    g_strfreev((char **)model->facing_weights);
    g_free(model->idles);
    g_clear_pointer(&model->rest, g_array_unref);
    fly_scene_destroy(model->scene);
}

/* How far the pose's lowest point is above the ground, which a grounded character is lowered by. What a clip lifts it
 * beyond a small share of its height is a jump, and stays. */
static float hover_of(const fly_character_model *model)
{
    float lowest = INFINITY;
    for (size_t m = 0; model->character->is_grounded && m < model->mesh_count; m++) {
        const fly_mesh *mesh = &model->scene->geometry.meshes[m];
        for (size_t v = 0; v < mesh->vertex_count; v++) {
            lowest = fly_minf(lowest, fly_mesh_vertex(mesh, v).y);
        }
    }
    const float most = HOVER_SHARE * model->height / model->scale;
    return lowest < INFINITY ? fly_clampf(lowest - model->ground.y, -most, most) : 0.0f;
}

fly_result fly_character_model_pose(fly_character_model *model, const fly_character_state *state, float seconds,
                                    fly_scene *combined, fly_actor *actor, fly_error *error)
{
    fly_result result = apply_clips(model, model->idles[state->waypoint], state->walked / model->character->speed,
                                    seconds, state->walking, error);
    if (result != FLY_OK) {
        return result;
    }
    const fly_vec3 ahead =
        fly_turned(state->facing, fly_v3(0.0f, 1.0f, 0.0f), fly_radians(model->character->turn_degrees));
    const float turn[12] = {ahead.z, 0.0f, ahead.x, 0.0f, 0.0f, 1.0f, 0.0f, 0.0f, -ahead.x, 0.0f, ahead.z, 0.0f};
    model->feet = fly_along(state->feet, FLY_UP, -model->scale * hover_of(model));
    model->ahead = ahead;
    model->first_mesh = combined->meshes->len;
    for (size_t m = 0; m < model->mesh_count; m++) {
        fly_mesh mesh = model->scene->geometry.meshes[m];
        for (size_t v = 0; v < mesh.vertex_count; v++) {
            model->positions[m][v] =
                fly_along(model->feet, fly_transform_point(turn, fly_sub(fly_mesh_vertex(&mesh, v), model->ground)),
                          model->scale);
            model->normals[m][v] = mesh.normals ? fly_transform_point(turn, fly_load3(mesh.normals + 3 * v)) : ahead;
        }
        mesh.positions = &model->positions[m]->x;
        mesh.normals = mesh.normals ? &model->normals[m]->x : NULL;
        mesh.is_lent = false;
        g_array_append_val(combined->meshes, mesh);
    }
    g_array_append_vals(combined->parts, model->scene->parts->data, model->scene->parts->len);
    const fly_sphere head = {head_of(model, FLY_AT(combined->meshes, fly_mesh, model->first_mesh)).center,
                             model->head_radius};
    *actor = (fly_actor){head,
                         facing_of(model, head.center, state->facing),
                         model->height,
                         model->character->importance,
                         &model->head_model,
                         model->character->exposure};
    return FLY_OK;
}

bool fly_character_model_is_head(const fly_character_model *model, const fly_hit *hit)
{
    const size_t m = hit->mesh - model->first_mesh;
    return hit->mesh >= model->first_mesh && m < model->mesh_count &&
           model->is_head[m][model->scene->geometry.meshes[m].indices[3 * (size_t)hit->primitive]];
}
