/* A design as a command line. The engine reads the model by it, and the final picture and every export run it. */
#ifndef VIEW_COMMAND_H
#define VIEW_COMMAND_H

#include "viewer/options.h"

#include "cli/plan.h"

#include <gio/gio.h>

typedef struct view_command {
    cli_command verb;
    const char *model; /* NULL for the built-in subject */
    view_options options;
} view_command;

/* Much of a design means nothing to one model or one kind of output, and the command line would refuse it. This leaves
 * that out. `unused` is from cli_options_unused_by, and `motion` is the rig's. */
view_command view_command_prune(view_command command, unsigned unused, fly_motion motion);

/* Both start with "firefly". Free the words with g_strfreev, and the line, which is for a shell, with g_free. */
char **view_command_words(view_command command);
char *view_command_line(view_command command);

/* The options alone, as a line and back. The line is checked as `firefly view` would check how it is written. */
char *view_options_print(view_options options, const char *separator);
fly_result view_options_parse(const char *line, view_options *options, fly_error *error);

/* A command in the library's terms. */
typedef struct view_plan {
    char **words;
    cli_request request;
    cli_plan plan;
} view_plan;

view_plan *view_plan_create(view_command command, fly_error *error);
void view_plan_destroy(view_plan *plan);

/* Runs it in a process of its own, with its complaints piped. */
GSubprocess *view_command_start(view_command command, GError **error);

/* For the callback of g_subprocess_communicate_async: why it failed, or NULL. Free with g_free. */
char *view_command_finish(GSubprocess *process, GAsyncResult *result);

#endif
