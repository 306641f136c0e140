/* Bonds, given or found by distance, as tubes that change colour halfway. */
#include "studio/scene/model/spatial_hash.h"
#include "studio/scene/molecule/molecule.h"

#include <string.h>

#define LONGEST_BOND 4.0f /* a given bond that is longer than this is a mistake in the file */

bool fly_atoms_are_bonded(const fly_atom *a, const fly_atom *b)
{
    float distance = fly_length(fly_sub(a->position, b->position));
    return distance > 0.4f &&
           distance < fly_covalent_radius(a->element) + fly_covalent_radius(b->element) + FLY_BOND_TOLERANCE;
}

static void find_bonds(const fly_depiction *depiction, GArray *bonds)
{
    g_autofree fly_vec3 *positions = g_new(fly_vec3, depiction->count);
    g_autofree uint32_t *numbers = g_new(uint32_t, depiction->count);
    size_t count = 0;
    float largest = 0.0f;
    for (uint32_t i = 0; i < depiction->count; i++) {
        if (depiction->styles[i] & FLY_BONDED_STYLES) {
            positions[count] = depiction->atoms[i].position;
            numbers[count++] = i;
            largest = fly_maxf(largest, fly_covalent_radius(depiction->atoms[i].element));
        }
    }
    if (count == 0) {
        return;
    }
    g_auto(fly_spatial_hash) grid;
    fly_spatial_hash_init(&grid, positions, count, 2.0f * largest + FLY_BOND_TOLERANCE);
    for (size_t i = 0; i < count; i++) {
        struct fly_neighbour found[64];
        for (size_t k = fly_spatial_hash_find(&grid, positions[i], found, FLY_COUNT(found)); k-- > 0;) {
            fly_bond bond = {{numbers[i], numbers[found[k].number]}, 1};
            if (found[k].number > i &&
                fly_atoms_are_bonded(&depiction->atoms[bond.atoms[0]], &depiction->atoms[bond.atoms[1]])) {
                g_array_append_val(bonds, bond);
            }
        }
    }
}

static void add_tube(fly_shape *shape, fly_vec3 from, fly_vec3 to, float radius, fly_vec3 color, uint32_t sides)
{
    fly_vec3 right, up;
    fly_tangents(fly_unit(fly_sub(to, from)), &right, &up);
    uint32_t first = (uint32_t)shape->vertex_count;
    for (uint32_t k = 0; k < sides; k++) {
        float angle = 2.0f * FLY_PI * (float)k / (float)sides;
        fly_vec3 normal = fly_along(fly_scale(right, cosf(angle)), up, sinf(angle));
        for (int end = 0; end < 2; end++) {
            shape->positions[shape->vertex_count] = fly_along(end ? to : from, normal, radius);
            shape->normals[shape->vertex_count] = normal;
            fly_shape_set_color(shape, shape->vertex_count++, color);
        }
        uint32_t vertex = first + 2 * k, next = first + 2 * ((k + 1) % sides);
        memcpy(shape->indices + 3 * shape->triangle_count,
               (uint32_t[]){vertex, next, vertex + 1, next, next + 1, vertex + 1}, 6 * sizeof vertex);
        shape->triangle_count += 2;
    }
}

/* The strands of a double bond lie side by side, in one plane with a single bond that leads `elsewhere`. */
static fly_vec3 sideways(fly_vec3 axis, fly_vec3 elsewhere)
{
    fly_vec3 right, up, across = fly_along(elsewhere, axis, -fly_dot(elsewhere, axis));
    fly_tangents(axis, &right, &up);
    return fly_length(across) > 0.05f ? fly_unit(across) : right;
}

static bool has_two_colors(const fly_depiction *depiction, const fly_bond *bond)
{
    return fly_distance(depiction->atom_colors[bond->atoms[0]], depiction->atom_colors[bond->atoms[1]]) > 0.0f;
}

static void add_bonds(const fly_depiction *depiction, const GArray *bonds, uint32_t sides, fly_shape *const shapes[2])
{
    g_autofree fly_vec3 *elsewhere = g_new0(fly_vec3, depiction->count);
    for (guint b = 0; b < 2 * bonds->len; b++) {
        const fly_bond *bond = FLY_AT(bonds, fly_bond, b / 2);
        uint32_t atom = bond->atoms[b % 2], other = bond->atoms[1 - b % 2];
        if (bond->order == 1) {
            elsewhere[atom] = fly_sub(depiction->atoms[other].position, depiction->atoms[atom].position);
        }
    }
    for (guint b = 0; b < bonds->len; b++) {
        const fly_bond *bond = FLY_AT(bonds, fly_bond, b);
        fly_vec3 from = depiction->places[bond->atoms[0]], to = depiction->places[bond->atoms[1]];
        const bool is_plain = depiction->styles[bond->atoms[0]] & depiction->styles[bond->atoms[1]] & FLY_STICKS_STYLE;
        const float width = fly_minf(depiction->stick_radii[bond->atoms[0]], depiction->stick_radii[bond->atoms[1]]);
        const float gap =
            is_plain ? 1.16f * width / (float)MAX(bond->order - 1, 1) : 0.24f; /* within a stick's round end */
        depiction->is_bonded[bond->atoms[0]] = depiction->is_bonded[bond->atoms[1]] = true;
        fly_vec3 side = sideways(fly_unit(fly_sub(to, from)),
                                 elsewhere[bond->atoms[fly_length(elsewhere[bond->atoms[0]]) == 0.0f]]);
        fly_shape *second = shapes[has_two_colors(depiction, bond)];
        for (int strand = 0; strand < bond->order; strand++) {
            fly_vec3 shift = fly_scale(side, gap * ((float)strand - 0.5f * (float)(bond->order - 1)));
            fly_vec3 middle = fly_add(fly_mix(from, to, 0.5f), shift);
            const float radius = bond->order > 1 ? (is_plain ? 0.42f * width : 0.09f) : is_plain ? width : 0.15f;
            add_tube(shapes[0], fly_add(from, shift), middle, radius, depiction->atom_colors[bond->atoms[0]], sides);
            add_tube(second, middle, fly_add(to, shift), radius, depiction->atom_colors[bond->atoms[1]], sides);
        }
    }
}

fly_result fly_molecule_sticks(const fly_depiction *depiction, const fly_bond *given, size_t given_count,
                               fly_shape *sticks, fly_shape *far_halves, fly_error *error)
{
    fly_shape *const shapes[2] = {sticks, far_halves};
    g_autoptr(GArray) bonds = g_array_new(FALSE, FALSE, sizeof(fly_bond));
    for (size_t b = 0; b < given_count; b++) {
        const uint32_t *ends = given[b].atoms;
        float length = fly_length(fly_sub(depiction->atoms[ends[0]].position, depiction->atoms[ends[1]].position));
        if (depiction->styles[ends[0]] & FLY_BONDED_STYLES && depiction->styles[ends[1]] & FLY_BONDED_STYLES &&
            length < LONGEST_BOND) {
            g_array_append_val(bonds, given[b]);
        }
    }
    if (given_count == 0) {
        find_bonds(depiction, bonds);
    }
    uint32_t sides = bonds->len < 2000 ? 24 : bonds->len < 100000 ? 10 : 4;
    size_t counts[2] = {0};
    for (guint b = 0; b < bonds->len; b++) {
        const fly_bond *bond = FLY_AT(bonds, fly_bond, b);
        const size_t count = (size_t)bond->order * 2 * sides;
        counts[0] += count;
        counts[has_two_colors(depiction, bond)] += count;
    }
    if (fly_check_limit((double)(counts[0] + counts[1]), FLY_MAX_TRIANGLES, "triangles of bonds", error) != FLY_OK) {
        return FLY_ERROR_FILE;
    }
    for (int k = 0; k < 2; k++) {
        shapes[k]->positions = g_new(fly_vec3, counts[k]);
        shapes[k]->normals = g_new(fly_vec3, counts[k]);
        shapes[k]->colors = g_malloc_n(counts[k], sizeof *shapes[k]->colors);
        shapes[k]->indices = g_new(uint32_t, 3 * counts[k]);
    }
    add_bonds(depiction, bonds, sides, shapes);
    return FLY_OK;
}
