#include "studio/scene/members.h"

#include "studio/scene/formats/formats.h"
#include "studio/scene/model/merge.h"
#include "studio/scene/molecule/molecule.h"

static void clear_member(void *member)
{
    fly_scene_destroy(((fly_member *)member)->scene);
}

static void add_member(fly_scene *scene, const char *path, bool is_volume)
{
    g_autofree char *base = g_path_get_basename(path);
    fly_member member = {fly_scene_create(&scene->options), path, fly_model_intern(&scene->model, base),
                         .is_volume = is_volume};
    for (guint m = 0; m < scene->members->len; m++) {
        const fly_member *other = FLY_AT(scene->members, fly_member, m);
        member.name =
            other->name == member.name && other->path != path ? fly_model_intern(&scene->model, path) : member.name;
    }
    g_array_unref(member.scene->model.scales); /* one legend serves all */
    member.scene->model.scales = g_array_ref(scene->model.scales);
    member.scene->options.levels = fly_levels_for(scene, &member);
    member.scene->options.iso_level = is_volume ? scene->options.iso_level : NULL;
    g_array_append_val(scene->members, member);
}

/* A cube file holds two models. */
static fly_result list_members(fly_scene *scene, const char *path, fly_error *error)
{
    scene->members = g_array_new(FALSE, FALSE, sizeof(fly_member));
    g_array_set_clear_func(scene->members, clear_member);
    for (const char *const *others = scene->options.others; path; path = others ? *others++ : NULL) {
        if (fly_check_limit(scene->members->len + 1, FLY_MOST_MEMBERS, "or more files", error) != FLY_OK) {
            return FLY_ERROR_FILE;
        }
        if (fly_is_cube_file(path)) {
            add_member(scene, path, false);
        }
        add_member(scene, path, fly_is_volume_file(path));
    }
    return FLY_OK;
}

static fly_result blame(const fly_scene *scene, const fly_member *member, fly_result result, fly_error *error)
{
    if (result != FLY_OK && member->path != FLY_AT(scene->members, fly_member, 0)->path) {
        fly_error_prefix(error, "with %s", member->path);
    }
    return result;
}

/* The first molecule gets the assembly. A file of one molecule would only warn of a choice among several. */
static fly_result read_member(fly_scene *scene, fly_member *member, fly_error *error)
{
    fly_model *model = &member->scene->model;
    fly_scene_options *options = &member->scene->options;
    options->assembly = scene->model.molecule ? NULL : options->assembly;
    options->molecule =
        g_regex_match_simple("\\.(sdf|mol2?|cif)(\\.gz)?$", member->path, G_REGEX_CASELESS | G_REGEX_RAW, 0)
            ? options->molecule
            : NULL;
    const fly_result result = !member->is_volume && fly_is_cube_file(member->path)
                                  ? fly_read_file(member->path, fly_read_cube_atoms, model, error)
                                  : fly_read_model(member->path, model, error);
    model->site = NULL;
    scene->model.molecule = scene->model.molecule ? scene->model.molecule : model->molecule;
    options->assembly = model->molecule ? options->assembly : NULL;
    options->variant = model->variants->len > 0 ? options->variant : NULL;
    if (member->is_volume || model->molecule) {
        options->base_color_texture = options->normal_texture = NULL;
    }
    return blame(scene, member, result == FLY_OK ? fly_scene_list_contents(member->scene, error) : result, error);
}

/* Molecules come first, since a map is cut down to them. */
static fly_result read_all(fly_scene *scene, fly_map_site *site, fly_error *error)
{
    fly_member *members = FLY_AT(scene->members, fly_member, 0), *end = members + scene->members->len;
    fly_result result = FLY_OK;
    guint drawn = 0;
    for (fly_member *member = members; result == FLY_OK && member < end; member++) {
        if (!member->is_volume && (result = read_member(scene, member, error)) == FLY_OK) {
            fly_share_focus(scene, member);
        }
        drawn += member->is_volume || member->scene->model.molecule || member->scene->model.shapes->len > 0;
    }
    *site = result == FLY_OK ? fly_find_site(members, scene->members->len) : *site;
    for (fly_member *member = members; result == FLY_OK && member < end; member++) {
        if (member->is_volume) {
            member->scene->model.has_company = drawn > 1;
            member->scene->model.site = site->atoms ? site : NULL;
            result = read_member(scene, member, error);
        }
    }
    return result;
}

/* The directions of a patient's right and front along a file's X and Y. */
static fly_affine patient_axes(const fly_model *model)
{
    return (fly_affine){
        {{model->front.y * (model->is_left_handed ? -1.0 : 1.0), 0, 0, 0}, {0, model->front.y, 0, 0}, {0, 0, 1, 0}}};
}

/* Scans say where the patient's left is, and formats differ on that. Nothing else is moved. */
static void merge(fly_scene *scene, const fly_member *member)
{
    fly_model *whole = &scene->model, *model = &member->scene->model;
    const fly_affine from = patient_axes(model), to = patient_axes(whole);
    const fly_affine matrix = model->is_anatomical ? fly_affine_times(&to, &from) : FLY_IDENTITY;
    const guint first_node = whole->nodes->len, first_shape = whole->shapes->len;
    fly_model_merge(whole, model, member->name, &matrix);
    for (guint n = first_node; n < whole->nodes->len; n++) {
        fly_node *node = FLY_AT(whole->nodes, fly_node, n);
        node->shape_count *= !member->is_hidden;
        node->is_scenery |= member->is_scenery;
    }
    for (guint s = first_shape; whole->molecule && s < whole->shapes->len; s++) {
        fly_shape *shape = FLY_AT(whole->shapes, fly_shape, s);
        if (shape->triangle_count == 0) { /* points are drawn as the atoms are */
            g_clear_pointer(&shape->normals, g_free);
        }
    }
}

/* The first scan says which way is up, or else the first file. */
static void take_conventions(fly_scene *scene)
{
    const fly_model *leader = &FLY_AT(scene->members, fly_member, 0)->scene->model;
    for (guint m = 1; m < scene->members->len && !leader->is_anatomical; m++) {
        const fly_model *model = &FLY_AT(scene->members, fly_member, m)->scene->model;
        leader = model->is_anatomical ? model : leader;
    }
    fly_model *whole = &scene->model;
    whole->up = leader->up, whole->front = leader->front;
    whole->is_left_handed = leader->is_left_handed, whole->is_anatomical = leader->is_anatomical;
    whole->is_orientation_assumed = leader->is_orientation_assumed;
    whole->is_in_metres = leader->is_in_metres, whole->is_up_unstated = leader->is_up_unstated;
}

fly_result fly_scene_read_members(fly_scene *scene, const char *path, fly_error *error)
{
    fly_map_site site = {0};
    fly_result result = list_members(scene, path, error);
    fly_member *members = FLY_AT(scene->members, fly_member, 0);
    const guint count = scene->members->len;
    result = result == FLY_OK ? read_all(scene, &site, error) : result;
    result = result == FLY_OK ? fly_share_options(scene, members, count, error) : result;
    if (result == FLY_OK) {
        fly_present_molecules(scene, members, count, &site);
        take_conventions(scene);
    }
    g_clear_pointer(&site.atoms, g_array_unref);
    for (fly_member *member = members; result == FLY_OK && member < members + count; member++) {
        const fly_model *model = &member->scene->model;
        result = blame(scene, member, fly_scene_apply_options(member->scene, error), error);
        if (result == FLY_OK && !model->molecule) {
            merge(scene, member);
        }
        fly_model_merge_facts(&scene->model, model, scene->options.others ? member->name : NULL);
        if (scene->options.others && !g_ptr_array_find(scene->names, member->name, NULL)) {
            g_ptr_array_add(scene->names, (void *)member->name);
        }
        g_ptr_array_extend(scene->names, member->scene->names, NULL, NULL);
    }
    const fly_model *whole = &scene->model;
    memcpy(scene->fixed_counts, (guint[]){whole->nodes->len, whole->shapes->len, whole->materials->len},
           sizeof scene->fixed_counts);
    return result;
}

fly_result fly_scene_draw_members(fly_scene *scene, float time, fly_error *error)
{
    fly_model *whole = &scene->model;
    g_array_set_size(whole->nodes, scene->fixed_counts[0]);
    g_array_set_size(whole->shapes, scene->fixed_counts[1]);
    g_array_set_size(whole->materials, scene->fixed_counts[2]);
    whole->atom_count = 0;
    for (guint m = 0; m < scene->members->len; m++) {
        const fly_member *member = FLY_AT(scene->members, fly_member, m);
        const fly_model *model = &member->scene->model;
        if (!model->molecule || member->is_hidden) {
            continue;
        }
        const fly_result result = blame(scene, member, fly_scene_draw_molecules(member->scene, time, error), error);
        if (result != FLY_OK) {
            return result;
        }
        merge(scene, member);
        whole->atom_count += model->atom_count;
        if (model->focus_radius > 0) {
            whole->focus_center = model->focus_center, whole->focus_radius = model->focus_radius;
            g_array_unref(whole->focus_atoms);
            whole->focus_atoms = g_array_ref(model->focus_atoms);
            whole->is_sectioned = model->is_sectioned;
            whole->section_normal = model->section_normal, whole->section_offset = model->section_offset;
        }
        if (model->focus_radius > 0 && !scene->is_placed && fly_length(member->scene->favoured_back) > 0.0f) {
            scene->favoured_back = member->scene->favoured_back, scene->favoured_up = member->scene->favoured_up;
        }
        fly_model_merge_notes(whole, model, scene->options.others ? member->name : NULL);
    }
    return FLY_OK;
}
