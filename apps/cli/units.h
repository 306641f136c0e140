/* --units [FILE=]UNIT: which unit each model of a batch gets. */
#ifndef FLY_CLI_UNITS_H
#define FLY_CLI_UNITS_H

#include "cli/request.h"

/* A usage error if a unit is unknown, or a name is no model's. */
fly_result cli_check_units(const cli_request *request, fly_error *error);

/* As fly_scene_options takes it; or NULL. */
const char *cli_units_for(const cli_request *request, const char *model);

/* What follows a number in a unit of this length, such as "mm". Free with g_free. */
char *cli_unit_name(double metres);

#endif
