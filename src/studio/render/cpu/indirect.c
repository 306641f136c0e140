/* Indirect light for a tile, by path tracing. Every surface after the first counts as Lambertian. */
#include "core/rig/emitters.h"
#include "core/surface/point.h"
#include "studio/render/cpu/lobes.h"
#include "studio/render/cpu/sampling.h"
#include "studio/scene/scene.h"

enum { BATCH = 1024, PATHS = 6, MOST_BOUNCES = 4 /* as in Cycles */, FRAGMENTS_AT_ONCE = BATCH / PATHS };

typedef struct light_path {
    fly_vec3 origin, normal;
    fly_vec3 weight; /* throughput: the product of the albedos so far */
    uint16_t fragment, number;
} light_path;

/* Each bounce goes through the pattern in another order. */
static fly_ray ray_of(const light_path *path, const fly_vec3 *sphere, int bounce)
{
    static const int strides[MOST_BOUNCES] = {1, 23, 35, 13};
    const fly_vec3 point = sphere[(path->number * strides[bounce] + 17 * bounce) % (PATHS * STRATA)];
    return (fly_ray){path->origin, fly_unit(fly_along(point, path->normal, 1.001f)), INFINITY};
}

/* Extends each path to its next hit. Returns how many did not escape. */
static size_t follow(const fly_tracer *tracer, fly_tone tone, light_path *paths, size_t count, const fly_vec3 *sphere,
                     int bounce)
{
    const fly_scene *scene = fly_tracer_scene(tracer);
    fly_ray rays[BATCH];
    fly_intersection intersections[BATCH];
    for (size_t i = 0; i < count; i++) {
        rays[i] = ray_of(&paths[i], sphere, bounce);
    }
    fly_tracer_intersect_indirect(tracer, rays, count, intersections);
    size_t left = 0;
    for (size_t i = 0; i < count; i++) {
        if (intersections[i].distance < INFINITY) {
            fly_hit *hit = &intersections[i].hit;
            hit->footprint = 0.2f * intersections[i].distance;
            const fly_point point = fly_geometry_painted(&scene->geometry, hit, fly_scale(rays[i].direction, -1.0f));
            const fly_opacity opacity = fly_scene_opacity(scene, hit);
            const fly_vec3 albedo =
                fly_scale(fly_tone_material(tone, point.material).color, opacity.alpha * (1.0f - opacity.transmission));
            paths[left++] = (light_path){fly_along(point.lifted, point.face_normal, 1e-4f), point.normal,
                                         fly_mul(paths[i].weight, albedo), paths[i].fragment, paths[i].number};
        }
    }
    return left;
}

static void gather(const fly_tracer *tracer, const light_path *paths, size_t count, const fly_placed_light *light,
                   float *sums[3])
{
    fly_ray rays[BATCH];
    fly_vec3 values[BATCH];
    uint16_t owners[BATCH];
    bool blocked[BATCH];
    size_t lit = 0;
    for (const light_path *path = paths; path < paths + count; path++) {
        fly_vec3 to_light, value = fly_light_on(light, path->origin, &to_light);
        values[lit] = fly_scale(fly_mul(value, path->weight), fly_dot(to_light, path->normal));
        if (fly_largest(values[lit]) > 0.0f) {
            rays[lit] = fly_ray_towards(path->origin, light->position, light->type == FLY_LIGHT_DIRECTIONAL);
            owners[lit++] = path->fragment;
        }
    }
    fly_tracer_occluded(tracer, rays, lit, blocked);
    for (size_t i = 0; i < lit; i++) {
        if (!blocked[i]) {
            sums[0][owners[i]] += values[i].x, sums[1][owners[i]] += values[i].y, sums[2][owners[i]] += values[i].z;
        }
    }
}

void fly_render_tile_add_indirect(const fly_render_tile *tile, const fly_tracer *tracer, fly_tone tone,
                                  const fly_placed_light *lights, size_t count, fly_color_block *colors)
{
    fly_vec3 sphere[PATHS * STRATA];
    for (int i = 0; i < PATHS * STRATA; i++) {
        sphere[i] = fly_spiral_point(i, PATHS * STRATA);
    }
    g_autofree float *all = g_new0(float, 3 * tile->count);
    float *sums[3] = {all, all + tile->count, all + 2 * tile->count};
    for (size_t first = 0; first < tile->count; first += FRAGMENTS_AT_ONCE) {
        light_path paths[BATCH];
        size_t left = 0;
        for (size_t i = first; i < MIN(first + FRAGMENTS_AT_ONCE, tile->count); i++) {
            const fly_fragment *fragment = &tile->fragments[i];
            for (int k = 0; !fragment->is_mirror && k < PATHS; k++) {
                paths[left++] = (light_path){fragment->origin, normal_of(tile, i), fly_splat(1.0f / PATHS), (uint16_t)i,
                                             (uint16_t)(k * STRATA + (fragment->stratum + 2 * k) % STRATA)};
            }
        }
        for (int bounce = 0; bounce < MOST_BOUNCES && left > 0; bounce++) {
            left = follow(tracer, tone, paths, left, sphere, bounce);
            for (size_t i = 0; i < count; i++) {
                gather(tracer, paths, left, &lights[i], sums);
            }
        }
    }
    fly_render_tile_add_irradiance(tile, sums, colors);
}

void fly_render_tile_add_irradiance(const fly_render_tile *tile, float *sums[3], fly_color_block *colors)
{
    for (int c = 0; c < 3; c++) {
        for (size_t i = 0; i < tile->count; i++) {
            sums[c][i] = tile->fragments[i].is_mirror ? -1.0f : sums[c][i];
        }
        smooth_over_neighbours(tile, sums[c]);
        for (size_t i = 0; i < tile->count; i++) {
            const fly_sample_block *block = &tile->samples[i / FLY_BLOCK];
            const size_t lane = i % FLY_BLOCK;
            const float shaded =
                tile->reflections[FLY_BASE_LOBE].weights ? 1.0f - fly_mirrored_share(block->roughness[lane]) : 1.0f;
            colors[i / FLY_BLOCK].rgb[c][lane] +=
                fly_maxf(sums[c][i], 0.0f) * (block->diffuse[c][lane] + shaded * block->specular[c][lane]);
        }
    }
}
