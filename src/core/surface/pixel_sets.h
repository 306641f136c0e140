/* Pixels that are scored beside the tiles, in sets that each give a picture one or two numbers. */
#ifndef FLY_PIXEL_SETS_H
#define FLY_PIXEL_SETS_H

#include "core/surface/tiles.h"

typedef struct fly_pick {
    fly_pixel pixels[2]; /* the second only in a set of pairs */
    float weight;        /* its share of what the set stands for */
    float scale;
} fly_pick;

/* The count is padded to whole blocks, with picks of no weight. */
typedef struct fly_pixel_set {
    size_t count;
    fly_pick *picks;
} fly_pixel_set;

/* Each picks about `wanted`. `frame` is the scan with its scenery. If memory runs out, the arena says so. */

/* Where a surface meets the background, each with a pixel further in. The scale is the surface's share of its pixel. */
fly_pixel_set fly_pick_outline(const fly_scan *frame, size_t wanted, fly_arena *arena);

/* Neighbours between which the shape does not change. At the measure's resolution they differ by `scale` times what
 * these do. */
fly_pixel_set fly_pick_smooth_pairs(const fly_scan *scan, const fly_pair_finder *finder, size_t wanted,
                                    fly_arena *arena);

/* `with_rest` adds the subject outside the soft mask. `share` gets the scenery's share of all that is seen. */
fly_pixel_set fly_pick_scenery(const fly_scan *scan, const fly_scan *frame, bool with_rest, size_t wanted, float *share,
                               fly_arena *arena);

/* Lowers the outline's weights where scenery surrounds the subject, which then meets little of the background. */
void fly_discount_short_outline(const fly_pixel_set *outline, const fly_scan *scan, const fly_scan *frame);

#endif
