/* What the goal's template calls the lights of a rig. A rig itself keeps only their roles. */
#ifndef FLY_JOB_LIGHT_NAMES_H
#define FLY_JOB_LIGHT_NAMES_H

#include "firefly/solver.h"

/* Of the first lights of fly_solver_rig, in order; or NULL. The scene's own lights follow, and have none. Free with
 * g_strfreev. */
char **fly_solver_light_names(fly_solver *solver);

#endif
