/* Colours for chains. The copies of one chain are grouped into rings about their axes of highest symmetry, such as a
 * capsid's pentamers, and step from light to dark round each ring. Hue tells different chains apart, or else the rings.
 */
#include "studio/scene/model/color.h"
#include "studio/scene/molecule/depicter.h"

#include <string.h>

enum { MOST_COPIES = 4000 }; /* of a chain: all pairs are compared */

#define SAME_ANGLE 0.02f  /* in cosines */
#define LONGEST_AXIS 1.2f /* in widths */

static const uint32_t hues[] = {0x86B6EA, 0xF3B57C, 0x93D3A2, 0xEF9A9A, 0xBBA5E4, 0xEDD982,
                                0x7FD1D3, 0xEBA8D2, 0xC9B29A, 0xB9CE7F, 0x9AA5E8, 0xC4C9CF};

typedef struct chain_copy {
    size_t first, count; /* of its polymer's atoms */
    fly_vec3 center, axes[3];
    int ring, place, ring_size; /* the last is 0 until it is in a ring */
} chain_copy;

/* A frame that turns with the chain, from the means of its three thirds. */
static void find_frame(const fly_atom *atoms, chain_copy *copy)
{
    fly_vec3 means[3] = {{0}};
    for (size_t i = 0; i < copy->count; i++) {
        fly_vec3 *mean = &means[3 * i / copy->count];
        *mean = fly_along(*mean, fly_sub(atoms[copy->first + i].position, atoms[copy->first].position),
                          3.0f / (float)copy->count);
    }
    copy->center = fly_along(atoms[copy->first].position, fly_add(fly_add(means[0], means[1]), means[2]), 1.0f / 3.0f);
    copy->axes[0] = fly_unit(fly_sub(means[1], means[0]));
    copy->axes[1] = fly_unit(fly_cross(copy->axes[0], fly_sub(means[2], means[0])));
    copy->axes[2] = fly_cross(copy->axes[0], copy->axes[1]);
}

/* The cosine of the rotation from one to the other. */
static float alignment(const chain_copy *a, const chain_copy *b)
{
    return 0.5f *
           (fly_dot(a->axes[0], b->axes[0]) + fly_dot(a->axes[1], b->axes[1]) + fly_dot(a->axes[2], b->axes[2]) - 1.0f);
}

/* Of the copies that are turned least from this one, the nearest that is in no ring yet, and no further than the
 * nearest of all. Those that are only shifted do not count. */
static chain_copy *next_in_ring(const GPtrArray *copies, const chain_copy *from)
{
    float best = -2.0f, nearest = INFINITY, nearest_free = INFINITY;
    for (guint i = 0; i < copies->len; i++) {
        const float cosine = alignment(from, copies->pdata[i]);
        best = cosine < 0.9995f ? fly_maxf(best, cosine) : best;
    }
    chain_copy *next = NULL;
    for (guint i = 0; i < copies->len; i++) {
        chain_copy *other = copies->pdata[i];
        if (other != from && fabsf(alignment(from, other) - best) < SAME_ANGLE) {
            const float distance = fly_distance(from->center, other->center);
            nearest = fly_minf(nearest, distance);
            next = other->ring_size == 0 && distance < nearest_free ? other : next;
            nearest_free = next == other ? distance : nearest_free;
        }
    }
    return nearest_free < 1.05f * nearest ? next : NULL;
}

/* Returns how many there are. */
static int find_rings(const GPtrArray *copies)
{
    int ring_count = 0;
    for (guint first = 0; first < copies->len; first++) {
        g_autoptr(GPtrArray) ring = g_ptr_array_new();
        for (chain_copy *copy = copies->pdata[first]; copy->ring_size == 0;) {
            copy->ring = ring_count;
            copy->place = (int)ring->len;
            copy->ring_size = 1;
            g_ptr_array_add(ring, copy);
            chain_copy *next = copies->len <= MOST_COPIES ? next_in_ring(copies, copy) : NULL;
            copy = next ? next : copy;
        }
        for (guint i = 0; i < ring->len; i++) {
            ((chain_copy *)ring->pdata[i])->ring_size = (int)ring->len;
        }
        ring_count += ring->len > 0;
    }
    return ring_count;
}

/* A map is blue, so the chains in one start from the second hue. */
static uint32_t hue_of(const fly_molecule *molecule, guint number)
{
    const guint skipped = molecule->model->is_in_map;
    return hues[skipped + number % (FLY_COUNT(hues) - skipped)];
}

/* Darker shades are more saturated too, which keeps them from looking like shadow. A long ring repeats its shades. */
static fly_vec3 shaded(uint32_t hue, const chain_copy *copy)
{
    const int shades = copy->ring_size <= 6 ? copy->ring_size : copy->ring_size % 2 == 0 ? 2 : 3;
    const float power = shades > 1 ? 0.8f + 1.2f * (float)(copy->place % shades) / (float)(shades - 1) : 1.0f;
    const fly_vec3 color = fly_color_from_hex(hue);
    return fly_v3(powf(color.x, power), powf(color.y, power), powf(color.z, power));
}

/* Copies have one size and one name, but for the "-2" that the archive's assembly files add. */
static GPtrArray *group_copies(const fly_molecule *molecule, const fly_atom *atoms, chain_copy *strands, guint count)
{
    GPtrArray *kinds = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (chain_copy *copy = strands; copy < strands + count; copy++) {
        if (copy->count == 0) {
            continue;
        }
        const char *chain = fly_residue_of(molecule, &atoms[copy->first])->chain;
        char *name = g_strdup_printf("%zu %.*s", copy->count, (int)strcspn(chain, "-"), chain);
        GPtrArray *copies = g_hash_table_lookup(by_name, name);
        if (!copies) {
            g_ptr_array_add(kinds, copies = g_ptr_array_new());
        }
        g_hash_table_replace(by_name, name, copies);
        g_ptr_array_add(copies, copy);
        find_frame(atoms, copy);
    }
    return kinds;
}

/* The axis of the first ring shows the symmetry, unless the assembly is long that way, as a spike or a filament is. */
static void find_axis(const GPtrArray *copies, fly_depiction *depiction)
{
    const chain_copy *first = copies->pdata[0], *corners[3] = {first, NULL, NULL};
    for (guint i = 0; i < copies->len; i++) {
        const chain_copy *copy = copies->pdata[i];
        if (copy->ring == first->ring && copy->place < 3) {
            corners[copy->place] = copy;
        }
    }
    if (!corners[1] || !corners[2]) {
        return;
    }
    const fly_vec3 side = fly_sub(corners[2]->center, first->center),
                   axis = fly_unit_or(fly_cross(fly_sub(corners[1]->center, first->center), side), fly_splat(0.0f));
    const fly_vec3 directions[2] = {axis, fly_unit(side)};
    float ends[2][2] = {{0}};
    for (size_t i = 0; i < 2 * depiction->count; i++) {
        const float along = fly_dot(fly_sub(depiction->atoms[i / 2].position, first->center), directions[i % 2]);
        ends[i % 2][0] = fly_minf(ends[i % 2][0], along);
        ends[i % 2][1] = fly_maxf(ends[i % 2][1], along);
    }
    if (ends[0][1] - ends[0][0] < LONGEST_AXIS * (ends[1][1] - ends[1][0])) {
        depiction->view_back = fly_scale(axis, ends[0][1] < -ends[0][0] ? 1.0f : -1.0f); /* the ring is in front */
        depiction->view_up = fly_unit(fly_sub(corners[1]->center, fly_mix(first->center, corners[2]->center, 0.5f)));
    }
}

fly_vec3 *fly_color_strands(const fly_molecule *molecule, fly_depiction *depiction)
{
    const fly_atom *atoms = depiction->atoms;
    const size_t count = depiction->count;
    guint strand_count = 1;
    for (size_t i = 0; i < count; i++) {
        strand_count = MAX(strand_count, fly_residue_of(molecule, &atoms[i])->strand + 1);
    }
    g_autofree chain_copy *strands = g_new0(chain_copy, strand_count);
    for (size_t i = 0; i < count; i++) {
        const fly_residue *residue = fly_residue_of(molecule, &atoms[i]);
        chain_copy *copy = &strands[residue->strand];
        copy->first = copy->count == 0 ? i : copy->first;
        copy->count += residue->kind == FLY_POLYMER;
    }
    fly_vec3 *colors = g_new0(fly_vec3, strand_count);
    g_autoptr(GPtrArray) kinds = group_copies(molecule, atoms, strands, strand_count);
    for (guint kind = 0; kind < kinds->len; kind++) {
        const GPtrArray *copies = kinds->pdata[kind];
        const int ring_count = find_rings(copies);
        if (kind == 0 && depiction->focus.radius == 0.0f) {
            find_axis(copies, depiction);
        }
        for (guint i = 0; i < copies->len; i++) {
            const chain_copy *copy = copies->pdata[i];
            colors[copy - strands] = kinds->len == 1 && ring_count == 1
                                         ? fly_color_from_hex(hue_of(molecule, (guint)copy->place))
                                         : shaded(hue_of(molecule, kinds->len > 1 ? kind : (guint)copy->ring), copy);
        }
    }
    return colors;
}
