/* Geometry with known answers, and a ray tracer too simple to be wrong. */
#ifndef FIXTURES_H
#define FIXTURES_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "core/base/random.h"
#include "core/base/vec.h"
#include "firefly/firefly.h"

enum { MOST_VERTICES = 4096, MOST_SPHERES = 64 };

/* Its geometry points into itself, so it is made in place. */
typedef struct fixture {
    fly_vec3 positions[MOST_VERTICES], normals[MOST_VERTICES];
    uint32_t indices[6 * MOST_VERTICES];
    fly_sphere spheres[MOST_SPHERES];
    fly_mesh mesh;
    fly_geometry geometry;
    fly_camera camera;
} fixture;

/* A unit ball of clay, seen without perspective from +Z. */
fixture *make_ball(void);

/* A clay square from -1 to 1 in the plane z = 0, with a ball of this radius at `center`. */
fixture *make_floor(fly_vec3 center, float radius);

/* A lumpy, glossy mesh and a cluster of spheres, both in perspective. */
fixture *make_lumps(void);
fixture *make_cluster(uint64_t seed);

void move_and_scale(fixture *model, fly_vec3 offset, float scale);
fly_rays rays_of(fixture *model);

fly_goal *goal_named(const char *name, fly_motion motion);
fly_goal *goal_of(const char *energy, const char *settings, fly_motion motion);

/* One white directional light that casts shadows, on the `figure` curve. */
fly_rig *sun_rig(fly_vec3 direction);

/* The formula's value for a rig, on all tiles. */
float energy_of(fixture *model, const char *energy, const fly_rig *rig, bool is_exact);

/* To the bit. */
void assert_same_rig(const fly_rig *a, const fly_rig *b);

/* Unlike assert_float_equal, this fails on NaN. */
#define assert_near(value, expected, tolerance) check_near((value), (expected), (tolerance), __FILE__, __LINE__)
void check_near(double value, double expected, double tolerance, const char *file, int line);

#endif
