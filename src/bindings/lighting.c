/* A session's lights for one subject: solved once, fitted from a stored rig, or live. */
#include "bindings/state.h"
#include "core/rig/host.h"
#include "core/rig/surround.h"
#include "core/rig/tones.h"

#include <string.h>

static fly_solver_options options_of(const fly_session *session)
{
    fly_solver_options options = fly_default_solver_options();
    options.host = session->host;
    options.tone = session->tone;
    options.has_background = session->has_background;
    options.background = session->background;
    options.workers = fly_pool_workers(session->pool);
    memcpy(options.pins, session->pins, sizeof options.pins);
    return options;
}

static void begin_rows(fly_session *session, const fly_space *space)
{
    session->row_count = 0;
    memcpy(session->subject, (float[]){space->center.x, space->center.y, space->center.z, space->radius},
           sizeof session->subject);
}

static void add_studio_members(const fly_session *session, const fly_light *light, float *row)
{
    row[FLY_ROW_FEATHER] = light->feather, row[FLY_ROW_GRADE] = light->grade, row[FLY_ROW_OPACITY] = light->opacity;
    row[FLY_ROW_ABOVE] = light->above, row[FLY_ROW_BELOW] = light->below;
    if (light->panorama) {
        fly_surround surround;
        fly_surround_of(&surround, session->rig, &session->space, session->phase);
        fly_surround_to_world(&surround, &session->space);
        row[FLY_ROW_HAS_PANORAMA] = 1.0f;
        memcpy(row + FLY_ROW_HALF_WIDTH, surround.panorama_axes, 2 * sizeof(fly_vec3));
    }
}

const uint8_t *fly_session_panorama(const fly_session *session, int *width)
{
    return session->rig && session->rig->panorama ? fly_panorama_pixels(session->rig->panorama, width) : NULL;
}

fly_result fly_session_seek(fly_session *session, float phase)
{
    if (!session->rig || !isfinite(phase)) {
        return fly_fail(&session->error, FLY_ERROR_ARGUMENT, "seeking needs a solved rig and a finite phase");
    }
    if (session->rig->light_count > FLY_MAX_ROWS) {
        return fly_fail(&session->error, FLY_ERROR_ARGUMENT, "only a rig of up to %d lights is listed", FLY_MAX_ROWS);
    }
    begin_rows(session, &session->space);
    session->phase = phase;
    for (size_t i = 0; i < session->rig->light_count; i++) {
        const fly_live_light light = fly_rig_live_light(session->rig, i, &session->space, phase);
        add_studio_members(session, &session->rig->lights[i], fly_session_add_row(session, &light));
    }
    return FLY_OK;
}

static fly_result make_rig(fly_session *session, const float *numbers, const fly_rig *given)
{
    fly_director_destroy(session->director);
    session->director = NULL;
    session->lighting = NULL;
    fly_session_commit_geometry(session);
    const fly_geometry geometry = fly_session_geometry_view(&session->geometry);
    const fly_camera camera = fly_session_camera(numbers);
    fly_solver_options options = options_of(session);
    options.lamps = session->lamps;
    options.lamp_count = session->lamp_count;
    fly_solver *solver = fly_solver_create(&geometry, &camera, session->goal, &options, &session->error);
    while (solver && !given && fly_solver_step(solver)) {
    }
    fly_rig *rig = !solver ? NULL
                   : given ? fly_solver_fit(solver, given, &session->error)
                           : fly_solver_rig(solver, &session->error);
    if (rig) {
        fly_rig_destroy(session->rig);
        session->rig = rig;
        session->space = *fly_solver_space(solver);
    }
    fly_solver_destroy(solver);
    return rig ? fly_session_seek(session, 0.0f) : session->error.code;
}

fly_result fly_session_solve(fly_session *session, const float *camera)
{
    return make_rig(session, camera, NULL);
}

fly_result fly_session_fit(fly_session *session, const float *camera, const char *rig, float *loop_seconds)
{
    fly_rig *stored = fly_rig_parse(rig, NULL, &session->error);
    if (!stored) {
        return session->error.code;
    }
    *loop_seconds = fly_rig_moves(stored) ? stored->duration : 0.0f;
    const fly_result result =
        stored->light_count <= FLY_MAX_ROWS
            ? make_rig(session, camera, stored)
            : fly_fail(&session->error, FLY_ERROR_ARGUMENT, "a rig here has at most %d lights", FLY_MAX_ROWS);
    fly_rig_destroy(stored);
    return result;
}

fly_result fly_session_capture(fly_session *session, const char *host, float *loop_seconds)
{
    if (!session->lighting) {
        return fly_fail(&session->error, FLY_ERROR_ARGUMENT, "there are no live lights to capture");
    }
    const fly_host *target = host ? fly_host_find(host, &session->error) : session->host;
    fly_rig *rig = target ? fly_director_rig(session->director, &session->error) : NULL;
    if (!rig) {
        return session->error.code;
    }
    if (host) {
        /* Lights that are near by now are those of a room. */
        const unsigned lacks = target->lacks & ~(unsigned)FLY_LACKS_NEAR_LIGHTS;
        rig->light_count = fly_host_limit(lacks, rig->lights, rig->light_count);
        fly_rig_expose(rig, log2f(fly_tone_level(target->tone) / fly_tone_level(rig->tone)));
        rig->tone = target->tone;
    }
    *loop_seconds = fly_rig_moves(rig) ? rig->duration : 0.0f;
    fly_rig_destroy(session->rig);
    session->rig = rig;
    session->space = session->lighting->space;
    return fly_session_seek(session, 0.0f);
}

static fly_result sync_director(fly_session *session, bool is_stepped)
{
    fly_error *error = &session->error;
    const bool is_new = !session->director;
    fly_director_options options = fly_default_director_options();
    options.is_stepped = is_stepped;
    options.workers = fly_pool_workers(session->pool);
    if (is_new && !(session->director = fly_director_create(&options, error))) {
        return error->code;
    }
    fly_result result = fly_director_set_lamps(session->director, session->lamps, session->lamp_count, error);
    if (result == FLY_OK && (is_new || session->has_new_goal)) {
        const fly_solver_options solver = options_of(session);
        result = fly_director_set_goal(session->director, session->goal, &solver, error);
        session->has_new_goal = result != FLY_OK;
    }
    for (int role = 0; role < FLY_ROLE_COUNT; role++) {
        fly_director_anchor(session->director, (fly_role)role, session->anchors[role], NULL);
    }
    const bool is_searching = session->lighting && session->lighting->is_searching;
    if (result == FLY_OK && !is_searching && (fly_session_commit_geometry(session) || is_new)) {
        const fly_geometry geometry = fly_session_geometry_view(&session->geometry);
        result = fly_director_set_geometry(session->director, &geometry, error);
    }
    if (result != FLY_OK) { /* its geometry may be gone */
        fly_director_destroy(session->director);
        session->director = NULL;
        session->lighting = NULL;
    }
    return result;
}

fly_result fly_session_update(fly_session *session, double seconds, const float *camera, const float *transform,
                              int is_cut, double work_seconds)
{
    const fly_result result = sync_director(session, work_seconds >= 0);
    fly_moment now = {seconds, fly_session_camera(camera), transform, session->subject_number, is_cut != 0};
    const fly_lighting *lighting =
        result == FLY_OK ? fly_director_update(session->director, &now, &session->error) : NULL;
    if (!lighting) {
        return session->error.code;
    }
    if (lighting->is_searching && work_seconds > 0 && !fly_director_work(session->director, work_seconds)) {
        now.is_cut = false;
        lighting = fly_director_update(session->director, &now, NULL);
    }
    session->lighting = lighting;
    begin_rows(session, &lighting->space);
    for (size_t i = 0; i < lighting->light_count; i++) {
        fly_session_add_row(session, &lighting->lights[i]);
    }
    return FLY_OK;
}

int fly_session_is_settled(const fly_session *session)
{
    return session->lighting && session->lighting->is_settled && !session->has_next_geometry && !session->has_new_goal;
}

const char *fly_session_search_error(const fly_session *session)
{
    return session->lighting && session->lighting->search_error ? session->lighting->search_error->message : NULL;
}

int fly_session_is_ready(const fly_session *session)
{
    return !session->lighting || session->lighting->is_ready;
}

fly_result fly_session_tail(fly_session *session, float share, float radii, float *numbers, int count)
{
    if (!(session->lighting || session->rig) || count < 2 || !isfinite(share + radii)) {
        return fly_fail(&session->error, FLY_ERROR_ARGUMENT, "a tail needs lights, a share, and two places or more");
    }
    fly_vec3 *places = (fly_vec3 *)numbers;
    const fly_vec3 center = fly_load3(session->subject);
    const fly_light *key = session->lighting ? NULL : fly_rig_find(session->rig, FLY_KEY);
    if (session->lighting) {
        fly_director_trail(session->director, FLY_KEY_ID, share, places, (size_t)count);
    }
    for (int i = 0; i < count; i++) {
        const float phase = session->phase - share * (float)i / (float)(count - 1);
        places[i] = session->lighting ? places[i]
                                      : fly_rig_live_light(session->rig, key ? (size_t)(key - session->rig->lights) : 0,
                                                           &session->space, phase)
                                            .position;
        places[i] = radii > 0.0f ? fly_along(center, fly_unit(fly_sub(places[i], center)), radii * session->subject[3])
                                 : places[i];
    }
    return FLY_OK;
}

fly_result fly_session_equal_lights(fly_session *session, float *numbers)
{
    if (!session->rig) {
        return fly_fail(&session->error, FLY_ERROR_ARGUMENT, "no rig has been solved");
    }
    const fly_pymol_settings equal = fly_rig_pymol_settings(session->rig, &session->space, session->phase);
    _Static_assert(FLY_EQUAL_SIZE == FLY_EQUAL_DIRECTIONS + 3 * FLY_PYMOL_LIGHTS, "as session.h has it");
    numbers[FLY_EQUAL_AMBIENT] = equal.ambient;
    numbers[FLY_EQUAL_HEADLIGHT] = equal.headlight;
    numbers[FLY_EQUAL_REFLECT] = equal.reflect;
    numbers[FLY_EQUAL_COUNT] = (float)equal.count;
    memcpy(numbers + FLY_EQUAL_DIRECTIONS, equal.directions, sizeof equal.directions);
    return FLY_OK;
}
