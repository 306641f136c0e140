/* Opens what the window asks for, and frames it. Reading takes a thread of its own, so the last subject can be turned
 * meanwhile. If it fails, that subject stays. */
#include "cli/effects.h"
#include "firefly/studio/inspect.h"
#include "viewer/engine_state.h"

struct view_load {
    view_engine_state *state; /* only for posting */
    view_ui_state ui;
    bool is_new_file;
    GThread *thread;
    int is_done; /* atomic. The rest is then the result */
    view_subject *subject;
    view_model *model;
    fly_error error;
};

static void warn(void *state, const char *message)
{
    view_post_text(state, VIEW_NOTICE, message);
}

void view_subject_destroy(view_subject *subject)
{
    if (subject) {
        fly_director_destroy(subject->director);
        fly_play_destroy(subject->play);
        fly_job_destroy(subject->job);
        view_plan_destroy(subject->reading);
        view_plan_destroy(subject->framing);
        g_free(subject);
    }
}

void view_model_destroy(view_model *model)
{
    if (model) {
        fly_contents_destroy(model->contents);
        g_strfreev(model->clips);
        g_free(model->notes);
        g_free(model);
    }
}

static fly_job_options job_options_of(view_engine_state *state, const view_plan *plan, bool wants_notes)
{
    fly_job_options options = plan->plan.job;
    options.warn = warn;
    options.note = wants_notes ? warn : NULL;
    options.user = state;
    return options;
}

static fly_result frame_subject(view_engine_state *state, view_subject *subject, const view_ui_state *ui,
                                fly_error *error)
{
    view_plan *plan = view_plan_of(ui, subject->unused, error);
    if (!plan) {
        return FLY_ERROR_ARGUMENT;
    }
    const fly_job_options options = job_options_of(state, plan, true);
    if (subject->job && fly_job_set_options(subject->job, &options, error) != FLY_OK) {
        view_plan_destroy(plan);
        return FLY_ERROR_FILE;
    }
    view_plan_destroy(subject->framing);
    subject->framing = plan;
    subject->width = 0;
    if (subject->job && fly_job_frame(subject->job, error) != FLY_OK) {
        return FLY_ERROR_ARGUMENT;
    }
    subject->options = ui->design.options;
    subject->width = ui->figure_width, subject->height = ui->figure_height;
    subject->is_placed = view_design_is_placed(&ui->design);
    return FLY_OK;
}

static bool open_model(view_load *load, view_subject *subject)
{
    fly_error *error = &load->error;
    fly_job_options options = job_options_of(load->state, subject->reading, load->is_new_file);
    options.environment = NULL; /* framing reads it */
    if (!(subject->job = fly_job_load(load->ui.model, &options, error))) {
        return false;
    }
    subject->facts = fly_job_describe(subject->job);
    subject->unused = cli_options_unused_by(fly_scene_describe(subject->facts->scene));
    if (frame_subject(load->state, subject, &load->ui, error) != FLY_OK) {
        return false;
    }
    fly_director_options direction = fly_default_director_options();
    direction.is_stepped = true;
    direction.blend_seconds = VIEW_BLEND_SECONDS;
    direction.workers = subject->facts->workers;
    return (subject->director = fly_director_create(&direction, error)) &&
           fly_director_set_geometry(subject->director, &subject->facts->view.geometry, error) == FLY_OK;
}

static bool open_stage(view_load *load, view_subject *subject)
{
    const view_plan *plan = subject->reading;
    const fly_play_options options = {
        1.0f, plan->plan.job.thread_count, NULL, warn, load->state, NULL, (float)plan->request.exposure.values.x,
        false};
    return (subject->play = fly_play_load(load->ui.model, &options, &load->error)) &&
           frame_subject(load->state, subject, &load->ui, &load->error) == FLY_OK;
}

static view_model *describe(const view_ui_state *ui, const view_subject *subject)
{
    view_model *model = g_new(view_model, 1);
    *model =
        (view_model){ui->model, ui->is_stage, ui->opening, ui->design.options, .unused = subject->unused, .level = NAN};
    const fly_scene_facts *facts = subject->job ? fly_scene_describe(subject->facts->scene) : &(fly_scene_facts){0};
    model->clips = g_new0(char *, facts->clip_count + 1);
    for (size_t i = 0; i < facts->clip_count; i++) {
        model->clips[i] = g_strdup(facts->clips[i].name);
    }
    if (subject->job) {
        model->contents = fly_contents_create(subject->facts->scene);
        model->notes = g_strjoinv("\n", (char **)facts->notes);
        model->has_lights = facts->lights != NULL;
        model->level = facts->iso_level;
        memcpy(model->value_range, facts->value_range, sizeof model->value_range);
    }
    return model;
}

static void *read_subject(void *context)
{
    view_load *load = context;
    view_subject *subject = g_new0(view_subject, 1);
    subject->opening = load->ui.opening;
    subject->is_stage = load->ui.is_stage;
    if ((subject->reading = view_plan_of(&load->ui, 0, &load->error)) &&
        (subject->is_stage ? open_stage : open_model)(load, subject)) {
        load->subject = subject;
        load->model = describe(&load->ui, subject);
    } else {
        view_subject_destroy(subject);
    }
    g_atomic_int_set(&load->is_done, true);
    return NULL;
}

void view_cancel_load(view_engine_state *state)
{
    if (state->load) {
        g_thread_join(state->load->thread);
        view_subject_destroy(state->load->subject);
        view_model_destroy(state->load->model);
        g_clear_pointer(&state->load, g_free);
    }
}

static void report_failure(view_engine_state *state, const view_ui_state *tried, const fly_error *error)
{
    state->failures++;
    view_post(state, (view_event){VIEW_NOT_OPENED, g_strdup(error->message), .opening = tried->opening,
                                  .options = tried->design.options,
                                  .former_options = state->subject ? state->subject->options : NULL});
}

static bool adopt_load(view_engine_state *state)
{
    view_load *load = state->load;
    const bool is_read = load->subject != NULL;
    if (is_read) {
        const bool keeps_time = !load->is_new_file && view_options_get(load->subject->options, "animation") ==
                                                          view_options_get(state->subject->options, "animation");
        view_reset_idle_work(state);
        view_drop_local_lights(state);
        view_subject_destroy(state->subject);
        g_clear_pointer(&state->lightkit, fly_rig_destroy);
        state->subject = g_steal_pointer(&load->subject);
        state->seconds = keeps_time ? state->seconds : load->ui.opening == 1 ? load->ui.seek_seconds : 0.0;
        state->is_new_scene = state->needs_pose = true;
        view_post(state, (view_event){VIEW_OPENED, .model = g_steal_pointer(&load->model)});
    } else {
        report_failure(state, &load->ui, &load->error);
    }
    view_cancel_load(state);
    return is_read;
}

static bool needs_reading(const view_subject *subject, const view_ui_state *ui)
{
    const char *names = ui->is_stage ? "exposure" : view_scene_option_names();
    return ui->opening > 0 &&
           (!subject || subject->opening != ui->opening ||
            view_options_only(subject->options, names) != view_options_only(ui->design.options, names));
}

static void start_load(view_engine_state *state)
{
    view_load *load = state->load = g_new0(view_load, 1);
    load->state = state;
    load->ui = state->ui;
    load->is_new_file = !state->subject || state->subject->opening != state->ui.opening;
    load->thread = g_thread_new("reader", read_subject, load);
    view_post(state, (view_event){.kind = VIEW_BUSY});
}

bool view_apply_subject(view_engine_state *state)
{
    const view_ui_state *ui = &state->ui;
    const bool is_new = state->load && g_atomic_int_get(&state->load->is_done) && adopt_load(state);
    const bool is_stale = needs_reading(state->subject, ui), has_failed = ui->failures_seen != state->failures;
    if (is_stale && !has_failed && !state->load) {
        start_load(state);
    }
    state->frame.is_loading = is_stale || has_failed;
    return is_new;
}

void view_apply_framing(view_engine_state *state)
{
    const view_ui_state *ui = &state->ui;
    view_subject *subject = state->subject;
    const bool has_floor = subject->job && state->goal && fly_goal_get(state->goal, "floor-shadow") > 0.0f;
    if (state->frame.is_loading ||
        (subject->options == ui->design.options && subject->width == ui->figure_width &&
         subject->height == ui->figure_height && subject->is_placed == view_design_is_placed(&ui->design) &&
         subject->has_floor == has_floor)) {
        return;
    }
    const fly_subject_kind kind = subject->job ? subject->facts->view.geometry.subject.kind : FLY_SUBJECT_WHOLE;
    if (subject->job && state->goal) {
        view_give_goal_to_job(state, NULL);
    }
    subject->has_floor = has_floor;
    fly_error error;
    if (frame_subject(state, subject, ui, &error) != FLY_OK) {
        report_failure(state, ui, &error);
        state->frame.is_loading = true;
    } else if (subject->job && subject->facts->view.geometry.subject.kind != kind) { /* into a room, or out of it */
        fly_director_set_geometry(subject->director, &subject->facts->view.geometry, NULL);
    }
    g_clear_pointer(&state->lightkit, fly_rig_destroy);
}

void view_pick(view_engine_state *state)
{
    const view_ui_state *ui = &state->ui;
    const fly_tracer *tracer = state->subject->job ? fly_job_tracer(state->subject->job, NULL) : NULL;
    char *name = tracer ? fly_scene_pick(state->subject->facts->scene, tracer, &state->camera, ui->width, ui->height,
                                         ui->picked[0] * (float)ui->width, ui->picked[1] * (float)ui->height)
                        : NULL;
    view_post(state, (view_event){VIEW_PICKED, .text = name});
}
