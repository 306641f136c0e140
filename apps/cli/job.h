/* One operand of the command line, with where its results go and what has been made of it so far. */
#ifndef FLY_CLI_JOB_H
#define FLY_CLI_JOB_H

#include "cli/photo.h"
#include "cli/terminal.h"

typedef struct cli_job {
    const cli_plan *plan;
    const char *model; /* NULL for the generated subject */
    const char *variant;
    const cli_outputs *outputs;
    cli_inputs *inputs;
    double frame_radius;         /* for --same-scale: the greatest in the batch */
    GPtrArray *held_remarks;     /* from reading, until it is known that the model is to be lit; then NULL */
    const cli_output *exporting; /* what notes are about; NULL for the model */
    fly_job_step step;
    cli_progress progress;

    cli_photo photo;
    fly_job *pipeline;
    const fly_job_facts *facts; /* of the pipeline */
    fly_play *play;             /* of firefly stage, in place of those two */
    fly_shape_score score;
    fly_fidelity fidelity;
    double load_milliseconds, render_milliseconds;
} cli_job;

static inline const char *cli_model_label(const char *model)
{
    return model ? model : "the built-in subject";
}

/* The library's callbacks; `user` is the job. */
void cli_job_warn(void *user, const char *message);
void cli_job_note(void *user, const char *message);
void cli_job_show_progress(void *user, fly_job_step step, double share);

/* Prints the warnings and notes that reading gave. Later ones are printed at once. */
void cli_job_print_remarks(cli_job *job);

void cli_job_clear(cli_job *job);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(cli_job, cli_job_clear)

#endif
