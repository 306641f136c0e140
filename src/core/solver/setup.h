/* Readies an objective for one view and goal. The objective may not move afterwards. */
#ifndef FLY_SOLVER_SETUP_H
#define FLY_SOLVER_SETUP_H

#include "core/solver/objective.h"

/* What its surface must hold. */
fly_sampling fly_objective_sampling(const fly_goal *goal, const fly_solver_options *options);

/* Once the surface is sampled: the first finds what room the lights have, and the second their exposure. */
fly_result fly_objective_init_parameters(fly_objective *objective, const fly_goal *goal,
                                         const fly_solver_options *options, const fly_kernels *kernels,
                                         fly_arena *arena, fly_error *error);
fly_result fly_objective_init_exposure(fly_objective *objective, const fly_goal *goal,
                                       const fly_solver_options *options, fly_arena *arena, fly_error *error);

/* Once the steady lights are chosen: readies it for the search proper. */
fly_result fly_objective_init_search(fly_objective *objective, const fly_solver_options *options, fly_arena *arena,
                                     fly_error *error);

/* Emission, and the light of the host's lamps. */
fly_shaded fly_shade_lamps(fly_response *response, const fly_solver_options *options);

#endif
