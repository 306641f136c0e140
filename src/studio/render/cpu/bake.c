#include "studio/render/cpu/bake.h"

#include "core/base/workers.h"
#include "core/rig/light_disc.h"
#include "core/shading/rows.h"
#include "core/surface/space.h"
#include "firefly/local_lights.h"
#include "studio/render/cpu/tracer.h"

#include <glib.h>

#define RAY_OFFSET 1e-3f /* in radii */
#define MIRROR_BAND                                                                                                    \
    0.3f /* in the normal's part towards the camera: over this, shadows turn into their mirror image                   \
          */

enum { MOST_RAYS = 48, LEAST_RAYS = 12, RAY_BUDGET = 6000000 /* for each light */ };

typedef struct bake_job {
    const fly_bake *bake;
    const fly_point *points;
    size_t count;
    int rays;
    fly_vec3 *colors;
} bake_job;

static fly_vec3 mirrored(fly_vec3 direction, fly_vec3 back)
{
    return fly_along(direction, back, -2.0f * fly_dot(direction, back));
}

static fly_vec3 origin_of(const fly_bake *bake, const fly_point *point)
{
    return fly_along(point->lifted, point->normal, RAY_OFFSET * bake->lights.space.radius);
}

/* The share of a light, or with NULL of the sky, that reaches a point. */
static float visibility_of(const bake_job *job, const fly_point *point, const fly_listed_light *listed)
{
    const fly_bake *bake = job->bake;
    const fly_vec3 origin = origin_of(bake, point), back = bake->lights.space.back;
    const int count = listed ? job->rays / 2 : job->rays;
    fly_ray rays[MOST_RAYS] = {0};
    bool blocked[MOST_RAYS];
    for (int k = 0; !listed && k < count; k++) {
        rays[k] = (fly_ray){origin, fly_unit(fly_along(fly_spiral_point(k, count), point->normal, 1.001f)),
                            bake->lights.occlusion_range};
    }
    for (int k = 0; listed && k < count; k++) {
        const fly_light_disc disc = fly_light_disc_of(&listed->light, listed->subject);
        const bool is_distant = listed->light.type == FLY_LIGHT_DIRECTIONAL;
        const fly_vec3 source = fly_light_disc_sample(&disc, k, count);
        rays[k] = fly_ray_towards(origin, is_distant ? fly_unit(source) : source, is_distant);
        if (fly_dot(point->normal, back) < -MIRROR_BAND * ((float)k + 0.5f) / (float)count) {
            rays[k].direction = mirrored(rays[k].direction, back);
        }
    }
    fly_tracer_occluded(bake->tracer, rays, (size_t)count, blocked);
    int clear = 0;
    for (int k = 0; k < count; k++) {
        clear += !blocked[k];
    }
    return (float)clear / (float)count;
}

/* Those that were searched for an orbit light the back themselves. */
static bool go_all_round(const fly_local_lights *local, fly_vec3 back)
{
    bool is_any_behind = false;
    for (int k = 0; k < FLY_LOCAL_LIGHTS; k++) {
        is_any_behind |= fly_dot(local->directions[k], back) < -0.5f;
    }
    return is_any_behind;
}

static void bake_block(void *context, int item, int worker)
{
    (void)worker;
    const bake_job *job = context;
    const fly_light_list *list = &job->bake->lights;
    const size_t first = (size_t)item * FLY_BLOCK, count = MIN(job->count - first, FLY_BLOCK);
    const fly_point *points = job->points + first;
    fly_sample_block samples;
    fly_color_block emission;
    for (size_t i = 0; i < FLY_BLOCK; i++) {
        fly_point point = points[MIN(i, count - 1)];
        fly_material matte = fly_clay(); /* a highlight would not move with the viewer's camera */
        matte.color = point.material.color;
        matte.specular = point.material.specular;
        point.material = fly_tone_material(list->tone, matte);
        point.normal =
            fly_dot(point.normal, list->space.back) < 0.0f ? mirrored(point.normal, list->space.back) : point.normal;
        fly_sample_store(&samples, &emission, i, &point, list->space.back);
        samples.openness[i] = i < count && list->occlusion_range > 0.0f ? visibility_of(job, &points[i], NULL) : 1.0f;
    }
    fly_color_block colors = emission;
    for (const fly_listed_light *listed = list->lights; listed < list->lights + list->count; listed++) {
        float visibility[FLY_BLOCK] = {0};
        for (size_t i = 0; listed->light.casts_shadows && listed->light.type != FLY_LIGHT_AMBIENT && i < count; i++) {
            visibility[i] = visibility_of(job, &points[i], listed);
        }
        fly_shade(&(fly_shading){&samples, 1, true, &listed->light, visibility, &colors, .after = &colors});
    }
    for (size_t i = 0; list->local && go_all_round(list->local, list->space.back) && i < count; i++) {
        fly_rows_set(samples.normal, i, points[i].normal);
    }
    if (list->local) {
        fly_local_lights_shade(list->local, &list->space, &samples, &emission, 1, &colors);
    }
    fly_tone_map(list->tone, &colors, 1);
    for (size_t i = 0; i < count; i++) {
        job->colors[first + i] = fly_rows_get(colors.rgb, i);
    }
}

void fly_bake_points(const fly_bake *bake, const fly_point *points, size_t count, fly_vec3 *colors)
{
    bake_job job = {bake, points, count, (int)CLAMP(RAY_BUDGET / (count + 1), LEAST_RAYS, MOST_RAYS), colors};
    fly_workers_run(bake->workers, bake_block, &job, (int)(fly_round_up(count, FLY_BLOCK) / FLY_BLOCK));
}

void fly_bake_find_seen(const fly_bake *bake, const fly_point *points, size_t count, bool *is_seen)
{
    const bool is_distant = bake->camera.orthographic;
    g_autofree fly_ray *rays = g_new(fly_ray, count);
    for (size_t i = 0; i < count; i++) {
        rays[i] = fly_ray_towards(origin_of(bake, &points[i]),
                                  is_distant ? bake->lights.space.back : bake->camera.position, is_distant);
    }
    fly_tracer_occluded(bake->tracer, rays, count, is_seen);
    for (size_t i = 0; i < count; i++) {
        is_seen[i] = !is_seen[i];
    }
}
