/* The floor's extent, for framing, and its shadow as a renderer reads it. */
#ifndef FLY_RENDER_FLOOR_H
#define FLY_RENDER_FLOOR_H

#include "firefly/studio/floor.h"
#include "studio/render/lens.h"

enum { FLY_FLOOR_CORNERS = 16 };

/* The floor under the scene's present pose. It is level, unless the camera is rolled or upside down, as a molecule's
 * may be: then it lies across the camera's up. */
fly_floor fly_floor_under(const fly_scene *scene, const fly_camera *camera);

/* A convex outline of the subject's plan, on the floor. Each corner is pushed out by `widening`. */
void fly_floor_outline(const fly_floor *floor, const fly_scene *scene, float widening,
                       fly_vec3 corners[FLY_FLOOR_CORNERS]);

/* The share of the background's light that the shadow leaves in a pixel. Where the picture has alpha, it is 1 - alpha
 * of black instead, for programs that blend displayed values, as browsers and editors do. It is exactly 1 along the
 * picture's border. */
float fly_floor_shadow_leaves(const fly_floor_shadow *shadow, const fly_lens *lens, int x, int y, bool has_alpha);

#endif
