/* The process in which one model is read and lit. A corrupt file can crash or hang a library that reads it; then only
 * that process is lost. */
#ifndef FLY_CLI_WORKER_H
#define FLY_CLI_WORKER_H

#include "cli/outputs.h"
#include "cli/plan.h"

/* In memory that a worker shares with its batch. */
typedef struct cli_worker_state {
    bool is_reading;
    unsigned unused_options; /* of cli_model_options, those that have had effect on no model yet */
    double metres;           /* in the unit of the model that was read last */
    double frame_radii[2];   /* for --same-scale, the greatest so far: of models in an unknown unit, and in metres */
    const char *largest;     /* the operand that has it */
} cli_worker_state;

typedef struct cli_worker {
    const cli_plan *plan;
    cli_inputs *inputs;
    volatile cli_worker_state *state;
    int named_files; /* a file to which workers add the names that they meet, each ended by a NUL */
    int variants;    /* and one for the names of the model's variants */
} cli_worker;

/* Returns the exit status. It stops after reading, silently and with EXIT_USAGE, while an option is still unused.
 * With no outputs it only reads, and says nothing. */
int cli_worker_run(const cli_worker *worker, cli_task task, const cli_outputs *outputs);

void cli_worker_explain_death(const cli_worker *worker, const char *model, int signal_number);

#endif
