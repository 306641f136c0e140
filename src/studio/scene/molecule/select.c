/* Names for parts of a molecule:
 *
 *     A    FK5    TYR113    113    10-20    A:FK5    A:10-20    :G
 *     ligand    polymer    water    hydrogen    protein    nucleic    dna    rna
 *
 * A bare name that is both a chain and a residue means the chain. */
#include "studio/scene/molecule/molecule.h"

#include <stdlib.h>
#include <string.h>

static const char *const kind_names[] = {[FLY_POLYMER] = "polymer", [FLY_LIGAND] = "ligand", [FLY_WATER] = "water"};

enum { PROTEIN, NUCLEIC, DNA, RNA };
static const char *const polymer_names[] = {"protein", "nucleic", "dna", "rna"};

void fly_molecule_list_names(const fly_molecule *molecule, GPtrArray *names)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (int pass = 0; pass < 2; pass++) {
        for (guint r = 0; r < molecule->residues->len; r++) {
            const fly_residue *residue = FLY_AT(molecule->residues, fly_residue, r);
            const char *name = pass == 0 ? residue->chain : residue->kind == FLY_LIGAND ? residue->name : "";
            if (*name && g_hash_table_add(seen, (void *)name)) {
                g_ptr_array_add(names, (void *)name);
            }
        }
    }
}

char *fly_molecule_name_near(const fly_molecule *molecule, fly_double3 place)
{
    const fly_double3 origin = molecule->anchor.origin;
    const fly_vec3 at = fly_to_vec3((fly_double3){place.x - origin.x, place.y - origin.y, place.z - origin.z});
    const fly_residue *nearest = NULL;
    float least = INFINITY;
    const fly_conformation *frame = FLY_AT(molecule->frames, fly_conformation, 0);
    for (guint i = 0; i < frame->atom_count; i++) {
        const fly_atom *atom = FLY_AT(molecule->atoms, fly_atom, frame->first_atom + i);
        const fly_residue *residue = FLY_AT(molecule->residues, fly_residue, atom->residue);
        const float distance = residue->kind == FLY_WATER
                                   ? INFINITY
                                   : fly_distance(atom->position, at) - fly_van_der_waals_radius(atom->element);
        nearest = distance < least ? residue : nearest;
        least = fly_minf(distance, least);
    }
    return !nearest || !*nearest->chain  ? NULL
           : nearest->kind == FLY_LIGAND ? g_strdup_printf("%s:%s%d", nearest->chain, nearest->name, nearest->number)
                                         : g_strdup(nearest->chain);
}

/* "12" or "10-20". */
static bool number_matches(int number, const char *text)
{
    char *end;
    long first = strtol(text, &end, 10), last = first;
    if (end != text && end[0] == '-' && end[1]) {
        last = strtol(end + 1, &end, 10);
    }
    return end != text && !*end && number >= first && number <= last;
}

static bool residue_matches(const fly_residue *residue, const char *text)
{
    size_t length = strlen(residue->name);
    bool has_name = g_ascii_strncasecmp(text, residue->name, length) == 0;
    return !*text || (has_name && (!text[length] || number_matches(residue->number, text + length))) ||
           number_matches(residue->number, text) || strcmp(text, kind_names[residue->kind]) == 0;
}

/* Goes by the atoms, since modified residues have names of their own. Coarse models have only the names. */
static bool is_polymer_of_kind(const fly_residue *residue, const fly_atom *first, const fly_atom *end, const char *text)
{
    size_t kind = 0;
    while (kind < FLY_COUNT(polymer_names) && g_ascii_strcasecmp(text, polymer_names[kind]) != 0) {
        kind++;
    }
    if (kind == FLY_COUNT(polymer_names) || residue->kind != FLY_POLYMER) {
        return false;
    }
    bool has_sugar = false, has_phosphorus = false, has_hydroxyl = false, is_peptide = false;
    for (const fly_atom *atom = first; atom < end && atom->residue == first->residue; atom++) {
        has_sugar |= fly_atom_is(atom, "C2'");
        has_hydroxyl |= fly_atom_is(atom, "O2'");
        has_phosphorus |= fly_atom_is(atom, "P");
        is_peptide |= fly_atom_is(atom, "CA");
    }
    const bool is_nucleic = !is_peptide && (has_sugar || has_phosphorus);
    const bool is_rna = has_sugar ? has_hydroxyl : residue->name[0] != 'D';
    return kind == PROTEIN ? !is_nucleic : is_nucleic && (kind == NUCLEIC || is_rna == (kind == RNA));
}

static fly_result no_match(const fly_molecule *molecule, const char *name, fly_error *error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    fly_molecule_list_names(molecule, names);
    for (size_t i = 0; i < FLY_COUNT(kind_names) + FLY_COUNT(polymer_names); i++) {
        const char *kind = i < FLY_COUNT(kind_names) ? kind_names[i] : polymer_names[i - FLY_COUNT(kind_names)];
        if (strcmp(name, kind) == 0) {
            return fly_fail(error, FLY_ERROR_ARGUMENT, "there is no %s in this molecule", name);
        }
        g_ptr_array_add(names, (void *)kind);
    }
    g_ptr_array_add(names, NULL);
    if (fly_find_name((const char *const *)names->pdata, name, "chain, residue or ligand", error) >= 0) {
        return fly_fail(error, FLY_ERROR_ARGUMENT, "\"%s\" is not in this frame", name);
    }
    return FLY_ERROR_ARGUMENT;
}

fly_result fly_molecule_select(const fly_molecule *molecule, const fly_atom *atoms, size_t count, const char *name,
                               bool *selected, fly_error *error)
{
    const char *colon = strchr(name, ':'), *rest = colon ? colon + 1 : name;
    g_autofree char *chain = g_strndup(name, colon ? (gsize)(colon - name) : 0);
    for (guint r = 0; !colon && !*chain && r < molecule->residues->len; r++) {
        if (strcmp(FLY_AT(molecule->residues, fly_residue, r)->chain, name) == 0) {
            g_free(chain);
            chain = g_strdup(name);
            rest = "";
        }
    }
    bool wants_hydrogen = strcmp(rest, "hydrogen") == 0, matches = false, found = wants_hydrogen;
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || atoms[i].residue != atoms[i - 1].residue) {
            const fly_residue *residue = FLY_AT(molecule->residues, fly_residue, atoms[i].residue);
            matches = (!*chain || strcmp(chain, residue->chain) == 0) &&
                      (wants_hydrogen || residue_matches(residue, rest) ||
                       is_polymer_of_kind(residue, atoms + i, atoms + count, rest));
        }
        selected[i] |= matches && (!wants_hydrogen || atoms[i].element == FLY_HYDROGEN);
        found |= matches;
    }
    return found ? FLY_OK : no_match(molecule, name, error);
}
