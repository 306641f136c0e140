#include "studio/render/cpu/tile_builder.h"

#include "core/shading/reflectance.h"
#include "studio/render/cpu/lobes.h"
#include "studio/render/cpu/sampling.h"

#include <string.h>

/* A ray's first layers are each shaded. Later ones share the shading of the one before, where they can. */
enum { SHADED_LAYERS = 6, MOST_LAYERS = 4096, MOST_BENDS = 16, FAINT_BENDS = 6, SPAN = FLY_TILE_SPAN };

#define FAINTEST 0.002f /* a ray with less weight ends */

#define WIDEST_GAP 0.4f /* radians between a pixel's rays, at which they tell nothing of those between */
#define LONE_GAP 0.04f  /* what each bend is taken to add, for a ray by itself */

/* The page is a backdrop that just fills the frame, as for a photograph of glass in a bright field. */
#define LEAST_PAGE_DEGREES 20.0f /* from the camera's axis to its edge */
#define PAGE_FADE_DEGREES 22.0f

_Static_assert(FLY_FRAGMENTS_PER_PIXEL >= 4 * FLY_PATHS_AT_ONCE,
               "each ray needs its first fragment, its host, the first behind that, and its last");

static void reserve(fly_tile_builder *builder, size_t capacity)
{
    fly_render_tile *tile = builder->tile;
    builder->capacity = capacity;
    builder->sites = g_renew(fly_fragment_site, builder->sites, capacity);
    tile->fragments = g_renew(fly_fragment, tile->fragments, capacity);
    tile->samples = g_renew(fly_sample_block, tile->samples, capacity / FLY_BLOCK);
    tile->colors = g_renew(fly_color_block, tile->colors, capacity / FLY_BLOCK);
}

/* Under 1 if another fragment lies on the same smooth surface as this place. `per_gap` is 1 over the widest step that
 * is still one surface. */
static inline float apart_from(const fly_tile_builder *builder, size_t other, fly_vec3 origin, fly_vec3 normal,
                               float per_gap)
{
    float gap = fabsf(fly_dot(fly_sub(builder->tile->fragments[other].origin, origin), normal)) * per_gap;
    return fly_maxf(gap, 5.0f * (1.0f - fly_dot(normal, builder->sites[other].normal)));
}

static float per_gap_at(const fly_fragment_site *site)
{
    return 1.0f / (1.5f * site->footprint);
}

/* Whether a fragment's colour goes where the path's does. All hosts in a pixel of the picture count as one. */
static bool has_same_host(const fly_render_tile *tile, size_t fragment, const fly_ray_path *path)
{
    const uint16_t host = tile->fragments[fragment].host;
    return host == path->host || (!tile->is_reflected && host != FLY_NO_FRAGMENT && path->host != FLY_NO_FRAGMENT);
}

/* Whether a see-through layer reuses the fragment before it. That bounds the fragments in a pixel, and leaves room
 * for the opaque surfaces at which its rays end. */
static bool shares_shading(const fly_tile_builder *builder, int pixel, const fly_ray_path *path, uint32_t mesh)
{
    const fly_part *parts = (const fly_part *)builder->scene->parts->data;
    return path->fragment != FLY_NO_FRAGMENT && has_same_host(builder->tile, path->fragment, path) &&
           (builder->tile->count + (size_t)3 * FLY_PATHS_AT_ONCE >= (size_t)(pixel + 1) * FLY_FRAGMENTS_PER_PIXEL ||
            (path->layer >= SHADED_LAYERS &&
             parts[builder->sites[path->fragment].mesh].material == parts[mesh].material));
}

/* What a ray does at a surface that it can pass. */
typedef struct crossing {
    fly_vec3 direction, through;
    const fly_model_material *medium;
    bool bends;
    bool is_trapped; /* by total internal reflection */
    bool leaves;     /* solid glass */
    bool is_unseen;  /* the surface adds no light of its own, and so takes none by reflection either */
} crossing;

/* Snell's law. `ratio` is the index on the ray's side over that on the other. */
static void refract(crossing *crossed, fly_vec3 normal, fly_vec3 face_normal, float ratio)
{
    const float cosine = fly_maxf(-fly_dot(crossed->direction, normal), 0.0f);
    const float squared = 1.0f - ratio * ratio * (1.0f - cosine * cosine);
    crossed->bends = true;
    crossed->is_trapped = squared <= 0.0f;
    crossed->direction =
        crossed->is_trapped
            ? fly_clear_of(fly_along(crossed->direction, normal, 2.0f * cosine), face_normal)
            : fly_clear_of(fly_along(fly_scale(crossed->direction, ratio), normal, ratio * cosine - sqrtf(squared)),
                           fly_scale(face_normal, -1.0f));
    crossed->leaves = ratio > 1.0f && !crossed->is_trapped;
}

/* Solid glass refracts, and a thin wall does not. Either scatters the rays if it is rough. */
static crossing cross_glass(const fly_tile_builder *builder, int pixel, const fly_intersection *intersection,
                            const fly_point *point, fly_ray_path *path)
{
    const fly_part *part = FLY_AT(builder->scene->parts, fly_part, intersection->hit.mesh);
    const fly_material *material = &point->material;
    const float ior = fly_ior_of(material), roughness = material->roughness * sqrtf(fly_minf(2.0f * ior - 2.0f, 1.0f));
    const int number = path->number + path->layer, stratum = fly_stratum_of(builder->tile, pixel) + 4 * path->layer;
    const float scattering = path->number >= 0 ? roughness : 0.0f;
    path->roughness = fly_maxf(path->roughness, scattering);
    crossing crossed = {path->ray.direction, .medium = path->medium};
    if (part->material->thickness > 0.0f && material->ior < FLY_INFINITE_IOR) {
        const bool enters = (fly_dot(intersection->normal, crossed.direction) < 0.0f) != part->is_mirrored;
        refract(&crossed, fly_microfacet(point->normal, scattering, number, stratum), point->face_normal,
                enters ? 1.0f / ior : ior);
        crossed.medium = crossed.is_trapped || enters ? part->material : NULL;
    } else if (scattering >= FLY_POLISHED) {
        crossed.direction = fly_clear_of(fly_microfacet(crossed.direction, scattering, number, stratum),
                                         fly_scale(point->face_normal, -1.0f));
        crossed.bends = true;
    }
    path->blur += 0.5f * roughness * roughness;
    const float clearness = material->transmission * (1.0f - material->metallic);
    crossed.is_unseen = crossed.is_trapped || (path->is_faint && clearness > 0.95f);
    if (crossed.is_unseen) {
        crossed.through = fly_scale(crossed.is_trapped ? fly_splat(1.0f) : material->color, clearness);
        return crossed;
    }
    /* Fresnel's term is that of the ray on the outside. */
    fly_sample_block sample;
    fly_color_block color;
    fly_sample_store(&sample, &color, 0, point, crossed.leaves ? crossed.direction : path->ray.direction);
    crossed.through = fly_rows_get(sample.transmitted, 0);
    return crossed;
}

static void store_fragment(fly_tile_builder *builder, fly_fragment fragment, const fly_fragment_site *site,
                           fly_point *point, fly_vec3 to_eye)
{
    fly_render_tile *tile = builder->tile;
    if (tile->count == builder->capacity) {
        reserve(builder, CLAMP(2 * builder->capacity, tile->background ? 4096 : 256, FLY_MOST_FRAGMENTS));
    }
    const size_t index = tile->count++, lane = index % FLY_BLOCK;
    fly_sample_block *block = &tile->samples[index / FLY_BLOCK];
    /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): a miss only costs time. */
    if (index == 0 || memcmp(&point->material, &builder->last_material, sizeof point->material) != 0) {
        builder->last_material = point->material;
        builder->last_toned = fly_tone_material(builder->tone, point->material);
    }
    point->material = builder->last_toned;
    fly_sample_store(tile->samples, tile->colors, index, point, to_eye);
    tile->matte &= fly_material_is_matte(&point->material);
    fragment.is_mirror = builder->surround && fly_is_mirror(block, lane);
    tile->fragments[index] = fragment;
    builder->sites[index] = *site;
}

static void advance(fly_ray_path *path, const fly_point *point, const crossing *crossed)
{
    const float gap = 1e-5f * path->travelled;
    path->ray.origin = crossed->bends ? fly_along(point->position, point->face_normal,
                                                  (crossed->is_trapped ? 1.0f : -1.0f) * (0.2f * gap + 2e-6f))
                                      : fly_along(point->position, path->ray.direction, gap + 1e-6f);
    path->ray.direction = crossed->direction;
    path->medium = crossed->medium;
    path->bends += crossed->bends;
    path->weight = fly_mul(path->weight, crossed->through);
}

void fly_tile_builder_add_hit(fly_tile_builder *builder, int pixel, fly_intersection intersection, fly_ray_path *path)
{
    fly_render_tile *tile = builder->tile;
    const fly_geometry *geometry = &builder->scene->geometry;
    const fly_vec3 to_eye = fly_scale(path->ray.direction, -1.0f);
    path->travelled += intersection.distance;
    intersection.hit.footprint = path->footprint += path->spread * intersection.distance;
    if (path->medium) {
        path->weight = fly_mul(
            path->weight, fly_attenuation(path->medium, intersection.distance * (float)builder->scene->facts.unit));
    }
    fly_point point = fly_geometry_point(geometry, &intersection.hit, to_eye);
    const fly_fragment_site site = {point.normal,          point.face_normal,   path->footprint,
                                    path->spread,          path->ray.direction, .mesh = intersection.hit.mesh,
                                    .medium = path->medium};
    if (geometry->paint) {
        geometry->paint(geometry->paint_user, &intersection.hit, &point);
    }
    float alpha = fly_scene_opacity(builder->scene, &intersection.hit).alpha;
    if (alpha < 1.0f && FLY_AT(builder->scene->parts, fly_part, site.mesh)->material->is_veil) {
        alpha = fly_slanted_opacity(alpha, fly_dot(point.normal, to_eye));
    }
    const bool is_glass =
        point.material.transmission > 0.0f && point.material.metallic < 1.0f && site.mesh != FLY_SPHERES;
    crossing crossed = is_glass ? cross_glass(builder, pixel, &intersection, &point, path)
                                : (crossing){path->ray.direction, .medium = path->medium};
    crossed.through = fly_mix(fly_splat(1.0f), crossed.through, alpha);
    const fly_fragment fragment = {
        .origin = fly_along(
            point.lifted, point.face_normal,
            (path->medium ? 0.0f : 0.2f * fly_minf(path->footprint, tile->is_reflected ? 2e-3f : INFINITY)) + 2e-6f),
        .weight = fly_scale(path->weight, alpha),
        .pixel = (uint16_t)pixel,
        .host = path->host,
        .is_level = site.mesh == FLY_SPHERES || geometry->meshes[site.mesh].is_scenery,
        .stratum = (uint8_t)fly_stratum_of(tile, pixel),
    };
    if (is_glass || alpha < 1.0f) {
        advance(path, &point, &crossed);
    } else {
        path->weight = fly_splat(0.0f);
    }
    if (crossed.is_unseen && path->host != FLY_NO_FRAGMENT) {
        return;
    }
    /* The rays of a glass pixel mostly meet the same layers. */
    size_t like = builder->merges ? builder->starts[pixel] : tile->count;
    while (like < tile->count && !(builder->sites[like].mesh == site.mesh && has_same_host(tile, like, path) &&
                                   apart_from(builder, like, fragment.origin, site.normal, per_gap_at(&site)) < 1.0f)) {
        like++;
    }
    if (like < tile->count || fly_largest(path->weight) < FAINTEST ||
        !shares_shading(builder, pixel, path, site.mesh)) {
        path->fragment = (uint16_t)MIN(like, FLY_MOST_FRAGMENTS - 1);
    }
    if (path->fragment < tile->count) {
        tile->fragments[path->fragment].weight = fly_add(tile->fragments[path->fragment].weight, fragment.weight);
    } else {
        /* Light that is reflected inside a wall leaves it as if the ray outside had been. */
        store_fragment(builder, fragment, &site, &point, crossed.leaves ? fly_scale(crossed.direction, -1.0f) : to_eye);
    }
    if (is_glass && alpha > 0.99f && path->host == FLY_NO_FRAGMENT) {
        path->host = path->fragment;
        tile->fragments[path->host].is_host = builder->has_hosts = true;
    }
}

static float page_share(const fly_lens *lens, fly_vec3 direction)
{
    const float frame = lens->orthographic ? 0.0f : atanf(lens->pixel * hypotf(lens->middle[0], lens->middle[1]));
    const float angle = acosf(fly_clampf(-fly_dot(direction, lens->axes.back), -1.0f, 1.0f));
    const float beyond = fly_degrees(angle) - fly_maxf(fly_degrees(frame), LEAST_PAGE_DEGREES);
    const float t = fly_clampf(beyond / PAGE_FADE_DEGREES, 0.0f, 1.0f);
    return 1.0f - t * t * (3.0f - 2.0f * t);
}

/* A ray from the camera ends on the page, unless glass has bent it past the page's edge. */
static void escape(fly_tile_builder *builder, int pixel, const fly_ray_path *path)
{
    fly_render_tile *tile = builder->tile;
    const float page = tile->is_reflected ? 0.0f
                       : path->bends == 0 || path->host == FLY_NO_FRAGMENT || !builder->surround
                           ? 1.0f
                           : page_share(builder->lens, path->ray.direction);
    if (page > 0.0f) {
        fly_vec3 *sum = path->host == FLY_NO_FRAGMENT ? &tile->background[pixel] : &builder->sites[path->host].page;
        *sum = fly_along(*sum, path->weight, page);
    }
    if (page < 1.0f) {
        if (tile->escape_count == builder->escape_capacity) {
            builder->escape_capacity = 2 * builder->escape_capacity + 256;
            tile->escapes = g_renew(fly_escape, tile->escapes, builder->escape_capacity);
        }
        tile->escapes[tile->escape_count++] = (fly_escape){
            path->ray.origin, path->ray.direction, fly_scale(path->weight, 1.0f - page), path->blur, path->host};
    }
}

/* Each ray stands for the directions about half way to the nearest other, so it blurs the surround by as much. Where
 * glass has thrown all of a pixel's rays apart, they are too few, and those of its neighbours must help. */
static bool end_paths(fly_tile_builder *builder, int pixel, fly_ray_path *paths, size_t count)
{
    float gaps[FLY_PATHS_AT_ONCE], sum = 0.0f;
    for (size_t i = 0; i < count; i++) {
        gaps[i] = count > 1 ? WIDEST_GAP : fly_minf(LONE_GAP * (float)paths[i].bends, WIDEST_GAP);
        for (size_t k = 0; k < count; k++) {
            gaps[i] =
                k == i ? gaps[i] : fly_minf(gaps[i], fly_distance(paths[i].ray.direction, paths[k].ray.direction));
        }
        sum += gaps[i] / (float)count;
    }
    for (size_t i = 0; i < count; i++) {
        paths[i].blur += 0.4f * gaps[i];
        if (fly_largest(paths[i].weight) >= FAINTEST) {
            escape(builder, pixel, &paths[i]);
        }
        if (paths[i].host != FLY_NO_FRAGMENT && !builder->tile->is_reflected) {
            fly_fragment *host = &builder->tile->fragments[paths[i].host];
            const uint8_t passes = sum > 0.7f * WIDEST_GAP;
            host->filter_passes = MAX(host->filter_passes, MAX(passes, fly_filter_passes(paths[i].roughness)));
        }
    }
    return sum > 0.2f * WIDEST_GAP && paths->roughness < FLY_POLISHED;
}

static bool goes_on(const fly_ray_path *path, const fly_intersection *next)
{
    return next->distance < INFINITY && path->layer < MOST_LAYERS &&
           !(path->medium && path->bends >= (path->is_faint ? FAINT_BENDS : MOST_BENDS));
}

bool fly_tile_builder_add_paths(fly_tile_builder *builder, int pixel, fly_intersection *intersections,
                                fly_ray_path *paths, size_t count)
{
    size_t live[FLY_PATHS_AT_ONCE] = {0, 1, 2, 3};
    for (size_t live_count = count; live_count > 0;) {
        fly_ray onward[FLY_PATHS_AT_ONCE];
        size_t left = 0;
        for (size_t i = 0; i < live_count; i++) {
            fly_ray_path *path = &paths[live[i]];
            if (goes_on(path, &intersections[i])) {
                fly_tile_builder_add_hit(builder, pixel, intersections[i], path);
                path->layer++;
                live[left] = live[i];
                onward[left] = path->ray;
                left += fly_largest(path->weight) >= FAINTEST;
            }
        }
        live_count = left;
        (builder->tile->is_reflected ? fly_tracer_intersect_indirect : fly_tracer_intersect)(builder->tracer, onward,
                                                                                             left, intersections);
    }
    return end_paths(builder, pixel, paths, count);
}

void fly_tile_builder_reweigh(fly_tile_builder *builder, int pixel, size_t first_escape, float factor)
{
    fly_render_tile *tile = builder->tile;
    tile->background[pixel] = fly_scale(tile->background[pixel], factor);
    for (size_t i = builder->starts[pixel]; i < tile->count; i++) {
        tile->fragments[i].weight = fly_scale(tile->fragments[i].weight, factor);
        builder->sites[i].page = fly_scale(builder->sites[i].page, factor);
    }
    for (size_t i = first_escape; i < tile->escape_count; i++) {
        tile->escapes[i].weight = fly_scale(tile->escapes[i].weight, factor);
    }
}

static uint16_t find_neighbour(const fly_tile_builder *builder, size_t index, int pixel, float per_gap)
{
    const fly_vec3 origin = builder->tile->fragments[index].origin, normal = builder->sites[index].normal;
    uint16_t best = FLY_NO_FRAGMENT;
    float least = 1.0f;
    for (uint16_t other = builder->starts[pixel]; other < builder->starts[pixel + 1]; other++) {
        const float apart = apart_from(builder, other, origin, normal, per_gap);
        best = apart < least ? other : best;
        least = fly_minf(apart, least);
    }
    return best;
}

static void connect_neighbours(const fly_tile_builder *builder)
{
    for (size_t i = 0; i < builder->tile->count; i++) {
        fly_fragment *fragment = &builder->tile->fragments[i];
        const int column = fragment->pixel % SPAN, row = fragment->pixel / SPAN;
        const float per_gap = per_gap_at(&builder->sites[i]);
#pragma GCC unroll 9
        for (int k = 0; k < 9; k++) {
            int x = column + k % 3 - 1, y = row + k / 3 - 1;
            uint16_t neighbour = k != 4 && x >= 0 && x < SPAN && y >= 0 && y < SPAN
                                     ? find_neighbour(builder, i, y * SPAN + x, per_gap)
                                     : FLY_NO_FRAGMENT;
            if (neighbour != FLY_NO_FRAGMENT) {
                fragment->neighbours[fragment->neighbour_count++] = neighbour;
            }
        }
    }
}

static fly_sphere bounds_of(const fly_render_tile *tile)
{
    fly_vec3 low = fly_splat(INFINITY), high = fly_splat(-INFINITY);
    for (size_t i = 0; i < tile->count; i++) {
        low = fly_min3(low, tile->fragments[i].origin), high = fly_max3(high, tile->fragments[i].origin);
    }
    return (fly_sphere){fly_mix(low, high, 0.5f), 0.5f * fly_distance(low, high)};
}

void fly_tile_builder_complete(fly_tile_builder *builder)
{
    fly_render_tile *tile = builder->tile;
    connect_neighbours(builder);
    tile->bounds = bounds_of(tile);
    tile->block_count = fly_round_up(tile->count, FLY_BLOCK) / FLY_BLOCK;
    for (size_t i = tile->count; i < tile->block_count * FLY_BLOCK; i++) {
        fly_sample_store(tile->samples, tile->colors, i, &(fly_point){.material = fly_clay()}, fly_splat(0.0f));
    }
    reserve(builder, tile->block_count * FLY_BLOCK);
    tile->pages = builder->has_hosts ? g_new(fly_vec3, tile->count) : NULL;
    for (size_t i = 0; tile->pages && i < tile->count; i++) {
        tile->pages[i] = builder->sites[i].page;
    }
}
