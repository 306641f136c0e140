/* The file has no bonds, but lists each atom soon after one that it is bonded to. */
#include "studio/scene/molecule/periodic.h"

#define LONGEST_BOND 2.1f /* angstroms */
#define SMALLEST_BOX 10.0f

enum { MOST_EARLIER = 160 };

typedef struct span {
    size_t first, end;
} span;

/* The whole number of edges that brings an offset nearest to zero. */
static fly_vec3 image_shift(const fly_vec3 edges[3], fly_vec3 offset)
{
    fly_vec3 shift = fly_scale(edges[2], -rintf(offset.z / edges[2].z));
    shift = fly_along(shift, edges[1], -rintf((offset.y + shift.y) / edges[1].y));
    return fly_along(shift, edges[0], -rintf((offset.x + shift.x) / edges[0].x));
}

/* The latest atom from `first` that is bonded to this one, or itself. A bond within the box wins, since a box may be
 * only a tight bound that nothing was wrapped in. */
static size_t find_partner(const fly_atom *atoms, const fly_vec3 *given, size_t first, size_t atom,
                           const fly_vec3 edges[3])
{
    for (int crosses = 0; crosses < 2; crosses++) {
        for (size_t other = atom; other-- > first;) {
            const fly_vec3 offset = fly_sub(given[atom], given[other]);
            const bool may_bond = atoms[other].residue == atoms[atom].residue ||
                                  (atoms[other].element != FLY_HYDROGEN && atoms[atom].element != FLY_HYDROGEN);
            if (may_bond && fly_length(crosses ? fly_add(offset, image_shift(edges, offset)) : offset) < LONGEST_BOND) {
                return other;
            }
        }
    }
    return atom;
}

static fly_vec3 center_of(const fly_atom *atoms, span molecule)
{
    fly_vec3 mean = {0};
    for (size_t i = molecule.first; i < molecule.end; i++) {
        mean = fly_mix(mean, atoms[i].position, 1.0f / (float)(i - molecule.first + 1));
    }
    return mean;
}

static void move_towards(fly_atom *atoms, span molecule, const fly_vec3 edges[3], fly_vec3 place)
{
    const fly_vec3 shift = image_shift(edges, fly_sub(center_of(atoms, molecule), place));
    for (size_t i = molecule.first; i < molecule.end; i++) {
        atoms[i].position = fly_add(atoms[i].position, shift);
    }
}

/* Lists the molecules, and returns whether a chain of residues was split. */
static bool join_atoms(fly_atom *atoms, size_t count, const fly_vec3 edges[3], GArray *molecules)
{
    g_autofree fly_vec3 *given = g_new(fly_vec3, count);
    size_t residue_start = 0, first = 0; /* that is, of the atoms that this one may be bonded to */
    bool was_split = false;
    for (size_t i = 0; i < count; i++) {
        given[i] = atoms[i].position;
        if (i > 0 && atoms[i].residue != atoms[i - 1].residue) {
            first = residue_start;
            residue_start = i;
        }
        size_t partner = find_partner(atoms, given, MAX(first, i - MIN(i, MOST_EARLIER)), i, edges);
        fly_vec3 shift = partner < i ? image_shift(edges, fly_sub(given[i], given[partner])) : fly_splat(0.0f);
        if (partner == i && i == residue_start) {
            g_array_append_val(molecules, ((span){i, i}));
        } else if (partner == i) { /* as a coarse-grained bead, or an atom that is listed before its neighbours */
            const fly_vec3 offset = fly_sub(given[i], given[--partner]), near = image_shift(edges, offset);
            shift = fly_length(fly_add(offset, near)) < 0.25f * fly_length(offset) ? near : shift;
        }
        span *molecule = FLY_AT(molecules, span, molecules->len - 1);
        molecule->end = i + 1;
        was_split |= fly_length(shift) > 0.0f && molecule->first < residue_start;
        atoms[i].position = fly_add(fly_add(given[i], shift), fly_sub(atoms[partner].position, given[partner]));
    }
    return was_split;
}

void fly_molecule_make_whole(fly_molecule *molecule, const fly_vec3 edges[3], fly_periodic_track *track)
{
    const fly_conformation *frame = FLY_AT(molecule->frames, fly_conformation, molecule->frames->len - 1);
    if (frame->atom_count == 0 || fly_minf(edges[0].x, fly_minf(edges[1].y, edges[2].z)) < SMALLEST_BOX) {
        return;
    }
    fly_atom *atoms = FLY_AT(molecule->atoms, fly_atom, frame->first_atom);
    g_autoptr(GArray) list = g_array_new(FALSE, FALSE, sizeof(span));
    track->was_split |= join_atoms(atoms, frame->atom_count, edges, list);
    const span *molecules = (const span *)list->data, *largest = molecules;
    for (const span *other = molecules; other < molecules + list->len; other++) {
        largest = other->end - other->first > largest->end - largest->first ? other : largest;
    }
    if (track->was_split && track->has_center) {
        move_towards(atoms, *largest, edges, track->center);
    }
    track->center = center_of(atoms, *largest);
    track->has_center = true;
    for (guint m = 0; track->was_split && m < list->len; m++) {
        move_towards(atoms, molecules[m], edges, track->center);
    }
}
