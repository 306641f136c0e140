/* What the window does with the engine's events. */
#include "viewer/app.h"

static void on_frame(view_app *app, const view_event *event)
{
    app->frame = *event->frame;
    if (event->pixels) {
        g_clear_object(&app->picture);
        app->picture =
            view_texture(&(view_event){.pixels = event->pixels, .width = app->frame.width, .height = app->frame.height},
                         GDK_MEMORY_R8G8B8A8_PREMULTIPLIED);
    }
    app->is_home_fitted |=
        app->frame.is_fitted && !app->frame.is_loading && !view_options_get(app->ui.design.options, "focus");
    app->is_loading = app->frame.is_loading;
    view_final_update(app, true);
    gtk_widget_queue_draw(app->viewport);
    view_lights_update(app);
    view_window_show_time(app);
    view_update_report(app);
}

static void on_opened(view_app *app, view_event *event)
{
    const bool is_new_file = !app->model || app->model->opening != event->model->opening;
    view_model_destroy(app->model);
    app->model = g_steal_pointer(&event->model);
    if (is_new_file) { /* what was done to the last one means nothing here */
        g_array_set_size(app->past, 0);
        g_array_set_size(app->future, 0);
        app->home = view_options_only(app->model->options, VIEW_CAMERA_OPTIONS " camera-roll-angle");
        app->is_home_fitted = false;
        app->part = g_intern_string("");
    }
    view_window_list_clips(app);
    view_show(app);
}

static void take_back_step(view_app *app)
{
    app->ui.design = app->committed = g_array_index(app->past, view_design, app->past->len - 1);
    g_array_set_size(app->past, app->past->len - 1);
}

/* The engine goes on with what it had. Unless the UI state has changed again since, its last step is taken back; if an
 * earlier one was at fault, the engine will say so again. */
static void on_open_failed(view_app *app, const view_event *event)
{
    view_ui_state *ui = &app->ui;
    const view_model *model = app->model ? app->model : &(view_model){0};
    const view_design *former = app->past->len > 0 ? &g_array_index(app->past, view_design, app->past->len - 1) : NULL;
    const bool is_same_file = model->opening == ui->opening;
    ui->failures_seen++;
    app->is_loading = false;
    if (event->opening != ui->opening || event->options != ui->design.options) {
        view_show(app);
        return;
    }
    if (is_same_file && app->committed.options != event->options) {
        ui->design = app->committed;
    } else if (former &&
               (is_same_file || (former->options == event->former_options && former->options != event->options))) {
        take_back_step(app);
    } else {
        ui->design.options = app->committed.options = event->former_options;
    }
    ui->model = model->path, ui->is_stage = model->is_stage, ui->opening = model->opening;
    view_show(app);
}

/* Each change of a part reads the model again, with the same remarks. */
static void on_notice(view_app *app, const char *text)
{
    if (g_hash_table_add(app->notices, g_strdup_printf("%u %s", app->ui.opening, text))) {
        view_notify(app, text);
    }
}

/* On the Parts page, a click only chooses what the controls are for. */
static void on_picked(view_app *app, const char *name)
{
    app->part = g_intern_string(name ? name : "");
    if (!view_is_on_page(app, "parts")) {
        view_set_focus(app, name);
    }
    view_commit(app);
}

void view_handle_event(void *user, view_event *event)
{
    view_app *app = user;
    switch (event->kind) {
    case VIEW_FRAME: on_frame(app, event); break;
    case VIEW_BUSY:
        app->is_loading = true;
        view_window_show_status(app);
        break;
    case VIEW_OPENED: on_opened(app, event); break;
    case VIEW_THUMBNAIL: view_goals_set_thumbnail(app, event); break;
    case VIEW_EXPLAINED: view_photo_show(app, event); break;
    case VIEW_PICKED: on_picked(app, event->text); break;
    case VIEW_NOTICE: on_notice(app, event->text); break;
    default: view_notify(app, event->text);
    }
    if (event->kind == VIEW_NOT_OPENED) {
        on_open_failed(app, event);
    } else if (event->kind == VIEW_DESIGN_FAILED && app->past->len > 0) {
        view_undo(app, false);
        g_array_set_size(app->future, 0);
    } else if (event->kind == VIEW_DESIGN_FAILED && app->ui.design.source != VIEW_CATALOGUE) {
        view_design_set_goal(&app->ui.design, VIEW_CATALOGUE, fly_catalogue_at(0));
        app->committed = app->ui.design;
        view_show(app);
    }
}
