#include "core/search/solver.h"

#include "core/base/error.h"
#include "core/base/vec.h"

#include <string.h>

enum { LEAST_EXACT_ITERATIONS = 100 };

static fly_result check_options(const fly_solver_options *options, const fly_geometry *geometry, const fly_goal *goal,
                                fly_error *error)
{
    if (!options->rays.test &&
        (options->exact || options->scene_lights || geometry->subject.kind != FLY_SUBJECT_WHOLE)) {
        return fly_fail(error, FLY_ERROR_ARGUMENT, "an exact search, scene lights, a part and a room each need rays");
    }
    if (options->scene_lights && fly_rig_check(options->scene_lights, error) != FLY_OK) {
        return FLY_ERROR_ARGUMENT;
    }
    if ((unsigned)options->tone >= FLY_TONE_COUNT) {
        return fly_fail(error, FLY_ERROR_ARGUMENT, "unknown tone curve");
    }
    for (int role = 0; role < FLY_AMBIENT; role++) {
        fly_pin pin = options->pins[role];
        if (pin.pinned && !(fabsf(pin.azimuth) <= 360.0f && fabsf(pin.elevation) <= 90.0f)) {
            return fly_fail(error, FLY_ERROR_ARGUMENT,
                            "a pin's azimuth is within 360 degrees and its elevation within 90");
        }
        if (pin.pinned && (float)role >= goal->settings[FLY_SET_LIGHTS]) {
            return fly_fail(error, FLY_ERROR_ARGUMENT, "the %s light is pinned, but lights=%g leaves it out",
                            fly_role_names[role], (double)goal->settings[FLY_SET_LIGHTS]);
        }
    }
    return fly_goal_check(goal, error);
}

static int iterations_for(const fly_solver_options *options, const fly_goal *goal)
{
    if (options->iterations >= 0) {
        return options->iterations;
    }
    return fly_maxi((int)goal->settings[FLY_SET_ITERATIONS], options->exact ? LEAST_EXACT_ITERATIONS : 0);
}

fly_solver *fly_solver_create_with(const fly_kernels *kernels, const fly_geometry *geometry, const fly_camera *camera,
                                   const fly_goal *goal, const fly_solver_options *options, fly_error *error)
{
    fly_solver_options own = fly_default_solver_options();
    if (options) {
        memcpy(&own, options, options->struct_size < sizeof own ? options->struct_size : sizeof own);
    }
    if (check_options(&own, geometry, goal, error) != FLY_OK) {
        return NULL;
    }
    fly_arena arena = {0};
    fly_solver *solver = fly_arena_zeroed(&arena, 1, sizeof *solver);
    fly_result result = solver ? fly_judge_prepare(&solver->judge, geometry, camera, goal, &own, kernels, &arena, error)
                               : fly_no_memory(error);
    if (result == FLY_OK &&
        !fly_anneal_prepare(&solver->anneal, &solver->judge.design.bounds, (int)goal->settings[FLY_SET_CANDIDATES],
                            iterations_for(&own, goal), own.seed, &arena)) {
        result = fly_no_memory(error);
    }
    if (result != FLY_OK) {
        fly_arena_free(&arena);
        return NULL;
    }
    solver->arena = arena;
    return solver;
}

fly_solver *fly_solver_create(const fly_geometry *geometry, const fly_camera *camera, const fly_goal *goal,
                              const fly_solver_options *options, fly_error *error)
{
    return fly_solver_create_with(fly_kernels_at(0), geometry, camera, goal, options, error);
}

void fly_solver_destroy(fly_solver *solver)
{
    if (solver) {
        fly_arena arena = solver->arena;
        fly_arena_free(&arena);
    }
}

static void score_member(void *context, int item, int worker)
{
    fly_solver *solver = context;
    fly_coordinates point;
    fly_anneal_member_point(&solver->anneal, item, point);
    fly_choice choice = fly_design_choose(&solver->judge.design, point);
    solver->anneal.members[item].score =
        fly_judge_choice(&solver->judge, &choice, fly_anneal_is_rough(&solver->anneal), worker);
}

bool fly_solver_step(fly_solver *solver)
{
    if (!fly_anneal_is_done(&solver->anneal)) {
        fly_anneal_draw(&solver->anneal);
        fly_workers_run(solver->judge.response.workers, score_member, solver, solver->anneal.member_count);
        fly_anneal_learn(&solver->anneal);
    }
    return !fly_anneal_is_done(&solver->anneal);
}

float fly_solver_progress(const fly_solver *solver)
{
    const fly_anneal *anneal = &solver->anneal;
    return fly_anneal_is_done(anneal) ? 1.0f : (float)anneal->iteration / (float)anneal->iteration_count;
}

static fly_rig *make_rig(const fly_judge *judge, const fly_choice *choice, fly_error *error)
{
    fly_rig *rig = fly_rig_create(FLY_DESIGN_LIGHTS + judge->scene_light_count);
    if (!rig) {
        fly_no_memory(error);
        return NULL;
    }
    fly_track path = {.values = {fly_design_key(choice)}};
    if (judge->design.motion == FLY_MOVING) {
        fly_design_path(&judge->design, choice, &path);
    }
    rig->tone = judge->response.tone;
    rig->light_count =
        fly_design_lights(&judge->design, choice, path.values[0], path.count ? &path : NULL, rig->lights);
    for (size_t i = 0; i < judge->scene_light_count; i++) {
        rig->lights[rig->light_count++] = judge->scene_lights[i];
    }
    return rig;
}

static fly_rig *expose(fly_rig *rig, float stops)
{
    for (size_t i = 0; rig && i < rig->light_count; i++) {
        rig->lights[i].intensity *= exp2f(stops);
    }
    return rig;
}

/* Tries sixths of a stop, from two stops under to one over, and keeps the goal's favourite. */
static void expose_best(fly_judge *judge, fly_rig *rig)
{
    const bool was_exact = judge->response.is_exact;
    float least = INFINITY, best = 0.0f;
    fly_response_use(&judge->response, false, judge->design.reach);
    expose(rig, 1.0f);
    for (int step = 6; step > -12; step--) {
        float energy = fly_judge_rig(judge, rig);
        best = energy < least ? (float)step / 6.0f : best;
        least = fly_minf(energy, least);
        expose(rig, -1.0f / 6.0f);
    }
    expose(rig, 2.0f + best);
    fly_response_use(&judge->response, was_exact, judge->design.reach);
}

/* A goal that keeps its key far off was metered there. The paper's circle is nearer, and gets its own exposure. */
fly_rig *fly_solver_first_rig(fly_solver *solver, fly_error *error)
{
    fly_judge *judge = &solver->judge;
    fly_choice choice = judge->design.start;
    float nearer =
        judge->design.motion == FLY_MOVING ? logf(FLY_START_DISTANCE) - choice.values[FLY_LOG_DISTANCE] : 0.0f;
    choice.values[FLY_LOG_DISTANCE] += nearer;
    fly_rig *rig = make_rig(judge, &choice, error);
    if (rig && nearer != 0.0f) {
        for (size_t i = 0; i < fly_design_travelling_count(&judge->design); i++) {
            rig->lights[i].intensity *= expf(2.0f * nearer);
        }
        expose_best(judge, rig);
    }
    return expose(rig, judge->design.settings[FLY_SET_EXPOSURE]);
}

fly_rig *fly_solver_rig(fly_solver *solver, fly_error *error)
{
    if (solver->anneal.iteration == 0) {
        return fly_solver_first_rig(solver, error);
    }
    if (isinf(solver->anneal.best.score.fault)) {
        fly_error_set(error, FLY_ERROR_FORMULA, "the formula has no finite value for any rig; does it divide by 0?");
        return NULL;
    }
    fly_coordinates point;
    fly_anneal_best_point(&solver->anneal, point);
    fly_choice choice = fly_design_choose(&solver->judge.design, point);
    return expose(make_rig(&solver->judge, &choice, error), solver->judge.design.settings[FLY_SET_EXPOSURE]);
}

fly_result fly_solver_score(fly_solver *solver, const fly_rig *rig, const fly_rays *rays, float *energy,
                            fly_error *error)
{
    fly_result result = fly_rig_check(rig, error);
    if (result != FLY_OK) {
        return result;
    }
    fly_response *response = &solver->judge.response;
    const fly_rays own = response->rays;
    const bool was_exact = response->is_exact;
    response->rays = rays ? *rays : own;
    fly_response_use(response, rays || was_exact, fly_rig_reach(rig));
    *energy = fly_judge_rig(&solver->judge, rig);
    response->rays = own;
    fly_response_use(response, was_exact, solver->judge.design.reach);
    return isfinite(*energy) ? FLY_OK
                             : fly_fail(error, FLY_ERROR_FORMULA, "the formula has no finite value for this rig");
}

const fly_space *fly_solver_space(const fly_solver *solver)
{
    return &solver->judge.surface.space;
}

fly_rig *fly_solve(const fly_geometry *geometry, const fly_camera *camera, const fly_goal *goal,
                   const fly_solver_options *options, fly_error *error)
{
    fly_solver *solver = fly_solver_create(geometry, camera, goal, options, error);
    if (!solver) {
        return NULL;
    }
    while (fly_solver_step(solver)) {
    }
    fly_rig *rig = fly_solver_rig(solver, error);
    fly_solver_destroy(solver);
    return rig;
}
