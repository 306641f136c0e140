/* Gives a candidate its energy and says how far it breaks the goal's limits. */
#ifndef FLY_JUDGE_H
#define FLY_JUDGE_H

#include "core/energy/program.h"
#include "core/search/design.h"

/* One worker's buffers. */
typedef struct fly_desk {
    float *frame_scratch, *loop_scratch;
    float *records; /* one for each moment */
} fly_desk;

typedef struct fly_judge {
    fly_design design;
    fly_surface surface;
    fly_response response;
    fly_program program;
    fly_desk *desks;
    fly_light *scene_lights;
    size_t scene_light_count;
    fly_color_block *given_light; /* emission and the scene's own lights */
    fly_color_block *fixed_light; /* those, and the lights that a moving key leaves alone */

    /* On a path only the key's position changes from picture to picture, so records are cached by it. */
    bool caches_records;
    fly_cache records;
} fly_judge;

/* The judge may not move afterwards. */
fly_result fly_judge_prepare(fly_judge *judge, const fly_geometry *geometry, const fly_camera *camera,
                             const fly_goal *goal, const fly_solver_options *options, const fly_kernels *kernels,
                             fly_arena *arena, fly_error *error);

/* Workers may call this at once. */
fly_score fly_judge_choice(fly_judge *judge, const fly_choice *choice, bool rough, int worker);

/* Shades every picture afresh, with the response's current shadows. */
float fly_judge_rig(fly_judge *judge, const fly_rig *rig);

#endif
