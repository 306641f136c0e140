/* The page of parts: a list in which they are shown, hidden and chosen, over the controls of the chosen one. */
#include "viewer/controls.h"

enum { MOST_ROWS = 200, ROWS_IN_SIGHT = 9, ROW_HEIGHT = 28, INDENT = 10, MOST_INDENTS = 6, LAYOUT_MILLISECONDS = 150 };

#define NAMING_OPTIONS "hide focus color representation opacity"

struct view_parts {
    view_app *app;
    GtkWidget *search, *list, *frame, *heading, *notes;
    GPtrArray *names; /* of the rows, interned */
    unsigned opening; /* of the file that they are of */
    guint scrolling;
};

const fly_part_facts *view_find_part(const view_app *app, const char *name)
{
    const fly_contents *contents = app->model ? app->model->contents : NULL;
    for (size_t i = 0; contents && i < contents->part_count; i++) {
        if (strcmp(contents->parts[i].name, name) == 0) {
            return &contents->parts[i];
        }
    }
    return NULL;
}

static const char *name_of(void *widget)
{
    return g_object_get_data(widget, "part");
}

/* The options are ahead of the model while it is read again. */
static bool is_shown(const view_app *app, const char *name)
{
    const fly_part_facts *part = view_find_part(app, name);
    return !view_options_hold(app->ui.design.options, "hide", name) &&
           (!part || part->is_drawn || view_options_hold(app->model->options, "hide", name));
}

/* Labels may have been chosen by number or by pattern. To bring one back, the others are hidden by name. */
static view_options spell_out_labels(const view_app *app)
{
    const fly_contents *contents = app->model->contents;
    view_options options = view_options_without(app->ui.design.options, "label");
    VIEW_FOR_OPTIONS (item, app->ui.design.options, "hide") {
        options = view_options_include(options, "hide", item->value,
                                       view_find_part(app, item->value) || contents->representations[0]);
    }
    for (const fly_part_facts *part = contents->parts; part < contents->parts + contents->part_count; part++) {
        options = part->kind == FLY_PART_LABEL && !part->is_drawn
                      ? view_options_include(options, "hide", part->name, true)
                      : options;
    }
    return options;
}

static void show_or_hide(GtkCheckButton *check, view_app *app)
{
    if (app->is_showing) {
        return;
    }
    const char *name = name_of(check);
    const fly_part_facts *part = view_find_part(app, name);
    const bool hides = !gtk_check_button_get_active(check);
    view_options options = app->ui.design.options;
    if (!hides && !view_options_hold(options, "hide", name)) {
        if (part->kind == FLY_PART_LABEL) {
            options = spell_out_labels(app);
        } else {
            view_notify(app, "It is in a hidden part, or cut away, or set aside until Keep all is on");
        }
    }
    options = hides ? view_options_include(options, "focus", name, false) : options;
    view_set_options(app, view_options_include(options, "hide", name, hides));
    view_commit(app);
}

static GtkWidget *row_of(view_app *app, const char *name)
{
    static const char *const kinds[] = {
        [FLY_PART_FILE] = "file", [FLY_PART_CHAIN] = "chain", [FLY_PART_LIGAND] = "ligand", [FLY_PART_ATOMS] = NULL};
    const fly_part_facts *part = view_find_part(app, name);
    g_autofree char *valid = g_utf8_make_valid(*name ? name : "Whole model", -1);
    GtkWidget *line = g_object_new(GTK_TYPE_BOX, "spacing", 6, "margin-start",
                                   part ? INDENT * MIN(part->depth, MOST_INDENTS) : 0, NULL),
              *row = g_object_new(GTK_TYPE_LIST_BOX_ROW, "child", line, NULL),
              *check = g_object_new(GTK_TYPE_CHECK_BUTTON, "tooltip-text", "Show or hide", "visible", *name != '\0',
                                    "focus-on-click", false, NULL),
              *kind = view_remark();
    gtk_label_set_text(GTK_LABEL(kind), part && kinds[part->kind] ? kinds[part->kind] : "");
    gtk_label_set_wrap(GTK_LABEL(kind), false);
    g_object_set_data(G_OBJECT(row), "part", (void *)name);
    g_object_set_data(G_OBJECT(check), "part", (void *)name);
    g_signal_connect(check, "toggled", G_CALLBACK(show_or_hide), app);
    gtk_box_append(GTK_BOX(line), check);
    gtk_box_append(GTK_BOX(line), g_object_new(GTK_TYPE_LABEL, "label", valid, "xalign", 0.0, "hexpand", true,
                                               "ellipsize", PANGO_ELLIPSIZE_MIDDLE, "max-width-chars", 1, NULL));
    gtk_box_append(GTK_BOX(line), kind);
    gtk_box_append(GTK_BOX(line), view_swatch_create());
    return row;
}

static void add_name(GPtrArray *names, const char *name)
{
    if (!g_ptr_array_find(names, g_intern_string(name), NULL)) {
        g_ptr_array_add(names, (void *)g_intern_string(name));
    }
}

/* The parts that the search finds, and then whatever else the options name. */
static GPtrArray *list_names(const view_parts *page)
{
    const view_app *app = page->app;
    const fly_contents *contents = app->model->contents;
    g_autofree char *wanted = g_utf8_casefold(gtk_editable_get_text(GTK_EDITABLE(page->search)), -1);
    GPtrArray *names = g_ptr_array_new();
    add_name(names, "");
    for (size_t i = 0; i < contents->part_count && names->len <= MOST_ROWS; i++) {
        g_autofree char *valid = g_utf8_make_valid(contents->parts[i].name, -1), *name = g_utf8_casefold(valid, -1);
        if (strstr(name, wanted)) {
            add_name(names, contents->parts[i].name);
        }
    }
    VIEW_FOR_OPTIONS (item, app->ui.design.options, NAMING_OPTIONS) {
        const bool is_name = strcmp(item->name, "hide") == 0 || strcmp(item->name, "focus") == 0;
        const char *name = is_name ? item->value : view_name_in(item->value);
        add_name(names, view_find_part(app, name) ? "" : name);
    }
    add_name(names, app->part);
    return names;
}

/* A part that is coloured by a value has no one colour. */
static bool find_color(const view_app *app, const char *name, fly_vec3 *color)
{
    const fly_part_facts *part = view_find_part(app, name);
    bool has_color = part && part->has_color;
    *color = has_color ? part->color : fly_splat(0.0f);
    VIEW_FOR_OPTIONS (item, app->ui.design.options, "color") {
        if (view_name_in(item->value) == name ||
            (!*view_name_in(item->value) && part && part->kind != FLY_PART_LIGAND)) {
            has_color = fly_color_parse(view_value_in(item->value), color, NULL) == FLY_OK;
        }
    }
    return has_color;
}

static void fill_list(view_parts *page)
{
    GPtrArray *names = list_names(page);
    GtkListBox *list = GTK_LIST_BOX(page->list);
    guint kept = 0;
    while (page->opening == page->app->model->opening && kept < MIN(names->len, page->names->len) &&
           names->pdata[kept] == page->names->pdata[kept]) {
        kept++;
    }
    for (GtkListBoxRow *row; (row = gtk_list_box_get_row_at_index(list, (int)kept));) {
        gtk_list_box_remove(list, GTK_WIDGET(row));
    }
    for (guint i = kept; i < names->len; i++) {
        gtk_list_box_append(list, row_of(page->app, names->pdata[i]));
    }
    g_ptr_array_unref(page->names);
    page->names = names;
    page->opening = page->app->model->opening;
    gtk_widget_set_size_request(gtk_widget_get_last_child(page->frame), -1,
                                ROW_HEIGHT * (int)MIN(names->len, ROWS_IN_SIGHT));
}

/* Later, once new rows have their places. */
static gboolean scroll_to_chosen(void *context)
{
    view_parts *page = context;
    GtkListBoxRow *row = gtk_list_box_get_selected_row(GTK_LIST_BOX(page->list));
    graphene_rect_t box;
    if (row && gtk_widget_compute_bounds(GTK_WIDGET(row), page->list, &box)) {
        gtk_adjustment_clamp_page(gtk_list_box_get_adjustment(GTK_LIST_BOX(page->list)), box.origin.y,
                                  box.origin.y + box.size.height);
    }
    page->scrolling = 0;
    return G_SOURCE_REMOVE;
}

void view_parts_update(view_app *app)
{
    view_parts *page = app->parts;
    const bool has_model = app->model && app->model->contents;
    gtk_widget_set_visible(page->frame, has_model && (app->model->contents->part_count > 0 || *app->part));
    gtk_label_set_text(GTK_LABEL(page->notes), has_model    ? app->model->notes
                                               : app->model ? "A stage file sets out its own parts."
                                                            : "");
    if (!has_model || !view_is_on_page(app, "parts") || app->is_dragging) {
        return;
    }
    fill_list(page);
    for (guint i = 0; i < page->names->len; i++) {
        GtkListBoxRow *row = gtk_list_box_get_row_at_index(GTK_LIST_BOX(page->list), (int)i);
        GtkWidget *line = gtk_list_box_row_get_child(row);
        fly_vec3 color;
        gtk_check_button_set_active(GTK_CHECK_BUTTON(gtk_widget_get_first_child(line)), is_shown(app, name_of(row)));
        view_swatch_set(gtk_widget_get_last_child(line), find_color(app, name_of(row), &color) ? &color : NULL);
        if (name_of(row) == app->part && !gtk_list_box_row_is_selected(row)) {
            gtk_list_box_select_row(GTK_LIST_BOX(page->list), row);
            g_clear_handle_id(&page->scrolling, g_source_remove);
            page->scrolling = g_timeout_add(LAYOUT_MILLISECONDS, scroll_to_chosen, page);
        }
    }
    const fly_part_facts *part = view_find_part(app, app->part);
    g_autofree char *valid = g_utf8_make_valid(*app->part ? app->part : "Whole model", -1),
                    *title = g_strconcat(part && part->kind == FLY_PART_CHAIN ? "Chain " : "", valid, NULL);
    gtk_label_set_text(GTK_LABEL(page->heading), title);
}

static void choose(view_app *app, GtkListBoxRow *row)
{
    if (row && !app->is_showing) {
        app->part = name_of(row);
        view_show(app);
    }
}

/* A name that is not listed may still select atoms or labels. If it does not, its first use says so. */
static void choose_typed(view_parts *page)
{
    view_app *app = page->app;
    const char *typed = g_intern_string(gtk_editable_get_text(GTK_EDITABLE(page->search)));
    g_autoptr(GPtrArray) found = list_names(page);
    const bool selects = app->model->contents->representations[0] || strpbrk(typed, "*?");
    app->part = view_find_part(app, typed) || selects || found->len < 2 ? typed : found->pdata[1];
    gtk_editable_set_text(GTK_EDITABLE(page->search), "");
    gtk_widget_grab_focus(app->viewport);
    view_show(app);
}

void view_parts_toggle_chosen(view_app *app)
{
    GtkListBoxRow *row = gtk_list_box_get_selected_row(GTK_LIST_BOX(app->parts->list));
    if (row && *name_of(row) && gtk_widget_get_mapped(GTK_WIDGET(row))) {
        GtkCheckButton *check = GTK_CHECK_BUTTON(gtk_widget_get_first_child(gtk_list_box_row_get_child(row)));
        gtk_check_button_set_active(check, !gtk_check_button_get_active(check));
    }
}

void view_parts_search(view_app *app)
{
    gtk_widget_grab_focus(app->parts->search);
}

GtkWidget *view_parts_create(view_app *app)
{
    view_parts *page = app->parts = g_new(view_parts, 1);
    GtkWidget *column = view_column(10);
    *page = (view_parts){app,
                         g_object_new(GTK_TYPE_SEARCH_ENTRY, "placeholder-text", "Find a part", "tooltip-text",
                                      "Enter also takes a selection, such as A:10-20, TYR113 or rib_*", NULL),
                         g_object_new(GTK_TYPE_LIST_BOX, "css-classes", (const char *[]){"parts", NULL},
                                      "selection-mode", GTK_SELECTION_BROWSE, NULL),
                         g_object_new(GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, "spacing", 6, NULL),
                         .notes = view_remark(),
                         .names = g_ptr_array_new()};
    gtk_box_append(GTK_BOX(page->frame), page->search);
    gtk_box_append(GTK_BOX(page->frame), g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", page->list,
                                                      "hscrollbar-policy", GTK_POLICY_NEVER, NULL));
    gtk_box_append(GTK_BOX(column), page->frame);
    page->heading = view_add_part_controls(app, column);
    view_add_model_controls(app, column);
    gtk_box_append(GTK_BOX(column), page->notes);
    g_signal_connect_swapped(page->list, "row-selected", G_CALLBACK(choose), app);
    g_signal_connect_swapped(page->search, "search-changed", G_CALLBACK(view_show), app);
    g_signal_connect_swapped(page->search, "activate", G_CALLBACK(choose_typed), page);
    g_signal_connect_swapped(page->search, "stop-search", G_CALLBACK(gtk_widget_grab_focus), app->viewport);
    return column;
}

void view_parts_destroy(view_parts *parts)
{
    g_clear_handle_id(&parts->scrolling, g_source_remove);
    g_ptr_array_unref(parts->names);
    g_free(parts);
}
