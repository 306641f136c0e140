/* The window's layout, its header and its bottom bar. */
#include "viewer/app.h"

enum { PANEL_WIDTH = 320 };

static const char style[] =
    ".thumbnail { border-radius: 6px; background: #1f2126; }"
    ".numbers { font-family: monospace; font-size: 92%; }"
    ".command { padding: 10px; border-radius: 6px; background: alpha(currentColor, 0.07); }"
    "stackswitcher > button { min-width: 0; padding: 4px 6px; }"
    ".status { padding: 4px 10px; border-radius: 99px; background: rgba(0, 0, 0, 0.6); color: white; font-size: 90%; }"
    ".control { min-height: 30px; }"
    ".control menubutton > button, .control > button, .control entry { min-height: 26px; padding-top: 0;"
    "  padding-bottom: 0; font-weight: normal; }"
    ".control scale { padding: 6px 8px; }"
    ".control popover > contents { box-shadow: none; border: 1px solid alpha(currentColor, 0.2); border-radius: 6px; }"
    ".swatch { min-width: 0; min-height: 0; padding: 4px; }"
    ".choice { min-height: 26px; padding: 0 8px; font-weight: normal; }"
    ".parts { background: none; }"
    ".parts row { padding: 0 6px; border-radius: 6px; min-height: 28px; }"
    ".block { padding: 1px 4px; border-radius: 6px; font-size: 0.85rem; }"
    ".block:drop(active), .new-term:drop(active) { box-shadow: 0 0 0 2px #2ec27e; }"
    ".building-block { background: #1c71d8; color: white; }"
    ".reduction { background: #e5a50a; color: black; }"
    ".function { background: #9141ac; color: white; }"
    ".weight { background: #26a269; color: white; }"
    ".operator { background: alpha(currentColor, 0.11); }"
    ".new-term { border: 2px dashed #c061cb; border-radius: 6px; padding: 4px 10px; font-size: 90%; }";

static GtkWidget *toggle(const char *label, const char *tip, const char *action)
{
    return g_object_new(GTK_TYPE_TOGGLE_BUTTON, "label", label, "tooltip-text", tip, "action-name", action,
                        "focus-on-click", false, NULL);
}

static GtkWidget *header_of(view_app *app)
{
    app->title = adw_window_title_new("Firefly", NULL);
    AdwHeaderBar *bar = g_object_new(ADW_TYPE_HEADER_BAR, "title-widget", app->title, NULL);
    adw_header_bar_pack_start(bar, view_button("document-open-symbolic", NULL, "Open", "view.open"));
    adw_header_bar_pack_start(bar, app->undo = view_button("edit-undo-symbolic", NULL, "Undo", "view.undo"));
    adw_header_bar_pack_start(bar, app->redo = view_button("edit-redo-symbolic", NULL, "Redo", "view.redo"));
    adw_header_bar_pack_end(bar, view_button("view-dual-symbolic", NULL, "Side panel", "view.fold"));
    adw_header_bar_pack_end(bar, view_button("help-about-symbolic", NULL, "Keys", "view.keys"));
    adw_header_bar_pack_end(bar, view_button(NULL, "Export", NULL, "view.export"));
    app->final_toggle =
        toggle("Final", "When the view rests, show the picture that an export would write", "view.final");
    adw_header_bar_pack_end(bar, app->final_toggle);
    return GTK_WIDGET(bar);
}

static void move_tail(view_app *app)
{
    if (!app->is_showing) {
        app->ui.tail = (float)gtk_range_get_value(GTK_RANGE(app->tail));
        view_show(app);
    }
}

static gboolean seek(view_app *app, GtkScrollType how, double seconds)
{
    (void)how;
    app->ui.seek_seconds = CLAMP(seconds, 0, 0.9999 * app->frame.duration);
    app->ui.seek_requests++;
    view_show(app);
    return false;
}

static void choose_clip(view_app *app)
{
    GtkDropDown *clips = GTK_DROP_DOWN(app->clips);
    if (!app->is_showing && gtk_drop_down_get_selected_item(clips)) {
        const char *clip = gtk_drop_down_get_selected(clips) > 0
                               ? gtk_string_object_get_string(gtk_drop_down_get_selected_item(clips))
                               : NULL;
        view_set_options(app, view_options_set(app->ui.design.options, "animation", clip));
        gtk_widget_grab_focus(app->viewport);
        view_commit(app);
    }
}

static GtkWidget *bar_of(GtkWidget *const *parts, size_t count)
{
    GtkWidget *bar = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 0);
    gtk_widget_add_css_class(bar, "toolbar");
    for (size_t i = 0; i < count; i++) {
        gtk_box_append(GTK_BOX(bar), parts[i]);
    }
    return bar;
}

static GtkWidget *controls_of(view_app *app)
{
    app->tail = gtk_scale_new_with_range(GTK_ORIENTATION_HORIZONTAL, 0, 1, 0.05);
    app->timeline = gtk_scale_new_with_range(GTK_ORIENTATION_HORIZONTAL, 0, 1, 0.04);
    app->clips = gtk_drop_down_new(NULL, NULL);
    app->clock = g_object_new(GTK_TYPE_LABEL, "width-chars", 6, NULL);
    g_object_set(app->tail, "width-request", 90, "tooltip-text", "The length of the firefly's tail", "focus-on-click",
                 false, NULL);
    g_object_set(app->timeline, "hexpand", true, "focus-on-click", false, NULL);
    g_signal_connect_swapped(app->tail, "value-changed", G_CALLBACK(move_tail), app);
    g_signal_connect_swapped(app->timeline, "change-value", G_CALLBACK(seek), app);
    g_signal_connect_swapped(app->clips, "notify::selected", G_CALLBACK(choose_clip), app);
    GtkWidget *const time[] = {app->clips, app->timeline, app->clock};
    GtkWidget *const lights[] = {
        app->play = view_button("media-playback-pause-symbolic", NULL, "Play or pause", "view.play"),
        app->motion = toggle("Moving", "A moving light, or a still rig", "view.fly"),
        app->lock = toggle("Lock", "Keep the lights where they are as the camera moves", "view.lock"),
        app->split = toggle("Split", "Compare with LightKit", "view.split"),
        app->edit = toggle("Edit goal", "The goal's formula, as blocks", "view.edit"),
        g_object_new(GTK_TYPE_LABEL, "label", "Tail", "hexpand", true, "xalign", 1.0, NULL),
        app->tail};
    GtkWidget *column = view_column(0);
    gtk_box_append(GTK_BOX(column), bar_of(time, G_N_ELEMENTS(time)));
    gtk_box_append(GTK_BOX(column), bar_of(lights, G_N_ELEMENTS(lights)));
    gtk_widget_set_visible(gtk_widget_get_parent(app->timeline), false);
    return column;
}

const char *const view_page_names[VIEW_PAGE_COUNT][2] = {
    {"goals", "Goals"}, {"parts", "Parts"}, {"figure", "Figure"}, {"lights", "Lights"}, {"photo", "Photo"}};

static GtkWidget *panel_of(view_app *app)
{
    GtkWidget *const pages[] = {view_goals_create(app), view_parts_create(app), view_figure_create(app),
                                view_lights_create(app), view_photo_create(app)},
                     *panel = view_column(0);
    app->pages = g_object_new(GTK_TYPE_STACK, "vexpand", true, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(pages); i++) {
        gtk_stack_add_titled(
            GTK_STACK(app->pages),
            g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", pages[i], "hscrollbar-policy", GTK_POLICY_EXTERNAL, NULL),
            view_page_names[i][0], view_page_names[i][1]);
    }
    g_object_set(panel, "width-request", PANEL_WIDTH, "hexpand", false, NULL);
    gtk_widget_add_css_class(panel, "background");
    gtk_box_append(GTK_BOX(panel), g_object_new(GTK_TYPE_STACK_SWITCHER, "stack", app->pages, "margin-start", 8,
                                                "margin-end", 8, "margin-top", 6, "margin-bottom", 6, NULL));
    gtk_box_append(GTK_BOX(panel), app->pages);
    return panel;
}

bool view_is_on_page(const view_app *app, const char *name)
{
    return adw_flap_get_reveal_flap(ADW_FLAP(app->flap)) &&
           g_strcmp0(gtk_stack_get_visible_child_name(GTK_STACK(app->pages)), name) == 0;
}

static void turn_page(view_app *app)
{
    app->ui.wants_thumbnails = view_is_on_page(app, "goals");
    view_show(app);
}

void view_window_create(view_app *app)
{
    g_autoptr(GtkCssProvider) css = gtk_css_provider_new();
    gtk_css_provider_load_from_data(css, style, -1);
    gtk_style_context_add_provider_for_display(gdk_display_get_default(), GTK_STYLE_PROVIDER(css),
                                               GTK_STYLE_PROVIDER_PRIORITY_APPLICATION);
    const cli_numbers size = app->plan->request->resolution;
    GtkWidget *column = view_column(0), *stage = view_column(0), *overlay = gtk_overlay_new();
    app->window = g_object_new(ADW_TYPE_WINDOW, "title", "Firefly", "content", column, "default-width",
                               size.is_given ? (int)size.values.x : 1260, "default-height",
                               size.is_given ? (int)size.values.y : 800, NULL);
    app->viewport = view_viewport_create(app);
    app->status = g_object_new(GTK_TYPE_LABEL, "halign", GTK_ALIGN_END, "valign", GTK_ALIGN_START, "margin-top", 10,
                               "margin-end", 10, "can-target", false, NULL);
    gtk_widget_add_css_class(app->status, "status");
    gtk_overlay_set_child(GTK_OVERLAY(overlay), app->viewport);
    gtk_overlay_add_overlay(GTK_OVERLAY(overlay), app->status);
    app->toasts = g_object_new(ADW_TYPE_TOAST_OVERLAY, "child", overlay, NULL);
    gtk_box_append(GTK_BOX(stage), app->toasts);
    gtk_box_append(GTK_BOX(stage), controls_of(app));
    app->flap = g_object_new(ADW_TYPE_FLAP, "content", stage, "flap", panel_of(app), "flap-position", GTK_PACK_END,
                             "separator", gtk_separator_new(GTK_ORIENTATION_VERTICAL), "swipe-to-open", false,
                             "swipe-to-close", false, NULL);
    app->editor_pane = view_editor_create(app);
    g_object_set(app->editor_pane, "visible", false, "height-request", 290, NULL);
    gtk_box_append(GTK_BOX(column), header_of(app));
    gtk_box_append(GTK_BOX(column), g_object_new(GTK_TYPE_PANED, "orientation", GTK_ORIENTATION_VERTICAL, "start-child",
                                                 app->flap, "end-child", app->editor_pane, "resize-end-child", false,
                                                 "shrink-start-child", false, "vexpand", true, NULL));
    view_add_actions(app);
    g_signal_connect_swapped(app->pages, "notify::visible-child", G_CALLBACK(turn_page), app);
    g_signal_connect_swapped(app->flap, "notify::reveal-flap", G_CALLBACK(turn_page), app);
    gtk_widget_grab_focus(app->viewport);
    turn_page(app);
}

/* The options may give a clip by its number. */
static guint clip_place(const view_app *app)
{
    const char *clip = view_options_get(app->ui.design.options, "animation");
    for (guint i = 0; clip && app->model && app->model->clips[i]; i++) {
        if (strcmp(app->model->clips[i], clip) == 0) {
            return i + 1;
        }
    }
    return clip ? (guint)g_ascii_strtoull(clip, NULL, 10) + 1 : 0;
}

void view_window_update(view_app *app)
{
    const view_ui_state *ui = &app->ui;
    const char *focus = view_options_get(ui->design.options, "focus");
    g_autofree char *name = g_filename_display_basename(ui->model ? ui->model : "Firefly");
    g_autofree char *subtitle =
                        g_strconcat(ui->is_stage ? "stage" : ui->design.name, focus ? ", on " : "", focus, NULL),
                    *valid = g_utf8_make_valid(subtitle, -1);
    g_object_set(app->title, "title", name, "subtitle", valid, NULL);
    gtk_button_set_icon_name(GTK_BUTTON(app->play),
                             ui->is_playing ? "media-playback-pause-symbolic" : "media-playback-start-symbolic");
    GtkWidget *const toggles[] = {app->motion, app->lock, app->split, app->final_toggle, app->edit};
    const bool states[] = {ui->design.moves, ui->design.is_locked, ui->is_split, app->wants_final,
                           gtk_widget_get_visible(app->editor_pane)};
    for (size_t i = 0; i < G_N_ELEMENTS(toggles); i++) {
        gtk_toggle_button_set_active(GTK_TOGGLE_BUTTON(toggles[i]), states[i]);
        gtk_widget_set_sensitive(toggles[i], !ui->is_stage || toggles[i] == app->split);
    }
    gtk_widget_set_sensitive(app->motion, !ui->is_stage && !ui->design.stands_still);
    gtk_widget_set_sensitive(app->undo, app->past->len > 0);
    gtk_widget_set_sensitive(app->redo, app->future->len > 0);
    gtk_drop_down_set_selected(GTK_DROP_DOWN(app->clips), clip_place(app));
    gtk_widget_set_sensitive(app->tail, ui->design.moves && !ui->is_stage);
    gtk_range_set_value(GTK_RANGE(app->tail), ui->tail);
    gtk_widget_queue_draw(app->viewport);
}

void view_window_show_status(view_app *app)
{
    const bool is_rendering = view_final_state_of(app) == VIEW_RENDERING;
    gtk_label_set_text(GTK_LABEL(app->status), app->is_loading ? "Reading the model…" : "Drawing the final picture…");
    gtk_widget_set_visible(app->status, app->is_loading || is_rendering);
}

void view_window_list_clips(view_app *app)
{
    char **clips = app->model->clips;
    g_autoptr(GtkStringList) list = gtk_string_list_new((const char *const[]){"No clip", NULL});
    for (guint i = 0; clips[i]; i++) {
        gtk_string_list_append(list, clips[i]);
    }
    app->is_showing = true;
    gtk_drop_down_set_model(GTK_DROP_DOWN(app->clips), G_LIST_MODEL(list));
    app->is_showing = false;
    gtk_widget_set_visible(app->clips, clips[0] != NULL);
    gtk_widget_set_visible(gtk_widget_get_parent(app->timeline), clips[0] || app->ui.is_stage);
}

void view_window_show_time(view_app *app)
{
    g_autofree char *text = g_strdup_printf("%.1f s", app->frame.seconds);
    gtk_widget_set_sensitive(app->timeline, app->frame.duration > 0);
    gtk_range_set_range(GTK_RANGE(app->timeline), 0, MAX(app->frame.duration, 1e-3));
    gtk_range_set_value(GTK_RANGE(app->timeline), app->frame.seconds);
    gtk_label_set_text(GTK_LABEL(app->clock), text);
}
