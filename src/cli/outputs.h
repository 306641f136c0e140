/* Where one model's files go. Each is written in a hidden folder beside its place and moved there only when all have
 * succeeded, so a failure leaves earlier files untouched and never half of a new one. */
#ifndef FLY_OUTPUTS_H
#define FLY_OUTPUTS_H

#include "cli/request.h"

typedef struct cli_output {
    const char *pattern;
    fly_file_kind kind;
    bool is_report, is_plot, is_comparison, has_frames;
    char *path;    /* with {model} expanded and links followed */
    char *staging; /* the hidden folder; NULL for a report that goes straight to a stream */
} cli_output;

/* Whether it shows the model. */
static inline bool cli_output_is_drawn(const cli_output *output)
{
    return output->kind < FLY_JSON && !output->is_plot;
}

typedef struct cli_outputs {
    size_t count;
    cli_output *items;
} cli_outputs;

/* A usage error if any two outputs of the whole batch would share a name. `models` ends with NULL, or is NULL. */
fly_result cli_check_names(const cli_request *request, char **models, fly_error *error);

/* Makes the hidden folders. Clear the outputs whatever it returns. */
fly_result cli_outputs_open(cli_outputs *outputs, const cli_request *request, const char *model, fly_error *error);

/* Fails if any output, in any of its frames, is one of these files. `inputs` ends with NULL, or is NULL. */
fly_result cli_outputs_spare(const cli_outputs *outputs, int frame_count, const char *const *inputs, fly_error *error);

/* The same for every file that the request names to be read. */
fly_result cli_outputs_spare_request(const cli_outputs *outputs, int frame_count, const cli_request *request,
                                     fly_error *error);

/* Puts the output's name before an error. */
fly_result cli_output_blame(const cli_output *output, fly_error *error);

/* Where to write one. Free with g_free. */
char *cli_output_draft(const cli_output *output, int frame, int frame_count);

fly_result cli_outputs_publish(const cli_outputs *outputs, fly_error *error);

/* Deletes whatever was not published. */
void cli_outputs_clear(cli_outputs *outputs);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(cli_outputs, cli_outputs_clear)

#endif
