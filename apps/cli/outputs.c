#define _XOPEN_SOURCE 700

#include "cli/outputs.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <stdlib.h>
#include <string.h>

#define MODEL "{model}"
#define FRAME "{frame}"
/* Stands for {frame} once names are expanded, so that a model's own name is never expanded too. */
#define FRAME_MARK "\001"

static char *replaced(const char *text, const char *mark, const char *value)
{
    GString *copy = g_string_new(text);
    g_string_replace(copy, mark, value, 0);
    return g_string_free(copy, FALSE);
}

char *cli_model_name(const char *model)
{
    char *name = g_strdelimit(g_path_get_basename(model ? model : "firefly"), FRAME_MARK, '_');
    for (int round = fly_has_extension(name, ".gz") ? 2 : 1; round > 0; round--) {
        char *dot = strrchr(name, '.');
        if (dot && dot > name + strspn(name, ".")) {
            *dot = '\0';
        }
    }
    return name;
}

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

static cli_outputs list_outputs(const cli_request *request, const char *model)
{
    size_t files = request->outputs ? g_strv_length(request->outputs) : 0;
    const cli_output others[] = {{request->side_by_side, .is_comparison = true},
                                 {request->plot, .is_plot = true},
                                 {request->plan_view, .is_plot = true},
                                 {request->report, .is_report = true}};
    cli_outputs outputs = {.items = g_new0(cli_output, files + G_N_ELEMENTS(others))};
    g_autofree char *name = cli_model_name(model);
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
        output->has_frames = i <= files && strstr(output->pattern, FRAME);
        g_autofree char *marked = replaced(output->pattern, FRAME, output->has_frames ? FRAME_MARK : FRAME),
                        *path = replaced(marked, MODEL, name);
        output->path = output->is_report && is_stream(path) ? g_strdup(path) : resolved(path);
    }
    return outputs;
}

char *cli_output_place(const cli_output *output, int frame, int frame_count)
{
    char number[16];
    snprintf(number, sizeof number, "%0*d", frame_count > 100000 ? 6 : frame_count > 10000 ? 5 : 4, frame);
    return replaced(output->path, FRAME_MARK, number);
}

fly_result cli_check_names(const cli_request *request, char **models, fly_error *error)
{
    g_autoptr(GHashTable) owners = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t m = 0; m == 0 || (models && models[m] && !request->together); m++) {
        const char *model = models ? models[m] : NULL;
        g_auto(cli_outputs) outputs = list_outputs(request, model);
        for (const cli_output *output = outputs.items; output < outputs.items + outputs.count; output++) {
            void *owner;
            if (output->has_frames && strchr(strstr(output->pattern, FRAME), '/')) {
                return fly_fail(error, FLY_ERROR_ARGUMENT, "%s: {frame} belongs in the file's name, not its folder's",
                                output->pattern);
            }
            if (g_hash_table_lookup_extended(owners, output->path, NULL, &owner)) {
                return owner == model
                           ? fly_fail(error, FLY_ERROR_ARGUMENT, "%s is named as an output twice", output->pattern)
                           : fly_fail(error, FLY_ERROR_ARGUMENT, "%s and %s would both be written to %s%s",
                                      (char *)owner, model, output->pattern,
                                      strstr(output->pattern, MODEL) ? "; run them apart"
                                                                     : "; put {model} in the name");
            }
            if (!output->is_report || !is_stream(output->path)) {
                g_hash_table_insert(owners, g_strdup(output->path), (void *)model);
            }
        }
    }
    return FLY_OK;
}

fly_result cli_output_refuse(const cli_output *output, const char *cause, fly_error *error)
{
    return fly_fail(error, FLY_ERROR_FILE, "cannot write %s: %s", output->pattern, cause);
}

fly_result cli_outputs_open(cli_outputs *outputs, const cli_request *request, const char *model, cli_drafts *drafts,
                            fly_error *error)
{
    *outputs = list_outputs(request, model);
    for (size_t i = 0; i < outputs->count; i++) {
        cli_output *output = &outputs->items[i];
        if (output->is_report && is_stream(output->path)) {
            continue;
        }
        g_autofree char *folder = g_path_get_dirname(output->path);
        const char *model_mark = strstr(output->pattern, MODEL);
        if (model_mark && strchr(model_mark, '/')) {
            output->made_folder = !g_file_test(folder, G_FILE_TEST_EXISTS);
            g_mkdir_with_parents(folder, 0777); /* a folder for each model */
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
