/* A solver's rigs, and their energy. */
#include "core/base/error.h"
#include "core/solver/path_meter.h"
#include "core/solver/solver.h"
#include "core/visibility/lit_side.h"

void fly_objective_fill_rig(const fly_objective *objective, const fly_candidate *candidate, fly_rig *rig)
{
    rig->tone = objective->response.tone;
    rig->light_count = fly_decode_rig(&objective->parameters, candidate, rig->lights);
    for (size_t i = 0; i < objective->scene_light_count; i++) {
        rig->lights[rig->light_count++] = objective->scene_lights[i];
    }
}

static fly_rig *make_rig(const fly_objective *objective, const fly_candidate *candidate, fly_error *error)
{
    fly_rig *rig = fly_rig_create((size_t)objective->parameters.lights.count + objective->scene_light_count);
    if (!rig) {
        fly_no_memory(error);
        return NULL;
    }
    fly_objective_fill_rig(objective, candidate, rig);
    fly_rig_hold_panorama(rig);
    return rig;
}

static fly_rig *expose(fly_rig *rig, float stops)
{
    if (rig) {
        fly_rig_expose(rig, stops);
    }
    return rig;
}

/* The light on the lit side, summed over a few places on the path. */
static float light_along(fly_objective *objective, const fly_candidate *candidate, bool is_exact)
{
    fly_response *response = &objective->response;
    fly_light *lights = objective->worker_buffers[0].lights;
    float delivered[FLY_MAX_TEMPLATE_LIGHTS], sum = 0.0f;
    fly_track path;
    fly_decode_path(&objective->parameters, candidate, &path);
    const bool was_exact = response->is_exact;
    response->is_exact = is_exact;
    for (int k = 0; k < path.count; k += fly_maxi(path.count / 4, 1)) {
        const size_t count =
            fly_decode_lights(&objective->parameters, candidate, path.values[k], 0.0f, FLY_ALL_LIGHTS, lights);
        const fly_shaded shaded = fly_response_shade(response, response->dark, lights, count, 0.0f, delivered, 0);
        sum += fly_read_incident(&objective->surface, response->kernels, shaded.incident).subject;
    }
    response->is_exact = was_exact;
    return fly_maxf(sum, 1e-6f);
}

/* Where the goal names a brightness, the level has only come near it. Unless the search was free to close that gap, the
 * picture itself is metered. */
static void meter(fly_objective *objective, fly_candidate *candidate)
{
    const fly_parameters *parameters = &objective->parameters;
    /* Near a wall, cached shadows are partly blended from behind it, and miss light that does arrive. */
    if (parameters->meters_path) {
        const bool was_exact = objective->response.is_exact;
        objective->response.is_exact |= parameters->is_indoors;
        fly_meter_fill_track(objective, candidate);
        objective->response.is_exact = was_exact;
    } else if (parameters->motion == FLY_MOVING && parameters->is_indoors && !objective->response.is_exact) {
        candidate->values[FLY_LOG_GAIN] +=
            fly_minf(logf(light_along(objective, candidate, false) / light_along(objective, candidate, true)), 0.0f);
    }
    if (!parameters->meters_each) {
        return;
    }
    fly_objective_expose(objective, candidate, fly_decode_key(candidate), 0);
    if (!isnan(parameters->settings[FLY_SET_BRIGHTNESS]) &&
        fly_parameters_entry(parameters, FLY_KEY_LIGHT, FLY_STRENGTH)->kind != FLY_FREE) {
        fly_light *lights = objective->worker_buffers[0].lights;
        const fly_shaded shaded = fly_response_shade(&objective->response, objective->response.dark, lights,
                                                     fly_decode_rig(parameters, candidate, lights), 0.0f, NULL, 0);
        candidate->values[FLY_LOG_GAIN] +=
            logf(objective->exposure.rig_share * fly_gain_for_brightness(&objective->response, shaded.colors,
                                                                         parameters->settings[FLY_SET_BRIGHTNESS]));
    }
}

/* Tries sixths of a stop, from two stops under to one over, and keeps the goal's favourite. */
static void expose_best(fly_objective *objective, fly_rig *rig)
{
    const bool was_exact = objective->response.is_exact;
    float least = INFINITY, best = 0.0f;
    fly_response_use(&objective->response, false, objective->parameters.reach);
    expose(rig, 1.0f);
    for (int step = 6; step > -12; step--) {
        float energy = fly_objective_evaluate_rig(objective, rig);
        best = energy < least ? (float)step / 6.0f : best;
        least = fly_minf(energy, least);
        expose(rig, -1.0f / 6.0f);
    }
    expose(rig, 2.0f + best);
    fly_response_use(&objective->response, was_exact, objective->parameters.reach);
}

/* A goal that keeps its key far off was metered there. The paper's circle is nearer, and gets its own exposure. */
fly_rig *fly_solver_first_rig(fly_solver *solver, fly_error *error)
{
    fly_objective *objective = &solver->objective;
    fly_candidate candidate = objective->parameters.start;
    float distance = objective->parameters.is_indoors
                         ? fly_minf(FLY_START_DISTANCE, objective->parameters.settings[FLY_SET_DISTANCE])
                         : FLY_START_DISTANCE;
    float nearer = objective->parameters.motion == FLY_MOVING && !objective->parameters.meters_path
                       ? logf(distance) - candidate.values[FLY_LOG_DISTANCE]
                       : 0.0f;
    candidate.values[FLY_LOG_DISTANCE] += nearer;
    meter(objective, &candidate);
    fly_rig *rig = make_rig(objective, &candidate, error);
    if (rig && nearer != 0.0f) {
        for (size_t i = 0; i < rig->light_count; i++) {
            rig->lights[i].intensity *=
                rig->lights[i].path.count > 0 || fly_is_reflector(&rig->lights[i]) ? expf(2.0f * nearer) : 1.0f;
        }
        expose_best(objective, rig);
    }
    return expose(rig, objective->parameters.settings[FLY_SET_EXPOSURE]);
}

static fly_score objective_alone(fly_solver *solver, const fly_candidate *candidate)
{
    if (!solver->trials) {
        return fly_objective_evaluate(&solver->objective, candidate, false, 0);
    }
    fly_objective_begin(&solver->objective, candidate, false, solver->trials, 0);
    fly_objective_collect(&solver->objective);
    return fly_objective_end(&solver->objective, solver->trials, NULL, 0);
}

static bool find_best(fly_solver *solver, fly_candidate *candidate, fly_error *error)
{
    const fly_parameters *parameters = &solver->objective.parameters;
    const fly_optimizer *optimizer = &solver->optimizer;
    if (solver->descent.surface) {
        *candidate = fly_descent_candidate(&solver->descent, parameters);
        return true;
    }
    if (optimizer->iteration > 0 && isinf(optimizer->best.score.violation)) {
        fly_error_set(error, FLY_ERROR_FORMULA, "the formula has no finite value for any rig; does it divide by 0?");
        return false;
    }
    if (solver->levmar && solver->levmar->least_cost < INFINITY) {
        *candidate = fly_candidate_from_point(parameters, &parameters->free, solver->levmar->best);
        return true;
    }
    fly_coordinates point;
    fly_optimizer_best_point(optimizer, point);
    *candidate = fly_candidate_from_point(parameters, &parameters->free, point);
    if (solver->problem.carried && optimizer->iteration > 0) {
        fly_candidate_to_point(&parameters->free, solver->problem.carried, point);
        fly_candidate carried = fly_candidate_from_point(parameters, &parameters->free, point);
        *candidate =
            fly_score_is_better(optimizer->best.score, objective_alone(solver, &carried)) ? *candidate : carried;
    }
    return true;
}

bool fly_solver_candidate(fly_solver *solver, fly_candidate *candidate, fly_error *error)
{
    const bool is_found = find_best(solver, candidate, error);
    if (is_found) {
        meter(&solver->objective, candidate);
    }
    return is_found;
}

fly_rig *fly_solver_rig_for(const fly_solver *solver, const fly_candidate *candidate, fly_error *error)
{
    return expose(make_rig(&solver->objective, candidate, error),
                  solver->objective.parameters.settings[FLY_SET_EXPOSURE]);
}

fly_rig *fly_solver_rig(fly_solver *solver, fly_error *error)
{
    fly_candidate candidate;
    if (FLY_SEARCHES_LOCAL_LIGHTS && solver->local.iteration > 0) {
        return expose(fly_solver_local_rig(solver, error), solver->objective.parameters.settings[FLY_SET_EXPOSURE]);
    }
    if (solver->optimizer.iteration + solver->descent.iteration == 0) {
        return fly_solver_first_rig(solver, error);
    }
    return fly_solver_candidate(solver, &candidate, error) ? fly_solver_rig_for(solver, &candidate, error) : NULL;
}

fly_result fly_solver_score(fly_solver *solver, const fly_rig *rig, const fly_rays *rays, float *energy,
                            fly_error *error)
{
    fly_result result = fly_rig_check(rig, error);
    if (result != FLY_OK) {
        return result;
    }
    fly_response *response = &solver->objective.response;
    const fly_rays shaded = response->rays;
    const bool was_exact = response->is_exact;
    fly_render_batch *render_batch = response->render_batch;
    response->rays = rays ? *rays : shaded;
    response->render_batch = rays ? NULL : render_batch;
    fly_response_use(response, rays || was_exact, fly_rig_reach(rig));
    *energy = fly_objective_evaluate_rig(&solver->objective, rig);
    response->rays = shaded;
    response->render_batch = render_batch;
    fly_response_use(response, was_exact, solver->objective.parameters.reach);
    return isfinite(*energy) ? FLY_OK
                             : fly_fail(error, FLY_ERROR_FORMULA, "the formula has no finite value for this rig");
}
