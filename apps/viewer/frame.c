/* One frame: the pose, the lights, and the picture. */
#include "firefly/studio/inspect.h"
#include "viewer/engine_state.h"

#define SEARCH_SECONDS 0.008 /* in a frame */

static void note_light(view_frame *frame, const fly_space *space, const char *name, fly_role role,
                       const fly_placed_light *light, fly_vec3 subject)
{
    fly_vec3 to_light;
    const fly_vec3 value = fly_incident_light(light, subject, &to_light);
    if (frame->light_count < VIEW_MOST_LIGHTS) {
        frame->lights[frame->light_count++] =
            (view_light){name,
                         role,
                         light->type,
                         fly_space_turn_in(space, to_light),
                         fly_scale(value, 1.0f / fly_maxf(fly_largest(value), 1e-20f)),
                         fly_luminance(value),
                         fly_degrees(atanf(light->spread))};
    }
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

/* The director's own loop runs on while the view is paused, so the phase is the viewer's. */
static fly_rig *direct(view_engine_state *state)
{
    fly_director *director = state->subject->director;
    const fly_moment now = {.seconds = state->clock, .camera = state->ui.camera};
    const fly_lighting *lighting = fly_director_update(director, &now, NULL);
    if (lighting && lighting->is_searching) {
        const size_t count = lighting->search_count;
        fly_director_work(director, count == 0                      ? INFINITY
                                    : fly_gl_is_software(state->gl) ? 4 * SEARCH_SECONDS
                                                                    : SEARCH_SECONDS);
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

static void describe(view_engine_state *state, const fly_rig *rig, float phase)
{
    view_frame *frame = &state->frame;
    for (const fly_light *light = rig->lights; light < rig->lights + rig->light_count; light++) {
        const fly_placed_light placed = fly_light_place_in_world(light, &state->space, phase);
        note_light(frame, &state->space, fly_role_names[light->role], light->role, &placed, state->space.center);
    }
    const fly_light *key = fly_rig_find(rig, FLY_KEY);
    frame->key_moves = key && key->path.count > 0;
    for (int i = 0; frame->key_moves && i < VIEW_TRAIL; i++) {
        const float back = (float)i / (VIEW_TRAIL - 1);
        frame->path[i] = fly_unit(fly_light_place(key, &state->space, phase - back).position);
        frame->tail[i] = fly_unit(fly_light_place(key, &state->space, phase - back * state->ui.tail).position);
    }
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
                        state->plan->render.background,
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
    fly_play_set_aspect(state->subject->play, state->ui.camera.aspect);
    const fly_play_frame *now = fly_play_advance(state->subject->play, fmod(state->seconds, frame->duration), &error);
    frame->key_moves = false;
    frame->is_settled = true;
    if (!now) {
        frame->pixels = NULL;
        view_post_text(state, VIEW_NOTICE, error.message);
        return false;
    }
    frame->camera = now->camera;
    fly_space_face(&state->space, &now->camera, NULL);
    for (size_t i = 0; i < now->lighting->light_count; i++) {
        const fly_listed_light *listed = &now->lights.lights[now->level_lights.count + i];
        note_light(frame, &state->space, fly_role_names[now->lighting->lights[i].light.role], FLY_EXTRA, &listed->light,
                   listed->subject);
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
        state->lightkit = goal ? fly_solve(&geometry, &state->ui.camera, goal, &options, NULL) : NULL;
        fly_goal_destroy(goal);
    }
    return state->lightkit;
}

static bool draw_model(view_engine_state *state, bool was_moved)
{
    view_frame *frame = &state->frame;
    const fly_scene *scene = state->subject->facts->scene;
    pose(state);
    frame->camera = state->ui.camera;
    frame->file_camera[0] = fly_scene_to_file(scene, frame->camera.position);
    frame->file_camera[1] = fly_scene_to_file(scene, frame->camera.target);
    const fly_vec3 up = fly_scene_direction_to_file(scene, frame->camera.up);
    frame->file_camera[2] = (fly_double3){up.x, up.y, up.z};
    fly_rig *directed = direct(state);
    const fly_rig *rig = state->rig ? state->rig
                         : directed ? directed
                                    : &(fly_rig){.duration = 1.0f},
                  *kit = state->ui.is_split ? lightkit_for(state) : NULL;
    const float phase = (float)fmod(state->seconds / rig->duration, 1);
    g_autofree fly_listed_light *listed =
        g_new(fly_listed_light, (rig->light_count + FLY_DIRECTOR_LIGHTS) * FLY_MAX_EMITTERS);
    fly_light_list lights = fly_list_rig(rig, &state->space, phase, listed, NULL);
    const fly_light_list beside = kit ? fly_list_rig(kit, &state->space, 0.0f, listed + lights.count, NULL) : lights;
    describe(state, rig, phase);
    const bool is_changing =
        was_moved || !frame->is_settled || (state->ui.is_playing && (fly_rig_moves(rig) || frame->duration > 0));
    view_update_local_lights(state, directed, !is_changing);
    lights.local = state->rig ? lights.local : state->local;
    draw(state, scene, &lights, kit ? &beside : NULL, is_changing);
    fly_rig_destroy(directed);
    return is_changing;
}

bool view_draw_frame(view_engine_state *state, double step)
{
    const view_ui_state *ui = &state->ui;
    view_frame *frame = &state->frame;
    const bool is_seeking = ui->seek_requests != state->applied.seek_requests;
    const bool was_moved = is_seeking || frame->width != ui->width || frame->height != ui->height ||
                           fly_distance(frame->camera.position, ui->camera.position) > 0.0f;
    state->clock += step;
    state->seconds = is_seeking ? ui->seek_seconds : state->seconds + (ui->is_playing ? step : 0);
    state->needs_pose |= is_seeking || ui->is_playing;
    frame->width = ui->width, frame->height = ui->height;
    frame->light_count = 0;
    const bool is_changing = state->subject->play ? draw_stage(state) : draw_model(state, was_moved);
    frame->seconds = frame->duration > 0 ? fmod(state->seconds, frame->duration) : 0;
    frame->is_settled &= !was_moved || state->subject->play;
    return is_changing;
}
