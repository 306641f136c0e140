/* Changes to the UI state: submitting them, undoing them, and opening files. */
#include "firefly/studio/json.h"
#include "viewer/app.h"

enum { MOST_UNDONE = 200 };

void view_notify(view_app *app, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1), *markup = g_markup_escape_text(valid, -1);
    adw_toast_overlay_add_toast(ADW_TOAST_OVERLAY(app->toasts), adw_toast_new(markup));
}

void view_show(view_app *app)
{
    app->revision = app->ui.width > 0 ? view_engine_submit(app->engine, &app->ui) : 0;
    app->is_showing = true;
    app->update_controls(app);
    app->is_showing = false;
}

void view_commit(view_app *app)
{
    if (!view_designs_agree(&app->committed, &app->ui.design)) {
        g_array_append_val(app->past, app->committed);
        g_array_remove_range(app->past, 0, app->past->len > MOST_UNDONE);
        g_array_set_size(app->future, 0);
        app->committed = app->ui.design;
    }
    view_show(app);
}

void view_undo(view_app *app, bool is_redo)
{
    GArray *from = is_redo ? app->future : app->past;
    if (from->len > 0) {
        g_array_append_val(is_redo ? app->past : app->future, app->committed);
        app->committed = g_array_index(from, view_design, from->len - 1);
        g_array_set_size(from, from->len - 1);
    }
    app->ui.design = app->committed;
    view_show(app);
}

static void open_subject(view_app *app, const char *path, bool is_stage)
{
    view_ui_state *ui = &app->ui;
    VIEW_SET_TEXT(ui->model, path);
    VIEW_SET_TEXT(ui->clip, "");
    VIEW_SET_TEXT(ui->design.focus, "");
    ui->is_stage = is_stage;
    ui->has_options = ui->design.is_locked = false;
    ui->open_requests++;
    view_commit(app);
}

static void open_json(view_app *app, const char *path)
{
    g_autofree char *format = fly_json_format_of(path);
    fly_error error;
    fly_goal_text *goal = g_strcmp0(format, "firefly-goal") == 0 ? fly_goal_read(path, &error) : NULL;
    if (goal && goal->installation) {
        view_notify(app,
                    "Fixtures cannot adapt here: solve this goal with firefly light, and open the rig that it saves");
    } else if (goal) {
        view_design_set_goal(&app->ui.design, VIEW_FORMULA, goal);
    } else if (g_strcmp0(format, "firefly-goal") == 0) {
        view_notify(app, error.message);
    } else if (g_strcmp0(format, "firefly-stage") == 0) {
        open_subject(app, path, true);
    } else {
        view_design_set_file(&app->ui.design, VIEW_RIG, path);
    }
    fly_goal_text_destroy(goal);
}

void view_open(view_app *app, const char *path)
{
    if (fly_has_extension(path, ".json")) {
        open_json(app, path);
    } else if (fly_is_photo_name(path)) {
        view_design_set_file(&app->ui.design, VIEW_PHOTO, path);
    } else {
        open_subject(app, path, false);
    }
    view_commit(app);
}

GdkTexture *view_texture(const view_event *event, GdkMemoryFormat format)
{
    return gdk_memory_texture_new(event->width, event->height, format, event->pixels,
                                  g_bytes_get_size(event->pixels) / (gsize)event->height);
}
