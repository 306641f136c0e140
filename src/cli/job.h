/* One model, from its file to its results. */
#ifndef FLY_JOB_H
#define FLY_JOB_H

#include "cli/outputs.h"
#include "cli/plan.h"

typedef struct cli_job {
    const cli_plan *plan;
    const char *model; /* NULL for the generated subject */
    const cli_outputs *outputs;

    fly_pool *pool;
    fly_scene *scene;
    fly_tracer *tracer;
    fly_view view;
    fly_space space;
    fly_rig *rig;
    cli_timing timing;

    float start_energy, final_energy;
    fly_shape_score score;
    struct {
        double load, solve, search, render;
    } milliseconds;
} cli_job;

static inline const char *cli_model_label(const char *model)
{
    return model ? model : "the built-in subject";
}

static inline double cli_milliseconds_since(gint64 start)
{
    return (double)(g_get_monotonic_time() - start) / 1000;
}

/* Reading comes apart from the rest, so that the caller can watch over it. Errors name their file. */
fly_result cli_job_load(cli_job *job, fly_error *error);
fly_result cli_job_run(cli_job *job, fly_error *error);
void cli_job_clear(cli_job *job);

/* Draws and writes every picture and film. */
fly_result cli_job_render(cli_job *job, fly_error *error);

fly_result cli_job_write_report(const cli_job *job, const char *path, fly_error *error);
void cli_job_print_summary(const cli_job *job);

/* Runs each model of the request, and returns the exit status. */
int cli_run_batch(const cli_plan *plan);

/* firefly goals. Returns the exit status. */
int cli_run_goals(const cli_request *request);

#endif
