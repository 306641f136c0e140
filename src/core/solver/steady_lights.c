#include "core/solver/steady_lights.h"

enum { CANDIDATES = 12, LEAST_ITERATIONS = 2 };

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
    return carried || bounds->count == 0 ||
           fly_optimizer_prepare(optimizer, bounds, CANDIDATES,
                                 (LEAST_ITERATIONS + bounds->count) * (parameters->hollow.radius > 0.0f ? 2 : 1), seed,
                                 arena);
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
    fly_optimizer_member_point(job->optimizer, item, point);
    const fly_candidate candidate = fly_candidate_from_point(parameters, &parameters->steady, point);
    job->optimizer->members[item].score = fly_objective_evaluate_steady_lights(job->objective, &candidate, worker);
}

void fly_steady_step(fly_optimizer *optimizer, fly_objective *objective)
{
    fly_optimizer_sample(optimizer);
    fly_workers_run(objective->response.workers, try_member, &(ensemble){optimizer, objective}, CANDIDATES);
    fly_optimizer_update(optimizer);
    if (fly_optimizer_is_done(optimizer)) {
        fly_coordinates point;
        fly_optimizer_best_point(optimizer, point);
        objective->parameters.start =
            fly_candidate_from_point(&objective->parameters, &objective->parameters.steady, point);
    }
}
