#include "studio/render/cpu/reflection_rays.h"

#include "studio/render/cpu/path_contrast.h"
#include "studio/render/cpu/sampling.h"

enum { RAYS = FLY_PIXEL_RAYS };

#define WORTH_DETAIL 0.025f /* a lobe's share of its pixel, for what anchors would blur to show */
#define MIRROR 0.3f         /* the same, for a polished lobe to get a ray in every pixel */
#define SOFT_PIXELS 10.0f   /* a faint reflection that is blurred this wide can be interpolated */

fly_differentials fly_differentials_of(const fly_reflector *job, size_t index)
{
    const fly_fragment_grid grid = fly_render_tile_grid(job->builder->tile);
    const fly_fragment *fragment = &grid.fragments[index];
    fly_differentials found = {.is_lone = true};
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

/* The ray of a fragment's lobe with this number in its stratum. `change` shifts it within the pixel, unless NULL. */
static fly_ray ray_of(const fly_reflector *job, size_t index, const fly_differentials *change, int number, int stratum)
{
    const fly_fragment *fragment = &job->builder->tile->fragments[index];
    const fly_lobe *lobe = &job->lobes[index];
    const fly_vec3 face_normal = job->builder->sites[index].face_normal;
    fly_vec3 origin = fragment->origin, normal = lobe->normal;
    if (change) {
        for (int axis = 0; axis < 2; axis++) {
            origin = fly_along(origin, change->origin[axis], fly_lobe_offsets[number][axis]);
            normal = fly_along(normal, change->normal[axis], fly_lobe_offsets[number][axis]);
        }
        normal = fly_unit(normal);
        /* A shift along a curved surface must not end under it. */
        origin =
            fly_along(origin, face_normal, fly_maxf(fly_dot(fly_sub(fragment->origin, origin), face_normal), 0.0f));
    }
    normal = job->depth > 0 ? normal : fly_microfacet(normal, lobe->roughness, number, stratum);
    origin = fly_along(origin, face_normal, job->builder->sites[index].coat_depth);
    return (fly_ray){
        origin, fly_clear_of(fly_mirrored(fly_scale(job->builder->sites[index].sight, -1.0f), normal), face_normal),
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

static void add_ray(const fly_reflector *job, bundle *rays, size_t index, size_t host, fly_ray ray, float weight)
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
                                                .is_faint = fly_lobe_share(job, index) < FLY_WORTH_DEPTH,
                                                .number = -1,
                                                .travelled = 1.0f,
                                                .pixel = job->builder->tile->fragments[index].pixel,
                                                .first_weight = weight};
}

static void trace_bundle(const fly_reflector *job, const bundle *rays)
{
    g_autofree fly_ray *plain = g_new(fly_ray, rays->count);
    for (size_t i = 0; i < rays->count; i++) {
        plain[i] = rays->paths[i].ray;
    }
    fly_tracer_intersect_indirect(job->builder->tracer, plain, rays->count, rays->hits);
}

/* The surround along a ray that hits nothing is the lobe's own, so such a ray only counts as open. */
static void follow_bundle(const fly_reflector *job, fly_tile_builder *hits, const bundle *rays)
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
static bool is_detailed(const fly_reflector *job, size_t index, float distance)
{
    const float blur = job->lobes[index].blur, turn = 5.0f * (job->reflection->blurs[index] - blur);
    const float share = fly_lobe_share(job, index), pixel = job->builder->sites[index].footprint + turn * distance;
    return distance < INFINITY && share >= WORTH_DETAIL &&
           2.0f * blur * distance < SOFT_PIXELS * (1.0f + 8.0f * share * share) * pixel;
}

/* An anchor that finds detail is left with FLY_NO_RAYS, and marked. */
static void trace_anchors(const fly_reflector *job, fly_tile_builder *hits, bool *has_detail)
{
    const fly_render_tile *tile = job->builder->tile;
    float *open = job->reflection->open;
    g_auto(bundle) rays = bundle_for(RAYS * tile->anchors.count);
    for (size_t i = 0; i < tile->anchors.count; i++) {
        const size_t index = tile->anchors.sources[i];
        const bool is_polished = job->lobes[index].roughness < FLY_POLISHED || job->depth > 0;
        if (open[index] != FLY_NO_RAYS && !(is_polished && fly_lobe_share(job, index) >= MIRROR)) {
            const int count = is_polished || fly_lobe_share(job, index) < WORTH_DETAIL ? 1 : RAYS,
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

static bool can_use_anchors(const fly_reflector *job, size_t index, const bool *has_detail)
{
    const fly_render_tile *tile = job->builder->tile;
    const fly_stencil stencil = tile->anchors.stencils[index];
    const bool shows = fly_lobe_share(job, index) >= WORTH_DETAIL;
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
static bool needs_more_rays(const fly_reflector *job, const fly_ray_path *path, const fly_ray_path *const *paths_of)
{
    const fly_fragment *fragment = fly_grid_linked(fly_render_tile_grid(job->builder->tile), path->host);
    const float share = fly_lobe_share(job, path->host);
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

static void trace_fragments(const fly_reflector *job, fly_tile_builder *hits, const uint16_t *chosen, size_t count)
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
        const fly_differentials change = fly_differentials_of(job, index);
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

void fly_reflector_trace(const fly_reflector *job, fly_tile_builder *hits, uint16_t *chosen, size_t wanted)
{
    size_t count = 0;
    g_autofree bool *has_detail = g_new0(bool, job->builder->tile->anchors.count + 1);
    trace_anchors(job, hits, has_detail);
    for (size_t k = 0; k < wanted; k++) {
        chosen[count] = chosen[k];
        count += !can_use_anchors(job, chosen[k], has_detail);
    }
    trace_fragments(job, hits, chosen, count);
}
