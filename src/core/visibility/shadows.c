/* The two sources of visibility, the host's rays and the solver's own casts, and the ambient occlusion that follows
 * from either. */
#include "core/visibility/shadows.h"
#include "core/shading/rows.h"
#include "core/surface/scan.h"
#include "core/surface/space.h"

#include <assert.h>

#define GREATEST_NEARNESS 0.8f    /* a shadow map cannot be drawn from within the subject's sphere */
#define NEARNESS_PAST_CACHE 0.84f /* of a light so close to the subject that its shadows change quickly */

enum { RAY_BATCH = 256 };

/* One ray to the light's centre. Samples that face away get no light in any case, so they get no ray. */
static void trace(const fly_response *response, const fly_placed_light *light, float reach, float *visibility)
{
    assert(response->rays.test);
    const fly_surface *surface = response->surface;
    bool is_distant = light->type == FLY_LIGHT_DIRECTIONAL;
    fly_vec3 source = is_distant ? fly_space_turn_out(&surface->space, light->position)
                                 : fly_space_to_world(&surface->space, light->position);
    size_t count = surface->block_count * FLY_BLOCK;
    for (size_t next = 0; next < count;) {
        fly_ray rays[RAY_BATCH];
        size_t owners[RAY_BATCH] = {0}, ray_count = 0;
        bool blocked[RAY_BATCH];
        for (; next < count && ray_count < RAY_BATCH; next++) {
            const fly_sample_block *block = &surface->samples[next / FLY_BLOCK];
            fly_vec3 to_light =
                fly_along(light->position, fly_rows_get(block->position, next % FLY_BLOCK), is_distant ? 0.0f : -1.0f);
            visibility[next] = 0.0f;
            owners[ray_count] = next;
            rays[ray_count] = fly_ray_towards(surface->ray_origins[next], source, is_distant);
            rays[ray_count].reach = fly_minf(rays[ray_count].reach, reach * surface->space.radius);
            ray_count += fly_dot(to_light, fly_rows_get(block->normal, next % FLY_BLOCK)) > 0.0f;
        }
        response->rays.test(response->rays.user, rays, ray_count, blocked);
        for (size_t i = 0; i < ray_count; i++) {
            visibility[owners[i]] = blocked[i] ? 0.0f : 1.0f;
        }
    }
}

/* Which squares of the shadow map the scenery hides from a light. Each has one ray, from where its line leaves the
 * subject's sphere. It stops short of the light, which may sit in a fixture. */
static uint64_t find_walls(const fly_surroundings *around, fly_vec3 direction, float nearness, float reach)
{
    fly_vec3 right, up;
    fly_tangents(direction, &right, &up);
    float step = 2.0f * fly_shadow_reach(fly_minf(nearness, GREATEST_NEARNESS)) / FLY_WALL_SIDE;
    uint64_t walled = 0;
    for (int i = 0; i < FLY_WALL_SIDE * FLY_WALL_SIDE; i++) {
        int column = i % FLY_WALL_SIDE, row = i / FLY_WALL_SIDE;
        fly_vec3 start = fly_along(fly_scale(right, step * ((float)column + 0.5f - 0.5f * FLY_WALL_SIDE)), up,
                                   step * ((float)row + 0.5f - 0.5f * FLY_WALL_SIDE));
        fly_ray ray =
            fly_ray_towards(start, fly_scale(direction, nearness > 0.0f ? 1.0f / nearness : 1.0f), nearness == 0.0f);
        float middle = -fly_dot(start, ray.direction), inside = middle * middle - fly_dot(start, start) + 1.0f;
        float skipped = middle + sqrtf(fly_maxf(inside, 0.0f)) + 0.1f;
        ray = (fly_ray){fly_along(start, ray.direction, skipped), ray.direction,
                        fly_minf(0.9f * ray.reach, reach) - skipped};
        walled |= (uint64_t)(inside > -0.3f && fly_surroundings_block(around, ray)) << i;
    }
    return walled;
}

static void cast(const fly_response *response, fly_vec3 direction, float nearness, float reach, int32_t *lit)
{
    const fly_surface *surface = response->surface;
    fly_shadow_job job = {
        .occluders = surface->occluders,
        .occluder_block_count = surface->occluder_block_count,
        .view = &surface->view,
        .depths = surface->depths,
        .probes = surface->probes,
        .probe_block_count = surface->block_count,
        .direction = direction,
        .nearness = fly_minf(nearness, GREATEST_NEARNESS),
        .walled = surface->surroundings ? find_walls(surface->surroundings, direction, nearness, reach) : 0,
        .lit = lit,
    };
    response->kernels->cast_shadows(&job);
}

static float nearness_of(const fly_placed_light *light)
{
    return light->type == FLY_LIGHT_DIRECTIONAL ? 0.0f : 1.0f / fly_maxf(fly_length(light->position), 1e-6f);
}

static void find_afresh(const fly_response *response, const fly_placed_light *light, float reach, int worker,
                        float *visibility)
{
    if (response->rays.test) {
        trace(response, light, reach, visibility);
        return;
    }
    int32_t *lit = response->worker_shading[worker].lit;
    cast(response, fly_unit(light->position), nearness_of(light), reach, lit);
    fly_blend alone = fly_blend_of(lit, 1.0f);
    response->kernels->blend_visibility(visibility, &alone, response->surface->block_count);
}

static void cast_from_node(void *user, fly_vec3 direction, float nearness, void *record, int worker)
{
    (void)worker;
    cast(user, direction, nearness, INFINITY, record);
}

static void trace_from_node(void *user, fly_vec3 direction, float nearness, void *record, int worker)
{
    const fly_response *response = user;
    fly_placed_light light = {.type = nearness > 0.0f ? FLY_LIGHT_POINT : FLY_LIGHT_DIRECTIONAL};
    light.position = fly_scale(direction, nearness > 0.0f ? 1.0f / nearness : 1.0f);
    float *visibility = response->worker_shading[worker].visibility;
    int32_t *words = memset(record, 0, response->shadows.record_size);
    trace(response, &light, INFINITY, visibility);
    for (size_t i = 0; i < response->surface->block_count * FLY_BLOCK; i++) {
        size_t block = i / FLY_BLOCK;
        words[block / FLY_BLOCKS_PER_WORD * FLY_BLOCK + i % FLY_BLOCK] |= (visibility[i] > 0.0f)
                                                                          << block % FLY_BLOCKS_PER_WORD;
    }
}

bool fly_shadows_prepare(fly_response *response, fly_arena *arena)
{
    const fly_surface *surface = response->surface;
    response->shadows = (fly_cache){
        .shell_count = 3,
        .nearness = {0.0f, 0.23f, 0.5f},
        .record_size = fly_visibility_size(surface->block_count),
        .fill = cast_from_node,
        .user = response,
    };
    if (surface->kind != FLY_SUBJECT_WHOLE) {
        /* Among other geometry a light's distance matters more, and in a room it must not pass the walls. */
        const float nearness[] = {surface->kind == FLY_SUBJECT_ROOM ? 1.0f / FLY_ROOM_RADII : 0.0f, 0.16f, 0.22f, 0.33f,
                                  0.6f};
        memcpy(response->shadows.nearness, nearness, sizeof nearness);
        response->shadows.shell_count = FLY_COUNT(nearness);
        response->shadows.fill = surface->occluders ? cast_from_node : trace_from_node;
    }
    response->sky = fly_arena_reserve(arena, FLY_SKY_DIRECTIONS * surface->block_count * FLY_BLOCK, sizeof(float));
    return response->sky && fly_cache_prepare(&response->shadows, arena);
}

void fly_shadows_expect(fly_response *response, float nearest, float farthest)
{
    if (response->surface->kind == FLY_SUBJECT_WHOLE) {
        response->shadows.nearness[1] = fly_minf(response->shadows.nearness[1], 0.5f / nearest + 0.5f / farthest);
    } else if (response->surface->kind == FLY_SUBJECT_PART) {
        int gaps = farthest > 2.0f * nearest ? 3 : 1;
        response->shadows.shell_count = gaps + 2;
        for (int i = 0; i <= gaps; i++) {
            response->shadows.nearness[1 + i] = powf(farthest / nearest, (float)i / (float)gaps) / farthest;
        }
    }
}

void fly_shadows_find(fly_response *response, const fly_placed_light *light, int worker, float *visibility)
{
    float nearness = nearness_of(light);
    if (response->is_exact || nearness > NEARNESS_PAST_CACHE) {
        find_afresh(response, light, INFINITY, worker, visibility);
        return;
    }
    if (response->surface->kind == FLY_SUBJECT_WHOLE) {
        /* From outside, distance changes shadows too little to be worth twice the nodes. */
        const float *shells = response->shadows.nearness;
        nearness = shells[(nearness > 0.4f * shells[1]) + (nearness > 0.38f)];
    }
    fly_blend nodes = fly_cache_look_up(&response->shadows, light->position, nearness, false, worker);
    response->kernels->blend_visibility(visibility, &nodes, response->surface->block_count);
}

fly_vec3 fly_sky_direction(int index)
{
    return fly_lattice_snap(fly_spiral_point(index, FLY_SKY_DIRECTIONS));
}

static void look_at_sky(void *context, int item, int worker)
{
    fly_response *response = context;
    fly_placed_light light = {.type = FLY_LIGHT_DIRECTIONAL, .position = fly_sky_direction(item)};
    float *visibility = response->sky + (size_t)item * response->surface->block_count * FLY_BLOCK;
    if (response->reach > 0.0f) {
        find_afresh(response, &light, response->reach, worker, visibility);
    } else {
        fly_shadows_find(response, &light, worker, visibility);
    }
}

/* Openness is the cosine-weighted share of the sky's directions that a sample sees. */
void fly_response_use(fly_response *response, bool is_exact, float reach)
{
    response->is_exact = is_exact;
    response->reach = reach;
    if (reach > 0.0f && reach <= FLY_NO_REACH) {
        for (size_t i = 0; i < response->surface->block_count * FLY_BLOCK; i++) {
            response->surface->samples[i / FLY_BLOCK].openness[i % FLY_BLOCK] = 1.0f;
        }
        return;
    }
    fly_workers_run(response->workers, look_at_sky, response, FLY_SKY_DIRECTIONS);
    fly_vec3 directions[FLY_SKY_DIRECTIONS];
    for (int d = 0; d < FLY_SKY_DIRECTIONS; d++) {
        directions[d] = fly_sky_direction(d);
    }
    if (response->rays.test) {
        fly_mirrors_trace(&response->mirrors, response->surface, response->rays);
    } else {
        fly_mirrors_occlude(&response->mirrors, response->surface, response->sky, directions, FLY_SKY_DIRECTIONS);
    }
    size_t block_count = response->surface->block_count;
    for (size_t b = 0; b < block_count; b++) {
        fly_sample_block *block = &response->surface->samples[b];
        float seen[FLY_BLOCK] = {0}, all[FLY_BLOCK] = {0};
        for (size_t d = 0; d < FLY_SKY_DIRECTIONS; d++) {
            const float *visibility = response->sky + (d * block_count + b) * FLY_BLOCK;
#pragma GCC unroll 1
            for (size_t lane = 0; lane < FLY_BLOCK; lane++) {
                float cosine = fly_dot(fly_rows_get(block->normal, lane), directions[d]);
                cosine += fabsf(cosine);
                seen[lane] += cosine * visibility[lane];
                all[lane] += cosine;
            }
        }
        for (size_t lane = 0; lane < FLY_BLOCK; lane++) {
            block->openness[lane] = seen[lane] / all[lane];
        }
    }
}
