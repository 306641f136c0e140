#include "core/base/vec.h"
#include "core/base/workers.h"
#include "core/response/shadows.h"

enum { HISTOGRAM_BINS = 30 };

bool fly_response_prepare(fly_response *response, fly_arena *arena)
{
    const fly_surface *surface = response->surface;
    size_t worker_count = fly_worker_count(response->workers), samples = surface->block_count * FLY_BLOCK;
    response->easels = fly_arena_reserve(arena, worker_count, sizeof *response->easels);
    for (size_t i = 0; response->easels && i < worker_count; i++) {
        response->easels[i] = (fly_easel){
            .visibility = fly_arena_reserve(arena, samples, sizeof(float)),
            .lit = fly_arena_reserve(arena, fly_visibility_size(surface->block_count), 1),
            .colors = fly_arena_reserve(arena, surface->block_count, sizeof(fly_color_block)),
            .shades = fly_arena_reserve(arena, samples, sizeof(float)),
            .picture =
                fly_arena_zeroed(arena, fly_picture_offset(surface, FLY_TERM_ENTROPY) + FLY_BLOCK, sizeof(float)),
        };
    }
    return !arena->failed && fly_shadows_prepare(response, arena);
}

const fly_color_block *fly_response_add(fly_response *response, const fly_color_block *before,
                                        const fly_placed_light *emitters, size_t count, float *delivered, int worker)
{
    const fly_surface *surface = response->surface;
    const fly_easel *easel = &response->easels[worker];
    if (response->darkroom && !delivered) {
        fly_darkroom_add(response->darkroom, emitters, count);
        fly_darkroom_develop(response->darkroom);
        fly_darkroom_take(response->darkroom, 0, before, easel->colors);
        return easel->colors;
    }
    float arriving = 0.0f;
    for (const fly_placed_light *light = emitters; light < emitters + count; light++) {
        if (light->casts_shadows) {
            fly_shadows_find(response, light, worker, easel->visibility);
        }
        fly_shading job = {surface->samples, surface->block_count, surface->matte, light, easel->visibility,
                           before,           easel->colors};
        arriving += response->kernels->shade(&job, delivered ? surface->sample_weights : NULL);
        before = easel->colors;
    }
    if (delivered) {
        *delivered = arriving;
    }
    return before;
}

const fly_color_block *fly_response_shade(fly_response *response, const fly_color_block *before,
                                          const fly_light *lights, size_t light_count, float phase, float *delivered,
                                          int worker)
{
    const fly_rig rig = {.light_count = light_count, .lights = (fly_light *)lights};
    for (size_t i = 0; i < light_count; i++) {
        fly_placed_light emitters[FLY_MAX_COARSE_EMITTERS];
        size_t count = fly_emit(&rig, i, &response->surface->space, phase, FLY_COARSE, emitters);
        before = fly_response_add(response, before, emitters, count, delivered ? &delivered[i] : NULL, worker);
    }
    return before;
}

/* Entropy as in Gumhold (2002), divided by its greatest value. */
static void describe_histogram(const fly_surface *surface, const float *shades, float *picture)
{
    float bins[HISTOGRAM_BINS] = {0}, mean = 0.0f, square = 0.0f, entropy = 0.0f;
    for (size_t i = 0; i < surface->tile_count * (size_t)surface->sampling.plane_count; i++) {
        float weight = surface->sample_weights[i];
        bins[(int)fly_clampf(shades[i] * HISTOGRAM_BINS, 0.0f, HISTOGRAM_BINS - 1)] += weight;
        mean += weight * shades[i];
        square += weight * shades[i] * shades[i];
    }
    for (int i = 0; i < HISTOGRAM_BINS; i++) {
        entropy -= bins[i] > 0.0f ? bins[i] * logf(bins[i]) : 0.0f;
    }
    picture[fly_picture_offset(surface, FLY_TERM_IMAGE_VARIANCE)] = fly_maxf(square - mean * mean, 0.0f);
    picture[fly_picture_offset(surface, FLY_TERM_ENTROPY)] = entropy / logf(HISTOGRAM_BINS);
}

float *fly_response_picture(const fly_response *response, const fly_color_block *colors, int worker)
{
    const fly_surface *surface = response->surface;
    const fly_easel *easel = &response->easels[worker];
    response->kernels->brightness(response->tone, colors, surface->block_count, easel->shades);
    fly_tile_job job = {
        .samples = easel->shades,
        .count = surface->tile_count,
        .plane_count = surface->sampling.plane_count,
        .pair_scales = surface->pair_scales,
        .brightness = easel->picture + fly_picture_offset(surface, FLY_TERM_BRIGHTNESS),
        .variance = easel->picture + fly_picture_offset(surface, FLY_TERM_VARIANCE),
        .contrast =
            surface->sampling.with_pairs ? easel->picture + fly_picture_offset(surface, FLY_TERM_CONTRAST) : NULL,
    };
    response->kernels->tiles(&job);
    if (response->with_histogram) {
        describe_histogram(surface, easel->shades, easel->picture);
    }
    return easel->picture;
}
