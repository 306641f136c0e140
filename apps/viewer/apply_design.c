/* Gives the director the goal that the design asks for. */
#include "firefly/studio/photo.h"
#include "viewer/engine_state.h"

#include <stdlib.h>

static fly_match_method method_of(const view_design *design)
{
    const char *name = view_options_get(design->options, "method");
    return (fly_match_method)MAX(name ? fly_find_name(cli_method_names, name, "method", NULL) : 0, 0);
}

static fly_result analyze_photo(view_engine_state *state, fly_error *error)
{
    const view_design *design = &state->design;
    const view_options options = view_options_only(design->options, "photo-mask method");
    if (state->look && state->photo_options == options && strcmp(state->photo, design->file) == 0 &&
        memcmp((const char *)state->photo_box, (const char *)design->box, sizeof design->box) == 0) {
        return FLY_OK;
    }
    fly_photo *photo = fly_photo_read(design->file, view_options_get(options, "photo-mask"),
                                      design->box[2] > 0 ? design->box : NULL, error);
    g_autofree fly_look *look = g_new(fly_look, 1);
    fly_picture picture = {0};
    const bool is_read = photo && fly_photo_find_look(photo, look, error) == FLY_OK &&
                         fly_look_explain(look, photo, &picture, error) == FLY_OK;
    if (is_read) {
        view_post(state,
                  (view_event){
                      VIEW_EXPLAINED, .pixels = g_bytes_new(picture.pixels, fly_picture_size(picture.format)),
                      .width = picture.format.width, .height = picture.format.height,
                      .photo_size = {picture.format.width - FLY_EXPLANATION_PANEL,
                                     MIN((picture.format.width - FLY_EXPLANATION_PANEL) * photo->height / photo->width,
                                         picture.format.height)}});
        if (method_of(design) == FLY_MATCH_PAPER) {
            look->to_light = fly_illumination_to_light(&look->illumination);
        }
        state->photo_options = options;
        g_free(state->look);
        state->look = g_steal_pointer(&look);
        VIEW_SET_TEXT(state->photo, design->file);
        memcpy(state->photo_box, design->box, sizeof design->box);
    }
    free(picture.pixels);
    fly_photo_destroy(photo);
    return is_read ? FLY_OK : FLY_ERROR_FILE;
}

fly_solver_options view_solver_options(const view_engine_state *state)
{
    fly_solver_options options = fly_default_solver_options();
    fly_job_solver_options(state->subject->job, &options, NULL);
    return options;
}

fly_solver_options view_pinned_options(const view_engine_state *state)
{
    fly_solver_options options = view_solver_options(state);
    for (int role = 0; role < FLY_AMBIENT && (float)role < fly_goal_get(state->goal, "lights"); role++) {
        options.pins[role] = state->design.pins[role];
    }
    return options;
}

/* A draft is opaque, so a light grey stands in for the squares that show transparency. */
fly_vec3 view_backdrop(const view_engine_state *state, const fly_solver_options *options)
{
    return state->subject->framing->request.no_background ? fly_splat(0.8f) : options->background;
}

/* A studio cannot adapt. It is solved for the present view, and then goes with the camera, as a saved rig does. */
static fly_result hold_studio(view_engine_state *state, fly_solver_options options, fly_error *error)
{
    const char *environment = state->subject->framing->request.environment;
    if (environment && !(options.panorama = fly_panorama_read(environment, error))) {
        return FLY_ERROR_FILE;
    }
    const fly_geometry geometry = fly_job_geometry(state->subject->job);
    state->rig = fly_solve(&geometry, &state->camera, state->goal, &options, error);
    fly_panorama_release(options.panorama);
    return state->rig ? FLY_OK : error->code;
}

fly_result view_give_goal_to_job(const view_engine_state *state, fly_error *error)
{
    const view_design *design = &state->design;
    fly_job_set_rig(state->subject->job, design->source == VIEW_RIG ? state->rig : NULL);
    return fly_job_set_goals(state->subject->job,
                             &(fly_job_goal){design->name, state->goal, design->source == VIEW_PHOTO}, 1, error);
}

static fly_result set_goal(view_engine_state *state, fly_error *error)
{
    const view_design *design = &state->design;
    const view_subject *subject = state->subject;
    fly_rig *rig = design->source == VIEW_RIG ? fly_rig_read(design->file, subject->facts->scene, error) : NULL;
    if ((design->source == VIEW_RIG && !rig) ||
        (design->source == VIEW_PHOTO && analyze_photo(state, error) != FLY_OK)) {
        return FLY_ERROR_FILE;
    }
    view_drop_local_lights(state);
    if (rig) {
        fly_job_check_local_lights(subject->job, rig, NULL);
    }
    fly_rig_destroy(state->rig);
    state->rig = rig;
    fly_goal *goal =
        view_design_goal(design, design->source == VIEW_PHOTO ? state->look : NULL, method_of(design), NULL, error);
    if (!goal) {
        return FLY_ERROR_FORMULA;
    }
    const double stops = fly_goal_get(goal, "exposure") + view_options_number(design->options, "exposure", 0);
    fly_goal_set(goal, "exposure", (float)stops, NULL);
    fly_goal_destroy(state->goal);
    state->goal = goal;
    g_clear_pointer(&state->scorer, fly_solver_destroy);
    const fly_result result = view_give_goal_to_job(state, error);
    const fly_solver_options options = view_pinned_options(state);
    state->background = view_backdrop(state, &options);
    if (rig) {
        fly_rig_expose(rig, (float)stops);
        rig->tone = options.tone;
    } else if (result == FLY_OK && (fly_goal_is_studio(goal) || subject->framing->request.environment)) {
        return hold_studio(state, options, error);
    }
    return result == FLY_OK ? fly_job_configure_director(subject->job, subject->director, &options, error) : result;
}

void view_apply_design(view_engine_state *state, bool is_new_subject)
{
    if (!state->subject->director || state->subject->opening != state->ui.opening) {
        return;
    }
    const bool is_locked = state->ui.design.is_locked;
    g_autofree view_design *wanted = g_memdup2(&state->ui.design, sizeof *wanted);
    wanted->options = view_options_without(state->subject->options, VIEW_CAMERA_OPTIONS " camera-roll-angle");
    wanted->placement = (view_placement){0};
    wanted->is_locked = false;
    if (strcmp(wanted->name, state->design.name) != 0 || wanted->moves != state->design.moves || is_new_subject) {
        state->frame.energy_count = 0;
    }
    if (wanted->options != state->design.options) { /* the thumbnails have its background and tone curve */
        view_reset_idle_work(state);
    }
    if (is_new_subject || !view_designs_agree(wanted, &state->design)) {
        fly_error error;
        memcpy(&state->design, wanted, sizeof *wanted);
        if (set_goal(state, &error) != FLY_OK) {
            view_post_text(state, VIEW_DESIGN_FAILED, error.message);
        }
    }
    for (int role = 0; role < FLY_ROLE_COUNT; role++) {
        fly_director_anchor(state->subject->director, (fly_role)role, is_locked ? FLY_FIXED_TO_WORLD : FLY_ADAPTIVE,
                            NULL);
    }
}
