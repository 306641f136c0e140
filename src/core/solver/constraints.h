/* The limits of a goal's rig. Each function returns 0 within them, and about 1 for a bad breach. */
#ifndef FLY_SOLVER_CONSTRAINTS_H
#define FLY_SOLVER_CONSTRAINTS_H

#include "core/energy/program.h"
#include "core/rig/path.h"
#include "core/solver/parameters.h"

float fly_path_violation(const fly_parameters *parameters, const fly_path *path, const fly_moments *moments);

/* A margin is a violation, or where the limit is kept, minus the room that is left. `delivered` is the visible light
 * from each of the lights. */
float fly_rival_margin(const fly_parameters *parameters, const fly_light *lights, const float *delivered, size_t count);
float fly_off_axis_margin(const fly_parameters *parameters, const fly_light *key);

/* Of a key that may come within the subject's sphere. `path` is NULL if it is still, at `place`. */
float fly_sight_violation(const fly_parameters *parameters, const fly_surface *surface, const fly_path *path,
                          fly_vec3 place);

/* The same, of the hollow light that goes with this path of the key. */
float fly_hollow_violation(const fly_parameters *parameters, const fly_surface *surface, const fly_candidate *candidate,
                           const fly_track *key_path);

/* Of a path among walls, which must leave room for the light's own size. */
float fly_wall_violation(const fly_response *response, const fly_moments *moments);

#endif
