#include "viewer/camera.h"

#include <float.h>

#define DEGREES_ACROSS 200.0f /* of orbit, for a drag as long as the view is high */

static fly_double3 along(fly_double3 start, fly_double3 step, double count)
{
    return (fly_double3){start.x + count * step.x, start.y + count * step.y, start.z + count * step.z};
}

static double dot(fly_double3 a, fly_double3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

view_world view_world_of(const fly_scene *scene)
{
    view_world world = {.origin = fly_scene_to_file(scene, fly_splat(0.0f))};
    for (int i = 0; i < 3; i++) {
        world.axes[i] = along(fly_scene_to_file(scene, fly_v3(i == 0, i == 1, i == 2)), world.origin, -1);
    }
    return world;
}

static fly_vec3 offset_from_file(const view_world *world, fly_double3 offset, double scale)
{
    return fly_v3((float)(dot(offset, world->axes[0]) * scale), (float)(dot(offset, world->axes[1]) * scale),
                  (float)(dot(offset, world->axes[2]) * scale));
}

static fly_double3 offset_to_file(const view_world *world, fly_double3 start, fly_vec3 offset)
{
    return along(along(along(start, world->axes[0], offset.x), world->axes[1], offset.y), world->axes[2], offset.z);
}

fly_vec3 view_place_from_file(const view_world *world, fly_double3 place)
{
    return offset_from_file(world, along(place, world->origin, -1), 1 / dot(world->axes[0], world->axes[0]));
}

fly_camera view_camera_from_file(const view_world *world, view_placement placement)
{
    return (fly_camera){.position = view_place_from_file(world, placement.position),
                        .target = view_place_from_file(world, placement.target),
                        .up = offset_from_file(world, placement.up, 1 / sqrt(dot(world->axes[0], world->axes[0]))),
                        .fov_y_degrees = (float)placement.fov_y_degrees,
                        .aspect = 1.0f};
}

view_placement view_camera_to_file(const view_world *world, fly_camera camera)
{
    const fly_double3 up = offset_to_file(world, (fly_double3){0}, camera.up);
    return (view_placement){offset_to_file(world, world->origin, camera.position),
                            offset_to_file(world, world->origin, camera.target),
                            along((fly_double3){0}, up, 1 / sqrt(MAX(dot(up, up), DBL_MIN))), camera.fov_y_degrees};
}

fly_camera view_camera_roll(fly_camera camera, float degrees)
{
    camera.up = fly_turned(camera.up, fly_unit(fly_sub(camera.target, camera.position)), fly_radians(degrees));
    return camera;
}

void view_camera_zoom(fly_camera *camera, float factor)
{
    const fly_vec3 offset = fly_sub(camera->position, camera->target);
    if (camera->orthographic) {
        camera->fov_y_degrees = fly_clampf(
            2.0f * fly_degrees(atanf(factor * tanf(0.5f * fly_radians(camera->fov_y_degrees)))), 0.01f, 170.0f);
    } else {
        camera->position =
            fly_along(camera->target, fly_unit(offset), fly_clampf(factor * fly_length(offset), 1e-3f, 1e3f));
    }
}

/* As a turntable, which stops short of the poles. */
void view_camera_orbit(fly_camera *camera, float across, float down)
{
    *camera = fly_camera_orbit(camera, -DEGREES_ACROSS * across);
    const fly_vec3 offset = fly_sub(camera->position, camera->target), up = fly_unit(camera->up);
    const float height = asinf(fly_clampf(fly_dot(fly_unit(offset), up), -1.0f, 1.0f)),
                wanted = fly_clampf(height + fly_radians(DEGREES_ACROSS * down), -1.55f, 1.55f);
    camera->position = fly_add(camera->target, fly_turned(offset, fly_unit(fly_cross(offset, up)), wanted - height));
}

void view_camera_pan(fly_camera *camera, float across, float down)
{
    fly_space axes = {0};
    fly_space_face(&axes, camera, NULL);
    const float height = 2.0f * fly_camera_half_height(camera) *
                         (camera->orthographic ? 1.0f : fly_distance(camera->position, camera->target));
    const fly_vec3 shift = fly_space_turn_out(&axes, fly_v3(-across * height, down * height, 0.0f));
    camera->position = fly_add(camera->position, shift);
    camera->target = fly_add(camera->target, shift);
}
