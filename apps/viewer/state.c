/* Changes to the UI state: submitting them, undoing them, and opening files. */
#include "firefly/studio/json.h"
#include "viewer/app.h"

enum { MOST_UNDONE = 200, SETTLING_MILLISECONDS = 500 };

void view_notify(view_app *app, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GtkWidget *label = g_object_new(GTK_TYPE_LABEL, "label", valid, "wrap", true, "wrap-mode", PANGO_WRAP_WORD_CHAR,
                                    "max-width-chars", 70, "xalign", 0.0, NULL);
    adw_toast_overlay_add_toast(ADW_TOAST_OVERLAY(app->toasts),
                                g_object_new(ADW_TYPE_TOAST, "custom-title", label, NULL));
}

void view_show(view_app *app)
{
    view_measure_picture(app);
    app->ui.expects_final = view_expects_final(app);
    app->revision = app->ui.width > 0 ? view_engine_submit(app->engine, &app->ui) : 0;
    app->is_showing = true;
    app->update_controls(app);
    app->is_showing = false;
}

static gboolean on_settled(void *user)
{
    view_app *app = user;
    app->committing = 0;
    view_commit(app);
    return G_SOURCE_REMOVE;
}

void view_commit_soon(view_app *app)
{
    g_clear_handle_id(&app->committing, g_source_remove);
    app->committing = g_timeout_add(SETTLING_MILLISECONDS, on_settled, app);
    view_show(app);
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

static bool differ(view_options a, view_options b, const char *names)
{
    return view_options_only(a, names) != view_options_only(b, names);
}

/* The frame's camera is of no use while a model is read that will be seen from another side. */
static bool is_automatic(const view_app *app)
{
    const view_design *design = &app->ui.design;
    return app->model && app->frame.is_fitted && !view_design_is_placed(design) &&
           !view_options_next(design->options, "view camera-position camera-direction") &&
           app->model->opening == app->ui.opening &&
           !differ(app->model->options, design->options, "clip focus up assembly");
}

/* The view is searched for each model and each shape of picture, and another side might win. */
bool view_set_options(view_app *app, view_options options)
{
    static const char reshaping[] = "hide label representation iso opacity keep-all within clay together resolution "
                                    "camera-roll-angle camera-orthographic";
    view_design *design = &app->ui.design;
    g_autofree view_ui_state *trial = g_memdup2(&app->ui, sizeof *trial);
    if (differ(options, design->options, VIEW_CAMERA_OPTIONS)) {
        trial->design.placement = (view_placement){0};
    } else if (differ(options, design->options, reshaping) && is_automatic(app)) {
        options = view_options_aim(options, app->frame.placement);
    }
    trial->design.options = options;
    fly_error error;
    view_plan *plan = view_plan_of(trial, 0, &error);
    if (!plan) {
        view_notify(app, error.message);
        return false;
    }
    view_plan_destroy(plan);
    app->ui.is_playing &= !differ(options, design->options, VIEW_OVERLAY_OPTIONS " view"); /* or they would not show */
    design->options = options;
    design->placement = trial->design.placement;
    return true;
}

/* A room has no side to be seen from. */
void view_set_focus(view_app *app, const char *name)
{
    view_design *design = &app->ui.design;
    if (view_options_only(design->options, "focus") == view_options_set(NULL, "focus", name)) {
        return;
    }
    design->options = view_options_set(design->options, "focus", name);
    design->placement = (view_placement){0};
    if (!view_options_get(design->options, "view")) {
        design->options = view_options_without(design->options, VIEW_CAMERA_OPTIONS);
        design->options = name || app->is_home_fitted ? view_options_aim(design->options, app->frame.placement)
                                                      : view_options_join(design->options, app->home);
    }
}

/* The picture's options stay, and those for the last model and its camera go. */
static void open_subject(view_app *app, const char *path, bool is_stage)
{
    view_ui_state *ui = &app->ui;
    const view_options kept = view_options_only(ui->design.options, "clay");
    ui->model = g_intern_string(path);
    ui->is_stage = is_stage;
    ui->opening = ++app->openings;
    ui->spot = (fly_spot){0};
    ui->design.options = view_options_without(ui->design.options, VIEW_CAMERA_OPTIONS " camera-roll-angle");
    ui->design.options = view_options_join(view_options_without(ui->design.options, view_scene_option_names()), kept);
    ui->design.placement = (view_placement){0};
    ui->design.is_locked = false;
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
    } else if (fly_has_extension(path, ".hdr") || fly_has_extension(path, ".exr")) {
        app->ui.design.options = view_options_set(app->ui.design.options, "environment", path);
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
