/* Traces what glossy fragments mirror. The surround is looked up along the lobe's middle, with its blur, and so has no
 * noise. Rays only find how much of the lobe the subject hides, and what shows there instead: a tile of their hits. */
#include "studio/render/cpu/reflection_rays.h"
#include "studio/render/cpu/sampling.h"

enum { RAYS = FLY_PIXEL_RAYS, MOST_DEPTH = 4 };

#define METAL 0.12f       /* a reflectance, head-on, that few non-metals reach */
#define DARK 0.03f        /* an albedo under a non-metal's reflectance */
#define WORTH_RAYS 0.002f /* a lobe's share of its pixel */
#define WORTH_SLOPE 0.01f /* the same, for finding how it turns from pixel to pixel */
#define BLUNT 0.15f       /* radians of blur, beside which that turn is nothing */
#define LONE_CHANGE 0.25f /* radians a pixel that a mirror direction is taken to turn by, if it has no neighbours */

/* The surround's blur has GGX's long tails, which would give a lamp a halo if they had to span a whole pixel. So
 * several directions share it, where they can. */
static void aim_lobe(const fly_reflector *job, size_t index)
{
    const fly_render_tile *tile = job->builder->tile;
    const fly_reflection *reflection = job->reflection;
    const fly_lobe *lobe = &job->lobes[index];
    const bool is_plain =
        lobe->blur + job->builder->sites[index].spread > BLUNT || fly_lobe_share(job, index) < WORTH_SLOPE;
    const fly_differentials change = is_plain ? (fly_differentials){0} : fly_differentials_of(job, index);
    const bool is_lone = change.is_lone;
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
            normal = fly_along(normal, change.normal[axis], fly_lobe_offsets[k][axis]);
        }
        fly_rows_set(rays->origin, lane, tile->fragments[index].origin);
        fly_rows_set(rays->direction, lane,
                     fly_mirrored(fly_rows_get(tile->samples[block].to_eye, lane), fly_unit(normal)));
        rays->blur[lane] = sqrtf(lobe->blur * lobe->blur + width * width);
    }
}

/* Under an even sky, what a non-metal mirrors shows only if that is polished and dark. Ambient occlusion stands for it
 * elsewhere. */
static bool needs_rays(const fly_reflector *job, size_t index)
{
    const fly_surround *surround = job->builder->surround;
    const fly_sample_block *block = &job->builder->tile->samples[index / FLY_BLOCK];
    const size_t lane = index % FLY_BLOCK;
    const float clearness = fly_largest(fly_rows_get(block->transmitted, lane));
    const bool is_inner = job->depth > 0 || (job->builder->sites[index].medium && clearness > 0.0f);
    const float share = fly_lobe_share(job, index);
    return share >= (is_inner ? FLY_WORTH_DEPTH : WORTH_RAYS) &&
           (surround->panel_count > 0 || surround->panorama || (is_inner && job->depth == 0) ||
            fly_largest(fly_rows_get(block->specular, lane)) > METAL ||
            (job->lobes[index].roughness < 0.15f &&
             fly_largest(fly_rows_get(block->diffuse, lane)) + clearness < DARK));
}

static void reflect(const fly_tile_builder *builder, const float *shares, int depth, bool casts_rays);

static void trace_hits(const fly_reflector *job)
{
    const fly_tile_builder *builder = job->builder;
    const fly_render_tile *tile = builder->tile;
    g_autofree uint16_t *chosen = g_new(uint16_t, tile->count);
    size_t wanted = 0;
    for (size_t i = 0; i < tile->count; i++) {
        if (needs_rays(job, i)) {
            job->reflection->open[i] = FLY_ANCHORS_RAYS;
            chosen[wanted++] = (uint16_t)i;
        }
    }
    if (wanted == 0) {
        return;
    }
    fly_render_tile found = {.left = tile->left, .top = tile->top, .is_reflected = true};
    fly_tile_builder hits = {&found,        builder->tracer,   builder->scene, builder->lens,
                             builder->tone, builder->surround, .merges = true};
    fly_tile_builder_begin(&hits);
    fly_reflector_trace(job, &hits, chosen, wanted);
    if (found.count + found.escape_count > 0) {
        fly_tile_builder_complete(&hits);
        g_autofree float *shares = g_new(float, found.count);
        for (size_t i = 0; i < found.count; i++) {
            const size_t host = found.fragments[i].host,
                         index = host < tile->count ? host : tile->anchors.sources[host - tile->count];
            shares[i] = job->shares[index] * fly_largest(fly_mul(job->lobes[index].weight, found.fragments[i].weight));
        }
        reflect(&hits, shares, job->depth + 1, job->depth + 1 < MOST_DEPTH);
        job->reflection->hits = g_memdup2(&found, sizeof found);
    } else {
        fly_render_tile_clear(&found);
    }
    g_free(hits.sites);
}

static bool has_any(const fly_tile_builder *builder, fly_lobe_kind kind, fly_lobe *lobes)
{
    const fly_render_tile *tile = builder->tile;
    bool is_so = false;
    for (size_t i = 0; i < tile->count; i++) {
        lobes[i] = fly_lobe_of(&tile->samples[i / FLY_BLOCK], i % FLY_BLOCK, kind);
        lobes[i].weight = fly_scale(lobes[i].weight, 1.0f - builder->sites[i].coating);
        is_so |= fly_largest(lobes[i].weight) > 0.0f;
    }
    return is_so;
}

static void aim_at_surround(const fly_reflector *job)
{
    const fly_render_tile *tile = job->builder->tile;
    fly_reflection *reflection = job->reflection;
    reflection->weights = g_new(fly_vec3, tile->count);
    reflection->open = g_new(float, tile->count + tile->anchors.count + 1);
    for (size_t i = 0; i <= tile->count + tile->anchors.count; i++) {
        reflection->open[i] = FLY_NO_RAYS;
    }
    reflection->filter_passes = g_new(uint8_t, tile->count);
    reflection->blurs = g_new0(float, tile->count);
    bool has_sharp = false;
    for (size_t i = 0; i < tile->count; i++) {
        const fly_lobe *lobe = &job->lobes[i];
        reflection->weights[i] = fly_largest(lobe->weight) > 0.0f ? lobe->weight : fly_splat(-1.0f);
        reflection->filter_passes[i] =
            MAX(fly_filter_passes(lobe->roughness), tile->fragments[i].host != FLY_NO_FRAGMENT);
        has_sharp |= lobe->blur < BLUNT && fly_lobe_share(job, i) >= WORTH_SLOPE;
    }
    const fly_surround *surround = job->builder->surround;
    reflection->look_count =
        has_sharp && !tile->is_reflected && (surround->panel_count > 0 || surround->panorama) ? RAYS : 1;
    reflection->rays = g_new0(fly_ray_block, reflection->look_count * tile->block_count);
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
        const fly_reflector job = {builder, &tile->reflections[kind], lobes, shares, depth};
        if (builder->has_lobes[kind] && has_any(builder, kind, lobes)) {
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
