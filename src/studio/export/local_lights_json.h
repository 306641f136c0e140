#ifndef FLY_EXPORT_LOCAL_LIGHTS_JSON_H
#define FLY_EXPORT_LOCAL_LIGHTS_JSON_H

#include "firefly/local_lights.h"
#include "studio/io/json.h"

/* The "local" member of a rig file. NULL for NULL. */
json_t *fly_local_lights_json(const fly_local_lights *local);

#endif
