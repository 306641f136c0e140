/* Which samples one light position reaches. Far occluders are points in a small depth map; what is too near for the
 * map to resolve is each sample's own horizon. Part of kernels.c. */
#include "core/base/vec.h"
#include "core/kernels/kernels.h"
#include "core/kernels/wide.h"

typedef struct shadow_view {
    fly_vec3 right, up, forward; /* right and up are in texels */
    float nearness, middle, last;
    int size;
} shadow_view;

/* The map just holds the unit sphere, which a light at distance 1 / u sees 1 / sqrt(1 - u^2) wide. */
static shadow_view view_from_light(const fly_shadow_job *job)
{
    float reach = 1.0f / sqrtf(1.0f - job->nearness * job->nearness);
    int size = fly_mini((int)(2.0f * reach / job->texel) + 2, FLY_MAX_SHADOW_MAP);
    shadow_view view = {.forward = job->direction, .nearness = job->nearness, .size = size};
    view.middle = 0.5f * (float)size;
    view.last = (float)size - 1.0f;
    fly_tangents(job->direction, &view.right, &view.up);
    view.right = fly_scale(view.right, 0.5f * view.last / reach);
    view.up = fly_scale(view.up, 0.5f * view.last / reach);
    return view;
}

/* Heights are measured towards the light, from 0 at two radii behind the centre. */
FLY_INLINE void locate(const shadow_view *view, const float positions[3][FLY_BLOCK], int32_t *texels, float *heights)
{
    FLY_EACH_LANE (lane) {
        fly_wide3 position = fly_load_rows(positions, lane);
        fly_wide height = fly_dot_each(position, view->forward);
        fly_wide zoom = 1.0f / (1.0f - height * view->nearness);
        fly_wide column = fly_clamp(fly_dot_each(position, view->right) * zoom + view->middle, 0.0f, view->last);
        fly_wide row = fly_clamp(fly_dot_each(position, view->up) * zoom + view->middle, 0.0f, view->last);
        fly_store_ints(texels + lane, fly_truncate(row) * view->size + fly_truncate(column));
        fly_store(heights + lane, height + 2.0f);
    }
}

enum { SPLAT_RUN = 16 }; /* blocks located before any is drawn, so that the scalar loop never waits for a vector */

static void splat(const shadow_view *view, const fly_point_block *points, size_t block_count, float *map)
{
    int32_t texels[SPLAT_RUN * FLY_BLOCK];
    float heights[SPLAT_RUN * FLY_BLOCK];
    for (size_t first = 0; first < block_count; first += SPLAT_RUN) {
        size_t run = block_count - first < SPLAT_RUN ? block_count - first : SPLAT_RUN;
        for (size_t b = 0; b < run; b++) {
            locate(view, points[first + b].position, texels + b * FLY_BLOCK, heights + b * FLY_BLOCK);
        }
#pragma GCC unroll 8
        for (size_t i = 0; i < run * FLY_BLOCK; i++) {
            map[texels[i]] = fly_maxf(map[texels[i]], heights[i]);
        }
    }
}

static void cast_shadows(const fly_shadow_job *shadow_job)
{
    const fly_shadow_job job = *shadow_job;
    const shadow_view view = view_from_light(&job);
    float map[FLY_MAX_SHADOW_MAP * FLY_MAX_SHADOW_MAP];
    __builtin_memset(map, 0, (size_t)view.size * (size_t)view.size * sizeof *map);
    splat(&view, job.occluders, job.occluder_block_count, map);

    float turn = atan2f(job.direction.y, job.direction.x) * (FLY_HORIZON_SECTORS / (2.0f * FLY_PI));
    int sector = (int)floorf(turn) + FLY_HORIZON_SECTORS;
    float part = turn - floorf(turn);
    __builtin_memset(job.lit, 0, fly_visibility_size(job.probe_block_count));
    for (size_t b = 0; b < job.probe_block_count; b++) {
        const fly_probe_block *probe = &job.probes[b];
        int32_t texels[FLY_BLOCK];
        float heights[FLY_BLOCK], tops[FLY_BLOCK];
        locate(&view, probe->position, texels, heights);
        for (int i = 0; i < FLY_BLOCK; i++) {
            tops[i] = map[texels[i]];
        }
        int32_t *word = job.lit + b / FLY_BLOCKS_PER_WORD * FLY_BLOCK, bit = 1 << b % FLY_BLOCKS_PER_WORD;
        FLY_EACH_LANE (lane) {
            fly_wide3 to_light = fly_towards(job.direction, fly_load_rows(probe->position, lane), job.nearness);
            fly_wide rise = fly_dot_wide(fly_load_rows(probe->normal, lane), to_light) *
                            fly_rsqrt(fly_dot_wide(to_light, to_light));
            fly_wide horizon = fly_load(probe->horizon[sector % FLY_HORIZON_SECTORS] + lane) * (1.0f - part) +
                               fly_load(probe->horizon[(sector + 1) % FLY_HORIZON_SECTORS] + lane) * part;
            /* Past the terminator a sample with an open horizon stays "lit": it gets no light there anyway, and a
             * shadow would be interpolated back onto its bright side. */
            fly_mask clear = (rise >= horizon) | (horizon < 0.08f);
            clear &= fly_load(tops + lane) <= fly_load(heights + lane) + job.bias;
            fly_store_ints(word + lane, *(const fly_mask *)(word + lane) | (clear & bit));
        }
    }
}

static void blend_visibility(float *out, const fly_blend *blend_of_nodes, size_t block_count)
{
    const fly_blend nodes = *blend_of_nodes;
    for (size_t b = 0; b < block_count; b++) {
        size_t word = b / FLY_BLOCKS_PER_WORD * FLY_BLOCK;
        int32_t bit = 1 << b % FLY_BLOCKS_PER_WORD;
        FLY_EACH_LANE (lane) {
            fly_wide sum = fly_real(0.0f);
            for (int k = 0; k < FLY_CORNERS; k++) {
                fly_mask bits = *(const fly_mask *)((const int32_t *)nodes.rows[k] + word + lane);
                sum += (fly_wide)((fly_mask)fly_real(nodes.weights[k]) & ((bits & bit) != 0));
            }
            fly_store(out + b * FLY_BLOCK + lane, sum);
        }
    }
}
