/* The photo that a request names: firefly analyze, and --match. */
#ifndef FLY_CLI_PHOTO_H
#define FLY_CLI_PHOTO_H

#include "cli/json.h"
#include "cli/outputs.h"
#include "cli/plan.h"
#include "firefly/studio/photo.h"

typedef struct cli_photo {
    const cli_plan *plan;
    const char *path;
    fly_photo *image;
    fly_look look;
    double read_milliseconds, analysis_milliseconds;
    fly_error error; /* FLY_OK if there is a look */
} cli_photo;

/* Fills in the rest from `plan` and `path`. It has the shape of a thread's function. */
void *cli_photo_analyze(void *context);
void cli_photo_clear(cli_photo *photo);

/* A warning for a weak reading, or NULL. Free it with g_free. */
char *cli_photo_doubt(const cli_photo *photo);

json_t *cli_photo_describe(const cli_photo *photo);

/* The rest of firefly analyze. */
fly_result cli_photo_present(const cli_photo *photo, const cli_outputs *outputs, fly_error *error);

#endif
