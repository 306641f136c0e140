/* Moves positions and directions between the world and the subject's space. */
#ifndef FLY_SPACE_H
#define FLY_SPACE_H

#include "core/base/vec.h"
#include "firefly/geometry.h"

static inline fly_vec3 fly_space_turn_in(const fly_space *space, fly_vec3 direction)
{
    return fly_v3(fly_dot(direction, space->right), fly_dot(direction, space->up), fly_dot(direction, space->back));
}

static inline fly_vec3 fly_space_turn_out(const fly_space *space, fly_vec3 direction)
{
    return fly_along(fly_along(fly_scale(space->right, direction.x), space->up, direction.y), space->back, direction.z);
}

static inline fly_vec3 fly_space_from_world(const fly_space *space, fly_vec3 position)
{
    return fly_space_turn_in(space, fly_scale(fly_sub(position, space->center), 1.0f / space->radius));
}

/* A room's empty region is this many radii wide, so that the usual distances of lights fit in it. */
#define FLY_ROOM_RADII 8.0f

/* `source` is a position, or a unit direction if it is distant. */
static inline fly_ray fly_ray_towards(fly_vec3 origin, fly_vec3 source, bool is_distant)
{
    if (is_distant) {
        return (fly_ray){origin, source, INFINITY};
    }
    float reach = fly_length(fly_sub(source, origin)) + 1e-30f;
    return (fly_ray){origin, fly_scale(fly_sub(source, origin), 1.0f / reach), reach};
}

/* Sets the axes from a camera, or says what is wrong with it. */
fly_result fly_space_face(fly_space *space, const fly_camera *camera, fly_error *error);

/* That the arrays are there, and hold something. Their numbers are not read. */
fly_result fly_geometry_check_arrays(const fly_geometry *geometry, fly_error *error);

/* A subject with scenery round it counts as a part. */
fly_subject_kind fly_geometry_kind(const fly_geometry *geometry);

/* Half the picture's height: at unit distance in perspective, in world units otherwise. */
static inline float fly_camera_half_height(const fly_camera *camera)
{
    float slope = tanf(0.5f * fly_radians(camera->fov_y_degrees));
    return camera->orthographic ? slope * fly_length(fly_sub(camera->target, camera->position)) : slope;
}

#endif
