/* The side of a head that the camera sees, in white clay, and the light that falls on it. */
#ifndef FLY_STAGE_HEAD_VIEW_H
#define FLY_STAGE_HEAD_VIEW_H

#include "stage/state.h"

enum { FLY_VIEW_BLOCKS = 5, FLY_VIEW_SAMPLES = FLY_VIEW_BLOCKS * FLY_BLOCK };

typedef struct fly_head_view {
    fly_sample_block samples[FLY_VIEW_BLOCKS];
    float areas[FLY_VIEW_SAMPLES]; /* as the camera sees them */
    size_t count, block_count;
    int region_count, region_of[FLY_VIEW_SAMPLES]; /* FLY_NO_INDEX for a sample of some lesser colour */
    struct fly_head_region {
        fly_vec3 color, normal; /* the normal is their mean */
        float weight;           /* 1 for the first, which is the skin */
    } regions[FLY_MAX_REGIONS];
    uint64_t hidden[FLY_VIEW_SAMPLES], any_hidden;
    const fly_vec3 *directions;
    fly_space axes; /* of the head, and its centre */
} fly_head_view;

void fly_head_view_create(const fly_stage *stage, int actor_index, fly_head_view *view);

/* `sum` has FLY_VIEW_BLOCKS. */
void fly_head_view_add_light(const fly_head_view *view, fly_placed_light light, fly_vec3 gain, fly_color_block *sum);

/* Weights for a region's lit side, which is from the 60th to the 85th percentile of its light. */
void fly_head_view_lit_side(const fly_head_view *view, int region, const float *light, float *weights);

fly_vec3 fly_head_view_mean(const fly_head_view *view, const float *weights, const fly_color_block *light);

#endif
