#ifndef FLY_SOLVER_LOCAL_SETUP_H
#define FLY_SOLVER_LOCAL_SETUP_H

#include "core/solver/solver.h"

/* Each does nothing unless the goal has local lights. The first needs the solver's scan, and the second its program. */
fly_result fly_solver_sample_densely(fly_solver *solver, fly_error *error);
bool fly_solver_prepare_local_search(fly_solver *solver);

/* Returns whether there is more to do. */
bool fly_solver_step_local_search(fly_solver *solver);

/* After its first step. The caller owns it, and has yet to apply the setting `exposure`. */
fly_rig *fly_solver_local_rig(fly_solver *solver, fly_error *error);

#endif
