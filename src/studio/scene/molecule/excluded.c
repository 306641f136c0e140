/* The probe's centre stays outside the atoms' spheres, grown by its radius. The nearest such place lies either straight
 * out from one atom, or on an arc where two grown spheres meet; the arcs end where three do (Connolly 1983). */
#include "studio/scene/molecule/excluded.h"

#include "studio/scene/model/ranges.h"
#include "studio/scene/model/spatial_hash.h"

#include <string.h>

#define BAND 2.0f     /* voxels beyond the surface, for its normals */
#define ARC_STEP 0.5f /* voxels between the probes along an arc */
#define FULL_TURN 4.0f

enum { MOST_NEIGHBOURS = 384, MOST_ARCS = 12, GRAIN = 256 /* atoms */, LANES = 4, WIDEST_PROBE = 32 /* voxels */ };

/* The part of a grown sphere that lies in a neighbour's: the offsets p from its centre with p . axis > height. */
typedef struct cap {
    fly_vec3 axis;
    float height;
    uint32_t atom;
} cap;

typedef struct sphere {
    fly_vec3 center;
    float radius;
    int cap_count;
    cap caps[MOST_NEIGHBOURS]; /* largest first, since those end a search soonest */
} sphere;

/* The stretches of a circle that no cap covers, in pseudo-angles. */
typedef struct arcs {
    int count;
    float ends[MOST_ARCS][2];
} arcs;

/* The probe's way between two atoms, round hub + u cos(angle) + v sin(angle). */
typedef struct roll {
    fly_vec3 hub, u, v;
    float radius, from, to;
    uint32_t atoms[2];
} roll;

/* The layers of the field that one worker fills. */
typedef struct slab {
    const fly_field *field;
    int first_z, last_z;
} slab;

typedef struct filling {
    const fly_field *field;
    const fly_vec3 *centers;
    const float *radii;
    size_t count;
    float probe;
    bool *is_exposed;
    fly_spatial_hash grid;
    GArray **rolls; /* for each GRAIN atoms */
} filling;

/* The voxels of a ball, row by row. */
typedef struct ball_rows {
    const fly_field *field;
    fly_vec3 center;
    float radius;
    int y, z, first_y, last_y, last_z;
    int first, last; /* in the present row */
    float across;    /* its squared distance from the centre */
    float *values;
} ball_rows;

static inline int round_up(float x)
{
    return x > 0.0f ? (int)x + 1 : 0;
}

static inline bool touches(slab part, float z, float radius)
{
    return z + radius >= (float)part.first_z && z - radius <= (float)part.last_z;
}

static inline ball_rows rows_of(slab part, fly_vec3 center, float radius)
{
    const fly_field *field = part.field;
    const int first_y = round_up(center.y - radius);
    return (ball_rows){field,
                       center,
                       radius,
                       .y = first_y - 1,
                       .z = MAX(round_up(center.z - radius), part.first_z),
                       .first_y = first_y,
                       .last_y = MIN((int)(center.y + radius), field->size[1] - 1),
                       .last_z = MIN((int)(center.z + radius), part.last_z)};
}

static inline bool next_row(ball_rows *rows)
{
    do {
        if (++rows->y > rows->last_y) {
            rows->y = rows->first_y;
            rows->z++;
        }
        if (rows->z > rows->last_z) {
            return false;
        }
        const float dy = (float)rows->y - rows->center.y, dz = (float)rows->z - rows->center.z;
        rows->across = dy * dy + dz * dz;
    } while (rows->across >= rows->radius * rows->radius);
    const float half = sqrtf(rows->radius * rows->radius - rows->across);
    rows->first = round_up(rows->center.x - half);
    rows->last = MIN((int)(rows->center.x + half), rows->field->size[0] - 1);
    rows->values = fly_field_at(rows->field, 0, rows->y, rows->z);
    return true;
}

/* False if a neighbour holds all of the sphere. Of two that are the same, the first counts. */
static bool find_caps(sphere *ball, uint32_t atom, const filling *state)
{
    ball->center = state->centers[atom];
    ball->radius = state->radii[atom] + state->probe;
    struct fly_neighbour near[MOST_NEIGHBOURS];
    ball->cap_count = 0;
    for (size_t k = fly_spatial_hash_find(&state->grid, ball->center, near, MOST_NEIGHBOURS); k-- > 0;) {
        const fly_vec3 offset = fly_sub(near[k].position, ball->center);
        const float apart = fly_length(offset), other = state->radii[near[k].number] + state->probe;
        if (apart + ball->radius <= other + 1e-4f && (other > ball->radius || near[k].number < atom)) {
            return false;
        }
        if (apart >= ball->radius + other || apart + other <= ball->radius + 1e-4f) {
            continue;
        }
        const cap found = {fly_scale(offset, 1.0f / apart),
                           (apart * apart + ball->radius * ball->radius - other * other) / (2.0f * apart),
                           near[k].number};
        int place = ball->cap_count++;
        for (; place > 0 && ball->caps[place - 1].height > found.height; place--) {
            ball->caps[place] = ball->caps[place - 1];
        }
        ball->caps[place] = found;
    }
    return true;
}

/* From 0 to FULL_TURN, in the order of the true angle, with no trigonometry. */
static float pseudo_angle(float x, float y)
{
    const float share = x / (fabsf(x) + fabsf(y));
    return y < 0.0f ? 3.0f + share : 1.0f - share;
}

static float true_angle(float pseudo)
{
    const float x = pseudo > 2.0f ? pseudo - 3.0f : 1.0f - pseudo, angle = atan2f(1.0f - fabsf(x), x);
    return pseudo > 2.0f ? 2.0f * FLY_PI - angle : angle;
}

static void cover(arcs *open, float from, float to)
{
    for (int i = open->count - 1; i >= 0; i--) {
        const float start = open->ends[i][0], end = open->ends[i][1];
        if (to <= start || from >= end) {
            continue;
        }
        memmove(open->ends[i], open->ends[--open->count], sizeof open->ends[i]);
        if (from > start) {
            memcpy(open->ends[open->count++], (float[]){start, from}, sizeof open->ends[i]);
        }
        if (to < end && open->count < MOST_ARCS) {
            memcpy(open->ends[open->count++], (float[]){to, end}, sizeof open->ends[i]);
        }
    }
}

/* The rim of a cap is hub + u cos(angle) + v sin(angle). */
static arcs find_arcs(const sphere *ball, const cap *rim, fly_vec3 hub, fly_vec3 u, fly_vec3 v)
{
    arcs open = {1, {{0.0f, FULL_TURN}}};
    for (const cap *other = ball->caps; other < ball->caps + ball->cap_count && open.count > 0; other++) {
        const float a = fly_dot(u, other->axis), b = fly_dot(v, other->axis),
                    c = other->height - fly_dot(hub, other->axis), slack = a * a + b * b - c * c;
        if (other == rim || slack <= 1e-8f) {
            open.count *= other == rim || c > -1e-4f;
            continue;
        }
        const float s = sqrtf(slack), from = pseudo_angle(a * c + b * s, b * c - a * s),
                    to = pseudo_angle(a * c - b * s, b * c + a * s);
        if (from <= to) {
            cover(&open, from, to);
        } else {
            cover(&open, from, FULL_TURN);
            cover(&open, 0.0f, to);
        }
    }
    return open;
}

/* While it is filled, the field holds squares, and none above the reach's. So whole vectors of a row can be taken,
 * with no test of where the ball ends. */
static void add_probe(slab part, fly_vec3 center, float reach)
{
    const ball_rows rows = rows_of(part, center, reach);
    const int length = part.field->size[0], left = round_up(center.x - reach);
    const int width = MIN(((int)(center.x + reach) - left + LANES) / LANES * LANES, MIN(length, WIDEST_PROBE));
    const int first = MIN(left, length - width);
    float squares[WIDEST_PROBE];
    for (int x = 0; x < width; x++) {
        squares[x] = ((float)(first + x) - center.x) * ((float)(first + x) - center.x);
    }
    for (int z = rows.z; z <= rows.last_z; z++) {
        const float dz = (float)z - center.z, half = sqrtf(fly_maxf(reach * reach - dz * dz, 0.0f));
        const int last_y = MIN((int)(center.y + half), rows.last_y);
        for (int y = round_up(center.y - half); y <= last_y; y++) {
            const float dy = (float)y - center.y, across = dy * dy + dz * dz;
            float *restrict values = fly_field_at(part.field, first, y, z);
            for (int x = 0; x < width; x++) {
                values[x] = fly_minf(values[x], across + squares[x]);
            }
        }
    }
}

static void add_roll(slab part, const roll *way, float reach)
{
    const int steps = 1 + (int)((way->to - way->from) * way->radius / ARC_STEP);
    for (int step = 0; step <= steps; step++) {
        const float angle = fly_towards_value(way->from, way->to, (float)step / (float)steps);
        const fly_vec3 center = fly_along(fly_along(way->hub, way->u, cosf(angle)), way->v, sinf(angle));
        if (touches(part, center.z, reach)) {
            add_probe(part, center, reach);
        }
    }
}

/* Between the atom and each later neighbour. */
static void list_rolls(const sphere *ball, uint32_t atom, GArray *rolls)
{
    for (const cap *rim = ball->caps; rim < ball->caps + ball->cap_count; rim++) {
        if (rim->atom < atom) {
            continue;
        }
        const float radius = sqrtf(fly_maxf(ball->radius * ball->radius - rim->height * rim->height, 0.0f));
        fly_vec3 hub = fly_scale(rim->axis, rim->height), u, v;
        fly_tangents(rim->axis, &u, &v);
        u = fly_scale(u, radius), v = fly_scale(v, radius);
        const arcs open = find_arcs(ball, rim, hub, u, v);
        for (int i = 0; i < open.count; i++) {
            const float from = true_angle(open.ends[i][0]), to = true_angle(open.ends[i][1]);
            const roll way = {fly_add(ball->center, hub), u, v, radius, from, to, {atom, rim->atom}};
            g_array_append_val(rolls, way);
        }
    }
}

static void find_rolls(void *context, size_t first, size_t end)
{
    const filling *state = context;
    g_autofree sphere *ball = g_new(sphere, 1);
    GArray *rolls = state->rolls[first / GRAIN] = g_array_new(FALSE, FALSE, sizeof(roll));
    for (uint32_t i = (uint32_t)first; i < end; i++) {
        const bool is_open = find_caps(ball, i, state);
        state->is_exposed[i] = is_open && ball->cap_count == 0;
        if (is_open) {
            list_rolls(ball, i, rolls);
        }
    }
}

/* The voxels from which the way straight out of this sphere is open. */
static void add_contact(slab part, const sphere *ball)
{
    const cap *blocker = ball->caps,
              *end = ball->caps + ball->cap_count; /* of the last voxel, and so likely the next */
    for (ball_rows rows = rows_of(part, ball->center, ball->radius); next_row(&rows);) {
        for (int x = rows.first; x <= rows.last; x++) {
            const fly_vec3 offset = fly_sub(fly_v3((float)x, (float)rows.y, (float)rows.z), ball->center);
            const float out = fly_length(offset), depth = ball->radius - out, share = out / ball->radius;
            if (depth * depth >= rows.values[x] ||
                (blocker < end && fly_dot(offset, blocker->axis) > blocker->height * share)) {
                continue;
            }
            const cap *other = ball->caps;
            while (other < end && fly_dot(offset, other->axis) <= other->height * share) {
                other++;
            }
            blocker = other < end ? other : blocker;
            rows.values[x] = other < end ? rows.values[x] : depth * depth;
        }
    }
}

/* On a grid so coarse that the band reaches outside the grown spheres, the distance goes on below 0. */
static void extend_outwards(slab part, fly_vec3 center, float radius, float width)
{
    for (ball_rows rows = rows_of(part, center, radius + width); next_row(&rows);) {
        for (int x = rows.first; x <= rows.last; x++) {
            const float dx = (float)x - center.x;
            rows.values[x] = rows.values[x] < 0.0f ? fly_maxf(rows.values[x], radius - sqrtf(rows.across + dx * dx))
                                                   : rows.values[x];
        }
    }
}

static void fill_slab(void *context, size_t first_z, size_t end_z)
{
    const filling *state = context;
    const slab part = {state->field, (int)first_z, (int)end_z - 1};
    const float reach = state->probe + BAND, outside = fly_minf(state->probe - BAND, 0.0f);
    float *const first = fly_field_at(part.field, 0, 0, (int)first_z), *const end =
                                                                           fly_field_at(part.field, 0, 0, (int)end_z);
    for (float *value = first; value < end; value++) {
        *value = outside;
    }
    for (size_t i = 0; i < state->count; i++) {
        for (ball_rows rows = rows_of(part, state->centers[i], state->radii[i] + state->probe); next_row(&rows);) {
            for (int x = rows.first; x <= rows.last; x++) {
                rows.values[x] = reach * reach;
            }
        }
    }
    for (size_t list = 0; list * GRAIN < state->count; list++) {
        for (guint i = 0; i < state->rolls[list]->len; i++) {
            const roll *way = FLY_AT(state->rolls[list], roll, i);
            if (touches(part, way->hub.z, way->radius + reach)) {
                add_roll(part, way, reach);
            }
        }
    }
    g_autofree sphere *ball = g_new(sphere, 1);
    for (uint32_t i = 0; i < state->count; i++) {
        if (state->is_exposed[i] && touches(part, state->centers[i].z, state->radii[i] + state->probe - outside)) {
            find_caps(ball, i, state);
            add_contact(part, ball);
            if (outside < 0.0f) {
                extend_outwards(part, ball->center, ball->radius, -outside);
            }
        }
    }
    for (float *value = first; value < end; value++) {
        *value = *value > 0.0f ? sqrtf(*value) : *value;
    }
}

/* Every step keeps a least or a greatest value, so the slabs' number does not change the result. */
void fly_fill_probe_distances(const fly_field *field, const fly_vec3 *centers, const float *radii, size_t count,
                              float probe, fly_workers workers, bool *is_exposed)
{
    const size_t list_count = (count + GRAIN - 1) / GRAIN;
    g_autofree GArray **rolls = g_new0(GArray *, list_count);
    filling state = {field, centers, radii, count, probe, is_exposed, .rolls = rolls};
    float largest = 0.0f;
    for (size_t i = 0; i < count; i++) {
        largest = fly_maxf(largest, radii[i] + probe);
    }
    fly_spatial_hash_init(&state.grid, centers, count, 2.0f * largest);
    fly_run_ranges(workers, find_rolls, &state, count, GRAIN);
    for (size_t list = 0; list < list_count; list++) {
        for (guint i = 0; i < rolls[list]->len; i++) {
            const roll *way = FLY_AT(rolls[list], roll, i);
            is_exposed[way->atoms[0]] = is_exposed[way->atoms[1]] = true;
        }
    }
    const size_t layers = (size_t)field->size[2];
    fly_run_ranges(workers, fill_slab, &state, layers, MAX(layers / (3 * (size_t)MAX(workers.count, 1)) + 1, 8));
    for (size_t list = 0; list < list_count; list++) {
        g_array_unref(rolls[list]);
    }
    fly_spatial_hash_clear(&state.grid);
}
