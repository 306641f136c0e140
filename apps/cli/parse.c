#include "cli/parse.h"

#include "cli/options.h"
#include "firefly/studio/platform.h"

#include <getopt.h>
#include <string.h>

enum { FIRST_CODE = 256 }; /* getopt's code for the table's first option, past all letters */

bool cli_parse_numbers(const char *text, int count, double *values)
{
    g_autofree char *spaced = g_strdelimit(g_strdup(text), ",xX", ' ');
    char *cursor = spaced;
    for (int i = 0; i < count; i++) {
        char *start = cursor;
        values[i] = g_ascii_strtod(start, &cursor);
        if (cursor == start || !isfinite(values[i]) || (*cursor && *cursor != ' ')) {
            return false;
        }
    }
    return !*g_strchug(cursor);
}

static fly_result store_numbers(const cli_option *option, const char *text, cli_numbers *field, fly_error *error)
{
    int count = option->value == CLI_TRIPLE ? 3 : option->value == CLI_SIZE ? 2 : 1;
    bool is_whole = option->value == CLI_WHOLE || option->value == CLI_SIZE;
    double values[3] = {0};
    if (!cli_parse_numbers(text, count, values)) {
        return fly_fail(error, FLY_ERROR_ARGUMENT, "--%s takes %s, not \"%s\"", option->name,
                        count > 1 ? option->placeholder : "a number", text);
    }
    for (int i = 0; i < count; i++) {
        if (values[i] < option->low || values[i] > option->high || (is_whole && values[i] != floor(values[i]))) {
            return fly_fail(error, FLY_ERROR_ARGUMENT, "--%s takes %snumbers from %g to %g, not \"%s\"", option->name,
                            is_whole ? "whole " : "", option->low, option->high, text);
        }
    }
    *field = (cli_numbers){true, {values[0], values[1], values[2]}};
    return FLY_OK;
}

static void append(char ***list, char *text)
{
    guint length = *list ? g_strv_length(*list) : 0;
    *list = g_renew(char *, *list, length + 2);
    (*list)[length] = text;
    (*list)[length + 1] = NULL;
}

static fly_result store(const cli_option *option, char *text, cli_request *request, fly_error *error)
{
    void *field = (char *)request + option->offset;
    if (option->value == CLI_FLAG) {
        *(bool *)field = true;
    } else if (option->value == CLI_TEXT) {
        const char **value = field;
        if (*value && strcmp(*value, text) != 0) {
            append(&request->overruled, (char *)option->name);
        }
        *value = text;
    } else if (option->value == CLI_LIST) {
        append(field, text);
    } else {
        return store_numbers(option, text, field, error);
    }
    return FLY_OK;
}

static const cli_option *option_with(int code)
{
    for (size_t i = 0; code > 0 && i < cli_option_count; i++) {
        if (code == FIRST_CODE + (int)i || code == cli_options[i].letter) {
            return &cli_options[i];
        }
    }
    return NULL;
}

static fly_result complain(int code, const char *argument, fly_error *error)
{
    const cli_option *known = option_with(optopt);
    if (known) {
        return fly_fail(error, FLY_ERROR_ARGUMENT, "--%s %s", known->name,
                        code == ':' ? "needs a value" : "takes no value");
    }
    if (optopt) {
        return fly_fail(error, FLY_ERROR_ARGUMENT, "unknown option -%c; long options start with two dashes", optopt);
    }
    g_autofree char *typed = g_strndup(argument + 2, strcspn(argument + 2, "="));
    fly_suggestion suggestion = {.typed = typed};
    for (size_t i = 0; i < cli_option_count; i++) {
        fly_suggest(&suggestion, cli_options[i].name ? cli_options[i].name : "");
    }
    static const char *const others[][2] = {
        {"fps", "frame-rate"}, {"size", "resolution"}, {"width", "resolution"}, {"select", "focus"}, {"style", "goal"}};
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++) {
        suggestion.best = strcmp(typed, others[i][0]) == 0 ? others[i][1] : suggestion.best;
    }
    return suggestion.best
               ? fly_fail(error, FLY_ERROR_ARGUMENT, "unknown option --%s; did you mean --%s?", typed, suggestion.best)
               : fly_fail(error, FLY_ERROR_ARGUMENT, "unknown option --%s; --help lists them", typed);
}

static fly_result parse_options(int count, char **arguments, cli_request *request, fly_error *error)
{
    g_autofree struct option *table = g_new0(struct option, cli_option_count + 1);
    for (size_t i = 0, made = 0; i < cli_option_count; i++) {
        if (cli_options[i].name) {
            table[made++] =
                (struct option){cli_options[i].name, cli_options[i].value != CLI_FLAG, NULL, FIRST_CODE + (int)i};
        }
    }
    optind = 0; /* the viewer parses more than one command line */
    for (int code; (code = getopt_long(count, arguments, "-:ho:", table, NULL)) != -1;) {
        const cli_option *option = option_with(code);
        if (code == 1) {
            append(&request->operands, optarg);
        } else if (!option) {
            return complain(code, arguments[optind - 1], error);
        } else if (!(option->commands & 1u << request->command)) {
            return fly_fail(error, FLY_ERROR_ARGUMENT, "firefly %s has no option --%s", arguments[0], option->name);
        } else if (store(option, optarg, request, error) != FLY_OK) {
            return FLY_ERROR_ARGUMENT;
        }
    }
    while (optind < count) {
        append(&request->operands, arguments[optind++]);
    }
    return FLY_OK;
}

fly_result cli_parse(int argument_count, char **arguments, cli_request *request, fly_error *error)
{
    *request = (cli_request){.command = CLI_COMMAND_COUNT};
    const char *first = argument_count > 1 ? arguments[1] : "";
    request->help = g_strv_contains((const char *const[]){"-h", "--help", "help", NULL}, first);
    request->version = strcmp(first, "--version") == 0;
    if (request->help || request->version) {
        return FLY_OK;
    }
    if (!*first || *first == '-' || strchr(first, '.')) {
        return fly_fail(error, FLY_ERROR_ARGUMENT,
                        "a command comes first, as in: firefly light MODEL -o picture.png; see firefly --help");
    }
    int command = fly_find_name(cli_command_names, first, "command", error);
    request->command = (cli_command)MAX(command, 0);
    return command < 0 ? FLY_ERROR_ARGUMENT : parse_options(argument_count - 1, arguments + 1, request, error);
}

bool cli_is_given(const cli_request *request, const char *name)
{
    const cli_option *option = cli_options;
    while (g_strcmp0(option->name, name) != 0) {
        option++;
        g_assert(option < cli_options + cli_option_count);
    }
    const void *field = (const char *)request + option->offset;
    return option->value == CLI_FLAG                                ? *(const bool *)field
           : option->value == CLI_TEXT || option->value == CLI_LIST ? *(void *const *)field != NULL
                                                                    : ((const cli_numbers *)field)->is_given;
}

void cli_request_clear(cli_request *request)
{
    for (size_t i = 0; i < cli_option_count; i++) {
        if (cli_options[i].value == CLI_LIST) {
            g_free(*(char ***)((char *)request + cli_options[i].offset));
        }
    }
    g_free(request->operands);
    g_free(request->overruled);
}

char *cli_sibling_program(const char *name)
{
    g_autofree char *program = fly_program_path(), *folder = g_path_get_dirname(program ? program : ".");
    return g_build_filename(folder, name, NULL);
}
