#include "studio/scene/subject/tail.h"

#include <glib.h>

#define ODDS 20.0f /* by which a tail counts against its end's being the front */

/* As shares of the shape's box. */
#define END_LENGTH 0.15f
#define THIN 0.15f
#define LEG_HEIGHT 0.15f

typedef struct bounds {
    fly_vec3 low, high;
} bounds;

/* Here +Y is on top and +Z in front, and once the shape is measured it fills a unit cube. */
static bounds bounds_between(const fly_vec3 *points, size_t count, float from_z, float to_z, float to_y)
{
    bounds box = {fly_splat(INFINITY), fly_splat(-INFINITY)};
    for (const fly_vec3 *point = points; point < points + count; point++) {
        if (point->z >= from_z && point->z <= to_z && point->y <= to_y) {
            box = (bounds){fly_min3(box.low, *point), fly_max3(box.high, *point)};
        }
    }
    return box;
}

static bool is_thin(bounds end)
{
    return end.high.x - end.low.x < 2.0f * THIN && end.high.y - end.low.y < THIN;
}

/* Each corner of the footprint has something in it, and the middle has nothing. That rules out birds and tanks. */
static bool has_four_legs(const fly_vec3 *points, size_t count)
{
    const bounds feet = bounds_between(points, count, 0.0f, 1.0f, LEG_HEIGHT);
    const fly_vec3 middle = fly_mix(feet.low, feet.high, 0.5f);
    unsigned corners = 0;
    for (const fly_vec3 *point = points; point < points + count; point++) {
        const fly_vec3 offset = fly_sub(*point, middle);
        if (point->y <= LEG_HEIGHT) {
            const bool is_between = fabsf(offset.z) < 0.1f * (feet.high.z - feet.low.z);
            corners |= is_between ? 16u : 1u << (2 * (offset.z > 0.0f) + (offset.x > 0.0f));
        }
    }
    return corners == 15;
}

/* A giraffe's thin end is also its highest. */
static bool is_tail(bounds end, bounds other_end)
{
    return is_thin(end) && end.high.y < 0.95f && !is_thin(other_end);
}

void fly_put_tail_behind(const fly_vec3 *points, size_t count, float probabilities[FLY_ORIENTATIONS])
{
    int best = 0;
    for (int o = 1; o < FLY_ORIENTATIONS; o++) {
        best = probabilities[o] > probabilities[best] ? o : best;
    }
    const fly_vec3 top = fly_side_direction(best / 4), front = fly_side_direction(fly_orientation_front(best)),
                   side = fly_cross(top, front);
    g_autofree fly_vec3 *turned = g_new(fly_vec3, count);
    for (size_t i = 0; i < count; i++) {
        turned[i] = fly_v3(fly_dot(points[i], side), fly_dot(points[i], top), fly_dot(points[i], front));
    }
    const bounds all = bounds_between(turned, count, -INFINITY, INFINITY, INFINITY);
    const fly_vec3 size = fly_max3(fly_sub(all.high, all.low), fly_splat(1e-9f));
    for (size_t i = 0; i < count; i++) {
        const fly_vec3 offset = fly_sub(turned[i], all.low);
        turned[i] = fly_v3(offset.x / size.x, offset.y / size.y, offset.z / size.z);
    }
    const bounds ends[2] = {bounds_between(turned, count, 0.0f, END_LENGTH, 1.0f),
                            bounds_between(turned, count, 1.0f - END_LENGTH, 1.0f, 1.0f)};
    for (int e = 0; e < 2 && size.z > fly_maxf(size.x, size.y); e++) {
        if (is_tail(ends[e], ends[1 - e]) && has_four_legs(turned, count)) {
            float *head_first = &probabilities[best ^ e], *tail_first = &probabilities[best ^ e ^ 1];
            const float both = *head_first + *tail_first;
            *head_first = both / (1.0f + *tail_first / (ODDS * *head_first));
            *tail_first = both - *head_first;
        }
    }
}
