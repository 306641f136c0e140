/* Helices and strands from the backbone's hydrogen bonds (Kabsch and Sander 1983). */
#include "studio/scene/model/spatial_hash.h"
#include "studio/scene/molecule/backbone.h"

#include <string.h>

#define FARTHEST_PARTNER 9.0f /* angstroms between alpha carbons */
#define COUPLING 27.888f      /* 0.42 e x 0.20 e x 332, in angstrom kcal/mol */
#define WEAKEST_BOND (-0.5f)  /* kcal/mol */

enum { MOST_NEAR = 64, LONGEST_BULGE = 5, SHORTER_SIDE = 2 };

/* The two carbonyls that an amide binds best. */
typedef struct donor {
    int acceptors[2];
    float energies[2];
} donor;

typedef struct bridge {
    int i, j; /* i < j */
    bool is_parallel;
} bridge;

typedef struct chains {
    const fly_atom *atoms;
    const fly_monomer *monomers;
    int count;
    int *segments; /* numbers each unbroken stretch */
    donor *donors;
    uint8_t *secondary;
} chains;

static bool is_whole(const fly_monomer *monomer)
{
    return monomer->head != FLY_NONE && monomer->tail != FLY_NONE && monomer->oxygen != FLY_NONE;
}

static bool is_unbroken(const chains *all, int from, int to)
{
    return from >= 0 && to >= 0 && from < all->count && to < all->count && all->segments[from] == all->segments[to];
}

/* The electrostatic energy of C=O with N-H. The hydrogen lies 1 angstrom from N, opposite the oxygen before it. */
static void bind_amide(const chains *all, int index, const struct fly_neighbour *near, size_t near_count)
{
    const fly_atom *atoms = all->atoms;
    const fly_monomer *monomer = &all->monomers[index], *before = monomer - 1;
    const fly_vec3 n = atoms[monomer->head].position,
                   h = fly_add(n, fly_unit(fly_sub(atoms[before->tail].position, atoms[before->oxygen].position)));
    donor *best = &all->donors[index];
    for (size_t k = 0; k < near_count; k++) {
        const int other = (int)near[k].number;
        if (other == index || other == index - 1 || !is_whole(&all->monomers[other])) {
            continue;
        }
        const fly_vec3 c = atoms[all->monomers[other].tail].position, o = atoms[all->monomers[other].oxygen].position;
        const float energy = COUPLING * (1.0f / fly_distance(o, n) + 1.0f / fly_distance(c, h) -
                                         1.0f / fly_distance(o, h) - 1.0f / fly_distance(c, n));
        if (energy < best->energies[0]) {
            *best = (donor){{other, best->acceptors[0]}, {energy, best->energies[0]}};
        } else if (energy < best->energies[1]) {
            *best = (donor){{best->acceptors[0], other}, {best->energies[0], energy}};
        }
    }
}

/* From the C=O of one residue to the N-H of another. */
static bool has_bond(const chains *all, int carbonyl, int amide)
{
    return all->donors[amide].acceptors[0] == carbonyl || all->donors[amide].acceptors[1] == carbonyl;
}

static void add_bridge(const chains *all, int i, int j, GArray *bridges)
{
    if (j < i + 3 || !is_unbroken(all, i - 1, i + 1) || !is_unbroken(all, j - 1, j + 1)) {
        return;
    }
    const bridge found = {i, j,
                          (has_bond(all, i - 1, j) && has_bond(all, j, i + 1)) ||
                              (has_bond(all, j - 1, i) && has_bond(all, i, j + 1))};
    if (found.is_parallel || (has_bond(all, i, j) && has_bond(all, j, i)) ||
        (has_bond(all, i - 1, j + 1) && has_bond(all, j - 1, i + 1))) {
        g_array_append_val(bridges, found);
    }
}

static void mark(const chains *all, int from, int to, fly_secondary kind)
{
    memset(all->secondary + MIN(from, to), (int)kind, (size_t)ABS(to - from) + 1);
}

/* Bridges of one kind that follow each other, or are parted only by a bulge, are a ladder. */
static void mark_strands(const chains *all, const GArray *bridges)
{
    for (guint first = 0; first < bridges->len; first++) {
        const bridge *a = FLY_AT(bridges, bridge, first);
        for (guint second = first + 1; second < bridges->len; second++) {
            const bridge *b = FLY_AT(bridges, bridge, second);
            const int along = b->i - a->i, across = a->is_parallel ? b->j - a->j : a->j - b->j;
            if (along > LONGEST_BULGE) {
                break;
            }
            if (a->is_parallel == b->is_parallel && along > 0 && across >= 0 && across <= LONGEST_BULGE &&
                MIN(along, across) <= SHORTER_SIDE && is_unbroken(all, a->i, b->i) && is_unbroken(all, a->j, b->j)) {
                mark(all, a->i, b->i, FLY_STRAND);
                mark(all, a->j, b->j, FLY_STRAND);
            }
        }
    }
}

/* Two turns in a row are a helix. Only an alpha helix, of 4 residues a turn, overrules a strand. */
static void mark_helices(const chains *all, int turn)
{
    for (int i = 1; i + turn < all->count; i++) {
        if (is_unbroken(all, i - 1, i + turn) && has_bond(all, i - 1, i - 1 + turn) && has_bond(all, i, i + turn) &&
            (turn == 4 || !memchr(all->secondary + i, FLY_STRAND, (size_t)turn))) {
            mark(all, i, i + turn - 1, FLY_HELIX);
        }
    }
}

/* A model of alpha carbons alone has no bonds to find, so five in a row are compared with the ideal shapes. */
static fly_secondary shape_at(const fly_vec3 *alphas)
{
    static const float ideal[][4] = {[FLY_HELIX] = {5.5f, 5.2f, 6.2f, 1.3f}, [FLY_STRAND] = {6.6f, 10.0f, 13.1f, 1.3f}};
    for (int kind = FLY_HELIX; kind <= FLY_STRAND; kind++) {
        bool fits = true;
        for (int step = 2; step <= 4; step++) {
            for (int i = -2; i + step <= 2; i++) {
                fits &= fabsf(fly_distance(alphas[i], alphas[i + step]) - ideal[kind][step - 2]) < ideal[kind][3];
            }
        }
        if (fits) {
            return (fly_secondary)kind;
        }
    }
    return FLY_COIL;
}

void fly_find_secondary_structure(const fly_molecule *molecule, const fly_atom *atoms, const fly_monomer *monomers,
                                  int count, uint8_t *secondary)
{
    g_autofree int *segments = g_new(int, count);
    g_autofree donor *donors = g_new(donor, count);
    g_autofree fly_vec3 *alphas = g_new(fly_vec3, count);
    const chains all = {atoms, monomers, count, segments, donors, secondary};
    for (int i = 0; i < count; i++) {
        segments[i] = i > 0 && monomers[i].is_linked && !monomers[i].is_nucleotide ? segments[i - 1] : i;
        donors[i] = (donor){{FLY_NONE, FLY_NONE}, {WEAKEST_BOND, WEAKEST_BOND}};
        alphas[i] = atoms[monomers[i].guide].position;
        secondary[i] = FLY_COIL;
    }
    g_auto(fly_spatial_hash) grid;
    fly_spatial_hash_init(&grid, alphas, (size_t)count, FARTHEST_PARTNER);
    struct fly_neighbour near[MOST_NEAR];
    for (int i = 1; i < count; i++) {
        if (is_unbroken(&all, i - 1, i) && is_whole(&monomers[i - 1]) && monomers[i].head != FLY_NONE &&
            strcmp(fly_residue_of(molecule, &atoms[monomers[i].guide])->name, "PRO") != 0) {
            bind_amide(&all, i, near, fly_spatial_hash_find(&grid, alphas[i], near, MOST_NEAR));
        }
    }
    g_autoptr(GArray) bridges = g_array_new(FALSE, FALSE, sizeof(bridge));
    for (int i = 0; i < count; i++) {
        for (size_t k = fly_spatial_hash_find(&grid, alphas[i], near, MOST_NEAR); k-- > 0;) {
            add_bridge(&all, i, (int)near[k].number, bridges);
        }
    }
    mark_strands(&all, bridges);
    for (int turn = 3; turn <= 5; turn++) {
        mark_helices(&all, turn);
    }
    for (int i = 0; i < count; i++) {
        const fly_secondary kind =
            !is_whole(&monomers[i]) && is_unbroken(&all, i - 2, i + 2) ? shape_at(&alphas[i]) : FLY_COIL;
        if (kind != FLY_COIL) {
            mark(&all, i - (kind == FLY_HELIX), i + (kind == FLY_HELIX), kind);
        }
    }
}
