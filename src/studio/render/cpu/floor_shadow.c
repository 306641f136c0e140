/* The floor's shadow, as square maps that lie on it. What is near the floor casts a sharp shadow and what is far a
 * broad one, so the sky's is split by the distance of what hides it: the near part gets a fine map with few, short
 * rays, and the far part a coarse map with many. Cells are sampled by strata, as in sampling.h. */
#include "core/rig/emitters.h"
#include "core/rig/light_disc.h"
#include "studio/render/cpu/sampling.h"
#include "studio/render/floor.h"
#include "studio/scene/model/color.h"
#include "studio/scene/scene.h"

typedef enum map_kind { NEAR_SKY, MIDDLE_SKY, FAR_SKY, LIGHTS, MAP_COUNT } map_kind;

enum { MOST_RAYS = 64, LIGHT_RAYS = 24 };

#define DARKEST 0.94f      /* the share of the light that is lost where the subject stands */
#define GLASS_STOPS 0.4f   /* of a ray. It stands for all that glass reflects and bends away */
#define LEAST_SPREAD 0.22f /* of a light: its shadow must be soft by the time that it fades out */
#define BORDER 0.08f       /* of the picture's shorter side, over which a shadow that would leave it fades */

/* Each of the sky's maps takes over from the one before between two distances, in the world's units. */
static const struct {
    int rays, coarseness;
    float handover[2], weight;
} plans[MAP_COUNT] = {
    [NEAR_SKY] = {8, 1, {0.02f, 0.09f}, 1.0f},
    [MIDDLE_SKY] = {24, 3, {0.1f, 0.4f}, 0.9f},
    [FAR_SKY] = {MOST_RAYS, 8, {1e9f, 2e9f}, 0.6f},
    [LIGHTS] = {0, 4, {0}, 0.5f},
};

typedef struct shadow_map {
    int side;
    float *values; /* the share of the light that is hidden */
} shadow_map;

/* One ray from each cell: towards one of nine points, by the cell's stratum. */
typedef struct light_sample {
    fly_vec3 points[STRATA];
    bool is_distant;
    float weight;
} light_sample;

struct fly_floor_shadow {
    const fly_tracer *tracer;
    fly_workers workers;
    fly_space plane; /* its centre is the maps' first corner, its radius their side, and `back` the floor's up */
    shadow_map maps[MAP_COUNT], fade;
};

typedef struct map_job {
    const fly_floor_shadow *shadow;
    map_kind kind;
    const light_sample *samples;
    size_t sample_count;
} map_job;

static shadow_map create_map(int side)
{
    return (shadow_map){side, g_new0(float, (size_t)side *(size_t)side)};
}

static fly_vec3 cell_center(const fly_floor_shadow *shadow, int side, int x, int y)
{
    const fly_vec3 place = fly_v3(((float)x + 0.5f) / (float)side, ((float)y + 0.5f) / (float)side, -1e-4f);
    return fly_space_to_world(&shadow->plane, place);
}

static float read_map(const shadow_map *map, fly_vec3 place)
{
    const float last = (float)map->side - 1.001f;
    const float x = fly_clampf(place.x * (float)map->side - 0.5f, 0.0f, last);
    const float y = fly_clampf(place.y * (float)map->side - 0.5f, 0.0f, last);
    const float *above = map->values + (ptrdiff_t)y * map->side + (int)x, *below = above + map->side;
    return fly_towards_value(fly_towards_value(above[0], above[1], x - floorf(x)),
                             fly_towards_value(below[0], below[1], x - floorf(x)), y - floorf(y));
}

/* A box of 3 x 3, `count` times. The first puts the strata together. */
static void blur(const shadow_map *map, int count)
{
    const int side = map->side;
    g_autofree float *turned = g_new0(float, (size_t)side *(size_t)side);
    for (int pass = 0; pass < 2 * count; pass++) {
        const float *from = pass % 2 ? turned : map->values;
        for (int i = 0; i < side * side; i++) {
            const int x = i % side;
            (pass % 2 ? map->values : turned)[x * side + i / side] =
                (from[i - (x > 0)] + from[i] + from[i + (x < side - 1)]) / 3.0f;
        }
    }
}

static float stopped_by(const fly_tracer *tracer, const fly_intersection *found)
{
    const fly_scene *scene = fly_tracer_scene(tracer);
    if (found->distance == INFINITY || fly_scene_mesh_is_backdrop(scene, found->hit.mesh)) {
        return 0.0f;
    }
    const fly_opacity opacity = fly_scene_opacity(scene, &found->hit);
    const float clearness =
        found->hit.mesh == FLY_SPHERES ? 0.0f : fly_luminance(scene->geometry.meshes[found->hit.mesh].material.color);
    return fly_towards_value(GLASS_STOPS, 1.0f, opacity.alpha * (1.0f - opacity.transmission * clearness));
}

static float share_of_map(map_kind kind, float distance)
{
    const float *from = kind == NEAR_SKY ? NULL : plans[kind - 1].handover, *to = plans[kind].handover;
    return kind == LIGHTS
               ? 1.0f
               : (from ? fly_smoothstep(from[0], from[1], distance) : 1.0f) - fly_smoothstep(to[0], to[1], distance);
}

static void trace_row(void *context, int y, int worker)
{
    (void)worker;
    const map_job *job = context;
    const shadow_map *map = &job->shadow->maps[job->kind];
    g_autofree fly_ray *rays = g_new(fly_ray, job->sample_count);
    g_autofree fly_intersection *found = g_new(fly_intersection, job->sample_count);
    for (int x = 0; x < map->side; x++) {
        const fly_vec3 origin = cell_center(job->shadow, map->side, x, y);
        for (size_t i = 0; i < job->sample_count; i++) {
            rays[i] = fly_ray_towards(origin, job->samples[i].points[x % 3 + y % 3 * 3], job->samples[i].is_distant);
            rays[i].reach = job->kind == LIGHTS ? rays[i].reach : plans[job->kind].handover[1];
        }
        fly_tracer_intersect_indirect(job->shadow->tracer, rays, job->sample_count, found);
        float hidden = 0.0f;
        for (size_t i = 0; i < job->sample_count; i++) {
            const float stopped = stopped_by(job->shadow->tracer, &found[i]);
            hidden +=
                stopped > 0.0f ? stopped * job->samples[i].weight * share_of_map(job->kind, found[i].distance) : 0.0f;
        }
        map->values[y * map->side + x] = hidden;
    }
}

static void trace_map(const fly_floor_shadow *shadow, map_kind kind, const light_sample *samples, size_t count)
{
    fly_workers_run(shadow->workers, trace_row, &(map_job){shadow, kind, samples, count}, shadow->maps[kind].side);
    blur(&shadow->maps[kind], kind == LIGHTS ? 4 : 2);
}

/* Points of a disc, lifted to the hemisphere, have the cosine's distribution. */
static void trace_sky(const fly_floor_shadow *shadow, map_kind kind)
{
    const int count = plans[kind].rays;
    const fly_light_disc disc = {.right = shadow->plane.right, .up = shadow->plane.up, .radius = 1.0f};
    light_sample samples[MOST_RAYS];
    for (int i = 0; i < count * STRATA; i++) {
        const fly_vec3 point = fly_light_disc_sample(&disc, i, count * STRATA);
        light_sample *sample = &samples[i / STRATA];
        sample->points[(i + 2 * (i / STRATA)) % STRATA] =
            fly_along(point, shadow->plane.back, sqrtf(1.0f - fly_dot(point, point)));
        sample->is_distant = true;
        sample->weight = 1.0f / (float)count;
    }
    trace_map(shadow, kind, samples, (size_t)count);
}

/* From a place to a convex polygon that runs anticlockwise about `up`; 0 inside it. */
static float distance_to(const fly_vec3 corners[FLY_FLOOR_CORNERS], fly_vec3 up, fly_vec3 place)
{
    float least = INFINITY;
    bool is_inside = true;
    for (int k = 0; k < FLY_FLOOR_CORNERS; k++) {
        const fly_vec3 edge = fly_sub(corners[(k + 1) % FLY_FLOOR_CORNERS], corners[k]),
                       offset = fly_sub(place, corners[k]);
        const float share = fly_clampf(fly_dot(offset, edge) / fly_maxf(fly_dot(edge, edge), 1e-20f), 0.0f, 1.0f);
        least = fly_minf(least, fly_length(fly_along(offset, edge, -share)));
        is_inside &= fly_dot(fly_cross(edge, offset), up) >= 0.0f;
    }
    return is_inside ? 0.0f : least;
}

fly_floor_shadow *fly_floor_shadow_create(const fly_tracer *tracer, const fly_floor *floor, int side,
                                          fly_workers workers)
{
    fly_floor_shadow *shadow = g_new(fly_floor_shadow, 1);
    *shadow = (fly_floor_shadow){tracer, workers, {floor->center, 1.0f, .back = floor->up}, .fade = create_map(128)};
    fly_tangents(floor->up, &shadow->plane.right, &shadow->plane.up);
    fly_vec3 corners[FLY_FLOOR_CORNERS], low = fly_splat(INFINITY), high = fly_splat(-INFINITY);
    fly_floor_outline(floor, fly_tracer_scene(tracer), 1e-3f, corners);
    for (int k = 0; k < FLY_FLOOR_CORNERS; k++) {
        low = fly_min3(low, fly_space_from_world(&shadow->plane, corners[k]));
        high = fly_max3(high, fly_space_from_world(&shadow->plane, corners[k]));
    }
    const float size = fly_largest(fly_sub(high, low)) + 2.1f * floor->margin;
    shadow->plane.center =
        fly_space_to_world(&shadow->plane, fly_sub(fly_mix(low, high, 0.5f), fly_v3(0.5f * size, 0.5f * size, 0.0f)));
    shadow->plane.radius = size;
    for (int i = 0; i < shadow->fade.side * shadow->fade.side; i++) {
        const fly_vec3 place = cell_center(shadow, shadow->fade.side, i % shadow->fade.side, i / shadow->fade.side);
        const float rest = 1.0f - fly_smoothstep(0.0f, floor->margin, distance_to(corners, floor->up, place));
        shadow->fade.values[i] = rest * sqrtf(rest);
    }
    const float cells = fly_clampf(0.13f * (float)side * size, 64.0f, 640.0f);
    for (map_kind kind = NEAR_SKY; kind < MAP_COUNT; kind++) {
        shadow->maps[kind] = create_map(MAX((int)cells / plans[kind].coarseness, 32));
        if (kind != LIGHTS) {
            trace_sky(shadow, kind);
        }
    }
    return shadow;
}

void fly_floor_shadow_destroy(fly_floor_shadow *shadow)
{
    if (shadow) {
        for (int kind = 0; kind < MAP_COUNT; kind++) {
            g_free(shadow->maps[kind].values);
        }
        g_free(shadow->fade.values);
        g_free(shadow);
    }
}

/* Each light gets the same rays in every frame of a film, and is weighted by its share of the floor's light. */
void fly_floor_shadow_cast(fly_floor_shadow *shadow, const fly_light_list *lights)
{
    const fly_vec3 middle = fly_space_to_world(&shadow->plane, fly_v3(0.5f, 0.5f, 0.0f));
    size_t casting = 0, count = 0;
    for (size_t i = 0; i < lights->count; i++) {
        casting += lights->lights[i].light.casts_shadows;
    }
    const int rays = MAX(LIGHT_RAYS / (int)MAX(casting, 1), 1);
    g_autofree light_sample *samples = g_new(light_sample, casting * (size_t)rays + 1);
    float total = 1e-12f;
    for (size_t i = 0; i < lights->count; i++) {
        fly_placed_light light = lights->lights[i].light;
        fly_vec3 to_light;
        float value = fly_luminance(fly_light_on(&light, middle, &to_light));
        value *= light.type == FLY_LIGHT_AMBIENT ? 1.0f : fly_maxf(fly_dot(to_light, shadow->plane.back), 0.0f);
        total += value;
        light.spread = fly_maxf(light.spread, LEAST_SPREAD);
        const fly_light_disc disc = fly_light_disc_of(&light, middle);
        for (int r = 0; light.casts_shadows && light.type != FLY_LIGHT_AMBIENT && value > 0.0f && r < rays; r++) {
            light_sample *sample = &samples[count++];
            *sample = (light_sample){.is_distant = light.type == FLY_LIGHT_DIRECTIONAL, .weight = value / (float)rays};
            for (int k = 0; k < STRATA; k++) {
                const fly_vec3 point = fly_light_disc_sample(&disc, r * STRATA + k, rays * STRATA);
                sample->points[(k + 2 * r + (int)i) % STRATA] = sample->is_distant ? fly_unit(point) : point;
            }
        }
    }
    for (size_t i = 0; i < count; i++) {
        samples[i].weight /= total;
    }
    trace_map(shadow, LIGHTS, samples, count);
}

float fly_floor_shadow_leaves(const fly_floor_shadow *shadow, const fly_lens *lens, int x, int y, bool has_alpha)
{
    const fly_ray ray = fly_lens_ray(lens, (float)x + 0.5f, (float)y + 0.5f);
    const fly_vec3 eye = fly_space_from_world(&shadow->plane, ray.origin);
    const fly_vec3 sight = fly_space_turn_in(&shadow->plane, ray.direction);
    if (sight.z > -1e-6f || (eye.z <= 0.0f && !lens->orthographic)) {
        return 1.0f;
    }
    const fly_vec3 place = fly_along(eye, sight, -eye.z / sight.z);
    const float inside = fly_minf(lens->middle[0] - fabsf((float)x + 0.5f - lens->middle[0]),
                                  lens->middle[1] - fabsf((float)y + 0.5f - lens->middle[1]));
    const float fade = read_map(&shadow->fade, place) *
                       fly_smoothstep(1.0f, 2.0f + 2.0f * BORDER * fly_minf(lens->middle[0], lens->middle[1]), inside);
    if (fade == 0.0f) {
        return 1.0f;
    }
    float hidden[MAP_COUNT];
    for (int kind = 0; kind < MAP_COUNT; kind++) {
        hidden[kind] = plans[kind].weight * read_map(&shadow->maps[kind], place);
    }
    const float left =
        fly_maxf(1.0f - hidden[NEAR_SKY] - hidden[MIDDLE_SKY] - hidden[FAR_SKY], 0.0f) * (1.0f - hidden[LIGHTS]);
    const float linear = 1.0f - DARKEST * fade * (1.0f - left * sqrtf(left)); /* a little denser than life */
    return has_alpha && linear < 1.0f ? fly_srgb_from_linear(linear) : linear;
}
