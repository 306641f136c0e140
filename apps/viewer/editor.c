/* The goal editor: one formula, as blocks and as text, with a slider for each weight. */
#include "viewer/app.h"
#include "viewer/blocks.h"
#include "viewer/tree.h"

struct view_editor {
    view_app *app;
    view_block_actions actions;
    GtkWidget *blocks, *text, *message, *weights, *number;
    fly_formula *root;
    char *typed;    /* the last text without a mistake that was typed, which may have grown since */
    char *shown;    /* the text that the blocks are of */
    GString *names; /* of the sliders */
    int chosen;     /* which number has a slider, from 1; or 0 */
    guint rebuilding;
};

static view_design *design_of(const view_editor *editor)
{
    return &editor->app->ui.design;
}

static void show_soon(view_editor *editor)
{
    design_of(editor)->is_locked = false;
    view_commit_soon(editor->app);
}

static void list_parameters(const fly_formula *node, GPtrArray *names)
{
    if (node->term == FLY_TERM_PARAMETER &&
        !g_ptr_array_find_with_equal_func(names, node->parameter, g_str_equal, NULL)) {
        g_ptr_array_add(names, (void *)node->parameter);
    }
    for (int i = 0; i < fly_term_describe(node->term)->operand_count; i++) {
        list_parameters(node->operands[i], names);
    }
}

/* A new name becomes a weight of 1. A formula with a mistake leaves the lights as they are. */
static void take_formula(view_editor *editor, const char *text)
{
    g_autofree view_design *trial = g_memdup2(design_of(editor), sizeof *trial);
    fly_error error = {.message = "the formula is too long"};
    fly_goal *bare =
        strlen(text) < VIEW_TEXT_SIZE ? fly_goal_create(&(fly_goal_text){.energy = text}, FLY_MOVING, &error) : NULL;
    gtk_label_set_text(GTK_LABEL(editor->message), bare ? "" : error.message);
    gtk_widget_set_visible(editor->message, !bare);
    if (!bare) {
        return;
    }
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    list_parameters(fly_goal_formula(bare), names);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *word = g_strconcat(" ", names->pdata[i], "=", NULL),
                        *known = g_strconcat(" ", trial->settings[trial->moves], " ", trial->changes, NULL);
        if (isnan(fly_goal_get(bare, names->pdata[i])) && !strstr(known, word) &&
            !g_str_has_prefix(names->pdata[i], "example.")) {
            view_design_change(trial, names->pdata[i], 1);
        }
    }
    fly_goal_destroy(bare);
    VIEW_SET_TEXT(trial->name, "custom");
    VIEW_SET_TEXT(trial->energy[FLY_STILL], text);
    VIEW_SET_TEXT(trial->energy[FLY_MOVING], text);
    g_autoptr(GString) kept = g_string_new(NULL); /* or every half-typed name would leave a weight behind */
    trial->source = VIEW_CATALOGUE;
    fly_goal_destroy(view_design_goal(trial, NULL, FLY_MATCH_FIT, kept, NULL));
    VIEW_SET_TEXT(trial->changes, kept->str);
    trial->source = VIEW_FORMULA;
    *design_of(editor) = *trial;
    show_soon(editor);
}

static void take_edit(view_editor *editor, char *text)
{
    editor->chosen = 0;
    take_formula(editor, text);
    g_free(text);
}

static void drop(void *user, const fly_formula *target, fly_term term)
{
    view_editor *editor = user;
    char weight[FLY_NAME_SIZE];
    int number = 0;
    do {
        g_snprintf(weight, sizeof weight, "w%d", ++number);
    } while (strstr(editor->shown, weight));
    const bool is_new_term = !target && fly_term_describe(term)->kind == FLY_BUILDING_BLOCK;
    take_edit(editor, is_new_term ? view_tree_add(editor->root, term, weight)
                                  : view_tree_drop(editor->root, target ? target : editor->root, term));
}

static void swap(void *editor, const fly_formula *a, const fly_formula *b)
{
    take_edit(editor, view_tree_swap(((view_editor *)editor)->root, a, b));
}

static void remove_node(void *editor, const fly_formula *node)
{
    take_edit(editor, view_tree_remove(((view_editor *)editor)->root, node));
}

/* Numbers are counted in the order in which they are printed, which a new value does not change. */
static const fly_formula *find_number(const fly_formula *node, const fly_formula *wanted, int rank, int *count)
{
    *count += node->term == FLY_TERM_NUMBER;
    const fly_formula *found = node->term == FLY_TERM_NUMBER && (node == wanted || *count == rank) ? node : NULL;
    for (int i = 0; !found && i < fly_term_describe(node->term)->operand_count; i++) {
        found = find_number(node->operands[i], wanted, rank, count);
    }
    return found;
}

static void fit_slider(GtkWidget *slider, double value, double low, double high)
{
    gtk_range_set_range(GTK_RANGE(slider), low, high);
    gtk_range_set_increments(GTK_RANGE(slider), (high - low) / 100, (high - low) / 10);
    gtk_scale_set_digits(GTK_SCALE(slider), high - low > 30 ? 1 : high - low > 0.3 ? 2 : 4);
    gtk_range_set_value(GTK_RANGE(slider), value);
}

static void choose(void *user, const fly_formula *number)
{
    view_editor *editor = user;
    int count = 0;
    find_number(editor->root, number, -1, &count);
    editor->chosen = 0;
    fit_slider(editor->number, number->number, 0, number->number > 0.0f ? 3.0 * number->number : 1);
    editor->chosen = count;
    gtk_widget_set_visible(gtk_widget_get_parent(editor->number), true);
}

static void move_number(view_editor *editor)
{
    const fly_formula *number = editor->chosen > 0 ? find_number(editor->root, NULL, editor->chosen, &(int){0}) : NULL;
    g_autofree char *text =
        number ? view_tree_set_number(editor->root, number, (float)gtk_range_get_value(GTK_RANGE(editor->number)))
               : NULL;
    if (text) {
        take_formula(editor, text);
    }
}

static void move_weight(GtkWidget *slider, view_editor *editor)
{
    if (!editor->app->is_showing) {
        view_design_change(design_of(editor), gtk_widget_get_name(slider), gtk_range_get_value(GTK_RANGE(slider)));
        show_soon(editor);
    }
}

static void type(view_editor *editor)
{
    if (!editor->app->is_showing) {
        editor->chosen = 0;
        take_formula(editor, gtk_editable_get_text(GTK_EDITABLE(editor->text)));
        g_free(editor->typed);
        editor->typed = g_strdup(design_of(editor)->energy[design_of(editor)->moves]);
    }
}

static GtkWidget *add_slider(GtkWidget *column, const char *name)
{
    GtkWidget *line = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 0);
    GtkWidget *slider = g_object_new(GTK_TYPE_SCALE, "name", name, "hexpand", true, "draw-value", true, "value-pos",
                                     GTK_POS_RIGHT, NULL);
    gtk_box_append(GTK_BOX(line), g_object_new(GTK_TYPE_LABEL, "label", name, "width-chars", 7, "xalign", 0.0, NULL));
    gtk_box_append(GTK_BOX(line), slider);
    gtk_box_prepend(GTK_BOX(column), line);
    return slider;
}

/* The newest is at the top. They are made anew only for other names, since one may be in the user's hand. */
static void show_weights(view_editor *editor)
{
    fly_goal *goal = view_design_goal(design_of(editor), NULL, FLY_MATCH_FIT, NULL, NULL);
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, NULL, true);
    list_parameters(editor->root, names);
    g_autofree char *joined = g_strjoinv(" ", (char **)names->pdata);
    const bool is_new = strcmp(joined, editor->names->str) != 0;
    g_string_assign(editor->names, joined);
    for (GtkWidget *line; is_new && (line = gtk_widget_get_first_child(editor->weights));) {
        gtk_box_remove(GTK_BOX(editor->weights), line);
    }
    for (guint i = 0; is_new && i < names->len; i++) {
        g_signal_connect(add_slider(editor->weights, names->pdata[i]), "value-changed", G_CALLBACK(move_weight),
                         editor);
    }
    for (GtkWidget *line = gtk_widget_get_first_child(editor->weights); goal && line;
         line = gtk_widget_get_next_sibling(line)) {
        GtkWidget *slider = gtk_widget_get_last_child(line);
        const char *name = gtk_widget_get_name(slider);
        const bool is_gamma = strcmp(name, "gamma") == 0, is_share = is_gamma || strcmp(name, "alpha") == 0;
        const double given = fly_goal_get(goal, name), value = isnan(given) ? 0.6 : given,
                     span = value != 0 ? 3 * fabs(value) : 1;
        if (is_new || fabs(gtk_range_get_value(GTK_RANGE(slider)) - value) > 1e-3 * span) {
            fit_slider(slider, value, is_gamma ? 0.02 : is_share ? 0 : -span, is_gamma ? 0.95 : is_share ? 1 : span);
        }
    }
    fly_goal_destroy(goal);
}

/* Later, since the block that caused it is still handling its event. */
static gboolean rebuild(void *user)
{
    view_editor *editor = user;
    const char *text = design_of(editor)->energy[design_of(editor)->moves];
    fly_formula *root = g_strcmp0(text, editor->shown) != 0 ? fly_formula_parse(text, NULL) : NULL;
    editor->rebuilding = 0;
    editor->app->is_showing = true;
    if (root) {
        gtk_scrolled_window_set_child(GTK_SCROLLED_WINDOW(editor->blocks), view_blocks_create(root, &editor->actions));
        fly_formula_destroy(editor->root);
        editor->root = root;
        g_free(editor->shown);
        editor->shown = g_strdup(text);
        if (g_strcmp0(text, editor->typed) != 0) {
            g_clear_pointer(&editor->typed, g_free);
            gtk_editable_set_text(GTK_EDITABLE(editor->text), text);
            gtk_widget_set_visible(editor->message, false);
        }
    }
    if (editor->root) {
        show_weights(editor);
    }
    gtk_widget_set_visible(gtk_widget_get_parent(editor->number), editor->chosen > 0);
    editor->app->is_showing = false;
    return G_SOURCE_REMOVE;
}

void view_editor_update(view_app *app)
{
    view_editor *editor = app->editor;
    gtk_widget_set_sensitive(app->editor_pane, app->ui.design.source <= VIEW_FORMULA && !app->ui.is_stage);
    if (!editor->rebuilding && gtk_widget_get_visible(app->editor_pane)) {
        editor->rebuilding = g_idle_add(rebuild, editor);
    }
}

static void save(view_app *app, const char *path)
{
    g_autofree view_design *design = g_memdup2(&app->ui.design, sizeof *design);
    g_autoptr(GString) settings = g_string_new(NULL);
    g_autofree char *name = g_filename_display_basename(path);
    fly_error error;
    design->source = VIEW_FORMULA;
    *(strrchr(name, '.') ? strrchr(name, '.') : name + strlen(name)) = '\0';
    fly_goal *goal = view_design_goal(design, NULL, FLY_MATCH_FIT, settings, &error);
    const bool is_saved = goal && fly_goal_write(&(fly_goal_text){name, .energy = design->energy[design->moves],
                                                                  .settings = settings->str},
                                                 path, &error) == FLY_OK;
    view_notify(app, is_saved ? "Saved. Use it with --goal, or drop it here" : error.message);
    fly_goal_destroy(goal);
}

static void ask_to_save(view_app *app)
{
    view_choose_file(app, "Save the goal", "goal.json", save);
}

static GtkWidget *scrolled(GtkWidget *child, int width)
{
    return g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", child, "hexpand", width == 0, "vexpand", true,
                        "width-request", width, "hscrollbar-policy", width ? GTK_POLICY_EXTERNAL : GTK_POLICY_AUTOMATIC,
                        NULL);
}

GtkWidget *view_editor_create(view_app *app)
{
    view_editor *editor = app->editor = g_new0(view_editor, 1);
    GtkWidget *pane = view_column(0), *columns = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 4), *side = view_column(6);
    GtkWidget *line = g_object_new(GTK_TYPE_BOX, "spacing", 6, "margin-start", 6, "margin-end", 6, "margin-bottom", 6,
                                   NULL),
              *button = view_button(NULL, "Save goal…", NULL, NULL);
    *editor = (view_editor){app,
                            {editor, drop, swap, remove_node, choose},
                            scrolled(NULL, 0),
                            g_object_new(GTK_TYPE_ENTRY, "hexpand", true, NULL),
                            g_object_new(GTK_TYPE_LABEL, "xalign", 0.0, "visible", false, "margin-start", 8,
                                         "ellipsize", PANGO_ELLIPSIZE_END, NULL),
                            gtk_box_new(GTK_ORIENTATION_VERTICAL, 0),
                            .names = g_string_new(NULL)};
    gtk_box_append(GTK_BOX(side), editor->weights);
    editor->number = add_slider(side, "number");
    gtk_widget_add_css_class(editor->text, "monospace");
    gtk_widget_add_css_class(editor->message, "error");
    gtk_box_append(GTK_BOX(columns), scrolled(view_palette_create(&editor->actions), 200));
    gtk_box_append(GTK_BOX(columns), editor->blocks);
    gtk_box_append(GTK_BOX(columns), scrolled(side, 240));
    gtk_box_append(GTK_BOX(line), editor->text);
    gtk_box_append(GTK_BOX(line), button);
    gtk_box_append(GTK_BOX(pane), columns);
    gtk_box_append(GTK_BOX(pane), editor->message);
    gtk_box_append(GTK_BOX(pane), line);
    g_signal_connect_swapped(editor->text, "changed", G_CALLBACK(type), editor);
    g_signal_connect_swapped(editor->text, "activate", G_CALLBACK(gtk_widget_grab_focus), app->viewport);
    g_signal_connect_swapped(editor->number, "value-changed", G_CALLBACK(move_number), editor);
    g_signal_connect_swapped(button, "clicked", G_CALLBACK(ask_to_save), app);
    return pane;
}

void view_editor_destroy(view_editor *editor)
{
    g_clear_handle_id(&editor->rebuilding, g_source_remove);
    fly_formula_destroy(editor->root);
    g_string_free(editor->names, true);
    g_free(editor->shown);
    g_free(editor->typed);
    g_free(editor);
}
