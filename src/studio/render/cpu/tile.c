#include "studio/render/cpu/tile.h"

#include "studio/scene/scene.h"

enum { SPAN = FLY_TILE_SPAN, CORNERS = SPAN + 1, EDGE_RAYS = 16, MOST_SURFACES = 4, GLASS_RAYS = 4 };

/* A ray's first layers are each shaded. Later ones share the shading of the one before, where they can. */
enum { SHADED_LAYERS = 6, MOST_LAYERS = 4096, FRAGMENTS_PER_PIXEL = FLY_MOST_FRAGMENTS / FLY_TILE_PIXELS };

#define FAINTEST 0.002f /* a ray with less weight ends */

_Static_assert(MOST_SURFACES <= GLASS_RAYS, "add_layers takes both");
_Static_assert(FRAGMENTS_PER_PIXEL >= 2 * GLASS_RAYS, "each ray needs its first fragment and its last");

/* A Hammersley set, nearest the centre first, so that a surface is shaded near the middle of its pixel. */
static const uint8_t edge_offsets[EDGE_RAYS][2] = {{6, 6},   {9, 9},   {5, 10}, {10, 5}, {8, 1}, {1, 8},
                                                   {7, 14},  {14, 7},  {3, 12}, {12, 3}, {4, 2}, {2, 4},
                                                   {11, 13}, {13, 11}, {0, 0},  {15, 15}};

/* The tangent plane at a fragment, for deciding whether another lies on the same surface. */
typedef struct local_plane {
    fly_vec3 normal; /* before any normal map */
    float per_gap;   /* 1 / the widest step that is still one surface */
    uint32_t mesh;
} local_plane;

typedef struct tile_builder {
    fly_render_tile *tile;
    const fly_tracer *tracer;
    const fly_scene *scene;
    const fly_lens *lens;
    fly_tone tone;
    size_t capacity;
    bool merges; /* a hit is merged into a fragment of the same surface in its pixel */
    local_plane *planes;
    uint16_t starts[FLY_TILE_PIXELS + 1];
} tile_builder;

static fly_ray ray_through(const tile_builder *builder, int pixel, float x, float y)
{
    int column = builder->tile->left - FLY_TILE_BORDER + pixel % SPAN,
        row = builder->tile->top - FLY_TILE_BORDER + pixel / SPAN;
    return fly_lens_ray(builder->lens, (float)column + x, (float)row + y);
}

static void reserve(tile_builder *builder, size_t capacity)
{
    fly_render_tile *tile = builder->tile;
    builder->capacity = capacity;
    builder->planes = g_renew(local_plane, builder->planes, capacity);
    tile->fragments = g_renew(fly_fragment, tile->fragments, capacity);
    tile->samples = g_renew(fly_sample_block, tile->samples, capacity / FLY_BLOCK);
    tile->colors = g_renew(fly_color_block, tile->colors, capacity / FLY_BLOCK);
}

/* Under 1 if another fragment lies on the same smooth surface as this place. */
static float apart_from(const tile_builder *builder, size_t other, fly_vec3 origin, local_plane here)
{
    float gap = fabsf(fly_dot(fly_sub(builder->tile->fragments[other].origin, origin), here.normal)) * here.per_gap;
    return fly_maxf(gap, 5.0f * (1.0f - fly_dot(here.normal, builder->planes[other].normal)));
}

/* A ray on its way through see-through layers. */
typedef struct layer_path {
    fly_vec3 weight;
    int layer;
    size_t fragment; /* of the layer before */
} layer_path;

/* Whether a see-through layer reuses the fragment before it. That bounds the fragments in a pixel, and leaves room
 * for the opaque surfaces at which its rays end. */
static bool shares_shading(const tile_builder *builder, int pixel, const layer_path *path, uint32_t mesh)
{
    const fly_part *parts = (const fly_part *)builder->scene->parts->data;
    return builder->tile->count + GLASS_RAYS >= (size_t)(pixel + 1) * FRAGMENTS_PER_PIXEL ||
           (path->layer >= SHADED_LAYERS &&
            parts[builder->planes[path->fragment].mesh].material == parts[mesh].material);
}

/* Adds a fragment for a hit, and multiplies the path's weight by the surface's transmittance. Glass is thin: it
 * tints and reflects, but does not refract. */
static void add_fragment(tile_builder *builder, int pixel, const fly_ray *ray, fly_intersection intersection,
                         layer_path *path)
{
    fly_render_tile *tile = builder->tile;
    const fly_geometry *geometry = &builder->scene->geometry;
    fly_vec3 to_eye = fly_scale(ray->direction, -1.0f), through = {0};
    float footprint = intersection.hit.footprint = fly_lens_footprint(builder->lens, intersection.distance);
    fly_point point = fly_geometry_point(geometry, &intersection.hit, to_eye);
    local_plane plane = {point.normal, 1.0f / (1.5f * footprint), intersection.hit.mesh};
    if (geometry->paint) {
        geometry->paint(geometry->paint_user, &intersection.hit, &point);
    }
    const fly_vec3 given_color = point.material.color;
    point.material = fly_tone_material(builder->tone, point.material);
    fly_opacity opacity = fly_scene_opacity(builder->scene, &intersection.hit);
    float glass = opacity.transmission * (1.0f - point.material.metallic);
    if (opacity.alpha < 1.0f || glass > 0.0f) {
        float edge_on = powf(1.0f - fly_minf(fabsf(fly_dot(point.normal, to_eye)), 1.0f), 5.0f);
        through =
            fly_along(fly_splat(1.0f - opacity.alpha), given_color, opacity.alpha * glass * 0.96f * (1.0f - edge_on));
        point.material.transmission *= 0.985f;
    }
    const fly_vec3 origin = fly_along(point.lifted, point.face_normal, 0.2f * footprint + 2e-6f);
    const fly_vec3 weight = fly_scale(path->weight, opacity.alpha);
    path->weight = fly_mul(path->weight, through);
    /* The rays of a glass pixel mostly meet the same layers. */
    size_t like = builder->merges ? builder->starts[pixel] : tile->count;
    while (like < tile->count &&
           !(builder->planes[like].mesh == plane.mesh && apart_from(builder, like, origin, plane) < 1.0f)) {
        like++;
    }
    if (like < tile->count || fly_largest(path->weight) < FAINTEST ||
        !shares_shading(builder, pixel, path, plane.mesh)) {
        path->fragment = like;
    }
    if (path->fragment < tile->count) {
        tile->fragments[path->fragment].weight = fly_add(tile->fragments[path->fragment].weight, weight);
        return;
    }
    if (tile->count == builder->capacity) {
        reserve(builder, MIN(2 * builder->capacity, FLY_MOST_FRAGMENTS));
    }
    builder->planes[tile->count] = plane;
    tile->matte &= fly_material_is_matte(&point.material);
    tile->fragments[tile->count] = (fly_fragment){
        .origin = origin,
        .weight = weight,
        .pixel = (uint16_t)pixel,
        .is_level = intersection.hit.mesh == FLY_SPHERES || geometry->meshes[intersection.hit.mesh].is_scenery,
        .stratum = (uint8_t)((tile->left + pixel % SPAN) % 3 + (tile->top + pixel / SPAN) % 3 * 3),
    };
    fly_sample_store(tile->samples, tile->colors, tile->count++, &point, to_eye);
}

/* Follows up to GLASS_RAYS rays through see-through layers, together. What passes the last shows the background. */
static void add_layers(tile_builder *builder, int pixel, fly_ray *rays, fly_intersection *intersections,
                       layer_path *paths, size_t count)
{
    while (count > 0) {
        fly_ray onward[GLASS_RAYS];
        float behind[GLASS_RAYS];
        size_t left = 0;
        for (size_t i = 0; i < count; i++) {
            if (paths[i].layer == MOST_LAYERS || intersections[i].distance == INFINITY) {
                builder->tile->background[pixel] = fly_add(builder->tile->background[pixel], paths[i].weight);
                continue;
            }
            add_fragment(builder, pixel, &rays[i], intersections[i], &paths[i]);
            if (fly_largest(paths[i].weight) >= FAINTEST) {
                paths[left] = paths[i];
                paths[left].layer++;
                rays[left] = onward[left] = rays[i];
                behind[left] = intersections[i].distance * (1.0f + 1e-5f);
                onward[left].origin = fly_along(rays[i].origin, rays[i].direction, behind[left]);
                left++;
            }
        }
        if ((count = left) > 0) {
            fly_tracer_intersect(builder->tracer, onward, count, intersections);
        }
        for (size_t i = 0; i < count; i++) {
            intersections[i].distance += behind[i];
        }
    }
}

/* Under 1 if two hits within a pixel are on one smooth surface. */
static float difference(const tile_builder *builder, const fly_intersection *a, const fly_intersection *b)
{
    if (a->distance == INFINITY || b->distance == INFINITY) {
        return a->distance == b->distance ? 0.0f : INFINITY;
    }
    bool is_apart = a->hit.mesh != b->hit.mesh || (a->hit.mesh == FLY_SPHERES && a->hit.primitive != b->hit.primitive);
    float gap = fabsf(fly_dot(fly_sub(a->hit.position, b->hit.position), a->normal)) /
                fly_lens_footprint(builder->lens, a->distance);
    return (is_apart ? 1.0f : 0.0f) + fly_maxf(gap, 12.0f * (1.0f - fabsf(fly_dot(a->normal, b->normal))));
}

static void add_edge_pixel(tile_builder *builder, int pixel)
{
    fly_ray rays[EDGE_RAYS];
    fly_intersection intersections[EDGE_RAYS];
    for (int i = 0; i < EDGE_RAYS; i++) {
        rays[i] = ray_through(builder, pixel, ((float)edge_offsets[i][0] + 0.5f) / EDGE_RAYS,
                              ((float)edge_offsets[i][1] + 0.5f) / EDGE_RAYS);
    }
    fly_tracer_intersect(builder->tracer, rays, EDGE_RAYS, intersections);
    int firsts[MOST_SURFACES] = {0}, counts[MOST_SURFACES] = {0}, surface_count = 0, misses = 0;
    for (int i = 0; i < EDGE_RAYS; i++) {
        int nearest = 0;
        float least = INFINITY;
        if (intersections[i].distance == INFINITY) {
            misses++;
            continue;
        }
        for (int s = 0; s < surface_count && least >= 1.0f; s++) {
            float apart = difference(builder, &intersections[firsts[s]], &intersections[i]);
            nearest = apart < least ? s : nearest;
            least = fly_minf(apart, least);
        }
        if (least >= 1.0f && surface_count < MOST_SURFACES) {
            nearest = surface_count++;
            firsts[nearest] = i;
        }
        counts[nearest]++;
    }
    builder->tile->background[pixel] = fly_splat((float)misses / EDGE_RAYS);
    layer_path paths[MOST_SURFACES];
    for (int s = 0; s < surface_count; s++) {
        rays[s] = rays[firsts[s]], intersections[s] = intersections[firsts[s]];
        paths[s] = (layer_path){.weight = fly_splat((float)counts[s] / EDGE_RAYS)};
    }
    add_layers(builder, pixel, rays, intersections, paths, (size_t)surface_count);
}

/* Edges may lie behind glass, where the first hits cannot reveal them, so such a pixel is always supersampled. */
static void add_glass_pixel(tile_builder *builder, int pixel)
{
    static const float offsets[GLASS_RAYS][2] = {
        {0.375f, 0.125f}, {0.875f, 0.375f}, {0.625f, 0.875f}, {0.125f, 0.625f}};
    fly_ray rays[GLASS_RAYS];
    fly_intersection intersections[GLASS_RAYS];
    layer_path paths[GLASS_RAYS];
    for (int i = 0; i < GLASS_RAYS; i++) {
        paths[i] = (layer_path){.weight = fly_splat(1.0f / GLASS_RAYS)};
        rays[i] = ray_through(builder, pixel, offsets[i][0], offsets[i][1]);
    }
    fly_tracer_intersect(builder->tracer, rays, GLASS_RAYS, intersections);
    builder->merges = true;
    add_layers(builder, pixel, rays, intersections, paths, GLASS_RAYS);
    builder->merges = false;
}

static void add_pixel(tile_builder *builder, int pixel, const fly_intersection *center,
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
        const fly_ray ray = ray_through(builder, pixel, 0.5f, 0.5f);
        add_fragment(builder, pixel, &ray, *center, &(layer_path){.weight = fly_splat(1.0f)});
    }
}

static uint16_t find_neighbour(const tile_builder *builder, size_t index, int pixel)
{
    const fly_fragment *fragments = builder->tile->fragments;
    local_plane here = builder->planes[index];
    uint16_t best = FLY_NO_NEIGHBOUR;
    float least = 1.0f;
    for (uint16_t other = builder->starts[pixel]; other < builder->starts[pixel + 1]; other++) {
        const float apart = apart_from(builder, other, fragments[index].origin, here);
        best = apart < least ? other : best;
        least = fly_minf(apart, least);
    }
    return best;
}

static void connect_neighbours(const tile_builder *builder)
{
    for (size_t i = 0; i < builder->tile->count; i++) {
        fly_fragment *fragment = &builder->tile->fragments[i];
        const int column = fragment->pixel % SPAN, row = fragment->pixel / SPAN;
#pragma GCC unroll 9
        for (int k = 0; k < 9; k++) {
            int x = column + k % 3 - 1, y = row + k / 3 - 1;
            uint16_t neighbour = k != 4 && x >= 0 && x < SPAN && y >= 0 && y < SPAN
                                     ? find_neighbour(builder, i, y * SPAN + x)
                                     : FLY_NO_NEIGHBOUR;
            if (neighbour != FLY_NO_NEIGHBOUR) {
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

/* Traces a grid of camera rays in packets of 4 x 4. Returns whether anything was hit. */
static bool trace_grid(const tile_builder *builder, int side, float offset, fly_intersection *grid)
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

/* Connects the fragments, pads the last block of samples, and trims the arrays. */
static void complete(tile_builder *builder)
{
    fly_render_tile *tile = builder->tile;
    connect_neighbours(builder);
    tile->bounds = bounds_of(tile);
    tile->block_count = fly_round_up(tile->count, FLY_BLOCK) / FLY_BLOCK;
    for (size_t i = tile->count; i < tile->block_count * FLY_BLOCK; i++) {
        fly_sample_store(tile->samples, tile->colors, i, &(fly_point){.material = fly_clay()}, fly_splat(0.0f));
    }
    reserve(builder, tile->block_count * FLY_BLOCK);
    g_free(builder->planes);
}

void fly_render_tile_trace(fly_render_tile *tile, const fly_tracer *tracer, const fly_lens *lens, fly_tone tone)
{
    tile_builder builder = {
        .tone = tone, .tile = tile, .tracer = tracer, .scene = fly_tracer_scene(tracer), .lens = lens};
    g_autofree fly_intersection *corners = g_new(fly_intersection, (size_t)CORNERS * CORNERS),
                                *centers = g_new(fly_intersection, FLY_TILE_PIXELS);
    if (!trace_grid(&builder, CORNERS, 0.0f, corners)) {
        return;
    }
    trace_grid(&builder, SPAN, 0.5f, centers);
    tile->matte = true;
    tile->background = g_new0(fly_vec3, FLY_TILE_PIXELS);
    reserve(&builder, 4096);
    for (int pixel = 0; pixel < FLY_TILE_PIXELS; pixel++) {
        add_pixel(&builder, pixel, &centers[pixel], &corners[pixel / SPAN * CORNERS + pixel % SPAN]);
        builder.starts[pixel + 1] = (uint16_t)tile->count;
    }
    complete(&builder);
}

void fly_render_tile_from_hits(fly_render_tile *tile, const fly_tracer *tracer, const fly_lens *lens, fly_tone tone,
                               const fly_pixel_hit *hits, size_t count)
{
    *tile = (fly_render_tile){.matte = true};
    if (count == 0) {
        return;
    }
    tile_builder builder = {
        .tone = tone, .tile = tile, .tracer = tracer, .scene = fly_tracer_scene(tracer), .lens = lens};
    reserve(&builder, fly_round_up(count, FLY_BLOCK));
    const fly_pixel_hit *next = hits;
    for (int pixel = 0; pixel < FLY_TILE_PIXELS; pixel++) {
        if (next < hits + count && (next->y + FLY_TILE_BORDER) * SPAN + next->x + FLY_TILE_BORDER == pixel) {
            add_fragment(&builder, pixel, &next->ray, next->intersection, &(layer_path){.weight = fly_splat(1.0f)});
            next++;
        }
        builder.starts[pixel + 1] = (uint16_t)tile->count;
    }
    complete(&builder);
}

void fly_render_tile_clear(fly_render_tile *tile)
{
    g_free(tile->fragments);
    g_free(tile->samples);
    g_free(tile->colors);
    g_free(tile->emission);
    g_free(tile->background);
    g_free(tile->shadows);
    *tile = (fly_render_tile){.left = tile->left, .top = tile->top};
}
