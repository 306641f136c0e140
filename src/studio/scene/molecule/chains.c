/* Residues and chains, for the formats that list only atoms: GRO, PQR and MOL2. */
#include "studio/scene/molecule/backbone.h"

void fly_molecule_enter_residue(fly_molecule *molecule, const char *chain, const char *name, int number)
{
    const fly_conformation *frame = FLY_AT(molecule->frames, fly_conformation, molecule->frames->len - 1);
    const fly_residue *last =
        frame->atom_count > 0 ? FLY_AT(molecule->residues, fly_residue, molecule->residues->len - 1) : NULL;
    if (!last || last->number != number || strcmp(last->name, name) != 0 || strcmp(last->chain, chain) != 0) {
        fly_molecule_add_residue(molecule, chain, name, number, FLY_LIGAND);
    }
}

/* A to Z, then AA, AB and so on. */
static const char *chain_name(const fly_molecule *molecule, guint number)
{
    char name[8] = {0}, *first = name + sizeof name - 1;
    for (number++; number > 0; number = (number - 1) / 26) {
        *--first = (char)('A' + (number - 1) % 26);
    }
    return fly_model_intern(molecule->model, first);
}

/* A break is a new chain, unless the numbers skip residues there. */
static void find_frame_chains(fly_molecule *molecule, const fly_atom *atoms, size_t count)
{
    g_autoptr(GArray) list = fly_list_monomers(molecule, atoms, count);
    const fly_monomer *monomers = (const fly_monomer *)list->data;
    guint first_strand = 0, named = 0;
    for (size_t i = 0; i < count; i++) {
        first_strand = MAX(first_strand, fly_residue_of(molecule, &atoms[i])->strand + 1);
    }
    const fly_residue *last = NULL;
    for (guint m = 0; m < list->len; m++) {
        if (!monomers[m].is_linked && !(m + 1 < list->len && monomers[m + 1].is_linked)) {
            continue;
        }
        fly_residue *residue = FLY_AT(molecule->residues, fly_residue, atoms[monomers[m].guide].residue);
        residue->kind = FLY_POLYMER;
        if (!*residue->chain) {
            named += !last || (!monomers[m].is_linked && (int64_t)residue->number - last->number < 2);
            residue->chain = chain_name(molecule, named - 1);
            residue->strand = first_strand + named - 1;
            last = residue;
        }
    }
}

void fly_molecule_find_chains(fly_molecule *molecule)
{
    fly_molecule_classify_solvent(molecule);
    for (guint f = 0; f < molecule->frames->len; f++) {
        const fly_conformation *frame = FLY_AT(molecule->frames, fly_conformation, f);
        if (frame->atom_count > 0) {
            find_frame_chains(molecule, FLY_AT(molecule->atoms, fly_atom, frame->first_atom), frame->atom_count);
        }
    }
}
