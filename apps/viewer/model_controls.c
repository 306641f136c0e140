/* The controls of the model as a whole: a volume's levels, the cut, and how the file is read. */
#include "cli/parse.h"
#include "viewer/controls.h"

static const fly_contents *contents_of(const view_app *app)
{
    return app->model->contents;
}

static bool has_levels(const view_app *app)
{
    return !isnan(app->model->level);
}

/* Of several volumes, the controls are for the first. */
static bool is_own_level(const view_app *app, const char *assignment)
{
    const char *file = view_name_in(assignment);
    return !*file || !contents_of(app)->level_file || strcmp(file, contents_of(app)->level_file) == 0;
}

static const char *get_levels(const view_app *app, const char *option)
{
    const char *list = NULL;
    VIEW_FOR_OPTIONS (item, app->ui.design.options, option) {
        if (is_own_level(app, item->value)) {
            list = view_format("%s%s%s", list ? list : "", list ? "," : "", view_value_in(item->value));
        }
    }
    return list;
}

static char **split_levels(const char *list)
{
    return g_strsplit(list ? list : "", ",", -1);
}

/* A surface is named as its level is written. One number alone gives no name. */
static bool names_surface(const view_app *app, char **levels, const char *name)
{
    return g_strv_contains((const char *const *)levels, name) &&
           (levels[1] || g_strv_contains(contents_of(app)->levels, name));
}

static bool was_surface(const view_app *app, char **levels, const char *name)
{
    const fly_part_facts *part = view_find_part(app, name);
    return g_strv_contains((const char *const *)levels, name) || g_strv_contains(contents_of(app)->levels, name) ||
           (part && !part->has_atoms && !contents_of(app)->level_file);
}

/* An option that names a surface which is gone would be an error. If its level has only moved, the option follows. */
static void replace_levels(view_app *app, char **levels, bool have_moved)
{
    g_auto(GStrv) former = split_levels(get_levels(app, "iso"));
    const char *file = contents_of(app)->level_file;
    view_options options = NULL;
    VIEW_FOR_OPTIONS (item, app->ui.design.options, NULL) {
        const bool is_name = view_options_next((const view_option[]){*item, {0}}, "hide focus"),
                   has_name = view_options_next((const view_option[]){*item, {0}}, "color opacity clip");
        const char *name = is_name ? item->value : has_name ? view_name_in(item->value) : "", *value = item->value;
        if (*name && was_surface(app, former, name)) {
            const char *now = name;
            for (guint i = 0; have_moved && former[i]; i++) {
                now = strcmp(former[i], name) == 0 ? levels[i] : now;
            }
            value = !names_surface(app, levels, now) ? NULL
                    : is_name                        ? now
                                                     : view_format("%s=%s", now, view_value_in(value));
        }
        const bool is_replaced = strcmp(item->name, "iso") == 0 && is_own_level(app, item->value);
        options = view_options_insert(options, NULL, item->name, is_replaced ? NULL : value);
    }
    for (guint i = 0; levels[i]; i++) {
        options = view_options_insert(options, NULL, "iso", file ? view_format("%s=%s", file, levels[i]) : levels[i]);
    }
    const char *part = app->part;
    for (guint i = 0; have_moved && former[i]; i++) {
        part = strcmp(former[i], app->part) == 0 ? g_intern_string(levels[i]) : part;
    }
    if (view_set_options(app, options) && was_surface(app, former, app->part)) {
        app->part = names_surface(app, levels, part) ? part : g_intern_string("");
    }
}

static void set_levels(view_app *app, const char *option, const char *list)
{
    (void)option;
    g_auto(GStrv) levels = split_levels(list);
    replace_levels(app, levels, false);
}

static const char *const *list_levels(const view_app *app)
{
    return contents_of(app)->levels;
}

/* The slider moves the chosen surface, or else the first. */
static guint moved_level(const view_app *app, char **levels)
{
    for (guint i = 0; levels[i]; i++) {
        if (strcmp(levels[i], app->part) == 0) {
            return i;
        }
    }
    return 0;
}

static const char *get_level(const view_app *app, const char *option)
{
    g_auto(GStrv) levels = split_levels(get_levels(app, option));
    return g_intern_string(levels[moved_level(app, levels)]);
}

/* Only the first surface's level is known as a number. */
static bool can_move_level(const view_app *app)
{
    g_auto(GStrv) levels = split_levels(get_levels(app, "iso"));
    const guint moved = moved_level(app, levels);
    return moved == 0 || cli_parse_numbers(levels[moved], 1, &(double){0});
}

static bool are_opposite(const char *a, const char *b)
{
    return (*a == '-' && strcmp(a + 1, b) == 0) || (*b == '-' && strcmp(a, b + 1) == 0);
}

/* The two lobes of a signed map move together. */
static void set_level(view_app *app, const char *option, const char *value)
{
    g_auto(GStrv) levels = split_levels(get_levels(app, option));
    const guint count = g_strv_length(levels), moved = moved_level(app, levels);
    const bool is_signed =
        count == 0 ? view_find_part(app, "negative") != NULL : count == 2 && are_opposite(levels[0], levels[1]);
    const char *magnitude = value && *value == '-' ? value + 1 : value;
    if (!value || count == 0) {
        set_levels(app, option, value && is_signed ? view_format("%s,-%s", magnitude, magnitude) : value);
        return;
    }
    for (guint i = 0; i < count; i++) {
        char *level = is_signed ? g_strconcat(*levels[i] == '-' ? "-" : "", magnitude, NULL)
                                : g_strdup(i == moved ? value : levels[i]);
        g_free(levels[i]);
        levels[i] = level;
    }
    replace_levels(app, levels, true);
}

/* The very ends have no surface. */
static view_range level_range(const view_app *app)
{
    const double *values = app->model->value_range, margin = 0.01 * (values[1] - values[0]);
    return (view_range){values[0] + margin, values[1] - margin, app->model->level};
}

static const view_control_info volume[] = {
    {VIEW_CHOICES, "_Surfaces", .option = "iso", "Automatic", "Add 300 or 1.5sigma", .applies = has_levels,
     .get = get_levels, .set = set_levels, .list = list_levels},
    {VIEW_SLIDER, "_Level", .option = "iso", .tip = "Of the surface that is chosen above, or else of the first",
     .applies = has_levels, .is_free = can_move_level, .get = get_level, .set = set_level, .find_range = level_range},
    {0}};

/* The pieces of "[NAME=][-]PLANE[:OFFSET]". */
typedef struct cut {
    const char *name, *plane, *offset;
    bool is_flipped;
} cut;

static cut cut_of(const view_app *app)
{
    const char *text = view_options_get(app->ui.design.options, "clip");
    if (!text) {
        return (cut){.name = ""};
    }
    const char *value = view_value_in(text), *plane = value + strspn(value, "+-"), *colon = strchr(plane, ':');
    return (cut){view_name_in(text), view_format("%.*s", (int)strcspn(plane, ":"), plane), colon ? colon + 1 : NULL,
                 *value == '-'};
}

/* The camera turns to face a new cut, as it does on the command line. */
static void set_cut(view_app *app, cut wanted, bool is_new)
{
    view_options options = app->ui.design.options;
    if (is_new && wanted.plane && !view_options_get(options, "view")) {
        options = view_options_without(options, VIEW_CAMERA_OPTIONS);
        app->ui.design.placement = (view_placement){0};
    }
    const char *text =
        wanted.plane ? view_format("%s%s%s%s%s%s", wanted.name, *wanted.name ? "=" : "", wanted.is_flipped ? "-" : "",
                                   wanted.plane, wanted.offset ? ":" : "", wanted.offset ? wanted.offset : "")
                     : NULL;
    view_set_options(app, view_options_set(options, "clip", text));
}

static bool is_cut(const view_app *app)
{
    return cut_of(app).plane != NULL;
}

static const char *get_plane(const view_app *app, const char *option)
{
    (void)option;
    return cut_of(app).plane;
}

static void set_plane(view_app *app, const char *option, const char *value)
{
    (void)option;
    set_cut(app, (cut){cut_of(app).name, .plane = value}, true);
}

static const char *const *list_planes(const view_app *app)
{
    return contents_of(app)->planes;
}

static const char *get_side(const view_app *app, const char *option)
{
    (void)option;
    return cut_of(app).is_flipped ? "" : NULL;
}

static void set_side(view_app *app, const char *option, const char *value)
{
    (void)option;
    const cut now = cut_of(app);
    set_cut(app, (cut){now.name, now.plane, now.offset, value != NULL}, true);
}

static const char *get_offset(const view_app *app, const char *option)
{
    (void)option;
    return cut_of(app).offset;
}

static void set_offset(view_app *app, const char *option, const char *value)
{
    (void)option;
    const cut now = cut_of(app);
    set_cut(app, (cut){now.name, now.plane, value, now.is_flipped}, false);
}

static view_range offset_range(const view_app *app)
{
    const fly_contents *contents = contents_of(app);
    return (view_range){contents->cut_range[0], contents->cut_range[1], contents->cut_offset};
}

static const view_control_info cutting[] = {
    {VIEW_CHOICE, "_Plane", .option = "clip", "None", .get = get_plane, .set = set_plane, .list = list_planes},
    {VIEW_SLIDER, "Offs_et", .option = "clip", .tip = "In the file's units", .applies = is_cut, .get = get_offset,
     .set = set_offset, .find_range = offset_range},
    {VIEW_SWITCH, "Ot_her side", .option = "clip", .tip = "Take the other side away", .applies = is_cut,
     .get = get_side, .set = set_side},
    {0}};

static const char *const *list_variants(const view_app *app)
{
    return contents_of(app)->variants;
}

static const char *const *list_assemblies(const view_app *app)
{
    return contents_of(app)->assemblies;
}

/* The model then stands another way, or is another thing, so the camera starts afresh. */
static void set_and_reframe(view_app *app, const char *option, const char *value)
{
    app->ui.design.placement = (view_placement){0};
    const view_options options =
        view_options_without(app->ui.design.options, VIEW_AIM_OPTIONS " camera-position camera-focal-point");
    view_set_options(app, view_options_set(options, option, value));
}

static void add_file(view_app *app, const char *option, const char *path)
{
    const view_options options = app->ui.design.options;
    view_set_options(app,
                     path ? view_options_include(options, option, path, true) : view_options_without(options, option));
}

static bool is_file(const view_app *app)
{
    return app->model->path != NULL;
}

static const view_control_info reading[] = {
    {VIEW_CHOICE, "_Variant", .option = "variant", "Default", .list = list_variants},
    {VIEW_CHOICE, "_Assembly", .option = "assembly", "As deposited", .set = set_and_reframe, .list = list_assemblies},
    {VIEW_CHOICE, "_Up", .option = "up", "Automatic",
     .choices = (const char *const[]){"+X", "-X", "+Y", "-Y", "+Z", "-Z", NULL}, .set = set_and_reframe},
    {VIEW_SWITCH, "Cla_y", .option = "clay"},
    {VIEW_SWITCH, "_Keep all", .option = "keep-all"},
    {VIEW_FILE, "Other f_iles", .option = "together", "None", .applies = is_file, .set = add_file},
    {0}};

void view_add_model_controls(view_app *app, GtkWidget *page)
{
    view_add_controls(app, page, "Volume", volume);
    view_add_controls(app, page, "Cut", cutting);
    view_add_controls(app, page, "Model", reading);
}
