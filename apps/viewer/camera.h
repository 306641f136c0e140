/* Moves a camera, and takes it between a scene's world and its file's coordinates, on a thread that has no scene. */
#ifndef VIEW_CAMERA_H
#define VIEW_CAMERA_H

#include "viewer/design.h"

/* The world's origin and axes, in the file's coordinates. The axes are square to each other, and equally long. */
typedef struct view_world {
    fly_double3 origin, axes[3];
} view_world;

view_world view_world_of(const fly_scene *scene);
fly_vec3 view_place_from_file(const view_world *world, fly_double3 place);
fly_camera view_camera_from_file(const view_world *world, view_placement placement);
view_placement view_camera_to_file(const view_world *world, fly_camera camera);

/* As --camera-roll-angle. */
fly_camera view_camera_roll(fly_camera camera, float degrees);

/* `across` and `down` are in heights of the picture. */
void view_camera_orbit(fly_camera *camera, float across, float down);
void view_camera_pan(fly_camera *camera, float across, float down);
void view_camera_zoom(fly_camera *camera, float factor);

#endif
