/* What keys, buttons and the menu do. One table gives the actions, the keys and their list. */
#include "viewer/app.h"

static void reset_camera(view_app *app)
{
    view_design *design = &app->ui.design;
    design->options = view_options_without(design->options, VIEW_CAMERA_OPTIONS " camera-roll-angle");
    design->options = view_options_join(design->options, app->home);
    design->placement = (view_placement){0};
}

static void fit_camera(view_app *app)
{
    view_design *design = &app->ui.design;
    design->options = view_options_without(design->options, "camera-zoom-factor camera-focal-point");
    if (app->model && !view_options_get(design->options, "view")) {
        design->options = view_options_aim(design->options, app->frame.placement);
        design->placement = (view_placement){0};
    }
}

static void toggle_final(view_app *app)
{
    app->wants_final = !app->wants_final;
}

static void turn_to(view_app *app, const char *page)
{
    adw_flap_set_reveal_flap(ADW_FLAP(app->flap), true);
    gtk_stack_set_visible_child_name(GTK_STACK(app->pages), page);
}

static void find_part(view_app *app)
{
    turn_to(app, "parts");
    view_parts_search(app);
}

static void edit_options(view_app *app)
{
    turn_to(app, "figure");
    view_figure_edit_options(app);
}

static void play(view_app *app)
{
    app->ui.is_playing = !app->ui.is_playing;
}

static void fly(view_app *app)
{
    app->ui.design.moves = !app->ui.design.moves && !app->ui.design.stands_still;
    app->ui.design.is_locked = false;
}

static void lock(view_app *app)
{
    app->ui.design.is_locked = !app->ui.design.is_locked;
}

static void split(view_app *app)
{
    app->ui.is_split = !app->ui.is_split;
}

static void edit(view_app *app)
{
    gtk_widget_set_visible(app->editor_pane, !gtk_widget_get_visible(app->editor_pane));
}

static void fold(view_app *app)
{
    adw_flap_set_reveal_flap(ADW_FLAP(app->flap), !adw_flap_get_reveal_flap(ADW_FLAP(app->flap)));
}

static void next_goal(view_app *app)
{
    const fly_goal_text *now =
        app->ui.design.source == VIEW_CATALOGUE ? fly_catalogue_find(app->ui.design.name, NULL) : NULL;
    const fly_goal_text *next = now ? fly_catalogue_at((size_t)(now - fly_catalogue_at(0)) + 1) : NULL;
    view_design_set_goal(&app->ui.design, VIEW_CATALOGUE, next ? next : fly_catalogue_at(0));
}

static void shorten_tail(view_app *app)
{
    app->ui.tail = fly_maxf(app->ui.tail - 0.1001f, 0.0f);
}

static void lengthen_tail(view_app *app)
{
    app->ui.tail = fly_minf(app->ui.tail + 0.1f, 1.0f);
}

static void unpin(view_app *app)
{
    memset(app->ui.design.pins, 0, sizeof app->ui.design.pins);
}

static void clear(view_app *app)
{
    if (app->ui.spot.radius == 0.0f) {
        view_set_focus(app, NULL);
    }
    app->ui.spot = (fly_spot){0};
}

static void undo(view_app *app)
{
    view_commit(app);
    view_undo(app, false);
}

static void redo(view_app *app)
{
    view_undo(app, true);
}

static void copy(view_app *app)
{
    g_autofree char *text = view_describe(app);
    gdk_clipboard_set_text(gtk_widget_get_clipboard(app->window), text);
    view_notify(app, "Copied the lights");
}

/* No command draws a split view, or a moment of what is playing, so those are saved as the draft shows them. */
static void save_picture(view_app *app)
{
    g_autofree char *path = view_free_name(app, "png");
    if (view_can_be_final(app)) {
        view_export_to(app, path);
        return;
    }
    g_autofree char *text = g_strconcat(
        app->picture && gdk_texture_save_to_png(app->picture, path) ? "Saved " : "Could not write ", path, NULL);
    view_notify(app, text);
}

static void open_file(view_app *app)
{
    view_choose_file(app, "Open a model, photo, panorama, rig, goal or stage", NULL, view_open);
}

static void quit(view_app *app)
{
    gtk_window_close(GTK_WINDOW(app->window));
}

static void list_keys(view_app *app);

/* With no action, a row only explains. */
static const struct action {
    const char *name, *keys, *help;
    void (*run)(view_app *app);
} actions[] = {
    {NULL, "Left drag", "Orbit, or drag a light to pin it", NULL},
    {NULL, "Middle drag", "Pan; so does Shift with the left", NULL},
    {NULL, "Wheel", "Zoom; so does the right button", NULL},
    {NULL, "Click", "Focus on a part, or on the Parts page choose it; free a pinned light", NULL},
    {NULL, "Hold M", "The soft mask follows the pointer; the wheel sizes it", NULL},
    {"clear", "Escape", "Clear the soft mask, then the focus", clear},
    {"reset", "Return", "Reset the camera", reset_camera},
    {"fit", "Home", "Fit the subject in the frame, from this side", fit_camera},
    {"final", "r", "The final picture at rest, or drafts only", toggle_final},
    {"play", "space", "Play or pause", play},
    {"fly", "f", "A still or a moving light", fly},
    {"lock", "l", "Lock the lights, or follow the camera", lock},
    {"split", "s", "Split the view with LightKit", split},
    {"next", "g", "The next goal", next_goal},
    {"edit", "e", "The goal editor", edit},
    {"unpin", "u", "Unpin all lights", unpin},
    {"shorten", "bracketleft", "A shorter tail", shorten_tail},
    {"lengthen", "bracketright", "A longer tail", lengthen_tail},
    {NULL, "1 to 5", "A page of the side panel", NULL},
    {"find", "<Control>f", "Find a part", find_part},
    {"hide", "Delete", "Hide or show the part that is chosen on the Parts page", view_parts_toggle_chosen},
    {"options", "<Control>l", "Type the figure's options", edit_options},
    {"fold", "F9", "The side panel", fold},
    {"picture", "F12", "Save the picture in the working folder", save_picture},
    {"open", "<Control>o", "Open a file; or drop one on the window", open_file},
    {"export", "<Control>e", "Export", view_export},
    {"copy", "<Control>c", "Copy the lights' numbers", copy},
    {"undo", "<Control>z", "Undo", undo},
    {"redo", "<Control><Shift>z", "Redo", redo},
    {"keys", "h", "This list", list_keys},
    {"quit", "<Control>q", "Quit", quit},
};

static void list_keys(view_app *app)
{
    GtkWidget *grid = g_object_new(GTK_TYPE_GRID, "column-spacing", 18, "row-spacing", 3, "margin-start", 18,
                                   "margin-end", 18, "margin-top", 12, "margin-bottom", 18, NULL);
    for (int i = 0; i < (int)G_N_ELEMENTS(actions); i++) {
        guint key = 0;
        GdkModifierType modifiers;
        g_autofree char *keys = actions[i].run && gtk_accelerator_parse(actions[i].keys, &key, &modifiers)
                                    ? gtk_accelerator_get_label(key, modifiers)
                                    : g_strdup(actions[i].keys);
        GtkWidget *label = g_object_new(GTK_TYPE_LABEL, "label", keys, "xalign", 1.0, NULL);
        gtk_widget_add_css_class(label, "heading");
        gtk_grid_attach(GTK_GRID(grid), label, 0, i, 1, 1);
        gtk_grid_attach(GTK_GRID(grid), g_object_new(GTK_TYPE_LABEL, "label", actions[i].help, "xalign", 0.0, NULL), 1,
                        i, 1, 1);
    }
    GtkWidget *scrolled = g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", grid, "propagate-natural-height", true,
                                       "hscrollbar-policy", GTK_POLICY_NEVER, NULL);
    gtk_window_present(GTK_WINDOW(view_dialog(app, "Keys", scrolled)));
}

static void run(view_app *app, const struct action *action)
{
    action->run(app);
    if (action->run != quit) {
        view_commit(app);
    }
}

static void activate(GAction *action, GVariant *unused, view_app *app)
{
    (void)unused;
    run(app, g_object_get_data(G_OBJECT(action), "row"));
}

/* Keys are taken before any button can, so that Space and Enter mean the same wherever the last click was. */
static gboolean press(view_app *app, guint key, guint code, GdkModifierType held)
{
    (void)code;
    GtkWidget *focus = gtk_root_get_focus(GTK_ROOT(app->window));
    const bool is_navigating = gtk_window_get_focus_visible(GTK_WINDOW(app->window)) && focus &&
                               focus != app->viewport && (key == GDK_KEY_space || key == GDK_KEY_Return);
    if (GTK_IS_EDITABLE(focus) || GTK_IS_TEXT_VIEW(focus) || is_navigating ||
        (focus && gtk_widget_get_ancestor(focus, GTK_TYPE_POPOVER))) {
        return false;
    }
    key = gdk_keyval_to_lower(key);
    if (key == GDK_KEY_m && !(held & GDK_ALT_MASK) && !app->is_spotting && !app->ui.is_stage) {
        app->is_spotting = true;
        view_move_spot(app);
    }
    if (key >= GDK_KEY_1 && key < GDK_KEY_1 + VIEW_PAGE_COUNT && !(held & (GDK_CONTROL_MASK | GDK_ALT_MASK))) {
        turn_to(app, view_page_names[key - GDK_KEY_1][0]);
        return true;
    }
    for (const struct action *action = actions; action < actions + G_N_ELEMENTS(actions); action++) {
        guint bound_key;
        GdkModifierType modifiers;
        if (action->run && gtk_accelerator_parse(action->keys, &bound_key, &modifiers) && bound_key == key &&
            modifiers == (held & (GDK_CONTROL_MASK | GDK_ALT_MASK | (modifiers ? GDK_SHIFT_MASK : 0)))) {
            run(app, action);
            return true;
        }
    }
    return key == GDK_KEY_m && app->is_spotting;
}

static void release(view_app *app, guint key)
{
    if (app->is_spotting && gdk_keyval_to_lower(key) == GDK_KEY_m) {
        app->is_spotting = false;
        view_show(app);
    }
}

static gboolean on_drop(view_app *app, const GValue *value)
{
    GSList *files = gdk_file_list_get_files(g_value_get_boxed(value));
    for (const GSList *item = files; item; item = item->next) {
        if (g_file_peek_path(item->data)) {
            view_open(app, g_file_peek_path(item->data));
        }
    }
    g_slist_free(files);
    return true;
}

void view_add_actions(view_app *app)
{
    g_autoptr(GSimpleActionGroup) group = g_simple_action_group_new();
    for (const struct action *row = actions; row < actions + G_N_ELEMENTS(actions); row++) {
        g_autoptr(GSimpleAction) action = row->run ? g_simple_action_new(row->name, NULL) : NULL;
        if (action) {
            g_object_set_data(G_OBJECT(action), "row", (void *)row);
            g_signal_connect(action, "activate", G_CALLBACK(activate), app);
            g_action_map_add_action(G_ACTION_MAP(group), G_ACTION(action));
        }
    }
    gtk_widget_insert_action_group(app->window, "view", G_ACTION_GROUP(group));
    GtkEventController *keys = gtk_event_controller_key_new();
    GtkDropTarget *target = gtk_drop_target_new(GDK_TYPE_FILE_LIST, GDK_ACTION_COPY);
    gtk_event_controller_set_propagation_phase(keys, GTK_PHASE_CAPTURE);
    g_signal_connect_swapped(keys, "key-pressed", G_CALLBACK(press), app);
    g_signal_connect_swapped(keys, "key-released", G_CALLBACK(release), app);
    g_signal_connect_swapped(target, "drop", G_CALLBACK(on_drop), app);
    gtk_widget_add_controller(app->window, keys);
    gtk_widget_add_controller(app->window, GTK_EVENT_CONTROLLER(target));
}
