/* A key that swings aside lights less of what the camera sees, so the fill makes up the difference and the picture's
 * mean brightness holds. Raising the key instead would burn the side that faces it. */
#ifndef FLY_SOLVER_STEADY_FILL_H
#define FLY_SOLVER_STEADY_FILL_H

#include "core/visibility/response.h"

/* Of decoded lights, where it follows the key; NULL if it is out. */
fly_light *fly_fill_among(fly_light *lights, size_t count);

/* Adds these lights to `before` in the solver's own shading, with the fill's intensity changed to give this mean
 * brightness. `of_fill` is scratch, and the result is in the worker's buffers. */
fly_shaded fly_shade_steadied(fly_response *response, float brightness, fly_shaded of_fill, fly_shaded before,
                              fly_light *lights, size_t count, int worker);

#endif
