/* A floor that shows nothing but the subject's soft shadow. It hides no light, and nothing reflects it. */
#ifndef FIREFLY_STUDIO_FLOOR_H
#define FIREFLY_STUDIO_FLOOR_H

#include "firefly/studio/render.h"

/* In the world. fly_view_choose places it. */
typedef struct fly_floor {
    fly_vec3 center; /* under the subject's */
    fly_vec3 up;     /* unit */
    float margin;    /* the shadow has faded to nothing this far outside the subject's plan; 0 for no floor */
} fly_floor;

/* Traces the shadow that an even sky leaves, for pictures of about `side` pixels. It lies on the floor, so it serves
 * every camera. The tracer must outlive it. */
FLY_API fly_floor_shadow *fly_floor_shadow_create(const fly_tracer *tracer, const fly_floor *floor, int side,
                                                  fly_workers workers);
FLY_API void fly_floor_shadow_destroy(fly_floor_shadow *shadow);

/* Adds the shadows of these lights, in place of any earlier ones. */
FLY_API void fly_floor_shadow_cast(fly_floor_shadow *shadow, const fly_light_list *lights);

#endif
