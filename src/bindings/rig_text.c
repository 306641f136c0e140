#include "bindings/state.h"
#include "core/rig/rig_print.h"
#include "firefly/session_rig.h"

#include <string.h>

int fly_session_print_rig(const fly_session *session, char *text, int size)
{
    return session->rig ? (int)fly_rig_print(session->rig, NULL, text, size > 0 ? (size_t)size : 0) : 0;
}

fly_result fly_session_place_rig(fly_session *session, const float *camera, const char *rig, const float *subject)
{
    fly_space space = {.center = fly_load3(subject), .radius = subject[3]};
    if (!fly_finite(space.center) || !(space.radius > 0.0f && isfinite(space.radius))) {
        return fly_fail(&session->error, FLY_ERROR_ARGUMENT, "a subject has a finite centre, and a radius above 0");
    }
    const fly_camera view = fly_session_camera(camera);
    fly_rig *stored =
        fly_space_face(&space, &view, &session->error) == FLY_OK ? fly_rig_parse(rig, NULL, &session->error) : NULL;
    if (!stored) {
        return session->error.code;
    }
    fly_rig_destroy(session->rig);
    session->rig = stored;
    session->space = space;
    session->row_count = 0;
    memcpy(session->subject, subject, sizeof session->subject);
    return FLY_OK;
}
