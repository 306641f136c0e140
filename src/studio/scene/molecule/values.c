/* The values that atoms can be coloured by, each with the scale that its readers know. */
#include "studio/scene/model/color_scale.h"
#include "studio/scene/molecule/depicter.h"

#include <string.h>

typedef enum value_kind { PLDDT, RAINBOW, SECONDARY, B_FACTOR, CHARGE, RADIUS, HEIGHT } value_kind;

enum { ATOMS_PER_DIRECTION = 15, FEWEST_DIRECTIONS = 500 };

const char *const fly_atom_value_names[] = {"plddt",  "rainbow", "secondary", "b-factor",
                                            "charge", "radius",  "height",    NULL};

static const fly_color_scale usual_scales[] = {
    [PLDDT] = {.title = "pLDDT", .palette = FLY_PLDDT_CLASSES},
    [RAINBOW] = {.title = "Sequence", .palette = FLY_RAINBOW, .high = 1.0f, .ends = {"N", "C"}},
    [SECONDARY] = {.title = "Structure", .palette = FLY_SECONDARY_CLASSES},
    [B_FACTOR] = {.title = "B-factor (Å²)", .palette = FLY_BLUE_WHITE_RED},
    [CHARGE] = {.title = "Charge (e)", .palette = FLY_RED_WHITE_BLUE},
    [RADIUS] = {.title = "Radius (Å)", .palette = FLY_RAINBOW},
    [HEIGHT] = {.title = "Height (Å)", .palette = FLY_VIRIDIS},
};

static value_kind kind_of(const char *choice)
{
    value_kind kind = PLDDT;
    while (kind < HEIGHT && !fly_choice_is(choice, fly_atom_value_names[kind])) {
        kind++;
    }
    return kind;
}

bool fly_is_polymer_value(const char *choice)
{
    return kind_of(choice) <= SECONDARY;
}

bool fly_molecule_has_value(const fly_molecule *molecule, const char *name)
{
    const value_kind kind = kind_of(name);
    bool has_any = kind >= RADIUS;
    for (guint i = 0; kind < RADIUS && i < FLY_AT(molecule->frames, fly_conformation, 0)->atom_count; i++) {
        const fly_atom *atom = FLY_AT(molecule->atoms, fly_atom, i);
        if (kind == PLDDT && atom->b_factor > 100.0f) {
            return false;
        }
        has_any |= kind == CHARGE                      ? atom->charge != 0.0f
                   : kind == PLDDT || kind == B_FACTOR ? atom->b_factor != 0.0f
                                                       : fly_residue_of(molecule, atom)->kind == FLY_POLYMER;
    }
    return has_any;
}

/* AlphaFold writes it in the B-factor's column from 0 to 100, and some others from 0 to 1. */
static fly_result classify_confidence(const fly_depicter *state, const bool *is_chosen, float *values, fly_error *error)
{
    const fly_depiction *out = state->out;
    float highest = 0.0f;
    for (size_t i = 0; i < out->count; i++) {
        highest = is_chosen[i] ? fly_maxf(highest, out->atoms[i].b_factor) : highest;
    }
    if (highest > 100.0f) {
        return fly_fail(error, FLY_ERROR_ARGUMENT, "the B-factors reach %g, so they are not pLDDT; try b-factor",
                        (double)highest);
    }
    for (size_t i = 0; i < out->count; i++) {
        const float confidence = out->atoms[i].b_factor * (highest <= 1.0f ? 100.0f : 1.0f);
        values[i] = (float)((confidence >= 50.0f) + (confidence >= 70.0f) + (confidence >= 90.0f));
    }
    return FLY_OK;
}

/* From 0 to 1 along what is chosen of each chain. */
static void number_residues(const fly_depicter *state, const bool *is_chosen, float *values, fly_color_scale *scale)
{
    const GArray *backbone = fly_depicter_backbone(state);
    const fly_monomer *monomers = (const fly_monomer *)backbone->data;
    bool has_kind[2] = {false, false};
    for (guint first = 0, end = 0; first < backbone->len; first = end) {
        const guint strand = fly_depicter_residue(state, (size_t)monomers[first].guide)->strand;
        int count = 0, passed = 0;
        for (; end < backbone->len && fly_depicter_residue(state, (size_t)monomers[end].guide)->strand == strand;
             end++) {
            count += is_chosen[monomers[end].guide];
        }
        for (const fly_monomer *monomer = monomers + first; monomer < monomers + end; monomer++) {
            for (int i = monomer->first; i < monomer->end; i++) {
                values[i] = (float)passed / (float)MAX(count - 1, 1);
            }
            passed += is_chosen[monomer->guide];
            has_kind[monomer->is_nucleotide] |= is_chosen[monomer->guide];
        }
    }
    if (has_kind[true]) {
        scale->ends[0] = has_kind[false] ? "N, 5′" : "5′";
        scale->ends[1] = has_kind[false] ? "C, 3′" : "3′";
    }
}

static void classify_structure(const fly_depicter *state, const bool *is_chosen, float *values, fly_color_scale *scale)
{
    const GArray *backbone = fly_depicter_backbone(state);
    unsigned shown = 0;
    for (guint m = 0; m < backbone->len; m++) {
        const fly_monomer *monomer = FLY_AT(backbone, fly_monomer, m);
        const int kind = monomer->is_nucleotide ? FLY_SECONDARY_COUNT : monomer->secondary;
        for (int i = monomer->first; i < monomer->end; i++) {
            values[i] = (float)kind;
        }
        shown |= (unsigned)is_chosen[monomer->guide] << kind;
    }
    fly_color_scale_list_palette(scale, shown);
}

/* Radius is from the centroid of all that is drawn, which is a capsid's centre, and is returned. Height is above the
 * lowest atom. */
static fly_vec3 measure_places(const fly_depicter *state, value_kind kind, float *values)
{
    const fly_depiction *out = state->out;
    const fly_vec3 up = fly_unit_or(state->molecule->model->options->up, state->molecule->model->up);
    double sum[3] = {0}, count = 1e-9;
    float lowest = INFINITY;
    for (size_t i = 0; i < out->count; i++) {
        const fly_vec3 p = out->atoms[i].position;
        if (out->styles[i] != FLY_HIDDEN) {
            sum[0] += p.x, sum[1] += p.y, sum[2] += p.z, count++;
            lowest = fly_minf(lowest, fly_dot(p, up));
        }
    }
    const fly_vec3 center = fly_to_vec3((fly_double3){sum[0] / count, sum[1] / count, sum[2] / count});
    for (size_t i = 0; i < out->count; i++) {
        const fly_vec3 p = out->atoms[i].position;
        values[i] = kind == RADIUS ? fly_distance(p, center) : fly_dot(p, up) - lowest;
    }
    return center;
}

/* Of a solid body, only the outermost atom in each direction shows. Returns how many radii that leaves. */
static size_t keep_outermost(const fly_depiction *out, const bool *counts, fly_vec3 center, float *radii, size_t count)
{
    const int side = 1 + (int)sqrt((double)count / ATOMS_PER_DIRECTION);
    g_autofree float *outermost = g_new0(float, (size_t)side *(size_t)side);
    for (size_t i = 0; i < out->count; i++) {
        const fly_vec3 offset = fly_sub(out->atoms[i].position, center), way = fly_unit(offset);
        const int row = (int)(0.5f * (way.z + 1.0f) * (float)side),
                  column = (int)((0.5f * atan2f(way.y, way.x) / FLY_PI + 0.5f) * (float)side);
        float *cell = &outermost[CLAMP(row, 0, side - 1) * side + CLAMP(column, 0, side - 1)];
        *cell = counts[i] ? fly_maxf(*cell, fly_length(offset)) : *cell;
    }
    size_t kept = 0;
    for (int cell = 0; cell < side * side; cell++) {
        if (outermost[cell] > 0.0f) {
            radii[kept++] = outermost[cell];
        }
    }
    return kept;
}

/* The range is that of the atoms whose colours show: of a bare cartoon, only those that it follows. A polymer's ligands
 * are left out, since loose ones have B-factors far above its own. */
static fly_result fit_range(const fly_depicter *state, const bool *is_chosen, const float *values, fly_vec3 center,
                            fly_color_scale *scale, fly_error *error)
{
    const fly_depiction *out = state->out;
    const value_kind kind = kind_of(scale->choice);
    g_autofree float *shown = g_new(float, out->count);
    g_autofree bool *counts = g_new(bool, out->count);
    bool has_polymer = false, is_solid = true;
    for (size_t i = 0; kind == B_FACTOR && i < out->count; i++) {
        has_polymer |= is_chosen[i] && out->styles[i] && fly_depicter_residue(state, i)->kind == FLY_POLYMER;
    }
    size_t count = 0;
    float extremes[2] = {INFINITY, -INFINITY};
    for (size_t i = 0; i < out->count; i++) {
        const bool is_guide =
            fly_atom_is(&out->atoms[i], "CA") || fly_atom_is(&out->atoms[i], "C3'") || fly_atom_is(&out->atoms[i], "P");
        const bool is_polymer = fly_depicter_residue(state, i)->kind == FLY_POLYMER;
        counts[i] = is_chosen[i] && out->styles[i] != FLY_HIDDEN && (out->styles[i] != FLY_CARTOON_STYLE || is_guide);
        if (counts[i]) {
            shown[count] = values[i];
            count += is_polymer || !has_polymer;
            extremes[0] = fly_minf(extremes[0], values[i]), extremes[1] = fly_maxf(extremes[1], values[i]);
            is_solid &= !is_polymer || out->styles[i] & (FLY_SURFACE_STYLE | FLY_SPHERES_STYLE);
        }
    }
    if (kind == RADIUS && is_solid && count / ATOMS_PER_DIRECTION > FEWEST_DIRECTIONS &&
        !state->molecule->model->options->cut) {
        count = keep_outermost(out, counts, center, shown, count);
    }
    const fly_result result = fly_color_scale_fit(scale, shown, count, kind == CHARGE, error);
    fly_color_scale_admit(scale, extremes);
    return result;
}

static fly_result find_values(const fly_depicter *state, const bool *is_chosen, float *values, fly_color_scale *scale,
                              fly_error *error)
{
    const fly_depiction *out = state->out;
    const value_kind kind = kind_of(scale->choice);
    const bool needs_b_factors = kind == PLDDT || kind == B_FACTOR;
    bool is_given = !needs_b_factors && kind != CHARGE;
    for (size_t i = 0; i < out->count; i++) {
        values[i] = needs_b_factors ? out->atoms[i].b_factor : kind == CHARGE ? out->atoms[i].charge : 0.0f;
        is_given |= values[i] != 0.0f;
    }
    if (!is_given) {
        return fly_fail(error, FLY_ERROR_ARGUMENT, "there is no %s to colour by: the file gives no %s",
                        fly_atom_value_names[kind], needs_b_factors ? "B-factors" : "partial charges");
    }
    if (kind <= SECONDARY && strchr(scale->choice, ':')) {
        return fly_fail(error, FLY_ERROR_ARGUMENT, "%s has a fixed scale, and takes no range",
                        fly_atom_value_names[kind]);
    }
    if ((kind == RAINBOW || kind == SECONDARY) && fly_depicter_backbone(state)->len == 0) {
        return fly_fail(error, FLY_ERROR_ARGUMENT, "%s needs a protein or a nucleic acid", fly_atom_value_names[kind]);
    }
    switch (kind) {
    case PLDDT: fly_color_scale_list_palette(scale, ~0u); return classify_confidence(state, is_chosen, values, error);
    case RAINBOW: number_residues(state, is_chosen, values, scale); return FLY_OK;
    case SECONDARY: classify_structure(state, is_chosen, values, scale); return FLY_OK;
    case RADIUS:
    case HEIGHT: return fit_range(state, is_chosen, values, measure_places(state, kind, values), scale, error);
    default: return fit_range(state, is_chosen, values, fly_splat(0.0f), scale, error);
    }
}

fly_result fly_color_by_value(const fly_depicter *state, const char *const *choices, const char *choice,
                              fly_error *error)
{
    const fly_depiction *out = state->out;
    g_autofree bool *is_chosen = g_new0(bool, out->count);
    g_autofree float *values = g_new0(float, out->count);
    for (size_t i = 0; i < out->count; i++) {
        is_chosen[i] = g_strcmp0(choices[i], choice) == 0;
    }
    fly_color_scale scale = usual_scales[kind_of(choice)];
    scale.choice = choice;
    if (find_values(state, is_chosen, values, &scale, error) != FLY_OK) {
        return FLY_ERROR_ARGUMENT;
    }
    const fly_color_scale *kept = fly_keep_scale(state->molecule->model->scales, &scale);
    for (size_t i = 0; i < out->count; i++) {
        out->colors[i] = is_chosen[i] ? fly_color_scale_at(kept, values[i]) : out->colors[i];
    }
    return FLY_OK;
}
