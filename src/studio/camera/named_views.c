#include "studio/camera/named_views.h"

#include "core/base/error.h"
#include "core/base/vec.h"

#include <string.h>

enum { SIDES = 6, ALL = FLY_MOST_VIEWS };

const char *const fly_view_names[] = {"front",    "back",      "left",     "right",    "top", "bottom",
                                      "anterior", "posterior", "superior", "inferior", "all", NULL};
static const int all_views[2][SIDES] = {{0, 1, 2, 3, 4, 5}, {6, 7, 2, 3, 8, 9}};

/* X is the subject's own left, Y its top and Z its front. From the top, a drawing has the front lowest, and an atlas
 * has it uppermost. */
static const fly_view_axes view_axes[FLY_MOST_VIEWS] = {
    {{0, 0, 1}, {0, 1, 0}},  {{0, 0, -1}, {0, 1, 0}}, {{1, 0, 0}, {0, 1, 0}}, {{-1, 0, 0}, {0, 1, 0}},
    {{0, 1, 0}, {0, 0, -1}}, {{0, -1, 0}, {0, 0, 1}}, {{0, 0, 1}, {0, 1, 0}}, {{0, 0, -1}, {0, 1, 0}},
    {{0, 1, 0}, {0, 0, 1}},  {{0, -1, 0}, {0, 0, 1}},
};

static fly_result add_view(const char *name, bool is_scan, fly_view_list *list, fly_error *error)
{
    g_autofree char *lower = g_strstrip(g_ascii_strdown(name, -1));
    const int view = fly_find_name(fly_view_names, lower, "view", error);
    if (view < 0) {
        return FLY_ERROR_ARGUMENT;
    }
    if (list->is_all || (view == ALL && list->count > 0)) {
        return fly_fail(error, FLY_ERROR_ARGUMENT, "the view \"all\" goes with no other");
    }
    for (int i = 0; i < list->count; i++) {
        if (list->names[i] == fly_view_names[view]) {
            return fly_fail(error, FLY_ERROR_ARGUMENT, "the view \"%s\" is named twice", lower);
        }
    }
    list->is_all = view == ALL;
    for (int i = 0; i < (list->is_all ? SIDES : 1); i++) {
        list->names[list->count++] = fly_view_names[list->is_all ? all_views[is_scan][i] : view];
    }
    return FLY_OK;
}

fly_result fly_view_list_parse(const char *const *names, bool is_scan, fly_view_list *list, fly_error *error)
{
    *list = (fly_view_list){0};
    fly_result result = FLY_OK;
    for (; result == FLY_OK && names && *names; names++) {
        g_auto(GStrv) parts = g_strsplit(**names ? *names : " ", ",", -1);
        for (char **part = parts; result == FLY_OK && *part; part++) {
            result = add_view(*part, is_scan, list, error);
        }
    }
    return result;
}

int fly_view_count(const char *const *names, fly_error *error)
{
    fly_view_list list;
    return fly_view_list_parse(names, false, &list, error) == FLY_OK ? list.count : -1;
}

fly_view_axes fly_named_view_axes(const char *name, fly_view_axes front)
{
    const fly_vec3 left = fly_unit(fly_cross(front.up, front.back));
    const fly_space subject = {.right = left, .up = fly_cross(front.back, left), .back = front.back};
    const fly_view_axes *view = &view_axes[CLAMP(fly_find_name(fly_view_names, name, "view", NULL), 0, ALL - 1)];
    return (fly_view_axes){fly_space_turn_out(&subject, view->back), fly_space_turn_out(&subject, view->up)};
}
