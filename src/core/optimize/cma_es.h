/* One run of Hansen's covariance matrix adaptation evolution strategy. Its Gaussian distribution moves to the best of
 * each ensemble and takes their shape, so it narrows fast across a valley and slowly along it. */
#ifndef FLY_OPTIMIZE_CMA_ES_H
#define FLY_OPTIMIZE_CMA_ES_H

enum { FLY_MAX_DIMENSIONS = 24 };

typedef float fly_coordinates[FLY_MAX_DIMENSIONS];

/* Along the first `count` axes. */
static inline float fly_squared_distance(const float *a, const float *b, int count)
{
    float sum = 0.0f;
    for (int i = 0; i < count; i++) {
        sum += (a[i] - b[i]) * (a[i] - b[i]);
    }
    return sum;
}

/* From 0 for the least. Ties go to the lower number, so that the order is the same everywhere. */
static inline int fly_rank_among(const float *costs, int count, int index)
{
    int rank = 0;
    for (int j = 0; j < count; j++) {
        rank += (costs[j] < costs[index]) | ((costs[j] == costs[index]) & (j < index));
    }
    return rank;
}

typedef struct fly_cma_es {
    int count; /* of dimensions in use */
    fly_coordinates mean;
    float step_size;                                /* the distribution's overall size */
    fly_coordinates covariance[FLY_MAX_DIMENSIONS]; /* its shape */
    fly_coordinates factor[FLY_MAX_DIMENSIONS];     /* the Cholesky factor of that, by columns */
    fly_coordinates evolution_path;                 /* recent moves, in units of the distribution */
} fly_cma_es;

/* A round distribution of size 1. */
void fly_cma_es_start(fly_cma_es *cma_es, const float *mean, int count);

/* Adds dimensions, in which the distribution has this size. */
void fly_cma_es_widen(fly_cma_es *cma_es, int count, float size);

/* Turns standard normal numbers into an offset of the distribution's shape. The point is mean + step_size * offset. */
void fly_cma_es_shape(const fly_cma_es *cma_es, const float *normal, float *offset);

/* Learns from the best `count` members of an ensemble, best first, whose weights sum to 1. */
void fly_cma_es_update(fly_cma_es *cma_es, const float *const *normals, const float *const *offsets,
                       const float *weights, int count);

/* The distribution's greatest standard deviation along an axis. */
float fly_cma_es_size(const fly_cma_es *cma_es);

#endif
