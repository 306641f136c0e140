/* Exposure along a path, under the setting `steady-brightness`. A key that swings aside lights less of what the camera
 * sees, so the fill makes up the difference and the picture's mean brightness holds. Raising the key instead would
 * burn the side that faces it. */
#ifndef FLY_SOLVER_PATH_METER_H
#define FLY_SOLVER_PATH_METER_H

#include "core/solver/objective.h"

/* Adds these lights to `before` in the solver's own shading, with the fill's intensity changed to give the objective's
 * steady brightness. The result is in the worker's buffers. */
fly_shaded fly_shade_steadied(fly_objective *objective, fly_shaded before, fly_light *lights, size_t count, int worker);

/* Exposes the candidate for its whole path, and makes the mean brightness there the objective's steady one. */
void fly_meter_path(fly_objective *objective, fly_candidate *candidate);

/* That, and then the fill's gain at each moment. */
void fly_meter_fill_track(fly_objective *objective, fly_candidate *candidate);

#endif
