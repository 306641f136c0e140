/* Interleaved sampling, for soft shadows, ambient occlusion and indirect light. One fixed, even pattern is cut into
 * nine strata, and the pixels of any 3 x 3 square each use a different one. Averaging over neighbours on the same
 * surface then recovers the whole pattern. Nothing is random, so a picture has no noise and a film no flicker. */
#ifndef FLY_CPU_SAMPLING_H
#define FLY_CPU_SAMPLING_H

#include "core/shading/rows.h"
#include "studio/render/cpu/tile.h"

#include <glib.h>

enum { STRATA = 9, BATCH = 1024 };

/* Traces rays in batches, and adds each clear one to its fragment's sum. */
typedef struct ray_queue {
    const fly_tracer *tracer;
    float *sums;
    size_t count;
    fly_ray rays[BATCH];
    uint16_t owners[BATCH];
} ray_queue;

static inline void flush(ray_queue *queue)
{
    bool blocked[BATCH];
    fly_tracer_occluded(queue->tracer, queue->rays, queue->count, blocked);
    for (size_t i = 0; i < queue->count; i++) {
        queue->sums[queue->owners[i]] += blocked[i] ? 0.0f : 1.0f;
    }
    queue->count = 0;
}

static inline void push(ray_queue *queue, size_t owner, fly_ray ray)
{
    queue->rays[queue->count] = ray;
    queue->owners[queue->count++] = (uint16_t)owner;
    if (queue->count == BATCH) {
        flush(queue);
    }
}

static inline float neighbourhood_mean(const fly_fragment *fragment, float center, const float *values)
{
    float sum = center, count = 1.0f;
    for (int k = 0; k < fragment->neighbour_count; k++) {
        float value = values[fragment->neighbours[k]];
        sum += fly_maxf(value, 0.0f);
        count += value >= 0.0f ? 1.0f : 0.0f;
    }
    return sum / count;
}

/* Filters twice, which has a radius of two pixels: the width of the tile's border. A negative value is none. */
static inline void smooth_over_neighbours(const fly_render_tile *tile, float *values)
{
    g_autofree float *smoother = g_new(float, tile->count);
    for (size_t i = 0; i < tile->count; i++) {
        smoother[i] = values[i] < 0.0f ? values[i] : neighbourhood_mean(&tile->fragments[i], values[i], values);
    }
    for (size_t i = 0; i < tile->count; i++) {
        values[i] = values[i] < 0.0f ? values[i] : neighbourhood_mean(&tile->fragments[i], smoother[i], smoother);
    }
}

static inline fly_vec3 normal_of(const fly_render_tile *tile, size_t i)
{
    return fly_rows_get(tile->samples[i / FLY_BLOCK].normal, i % FLY_BLOCK);
}

/* Fewer rays for a weak light, whose error shows less. The exponent is about that of a tone curve. */
static inline int rays_for(float value, int most)
{
    return (int)fly_clampf(ceilf((float)most * powf(value, 0.6f)), 1.0f, (float)most);
}

#endif
