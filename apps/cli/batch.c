#define _DEFAULT_SOURCE

#include "cli/batch.h"

#include "cli/effects.h"
#include "cli/terminal.h"
#include "cli/worker.h"
#include "firefly/studio/platform.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct batch {
    cli_worker worker;
    const cli_task *tasks;
    size_t count, failures;
    bool lacks_folder; /* for an output, so every model would fail alike */
    cli_drafts drafts;
    GArray *held; /* of cli_outputs that would replace files. A later model may yet name one of those */
} batch;

static const int stopping_signals[] = {SIGINT, SIGTERM, SIGHUP};

static volatile sig_atomic_t stopped_by, running_worker;

static void stop(int number)
{
    stopped_by = number;
    if (running_worker > 0) {
        kill(running_worker, SIGKILL);
    }
}

/* A signal that the caller ignores, as nohup does, stays ignored. */
static void handle_stopping_signals(void (*handler)(int))
{
    for (size_t i = 0; i < G_N_ELEMENTS(stopping_signals); i++) {
        if (signal(stopping_signals[i], handler) == SIG_IGN) {
            signal(stopping_signals[i], SIG_IGN);
        }
    }
}

/* Closes the file, and returns each name in it once. */
static GPtrArray *take_names(int file)
{
    GPtrArray *list = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GMappedFile) names = g_mapped_file_new_from_fd(file, FALSE, NULL);
    const char *name = names ? g_mapped_file_get_contents(names) : NULL;
    const char *end = name ? name + g_mapped_file_get_length(names) : NULL;
    for (; name != end && memchr(name, '\0', (size_t)(end - name)); name += strlen(name) + 1) {
        if (g_hash_table_add(seen, (void *)name)) {
            g_ptr_array_add(list, g_strdup(name));
        }
    }
    close(file);
    return list;
}

/* Returns the worker's exit status. `variants`, unless it is NULL, gets those of the model. */
static int run_worker(cli_worker *worker, cli_task task, const cli_outputs *outputs, GPtrArray **variants)
{
    const pid_t parent = getpid();
    worker->state->is_reading = true;
    worker->named_files = fly_anonymous_file();
    worker->variants = fly_anonymous_file();
    const pid_t child = MIN(worker->named_files, worker->variants) < 0 ? -1 : fork();
    if (child == 0) {
        handle_stopping_signals(SIG_DFL);
        fly_end_with_parent(NULL);
        exit(getppid() == parent ? cli_worker_run(worker, task, outputs) : EXIT_FAILURE);
    }
    int status = 0;
    running_worker = child;
    if (stopped_by) {
        stop(stopped_by);
    }
    const bool has_ended = child > 0 && waitpid(child, &status, 0) == child;
    running_worker = 0;
    if (!has_ended && !stopped_by) {
        cli_complain("cannot start a process: %s", g_strerror(errno));
    } else if (WIFSIGNALED(status) && !stopped_by && outputs) {
        cli_worker_explain_death(worker, task.model, WTERMSIG(status));
    }
    g_autoptr(GPtrArray) files = take_names(worker->named_files), names = take_names(worker->variants);
    for (guint i = 0; i < files->len; i++) {
        cli_inputs_add(worker->inputs, files->pdata[i]);
    }
    if (variants) {
        *variants = g_steal_pointer(&names);
    }
    return has_ended && WIFEXITED(status) && !stopped_by ? WEXITSTATUS(status) : EXIT_FAILURE;
}

/* The first model's worker tells whether every option has effect, so only a mixed batch has to read ahead. A model
 * that cannot be read might have used any option. */
static int run_checking_options(batch *run, size_t index, const cli_outputs *outputs)
{
    volatile unsigned *unused = &run->worker.state->unused_options;
    int status = run_worker(&run->worker, run->tasks[index], outputs, NULL);
    const bool is_put_off = status == EXIT_USAGE;
    for (size_t m = index + 1; status == EXIT_USAGE && m < run->count; m++) {
        status = run_worker(&run->worker, run->tasks[m], NULL, NULL);
    }
    if (status == EXIT_USAGE) {
        fly_error error;
        cli_refuse_unused_options(*unused, cli_is_batch(run->worker.plan->request), run->worker.state->metres, &error);
        cli_complain("%s", error.message);
        return EXIT_USAGE;
    }
    *unused = 0;
    return is_put_off ? run_worker(&run->worker, run->tasks[index], outputs, NULL) : status;
}

static bool publish(const batch *run, const cli_outputs *outputs)
{
    fly_error error;
    if (cli_outputs_publish(outputs, run->worker.inputs, &error) != FLY_OK) {
        cli_complain("%s", error.message);
        return false;
    }
    return true;
}

static int run_model(batch *run, size_t index)
{
    g_auto(cli_outputs) outputs = {0};
    fly_error error;
    if (cli_outputs_open(&outputs, run->worker.plan->request, run->tasks[index], &run->drafts, &error) != FLY_OK ||
        cli_outputs_check(&outputs, 1, run->worker.inputs, &error) != FLY_OK) {
        cli_complain("%s", error.message);
        run->lacks_folder = outputs.lacks_folder;
        if (run->count > 1 && !run->lacks_folder) { /* it is not lit, but the files that it names must still be known */
            run->worker.state->unused_options = 0;
            run_worker(&run->worker, run->tasks[index], NULL, NULL);
        }
        return EXIT_FAILURE;
    }
    const int status = run_checking_options(run, index, &outputs);
    if (status == EXIT_SUCCESS && cli_outputs_replace_files(&outputs)) {
        g_array_append_val(run->held, outputs);
        outputs = (cli_outputs){0};
        return status;
    }
    return status == EXIT_SUCCESS && !publish(run, &outputs) ? EXIT_FAILURE : status;
}

/* One scale for all means reading each model before any is lit. */
static bool find_common_scale(batch *run)
{
    volatile cli_worker_state *state = run->worker.state;
    const unsigned unused = state->unused_options; /* they are checked when the models are lit */
    for (size_t m = 0; m < run->count && !stopped_by; m++) {
        run_worker(&run->worker, run->tasks[m], NULL, NULL);
    }
    state->unused_options = unused;
    if (state->frame_radii[0] > 0 && state->frame_radii[1] > 0) {
        cli_complain("--same-scale needs --units, since some of the models state their unit and some do not");
        return false;
    }
    return true;
}

static int run_models(batch *run)
{
    const cli_request *request = run->worker.plan->request;
    fly_error error;
    if (cli_check_names(request, run->tasks, run->count, &error) != FLY_OK) {
        cli_complain("%s", error.message);
        return EXIT_USAGE;
    }
    if (request->same_scale && cli_is_batch(request) && !find_common_scale(run)) {
        return EXIT_USAGE;
    }
    for (size_t m = 0; m < run->count && !stopped_by; m++) {
        const int status = run_model(run, m);
        if (status == EXIT_USAGE || run->lacks_folder) {
            return status;
        }
        run->failures += status != EXIT_SUCCESS;
    }
    for (guint i = 0; i < run->held->len && !stopped_by; i++) {
        run->failures += !publish(run, &g_array_index(run->held, cli_outputs, i));
    }
    if (run->count > 1 && run->failures > 0 && !stopped_by) {
        cli_complain("%zu of %zu %s failed", run->failures, run->count,
                     request->command == CLI_ANALYZE     ? "pictures"
                     : cli_has_several_variants(request) ? "variants"
                                                         : "models");
    }
    return run->failures > 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}

/* For --variant all, the model must be read first. One with no variants is lit as it is. */
static void add_tasks(cli_worker *worker, const char *model, GArray *tasks)
{
    const cli_request *request = worker->plan->request;
    const guint before = tasks->len;
    if (cli_wants_all_variants(request)) {
        g_autoptr(GPtrArray) names = NULL;
        run_worker(worker, (cli_task){model, NULL}, NULL, &names);
        for (guint i = 0; i < names->len; i++) {
            g_array_append_vals(tasks, &(cli_task){model, g_intern_string(names->pdata[i])}, 1);
        }
    } else {
        for (char **name = request->variants; name && *name; name++) {
            g_array_append_vals(tasks, &(cli_task){model, *name}, 1);
        }
    }
    if (tasks->len == before) {
        g_array_append_vals(tasks, &(cli_task){model, NULL}, 1);
    }
}

static GArray *list_tasks(cli_worker *worker)
{
    const cli_request *request = worker->plan->request;
    GArray *tasks = g_array_new(FALSE, FALSE, sizeof(cli_task));
    const guint count = cli_is_batch(request) ? g_strv_length(request->operands) : 1;
    for (guint m = 0; m < count && !stopped_by; m++) {
        add_tasks(worker, request->operands ? request->operands[m] : NULL, tasks);
    }
    return tasks;
}

int cli_run_batch(const cli_plan *plan)
{
    cli_worker_state *state = mmap(NULL, sizeof *state, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (state == MAP_FAILED) {
        cli_complain("out of memory");
        return EXIT_FAILURE;
    }
    handle_stopping_signals(stop);
    signal(SIGCHLD, SIG_DFL);
    signal(SIGPIPE, SIG_IGN); /* a dead ffmpeg, */
    signal(SIGXFSZ, SIG_IGN); /* and a file over its limit, become errors with a message */
    g_autoptr(cli_inputs) inputs = cli_inputs_create(plan->request);
    batch run = {.worker = {.plan = plan, .inputs = inputs, .state = state},
                 .held = g_array_new(FALSE, FALSE, sizeof(cli_outputs))};
    g_array_set_clear_func(run.held, (GDestroyNotify)cli_outputs_clear);
    g_autoptr(GArray) tasks = list_tasks(&run.worker);
    run.tasks = (const cli_task *)tasks->data;
    run.count = tasks->len;
    state->unused_options = cli_model_options(plan->request);
    const int status = run_models(&run);
    g_array_unref(run.held);
    cli_drafts_clear(&run.drafts);
    if (stopped_by) {
        signal(stopped_by, SIG_DFL);
        raise(stopped_by);
    }
    return status;
}
