/* Chooses the camera: from the options, from the file, or automatically. */
#include "core/surface/space.h"
#include "studio/camera/named_views.h"
#include "studio/render/floor.h"
#include "studio/scene/scene.h"

#define USUAL_ANGLE 30.0f
#define INDOOR_ANGLE 60.0f

static fly_vec3 turned(fly_vec3 v, fly_vec3 axis, float degrees)
{
    return fly_turned(v, axis, fly_radians(degrees));
}

fly_camera fly_camera_orbit(const fly_camera *camera, float degrees)
{
    fly_camera moved = *camera;
    moved.position =
        fly_add(camera->target, turned(fly_sub(camera->position, camera->target), fly_unit(camera->up), degrees));
    return moved;
}

fly_camera fly_camera_at_phase(const fly_camera *camera, const fly_view_options *options, double phase)
{
    const double degrees = options->is_orbited ? 360 * phase : 0.5 * options->rock_degrees * sin(2 * G_PI * phase);
    return fly_camera_moves(options) ? fly_camera_orbit(camera, (float)degrees) : *camera;
}

/* Azimuth turns about the up direction; elevation then carries that direction along, so it may pass over the top. */
static void orbit(fly_camera *camera, const fly_view_options *options, const char *name)
{
    fly_vec3 offset = turned(fly_sub(camera->position, camera->target), fly_unit(camera->up), options->azimuth_degrees);
    if (name) {
        const fly_view_axes axes = fly_named_view_axes(name, (fly_view_axes){fly_unit(offset), camera->up});
        offset = axes.back;
        camera->up = axes.up;
    }
    fly_vec3 left = fly_unit(fly_cross(offset, camera->up));
    camera->position = fly_add(camera->target, turned(offset, left, options->elevation_degrees));
    camera->up = turned(camera->up, left, options->elevation_degrees);
    if (options->roll_degrees != 0.0f) {
        camera->up = turned(camera->up, fly_unit(fly_sub(camera->target, camera->position)), options->roll_degrees);
    }
}

static bool sees_subject(const fly_tracer *tracer, const fly_intersection intersections[FLY_COARSE_RAYS])
{
    int count = 0;
    for (int i = 0; i < FLY_COARSE_RAYS; i++) {
        count += intersections[i].distance < INFINITY &&
                 !fly_scene_mesh_is_backdrop(fly_tracer_scene(tracer), intersections[i].hit.mesh);
    }
    return count > FLY_COARSE_RAYS / 100;
}

/* A file's camera is its author's choice, unless it was left behind in the file and sees little. */
static bool use_file_camera(const fly_tracer *tracer, int index, fly_camera *camera)
{
    const GArray *cameras = fly_tracer_scene(tracer)->cameras;
    if (index == FLY_CAMERA_AUTOMATIC || cameras->len == 0) {
        return false;
    }
    fly_camera file_camera = *FLY_AT(cameras, fly_camera, MAX(index, 0));
    fly_ray rays[FLY_COARSE_RAYS];
    fly_intersection intersections[FLY_COARSE_RAYS];
    file_camera.aspect = camera->aspect;
    bool is_taken = index >= 0 || (fly_space_face(&(fly_space){0}, &file_camera, NULL) == FLY_OK &&
                                   fly_trace_coarse_view(tracer, &file_camera, rays, intersections) > 0.3f &&
                                   sees_subject(tracer, intersections));
    *camera = is_taken ? file_camera : *camera;
    return is_taken;
}

/* Returns true if the camera is fully placed, and false if it has only a direction and must still be fitted. */
static bool aim(const fly_tracer *tracer, const fly_view_options *options, fly_camera *camera)
{
    const fly_scene *scene = fly_tracer_scene(tracer);
    camera->target =
        options->target ? fly_scene_from_file(scene, *options->target) : scene->geometry.subject.region.center;
    if (options->position) {
        camera->position = fly_scene_from_file(scene, *options->position);
    }
    if (options->direction && !(options->position && options->target)) {
        fly_vec3 sight = fly_scene_direction_from_file(scene, fly_to_vec3(*options->direction));
        float distance =
            options->position ? fly_maxf(fly_dot(fly_sub(camera->target, camera->position), sight), 0.1f) : 1.0f;
        camera->position = options->position ? camera->position : fly_sub(camera->target, sight);
        camera->target = fly_along(camera->position, sight, distance);
    }
    if (options->position || options->direction) {
        return options->position != NULL;
    }
    if (fly_length(scene->favoured_back) > 0.0f && options->camera_index < 0) {
        camera->position = fly_add(camera->target, fly_scene_direction_from_file(scene, scene->favoured_back));
        camera->up = fly_scene_direction_from_file(scene, scene->favoured_up);
        return false;
    }
    bool is_free = !options->target && scene->geometry.subject.kind == FLY_SUBJECT_WHOLE;
    if ((is_free || options->camera_index >= 0) && use_file_camera(tracer, options->camera_index, camera)) {
        return true;
    }
    fly_camera indoors = *camera;
    indoors.fov_y_degrees = INDOOR_ANGLE;
    if (is_free && !options->orthographic && fly_find_indoor_camera(tracer, &indoors)) {
        *camera = indoors;
        return true;
    }
    fly_view_axes view_axes =
        scene->geometry.subject.kind == FLY_SUBJECT_PART ? fly_search_focus_view(tracer) : fly_search_view(tracer);
    camera->position = fly_add(camera->target, view_axes.back);
    camera->up = view_axes.up;
    return false;
}

/* Named views start from the front. Like `aim`, it returns whether the camera is placed. */
static bool aim_at_front(const fly_tracer *tracer, const fly_view_options *options, fly_camera *camera)
{
    const fly_scene *scene = fly_tracer_scene(tracer);
    const fly_double3 sight =
        fly_to_double3(fly_scene_direction_to_file(scene, fly_scale(fly_scene_subject_axis(scene, 2), -1.0f)));
    camera->orthographic = true;
    return aim(
        tracer,
        &(fly_view_options){.target = options->target, .direction = options->direction ? options->direction : &sight},
        camera);
}

fly_result fly_view_choose(const fly_tracer *tracer, const fly_view_options *options, fly_view *view, fly_error *error)
{
    const fly_scene *scene = fly_tracer_scene(tracer);
    if (options->camera_index >= (int)scene->cameras->len) {
        return fly_fail(error, FLY_ERROR_ARGUMENT, "there is no camera %d: the file has %u, counted from 0",
                        options->camera_index, scene->cameras->len);
    }
    if (!(options->rock_degrees >= 0.0f && options->rock_degrees <= 360.0f)) {
        return fly_fail(error, FLY_ERROR_ARGUMENT, "the camera rocks by 0 to 360 degrees, not %g",
                        (double)options->rock_degrees);
    }
    fly_view_list named;
    if (fly_view_list_parse(options->names, false, &named, error) != FLY_OK) {
        return FLY_ERROR_ARGUMENT;
    }
    fly_camera camera = {.up = {0.0f, 1.0f, 0.0f},
                         .fov_y_degrees = USUAL_ANGLE,
                         .aspect = options->aspect > 0.0f ? options->aspect : 1.0f};
    bool is_placed = (named.count > 0 ? aim_at_front : aim)(tracer, options, &camera);
    fly_vec3 back = fly_unit(fly_sub(camera.position, camera.target));
    camera.fov_y_degrees = options->fov_y_degrees > 0.0f ? options->fov_y_degrees : camera.fov_y_degrees;
    camera.orthographic |= options->orthographic;
    if (options->up) {
        camera.up = fly_scene_direction_from_file(scene, fly_to_vec3(*options->up));
    } else if (fly_length(fly_cross(back, camera.up)) < 1e-3f) {
        camera.up = fly_v3(0.0f, 0.0f, -back.y); /* straight down or up */
    }
    fly_result result = fly_space_face(&(fly_space){0}, &camera, error);
    if (result != FLY_OK) {
        return result;
    }
    orbit(&camera, options, named.names[0]);
    if (!is_placed) {
        fly_vec3 target = camera.target;
        fly_camera_fit(scene, options, &camera);
        camera.position = options->target ? fly_add(target, fly_sub(camera.position, camera.target)) : camera.position;
        camera.target = options->target ? target : camera.target;
    }
    if (options->zoom > 0.0f) {
        camera.fov_y_degrees =
            2.0f * fly_degrees(atanf(tanf(0.5f * fly_radians(camera.fov_y_degrees)) / options->zoom));
    }
    camera.spot = options->spot;
    *view = (fly_view){camera, .geometry = scene->geometry};
    fly_sphere room = {0};
    result = fly_space_face(&(fly_space){0}, &camera, error);
    if (result == FLY_OK && scene->geometry.subject.kind == FLY_SUBJECT_WHOLE &&
        fly_find_room(tracer, &camera, &room)) {
        view->geometry.subject = (fly_subject){FLY_SUBJECT_ROOM, room};
    } else if (result == FLY_OK && options->floor == FLY_FLOOR_SHADOW) {
        view->floor = fly_floor_under(scene, &camera);
    }
    return result;
}
