#include "viewer/controls.h"

#include "cli/effects.h"
#include "cli/parse.h"

enum { LABEL_WIDTH = 104 };

const char *view_control_get(const view_control *control)
{
    const view_control_info *info = control->info;
    return info->get ? info->get(control->app, info->option)
                     : view_options_get(control->app->ui.design.options, info->option);
}

static void apply(const view_control *control, const char *value)
{
    const view_control_info *info = control->info;
    if (info->set) {
        info->set(control->app, info->option, value);
    } else {
        view_set_options(control->app, view_options_set(control->app->ui.design.options, info->option, value));
    }
}

/* Keys then go to the viewport again. */
void view_control_set(const view_control *control, const char *value)
{
    apply(control, value ? g_intern_string(value) : NULL);
    if (control->info->kind != VIEW_SWITCH) {
        gtk_widget_grab_focus(control->app->viewport);
    }
    view_commit(control->app);
}

static void flip(view_control *control)
{
    if (!control->app->is_showing) {
        const char *on = control->info->on ? control->info->on : "";
        view_control_set(control, gtk_switch_get_active(GTK_SWITCH(control->widget)) ? on : NULL);
    }
}

static view_range range_of(const view_control *control)
{
    return control->info->find_range ? control->info->find_range(control->app) : control->info->range;
}

/* A hundredth of the range or less, as a power of ten. */
static double step_of(view_range range)
{
    return pow(10, floor(log10(MAX(range.high - range.low, 1e-30) / 90)));
}

static const char *print_number(double value, view_range range)
{
    return view_format("%.12g", round(value / step_of(range)) * step_of(range) + 0.0);
}

/* A fixed range's usual value needs no option. */
static void slide(view_control *control)
{
    if (!control->app->is_showing) {
        const view_range range = range_of(control);
        const char *value = print_number(gtk_range_get_value(GTK_RANGE(control->widget)), range);
        apply(control, !control->info->find_range && value == print_number(range.usual, range) ? NULL : value);
        view_commit_soon(control->app);
    }
}

static void type_number(view_control *control)
{
    g_autofree char *text = g_strstrip(g_strdup(gtk_editable_get_text(GTK_EDITABLE(control->text))));
    if (*text && !cli_parse_numbers(text, 1, &(double){0})) {
        view_notify(control->app, view_format("\"%s\" is not a number", text));
    } else {
        view_control_set(control, *text ? text : NULL);
    }
}

/* Or it would catch the wheel as the page scrolls past the pointer. */
static void ignore_wheel(GtkWidget *slider)
{
    g_autoptr(GListModel) controllers = gtk_widget_observe_controllers(slider);
    for (guint i = 0; i < g_list_model_get_n_items(controllers); i++) {
        g_autoptr(GObject) controller = g_list_model_get_item(controllers, i);
        if (GTK_IS_EVENT_CONTROLLER_SCROLL(controller)) {
            gtk_event_controller_set_propagation_phase(GTK_EVENT_CONTROLLER(controller), GTK_PHASE_NONE);
        }
    }
}

static void create_slider(view_control *control)
{
    control->widget = g_object_new(GTK_TYPE_SCALE, "hexpand", true, "has-origin", false, "focus-on-click", false, NULL);
    control->text = g_object_new(GTK_TYPE_ENTRY, "width-chars", 5, "max-width-chars", 5, "xalign", 1.0, "valign",
                                 GTK_ALIGN_CENTER, NULL);
    ignore_wheel(control->widget);
    g_signal_connect_swapped(control->widget, "value-changed", G_CALLBACK(slide), control);
    g_signal_connect_swapped(control->text, "activate", G_CALLBACK(type_number), control);
}

/* With no value, the entry is empty, and shows the usual one in grey. */
static void show_slider(const view_control *control, const char *value)
{
    const view_range range = range_of(control);
    GtkRange *slider = GTK_RANGE(control->widget);
    double number = range.usual;
    if (value && !cli_parse_numbers(value, 1, &number)) {
        number = range.usual, value = NULL;
    }
    gtk_range_set_range(slider, range.low, MAX(range.high, range.low + 1e-30));
    gtk_range_set_increments(slider, step_of(range), 10 * step_of(range));
    if (fabs(gtk_range_get_value(slider) - number) > 0.6 * step_of(range)) {
        gtk_range_set_value(slider, number);
    }
    gtk_entry_set_placeholder_text(GTK_ENTRY(control->text), print_number(range.usual, range));
    if (!(gtk_widget_get_state_flags(control->text) & GTK_STATE_FLAG_FOCUS_WITHIN) &&
        strcmp(gtk_editable_get_text(GTK_EDITABLE(control->text)), value ? value : "") != 0) {
        gtk_editable_set_text(GTK_EDITABLE(control->text), value ? value : "");
    }
}

/* GTK would first show the press, and what is typed meanwhile would go to the viewport. */
static gboolean activate_at_once(GtkWidget *widget)
{
    if (GTK_IS_SWITCH(widget)) {
        gtk_switch_set_active(GTK_SWITCH(widget), !gtk_switch_get_active(GTK_SWITCH(widget)));
    } else if (GTK_IS_MENU_BUTTON(widget)) {
        gtk_menu_button_popup(GTK_MENU_BUTTON(widget));
    }
    return true;
}

static void add_row(view_app *app, GtkWidget *group, const view_control_info *info)
{
    view_control *control = g_new(view_control, 1);
    *control = (view_control){app, info, group, .row = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 4)};
    g_ptr_array_add(app->controls, control);
    if (info->kind == VIEW_SWITCH) {
        control->widget = g_object_new(GTK_TYPE_SWITCH, "hexpand", true, "halign", GTK_ALIGN_END, "valign",
                                       GTK_ALIGN_CENTER, "focus-on-click", false, NULL);
        g_signal_connect_swapped(control->widget, "notify::active", G_CALLBACK(flip), control);
    } else {
        (info->kind == VIEW_SLIDER ? create_slider : view_picker_create)(control);
    }
    g_signal_connect(control->widget, "mnemonic-activate", G_CALLBACK(activate_at_once), NULL);
    const cli_option *option = info->tip ? NULL : view_option_named(info->option);
    gtk_widget_set_tooltip_text(control->row, option ? view_format("--%s: %s", option->name, option->help) : info->tip);
    gtk_widget_add_css_class(control->row, "control");
    gtk_box_append(GTK_BOX(control->row),
                   g_object_new(GTK_TYPE_LABEL, "label", info->label, "use-underline", true, "xalign", 0.0,
                                "width-request", LABEL_WIDTH, "mnemonic-widget",
                                info->kind == VIEW_SLIDER ? control->text : control->widget, NULL));
    gtk_box_append(GTK_BOX(control->row), control->widget);
    if (info->kind == VIEW_SLIDER) {
        gtk_box_append(GTK_BOX(control->row), control->text);
    }
    gtk_box_append(GTK_BOX(group), control->row);
}

GtkWidget *view_add_controls(view_app *app, GtkWidget *page, const char *title, const view_control_info *rows)
{
    GtkWidget *group = g_object_new(GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, "spacing", 2, "visible",
                                    false, NULL),
              *heading = view_heading(title);
    gtk_box_append(GTK_BOX(group), heading);
    for (; rows->label; rows++) {
        add_row(app, group, rows);
    }
    gtk_box_append(GTK_BOX(page), group);
    return heading;
}

bool view_model_uses(const view_app *app, const char *option)
{
    for (int bit = -1; (bit = g_bit_nth_lsf(app->model->unused, bit)) >= 0;) {
        if (strcmp(cli_model_option_name(bit), option) == 0) {
            return false;
        }
    }
    return true;
}

static bool applies(const view_control *control)
{
    const view_app *app = control->app;
    const view_control_info *info = control->info;
    if (!app->model || app->model->is_stage) {
        return app->model && !info->applies && view_option_named(info->option)->commands & 1u << CLI_STAGE;
    }
    return info->applies ? info->applies(app) : view_model_uses(app, info->option);
}

static void show_control(const view_control *control)
{
    const char *value = view_control_get(control);
    gtk_widget_set_sensitive(control->row, !control->info->is_free || control->info->is_free(control->app));
    if (control->info->kind == VIEW_SWITCH) {
        const bool is_on = value && (!control->info->on || strcmp(value, control->info->on) == 0);
        if (gtk_switch_get_active(GTK_SWITCH(control->widget)) !=
            is_on) { /* or a click that is still sliding is lost */
            gtk_switch_set_active(GTK_SWITCH(control->widget), is_on);
        }
    } else {
        (control->info->kind == VIEW_SLIDER ? show_slider : view_picker_show)(control, value);
    }
}

void view_controls_update(view_app *app)
{
    bool has_rows = false;
    for (guint i = 0; i < app->controls->len; i++) {
        const view_control *control = app->controls->pdata[i];
        const bool is_shown = applies(control);
        gtk_widget_set_visible(control->row, is_shown);
        if (is_shown) {
            show_control(control);
        }
        has_rows |= is_shown;
        if (i + 1 == app->controls->len || ((view_control *)app->controls->pdata[i + 1])->group != control->group) {
            gtk_widget_set_visible(control->group, has_rows);
            has_rows = false;
        }
    }
}
