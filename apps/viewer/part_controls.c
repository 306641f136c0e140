/* The controls of the chosen part. Its options are written "NAME=VALUE", and those of the whole model have no name. */
#include "viewer/controls.h"

static const fly_contents *contents_of(const view_app *app)
{
    return app->model->contents;
}

/* A name that is not listed is a selection of atoms, or a pattern of labels. */
static bool has_atoms(const view_app *app)
{
    const fly_part_facts *part = view_find_part(app, app->part);
    return part ? part->has_atoms : contents_of(app)->representations[0] != NULL;
}

static bool is_part(const view_app *app)
{
    return *app->part;
}

static const char *get_last(const view_app *app, const char *option)
{
    const char *value = NULL;
    VIEW_FOR_OPTIONS (item, app->ui.design.options, option) {
        value = view_name_in(item->value) == app->part ? view_value_in(item->value) : value;
    }
    return value;
}

static const char *get_all(const view_app *app, const char *option)
{
    const char *list = NULL;
    VIEW_FOR_OPTIONS (item, app->ui.design.options, option) {
        if (view_name_in(item->value) == app->part) {
            list = view_format("%s%s%s", list ? list : "", list ? "," : "", view_value_in(item->value));
        }
    }
    return list;
}

/* The list has a part after whatever holds it. */
static size_t rank_of(const view_app *app, const char *name)
{
    const fly_part_facts *part = view_find_part(app, name);
    return !*name ? 0 : part ? (size_t)(part - contents_of(app)->parts) + 1 : SIZE_MAX;
}

static const view_option *first_from(const view_app *app, view_options options, const char *option, bool is_of_part)
{
    VIEW_FOR_OPTIONS (item, options, option) {
        const char *name = view_name_in(item->value);
        if (is_of_part ? name == app->part : rank_of(app, name) > rank_of(app, app->part)) {
            return item;
        }
    }
    return NULL;
}

/* A later option overrules an earlier one, so a chain's goes before its ligand's. */
static void set_each(view_app *app, const char *option, const char *const *values)
{
    view_options options = app->ui.design.options;
    for (const view_option *item; (item = first_from(app, options, option, true));) {
        options = view_options_replace(options, item, NULL);
    }
    for (; *values; values++) {
        options = view_options_insert(options, first_from(app, options, option, false), option,
                                      view_format("%s%s%s", app->part, is_part(app) ? "=" : "", *values));
    }
    view_set_options(app, options);
}

static void set_one(view_app *app, const char *option, const char *value)
{
    set_each(app, option, (const char *const[]){value, NULL});
}

static bool draws_atoms(const char *style)
{
    return strcmp(style, "cartoon") != 0 && strcmp(style, "surface") != 0;
}

/* A cartoon and a surface add to anything, but atoms are drawn in only one way: the last. */
static void set_representations(view_app *app, const char *option, const char *list)
{
    g_auto(GStrv) styles = g_strsplit(list ? list : "", ",", -1);
    g_autoptr(GPtrArray) kept = g_ptr_array_new_null_terminated(1, NULL, true);
    bool has_atom_style = false;
    for (guint i = g_strv_length(styles); i-- > 0;) {
        if (!has_atom_style || !draws_atoms(styles[i])) {
            g_ptr_array_insert(kept, 0, styles[i]);
        }
        has_atom_style |= draws_atoms(styles[i]);
    }
    set_each(app, option, (const char *const *)kept->pdata);
}

static bool has_colors(const view_app *app)
{
    return !view_options_get(app->ui.design.options, "clay");
}

static const char *const *list_colors(const view_app *app)
{
    return has_atoms(app) ? contents_of(app)->atom_colors : contents_of(app)->mesh_colors;
}

static const char *const *list_representations(const view_app *app)
{
    return contents_of(app)->representations;
}

static view_range opacity_range(const view_app *app)
{
    const fly_part_facts *part = view_find_part(app, app->part);
    return (view_range){0.02, 1, part && part->opacity > 0.0f ? part->opacity : 1};
}

static const char *get_focus(const view_app *app, const char *option)
{
    return view_options_hold(app->ui.design.options, option, app->part) ? "" : NULL;
}

/* Unlike a click, this may name what is out of sight, so the view is searched again. */
static void set_focus(view_app *app, const char *option, const char *value)
{
    view_design *design = &app->ui.design;
    view_options options = view_options_include(design->options, option, app->part, value != NULL);
    if (!view_options_get(options, "view")) {
        options = view_options_without(options, VIEW_CAMERA_OPTIONS);
        design->placement = (view_placement){0};
    }
    view_set_options(app, options);
}

static bool is_in_focus(const view_app *app)
{
    return view_options_get(app->ui.design.options, "focus") && (!is_part(app) || get_focus(app, "focus"));
}

static view_range within_range(const view_app *app)
{
    const fly_double3 axis = app->frame.world.axes[0];
    return (view_range){0, contents_of(app)->representations[0] ? 15 : hypot(hypot(axis.x, axis.y), axis.z), 0};
}

/* A molecule is cut whole. */
static bool can_be_cut_alone(const view_app *app)
{
    const fly_part_facts *part = view_find_part(app, app->part);
    return view_options_get(app->ui.design.options, "clip") && part &&
           (!part->has_atoms || part->kind == FLY_PART_FILE);
}

static const char *get_cut_alone(const view_app *app, const char *option)
{
    return get_last(app, option) ? "" : NULL;
}

static void set_cut_alone(view_app *app, const char *option, const char *value)
{
    const char *cut = view_value_in(view_options_get(app->ui.design.options, option));
    view_set_options(
        app, view_options_set(app->ui.design.options, option, value ? view_format("%s=%s", app->part, cut) : cut));
}

static const view_control_info rows[] = {
    {VIEW_COLOR, "_Colour", .option = "color", "Default", "#rrggbb, or value:low,high", .is_free = has_colors,
     .get = get_last, .set = set_one, .list = list_colors},
    {VIEW_CHOICES, "_Drawn as", .option = "representation", "Default", .applies = has_atoms, .get = get_all,
     .set = set_representations, .list = list_representations},
    {VIEW_SLIDER, "_Opacity", .option = "opacity", .get = get_last, .set = set_one, .find_range = opacity_range},
    {VIEW_SWITCH, "_Focus", .option = "focus", .applies = is_part, .get = get_focus, .set = set_focus},
    {VIEW_SLIDER, "_Within", .option = "within", .applies = is_in_focus, .find_range = within_range},
    {VIEW_SWITCH, "Cu_t only this", .option = "clip", .tip = "The cut spares all other parts",
     .applies = can_be_cut_alone, .get = get_cut_alone, .set = set_cut_alone},
    {0}};

GtkWidget *view_add_part_controls(view_app *app, GtkWidget *page)
{
    return view_add_controls(app, page, "", rows);
}
