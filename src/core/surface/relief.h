#ifndef FLY_RELIEF_H
#define FLY_RELIEF_H

#include "core/surface/tiles.h"

/* Fills in the facts that come from the blurred depth: depth.relative, and form.x to form.z. False without memory. */
bool fly_describe_relief(const fly_surface *surface, const fly_scan *scan, const fly_tile *tiles, fly_arena *arena);

#endif
