/* What rig and goal files share: a format's name and version, strict keys, and numbers that read back the same. */
#ifndef FLY_JSON_H
#define FLY_JSON_H

#include "scene/model.h"

#include <jansson.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* The root object of a file of this format and of this version or an older one; NULL on error. */
json_t *fly_json_read(const char *path, const char *format, int version, fly_error *error);

/* Fails unless this is an object with no keys but these, so that a mistyped one is not silently ignored. */
fly_result fly_json_check_keys(const json_t *object, const char *const *keys, fly_error *error);

/* Indented, but with each list of numbers on one line. A path of "-" is standard output. */
fly_result fly_json_write(const json_t *root, const char *path, fly_error *error);

/* Any bytes, such as a file's name. NULL gives NULL. */
json_t *fly_json_text(const char *text);
json_t *fly_json_float(float value);
json_t *fly_json_vec3(fly_vec3 value);
json_t *fly_json_double3(fly_double3 value);

#endif
