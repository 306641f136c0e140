/* How much of a light, or of the sky, a tile's fragments see. */
#ifndef FLY_CPU_VISIBILITY_H
#define FLY_CPU_VISIBILITY_H

#include "core/rig/light_disc.h"
#include "studio/render/cpu/sampling.h"

enum { FLY_MOST_RAYS = 8 };

#define FLY_UNSEEN (-1.0f) /* the visibility of a fragment that needs none, and so has none to share */

typedef enum fly_source_kind { FLY_NEAR_SOURCE, FLY_DISTANT_SOURCE, FLY_SKY_SOURCE } fly_source_kind;

typedef struct fly_source {
    fly_source_kind kind;
    float range;         /* of the sky's rays */
    int rays;            /* for a whole pixel */
    float strength;      /* how much a change in its visibility shows: 1 for a key light */
    fly_light_disc disc; /* of a light */
    bool is_dappled;     /* by thin things, whose shadows a ray or two can miss, and many rays draw one by one */
    bool is_sharp;       /* its shadows can be too thin for anchors to meet */
} fly_source;

/* `visibility` comes with how much the source matters to each fragment, from 0 to 1, or FLY_UNSEEN. */
void fly_render_tile_sample(const fly_render_tile *tile, const fly_tracer *tracer, const fly_source *source,
                            float *visibility);

#endif
