#ifndef FLY_SOLVER_H
#define FLY_SOLVER_H

#include "core/search/judge.h"

struct fly_solver {
    fly_arena arena;
    fly_judge judge;
    fly_anneal anneal;
};

/* fly_solver_create at a chosen vector width. */
fly_solver *fly_solver_create_with(const fly_kernels *kernels, const fly_geometry *geometry, const fly_camera *camera,
                                   const fly_goal *goal, const fly_solver_options *options, fly_error *error);

#endif
