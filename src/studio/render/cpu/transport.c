#include "studio/render/cpu/transport.h"

#include "core/surface/point.h"
#include "studio/render/cpu/tracer.h"
#include "studio/scene/named_surfaces.h"
#include "studio/scene/scene.h"

enum { AT_ONCE = 256, MOST_PANES = 8 };

#define LIFT 1e-4f

static bool stops_light(const fly_scene *scene, const fly_hit *hit)
{
    const fly_opacity opacity = fly_scene_opacity(scene, hit);
    return opacity.alpha * (1.0f - opacity.transmission) >= 0.5f;
}

/* Bounced light passes through what casts no shadow, as direct light does. */
static fly_diffuse_hit describe(const fly_tracer *tracer, fly_ray ray, fly_intersection found)
{
    const fly_scene *scene = fly_tracer_scene(tracer);
    float passed = 0.0f;
    for (int pane = 0; pane < MOST_PANES && found.distance < INFINITY && !stops_light(scene, &found.hit); pane++) {
        passed += found.distance + LIFT;
        ray.origin = fly_along(ray.origin, ray.direction, found.distance + LIFT);
        ray.reach -= found.distance + LIFT;
        fly_tracer_intersect_indirect(tracer, &ray, 1, &found);
    }
    if (!(found.distance < INFINITY)) {
        return (fly_diffuse_hit){.distance = INFINITY};
    }
    found.hit.footprint = 0.2f * found.distance;
    const fly_point point = fly_geometry_painted(&scene->geometry, &found.hit, fly_scale(ray.direction, -1.0f));
    const bool is_mirrored =
        found.hit.mesh != FLY_SPHERES && FLY_AT(scene->parts, fly_part, found.hit.mesh)->is_mirrored;
    return (fly_diffuse_hit){passed + found.distance, point.face_normal,
                             fly_min3(fly_max3(point.material.color, fly_splat(0.0f)), fly_splat(1.0f)),
                             (fly_dot(found.normal, ray.direction) > 0.0f) != is_mirrored};
}

static void intersect(void *tracer, const fly_ray *rays, size_t count, fly_diffuse_hit *hits)
{
    fly_intersection found[AT_ONCE];
    for (size_t first = 0; first < count; first += AT_ONCE) {
        const size_t taken = MIN(count - first, AT_ONCE);
        fly_tracer_intersect_indirect(tracer, rays + first, taken, found);
        for (size_t i = 0; i < taken; i++) {
            hits[first + i] = describe(tracer, rays[first + i], found[i]);
        }
    }
}

static fly_result sample(void *tracer, const fly_named_surface *surface, size_t count, fly_surface_sample *samples,
                         float *area, fly_error *error)
{
    return fly_scene_sample_surface(fly_tracer_scene(tracer), surface, count, samples, area, error);
}

fly_transport fly_tracer_transport(fly_tracer *tracer)
{
    const fly_scene *scene = fly_tracer_scene(tracer);
    return (fly_transport){fly_tracer_rays(tracer),    intersect,         sample, tracer,
                           fly_scene_converter(scene), scene->facts.unit, LIFT};
}
