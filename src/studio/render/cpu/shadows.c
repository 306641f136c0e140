/* Soft shadows for a tile. */
#include "core/rig/emitters.h"
#include "studio/render/cpu/visibility.h"
#include "studio/scene/molecule/molecule.h"
#include "studio/scene/scene.h"

#include <string.h>

enum { PENUMBRA_RAYS = 6 };

#define FAINT 0.05f
#define SHARP_SPREAD 0.03f /* a light under this size can cast a shadow that is thinner than a step between anchors */

static bool may_light(const fly_placed_light *light, fly_sphere bounds)
{
    const fly_vec3 offset = fly_sub(bounds.center, light->position);
    const float distance = fly_length(offset);
    return light->type != FLY_LIGHT_SPOT || distance <= bounds.radius ||
           acosf(fly_clampf(fly_dot(offset, light->aim) / distance, -1.0f, 1.0f)) <=
               acosf(light->cos_outer) + asinf(bounds.radius / distance);
}

/* For a block of samples: 0 or less where they face away from the light or lie outside its cone, and otherwise how
 * squarely they face it. */
static void face_light(const fly_sample_block *restrict block, const fly_placed_light *light, float *restrict cosines)
{
    const fly_vec3 source = light->position, aim = light->aim;
    const float is_near = light->type != FLY_LIGHT_DIRECTIONAL,
                cos_outer = light->type == FLY_LIGHT_SPOT ? light->cos_outer : -INFINITY;
    for (size_t lane = 0; lane < FLY_BLOCK; lane++) {
        const fly_vec3 to_light = fly_along(source, fly_rows_get(block->position, lane), -is_near);
        const float per_length = 1.0f / sqrtf(fly_dot(to_light, to_light) + 1e-30f);
        const float cosine = fly_dot(to_light, fly_rows_get(block->normal, lane)) * per_length;
        cosines[lane] = -fly_dot(to_light, aim) * per_length > cos_outer ? cosine : 0.0f;
    }
}

/* Finds the fragments that are on the light's layers, face it and lie in its cone. Their visibility starts as the
 * ambient one or, if there are shadows to trace, as how much those would show. Returns whether there are any. */
static bool find_lit_fragments(const fly_render_tile *tile, const fly_listed_light *listed, float *visibility)
{
    const fly_placed_light *light = &listed->light;
    const bool is_on[2] = {listed->is_on_cast && tile->has_cast, listed->is_on_level && tile->has_level};
    if (!is_on[0] && !is_on[1]) {
        return false;
    }
    for (size_t b = 0; b < tile->block_count; b++) {
        face_light(&tile->samples[b], light, visibility + b * FLY_BLOCK);
    }
    const bool skips_mirrors = light->is_in_surround && tile->has_mirrors;
    for (size_t i = 0; (skips_mirrors || is_on[0] != tile->has_cast || is_on[1] != tile->has_level) && i < tile->count;
         i++) {
        const fly_fragment *fragment = &tile->fragments[i];
        visibility[i] = is_on[fragment->is_level] && !(fragment->is_mirror && skips_mirrors) ? visibility[i] : 0.0f;
    }
    memset(visibility + tile->count, 0, (tile->block_count * FLY_BLOCK - tile->count) * sizeof *visibility);
    int has_any = 0;
    for (size_t b = 0, casts = light->casts_shadows; b < tile->block_count; b++) {
        float *restrict row = visibility + b * FLY_BLOCK;
        const float *restrict openness = tile->samples[b].openness;
        for (size_t lane = 0; lane < FLY_BLOCK; lane++) {
            const float lit = casts ? fly_minf(2.0f * row[lane], 1.0f) : openness[lane];
            has_any |= row[lane] > 0.0f;
            row[lane] = row[lane] > 0.0f ? lit : casts ? FLY_UNSEEN : 0.0f;
        }
    }
    return has_any;
}

void fly_render_tile_shade(const fly_render_tile *tile, const fly_listed_light *listed, const fly_shading *shading)
{
    const bool is_masked = listed->light.type == FLY_LIGHT_AMBIENT &&
                           ((tile->has_cast && !listed->is_on_cast) || (tile->has_level && !listed->is_on_level));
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

/* About the most that a light gives in a tile. */
static float value_within(const fly_placed_light *light, fly_sphere bounds)
{
    const fly_vec3 offset = fly_sub(light->position, bounds.center);
    const fly_vec3 nearest =
        fly_along(bounds.center, fly_unit(offset), fly_minf(0.5f * bounds.radius, fly_length(offset)));
    return fly_largest(fly_arriving_at(light, nearest));
}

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
    /* Sticks and ribbons are thin and far from what they shade. */
    const fly_molecule *molecule = fly_tracer_scene(tracer)->model.molecule;
    const bool is_thin = molecule && molecule->has_thin_parts;
    const float value = fly_largest(fly_arriving_at(light, listed->subject)), local = value_within(light, tile->bounds);
    /* A stage has many lights on its level, and most give any one tile little. */
    const bool is_coarse = tile->is_reflected || (!listed->is_on_cast && local < FAINT);
    const int rays = is_coarse || light->spread == 0.0f ? 1 : rays_for(strength_of(value), PENUMBRA_RAYS);
    const fly_source source = {light->type == FLY_LIGHT_DIRECTIONAL ? FLY_DISTANT_SOURCE : FLY_NEAR_SOURCE,
                               .rays = rays,
                               .strength =
                                   tile->is_reflected ? 0.0f : strength_of(is_coarse ? local : fly_maxf(value, local)),
                               .disc = fly_light_disc_of(light, listed->subject),
                               .is_dappled = rays > 1 && is_thin,
                               .is_sharp = light->spread < SHARP_SPREAD && !is_coarse};
    fly_render_tile_sample(tile, tracer, &source, visibility);
    for (size_t i = 0; i < tile->block_count * FLY_BLOCK; i++) {
        visibility[i] = visibility[i] < 0.0f ? -0.0f : visibility[i];
    }
    return true;
}
