/* A ligand or a few residues on a cartoon, as papers show a binding site: with the side chains that touch them, and
 * with no ribbon in front or far behind. */
#include "studio/scene/model/spatial_hash.h"
#include "studio/scene/molecule/depicter.h"
#include "studio/scene/molecule/site_view.h"

#define MARGIN 6.0f /* angstroms of cartoon, beyond the sphere that is framed */
#define FRONT 5.0f  /* of cartoon, nearer to the camera than the middle of the focus */
#define CLEARANCE 3.0f

enum { SHORTEST_RUN = 7 /* residues */ };

static void show_lining(const fly_depiction *out, const GArray *focus)
{
    g_auto(fly_spatial_hash) grid;
    fly_spatial_hash_init(&grid, (const fly_vec3 *)focus->data, focus->len, FLY_CONTACT);
    for (guint m = 0; m < out->backbone->len; m++) {
        const fly_monomer *monomer = FLY_AT(out->backbone, fly_monomer, m);
        bool touches = false;
        for (int i = monomer->first; out->styles[monomer->guide] == FLY_CARTOON_STYLE && i < monomer->end; i++) {
            touches |= out->atoms[i].element != FLY_HYDROGEN &&
                       fly_spatial_hash_find(&grid, out->atoms[i].position, &(struct fly_neighbour){0}, 1) > 0;
        }
        for (int i = monomer->first; touches && i < monomer->end; i++) {
            out->styles[i] |= out->styles[i] != FLY_HIDDEN ? FLY_STICKS_STYLE : 0;
            out->is_scenery[i] = false;
        }
    }
}

/* A side chain keeps the ribbon on either side of it. */
static bool is_needed(const fly_depiction *out, guint m)
{
    const fly_monomer *monomer = FLY_AT(out->backbone, fly_monomer, m);
    return out->styles[monomer->guide] & FLY_ATOM_STYLES ||
           (monomer->is_linked && out->styles[monomer[-1].guide] & FLY_ATOM_STYLES) ||
           (m + 1 < out->backbone->len && monomer[1].is_linked && out->styles[monomer[1].guide] & FLY_ATOM_STYLES);
}

static void choose_view(const fly_depicter *state, const GArray *focus)
{
    fly_depiction *out = state->out;
    g_autoptr(GArray) neighbours = g_array_new(FALSE, FALSE, sizeof(fly_vec3));
    for (guint m = 0; m < out->backbone->len; m++) {
        const fly_monomer *monomer = FLY_AT(out->backbone, fly_monomer, m);
        for (int i = is_needed(out, m) ? monomer->first : monomer->end; i < monomer->end; i++) {
            const bool shows =
                out->styles[i] & FLY_ATOM_STYLES || i == monomer->guide || i == monomer->head || i == monomer->tail;
            g_array_append_vals(neighbours, &out->atoms[i].position, shows && !state->selected[i]);
        }
    }
    fly_choose_site_view(focus, neighbours, &out->view_back, &out->view_up);
}

static bool is_in_the_way(const fly_depiction *out, const GArray *focus, fly_vec3 place)
{
    bool covers = fly_dot(fly_sub(place, out->focus.center), out->view_back) > FRONT;
    for (guint i = 0; i < focus->len; i++) {
        const fly_vec3 offset = fly_sub(place, *FLY_AT(focus, fly_vec3, i));
        const float along = fly_dot(offset, out->view_back);
        covers |= along > 0.0f && fly_dot(offset, offset) - along * along < CLEARANCE * CLEARANCE;
    }
    return covers;
}

/* Returns whether any was taken. Short scraps go too. */
static bool crop_cartoon(const fly_depiction *out, const GArray *focus, float reach)
{
    const fly_monomer *monomers = (const fly_monomer *)out->backbone->data;
    bool is_cropped = false;
    for (guint first = 0, end; first < out->backbone->len; first = end) {
        bool has_needed = false;
        for (end = first; end < out->backbone->len && (end == first || monomers[end].is_linked); end++) {
            const fly_vec3 place = out->atoms[monomers[end].guide].position;
            if (!is_needed(out, end) &&
                (fly_distance(place, out->focus.center) > reach || is_in_the_way(out, focus, place))) {
                break;
            }
            has_needed |= is_needed(out, end);
        }
        end = MAX(end, first + 1);
        const bool is_kept = has_needed || end - first >= SHORTEST_RUN;
        for (int i = monomers[first].first; !is_kept && i < monomers[end - 1].end; i++) {
            is_cropped |= (out->styles[i] & FLY_CARTOON_STYLE) != 0;
            out->styles[i] &= (uint8_t)~FLY_CARTOON_STYLE;
        }
    }
    return is_cropped;
}

/* They would float where the cartoon was. */
static void hide_far_ligands(const fly_depicter *state, float reach)
{
    const fly_depiction *out = state->out;
    for (size_t first = 0, end = 0; first < out->count; first = end) {
        bool is_far = fly_depicter_residue(state, first)->kind != FLY_POLYMER;
        for (; end < out->count && out->atoms[end].residue == out->atoms[first].residue; end++) {
            is_far &= fly_distance(out->atoms[end].position, out->focus.center) > reach;
        }
        memset(out->styles + first, FLY_HIDDEN, is_far ? end - first : 0);
    }
}

void fly_depict_site(const fly_depicter *state, const GArray *focus, const fly_scene_options *options)
{
    fly_depiction *out = state->out;
    bool has_surface = false;
    for (size_t i = 0; i < out->count; i++) {
        has_surface |= (out->styles[i] & FLY_SURFACE_STYLE) != 0;
    }
    out->is_site = true;
    show_lining(out, focus);
    if (!has_surface) {
        choose_view(state, focus);
    } else if (!out->is_sectioned) {
        return;
    }
    const float framed = out->focus.radius + options->within;
    if (!options->keeps_all && !options->clip && crop_cartoon(out, focus, framed + MARGIN)) {
        hide_far_ligands(state, fly_maxf(framed, out->focus.radius + FLY_CONTACT));
        fly_model_note_set_aside(state->molecule->model, "the cartoon in front of the focus, and all far from it");
    }
}
