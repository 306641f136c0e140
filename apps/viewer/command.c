#include "viewer/command.h"

#include "cli/effects.h"
#include "cli/parse.h"

static void add_path(GPtrArray *words, const char *path)
{
    g_ptr_array_add(words, g_strconcat(*path == '-' ? "./" : "", path, NULL));
}

/* A value is joined to its option, so that one which starts with a dash is still a value. */
static char **finish_words(GPtrArray *words, view_options options)
{
    VIEW_FOR_OPTIONS (item, options, "together") {
        add_path(words, item->value);
    }
    const view_options once = view_options_set(options, "together", view_options_get(options, "together"));
    VIEW_FOR_OPTIONS (item, once, NULL) {
        const bool is_flag = view_option_named(item->name)->value == CLI_FLAG;
        g_ptr_array_add(words, g_strconcat("--", item->name, is_flag ? NULL : "=", item->value, NULL));
    }
    g_ptr_array_add(words, NULL);
    return (char **)g_ptr_array_free(words, false);
}

char **view_command_words(view_command command)
{
    GPtrArray *words = g_ptr_array_new();
    g_ptr_array_add(words, g_strdup("firefly"));
    g_ptr_array_add(words, g_strdup(cli_command_names[command.verb]));
    if (command.model) {
        add_path(words, command.model);
    }
    return finish_words(words, command.options);
}

/* A clipboard holds only text, and a terminal acts on control characters. So those, and bytes that are not UTF-8, are
 * written as escapes. */
static void quote(GString *line, const char *word)
{
    bool is_text = g_utf8_validate(word, -1, NULL);
    for (const char *at = word; *at; at++) {
        is_text &= !g_ascii_iscntrl(*at);
    }
    if (is_text) {
        const bool is_plain = !word[strspn(word, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_=,./:+")] && *word != '=';
        g_autofree char *quoted = g_shell_quote(word);
        g_string_append(line, is_plain ? word : quoted);
        return;
    }
    g_string_append(line, "$'");
    for (const char *at = word; *at; at++) {
        g_string_append_printf(line, g_ascii_isprint(*at) && !strchr("'\\!", *at) ? "%c" : "\\%03o", (guchar)*at);
    }
    g_string_append_c(line, '\'');
}

static char *join_quoted(char **words, const char *separator)
{
    GString *line = g_string_new(NULL);
    for (char **word = words; *word; word++) {
        g_string_append(line, word > words ? separator : "");
        quote(line, *word);
    }
    g_strfreev(words);
    return g_string_free(line, false);
}

char *view_command_line(view_command command)
{
    return join_quoted(view_command_words(command), " ");
}

char *view_options_print(view_options options, const char *separator)
{
    return join_quoted(finish_words(g_ptr_array_new(), options), separator);
}

/* getopt keeps its place in globals, and three threads parse. */
static fly_result parse(char **words, cli_request *request, fly_error *error)
{
    static GMutex lock;
    g_mutex_lock(&lock);
    const fly_result result = cli_parse((int)g_strv_length(words), words, request, error);
    g_mutex_unlock(&lock);
    return result;
}

fly_result view_options_parse(const char *line, view_options *options, fly_error *error)
{
    g_autofree char *whole = g_strconcat("firefly view ", line, NULL);
    g_auto(GStrv) words = NULL;
    if (!g_shell_parse_argv(whole, NULL, &words, NULL)) {
        return fly_fail(error, FLY_ERROR_ARGUMENT, "a quotation mark is not closed");
    }
    cli_request request;
    fly_result result = parse(words, &request, error);
    if (result == FLY_OK && request.operands && !request.together) {
        result = fly_fail(error, FLY_ERROR_ARGUMENT, "\"%s\" is no option; another file needs --together",
                          request.operands[0]);
    }
    *options = view_options_without(view_options_of(&request), "together");
    for (char **file = request.operands; file && *file; file++) {
        *options = view_options_insert(*options, NULL, "together", *file);
    }
    cli_request_clear(&request);
    return result;
}

/* Leaves out the first option that has no effect, if any. */
static view_options prune_once(view_command command, unsigned unused, fly_motion motion)
{
    g_auto(GStrv) words = view_command_words(command);
    cli_request request;
    const bool is_parsed = parse(words, &request, NULL) == FLY_OK;
    const unsigned ignored = is_parsed ? cli_model_options(&request) & unused : 0;
    g_autofree char *idle = ignored     ? g_strdup(cli_model_option_name(g_bit_nth_lsf(ignored, -1)))
                            : is_parsed ? cli_find_idle_option(&request, motion, NULL)
                                        : NULL;
    cli_request_clear(&request);
    if (idle && g_str_has_prefix(idle, "set=")) {
        VIEW_FOR_OPTIONS (item, command.options, "set") {
            if (strcmp(view_name_in(item->value), view_value_in(idle)) == 0) {
                return view_options_replace(command.options, item, NULL);
            }
        }
    }
    return idle ? view_options_without(command.options, idle) : command.options;
}

view_command view_command_prune(view_command command, unsigned unused, fly_motion motion)
{
    const view_options given = command.options;
    VIEW_FOR_OPTIONS (item, given, NULL) {
        if (!(view_option_named(item->name)->commands & 1u << command.verb)) {
            command.options = view_options_without(command.options, item->name);
        }
    }
    for (view_options former = NULL; former != command.options;) {
        former = command.options;
        command.options = prune_once(command, unused, motion);
    }
    return command;
}

view_plan *view_plan_create(view_command command, fly_error *error)
{
    view_plan *made = g_new0(view_plan, 1);
    made->words = view_command_words(command);
    if (parse(made->words, &made->request, error) != FLY_OK ||
        cli_plan_create(&made->plan, &made->request, error) != FLY_OK) {
        g_clear_pointer(&made, view_plan_destroy);
    }
    return made;
}

void view_plan_destroy(view_plan *plan)
{
    if (plan) {
        cli_plan_clear(&plan->plan);
        cli_request_clear(&plan->request);
        g_strfreev(plan->words);
        g_free(plan);
    }
}

GSubprocess *view_command_start(view_command command, GError **error)
{
    g_auto(GStrv) words = view_command_words(command);
    g_free(words[0]);
    words[0] = cli_sibling_program("firefly");
    return g_subprocess_newv((const char *const *)words,
                             G_SUBPROCESS_FLAGS_STDOUT_SILENCE | G_SUBPROCESS_FLAGS_STDERR_PIPE, error);
}

char *view_command_finish(GSubprocess *process, GAsyncResult *result)
{
    g_autoptr(GBytes) output = NULL;
    if (g_subprocess_communicate_finish(process, result, NULL, &output, NULL) && g_subprocess_get_successful(process)) {
        return NULL;
    }
    g_autofree char *text = output && g_bytes_get_size(output) > 0
                                ? g_strndup(g_bytes_get_data(output, NULL), g_bytes_get_size(output))
                                : g_strdup("the command was stopped");
    const char *last = strrchr(g_strchomp(text), '\n'); /* notes come before it */
    last = last ? last + 1 : text;
    return g_strdup(g_str_has_prefix(last, "firefly: ") ? last + strlen("firefly: ") : last);
}
