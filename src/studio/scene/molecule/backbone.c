#include "studio/scene/molecule/backbone.h"

#include <string.h>

/* Angstroms, with room for poor models. */
#define LONGEST_LINK 2.1f
#define LONGEST_PEPTIDE 4.5f
#define LONGEST_NUCLEOTIDE 8.5f
#define LONGEST_TURN 7.8f /* from a residue to the third after it: 5.2 in an alpha helix, and 9 in polyproline */

int fly_monomer_atom(const fly_monomer *monomer, const fly_atom *atoms, const char *name)
{
    for (int i = monomer->first; i < monomer->end; i++) {
        if (fly_atom_is(&atoms[i], name)) {
            return i;
        }
    }
    return FLY_NONE;
}

static int first_of(const fly_monomer *monomer, const fly_atom *atoms, const char *const *names)
{
    int found = FLY_NONE;
    for (; *names && found == FLY_NONE; names++) {
        found = fly_monomer_atom(monomer, atoms, *names);
    }
    return found;
}

static void find_atoms(fly_monomer *monomer, const fly_atom *atoms, const fly_residue *residue)
{
    const int alpha = fly_monomer_atom(monomer, atoms, "CA");
    monomer->is_nucleotide = alpha == FLY_NONE || atoms[alpha].element != FLY_CARBON;
    if (monomer->is_nucleotide) {
        monomer->head = fly_monomer_atom(monomer, atoms, "P");
        monomer->tail = fly_monomer_atom(monomer, atoms, "O3'");
        monomer->guide = fly_monomer_atom(monomer, atoms, "C3'");
        monomer->guide =
            monomer->guide == FLY_NONE && fly_is_standard_residue(residue->name) ? monomer->head : monomer->guide;
        monomer->oxygen = FLY_NONE;
    } else {
        monomer->guide = alpha;
        monomer->head = fly_monomer_atom(monomer, atoms, "N");
        monomer->tail = fly_monomer_atom(monomer, atoms, "C");
        monomer->oxygen = first_of(monomer, atoms, (const char *const[]){"O", "O1", "OT1", "OC1", NULL});
    }
}

static bool are_linked(const fly_molecule *molecule, const fly_atom *atoms, const fly_monomer *a, const fly_monomer *b)
{
    const float apart = fly_distance(atoms[a->guide].position, atoms[b->guide].position);
    if (a->is_nucleotide != b->is_nucleotide || apart < 1.0f ||
        fly_residue_of(molecule, &atoms[a->guide])->strand != fly_residue_of(molecule, &atoms[b->guide])->strand) {
        return false;
    }
    return apart < (a->is_nucleotide ? LONGEST_NUCLEOTIDE : LONGEST_PEPTIDE) &&
           (a->tail == FLY_NONE || b->head == FLY_NONE ||
            fly_distance(atoms[a->tail].position, atoms[b->head].position) < LONGEST_LINK);
}

GArray *fly_list_monomers(const fly_molecule *molecule, const fly_atom *atoms, size_t count)
{
    GArray *monomers = g_array_new(FALSE, FALSE, sizeof(fly_monomer));
    for (int first = 0, end = 0; first < (int)count; first = end) {
        while (end < (int)count && atoms[end].residue == atoms[first].residue) {
            end++;
        }
        const fly_residue *residue = fly_residue_of(molecule, &atoms[first]);
        fly_monomer monomer = {.first = first, .end = end, .guide = FLY_NONE};
        if (residue->kind != FLY_WATER) {
            find_atoms(&monomer, atoms, residue);
        }
        if (monomer.guide != FLY_NONE) {
            monomer.is_linked = monomers->len > 0 &&
                                are_linked(molecule, atoms, FLY_AT(monomers, fly_monomer, monomers->len - 1), &monomer);
            monomer.secondary = monomer.is_nucleotide ? FLY_COIL : residue->secondary;
            monomer.starts_anew = residue->starts_anew;
            g_array_append_val(monomers, monomer);
        }
    }
    return monomers;
}

/* Files list polyproline as a helix too, and a ribbon needs some length. */
static bool is_drawable(const fly_atom *atoms, const fly_monomer *run, int length)
{
    if (run->secondary == FLY_STRAND || length < 3) {
        return length >= (run->secondary == FLY_STRAND ? 2 : 3);
    }
    float sum = 0.0f;
    for (int i = 3; i < length; i++) {
        sum += fly_distance(atoms[run[i].guide].position, atoms[run[i - 3].guide].position);
    }
    return sum <= LONGEST_TURN * (float)(length - 3);
}

static void part_elements(const fly_atom *atoms, fly_monomer *monomers, int count)
{
    for (int first = 0, end; first < count; first = end) {
        end = first + 1;
        while (end < count && monomers[end].is_linked && !monomers[end].starts_anew &&
               monomers[end].secondary == monomers[first].secondary) {
            end++;
        }
        const bool is_kept = is_drawable(atoms, &monomers[first], end - first);
        for (int i = first; i < end; i++) {
            monomers[i].secondary = is_kept ? monomers[i].secondary : FLY_COIL;
            monomers[i].starts_anew = i == first;
        }
    }
}

GArray *fly_trace_backbone(const fly_molecule *molecule, const fly_atom *atoms, size_t count)
{
    GArray *list = fly_list_monomers(molecule, atoms, count);
    fly_monomer *monomers = (fly_monomer *)list->data;
    int kept = 0;
    bool is_stated[FLY_SECONDARY_COUNT] = {false};
    for (guint i = 0; i < list->len; i++) {
        if (monomers[i].is_linked || (i + 1 < list->len && monomers[i + 1].is_linked)) {
            is_stated[monomers[i].secondary] = true;
            monomers[kept++] = monomers[i];
        }
    }
    g_array_set_size(list, (guint)kept);
    /* Some files list their helices alone, such as AlphaFold's mmCIF. */
    if (kept > 0 && !(is_stated[FLY_HELIX] && is_stated[FLY_STRAND])) {
        g_autofree uint8_t *found = g_new0(uint8_t, kept);
        fly_find_secondary_structure(molecule, atoms, monomers, kept, found);
        for (int i = 0; i < kept; i++) {
            const bool is_open = monomers[i].secondary == FLY_COIL && !is_stated[found[i]];
            monomers[i].secondary = is_open ? found[i] : monomers[i].secondary;
        }
    }
    part_elements(atoms, monomers, kept);
    return list;
}
