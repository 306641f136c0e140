/* The page of the picture: its backdrop, what is drawn over it, its camera and its size; and all options, as text. */
#include "viewer/controls.h"

static bool has(const view_app *app, const char *names)
{
    return view_options_next(app->ui.design.options, names) != NULL;
}

static bool always(const view_app *app)
{
    (void)app;
    return true;
}

static bool knows_unit(const view_app *app)
{
    return view_model_uses(app, "scale-bar");
}

/* A scan that states none is taken to be in millimetres, and a length overrules any file. */
static bool needs_unit(const view_app *app)
{
    return !knows_unit(app) || has(app, "units") || (has(app, "scale-bar") && view_model_uses(app, "iso"));
}

static const view_control_info picture[] = {
    {VIEW_COLOR, "_Background", .option = "background-color", "Default", "#rrggbb or a name"},
    {VIEW_SWITCH, "_Transparent", .option = "no-background"},
    {VIEW_CHOICE, "_Floor", .option = "floor", "As the goal says",
     .choices = (const char *const[]){"shadow", "none", NULL}},
    {VIEW_SWITCH, "_Outline", .option = "outline"},
    {VIEW_SWITCH, "_Depth cue", .option = "depth-cue"},
    {VIEW_SWITCH, "_Legend", .option = "legend"},
    {VIEW_CHOICE, "_Units", .option = "units", "Not stated", "such as 0.25mm",
     .choices = (const char *const[]){"m", "cm", "mm", "um", "nm", "in", NULL}, .applies = needs_unit},
    {VIEW_SWITCH, "_Scale bar", .option = "scale-bar", .applies = always, .is_free = knows_unit},
    {0}};

static const char *get_views(const view_app *app, const char *option)
{
    const char *list = NULL;
    VIEW_FOR_OPTIONS (item, app->ui.design.options, option) {
        list = list ? view_format("%s,%s", list, item->value) : item->value;
    }
    return list;
}

/* Beside a named view, a direction says which side is the front. Without one, it is only where the camera was. */
static void set_views(view_app *app, const char *option, const char *value)
{
    view_options options = app->ui.design.options;
    if (!has(app, option)) {
        options = value ? view_options_without(options, VIEW_CAMERA_OPTIONS) : options;
    } else if (!value) {
        options = view_options_aim(options, app->frame.placement);
    }
    view_set_options(app, view_options_set(options, option, value));
}

static const char *const *list_views(const view_app *app)
{
    return app->model->contents->views;
}

/* All but the last, which is "all". */
static const char *const *list_single_views(const view_app *app)
{
    static const char *names[FLY_MOST_VIEWS + 1];
    memcpy((void *)names, (const void *)list_views(app), FLY_MOST_VIEWS * sizeof *names);
    return names;
}

static bool can_be_plate(const view_app *app)
{
    return has(app, "view") && !view_options_hold(app->ui.design.options, "view", "all");
}

static const char *get_first_view(const view_app *app, const char *option)
{
    const char *list = get_views(app, option);
    return list ? view_format("%.*s", (int)strcspn(list, ","), list) : NULL;
}

static const char *get_further_views(const view_app *app, const char *option)
{
    const char *comma = strchr(get_views(app, option), ',');
    return comma ? comma + 1 : NULL;
}

static void set_further_views(view_app *app, const char *option, const char *value)
{
    const char *first = get_first_view(app, option);
    set_views(app, option, value ? view_format("%s,%s", first, value) : first);
}

static bool may_have_perspective(const view_app *app)
{
    return !has(app, "view same-scale") && !(has(app, "scale-bar") && knows_unit(app));
}

static const char *get_orthographic(const view_app *app, const char *option)
{
    return may_have_perspective(app) ? view_options_get(app->ui.design.options, option) : "";
}

static const view_control_info camera[] = {
    {VIEW_CHOICE, "_View", .option = "view", "Free", .get = get_first_view, .set = set_views, .list = list_views},
    {VIEW_CHOICES, "Besid_e it", .option = "view", "Nothing", .tip = "More views, which make a plate at one scale",
     .applies = can_be_plate, .get = get_further_views, .set = set_further_views, .list = list_single_views},
    {VIEW_SWITCH, "Ort_hographic", .option = "camera-orthographic", .is_free = may_have_perspective,
     .get = get_orthographic},
    {VIEW_SLIDER, "_Roll", .option = "camera-roll-angle", .range = {-180, 180, 0}},
    {0}};

static const char *const *list_tones(const view_app *app)
{
    (void)app;
    return fly_tone_names;
}

static bool searches(const view_app *app)
{
    return app->ui.design.source != VIEW_RIG;
}

static bool can_keep_lights(const view_app *app)
{
    return searches(app) && app->model->has_lights;
}

static const view_control_info light[] = {
    {VIEW_SLIDER, "E_xposure", .option = "exposure", .range = {-4, 4, 0}},
    {VIEW_CHOICE, "Tone _curve", .option = "tone", "Automatic", .list = list_tones},
    {VIEW_FILE, "E_nvironment", .option = "environment", "None", .applies = searches},
    {VIEW_SWITCH, "File's l_ights", .option = "scene-lights", .on = "keep", .applies = can_keep_lights},
    {0}};

/* The last two are a journal's column and page, 90 and 180 mm wide, at 300 dpi. */
static const char *const sizes[] = {"1280x960", "1920x1080", "2000x2000", "1063x797", "2126x1595", NULL};

static const view_control_info size[] = {
    {VIEW_CHOICE, "Si_ze", .option = "resolution", "As the window", "WIDTHxHEIGHT", "In pixels", .choices = sizes},
    {VIEW_CHOICE, "D_PI", .option = "dpi", "For a screen", "a number",
     .choices = (const char *const[]){"150", "300", "600", NULL}},
    {0}};

typedef struct page {
    view_app *app;
    GtkWidget *measure, *text, *buttons;
    view_options shown;
} page;

static GtkTextBuffer *buffer_of(const page *tab)
{
    return gtk_text_view_get_buffer(GTK_TEXT_VIEW(tab->text));
}

static void show_options(page *tab)
{
    g_autofree char *line = view_options_print(tab->shown = tab->app->ui.design.options, "\n");
    gtk_text_buffer_set_text(buffer_of(tab), line, -1);
}

static bool take_options(const page *tab)
{
    g_autofree char *line = NULL;
    g_object_get(buffer_of(tab), "text", &line, NULL);
    view_options options = NULL;
    fly_error error;
    if (view_options_parse(g_strdelimit(line, "\n", ' '), &options, &error) != FLY_OK) {
        view_notify(tab->app, error.message);
        return false;
    }
    const view_option *foreign = view_options_next(options, VIEW_STATE_OPTIONS);
    if (foreign) {
        view_notify(tab->app,
                    view_format("--%s is not set here: the goal, the pins and the mask have controls of their own",
                                foreign->name));
    }
    return !foreign && view_set_options(tab->app, options);
}

/* Enter takes the text, and Escape drops it. A mistake stays there to be mended. */
static gboolean press(page *tab, guint key)
{
    const bool is_enter = key == GDK_KEY_Return || key == GDK_KEY_KP_Enter;
    if (key == GDK_KEY_Escape || (is_enter && take_options(tab))) {
        gtk_widget_grab_focus(tab->app->viewport);
        show_options(tab);
        view_commit(tab->app);
    }
    return is_enter || key == GDK_KEY_Escape;
}

GtkWidget *view_figure_create(view_app *app)
{
    page *tab = g_new(page, 1);
    *tab = (page){
        app, view_remark(),
        g_object_new(GTK_TYPE_TEXT_VIEW, "wrap-mode", GTK_WRAP_WORD_CHAR, "accepts-tab", false, "height-request", 60,
                     "css-classes", (const char *[]){"numbers", "command", NULL}, "tooltip-text",
                     "The options of these pages, as a command line has them. Type others, and press Enter", NULL),
        g_object_new(GTK_TYPE_BOX, "spacing", 6, "homogeneous", true, "css-classes", (const char *[]){"control", NULL},
                     NULL),
        NULL};
    app->figure = view_column(10);
    g_object_set_data_full(G_OBJECT(app->figure), "page", tab, g_free);
    view_add_controls(app, app->figure, "Picture", picture);
    GtkWidget *group = gtk_widget_get_parent(view_add_controls(app, app->figure, "Camera", camera));
    gtk_box_append(GTK_BOX(tab->buttons),
                   view_button(NULL, "Fit", "Fit the subject in the frame, from this side", "view.fit"));
    gtk_box_append(GTK_BOX(tab->buttons),
                   view_button(NULL, "Reset", "The camera as the file was opened", "view.reset"));
    gtk_box_append(GTK_BOX(group), tab->buttons);
    view_add_controls(app, app->figure, "Light", light);
    group = gtk_widget_get_parent(view_add_controls(app, app->figure, "Output", size));
    gtk_box_append(GTK_BOX(group), tab->measure);
    gtk_box_append(GTK_BOX(app->figure), view_heading("Options"));
    gtk_box_append(GTK_BOX(app->figure), tab->text);
    GtkEventController *keys = gtk_event_controller_key_new();
    gtk_event_controller_set_propagation_phase(keys, GTK_PHASE_CAPTURE);
    g_signal_connect_swapped(keys, "key-pressed", G_CALLBACK(press), tab);
    gtk_widget_add_controller(tab->text, keys);
    return app->figure;
}

void view_figure_update(view_app *app)
{
    page *tab = g_object_get_data(G_OBJECT(app->figure), "page");
    const view_ui_state *ui = &app->ui;
    const double dpi = view_options_number(ui->design.options, "dpi", 0);
    g_autofree char *measure = g_strdup_printf("It prints %.0f × %.0f mm", 25.4 * ui->figure_width / MAX(dpi, 1),
                                               25.4 * ui->figure_height / MAX(dpi, 1));
    gtk_label_set_text(GTK_LABEL(tab->measure), measure);
    gtk_widget_set_visible(tab->measure, dpi > 0);
    if (tab->shown != ui->design.options) {
        show_options(tab);
    }
}

/* What is typed is added at the end. */
void view_figure_edit_options(view_app *app)
{
    page *tab = g_object_get_data(G_OBJECT(app->figure), "page");
    show_options(tab);
    gtk_text_buffer_insert_at_cursor(buffer_of(tab), tab->shown ? "\n" : "", -1);
    gtk_widget_grab_focus(tab->text);
}
