/* The key to a scene's colours by value: a row for each scale, along the foot of the picture. */
#ifndef FLY_RENDER_LEGEND_H
#define FLY_RENDER_LEGEND_H

#include "studio/render/text.h"

/* How many pixels it takes from the foot, with text of this size. */
int fly_legend_height(size_t rows, int text_size);

/* `background` is linear. */
fly_result fly_legend_draw(const fly_scene *scene, const fly_picture *picture, int text_size, fly_vec3 background,
                           fly_error *error);

#endif
