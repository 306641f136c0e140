/* What the steps of fly_molecule_depict share. */
#ifndef FLY_MOLECULE_DEPICTER_H
#define FLY_MOLECULE_DEPICTER_H

#include "studio/scene/molecule/backbone.h"

typedef struct fly_depicter {
    const fly_molecule *molecule;
    fly_depiction *out;
    bool *selected;
    uint8_t *solvation; /* fly_solvation */
} fly_depicter;

static inline const fly_residue *fly_depicter_residue(const fly_depicter *state, size_t atom)
{
    return fly_residue_of(state->molecule, &state->out->atoms[atom]);
}

static inline bool fly_is_set_aside(const fly_depicter *state, size_t atom)
{
    return state->solvation[atom] == FLY_FREE_SOLVENT && state->out->styles[atom] == FLY_HIDDEN;
}

/* The depiction's, which is traced when it is first wanted. */
static inline const GArray *fly_depicter_backbone(const fly_depicter *state)
{
    fly_depiction *out = state->out;
    return out->backbone = out->backbone ? out->backbone : fly_trace_backbone(state->molecule, out->atoms, out->count);
}

/* Selects the union of some names; with no list, every atom that is not hidden. A name of solvent alone takes in what
 * was set aside, but a chain's does not. */
fly_result fly_select_names(const fly_depicter *state, const char *const *names, fly_error *error);

/* Selects the options' focus. Of a ligand with copies in sites far apart, that is the first site, with a note. */
fly_result fly_select_focus(const fly_depicter *state, fly_error *error);

/* Selects by the NAME of "[NAME=]VALUE", and returns the VALUE; NULL on error. */
const char *fly_select_assigned(const fly_depicter *state, const char *assignment, fly_error *error);

bool fly_selects_polymer(const fly_depicter *state);

#define FLY_CONTACT 4.0f /* angstroms from a focus to the residues that line its pocket */

/* Both are for a small focus, which is selected and has its atoms at these fly_vec3: in a surface, and on a cartoon. */
void fly_section_if_buried(const fly_depicter *state, const GArray *focus);
void fly_depict_site(const fly_depicter *state, const GArray *focus, const fly_scene_options *options);

/* For a larger one, which is selected too. */
void fly_choose_chain_view(const fly_depicter *state);

/* Sets the colours, once the styles are chosen. */
fly_result fly_color_atoms(const fly_depicter *state, fly_error *error);

/* Which key of the legend explains an atom's colour, if no value does. */
typedef enum fly_atom_key { FLY_NO_KEY, FLY_CHAIN_KEY, FLY_ELEMENT_KEY } fly_atom_key;

/* Adds them to the model's scales, once the colours are set. `keys` has each atom's fly_atom_key. */
void fly_keep_keys(const fly_depicter *state, const uint8_t *keys);

/* A colour for each strand of the frame. Free with g_free. Also sets the view along an axis of symmetry. */
fly_vec3 *fly_color_strands(const fly_molecule *molecule, fly_depiction *depiction);

/* The names of the representations, by their bits, and then NULL. */
extern const char *const fly_representation_names[];

/* The names of the values that atoms can be coloured by, and then NULL. */
extern const char *const fly_atom_value_names[];

/* Whether the molecule has what one of those values is made from. */
bool fly_molecule_has_value(const fly_molecule *molecule, const char *name);

/* Colours the atoms whose `choices` are this one, which names such a value. The first frame drawn fixes its scale. */
fly_result fly_color_by_value(const fly_depicter *state, const char *const *choices, const char *choice,
                              fly_error *error);

/* Whether the value is one of residues in a chain, which ligands lack. */
bool fly_is_polymer_value(const char *choice);

#endif
