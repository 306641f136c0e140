#define _DEFAULT_SOURCE

#include "cli/worker.h"

#include "cli/effects.h"
#include "cli/model.h"
#include "cli/stage.h"
#include "cli/terminal.h"
#include "cli/units.h"
#include "firefly/studio/inspect.h"
#include "firefly/studio/platform.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <unistd.h>

enum { TINY_RATIO = 30 }; /* of the common frame to the one that a model needs */

/* In processor time, so that a busy machine or a slow disk does not count. 0 lifts the limit. */
static void limit_reading(time_t seconds)
{
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value = {seconds, 0}}, NULL);
}

/* FBX and COLLADA have no quick check of their promises. The allowance is some ten times what a sound file takes. */
static time_t reading_allowance(const char *model)
{
    struct stat status;
    bool is_assimp = model && g_regex_match_simple("\\.(fbx|dae)(\\.gz)?$", model, G_REGEX_CASELESS | G_REGEX_RAW, 0);
    return is_assimp && stat(model, &status) == 0 ? 5 + status.st_size / 250000 : 0;
}

static void out_of_memory(const char *domain, GLogLevelFlags level, const char *message, void *model)
{
    (void)domain, (void)level;
    fprintf(stderr, "firefly: %s: out of memory (%s)\n", (const char *)model, message);
    _exit(EXIT_FAILURE);
}

static fly_result load(cli_job *job, fly_error *error)
{
    if (job->plan->request->command == CLI_ANALYZE) {
        job->photo = (cli_photo){.plan = job->plan, .path = job->model};
        cli_photo_analyze(&job->photo);
        *error = job->photo.error;
        return error->code;
    }
    return (job->plan->request->command == CLI_STAGE ? cli_stage_load : cli_model_load)(job, error);
}

static fly_result run(cli_job *job, fly_error *error)
{
    const cli_command command = job->plan->request->command;
    fly_result result = command == CLI_ANALYZE ? cli_photo_present(&job->photo, job->outputs, error)
                        : command == CLI_STAGE ? cli_stage_run(job, error)
                                               : cli_model_run(job, error);
    return result == FLY_OK && fflush(stdout) != 0
               ? fly_fail(error, FLY_ERROR_FILE, "cannot write to standard output: %s", g_strerror(errno))
               : result;
}

static void share_named_file(void *user, const char *path)
{
    const cli_worker *worker = user;
    cli_inputs_add(worker->inputs, path);
    dprintf(worker->named_files, "%s%c", path, '\0');
}

/* What a broken model names is still its user's, and the other models' outputs must spare it. */
static void share_named_files(const cli_worker *worker, const cli_job *job)
{
    const char *const *files = job->facts  ? fly_scene_describe(job->facts->scene)->files
                               : job->play ? fly_play_describe(job->play)->files
                                           : NULL;
    if (!files && job->model && job->plan->request->operands[1]) {
        fly_visit_named_files(job->model, share_named_file, (void *)worker);
    }
    for (; files && *files; files++) {
        share_named_file((void *)worker, *files);
    }
}

static void share_variants(const cli_worker *worker, const cli_job *job)
{
    const char *const *names = job->facts ? fly_scene_describe(job->facts->scene)->variants : NULL;
    for (; names && *names; names++) {
        dprintf(worker->variants, "%s%c", *names, '\0');
    }
}

static void widen_frame(volatile cli_worker_state *state, cli_job *job)
{
    volatile double *greatest = &state->frame_radii[state->metres > 0];
    const double radius = fly_job_frame_radius(job->pipeline);
    if (radius > *greatest) {
        *greatest = radius;
        state->largest = job->model;
    }
}

/* The usual cause is a file that states a wrong unit. */
static void warn_if_tiny(volatile cli_worker_state *state, cli_job *job)
{
    const double ratio = job->frame_radius / fly_job_frame_radius(job->pipeline);
    if (ratio > TINY_RATIO) {
        g_autofree char *unit = cli_unit_name(state->metres > 0 ? 1 : 0);
        g_autofree char *message = g_strdup_printf(
            "it comes out tiny, since %s is %.0f times as large and needs a frame of %.4g %s; --units FILE=UNIT "
            "corrects a file's unit",
            state->largest, ratio, 2 * job->frame_radius, unit);
        cli_job_warn(job, message);
    }
}

int cli_worker_run(const cli_worker *worker, cli_task task, const cli_outputs *outputs)
{
    const char *model = task.model;
    g_auto(cli_job) job = {.plan = worker->plan,
                           .model = model,
                           .variant = task.variant,
                           .outputs = outputs,
                           .inputs = worker->inputs,
                           .frame_radius = MAX(worker->state->frame_radii[0], worker->state->frame_radii[1]),
                           .held_remarks = g_ptr_array_new_with_free_func(g_free)};
    g_autofree char *printable = g_strescape(cli_model_label(model), NULL);
    fly_error error;
    fly_keep_freed_memory();
    g_log_set_handler("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL, out_of_memory, printable);
    limit_reading(reading_allowance(model));
    fly_result result = load(&job, &error);
    limit_reading(reading_allowance(model));
    share_named_files(worker, &job);
    share_variants(worker, &job);
    limit_reading(0);
    worker->state->is_reading = false;
    if (result == FLY_OK && job.facts) {
        worker->state->unused_options &= cli_options_unused_by(fly_scene_describe(job.facts->scene));
        worker->state->metres = fly_scene_describe(job.facts->scene)->metres;
    }
    if (result == FLY_OK && job.facts && worker->plan->request->same_scale) {
        (outputs ? warn_if_tiny : widen_frame)(worker->state, &job);
    }
    if (result == FLY_OK && worker->state->unused_options) {
        return EXIT_USAGE;
    }
    if (outputs) {
        cli_job_print_remarks(&job);
        if (result != FLY_OK || (result = run(&job, &error)) != FLY_OK) {
            cli_complain("%s", error.message);
        }
    }
    return result == FLY_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}

void cli_worker_explain_death(const cli_worker *worker, const char *model, int signal_number)
{
    if (signal_number == SIGKILL) {
        cli_complain("%s: the system stopped the work, most likely for lack of memory", cli_model_label(model));
    } else if (worker->state->is_reading) {
        cli_complain("%s: the file is corrupt: its reader %s", cli_model_label(model),
                     signal_number == SIGPROF ? "did not finish" : "crashed");
    } else {
        cli_complain("%s: the work stopped: %s", cli_model_label(model), g_strsignal(signal_number));
    }
}
