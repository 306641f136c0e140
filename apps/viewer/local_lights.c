/* A goal's local lights are searched once the view and the director have come to rest. They then stay on the surface
 * while the camera moves, until the next ones are found. */
#include "firefly/local_lights.h"
#include "viewer/engine_state.h"

void view_drop_local_lights(view_engine_state *state)
{
    g_clear_pointer(&state->local, fly_local_lights_destroy);
    state->are_local_lights_fresh = false;
}

void view_update_local_lights(view_engine_state *state, const fly_rig *directed, bool is_at_rest)
{
    const bool is_wanted = state->goal && !state->rig && directed && fly_goal_get(state->goal, "local-effect") > 0.0f;
    if (!is_wanted || !is_at_rest || state->are_local_lights_fresh) {
        state->are_local_lights_fresh &= is_at_rest;
        return;
    }
    const fly_geometry geometry = fly_job_geometry(state->subject->job);
    fly_solver_options options = view_pinned_options(state);
    options.plain_rig = directed;
    fly_rig *rig = fly_solve(&geometry, &state->camera, state->goal, &options, NULL);
    view_drop_local_lights(state);
    state->local = rig ? g_steal_pointer(&rig->local) : NULL;
    state->are_local_lights_fresh = true;
    fly_rig_destroy(rig);
}
