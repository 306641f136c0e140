/* Atoms in residues in chains, for one or more frames; and how they become shapes. */
#ifndef FLY_MOLECULE_H
#define FLY_MOLECULE_H

#include "scene/formats/formats.h"
#include "scene/molecule/atoms.h"

#define FLY_FRAMES_PER_SECOND 10.0f

typedef struct fly_residue {
    const char *chain, *name; /* interned, so they compare as pointers */
    int number;
    fly_residue_kind kind;
    guint strand; /* counts the frame's chains, each copy apart */
} fly_residue;

typedef struct fly_atom {
    fly_vec3 position;
    uint32_t residue;
    int element;
} fly_atom;

typedef struct fly_bond {
    uint32_t atoms[2]; /* counted within the frame */
    int order;
} fly_bond;

typedef struct fly_conformation {
    guint first_atom, atom_count;
    guint first_bond, bond_count; /* with none, bonds are found by distance */
} fly_conformation;

struct fly_molecule {
    fly_model *model;
    fly_datum anchor;
    GArray *frames, *residues, *atoms, *bonds;
    GHashTable *strands; /* from the current copy's chain names to their strands */
    guint strand_count;
};

/* Gives the model an empty molecule. */
fly_molecule *fly_molecule_create(fly_model *model);
void fly_molecule_destroy(fly_molecule *molecule);
void fly_molecule_add_bond(fly_molecule *molecule, fly_bond bond);

/* Fails if there are no atoms. Several frames become a clip. */
fly_result fly_molecule_finish(fly_molecule *molecule, fly_error *error);

/* Chains and ligands. */
void fly_molecule_list_names(const fly_molecule *molecule, GPtrArray *names);

/* The ligand or else the chain whose surface, in the first frame, is nearest; or NULL. Free with g_free. */
char *fly_molecule_name_near(const fly_molecule *molecule, fly_double3 place);

/* Sets `selected` for each atom that the name stands for, and leaves the others. Fails if there is none. */
fly_result fly_molecule_select(const fly_molecule *molecule, const fly_atom *atoms, size_t count, const char *name,
                               bool *selected, fly_error *error);

typedef enum fly_representation {
    FLY_SPHERES_STYLE,
    FLY_STICKS_STYLE,
    FLY_SURFACE_STYLE,
    FLY_HIDDEN
} fly_representation;

/* One frame as the options want it drawn. */
typedef struct fly_depiction {
    const fly_atom *atoms;
    size_t count;
    uint8_t *styles; /* fly_representation */
    fly_vec3 *colors;
    bool *is_scenery; /* outside a focus that is not widened */
    fly_sphere focus; /* of radius 0 if there is none */
} fly_depiction;

fly_result fly_molecule_depict(const fly_molecule *molecule, fly_depiction *depiction, fly_error *error);

/* Replaces the model's shapes with those of the frame at this time. */
fly_result fly_molecule_draw(fly_model *model, float time, fly_error *error);

/* `given` may be empty. */
fly_result fly_molecule_sticks(const fly_depiction *depiction, const fly_bond *given, size_t given_count,
                               fly_shape *shape, fly_error *error);

/* Only the part within `reach` of the focus, if there is one. */
fly_result fly_molecule_surface(const fly_depiction *depiction, float reach, fly_shape *shape, fly_error *error);

#endif
