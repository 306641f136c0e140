/* Edges may lie behind glass, where the first hits cannot reveal them. So one path is followed from each pixel's
 * centre, and more only where that differs from a neighbour's. */
#ifndef FLY_CPU_GLASS_PIXELS_H
#define FLY_CPU_GLASS_PIXELS_H

#include "studio/render/cpu/tile_builder.h"

/* Adds pixels whose centres' rays have hit something see-through. */
void fly_tile_builder_add_glass_pixels(fly_tile_builder *builder, const uint16_t *pixels, const fly_intersection *hits,
                                       size_t count);

#endif
