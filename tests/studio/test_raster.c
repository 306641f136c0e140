/* A tile's rasteriser against the tracer, on seeded random scenes. */
#include "core/base/random.h"
#include "studio/render/cpu/tile_raster.h"
#include "studio/scene/scene.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

#include <cmocka.h>

enum { TILES = 3, SIDE = TILES * FLY_TILE_SIDE, SEEDS = 24 };

typedef struct tally {
    int hits, disagreements;
} tally;

static fly_vec3 random_point(uint64_t *seed)
{
    const float x = fly_random_unit(seed), y = fly_random_unit(seed), z = fly_random_unit(seed);
    return fly_sub(fly_v3(2.0f * x, 2.0f * y, 2.0f * z), fly_splat(1.0f));
}

/* Triangles from under a pixel to wider than the scene, or atoms. */
static fly_scene *random_scene(uint64_t *seed, bool has_atoms)
{
    const char *path = has_atoms ? "raster-test.xyz" : "raster-test.obj";
    FILE *file = fopen(path, "w");
    fputs(has_atoms ? "300\n\n" : "", file);
    for (int i = 0; i < 300; i++) {
        const fly_vec3 center = fly_scale(random_point(seed), 30.0f);
        const float size = 60.0f * powf(fly_random_unit(seed), 8.0f) + 0.2f;
        for (int k = 0; k < (has_atoms ? 1 : 3); k++) {
            const fly_vec3 at = fly_along(center, random_point(seed), has_atoms ? 0.0f : size);
            fprintf(file, "%s %f %f %f\n", has_atoms ? "Xe" : "v", at.x, at.y, at.z);
        }
        fputs(has_atoms ? "" : "f -3 -2 -1\n", file);
    }
    fclose(file);
    fly_scene *scene = fly_scene_load(path, &(fly_scene_options){0}, NULL);
    remove(path);
    assert_non_null(scene);
    return scene;
}

static void compare_tile(const fly_render_tile *tile, const fly_bin *bin, const fly_tracer *tracer,
                         const fly_lens *lens, tally *count)
{
    static uint16_t pixels[FLY_TILE_PIXELS];
    static fly_ray rays[FLY_TILE_PIXELS];
    static fly_intersection drawn[FLY_TILE_PIXELS], traced[FLY_TILE_PIXELS];
    for (int i = 0; i < FLY_TILE_PIXELS; i++) {
        const int x = tile->left - FLY_TILE_BORDER + i % FLY_TILE_SPAN,
                  y = tile->top - FLY_TILE_BORDER + i / FLY_TILE_SPAN;
        pixels[i] = (uint16_t)i;
        rays[i] = fly_lens_ray(lens, (float)x + 0.5f, (float)y + 0.5f);
    }
    fly_tracer_intersect(tracer, rays, FLY_TILE_PIXELS, traced);
    assert_true(fly_render_tile_rasterize(tile, bin, tracer, lens, pixels, rays, FLY_TILE_PIXELS, drawn));
    for (int i = 0; i < FLY_TILE_PIXELS; i++) {
        const fly_intersection *a = &drawn[i], *b = &traced[i];
        count->hits += b->distance < INFINITY;
        count->disagreements +=
            a->distance != b->distance &&
            !(a->hit.primitive == b->hit.primitive && fabsf(a->distance - b->distance) < 1e-3f &&
              (a->hit.mesh == FLY_SPHERES || fabsf(a->hit.u - b->hit.u) + fabsf(a->hit.v - b->hit.v) < 1e-2f) &&
              fly_dot(a->normal, b->normal) > 0.999f);
    }
}

/* A camera among triangles has many that pass behind it. Only a ray along an edge may fall either way. */
static void it_finds_what_the_tracer_finds(void **state)
{
    (void)state;
    tally count = {0};
    for (uint64_t number = 0; number < SEEDS; number++) {
        uint64_t seed = number;
        const bool has_atoms = number % 3 == 0, is_inside = number % 3 == 1;
        fly_scene *scene = random_scene(&seed, has_atoms);
        fly_tracer *tracer = fly_tracer_create(scene, 1, NULL);
        const fly_camera camera = {fly_scale(fly_unit(random_point(&seed)), is_inside ? 0.2f : 3.0f), .up = FLY_UP,
                                   .fov_y_degrees = is_inside ? 80.0f : 30.0f, .aspect = 1.0f,
                                   .orthographic = number % 4 == 0};
        const fly_lens lens = fly_lens_of(&camera, SIDE, SIDE);
        fly_bin *bins = fly_bins_create(&scene->geometry, &lens, TILES, TILES, (fly_workers){0});
        assert_non_null(bins);
        for (int i = 0; i < TILES * TILES; i++) {
            const fly_render_tile tile = {.left = i % TILES * FLY_TILE_SIDE, .top = i / TILES * FLY_TILE_SIDE};
            compare_tile(&tile, &bins[i], tracer, &lens, &count);
        }
        fly_bins_destroy(bins, TILES * TILES);
        fly_tracer_destroy(tracer);
        fly_scene_destroy(scene);
    }
    assert_true(count.hits > SEEDS * SIDE * SIDE / 4);
    assert_true(count.disagreements < count.hits / 2000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(it_finds_what_the_tracer_finds)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
