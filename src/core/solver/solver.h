#ifndef FLY_SOLVER_SOLVER_H
#define FLY_SOLVER_SOLVER_H

#include "core/solver/levenberg_marquardt.h"
#include "core/solver/local_search.h"
#include "core/solver/match_descent.h"
#include "core/surface/surface_builder.h"

/* Borrowed until the solver is ready. */
typedef struct fly_problem {
    const fly_geometry *geometry; /* or else */
    const fly_gbuffer *gbuffer;
    const fly_camera *camera;
    const fly_goal *goal;
    const fly_solver_options *options; /* may be NULL */
    const fly_kernels *kernels;        /* NULL for the widest */

    const fly_candidate *carried; /* optional: the best for a view like this one, under the same goal */
    bool is_incremental;          /* only improve on that, with fewer tiles and iterations */

    /* Optional, for the paper's way of matching: a surface that outlasts the solver, and the camera's direction in the
     * subject's coordinates. */
    fly_response_surface *surface;
    fly_vec3 camera_direction;

    bool lacks_local_lights; /* the caller can use none */
} fly_problem;

struct fly_solver {
    fly_arena arena;
    fly_objective objective;
    fly_optimizer steady; /* for the lights round a moving key, while it is being prepared */
    fly_optimizer optimizer;
    fly_descent descent; /* in its place, if that has a surface */
    fly_levmar *levmar;  /* after it, or NULL */
    fly_trial *trials;   /* one for each member, if the host renders them */
    int next_member;
    fly_local_search local; /* after all those, if it has views */
    fly_rig plain;          /* what they found */

    fly_problem problem;
    fly_solver_options options;
    fly_surface_builder builder;
    bool has_parameters, is_metered, is_ready;
};

fly_result fly_lamps_check(const fly_placed_light *lamps, size_t count, fly_error *error);
fly_result fly_pin_check(fly_pin pin, fly_error *error);

/* The caller's options over the defaults, checked. */
fly_result fly_solver_options_take(fly_solver_options *taken, const fly_solver_options *given, const fly_goal *goal,
                                   fly_error *error);

static inline bool fly_goal_descends(const fly_goal *goal)
{
    return goal->look && goal->method == FLY_MATCH_PAPER && goal->motion == FLY_STILL;
}

fly_solver *fly_solver_create_for(const fly_problem *problem, fly_error *error);

/* The same in small steps: begin, then prepare until it is ready. */
fly_solver *fly_solver_begin(const fly_problem *problem, fly_error *error);
fly_result fly_solver_prepare(fly_solver *solver, int part_count, fly_error *error);

/* fly_solver_step, for only so many candidates. */
bool fly_solver_try(fly_solver *solver, int member_count);

/* The best so far, which is the carried candidate unless the search has beaten that, exposed. False if none has a
 * finite energy. */
bool fly_solver_candidate(fly_solver *solver, fly_candidate *candidate, fly_error *error);

fly_rig *fly_solver_rig_for(const fly_solver *solver, const fly_candidate *candidate, fly_error *error);

/* local_setup.c. Each of the first two does nothing unless the goal has local lights. The first needs the solver's
 * scan, and the second its program. */
fly_result fly_solver_sample_densely(fly_solver *solver, fly_error *error);
bool fly_solver_prepare_local_search(fly_solver *solver);

/* Returns whether there is more to do. */
bool fly_solver_step_local_search(fly_solver *solver);

/* After its first step. The caller owns it, and has yet to apply the setting `exposure`. */
fly_rig *fly_solver_local_rig(fly_solver *solver, fly_error *error);

#endif
