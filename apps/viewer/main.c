/* firefly view. It is a program of its own, so that the command line starts without GTK. */
#include "cli/outputs.h"
#include "cli/parse.h"
#include "cli/terminal.h"
#include "firefly/studio/inspect.h"
#include "viewer/controls.h"

#include <glib-unix.h>
#include <locale.h>
#include <stdlib.h>

static void update_controls(view_app *app)
{
    view_window_update(app);
    view_goals_update(app);
    view_editor_update(app);
    view_parts_update(app);
    view_figure_update(app);
    view_controls_update(app);
    view_final_update(app, false);
    view_update_report(app);
}

/* On a signal too, so that no final picture is left running. */
static gboolean close_window(void *is_closed)
{
    *(bool *)is_closed = true;
    return true;
}

static int show(const cli_plan *plan)
{
    g_autofree view_app *app = g_new0(view_app, 1);
    fly_error error;
    app->plan = plan;
    app->update_controls = update_controls;
    if (!(app->engine = view_engine_start(view_handle_event, app, &error))) {
        cli_complain("%s", error.message);
        return EXIT_FAILURE;
    }
    if (view_engine_is_software(app->engine)) {
        g_setenv("GSK_RENDERER", "cairo", false); /* which is faster than that driver */
    }
    setlocale(LC_CTYPE, "");
    gtk_disable_setlocale(); /* numbers keep their points */
    if (!gtk_init_check()) {
        cli_complain("there is no display to open a window on");
        view_engine_stop(app->engine);
        return EXIT_FAILURE;
    }
    adw_init();
    app->past = g_array_new(false, false, sizeof(view_design));
    app->future = g_array_new(false, false, sizeof(view_design));
    app->notices = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    app->controls = g_ptr_array_new_with_free_func(g_free);
    app->part = g_intern_string("");
    app->final = view_final_create();
    app->wants_final = true;
    view_window_create(app);
    view_take_request(app, plan);
    bool is_closed = false;
    g_signal_connect_swapped(app->window, "close-request", G_CALLBACK(close_window), &is_closed);
    const guint signals[] = {g_unix_signal_add(SIGINT, close_window, &is_closed),
                             g_unix_signal_add(SIGTERM, close_window, &is_closed)};
    gtk_window_present(GTK_WINDOW(app->window));
    while (!is_closed) {
        g_main_context_iteration(NULL, true);
    }
    gtk_widget_set_visible(app->window, false);
    gdk_display_flush(gdk_display_get_default());
    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++) {
        g_source_remove(signals[i]);
    }
    view_final_finish(app);
    view_engine_stop(app->engine);
    view_final_destroy(app->final);
    view_parts_destroy(app->parts);
    view_model_destroy(app->model);
    g_ptr_array_unref(app->controls);
    g_hash_table_unref(app->notices);
    view_editor_destroy(app->editor);
    g_array_unref(app->past);
    g_array_unref(app->future);
    g_clear_object(&app->picture);
    g_free(app->report);
    return EXIT_SUCCESS;
}

static void add_input(void *inputs, const char *path)
{
    cli_inputs_add(inputs, path);
}

/* Reading the models ahead costs time, so it is done only if there is a file to lose. */
static fly_result check_report(const cli_request *request, fly_error *error)
{
    g_autoptr(cli_inputs) inputs = cli_inputs_create(request);
    const bool replaces = request->report && g_file_test(request->report, G_FILE_TEST_IS_REGULAR);
    g_auto(cli_drafts) drafts = {0};
    g_auto(cli_outputs) outputs = {0};
    fly_result result = cli_outputs_open(&outputs, request, (cli_task){0}, &drafts, error);
    for (char **operand = request->operands; replaces && operand && *operand; operand++) {
        fly_visit_named_files(*operand, add_input, inputs);
    }
    return result == FLY_OK ? cli_outputs_check(&outputs, 1, inputs, error) : result;
}

int main(int argument_count, char **arguments)
{
    cli_request request;
    cli_plan plan = {0};
    fly_error error = {.message = "start the viewer with: firefly view [MODEL]"};
    fly_result result = cli_parse(argument_count, arguments, &request, &error);
    result =
        result != FLY_OK || request.command != CLI_VIEW ? FLY_ERROR_ARGUMENT : cli_plan_create(&plan, &request, &error);
    result = result == FLY_OK ? check_report(&request, &error) : result;
    if (result != FLY_OK) {
        cli_complain("%s", error.message);
    }
    const int status = result == FLY_OK ? show(&plan) : result == FLY_ERROR_FILE ? EXIT_FAILURE : EXIT_USAGE;
    cli_plan_clear(&plan);
    cli_request_clear(&request);
    return status;
}
