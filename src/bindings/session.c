/* What a session is given, and the rows that it gives back. */
#include "bindings/state.h"
#include "core/rig/host.h"
#include "core/shading/lab.h"
#include "core/solver/solver.h"

#include <stdlib.h>
#include <string.h>

#define JUST_NOTICEABLE 2.0f /* a difference of colours, in CIE76 */
#define RANGE_SHARE 0.33f    /* where a lamp that does not fall as 1 / d^2 is taken to agree with one that does */

static const char *const anchor_names[] = {"none", "camera", "world", NULL}; /* in the order of fly_anchor */

fly_session *fly_session_create(void)
{
    fly_session *session = calloc(1, sizeof *session);
    if (session) {
        session->host = fly_host_find("firefly", NULL);
        session->stage_options = fly_default_stage_options();
        fly_mood_of_style(fly_style_names[0], &session->mood, NULL);
    }
    if (session && fly_session_set_goal(session, fly_catalogue_at(0)->name, NULL, false) != FLY_OK) {
        fly_session_destroy(session);
        return NULL;
    }
    return session;
}

void fly_session_destroy(fly_session *session)
{
    if (session) {
        fly_director_destroy(session->director);
        fly_session_close_stage(session);
        fly_rig_destroy(session->rig);
        fly_goal_destroy(session->goal);
        fly_session_geometry_clear(&session->geometry);
        fly_session_geometry_clear(&session->next_geometry);
        fly_pool_destroy(session->pool);
        free(session);
    }
}

const char *fly_session_error(const fly_session *session)
{
    return session->error.message;
}

const char *fly_session_name(const char *list, int index)
{
    static const char *const titles[] = {"style", "role", "type", "area", "frame", "anchor", "tone", NULL};
    const char *const *const lists[] = {fly_style_names, fly_role_names, fly_light_type_names, fly_area_names,
                                        fly_frame_names, anchor_names,   fly_tone_names};
    const int which = fly_find_name(titles, list, "list", NULL);
    if (which < 0) {
        const fly_goal_text *goal = strcmp(list, "goal") == 0 ? fly_catalogue_at((size_t)index) : NULL;
        return goal ? goal->name : NULL;
    }
    const char *const *name = lists[which];
    for (; *name && index != 0; index--) {
        name++;
    }
    return *name;
}

fly_result fly_session_set_host(fly_session *session, const char *host, const char *tone, int thread_count)
{
    const fly_host *found = fly_host_find(host, &session->error);
    const int curve = !found ? -1
                      : tone ? fly_find_name(fly_tone_names, tone, "tone curve", &session->error)
                             : (int)found->tone;
    if (curve < 0) {
        return FLY_ERROR_ARGUMENT;
    }
    if (!session->director) {
        fly_pool_destroy(session->pool);
        session->pool = fly_pool_create(thread_count);
    }
    session->host = found;
    session->tone = (fly_tone)curve;
    session->has_new_goal = true;
    return FLY_OK;
}

void fly_session_set_background(fly_session *session, const float *color)
{
    const bool is_known = color && fly_finite(fly_load3(color));
    const fly_vec3 clamped =
        is_known ? fly_min3(fly_max3(fly_load3(color), fly_splat(0.0f)), fly_splat(1.0f)) : fly_splat(0.0f);
    /* A background that fades must not restart the search in every frame. */
    if (is_known != session->has_background ||
        fly_distance(fly_lab_from_linear(clamped), fly_lab_from_linear(session->background)) > JUST_NOTICEABLE) {
        session->has_background = is_known;
        session->background = clamped;
        session->has_new_goal = true;
    }
}

void fly_session_clear(fly_session *session, int is_new_subject)
{
    fly_session_geometry_clear(&session->next_geometry);
    session->has_next_geometry = true;
    session->is_next_subject_new |= is_new_subject != 0;
}

bool fly_session_commit_geometry(fly_session *session)
{
    if (!session->has_next_geometry) {
        return false;
    }
    /* The director borrows the arrays, and knows them by their addresses. Keeping the old ones when the same content
     * comes again lets it sleep on. */
    if (fly_session_geometry_equals(&session->geometry, &session->next_geometry)) {
        fly_session_geometry_clear(&session->next_geometry);
    } else {
        fly_session_geometry_clear(&session->geometry);
        session->geometry = session->next_geometry;
    }
    session->next_geometry = (fly_session_geometry){0};
    session->subject_number += session->is_next_subject_new;
    session->has_next_geometry = session->is_next_subject_new = false;
    return true;
}

static fly_material material_of(const float *numbers)
{
    return (fly_material){.color = fly_load3(numbers + FLY_MATERIAL_COLOR),
                          .metallic = numbers[FLY_MATERIAL_METALLIC],
                          .roughness = numbers[FLY_MATERIAL_ROUGHNESS],
                          .specular = numbers[FLY_MATERIAL_SPECULAR]};
}

fly_result fly_session_add_mesh(fly_session *session, const float *positions, const float *normals, const float *colors,
                                const float *uvs, int vertex_count, const uint32_t *indices, int triangle_count,
                                const float *transform, const float *material, int is_scenery)
{
    if (!positions || !indices || !material || fly_mini(vertex_count, triangle_count) < 1) {
        return fly_fail(&session->error, FLY_ERROR_GEOMETRY, "a mesh needs vertices, triangles and a material");
    }
    session->has_next_geometry = true;
    const fly_mesh mesh = {.positions = positions,
                           .normals = normals,
                           .vertex_count = (size_t)vertex_count,
                           .indices = indices,
                           .triangle_count = (size_t)triangle_count,
                           .transform = transform,
                           .material = material_of(material),
                           .is_scenery = is_scenery != 0};
    return fly_session_geometry_add_mesh(&session->next_geometry, mesh, (fly_mesh_colors){.colors = colors, .uvs = uvs},
                                         &session->error);
}

fly_result fly_session_add_texture(fly_session *session, const uint8_t *rgba, int width, int height)
{
    return fly_session_geometry_add_texture(&session->next_geometry, rgba, width, height, &session->error);
}

fly_result fly_session_mark_glass(fly_session *session)
{
    if (session->next_geometry.mesh_count == 0) {
        return fly_fail(&session->error, FLY_ERROR_ARGUMENT, "add a mesh before marking it as glass");
    }
    session->next_geometry.meshes[session->next_geometry.mesh_count - 1].see_through = true;
    return FLY_OK;
}

fly_result fly_session_add_layers(fly_session *session, float clearcoat, float clearcoat_roughness, float transmission)
{
    if (session->next_geometry.mesh_count == 0) {
        return fly_fail(&session->error, FLY_ERROR_ARGUMENT, "add a mesh before its layers");
    }
    fly_material *material = &session->next_geometry.meshes[session->next_geometry.mesh_count - 1].material;
    material->clearcoat = fly_clampf(clearcoat, 0.0f, 1.0f);
    material->clearcoat_roughness = fly_clampf(clearcoat_roughness, 0.0f, 1.0f);
    material->transmission = fly_clampf(transmission, 0.0f, 1.0f);
    return FLY_OK;
}

fly_result fly_session_add_spheres(fly_session *session, const float *spheres, const float *colors, int count,
                                   const float *material, int is_scenery)
{
    if (!spheres || !material || count < 1) {
        return fly_fail(&session->error, FLY_ERROR_GEOMETRY, "spheres need centres, radii and a material");
    }
    session->has_next_geometry = true;
    return fly_session_geometry_add_spheres(&session->next_geometry, spheres, colors, (size_t)count,
                                            material_of(material), is_scenery != 0, &session->error);
}

static fly_placed_light lamp_of(const fly_host *host, const float *row)
{
    const fly_light_type type = (fly_light_type)fly_clampf(row[FLY_ROW_TYPE], 0.0f, FLY_LIGHT_AREA);
    const bool is_near = type != FLY_LIGHT_DIRECTIONAL && type != FLY_LIGHT_AMBIENT;
    const float range = row[FLY_ROW_RANGE], distance = isfinite(range) && range > 0.0f ? RANGE_SHARE * range : 1.0f;
    const float outer = fly_clampf(row[FLY_ROW_OUTER_DEGREES], 0.5f, 90.0f);
    const fly_live_light light = {
        .type = type,
        .position = fly_load3(row + FLY_ROW_POSITION),
        .direction = fly_unit(fly_load3(row + FLY_ROW_DIRECTION)),
        .color = fly_load3(row + FLY_ROW_COLOR),
        .intensity = row[FLY_ROW_INTENSITY] * (is_near ? distance * distance : 1.0f) /
                     fly_host_intensity(host, type, 1.0f, distance, distance / RANGE_SHARE),
        .size_degrees = 2.0f,
        .inner_degrees = fly_clampf(row[FLY_ROW_INNER_DEGREES], 0.0f, outer - 0.4f),
        .outer_degrees = outer,
        .casts_shadows = row[FLY_ROW_SHADOWS] > 0.0f && type != FLY_LIGHT_AMBIENT,
    };
    return fly_live_light_place(&light);
}

fly_result fly_session_set_lamps(fly_session *session, const float *rows, int count)
{
    fly_placed_light lamps[FLY_MAX_LAMPS];
    if (count < 0 || count > FLY_MAX_LAMPS) {
        return fly_fail(&session->error, FLY_ERROR_ARGUMENT, "at most %d lamps count: give the nearest", FLY_MAX_LAMPS);
    }
    for (size_t i = 0; i < (size_t)count; i++) {
        lamps[i] = lamp_of(session->host, rows + i * FLY_ROW_SIZE);
    }
    const fly_result result = fly_lamps_check(lamps, (size_t)count, &session->error);
    if (result == FLY_OK) {
        session->lamp_count = (size_t)count;
        memcpy(session->lamps, lamps, session->lamp_count * sizeof *lamps);
    }
    return result;
}

fly_result fly_session_set_photo(fly_session *session, const uint8_t *pixels, int width, int height, int channels,
                                 const float *box, float *look)
{
    fly_photo photo = {.width = width, .height = height, .channels = channels, .pixels = pixels};
    memcpy(photo.box, box ? box : (const float[4]){0}, sizeof photo.box);
    const fly_result result = fly_photo_analyze(&photo, &session->look, &session->error);
    session->has_look = result == FLY_OK;
    if (session->has_look && look) {
        memcpy(look + FLY_LOOK_TO_LIGHT, &session->look.to_light, sizeof(fly_vec3));
        look[FLY_LOOK_KEY_TO_FILL] = session->look.key_to_fill;
        look[FLY_LOOK_CONFIDENCE] = session->look.confidence;
    }
    return result;
}

fly_result fly_session_set_goal(fly_session *session, const char *goal, const char *settings, int moves)
{
    fly_error *error = &session->error;
    const fly_motion motion = moves ? FLY_MOVING : FLY_STILL;
    const bool matches = strcmp(goal, "match") == 0;
    if (matches && !session->has_look) {
        return fly_fail(error, FLY_ERROR_ARGUMENT, "there is no photo to match");
    }
    const fly_goal_text formula = {.energy = goal},
                        *text = matches || strchr(goal, '(') ? &formula : fly_catalogue_find(goal, error);
    fly_goal *made = matches ? fly_goal_create_match(&session->look, FLY_MATCH_FIT, motion, error)
                     : text  ? fly_goal_create(text, motion, error)
                             : NULL;
    if (!made || fly_goal_assign(made, settings, error) != FLY_OK || fly_goal_check(made, error) != FLY_OK) {
        fly_goal_destroy(made);
        return error->code;
    }
    fly_goal_destroy(session->goal);
    session->goal = made;
    session->has_new_goal = true;
    return FLY_OK;
}

fly_result fly_session_pin(fly_session *session, const char *role, float azimuth, float elevation)
{
    const char *const pinnable[] = {fly_role_names[FLY_KEY], fly_role_names[FLY_FILL], fly_role_names[FLY_BACK], NULL};
    const int index = fly_find_name(pinnable, role, "light to pin", &session->error);
    if (index < 0) {
        return FLY_ERROR_ARGUMENT;
    }
    const fly_pin pin = isnan(azimuth) ? (fly_pin){0} : (fly_pin){true, azimuth, elevation}, old = session->pins[index];
    if (fly_pin_check(pin, &session->error) != FLY_OK) {
        return FLY_ERROR_ARGUMENT;
    }
    session->has_new_goal |= pin.pinned != old.pinned || pin.azimuth != old.azimuth || pin.elevation != old.elevation;
    session->pins[index] = pin;
    return FLY_OK;
}

fly_result fly_session_anchor(fly_session *session, const char *role, const char *anchor)
{
    const int index = fly_find_name(fly_role_names, role, "role", &session->error),
              choice = index < 0 ? -1 : fly_find_name(anchor_names, anchor, "anchor", &session->error);
    if (choice < 0) {
        return FLY_ERROR_ARGUMENT;
    }
    session->anchors[index] = (fly_anchor)choice;
    return FLY_OK;
}

fly_camera fly_session_camera(const float *numbers)
{
    return (fly_camera){
        .position = fly_load3(numbers + FLY_CAMERA_POSITION),
        .target = fly_load3(numbers + FLY_CAMERA_TARGET),
        .up = fly_load3(numbers + FLY_CAMERA_UP),
        .fov_y_degrees = numbers[FLY_CAMERA_FOV_Y_DEGREES],
        .aspect = numbers[FLY_CAMERA_ASPECT],
        .orthographic = numbers[FLY_CAMERA_ORTHOGRAPHIC] != 0.0f,
        .spot = {numbers[FLY_CAMERA_SPOT], numbers[FLY_CAMERA_SPOT + 1], numbers[FLY_CAMERA_SPOT + 2]},
    };
}

float *fly_session_add_row(fly_session *session, const fly_live_light *light)
{
    const float range = fly_host_range(light);
    float *row = session->rows[session->row_count++];
    memset(row, 0, sizeof session->rows[0]);
    row[FLY_ROW_ID] = (float)light->id;
    row[FLY_ROW_ROLE] = (float)light->role;
    row[FLY_ROW_TYPE] = (float)light->type;
    memcpy(row + FLY_ROW_POSITION, &light->position, sizeof(fly_vec3));
    memcpy(row + FLY_ROW_DIRECTION, &light->direction, sizeof(fly_vec3));
    memcpy(row + FLY_ROW_COLOR, &light->color, sizeof(fly_vec3));
    row[FLY_ROW_INTENSITY] =
        fly_host_intensity(session->host, light->type, light->intensity_at_subject, light->distance, range);
    row[FLY_ROW_RANGE] = range;
    row[FLY_ROW_INNER_DEGREES] = light->inner_degrees;
    row[FLY_ROW_OUTER_DEGREES] = light->outer_degrees;
    row[FLY_ROW_SHADOWS] = light->shadow_strength;
    row[FLY_ROW_SIZE_DEGREES] = light->size_degrees;
    row[FLY_ROW_RADIUS] = light->radius;
    row[FLY_ROW_DISTANCE] = light->distance;
    row[FLY_ROW_AREA] = (float)light->area;
    memcpy(row + FLY_ROW_HALF_WIDTH, &light->half_width, sizeof(fly_vec3));
    memcpy(row + FLY_ROW_HALF_HEIGHT, &light->half_height, sizeof(fly_vec3));
    row[FLY_ROW_IS_ON_CAST] = row[FLY_ROW_IS_ON_LEVEL] = 1.0f;
    return row;
}

int fly_session_light_count(const fly_session *session)
{
    return session->row_count;
}

const float *fly_session_lights(const fly_session *session)
{
    return session->rows[0];
}

const float *fly_session_subject(const fly_session *session)
{
    return session->subject;
}

const float *fly_session_gains(const fly_session *session)
{
    return session->gains;
}
