/* Lamps in a room, designed by the light that they put on named surfaces, bounces included. After Kawai, Painter and
 * Cohen (1993) and Costa, Sousa and Ferreira (1999); docs/fixtures.md is the manual. firefly.h does not include it.
 *
 *     fly_goal *goal = fly_goal_create(&(fly_goal_text){.energy = energy, .installation = &room}, FLY_STILL, &error);
 *     fly_fixture_solver *solver = fly_fixture_solver_create(goal, &transport, NULL, &error);
 *     while (fly_fixture_solver_step(solver)) {
 *     }
 *     fly_rig *rig = fly_fixture_solver_rig(solver, &error);
 */
#ifndef FIREFLY_FIXTURES_H
#define FIREFLY_FIXTURES_H

#include "firefly/solver.h"

enum {
    FLY_MAX_FIXTURES = 64,
    FLY_MAX_NAMED_SURFACES = 16,
    FLY_MAX_SURFACE_OBJECTS = 8,
    FLY_MAX_BOUNCES = 32,
    FLY_FIXTURE_NAME_SIZE = 21, /* which leaves room for ".efficacy" in a formula's name */
};

typedef struct fly_fixture {
    char name[FLY_FIXTURE_NAME_SIZE];
    char entries[512]; /* each fixed, free or tied: "x=1..3 y=2.4 z=left.z lumens=0..800 cone=40" */
} fly_fixture;

typedef enum fly_facing {
    FLY_FACING_ANY,
    FLY_FACING_UP,
    FLY_FACING_DOWN,
    FLY_FACING_SIDEWAYS,
    FLY_FACING_DIRECTION
} fly_facing;

/* Faces count if they are this close to a surface's `facing`. */
#define FLY_FACING_DEGREES 30.0f

/* Part of a model, in its file's coordinates. The core reads only the name; the rest is for the host's `sample`. */
typedef struct fly_named_surface {
    char name[FLY_FIXTURE_NAME_SIZE];
    size_t object_count; /* 0 for the whole model */
    char objects[FLY_MAX_SURFACE_OBJECTS][128];
    bool has_box;
    double box[2][3]; /* its least and greatest corners */
    fly_facing facing;
    double direction[3];
} fly_named_surface;

/* A goal's lamps, and the surfaces that its formula reads. Start from fly_installation_clear. */
typedef struct fly_installation {
    size_t fixture_count, surface_count;
    fly_fixture fixtures[FLY_MAX_FIXTURES];
    fly_named_surface surfaces[FLY_MAX_NAMED_SURFACES];
    double origin[3]; /* added to the fixtures' coordinates, which are only floats */
    float metre;      /* in the file's units */
    int bounces;
    float white_lux; /* the picture's exposure: a white surface under this much shows 1. 0 lets the solver choose */
} fly_installation;

/* No lamps or surfaces, a file in metres, and every bounce. */
FLY_API void fly_installation_clear(fly_installation *installation);

/* It belongs to the goal. NULL for a goal without fixtures. */
FLY_API const fly_installation *fly_goal_installation(const fly_goal *goal);

/* Where a ray of light ends. */
typedef struct fly_diffuse_hit {
    float distance;  /* INFINITY for nowhere */
    fly_vec3 normal; /* unit, on the ray's side */
    fly_vec3 albedo;
    bool is_back; /* the face is seen from inside its solid */
} fly_diffuse_hit;

typedef struct fly_surface_sample {
    fly_vec3 position, normal;
    bool is_two_sided; /* the solver takes the side that the lamps reach better */
} fly_surface_sample;

/* The host's scene, in its world, whose Y is up. Workers call `rays` and `intersect` at once. */
typedef struct fly_transport {
    fly_rays rays;
    void (*intersect)(void *user, const fly_ray *rays, size_t count, fly_diffuse_hit *hits);

    /* Fills in `count` samples, of which any first few are spread evenly by area, and gives that area. */
    fly_result (*sample)(void *user, const fly_named_surface *surface, size_t count, fly_surface_sample *samples,
                         float *area, fly_error *error);
    void *user;

    fly_rig_converter converter; /* from the file's coordinates */
    double unit;                 /* the world's unit of length, in the file's */
    float lift;                  /* rays start this far off a surface */
} fly_transport;

/* Illuminance is in lux. */
typedef struct fly_surface_photometry {
    char name[FLY_FIXTURE_NAME_SIZE];
    float area; /* in square metres, without what is sealed from the lamps */
    float mean, least, greatest;
    float spread;   /* standard deviation over mean */
    float bounced;  /* the part of the mean that does not come straight from a lamp */
    bool is_coarse; /* some lamp's beam covers only a few of its samples, so these figures are rough */
} fly_surface_photometry;

typedef struct fly_fixture_photometry {
    char name[FLY_FIXTURE_NAME_SIZE];
    float lumens, watts;
} fly_fixture_photometry;

typedef struct fly_photometry {
    float energy;
    float lumens, watts; /* of all the lamps */
    size_t fixture_count, surface_count;
    fly_fixture_photometry fixtures[FLY_MAX_FIXTURES];
    fly_surface_photometry surfaces[FLY_MAX_NAMED_SURFACES];
} fly_photometry;

/* One thread at a time may use it. The same input and seed give the same rig with any workers. */
typedef struct fly_fixture_solver fly_fixture_solver;

/* Gathers the bounces. Of the options, which may be NULL, it reads tone, seed, iterations, workers and host. The
 * transport's scene must outlive it. */
FLY_API fly_fixture_solver *fly_fixture_solver_create(const fly_goal *goal, const fly_transport *transport,
                                                      const fly_solver_options *options, fly_error *error);
FLY_API void fly_fixture_solver_destroy(fly_fixture_solver *solver);

/* Tries one ensemble of candidates. Returns whether there is more to do. */
FLY_API bool fly_fixture_solver_step(fly_fixture_solver *solver);
FLY_API float fly_fixture_solver_progress(const fly_fixture_solver *solver);

/* The best lamps so far, as lights of the world frame in the fixtures' order. The caller owns the rig. */
FLY_API fly_rig *fly_fixture_solver_rig(fly_fixture_solver *solver, fly_error *error);

/* Measures a rig that has a light in candela for each fixture. */
FLY_API fly_result fly_fixture_solver_measure(fly_fixture_solver *solver, const fly_rig *rig,
                                              fly_photometry *photometry, fly_error *error);

#endif
