/* Samples a tile's pixels with camera rays. */
#include "studio/render/cpu/tile_builder.h"

enum { SPAN = FLY_TILE_SPAN, CORNERS = SPAN + 1, EDGE_RAYS = 16 };
enum { MOST_SURFACES = 4, GLASS_RAYS = FLY_PATHS_AT_ONCE, GLASS_SHIFTS = 4 };

/* A Hammersley set, nearest the centre first, so that a surface is shaded near the middle of its pixel. */
static const uint8_t edge_offsets[EDGE_RAYS][2] = {{6, 6},   {9, 9},   {5, 10}, {10, 5}, {8, 1}, {1, 8},
                                                   {7, 14},  {14, 7},  {3, 12}, {12, 3}, {4, 2}, {2, 4},
                                                   {11, 13}, {13, 11}, {0, 0},  {15, 15}};

static fly_ray ray_through(const fly_tile_builder *builder, int pixel, float x, float y)
{
    int column = builder->tile->left - FLY_TILE_BORDER + pixel % SPAN,
        row = builder->tile->top - FLY_TILE_BORDER + pixel / SPAN;
    return fly_lens_ray(builder->lens, (float)column + x, (float)row + y);
}

static fly_ray_path path_of(const fly_tile_builder *builder, fly_ray ray, float weight, int number)
{
    const fly_lens *lens = builder->lens;
    return (fly_ray_path){ray,
                          fly_splat(weight),
                          lens->orthographic ? lens->pixel : 0.0f,
                          lens->orthographic ? 0.0f : lens->pixel,
                          .host = FLY_NO_FRAGMENT,
                          .fragment = FLY_NO_FRAGMENT,
                          .number = number};
}

/* Under 1 if two hits within a pixel are on one smooth surface. */
static float difference(const fly_tile_builder *builder, const fly_intersection *a, const fly_intersection *b)
{
    if (a->distance == INFINITY || b->distance == INFINITY) {
        return a->distance == b->distance ? 0.0f : INFINITY;
    }
    bool is_apart = a->hit.mesh != b->hit.mesh || (a->hit.mesh == FLY_SPHERES && a->hit.primitive != b->hit.primitive);
    float gap = fabsf(fly_dot(fly_sub(a->hit.position, b->hit.position), a->normal)) /
                fly_lens_footprint(builder->lens, a->distance);
    return (is_apart ? 1.0f : 0.0f) + fly_maxf(gap, 12.0f * (1.0f - fabsf(fly_dot(a->normal, b->normal))));
}

static bool is_on_veil(const fly_tile_builder *builder, const fly_hit *hit)
{
    return hit->mesh != FLY_SPHERES && FLY_AT(builder->scene->parts, fly_part, hit->mesh)->material->is_veil;
}

static void add_edge_pixel(fly_tile_builder *builder, int pixel)
{
    fly_ray rays[EDGE_RAYS];
    fly_intersection intersections[EDGE_RAYS];
    for (int i = 0; i < EDGE_RAYS; i++) {
        rays[i] = ray_through(builder, pixel, ((float)edge_offsets[i][0] + 0.5f) / EDGE_RAYS,
                              ((float)edge_offsets[i][1] + 0.5f) / EDGE_RAYS);
    }
    fly_tracer_intersect(builder->tracer, rays, EDGE_RAYS, intersections);
    int members[MOST_SURFACES][EDGE_RAYS] = {0}, counts[MOST_SURFACES] = {0}, surface_count = 0, misses = 0;
    for (int i = 0; i < EDGE_RAYS; i++) {
        int nearest = 0;
        float least = INFINITY;
        if (intersections[i].distance == INFINITY) {
            misses++;
            continue;
        }
        for (int s = 0; s < surface_count && least >= 1.0f; s++) {
            float apart = difference(builder, &intersections[members[s][0]], &intersections[i]);
            nearest = apart < least ? s : nearest;
            least = fly_minf(apart, least);
        }
        if (least >= 1.0f && surface_count < MOST_SURFACES) {
            nearest = surface_count++;
        }
        members[nearest][counts[nearest]++] = i;
    }
    builder->tile->background[pixel] = fly_splat((float)misses / EDGE_RAYS);
    for (int s = 0; s < surface_count; s++) {
        const fly_hit *first = &intersections[members[s][0]].hit;
        const bool is_glass =
            fly_scene_opacity(builder->scene, first).transmission > 0.0f || is_on_veil(builder, first);
        const int count = is_glass ? MIN(counts[s], GLASS_RAYS) : 1;
        fly_intersection hits[GLASS_RAYS];
        fly_ray_path paths[GLASS_RAYS];
        for (int k = 0; k < count; k++) {
            const int i = members[s][k * counts[s] / count];
            hits[k] = intersections[i];
            paths[k] =
                path_of(builder, rays[i], (float)counts[s] / (float)(EDGE_RAYS * count), count == GLASS_RAYS ? k : -1);
        }
        builder->merges = is_glass;
        fly_tile_builder_add_paths(builder, pixel, hits, paths, (size_t)count);
        builder->merges = false;
    }
}

/* A rotated grid, moved by one of four shifts that together fill a grid of 4 x 4 evenly. Returns whether the
 * pixel needs the other three, as it does where an edge shows through a veil. */
static bool add_glass_rays(fly_tile_builder *builder, int pixel, int shift, float weight)
{
    static const float offsets[GLASS_RAYS][2] = {
        {0.375f, 0.125f}, {0.875f, 0.375f}, {0.625f, 0.875f}, {0.125f, 0.625f}};
    static const float nudges[GLASS_SHIFTS] = {0.0f, 0.0625f, -0.0625f, -0.12f}; /* so no two share a row or column */
    fly_ray rays[GLASS_RAYS];
    fly_intersection intersections[GLASS_RAYS];
    fly_ray_path paths[GLASS_RAYS];
    for (int i = 0; i < GLASS_RAYS; i++) {
        rays[i] = ray_through(builder, pixel, fmodf(offsets[i][0] + 0.25f * (float)shift, 1.0f) + nudges[shift],
                              offsets[i][1] + nudges[shift]);
        paths[i] = path_of(builder, rays[i], weight, i);
    }
    fly_tracer_intersect(builder->tracer, rays, GLASS_RAYS, intersections);
    const bool is_veiled = intersections[0].distance < INFINITY && is_on_veil(builder, &intersections[0].hit);
    bool needs_more = fly_tile_builder_add_paths(builder, pixel, intersections, paths, GLASS_RAYS);
    for (int i = 1; i < GLASS_RAYS; i++) {
        needs_more |= is_veiled && paths[i].fragment != paths[0].fragment;
    }
    return needs_more;
}

/* Edges may lie behind glass, where the first hits cannot reveal them, so such a pixel is always supersampled. */
static void add_glass_pixel(fly_tile_builder *builder, int pixel)
{
    const size_t first_escape = builder->tile->escape_count;
    builder->merges = true;
    if (add_glass_rays(builder, pixel, 0, 1.0f / GLASS_RAYS)) {
        fly_tile_builder_reweigh(builder, pixel, first_escape, 1.0f / GLASS_SHIFTS);
        for (int shift = 1; shift < GLASS_SHIFTS; shift++) {
            add_glass_rays(builder, pixel, shift, 1.0f / (GLASS_RAYS * GLASS_SHIFTS));
        }
    }
    builder->merges = false;
}

static void add_pixel(fly_tile_builder *builder, int pixel, const fly_intersection *center,
                      const fly_intersection *top_left)
{
    const fly_intersection *corners[4] = {top_left, top_left + 1, top_left + CORNERS, top_left + CORNERS + 1};
    for (int k = 0; k < 4; k++) {
        if (difference(builder, center, corners[k]) >= 1.0f) {
            add_edge_pixel(builder, pixel);
            return;
        }
    }
    if (center->distance == INFINITY) {
        builder->tile->background[pixel] = fly_splat(1.0f);
        return;
    }
    const fly_opacity opacity = fly_scene_opacity(builder->scene, &center->hit);
    if (opacity.alpha < 1.0f || opacity.transmission > 0.0f) {
        add_glass_pixel(builder, pixel);
    } else {
        fly_ray_path path = path_of(builder, ray_through(builder, pixel, 0.5f, 0.5f), 1.0f, 0);
        fly_tile_builder_add_hit(builder, pixel, *center, &path);
    }
}

/* Traces a grid of camera rays in packets of 4 x 4. Returns whether anything was hit. */
static bool trace_grid(const fly_tile_builder *builder, int side, float offset, fly_intersection *grid)
{
    bool has_hit = false;
    for (int square = 0, across = (side + 3) / 4; square < across * across; square++) {
        fly_ray rays[16];
        fly_intersection intersections[16];
        int places[16];
        for (int i = 0; i < 16; i++) {
            int x = MIN(square % across * 4 + i % 4, side - 1), y = MIN(square / across * 4 + i / 4, side - 1);
            rays[i] = ray_through(builder, 0, (float)x + offset, (float)y + offset);
            places[i] = y * side + x;
        }
        fly_tracer_intersect(builder->tracer, rays, 16, intersections);
        for (int i = 0; i < 16; i++) {
            grid[places[i]] = intersections[i];
            has_hit |= intersections[i].distance < INFINITY;
        }
    }
    return has_hit;
}

void fly_render_tile_trace(fly_render_tile *tile, const fly_tracer *tracer, const fly_lens *lens, fly_tone tone,
                           const fly_surround *surround, bool has_occlusion)
{
    fly_tile_builder builder = {tile, tracer, fly_tracer_scene(tracer), lens, tone, .surround = surround};
    g_autofree fly_intersection *corners = g_new(fly_intersection, (size_t)CORNERS * CORNERS),
                                *centers = g_new(fly_intersection, FLY_TILE_PIXELS);
    if (!trace_grid(&builder, CORNERS, 0.0f, corners)) {
        return;
    }
    trace_grid(&builder, SPAN, 0.5f, centers);
    tile->matte = true;
    tile->background = g_new0(fly_vec3, FLY_TILE_PIXELS);
    for (int pixel = 0; pixel < FLY_TILE_PIXELS; pixel++) {
        add_pixel(&builder, pixel, &centers[pixel], &corners[pixel / SPAN * CORNERS + pixel % SPAN]);
        builder.starts[pixel + 1] = (uint16_t)tile->count;
    }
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
    const fly_pixel_hit *next = hits;
    for (int pixel = 0; pixel < FLY_TILE_PIXELS; pixel++) {
        if (next < hits + count && (next->y + FLY_TILE_BORDER) * SPAN + next->x + FLY_TILE_BORDER == pixel) {
            fly_ray_path path = path_of(&builder, next->ray, 1.0f, 0);
            fly_tile_builder_add_hit(&builder, pixel, next->intersection, &path);
            next++;
        }
        builder.starts[pixel + 1] = (uint16_t)tile->count;
    }
    fly_tile_builder_complete(&builder);
    g_free(builder.sites);
}
