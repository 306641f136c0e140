/* What an example asks of this model in this scene. */
#ifndef FLY_SOLVER_MATCH_TARGET_H
#define FLY_SOLVER_MATCH_TARGET_H

#include "core/energy/settings.h"
#include "core/solver/pin.h"
#include "core/surface/surface.h"

#define FLY_LEAST_PAPER_FILL 0.02f

typedef struct fly_plain_rig {
    fly_vec3 to_light;
    float fill; /* over the key */
    fly_vec3 key_color, fill_color;
} fly_plain_rig;

typedef struct fly_match_target {
    const fly_look *look;
    fly_match_method method;
    float blend;
    fly_plain_rig scene; /* that the scene's lamps suggest */
    fly_plain_rig start;
    fly_vec3 to_fill, to_rim, rim_color; /* the first is zero for a fill at the camera */
    float shade;
    bool is_same_shape; /* the example shows this very model, from this side */
    bool is_fitted;     /* so every light of a still rig is found from it */
    fly_template lights;
} fly_match_target;

/* Also fills in the surface's example.brightness. The goal must have a look, and the target be zeroed. */
void fly_match_target_create(fly_match_target *match_target, const fly_goal *goal, const fly_solver_options *options,
                             const fly_surface *surface);

#endif
