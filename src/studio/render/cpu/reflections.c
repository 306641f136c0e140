/* Traces what glossy fragments mirror. The surround is looked up along the lobe's middle, with its blur, and so has no
 * noise. Rays only find how much of the lobe the subject hides, and what shows there instead: a tile of their hits. */
#include "studio/render/cpu/lobes.h"
#include "studio/render/cpu/path_contrast.h"
#include "studio/render/cpu/sampling.h"
#include "studio/render/cpu/tile_builder.h"

enum { RAYS = FLY_PIXEL_RAYS, MOST_DEPTH = 4 };

#define METAL 0.12f         /* a reflectance, head-on, that few non-metals reach */
#define DARK 0.03f          /* an albedo under a non-metal's reflectance */
#define WORTH_RAYS 0.002f   /* a lobe's share of its pixel */
#define WORTH_DEPTH 0.15f   /* the same, within a reflection or on the inside of glass */
#define WORTH_DETAIL 0.025f /* the same, for what anchors would blur */
#define WORTH_SLOPE 0.01f   /* the same, for finding how it turns from pixel to pixel */
#define MIRROR 0.3f         /* the same, for a polished lobe to get a ray in every pixel */
#define BLUNT 0.15f         /* radians of blur, beside which that turn is nothing */
#define SOFT_PIXELS 10.0f   /* a faint reflection that is blurred this wide can be interpolated */
#define LONE_CHANGE 0.25f   /* radians a pixel that a mirror direction is taken to turn by, if it has no neighbours */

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
    bool is_lone;
} differentials;

static float share_of(const reflector *job, size_t index)
{
    return job->shares[index] * fly_largest(job->lobes[index].weight);
}

static differentials differentials_of(const reflector *job, size_t index)
{
    const fly_fragment_grid grid = fly_render_tile_grid(job->builder->tile);
    const fly_fragment *fragment = &grid.fragments[index];
    differentials found = {.is_lone = true};
    for (int axis = 0; axis < 2; axis++) {
        const int place = axis ? fragment->pixel / FLY_TILE_SPAN : fragment->pixel % FLY_TILE_SPAN;
        for (int step = place + 1 < FLY_TILE_SPAN ? 1 : -1; step >= -1 && place + step >= 0; step -= 2) {
            const uint16_t other =
                fly_grid_match(grid, fragment->pixel + step * (axis ? FLY_TILE_SPAN : 1), fragment, fragment->per_gap);
            if (other != FLY_NO_FRAGMENT && job->reflection->weights[other].x >= 0.0f) {
                found.origin[axis] = fly_scale(fly_sub(grid.fragments[other].origin, fragment->origin), (float)step);
                found.normal[axis] =
                    fly_scale(fly_sub(job->lobes[other].normal, job->lobes[index].normal), (float)step);
                found.is_lone = false;
                break;
            }
        }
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
    const bool is_plain = lobe->blur + job->builder->sites[index].spread > BLUNT || share_of(job, index) < WORTH_SLOPE;
    const differentials change = is_plain ? (differentials){0} : differentials_of(job, index);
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
            normal = fly_along(normal, change.normal[axis], offsets[k][axis]);
        }
        fly_rows_set(rays->origin, lane, tile->fragments[index].origin);
        fly_rows_set(rays->direction, lane,
                     mirrored(fly_rows_get(tile->samples[block].to_eye, lane), fly_unit(normal)));
        rays->blur[lane] = sqrtf(lobe->blur * lobe->blur + width * width);
    }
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

/* The ray of a fragment's lobe with this number in its stratum. `change` shifts it within the pixel, unless NULL. */
static fly_ray ray_of(const reflector *job, size_t index, const differentials *change, int number, int stratum)
{
    const fly_fragment *fragment = &job->builder->tile->fragments[index];
    const fly_lobe *lobe = &job->lobes[index];
    const fly_vec3 face_normal = job->builder->sites[index].face_normal;
    fly_vec3 origin = fragment->origin, normal = lobe->normal;
    if (change) {
        for (int axis = 0; axis < 2; axis++) {
            origin = fly_along(origin, change->origin[axis], offsets[number][axis]);
            normal = fly_along(normal, change->normal[axis], offsets[number][axis]);
        }
        normal = fly_unit(normal);
        /* A shift along a curved surface must not end under it. */
        origin =
            fly_along(origin, face_normal, fly_maxf(fly_dot(fly_sub(fragment->origin, origin), face_normal), 0.0f));
    }
    normal = job->depth > 0 ? normal : fly_microfacet(normal, lobe->roughness, number, stratum);
    return (fly_ray){origin,
                     fly_clear_of(mirrored(fly_scale(job->builder->sites[index].sight, -1.0f), normal), face_normal),
                     INFINITY};
}

/* Rays of lobes, with what they hit first. Each host's are in a row. */
typedef struct bundle {
    size_t count;
    fly_ray_path *paths;
    fly_intersection *hits;
} bundle;

static bundle bundle_for(size_t most)
{
    return (bundle){0, g_new(fly_ray_path, most), g_new(fly_intersection, most)};
}

static void bundle_clear(bundle *rays)
{
    g_free(rays->paths);
    g_free(rays->hits);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(bundle, bundle_clear)

static void add_ray(const reflector *job, bundle *rays, size_t index, size_t host, fly_ray ray, float weight)
{
    const fly_fragment_site *site = &job->builder->sites[index];
    const float blur = job->reflection->blurs[index];
    rays->paths[rays->count++] = (fly_ray_path){ray,
                                                fly_splat(weight),
                                                site->footprint,
                                                site->spread + blur,
                                                blur,
                                                site->medium,
                                                (uint16_t)host,
                                                FLY_NO_FRAGMENT,
                                                .is_faint = share_of(job, index) < WORTH_DEPTH,
                                                .number = -1,
                                                .travelled = 1.0f,
                                                .pixel = job->builder->tile->fragments[index].pixel,
                                                .first_weight = weight};
}

static void trace_bundle(const reflector *job, const bundle *rays)
{
    g_autofree fly_ray *plain = g_new(fly_ray, rays->count);
    for (size_t i = 0; i < rays->count; i++) {
        plain[i] = rays->paths[i].ray;
    }
    fly_tracer_intersect_indirect(job->builder->tracer, plain, rays->count, rays->hits);
}

/* The surround along a ray that hits nothing is the lobe's own, so such a ray only counts as open. */
static void follow_bundle(const reflector *job, fly_tile_builder *hits, const bundle *rays)
{
    for (size_t i = 0; i < rays->count; i++) {
        fly_ray_path *path = &rays->paths[i];
        if (rays->hits[i].distance == INFINITY) {
            job->reflection->open[path->host] += path->weight.x;
            path->weight = fly_splat(0.0f);
        }
    }
    fly_tile_builder_follow(hits, rays->hits, rays->paths, rays->count);
}

static void end_bundle(fly_tile_builder *hits, const bundle *rays)
{
    for (size_t i = 0; i < rays->count; i++) {
        fly_tile_builder_end_paths(hits, &rays->paths[i], 1, -1.0f);
    }
}

/* Whether what a lobe mirrors at this distance is too sharp, and shows too much, to be left to anchors. */
static bool is_detailed(const reflector *job, size_t index, float distance)
{
    const float blur = job->lobes[index].blur, turn = 5.0f * (job->reflection->blurs[index] - blur);
    const float share = share_of(job, index), pixel = job->builder->sites[index].footprint + turn * distance;
    return distance < INFINITY && share >= WORTH_DETAIL &&
           2.0f * blur * distance < SOFT_PIXELS * (1.0f + 8.0f * share * share) * pixel;
}

/* An anchor that finds detail is left with FLY_NO_RAYS, and marked. */
static void trace_anchors(const reflector *job, fly_tile_builder *hits, bool *has_detail)
{
    const fly_render_tile *tile = job->builder->tile;
    float *open = job->reflection->open;
    g_auto(bundle) rays = bundle_for(RAYS * tile->anchors.count);
    for (size_t i = 0; i < tile->anchors.count; i++) {
        const size_t index = tile->anchors.sources[i];
        const bool is_polished = job->lobes[index].roughness < FLY_POLISHED || job->depth > 0;
        if (open[index] != FLY_NO_RAYS && !(is_polished && share_of(job, index) >= MIRROR)) {
            const int count = is_polished || share_of(job, index) < WORTH_DETAIL ? 1 : RAYS,
                      stratum = tile->anchors.grid.fragments[i].stratum;
            open[tile->count + i] = 0.0f;
            for (int k = 0; k < count; k++) {
                add_ray(job, &rays, index, tile->count + i,
                        ray_of(job, index, NULL, k + fly_turn_of(stratum, RAYS), stratum), 1.0f / (float)count);
            }
        }
    }
    trace_bundle(job, &rays);
    for (size_t i = 0; i < rays.count; i++) {
        const size_t anchor = rays.paths[i].host - tile->count;
        has_detail[anchor] |= is_detailed(job, tile->anchors.sources[anchor], rays.hits[i].distance);
    }
    size_t kept = 0;
    for (size_t i = 0; i < rays.count; i++) {
        const size_t host = rays.paths[i].host;
        open[host] = has_detail[host - tile->count] ? FLY_NO_RAYS : 0.0f;
        rays.paths[kept] = rays.paths[i], rays.hits[kept] = rays.hits[i];
        kept += open[host] == 0.0f;
    }
    rays.count = kept;
    follow_bundle(job, hits, &rays);
    end_bundle(hits, &rays);
}

static bool can_use_anchors(const reflector *job, size_t index, const bool *has_detail)
{
    const fly_render_tile *tile = job->builder->tile;
    const fly_stencil stencil = tile->anchors.stencils[index];
    const bool shows = share_of(job, index) >= WORTH_DETAIL;
    float total = 0.0f;
    bool is_blurred = false;
    for (int k = 0; k < 4; k++) {
        const size_t anchor = tile->anchors.patches[stencil.patch].anchors[k];
        const float open = job->reflection->open[tile->count + anchor];
        total += open >= 0.0f ? fly_stencil_weight(stencil, k) : 0.0f;
        is_blurred |= has_detail[anchor] ||
                      (open >= 0.0f && open < 1.0f &&
                       job->lobes[tile->anchors.sources[anchor]].blur > 2.0f * job->lobes[index].blur + 0.01f);
    }
    return shows ? total > 0.3f && !is_blurred : total > 0.0f;
}

/* Whether a fragment's one ray differs so much from a neighbour's that it needs more. The filter evens out a rough
 * lobe's, unless it shows much. */
static bool needs_more_rays(const reflector *job, const fly_ray_path *path, const fly_ray_path *const *paths_of)
{
    const fly_fragment *fragment = fly_grid_linked(fly_render_tile_grid(job->builder->tile), path->host);
    const float share = share_of(job, path->host);
    if (fragment->host != FLY_NO_FRAGMENT ||
        share < (job->lobes[path->host].roughness < FLY_POLISHED ? WORTH_DETAIL : MIRROR)) {
        return false;
    }
    float contrast = fragment->neighbour_count < 2 && path->layer > 0 ? 1.0f : 0.0f;
    for (int k = 0; k < fragment->neighbour_count; k++) {
        const fly_ray_path *other = paths_of[fragment->neighbours[k]];
        contrast = fly_maxf(contrast, other ? fly_paths_contrast(path, other) : 0.0f);
    }
    return contrast * sqrtf(share) > FLY_SEEN_CONTRAST;
}

static void trace_fragments(const reflector *job, fly_tile_builder *hits, const uint16_t *chosen, size_t count)
{
    const fly_render_tile *tile = job->builder->tile;
    g_autofree const fly_ray_path **paths_of = g_new0(const fly_ray_path *, tile->count);
    g_auto(bundle) first = bundle_for(count);
    for (size_t k = 0; k < count; k++) {
        const int stratum = tile->fragments[chosen[k]].stratum;
        job->reflection->open[chosen[k]] = 0.0f;
        paths_of[chosen[k]] = &first.paths[k];
        add_ray(job, &first, chosen[k], chosen[k], ray_of(job, chosen[k], NULL, fly_turn_of(stratum, RAYS), stratum),
                1.0f);
    }
    trace_bundle(job, &first);
    follow_bundle(job, hits, &first);
    g_autofree uint16_t *refined = g_new(uint16_t, count + 1);
    size_t refined_count = 0;
    for (size_t k = 0; k < count; k++) {
        refined[refined_count] = (uint16_t)k;
        refined_count += needs_more_rays(job, &first.paths[k], paths_of);
    }
    g_auto(bundle) more = bundle_for(RAYS * refined_count);
    for (size_t k = 0; k < refined_count; k++) {
        const size_t index = chosen[refined[k]];
        const differentials change = differentials_of(job, index);
        fly_tile_builder_reweigh(hits, &first.paths[refined[k]], 1.0f / (RAYS + 1));
        job->reflection->open[index] *= 1.0f / (RAYS + 1);
        for (int ray = 0; ray < RAYS; ray++) {
            add_ray(job, &more, index, index, ray_of(job, index, &change, ray, tile->fragments[index].stratum),
                    1.0f / (RAYS + 1));
        }
    }
    trace_bundle(job, &more);
    follow_bundle(job, hits, &more);
    end_bundle(hits, &first);
    end_bundle(hits, &more);
}

static void reflect(const fly_tile_builder *builder, const float *shares, int depth, bool casts_rays);

static void trace_hits(const reflector *job)
{
    const fly_tile_builder *builder = job->builder;
    const fly_render_tile *tile = builder->tile;
    g_autofree uint16_t *chosen = g_new(uint16_t, tile->count);
    size_t wanted = 0, count = 0;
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
    g_autofree bool *has_detail = g_new0(bool, tile->anchors.count + 1);
    trace_anchors(job, &hits, has_detail);
    for (size_t k = 0; k < wanted; k++) {
        chosen[count] = chosen[k];
        count += !can_use_anchors(job, chosen[k], has_detail);
    }
    trace_fragments(job, &hits, chosen, count);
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
        has_sharp |= lobe->blur < BLUNT && share_of(job, i) >= WORTH_SLOPE;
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
        const reflector job = {builder, &tile->reflections[kind], lobes, shares, depth};
        if (builder->has_lobes[kind] && has_any(tile, kind, lobes)) {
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
