/* What a formula can know of the materials. */
#ifndef FLY_MATERIAL_FACTS_H
#define FLY_MATERIAL_FACTS_H

#include "core/surface/surface.h"
#include "core/surface/tiles.h"

/* Glass in front of a point, as over a dial, becomes its clearcoat, with the glass's own normal. */
void fly_cover_with_glass(const fly_scan *scan, fly_pixel pixel, fly_point *point);

/* Sets a tile's blocks from FLY_TERM_GLOSS to FLY_TERM_ALBEDO_CONTRAST. `material` is its first sample's. */
void fly_describe_material(const fly_surface *surface, const fly_scan *scan, const fly_tile *tile,
                           const fly_material *material, size_t index);

#endif
