/* A button that shows an option's value, and opens its choices: a list, a palette, a file, or a place to type. */
#include "viewer/controls.h"

/* Okabe and Ito's, which colour-blind readers can tell apart; paler ones; and greys. */
static const char *const palette[] = {"#e69f00", "#56b4e9", "#009e73", "#f0e442", "#0072b2",
                                      "#d55e00", "#cc79a7", "#f3d19c", "#b5dcf2", "#9fd6c2",
                                      "#efe6d2", "#9db8d9", "#eab08f", "#d9c3e6", "white",
                                      "#e0e0e0", "#b8b8b8", "#808080", "#4a4a4a", FLY_DEFAULT_BACKGROUND,
                                      "black"};

enum { PALETTE_COLUMNS = 7, SWATCH_SIDE = 16 };

static void draw_swatch(GtkDrawingArea *area, cairo_t *canvas, int width, int height, void *context)
{
    (void)area;
    const fly_vec3 *color = context;
    if (color->x >= 0.0f) {
        cairo_arc(canvas, width / 2.0, height / 2.0, MIN(width, height) / 2.0 - 0.5, 0, 2 * G_PI);
        cairo_set_source_rgb(canvas, pow(color->x, 1 / 2.2), pow(color->y, 1 / 2.2), pow(color->z, 1 / 2.2));
        cairo_fill_preserve(canvas);
        cairo_set_source_rgba(canvas, 0.5, 0.5, 0.5, 0.7);
        cairo_set_line_width(canvas, 1);
        cairo_stroke(canvas);
    }
}

GtkWidget *view_swatch_create(void)
{
    GtkWidget *swatch = g_object_new(GTK_TYPE_DRAWING_AREA, "content-width", SWATCH_SIDE, "content-height", SWATCH_SIDE,
                                     "valign", GTK_ALIGN_CENTER, NULL);
    fly_vec3 *color = g_new(fly_vec3, 1);
    *color = fly_splat(-1.0f);
    g_object_set_data(G_OBJECT(swatch), "color", color);
    gtk_drawing_area_set_draw_func(GTK_DRAWING_AREA(swatch), draw_swatch, color, g_free);
    return swatch;
}

void view_swatch_set(GtkWidget *swatch, const fly_vec3 *color)
{
    fly_vec3 *shown = g_object_get_data(G_OBJECT(swatch), "color");
    const fly_vec3 wanted = color ? *color : fly_splat(-1.0f);
    if (fly_distance(*shown, wanted) > 0.0f) {
        *shown = wanted;
        gtk_widget_queue_draw(swatch);
    }
}

static void close_picker(const view_control *control)
{
    gtk_menu_button_popdown(GTK_MENU_BUTTON(control->widget));
}

static char **split_choices(const view_control *control)
{
    const char *value = view_control_get(control);
    return g_strsplit(value ? value : "", ",", -1);
}

static void include(const view_control *control, const char *choice, bool is_in)
{
    g_auto(GStrv) chosen = split_choices(control);
    g_autoptr(GString) list = g_string_new(NULL);
    for (char **each = chosen; *each; each++) {
        if (strcmp(*each, choice) != 0) {
            g_string_append_printf(list, ",%s", *each);
        }
    }
    g_string_append_printf(list, "%s%s", is_in ? "," : "", is_in ? choice : "");
    view_control_set(control, list->len > 0 ? list->str + 1 : NULL);
}

static const char *value_of(void *widget)
{
    return g_object_get_data(widget, "value");
}

static void choose(GtkWidget *button, view_control *control)
{
    close_picker(control);
    view_control_set(control, value_of(button));
}

static void toggle(GtkWidget *button, view_control *control)
{
    g_auto(GStrv) chosen = split_choices(control);
    close_picker(control);
    include(control, value_of(button), !g_strv_contains((const char *const *)chosen, value_of(button)));
}

static void type(GtkEditable *entry, view_control *control)
{
    g_autofree char *text = g_strstrip(g_strdup(gtk_editable_get_text(entry)));
    close_picker(control);
    if (*text && control->info->kind == VIEW_CHOICES) {
        include(control, text, true);
    } else if (control->info->kind != VIEW_CHOICES) {
        view_control_set(control, *text ? text : NULL);
    }
    gtk_widget_grab_focus(control->app->viewport);
}

static void on_color_chosen(GtkColorChooser *dialog, int response, view_control *control)
{
    GdkRGBA color;
    gtk_color_chooser_get_rgba(dialog, &color);
    gtk_window_destroy(GTK_WINDOW(dialog));
    if (response == GTK_RESPONSE_OK) {
        view_control_set(control, view_format("#%02lx%02lx%02lx", lroundf(255 * color.red), lroundf(255 * color.green),
                                              lroundf(255 * color.blue)));
    }
}

static void mix_color(view_control *control)
{
    GtkWidget *dialog = gtk_color_chooser_dialog_new("Colour", GTK_WINDOW(control->app->window));
    GdkRGBA color;
    if (view_control_get(control) && gdk_rgba_parse(&color, view_control_get(control))) {
        gtk_color_chooser_set_rgba(GTK_COLOR_CHOOSER(dialog), &color);
    }
    g_object_set(dialog, "use-alpha", false, "show-editor", true, "modal", true, NULL);
    g_signal_connect(dialog, "response", G_CALLBACK(on_color_chosen), control);
    close_picker(control);
    gtk_window_present(GTK_WINDOW(dialog));
}

static void on_file_chosen(view_app *app, const char *path)
{
    view_control_set(g_object_get_data(G_OBJECT(app->window), "asking control"), path);
}

static void choose_file(view_control *control)
{
    close_picker(control);
    g_object_set_data(G_OBJECT(control->app->window), "asking control", control);
    view_choose_file(control->app, "Choose a file", NULL, on_file_chosen);
}

static GtkWidget *add_item(GtkWidget *list, const char *text, bool is_chosen)
{
    GtkWidget *line = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 6),
              *button = g_object_new(GTK_TYPE_BUTTON, "child", line, "css-classes",
                                     (const char *[]){"flat", "choice", NULL}, NULL);
    gtk_box_append(GTK_BOX(line), g_object_new(GTK_TYPE_LABEL, "label", text, "xalign", 0.0, "hexpand", true,
                                               "ellipsize", PANGO_ELLIPSIZE_END, "max-width-chars", 28, NULL));
    if (is_chosen) {
        gtk_box_append(GTK_BOX(line), gtk_image_new_from_icon_name("object-select-symbolic"));
    }
    gtk_box_append(GTK_BOX(list), button);
    return button;
}

static void offer(GtkWidget *widget, const char *signal, GCallback then, view_control *control, const char *value)
{
    g_object_set_data(G_OBJECT(widget), "value", (void *)g_intern_string(value));
    g_signal_connect(widget, signal, then, control);
}

static GtkWidget *palette_of(view_control *control)
{
    GtkWidget *grid =
        g_object_new(GTK_TYPE_GRID, "column-homogeneous", true, "margin-top", 4, "margin-bottom", 4, NULL);
    for (int i = 0; i < (int)G_N_ELEMENTS(palette); i++) {
        GtkWidget *swatch = view_swatch_create(),
                  *button = g_object_new(GTK_TYPE_BUTTON, "child", swatch, "tooltip-text", palette[i], "css-classes",
                                         (const char *[]){"flat", "swatch", NULL}, NULL);
        fly_vec3 color;
        fly_color_parse(palette[i], &color, NULL);
        view_swatch_set(swatch, &color);
        gtk_widget_set_size_request(swatch, 22, 22);
        offer(button, "clicked", G_CALLBACK(choose), control, palette[i]);
        gtk_grid_attach(GTK_GRID(grid), button, i % PALETTE_COLUMNS, i / PALETTE_COLUMNS, 1, 1);
    }
    return grid;
}

/* Those that were typed are listed too, so that they can be taken out. */
static void add_checks(GtkWidget *list, view_control *control, const char *const *choices)
{
    g_auto(GStrv) chosen = split_choices(control);
    for (int pass = 0; pass < 2; pass++) {
        for (const char *const *name = pass == 0 ? choices : (const char *const *)chosen; *name; name++) {
            if (pass == 0 || !g_strv_contains(choices, *name)) {
                offer(add_item(list, *name, g_strv_contains((const char *const *)chosen, *name)), "clicked",
                      G_CALLBACK(toggle), control, *name);
            }
        }
    }
}

static void fill(GtkMenuButton *button, void *context)
{
    view_control *control = context;
    const view_control_info *info = control->info;
    const char *value = view_control_get(control);
    const char *const *choices = info->list ? info->list(control->app) : info->choices;
    GtkWidget *list = view_column(0);
    choices = choices ? choices : (const char *const[]){NULL};
    if (info->hint) {
        GtkWidget *entry = g_object_new(GTK_TYPE_ENTRY, "placeholder-text", info->hint, "text",
                                        value && info->kind != VIEW_CHOICES ? value : "", "margin-bottom", 4, NULL);
        g_signal_connect(entry, "activate", G_CALLBACK(type), control);
        gtk_box_append(GTK_BOX(list), entry);
    }
    offer(add_item(list, info->usual, !value), "clicked", G_CALLBACK(choose), control, NULL);
    if (info->kind == VIEW_COLOR) {
        gtk_box_append(GTK_BOX(list), palette_of(control));
        g_signal_connect_swapped(add_item(list, "Another colour…", false), "clicked", G_CALLBACK(mix_color), control);
    } else if (info->kind == VIEW_FILE) {
        g_signal_connect_swapped(add_item(list, "Choose a file…", false), "clicked", G_CALLBACK(choose_file), control);
    } else if (info->kind == VIEW_CHOICES) {
        add_checks(list, control, choices);
    }
    for (const char *const *name = choices; *name && info->kind != VIEW_CHOICES; name++) {
        offer(add_item(list, info->kind == VIEW_COLOR ? view_format("By %s", *name) : *name,
                       g_strcmp0(*name, value) == 0),
              "clicked", G_CALLBACK(choose), control, *name);
    }
    GtkWidget *scrolled = g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", list, "hscrollbar-policy", GTK_POLICY_NEVER,
                                       "propagate-natural-height", true, "propagate-natural-width", true,
                                       "max-content-height", 440, "width-request", 160, NULL);
    gtk_menu_button_set_popover(button, g_object_new(GTK_TYPE_POPOVER, "child", scrolled, "has-arrow", false, NULL));
}

void view_picker_create(view_control *control)
{
    GtkWidget *line = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 6);
    control->swatch = view_swatch_create();
    control->text = g_object_new(GTK_TYPE_LABEL, "xalign", 0.0, "hexpand", true, "ellipsize", PANGO_ELLIPSIZE_END,
                                 "max-width-chars", 1, NULL);
    gtk_box_append(GTK_BOX(line), control->swatch);
    gtk_box_append(GTK_BOX(line), control->text);
    gtk_box_append(GTK_BOX(line), gtk_image_new_from_icon_name("pan-down-symbolic"));
    control->widget =
        g_object_new(GTK_TYPE_MENU_BUTTON, "child", line, "hexpand", true, "valign", GTK_ALIGN_CENTER, NULL);
    gtk_widget_set_halign(gtk_widget_get_parent(line), GTK_ALIGN_FILL); /* the button would centre it */
    gtk_menu_button_set_create_popup_func(GTK_MENU_BUTTON(control->widget), fill, control, NULL);
}

void view_picker_show(const view_control *control, const char *value)
{
    const view_control_kind kind = control->info->kind;
    fly_vec3 color;
    const bool is_color = value && kind == VIEW_COLOR && fly_color_parse(value, &color, NULL) == FLY_OK;
    g_autofree char *text = !value              ? g_strdup(control->info->usual)
                            : kind == VIEW_FILE ? g_filename_display_basename(value)
                                                : g_utf8_make_valid(value, -1);
    g_autoptr(GString) spaced = g_string_new(text);
    g_string_replace(spaced, ",", kind == VIEW_CHOICES ? ", " : ",", 0);
    if (strcmp(gtk_label_get_text(GTK_LABEL(control->text)), spaced->str) != 0) {
        gtk_label_set_text(GTK_LABEL(control->text), spaced->str);
    }
    gtk_widget_set_opacity(control->text, value ? 1 : 0.65);
    gtk_widget_set_visible(control->swatch, is_color);
    view_swatch_set(control->swatch, is_color ? &color : NULL);
}
