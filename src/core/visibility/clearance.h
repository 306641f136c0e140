#ifndef FLY_VISIBILITY_CLEARANCE_H
#define FLY_VISIBILITY_CLEARANCE_H

#include "core/visibility/response.h"

/* How far from a subject among scenery the lights can go, in radii, before walls and ceiling hide most of them.
 * INFINITY in the open. */
float fly_clearance(const fly_response *response);

/* Of these places, the share that scenery cuts off from the subject's sphere. */
float fly_share_walled_off(const fly_response *response, const fly_vec3 *places, size_t count);

#endif
