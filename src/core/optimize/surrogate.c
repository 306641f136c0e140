#include "core/optimize/surrogate.h"

#include "core/base/vec.h"

#include <string.h>

/* It lets the functions pass beside rough values, and keeps the factor sound in single precision. */
#define NUGGET 5e-5f

fly_surrogate fly_surrogate_create(const fly_kernels *kernels, size_t dimension_count, size_t value_count,
                                   size_t capacity, fly_arena *arena)
{
    fly_surrogate surrogate = {kernels, dimension_count, value_count, capacity,
                               .stride = fly_round_up(value_count, FLY_BLOCK)};
    surrogate.points = fly_arena_reserve(arena, capacity, sizeof *surrogate.points);
    surrogate.factor = fly_arena_reserve(arena, capacity * capacity, sizeof(float));
    surrogate.far = fly_arena_zeroed(arena, surrogate.stride, sizeof(float));
    surrogate.whitened = fly_arena_zeroed(arena, capacity * surrogate.stride, sizeof(float));
    surrogate.weights = fly_arena_reserve(arena, capacity * surrogate.stride, sizeof(float));
    return surrogate;
}

/* One step of substitution: row = (row - sum of the others times their factors) / diagonal. */
static void substitute(const fly_surrogate *surrogate, float *row, const float *others, const float *factors,
                       size_t count, float diagonal)
{
    for (size_t first = 0; first < count; first += FLY_CORNERS) {
        fly_blend blend = fly_blend_of(others, 0.0f);
        for (size_t k = 0; k < FLY_CORNERS && first + k < count; k++) {
            blend.rows[k] = others + (first + k) * surrogate->stride;
            blend.weights[k] = -factors[first + k];
        }
        surrogate->kernels->blend(FLY_TERM_ADD, row, &blend, surrogate->stride);
    }
    for (size_t k = 0; k < surrogate->value_count; k++) {
        row[k] /= diagonal;
    }
}

void fly_surrogate_add(fly_surrogate *surrogate, const float *point, const float *values)
{
    const size_t last = surrogate->count++;
    memcpy(surrogate->points[last], point, sizeof *surrogate->points);
    float row[FLY_MAX_BASES], left = 1.0f + NUGGET;
    for (size_t j = 0; j < last; j++) {
        row[j] =
            1.0f / sqrtf(1.0f + fly_squared_distance(point, surrogate->points[j], (int)surrogate->dimension_count));
    }
    for (size_t j = 0; j < last; j++) {
        float *column = surrogate->factor + j * surrogate->capacity;
        const float entry = column[last] = row[j] /= column[j];
        for (size_t i = j + 1; i < last; i++) {
            row[i] -= column[i] * entry;
        }
        left -= entry * entry;
    }
    const float diagonal = surrogate->factor[last * surrogate->capacity + last] = sqrtf(fly_maxf(left, NUGGET));
    float *whitened = surrogate->whitened + last * surrogate->stride;
    for (size_t k = 0; k < surrogate->value_count; k++) {
        surrogate->far[k] = last == 0 ? values[k] : surrogate->far[k];
        whitened[k] = values[k] - surrogate->far[k];
    }
    substitute(surrogate, whitened, surrogate->whitened, row, last, diagonal);
}

void fly_surrogate_fit(fly_surrogate *surrogate)
{
    memcpy(surrogate->weights, surrogate->whitened, surrogate->count * surrogate->stride * sizeof(float));
    for (size_t i = surrogate->count; i-- > 0;) {
        const float *diagonal = surrogate->factor + i * surrogate->capacity + i;
        float *row = surrogate->weights + i * surrogate->stride;
        substitute(surrogate, row, row + surrogate->stride, diagonal + 1, surrogate->count - 1 - i, *diagonal);
    }
}

void fly_surrogate_predict(const fly_surrogate *surrogate, const float *points, float *values)
{
    surrogate->kernels->interpolate(&(fly_radial_bases){surrogate->count, surrogate->dimension_count,
                                                        surrogate->value_count, (const float *)surrogate->points,
                                                        FLY_MAX_DIMENSIONS, surrogate->weights, surrogate->stride,
                                                        surrogate->far},
                                    points, values);
}
