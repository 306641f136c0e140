/* Which of a scene's files an option is meant for. A name may be a file's, with or without its folder and extension; a
 * part's, in every file that has one so called; or FILE/PART. A label also answers to its value, to a range such as
 * 10-20, and to a pattern such as rib_*. */
#include "studio/scene/members.h"
#include "studio/scene/model/veil.h"
#include "studio/scene/molecule/frames.h"
#include "studio/scene/value_colors.h"

static const char *const style_names[] = {"spheres", "sticks", "cartoon", "surface", NULL};

GPtrArray *fly_scene_new_list(const fly_scene *scene)
{
    GPtrArray *list = g_ptr_array_new_null_terminated(1, g_free, TRUE);
    g_ptr_array_add(scene->lists, list);
    return list;
}

static const char *const *items_of(const GPtrArray *list)
{
    return list->len > 0 ? (const char *const *)list->pdata : NULL;
}

/* "" if the name is the file's, the part if it is FILE/PART, and otherwise NULL. */
static const char *within_file(const fly_member *member, const char *name)
{
    g_autofree char *base = g_path_get_basename(member->path), *stem = g_strdup(base);
    for (int round = fly_has_extension(stem, ".gz") ? 2 : 1; round > 0 && strrchr(stem, '.'); round--) {
        *strrchr(stem, '.') = '\0';
    }
    const char *const spellings[] = {member->path, base, stem};
    for (size_t i = 0; i < FLY_COUNT(spellings); i++) {
        const size_t length = strlen(spellings[i]);
        if (length > 0 && strncmp(name, spellings[i], length) == 0 && (!name[length] || name[length] == '/')) {
            return name + length + (name[length] == '/');
        }
    }
    return NULL;
}

static bool label_matches(const fly_label_facts *label, const char *name)
{
    char *end;
    const double first = (double)g_ascii_strtoll(name, &end, 10);
    const double last = end != name && end[0] == '-' && end[1] ? (double)g_ascii_strtoll(end + 1, &end, 10) : first;
    return end != name && !*end ? label->value >= first && label->value <= last
                                : g_pattern_match_simple(name, label->name);
}

static bool has_atoms_named(const fly_molecule *molecule, const char *name)
{
    const fly_conformation *frame = fly_molecule_frame_at(molecule, 0.0f);
    g_autofree bool *selected = g_new0(bool, frame->atom_count);
    return fly_molecule_select(molecule, FLY_AT(molecule->atoms, fly_atom, frame->first_atom), frame->atom_count, name,
                               selected, NULL) == FLY_OK;
}

/* What a name stands for in a member, in that member's own names. "" is all of it. */
static GPtrArray *parts_named(const fly_member *member, const char *name, bool takes_styles)
{
    GPtrArray *parts = g_ptr_array_new();
    const fly_model *model = &member->scene->model;
    const char *const *names = (const char *const *)member->scene->names->pdata;
    const char *inside = g_strv_contains(names, name) ? NULL : within_file(member, name),
               *part = inside ? inside : name;
    if ((inside && !*inside) || g_strv_contains(names, part) ||
        (model->molecule &&
         ((takes_styles && g_strv_contains(style_names, part)) || has_atoms_named(model->molecule, part)))) {
        g_ptr_array_add(parts, (void *)part);
        return parts;
    }
    for (guint i = 0; i < model->labels->len; i++) {
        if (label_matches(FLY_AT(model->labels, fly_label_facts, i), part)) {
            g_ptr_array_add(parts, (void *)FLY_AT(model->labels, fly_label_facts, i)->name);
        }
    }
    return parts;
}

typedef struct sharer {
    fly_scene *whole;
    fly_member *members;
    size_t count;
} sharer;

static fly_result check_name(const sharer *state, const char *name, bool takes_styles, fly_error *error)
{
    g_autoptr(GPtrArray) known = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    for (const fly_member *member = state->members; member < state->members + state->count; member++) {
        g_autoptr(GPtrArray) parts = parts_named(member, name, takes_styles);
        if (parts->len > 0) {
            return FLY_OK;
        }
        if (state->count > 1) {
            g_ptr_array_add(known, (void *)member->name);
        }
        g_ptr_array_extend(known, member->scene->names, NULL, NULL);
    }
    fly_find_name((const char *const *)known->pdata, name, state->count > 1 ? "file or part" : "object", error);
    return FLY_ERROR_ARGUMENT;
}

/* The NAME of "[NAME=]VALUE", or NULL. */
static char *name_in(const char *assignment)
{
    const char *equals = strrchr(assignment, '=');
    return equals ? g_strndup(assignment, (gsize)(equals - assignment)) : NULL;
}

static fly_result check_all(const sharer *state, const fly_scene_options *options, fly_error *error)
{
    const struct {
        const char *const *items;
        bool has_values;
    } lists[] = {{options->focus, false},
                 {options->hide, false},
                 {options->labels, false},
                 {options->colors, true},
                 {options->representations, true},
                 {options->opacities, true},
                 {(const char *const[]){options->cut, NULL}, true}};
    for (size_t i = 0; i < FLY_COUNT(lists); i++) {
        for (const char *const *item = lists[i].items; item && *item; item++) {
            g_autofree char *name = lists[i].has_values ? name_in(*item) : g_strdup(*item);
            if (name && check_name(state, name, lists[i].items == options->opacities, error) != FLY_OK) {
                return FLY_ERROR_ARGUMENT;
            }
        }
    }
    for (const char *const *level = options->levels; level && *level; level++) {
        g_autofree char *name = name_in(*level);
        bool is_known = !name;
        for (size_t m = 0; !is_known && m < state->count; m++) {
            is_known = state->members[m].is_volume && g_strcmp0(within_file(&state->members[m], name), "") == 0;
        }
        if (!is_known) {
            return fly_fail(error, FLY_ERROR_ARGUMENT, "a level is given for \"%s\", but no volume has that name",
                            name);
        }
    }
    return FLY_OK;
}

/* `is_whole` gets whether one of the names is the file's. */
static GPtrArray *share_names(const fly_member *member, const char *const *names, bool *is_whole)
{
    GPtrArray *list = fly_scene_new_list(member->scene);
    for (; names && *names; names++) {
        g_autoptr(GPtrArray) parts = parts_named(member, *names, false);
        for (guint i = 0; i < parts->len; i++) {
            if (*(const char *)parts->pdata[i]) {
                g_ptr_array_add(list, g_strdup(parts->pdata[i]));
            } else {
                *is_whole = true;
            }
        }
    }
    return list;
}

/* `takes_unnamed` says whether a value with no name concerns the member. */
static const char *const *share_values(const sharer *state, const fly_member *member, const char *const *assignments,
                                       bool (*takes_unnamed)(const sharer *, const fly_member *, const char *value))
{
    GPtrArray *list = fly_scene_new_list(member->scene);
    for (; assignments && *assignments; assignments++) {
        g_autofree char *name = name_in(*assignments);
        const char *value = name ? *assignments + strlen(name) + 1 : *assignments;
        g_autoptr(GPtrArray) parts = name ? parts_named(member, name, true) : NULL;
        if (!name && takes_unnamed(state, member, value)) {
            g_ptr_array_add(list, g_strdup(value));
        }
        for (guint i = 0; parts && i < parts->len; i++) {
            const char *part = parts->pdata[i];
            g_ptr_array_add(list, g_strconcat(part, *part ? "=" : "", value, NULL));
        }
    }
    return items_of(list);
}

static bool takes_style(G_GNUC_UNUSED const sharer *state, const fly_member *member, G_GNUC_UNUSED const char *value)
{
    return member->scene->model.molecule;
}

/* Where there are molecules, a colour with no name is theirs, and a map keeps its own. A field is for the files that
 * have it. */
static bool takes_color(const sharer *state, const fly_member *member, const char *value)
{
    bool has_molecule = false, is_field = false;
    for (size_t m = 0; m < state->count; m++) {
        has_molecule |= state->members[m].scene->model.molecule != NULL;
        is_field |= fly_field_named(&state->members[m].scene->model, value) != NULL;
    }
    return is_field ? fly_field_named(&member->scene->model, value) != NULL
                    : !has_molecule || member->scene->model.molecule;
}

static bool takes_opacity(const sharer *state, const fly_member *member, G_GNUC_UNUSED const char *value)
{
    bool has_veil = false;
    for (size_t m = 0; m < state->count; m++) {
        has_veil |= fly_model_has_veil(&state->members[m].scene->model);
    }
    return !has_veil || fly_model_has_veil(&member->scene->model);
}

const char *const *fly_levels_for(const fly_scene *whole, const fly_member *member)
{
    GPtrArray *list = fly_scene_new_list(whole);
    for (const char *const *level = whole->options.levels; member->is_volume && level && *level; level++) {
        g_autofree char *name = name_in(*level);
        if (!name || g_strcmp0(within_file(member, name), "") == 0) {
            g_ptr_array_add(list, g_strdup(name ? *level + strlen(name) + 1 : *level));
        }
    }
    return items_of(list);
}

void fly_share_focus(const fly_scene *whole, fly_member *member)
{
    const bool has_focus = whole->options.focus;
    const GPtrArray *names = share_names(member, whole->options.focus, &member->is_in_focus);
    member->is_scenery = has_focus && names->len == 0 && !member->is_in_focus && whole->options.within == 0.0f;
    member->scene->options.focus = member->is_in_focus ? NULL : items_of(names);
}

/* To choose some labels is to hide the others of their file. */
static void hide_other_labels(const fly_member *member, const char *const *chosen, GPtrArray *hidden)
{
    bool is_whole = false;
    const GPtrArray *kept = share_names(member, chosen, &is_whole);
    const GArray *labels = member->scene->model.labels;
    for (guint i = 0; !is_whole && kept->len > 0 && i < labels->len; i++) {
        const char *name = FLY_AT(labels, fly_label_facts, i)->name;
        if (!g_strv_contains(items_of(kept), name)) {
            g_ptr_array_add(hidden, g_strdup(name));
        }
    }
}

/* The whole knows a member's parts by their nodes, which a molecule's chains and residues do not have. */
static fly_result add_node_names(const fly_member *member, const char *const *names, bool needs_nodes, GPtrArray *list,
                                 fly_error *error)
{
    bool is_whole = false;
    GPtrArray *parts = share_names(member, names, &is_whole);
    if (is_whole && member->name) {
        g_ptr_array_add(list, g_strdup(member->name));
    }
    for (guint i = 0; i < parts->len && !member->scene->model.molecule; i++) {
        g_ptr_array_add(list, g_strdup(parts->pdata[i]));
    }
    return needs_nodes && parts->len > 0 && member->scene->model.molecule
               ? fly_fail(error, FLY_ERROR_ARGUMENT, "a molecule is cut whole, so name its file and not \"%s\"", *names)
               : FLY_OK;
}

fly_result fly_share_options(fly_scene *whole, fly_member *members, size_t count, fly_error *error)
{
    const sharer state = {whole, members, count};
    const fly_scene_options given = whole->options;
    g_autofree char *cut_name = given.cut ? name_in(given.cut) : NULL;
    GPtrArray *focus = fly_scene_new_list(whole), *cut_names = fly_scene_new_list(whole);
    fly_result result = check_all(&state, &given, error);
    for (fly_member *member = members; result == FLY_OK && member < members + count; member++) {
        fly_scene_options *options = &member->scene->options;
        fly_share_focus(whole, member);
        GPtrArray *hidden = share_names(member, given.hide, &member->is_hidden);
        hide_other_labels(member, given.labels, hidden);
        if (member->is_hidden && count == 1) {
            return fly_fail(error, FLY_ERROR_ARGUMENT, "there is nothing to draw: the only file is hidden");
        }
        options->hide = items_of(hidden);
        options->colors = share_values(&state, member, given.colors, takes_color);
        options->opacities = share_values(&state, member, given.opacities, takes_opacity);
        options->representations =
            member->scene->model.molecule ? share_values(&state, member, given.representations, takes_style) : NULL;
        add_node_names(member, given.focus, false, focus, NULL);
        result = add_node_names(member, (const char *const[]){cut_name, NULL}, true, cut_names, error);
    }
    if (result == FLY_OK) {
        whole->options.focus = items_of(focus);
        whole->cut_names = items_of(cut_names);
    }
    return result;
}
