/* Chooses each atom's colours: the defaults, then the options in order. */
#include "studio/scene/model/color.h"
#include "studio/scene/model/color_scale.h"
#include "studio/scene/molecule/depicter.h"

#include <string.h>

/* How an atom's ball or stick differs from its cartoon and surface. */
typedef enum tint { TINT_NONE, TINT_DARKER, TINT_ELEMENT } tint;

typedef struct painter {
    const fly_depicter *state;
    uint8_t *tints;
    bool *is_given;       /* by an option, and so never made pale */
    const char **choices; /* the value that each atom is coloured by, or NULL */
    uint8_t *keys;        /* fly_atom_key */
    const fly_vec3 *strands;
    fly_vec3 elements[FLY_LAST_ELEMENT + 1];
} painter;

static fly_vec3 element_color(int element, uint32_t carbon)
{
    static const uint32_t colors[FLY_LAST_ELEMENT + 1] = {
        [1] = 0xF2F2F2,  [5] = 0xF5B5A8,  [7] = 0x4A72F0,  [8] = 0xEB4236,  [9] = 0x9ADB63,  [11] = 0xA96BE8,
        [12] = 0x7DD942, [15] = 0xF5912F, [16] = 0xF2D33D, [17] = 0x45CC55, [19] = 0x9152CF, [20] = 0x54C46B,
        [26] = 0xD9713D, [29] = 0xC78444, [30] = 0x868AB8, [35] = 0xA83B32, [53] = 0x8F3A9E, [79] = 0xF2C94C};
    return fly_color_from_hex(element == FLY_CARBON ? carbon : colors[element] ? colors[element] : 0xD9A0BC);
}

static bool is_heteroatom_stick(const fly_depiction *out, size_t atom, unsigned styles)
{
    return out->atoms[atom].element != FLY_CARBON && out->styles[atom] & styles;
}

/* Chains are told apart by hue. In spheres, atoms other than carbon are a little darker, which gives a texture. */
static void set_usual_colors(painter *paint)
{
    const fly_depicter *state = paint->state;
    const fly_depiction *out = state->out;
    const bool has_key = !state->molecule->model->options->colors && !out->is_site;
    bool has_polymer = false;
    for (size_t i = 0; i < out->count; i++) {
        has_polymer |= fly_depicter_residue(state, i)->kind == FLY_POLYMER;
    }
    for (int i = 0; i <= FLY_LAST_ELEMENT; i++) {
        paint->elements[i] = element_color(i, has_polymer ? 0xF5CE62 : 0xA6A6A6);
    }
    for (size_t i = 0; i < out->count; i++) {
        const fly_residue *residue = fly_depicter_residue(state, i);
        const int element = out->atoms[i].element;
        out->colors[i] = residue->kind == FLY_POLYMER ? paint->strands[residue->strand] : paint->elements[element];
        paint->keys[i] = residue->kind == FLY_POLYMER && has_key ? FLY_CHAIN_KEY : FLY_NO_KEY;
        paint->tints[i] = residue->kind != FLY_POLYMER                       ? TINT_NONE
                          : is_heteroatom_stick(out, i, FLY_BONDED_STYLES)   ? TINT_ELEMENT
                          : element != FLY_CARBON && element != FLY_HYDROGEN ? TINT_DARKER
                                                                             : TINT_NONE;
    }
}

/* Residues in focus take a ligand's colours, which tell them from those round them. */
static void color_focus(const painter *paint)
{
    const fly_depicter *state = paint->state;
    fly_select_focus(state, NULL);
    for (size_t i = 0; i < state->out->count; i++) {
        if (state->selected[i] && fly_depicter_residue(state, i)->kind == FLY_POLYMER) {
            state->out->colors[i] = paint->elements[FLY_CARBON];
            paint->is_given[i] = true;
            paint->keys[i] = FLY_NO_KEY;
        }
    }
}

/* A ligand that is named keeps the colours of its other elements, as chemists expect. A bare ion has no
 * carbon, and takes the colour itself. */
static void spare_heteroatoms(const fly_depicter *state)
{
    const fly_depiction *out = state->out;
    for (size_t first = 0, end = 0; first < out->count; first = end) {
        bool has_carbon = false;
        for (; end < out->count && out->atoms[end].residue == out->atoms[first].residue; end++) {
            has_carbon |= state->selected[end] && out->atoms[end].element == FLY_CARBON;
        }
        for (size_t i = first; has_carbon && fly_depicter_residue(state, first)->kind == FLY_LIGAND && i < end; i++) {
            state->selected[i] &= out->atoms[i].element == FLY_CARBON;
        }
    }
}

static bool is_value(const char *choice)
{
    const char *const *name = fly_atom_value_names;
    while (*name && !fly_choice_is(choice, *name)) {
        name++;
    }
    return *name;
}

static fly_result parse_color(const char *text, fly_vec3 *color, fly_error *error)
{
    fly_error cause;
    if (fly_color_parse(text, color, &cause) == FLY_OK) {
        return FLY_OK;
    }
    g_autofree char *values = g_strjoinv(", ", (char **)fly_atom_value_names);
    return fly_fail(error, FLY_ERROR_ARGUMENT, "%s (or colour by chain, element, %s)", cause.message, values);
}

static fly_result apply_color(const painter *paint, const char *assignment, fly_error *error)
{
    const fly_depicter *state = paint->state;
    const fly_depiction *out = state->out;
    const char *choice = fly_select_assigned(state, assignment, error);
    const bool by_element = g_strcmp0(choice, "element") == 0, by_value = choice && is_value(choice);
    const bool by_chain = g_strcmp0(choice, "chain") == 0;
    fly_vec3 color = {0};
    if (!choice || (!by_element && !by_value && !by_chain && parse_color(choice, &color, error) != FLY_OK)) {
        return FLY_ERROR_ARGUMENT;
    }
    const bool is_named = choice != assignment, is_of_chains = by_chain || (by_value && fly_is_polymer_value(choice));
    if (!by_element && !by_value && is_named) {
        spare_heteroatoms(state);
    }
    const bool has_polymer = fly_selects_polymer(state);
    for (size_t i = 0; i < out->count; i++) {
        const bool is_polymer = fly_depicter_residue(state, i)->kind == FLY_POLYMER;
        if (state->selected[i] && (is_polymer || !is_of_chains || !has_polymer)) {
            const bool keeps_element =
                is_polymer && (!by_value || is_of_chains) && is_heteroatom_stick(out, i, FLY_STICKS_STYLE);
            out->colors[i] = by_element ? element_color(out->atoms[i].element, 0xB0B0B0)
                             : by_chain ? paint->strands[fly_depicter_residue(state, i)->strand]
                                        : color;
            paint->is_given[i] = true;
            paint->keys[i] = by_element ? FLY_ELEMENT_KEY : by_chain && is_polymer ? FLY_CHAIN_KEY : FLY_NO_KEY;
            paint->choices[i] = by_value ? choice : NULL;
            paint->tints[i] = keeps_element ? TINT_ELEMENT : TINT_NONE;
        }
    }
    return FLY_OK;
}

fly_result fly_color_atoms(const fly_depicter *state, fly_error *error)
{
    const fly_depiction *out = state->out;
    g_autofree uint8_t *tints = g_new0(uint8_t, out->count), *keys = g_new0(uint8_t, out->count);
    g_autofree const char **choices = g_new0(const char *, out->count);
    g_autofree bool *is_given = g_new0(bool, out->count);
    g_autofree fly_vec3 *strands = fly_color_strands(state->molecule, state->out);
    painter paint = {state, tints, is_given, choices, keys, .strands = strands};
    set_usual_colors(&paint);
    if (out->focus.radius > 0.0f && !out->framed_atoms) {
        color_focus(&paint);
    }
    fly_result result = FLY_OK;
    for (const char *const *given = state->molecule->model->options->colors; result == FLY_OK && given && *given;
         given++) {
        result = apply_color(&paint, *given, error);
    }
    g_autoptr(GHashTable) done = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; result == FLY_OK && i < out->count; i++) {
        if (choices[i] && (i == 0 || choices[i] != choices[i - 1]) && g_hash_table_add(done, (void *)choices[i])) {
            result = fly_color_by_value(state, choices, choices[i], error);
        }
    }
    for (size_t i = 0; i < out->count; i++) {
        out->atom_colors[i] = tints[i] == TINT_ELEMENT
                                  ? paint.elements[out->atoms[i].element]
                                  : fly_scale(out->colors[i], tints[i] == TINT_DARKER ? 0.8f : 1.0f);
        const fly_vec3 pale = is_given[i] ? out->colors[i] : fly_mix(out->colors[i], fly_splat(0.8f), 0.72f);
        out->surface_colors[i] = out->is_veiled ? pale : out->colors[i];
        out->colors[i] = out->is_site ? pale : out->colors[i];
    }
    fly_keep_keys(state, keys);
    return result;
}
