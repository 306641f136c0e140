#define _XOPEN_SOURCE 700

#include "cli/outputs.h"

#include "cli/placeholders.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <stdlib.h>
#include <string.h>

/* One spelling for each file, whether or not it exists yet. */
static char *resolved(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path), *name = g_path_get_basename(path);
    g_autofree char *whole = realpath(path, NULL), *real_folder = whole ? NULL : realpath(folder, NULL);
    return whole         ? g_strdup(whole)
           : real_folder ? g_build_filename(real_folder, name, NULL)
                         : g_canonicalize_filename(path, NULL);
}

static bool is_stream(const char *path)
{
    GStatBuf status;
    return strcmp(path, "-") == 0 || g_str_has_prefix(path, "/dev/std") || g_str_has_prefix(path, "/dev/fd/") ||
           (g_stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode));
}

static cli_outputs list_outputs(const cli_request *request, cli_task task)
{
    size_t files = request->outputs ? g_strv_length(request->outputs) : 0;
    const cli_output others[] = {{request->side_by_side, .is_comparison = true},
                                 {request->plot, .is_plot = true},
                                 {request->plan_view, .is_plot = true},
                                 {request->report, .is_report = true}};
    cli_outputs outputs = {.items = g_new0(cli_output, files + G_N_ELEMENTS(others))};
    for (size_t i = 0; i < files + G_N_ELEMENTS(others); i++) {
        cli_output *output = &outputs.items[outputs.count];
        *output = i < files ? (cli_output){.pattern = request->outputs[i]} : others[i - files];
        output->kind = FLY_JSON;
        if (!output->pattern) {
            continue;
        }
        outputs.count++;
        if (!output->is_report) {
            fly_file_kind_of(output->pattern, &output->kind, NULL);
        }
        output->has_frames = i <= files && strstr(output->pattern, CLI_FRAME_PLACEHOLDER);
        g_autofree char *path = cli_expand_task(output->pattern, task, output->has_frames);
        output->path = output->is_report && is_stream(path) ? g_strdup(path) : resolved(path);
    }
    return outputs;
}

char *cli_output_place(const cli_output *output, int frame, int frame_count)
{
    return cli_expand_frame(output->path, frame, frame_count);
}

static fly_result refuse_shared_name(const cli_task *first, const cli_task *second, const char *pattern,
                                     fly_error *error)
{
    if (first == second) {
        return fly_fail(error, FLY_ERROR_ARGUMENT, "%s is named as an output twice", pattern);
    }
    const bool is_one_model = first->model == second->model;
    const char *placeholder = is_one_model ? CLI_VARIANT_PLACEHOLDER : CLI_MODEL_PLACEHOLDER;
    g_autofree char *advice =
        strstr(pattern, placeholder) ? g_strdup("run them apart") : g_strdup_printf("put %s in the name", placeholder);
    return fly_fail(error, FLY_ERROR_ARGUMENT, "%s%s and %s would both be written to %s; %s",
                    is_one_model ? "the variants " : "", is_one_model ? first->variant : first->model,
                    is_one_model ? second->variant : second->model, pattern, advice);
}

fly_result cli_check_names(const cli_request *request, const cli_task *tasks, size_t count, fly_error *error)
{
    g_autoptr(GHashTable) owners = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (const cli_task *task = tasks; task < tasks + count; task++) {
        g_auto(cli_outputs) outputs = list_outputs(request, *task);
        for (const cli_output *output = outputs.items; output < outputs.items + outputs.count; output++) {
            if (task == tasks && cli_check_placeholders(request, output->pattern, error) != FLY_OK) {
                return FLY_ERROR_ARGUMENT;
            }
            if (output->has_frames && strchr(strstr(output->pattern, CLI_FRAME_PLACEHOLDER), '/')) {
                return fly_fail(error, FLY_ERROR_ARGUMENT, "%s: {frame} belongs in the file's name, not its folder's",
                                output->pattern);
            }
            const cli_task *owner = g_hash_table_lookup(owners, output->path);
            if (owner) {
                return refuse_shared_name(owner, task, output->pattern, error);
            }
            if (!output->is_report || !is_stream(output->path)) {
                g_hash_table_insert(owners, g_strdup(output->path), (void *)task);
            }
        }
    }
    return FLY_OK;
}

fly_result cli_output_refuse(const cli_output *output, const char *cause, fly_error *error)
{
    return fly_fail(error, FLY_ERROR_FILE, "cannot write %s: %s", output->pattern, cause);
}

fly_result cli_outputs_open(cli_outputs *outputs, const cli_request *request, cli_task task, cli_drafts *drafts,
                            fly_error *error)
{
    *outputs = list_outputs(request, task);
    for (size_t i = 0; i < outputs->count; i++) {
        cli_output *output = &outputs->items[i];
        if (output->is_report && is_stream(output->path)) {
            continue;
        }
        g_autofree char *folder = g_path_get_dirname(output->path);
        if (cli_names_own_folder(output->pattern)) {
            output->made_folder = !g_file_test(folder, G_FILE_TEST_EXISTS);
            g_mkdir_with_parents(folder, 0777);
        }
        if (!(output->staging = cli_drafts_add_folder(drafts, folder))) {
            outputs->lacks_folder = errno == ENOENT;
            g_autofree char *cause = outputs->lacks_folder ? g_strdup_printf("the folder %s does not exist", folder)
                                                           : g_strdup(g_strerror(errno));
            return cli_output_refuse(output, cause, error);
        }
    }
    return FLY_OK;
}

fly_result cli_output_blame(const cli_output *output, fly_error *error)
{
    fly_error_prefix(error, "cannot write %s", output->pattern);
    return FLY_ERROR_FILE;
}

char *cli_output_draft(const cli_output *output, int frame, int frame_count)
{
    g_autofree char *path = cli_output_place(output, frame, frame_count), *name = g_path_get_basename(path);
    return output->staging ? g_build_filename(output->staging, name, NULL) : g_steal_pointer(&path);
}

/* Backwards, since the first output made the folder that the others are drafted in. */
void cli_outputs_clear(cli_outputs *outputs)
{
    for (size_t i = outputs->count; i-- > 0;) {
        cli_output *output = &outputs->items[i];
        if (output->staging) {
            cli_drafts_remove_folder(output->staging);
        }
        if (output->made_folder) {
            g_autofree char *folder = g_path_get_dirname(output->path);
            g_rmdir(folder); /* only if nothing was published */
        }
        g_free(output->staging);
        g_free(output->path);
    }
    g_free(outputs->items);
}
