/* How much paths that start close together differ, which tells where more are needed. */
#ifndef FLY_CPU_PATH_CONTRAST_H
#define FLY_CPU_PATH_CONTRAST_H

#include "studio/render/cpu/tile_builder.h"

#define FLY_SEEN_CONTRAST 0.12f /* between the paths of two pixels */
#define FLY_WIDEST_GAP 0.4f     /* radians between a pixel's rays, at which they tell nothing of those between */

/* From 0 to about 1, for paths that have been followed. It is 1 for different things at full weight. */
static inline float fly_paths_contrast(const fly_ray_path *a, const fly_ray_path *b)
{
    const fly_path_summary *first = &a->summary, *second = &b->summary;
    const float weight = fly_maxf(first->weight, second->weight);
    if (first->layers != second->layers) {
        return sqrtf(weight);
    }
    const float left = fly_largest(a->weight) / a->first_weight, other_left = fly_largest(b->weight) / b->first_weight;
    const float color =
        fly_distance(first->color, second->color) / sqrtf(fly_largest(fly_add(first->color, second->color)) + 0.02f);
    const float turn = weight * 1.5f * (1.0f - fly_dot(first->normal, second->normal));
    const float parting = a->bends > 0 ? left * fly_distance(a->ray.direction, b->ray.direction) : 0.0f;
    return fly_maxf(fly_maxf(color, fabsf(left - other_left)), fly_maxf(turn, parting));
}

/* The angle from one of a pixel's paths to the nearest other. */
static inline float fly_paths_gap(const fly_ray_path *paths, size_t count, const fly_ray_path *path)
{
    float square = FLY_WIDEST_GAP * FLY_WIDEST_GAP;
    for (const fly_ray_path *other = paths; other < paths + count; other++) {
        const fly_vec3 apart = fly_sub(path->ray.direction, other->ray.direction);
        square = other == path ? square : fly_minf(square, fly_dot(apart, apart));
    }
    return sqrtf(square);
}

static inline float fly_paths_mean_gap(const fly_ray_path *paths, size_t count)
{
    float sum = 0.0f;
    for (size_t i = 0; i < count; i++) {
        sum += fly_paths_gap(paths, count, &paths[i]);
    }
    return sum / (float)count;
}

#endif
