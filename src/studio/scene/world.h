/* Where the world lies in the file's coordinates. */
#ifndef FLY_SCENE_WORLD_H
#define FLY_SCENE_WORLD_H

#include "studio/scene/scene.h"

/* Centres and scales the framed box, and turns `up` to +Y and the format's front to +Z. With no front, a Z-up model
 * faces -Y, as in CAD. */
void fly_scene_place_world(fly_scene *scene, fly_vec3 up);

/* Finds a posed scene's front from its shape, and its up too unless the options give that. The floor's normal is in the
 * file's axes, or zero. */
void fly_scene_stand_upright(fly_scene *scene, fly_vec3 floor_normal);

#endif
