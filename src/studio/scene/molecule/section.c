/* A buried focus has no opening to look into, so it is shown in a section of the surface. A hole dug to it would pass
 * for a pocket. */
#include "studio/scene/molecule/depicter.h"
#include "studio/scene/molecule/site_view.h"

#define DEEPEST_ATOM 1.6f  /* angstroms behind the plane: a deeper one might pass under the cut face */
#define DEEPEST_PLANE 3.0f /* behind the middle of the focus: a deeper one would leave little of the cavity */
#define WIDEST_SITE 20.0f  /* radius: a wider focus is scattered, and no one plane would show it */

enum { DIRECTIONS = 120, FEW = 3 /* atoms */ };

/* Counts, up to `enough`, the surface's atoms in a shaft from the focus. */
static size_t count_in_shaft(const fly_depicter *state, fly_vec3 direction, size_t enough)
{
    const fly_depiction *out = state->out;
    const float radius = fly_maxf(0.6f * out->focus.radius, 3.5f);
    size_t count = 0;
    for (size_t i = 0; i < out->count && count < enough; i++) {
        const fly_vec3 offset = fly_sub(out->atoms[i].position, out->focus.center);
        const float along = fly_dot(offset, direction);
        count += out->styles[i] & FLY_SURFACE_STYLE && !state->selected[i] && along > 0.0f &&
                 fly_dot(offset, offset) - along * along < radius * radius;
    }
    return count;
}

static bool is_buried(const fly_depicter *state)
{
    if (state->out->focus.radius > WIDEST_SITE) {
        return false;
    }
    int d = 0;
    while (d < DIRECTIONS && count_in_shaft(state, fly_spiral_point(d, DIRECTIONS), FEW + 1) > FEW) {
        d++;
    }
    return d == DIRECTIONS;
}

/* Broadside, from the side that has less to take away. Nothing stays in front of the focus but its own atoms. */
static void choose_view(const fly_depicter *state, const GArray *focus)
{
    fly_depiction *out = state->out;
    out->view_back = fly_v3(0.0f, 0.0f, 1.0f), out->view_up = fly_v3(0.0f, 1.0f, 0.0f);
    fly_choose_site_view(focus, focus, &out->view_back, &out->view_up);
    const fly_vec3 opposite = fly_scale(out->view_back, -1.0f);
    if (count_in_shaft(state, opposite, SIZE_MAX) < count_in_shaft(state, out->view_back, SIZE_MAX)) {
        out->view_back = opposite;
    }
}

static float plane_offset(const GArray *focus, fly_vec3 normal)
{
    float mean = 0.0f, least = INFINITY;
    for (guint i = 0; i < focus->len; i++) {
        const float height = fly_dot(*FLY_AT(focus, fly_vec3, i), normal);
        mean += height / (float)focus->len;
        least = fly_minf(least, height);
    }
    return fly_clampf(least + DEEPEST_ATOM, mean - DEEPEST_PLANE, mean);
}

/* They would float where the surface was. */
static void hide_ligands_in_front(const fly_depicter *state)
{
    const fly_depiction *out = state->out;
    for (size_t first = 0, end = 0; first < out->count; first = end) {
        bool is_in_front = fly_depicter_residue(state, first)->kind != FLY_POLYMER;
        for (; end < out->count && out->atoms[end].residue == out->atoms[first].residue; end++) {
            const fly_vec3 place = out->atoms[end].position;
            is_in_front &= !state->selected[end] && fly_dot(place, out->view_back) > out->section_offset &&
                           fly_distance(place, out->focus.center) > out->focus.radius + FLY_CONTACT;
        }
        memset(out->styles + first, FLY_HIDDEN, is_in_front ? end - first : 0);
    }
}

void fly_section_if_buried(const fly_depicter *state, const GArray *focus)
{
    const fly_molecule *molecule = state->molecule;
    fly_depiction *out = state->out;
    out->is_sectioned =
        molecule->was_drawn ? molecule->model->is_sectioned : !molecule->model->options->cut && is_buried(state);
    if (!out->is_sectioned) {
        return;
    }
    if (molecule->was_drawn) { /* the camera stays where the first frame put it */
        out->view_back = molecule->view_back, out->view_up = molecule->view_up;
    } else {
        choose_view(state, focus);
        fly_model_warn(molecule->model,
                       "the focus is buried, so the surface is cut open; the flat grey face is the cut");
    }
    out->section_offset = plane_offset(focus, out->view_back);
    hide_ligands_in_front(state);
}
