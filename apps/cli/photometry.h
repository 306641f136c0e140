/* The part of the report and the summary that a goal with fixtures adds. */
#ifndef FLY_CLI_PHOTOMETRY_H
#define FLY_CLI_PHOTOMETRY_H

#include "cli/json.h"
#include "firefly/studio/job.h"

/* NULL for a result without fixtures. */
json_t *cli_photometry_describe(const fly_scene *scene, const fly_job_result *result);

void cli_photometry_print(const fly_scene *scene, const fly_job_result *result);

#endif
