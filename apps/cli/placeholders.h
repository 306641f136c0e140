/* {model}, {variant} and {frame} in the name of an output. */
#ifndef FLY_CLI_PLACEHOLDERS_H
#define FLY_CLI_PLACEHOLDERS_H

#include "cli/request.h"

#define CLI_MODEL_PLACEHOLDER "{model}"
#define CLI_VARIANT_PLACEHOLDER "{variant}"
#define CLI_FRAME_PLACEHOLDER "{frame}"

/* The file's name without its folder and extension. Free with g_free. */
char *cli_model_name(const char *model);

/* A usage error for a word in braces that would stay in the file's name. */
fly_result cli_check_placeholders(const cli_request *request, const char *pattern, fly_error *error);

/* Whether each model or variant gets a folder of its own. */
bool cli_names_own_folder(const char *pattern);

/* Two steps, since frames are counted only once the model is read. The first leaves a mark for the second, if
 * `has_frames`. Free with g_free. */
char *cli_expand_task(const char *pattern, cli_task task, bool has_frames);
char *cli_expand_frame(const char *path, int frame, int frame_count);

#endif
