#include "studio/render/cpu/first_hits.h"

#include "studio/render/cpu/pixel_rays.h"
#include "studio/render/cpu/tile_raster.h"

enum { SPAN = FLY_TILE_SPAN, FIRST = FLY_TILE_BORDER - 2, WIDTH = FLY_CENTERS_WIDTH, RING = FLY_CENTERS_RING };
enum { PACKET = 16, SEED_STEP = WIDTH / 2 };

_Static_assert(WIDTH % 4 == 0, "centres are traced in squares of 4 x 4");

/* A corner has the number of the pixel to its lower right. */
typedef struct camera_grid {
    const fly_tile_builder *builder;
    const fly_bin *bin;
    fly_first_hits *found;
    uint8_t differing[FLY_TILE_PIXELS]; /* how many of its corners */
    bool is_queued[FLY_TILE_PIXELS];
    uint16_t corners[FLY_TILE_PIXELS];
    size_t corner_count;
} camera_grid;

/* Returns whether any hit something. */
static bool trace_centers(camera_grid *grid)
{
    const fly_tile_builder *builder = grid->builder;
    const float left = (float)(builder->tile->left - FLY_TILE_BORDER) + 0.5f,
                top = (float)(builder->tile->top - FLY_TILE_BORDER) + 0.5f;
    int count = 0;
    for (int y = FIRST; y < FIRST + WIDTH; y += 4) {
        for (int x = FIRST; x < FIRST + WIDTH; x += 4, count += PACKET) {
            fly_lens_square(builder->lens, left + (float)x, top + (float)y, &grid->found->rays[count]);
            for (int i = 0; i < PACKET; i++) {
                grid->found->pixels[count + i] = (uint16_t)((y + i / 4) * SPAN + x + i % 4);
            }
        }
    }
    for (int i = 0; i < RING; i++, count++) {
        const int along = i % (RING / 4) * FLY_ANCHOR_STEP;
        const int sides[4] = {along, along * SPAN + SPAN - 1, FLY_TILE_PIXELS - 1 - along, (SPAN - 1 - along) * SPAN};
        grid->found->pixels[count] = (uint16_t)sides[i / (RING / 4)];
        grid->found->rays[count] = fly_pixel_ray(builder, grid->found->pixels[count], 0.5f, 0.5f);
    }
    if (!grid->bin ||
        !fly_render_tile_rasterize(builder->tile, grid->bin, builder->tracer, builder->lens, grid->found->pixels,
                                   grid->found->rays, FLY_CENTERS, grid->found->hits)) {
        fly_tracer_intersect(builder->tracer, grid->found->rays, FLY_CENTERS, grid->found->hits);
    }
    bool has_hit = false;
    for (int i = 0; i < FLY_CENTERS; i++) {
        grid->found->places[grid->found->pixels[i]] = (uint16_t)i;
        has_hit |= grid->found->hits[i].distance < INFINITY;
    }
    return has_hit;
}

static inline const fly_intersection *center_of(const camera_grid *grid, int pixel)
{
    return &grid->found->hits[grid->found->places[pixel]];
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
            if (fly_hits_apart(lens, center, center_of(grid, pixel + 1)) >= 1.0f) {
                queue_corner(grid, pixel + 1), queue_corner(grid, pixel + SPAN + 1);
            }
            if (fly_hits_apart(lens, center, center_of(grid, pixel + SPAN)) >= 1.0f) {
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
        const float apart = fly_hits_apart(grid->builder->lens, center_of(grid, pixels[k]), hit);
        if (apart >= 1.0f) {
            differing++;
            grid->found->kinds[pixels[k]] =
                (uint8_t)MAX(grid->found->kinds[pixels[k]], apart == INFINITY ? FLY_OUTLINE_PIXEL : FLY_EDGE_PIXEL);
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

bool fly_first_hits_find(fly_first_hits *found, const fly_tile_builder *builder, const fly_bin *bin)
{
    camera_grid grid = {builder, bin, .found = found};
    memset(found->kinds, FLY_PLAIN_PIXEL, sizeof found->kinds);
    const bool has_hit = trace_centers(&grid);
    if (has_hit) {
        queue_corners_between_surfaces(&grid);
    }
    queue_seed_corners(&grid);
    return trace_corners(&grid) || has_hit;
}

/* To the near side, or INFINITY. Measured from the ray's closest point, which keeps small spheres precise. */
static inline float distance_to(const fly_ray *ray, fly_sphere sphere)
{
    const fly_vec3 offset = fly_sub(sphere.center, ray->origin);
    const float along = fly_dot(offset, ray->direction);
    const fly_vec3 aside = fly_along(offset, ray->direction, -along);
    const float square = sphere.radius * sphere.radius - fly_dot(aside, aside), distance = along - sqrtf(fabsf(square));
    return square >= 0.0f && distance > 0.0f ? distance : INFINITY;
}

bool fly_first_hits_among_spheres(const fly_first_hits *found, const fly_tile_builder *builder, int pixel,
                                  const fly_ray *rays, size_t count, fly_intersection *hits)
{
    const fly_sphere *spheres = builder->scene->geometry.spheres;
    uint32_t seen[9];
    size_t seen_count = 0;
    for (int k = 0; k < 9; k++) {
        const fly_intersection *center = &found->hits[found->places[pixel + (k / 3 - 1) * SPAN + k % 3 - 1]];
        if (center->distance == INFINITY || center->hit.mesh != FLY_SPHERES ||
            spheres[center->hit.primitive].radius < 3.0f * fly_lens_footprint(builder->lens, center->distance)) {
            return false;
        }
        size_t like = 0;
        for (seen[seen_count] = center->hit.primitive; seen[like] != center->hit.primitive;) {
            like++;
        }
        seen_count += like == seen_count;
    }
    for (size_t i = 0; i < count; i++) {
        float least = INFINITY;
        uint32_t nearest = 0;
        for (size_t k = 0; k < seen_count; k++) {
            const float distance = distance_to(&rays[i], spheres[seen[k]]);
            nearest = distance < least ? seen[k] : nearest;
            least = fly_minf(distance, least);
        }
        if (least == INFINITY) {
            return false;
        }
        const fly_vec3 position = fly_along(rays[i].origin, rays[i].direction, least);
        hits[i] =
            (fly_intersection){{FLY_SPHERES, nearest, .position = position},
                               least,
                               fly_scale(fly_sub(position, spheres[nearest].center), 1.0f / spheres[nearest].radius)};
    }
    return seen_count > 1;
}
