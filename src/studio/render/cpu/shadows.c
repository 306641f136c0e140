/* Soft shadows for a tile. */
#include "core/rig/emitters.h"
#include "core/rig/light_disc.h"
#include "studio/render/cpu/sampling.h"
#include "studio/scene/molecule/molecule.h"
#include "studio/scene/scene.h"

#include <string.h>

enum { PENUMBRA_RAYS = 6, MOST_PENUMBRA_RAYS = 12 };

#define FAINT 0.05f
#define PARTLY 0.5f
#define UNKNOWN (-1.0f) /* a fragment that faces away has no visibility to share */

/* Points on a light's disc, which faces the subject. */
typedef struct light_disc {
    bool is_distant;
    int rays; /* of `inside` */
    fly_vec3 rim[STRATA], core[STRATA];
    fly_vec3 inside[MOST_PENUMBRA_RAYS][STRATA];
} light_disc;

static light_disc disc_of(const fly_placed_light *light, fly_vec3 subject, int most_rays)
{
    light_disc disc = {.is_distant = light->type == FLY_LIGHT_DIRECTIONAL};
    disc.rays = rays_for(fly_largest(fly_arriving_at(light, subject)), most_rays);
    const fly_light_disc shape = fly_light_disc_of(light, subject);
    for (int i = 0; i < (disc.rays + 1) * STRATA; i++) {
        bool on_rim = i >= disc.rays * STRATA;
        fly_vec3 point = on_rim ? fly_light_disc_point(&shape, 0.97f, (float)i * (8.0f * FLY_PI / STRATA))
                                : fly_light_disc_sample(&shape, i, disc.rays * STRATA);
        *(on_rim ? &disc.rim[i % STRATA] : &disc.inside[i / STRATA][i % STRATA]) =
            disc.is_distant ? fly_unit(point) : point;
    }
    fly_vec3 center = disc.is_distant ? fly_unit(light->position) : light->position;
    for (int i = 0; i < STRATA; i++) {
        fly_vec3 point = fly_mix(center, disc.rim[i], i == 0 ? 0.0f : i % 2 ? 0.65f : 0.4f);
        disc.core[i] = disc.is_distant ? fly_unit(point) : point;
    }
    return disc;
}

static bool is_in_penumbra(const fly_fragment *fragment, float center, const float *first_pass)
{
    int agreeing = 0, differing = 0;
    for (int k = 0; k < fragment->neighbour_count; k++) {
        float other = first_pass[fragment->neighbours[k]];
        agreeing += other == center;
        differing += other >= 0.0f && other != center;
    }
    return center >= 0.0f && (center == PARTLY || differing > 0 || agreeing < 2);
}

static bool may_light(const fly_placed_light *light, fly_sphere bounds)
{
    const fly_vec3 offset = fly_sub(bounds.center, light->position);
    const float distance = fly_length(offset);
    return light->type != FLY_LIGHT_SPOT || distance <= bounds.radius ||
           acosf(fly_clampf(fly_dot(offset, light->aim) / distance, -1.0f, 1.0f)) <=
               acosf(light->cos_outer) + asinf(bounds.radius / distance);
}

/* Finds the fragments that are on the light's layers, face it and lie in its cone, and starts their visibility at
 * their ambient visibility. Returns whether there are any. */
static bool find_lit_fragments(const fly_render_tile *tile, const fly_listed_light *listed, float *visibility)
{
    const fly_placed_light *light = &listed->light;
    bool has_any = false;
    for (size_t i = 0; i < tile->count; i++) {
        const fly_fragment *fragment = &tile->fragments[i];
        const fly_vec3 to_light =
            light->type == FLY_LIGHT_DIRECTIONAL ? light->position : fly_sub(light->position, fragment->origin);
        const bool is_lit =
            (fragment->is_level ? listed->is_on_level : listed->is_on_cast) &&
            !(fragment->is_mirror && light->is_in_surround) && fly_dot(to_light, normal_of(tile, i)) > 0.0f &&
            (light->type != FLY_LIGHT_SPOT || -fly_dot(to_light, light->aim) > light->cos_outer * fly_length(to_light));
        visibility[i] = is_lit                 ? tile->samples[i / FLY_BLOCK].openness[i % FLY_BLOCK]
                        : light->casts_shadows ? UNKNOWN
                                               : 0.0f;
        has_any |= is_lit;
    }
    memset(visibility + tile->count, 0, (tile->block_count * FLY_BLOCK - tile->count) * sizeof *visibility);
    return has_any;
}

void fly_render_tile_shade(const fly_render_tile *tile, const fly_listed_light *listed, const fly_shading *shading)
{
    const bool is_masked = listed->light.type == FLY_LIGHT_AMBIENT && !(listed->is_on_cast && listed->is_on_level);
    g_autofree fly_color_block *before =
        is_masked ? g_memdup2(shading->before, tile->block_count * sizeof *before) : NULL;
    fly_shade(shading);
    for (size_t i = 0; before && i < tile->count; i++) {
        if (!(tile->fragments[i].is_level ? listed->is_on_level : listed->is_on_cast)) {
            fly_rows_set(shading->after[i / FLY_BLOCK].rgb, i % FLY_BLOCK,
                         fly_rows_get(before[i / FLY_BLOCK].rgb, i % FLY_BLOCK));
        }
    }
}

/* One ray for each fragment: through the strata where there are neighbours to average with, or else to the middle. */
static void shadow_coarsely(const fly_render_tile *tile, const fly_tracer *tracer, const light_disc *disc,
                            float *visibility)
{
    g_autofree float *clear = g_new(float, tile->count);
    ray_queue queue = {.tracer = tracer, .sums = clear};
    for (size_t i = 0; i < tile->count; i++) {
        const fly_fragment *fragment = &tile->fragments[i];
        clear[i] = visibility[i] >= 0.0f ? 0.0f : UNKNOWN;
        if (clear[i] == 0.0f) {
            const fly_vec3 point = disc->core[fragment->neighbour_count > 5 ? fragment->stratum : 0];
            push(&queue, i, fly_ray_towards(fragment->origin, point, disc->is_distant));
        }
    }
    flush(&queue);
    for (size_t i = 0; i < tile->count; i++) {
        visibility[i] = clear[i] < 0.0f ? -0.0f : neighbourhood_mean(&tile->fragments[i], clear[i], clear);
    }
}

/* A stage has many lights on its level, and most give any one tile little. */
static bool is_faint_on_level(const fly_listed_light *listed, fly_sphere bounds)
{
    const fly_vec3 offset = fly_sub(listed->light.position, bounds.center);
    const fly_vec3 nearest =
        fly_along(bounds.center, fly_unit(offset), fly_minf(0.5f * bounds.radius, fly_length(offset)));
    return !listed->is_on_cast && fly_largest(fly_arriving_at(&listed->light, nearest)) < FAINT;
}

/* Adaptive sampling. One ray to the rim of the light, and if that is blocked one nearer its centre, classify each
 * fragment. Only those in a penumbra get more rays. */
bool fly_render_tile_shadow(const fly_render_tile *tile, const fly_tracer *tracer, const fly_listed_light *listed,
                            float *visibility)
{
    const fly_placed_light *light = &listed->light;
    const bool has_any = may_light(light, tile->bounds) && find_lit_fragments(tile, listed, visibility);
    for (size_t i = 0; !has_any && i < tile->block_count * FLY_BLOCK; i++) {
        visibility[i] = -0.0f;
    }
    if (!has_any || !light->casts_shadows) {
        return has_any;
    }
    /* Sticks and ribbons are thin and far from what they shade. The first rays can miss their shadows entirely, and
     * each of the later ones draws a faint, sharp shadow of its own. */
    const fly_molecule *molecule = fly_tracer_scene(tracer)->model.molecule;
    const bool is_thin = molecule && molecule->has_thin_parts;
    const light_disc disc = disc_of(light, listed->subject, is_thin ? MOST_PENUMBRA_RAYS : PENUMBRA_RAYS);
    if (tile->is_reflected || is_faint_on_level(listed, tile->bounds)) {
        shadow_coarsely(tile, tracer, &disc, visibility);
        return true;
    }
    g_autofree float *first_pass = g_new(float, tile->count), *second_pass = g_new(float, tile->count);
    g_autofree uint16_t *penumbra = g_new(uint16_t, tile->count);
    ray_queue queue = {.tracer = tracer, .sums = first_pass};
    const bool samples_all = is_thin && light->spread > 0.0f;
    for (size_t i = 0; i < tile->count; i++) {
        const fly_fragment *fragment = &tile->fragments[i];
        first_pass[i] = visibility[i] < 0.0f ? UNKNOWN : samples_all ? PARTLY : 0.0f;
        if (first_pass[i] == 0.0f) {
            push(&queue, i, fly_ray_towards(fragment->origin, disc.rim[fragment->stratum], disc.is_distant));
        }
    }
    flush(&queue);

    /* A tunnel can hide all of a broad light's rim and still show its middle. */
    queue.sums = memset(second_pass, 0, tile->count * sizeof *second_pass);
    for (size_t i = 0; light->spread > 0.0f && i < tile->count; i++) {
        const fly_fragment *fragment = &tile->fragments[i];
        if (first_pass[i] == 0.0f) {
            push(&queue, i, fly_ray_towards(fragment->origin, disc.core[fragment->stratum], disc.is_distant));
        }
    }
    flush(&queue);
    for (size_t i = 0; i < tile->count; i++) {
        first_pass[i] += PARTLY * second_pass[i];
    }

    size_t count = 0;
    for (size_t i = 0; i < tile->count; i++) {
        bool needs_more = light->spread > 0.0f && is_in_penumbra(&tile->fragments[i], first_pass[i], first_pass);
        visibility[i] = first_pass[i] < 0.0f ? -0.0f : first_pass[i];
        second_pass[i] = needs_more ? 0.0f : first_pass[i];
        penumbra[count] = (uint16_t)i;
        count += needs_more;
    }
    for (size_t k = 0; k < count; k++) {
        const fly_fragment *fragment = &tile->fragments[penumbra[k]];
        for (int r = 0; r < disc.rays; r++) {
            push(&queue, penumbra[k],
                 fly_ray_towards(fragment->origin, disc.inside[r][(fragment->stratum + r) % STRATA], disc.is_distant));
        }
    }
    flush(&queue);
    for (size_t k = 0; k < count; k++) {
        second_pass[penumbra[k]] *= 1.0f / (float)disc.rays;
    }
    for (size_t k = 0; k < count; k++) {
        visibility[penumbra[k]] =
            neighbourhood_mean(&tile->fragments[penumbra[k]], second_pass[penumbra[k]], second_pass);
    }
    return true;
}
