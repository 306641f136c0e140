#include "studio/render/cpu/tile_builder.h"

#include "core/shading/reflectance.h"
#include "studio/render/cpu/lobes.h"
#include "studio/render/cpu/path_contrast.h"
#include "studio/render/cpu/sampling.h"

#include <string.h>

/* A ray's first layers are each shaded. Later ones share the shading of the one before, where they can. */
enum { SHARP_BENDS = 3, FAINT_BENDS = 6, MOST_BENDS = 16 };
enum { SHADED_LAYERS = 6, MOST_LAYERS = 4096, PATHS_AT_ONCE = 4 * FLY_HITS_AT_ONCE };

/* A pixel that has many fragments makes no more for see-through layers, and one that has the most makes none. */
enum { MANY_FRAGMENTS = 12, MOST_FRAGMENTS = 19, ANCHOR_SPAN = FLY_TILE_SPAN / FLY_ANCHOR_STEP + 1 };

#define FAINTEST 0.002f    /* a ray with less weight ends */
#define TELLING 0.03f      /* what a path meets with less of its weight does not tell it from others */
#define THICKEST_COAT 2.0f /* pixels */
#define LONE_GAP 0.04f     /* radians that each bend is taken to add, for a ray by itself */

/* The page is a backdrop that just fills the frame, as for a photograph of glass in a bright field. */
#define LEAST_PAGE_DEGREES 20.0f /* from the camera's axis to its edge */
#define PAGE_FADE_DEGREES 22.0f

_Static_assert(MOST_FRAGMENTS *(FLY_TILE_PIXELS + ANCHOR_SPAN * ANCHOR_SPAN) + FLY_BLOCK < FLY_NO_FRAGMENT,
               "fragments and anchors are numbered in 16 bits");

static void reserve(fly_tile_builder *builder, size_t capacity)
{
    fly_render_tile *tile = builder->tile;
    builder->capacity = capacity;
    builder->sites = g_renew(fly_fragment_site, builder->sites, capacity);
    tile->fragments = g_renew(fly_fragment, tile->fragments, capacity);
    tile->samples = g_renew(fly_sample_block, tile->samples, capacity / FLY_BLOCK);
    tile->colors = g_renew(fly_color_block, tile->colors, capacity / FLY_BLOCK);
}

/* Whether a fragment's colour goes where the path's does. All hosts in a pixel of the picture count as one. */
static bool has_same_host(const fly_render_tile *tile, size_t fragment, const fly_ray_path *path)
{
    const uint16_t host = tile->fragments[fragment].host;
    return host == path->host || (!tile->is_reflected && host != FLY_NO_FRAGMENT && path->host != FLY_NO_FRAGMENT);
}

/* Whether a see-through layer reuses the fragment before it. That bounds the fragments in a pixel, and leaves room
 * for the opaque surfaces at which its rays end. */
static bool shares_shading(const fly_tile_builder *builder, const fly_ray_path *path, uint32_t mesh)
{
    const fly_part *parts = (const fly_part *)builder->scene->parts->data;
    return path->fragment != FLY_NO_FRAGMENT && has_same_host(builder->tile, path->fragment, path) &&
           (builder->counts[path->pixel] >= MANY_FRAGMENTS ||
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
static crossing cross_glass(const fly_tile_builder *builder, const fly_intersection *intersection,
                            const fly_point *point, fly_ray_path *path)
{
    const fly_part *part = FLY_AT(builder->scene->parts, fly_part, intersection->hit.mesh);
    const fly_material *material = &point->material;
    const float ior = fly_ior_of(material), roughness = material->roughness * sqrtf(fly_minf(2.0f * ior - 2.0f, 1.0f));
    const int number = path->number + path->layer,
              stratum = fly_stratum_of(builder->tile, path->pixel) + 4 * path->layer;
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

/* Takes in the fragment that has been written after the last. */
static inline void commit_fragment(fly_tile_builder *builder, uint16_t pixel, fly_point *point, fly_vec3 to_eye)
{
    fly_render_tile *tile = builder->tile;
    const size_t index = tile->count++;
    /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): a miss only costs time. */
    if (index == 0 || memcmp(&point->material, &builder->last_material, sizeof point->material) != 0) {
        builder->last_material = point->material;
        builder->last_toned = fly_tone_material(builder->tone, point->material);
        tile->matte &= fly_material_is_matte(&point->material);
        builder->has_lobes[FLY_BASE_LOBE] |= fly_mirrored_share(point->material.roughness) > 0.0f;
        builder->has_lobes[FLY_CLEARCOAT_LOBE] |= point->material.clearcoat > 0.0f;
    }
    point->material = builder->last_toned;
    fly_sample_store(tile->samples, tile->colors, index, point, to_eye);
    tile->fragments[index].is_mirror = builder->surround && builder->has_lobes[FLY_BASE_LOBE] &&
                                       fly_is_mirror(&tile->samples[index / FLY_BLOCK], index % FLY_BLOCK);
    tile->fragments[index].next = tile->heads[pixel];
    tile->heads[pixel] = (uint16_t)index;
    builder->counts[pixel]++;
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

/* The fragment that a hit adds its weight to, or FLY_NO_FRAGMENT if it needs one of its own. */
static uint16_t find_merger(const fly_tile_builder *builder, const fly_ray_path *path, const fly_fragment *hit,
                            uint32_t mesh)
{
    const fly_render_tile *tile = builder->tile;
    uint16_t any = tile->heads[path->pixel];
    /* The rays of a pixel mostly meet the same layers. */
    for (uint16_t i = any; builder->merges && i != FLY_NO_FRAGMENT; i = tile->fragments[i].next) {
        if (has_same_host(tile, i, path)) {
            any = i;
            if (builder->sites[i].mesh == mesh && fly_fragments_apart(hit, &tile->fragments[i], hit->per_gap) < 1.0f) {
                return i;
            }
        }
    }
    if (fly_largest(path->weight) >= FAINTEST && shares_shading(builder, path, mesh)) {
        return path->fragment;
    }
    return builder->counts[path->pixel] < MOST_FRAGMENTS ? FLY_NO_FRAGMENT : any;
}

static void summarize(fly_ray_path *path, uint32_t mesh, fly_vec3 normal, const fly_material *material, float alpha)
{
    fly_path_summary *summary = &path->summary;
    const fly_vec3 weight = fly_scale(path->weight, 1.0f / path->first_weight);
    if (fly_largest(weight) >= TELLING) {
        const float solid = alpha * (1.0f - material->transmission * (1.0f - material->metallic));
        *summary = (fly_path_summary){
            31 * summary->layers + mesh + 2,
            fly_along(summary->color, fly_mul(weight, fly_add(material->color, material->emission)), solid), normal,
            fly_largest(weight)};
    }
}

/* The surface at a hit. */
typedef struct surface {
    fly_hit hit;
    fly_point point;
    fly_vec3 smooth_normal;
    float alpha;
} surface;

/* Writes the fragment after the last, and its site. */
static inline fly_fragment *draft_fragment(const fly_tile_builder *builder, const surface *met,
                                           const fly_ray_path *path)
{
    const fly_render_tile *tile = builder->tile;
    const uint32_t mesh = met->hit.mesh;
    const float lift = path->medium ? 0.0f : 0.2f * fly_minf(path->footprint, tile->is_reflected ? 2e-3f : INFINITY);
    builder->sites[tile->count] = (fly_fragment_site){met->point.face_normal, path->footprint, path->spread,
                                                      path->ray.direction,    .mesh = mesh,    .medium = path->medium};
    tile->fragments[tile->count] = (fly_fragment){
        .origin = fly_along(met->point.lifted, met->point.face_normal, lift + 2e-6f),
        .normal = met->smooth_normal,
        .per_gap = 1.0f / (1.5f * path->footprint),
        .weight = fly_scale(path->weight, met->alpha),
        .pixel = path->pixel,
        .host = path->host,
        .neighbour_count = FLY_UNLINKED,
        .is_level = mesh == FLY_SPHERES || builder->scene->geometry.meshes[mesh].is_scenery,
        .stratum = (uint8_t)fly_stratum_of(tile, path->pixel),
    };
    return &tile->fragments[tile->count];
}

/* Paint under a clear shell reflects from above that, or each of its rays would have to shade the shell again. */
static inline void note_coat(fly_fragment_site *site, const fly_ray_path *path, float distance)
{
    const float depth = distance * fabsf(fly_dot(site->face_normal, site->sight));
    if (path->coating > 0.0f && depth < THICKEST_COAT * path->footprint) {
        site->coating = path->coating;
        site->coat_depth = depth + 0.1f * path->footprint;
    }
}

static inline void add_surface(fly_tile_builder *builder, const fly_intersection *intersection, surface *met,
                               fly_ray_path *path)
{
    fly_render_tile *tile = builder->tile;
    fly_point *point = &met->point;
    const fly_fragment *fragment = draft_fragment(builder, met, path);
    fly_vec3 to_eye = fly_scale(path->ray.direction, -1.0f);
    if (path->first_weight > 0.0f) {
        summarize(path, met->hit.mesh, met->smooth_normal, &point->material, met->alpha);
    }
    const bool is_glass =
        point->material.transmission > 0.0f && point->material.metallic < 1.0f && met->hit.mesh != FLY_SPHERES;
    note_coat(&builder->sites[tile->count], path, intersection->distance);
    path->coating = !is_glass && met->alpha < 0.5f ? met->alpha : 0.0f;
    if (is_glass || met->alpha < 1.0f) {
        crossing crossed = is_glass ? cross_glass(builder, intersection, point, path)
                                    : (crossing){path->ray.direction, .medium = path->medium};
        crossed.through = fly_mix(fly_splat(1.0f), crossed.through, met->alpha);
        advance(path, point, &crossed);
        if (crossed.is_unseen && path->host != FLY_NO_FRAGMENT) {
            return;
        }
        /* Light that is reflected inside a wall leaves it as if the ray outside had been. */
        to_eye = crossed.leaves ? fly_scale(crossed.direction, -1.0f) : to_eye;
    } else {
        path->weight = fly_splat(0.0f);
    }
    path->fragment =
        builder->counts[path->pixel] > 0 ? find_merger(builder, path, fragment, met->hit.mesh) : FLY_NO_FRAGMENT;
    if (path->fragment != FLY_NO_FRAGMENT) {
        tile->fragments[path->fragment].weight = fly_add(tile->fragments[path->fragment].weight, fragment->weight);
    } else {
        path->fragment = (uint16_t)tile->count;
        commit_fragment(builder, path->pixel, point, to_eye);
    }
    if (is_glass && met->alpha > 0.99f && path->host == FLY_NO_FRAGMENT) {
        path->host = path->fragment;
        tile->fragments[path->host].is_host = builder->has_hosts = true;
    }
}

static void paint(const fly_scene *scene, surface *met, fly_ray_path *path, float distance)
{
    met->smooth_normal = met->point.normal;
    if (scene->geometry.paint) {
        scene->geometry.paint(scene->geometry.paint_user, &met->hit, &met->point);
    }
    met->alpha = fly_scene_alpha(scene, &met->hit);
    if (met->alpha < 1.0f && FLY_AT(scene->parts, fly_part, met->hit.mesh)->material->is_veil) {
        met->alpha = fly_slanted_opacity(met->alpha, -fly_dot(met->point.normal, path->ray.direction));
    }
    if (path->medium) {
        path->weight = fly_mul(path->weight, fly_attenuation(path->medium, distance * (float)scene->facts.unit));
    }
}

/* Each step is done for all the hits before the next, so that the processor can overlap them. */
void fly_tile_builder_add_hits(fly_tile_builder *builder, const fly_intersection *const *intersections,
                               fly_ray_path *const *paths, size_t count)
{
    if (builder->tile->count + count > builder->capacity) {
        reserve(builder, MAX(2 * builder->capacity, builder->tile->background ? 3072 : 256));
    }
    surface met[FLY_HITS_AT_ONCE];
    for (size_t i = 0; i < count; i++) {
        fly_ray_path *path = paths[i];
        path->travelled += intersections[i]->distance;
        met[i].hit = intersections[i]->hit;
        path->footprint += path->spread * intersections[i]->distance;
        /* Glass that has bent rays this often has thrown them apart, so they read smaller copies of textures. */
        met[i].hit.footprint = path->footprint * (float)MAX(2 * (path->bends - SHARP_BENDS), 1);
        fly_geometry_next_point(&builder->scene->geometry, &intersections[i]->hit,
                                fly_scale(path->ray.direction, -1.0f), &builder->last_facet, &met[i].point);
    }
    for (size_t i = 0; i < count; i++) {
        paint(builder->scene, &met[i], paths[i], intersections[i]->distance);
    }
    for (size_t i = 0; i < count; i++) {
        add_surface(builder, intersections[i], &met[i], paths[i]);
        paths[i]->layer++;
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
static void escape(fly_tile_builder *builder, const fly_ray_path *path, float blur)
{
    fly_render_tile *tile = builder->tile;
    const float page = tile->is_reflected ? 0.0f
                       : path->bends == 0 || path->host == FLY_NO_FRAGMENT || !builder->surround
                           ? 1.0f
                           : page_share(builder->lens, path->ray.direction);
    if (page > 0.0f) {
        fly_vec3 *sum =
            path->host == FLY_NO_FRAGMENT ? &tile->background[path->pixel] : &builder->sites[path->host].page;
        *sum = fly_along(*sum, path->weight, page);
    }
    if (page < 1.0f) {
        if (tile->escape_count == builder->escape_capacity) {
            builder->escape_capacity = 2 * builder->escape_capacity + 256;
            tile->escapes = g_renew(fly_escape, tile->escapes, builder->escape_capacity);
        }
        tile->escapes[tile->escape_count++] =
            (fly_escape){path->ray.origin, path->ray.direction, fly_scale(path->weight, 1.0f - page), blur, path->host};
    }
}

/* Each ray stands for the directions about half way to the nearest other, so it blurs the surround by as much. Where
 * glass has thrown all of a pixel's rays apart, they are too few, and those of its neighbours must help. */
void fly_tile_builder_end_paths(fly_tile_builder *builder, const fly_ray_path *paths, size_t count, float gap)
{
    const float lone_gap = fly_minf(gap >= 0.0f ? gap : LONE_GAP * (float)paths->bends, FLY_WIDEST_GAP);
    const uint8_t passes = count > 1 && fly_paths_mean_gap(paths, MIN(count, FLY_PIXEL_RAYS)) > 0.7f * FLY_WIDEST_GAP;
    for (const fly_ray_path *path = paths; path < paths + count; path++) {
        if (fly_largest(path->weight) >= FAINTEST) {
            escape(builder, path, path->blur + 0.4f * (count > 1 ? fly_paths_gap(paths, count, path) : lone_gap));
        }
        if (path->host != FLY_NO_FRAGMENT && !builder->tile->is_reflected) {
            fly_fragment *host = &builder->tile->fragments[path->host];
            host->filter_passes = MAX(host->filter_passes, MAX(passes, fly_filter_passes(path->roughness)));
        }
    }
}

static bool goes_on(const fly_ray_path *path, const fly_intersection *next)
{
    return next->distance < INFINITY && path->layer < MOST_LAYERS &&
           !(path->medium && path->bends >= (path->is_faint ? FAINT_BENDS : MOST_BENDS));
}

void fly_tile_builder_follow(fly_tile_builder *builder, const fly_intersection *first_hits, fly_ray_path *paths,
                             size_t count)
{
    for (size_t first = 0; first < count; first += PATHS_AT_ONCE) {
        fly_ray_path *live[PATHS_AT_ONCE];
        fly_ray onward[PATHS_AT_ONCE];
        fly_intersection next_hits[PATHS_AT_ONCE];
        size_t live_count = MIN(count - first, PATHS_AT_ONCE);
        for (size_t i = 0; i < live_count; i++) {
            live[i] = &paths[first + i];
        }
        for (const fly_intersection *hits = first_hits + first; live_count > 0; hits = next_hits) {
            const fly_intersection *met[PATHS_AT_ONCE];
            size_t met_count = 0, left = 0;
            for (size_t i = 0; i < live_count; i++) {
                if (goes_on(live[i], &hits[i])) {
                    met[met_count] = &hits[i], live[met_count++] = live[i];
                }
            }
            for (size_t i = 0; i < met_count; i += FLY_HITS_AT_ONCE) {
                fly_tile_builder_add_hits(builder, met + i, live + i, MIN(met_count - i, FLY_HITS_AT_ONCE));
            }
            for (size_t i = 0; i < met_count; i++) {
                if (fly_largest(live[i]->weight) >= FAINTEST) {
                    onward[left] = live[i]->ray, live[left++] = live[i];
                }
            }
            live_count = left;
            (builder->tile->is_reflected ? fly_tracer_intersect_indirect
                                         : fly_tracer_intersect)(builder->tracer, onward, left, next_hits);
        }
    }
}

void fly_tile_builder_reweigh(fly_tile_builder *builder, fly_ray_path *path, float factor)
{
    fly_render_tile *tile = builder->tile;
    for (uint16_t i = tile->heads[path->pixel]; i != FLY_NO_FRAGMENT; i = tile->fragments[i].next) {
        if (!tile->is_reflected || tile->fragments[i].host == path->host) {
            tile->fragments[i].weight = fly_scale(tile->fragments[i].weight, factor);
        }
    }
    fly_path_reweigh(path, factor);
}

void fly_tile_builder_begin(fly_tile_builder *builder)
{
    builder->tile->matte = true;
    builder->tile->heads = g_new(uint16_t, FLY_TILE_PIXELS);
    memset(builder->tile->heads, UINT8_MAX, FLY_TILE_PIXELS * sizeof *builder->tile->heads);
}

static void survey(fly_render_tile *tile)
{
    fly_vec3 low = fly_splat(INFINITY), high = fly_splat(-INFINITY);
    size_t level_count = 0, mirror_count = 0;
    for (size_t i = 0; i < tile->count; i++) {
        const fly_fragment *fragment = &tile->fragments[i];
        low = fly_min3(low, fragment->origin), high = fly_max3(high, fragment->origin);
        level_count += fragment->is_level, mirror_count += fragment->is_mirror;
    }
    tile->bounds = (fly_sphere){fly_mix(low, high, 0.5f), 0.5f * fly_distance(low, high)};
    tile->has_cast = level_count<tile->count, tile->has_level = level_count> 0, tile->has_mirrors = mirror_count > 0;
}

void fly_tile_builder_complete(fly_tile_builder *builder)
{
    fly_render_tile *tile = builder->tile;
    if (tile->background || tile->is_reflected) {
        tile->anchors = fly_anchors_of(fly_render_tile_grid(tile), tile->count, tile->left - FLY_TILE_BORDER,
                                       tile->top - FLY_TILE_BORDER);
    }
    survey(tile);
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
