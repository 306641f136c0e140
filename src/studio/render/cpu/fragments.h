/* A fragment is one distinct surface within a pixel, with the share of the pixel that it covers. */
#ifndef FLY_CPU_FRAGMENTS_H
#define FLY_CPU_FRAGMENTS_H

#include "core/base/vec.h"

enum { FLY_NO_FRAGMENT = UINT16_MAX, FLY_UNLINKED = UINT8_MAX };

typedef struct fly_fragment {
    fly_vec3 origin; /* of its shadow rays */
    fly_vec3 normal; /* the smooth one, before any normal map */
    float per_gap;   /* 1 over the widest step to a neighbour that is still one surface */
    fly_vec3 weight;
    uint16_t neighbours[8];  /* fragments of the same surface in the adjacent pixels */
    uint16_t pixel;          /* index within its grid */
    uint16_t next;           /* in its pixel, or FLY_NO_FRAGMENT */
    uint16_t host;           /* or FLY_NO_FRAGMENT, if it goes straight into its pixel */
    uint8_t neighbour_count; /* FLY_UNLINKED until they are needed */
    uint8_t filter_passes;   /* of a host, for what rough glass has scattered */
    bool is_level, is_host;
    bool is_mirror;  /* it has no matte light, so it needs no shadows of the lights in the surround */
    uint8_t stratum; /* 0 to 8: which ninth of a sampling pattern it uses; see sampling.h */
} fly_fragment;

/* The fragments of a square of pixels. */
typedef struct fly_fragment_grid {
    fly_fragment *fragments;
    uint16_t *heads; /* each pixel's first fragment, or FLY_NO_FRAGMENT */
    int span;
} fly_fragment_grid;

/* Under 1 if the other lies on the same smooth surface. Along their mean normal, an arc has no step. */
static inline float fly_fragments_apart(const fly_fragment *fragment, const fly_fragment *other, float per_gap)
{
    const float gap =
        fabsf(fly_dot(fly_sub(other->origin, fragment->origin), fly_add(fragment->normal, other->normal))) *
        (0.5f * per_gap);
    return fly_maxf(gap, 5.0f * (1.0f - fly_dot(fragment->normal, other->normal)));
}

/* The fragment in a pixel that best continues this one's surface, or FLY_NO_FRAGMENT. */
static inline uint16_t fly_grid_match(fly_fragment_grid grid, int pixel, const fly_fragment *fragment, float per_gap)
{
    uint16_t best = FLY_NO_FRAGMENT;
    float least = 1.0f;
    for (uint16_t other = grid.heads[pixel]; other != FLY_NO_FRAGMENT; other = grid.fragments[other].next) {
        const float apart = fly_fragments_apart(fragment, &grid.fragments[other], per_gap);
        best = apart < least ? other : best;
        least = fly_minf(apart, least);
    }
    return best;
}

/* A fragment, with its neighbours found. */
static inline const fly_fragment *fly_grid_linked(fly_fragment_grid grid, size_t index)
{
    fly_fragment *fragment = &grid.fragments[index];
    if (fragment->neighbour_count == FLY_UNLINKED) {
        const int column = fragment->pixel % grid.span, row = fragment->pixel / grid.span;
        int count = 0;
#pragma GCC unroll 9
        for (int k = 0; k < 9; k++) {
            const int x = column + k % 3 - 1, y = row + k / 3 - 1;
            if (k != 4 && x >= 0 && x < grid.span && y >= 0 && y < grid.span) {
                fragment->neighbours[count] = fly_grid_match(grid, y * grid.span + x, fragment, fragment->per_gap);
                count += fragment->neighbours[count] != FLY_NO_FRAGMENT;
            }
        }
        fragment->neighbour_count = (uint8_t)count;
    }
    return fragment;
}

#endif
