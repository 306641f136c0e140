#ifndef FLY_SURFACE_PYRAMID_BUILDER_H
#define FLY_SURFACE_PYRAMID_BUILDER_H

#include "core/surface/pixel_sets.h"

/* Fills in the pyramid of a dense surface whose tiles have been sampled. False without memory. */
bool fly_pyramid_build(fly_surface *surface, const fly_tile *tiles, fly_pixel_set smooth_pairs, fly_arena *arena,
                       fly_arena *scratch);

#endif
