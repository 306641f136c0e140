/* What the samples mirror of a rig's surround. Their rays do not depend on the lights, so they are found once. */
#ifndef FLY_VISIBILITY_MIRRORS_H
#define FLY_VISIBILITY_MIRRORS_H

#include "core/surface/surface.h"

/* One smooth lobe of a block of samples. */
typedef struct fly_mirror_block {
    fly_ray_block rays;
    fly_color_block reflectance; /* times the share of it that is looked up in the surround */
    float escape[FLY_BLOCK];     /* the share that is not lost in the subject's other parts */
    size_t block;
    bool is_through_glass;
} fly_mirror_block;

typedef struct fly_mirrors {
    size_t count; /* 0 if no sample is smooth */
    fly_mirror_block *blocks;
} fly_mirrors;

/* Every ray escapes, until the next call. False without memory. */
bool fly_mirrors_create(fly_mirrors *mirrors, const fly_surface *surface, fly_arena *arena);

/* Adds to the emission of glass what it shows of the background, which is as displayed. */
void fly_show_page_through_glass(fly_surface *surface, fly_vec3 page);

/* Finds the rays that the subject blocks: with the host's tracer, or else from `sky`, which has a row of each sample's
 * visibility for each direction. */
void fly_mirrors_trace(fly_mirrors *mirrors, const fly_surface *surface, fly_rays tracer);
void fly_mirrors_occlude(fly_mirrors *mirrors, const fly_surface *surface, const float *sky, const fly_vec3 *directions,
                         size_t direction_count);

void fly_mirrors_add(const fly_mirrors *mirrors, const fly_kernels *kernels, const fly_surround *surround,
                     fly_color_block *colors);

#endif
