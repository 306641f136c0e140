#include "studio/render/cpu/glass_pixels.h"

#include "studio/render/cpu/lobes.h"
#include "studio/render/cpu/path_contrast.h"
#include "studio/render/cpu/pixel_rays.h"
#include "studio/render/cpu/sampling.h"

enum { RAYS = FLY_PIXEL_RAYS, SHIFTS = 3, MOST_PATHS = 1 + SHIFTS * RAYS, PIXELS_AT_ONCE = 16 };

/* Rays that are trapped in a wall for this long cost the most, and show only noise. They are filtered like rough
 * glass's. */
enum { SCATTERING_BENDS = 8 };

/* A rotated grid, moved by one of the shifts so that no two rays share a row or a column. */
static fly_ray shifted_ray(const fly_tile_builder *builder, int pixel, int shift, int number)
{
    static const float offsets[RAYS][2] = {{0.375f, 0.125f}, {0.875f, 0.375f}, {0.625f, 0.875f}, {0.125f, 0.625f}};
    static const float moves[SHIFTS][2] = {{0.0f, 0.0f}, {0.333f, 0.083f}, {0.667f, -0.083f}};
    const float x = offsets[number][0] + moves[shift][0];
    return fly_pixel_ray(builder, pixel, x < 1.0f ? x : x - 1.0f, offsets[number][1] + moves[shift][1]);
}

/* Adds the rays of some shifts to each of the pixels, which have the paths of all earlier ones. */
static void add_shifts(fly_tile_builder *builder, fly_ray_path *const *pixels, size_t count, int first, int end)
{
    const int had = 1 + first * RAYS, added = (end - first) * RAYS;
    const float weight = 1.0f / (float)(had + added);
    fly_ray rays[PIXELS_AT_ONCE * SHIFTS * RAYS] = {0};
    fly_intersection hits[PIXELS_AT_ONCE * SHIFTS * RAYS];
    fly_ray_path paths[PIXELS_AT_ONCE * SHIFTS * RAYS];
    size_t total = 0;
    for (size_t i = 0; i < count; i++) {
        fly_tile_builder_reweigh(builder, pixels[i], (float)had * weight);
        for (int k = 1; k < had; k++) {
            fly_path_reweigh(&pixels[i][k], (float)had * weight);
        }
        for (int k = 0; k < added; k++, total++) {
            rays[total] = shifted_ray(builder, pixels[i]->pixel, first + k / RAYS, k % RAYS);
            fly_start_camera_path(&paths[total], builder->lens, pixels[i]->pixel, &rays[total], weight, k % RAYS);
            paths[total].first_weight = weight;
        }
    }
    fly_tracer_intersect(builder->tracer, rays, total, hits);
    fly_tile_builder_follow(builder, hits, paths, total);
    for (size_t i = 0; i < total; i++) {
        pixels[i / (size_t)added][(size_t)had + i % (size_t)added] = paths[i];
    }
}

/* Where polished glass throws a pixel's rays far apart, and where an edge shows through a veil. */
static bool needs_all_shifts(const fly_ray_path *paths, bool is_veiled)
{
    bool is_so = paths->roughness < FLY_POLISHED && fly_paths_mean_gap(paths, 1 + RAYS) > 0.3f * FLY_WIDEST_GAP;
    for (int k = 1; is_veiled && k <= RAYS; k++) {
        is_so |= paths[k].fragment != paths->fragment;
    }
    return is_so;
}

static void refine(fly_tile_builder *builder, const fly_ray_path *centers, const fly_intersection *hits,
                   const uint16_t *chosen, size_t count)
{
    fly_ray_path paths[PIXELS_AT_ONCE][MOST_PATHS], *pixels[PIXELS_AT_ONCE];
    for (size_t i = 0; i < count; i++) {
        paths[i][0] = centers[chosen[i]];
        pixels[i] = paths[i];
    }
    add_shifts(builder, pixels, count, 0, 1);
    size_t left = 0;
    for (size_t i = 0; i < count; i++) {
        if (needs_all_shifts(paths[i], fly_hit_is_on_veil(builder->scene, &hits[chosen[i]].hit))) {
            pixels[left++] = paths[i];
        } else {
            fly_tile_builder_end_paths(builder, paths[i], 1 + RAYS, -1.0f);
        }
    }
    add_shifts(builder, pixels, left, 1, SHIFTS);
    for (size_t i = 0; i < left; i++) {
        fly_tile_builder_end_paths(builder, pixels[i], MOST_PATHS, -1.0f);
    }
}

/* Returns the greatest contrast to the paths of the four pixels beside it, and sets the least angle to them. */
static float contrast_to_neighbours(const fly_ray_path *path, const fly_ray_path *const *paths_of, float *gap)
{
    static const int steps[4] = {-1, 1, -FLY_TILE_SPAN, FLY_TILE_SPAN};
    float contrast = 0.0f, least = INFINITY;
    for (int k = 0; k < 4; k++) {
        const fly_ray_path *other = paths_of[path->pixel + steps[k]];
        if (other) {
            const bool are_scattered = MIN(path->bends, other->bends) >= SCATTERING_BENDS;
            contrast = fly_maxf(contrast, are_scattered ? 0.0f : fly_paths_contrast(path, other));
            least = fly_minf(least, fly_distance(path->ray.direction, other->ray.direction));
        }
    }
    *gap = least < INFINITY ? 0.6f * least : -1.0f;
    return least < INFINITY ? contrast : 1.0f;
}

void fly_tile_builder_add_glass_pixels(fly_tile_builder *builder, const uint16_t *pixels, const fly_intersection *hits,
                                       size_t count)
{
    g_autofree fly_ray_path *centers = g_new(fly_ray_path, count);
    g_autofree const fly_ray_path **paths_of = g_new0(const fly_ray_path *, FLY_TILE_PIXELS);
    for (size_t i = 0; i < count; i++) {
        const fly_ray ray = fly_pixel_ray(builder, pixels[i], 0.5f, 0.5f);
        fly_start_camera_path(&centers[i], builder->lens, pixels[i], &ray, 1.0f,
                              fly_turn_of(fly_stratum_of(builder->tile, pixels[i]), RAYS));
        centers[i].first_weight = 1.0f;
        paths_of[pixels[i]] = &centers[i];
    }
    builder->merges = true;
    fly_tile_builder_follow(builder, hits, centers, count);
    uint16_t chosen[PIXELS_AT_ONCE];
    size_t chosen_count = 0;
    for (size_t i = 0; i < count; i++) {
        float gap = -1.0f;
        if (centers[i].bends >= SCATTERING_BENDS) {
            centers[i].roughness = fly_maxf(centers[i].roughness, FLY_POLISHED);
        }
        const int passes = fly_filter_passes(centers[i].roughness); /* which hide some of it */
        if (fly_pixel_is_within(pixels[i], MAX(passes, 1)) &&
            contrast_to_neighbours(&centers[i], paths_of, &gap) > FLY_SEEN_CONTRAST * (float)(1 + passes)) {
            chosen[chosen_count++] = (uint16_t)i;
        } else {
            fly_tile_builder_end_paths(builder, &centers[i], 1, gap);
        }
        if (chosen_count == PIXELS_AT_ONCE || i + 1 == count) {
            refine(builder, centers, hits, chosen, chosen_count);
            chosen_count = 0;
        }
    }
    builder->merges = false;
}
