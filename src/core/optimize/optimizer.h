/* Minimises a function of a few bounded variables without derivatives, by ensembles of Latin hypercube samples (Stoppel
 * et al. 2019, section 3.3), in three phases:
 *
 *     exploration   ensembles spread over the whole range of the broad variables
 *     restarts      a short CMA-ES run from each of the best points found that lie far apart
 *     final         the best run goes on, in every variable, until the iterations end
 *
 * Where each score is costly, a guide (trust_region.h) takes the place of the last two, and needs far fewer.
 *
 * It knows nothing of lights: the caller scores each ensemble's members, in any order, and hands the scores back. */
#ifndef FLY_OPTIMIZE_OPTIMIZER_H
#define FLY_OPTIMIZE_OPTIMIZER_H

#include "core/base/arena.h"
#include "core/optimize/trust_region.h"

#include <math.h>

typedef struct fly_axis {
    float start, low, high;
    float step; /* a change that matters */
} fly_axis;

typedef struct fly_bounds {
    int count;
    int broad_count; /* the first axes; the others keep their start until the final */
    fly_axis axes[FLY_MAX_DIMENSIONS];
} fly_bounds;

typedef struct fly_score {
    float energy;
    float violation; /* how far the rig breaks its limits: 0 if it keeps them, about 1 if badly */
} fly_score;

/* Keeping the limits comes before any energy. */
static inline bool fly_score_is_better(fly_score a, fly_score b)
{
    return isfinite(a.energy) && (a.violation < b.violation || (a.violation == b.violation && !(a.energy >= b.energy)));
}

typedef struct fly_member {
    _Alignas(64) fly_coordinates normal;
    fly_coordinates offset;
    fly_coordinates place; /* in steps from the start, within bounds */
    float overshoot;       /* how far outside them it was drawn */
    fly_score score;
    float measures[FLY_MAX_MEASURES]; /* for the guide, if there is one */
} fly_member;

enum { FLY_MAX_RESTARTS = 8 };

typedef struct fly_optimizer {
    fly_bounds bounds;
    uint64_t random;
    int member_count, parent_count, restart_count;
    int iteration, exploration_end, restarts_end, iteration_count;
    bool is_cold;
    float violation_cost; /* energy for a unit of violation */

    fly_member *members;  /* this ensemble */
    fly_member *explored; /* all of the exploration's */
    float *quantiles, *weights;
    fly_cma_es cma_runs[FLY_MAX_RESTARTS];
    float cma_es_costs[FLY_MAX_RESTARTS];
    fly_member best;

    fly_coordinates origin;       /* of the exploration */
    float reach;                  /* and its range, in steps */
    fly_trust_region *guide;      /* in place of the CMA-ES runs, or NULL */
    fly_coordinates guide_scales; /* its units in a step */
    float guide_start;            /* its progress when the exploration ends */
} fly_optimizer;

/* False without memory. */
bool fly_optimizer_prepare(fly_optimizer *optimizer, const fly_bounds *bounds, int member_count, int iteration_count,
                           uint64_t seed, fly_arena *arena);

/* After that. From then on each member needs its measures too. False without memory. */
bool fly_optimizer_guide(fly_optimizer *optimizer, fly_cost_model model, fly_arena *arena);

/* Begins again, without allocating. The bounds have as many axes as before, and there is no guide. */
void fly_optimizer_restart(fly_optimizer *optimizer, const fly_bounds *bounds);

/* Before the first iteration: shortens the search to one run from this point, which is near a good one. */
void fly_optimizer_resume(fly_optimizer *optimizer, const float *point);

bool fly_optimizer_is_done(const fly_optimizer *optimizer);

/* Before the final, rough scores will do. */
bool fly_optimizer_is_rough(const fly_optimizer *optimizer);

/* One iteration: draw; then, for each member, on any thread, get its point and set its score; then learn. */
void fly_optimizer_sample(fly_optimizer *optimizer);
void fly_optimizer_member_point(fly_optimizer *optimizer, int index, float *point, int worker);
void fly_optimizer_update(fly_optimizer *optimizer);

void fly_optimizer_best_point(const fly_optimizer *optimizer, float *point);

#endif
