/* Which samples one light position reaches, from two witnesses. The camera's depth picture is fine, but knows nothing
 * of what lies behind what it sees. A small depth map of voxels, drawn from the light, is whole but coarse. So a ray is
 * first followed through the picture; the map decides only where the ray passes out of sight, or beyond the march.
 * Part of kernel_table.c. */
#include "core/base/vec.h"
#include "core/shading/kernels.h"
#include "core/shading/wide.h"

typedef struct shadow_view {
    fly_vec3 right, up, forward; /* right and up are in texels */
    float nearness, middle, last;
    int size;
} shadow_view;

static shadow_view view_from_light(const fly_shadow_job *job)
{
    float reach = fly_shadow_reach(job->nearness);
    float texel = FLY_VOXEL_SIZE * (1.0f + 0.5f * job->nearness); /* a near light spreads the nearest points out */
    int size = fly_mini((int)(2.0f * reach / texel) + 2, FLY_MAX_SHADOW_MAP);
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
        fly_store_ints(texels + lane, fly_pixel_index(column, row, view->size));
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

/* In radii. */
static const float march_steps[] = {0.010f, 0.022f, 0.038f, 0.06f, 0.09f, 0.125f, 0.17f, 0.225f};

#define MARCH_REACH 0.26f
#define THICKNESS 0.09f /* of a visible surface, unless the map says more */

/* The least distance by which the ray lay behind a visible surface at any step; infinite if it never did. */
FLY_INLINE fly_wide march(const fly_shadow_job *job, const fly_projection *view, const fly_probe_block *probe, int lane)
{
    fly_wide3 start = fly_load_rows(probe->in_view, lane), along = fly_towards(job->direction, start, job->nearness);
    fly_wide per_length = fly_rsqrt(fly_dot_wide(along, along)), shallowest = fly_real(INFINITY);
    fly_wide x = (start.x - view->eye.x) * view->scale[0], per_x = along.x * per_length * view->scale[0];
    fly_wide y = (start.y - view->eye.y) * view->scale[1], per_y = along.y * per_length * view->scale[1];
    fly_wide depth = view->eye.z - start.z, per_depth = -along.z * per_length;
    float slant = view->orthographic ? 0.0f : 1.0f;
    fly_wide w = depth * slant + (1.0f - slant), per_w = per_depth * slant;
    int32_t pixels[FLY_COUNT(march_steps)][FLY_LANES];
    for (size_t i = 0; i < FLY_COUNT(march_steps); i++) {
        fly_wide zoom = 1.0f / (w + per_w * march_steps[i]);
        fly_wide column =
            fly_clamp((x + per_x * march_steps[i]) * zoom + (view->offset[0] + 0.5f), 0.0f, (float)view->width - 1.0f);
        fly_wide row =
            fly_clamp((y + per_y * march_steps[i]) * zoom + (view->offset[1] + 0.5f), 0.0f, (float)view->height - 1.0f);
        fly_store_ints(pixels[i], fly_pixel_index(column, row, view->width));
    }
    for (size_t i = 0; i < FLY_COUNT(march_steps); i++) {
        fly_wide behind = depth + per_depth * march_steps[i] - fly_gather(job->depths, pixels[i]);
        /* All ones is a NaN, which a minimum passes over. */
        shallowest = fly_min((fly_wide)((fly_mask)behind | (behind <= 0.0f)), shallowest);
    }
    return shallowest;
}

static void cast_shadows(const fly_shadow_job *shadow_job)
{
    const fly_shadow_job job = *shadow_job;
    const fly_projection view = *job.view;
    const shadow_view from_light = view_from_light(&job);
    float map[FLY_MAX_SHADOW_MAP * FLY_MAX_SHADOW_MAP];
    __builtin_memset(map, 0, (size_t)from_light.size * (size_t)from_light.size * sizeof *map);
    for (int row = 0, size = from_light.size; job.walled && row < size; row++) {
        uint64_t squares = job.walled >> row * FLY_WALL_SIDE / size * FLY_WALL_SIDE;
        for (int column = 0; column < size; column++) {
            map[row * size + column] = squares >> column * FLY_WALL_SIDE / size & 1 ? INFINITY : 0.0f;
        }
    }
    splat(&from_light, job.occluders, job.occluder_block_count, map);

    __builtin_memset(job.lit, 0, fly_visibility_size(job.probe_block_count));
    for (size_t b = 0; b < job.probe_block_count; b++) {
        int32_t texels[FLY_BLOCK];
        float heights[FLY_BLOCK];
        locate(&from_light, job.probes[b].in_voxels, texels, heights);
        int32_t *word = job.lit + b / FLY_BLOCKS_PER_WORD * FLY_BLOCK, bit = 1 << b % FLY_BLOCKS_PER_WORD;
        FLY_EACH_LANE (lane) {
            fly_wide behind = march(&job, &view, &job.probes[b], lane);
            fly_wide below = fly_gather(map, texels + lane) - fly_load(heights + lane);
            fly_mask blocked =
                (behind < THICKNESS) | ((behind < INFINITY) & (below > 0.5f * FLY_VOXEL_SIZE)) | (below > MARCH_REACH);
            fly_store_ints(word + lane, *(const fly_mask *)(word + lane) | (~blocked & bit));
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
