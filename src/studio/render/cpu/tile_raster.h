/* Finds what the rays through the centres of a tile's pixels hit, by drawing its bin. That gives the same as the
 * tracer, in a third of the time. */
#ifndef FLY_CPU_TILE_RASTER_H
#define FLY_CPU_TILE_RASTER_H

#include "studio/render/cpu/bins.h"
#include "studio/render/cpu/tile.h"

/* `rays` go through the centres of `pixels`. Returns false, with no result, if tracing them would be faster. */
bool fly_render_tile_rasterize(const fly_render_tile *tile, const fly_bin *bin, const fly_tracer *tracer,
                               const fly_lens *lens, const uint16_t *pixels, const fly_ray *rays, size_t count,
                               fly_intersection *hits);

#endif
