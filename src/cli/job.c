#include "cli/job.h"

#include "cli/terminal.h"

static void warn(void *job, const char *message)
{
    cli_complain("%s: warning: %s", cli_model_label(((const cli_job *)job)->model), message);
}

fly_result cli_job_load(cli_job *job, fly_error *error)
{
    gint64 start = g_get_monotonic_time();
    fly_scene_options options = job->plan->scene;
    options.warn = warn;
    options.user = job;
    job->scene = fly_scene_load(job->model, &options, error);
    job->milliseconds.load = cli_milliseconds_since(start);
    return job->scene ? FLY_OK : FLY_ERROR_FILE;
}

/* A rig, or a clip that plays, has a length of its own. A short clip repeats, so that the light need not race. */
static double usual_duration(const cli_job *job)
{
    const fly_clip_facts *clip =
        job->plan->request->animation_time.is_given ? NULL : fly_scene_describe(job->scene)->clip;
    double usual = job->rig ? job->rig->duration : 6;
    return clip && clip->seconds > 0 ? clip->seconds * MAX(round(usual / clip->seconds), 1) : usual;
}

static fly_result spare_inputs(const cli_job *job, fly_error *error)
{
    const cli_request *request = job->plan->request;
    const char *const rig[] = {request->rig, NULL}, *const goal[] = {job->plan->goal_file ? request->goal : NULL, NULL};
    const char *const *const lists[] = {fly_scene_describe(job->scene)->files, (const char *const *)request->operands,
                                        rig, goal};
    for (size_t i = 0; i < FLY_COUNT(lists); i++) {
        if (cli_outputs_spare(job->outputs, job->timing.frame_count, lists[i], error) != FLY_OK) {
            return FLY_ERROR_FILE;
        }
    }
    return FLY_OK;
}

static fly_solver_options solver_options(const cli_job *job)
{
    const fly_scene_facts *facts = fly_scene_describe(job->scene);
    fly_solver_options options = job->plan->solver;
    fly_tone usual = facts->is_textured && !job->plan->scene.clay ? FLY_TONE_NEUTRAL : FLY_TONE_FIGURE;
    options.tone = job->plan->tone >= 0 ? (fly_tone)job->plan->tone : job->rig ? job->rig->tone : usual;
    options.workers = fly_pool_workers(job->pool);
    options.scene_lights = job->plan->keeps_scene_lights ? facts->lights : NULL;
    if (options.exact || options.scene_lights || job->view.geometry.subject.kind != FLY_SUBJECT_WHOLE) {
        options.rays = fly_tracer_rays(job->tracer);
    }
    return options;
}

static fly_result search(cli_job *job, fly_solver *solver, fly_error *error)
{
    g_auto(cli_progress) progress = cli_progress_start("Searching");
    while (fly_solver_step(solver)) {
        cli_progress_update(&progress, fly_solver_progress(solver));
    }
    job->rig = fly_solver_rig(solver, error);
    return job->rig ? FLY_OK : error->code;
}

/* `tracer_time` counts towards the solve if the solver borrows the tracer. */
static fly_result solve(cli_job *job, double tracer_time, fly_error *error)
{
    fly_solver_options options = solver_options(job);
    fly_rays rays = fly_tracer_rays(job->tracer);
    gint64 start = g_get_monotonic_time();
    fly_solver *solver = fly_solver_create(&job->view.geometry, &job->view.camera, job->plan->goal, &options, error);
    if (!solver) {
        return error->code;
    }
    gint64 prepared = g_get_monotonic_time();
    fly_result result = job->rig ? FLY_OK : search(job, solver, error);
    job->milliseconds.search = cli_milliseconds_since(prepared);
    job->milliseconds.solve = cli_milliseconds_since(start) + (options.rays.test ? tracer_time : 0);
    job->space = *fly_solver_space(solver);
    if (result == FLY_OK) {
        job->rig->tone = options.tone;
        job->rig->duration = (float)job->timing.duration;
        result = fly_solver_score(solver, job->rig, &rays, &job->final_energy, error);
    }
    job->start_energy = job->final_energy;
    fly_rig *first = result == FLY_OK && !job->plan->request->rig ? fly_solver_first_rig(solver, NULL) : NULL;
    if (first && fly_solver_score(solver, first, &rays, &job->start_energy, NULL) != FLY_OK) {
        job->start_energy = NAN;
    }
    fly_rig_destroy(first);
    fly_solver_destroy(solver);
    return result;
}

static fly_result design(cli_job *job, fly_error *error)
{
    const cli_request *request = job->plan->request;
    job->pool = fly_pool_create(job->plan->thread_count);
    gint64 start = g_get_monotonic_time();
    job->tracer = fly_tracer_create(job->scene, job->plan->thread_count, error);
    double tracer_time = cli_milliseconds_since(start);
    fly_result result =
        job->tracer ? fly_view_choose(job->tracer, &job->plan->view, &job->view, error) : FLY_ERROR_MEMORY;
    result = result == FLY_OK ? solve(job, tracer_time, error) : result;
    if (result == FLY_OK && request->command == CLI_SCORE) {
        result = fly_score_rig(job->tracer, &job->view.camera, &job->space, job->rig, fly_pool_workers(job->pool),
                               &job->score, error);
    }
    if (result != FLY_OK) {
        fly_error_prefix(error, "%s", cli_model_label(job->model));
    }
    return result;
}

static fly_result write_json_files(const cli_job *job, fly_error *error)
{
    for (const cli_output *output = job->outputs->items; output < job->outputs->items + job->outputs->count; output++) {
        g_autofree char *path = output->kind == FLY_JSON ? cli_output_draft(output, 0, 1) : NULL;
        if (path && (output->is_report ? cli_job_write_report(job, path, error)
                                       : fly_rig_write(job->rig, job->scene, path, error)) != FLY_OK) {
            fly_error_prefix(error, "cannot write %s", output->pattern);
            return FLY_ERROR_FILE;
        }
    }
    return FLY_OK;
}

fly_result cli_job_run(cli_job *job, fly_error *error)
{
    const cli_request *request = job->plan->request;
    if (request->rig && !(job->rig = fly_rig_read(request->rig, job->scene, error))) {
        return FLY_ERROR_FILE;
    }
    job->timing = cli_plan_timing(request, usual_duration(job));
    fly_result result = spare_inputs(job, error);
    if (result == FLY_OK && request->command != CLI_INFO) {
        result = design(job, error);
        result = result == FLY_OK ? cli_job_render(job, error) : result;
    }
    result = result == FLY_OK ? write_json_files(job, error) : result;
    if (result == FLY_OK && g_strcmp0(request->report, "-") != 0 && g_strcmp0(request->report, "/dev/stdout") != 0) {
        cli_job_print_summary(job);
    }
    return result;
}

void cli_job_clear(cli_job *job)
{
    fly_rig_destroy(job->rig);
    fly_tracer_destroy(job->tracer);
    fly_scene_destroy(job->scene);
    fly_pool_destroy(job->pool);
}
