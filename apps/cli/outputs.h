/* Where one model's files go. Each is written in a hidden folder beside its place and moved there only when all have
 * succeeded, so a failure leaves earlier files untouched and never half of a new one. */
#ifndef FLY_CLI_OUTPUTS_H
#define FLY_CLI_OUTPUTS_H

#include "cli/drafts.h"
#include "cli/inputs.h"

typedef struct cli_output {
    const char *pattern;
    fly_file_kind kind;
    bool is_report, is_plot, is_comparison, has_frames, made_folder;
    char *path;    /* with {model} and {variant} expanded and links followed */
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
    bool lacks_folder; /* that is why they could not be opened */
} cli_outputs;

/* A usage error if a placeholder is wrong, or any two outputs of the whole batch would share a name. */
fly_result cli_check_names(const cli_request *request, const cli_task *tasks, size_t count, fly_error *error);

/* Makes the hidden folders. Clear the outputs whatever it returns. */
fly_result cli_outputs_open(cli_outputs *outputs, const cli_request *request, cli_task task, cli_drafts *drafts,
                            fly_error *error);

/* Each gives an error that names the output: one of its own, or the one at hand. */
fly_result cli_output_refuse(const cli_output *output, const char *cause, fly_error *error);
fly_result cli_output_blame(const cli_output *output, fly_error *error);

/* Where to write one, and where it will go. Free with g_free. */
char *cli_output_draft(const cli_output *output, int frame, int frame_count);
char *cli_output_place(const cli_output *output, int frame, int frame_count);

/* Fails if an output, in any of its frames, would replace an input, a write-protected file or what is no file. */
fly_result cli_outputs_check(const cli_outputs *outputs, int frame_count, cli_inputs *inputs, fly_error *error);

/* Whether any draft's place is taken. */
bool cli_outputs_replace_files(const cli_outputs *outputs);

/* Checks each draft's place once more, and then moves all of them or none. */
fly_result cli_outputs_publish(const cli_outputs *outputs, cli_inputs *inputs, fly_error *error);

/* Deletes whatever was not published. */
void cli_outputs_clear(cli_outputs *outputs);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(cli_outputs, cli_outputs_clear)

#endif
