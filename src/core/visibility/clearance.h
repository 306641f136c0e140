#ifndef FLY_VISIBILITY_CLEARANCE_H
#define FLY_VISIBILITY_CLEARANCE_H

#include "core/visibility/response.h"

/* How far from a subject among scenery the lights can go, in radii, before walls and ceiling hide most of them.
 * INFINITY in the open. */
float fly_clearance(const fly_response *response);

/* Whether scenery lies between this place and the front of the subject. */
bool fly_is_walled_off(const fly_response *response, fly_vec3 place);

/* How far a light at this place falls short of being in the picture, and `gap` in front of all that is seen round it,
 * in radii. Where that is 0 it is outside every solid. */
float fly_sight_shortfall(const fly_surface *surface, fly_vec3 place, float gap);

#endif
