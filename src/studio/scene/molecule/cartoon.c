/* Cartoons, after Richardson: a cubic spline through the backbone, swept with a ribbon for helices, an arrow for
 * strands and a tube for the rest. Lengths are in angstroms, and places along a chain in residues. */
#include "studio/scene/molecule/backbone.h"
#include "studio/scene/molecule/sweep.h"

#define LOOP_RADIUS 0.3f
#define ARROW_WIDTH 1.85f
#define BASE_RADIUS 0.28f
#define LONGEST_GAP 35.0f /* a longer dashed line would only clutter the picture */
#define SLIM 0.78f        /* of its usual size, round a site */
#define OVERHANG 0.25f    /* past a chain's first and last residue */

static const fly_section loop_section = {LOOP_RADIUS, LOOP_RADIUS, LOOP_RADIUS, LOOP_RADIUS},
                         helix_section = {1.15f, 0.28f, 0.9f, 0.28f}, strand_section = {1.05f, LOOP_RADIUS, 0.1f, 0.1f},
                         nucleic_section = {1.1f, 0.55f, 1.1f, 0.55f};

/* The spline at one residue. */
typedef struct knot {
    fly_vec3 position, velocity, face;
} knot;

/* An unbroken stretch of a chain, of two residues or more. */
typedef struct segment {
    fly_depiction *depiction;
    const fly_monomer *monomers;
    knot *knots;
    int count;
} segment;

static fly_vec3 guide_of(const segment *chain, int i)
{
    return chain->depiction->atoms[chain->monomers[i].guide].position;
}

static bool is_shown(const segment *chain, int i)
{
    return i >= 0 && i < chain->count && chain->depiction->styles[chain->monomers[i].guide] & FLY_CARTOON_STYLE;
}

static bool ends_element(const segment *chain, int i)
{
    return i == chain->count - 1 || chain->monomers[i + 1].starts_anew;
}

/* Towards the middle of the two neighbours: a helix's axis, or the fold of a strand's pleat. */
static fly_vec3 bend_at(const segment *chain, int i)
{
    i = CLAMP(i, 1, chain->count - 2);
    return chain->count < 3
               ? fly_splat(0.0f)
               : fly_sub(fly_mix(guide_of(chain, i - 1), guide_of(chain, i + 1), 0.5f), guide_of(chain, i));
}

/* Going halfway to the neighbours' middle takes the pleat out of a strand exactly. A helix stays on its atoms. */
static void place_knots(const segment *chain)
{
    static const float smoothing[] = {[FLY_COIL] = 0.3f, [FLY_HELIX] = 0.0f, [FLY_STRAND] = 0.5f};
    for (int i = 0; i < chain->count; i++) {
        const bool is_end = i == 0 || i == chain->count - 1;
        const fly_secondary kind = chain->monomers[i].secondary;
        const float share = !is_end ? smoothing[kind] : kind == FLY_STRAND ? -0.5f : 0.0f;
        chain->knots[i].position = fly_along(guide_of(chain, i), bend_at(chain, i), share);
    }
}

/* The natural spline: v[i-1] + 4 v[i] + v[i+1] = 3 (p[i+1] - p[i-1]), by the Thomas algorithm. */
static void solve_velocities(const segment *chain)
{
    knot *knots = chain->knots;
    const int last = chain->count - 1;
    g_autofree float *factors = g_new0(float, chain->count);
    for (int i = 0; i <= last; i++) {
        const fly_vec3 chord =
            fly_scale(fly_sub(knots[MIN(i + 1, last)].position, knots[MAX(i - 1, 0)].position), 3.0f);
        factors[i] = 1.0f / ((i == 0 || i == last ? 2.0f : 4.0f) - (i > 0 ? factors[i - 1] : 0.0f));
        knots[i].velocity = fly_scale(i > 0 ? fly_sub(chord, knots[i - 1].velocity) : chord, factors[i]);
    }
    for (int i = last - 1; i >= 0; i--) {
        knots[i].velocity = fly_along(knots[i].velocity, knots[i + 1].velocity, -factors[i]);
    }
}

static fly_vec3 square_to(fly_vec3 direction, fly_vec3 forward)
{
    fly_vec3 any;
    fly_tangents(forward, &any, &(fly_vec3){0});
    return fly_unit_or(fly_along(direction, forward, -fly_dot(direction, forward)), any);
}

/* A knot's face, turned by the least rotation that takes its direction to `forward`. */
static fly_vec3 transported(const knot *from, fly_vec3 forward)
{
    const fly_vec3 before = fly_unit(from->velocity);
    const float share = fly_dot(from->face, forward) / fly_maxf(1.0f + fly_dot(before, forward), 0.05f);
    return fly_along(from->face, fly_add(before, forward), -share);
}

/* A strand lies in its sheet, as its carbonyls do. They point to either side in turn. */
static fly_vec3 natural_face(const segment *chain, int i)
{
    const fly_monomer *monomer = &chain->monomers[i];
    const fly_atom *atoms = chain->depiction->atoms;
    fly_vec3 side = {0};
    for (int k = MAX(i - 1, 0); monomer->secondary == FLY_STRAND && k <= i; k++) {
        const fly_monomer *peptide = &chain->monomers[k];
        if (peptide->oxygen != FLY_NONE && peptide->tail != FLY_NONE) {
            const fly_vec3 carbonyl = fly_sub(atoms[peptide->oxygen].position, atoms[peptide->tail].position);
            side = fly_along(side, carbonyl, copysignf(1.0f, fly_dot(side, carbonyl)));
        }
    }
    const int base = monomer->is_nucleotide ? fly_monomer_atom(monomer, atoms, "C2") : FLY_NONE;
    return base != FLY_NONE          ? fly_sub(atoms[base].position, chain->knots[i].position)
           : fly_length(side) > 0.0f ? fly_cross(side, chain->knots[i].velocity)
                                     : bend_at(chain, i);
}

/* A section looks the same upside down, so each face is turned the short way from the last. */
static void align_faces(const segment *chain)
{
    for (int i = 1; i < chain->count; i++) {
        knot *at = &chain->knots[i];
        at->face = fly_scale(at->face, copysignf(1.0f, fly_dot(at->face, transported(at - 1, fly_unit(at->velocity)))));
    }
}

static bool is_round(const segment *chain, int i)
{
    return chain->monomers[i].secondary == FLY_COIL && !chain->monomers[i].is_nucleotide;
}

/* Evens out the twist within each strand, and along a nucleic acid. */
static void smooth_faces(const segment *chain)
{
    knot before = chain->knots[0];
    for (int i = 0; i < chain->count; i++) {
        const knot here = chain->knots[i];
        const fly_vec3 forward = fly_unit(here.velocity);
        if (chain->monomers[i].secondary == FLY_STRAND || chain->monomers[i].is_nucleotide) {
            fly_vec3 sum = fly_scale(here.face, 1.5f);
            sum = chain->monomers[i].starts_anew ? sum : fly_add(sum, transported(&before, forward));
            sum = ends_element(chain, i) ? sum : fly_add(sum, transported(&chain->knots[i + 1], forward));
            chain->knots[i].face = square_to(sum, forward);
        }
        before = here;
    }
}

/* A loop follows the ribbons at its ends, so that any twist falls where it is round and does not show. */
static void orient_knots(const segment *chain)
{
    knot *knots = chain->knots;
    for (int i = 0; i < chain->count; i++) {
        const fly_vec3 forward = fly_unit(knots[i].velocity);
        const bool follows =
            i > 0 && (is_round(chain, i) || (chain->monomers[i].secondary == FLY_HELIX && ends_element(chain, i)));
        knots[i].face = square_to(follows ? transported(&knots[i - 1], forward) : natural_face(chain, i), forward);
    }
    for (int i = chain->count - 2; i >= 0; i--) {
        const fly_vec3 forward = fly_unit(knots[i].velocity);
        const bool starts_helix = chain->monomers[i].secondary == FLY_HELIX && chain->monomers[i].starts_anew;
        if (starts_helix || (is_round(chain, i) && !is_round(chain, i + 1))) {
            knots[i].face = square_to(transported(&knots[i + 1], forward), forward);
        }
    }
    align_faces(chain);
    smooth_faces(chain);
    smooth_faces(chain);
}

static fly_section mix_sections(fly_section a, fly_section b, float t)
{
    return (fly_section){fly_towards_value(a.width, b.width, t), fly_towards_value(a.thickness, b.thickness, t),
                         fly_towards_value(a.corner_width, b.corner_width, t),
                         fly_towards_value(a.corner_thickness, b.corner_thickness, t)};
}

/* `share` runs from 0 to 1 over the residue. */
static fly_section section_at(const segment *chain, int i, float share)
{
    const fly_monomer *monomer = &chain->monomers[i];
    if (monomer->secondary == FLY_HELIX) {
        const float t = monomer->starts_anew ? share : ends_element(chain, i) ? 1.0f - share : 1.0f;
        return mix_sections(loop_section, helix_section, t * t * (3.0f - 2.0f * t));
    }
    fly_section section = monomer->is_nucleotide             ? nucleic_section
                          : monomer->secondary == FLY_STRAND ? strand_section
                                                             : loop_section;
    if (monomer->secondary == FLY_STRAND && ends_element(chain, i)) {
        section.width = fly_towards_value(ARROW_WIDTH, LOOP_RADIUS, share);
    }
    return section;
}

static fly_ring ring_at(const segment *chain, int i, float share)
{
    const float place = fly_towards_value(i == 0 ? -OVERHANG : (float)i - 0.5f,
                                          (float)i + (i == chain->count - 1 ? OVERHANG : 0.5f), share);
    const int span = CLAMP((int)floorf(place), 0, chain->count - 2);
    const knot *a = &chain->knots[span], *b = a + 1;
    const float t = fly_clampf(place - (float)span, 0.0f, 1.0f), beyond = place - (float)span - t;
    const fly_vec3 chord = fly_sub(b->position, a->position),
                   cubic = fly_along(fly_add(a->velocity, b->velocity), chord, -2.0f),
                   square = fly_sub(fly_sub(chord, a->velocity), cubic),
                   velocity = fly_along(a->velocity, fly_along(fly_scale(square, 2.0f), cubic, 3.0f * t), t),
                   center = fly_along(a->position, fly_along(a->velocity, fly_along(square, cubic, t), t), t),
                   forward = fly_unit(velocity);
    const bool is_slim = chain->depiction->is_site;
    return (fly_ring){fly_along(center, velocity, beyond), forward,
                      square_to(fly_mix(transported(a, forward), transported(b, forward), t), forward),
                      mix_sections((fly_section){0}, section_at(chain, i, share), is_slim ? SLIM : 1.0f)};
}

/* Whether the solid runs on from this residue into the next, with no step. */
static bool runs_on(const segment *chain, int i)
{
    return is_shown(chain, i) && is_shown(chain, i + 1) &&
           fabsf(section_at(chain, i, 1.0f).width - section_at(chain, i + 1, 0.0f).width) < 1e-3f &&
           (chain->monomers[i].secondary == FLY_STRAND) == (chain->monomers[i + 1].secondary == FLY_STRAND);
}

static void add_residue(const segment *chain, int i, int steps, fly_sweep *sweep)
{
    for (int step = 0; step <= steps; step++) {
        const float share = (float)step / (float)steps;
        const fly_ring ring = ring_at(chain, i, share), ahead = ring_at(chain, i, share + 0.02f);
        if (step == 0 && !runs_on(chain, i - 1)) {
            fly_sweep_add_cap(sweep, &ring, false);
        }
        fly_sweep_add_ring(sweep, &ring, &ahead, step > 0);
        if (step == steps && !runs_on(chain, i)) {
            fly_sweep_add_cap(sweep, &ring, true);
        }
    }
}

/* A plate on the atoms of its rings, and a rod from the backbone to the one that the sugar holds. */
static void add_base(const segment *chain, int i, fly_sweep *sweep)
{
    static const char *const purine[] = {"N9", "C8", "N7", "C5", "C6", "N1", "C2", "N3", "C4", NULL},
                             *const pyrimidine[] = {"N1", "C2", "N3", "C4", "C5", "C6", NULL};
    const fly_monomer *monomer = &chain->monomers[i];
    const fly_atom *atoms = chain->depiction->atoms;
    const int sugar = fly_monomer_atom(monomer, atoms, "C1'");
    const fly_vec3 backbone = chain->knots[i].position, held = sugar != FLY_NONE ? atoms[sugar].position : backbone;
    fly_vec3 corners[FLY_MOST_PLATE_CORNERS], nearest = backbone;
    int count = 0;
    for (const char *const *name = fly_monomer_atom(monomer, atoms, "N9") != FLY_NONE ? purine : pyrimidine; *name;
         name++) {
        const int atom = fly_monomer_atom(monomer, atoms, *name);
        if (atom == FLY_NONE) {
            return;
        }
        corners[count] = atoms[atom].position;
        nearest =
            count == 0 || fly_distance(corners[count], held) < fly_distance(nearest, held) ? corners[count] : nearest;
        count++;
    }
    fly_sweep_add_plate(sweep, corners, count, BASE_RADIUS);
    fly_sweep_add_rod(sweep, backbone, nearest, BASE_RADIUS);
}

/* Dashes stand for residues that the model lacks. `chain` is the stretch after them, and `from` the end before. */
static void add_gap(const fly_molecule *molecule, const segment *chain, fly_vec3 from, fly_sweep *sweep)
{
    const fly_depiction *depiction = chain->depiction;
    const int last = chain->monomers[-1].guide;
    const fly_residue *before = fly_residue_of(molecule, &depiction->atoms[last]),
                      *after = fly_residue_of(molecule, &depiction->atoms[chain->monomers[0].guide]);
    const fly_vec3 to = ring_at(chain, 0, 0.0f).center;
    const float length = fly_distance(from, to);
    if (before->strand != after->strand || (int64_t)after->number - before->number < 2 || length > LONGEST_GAP ||
        !(depiction->styles[last] & FLY_CARTOON_STYLE)) {
        return;
    }
    const int count = (int)(length / 1.3f);
    for (int dash = 0; dash < count; dash++) {
        const float period = 1.0f / ((float)count + 0.4f);
        fly_sweep_add_rod(sweep, fly_mix(from, to, ((float)dash + 0.4f) * period),
                          fly_mix(from, to, ((float)dash + 1.0f) * period), 0.6f * LOOP_RADIUS);
    }
}

fly_result fly_molecule_cartoon(const fly_molecule *molecule, fly_depiction *depiction, fly_shape *subject,
                                fly_shape *scenery, fly_error *error)
{
    const GArray *backbone = depiction->backbone;
    if (!backbone) {
        return FLY_OK;
    }
    const int count = (int)backbone->len;
    int shown = 0;
    for (int i = 0; i < count; i++) {
        shown += (depiction->styles[FLY_AT(backbone, fly_monomer, i)->guide] & FLY_CARTOON_STYLE) != 0;
    }
    const int detail = shown < 250 ? 4 : shown < 700 ? 3 : shown < 4000 ? 2 : shown < 50000 ? 1 : 0;
    const int steps = (const int[]){2, 4, 7, 10, 16}[detail];
    if (fly_check_limit(shown, 1e6, "residues of cartoon", error) != FLY_OK) {
        return FLY_ERROR_FILE;
    }
    fly_sweep sweeps[2];
    fly_sweep_init(&sweeps[0], 2 + detail);
    fly_sweep_init(&sweeps[1], 2 + detail);
    g_autofree knot *knots = g_new0(knot, count);
    fly_vec3 last_end = {0};
    for (int first = 0; first < count;) {
        segment chain = {depiction, FLY_AT(backbone, fly_monomer, first), knots + first, 2};
        while (first + chain.count < count && chain.monomers[chain.count].is_linked) {
            chain.count++;
        }
        place_knots(&chain);
        solve_velocities(&chain);
        orient_knots(&chain);
        for (int i = 0; i < chain.count; i++) {
            const int guide = chain.monomers[i].guide;
            fly_sweep *sweep = &sweeps[depiction->is_scenery[guide]];
            sweep->color = depiction->colors[guide];
            if (!is_shown(&chain, i)) {
                continue;
            }
            add_residue(&chain, i, steps, sweep);
            depiction->places[guide] = chain.knots[i].position;
            if (chain.monomers[i].is_nucleotide && !(depiction->styles[guide] & FLY_BONDED_STYLES)) {
                add_base(&chain, i, sweep);
            }
            if (i == 0 && first > 0) {
                add_gap(molecule, &chain, last_end, sweep);
            }
        }
        last_end = ring_at(&chain, chain.count - 1, 1.0f).center;
        first += chain.count;
    }
    fly_sweep_finish(&sweeps[0], subject);
    fly_sweep_finish(&sweeps[1], scenery);
    return FLY_OK;
}
