/* The solvent-excluded surface as a mesh, in its atoms' colours. */
#include "studio/scene/model/ranges.h"
#include "studio/scene/model/spatial_hash.h"
#include "studio/scene/molecule/excluded.h"
#include "studio/scene/molecule/molecule.h"

#include <string.h>

#define FINEST_SPACING 0.2f
#define MOST_VOXELS 4e7f
#define CLOSE_UP_VOXELS 130.0f /* from a focus to the end of its range */

/* In voxels, once the grid is chosen. */
typedef struct balls {
    size_t count;
    fly_vec3 *centers, *colors;
    float *radii;
    fly_vec3 low;
    float spacing;
} balls;

typedef struct coloring {
    const balls *atoms;
    const fly_spatial_hash *grid; /* NULL if all have one colour */
    fly_shape *shape;
} coloring;

/* Each vertex takes the colour of the nearest atom, blended over about a voxel so that borders are not jagged. */
static void color_range(void *context, size_t first, size_t end)
{
    const coloring *state = context;
    const balls *atoms = state->atoms;
    for (size_t v = first; v < end; v++) {
        const fly_vec3 place = state->shape->positions[v];
        struct fly_neighbour found[64];
        fly_vec3 sum = fly_scale(atoms->colors[0], 1e-30f);
        float total = 1e-30f;
        for (size_t k = state->grid ? fly_spatial_hash_find(state->grid, place, found, FLY_COUNT(found)) : 0;
             k-- > 0;) {
            const float weight = expf(-2.5f * (fly_distance(found[k].position, place) - atoms->radii[found[k].number]));
            sum = fly_along(sum, atoms->colors[found[k].number], weight);
            total += weight;
        }
        fly_shape_set_color(state->shape, v, fly_scale(sum, 1.0f / total));
    }
}

static void color_vertices(balls *atoms, const bool *is_exposed, fly_workers workers, fly_shape *shape)
{
    size_t count = 0;
    float largest = 0.0f;
    bool is_plain = true;
    for (size_t i = 0; i < atoms->count; i++) {
        if (is_exposed[i]) {
            atoms->centers[count] = atoms->centers[i];
            atoms->radii[count] = atoms->radii[i];
            atoms->colors[count++] = atoms->colors[i];
            largest = fly_maxf(largest, atoms->radii[i]);
            is_plain &= fly_distance(atoms->colors[i], atoms->colors[0]) == 0.0f;
        }
    }
    g_auto(fly_spatial_hash) grid;
    fly_spatial_hash_init(&grid, atoms->centers, count, largest + 0.5f + FLY_PROBE_RADIUS / atoms->spacing);
    shape->colors = g_malloc_n(shape->vertex_count, sizeof *shape->colors);
    fly_run_ranges(workers, color_range, &(coloring){atoms, is_plain ? NULL : &grid, shape}, shape->vertex_count, 8192);
}

/* Where probes overlap from two sides, the wall between them thins to an edge, and the grid would make lace of it. The
 * distance has a ridge there, and so a gradient under 1. Those voxels alone are blurred. */
static void blunt_cusps(const fly_field *field, float level)
{
    typedef struct change {
        float *voxel, value;
    } change;
    g_autoptr(GArray) changes = g_array_new(FALSE, FALSE, sizeof(change));
    const ptrdiff_t row = field->size[0], slice = row * field->size[1];
    float *const end = field->values + fly_field_count(field) - slice - row - 1;
    for (float *at = field->values + slice + row + 1; at < end; at++) {
        if (!(*at > level - 0.5f && *at < level + 0.9f)) {
            continue;
        }
        const float slope = 0.5f * fly_length(fly_v3(at[1] - at[-1], at[row] - at[-row], at[slice] - at[-slice]));
        if (slope < 0.85f) {
            float sum = 0.0f;
            for (int k = 0; k < 27; k++) {
                sum += at[k % 3 - 1 + (k / 3 % 3 - 1) * row + (k / 9 - 1) * slice];
            }
            const change blurred = {at, fly_towards_value(*at, sum / 27.0f, fly_minf(4.0f * (0.85f - slope), 1.0f))};
            g_array_append_val(changes, blurred);
        }
    }
    for (guint i = 0; i < changes->len; i++) {
        *FLY_AT(changes, change, i)->voxel = FLY_AT(changes, change, i)->value;
    }
}

/* The more atoms, the fewer pixels each gets: a third of an angstrom for 1,000, and 0.8 for 150,000. */
static fly_field choose_grid(balls *atoms, float coarsest)
{
    fly_vec3 low = fly_splat(INFINITY), high = fly_splat(-INFINITY);
    float largest = 0.0f;
    for (size_t i = 0; i < atoms->count; i++) {
        low = fly_min3(low, atoms->centers[i]);
        high = fly_max3(high, atoms->centers[i]);
        largest = fly_maxf(largest, atoms->radii[i]);
    }
    fly_vec3 size = fly_add(fly_sub(high, low), fly_splat(10.0f));
    atoms->spacing =
        fly_maxf(fly_maxf(FINEST_SPACING, fly_minf(0.33f * powf((float)atoms->count / 1000.0f, 0.18f), coarsest)),
                 fly_maxf(cbrtf(size.x * size.y * size.z / MOST_VOXELS), fly_largest(size) / 2000.0f));
    const float margin = largest + 4.0f * atoms->spacing;
    atoms->low = fly_sub(low, fly_splat(margin));
    size = fly_scale(fly_add(fly_sub(high, atoms->low), fly_splat(margin)), 1.0f / atoms->spacing);
    for (size_t i = 0; i < atoms->count; i++) {
        atoms->centers[i] = fly_scale(fly_sub(atoms->centers[i], atoms->low), 1.0f / atoms->spacing);
        atoms->radii[i] = fly_maxf(atoms->radii[i] / atoms->spacing, 1.0f);
    }
    return (fly_field){{(int)size.x + 2, (int)size.y + 2, (int)size.z + 2}, NULL};
}

fly_result fly_molecule_surface(const fly_depiction *depiction, float range, fly_workers workers, fly_shape *shape,
                                fly_error *error)
{
    g_autofree fly_vec3 *centers = g_new(fly_vec3, depiction->count), *colors = g_new(fly_vec3, depiction->count);
    g_autofree float *radii = g_new(float, depiction->count);
    balls atoms = {.centers = centers, .colors = colors, .radii = radii};
    for (size_t i = 0; i < depiction->count; i++) {
        const fly_atom *atom = &depiction->atoms[i];
        bool is_near =
            depiction->focus.radius == 0.0f || fly_length(fly_sub(atom->position, depiction->focus.center)) < range;
        if (depiction->styles[i] & FLY_SURFACE_STYLE && is_near) {
            centers[atoms.count] = atom->position;
            colors[atoms.count] = depiction->surface_colors[i];
            radii[atoms.count++] = fly_van_der_waals_radius(atom->element);
        }
    }
    if (atoms.count == 0) {
        return FLY_OK;
    }
    fly_field field =
        choose_grid(&atoms, depiction->focus.radius > 0.0f ? fly_maxf(range / CLOSE_UP_VOXELS, 0.3f) : INFINITY);
    field.values = g_new(float, fly_field_count(&field));
    g_autofree bool *is_exposed = g_new(bool, atoms.count);
    const float probe = FLY_PROBE_RADIUS / atoms.spacing;
    fly_fill_probe_distances(&field, centers, radii, atoms.count, probe, workers, is_exposed);
    blunt_cusps(&field, probe);
    fly_result result = fly_isosurface(&field, probe, workers, shape, error);
    g_free(field.values);
    color_vertices(&atoms, is_exposed, workers, shape);
    for (size_t v = 0; v < shape->vertex_count; v++) {
        shape->positions[v] = fly_along(atoms.low, shape->positions[v], atoms.spacing);
    }
    return result;
}
