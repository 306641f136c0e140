/* Exposure along a path, under the setting `steady-brightness`. */
#ifndef FLY_SOLVER_PATH_METER_H
#define FLY_SOLVER_PATH_METER_H

#include "core/solver/objective.h"

/* Exposes the candidate for its whole path, and makes the mean brightness there the objective's steady one. */
void fly_meter_path(fly_objective *objective, fly_candidate *candidate);

/* That, and then the fill's gain at each moment. */
void fly_meter_fill_track(fly_objective *objective, fly_candidate *candidate);

#endif
