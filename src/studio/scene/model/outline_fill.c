/* A sweep cuts the inside into trapezoids. It needs no loops, so holes, islands and solids that overlap are no special
 * cases: they only change the winding number. */
#include "studio/scene/model/outline_fill.h"

#include "studio/scene/model/disjoint_sets.h"
#include "studio/scene/model/normals.h"
#include "studio/scene/model/polygon.h"

#define WIDEST_GAP 0.15f /* of a line's length, that is closed */

typedef struct edge {
    fly_vec3 low, high; /* by y */
    int winding;
    float x;            /* in the middle of the present slab */
    struct edge *right; /* of the trapezoid that this is the left side of; or NULL */
    float start;        /* that trapezoid's lower y */
} edge;

typedef struct line {
    float length;
    uint32_t loose_count, loose[2]; /* vertices where an odd number of segments end */
} line;

static void add_edge(GArray *edges, fly_vec3 from, fly_vec3 to)
{
    const edge made = from.y < to.y ? (edge){from, to, .winding = 1} : (edge){to, from, .winding = -1};
    g_array_append_vals(edges, &made, from.y != to.y);
}

/* The segments of closed lines, and of those that one short segment closes. */
static GArray *list_edges(const GArray *ends)
{
    const fly_vec3 *p = FLY_AT(ends, fly_vec3, 0);
    g_autofree uint32_t *same =
        fly_shape_position_remap(&(fly_shape){.vertex_count = ends->len, .positions = (fly_vec3 *)p});
    g_autofree uint32_t *sets = fly_sets_create(ends->len);
    g_autofree int *balances = g_new0(int, ends->len);
    g_autofree line *lines = g_new0(line, ends->len);
    for (guint i = 0; i < ends->len; i += 2) {
        fly_sets_join(sets, same[i], same[i + 1]);
        balances[same[i]]--, balances[same[i + 1]]++;
    }
    for (guint i = 0; i < ends->len; i++) {
        line *whole = &lines[fly_sets_find(sets, same[i])];
        whole->length += i % 2 ? fly_distance(p[i - 1], p[i]) : 0.0f;
        if (balances[i] % 2 != 0) {
            whole->loose[whole->loose_count++ % 2] = i;
        }
    }
    GArray *edges = g_array_new(FALSE, FALSE, sizeof(edge));
    for (line *whole = lines; whole < lines + ends->len; whole++) {
        if (whole->loose_count == 2 &&
            fly_distance(p[whole->loose[0]], p[whole->loose[1]]) < WIDEST_GAP * whole->length) {
            const bool ends_at_second = balances[whole->loose[1]] > 0;
            add_edge(edges, p[whole->loose[ends_at_second]], p[whole->loose[!ends_at_second]]);
            whole->loose_count = 0;
        }
    }
    for (guint i = 0; i < ends->len; i += 2) {
        if (lines[fly_sets_find(sets, same[i])].loose_count == 0) {
            add_edge(edges, p[i], p[i + 1]);
        }
    }
    return edges;
}

static float x_at(const edge *side, float y)
{
    return side->low.x + (side->high.x - side->low.x) * ((y - side->low.y) / (side->high.y - side->low.y));
}

static int compare_floats(const void *a, const void *b)
{
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

static int compare_lows(const void *a, const void *b)
{
    return compare_floats(&((const edge *)a)->low.y, &((const edge *)b)->low.y);
}

typedef struct sweep {
    edge **active; /* from left to right */
    size_t count;
    GArray *positions, *indices;
    float area;
} sweep;

/* Ends an edge's trapezoid at `y` if its right side changes there. */
static void pair(sweep *state, edge *left, edge *right, float y)
{
    if (left->right == right) {
        return;
    }
    if (left->right) {
        const fly_vec3 corners[4] = {{x_at(left, left->start), left->start, 0.0f},
                                     {x_at(left->right, left->start), left->start, 0.0f},
                                     {x_at(left->right, y), y, 0.0f},
                                     {x_at(left, y), y, 0.0f}};
        const uint32_t first = state->positions->len;
        g_array_append_vals(state->positions, corners, 4);
        g_array_append_vals(state->indices, (uint32_t[]){first, first + 1, first + 2},
                            corners[1].x > corners[0].x ? 3 : 0);
        g_array_append_vals(state->indices, (uint32_t[]){first, first + 2, first + 3},
                            corners[2].x > corners[3].x ? 3 : 0);
        state->area += 0.5f * (corners[1].x - corners[0].x + corners[2].x - corners[3].x) * (y - left->start);
    }
    left->right = right;
    left->start = y;
}

/* A surface whose faces are wound both ways has no winding numbers, so its crossings are counted. */
static void fill_slab(sweep *state, float bottom, float top)
{
    int total = 0, winding = 0;
    for (size_t i = 0; i < state->count; i++) {
        edge *side = state->active[i];
        side->x = x_at(side, 0.5f * (bottom + top));
        total += side->winding;
        size_t place = i;
        for (; place > 0 && state->active[place - 1]->x > side->x; place--) {
            state->active[place] = state->active[place - 1];
        }
        state->active[place] = side;
    }
    edge *left = NULL;
    for (size_t i = 0; i < state->count; i++) {
        edge *side = state->active[i];
        winding = total == 0 ? winding + side->winding : !winding;
        if (!left) {
            left = side;
            continue;
        }
        pair(state, side, NULL, bottom);
        if (winding == 0) {
            pair(state, g_steal_pointer(&left), side, bottom);
        }
    }
    if (left) {
        pair(state, left, NULL, bottom);
    }
}

float fly_fill_outline(const GArray *ends, fly_shape *shape)
{
    if (ends->len == 0) {
        return 0.0f;
    }
    g_autoptr(GArray) edges = list_edges(ends), heights = g_array_new(FALSE, FALSE, sizeof(float));
    g_autoptr(GArray) positions = g_array_new(FALSE, FALSE, sizeof(fly_vec3)),
                      indices = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (guint i = 0; i < edges->len; i++) {
        g_array_append_vals(heights, (float[]){FLY_AT(edges, edge, i)->low.y, FLY_AT(edges, edge, i)->high.y}, 2);
    }
    g_array_sort(edges, compare_lows);
    g_array_sort(heights, compare_floats);
    g_autofree edge **active = g_new(edge *, edges->len);
    sweep state = {active, 0, positions, indices, 0.0f};
    for (guint h = 0, next = 0; h < heights->len; h++) {
        const float y = *FLY_AT(heights, float, h),
                    top = h + 1 < heights->len ? *FLY_AT(heights, float, h + 1) : INFINITY;
        if (top == y) {
            continue;
        }
        size_t kept = 0;
        for (size_t i = 0; i < state.count; i++) {
            if (active[i]->high.y > y) {
                active[kept++] = active[i];
            } else {
                pair(&state, active[i], NULL, y);
            }
        }
        for (state.count = kept; next < edges->len && FLY_AT(edges, edge, next)->low.y <= y; next++) {
            active[state.count++] = FLY_AT(edges, edge, next);
        }
        fill_slab(&state, y, top);
    }
    shape->vertex_count = positions->len;
    shape->positions = g_array_steal(positions, NULL);
    fly_shape_take_indices(shape, indices);
    return state.area;
}
