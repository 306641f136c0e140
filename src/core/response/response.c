#include "core/base/vec.h"
#include "core/base/workers.h"
#include "core/response/shadows.h"

#define CACHE_SPREAD 0.16f

enum { HISTOGRAM_BINS = 30, PENUMBRA_TAPS = 5 };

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
            .picture = fly_arena_zeroed(arena, fly_picture_offset(surface, FLY_TERM_ILLUMINATION_CONTRAST) + FLY_BLOCK,
                                        sizeof(float)),
        };
    }
    return !arena->failed && fly_shadows_prepare(response, arena);
}

/* Blending the cache's nodes already blurs shadows as a light of this spread would. A ring of look-ups adds the rest.
 */
static void find_shadows(fly_response *response, const fly_placed_light *light, int worker)
{
    const fly_easel *easel = &response->easels[worker];
    const float blur = response->is_exact ? 0.0f : CACHE_SPREAD, left = light->spread * light->spread - blur * blur;
    if (!response->has_penumbras || left <= 0.0f) {
        fly_shadows_find(response, light, worker, easel->visibility);
        return;
    }
    fly_vec3 right, up;
    fly_tangents(fly_unit(light->position), &right, &up);
    const float radius = sqrtf(0.5f * left) * fly_length(light->position);
    for (int k = 0; k < PENUMBRA_TAPS; k++) {
        fly_placed_light tap = *light;
        float angle = 2.0f * FLY_PI * (float)k / PENUMBRA_TAPS;
        tap.position = fly_along(fly_along(tap.position, right, radius * cosf(angle)), up, radius * sinf(angle));
        fly_shadows_find(response, &tap, worker, easel->shades);
        for (size_t i = 0; i < response->surface->block_count * FLY_BLOCK; i++) {
            easel->visibility[i] = (k > 0 ? easel->visibility[i] : 0.0f) + easel->shades[i] * (1.0f / PENUMBRA_TAPS);
        }
    }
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
            find_shadows(response, light, worker);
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

bool fly_response_add_plate(fly_response *response, fly_arena *arena)
{
    const fly_surface *surface = response->surface;
    fly_plate *plate = fly_arena_zeroed(arena, 1, sizeof *plate);
    uint16_t *cells = fly_arena_reserve(arena, surface->tile_count, sizeof *cells);
    if (!plate || !cells) {
        return false;
    }
    for (size_t i = 0; i < surface->tile_count; i++) {
        cells[i] = (uint16_t)fly_plate_cell(surface->aspect, fly_surface_in_box(surface, i, 0),
                                            fly_surface_in_box(surface, i, 1));
        plate->weights[cells[i]] += surface->tile_weights[i];
    }
    fly_plate_finish(plate);
    response->plate = plate;
    response->plate_cells = cells;
    return true;
}

static fly_illumination measure_illumination(const fly_response *response, const float *picture)
{
    float sums[FLY_PLATE_CELLS] = {0};
    for (size_t i = 0; i < response->surface->tile_count; i++) {
        sums[response->plate_cells[i]] += response->surface->tile_weights[i] * picture[i];
    }
    return fly_plate_measure(response->plate, sums);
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
    if (response->plate) {
        fly_picture_set_illumination(surface, easel->picture, measure_illumination(response, easel->picture));
    }
    return easel->picture;
}
