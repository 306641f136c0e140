/* How readers build a molecule, and the table of elements. Plain enough for the C++ shim to include. */
#ifndef FLY_MOLECULE_ATOMS_H
#define FLY_MOLECULE_ATOMS_H

#include "firefly/base.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct fly_molecule fly_molecule;

typedef enum fly_residue_kind { FLY_POLYMER, FLY_LIGAND, FLY_WATER } fly_residue_kind;

typedef enum fly_secondary { FLY_COIL, FLY_HELIX, FLY_STRAND, FLY_SECONDARY_COUNT } fly_secondary;

enum { FLY_HYDROGEN = 1, FLY_CARBON = 6, FLY_NITROGEN = 7, FLY_OXYGEN = 8, FLY_LAST_ELEMENT = 118 };

/* Each call adds to the latest frame or residue. Positions are in angstroms. */
void fly_molecule_add_frame(fly_molecule *molecule);
void fly_molecule_add_copy(fly_molecule *molecule); /* of an assembly: its chains get colours of their own */
void fly_molecule_add_residue(fly_molecule *molecule, const char *chain, const char *name, int number,
                              fly_residue_kind kind);
fly_result fly_molecule_add_atom(fly_molecule *molecule, int element, const double position[3], fly_error *error);

/* What some formats also say of the latest atom and residue. `starts_anew` at the first of a helix or a strand. */
void fly_molecule_describe_atom(fly_molecule *molecule, const char *name, double b_factor, double charge);
void fly_molecule_set_secondary(fly_molecule *molecule, fly_secondary secondary, bool starts_anew);

/* An atom that is left out, because it is another's alternate location. */
void fly_molecule_skip_alternate(fly_molecule *molecule);

/* One that the file defines. `has_copies` if it holds more than the deposited atoms. */
void fly_molecule_list_assembly(fly_molecule *molecule, const char *name, bool has_copies);

/* The element of an atom in a PDB or mmCIF file. `given` is the file's, or 0. `starts_early` if the name starts in the
 * column that the PDB format keeps for symbols of two letters. */
int fly_element_of_atom(const char *name, const char *residue, int given, bool starts_early);

/* From a symbol, an atomic number, or a label such as "C12". */
int fly_element_of_label(const char *label);

/* The rest comes from gemmi. An unknown symbol, in any case, gives element 0. */
int fly_element_number(const char *symbol);
const char *fly_element_symbol(int element);
float fly_covalent_radius(int element);
float fly_van_der_waals_radius(int element);

/* An amino acid or a nucleotide of the archive's, with no unusual elements. */
bool fly_is_standard_residue(const char *name);

#ifdef __cplusplus
}
#endif

#endif
