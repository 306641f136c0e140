#include "studio/render/cpu/virtual_lights.h"

#include "core/base/random.h"
#include "core/rig/emitters.h"
#include "studio/render/cpu/sampling.h"
#include "studio/render/cpu/transport.h"

enum { PHOTONS = 320, MOST_LIGHTS = 384, SHADOW_RAYS = 16, NEIGHBOURS = 8 };

#define GOLDEN_TURN 0.618034f

/* Each stratum has a whole set of lights. Those past its count are dark. */
typedef struct light_set {
    size_t count;
    float position[3][MOST_LIGHTS], normal[3][MOST_LIGHTS];
    float flux[MOST_LIGHTS];        /* the luminance that it sends out, over pi */
    float disc_square[MOST_LIGHTS]; /* the squared radius of the disc that it stands for */
    float tint[3][MOST_LIGHTS];
} light_set;

struct fly_virtual_lights {
    light_set sets[STRATA];
};

typedef struct photon {
    fly_ray ray; /* where it has landed, the direction is the normal */
    fly_vec3 flux;
} photon;

/* The direction whose cosine to the axis is given. */
static fly_vec3 around(fly_vec3 axis, float cosine, float turns)
{
    fly_vec3 right, up;
    fly_tangents(axis, &right, &up);
    const float sine = sqrtf(fly_maxf(1.0f - cosine * cosine, 0.0f)), angle = 2.0f * FLY_PI * (turns - floorf(turns));
    return fly_along(fly_along(fly_scale(axis, cosine), right, sine * cosf(angle)), up, sine * sinf(angle));
}

static float cone_height(const fly_placed_light *lamp)
{
    return lamp->type == FLY_LIGHT_SPOT ? 1.0f - lamp->cos_outer : 2.0f;
}

/* Lamps share the photons by their flux, and each sends its own out on a spiral. The strata's spirals interlock. */
static void emit(const fly_placed_light *lamps, size_t lamp_count, int stratum, GArray *flying)
{
    float total = 0.0f;
    for (size_t i = 0; i < lamp_count; i++) {
        total += fly_luminance(lamps[i].power) * cone_height(&lamps[i]);
    }
    for (const fly_placed_light *lamp = lamps; total > 0.0f && lamp < lamps + lamp_count; lamp++) {
        const float height = cone_height(lamp), count = ceilf(PHOTONS * fly_luminance(lamp->power) * height / total);
        for (int i = 0; i < (int)count; i++) {
            const float number = (float)(i * STRATA + stratum);
            const fly_vec3 way = around(lamp->type == FLY_LIGHT_SPOT ? lamp->aim : FLY_UP,
                                        1.0f - height * (number + 0.5f) / (count * STRATA), GOLDEN_TURN * number);
            fly_vec3 back;
            const fly_vec3 intensity = fly_light_on(lamp, fly_add(lamp->position, way), &back);
            const photon sent = {{lamp->position, way, INFINITY}, fly_scale(intensity, 2.0f * FLY_PI * height / count)};
            g_array_append_val(flying, sent);
        }
    }
}

/* Keeps at most `count` photons, of equal luminance, by systematic resampling. Their flux together stays the same. */
static void resample(GArray *photons, size_t count, uint64_t *random)
{
    photon *all = (photon *)photons->data;
    float total = 0.0f;
    for (guint i = 0; i < photons->len; i++) {
        total += fly_luminance(all[i].flux);
    }
    const float share = total / (float)count;
    float owed = fly_random_unit(random);
    guint kept = 0;
    for (guint i = 0; share > 0.0f && i < photons->len && kept < count; i++) {
        const float luminance = fly_luminance(all[i].flux), times = floorf(owed += luminance / share);
        if (times > 0.0f) {
            all[kept++] = (photon){all[i].ray, fly_scale(all[i].flux, times * share / luminance)};
            owed -= times;
        }
    }
    g_array_set_size(photons, kept);
}

/* Adds the photons where they land, and sends on as many as the light that is left deserves. */
static void bounce_once(const fly_transport *transport, GArray *flying, GArray *landed, uint64_t *random)
{
    photon *all = (photon *)flying->data;
    g_autofree fly_ray *rays = g_new(fly_ray, flying->len);
    g_autofree fly_diffuse_hit *hits = g_new(fly_diffuse_hit, flying->len);
    float before = 0.0f, after = 0.0f;
    for (guint i = 0; i < flying->len; i++) {
        rays[i] = all[i].ray;
    }
    transport->intersect(transport->user, rays, flying->len, hits);
    for (guint i = 0; i < flying->len; i++) {
        before += fly_luminance(all[i].flux);
        all[i].flux = hits[i].distance < INFINITY ? fly_mul(all[i].flux, hits[i].albedo) : fly_splat(0.0f);
        after += fly_luminance(all[i].flux);
        if (hits[i].distance < INFINITY) {
            const fly_vec3 place = fly_along(rays[i].origin, rays[i].direction, hits[i].distance);
            all[i].ray = (fly_ray){fly_along(place, hits[i].normal, transport->lift), hits[i].normal, INFINITY};
            g_array_append_val(landed, all[i]);
        }
    }
    resample(flying, after > 0.0f ? (size_t)ceilf((float)flying->len * fly_minf(after / before, 1.0f)) : 1, random);
    const float shift = fly_random_unit(random), turn = fly_random_unit(random);
    for (guint i = 0; i < flying->len; i++) {
        const float area = shift + 0.7548777f * (float)i;
        all[i].ray.direction = around(all[i].ray.direction, sqrtf(area - floorf(area)), turn + 0.5698403f * (float)i);
    }
}

static void fill_set(light_set *set, const fly_transport *transport, const fly_placed_light *lamps, size_t lamp_count,
                     int stratum)
{
    g_autoptr(GArray) flying = g_array_new(FALSE, FALSE, sizeof(photon));
    g_autoptr(GArray) landed = g_array_new(FALSE, FALSE, sizeof(photon));
    uint64_t random = (uint64_t)stratum;
    emit(lamps, lamp_count, stratum, flying);
    for (int bounce = 0; bounce < FLY_MAX_BOUNCES && flying->len > 0; bounce++) {
        bounce_once(transport, flying, landed, &random);
    }
    resample(landed, MOST_LIGHTS, &random);
    set->count = landed->len;
    for (size_t i = 0; i < set->count; i++) {
        const photon *at = &g_array_index(landed, photon, i);
        const fly_vec3 place = at->ray.origin, normal = at->ray.direction;
        set->position[0][i] = place.x, set->position[1][i] = place.y, set->position[2][i] = place.z;
        set->normal[0][i] = normal.x, set->normal[1][i] = normal.y, set->normal[2][i] = normal.z;
        set->flux[i] = fly_luminance(at->flux) / FLY_PI;
        const fly_vec3 tint = fly_scale(at->flux, 1.0f / fly_luminance(at->flux));
        set->tint[0][i] = tint.x, set->tint[1][i] = tint.y, set->tint[2][i] = tint.z;
    }
}

static fly_vec3 place_of(const light_set *set, size_t i)
{
    return fly_v3(set->position[0][i], set->position[1][i], set->position[2][i]);
}

/* A point would burn a spot into the next wall. Each light is spread as far as its nearest few, of all strata. */
static float disc_square(const fly_virtual_lights *lights, fly_vec3 place)
{
    float nearest[NEIGHBOURS];
    for (int k = 0; k < NEIGHBOURS; k++) {
        nearest[k] = 1.0f; /* the scene's radius */
    }
    for (const light_set *set = lights->sets; set < lights->sets + STRATA; set++) {
        for (size_t i = 0; i < set->count; i++) {
            const fly_vec3 offset = fly_sub(place_of(set, i), place);
            float square = fly_dot(offset, offset);
            for (int k = 0; k < NEIGHBOURS && square < nearest[NEIGHBOURS - 1]; k++) {
                const float farther = fly_maxf(square, nearest[k]);
                nearest[k] = fly_minf(square, nearest[k]);
                square = farther;
            }
        }
    }
    return nearest[NEIGHBOURS - 1];
}

fly_virtual_lights *fly_virtual_lights_create(fly_tracer *tracer, const fly_rig *rig, const fly_space *space)
{
    if (!fly_rig_is_photometric(rig)) {
        return NULL;
    }
    const fly_transport transport = fly_tracer_transport(tracer);
    g_autofree fly_placed_light *lamps = g_new(fly_placed_light, rig->light_count);
    size_t lamp_count = 0;
    for (size_t i = 0; i < rig->light_count; i++) {
        lamps[lamp_count] = fly_light_place_in_world(&rig->lights[i], space, 0.0f);
        lamp_count += rig->lights[i].bounces;
    }
    fly_virtual_lights *lights = g_new0(fly_virtual_lights, 1);
    for (int stratum = 0; stratum < STRATA; stratum++) {
        fill_set(&lights->sets[stratum], &transport, lamps, lamp_count, stratum);
    }
    for (light_set *set = lights->sets; set < lights->sets + STRATA; set++) {
        for (size_t i = 0; i < set->count; i++) {
            set->disc_square[i] = disc_square(lights, place_of(set, i));
        }
    }
    return lights;
}

/* What each light would give a white surface without shadows: flux cos cos' / (pi (d^2 + r^2)). */
static void weigh(const light_set *set, fly_vec3 at, fly_vec3 normal, float *restrict values)
{
    for (size_t i = 0; i < MOST_LIGHTS; i++) {
        const float x = set->position[0][i] - at.x, y = set->position[1][i] - at.y, z = set->position[2][i] - at.z;
        const float square = x * x + y * y + z * z + 1e-12f, here = x * normal.x + y * normal.y + z * normal.z;
        const float there = -(x * set->normal[0][i] + y * set->normal[1][i] + z * set->normal[2][i]);
        values[i] =
            set->flux[i] * fly_maxf(here, 0.0f) * fly_maxf(there, 0.0f) / (square * (square + set->disc_square[i]));
    }
}

/* In lanes, so that it vectorises with no change in the order of sums. */
static float dot_rows(const float *a, const float *b)
{
    float lanes[FLY_BLOCK] = {0}, sum = 0.0f;
    for (size_t i = 0; i < MOST_LIGHTS; i += FLY_BLOCK) {
        for (size_t lane = 0; lane < FLY_BLOCK; lane++) {
            lanes[lane] += a[i + lane] * b[i + lane];
        }
    }
    for (size_t lane = 0; lane < FLY_BLOCK; lane++) {
        sum += lanes[lane];
    }
    return sum;
}

/* The exact sum without shadows, times the share of a few rays that arrive. Those go to lights in proportion to what
 * they would give. */
static fly_vec3 irradiance(const fly_tracer *tracer, const light_set *set, fly_vec3 at, fly_vec3 normal)
{
    float values[MOST_LIGHTS];
    weigh(set, at, normal, values);
    const fly_vec3 unshadowed =
        fly_v3(dot_rows(values, set->tint[0]), dot_rows(values, set->tint[1]), dot_rows(values, set->tint[2]));
    const float step = fly_luminance(unshadowed) / SHADOW_RAYS;
    fly_ray rays[SHADOW_RAYS] = {0};
    float shares[SHADOW_RAYS], owed = 0.5f * step, arriving = 0.0f;
    bool blocked[SHADOW_RAYS];
    size_t count = 0;
    for (size_t i = 0; step > 0.0f && i < set->count && count < SHADOW_RAYS; i++) {
        if ((owed += values[i]) >= step) {
            const float steps = floorf(owed / step);
            rays[count] = fly_ray_towards(at, place_of(set, i), false);
            shares[count++] = steps / SHADOW_RAYS;
            owed -= steps * step;
        }
    }
    fly_tracer_occluded(tracer, rays, count, blocked);
    for (size_t i = 0; i < count; i++) {
        arriving += blocked[i] ? 0.0f : shares[i];
    }
    return fly_scale(unshadowed, arriving);
}

void fly_render_tile_add_virtual_lights(const fly_render_tile *tile, const fly_tracer *tracer,
                                        const fly_virtual_lights *lights, fly_color_block *colors)
{
    g_autofree float *all = g_new(float, 3 * tile->count);
    float *sums[3] = {all, all + tile->count, all + 2 * tile->count};
    for (size_t i = 0; i < tile->count; i++) {
        const fly_fragment *fragment = &tile->fragments[i];
        const fly_vec3 sum = fragment->is_mirror ? fly_splat(0.0f)
                                                 : irradiance(tracer, &lights->sets[fragment->stratum],
                                                              fragment->origin, normal_of(tile, i));
        sums[0][i] = sum.x, sums[1][i] = sum.y, sums[2][i] = sum.z;
    }
    fly_render_tile_add_irradiance(tile, sums, colors);
}
