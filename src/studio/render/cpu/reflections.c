/* Traces what glossy fragments mirror. The surround is looked up along the lobe's middle, with its blur, and so has no
 * noise. Rays only find how much of the lobe the subject hides, and what shows there instead: a tile of their hits. */
#include "studio/render/cpu/lobes.h"
#include "studio/render/cpu/sampling.h"
#include "studio/render/cpu/tile_builder.h"

enum { RAYS = FLY_PATHS_AT_ONCE, MOST_DEPTH = 4, PROBE = 2 /* the ray that is tried first */ };

#define METAL 0.12f       /* a reflectance, head-on, that few non-metals reach */
#define DARK 0.03f        /* an albedo under a non-metal's reflectance */
#define WORTH_RAYS 0.002f /* a lobe's share of its pixel */
#define WORTH_DEPTH 0.15f /* the same, within a reflection or on the inside of glass */
#define LONE_CHANGE 0.25f /* radians a pixel that a mirror direction is taken to turn by, if it has no neighbours */

/* A pixel's four rays, on a rotated grid. */
static const float offsets[RAYS][2] = {{-0.125f, -0.375f}, {0.375f, -0.125f}, {0.125f, 0.375f}, {-0.375f, 0.125f}};

typedef struct reflector {
    const fly_tile_builder *builder;
    fly_reflection *reflection;
    fly_lobe *lobes;
    const float *shares; /* each fragment's, of its pixel */
    int depth;
} reflector;

/* How a fragment's place and lobe change from pixel to pixel, across and down. */
typedef struct differentials {
    fly_vec3 origin[2], normal[2];
} differentials;

static differentials differentials_of(const reflector *job, size_t index)
{
    const fly_fragment *fragments = job->builder->tile->fragments, *fragment = &fragments[index];
    differentials found = {0};
    float counts[2] = {0};
    for (int k = 0; k < fragment->neighbour_count; k++) {
        const size_t other = fragment->neighbours[k];
        const int steps[2] = {fragments[other].pixel % FLY_TILE_SPAN - fragment->pixel % FLY_TILE_SPAN,
                              fragments[other].pixel / FLY_TILE_SPAN - fragment->pixel / FLY_TILE_SPAN};
        const int axis = steps[1] != 0;
        if (steps[1 - axis] == 0 && job->reflection->weights[other].x >= 0.0f) {
            const float sign = (float)steps[axis];
            found.origin[axis] =
                fly_along(found.origin[axis], fly_sub(fragments[other].origin, fragment->origin), sign);
            found.normal[axis] =
                fly_along(found.normal[axis], fly_sub(job->lobes[other].normal, job->lobes[index].normal), sign);
            counts[axis]++;
        }
    }
    for (int axis = 0; axis < 2; axis++) {
        found.origin[axis] = fly_scale(found.origin[axis], 1.0f / fly_maxf(counts[axis], 1.0f));
        found.normal[axis] = fly_scale(found.normal[axis], 1.0f / fly_maxf(counts[axis], 1.0f));
    }
    return found;
}

static fly_vec3 mirrored(fly_vec3 to_eye, fly_vec3 normal)
{
    return fly_sub(fly_scale(normal, 2.0f * fly_maxf(fly_dot(normal, to_eye), 0.0f)), to_eye);
}

/* The surround's blur has GGX's long tails, which would give a lamp a halo if they had to span a whole pixel. So
 * several directions share it, where they can. */
static void aim_lobe(const reflector *job, size_t index)
{
    const fly_render_tile *tile = job->builder->tile;
    const fly_reflection *reflection = job->reflection;
    const fly_lobe *lobe = &job->lobes[index];
    const differentials change = differentials_of(job, index);
    const bool is_lone = tile->fragments[index].neighbour_count == 0;
    const float turn =
        job->builder->sites[index].spread + (is_lone ? LONE_CHANGE
                                                     : 2.0f * sqrtf(fly_dot(change.normal[0], change.normal[0]) +
                                                                    fly_dot(change.normal[1], change.normal[1])));
    const float width = turn * (reflection->look_count > 1 && !is_lone ? 0.06f : 0.2f);
    const size_t block = index / FLY_BLOCK, lane = index % FLY_BLOCK;
    reflection->blurs[index] = lobe->blur + 0.2f * turn;
    for (size_t k = 0; k < reflection->look_count; k++) {
        fly_ray_block *rays = &reflection->rays[k * tile->block_count + block];
        fly_vec3 normal = lobe->normal;
        for (int axis = 0; reflection->look_count > 1 && axis < 2; axis++) {
            normal = fly_along(normal, change.normal[axis], offsets[k][axis]);
        }
        fly_rows_set(rays->origin, lane, tile->fragments[index].origin);
        fly_rows_set(rays->direction, lane,
                     mirrored(fly_rows_get(tile->samples[block].to_eye, lane), fly_unit(normal)));
        rays->blur[lane] = sqrtf(lobe->blur * lobe->blur + width * width);
    }
}

static float share_of(const reflector *job, size_t index)
{
    return job->shares[index] * fly_largest(job->lobes[index].weight);
}

/* Under an even sky, what a non-metal mirrors shows only if that is polished and dark. Ambient occlusion stands for it
 * elsewhere. */
static bool needs_rays(const reflector *job, size_t index)
{
    const fly_surround *surround = job->builder->surround;
    const fly_sample_block *block = &job->builder->tile->samples[index / FLY_BLOCK];
    const size_t lane = index % FLY_BLOCK;
    const float clearness = fly_largest(fly_rows_get(block->transmitted, lane));
    const bool is_inner = job->depth > 0 || (job->builder->sites[index].medium && clearness > 0.0f);
    const float share = share_of(job, index);
    return share >= (is_inner ? WORTH_DEPTH : WORTH_RAYS) &&
           (surround->panel_count > 0 || surround->panorama || (is_inner && job->depth == 0) ||
            fly_largest(fly_rows_get(block->specular, lane)) > METAL ||
            (job->lobes[index].roughness < 0.15f &&
             fly_largest(fly_rows_get(block->diffuse, lane)) + clearness < DARK));
}

/* Behind glass or within a reflection, one ray along the lobe's middle is enough. */
static int ray_count_of(const reflector *job, size_t index)
{
    return job->builder->tile->fragments[index].host == FLY_NO_FRAGMENT ? RAYS : 1;
}

static fly_ray ray_of(const reflector *job, size_t index, const differentials *change, int number)
{
    const fly_fragment *fragment = &job->builder->tile->fragments[index];
    const fly_lobe *lobe = &job->lobes[index];
    fly_vec3 origin = fragment->origin, normal = lobe->normal;
    if (ray_count_of(job, index) > 1) {
        for (int axis = 0; change && axis < 2; axis++) {
            origin = fly_along(origin, change->origin[axis], offsets[number][axis]);
            normal = fly_along(normal, change->normal[axis], offsets[number][axis]);
        }
        normal = fly_microfacet(fly_unit(normal), lobe->roughness, number, fragment->stratum);
    }
    /* A shift along a curved surface must not end under it. */
    const fly_vec3 face_normal = job->builder->sites[index].face_normal;
    origin = fly_along(origin, face_normal, fly_maxf(fly_dot(fly_sub(fragment->origin, origin), face_normal), 0.0f));
    return (fly_ray){origin,
                     fly_clear_of(mirrored(fly_scale(job->builder->sites[index].sight, -1.0f), normal), face_normal),
                     INFINITY};
}

/* One ray from each fragment that needs any. Sets `is_hidden` where it hits. */
static void probe(const reflector *job, bool *is_hidden)
{
    const size_t count = job->builder->tile->count;
    for (size_t next = 0; next < count;) {
        fly_ray rays[FLY_BLOCK];
        fly_intersection found[FLY_BLOCK];
        size_t owners[FLY_BLOCK], taken = 0;
        for (; next < count && taken < FLY_BLOCK; next++) {
            if (needs_rays(job, next)) {
                job->reflection->open[next] = 1.0f;
                is_hidden[next] = ray_count_of(job, next) == 1;
                if (!is_hidden[next]) {
                    rays[taken] = ray_of(job, next, NULL, PROBE);
                    owners[taken++] = next;
                }
            }
        }
        fly_tracer_intersect_indirect(job->builder->tracer, rays, taken, found);
        for (size_t k = 0; k < taken; k++) {
            is_hidden[owners[k]] = found[k].distance < INFINITY;
        }
    }
}

static bool may_be_hidden(const fly_fragment *fragment, bool is_so, const bool *is_hidden)
{
    for (int k = 0; k < fragment->neighbour_count; k++) {
        is_so |= is_hidden[fragment->neighbours[k]];
    }
    return is_so || fragment->neighbour_count < 2;
}

static void follow_lobe(const reflector *job, fly_tile_builder *hits, size_t index)
{
    const fly_fragment_site *site = &job->builder->sites[index];
    const differentials change = differentials_of(job, index);
    const int count = ray_count_of(job, index);
    const float blur = job->reflection->blurs[index];
    const bool is_faint = share_of(job, index) < WORTH_DEPTH;
    fly_ray rays[RAYS];
    fly_intersection found[RAYS];
    fly_ray_path paths[RAYS];
    for (int k = 0; k < count; k++) {
        rays[k] = ray_of(job, index, &change, k);
    }
    fly_tracer_intersect_indirect(hits->tracer, rays, (size_t)count, found);
    size_t hit_count = 0;
    for (int k = 0; k < count; k++) {
        if (found[k].distance < INFINITY) {
            found[hit_count] = found[k];
            paths[hit_count++] = (fly_ray_path){rays[k],
                                                fly_splat(1.0f / (float)count),
                                                site->footprint,
                                                site->spread + blur,
                                                blur,
                                                site->medium,
                                                (uint16_t)index,
                                                FLY_NO_FRAGMENT,
                                                .is_faint = is_faint,
                                                .number = -1,
                                                .travelled = 1.0f};
        }
    }
    job->reflection->open[index] = 1.0f - (float)hit_count / (float)count;
    fly_tile_builder_add_paths(hits, job->builder->tile->fragments[index].pixel, found, paths, hit_count);
}

static void reflect(const fly_tile_builder *builder, const float *shares, int depth, bool casts_rays);

static void trace_hits(const reflector *job)
{
    const fly_tile_builder *builder = job->builder;
    const fly_render_tile *tile = builder->tile;
    g_autofree bool *is_hidden = g_new0(bool, tile->count);
    probe(job, is_hidden);
    fly_render_tile found = {.left = tile->left, .top = tile->top, .matte = true, .is_reflected = true};
    fly_tile_builder hits = {&found,        builder->tracer,   builder->scene, builder->lens,
                             builder->tone, builder->surround, .merges = true};
    for (size_t pixel = 0, i = 0; pixel < FLY_TILE_PIXELS; pixel++) {
        for (; i < tile->count && tile->fragments[i].pixel == pixel; i++) {
            if (job->reflection->open[i] >= 0.0f && may_be_hidden(&tile->fragments[i], is_hidden[i], is_hidden) &&
                found.count + (size_t)2 * RAYS < (pixel + 1) * FLY_FRAGMENTS_PER_PIXEL) {
                follow_lobe(job, &hits, i);
            }
        }
        hits.starts[pixel + 1] = (uint16_t)found.count;
    }
    if (found.count + found.escape_count > 0) {
        fly_tile_builder_complete(&hits);
        g_autofree float *shares = g_new(float, found.count);
        for (size_t i = 0; i < found.count; i++) {
            const uint16_t host = found.fragments[i].host;
            shares[i] = job->shares[host] * fly_largest(fly_mul(job->lobes[host].weight, found.fragments[i].weight));
        }
        reflect(&hits, shares, job->depth + 1, job->depth + 1 < MOST_DEPTH);
        job->reflection->hits = g_memdup2(&found, sizeof found);
    }
    g_free(hits.sites);
}

static bool has_any(const fly_render_tile *tile, fly_lobe_kind kind, fly_lobe *lobes)
{
    bool is_so = false;
    for (size_t i = 0; i < tile->count; i++) {
        lobes[i] = fly_lobe_of(&tile->samples[i / FLY_BLOCK], i % FLY_BLOCK, kind);
        is_so |= fly_largest(lobes[i].weight) > 0.0f;
    }
    return is_so;
}

static void aim_at_surround(const reflector *job)
{
    const fly_render_tile *tile = job->builder->tile;
    fly_reflection *reflection = job->reflection;
    reflection->weights = g_new(fly_vec3, tile->count);
    reflection->open = g_new0(float, tile->count);
    reflection->filter_passes = g_new(uint8_t, tile->count);
    reflection->blurs = g_new0(float, tile->count);
    const fly_surround *surround = job->builder->surround;
    reflection->look_count = !tile->is_reflected && (surround->panel_count > 0 || surround->panorama) ? RAYS : 1;
    reflection->rays = g_new0(fly_ray_block, reflection->look_count * tile->block_count);
    for (size_t i = 0; i < tile->count; i++) {
        const fly_lobe *lobe = &job->lobes[i];
        reflection->weights[i] = fly_largest(lobe->weight) > 0.0f ? lobe->weight : fly_splat(-1.0f);
        reflection->open[i] = -1.0f;
        reflection->filter_passes[i] = MAX(fly_filter_passes(lobe->roughness), ray_count_of(job, i) == 1);
    }
    for (size_t i = 0; i < tile->count; i++) {
        if (reflection->weights[i].x >= 0.0f) {
            aim_lobe(job, i);
        }
    }
}

static void reflect(const fly_tile_builder *builder, const float *shares, int depth, bool casts_rays)
{
    fly_render_tile *tile = builder->tile;
    g_autofree fly_lobe *lobes = tile->matte ? NULL : g_new(fly_lobe, tile->count);
    for (fly_lobe_kind kind = FLY_BASE_LOBE; lobes && kind < FLY_LOBE_COUNT; kind++) {
        const reflector job = {builder, &tile->reflections[kind], lobes, shares, depth};
        if (has_any(tile, kind, lobes)) {
            aim_at_surround(&job);
            if (casts_rays) {
                trace_hits(&job);
            }
        }
    }
}

void fly_tile_builder_reflect(const fly_tile_builder *builder, bool casts_rays)
{
    const fly_render_tile *tile = builder->tile;
    g_autofree float *shares = g_new(float, tile->count);
    for (size_t i = 0; i < tile->count; i++) {
        const fly_fragment *fragment = &tile->fragments[i];
        shares[i] = fragment->host == FLY_NO_FRAGMENT ? fly_maxf(fly_largest(fragment->weight), 0.5f)
                                                      : fly_largest(fragment->weight);
    }
    reflect(builder, shares, 0, casts_rays);
}
