/* Draws each frame once, and hands it to every output that wants it. */
#include "cli/live.h"
#include "cli/terminal.h"

/* One goal's cell of the sheet. */
typedef struct panel {
    cli_shot shot;
    fly_renderer *renderer;
} panel;

typedef struct shoot {
    cli_job *job;
    fly_render_options options;
    panel panels[CLI_MOST_GOALS];
    fly_picture sheet; /* with no pixels for one goal */
    bool plays_clip, changes_view;
    fly_film **films; /* for each output */
    cli_progress progress;
    int frame, frame_count;
    size_t panel;
} shoot;

bool cli_output_is_film(const cli_job *job, const cli_output *output, bool moves)
{
    bool can_move = !output->is_plot && (output->kind == FLY_GIF || output->kind == FLY_WEBP);
    return output->kind == FLY_MP4 || (can_move && !output->has_frames && moves && job->timing.frame_count > 1);
}

bool cli_job_wants_frames(const cli_job *job, bool moves)
{
    bool wants_frames = false;
    for (const cli_output *output = job->outputs->items; output < job->outputs->items + job->outputs->count; output++) {
        wants_frames |= cli_output_is_film(job, output, moves) ||
                        (output->has_frames && (moves || job->plan->request->frames.is_given));
    }
    return wants_frames;
}

static void show_progress(void *user, float share)
{
    shoot *take = user;
    cli_progress_update(&take->progress,
                        (take->frame + ((double)take->panel + share) / (double)take->job->plan->goal_count) /
                            take->frame_count);
}

static void clear_panels(shoot *take)
{
    for (size_t i = 0; i < take->job->plan->goal_count; i++) {
        g_clear_pointer(&take->panels[i].renderer, fly_renderer_destroy);
        cli_shot_clear(&take->panels[i].shot);
    }
}

static const fly_picture *draw_panel(shoot *take, double phase, fly_error *error)
{
    panel *own = &take->panels[take->panel];
    if (!own->renderer) {
        own->shot = cli_job_shot(take->job, take->panel, phase);
        own->renderer = fly_renderer_create(take->job->tracer, &own->shot.camera, &own->shot.space, own->shot.rig,
                                            &take->options, error);
    }
    return own->renderer ? fly_renderer_draw(own->renderer, take->changes_view ? own->shot.phase : (float)phase) : NULL;
}

/* Where the camera or the geometry changes, nothing can be kept from frame to frame. */
static const fly_picture *draw(shoot *take, double phase, fly_error *error)
{
    cli_job *job = take->job;
    const cli_plan *plan = job->plan;
    if (take->changes_view) {
        clear_panels(take);
    }
    bool is_posed = !take->plays_clip || cli_job_pose(job, phase, true, error) == FLY_OK;
    const fly_picture *picture = NULL;
    for (take->panel = 0; take->panel < plan->goal_count; take->panel++) {
        if (!is_posed || !(picture = draw_panel(take, phase, error)) ||
            (take->sheet.pixels && fly_sheet_place(&plan->sheet, (int)take->panel, picture,
                                                   plan->goals[take->panel].name, &take->sheet, error) != FLY_OK)) {
            fly_error_prefix(error, "%s", cli_model_label(job->model));
            return NULL;
        }
    }
    return take->sheet.pixels ? &take->sheet : picture;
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
        } else if (!take->films[i] && cli_output_is_drawn(output) &&
                   (frame == 0 || (frame > 0 && output->has_frames))) {
            g_autofree char *path = cli_output_draft(output, frame, take->frame_count);
            result = fly_picture_write(picture, path, output->kind, cli_keeps_depth(request, output->kind),
                                       request->dpi.values.x, error);
        }
        if (result != FLY_OK) {
            return cli_output_blame(output, error);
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
        g_autofree char *path = cli_output_is_film(job, output, moves) ? cli_output_draft(output, 0, 1) : NULL;
        if (path &&
            !(take->films[i] = fly_film_open(path, output->kind, take->sheet.format, job->timing.frame_rate, error))) {
            return cli_output_blame(output, error);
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
    bool changes_view = request->orbit || cli_job_clip(job), moves = changes_view || fly_rig_moves(job->results[0].rig);
    bool wants_pictures = false, wants_frames = cli_job_wants_frames(job, moves);
    for (size_t i = 0; i < job->outputs->count; i++) {
        wants_pictures |= cli_output_is_drawn(&job->outputs->items[i]);
    }
    if (!wants_pictures) {
        return FLY_OK;
    }
    gint64 start = g_get_monotonic_time();
    g_autofree fly_film **films = g_new0(fly_film *, job->outputs->count);
    shoot take = {
        .job = job,
        .options = job->plan->render,
        .sheet = fly_sheet_picture(&job->plan->sheet, &job->plan->render),
        .plays_clip = wants_frames && cli_job_clip(job),
        .changes_view = wants_frames && changes_view,
        .films = films,
        .progress = cli_progress_start("Drawing"),
        .frame_count = wants_frames ? job->timing.frame_count : 1,
    };
    take.options.workers = fly_pool_workers(job->pool);
    take.options.is_film = wants_frames && moves && !changes_view;
    take.options.tail =
        (float)MIN(cli_number(request->tail, 0.2 * job->timing.frame_count) / job->timing.frame_count, 1);
    take.options.progress = show_progress;
    take.options.user = &take;
    fly_result result = run(&take, moves, error);
    clear_panels(&take);
    g_free(take.sheet.pixels);
    for (size_t i = 0; i < job->outputs->count; i++) {
        if (fly_film_close(films[i], result == FLY_OK ? error : NULL) != FLY_OK && result == FLY_OK) {
            result = cli_output_blame(&job->outputs->items[i], error);
        }
    }
    cli_progress_clear(&take.progress);
    job->milliseconds.render = cli_milliseconds_since(start);
    return result == FLY_OK && take.plays_clip ? cli_job_pose(job, 0, false, error) : result;
}
