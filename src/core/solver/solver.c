#include "core/solver/solver.h"

#include "core/base/error.h"
#include "core/base/options.h"
#include "core/solver/setup.h"
#include "core/solver/steady_lights.h"

enum { LEAST_EXACT_ITERATIONS = 100, LEAST_EXACT_CANDIDATES = 24, LEAST_LINGERING_ITERATIONS = 56 };
enum { LEAST_EXPLORING_ITERATIONS = 16 }; /* a shorter search for a path would spend its time on filling caches */
enum { LEAST_UNGUIDED_CANDIDATES = 16 };  /* CMA-ES learns too little from a smaller ensemble */

static bool is_lamp(const fly_placed_light *lamp)
{
    bool has_cone = lamp->cos_inner > lamp->cos_outer && fabsf(fly_length(lamp->aim) - 1.0f) < 1e-3f;
    return (unsigned)lamp->type <= FLY_LIGHT_AMBIENT && fly_finite(lamp->position) && fly_finite(lamp->power) &&
           fly_largest(fly_scale(lamp->power, -1.0f)) <= 0.0f && isfinite(lamp->spread) &&
           (lamp->type != FLY_LIGHT_SPOT || has_cone);
}

fly_result fly_lamps_check(const fly_placed_light *lamps, size_t count, fly_error *error)
{
    for (size_t i = 0; i < count; i++) {
        if (!lamps || !is_lamp(&lamps[i])) {
            return fly_fail(error, FLY_ERROR_ARGUMENT,
                            "lamp %zu needs a type other than area, a finite position, a power of 0 or more and, "
                            "if a spot, a unit aim and a cone",
                            i);
        }
    }
    return FLY_OK;
}

fly_result fly_pin_check(fly_pin pin, fly_error *error)
{
    if (pin.pinned && !(fabsf(pin.azimuth) <= 360.0f && fabsf(pin.elevation) <= 90.0f)) {
        return fly_fail(error, FLY_ERROR_ARGUMENT, "a pin's azimuth is within 360 degrees and its elevation within 90");
    }
    return FLY_OK;
}

static fly_result check_options(const fly_solver_options *options, const fly_goal *goal, fly_error *error)
{
    if (goal->fixtures) {
        return fly_fail(error, FLY_ERROR_ARGUMENT,
                        "a goal with fixtures needs the light's bounces, which this solver and a director lack: use a "
                        "job or fly_fixture_solver_create, and then its rig");
    }
    if (options->exact && !options->rays.test && !options->renderer.render) {
        return fly_fail(error, FLY_ERROR_ARGUMENT, "an exact search needs rays or a renderer");
    }
    if (options->most_lights == 0) {
        return fly_fail(error, FLY_ERROR_ARGUMENT, "most_lights must allow one light, or be negative for no cap");
    }
    if (fly_lamps_check(options->lamps, options->lamp_count, error) != FLY_OK) {
        return FLY_ERROR_ARGUMENT;
    }
    if ((options->scene_lights && fly_rig_check(options->scene_lights, error) != FLY_OK) ||
        (options->plain_rig && fly_rig_check(options->plain_rig, error) != FLY_OK)) {
        return FLY_ERROR_ARGUMENT;
    }
    if ((unsigned)options->tone >= FLY_TONE_COUNT) {
        return fly_fail(error, FLY_ERROR_ARGUMENT, "unknown tone curve");
    }
    if (options->has_background &&
        !(fly_finite(options->background) && fly_largest(fly_scale(options->background, -1.0f)) <= 0.0f)) {
        return fly_fail(error, FLY_ERROR_ARGUMENT, "a background's channels are finite, and 0 or more");
    }
    for (int role = 0; role < FLY_AMBIENT; role++) {
        fly_pin pin = options->pins[role];
        if (fly_pin_check(pin, error) != FLY_OK) {
            return FLY_ERROR_ARGUMENT;
        }
        if (pin.pinned && (float)role >= goal->settings[FLY_SET_LIGHTS] && !goal->own_template.lights[role].is_lit) {
            return fly_fail(error, FLY_ERROR_ARGUMENT, "the %s light is pinned, but lights=%g leaves it out",
                            fly_role_names[role], (double)goal->settings[FLY_SET_LIGHTS]);
        }
    }
    return fly_goal_check(goal, error);
}

/* A key that may linger has more to learn. */
static int iterations_for(const fly_solver_options *options, const fly_parameters *parameters)
{
    if (options->iterations >= 0) {
        return options->iterations;
    }
    bool lingers = parameters->motion == FLY_MOVING && parameters->settings[FLY_SET_SPEED_RANGE] > 1.0f;
    const int usual = (int)parameters->settings[FLY_SET_ITERATIONS];
    return fly_maxi(lingers ? fly_maxi(2 * usual, LEAST_LINGERING_ITERATIONS) : usual,
                    options->exact ? LEAST_EXACT_ITERATIONS : 0);
}

fly_result fly_solver_options_take(fly_solver_options *taken, const fly_solver_options *given, const fly_goal *goal,
                                   fly_error *error)
{
    *taken = fly_default_solver_options();
    fly_options_overlay(taken, sizeof *taken, given);
    return check_options(taken, goal, error);
}

fly_solver *fly_solver_begin(const fly_problem *problem, fly_error *error)
{
    fly_solver_options options;
    if (fly_solver_options_take(&options, problem->options, problem->goal, error) != FLY_OK) {
        return NULL;
    }
    if (problem->geometry && problem->geometry->subject.kind == FLY_SUBJECT_ROOM && !options.rays.test) {
        fly_error_set(error, FLY_ERROR_ARGUMENT, "a room needs the host's rays");
        return NULL;
    }
    fly_arena arena = {0};
    fly_solver *solver = fly_arena_zeroed(&arena, 1, sizeof *solver);
    if (!solver) {
        fly_no_memory(error);
        return NULL;
    }
    solver->arena = arena;
    solver->problem = *problem;
    solver->options = options;
    solver->objective.surface.camera = *problem->camera;
    solver->objective.surface.sampling = fly_objective_sampling(problem->goal, &options);
    size_t *tiles = &solver->objective.surface.sampling.most_tiles;
    *tiles = problem->is_incremental ? fly_round_up(*tiles * 5 / 8, FLY_BLOCK) : *tiles;
    solver->builder.surface = &solver->objective.surface;
    fly_scan *scan = &solver->builder.scan;
    scan->geometry = problem->geometry;
    scan->gbuffer = problem->gbuffer;
    scan->kernels = problem->kernels ? problem->kernels : fly_kernels_at(0);
    scan->workers = options.workers;
    return solver;
}

static bool prepare_descent(fly_solver *solver)
{
    const fly_problem *problem = &solver->problem;
    fly_descent *descent = &solver->descent;
    descent->surface =
        problem->surface ? problem->surface : fly_arena_zeroed(&solver->arena, 1, sizeof *descent->surface);
    descent->camera = fly_unit(problem->camera_direction);
    descent->iteration_count = iterations_for(&solver->options, &solver->objective.parameters);
    if (descent->surface) {
        fly_descent_start(descent, &solver->objective,
                          problem->carried && problem->is_incremental ? problem->carried
                                                                      : &solver->objective.parameters.start);
    }
    return descent->surface != NULL;
}

static bool prepare_search(fly_solver *solver)
{
    const fly_problem *problem = &solver->problem;
    fly_objective *objective = &solver->objective;
    const int member_count =
        fly_maxi((int)problem->goal->settings[FLY_SET_CANDIDATES], solver->options.exact ? LEAST_EXACT_CANDIDATES : 0);
    if (!fly_optimizer_prepare(&solver->optimizer, &objective->parameters.free.bounds, member_count,
                               iterations_for(&solver->options, &objective->parameters), solver->options.seed,
                               &solver->arena)) {
        return false;
    }
    if (objective->parameters.motion == FLY_STILL && member_count < LEAST_UNGUIDED_CANDIDATES &&
        !fly_optimizer_guide(&solver->optimizer, fly_objective_cost_model(&solver->objective), &solver->arena)) {
        return false;
    }
    objective->is_coarse = objective->caches_records && solver->optimizer.iteration_count < LEAST_EXPLORING_ITERATIONS;
    const bool resumes = problem->carried && problem->is_incremental;
    if (resumes || objective->is_coarse) {
        fly_coordinates point;
        fly_candidate_to_point(&objective->parameters.free, resumes ? problem->carried : &objective->parameters.start,
                               point);
        fly_optimizer_resume(&solver->optimizer, point);
    }
    solver->levmar = objective->match_target.is_fitted &&
                             objective->parameters.free.bounds.count <= FLY_LEVMAR_VARIABLES &&
                             solver->optimizer.iteration_count > 0
                         ? fly_levmar_create(&solver->objective, &solver->arena)
                         : NULL;
    solver->trials = objective->response.render_batch
                         ? fly_arena_reserve(&solver->arena, (size_t)member_count, sizeof(fly_trial))
                         : NULL;
    for (int i = 0; solver->trials && i < member_count; i++) {
        solver->trials[i].records = fly_arena_reserve(
            &solver->arena, objective->program.sizes[FLY_STORE_RECORD] * objective->program.most_moments,
            sizeof(float));
    }
    return !solver->arena.failed;
}

fly_result fly_solver_prepare(fly_solver *solver, int part_count, fly_error *error)
{
    const fly_goal *goal = solver->problem.goal;
    if (solver->builder.stage != FLY_SURFACE_BUILT) {
        return fly_surface_build_step(&solver->builder, part_count, &solver->arena, error);
    }
    if (!solver->has_parameters) {
        solver->has_parameters = true;
        const fly_result result = fly_solver_sample_densely(solver, error);
        fly_arena_free(&solver->builder.scratch);
        return result != FLY_OK ? result
                                : fly_objective_init_parameters(&solver->objective, goal, &solver->options,
                                                                solver->builder.scan.kernels, &solver->arena, error);
    }
    if (!solver->is_metered) {
        const fly_candidate *carried = solver->problem.is_incremental ? solver->problem.carried : NULL;
        solver->is_metered = true;
        const fly_result result =
            fly_objective_init_exposure(&solver->objective, goal, &solver->options, &solver->arena, error);
        return result != FLY_OK || fly_steady_prepare(&solver->steady, &solver->objective, carried,
                                                      solver->options.seed, &solver->arena)
                   ? result
                   : fly_no_memory(error);
    }
    if (!fly_optimizer_is_done(&solver->steady)) {
        fly_steady_step(&solver->steady, &solver->objective);
        return FLY_OK;
    }
    fly_result result = fly_objective_init_search(&solver->objective, &solver->options, &solver->arena, error);
    solver->is_ready = result == FLY_OK &&
                       (fly_goal_descends(goal) ? prepare_descent(solver) : prepare_search(solver)) &&
                       (!FLY_SEARCHES_LOCAL_LIGHTS || fly_solver_prepare_local_search(solver));
    return result == FLY_OK && !solver->is_ready ? fly_no_memory(error) : result;
}

fly_solver *fly_solver_create_for(const fly_problem *problem, fly_error *error)
{
    fly_solver *solver = fly_solver_begin(problem, error);
    while (solver && !solver->is_ready) {
        if (fly_solver_prepare(solver, FLY_SCAN_PARTS, error) != FLY_OK) {
            fly_solver_destroy(solver);
            return NULL;
        }
    }
    return solver;
}

fly_solver *fly_solver_create(const fly_geometry *geometry, const fly_camera *camera, const fly_goal *goal,
                              const fly_solver_options *options, fly_error *error)
{
    return fly_solver_create_for(
        &(fly_problem){.geometry = geometry, .camera = camera, .goal = goal, .options = options}, error);
}

fly_solver *fly_solver_create_from_gbuffer(const fly_gbuffer *gbuffer, const fly_camera *camera, const fly_goal *goal,
                                           const fly_solver_options *options, fly_error *error)
{
    return fly_solver_create_for(&(fly_problem){.gbuffer = gbuffer, .camera = camera, .goal = goal, .options = options},
                                 error);
}

void fly_solver_destroy(fly_solver *solver)
{
    if (solver) {
        fly_arena arena = solver->arena;
        fly_arena_free(&solver->builder.scratch);
        fly_arena_free(&arena);
    }
}

static void score_member(fly_solver *solver, int index, const fly_trial *trial, int worker)
{
    fly_member *member = &solver->optimizer.members[index];
    member->score = fly_objective_end(&solver->objective, trial, member->measures, worker);
}

static void try_member(void *context, int item, int worker)
{
    fly_solver *solver = context;
    int index = solver->next_member + item;
    bool rough = fly_optimizer_is_rough(&solver->optimizer);
    fly_coordinates point;
    fly_optimizer_member_point(&solver->optimizer, index, point, worker);
    fly_candidate candidate =
        fly_candidate_from_point(&solver->objective.parameters, &solver->objective.parameters.free, point);
    fly_trial own_trial, *trial = solver->trials ? &solver->trials[index] : &own_trial;
    own_trial.records = solver->objective.worker_buffers[worker].records;
    fly_objective_begin(&solver->objective, &candidate, rough, trial, worker);
    if (!solver->trials) {
        score_member(solver, index, trial, worker);
    }
}

static bool is_polishing(const fly_solver *solver)
{
    return solver->levmar && !fly_levmar_is_done(solver->levmar);
}

bool fly_solver_try(fly_solver *solver, int member_count)
{
    fly_optimizer *optimizer = &solver->optimizer;
    if (solver->descent.surface && !fly_descent_is_done(&solver->descent)) {
        fly_descent_step(&solver->descent, &solver->objective);
        return !fly_descent_is_done(&solver->descent);
    }
    if (fly_optimizer_is_done(optimizer)) {
        fly_coordinates optimized = {0};
        fly_optimizer_best_point(optimizer, optimized);
        if (is_polishing(solver)) {
            fly_levmar_step(solver->levmar, optimized);
        }
        return is_polishing(solver);
    }
    if (solver->next_member == 0) {
        fly_optimizer_sample(optimizer);
    }
    member_count = fly_mini(member_count, optimizer->member_count - solver->next_member);
    fly_workers_run(solver->objective.response.workers, try_member, solver, member_count);
    solver->next_member = (solver->next_member + member_count) % optimizer->member_count;
    if (solver->next_member > 0) {
        return true;
    }
    if (solver->trials) {
        fly_objective_collect(&solver->objective);
        for (int i = 0; i < optimizer->member_count; i++) {
            score_member(solver, i, &solver->trials[i], 0);
        }
    }
    fly_optimizer_update(optimizer);
    return !fly_optimizer_is_done(optimizer) || solver->levmar;
}

static float template_progress(const fly_solver *solver)
{
    const fly_optimizer *optimizer = &solver->optimizer;
    if (solver->descent.surface && !fly_descent_is_done(&solver->descent)) {
        return (float)solver->descent.iteration / (float)solver->descent.iteration_count;
    }
    return (fly_optimizer_is_done(optimizer) ? 1.0f : (float)optimizer->iteration / (float)optimizer->iteration_count) *
           (is_polishing(solver) ? 0.8f : 1.0f);
}

bool fly_solver_step(fly_solver *solver)
{
    const fly_local_search *local = &solver->local;
    if (FLY_SEARCHES_LOCAL_LIGHTS && local->iteration_count > 0 && template_progress(solver) == 1.0f) {
        return fly_solver_step_local_search(solver);
    }
    return fly_solver_try(solver, FLY_MAX_CANDIDATES) || local->iteration_count > 0;
}

float fly_solver_progress(const fly_solver *solver)
{
    const fly_local_search *local = &solver->local;
    return local->iteration_count > 0
               ? 0.25f * template_progress(solver) + 0.75f * ((float)local->iteration / (float)local->iteration_count)
               : template_progress(solver);
}

const fly_space *fly_solver_space(const fly_solver *solver)
{
    return &solver->objective.surface.space;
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
