/* Which way up a shape stands, and which way it faces, from the shape alone. */
#ifndef FLY_SCENE_UPRIGHT_H
#define FLY_SCENE_UPRIGHT_H

#include "studio/scene/scene.h"
#include "studio/scene/subject/shape_features.h"

/* The probability of each orientation on the world's axes, backdrops aside. All are equal if there is too little to go
 * by. */
void fly_estimate_orientation(const fly_scene *scene, float probabilities[FLY_ORIENTATIONS]);

/* The side of the world that is the top: +Y, unless there is clear evidence for another. `floor_normal` is zero if
 * there is no floor. */
int fly_find_top(const fly_scene *scene, const float orientations[FLY_ORIENTATIONS], fly_vec3 floor_normal);

/* In the world: the side that clearly is the front of a shape with this top, or zero. */
fly_vec3 fly_find_front(const float orientations[FLY_ORIENTATIONS], int top);

#endif
