#include "cli/model.h"

#include "cli/frame_sink.h"
#include "cli/plot.h"
#include "cli/report.h"
#include "cli/units.h"

static fly_result set_goals(cli_job *job, fly_error *error)
{
    const cli_plan *plan = job->plan;
    if (!job->photo.path) {
        return plan->goal_count > 0 ? fly_job_set_goals(job->pipeline, plan->goals, plan->goal_count, error) : FLY_OK;
    }
    g_autofree char *doubt = cli_photo_doubt(&job->photo);
    if (doubt) {
        cli_job_warn(job, doubt);
    }
    fly_goal *goal = cli_plan_match(plan, &job->photo.look, error);
    const fly_result result =
        goal ? fly_job_set_goals(job->pipeline, &(fly_job_goal){plan->goals[0].name, goal, true}, 1, error)
             : FLY_ERROR_FILE;
    fly_goal_destroy(goal);
    return result;
}

fly_result cli_model_load(cli_job *job, fly_error *error)
{
    const gint64 start = g_get_monotonic_time();
    fly_scene_options scene = job->plan->scene;
    scene.variant = job->variant;
    scene.units = cli_units_for(job->plan->request, job->model);
    fly_job_options options = job->plan->job;
    options.scene = &scene;
    options.warn = cli_job_warn;
    options.note = cli_job_note;
    options.progress = cli_job_show_progress;
    options.user = job;
    options.frame_radius = job->frame_radius;
    job->photo = (cli_photo){.plan = job->plan, .path = job->plan->request->match};
    GThread *reader = job->photo.path ? g_thread_new("photo", cli_photo_analyze, &job->photo) : NULL;
    job->pipeline = fly_job_load(job->model, &options, error);
    job->facts = job->pipeline ? fly_job_describe(job->pipeline) : NULL;
    job->load_milliseconds = cli_milliseconds_since(start);
    if (reader) {
        g_thread_join(reader);
    }
    if (job->photo.error.code != FLY_OK) {
        *error = job->photo.error;
        return FLY_ERROR_FILE;
    }
    return job->pipeline ? set_goals(job, error) : FLY_ERROR_FILE;
}

static fly_result blame_model(const cli_job *job, fly_error *error)
{
    fly_error_prefix(error, "%s", cli_model_label(job->model));
    return FLY_ERROR_FILE;
}

static fly_result read_rig(const cli_job *job, fly_error *error)
{
    const char *path = job->plan->request->rig;
    fly_rig *rig = path ? fly_rig_read(path, job->facts->scene, error) : NULL;
    const fly_result result = rig || !path ? FLY_OK : FLY_ERROR_FILE;
    fly_job_set_rig(job->pipeline, rig);
    fly_rig_destroy(rig);
    return result;
}

static cli_frame_sink plan_frames(const cli_job *job, bool moves)
{
    return cli_frame_sink_plan(job->plan->request, job->outputs, job->facts->timing, moves, false);
}

static fly_result export_output(cli_job *job, const cli_output *output, fly_error *error)
{
    const int loop_frames = job->facts->moves ? job->facts->timing.frame_count : 1;
    const int count = output->has_frames ? loop_frames : 1;
    g_auto(GStrv) paths = g_new0(char *, (size_t)count + 1);
    for (int frame = 0; frame < count; frame++) {
        paths[frame] = cli_output_draft(output, frame, count);
    }
    job->exporting = output;
    const fly_result result = fly_job_export(job->pipeline, output->kind, (const char *const *)paths, count, error);
    if (result == FLY_OK && output->kind == FLY_HDR && count < loop_frames) {
        cli_job_note(job, "this is the loop's first frame; put {frame} in the name for all");
    }
    job->exporting = NULL;
    return result == FLY_OK ? FLY_OK : cli_output_blame(output, error);
}

static fly_result solve_and_export(cli_job *job, const fly_host *host, fly_error *error)
{
    if (fly_job_solve(job->pipeline, host, plan_frames(job, true).frame_count > 1, error) != FLY_OK) {
        return blame_model(job, error);
    }
    fly_result result = FLY_OK;
    for (size_t i = 0; host && result == FLY_OK && i < job->outputs->count; i++) {
        const cli_output *output = &job->outputs->items[i];
        result =
            fly_export_host(output->kind, job->plan->job.tool) == host ? export_output(job, output, error) : FLY_OK;
    }
    return result;
}

/* Each kind of export gets a rig of its own. The first comes last, since its rig stays for the pictures. */
static fly_result design(cli_job *job, fly_error *error)
{
    fly_result result = fly_job_frame(job->pipeline, error);
    if (result == FLY_ERROR_DEVICE) {
        fly_error_prefix(error, "--device gpu");
    }
    result = result == FLY_OK ? FLY_OK : blame_model(job, error);
    const fly_host *const *hosts = job->plan->hosts;
    for (int i = (int)G_N_ELEMENTS(job->plan->hosts) - 1; result == FLY_OK && i >= 0; i--) {
        result = hosts[i] || i == 0 ? solve_and_export(job, hosts[i], error) : FLY_OK;
    }
    if (result == FLY_OK && job->plan->request->command == CLI_SCORE &&
        fly_job_score(job->pipeline, &job->score, &job->fidelity, error) != FLY_OK) {
        return blame_model(job, error);
    }
    return result;
}

typedef struct frame_writer {
    cli_frame_sink sink;
    fly_result result; /* tells an output's failure from the renderer's */
} frame_writer;

static fly_result write_frame(void *user, const fly_picture *picture, int frame, fly_error *error)
{
    frame_writer *writer = user;
    return writer->result = cli_frame_sink_add(&writer->sink, picture, frame, error);
}

static fly_result render(cli_job *job, fly_error *error)
{
    frame_writer writer = {plan_frames(job, job->facts->moves), FLY_OK};
    if (writer.sink.frame_count == 0) {
        return FLY_OK;
    }
    if (job->facts->host && !job->plan->request->tool) {
        cli_job_note(job, "pictures show the export's simpler lights; without the export they get Firefly's own");
    }
    const gint64 start = g_get_monotonic_time();
    const fly_frame_sink sink = {writer.sink.first_frame, writer.sink.frame_count, write_frame, &writer};
    fly_result result = cli_frame_sink_open(&writer.sink, job->plan->job.format, error);
    if (result == FLY_OK && fly_job_render(job->pipeline, &sink, error) != FLY_OK) {
        result = writer.result == FLY_OK ? blame_model(job, error) : writer.result;
    }
    result = cli_frame_sink_close(&writer.sink, result, error);
    job->render_milliseconds = cli_milliseconds_since(start);
    return result;
}

static fly_result write_other_files(const cli_job *job, fly_error *error)
{
    for (const cli_output *output = job->outputs->items; output < job->outputs->items + job->outputs->count; output++) {
        g_autofree char *path = cli_output_draft(output, 0, 1);
        fly_result result = cli_output_is_drawn(output) || output->kind > FLY_JSON ? FLY_OK
                            : output->is_plot                                      ? cli_write_plot(job, output, error)
                            : output->is_report
                                ? cli_write_report(job, path, error)
                                : fly_rig_write(job->facts->results[0].rig, job->facts->scene, path, error);
        if (result != FLY_OK) {
            return cli_output_blame(output, error);
        }
    }
    return FLY_OK;
}

fly_result cli_model_run(cli_job *job, fly_error *error)
{
    const cli_request *request = job->plan->request;
    fly_result result = read_rig(job, error);
    result =
        result == FLY_OK ? cli_outputs_check(job->outputs, job->facts->timing.frame_count, job->inputs, error) : result;
    if (result == FLY_OK && request->command != CLI_INFO) {
        result = design(job, error);
        result = result == FLY_OK ? render(job, error) : result;
    }
    result = result == FLY_OK ? write_other_files(job, error) : result;
    if (result == FLY_OK && cli_wants_summary(request)) {
        cli_print_summary(job);
    }
    return result;
}
