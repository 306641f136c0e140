/* One frame: the pose, the lights, and the picture. */
#include "firefly/studio/inspect.h"
#include "viewer/engine_state.h"

#define SEARCH_SECONDS 0.008 /* in a frame */

enum { MOST_SKIPS = 6 };

/* A placement that came with another file, which is still being read, is not for this one. */
void view_update_camera(view_engine_state *state)
{
    const view_subject *subject = state->subject;
    const view_design *design = &state->ui.design;
    view_frame *frame = &state->frame;
    if (subject->job && subject->opening == state->ui.opening) {
        const fly_view_options *view = &subject->framing->plan.view;
        const fly_view *framed = &subject->facts->view;
        frame->world = view_world_of(subject->facts->scene);
        frame->is_fitted = framed->geometry.subject.kind != FLY_SUBJECT_ROOM &&
                           fly_scene_describe(subject->facts->scene)->camera_count == 0;
        if (view_design_is_placed(design)) {
            frame->placement = design->placement;
            state->camera =
                view_camera_roll(view_camera_from_file(&frame->world, design->placement), view->roll_degrees);
            state->camera.orthographic = framed->camera.orthographic;
        } else if (!subject->is_placed) {
            state->camera = framed->camera;
            frame->placement =
                view_camera_to_file(&frame->world, view_camera_roll(framed->camera, -view->roll_degrees));
        }
    }
    state->camera.aspect = (float)state->ui.width / (float)state->ui.height;
    state->camera.spot = state->ui.spot;
}

static void pose(view_engine_state *state)
{
    view_subject *subject = state->subject;
    const fly_clip_facts *clip = fly_scene_describe(subject->facts->scene)->clip;
    state->frame.duration = clip ? clip->seconds : 0;
    if (clip && clip->seconds > 0 && state->needs_pose) {
        fly_director_work(subject->director, INFINITY); /* a search reads the scene for its materials */
        fly_job_pose(subject->job, (float)fmod(state->seconds, clip->seconds), NULL);
        const fly_geometry geometry = fly_job_geometry(state->subject->job);
        fly_director_set_geometry(subject->director, &geometry, NULL);
        view_drop_local_lights(state);
        state->camera_moved = g_get_monotonic_time();
    }
}

/* A light that is being dragged is shown at its pin, without waiting for the blend. */
static void override(view_engine_state *state, fly_rig *rig, bool is_settled)
{
    for (int role = 0; role < FLY_AMBIENT; role++) {
        const fly_pin pin = state->ui.design.pins[role];
        fly_light *light = (fly_light *)fly_rig_find(rig, (fly_role)role);
        state->is_overriding[role] =
            pin.pinned && (state->ui.dragged == role || (state->is_overriding[role] && !is_settled));
        if (state->is_overriding[role] && light && light->path.count == 0) {
            light->position = fly_scale(fly_direction(fly_radians(pin.azimuth), fly_radians(pin.elevation)),
                                        fly_length(light->position));
        }
    }
}

/* On a software driver, each frame of a blend and each refinement would hold up the final picture. */
static bool is_hurried(const view_engine_state *state)
{
    return state->ui.expects_final && fly_gl_is_software(state->gl);
}

static void skip_blend(view_engine_state *state)
{
    for (int round = 0; round < MOST_SKIPS; round++) {
        const fly_moment now = {.seconds = state->clock, .camera = state->camera};
        const fly_lighting *lighting = fly_director_update(state->subject->director, &now, NULL);
        if (!lighting || lighting->is_settled || lighting->search_error) {
            return;
        }
        fly_director_work(state->subject->director, INFINITY);
        state->clock += VIEW_BLEND_SECONDS;
    }
}

/* The director's own loop runs on while the view is paused, so the phase is the viewer's. A search is spread over
 * frames only if they have some motion to show. */
static fly_rig *direct(view_engine_state *state, bool is_still)
{
    fly_director *director = state->subject->director;
    if (is_hurried(state)) {
        skip_blend(state);
    }
    const fly_moment now = {.seconds = state->clock, .camera = state->camera};
    const fly_lighting *lighting = fly_director_update(director, &now, NULL);
    if (lighting && lighting->is_searching) {
        const size_t count = lighting->search_count;
        const double share = fly_gl_is_software(state->gl) ? 4 * SEARCH_SECONDS : SEARCH_SECONDS;
        fly_director_work(director, count == 0 || is_still ? INFINITY : share);
        lighting = fly_director_update(director, &now, NULL);
        if (lighting->search_count > count && lighting->search_error) {
            view_post_text(state, VIEW_NOTICE, lighting->search_error->message);
        }
    }
    state->space = lighting ? lighting->space : state->space;
    state->frame.is_settled = !lighting || lighting->is_settled;
    fly_rig *rig = fly_director_rig(director, NULL);
    if (rig) {
        override(state, rig, state->frame.is_settled);
    }
    return rig;
}

static void draw(view_engine_state *state, const fly_scene *scene, const fly_light_list *lights,
                 const fly_light_list *beside, bool is_changing)
{
    view_frame *frame = &state->frame;
    fly_error error = {0};
    if (state->is_new_scene || (state->needs_pose && frame->duration > 0)) {
        fly_gl_set_scene(state->gl, scene, state->is_new_scene, &error);
    }
    state->is_new_scene = state->needs_pose = false;
    fly_gl_shot shot = {frame->camera,
                        *lights,
                        {frame->width, frame->height, false, false},
                        state->background,
                        is_changing && fly_gl_is_software(state->gl),
                        .share = 0.0f};
    fly_gl_draw(state->canvas, &shot, &error);
    if (beside) {
        shot.lights = *beside;
        shot.share = 0.5f;
        fly_gl_draw(state->canvas, &shot, &error);
    }
    const size_t size = 4 * (size_t)frame->width * (size_t)frame->height;
    void *pixels = g_malloc0(size);
    if (error.code == FLY_OK) {
        fly_gl_read_rgba(state->canvas, pixels);
    } else {
        view_post_text(state, VIEW_NOTICE, error.message);
    }
    frame->pixels = g_bytes_new_take(pixels, size);
}

static bool draw_stage(view_engine_state *state)
{
    view_frame *frame = &state->frame;
    fly_error error;
    frame->duration = fly_play_describe(state->subject->play)->duration;
    fly_play_set_aspect(state->subject->play, state->camera.aspect);
    const fly_play_frame *now = fly_play_advance(state->subject->play, fmod(state->seconds, frame->duration), &error);
    frame->is_settled = true;
    if (!now) {
        frame->pixels = NULL;
        view_post_text(state, VIEW_NOTICE, error.message);
        return false;
    }
    frame->camera = state->camera = now->camera;
    frame->world = view_world_of(now->scene);
    state->background = state->subject->framing->plan.render.background;
    fly_space_face(&state->space, &now->camera, NULL);
    for (size_t i = 0; i < now->lighting->light_count; i++) {
        const fly_listed_light *listed = &now->lights.lights[now->level_lights.count + i];
        view_lighting_add(&frame->lighting, &state->space, fly_role_names[now->lighting->lights[i].light.role],
                          FLY_EXTRA, &listed->light, listed->subject);
    }
    draw(state, now->scene, &now->lights, state->ui.is_split ? &now->level_lights : NULL, state->ui.is_playing);
    return state->ui.is_playing;
}

static const fly_rig *lightkit_for(view_engine_state *state)
{
    if (!state->lightkit) {
        const fly_geometry geometry = fly_job_geometry(state->subject->job);
        const fly_solver_options options = view_solver_options(state);
        fly_goal *goal = fly_goal_create(fly_catalogue_find("lightkit", NULL), FLY_STILL, NULL);
        state->lightkit = goal ? fly_solve(&geometry, &state->camera, goal, &options, NULL) : NULL;
        fly_goal_destroy(goal);
    }
    return state->lightkit;
}

static bool draw_model(view_engine_state *state, bool was_moved)
{
    view_frame *frame = &state->frame;
    const fly_scene *scene = state->subject->facts->scene;
    pose(state);
    frame->camera = state->camera;
    fly_rig *directed = direct(state, !was_moved && !state->ui.is_playing && state->ui.dragged < 0);
    const fly_rig *rig = state->rig ? state->rig
                         : directed ? directed
                                    : &(fly_rig){.duration = 1.0f},
                  *kit = state->ui.is_split ? lightkit_for(state) : NULL;
    const float phase = (float)fmod(state->seconds / rig->duration, 1);
    g_autofree fly_listed_light *listed =
        g_new(fly_listed_light, (rig->light_count + FLY_DIRECTOR_LIGHTS) * FLY_MAX_EMITTERS);
    fly_light_list lights = fly_list_rig(rig, &state->space, phase, listed, NULL);
    const fly_light_list beside = kit ? fly_list_rig(kit, &state->space, 0.0f, listed + lights.count, NULL) : lights;
    view_lighting_describe(&frame->lighting, rig, &state->space, phase, state->ui.tail);
    frame->space = state->space;
    frame->phase = phase;
    const bool is_changing =
        was_moved || !frame->is_settled || (state->ui.is_playing && (fly_rig_moves(rig) || frame->duration > 0));
    view_update_local_lights(state, directed, !is_changing);
    lights.local = state->rig ? lights.local : state->local;
    draw(state, scene, &lights, kit ? &beside : NULL, is_changing || is_hurried(state));
    fly_rig_destroy(directed);
    return is_changing;
}

bool view_draw_frame(view_engine_state *state, double step)
{
    const view_ui_state *ui = &state->ui;
    view_frame *frame = &state->frame;
    const bool is_seeking = ui->seek_requests != state->applied.seek_requests;
    const bool was_moved = is_seeking || frame->width != ui->width || frame->height != ui->height ||
                           fly_distance(frame->camera.position, state->camera.position) > 0.0f ||
                           fly_distance(frame->camera.up, state->camera.up) > 0.0f ||
                           frame->camera.fov_y_degrees != state->camera.fov_y_degrees;
    state->clock += step;
    state->seconds = is_seeking ? ui->seek_seconds : state->seconds + (ui->is_playing ? step : 0);
    state->needs_pose |= is_seeking || ui->is_playing;
    frame->width = ui->width, frame->height = ui->height;
    frame->lighting.count = 0;
    frame->lighting.key_moves = false;
    const bool is_changing =
        state->subject->play ? draw_stage(state) : draw_model(state, was_moved && !is_hurried(state));
    frame->seconds = frame->duration > 0 ? fmod(state->seconds, frame->duration) : 0;
    frame->is_settled &= !was_moved || state->subject->play || is_hurried(state);
    return is_changing;
}
