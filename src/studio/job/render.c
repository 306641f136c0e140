/* Draws each frame of a solved job once, and measures its picture. */
#include "firefly/studio/depth_cues.h"
#include "studio/job/plate.h"
#include "studio/render/cpu/marker.h"
#include "studio/render/overlay.h"

/* One goal's cell of a sheet, or one view's of a plate. */
typedef struct cell {
    fly_export_frame moment;
    fly_renderer *renderer;
    fly_depth_cues *depth_cues;
} cell;

typedef struct render_state {
    fly_job *job;
    const fly_frame_sink *sink;
    fly_render_options options;
    fly_sheet sheet;
    cell *cells;
    fly_picture whole; /* with no pixels for one cell */
    fly_picture with_footer;
    fly_floor_shadow *floor_shadow; /* of the present pose */
    bool plays_clip, changes_view;
    int frame, cell;
} render_state;

static void report_progress(void *user, float share)
{
    const render_state *state = user;
    fly_job_report_progress(state->job, FLY_JOB_DRAWING,
                            (state->frame + ((double)state->cell + share) / state->sheet.count) /
                                state->sink->frame_count);
}

static void clear_cells(render_state *state)
{
    for (int i = 0; i < state->sheet.count; i++) {
        g_clear_pointer(&state->cells[i].renderer, fly_renderer_destroy);
        g_clear_pointer(&state->cells[i].moment.rig, fly_rig_destroy);
        g_clear_pointer(&state->cells[i].depth_cues, fly_depth_cues_destroy);
    }
}

static const fly_job_panel *panel_of(const render_state *state)
{
    return &state->job->panels[fly_job_is_plate(state->job) ? state->cell : 0];
}

/* The present cell's. A plate's rig turns with each view's camera. */
static fly_export_frame moment_at(const render_state *state, double phase)
{
    const fly_job *job = state->job;
    fly_export_frame moment = fly_job_lights_at(job, fly_job_is_plate(job) ? 0 : (size_t)state->cell, phase);
    if (fly_job_is_plate(job)) {
        moment.camera = fly_camera_at_phase(&panel_of(state)->camera, &job->view, phase);
        fly_space_face(&moment.space, &moment.camera, NULL);
    }
    const fly_light sky = fly_job_sky(job);
    if (sky.intensity > 0.0f && !fly_rig_is_photometric(moment.rig)) {
        fly_rig *both = fly_rig_copy_with_room(moment.rig, 1);
        both->lights[both->light_count++] = sky;
        fly_rig_destroy(moment.rig);
        moment.rig = both;
    }
    return moment;
}

/* Lines are a little finer where a picture has many cells. */
static bool prepare_cell(render_state *state, double phase, fly_error *error)
{
    const fly_job *job = state->job;
    const fly_job_panel *panel = panel_of(state);
    cell *current = &state->cells[state->cell];
    const bool has_cues = job->options.draws_outline || job->options.draws_depth_cue;
    if (has_cues && !current->depth_cues) {
        const fly_camera camera = fly_camera_at_phase(&panel->camera, &job->view, phase);
        const float line_width =
            fly_outline_width(state->sheet.width, state->sheet.height) * powf((float)state->sheet.count, -0.25f);
        const fly_depth_cue_options options = {panel->width, panel->height,
                                               job->options.draws_outline ? line_width : 0.0f,
                                               job->options.draws_depth_cue, job->facts.workers};
        current->depth_cues = fly_depth_cues_create(job->tracer, &camera, &options, error);
    }
    state->options.format.width = panel->width;
    state->options.format.height = panel->height;
    state->options.depth_cues = current->depth_cues;
    return !has_cues || current->depth_cues;
}

static fly_result place_cell(const render_state *state, const fly_picture *picture, fly_error *error)
{
    if (fly_job_is_plate(state->job)) {
        fly_paste_picture(&state->whole, picture, panel_of(state)->left, panel_of(state)->top);
        return FLY_OK;
    }
    return fly_sheet_place(&state->sheet, state->cell, picture, fly_job_goal_at(state->job, (size_t)state->cell)->name,
                           &state->whole, error);
}

static const fly_picture *draw_on_gpu(render_state *state, double phase, fly_error *error)
{
    fly_job *job = state->job;
    const fly_export_frame moment = moment_at(state, phase);
    g_autofree fly_listed_light *lights = g_new(fly_listed_light, moment.rig->light_count * FLY_MAX_EMITTERS + 1);
    const fly_light_list list = fly_list_rig(moment.rig, &moment.space, moment.phase, lights, NULL);
    const fly_picture *picture = fly_offscreen_draw(job->gpu, &moment.camera, &list, &state->options, error);
    if (picture) {
        const fly_lens lens = fly_lens_of(&moment.camera, picture->format.width, picture->format.height);
        fly_marker_draw(&(fly_marker){job->tracer, &lens, &moment.space, fly_rig_find(moment.rig, FLY_KEY),
                                      moment.phase, state->options.tail, state->options.draws_path_map},
                        picture);
    }
    fly_rig_destroy(moment.rig);
    report_progress(state, 1.0f);
    return picture;
}

static const fly_picture *draw_on_cpu(render_state *state, double phase, fly_error *error)
{
    cell *current = &state->cells[state->cell];
    fly_export_frame *moment = &current->moment;
    if (!current->renderer) {
        *moment = moment_at(state, phase);
        current->renderer = fly_renderer_create(state->job->tracer, &moment->camera, &moment->space, moment->rig,
                                                &state->options, error);
    }
    return current->renderer ? fly_renderer_draw(current->renderer, state->changes_view ? moment->phase : (float)phase)
                             : NULL;
}

/* Its lights' part is traced anew for each cell and frame, and the rest only for a new pose. */
static void update_floor(render_state *state, double phase)
{
    fly_job *job = state->job;
    if (!state->floor_shadow) {
        const int side = MAX(state->options.format.width, state->options.format.height);
        state->floor_shadow = fly_floor_shadow_create(job->tracer, &job->facts.view.floor, side, job->facts.workers);
        state->options.floor_shadow = state->floor_shadow;
    }
    const fly_export_frame moment = moment_at(state, phase);
    g_autofree fly_listed_light *lights = g_new(fly_listed_light, moment.rig->light_count * FLY_MAX_EMITTERS + 1);
    const fly_light_list list = fly_list_rig(moment.rig, &moment.space, moment.phase, lights, NULL);
    fly_floor_shadow_cast(state->floor_shadow, &list);
    fly_rig_destroy(moment.rig);
}

/* Where the camera or the geometry changes, nothing can be kept from frame to frame. */
static const fly_picture *draw(render_state *state, double phase, fly_error *error)
{
    fly_job *job = state->job;
    if (state->changes_view) {
        clear_cells(state);
    }
    if (state->plays_clip) {
        g_clear_pointer(&state->floor_shadow, fly_floor_shadow_destroy);
    }
    if ((state->plays_clip && fly_job_pose_at_phase(job, phase, true, error) != FLY_OK) ||
        !fly_job_tracer(job, error)) {
        return NULL;
    }
    const fly_picture *picture = NULL;
    for (state->cell = 0; state->cell < state->sheet.count; state->cell++) {
        if (!prepare_cell(state, phase, error)) {
            return NULL;
        }
        if (job->facts.view.floor.margin > 0.0f) {
            update_floor(state, phase);
        }
        picture = job->gpu ? draw_on_gpu(state, phase, error) : draw_on_cpu(state, phase, error);
        if (!picture || (state->whole.pixels && place_cell(state, picture, error) != FLY_OK)) {
            return NULL;
        }
    }
    return fly_job_add_footer(job, state->whole.pixels ? &state->whole : picture, &state->with_footer, error);
}

static fly_result draw_frames(render_state *state, fly_error *error)
{
    const fly_job_facts *facts = &state->job->facts;
    const fly_frame_sink *sink = state->sink;
    const fly_picture *picture = NULL;
    fly_result result = fly_job_is_plate(state->job) ? fly_job_label_plate(state->job, &state->whole, error) : FLY_OK;
    for (int frame = sink->first_frame; result == FLY_OK && frame < sink->frame_count; frame++) {
        state->frame = MAX(frame, 0);
        picture = facts->moves || !picture ? draw(state, fly_frame_phase(facts->timing, frame), error) : picture;
        result = picture ? sink->add(sink->user, picture, frame, error) : error->code;
    }
    return result;
}

fly_result fly_job_render(fly_job *job, const fly_frame_sink *sink, fly_error *error)
{
    const fly_job_facts *facts = &job->facts;
    const int loop_frames = facts->timing.frame_count;
    if (fly_job_check_solved(job, error) != FLY_OK) {
        return FLY_ERROR_ARGUMENT;
    }
    if (sink->first_frame < -FLY_GIF_PALETTE_FRAMES || sink->frame_count < 1 || sink->frame_count > loop_frames) {
        return fly_fail(error, FLY_ERROR_ARGUMENT, "the sink asks for frames %d to %d of a loop of %d",
                        sink->first_frame, sink->frame_count - 1, loop_frames);
    }
    const double tail_frames = job->options.tail_frames >= 0 ? job->options.tail_frames : 0.2 * loop_frames;
    const bool has_rig_for_each_frame = facts->changes_view || job->splays_a_fill;
    render_state state = {
        .job = job,
        .sink = sink,
        .options = {.format = job->options.format,
                    .background = fly_job_background(job),
                    .tail = (float)MIN(tail_frames / loop_frames, 1),
                    .frame_count = facts->moves && !has_rig_for_each_frame ? sink->frame_count : 1,
                    .workers = facts->workers,
                    .progress = report_progress,
                    .user = &state,
                    .draws_path_map = job->options.draws_path_map},
        .sheet = fly_job_sheet(job),
        .plays_clip = sink->frame_count > 1 && job->clip,
        .changes_view = sink->frame_count > 1 && has_rig_for_each_frame,
    };
    state.sheet.count *= (int)facts->panel_count; /* one of the two is 1 */
    state.cells = g_new0(cell, (size_t)state.sheet.count);
    state.whole = fly_sheet_picture(&state.sheet, &state.options);
    /* Glass shows its tint best on white. */
    state.options.background = job->knows_background ? state.options.background : fly_splat(1.0f);
    fly_job_report_progress(job, FLY_JOB_DRAWING, 0);
    const fly_result result = draw_frames(&state, error ? error : &(fly_error){0});
    fly_job_report_progress(job, FLY_JOB_IDLE, 1);
    clear_cells(&state);
    fly_floor_shadow_destroy(state.floor_shadow);
    g_free(state.cells);
    g_free(state.whole.pixels);
    g_free(state.with_footer.pixels);
    if (!state.plays_clip) {
        return result;
    }
    const fly_result rewound = fly_job_pose_at_phase(job, 0, false, result == FLY_OK ? error : NULL);
    return result == FLY_OK ? rewound : result;
}

fly_result fly_job_score(fly_job *job, fly_shape_score *score, fly_fidelity *fidelity, fly_error *error)
{
    const fly_job_facts *facts = &job->facts;
    if (fly_job_check_solved(job, error) != FLY_OK) {
        return FLY_ERROR_ARGUMENT;
    }
    return fly_job_tracer(job, error)
               ? fly_score_rig(job->tracer, &facts->view.camera, &facts->space, facts->results[0].rig,
                               fly_job_background(job), facts->workers, score, fidelity, error)
               : FLY_ERROR_MEMORY;
}
