/* The members of a goal file that list its fixtures and surfaces; docs/fixtures.md defines them. */
#ifndef FLY_EXPORT_INSTALLATION_FILE_H
#define FLY_EXPORT_INSTALLATION_FILE_H

#include "firefly/fixtures.h"
#include "studio/io/json.h"

bool fly_installation_read(const json_t *object, fly_installation *installation, fly_error *error);
json_t *fly_installation_write(const fly_installation *installation);

/* "NAME=VALUE ..." as an object of numbers and words; NULL for NULL. */
json_t *fly_assignments_write(const char *assignments);

/* Appends one member of such an object. False if it is neither a number nor a word. */
bool fly_assignments_append(GString *text, const char *name, const json_t *value);

#endif
