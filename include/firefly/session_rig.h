/* A session's rig as the text of a rig file, and back. The conventions are those of session.h. */
#ifndef FIREFLY_SESSION_RIG_H
#define FIREFLY_SESSION_RIG_H

#include "firefly/session.h"

/* Writes as snprintf does, and returns the whole text's length; or 0 if there is no rig. */
FLY_API int fly_session_print_rig(const fly_session *session, char *text, int size);

/* Takes a stored rig as it is, round a subject's centre and radius, for fly_session_seek. It needs no geometry. */
FLY_API fly_result fly_session_place_rig(fly_session *session, const float *camera, const char *rig,
                                         const float *subject);

#endif
