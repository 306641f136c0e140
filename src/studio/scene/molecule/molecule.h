/* Atoms in residues in chains, for one or more frames; and how they become shapes. */
#ifndef FLY_MOLECULE_MOLECULE_H
#define FLY_MOLECULE_MOLECULE_H

#include "studio/scene/model/datum.h"
#include "studio/scene/model/model.h"
#include "studio/scene/molecule/atoms.h"

#include <string.h>

#define FLY_FRAMES_PER_SECOND 10.0f

typedef struct fly_residue {
    const char *chain, *name; /* interned, so they compare as pointers */
    int number;
    fly_residue_kind kind;
    guint strand;      /* counts the frame's chains, each copy apart */
    uint8_t secondary; /* the file's fly_secondary */
    bool starts_anew;
} fly_residue;

typedef struct fly_atom {
    fly_vec3 position;
    uint32_t residue;
    int element;
    char name[4]; /* with no NUL if it is that long */
    float b_factor, charge;
} fly_atom;

static inline bool fly_atom_is(const fly_atom *atom, const char *name)
{
    return atom->name[0] == name[0] && strncmp(atom->name, name, sizeof atom->name) == 0;
}

typedef struct fly_bond {
    uint32_t atoms[2]; /* counted within the frame */
    int order;         /* 1 to 3; or until the molecule is finished, FLY_AROMATIC */
} fly_bond;

enum { FLY_AROMATIC = 4 };

typedef struct fly_conformation {
    guint first_atom, atom_count;
    guint first_bond, bond_count; /* with none, bonds are found by distance */
    guint alternate_count;        /* atoms left out */
} fly_conformation;

struct fly_molecule {
    fly_model *model;
    fly_datum anchor;
    GArray *frames, *residues, *atoms, *bonds;
    GHashTable *strands; /* from the current copy's chain names to their strands */
    guint strand_count;
    bool was_chosen; /* from a file of a kind that may list several */

    /* For the camera and the renderer, as it was last drawn. */
    fly_vec3 view_back, view_up; /* the depiction's */
    bool has_thin_parts;         /* a cartoon or sticks, whose shadows few rays would miss */
    bool is_veiled, was_drawn;
};

static inline const fly_residue *fly_residue_of(const fly_molecule *molecule, const fly_atom *atom)
{
    return FLY_AT(molecule->residues, fly_residue, atom->residue);
}

/* Gives the model an empty molecule. */
fly_molecule *fly_molecule_create(fly_model *model);
void fly_molecule_add_bond(fly_molecule *molecule, fly_bond bond);

/* Starts a frame of one residue, for a format that has no chains. */
void fly_molecule_add_small(fly_molecule *molecule, const char *name);

/* Which of a file's `count` molecules to draw: the options' choice, or else the first, with a note. -1 on error. */
int fly_molecule_choose(fly_molecule *molecule, const char *const *names, guint count, fly_error *error);

/* Fails if there are no atoms. Several frames become a clip. `frames_are` is the format's word for them. */
fly_result fly_molecule_finish(fly_molecule *molecule, const char *frames_are, fly_error *error);

/* Makes each of a frame's aromatic bonds single or double. */
void fly_molecule_kekulize(fly_molecule *molecule, const fly_conformation *frame);

/* By the sum of their covalent radii. */
bool fly_atoms_are_bonded(const fly_atom *a, const fly_atom *b);

#define FLY_BOND_TOLERANCE 0.4f /* beyond that sum */

/* For a format that does not say which residues are polymer: those bonded into a chain are. Where chains have no
 * names, they get A, B and so on. Also classifies the solvent. */
void fly_molecule_find_chains(fly_molecule *molecule);

/* Starts a residue, unless the latest of this frame has this chain, name and number. */
void fly_molecule_enter_residue(fly_molecule *molecule, const char *chain, const char *name, int number);

/* Finds the residues that are water or single ions, whatever they are called. */
void fly_molecule_classify_solvent(fly_molecule *molecule);

typedef enum fly_solvation { FLY_SOLUTE, FLY_BOUND_SOLVENT, FLY_FREE_SOLVENT } fly_solvation;

/* Gives each of a frame's atoms its fly_solvation. Where there is no solute, nothing is free but the water round ions.
 */
void fly_molecule_find_solvent(const fly_molecule *molecule, const fly_atom *atoms, size_t count, uint8_t *solvation);

/* Chains and ligands. */
void fly_molecule_list_names(const fly_molecule *molecule, GPtrArray *names);

/* The ligand or else the chain whose surface, in the first frame, is nearest; or NULL. Free with g_free. */
char *fly_molecule_name_near(const fly_molecule *molecule, fly_double3 place);

/* Sets `selected` for each atom that the name stands for, and leaves the others. Fails if there is none. */
fly_result fly_molecule_select(const fly_molecule *molecule, const fly_atom *atoms, size_t count, const char *name,
                               bool *selected, fly_error *error);

/* An atom has any of these, but at most one of the first three. */
typedef enum fly_representation {
    FLY_HIDDEN = 0,
    FLY_SPHERES_STYLE = 1,
    FLY_BALL_AND_STICK_STYLE = 2,
    FLY_STICKS_STYLE = 4,
    FLY_CARTOON_STYLE = 8,
    FLY_SURFACE_STYLE = 16,
    FLY_BONDED_STYLES = FLY_BALL_AND_STICK_STYLE | FLY_STICKS_STYLE,
    FLY_ATOM_STYLES = FLY_SPHERES_STYLE | FLY_BONDED_STYLES
} fly_representation;

/* One frame as the options want it drawn. */
typedef struct fly_depiction {
    const fly_atom *atoms;
    size_t count;
    uint8_t *styles;  /* of fly_representation */
    fly_vec3 *colors; /* in cartoons */
    fly_vec3 *surface_colors;
    fly_vec3 *atom_colors; /* of spheres and sticks */
    fly_vec3 *places;      /* of those too: a side chain's first atom is moved onto its cartoon */
    float *stick_radii;
    bool *is_scenery;     /* outside a focus that is not widened */
    bool *is_bonded;      /* once the sticks are built */
    GArray *backbone;     /* of fly_monomer, or NULL if nothing has needed it */
    fly_sphere focus;     /* of radius 0 if there is none */
    GArray *framed_atoms; /* of fly_vec3, if the focus is larger than a site; or NULL */
    bool is_site;         /* a small focus on a cartoon, which is then only its setting: slim, pale and cropped */
    fly_vec3 view_back, view_up; /* that a site or an assembly's symmetry calls for; or zero */
    bool is_veiled;              /* its surface was asked for together with what that would hide */
    bool is_sectioned;           /* its surface ends at a plane that faces the view */
    float section_offset;        /* of that plane, along `view_back` */
} fly_depiction;

fly_result fly_molecule_depict(const fly_molecule *molecule, fly_depiction *depiction, fly_error *error);

/* Replaces the model's shapes with those of the frame at this time. */
fly_result fly_molecule_draw(fly_model *model, float time, fly_error *error);

/* Call this before the sticks are built. */
fly_result fly_molecule_cartoon(const fly_molecule *molecule, fly_depiction *depiction, fly_shape *subject,
                                fly_shape *scenery, fly_error *error);

/* `given` may be empty. Where a bond changes colour, its second half goes into a mesh of its own, since edges are
 * anti-aliased between meshes. */
fly_result fly_molecule_sticks(const fly_depiction *depiction, const fly_bond *given, size_t given_count,
                               fly_shape *sticks, fly_shape *far_halves, fly_error *error);

/* Only the part within `range` of the focus, if there is one. */
fly_result fly_molecule_surface(const fly_depiction *depiction, float range, fly_workers workers, fly_shape *shape,
                                fly_error *error);

#endif
