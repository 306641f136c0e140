/* A cheap stand-in for some costly functions of one point: it passes through their known values, by radial basis
 * functions (inverse multiquadrics of unit width). */
#ifndef FLY_OPTIMIZE_SURROGATE_H
#define FLY_OPTIMIZE_SURROGATE_H

#include "core/base/arena.h"
#include "core/optimize/cma_es.h"
#include "core/shading/kernels.h"

typedef struct fly_surrogate {
    const fly_kernels *kernels;
    size_t dimension_count, value_count, capacity;
    size_t stride; /* of the rows of values, in whole blocks */
    size_t count;  /* of known points */
    fly_coordinates *points;
    float *factor;   /* the Cholesky factor of the points' Gram matrix, by columns of `capacity` */
    float *far;      /* the values far from every point, which are those of the first */
    float *whitened; /* a row for each point: its values less those, through the inverse of the factor */
    float *weights;  /* and of its basis function */
} fly_surrogate;

/* The capacity is at most FLY_MAX_BASES. If memory runs out, the arena says so. */
fly_surrogate fly_surrogate_create(const fly_kernels *kernels, size_t dimension_count, size_t value_count,
                                   size_t capacity, fly_arena *arena);

/* There must be room. The point counts from the next fit. */
void fly_surrogate_add(fly_surrogate *surrogate, const float *point, const float *values);
void fly_surrogate_fit(fly_surrogate *surrogate);

/* At a block of points: from a row for each dimension to one for each of `stride` values. Workers may call it at once.
 */
void fly_surrogate_predict(const fly_surrogate *surrogate, const float *points, float *values);

#endif
