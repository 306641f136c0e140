/* Chooses points to try where each try is costly. A surrogate learns a few smooth *measures* of the points tried so
 * far. The cost follows from those by a known formula, so its corners, where the best points mostly lie, need no
 * learning. Each proposal is the least predicted cost within a box round one of the best points, and the boxes shrink
 * as the search goes on. */
#ifndef FLY_OPTIMIZE_TRUST_REGION_H
#define FLY_OPTIMIZE_TRUST_REGION_H

#include "core/optimize/surrogate.h"

/* The first measures are margins: by how much the point breaks a limit, or if negative, keeps it. */
enum { FLY_MARGINS = 3, FLY_MAX_MEASURES = 48, FLY_MOST_REGIONS = 4 };

typedef struct fly_cost_model {
    const fly_kernels *kernels;
    size_t measure_count; /* with the margins */
    /* For a block of points, from a row for each measure after the margins. Workers call it at once. */
    void (*energies)(void *user, const float *measures, float *energies, int worker);
    void *user;
} fly_cost_model;

typedef struct fly_tried_point {
    fly_coordinates place;
    float measures[FLY_MAX_MEASURES];
    float energy, violation;
} fly_tried_point;

/* Places are in the surrogate's units, in which the measures change much over a distance of 1. */
typedef struct fly_trust_region {
    fly_cost_model model;
    fly_surrogate surrogate;
    fly_tried_point *tried; /* the surrogate's points */
    fly_coordinates low, high;

    /* Of this round of proposals. */
    float violation_cost, radius;
    int region_count;
    fly_coordinates centers[FLY_MOST_REGIONS];
} fly_trust_region;

/* The caller sets its bounds. NULL without memory. */
fly_trust_region *fly_trust_region_create(fly_cost_model model, int dimension_count, size_t most_tries,
                                          fly_arena *arena);

/* A point with a value that is not finite is ignored. When it is full, it forgets the worse half. */
void fly_trust_region_add(fly_trust_region *region, const fly_tried_point *point);

/* Before a round of proposals. `progress` runs from 0 to 1 over the search. */
void fly_trust_region_plan(fly_trust_region *region, float violation_cost, float progress);

/* Proposal `index` of `count`. Workers may call this at once, each with a seed of its own. */
void fly_trust_region_propose(const fly_trust_region *region, int index, int count, uint64_t seed, float *place,
                              int worker);

#endif
