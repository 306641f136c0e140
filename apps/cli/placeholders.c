#include "cli/placeholders.h"

#include <stdio.h>
#include <string.h>

/* Stands for {frame} once names are expanded, so that a model's own name is never expanded too. */
#define FRAME_MARK "\001"

static const char *const placeholders[] = {CLI_MODEL_PLACEHOLDER, CLI_VARIANT_PLACEHOLDER, CLI_FRAME_PLACEHOLDER, NULL};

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

/* It comes from the model's file, so it must not lead to another folder. */
static char *variant_name(const char *variant)
{
    char *name = g_strdup(variant ? variant : "default");
    for (char *letter = name; *letter; letter++) {
        *letter = (char)(*letter == '/' || g_ascii_iscntrl(*letter) ? '_' : *letter);
    }
    memset(name, '_', strspn(name, "."));
    return name;
}

/* Braces may also be part of a model's name, or of a folder's that exists. */
static bool is_literal(const cli_request *request, const char *pattern, const char *word)
{
    for (char **operand = request->operands; operand && *operand; operand++) {
        if (strstr(*operand, word)) {
            return true;
        }
    }
    const char *slash = strchr(g_strrstr(pattern, word), '/');
    g_autofree char *folder = slash ? g_strndup(pattern, (gsize)(slash - pattern)) : NULL;
    return folder && g_file_test(folder, G_FILE_TEST_IS_DIR);
}

fly_result cli_check_placeholders(const cli_request *request, const char *pattern, fly_error *error)
{
    g_autoptr(GRegex) braced = g_regex_new("\\{[A-Za-z_]+(:\\w*)?\\}", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(braced, pattern, 0, &match); g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *word = g_match_info_fetch(match, 0);
        if (!is_literal(request, pattern, word) && fly_find_name(placeholders, word, "placeholder", error) < 0) {
            fly_error_prefix(error, "%s", pattern);
            return FLY_ERROR_ARGUMENT;
        }
    }
    if (strstr(pattern, CLI_VARIANT_PLACEHOLDER) && !request->variants) {
        return fly_fail(error, FLY_ERROR_ARGUMENT, "%s: {variant} needs --variant NAME, or --variant all", pattern);
    }
    return FLY_OK;
}

bool cli_names_own_folder(const char *pattern)
{
    const char *model = strstr(pattern, CLI_MODEL_PLACEHOLDER), *variant = strstr(pattern, CLI_VARIANT_PLACEHOLDER);
    return (model && strchr(model, '/')) || (variant && strchr(variant, '/'));
}

char *cli_expand_task(const char *pattern, cli_task task, bool has_frames)
{
    g_autofree char *model = cli_model_name(task.model), *variant = variant_name(task.variant);
    const char *const values[] = {model, variant, has_frames ? FRAME_MARK : CLI_FRAME_PLACEHOLDER};
    GString *path = g_string_new(NULL);
    while (*pattern) {
        size_t i = 0;
        while (i < G_N_ELEMENTS(values) && !g_str_has_prefix(pattern, placeholders[i])) {
            i++;
        }
        if (i < G_N_ELEMENTS(values)) {
            g_string_append(path, values[i]);
            pattern += strlen(placeholders[i]);
        } else {
            g_string_append_c(path, *pattern++);
        }
    }
    return g_string_free(path, FALSE);
}

char *cli_expand_frame(const char *path, int frame, int frame_count)
{
    char number[16];
    snprintf(number, sizeof number, "%0*d", frame_count > 100000 ? 6 : frame_count > 10000 ? 5 : 4, frame);
    GString *place = g_string_new(path);
    g_string_replace(place, FRAME_MARK, number, 0);
    return g_string_free(place, FALSE);
}
