#include "studio/playback/plan_labels.h"

#include "firefly/studio/svg.h"

enum { CELL = 4, LETTER_WIDTH = 7, LETTER_HEIGHT = 10, GAP = 12, HALO = 4, MOST_STEPS = 4096 };

typedef struct label {
    fly_vec3 mark;
    uint32_t color;
    char *text;
} label;

struct fly_plan_labels {
    int columns, rows;
    bool *is_taken; /* for each cell */
    GArray *list;
};

fly_plan_labels *fly_plan_labels_create(int width, int height)
{
    fly_plan_labels *labels = g_new(fly_plan_labels, 1);
    *labels = (fly_plan_labels){width / CELL, height / CELL, .list = g_array_new(FALSE, FALSE, sizeof(label))};
    labels->is_taken = g_new0(bool, (gsize)labels->columns *(gsize)labels->rows);
    return labels;
}

static int cell_of(float place)
{
    return (int)floorf(fly_clampf(place, -1e6f, 1e6f) / CELL);
}

/* Counts the cells of a box that are taken or off the page, and may then take them all. */
static int cover(fly_plan_labels *labels, fly_vec3 low, fly_vec3 high, bool takes)
{
    int count = 0;
    for (int y = cell_of(low.y); y <= cell_of(high.y); y++) {
        for (int x = cell_of(low.x); x <= cell_of(high.x); x++) {
            const bool is_on_page = x >= 0 && x < labels->columns && y >= 0 && y < labels->rows;
            bool *is_taken = is_on_page ? &labels->is_taken[y * labels->columns + x] : &(bool){true};
            count += *is_taken;
            *is_taken |= takes;
        }
    }
    return count;
}

void fly_plan_labels_avoid(fly_plan_labels *labels, fly_vec3 from, fly_vec3 to, float radius)
{
    const int steps = 1 + (int)fminf(fly_distance(from, to) / CELL, MOST_STEPS);
    for (int i = 0; i <= steps; i++) {
        const fly_vec3 at = fly_mix(from, to, (float)i / (float)steps);
        cover(labels, fly_sub(at, fly_splat(radius)), fly_add(at, fly_splat(radius)), true);
    }
}

void fly_plan_labels_add(fly_plan_labels *labels, fly_vec3 mark, uint32_t color, char *text)
{
    g_array_append_vals(labels->list, &(label){mark, color, text}, 1);
}

static void draw(fly_plan_labels *labels, const label *item, GString *svg)
{
    static const fly_vec3 sides[] = {{1, 0, 0},   {1, -1, 0}, {1, 1, 0},  {-1, 0, 0},
                                     {-1, -1, 0}, {-1, 1, 0}, {0, -1, 0}, {0, 1, 0}};
    const fly_vec3 half = {0.5f * LETTER_WIDTH * (float)g_utf8_strlen(item->text, -1), 0.5f * LETTER_HEIGHT, 0.0f};
    fly_vec3 side = {0}, middle = {0};
    int least = G_MAXINT;
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(sides); i++) { /* close by, and then a step further */
        const fly_vec3 way = sides[i % G_N_ELEMENTS(sides)];
        const float gap = i < G_N_ELEMENTS(sides) ? GAP : 2 * GAP;
        const fly_vec3 at = fly_add(fly_along(item->mark, fly_unit(way), gap), fly_mul(way, half));
        const int covered = cover(labels, fly_sub(at, half), fly_add(at, half), false);
        if (covered < least) {
            least = covered, side = way, middle = at;
        }
    }
    const fly_vec3 with_halo = fly_add(half, fly_splat(HALO));
    cover(labels, fly_sub(middle, with_halo), fly_add(middle, with_halo), true);
    /* The width is a guess, so the text is anchored at the end that is nearest to its mark. */
    g_autofree char *element = fly_svg_text(middle.x - side.x * half.x, middle.y + half.y,
                                            side.x > 0.0f   ? "start"
                                            : side.x < 0.0f ? "end"
                                                            : "middle",
                                            item->text);
    /* A white halo lies under it, for dark ground. */
    g_string_append_printf(svg,
                           "<g stroke='white' stroke-width='%d' stroke-linejoin='round'>%s</g><g fill='#%06x'>%s</g>\n",
                           HALO, element, item->color, element);
}

void fly_plan_labels_draw(fly_plan_labels *labels, GString *svg)
{
    for (guint i = 0; i < labels->list->len; i++) {
        draw(labels, &g_array_index(labels->list, label, i), svg);
    }
}

void fly_plan_labels_destroy(fly_plan_labels *labels)
{
    for (guint i = 0; i < labels->list->len; i++) {
        g_free(g_array_index(labels->list, label, i).text);
    }
    g_array_unref(labels->list);
    g_free(labels->is_taken);
    g_free(labels);
}
