/* A closed path of cubic Bezier segments through control points (Stoppel et al. 2019, Eq. 1 and 2). */
#ifndef FLY_PATH_H
#define FLY_PATH_H

#include "firefly/rig.h"

/* Stations along each segment, both ends included: curvature jumps at a join, so both sides are needed. */
enum { FLY_PATH_STATIONS = 8 };

typedef struct fly_path {
    int count;
    fly_vec3 cubic[FLY_MAX_KEYS][4];                  /* coefficients of 1, t, t^2, t^3 */
    float speed[FLY_MAX_KEYS][FLY_PATH_STATIONS];     /* length per unit of t */
    float curvature[FLY_MAX_KEYS][FLY_PATH_STATIONS]; /* per unit of length */
    float arc[FLY_MAX_KEYS][FLY_PATH_STATIONS];       /* length from the start of the path */
    float length;
    float nearest, farthest; /* from the origin */
} fly_path;

void fly_path_build(fly_path *path, const fly_vec3 *points, int count);

/* The position `share` (0 to 1) of the way along. */
fly_vec3 fly_path_at(const fly_path *path, float share);

/* Evenly spaced positions, and each one's bend: the greatest curvature up to the next, times length / 2 pi.
 * A circle of any size has a bend of 1. */
void fly_path_sample(const fly_path *path, int count, fly_vec3 *positions, float *bends);

#endif
