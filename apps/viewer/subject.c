/* Opens what the window asks for. If that fails, what was open stays. */
#include "firefly/studio/inspect.h"
#include "viewer/engine_state.h"

#define BLEND_SECONDS 1.0f /* shorter than usual, since someone is waiting */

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
        g_free(subject);
    }
}

/* A new focus is framed from the side that the user is looking from. A new clip leaves the camera alone. */
static bool open_model(view_engine_state *state, view_subject *subject, bool is_same_file, fly_error *error)
{
    const view_ui_state *ui = &state->ui;
    fly_scene_options options =
        ui->has_options ? state->plan->scene : (fly_scene_options){.clay = state->plan->scene.clay};
    subject->focus_list[0] = subject->focus;
    options.focus = !*subject->focus                                                 ? NULL
                    : options.focus && strcmp(options.focus[0], subject->focus) == 0 ? options.focus
                                                                                     : subject->focus_list;
    options.clip = *subject->clip ? subject->clip : NULL;
    fly_view_options view = ui->has_options && !is_same_file
                                ? state->plan->view
                                : (fly_view_options){.camera_index = FLY_CAMERA_FILE_OR_AUTOMATIC};
    const fly_double3 *former = state->frame.file_camera,
                      sight = {former[1].x - former[0].x, former[1].y - former[0].y, former[1].z - former[0].z};
    view.aspect = (float)ui->width / (float)ui->height;
    view.zoom = view.zoom > 0.0f || view.position ? view.zoom : 0.88f; /* room for the lights round it */
    if (is_same_file && (*subject->focus || state->subject->facts->view.geometry.subject.kind != FLY_SUBJECT_ROOM)) {
        view.direction = &sight;
        view.up = &former[2];
    }
    fly_job_options job = fly_default_job_options();
    job.scene = &options;
    job.view = &view;
    job.tone = state->plan->job.tone;
    job.thread_count = state->plan->job.thread_count;
    job.background = &state->plan->render.background; /* the window has one, whatever is saved */
    job.warn = job.note = is_same_file ? NULL : warn;
    job.user = state;
    if (!(subject->job = fly_job_load(*subject->path ? subject->path : NULL, &job, error)) ||
        fly_job_frame(subject->job, error) != FLY_OK) {
        return false;
    }
    subject->facts = fly_job_describe(subject->job);
    fly_director_options direction = fly_default_director_options();
    direction.is_stepped = true;
    direction.blend_seconds = BLEND_SECONDS;
    direction.workers = subject->facts->workers;
    return (subject->director = fly_director_create(&direction, error)) &&
           fly_director_set_geometry(subject->director, &subject->facts->view.geometry, error) == FLY_OK;
}

static char **clips_of(const view_subject *subject)
{
    const fly_scene_facts *facts = subject->job ? fly_scene_describe(subject->facts->scene) : &(fly_scene_facts){0};
    char **clips = g_new0(char *, facts->clip_count + 1);
    for (size_t i = 0; i < facts->clip_count; i++) {
        clips[i] = g_strdup(facts->clips[i].name);
    }
    return clips;
}

void view_apply_subject(view_engine_state *state)
{
    const view_ui_state *ui = &state->ui, *applied = &state->applied;
    const bool is_same_file = state->subject && state->subject->job && ui->open_requests == applied->open_requests;
    if (ui->open_requests == applied->open_requests &&
        (!state->subject || ui->is_stage ||
         (strcmp(ui->clip, state->subject->clip) == 0 && strcmp(ui->design.focus, state->subject->focus) == 0) ||
         (strcmp(ui->clip, applied->clip) == 0 && strcmp(ui->design.focus, applied->design.focus) == 0))) {
        return;
    }
    view_post_text(state, VIEW_BUSY, ui->model);
    view_subject *subject = g_new0(view_subject, 1);
    VIEW_SET_TEXT(subject->path, ui->model);
    VIEW_SET_TEXT(subject->clip, ui->clip);
    VIEW_SET_TEXT(subject->focus, ui->design.focus);
    fly_error error;
    const fly_play_options options = {
        1.0f, state->plan->job.thread_count, NULL, warn, state, NULL, (float)state->plan->request->exposure.values.x,
        false};
    if (ui->is_stage ? !(subject->play = fly_play_load(subject->path, &options, &error))
                     : !open_model(state, subject, is_same_file, &error)) {
        view_subject_destroy(subject);
        view_post_text(state, VIEW_NOT_OPENED, error.message);
        return;
    }
    view_reset_idle_work(state);
    view_subject_destroy(state->subject);
    g_clear_pointer(&state->lightkit, fly_rig_destroy);
    state->subject = subject;
    state->seconds = ui->has_options ? state->plan->scene.time : 0.0;
    state->is_new_scene = state->needs_pose = true;
    view_post(state, (view_event){VIEW_OPENED,
                                  .camera = subject->job ? subject->facts->view.camera : (fly_camera){.aspect = 0.0f},
                                  .subject = ++state->subject_count, .clips = clips_of(subject)});
}

void view_pick(view_engine_state *state)
{
    const view_ui_state *ui = &state->ui;
    const fly_tracer *tracer = state->subject->job ? fly_job_tracer(state->subject->job, NULL) : NULL;
    char *name = tracer ? fly_scene_pick(state->subject->facts->scene, tracer, &ui->camera, ui->width, ui->height,
                                         ui->picked[0] * (float)ui->width, ui->picked[1] * (float)ui->height)
                        : NULL;
    view_post(state, (view_event){VIEW_PICKED, .text = name});
}
