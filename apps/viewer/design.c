#include "viewer/design.h"

void view_copy_text(char *to, size_t size, const char *text)
{
    g_autofree char *copy = g_strdup(text ? text : ""); /* it may be the same array */
    memset(to, 0, size);
    g_strlcpy(to, copy, size);
}

void view_design_set_goal(view_design *design, view_goal_source source, const fly_goal_text *text)
{
    g_autofree char *still = g_strjoin(" ", text->settings ? text->settings : "", text->still_settings, NULL);
    fly_goal *goal = fly_goal_create(text, FLY_STILL, NULL);
    design->stands_still = source == VIEW_CATALOGUE && goal && fly_goal_get(goal, "local-effect") > 0.0f;
    design->moves &= !design->stands_still;
    fly_goal_destroy(goal);
    design->source = source;
    design->is_locked = false;
    VIEW_SET_TEXT(design->name, text->name ? text->name : "custom");
    VIEW_SET_TEXT(design->energy[FLY_MOVING], text->energy);
    VIEW_SET_TEXT(design->energy[FLY_STILL], text->still_energy ? text->still_energy : text->energy);
    VIEW_SET_TEXT(design->settings[FLY_MOVING], text->settings);
    VIEW_SET_TEXT(design->settings[FLY_STILL], still);
    VIEW_SET_TEXT(design->changes, "");
}

void view_design_set_file(view_design *design, view_goal_source source, const char *path)
{
    view_design_set_goal(design, source, fly_catalogue_at(0));
    VIEW_SET_TEXT(design->name, source == VIEW_PHOTO ? "match" : "rig");
    VIEW_SET_TEXT(design->file, path);
    memset(design->box, 0, sizeof design->box);
    design->options = view_options_without(design->options, "photo-mask");
}

const char *view_design_setting(const view_design *design, const char *name)
{
    g_auto(GStrv) words = g_strsplit(design->changes, " ", -1);
    const char *value = NULL;
    for (char **word = words; *word; word++) {
        value = strcmp(view_name_in(*word), name) == 0 ? g_intern_string(view_value_in(*word)) : value;
    }
    return value;
}

void view_design_set_setting(view_design *design, const char *name, const char *value)
{
    g_auto(GStrv) words = g_strsplit(design->changes, " ", -1);
    g_autoptr(GString) changes = g_string_new(NULL);
    for (char **word = words; *word; word++) {
        if (**word && strcmp(view_name_in(*word), name) != 0) {
            g_string_append_printf(changes, "%s ", *word);
        }
    }
    if (value) {
        g_string_append_printf(changes, "%s=%s", name, value);
    }
    VIEW_SET_TEXT(design->changes, g_strchomp(changes->str));
}

void view_design_change(view_design *design, const char *name, double value)
{
    g_autofree char *text = g_strdup_printf("%.4g", value);
    view_design_set_setting(design, name, text);
}

bool view_design_is_plate(const view_design *design)
{
    int count = 0;
    VIEW_FOR_OPTIONS (item, design->options, "view") {
        count += fly_view_count((const char *const[]){item->value, NULL}, NULL);
    }
    return count > 1;
}

void view_design_place(view_design *design, view_placement placement, bool is_orthographic)
{
    design->placement = placement;
    design->options = view_options_without(design->options, VIEW_CAMERA_OPTIONS);
    if (is_orthographic && !view_options_get(design->options, "scale-bar")) { /* which implies it */
        design->options = view_options_set(design->options, "camera-orthographic", "");
    }
}

/* Adding zero takes the sign off a zero. */
static const char *print_triple(fly_double3 values, int decimals)
{
    const double scale = pow(10, decimals);
    return view_format("%.15g,%.15g,%.15g", round(values.x * scale) / scale + 0.0,
                       round(values.y * scale) / scale + 0.0, round(values.z * scale) / scale + 0.0);
}

static double distance_of(view_placement camera)
{
    return hypot(hypot(camera.position.x - camera.target.x, camera.position.y - camera.target.y),
                 camera.position.z - camera.target.z);
}

view_options view_options_aim(view_options options, view_placement side)
{
    const double distance = distance_of(side);
    const fly_double3 sight = {(side.target.x - side.position.x) / distance,
                               (side.target.y - side.position.y) / distance,
                               (side.target.z - side.position.z) / distance};
    options = view_options_without(options, VIEW_AIM_OPTIONS " view camera-position");
    options = view_options_set(options, "camera-direction", print_triple(sight, 4));
    return view_options_set(options, "camera-view-up", print_triple(side.up, 4));
}

view_options view_design_options(const view_design *design)
{
    if (!view_design_is_placed(design)) {
        return design->options;
    }
    const view_placement camera = design->placement;
    const int decimals = (int)CLAMP(5 - log10(distance_of(camera) * MIN(camera.fov_y_degrees / 30, 1)), 0, 40);
    const view_option placed[] = {{"camera-position", print_triple(camera.position, decimals)},
                                  {"camera-focal-point", print_triple(camera.target, decimals)},
                                  {"camera-view-up", print_triple(camera.up, 4)},
                                  {"camera-view-angle", view_format("%.5g", camera.fov_y_degrees)},
                                  {NULL, NULL}};
    return view_options_join(design->options, placed);
}

static void assign_each(fly_goal *goal, const char *assignments, GString *used)
{
    g_auto(GStrv) words = g_strsplit(assignments, " ", -1);
    for (char **word = words; *word; word++) {
        if (**word && fly_goal_assign(goal, *word, NULL) == FLY_OK && used) {
            g_string_append_printf(used, "%s%s", used->len ? " " : "", *word);
        }
    }
}

fly_goal *view_design_goal(const view_design *design, const fly_look *look, fly_match_method method, GString *used,
                           fly_error *error)
{
    const fly_motion motion = design->moves ? FLY_MOVING : FLY_STILL;
    fly_goal *goal = look ? fly_goal_create_match(look, method, motion, error)
                          : fly_goal_create(&(fly_goal_text){.energy = design->energy[motion]}, motion, error);
    if (goal) {
        assign_each(goal, look ? "" : design->settings[motion], design->source == VIEW_FORMULA ? used : NULL);
        assign_each(goal, design->changes, used);
    }
    if (goal && fly_goal_check(goal, error) != FLY_OK) {
        g_clear_pointer(&goal, fly_goal_destroy);
    }
    return goal;
}
