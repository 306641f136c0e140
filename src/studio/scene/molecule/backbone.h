/* The residues of proteins and nucleic acids, in order, with the atoms that a cartoon follows. */
#ifndef FLY_MOLECULE_BACKBONE_H
#define FLY_MOLECULE_BACKBONE_H

#include "studio/scene/molecule/molecule.h"

/* Atoms are counted within the frame, and are FLY_NONE where the file lacks them. */
typedef struct fly_monomer {
    int first, end; /* its atoms */
    int guide;      /* CA, or a nucleotide's C3' or else its P */
    int head, tail; /* where it is bonded to the residues before and after: N and C, or P and O3' */
    int oxygen;     /* of the carbonyl */
    bool is_nucleotide;
    bool is_linked;    /* to the one before */
    bool starts_anew;  /* another helix or strand than the one before, even if they touch */
    uint8_t secondary; /* fly_secondary */
} fly_monomer;

/* Of fly_monomer: every residue that has a guide atom, whatever its kind. */
GArray *fly_list_monomers(const fly_molecule *molecule, const fly_atom *atoms, size_t count);

/* The same, less free amino acids and nucleotides, and with secondary structure: the file's, or else the backbone's. */
GArray *fly_trace_backbone(const fly_molecule *molecule, const fly_atom *atoms, size_t count);

/* FLY_NONE if there is none. */
int fly_monomer_atom(const fly_monomer *monomer, const fly_atom *atoms, const char *name);

/* Gives each monomer the fly_secondary that its coordinates show. */
void fly_find_secondary_structure(const fly_molecule *molecule, const fly_atom *atoms, const fly_monomer *monomers,
                                  int count, uint8_t *secondary);

#endif
