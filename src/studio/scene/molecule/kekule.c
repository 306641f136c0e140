/* Alternates single and double bonds round aromatic rings, as chemists draw them. */
#include "studio/scene/molecule/molecule.h"

enum { MOST_PARTNERS = 3 };

typedef struct ring_atom {
    fly_bond *bonds[MOST_PARTNERS]; /* the aromatic ones */
    int aromatic_count, bond_count;
    bool has_double, is_carbon;
} ring_atom;

static uint32_t far_end(const fly_bond *bond, uint32_t atom)
{
    return bond->atoms[bond->atoms[0] == atom];
}

/* How many neighbours can share a double bond with a carbon that lacks one; `bond` gets the bond to the first. Where
 * no carbon can, a nitrogen or an oxygen with a valence to spare will do. */
static int count_choices(const ring_atom *rings, const fly_atom *atoms, uint32_t atom, bool takes_any, fly_bond **bond)
{
    int count = 0;
    for (int k = 0; rings[atom].is_carbon && !rings[atom].has_double && k < rings[atom].aromatic_count; k++) {
        const uint32_t other = far_end(rings[atom].bonds[k], atom);
        const int valence = atoms[other].element == FLY_NITROGEN ? 3 : 2;
        if (!rings[other].has_double && (rings[other].is_carbon || (takes_any && rings[other].bond_count < valence))) {
            *bond = count++ == 0 ? rings[atom].bonds[k] : *bond;
        }
    }
    return count;
}

/* Makes one bond double, and then each that this leaves no choice about. */
static void double_from(ring_atom *rings, const fly_atom *atoms, fly_bond *bond, GArray *pending)
{
    while (bond) {
        bond->order = 2;
        for (int end = 0; end < 2; end++) {
            ring_atom *ring = &rings[bond->atoms[end]];
            ring->has_double = true;
            for (int k = 0; k < ring->aromatic_count; k++) {
                g_array_append_vals(pending, (uint32_t[]){far_end(ring->bonds[k], bond->atoms[end])}, 1);
            }
        }
        for (bond = NULL; !bond && pending->len > 0; g_array_set_size(pending, pending->len - 1)) {
            fly_bond *only = NULL;
            const uint32_t atom = *FLY_AT(pending, uint32_t, pending->len - 1);
            bond = count_choices(rings, atoms, atom, true, &only) == 1 ? only : NULL;
        }
    }
}

void fly_molecule_kekulize(fly_molecule *molecule, const fly_conformation *frame)
{
    const fly_atom *atoms = FLY_AT(molecule->atoms, fly_atom, frame->first_atom);
    g_autofree ring_atom *rings = frame->bond_count > 0 ? g_new0(ring_atom, frame->atom_count) : NULL;
    g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (guint b = 0; b < frame->bond_count; b++) {
        fly_bond *bond = FLY_AT(molecule->bonds, fly_bond, frame->first_bond + b);
        for (int end = 0; end < 2; end++) {
            ring_atom *ring = &rings[bond->atoms[end]];
            if (bond->order == FLY_AROMATIC && ring->aromatic_count < MOST_PARTNERS) {
                ring->bonds[ring->aromatic_count++] = bond;
            }
            ring->bond_count++;
            ring->has_double |= bond->order == 2 || bond->order == 3;
            ring->is_carbon = atoms[bond->atoms[end]].element == FLY_CARBON;
        }
        bond->order = bond->order == FLY_AROMATIC ? 1 : bond->order;
    }
    /* Carbons with one choice of carbon go first, so that a nitrogen whose hydrogen is not listed is left alone. */
    for (int pass = 0; rings && pass < 3; pass++) {
        for (uint32_t atom = 0; atom < frame->atom_count; atom++) {
            fly_bond *bond = NULL;
            const int choices = count_choices(rings, atoms, atom, pass == 2, &bond);
            double_from(rings, atoms, pass > 0 || choices == 1 ? bond : NULL, pending);
        }
    }
}
