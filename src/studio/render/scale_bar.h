/* A bar of a round length, with that length over it, in a strip of its own at the picture's right. */
#ifndef FLY_RENDER_SCALE_BAR_H
#define FLY_RENDER_SCALE_BAR_H

#include "firefly/studio/sheet.h"
#include "studio/render/text.h"

/* The longest of 1, 2 or 5 times a power of ten that is within `most_pixels`. The scene must know its unit. */
fly_scale_bar fly_scale_bar_of(const fly_scene_facts *scene, double units_per_pixel, int most_pixels);

int fly_scale_bar_height(int text_size);

/* `bottom` is the strip's, and `background` is linear. */
fly_result fly_scale_bar_draw(const fly_scale_bar *bar, const fly_picture *picture, int bottom, int text_size,
                              fly_vec3 background, fly_error *error);

#endif
