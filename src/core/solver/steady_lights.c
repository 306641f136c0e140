#include "core/solver/steady_lights.h"

enum { CANDIDATES = 6, EXPLORATIONS = 2 };

bool fly_steady_prepare(fly_optimizer *optimizer, fly_objective *objective, const fly_candidate *carried, uint64_t seed,
                        fly_arena *arena)
{
    fly_parameters *parameters = &objective->parameters;
    const fly_bounds *bounds = &parameters->steady.bounds;
    if (carried) {
        fly_coordinates point;
        fly_candidate_to_point(&parameters->steady, carried, point);
        parameters->start = fly_candidate_from_point(parameters, &parameters->steady, point);
    }
    if (carried || bounds->count == 0) {
        return true;
    }
    fly_objective_expect_steady_lights(objective);
    /* A light in a hollow is hidden or seen within a few degrees, which is too rough for a surrogate. */
    const int rounds = EXPLORATIONS + bounds->count;
    return parameters->hollow.radius > 0.0f
               ? fly_optimizer_prepare(optimizer, bounds, 2 * CANDIDATES, 2 * rounds, seed, arena)
               : fly_optimizer_prepare(optimizer, bounds, CANDIDATES, rounds, seed, arena) &&
                     fly_optimizer_guide(optimizer, fly_objective_cost_model(objective), arena);
}

typedef struct ensemble {
    fly_optimizer *optimizer;
    fly_objective *objective;
} ensemble;

static void try_member(void *context, int item, int worker)
{
    const ensemble *job = context;
    const fly_parameters *parameters = &job->objective->parameters;
    fly_coordinates point;
    fly_optimizer_member_point(job->optimizer, item, point, worker);
    const fly_candidate candidate = fly_candidate_from_point(parameters, &parameters->steady, point);
    fly_member *member = &job->optimizer->members[item];
    fly_trial trial;
    trial.records = job->objective->worker_buffers[worker].records;
    fly_objective_begin_steady_lights(job->objective, &candidate, &trial, worker);
    member->score = fly_objective_end(job->objective, &trial, member->measures, worker);
}

void fly_steady_step(fly_optimizer *optimizer, fly_objective *objective)
{
    fly_optimizer_sample(optimizer);
    fly_workers_run(objective->response.workers, try_member, &(ensemble){optimizer, objective},
                    optimizer->member_count);
    fly_optimizer_update(optimizer);
    if (fly_optimizer_is_done(optimizer)) {
        fly_coordinates point;
        fly_optimizer_best_point(optimizer, point);
        objective->parameters.start =
            fly_candidate_from_point(&objective->parameters, &objective->parameters.steady, point);
    }
}
