/* What counts as a change of shape, both for the solver's energy and for the hidden-shape measure (docs/methods.md). */
#ifndef FLY_SHAPE_PAIR_H
#define FLY_SHAPE_PAIR_H

#include "core/base/vec.h"

#define FLY_SHAPE_PAIR_COSINE 0.96592583f /* of 15 degrees */
#define FLY_FLAT_PAIR_COSINE 0.99026807f  /* of 8 */
#define FLY_SHAPE_PAIR_SLOPE 3.0f         /* depth over width */

static inline bool fly_is_depth_step(float depth_difference, float cell_width)
{
    return fabsf(depth_difference) > FLY_SHAPE_PAIR_SLOPE * cell_width;
}

/* Whether two neighbouring cells differ enough, in unit normal or in depth, that a viewer should see a difference. */
static inline bool fly_is_shape_pair(fly_vec3 normal, fly_vec3 other_normal, float depth_difference, float cell_width)
{
    const bool turns = fly_dot(normal, other_normal) < FLY_SHAPE_PAIR_COSINE,
               steps = fly_is_depth_step(depth_difference, cell_width);
    return turns | steps;
}

#endif
