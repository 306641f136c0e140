/* Gives the director the goal that the design asks for. */
#include "firefly/studio/photo.h"
#include "viewer/engine_state.h"

#include <stdlib.h>

static fly_result analyze_photo(view_engine_state *state, fly_error *error)
{
    const view_design *design = &state->ui.design;
    if (state->look && strcmp(state->photo, design->file) == 0 &&
        memcmp((const char *)state->photo_box, (const char *)design->box, sizeof design->box) == 0) {
        return FLY_OK;
    }
    const cli_request *request = state->plan->request;
    fly_photo *photo =
        fly_photo_read(design->file, g_strcmp0(request->match, design->file) == 0 ? request->photo_mask : NULL,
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
        options.pins[role] = state->ui.design.pins[role];
    }
    return options;
}

/* A studio cannot adapt. It is solved for the present view, and then goes with the camera, as a saved rig does. */
static fly_result hold_studio(view_engine_state *state, const fly_solver_options *options, fly_error *error)
{
    const fly_geometry geometry = fly_job_geometry(state->subject->job);
    state->rig = fly_solve(&geometry, &state->ui.camera, state->goal, options, error);
    fly_job_set_rig(state->subject->job, state->rig);
    return state->rig ? FLY_OK : error->code;
}

static fly_result set_goal(view_engine_state *state, fly_error *error)
{
    const view_design *design = &state->ui.design;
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
        view_design_goal(design, design->source == VIEW_PHOTO ? state->look : NULL, state->plan->method, NULL, error);
    if (!goal) {
        return FLY_ERROR_FORMULA;
    }
    if (rig) {
        fly_rig_expose(rig, fly_goal_get(goal, "exposure"));
    }
    fly_goal_destroy(state->goal);
    state->goal = goal;
    g_clear_pointer(&state->scorer, fly_solver_destroy);
    fly_job_set_rig(subject->job, rig);
    const fly_job_goal named = {design->name, goal, design->source == VIEW_PHOTO};
    const fly_result result = fly_job_set_goals(subject->job, &named, 1, error);
    const fly_solver_options options = view_pinned_options(state);
    if (result == FLY_OK && !rig && fly_goal_is_studio(goal)) {
        return hold_studio(state, &options, error);
    }
    return result == FLY_OK ? fly_job_configure_director(subject->job, subject->director, &options, error) : result;
}

void view_apply_design(view_engine_state *state, bool is_new_subject)
{
    const view_design *design = &state->ui.design;
    view_design *former = &state->applied.design;
    if (!state->subject->director) {
        return;
    }
    former->is_locked = design->is_locked;
    fly_error error;
    if ((is_new_subject || !view_designs_agree(design, former)) && set_goal(state, &error) != FLY_OK) {
        view_post_text(state, VIEW_DESIGN_FAILED, error.message);
    }
    if (strcmp(design->name, former->name) != 0 || design->moves != former->moves || is_new_subject) {
        state->frame.energy_count = 0;
    }
    for (int role = 0; role < FLY_ROLE_COUNT; role++) {
        fly_director_anchor(state->subject->director, (fly_role)role,
                            design->is_locked ? FLY_FIXED_TO_WORLD : FLY_ADAPTIVE, NULL);
    }
}
