/* The bounces of lamps in a room, after Keller's "Instant Radiosity" (1997). A few paths from each pixel would find a
 * spot's small, bright pool only by chance, and leave blotches. These paths start from the lamps instead. */
#ifndef FLY_CPU_VIRTUAL_LIGHTS_H
#define FLY_CPU_VIRTUAL_LIGHTS_H

#include "studio/render/cpu/tile.h"

typedef struct fly_virtual_lights fly_virtual_lights;

/* For those of a rig's lights that bounce. NULL unless the rig is photometric. Free with g_free. */
fly_virtual_lights *fly_virtual_lights_create(fly_tracer *tracer, const fly_rig *rig, const fly_space *space);

void fly_render_tile_add_virtual_lights(const fly_render_tile *tile, const fly_tracer *tracer,
                                        const fly_virtual_lights *lights, fly_color_block *colors);

#endif
