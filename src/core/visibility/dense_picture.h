/* The building blocks of a dense surface's picture, and the adjoint that takes their derivatives back to its samples.
 */
#ifndef FLY_VISIBILITY_DENSE_PICTURE_H
#define FLY_VISIBILITY_DENSE_PICTURE_H

#include "core/visibility/response.h"

typedef struct fly_dense_picture {
    const fly_response *response; /* whose first worker's buffers hold the colours, the shades and the blocks */
    bool with_variance;
    float *lightness, *plain_lightness; /* of each cell, with and without the local lights */
    float *slopes;                      /* of each tile's L*, by its brightness */
    float *scenery;                     /* three rows: its samples' L*, their plain L*, and the slopes */
    float *by_cell;
    float *outline_terms;
    fly_color_block *outline_colors;

    /* For each sample, the energy's derivative by its brightness, and by a factor on its colour apart from that. */
    float *by_shade, *by_gain;
} fly_dense_picture;

/* The derivative by each building block from FLY_TERM_BRIGHTNESS on, or NULL where it is 0. */
typedef const float *fly_block_derivatives[FLY_TERM_SHAPE - FLY_TERM_BRIGHTNESS];

/* If memory runs out, the arena says so. */
fly_dense_picture fly_dense_picture_create(const fly_response *response, bool with_variance, fly_arena *arena);

/* From the response's colours and shades. The last one taken becomes the plain picture if `is_plain`. */
float *fly_dense_picture_take(fly_dense_picture *picture, float level, bool is_plain);

void fly_dense_picture_reverse(fly_dense_picture *picture, const fly_block_derivatives derivatives);

#endif
