/* Designs a rig for one view of some geometry:
 *
 *     fly_goal *goal = fly_goal_create(fly_catalogue_at(0), FLY_MOVING, &error);
 *     fly_rig *rig = fly_solve(&geometry, &camera, goal, NULL, &error);
 *
 * The same input and seed give the same rig with any workers and at any vector width. */
#ifndef FIREFLY_SOLVER_H
#define FIREFLY_SOLVER_H

#include "firefly/goal.h"
#include "firefly/host.h"
#include "firefly/pictures.h"

/* Holds a light in one direction, in degrees from the camera: azimuth to the right, elevation upwards. */
typedef struct fly_pin {
    bool pinned;
    float azimuth, elevation;
} fly_pin;

/* A subject's face, in the world. */
typedef struct fly_face {
    fly_sphere region;    /* from brow to chin. Radius 0 means no face */
    fly_vec3 forward, up; /* where it looks, and its crown */
} fly_face;

typedef struct fly_solver_options {
    size_t struct_size; /* set by fly_default_solver_options, so that fields can be added */
    fly_tone tone;
    uint64_t seed;
    int iterations;            /* ensembles to try. 0 keeps the starting rig; negative lets the solver choose */
    fly_pin pins[FLY_AMBIENT]; /* key, fill and back */
    fly_workers workers;

    /* The host's rays give finer shadows from scenery and from the scene's lights than the solver's own. Only a room
     * needs them. */
    fly_rays rays;
    bool exact; /* test every candidate with those rays, and search to convergence */

    /* Still lights that stay as they are while the others adapt. They join the rig, dimmed or raised together to give
     * about half of its light. */
    const fly_rig *scene_lights;

    /* The same, in the world, for a host that keeps them at their own strength. They do not join the rig. */
    const fly_placed_light *lamps;
    size_t lamp_count;
    bool
        lamps_only_suggest; /* they do not shine on this subject, but a matching goal still leans towards their light */

    /* Caps on the rig; negative for none. Lights go in the order key, fill, ambient, back. */
    int most_lights, most_shadows;

    /* Optional: the host draws every candidate, and the solver's own shading and shadows are not used. */
    fly_batch_renderer renderer;

    const fly_host *host; /* optional: the rig keeps within its limits. Set `tone` as well */

    /* What is behind the subject, linear and as displayed. Only if it is known can a goal keep the outline clear of it.
     */
    bool has_background;
    fly_vec3 background;

    /* Optional: it takes the place of the goal's ambient light, and the search turns and exposes it. It must outlive
     * the solver. Not for a director, nor for a host that lacks area lights. */
    fly_panorama *panorama;

    /* More views that a goal's local lights must suit, such as those of an orbit. Not for a G-buffer. */
    const fly_camera *other_cameras;
    size_t other_camera_count;

    /* Optional, for a goal with local lights: they are searched over this still rig, and its template is not. */
    const fly_rig *plain_rig;

    /* Optional, for a goal with the setting `from-face`. Without it, the subject is taken to look at the camera. */
    fly_face face;
} fly_solver_options;

static inline fly_solver_options fly_default_solver_options(void)
{
#ifdef __cplusplus
    fly_solver_options options = {};
#else
    fly_solver_options options = {0};
#endif
    options.struct_size = sizeof options;
    options.seed = 1;
    options.iterations = options.most_lights = options.most_shadows = -1;
    return options;
}

/* The whole job in one call. `options` may be NULL. Free the rig with fly_rig_destroy. */
FLY_API fly_rig *fly_solve(const fly_geometry *geometry, const fly_camera *camera, const fly_goal *goal,
                           const fly_solver_options *options, fly_error *error);

/* The same job in small steps. One thread at a time may use a solver. */
typedef struct fly_solver fly_solver;

/* Samples the surface. After this call only the workers and the callbacks are used, but not `paint`. */
FLY_API fly_solver *fly_solver_create(const fly_geometry *geometry, const fly_camera *camera, const fly_goal *goal,
                                      const fly_solver_options *options, fly_error *error);
FLY_API fly_solver *fly_solver_create_from_gbuffer(const fly_gbuffer *gbuffer, const fly_camera *camera,
                                                   const fly_goal *goal, const fly_solver_options *options,
                                                   fly_error *error);
FLY_API void fly_solver_destroy(fly_solver *solver);

/* Tries one ensemble of candidates, without allocating. Returns whether there is more to do. */
FLY_API bool fly_solver_step(fly_solver *solver);

/* From 0 to 1. */
FLY_API float fly_solver_progress(const fly_solver *solver);

/* The rig without any search: for a moving light, the paper's circle. The caller owns it. */
FLY_API fly_rig *fly_solver_first_rig(fly_solver *solver, fly_error *error);

/* The best rig so far; before the first step, the one above. */
FLY_API fly_rig *fly_solver_rig(fly_solver *solver, fly_error *error);

/* Any rig, brought within the host's limits, and exposed for the solver's tone curve as it was for
 * its own. The caller owns the result. */
FLY_API fly_rig *fly_solver_fit(fly_solver *solver, const fly_rig *rig, fly_error *error);

/* The goal's energy for any rig, with exact shadows if `rays` is not NULL and with the solver's own otherwise. */
FLY_API fly_result fly_solver_score(fly_solver *solver, const fly_rig *rig, const fly_rays *rays, float *energy,
                                    fly_error *error);

/* Valid as long as the solver. */
FLY_API const fly_space *fly_solver_space(const fly_solver *solver);

#endif
