/* Chooses each atom's representations: the defaults, then the options in order. */
#include "studio/scene/molecule/depicter.h"

#include <string.h>

enum { SMALL_MOLECULE = 1000 }; /* atoms */

#define WIDEST_POCKET 12.0f /* radius, in angstroms */

const char *const fly_representation_names[] = {"spheres", "ball-and-stick", "sticks",
                                                "cartoon", "surface",        NULL}; /* by bit */

fly_result fly_select_names(const fly_depicter *state, const char *const *names, fly_error *error)
{
    size_t count = state->out->count;
    for (size_t i = 0; i < count; i++) {
        state->selected[i] = !names && state->out->styles[i] != FLY_HIDDEN;
    }
    for (; names && *names; names++) {
        g_autofree bool *named = g_new0(bool, count);
        if (fly_molecule_select(state->molecule, state->out->atoms, count, *names, named, error) != FLY_OK) {
            return FLY_ERROR_ARGUMENT;
        }
        bool has_solute = false;
        for (size_t i = 0; i < count; i++) {
            has_solute |= named[i] && state->solvation[i] == FLY_SOLUTE;
        }
        for (size_t i = 0; i < count; i++) {
            state->selected[i] |= named[i] && !(has_solute && fly_is_set_aside(state, i));
        }
    }
    return FLY_OK;
}

const char *fly_select_assigned(const fly_depicter *state, const char *assignment, fly_error *error)
{
    const char *equals = strchr(assignment, '=');
    g_autofree char *name = g_strndup(assignment, equals ? (gsize)(equals - assignment) : 0);
    if (fly_select_names(state, equals ? (const char *const[]){name, NULL} : NULL, error) != FLY_OK) {
        return NULL;
    }
    return equals ? equals + 1 : assignment;
}

bool fly_selects_polymer(const fly_depicter *state)
{
    bool has_polymer = false;
    for (size_t i = 0; i < state->out->count; i++) {
        has_polymer |= state->selected[i] && fly_depicter_residue(state, i)->kind == FLY_POLYMER;
    }
    return has_polymer;
}

static void set_style(const fly_depicter *state, int style)
{
    for (size_t i = 0; i < state->out->count; i++) {
        state->out->styles[i] = state->selected[i] ? (uint8_t)style : state->out->styles[i];
    }
}

static void set_usual_styles(const fly_depicter *state, bool keeps_all)
{
    size_t count = 0;
    for (size_t i = 0; i < state->out->count; i++) {
        state->selected[i] = keeps_all || state->solvation[i] != FLY_FREE_SOLVENT;
        count += state->selected[i];
    }
    memset(state->out->styles, FLY_HIDDEN, state->out->count);
    set_style(state,
              !fly_selects_polymer(state) && count <= SMALL_MOLECULE ? FLY_BALL_AND_STICK_STYLE : FLY_SPHERES_STYLE);
}

/* Counts the residues of each name that were set aside, and that no option has brought back or hidden. */
static void note_solvent(const fly_depicter *state, bool has_hidden)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autoptr(GArray) counts = g_array_new(FALSE, TRUE, sizeof(size_t));
    for (size_t i = 0; i < state->out->count; i++) {
        bool starts_residue = i == 0 || state->out->atoms[i].residue != state->out->atoms[i - 1].residue;
        if (starts_residue && fly_is_set_aside(state, i) && !(has_hidden && state->selected[i])) {
            const char *name =
                fly_depicter_residue(state, i)->kind == FLY_WATER ? NULL : fly_depicter_residue(state, i)->name;
            guint index = names->len;
            if (!g_ptr_array_find(names, name, &index)) {
                g_ptr_array_add(names, (void *)name);
                g_array_set_size(counts, names->len);
            }
            ++*FLY_AT(counts, size_t, index);
        }
    }
    for (guint n = 0; n < names->len; n++) {
        size_t count = *FLY_AT(counts, size_t, n);
        if (names->pdata[n]) {
            fly_model_note_set_aside(state->molecule->model, "%zu free %s", count, (const char *)names->pdata[n]);
        } else {
            fly_model_note_set_aside(state->molecule->model, "%zu water%s", count, count > 1 ? "s" : "");
        }
    }
}

static fly_sphere enclose_selected(const fly_depicter *state, size_t *count)
{
    const fly_depiction *out = state->out;
    fly_vec3 low = fly_splat(INFINITY), high = fly_splat(-INFINITY);
    for (size_t i = 0; i < out->count; i++) {
        low = state->selected[i] ? fly_min3(low, out->atoms[i].position) : low;
        high = state->selected[i] ? fly_max3(high, out->atoms[i].position) : high;
        *count += state->selected[i];
    }
    fly_sphere sphere = {fly_mix(low, high, 0.5f), 0.0f};
    for (size_t i = 0; i < out->count; i++) {
        float extent = fly_length(fly_sub(out->atoms[i].position, sphere.center)) + 1.5f;
        sphere.radius = state->selected[i] ? fly_maxf(sphere.radius, extent) : sphere.radius;
    }
    return sphere;
}

/* The first atom of a focus that is one bound ligand's name, or else the count of atoms. */
static size_t first_of_named_ligand(const fly_depicter *state, const char *const *names)
{
    size_t first = state->out->count;
    bool has_polymer = false;
    for (size_t i = 0; i < state->out->count; i++) {
        const fly_residue *residue = fly_depicter_residue(state, i);
        has_polymer |= residue->kind == FLY_POLYMER;
        if (state->selected[i] && (residue->kind != FLY_LIGAND || state->solvation[i] == FLY_FREE_SOLVENT || names[1] ||
                                   g_ascii_strcasecmp(names[0], residue->name) != 0)) {
            return state->out->count;
        }
        first = state->selected[i] ? MIN(first, i) : first;
    }
    return has_polymer ? first : state->out->count;
}

fly_result fly_select_focus(const fly_depicter *state, fly_error *error)
{
    const fly_depiction *out = state->out;
    const char *const *names = state->molecule->model->options->focus;
    if (fly_select_names(state, names, error) != FLY_OK) {
        return FLY_ERROR_ARGUMENT;
    }
    size_t count = 0, others = 0;
    const size_t first = first_of_named_ligand(state, names);
    if (first == out->count || enclose_selected(state, &count).radius <= WIDEST_POCKET || count > SMALL_MOLECULE) {
        return FLY_OK;
    }
    const fly_residue *other = NULL;
    bool is_far = false;
    for (size_t i = first; i < out->count; i++) {
        if (state->selected[i] && i > first && out->atoms[i].residue != out->atoms[i - 1].residue) {
            is_far = fly_distance(out->atoms[i].position, out->atoms[first].position) > WIDEST_POCKET;
            other = !other && is_far ? fly_depicter_residue(state, i) : other;
            others += is_far;
        }
        state->selected[i] &= !is_far;
    }
    if (other) {
        fly_model_note(state->molecule->model, "%s has %zu more cop%s elsewhere, such as --focus %s:%s%d", other->name,
                       others, others > 1 ? "ies" : "y", other->chain, other->name, other->number);
    }
    return FLY_OK;
}

/* A ligand, or a few residues, stand as sticks in the surface of the rest. Scattered solvent has no pocket. Returns
 * whether there is one. */
static bool apply_focus(const fly_depicter *state)
{
    const fly_depiction *out = state->out;
    size_t count = 0;
    bool has_solvent = false;
    state->out->focus = enclose_selected(state, &count);
    for (size_t i = 0; i < out->count; i++) {
        has_solvent |= state->selected[i] && state->solvation[i] == FLY_FREE_SOLVENT;
        if (state->selected[i] && fly_is_set_aside(state, i)) {
            out->styles[i] = FLY_SPHERES_STYLE;
        }
        out->is_scenery[i] = state->molecule->model->options->within == 0.0f && !state->selected[i];
    }
    const bool has_pocket = !(has_solvent && out->focus.radius > WIDEST_POCKET) &&
                            (!fly_selects_polymer(state) || 10 * count < out->count) && count <= SMALL_MOLECULE;
    for (size_t i = 0; has_pocket && i < out->count; i++) {
        const bool is_wall = !state->selected[i] && fly_depicter_residue(state, i)->kind == FLY_POLYMER;
        if (out->styles[i] != FLY_HIDDEN) {
            out->styles[i] = is_wall ? FLY_SURFACE_STYLE : FLY_STICKS_STYLE;
        }
    }
    return has_pocket;
}

static bool have_one_name(const char *a, const char *b)
{
    const char *equals = strchr(a, '=');
    return equals ? strncmp(a, b, (size_t)(equals - a) + 1) == 0 : !strchr(b, '=');
}

/* Options with one NAME add up. Otherwise an option replaces what its part had, except that a cartoon stays. A
 * surface with no name is the polymer's, so that ligands show in their pockets. */
static fly_result apply_representation(const fly_depicter *state, const char *const *all, const char *const *given,
                                       fly_error *error)
{
    const char *value = fly_select_assigned(state, *given, error);
    const int bit = value ? fly_find_name(fly_representation_names, value, "representation", error) : -1;
    if (bit < 0) {
        return FLY_ERROR_ARGUMENT;
    }
    const unsigned style = 1u << bit;
    bool adds = false;
    for (const char *const *earlier = all; earlier < given; earlier++) {
        adds |= have_one_name(*given, *earlier);
    }
    const unsigned kept = !adds ? FLY_CARTOON_STYLE : style & FLY_ATOM_STYLES ? ~(unsigned)FLY_ATOM_STYLES : ~0u;
    const bool spares_ligands = style == FLY_SURFACE_STYLE && value == *given && fly_selects_polymer(state);
    for (size_t i = 0; i < state->out->count; i++) {
        uint8_t *styles = &state->out->styles[i];
        if (state->selected[i] && spares_ligands && fly_depicter_residue(state, i)->kind != FLY_POLYMER) {
            *styles = adds ? *styles : FLY_STICKS_STYLE;
        } else if (state->selected[i]) {
            *styles = (uint8_t)((*styles & kept) | style);
            state->out->is_veiled =
                *styles & FLY_SURFACE_STYLE ? adds && *styles != FLY_SURFACE_STYLE : state->out->is_veiled;
        }
    }
    return FLY_OK;
}

/* What has no backbone to follow is drawn as sticks in place of a cartoon. */
static void replace_missing_cartoons(const fly_depicter *state)
{
    const fly_depiction *out = state->out;
    guint next = 0;
    for (int i = 0; i < (int)out->count; i++) {
        if (!(out->styles[i] & FLY_CARTOON_STYLE)) {
            continue;
        }
        const GArray *backbone = fly_depicter_backbone(state);
        while (next < backbone->len && FLY_AT(backbone, fly_monomer, next)->end <= i) {
            next++;
        }
        if (next == backbone->len || FLY_AT(backbone, fly_monomer, next)->first > i) {
            out->styles[i] ^= FLY_CARTOON_STYLE;
            out->styles[i] |= out->styles[i] & FLY_ATOM_STYLES ? 0 : FLY_STICKS_STYLE;
        }
    }
}

/* A cartoon stands for the backbone, so the sticks on it are side chains alone, or sugars and bases. Proline's ring
 * needs its nitrogen. */
static void hide_backbone_sticks(const fly_depicter *state)
{
    static const char *const peptide[] = {"N", "C",  "O",  "OXT", "O1", "O2", "OT1", "OT2", "OC1", "OC2",
                                          "H", "HN", "H1", "H2",  "H3", "HA", "HA1", "HA2", "HA3", NULL},
                             *const phosphate[] = {"P",    "OP1",  "OP2", "OP3", "O1P",  "O2P",  "O3P",
                                                   "O5'",  "C5'",  "O3'", "H5'", "H5''", "H5'1", "H5'2",
                                                   "HO5'", "HO3'", "H5T", "H3T", NULL};
    const fly_depiction *out = state->out;
    for (guint m = 0; out->backbone && m < out->backbone->len; m++) {
        const fly_monomer *monomer = FLY_AT(out->backbone, fly_monomer, m);
        const unsigned styles = out->styles[monomer->guide];
        if (!(styles & FLY_CARTOON_STYLE) || !(styles & FLY_BONDED_STYLES)) {
            continue;
        }
        const bool is_proline = strcmp(fly_depicter_residue(state, (size_t)monomer->guide)->name, "PRO") == 0;
        for (int i = monomer->first; i < monomer->end; i++) {
            for (const char *const *name = monomer->is_nucleotide ? phosphate : peptide + is_proline; *name; name++) {
                if (fly_atom_is(&out->atoms[i], *name) && i != monomer->guide) {
                    out->styles[i] &= (uint8_t)~FLY_BONDED_STYLES;
                }
            }
        }
    }
}

static void present_focus(const fly_depicter *state, bool has_pocket, const fly_scene_options *options)
{
    fly_depiction *out = state->out;
    g_autoptr(GArray) focus = g_array_new(FALSE, FALSE, sizeof(fly_vec3));
    for (size_t i = 0; i < out->count; i++) {
        g_array_append_vals(focus, &out->atoms[i].position,
                            state->selected[i] && (has_pocket || out->styles[i] != FLY_HIDDEN));
    }
    if (has_pocket) {
        fly_section_if_buried(state, focus);
        if (out->backbone && out->backbone->len > 0) {
            fly_depict_site(state, focus, options);
        }
    } else if (focus->len > 0) {
        out->framed_atoms = g_steal_pointer(&focus);
        if (!state->molecule->was_drawn) {
            fly_choose_chain_view(state);
        }
    }
}

static fly_result apply_styles(const fly_depicter *state, const fly_scene_options *options, fly_error *error)
{
    set_usual_styles(state, options->keeps_all);
    if (options->focus && fly_select_focus(state, error) != FLY_OK) {
        return FLY_ERROR_ARGUMENT;
    }
    const bool has_pocket = options->focus && apply_focus(state);
    for (const char *const *given = options->representations; given && *given; given++) {
        if (apply_representation(state, options->representations, given, error) != FLY_OK) {
            return FLY_ERROR_ARGUMENT;
        }
    }
    replace_missing_cartoons(state);
    if (options->hide) {
        if (fly_select_names(state, options->hide, error) != FLY_OK) {
            return FLY_ERROR_ARGUMENT;
        }
        set_style(state, FLY_HIDDEN);
    }
    note_solvent(state, options->hide != NULL);
    if (options->focus && fly_select_focus(state, NULL) == FLY_OK) {
        present_focus(state, has_pocket, options);
    }
    hide_backbone_sticks(state);
    return FLY_OK;
}

fly_result fly_molecule_depict(const fly_molecule *molecule, fly_depiction *depiction, fly_error *error)
{
    g_autofree bool *selected = g_new0(bool, depiction->count);
    g_autofree uint8_t *solvation = g_new(uint8_t, depiction->count);
    fly_molecule_find_solvent(molecule, depiction->atoms, depiction->count, solvation);
    const fly_depicter state = {molecule, depiction, selected, solvation};
    const fly_result result = apply_styles(&state, molecule->model->options, error);
    return result == FLY_OK ? fly_color_atoms(&state, error) : result;
}
