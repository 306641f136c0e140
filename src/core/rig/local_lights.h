#ifndef FLY_RIG_LOCAL_LIGHTS_H
#define FLY_RIG_LOCAL_LIGHTS_H

#include "firefly/local_lights.h"

/* Files hold weights in whole steps, of which this many make 1. The solver rounds to them too. */
#define FLY_WEIGHT_STEPS 1000.0f

bool fly_lattice_size_is_valid(const int size[3]);

/* What is wrong with them, or NULL. The weights are not looked at. */
const char *fly_local_lights_violation(const fly_local_lights *local);

/* The same lights on the camera's axes. They share the weights. */
fly_local_lights fly_local_lights_turned_in(const fly_local_lights *local, const fly_space *space);

/* From that member of a rig file; see json_view.h. */
fly_local_lights *fly_local_lights_parse(const char *object, fly_error *error);

#endif
