/* Gives a candidate its energy and says how far it breaks the goal's limits. */
#ifndef FLY_SOLVER_OBJECTIVE_H
#define FLY_SOLVER_OBJECTIVE_H

#include "core/energy/program.h"
#include "core/solver/decoding.h"
#include "core/solver/meter.h"

/* One worker's buffers. */
typedef struct fly_objective_scratch {
    float *frame_scratch, *loop_scratch;
    float *records;    /* one for each moment */
    fly_light *lights; /* room for the template's */
    fly_shaded fill;   /* by itself, if it varies */
} fly_objective_scratch;

/* A candidate whose pictures are taken, or are with the host's renderer. */
typedef struct fly_trial {
    fly_moments moments;
    float margins[FLY_MARGINS];
    float *records; /* room for each moment's */
} fly_trial;

/* A picture that the host's renderer has yet to draw. */
typedef struct fly_pending_picture {
    const fly_color_block *before;
    fly_vec3 key;
    float *record;
    float level; /* of the incident light */
} fly_pending_picture;

typedef struct fly_objective {
    fly_parameters parameters;
    fly_match_target match_target; /* if the goal has an example. Its look is read only until the objective is ready */
    fly_surface surface;
    fly_response response;
    fly_program program;
    fly_summary summary;
    fly_objective_scratch *worker_buffers;
    fly_light *scene_lights;
    size_t scene_light_count;
    fly_shaded lamp_light;  /* emission and the host's lamps */
    fly_shaded given_light; /* those, and the scene's lights that join the rig */
    fly_shaded fixed_light; /* those, and the lights that a moving key leaves alone */
    fly_exposure exposure;
    float targets[FLY_TARGET_COUNT];
    bool reads_level;        /* the formula has incident.level */
    fly_balance balance;     /* of the fixed lights */
    float steady_brightness; /* that a varying fill holds */

    /* On a path only the key's position changes from picture to picture, so records are cached by it. */
    bool caches_records;
    bool is_coarse; /* every score of a path is a rough one */
    fly_cache records;
    fly_pending_picture pending_pictures[FLY_RENDER_BATCH_RIGS];
} fly_objective;

/* Workers may call this at once. It is not for a host's renderer. */
fly_score fly_objective_evaluate(fly_objective *objective, const fly_candidate *candidate, bool rough, int worker);

/* The same in two halves, so that many trials' pictures can be drawn by the host in between. */
void fly_objective_begin(fly_objective *objective, const fly_candidate *candidate, bool rough, fly_trial *trial,
                         int worker);
void fly_objective_collect(fly_objective *objective);

/* `measures`, unless NULL, gets those of the cost model. */
fly_score fly_objective_end(fly_objective *objective, const fly_trial *trial, float *measures, int worker);
fly_cost_model fly_objective_cost_model(fly_objective *objective);

/* Shades the first two travelling lights once, at the moments that the next call uses. */
void fly_objective_expect_steady_lights(fly_objective *objective);

/* Begins a trial of the lights round a moving key, by a few moments of the candidate's path, each metered by itself.
 * There is nothing to collect. */
void fly_objective_begin_steady_lights(fly_objective *objective, const fly_candidate *candidate, fly_trial *trial,
                                       int worker);

/* Sets the candidate's gain by the meter, with its key at this place. */
void fly_objective_expose(fly_objective *objective, fly_candidate *candidate, fly_vec3 key, int worker);

/* Shades the lights that a moving key leaves alone, as the design starts with them. */
void fly_objective_fix_lights(fly_objective *objective);

/* The `fill` of the cache of records; `user` is the objective. */
void fly_objective_record_node(void *user, fly_vec3 direction, float nearness, void *record, int worker);

/* Of the candidate's lights, with the key held at the middle of any path. It starts with each tile's brightness. */
const float *fly_objective_picture(fly_objective *objective, const fly_candidate *candidate, int worker);

/* The response must have a metric image. */
static inline fly_illumination fly_objective_illumination(fly_objective *objective, const fly_candidate *candidate,
                                                          int worker)
{
    return fly_picture_illumination(&objective->surface, fly_objective_picture(objective, candidate, worker));
}

/* The energy of a still picture with this illumination. The formula must read no other block. */
float fly_objective_illumination_energy(fly_objective *objective, fly_illumination illumination);

/* Sets the lights and the tone curve of a rig that has room for the template's and the scene's lights. */
void fly_objective_fill_rig(const fly_objective *objective, const fly_candidate *candidate, fly_rig *rig);

/* All of a rig's moments but their records. */
void fly_objective_describe_key(const fly_objective *objective, const fly_rig *rig, size_t count, fly_moments *moments);

/* Shades every picture afresh, with the response's current shadows. */
float fly_objective_evaluate_rig(fly_objective *objective, const fly_rig *rig);

#endif
