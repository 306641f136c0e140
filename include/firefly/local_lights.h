/* Lights whose strength changes from place to place, after Lee, Hao and Varshney, "Light Collages" (2004). A surface at
 * p, with the normal n, shows
 *
 *     emission + w_0(p) lit + diffuse openness intensity sum_k w_k(p) broad(n . direction_k)
 *
 * where `lit` is what the rig's other lights give it. Local lights cast no shadow and leave no highlight, so the
 * picture keeps one set of each. The weights w are interpolated on a lattice. Lattice and directions are in the
 * subject's frame (the world's axes, about its centre, in its radii), so they stay on the surface wherever the camera
 * goes. */
#ifndef FIREFLY_LOCAL_LIGHTS_H
#define FIREFLY_LOCAL_LIGHTS_H

#include "firefly/shading.h"

enum { FLY_LOCAL_LIGHTS = FLY_BLOCK - 1, FLY_LOCAL_ANCHORS = 16, FLY_MAX_LATTICE_NODES = 1 << 17 };

typedef struct fly_local_weights {
    float rig; /* w_0 */
    float lights[FLY_LOCAL_LIGHTS];
} fly_local_weights;

struct fly_local_lights {
    float intensity;
    fly_vec3 directions[FLY_LOCAL_LIGHTS]; /* unit, towards each light */
    fly_vec3 anchors[FLY_LOCAL_ANCHORS];   /* points of the surface that it was made for; it fits no other */
    fly_vec3 origin;                       /* of node 0, 0, 0 */
    fly_vec3 axes[3];                      /* of the lattice: unit, and at right angles */
    float spacing;
    int size[3];                /* nodes along each axis. Beyond the outermost, their weights hold */
    fly_local_weights *weights; /* the first axis runs fastest */
};

/* With weights that change nothing. NULL without memory, or unless each size is 2 or more and there are at most
 * FLY_MAX_LATTICE_NODES. A rig frees its own. */
FLY_API fly_local_lights *fly_local_lights_create(const int size[3]);
FLY_API fly_local_lights *fly_local_lights_copy(const fly_local_lights *local);
FLY_API void fly_local_lights_destroy(fly_local_lights *local);

/* Takes samples in the world from their colours under the rig's other lights, emission included, to the whole sum. */
FLY_API void fly_local_lights_shade(const fly_local_lights *local, const fly_space *space,
                                    const fly_sample_block *samples, const fly_color_block *emission,
                                    size_t block_count, fly_color_block *colors);

#endif
