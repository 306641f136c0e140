/* The samples' own colours, in the groups by which colour error is measured. */
#ifndef FLY_PALETTE_H
#define FLY_PALETTE_H

#include "core/base/arena.h"
#include "firefly/shading.h"

enum { FLY_PALETTE_SIZE = 8 };

/* Each array has a place for every sample. */
typedef struct fly_palette {
    int count;       /* of groups: one for each common colour, and one for the rare ones together */
    uint8_t *groups; /* FLY_PALETTE_SIZE for a sample in none, such as a metal */
    fly_vec3 *colors;
    float *brightness;  /* of its colour as given */
    float *sensitivity; /* CIEDE2000 for a unit of brightness */
} fly_palette;

/* Only samples with a weight count. False without memory. */
bool fly_palette_create(fly_palette *palette, const fly_material *materials, const float *weights, size_t count,
                        fly_arena *arena);

#endif
