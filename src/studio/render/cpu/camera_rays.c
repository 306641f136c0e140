/* Makes a tile's fragments from camera rays: one for most pixels, and many where surfaces meet. */
#include "studio/render/cpu/first_hits.h"
#include "studio/render/cpu/glass_pixels.h"
#include "studio/render/cpu/pixel_rays.h"

enum { SPAN = FLY_TILE_SPAN, OUTLINE_RAYS = 16, EDGE_RAYS = 8, MOST_SURFACES = 4, EDGES_AT_ONCE = 16 };

/* In sixteenths of a pixel, nearest the centre first, so that a surface is shaded near the middle of its pixel: a
 * Hammersley set, and the usual pattern of eight for multisampling. */
static const float outline_offsets[OUTLINE_RAYS][2] = {{6.5f, 6.5f},   {9.5f, 9.5f},   {5.5f, 10.5f}, {10.5f, 5.5f},
                                                       {8.5f, 1.5f},   {1.5f, 8.5f},   {7.5f, 14.5f}, {14.5f, 7.5f},
                                                       {3.5f, 12.5f},  {12.5f, 3.5f},  {4.5f, 2.5f},  {2.5f, 4.5f},
                                                       {11.5f, 13.5f}, {13.5f, 11.5f}, {0.5f, 0.5f},  {15.5f, 15.5f}};
static const float edge_offsets[EDGE_RAYS][2] = {{9, 5}, {7, 11}, {13, 9}, {5, 3}, {3, 13}, {1, 7}, {11, 15}, {15, 1}};

static inline bool is_see_through(const fly_scene *scene, const fly_hit *hit)
{
    if (hit->mesh == FLY_SPHERES || fly_material_is_opaque(FLY_AT(scene->parts, fly_part, hit->mesh)->material)) {
        return false;
    }
    const fly_opacity opacity = fly_scene_opacity(scene, hit);
    return opacity.alpha < 1.0f || opacity.transmission > 0.0f;
}

/* Hits on opaque surfaces, which are added in batches. */
typedef struct hit_queue {
    size_t count;
    fly_ray_path paths[FLY_HITS_AT_ONCE];
    const fly_intersection *hits[FLY_HITS_AT_ONCE];
} hit_queue;

static void flush_hits(fly_tile_builder *builder, hit_queue *queue)
{
    fly_ray_path *paths[FLY_HITS_AT_ONCE];
    for (size_t i = 0; i < FLY_HITS_AT_ONCE; i++) {
        paths[i] = &queue->paths[i];
    }
    fly_tile_builder_add_hits(builder, queue->hits, paths, queue->count);
    queue->count = 0;
}

static inline void push_hit(fly_tile_builder *builder, hit_queue *queue, int pixel, const fly_ray *ray,
                            const fly_intersection *hit, float weight)
{
    fly_start_camera_path(&queue->paths[queue->count], builder->lens, pixel, ray, weight, 0);
    queue->hits[queue->count++] = hit;
    if (queue->count == FLY_HITS_AT_ONCE) {
        flush_hits(builder, queue);
    }
}

/* Paths that start on the see-through surfaces of edge pixels. Each surface's are in a row. */
typedef struct edge_paths {
    size_t count;
    fly_ray_path paths[EDGES_AT_ONCE * (MOST_SURFACES + FLY_PIXEL_RAYS)];
    fly_intersection hits[EDGES_AT_ONCE * (MOST_SURFACES + FLY_PIXEL_RAYS)];
} edge_paths;

static void add_edge_pixel(fly_tile_builder *builder, int pixel, const fly_ray *rays, const fly_intersection *hits,
                           int count, hit_queue *opaque, edge_paths *onward)
{
    int members[MOST_SURFACES][OUTLINE_RAYS], counts[MOST_SURFACES] = {0}, surface_count = 0, misses = 0;
    for (int i = 0; i < count; i++) {
        int nearest = 0;
        float least = INFINITY;
        if (hits[i].distance == INFINITY) {
            misses++;
            continue;
        }
        for (int s = 0; s < surface_count && least >= 1.0f; s++) {
            const float apart = fly_hits_apart(builder->lens, &hits[members[s][0]], &hits[i]);
            nearest = apart < least ? s : nearest;
            least = fly_minf(apart, least);
        }
        if (least >= 1.0f && surface_count < MOST_SURFACES) {
            nearest = surface_count++;
        }
        members[nearest][counts[nearest]++] = i;
    }
    builder->tile->background[pixel] = fly_splat((float)misses / (float)count);
    for (int s = 0; s < surface_count; s++) {
        const fly_hit *first = &hits[members[s][0]].hit;
        const bool is_glass =
            fly_scene_opacity(builder->scene, first).transmission > 0.0f || fly_hit_is_on_veil(builder->scene, first);
        const int path_count = is_glass ? (counts[s] * FLY_PIXEL_RAYS + count - 1) / count : 1;
        const float weight = (float)counts[s] / (float)(count * path_count);
        for (int k = 0; k < path_count; k++) {
            const int i = members[s][k * counts[s] / path_count];
            if (is_glass || is_see_through(builder->scene, &hits[i].hit)) {
                fly_start_camera_path(&onward->paths[onward->count], builder->lens, pixel, &rays[i], weight,
                                      path_count == FLY_PIXEL_RAYS ? k : -1);
                onward->hits[onward->count++] = hits[i];
            } else {
                push_hit(builder, opaque, pixel, &rays[i], &hits[i], weight);
            }
        }
    }
}

static void add_edge_pixels(fly_tile_builder *builder, const fly_first_hits *found, const uint16_t *pixels,
                            size_t count)
{
    fly_ray rays[EDGES_AT_ONCE * OUTLINE_RAYS] = {0};
    fly_intersection hits[EDGES_AT_ONCE * OUTLINE_RAYS];
    size_t starts[EDGES_AT_ONCE + 1] = {0};
    for (size_t i = 0; i < count; i++) {
        const bool is_outline = found->kinds[pixels[i]] == FLY_OUTLINE_PIXEL;
        starts[i + 1] = starts[i] + (is_outline ? OUTLINE_RAYS : EDGE_RAYS);
        for (size_t k = starts[i]; k < starts[i + 1]; k++) {
            const float *offset = (is_outline ? outline_offsets : edge_offsets)[k - starts[i]];
            rays[k] = fly_pixel_ray(builder, pixels[i], offset[0] / 16.0f, offset[1] / 16.0f);
        }
    }
    for (size_t i = 0, first = 0; i <= count; i++) {
        const bool is_settled = i < count && builder->scene->geometry.mesh_count == 0 &&
                                fly_first_hits_among_spheres(found, builder, pixels[i], rays + starts[i],
                                                             starts[i + 1] - starts[i], hits + starts[i]);
        if (is_settled || i == count) {
            fly_tracer_intersect(builder->tracer, rays + starts[first], starts[i] - starts[first],
                                 hits + starts[first]);
            first = i + 1;
        }
    }
    edge_paths onward;
    hit_queue opaque;
    onward.count = opaque.count = 0;
    for (size_t i = 0; i < count; i++) {
        add_edge_pixel(builder, pixels[i], rays + starts[i], hits + starts[i], (int)(starts[i + 1] - starts[i]),
                       &opaque, &onward);
    }
    flush_hits(builder, &opaque);
    builder->merges = true;
    fly_tile_builder_follow(builder, onward.hits, onward.paths, onward.count);
    builder->merges = false;
    for (size_t first = 0, end = 0; first < onward.count; first = end) {
        while (end < onward.count && onward.paths[end].pixel == onward.paths[first].pixel) {
            end++;
        }
        fly_tile_builder_end_paths(builder, &onward.paths[first], end - first, -1.0f);
    }
}

/* The border only lends its light to the filters, so it needs no anti-aliasing. */
static void add_pixels(fly_tile_builder *builder, fly_first_hits *found)
{
    uint16_t edges[EDGES_AT_ONCE], glass[FLY_CENTERS];
    size_t edge_count = 0, glass_count = 0;
    hit_queue opaque;
    opaque.count = 0;
    for (size_t i = 0; i < FLY_CENTERS; i++) {
        const uint16_t pixel = found->pixels[i];
        if (found->kinds[pixel] != FLY_PLAIN_PIXEL && fly_pixel_is_within(pixel, 0)) {
            edges[edge_count++] = pixel;
        } else if (found->hits[i].distance == INFINITY) {
            builder->tile->background[pixel] = fly_splat(1.0f);
        } else if (is_see_through(builder->scene, &found->hits[i].hit)) {
            glass[glass_count++] = (uint16_t)i;
        } else {
            push_hit(builder, &opaque, pixel, &found->rays[i], &found->hits[i], 1.0f);
        }
        if (edge_count == EDGES_AT_ONCE || (edge_count > 0 && i + 1 == FLY_CENTERS)) {
            add_edge_pixels(builder, found, edges, edge_count);
            edge_count = 0;
        }
    }
    flush_hits(builder, &opaque);
    for (size_t k = 0; k < glass_count; k++) {
        found->pixels[k] = found->pixels[glass[k]], found->hits[k] = found->hits[glass[k]];
    }
    if (glass_count > 0) {
        fly_tile_builder_add_glass_pixels(builder, found->pixels, found->hits, glass_count);
    }
}

void fly_render_tile_trace(fly_render_tile *tile, const fly_bin *bin, const fly_tracer *tracer, const fly_lens *lens,
                           fly_tone tone, const fly_surround *surround, bool has_occlusion)
{
    fly_tile_builder builder = {tile, tracer, fly_tracer_scene(tracer), lens, tone, .surround = surround};
    g_autofree fly_first_hits *found = g_new(fly_first_hits, 1);
    if (!fly_first_hits_find(found, &builder, bin)) {
        return;
    }
    fly_tile_builder_begin(&builder);
    tile->background = g_new0(fly_vec3, FLY_TILE_PIXELS);
    add_pixels(&builder, found);
    fly_tile_builder_complete(&builder);
    if (surround && tile->count > 0 && !tile->matte) {
        fly_tile_builder_reflect(&builder, has_occlusion);
    }
    g_free(builder.sites);
}

void fly_render_tile_from_hits(fly_render_tile *tile, const fly_tracer *tracer, const fly_lens *lens, fly_tone tone,
                               const fly_pixel_hit *hits, size_t count)
{
    *tile = (fly_render_tile){.matte = true};
    if (count == 0) {
        return;
    }
    fly_tile_builder builder = {tile, tracer, fly_tracer_scene(tracer), lens, .tone = tone};
    fly_tile_builder_begin(&builder);
    hit_queue queue = {0};
    for (const fly_pixel_hit *hit = hits; hit < hits + count; hit++) {
        const int pixel = (hit->y + FLY_TILE_BORDER) * SPAN + hit->x + FLY_TILE_BORDER;
        push_hit(&builder, &queue, pixel, &hit->ray, &hit->intersection, 1.0f);
    }
    flush_hits(&builder, &queue);
    fly_tile_builder_complete(&builder);
    g_free(builder.sites);
}
