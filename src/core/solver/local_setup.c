/* The solver's second stage: once the template's lights are placed, local lights are searched over them. */
#include "core/base/error.h"
#include "core/solver/setup.h"
#include "core/solver/solver.h"

enum { DENSE_SETS = 16384 }; /* tiles, by which the other sets of samples are sized */

static fly_sampling dense_sampling(fly_sampling sampling)
{
    sampling.is_dense = sampling.with_pairs = sampling.with_rest = true;
    sampling.plane_count = 1;
    sampling.most_tiles = DENSE_SETS;
    sampling.most_outline = sampling.most_outline > 0 ? DENSE_SETS / 8 : 0;
    return sampling;
}

/* The first view reads the solver's own scan again. */
static fly_result build_view(fly_solver *solver, size_t index, fly_error *error)
{
    fly_surface *surface = &solver->local.views[solver->local.view_count].surface;
    const fly_scan *scan = &solver->builder.scan;
    fly_surface_builder builder = {.surface = surface, .scan = *scan, .stage = FLY_TILING};
    *surface = solver->objective.surface;
    surface->sampling = dense_sampling(surface->sampling);
    if (index > 0) {
        surface->camera = solver->options.other_cameras[index - 1];
        builder = (fly_surface_builder){
            .surface = surface,
            .scan = {.geometry = scan->geometry, .kernels = scan->kernels, .workers = scan->workers}};
    }
    fly_result result = FLY_OK;
    while (result == FLY_OK && builder.stage != FLY_SURFACE_BUILT) {
        result = fly_surface_build_step(&builder, FLY_SCAN_PARTS, &solver->arena, error);
    }
    fly_arena_free(&builder.scratch);
    return result;
}

fly_result fly_solver_sample_densely(fly_solver *solver, fly_error *error)
{
    const fly_problem *problem = &solver->problem;
    fly_local_search *search = &solver->local;
    search->effect = problem->goal->settings[FLY_SET_LOCAL_EFFECT];
    if (!FLY_SEARCHES_LOCAL_LIGHTS || search->effect == 0.0f || problem->goal->motion != FLY_STILL ||
        problem->lacks_local_lights || solver->options.host || solver->options.iterations == 0) {
        return FLY_OK;
    }
    const size_t count = 1 + (problem->geometry ? solver->options.other_camera_count : 0);
    if (!(search->views = fly_arena_zeroed(&solver->arena, count, sizeof *search->views))) {
        return fly_no_memory(error);
    }
    for (size_t i = 0; i < count; i++) {
        const fly_result result = build_view(solver, i, error);
        if (result != FLY_OK && (i == 0 || result != FLY_ERROR_GEOMETRY)) { /* a later view may miss the subject */
            return result;
        }
        search->view_count += result == FLY_OK;
    }
    search->workers = solver->options.workers;
    search->iteration_count = (int)problem->goal->settings[FLY_SET_LOCAL_STEPS];
    return FLY_OK;
}

static bool prepare_view(fly_solver *solver, fly_local_view *view)
{
    const fly_objective *objective = &solver->objective;
    fly_response *response = &view->response;
    *response = objective->response;
    response->surface = &view->surface;
    response->workers = solver->options.workers;
    response->render_batch = NULL;
    response->metric_image = NULL;
    response->basis.count = 0;
    view->lamp_light = fly_shaded_create(&view->surface, &solver->arena);
    view->level = objective->reads_level ? objective->exposure.level : 0.0f;
    if (!fly_response_prepare(response, &solver->arena)) {
        return false;
    }
    fly_shadows_expect(response, objective->parameters.settings[FLY_SET_NEAREST],
                       objective->parameters.settings[FLY_SET_FARTHEST]);
    response->has_penumbras = true;
    fly_response_use(response, solver->options.exact, objective->parameters.reach);
    fly_shaded_copy(&view->surface, view->lamp_light, fly_shade_lamps(response, &solver->options));
    return fly_local_view_prepare(view, solver->problem.goal, objective->targets, &solver->arena);
}

bool fly_solver_prepare_local_search(fly_solver *solver)
{
    fly_local_search *search = &solver->local;
    for (size_t i = 0; i < search->view_count; i++) {
        if (!prepare_view(solver, &search->views[i])) {
            return false;
        }
    }
    if (search->view_count == 0) {
        return true;
    }
    const fly_rig *given = solver->options.plain_rig;
    const size_t room = given ? given->light_count
                              : (size_t)solver->objective.parameters.lights.count + solver->objective.scene_light_count;
    fly_light *lights = solver->plain.lights = fly_arena_zeroed(&solver->arena, room, sizeof *lights);
    if (!fly_local_search_prepare(search, solver->problem.goal->settings[FLY_SET_LOCAL_CELLS], &solver->arena)) {
        return false;
    }
    if (given) {
        solver->plain = (fly_rig){given->tone, given->duration, room,
                                  .lights = memcpy(lights, given->lights, room * sizeof *lights)};
        fly_rig_expose(&solver->plain, -solver->objective.parameters.settings[FLY_SET_EXPOSURE]);
        solver->optimizer.iteration_count = 0;
    }
    return true;
}

bool fly_solver_step_local_search(fly_solver *solver)
{
    fly_local_search *search = &solver->local;
    if (search->iteration == 0) {
        fly_candidate candidate;
        fly_moments moments;
        if (solver->plain.light_count == 0 && fly_solver_candidate(solver, &candidate, NULL)) {
            fly_objective_fill_rig(&solver->objective, &candidate, &solver->plain);
        }
        if (solver->plain.light_count == 0) { /* fly_solver_rig says why */
            search->iteration_count = 0;
            return false;
        }
        fly_objective_describe_key(&solver->objective, &solver->plain, 1, &moments);
        fly_local_search_start(search, &solver->plain, &moments);
    }
    if (search->iteration < search->iteration_count) {
        fly_local_search_step(search);
    }
    return search->iteration < search->iteration_count;
}

fly_rig *fly_solver_local_rig(fly_solver *solver, fly_error *error)
{
    fly_rig *rig = fly_rig_create(solver->plain.light_count);
    if (!rig || !(rig->local = fly_local_search_result(&solver->local))) {
        fly_rig_destroy(rig);
        fly_no_memory(error);
        return NULL;
    }
    rig->tone = solver->plain.tone;
    memcpy(rig->lights, solver->plain.lights, rig->light_count * sizeof *rig->lights);
    fly_rig_hold_panorama(rig);
    return rig;
}
