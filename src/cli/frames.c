/* Draws each frame once, and hands it to every output that wants it. */
#include "cli/job.h"
#include "cli/terminal.h"

typedef struct shoot {
    cli_job *job;
    fly_render_options options;
    fly_renderer *renderer;
    const fly_clip_facts *clip; /* that plays */
    fly_film **films;           /* for each output */
    cli_progress progress;
    int frame, frame_count;
} shoot;

static bool is_film(const cli_job *job, const cli_output *output, bool moves)
{
    bool can_move = output->kind == FLY_GIF || output->kind == FLY_WEBP;
    return output->kind == FLY_MP4 || (can_move && !output->has_frames && moves && job->timing.frame_count > 1);
}

static void show_progress(void *user, float share)
{
    shoot *take = user;
    cli_progress_update(&take->progress, (take->frame + (double)share) / take->frame_count);
}

/* A clip that plays changes the geometry, so nothing can be kept. The rig stays as it was solved. */
static const fly_picture *draw(shoot *take, double phase, fly_error *error)
{
    cli_job *job = take->job;
    if (take->clip) {
        double repeats = MAX(round(job->timing.duration / take->clip->seconds), 1);
        g_clear_pointer(&take->renderer, fly_renderer_destroy);
        g_clear_pointer(&job->tracer, fly_tracer_destroy);
        if (fly_scene_pose(job->scene, (float)(fmod(phase * repeats, 1) * take->clip->seconds), error) == FLY_OK) {
            job->tracer = fly_tracer_create(job->scene, job->plan->thread_count, error);
        }
    }
    if (!take->renderer && job->tracer) {
        take->renderer =
            fly_renderer_create(job->tracer, &job->view.camera, &job->space, job->rig, &take->options, error);
    }
    if (!take->renderer) {
        fly_error_prefix(error, "%s", cli_model_label(job->model));
        return NULL;
    }
    return fly_renderer_draw(take->renderer, (float)phase);
}

static fly_result blame(const cli_output *output, fly_error *error)
{
    fly_error_prefix(error, "cannot write %s", output->pattern);
    return FLY_ERROR_FILE;
}

/* A negative frame is one for a GIF's palette. A still picture with no {frame} in its name gets the first. */
static fly_result deliver(const shoot *take, const fly_picture *picture, int frame, fly_error *error)
{
    const cli_request *request = take->job->plan->request;
    for (size_t i = 0; i < take->job->outputs->count; i++) {
        const cli_output *output = &take->job->outputs->items[i];
        fly_result result = FLY_OK;
        if (take->films[i] && (frame >= 0 || output->kind == FLY_GIF)) {
            result = fly_film_add(take->films[i], picture, error);
        } else if (!take->films[i] && output->kind != FLY_JSON && (frame == 0 || (frame > 0 && output->has_frames))) {
            g_autofree char *path = cli_output_draft(output, frame, take->frame_count);
            result = fly_picture_write(picture, path, output->kind, cli_keeps_depth(request, output->kind),
                                       request->dpi.values.x, error);
        }
        if (result != FLY_OK) {
            return blame(output, error);
        }
    }
    return FLY_OK;
}

static fly_result run(shoot *take, bool moves, fly_error *error)
{
    const cli_job *job = take->job;
    int first = 0;
    for (size_t i = 0; i < job->outputs->count; i++) {
        const cli_output *output = &job->outputs->items[i];
        g_autofree char *path = is_film(job, output, moves) ? cli_output_draft(output, 0, 1) : NULL;
        if (path && !(take->films[i] =
                          fly_film_open(path, output->kind, take->options.format, job->timing.frame_rate, error))) {
            return blame(output, error);
        }
        first = path && output->kind == FLY_GIF ? -FLY_GIF_PALETTE_FRAMES : first;
    }
    const fly_picture *picture = NULL;
    for (int frame = first; frame < take->frame_count; frame++) {
        take->frame = MAX(frame, 0);
        double phase = frame < 0 ? (double)(frame - first) / -first : (double)frame / take->frame_count;
        picture = moves || !picture ? draw(take, phase, error) : picture;
        if (!picture || deliver(take, picture, frame, error) != FLY_OK) {
            return FLY_ERROR_FILE;
        }
    }
    return FLY_OK;
}

fly_result cli_job_render(cli_job *job, fly_error *error)
{
    const cli_request *request = job->plan->request;
    const fly_clip_facts *clip = request->animation_time.is_given ? NULL : fly_scene_describe(job->scene)->clip;
    clip = clip && clip->seconds > 0 ? clip : NULL;
    bool moves = fly_rig_moves(job->rig) || clip, wants_pictures = false, wants_frames = false;
    for (const cli_output *output = job->outputs->items; output < job->outputs->items + job->outputs->count; output++) {
        wants_pictures |= output->kind != FLY_JSON;
        wants_frames |= is_film(job, output, moves) || (output->has_frames && (moves || request->frames.is_given));
    }
    if (!wants_pictures) {
        return FLY_OK;
    }
    gint64 start = g_get_monotonic_time();
    g_autofree fly_film **films = g_new0(fly_film *, job->outputs->count);
    shoot take = {job,   job->plan->render,
                  NULL,  wants_frames ? clip : NULL,
                  films, cli_progress_start("Drawing"),
                  0,     wants_frames ? job->timing.frame_count : 1};
    take.options.workers = fly_pool_workers(job->pool);
    take.options.is_film = wants_frames && moves && !clip;
    take.options.tail =
        (float)MIN(cli_number(request->tail, 0.2 * job->timing.frame_count) / job->timing.frame_count, 1);
    take.options.progress = show_progress;
    take.options.user = &take;
    fly_result result = run(&take, moves, error);
    fly_renderer_destroy(take.renderer);
    for (size_t i = 0; i < job->outputs->count; i++) {
        if (fly_film_close(films[i], result == FLY_OK ? error : NULL) != FLY_OK && result == FLY_OK) {
            result = blame(&job->outputs->items[i], error);
        }
    }
    cli_progress_clear(&take.progress);
    job->milliseconds.render = cli_milliseconds_since(start);
    return result == FLY_OK && take.clip ? fly_scene_pose(job->scene, job->plan->scene.time, error) : result;
}
