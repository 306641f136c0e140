/* The OpenGL renderer with a context of its own, drawing into memory. */
#ifndef FIREFLY_STUDIO_OFFSCREEN_H
#define FIREFLY_STUDIO_OFFSCREEN_H

#include "firefly/studio/gl.h"

typedef struct fly_offscreen fly_offscreen;

/* Its context becomes current on the calling thread. */
FLY_API fly_offscreen *fly_offscreen_create(fly_error *error);
FLY_API void fly_offscreen_destroy(fly_offscreen *offscreen);

/* Give this its scene before drawing. */
FLY_API fly_gl *fly_offscreen_gl(const fly_offscreen *offscreen);

/* Uses the options' format, background, floor and depth cues. The picture holds until the next. */
FLY_API const fly_picture *fly_offscreen_draw(fly_offscreen *offscreen, const fly_camera *camera,
                                              const fly_light_list *lights, const fly_render_options *options,
                                              fly_error *error);

#endif
