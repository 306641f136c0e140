/* How readers build a molecule, and the table of elements. Plain enough for the C++ shim to include. */
#ifndef FLY_ATOMS_H
#define FLY_ATOMS_H

#include "firefly/base.h"

typedef struct fly_molecule fly_molecule;

typedef enum fly_residue_kind { FLY_POLYMER, FLY_LIGAND, FLY_WATER } fly_residue_kind;

enum { FLY_HYDROGEN = 1, FLY_CARBON = 6, FLY_LAST_ELEMENT = 118 };

/* Each call adds to the latest frame or residue. Positions are in angstroms. */
FLY_API void fly_molecule_add_frame(fly_molecule *molecule);
FLY_API void fly_molecule_add_copy(fly_molecule *molecule); /* of an assembly: its chains get colours of their own */
FLY_API void fly_molecule_add_residue(fly_molecule *molecule, const char *chain, const char *name, int number,
                                      fly_residue_kind kind);
FLY_API fly_result fly_molecule_add_atom(fly_molecule *molecule, int element, const double position[3],
                                         fly_error *error);

/* The rest comes from gemmi. An unknown symbol, in any case, gives element 0. */
FLY_API int fly_element_number(const char *symbol);
FLY_API float fly_covalent_radius(int element);
FLY_API float fly_van_der_waals_radius(int element);

/* Reads PDB or mmCIF text. `assembly` may be NULL for the atoms as deposited. */
FLY_API fly_result fly_gemmi_read(const char *text, size_t size, bool is_cif, const char *assembly,
                                  fly_molecule *molecule, fly_error *error);

#endif
