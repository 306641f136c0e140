/* A candidate is picked if its chance beats its threshold of ordered dither. That spreads the picks evenly, and a
 * change elsewhere in the picture does not disturb them. */
#include "core/surface/pixel_sets.h"

#include "core/base/random.h"

enum { FURTHER_IN = 3 }; /* pixels, of half the measure's resolution */

typedef struct source {
    const fly_scan *scan, *frame;
    const fly_pair_finder *finder;
    bool with_rest;
} source;

/* Returns the importance of the candidate at a pixel, or 0 if there is none. With `pick`, also describes it. */
typedef float candidate(const source *from, int x, int y, fly_pick *pick);

static float random_at(int x, int y, int stream)
{
    uint64_t random = ((uint64_t)stream * FLY_VIEW_SIZE + (uint64_t)y) * FLY_VIEW_SIZE + (uint64_t)x;
    return fly_random_unit(&random);
}

/* Looks at every `stride`th pixel each way. `total` gets the sum of their importances. */
static inline __attribute__((always_inline)) fly_pixel_set
pick_from(const source *from, candidate *describe, int stride, size_t wanted, float *total, fly_arena *arena)
{
    const fly_pixel_box box = from->scan->covered;
    const int left = box.left / stride * stride, top = box.top / stride * stride;
    const size_t capacity = fly_round_up(wanted + wanted / 2, FLY_BLOCK);
    fly_pixel_set set = {0, fly_arena_reserve(arena, capacity, sizeof(fly_pick))};
    float *importances = fly_arena_reserve(arena, (size_t)FLY_VIEW_SIZE * FLY_VIEW_SIZE, sizeof(float)), weight = 0.0f;
    *total = 0.0f;
    for (int y = top, i = 0; !arena->failed && y < box.bottom; y += stride) {
        for (int x = left; x < box.right; x += stride) {
            *total += importances[i++] = describe(from, x, y, NULL);
        }
    }
    for (int y = top, i = 0; *total > 0.0f && y < box.bottom; y += stride) {
        for (int x = left; x < box.right && set.count < capacity; x += stride) {
            const float chance = importances[i++] * ((float)wanted / *total);
            if (chance > 0.0f && chance > fly_dither(x / stride, y / stride)) {
                fly_pick *pick = &set.picks[set.count++];
                *pick = (fly_pick){{{(uint8_t)x, (uint8_t)y}, {(uint8_t)x, (uint8_t)y}}, 1.0f, 1.0f};
                describe(from, x, y, pick);
                weight += pick->weight /= fly_minf(chance, 1.0f);
                set.count -= pick->scale == 0.0f; /* it counts in the total, but no light can change it */
            }
        }
    }
    for (size_t i = 0; i < set.count; i++) {
        set.picks[i].weight /= weight;
    }
    for (; set.count % FLY_BLOCK != 0; set.count++) {
        set.picks[set.count] = set.picks[0];
        set.picks[set.count].weight = 0.0f;
    }
    return set;
}

static bool is_covered(const fly_scan *scan, int x, int y)
{
    return fly_scan_depth(scan, x, y) < INFINITY;
}

/* The view is cut to the subject's sphere, so what lies beyond its edge is not known to be background. */
static int is_empty(const fly_scan *frame, int x, int y)
{
    return (unsigned)x < (unsigned)frame->view.width && (unsigned)y < (unsigned)frame->view.height &&
           !is_covered(frame, x, y);
}

/* At the measure's resolution, about a third of the outline's pixels hold some background too. */
static inline float on_outline(const source *from, int x, int y, fly_pick *pick)
{
    const fly_scan *frame = from->frame;
    if (!is_covered(frame, x, y)) {
        return 0.0f;
    }
    const int left = is_empty(frame, x - 1, y), right = is_empty(frame, x + 1, y), up = is_empty(frame, x, y - 1),
              down = is_empty(frame, x, y + 1);
    for (int step = 1;
         pick && step <= FURTHER_IN && is_covered(frame, x + step * (left - right), y + step * (up - down)); step++) {
        pick->pixels[1] = (fly_pixel){(uint8_t)(x + step * (left - right)), (uint8_t)(y + step * (up - down))};
    }
    if (pick) {
        pick->scale = fly_minf(0.5f + 1.5f * random_at(x, y, 1), 1.0f);
    }
    return (float)(left | right | up | down);
}

static bool is_smooth(const source *from, int x, int y, int down)
{
    float turn;
    return is_covered(from->scan, x, y) && is_covered(from->scan, x + 1 - down, y + down) &&
           fly_join_at(from->finder, x, y, down, &turn) == FLY_SMOOTH;
}

/* A pair of the view stands for four of the measure's. Along an edge two of those cross it, and anti-aliasing spills
 * part of its step into the two beside them, unless forms are so small that those change shape too. Shape pairs stay in
 * the total, so the few that are left among such forms do not speak for the whole picture. */
static inline float smooth_pair(const source *from, int x, int y, fly_pick *pick)
{
    const int down = (x + y) / 2 % 2;
    if (!is_covered(from->scan, x, y) || !is_covered(from->scan, x + 1 - down, y + down)) {
        return 0.0f;
    }
    float turn;
    const fly_join join = fly_join_at(from->finder, x, y, down, &turn);
    if (pick) {
        const int side = random_at(x, y, 2) < 0.5f ? -1 : 1, across = side * (1 - down), along = side * down;
        const bool has_room =
            is_smooth(from, x + across, y + along, down) && is_smooth(from, x + 2 * across, y + 2 * along, down);
        pick->pixels[1] = (fly_pixel){(uint8_t)(x + 1 - down), (uint8_t)(y + down)};
        pick->scale = !has_room || join == FLY_STEEP ? 0.0f
                      : join == FLY_EDGE             ? fly_maxf(random_at(x, y, 1) - 0.5f, 0.0f)
                                                     : 0.5f;
    }
    return join == FLY_EDGE ? 6.0f : 1.0f + 40.0f * turn;
}

static inline float in_scenery(const source *from, int x, int y, fly_pick *pick)
{
    (void)pick;
    const fly_scan *scan = from->scan;
    return (float)(is_covered(from->frame, x, y) &&
                   (!is_covered(scan, x, y) ||
                    (from->with_rest && fly_camera_attention(scan->camera, fly_scan_place(scan, 0, (float)x),
                                                             fly_scan_place(scan, 1, (float)y)) == 0.0f)));
}

fly_pixel_set fly_pick_outline(const fly_scan *frame, size_t wanted, fly_arena *arena)
{
    float total;
    return pick_from(&(source){frame, .frame = frame}, on_outline, 1, wanted, &total, arena);
}

void fly_discount_short_outline(const fly_pixel_set *outline, const fly_scan *scan, const fly_scan *frame)
{
    float area = 0.0f, length = 0.0f;
    for (int y = 0; y < scan->view.height; y++) {
        for (int x = 0; x < scan->view.width; x++) {
            if (is_covered(scan, x, y)) {
                area++;
                length += on_outline(&(source){frame, .frame = frame}, x, y, NULL);
            }
        }
    }
    const float of_a_disc = 3.0f * sqrtf(area), share = length < of_a_disc ? length / of_a_disc : 1.0f;
    for (size_t i = 0; i < outline->count; i++) {
        outline->picks[i].weight *= share * share;
    }
}

fly_pixel_set fly_pick_smooth_pairs(const fly_scan *scan, const fly_pair_finder *finder, size_t wanted,
                                    fly_arena *arena)
{
    float total;
    return pick_from(&(source){scan, .finder = finder}, smooth_pair, 2, wanted, &total, arena);
}

fly_pixel_set fly_pick_scenery(const fly_scan *scan, const fly_scan *frame, bool with_rest, size_t wanted, float *share,
                               fly_arena *arena)
{
    float scenery, seen = 0.0f;
    const fly_pixel_set set =
        pick_from(&(source){scan, frame, .with_rest = with_rest}, in_scenery, 2, wanted, &scenery, arena);
    for (int y = 0; y < frame->view.height; y += 2) {
        for (int x = 0; x < frame->view.width; x += 2) {
            seen += (float)is_covered(frame, x, y);
        }
    }
    *share = set.count > 0 ? scenery / seen : 0.0f;
    return set;
}
