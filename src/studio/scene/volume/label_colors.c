/* Colours that tell labels apart: each next one is the farthest in CIELAB from all before (Glasbey et al. 2007). */
#include "core/shading/lab.h"
#include "studio/scene/model/color.h"
#include "studio/scene/volume/labels.h"

enum { STEPS = 16 }; /* of each channel */

#define PLAINLY_OTHER 22.0f /* a distance at which a tint is told from its colour, in any light */
#define BRIGHTEST 0.75f     /* linear. Files give pure screen colours, which would clip and show no shading */

typedef struct candidate {
    fly_vec3 color, place;
    float clearance; /* from the colours in use */
} candidate;

/* Shading changes lightness, so that counts for less. */
static fly_vec3 place_of(fly_vec3 color)
{
    return fly_mul(fly_lab_from_linear(color), fly_v3(0.7f, 1.0f, 1.0f));
}

/* Dark colours hide their shading, pale ones are lost on white, and the most vivid have no room for highlights. */
static GArray *list_candidates(void)
{
    GArray *candidates = g_array_new(FALSE, FALSE, sizeof(candidate));
    for (int i = 0; i < STEPS * STEPS * STEPS; i++) {
        const int levels[3] = {i % STEPS, i / STEPS % STEPS, i / STEPS / STEPS};
        fly_vec3 color = fly_color_decode((double[]){levels[0], levels[1], levels[2]}, STEPS - 1);
        fly_vec3 lab = fly_lab_from_linear(color);
        float chroma = hypotf(lab.y, lab.z);
        if (lab.x > 45.0f && lab.x < 84.0f && chroma > 16.0f && chroma < 52.0f) {
            g_array_append_vals(candidates, &(candidate){color, place_of(color), INFINITY}, 1);
        }
    }
    return candidates;
}

static void mark_used(GArray *candidates, fly_vec3 color)
{
    fly_vec3 place = place_of(color);
    for (guint c = 0; c < candidates->len; c++) {
        candidate *other = FLY_AT(candidates, candidate, c);
        other->clearance = fly_minf(other->clearance, fly_distance(other->place, place));
    }
}

/* For a label whose colour is taken, the nearest that is plainly another. */
static const candidate *choose(const GArray *candidates, const fly_label_entry *label)
{
    fly_vec3 wanted = place_of(label->color);
    const candidate *best = FLY_AT(candidates, candidate, 0);
    float best_score = -INFINITY;
    for (guint c = 0; c < candidates->len; c++) {
        const candidate *next = FLY_AT(candidates, candidate, c);
        float score =
            label->has_color && next->clearance > 0.0f
                ? PLAINLY_OTHER * fly_minf(next->clearance, PLAINLY_OTHER) - fly_distance(next->place, wanted) + 1e3f
                : next->clearance;
        best = score > best_score ? next : best;
        best_score = fly_maxf(score, best_score);
    }
    return best;
}

void fly_label_colors(fly_label_entry *const *labels, size_t count)
{
    /* The first few are chosen to look well together. */
    static const uint32_t usual[] = {0xE8604C, 0x4F8FE0, 0x5DBB63, 0xF2C744, 0xA678DE, 0x45C4CC, 0xF08FC0, 0xF2994A};
    g_autoptr(GArray) candidates = list_candidates();
    g_autoptr(GHashTable) seen =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    g_autoptr(GPtrArray) waiting = g_ptr_array_new();
    for (size_t i = 0; i < count; i++) {
        if (labels[i]->has_color &&
            (g_hash_table_add(seen, g_bytes_new(&labels[i]->color, sizeof(fly_vec3))) || labels[i]->shares_color)) {
            labels[i]->color =
                fly_scale(labels[i]->color, BRIGHTEST / fly_maxf(fly_largest(labels[i]->color), BRIGHTEST));
            mark_used(candidates, labels[i]->color);
        } else {
            g_ptr_array_add(waiting, labels[i]);
        }
    }
    for (guint i = 0; i < waiting->len; i++) {
        fly_label_entry *label = waiting->pdata[i];
        if (i >= candidates->len) { /* all are used, so they come round again */
            label->color = ((fly_label_entry *)waiting->pdata[i - candidates->len])->color;
            continue;
        }
        label->color = waiting->len == count && i < FLY_COUNT(usual) ? fly_color_from_hex(usual[i])
                                                                     : choose(candidates, label)->color;
        mark_used(candidates, label->color);
    }
}
