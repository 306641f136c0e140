/* Interleaved sampling, for soft shadows, ambient occlusion and indirect light. One fixed, even pattern is cut into
 * nine strata, and the pixels of any 3 x 3 square each use a different one. Averaging over neighbours on the same
 * surface then recovers the whole pattern. Nothing is random, so a picture has no noise and a film no flicker. */
#ifndef FLY_CPU_SAMPLING_H
#define FLY_CPU_SAMPLING_H

#include "core/shading/rows.h"
#include "studio/render/cpu/tile.h"

#include <glib.h>

enum { STRATA = 9 };

/* Which of `count` parts of a pattern a stratum takes if it has one ray, so that the nine span them all. */
static inline int fly_turn_of(int stratum, int count)
{
    return (2 * (stratum * 4 % STRATA) + 1) * count / (2 * STRATA);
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
    fly_render_tile_link(tile);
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

/* How much an error in a light of this intensity shows. The exponent is about that of a tone curve. */
static inline float strength_of(float value)
{
    return fly_minf(powf(value, 0.6f), 8.0f);
}

static inline int rays_for(float strength, int most)
{
    return (int)fly_clampf(ceilf((float)most * strength), 1.0f, (float)most);
}

#endif
