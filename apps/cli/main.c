#include "cli/batch.h"
#include "cli/goals.h"
#include "cli/help.h"
#include "cli/parse.h"
#include "cli/terminal.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static int run_models(const cli_request *request)
{
    cli_plan plan;
    fly_error error;
    fly_result result = cli_plan_create(&plan, request, &error);
    for (char **name = request->overruled; result == FLY_OK && name && *name; name++) {
        cli_complain("warning: --%s takes one value, so only the last is used", *name);
    }
    int status = result == FLY_OK ? cli_run_batch(&plan) : result == FLY_ERROR_FILE ? EXIT_FAILURE : EXIT_USAGE;
    if (result != FLY_OK) {
        cli_complain("%s", error.message);
    }
    if (result == FLY_ERROR_FORMULA && request->energy) {
        cli_point_at(request->energy, error.column);
    }
    cli_plan_clear(&plan);
    return status;
}

int main(int argument_count, char **arguments)
{
    cli_request request;
    fly_error error;
    int status = EXIT_SUCCESS;
    if (cli_parse(argument_count, arguments, &request, &error) != FLY_OK) {
        cli_complain("%s", error.message);
        status = EXIT_USAGE;
    } else if (request.help) {
        cli_print_help(&request, request.command < CLI_COMMAND_COUNT);
    } else if (request.version) {
        printf("firefly %s\n", FLY_VERSION);
    } else if (request.command == CLI_VIEW) {
        g_autofree char *viewer = cli_sibling_program("firefly-view");
        execv(viewer, arguments);
        cli_complain("cannot start %s: %s", viewer, g_strerror(errno));
        status = EXIT_FAILURE;
    } else {
        status = request.command == CLI_GOALS ? cli_run_goals(&request) : run_models(&request);
    }
    cli_request_clear(&request);
    return status;
}
