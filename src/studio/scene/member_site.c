/* What figures show of a molecule that has company: sticks in a crystal's density, the residues round a ligand, and
 * otherwise a cartoon. Spheres, the usual default, would hide the other files. */
#include "studio/scene/members.h"
#include "studio/scene/model/spatial_hash.h"
#include "studio/scene/molecule/frames.h"
#include "studio/scene/molecule/site_view.h"

#define CARVE 2.0f /* angstroms round the atoms, within which a map is drawn */

static const char *const sticks[] = {"sticks", NULL}, *const cartoon[] = {"cartoon", NULL};

/* A chain's blue would be confused with nitrogen's, and with the map's. */
static const char *const grey_carbons[] = {"polymer=#bbbbbb", NULL};

static const fly_atom *first_atoms(const fly_molecule *molecule, guint *count)
{
    const fly_conformation *frame = fly_molecule_frame_at(molecule, 0.0f);
    *count = frame->atom_count;
    return FLY_AT(molecule->atoms, fly_atom, frame->first_atom);
}

static fly_double3 place_of(const fly_molecule *molecule, const fly_atom *atom)
{
    const fly_double3 origin = molecule->anchor.origin;
    return (fly_double3){origin.x + atom->position.x, origin.y + atom->position.y, origin.z + atom->position.z};
}

static bool has_focus(const fly_member *member)
{
    return member->scene->model.molecule && (member->is_in_focus || member->scene->options.focus);
}

fly_map_site fly_find_site(const fly_member *members, size_t count)
{
    fly_map_site site = {g_array_new(FALSE, FALSE, sizeof(fly_double3)), CARVE, false};
    for (size_t m = 0; m < count; m++) {
        site.is_focus |= has_focus(&members[m]);
    }
    for (const fly_member *member = members; member < members + count; member++) {
        const fly_molecule *molecule = member->scene->model.molecule;
        if (!molecule || site.is_focus != has_focus(member)) {
            continue;
        }
        guint atom_count;
        const fly_atom *atoms = first_atoms(molecule, &atom_count);
        const char *const *names = member->scene->options.focus;
        g_autofree bool *selected = g_new0(bool, atom_count);
        for (const char *const *name = names; name && *name; name++) {
            fly_molecule_select(molecule, atoms, atom_count, *name, selected, NULL);
        }
        for (guint i = 0; i < atom_count; i++) {
            const bool is_taken = names ? selected[i] : fly_residue_of(molecule, &atoms[i])->kind != FLY_WATER;
            g_array_append_vals(site.atoms, (fly_double3[]){place_of(molecule, &atoms[i])}, is_taken);
        }
    }
    if (site.atoms->len == 0) {
        g_clear_pointer(&site.atoms, g_array_unref);
    }
    return site;
}

/* A site in focus, and the atoms that are shown round it, from its middle. */
typedef struct surroundings {
    fly_double3 center;
    GArray *site, *neighbours; /* of fly_vec3 */
    fly_spatial_hash grid;
} surroundings;

/* Hides the residues with no atom near the site, by their ranges. */
static void hide_far_residues(const fly_member *member, const surroundings *round)
{
    fly_scene_options *options = &member->scene->options;
    const fly_molecule *molecule = member->scene->model.molecule;
    GPtrArray *hidden = fly_scene_new_list(member->scene);
    for (const char *const *name = options->hide; name && *name; name++) {
        g_ptr_array_add(hidden, g_strdup(*name));
    }
    guint count;
    const fly_atom *atoms = first_atoms(molecule, &count);
    const fly_residue *run = NULL, *last = NULL;
    for (guint first = 0, end = 0; first <= count; first = MAX(end, first + 1)) {
        const fly_residue *residue = first < count ? fly_residue_of(molecule, &atoms[first]) : NULL;
        bool is_near = false;
        const guint shown = round->neighbours->len;
        for (; end < count && atoms[end].residue == atoms[first].residue; end++) {
            const fly_vec3 place = fly_offset_in(round->center, place_of(molecule, &atoms[end]), 1);
            is_near |= fly_spatial_hash_find(&round->grid, place, &(struct fly_neighbour){0}, 1) > 0;
            g_array_append_val(round->neighbours, place);
        }
        g_array_set_size(round->neighbours,
                         is_near && residue && residue->kind != FLY_WATER ? round->neighbours->len : shown);
        if (run && (!residue || is_near || residue->chain != run->chain || residue->number < last->number ||
                    residue->number > last->number + 1)) {
            g_ptr_array_add(hidden, g_strdup_printf("%s:%d-%d", run->chain, run->number, last->number));
            run = NULL;
        }
        run = run || is_near ? run : residue;
        last = residue;
    }
    options->hide = hidden->len > 0 ? (const char *const *)hidden->pdata : NULL;
}

static void set_usual_style(const fly_member *member, const char *const *style)
{
    fly_scene_options *options = &member->scene->options;
    options->representations = options->representations ? options->representations : style;
}

static void present_site(fly_scene *whole, fly_member *members, size_t count, const fly_map_site *site,
                         bool shows_residues)
{
    fly_box box = FLY_EMPTY_BOX;
    for (guint i = 0; i < site->atoms->len; i++) {
        fly_box_enclose(&box, (fly_box){*FLY_AT(site->atoms, fly_double3, i), *FLY_AT(site->atoms, fly_double3, i)});
    }
    g_autoptr(GArray) places = g_array_new(FALSE, FALSE, sizeof(fly_vec3)),
                      neighbours = g_array_new(FALSE, FALSE, sizeof(fly_vec3));
    surroundings round = {fly_box_middle(box), places, .neighbours = neighbours};
    whole->model.focus_center = round.center;
    for (guint i = 0; i < site->atoms->len; i++) {
        const fly_vec3 place = fly_offset_in(round.center, *FLY_AT(site->atoms, fly_double3, i), 1);
        whole->model.focus_radius = MAX(whole->model.focus_radius, fly_length(place) + CARVE);
        g_array_append_val(places, place);
    }
    fly_spatial_hash_init(&round.grid, FLY_AT(places, fly_vec3, 0), places->len, fly_maxf(whole->options.within, 0.1f));
    for (fly_member *member = members; member < members + count; member++) {
        if (member->scene->model.molecule && shows_residues && !member->scene->options.representations) {
            hide_far_residues(member, &round);
            set_usual_style(member, sticks);
            member->scene->options.focus = NULL; /* which would put the rest under a surface */
        }
    }
    fly_spatial_hash_clear(&round.grid);
    whole->model.focus_radius *= neighbours->len == 0; /* if all else is hidden, what is left is the subject */
    if (neighbours->len > 0) {
        fly_choose_site_view(places, neighbours, &whole->favoured_back, &whole->favoured_up);
    }
}

void fly_present_molecules(fly_scene *whole, fly_member *members, size_t count, const fly_map_site *site)
{
    bool has_map = false, has_crystal_map = false, has_other_molecule = false;
    for (const fly_member *member = members; member < members + count; member++) {
        has_map |= member->scene->model.is_map;
        has_crystal_map |= member->scene->model.is_crystal_map;
        has_other_molecule |= member->scene->model.molecule && !has_focus(member);
    }
    if (site->atoms && site->is_focus && (has_map || has_other_molecule)) {
        present_site(whole, members, count, site, has_map || whole->options.within > 0.0f);
    }
    for (const fly_member *member = members; member < members + count; member++) {
        const fly_molecule *molecule = member->scene->model.molecule;
        member->scene->model.is_in_map = has_map && molecule;
        bool has_polymer = false;
        for (guint r = 0; molecule && r < molecule->residues->len; r++) {
            has_polymer |= FLY_AT(molecule->residues, fly_residue, r)->kind == FLY_POLYMER;
        }
        if (has_polymer && !member->scene->options.focus) {
            set_usual_style(member, has_crystal_map ? sticks : cartoon);
        }
        fly_scene_options *options = &member->scene->options;
        if (has_polymer && options->representations == sticks && !options->colors) {
            options->colors = grey_carbons;
        }
    }
}
