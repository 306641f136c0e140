/* Samples a tile's pixels with camera rays: one through each centre, one through each corner between centres that
 * differ, and many through a pixel whose centre differs from a corner. */
#include "studio/render/cpu/camera_rays.h"

#include "studio/render/cpu/tile_raster.h"

#include <string.h>

enum { SPAN = FLY_TILE_SPAN, PACKET = 16, OUTLINE_RAYS = 16, EDGE_RAYS = 8, MOST_SURFACES = 4, EDGES_AT_ONCE = 16 };

/* Every pixel within two of the tile gets a ray, and beyond that only an anchor's. */
enum { FIRST = FLY_TILE_BORDER - 2, WIDTH = FLY_TILE_SIDE + 4, RING = 4 * (SPAN / FLY_ANCHOR_STEP) };
enum { CENTERS = WIDTH * WIDTH + RING, SEED_STEP = WIDTH / 2 };

_Static_assert(WIDTH % 4 == 0, "centres are traced in squares of 4 x 4");

/* In sixteenths of a pixel, nearest the centre first, so that a surface is shaded near the middle of its pixel: a
 * Hammersley set, and the usual pattern of eight for multisampling. */
static const float outline_offsets[OUTLINE_RAYS][2] = {{6.5f, 6.5f},   {9.5f, 9.5f},   {5.5f, 10.5f}, {10.5f, 5.5f},
                                                       {8.5f, 1.5f},   {1.5f, 8.5f},   {7.5f, 14.5f}, {14.5f, 7.5f},
                                                       {3.5f, 12.5f},  {12.5f, 3.5f},  {4.5f, 2.5f},  {2.5f, 4.5f},
                                                       {11.5f, 13.5f}, {13.5f, 11.5f}, {0.5f, 0.5f},  {15.5f, 15.5f}};
static const float edge_offsets[EDGE_RAYS][2] = {{9, 5}, {7, 11}, {13, 9}, {5, 3}, {3, 13}, {1, 7}, {11, 15}, {15, 1}};

typedef enum pixel_kind { PLAIN, EDGE, OUTLINE /* an edge against the background, whose steps show most */ } pixel_kind;

/* A corner has the number of the pixel to its lower right. */
typedef struct camera_grid {
    fly_tile_builder *builder;
    const fly_bin *bin;
    uint16_t pixels[CENTERS]; /* of the rays, in the order in which they are traced */
    fly_ray rays[CENTERS];
    fly_intersection hits[CENTERS];
    uint16_t places[FLY_TILE_PIXELS]; /* each pixel's among those */
    uint8_t kinds[FLY_TILE_PIXELS];
    uint8_t differing[FLY_TILE_PIXELS]; /* how many of its corners */
    bool is_queued[FLY_TILE_PIXELS];
    uint16_t corners[FLY_TILE_PIXELS];
    size_t corner_count;
} camera_grid;

/* Under 1 if two hits about a pixel apart are on one smooth surface. */
static inline float difference(const fly_lens *lens, const fly_intersection *a, const fly_intersection *b)
{
    if (a->distance == INFINITY || b->distance == INFINITY) {
        return a->distance == b->distance ? 0.0f : INFINITY;
    }
    if (a->hit.mesh == b->hit.mesh && a->hit.primitive == b->hit.primitive) {
        return 0.0f;
    }
    const float gap =
        fabsf(fly_dot(fly_sub(a->hit.position, b->hit.position), a->normal)) / fly_lens_footprint(lens, a->distance);
    return (a->hit.mesh != b->hit.mesh || a->hit.mesh == FLY_SPHERES ? 1.0f : 0.0f) +
           fly_maxf(gap, 12.0f * (1.0f - fabsf(fly_dot(a->normal, b->normal))));
}

/* Returns whether any hit something. */
static bool trace_centers(camera_grid *grid)
{
    const fly_tile_builder *builder = grid->builder;
    const float left = (float)(builder->tile->left - FLY_TILE_BORDER) + 0.5f,
                top = (float)(builder->tile->top - FLY_TILE_BORDER) + 0.5f;
    int count = 0;
    for (int y = FIRST; y < FIRST + WIDTH; y += 4) {
        for (int x = FIRST; x < FIRST + WIDTH; x += 4, count += PACKET) {
            fly_lens_square(builder->lens, left + (float)x, top + (float)y, &grid->rays[count]);
            for (int i = 0; i < PACKET; i++) {
                grid->pixels[count + i] = (uint16_t)((y + i / 4) * SPAN + x + i % 4);
            }
        }
    }
    for (int i = 0; i < RING; i++, count++) {
        const int along = i % (RING / 4) * FLY_ANCHOR_STEP;
        const int sides[4] = {along, along * SPAN + SPAN - 1, FLY_TILE_PIXELS - 1 - along, (SPAN - 1 - along) * SPAN};
        grid->pixels[count] = (uint16_t)sides[i / (RING / 4)];
        grid->rays[count] = fly_pixel_ray(builder, grid->pixels[count], 0.5f, 0.5f);
    }
    if (!grid->bin || !fly_render_tile_rasterize(builder->tile, grid->bin, builder->tracer, builder->lens, grid->pixels,
                                                 grid->rays, CENTERS, grid->hits)) {
        fly_tracer_intersect(builder->tracer, grid->rays, CENTERS, grid->hits);
    }
    bool has_hit = false;
    for (int i = 0; i < CENTERS; i++) {
        grid->places[grid->pixels[i]] = (uint16_t)i;
        has_hit |= grid->hits[i].distance < INFINITY;
    }
    return has_hit;
}

static inline const fly_intersection *center_of(const camera_grid *grid, int pixel)
{
    return &grid->hits[grid->places[pixel]];
}

static void queue_corner(camera_grid *grid, int corner)
{
    const int x = corner % SPAN, y = corner / SPAN;
    if (MIN(x, y) > FIRST && MAX(x, y) < FIRST + WIDTH && !grid->is_queued[corner]) {
        grid->is_queued[corner] = true;
        grid->corners[grid->corner_count++] = (uint16_t)corner;
    }
}

static void queue_corners_between_surfaces(camera_grid *grid)
{
    const fly_lens *lens = grid->builder->lens;
    for (int y = FIRST; y < FIRST + WIDTH - 1; y++) {
        for (int pixel = y * SPAN + FIRST; pixel < y * SPAN + FIRST + WIDTH - 1; pixel++) {
            const fly_intersection *center = center_of(grid, pixel);
            if (difference(lens, center, center_of(grid, pixel + 1)) >= 1.0f) {
                queue_corner(grid, pixel + 1), queue_corner(grid, pixel + SPAN + 1);
            }
            if (difference(lens, center, center_of(grid, pixel + SPAN)) >= 1.0f) {
                queue_corner(grid, pixel + SPAN), queue_corner(grid, pixel + SPAN + 1);
            }
        }
    }
}

/* A thin line can run between two rows of centres. Some corners in every row and column find it. */
static void queue_seed_corners(camera_grid *grid)
{
    for (int y = FIRST + 1; y < FIRST + WIDTH; y++) {
        for (int x = FIRST + 1 + y % SEED_STEP; x < FIRST + WIDTH; x += SEED_STEP) {
            queue_corner(grid, y * SPAN + x);
        }
    }
}

/* Those in a square of this side, about a corner or about the pixel to its lower right. */
static void queue_corners_round(camera_grid *grid, int corner, int side)
{
    for (int i = 0; i < side * side; i++) {
        queue_corner(grid, corner + (i / side - 1) * SPAN + i % side - 1);
    }
}

/* Marks the pixels that differ from a corner. A corner or centre that differs from most of those round it is on a thin
 * line, which is followed. */
static void compare_corner(camera_grid *grid, int corner, const fly_intersection *hit)
{
    const int pixels[4] = {corner - SPAN - 1, corner - SPAN, corner - 1, corner};
    int differing = 0;
    for (int k = 0; k < 4; k++) {
        const float apart = difference(grid->builder->lens, center_of(grid, pixels[k]), hit);
        if (apart >= 1.0f) {
            differing++;
            grid->kinds[pixels[k]] = (uint8_t)MAX(grid->kinds[pixels[k]], apart == INFINITY ? OUTLINE : EDGE);
            if (++grid->differing[pixels[k]] == 3) {
                queue_corners_round(grid, pixels[k], 4);
            }
        }
    }
    if (differing >= 3) {
        queue_corners_round(grid, corner, 3);
    }
}

/* Returns whether any hit something. */
static bool trace_corners(camera_grid *grid)
{
    bool has_hit = false;
    for (size_t done = 0; done < grid->corner_count;) {
        const size_t count = MIN(grid->corner_count - done, PACKET);
        fly_ray rays[PACKET];
        fly_intersection hits[PACKET];
        for (size_t i = 0; i < count; i++) {
            rays[i] = fly_pixel_ray(grid->builder, grid->corners[done + i], 0.0f, 0.0f);
        }
        fly_tracer_intersect(grid->builder->tracer, rays, count, hits);
        for (size_t i = 0; i < count; i++) {
            compare_corner(grid, grid->corners[done++], &hits[i]);
            has_hit |= hits[i].distance < INFINITY;
        }
    }
    return has_hit;
}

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
            const float apart = difference(builder->lens, &hits[members[s][0]], &hits[i]);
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

static void add_edge_pixels(const camera_grid *grid, const uint16_t *pixels, size_t count)
{
    fly_tile_builder *builder = grid->builder;
    fly_ray rays[EDGES_AT_ONCE * OUTLINE_RAYS] = {0};
    fly_intersection hits[EDGES_AT_ONCE * OUTLINE_RAYS];
    size_t starts[EDGES_AT_ONCE + 1] = {0};
    for (size_t i = 0; i < count; i++) {
        const bool is_outline = grid->kinds[pixels[i]] == OUTLINE;
        starts[i + 1] = starts[i] + (is_outline ? OUTLINE_RAYS : EDGE_RAYS);
        for (size_t k = starts[i]; k < starts[i + 1]; k++) {
            const float *offset = (is_outline ? outline_offsets : edge_offsets)[k - starts[i]];
            rays[k] = fly_pixel_ray(builder, pixels[i], offset[0] / 16.0f, offset[1] / 16.0f);
        }
    }
    fly_tracer_intersect(builder->tracer, rays, starts[count], hits);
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
static void add_pixels(camera_grid *grid)
{
    fly_tile_builder *builder = grid->builder;
    uint16_t edges[EDGES_AT_ONCE], *glass = grid->corners;
    size_t edge_count = 0, glass_count = 0;
    hit_queue opaque;
    opaque.count = 0;
    for (size_t i = 0; i < CENTERS; i++) {
        const uint16_t pixel = grid->pixels[i];
        if (grid->kinds[pixel] != PLAIN && fly_pixel_is_within(pixel, 0)) {
            edges[edge_count++] = pixel;
        } else if (grid->hits[i].distance == INFINITY) {
            builder->tile->background[pixel] = fly_splat(1.0f);
        } else if (is_see_through(builder->scene, &grid->hits[i].hit)) {
            glass[glass_count++] = (uint16_t)i;
        } else {
            push_hit(builder, &opaque, pixel, &grid->rays[i], &grid->hits[i], 1.0f);
        }
        if (edge_count == EDGES_AT_ONCE || (edge_count > 0 && i + 1 == CENTERS)) {
            add_edge_pixels(grid, edges, edge_count);
            edge_count = 0;
        }
    }
    flush_hits(builder, &opaque);
    for (size_t k = 0; k < glass_count; k++) {
        grid->pixels[k] = grid->pixels[glass[k]], grid->hits[k] = grid->hits[glass[k]];
    }
    if (glass_count > 0) {
        fly_tile_builder_add_glass_pixels(builder, grid->pixels, grid->hits, glass_count);
    }
}

/* Returns whether the tile shows anything. */
static bool find_edges(camera_grid *grid)
{
    memset(grid->kinds, PLAIN, sizeof grid->kinds);
    memset(grid->differing, 0, sizeof grid->differing);
    memset(grid->is_queued, false, sizeof grid->is_queued);
    grid->corner_count = 0;
    const bool has_hit = trace_centers(grid);
    if (has_hit) {
        queue_corners_between_surfaces(grid);
    }
    queue_seed_corners(grid);
    return trace_corners(grid) || has_hit;
}

void fly_render_tile_trace(fly_render_tile *tile, const fly_bin *bin, const fly_tracer *tracer, const fly_lens *lens,
                           fly_tone tone, const fly_surround *surround, bool has_occlusion)
{
    fly_tile_builder builder = {tile, tracer, fly_tracer_scene(tracer), lens, tone, .surround = surround};
    g_autofree camera_grid *grid = g_new(camera_grid, 1);
    grid->builder = &builder, grid->bin = bin;
    if (!find_edges(grid)) {
        return;
    }
    fly_tile_builder_begin(&builder);
    tile->background = g_new0(fly_vec3, FLY_TILE_PIXELS);
    add_pixels(grid);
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
