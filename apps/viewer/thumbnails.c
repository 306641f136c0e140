/* Work between frames: the goals' thumbnails once the view has come to rest, and the points of the energy plot. */
#include "viewer/engine_state.h"

enum { REST_MICROSECONDS = 400000, SCORING_MICROSECONDS = 150000 };

void view_reset_idle_work(view_engine_state *state)
{
    g_clear_pointer(&state->scorer, fly_solver_destroy);
    state->next_thumbnail = 0;
}

static void score(view_engine_state *state)
{
    view_frame *frame = &state->frame;
    const fly_geometry geometry = fly_job_geometry(state->subject->job);
    const fly_solver_options options = view_pinned_options(state);
    state->scorer =
        state->scorer ? state->scorer : fly_solver_create(&geometry, &state->camera, state->goal, &options, NULL);
    fly_rig *rig = fly_director_rig(state->subject->director, NULL);
    float energy;
    if (state->scorer && rig &&
        fly_solver_score(state->scorer, state->rig ? state->rig : rig, NULL, &energy, NULL) == FLY_OK) {
        if (frame->energy_count == VIEW_ENERGIES) {
            memmove(frame->energies, frame->energies + 1, --frame->energy_count * sizeof energy);
        }
        frame->energies[frame->energy_count++] = energy;
    }
    fly_rig_destroy(rig);
}

/* What the job gives a solver depends on its goal: the tone curve, the rays and the face. */
static fly_solver_options options_for(view_engine_state *state, const char *name, const fly_goal *goal)
{
    fly_job *job = state->subject->job;
    fly_job_set_rig(job, NULL);
    fly_job_set_goals(job, &(fly_job_goal){name, goal, true}, 1, NULL); /* as a match, it warns of no missing face */
    fly_solver_options options = view_solver_options(state);
    options.lamp_count = 0;
    options.iterations = 16;
    return options;
}

static void draw_thumbnail(view_engine_state *state, int index)
{
    const fly_geometry geometry = fly_job_geometry(state->subject->job);
    const fly_goal_text *text = fly_catalogue_at((size_t)index);
    fly_camera camera = state->camera;
    camera.aspect = (float)VIEW_THUMBNAIL_WIDTH / VIEW_THUMBNAIL_HEIGHT;
    fly_goal *goal = fly_goal_create(text, state->ui.design.moves ? FLY_MOVING : FLY_STILL, NULL);
    const fly_solver_options options = goal ? options_for(state, text->name, goal) : fly_default_solver_options();
    fly_rig *rig = goal ? fly_solve(&geometry, &camera, goal, &options, NULL) : NULL;
    view_give_goal_to_job(state, NULL);
    view_solver_options(state); /* which gives the scene its colours for that goal's tone curve again */
    if (rig) {
        fly_listed_light listed[FLY_DIRECTOR_LIGHTS * FLY_MAX_EMITTERS];
        const fly_picture_format format = {2 * VIEW_THUMBNAIL_WIDTH, 2 * VIEW_THUMBNAIL_HEIGHT, false, false};
        const size_t size = 4 * (size_t)format.width * (size_t)format.height;
        if (fly_gl_draw(state->small_canvas,
                        &(fly_gl_shot){camera, fly_list_rig(rig, &state->space, 0.0f, listed, NULL), format,
                                       view_backdrop(state, &options), fly_gl_is_software(state->gl), .share = 0.0f},
                        NULL) == FLY_OK) {
            void *pixels = g_malloc(size);
            fly_gl_read_rgba(state->small_canvas, pixels);
            view_post(state, (view_event){VIEW_THUMBNAIL, .pixels = g_bytes_new_take(pixels, size),
                                          .width = format.width, .height = format.height, .index = index});
        }
    }
    fly_rig_destroy(rig);
    fly_goal_destroy(goal);
}

bool view_do_idle_work(view_engine_state *state)
{
    const fly_camera *camera = &state->camera, *last = &state->thumbnail_camera;
    const gint64 now = g_get_monotonic_time();
    if (!state->subject->job || !state->goal) {
        return false;
    }
    if (fly_distance(camera->position, last->position) + fabsf(camera->spot.x - last->spot.x) +
                fabsf(camera->spot.y - last->spot.y) + fabsf(camera->spot.radius - last->spot.radius) >
            0.0f ||
        state->ui.design.moves != state->applied.design.moves) {
        state->thumbnail_camera = *camera;
        state->camera_moved = now;
        view_reset_idle_work(state);
    }
    const bool is_posing = state->frame.duration > 0 && state->ui.is_playing;
    if ((!state->frame.is_settled || state->frame.energy_count < 2) &&
        now - state->scored > (gint64)SCORING_MICROSECONDS * (state->scorer ? 1 : 3)) {
        score(state);
        state->scored = now;
    }
    if (is_posing) {
        g_clear_pointer(&state->scorer, fly_solver_destroy);
    }
    const bool has_more = state->ui.wants_thumbnails && fly_catalogue_at((size_t)state->next_thumbnail);
    if (has_more && (is_posing || now - state->camera_moved > REST_MICROSECONDS)) {
        draw_thumbnail(state, state->next_thumbnail++);
    }
    return has_more;
}
