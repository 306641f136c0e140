#include "core/visibility/response.h"

#include "core/base/vec.h"
#include "core/base/workers.h"
#include "core/rig/light_disc.h"
#include "core/rig/surround.h"
#include "core/shading/lab.h"
#include "core/visibility/lit_side.h"

#define CACHE_SPREAD 0.16f

enum { HISTOGRAM_BINS = 30, PENUMBRA_TAPS = 5 };

fly_shaded fly_shaded_create(const fly_surface *surface, fly_arena *arena)
{
    fly_shaded shaded = {.colors = fly_arena_zeroed(arena, surface->block_count, sizeof(fly_color_block))};
    shaded.incident = fly_arena_zeroed(arena, surface->block_count * FLY_BLOCK, sizeof(float));
    return shaded;
}

void fly_shaded_copy(const fly_surface *surface, fly_shaded to, fly_shaded from)
{
    memmove(to.colors, from.colors, surface->block_count * sizeof *to.colors);
    memmove(to.incident, from.incident, surface->block_count * FLY_BLOCK * sizeof *to.incident);
}

bool fly_response_prepare(fly_response *response, fly_arena *arena)
{
    const fly_surface *surface = response->surface;
    size_t worker_count = fly_worker_count(response->workers), samples = surface->block_count * FLY_BLOCK;
    response->worker_shading = fly_arena_reserve(arena, worker_count, sizeof *response->worker_shading);
    for (size_t i = 0; response->worker_shading && i < worker_count; i++) {
        response->worker_shading[i] = (fly_shading_buffers){
            .visibility = fly_arena_reserve(arena, samples, sizeof(float)),
            .lit = fly_arena_reserve(arena, fly_visibility_size(surface->block_count), 1),
            .shaded = fly_shaded_create(surface, arena),
            .shades = fly_arena_reserve(arena, samples, sizeof(float)),
            .picture = fly_arena_zeroed(arena, fly_picture_size_of(surface), sizeof(float)),
        };
    }
    for (size_t i = 0; i < FLY_BASIS_LIGHTS; i++) { /* not zeroed, since most are never touched */
        response->basis.shaded[i].colors = fly_arena_reserve(arena, surface->block_count, sizeof(fly_color_block));
        response->basis.shaded[i].incident = fly_arena_reserve(arena, samples, sizeof(float));
    }
    response->dark = fly_shaded_create(surface, arena);
    if (surface->sampling.with_glass) {
        fly_show_page_through_glass(response->surface,
                                    response->background.x < 0.0f ? fly_splat(1.0f) : response->background);
    }
    return !arena->failed && fly_mirrors_create(&response->mirrors, surface, arena) &&
           fly_shadows_prepare(response, arena);
}

/* Blending the cache's nodes already blurs shadows as a light of this spread would. A ring of look-ups adds the rest.
 */
static void find_shadows(fly_response *response, const fly_placed_light *light, int worker)
{
    const fly_shading_buffers *shading = &response->worker_shading[worker];
    const float blur = response->is_exact ? 0.0f : CACHE_SPREAD, left = light->spread * light->spread - blur * blur;
    if (!response->has_penumbras || left <= 0.0f) {
        fly_shadows_find(response, light, worker, shading->visibility);
        return;
    }
    fly_placed_light tap = *light;
    tap.spread = sqrtf(0.5f * left); /* a ring at 1 / sqrt(2) of a disc's radius has the disc's variance */
    const fly_light_disc ring = fly_light_disc_of(&tap, fly_splat(0.0f));
    for (int k = 0; k < PENUMBRA_TAPS; k++) {
        tap.position = fly_light_disc_point(&ring, 1.0f, 2.0f * FLY_PI * (float)k / PENUMBRA_TAPS);
        fly_shadows_find(response, &tap, worker, shading->shades);
        for (size_t i = 0; i < response->surface->block_count * FLY_BLOCK; i++) {
            shading->visibility[i] =
                (k > 0 ? shading->visibility[i] : 0.0f) + shading->shades[i] * (1.0f / PENUMBRA_TAPS);
        }
    }
}

fly_shaded fly_response_add(fly_response *response, fly_shaded before, const fly_placed_light *emitters, size_t count,
                            float *delivered, int worker)
{
    const fly_surface *surface = response->surface;
    const fly_shading_buffers *shading = &response->worker_shading[worker];
    fly_render_batch *pending = delivered ? NULL : response->render_batch;
    fly_color_block *kept = pending ? pending->spare : shading->shaded.colors;
    fly_shaded sum = before;
    float arriving = 0.0f;
    for (const fly_placed_light *light = emitters; light < emitters + count; light++) {
        if (light->casts_shadows) {
            find_shadows(response, light, worker);
        }
        const fly_shading job = {surface->samples,    surface->block_count, surface->matte, light,
                                 shading->visibility, sum.colors,           .after = kept,  .adds_surround = true};
        arriving += response->kernels->shade(
            &job, &(fly_incidence){sum.incident, shading->shaded.incident, surface->sample_weights});
        sum = (fly_shaded){kept, shading->shaded.incident};
    }
    if (pending) {
        fly_render_batch_add(pending, emitters, count);
        fly_render_batch_end_rig(pending);
        fly_render_batch_draw(pending);
        fly_render_batch_read(pending, 0, before.colors, sum.colors = shading->shaded.colors);
    }
    if (delivered) {
        *delivered = arriving;
    }
    return sum;
}

static bool fits_basis(const fly_light *light)
{
    return !fly_is_reflector(light) && !fly_is_card(light) && !light->panorama && !fly_is_graded_sky(light);
}

/* The basis's light that differs from this one in strength alone, or its count. */
static size_t find_in_basis(const fly_response *response, const fly_light *light)
{
    const fly_basis *basis = &response->basis;
    const bool holds =
        basis->is_exact == response->is_exact && basis->reach == response->reach && !response->has_penumbras;
    for (size_t i = 0; holds && i < basis->count; i++) {
        const fly_light *kept = &basis->lights[i];
        if (kept->role == light->role && kept->type == light->type && kept->area == light->area && fits_basis(light) &&
            kept->casts_shadows == light->casts_shadows && kept->size_degrees == light->size_degrees &&
            kept->roll_degrees == light->roll_degrees && kept->aspect == light->aspect && kept->grade == light->grade &&
            fly_distance(kept->position, light->position) + fly_distance(kept->color, light->color) == 0.0f) {
            return i;
        }
    }
    return basis->count;
}

static fly_shaded add_basis(const fly_response *response, fly_shaded before, const float *intensities, int worker)
{
    const fly_shaded after = response->worker_shading[worker].shaded;
    const size_t count = response->surface->block_count * FLY_BLOCK;
    for (size_t next = 0; next < response->basis.count; before = after) {
        fly_blend colors = fly_blend_of(before.colors, 1.0f), incident = fly_blend_of(before.incident, 1.0f);
        for (size_t row = 1; next < response->basis.count && (row < FLY_CORNERS || intensities[next] == 0.0f); next++) {
            if (intensities[next] != 0.0f) {
                colors.rows[row] = response->basis.shaded[next].colors;
                incident.rows[row] = response->basis.shaded[next].incident;
                colors.weights[row] = incident.weights[row] = intensities[next];
                row++;
            }
        }
        response->kernels->blend(FLY_TERM_NUMBER, (float *)after.colors, &colors, 3 * count);
        response->kernels->blend(FLY_TERM_NUMBER, after.incident, &incident, count);
    }
    return after;
}

/* Uniform light alone is mirrored as well by its emitter. */
static bool has_surround(const fly_rig *rig)
{
    bool any = false;
    for (size_t i = 0; i < rig->light_count; i++) {
        const fly_light *light = &rig->lights[i];
        any |= light->type == FLY_LIGHT_AMBIENT ? light->panorama || fly_is_graded_sky(light)
                                                : fly_rig_light_is_in_surround(rig, i);
    }
    return any;
}

fly_shaded fly_response_shade(fly_response *response, fly_shaded before, const fly_light *lights, size_t light_count,
                              float phase, float *delivered, int worker)
{
    const fly_rig rig = {.light_count = light_count, .lights = (fly_light *)lights};
    float intensities[FLY_BASIS_LIGHTS] = {0};
    bool uses_basis = false;
    const bool is_studio = has_surround(&rig);
    const bool mirrors = is_studio && response->mirrors.count > 0 && (delivered || !response->render_batch);
    for (size_t i = 0; i < light_count; i++) {
        /* In a studio, ambient light depends on the cards, and the basis may hold lobes that are mirrored here. */
        const bool stands_alone =
            lights[i].type == FLY_LIGHT_AMBIENT ? !is_studio : !mirrors || !fly_rig_light_is_in_surround(&rig, i);
        const size_t known = delivered && stands_alone ? find_in_basis(response, &lights[i]) : response->basis.count;
        if (delivered && known < response->basis.count) {
            intensities[known] += lights[i].intensity;
            delivered[i] = lights[i].intensity * response->basis.delivered[known];
            uses_basis = true;
            continue;
        }
        fly_placed_light emitters[FLY_MAX_EMITTERS];
        size_t count = fly_emit(&rig, i, &response->surface->space, phase, FLY_COARSE, emitters);
        for (size_t k = 0; k < count; k++) {
            emitters[k].is_in_surround &= mirrors;
        }
        before = fly_response_add(response, before, emitters, count, delivered ? &delivered[i] : NULL, worker);
    }
    const fly_shaded own = response->worker_shading[worker].shaded;
    before = uses_basis ? add_basis(response, before, intensities, worker) : before;
    if (!mirrors) {
        return before;
    }
    if (before.colors != own.colors) { /* cards alone have added nothing */
        fly_shaded_copy(response->surface, own, before);
    }
    fly_surround surround;
    fly_surround_of(&surround, &rig, &response->surface->space, phase);
    fly_mirrors_add(&response->mirrors, response->kernels, &surround, own.colors);
    return own;
}

static void shade_basis_light(void *context, int item, int worker)
{
    fly_response *response = context;
    fly_basis *basis = &response->basis;
    const size_t i = basis->count + (size_t)item;
    fly_shaded_copy(
        response->surface, basis->shaded[i],
        fly_response_shade(response, response->dark, &basis->lights[i], 1, 0.0f, &basis->delivered[i], worker));
}

void fly_response_extend_basis(fly_response *response, const fly_light *lights, size_t count)
{
    fly_basis *basis = &response->basis;
    basis->count = basis->is_exact == response->is_exact && basis->reach == response->reach ? basis->count : 0;
    basis->is_exact = response->is_exact;
    basis->reach = response->reach;
    size_t end = basis->count;
    for (size_t i = 0; i < count && end < FLY_BASIS_LIGHTS; i++) {
        if (fits_basis(&lights[i]) && find_in_basis(response, &lights[i]) == basis->count) {
            basis->lights[end] = lights[i];
            basis->lights[end++].intensity = 1.0f;
        }
    }
    fly_workers_run(response->workers, shade_basis_light, response, (int)(end - basis->count));
    basis->count = end;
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

bool fly_response_add_metric_image(fly_response *response, fly_arena *arena)
{
    const fly_surface *surface = response->surface;
    fly_metric_image *metric_image = fly_arena_zeroed(arena, 1, sizeof *metric_image);
    uint16_t *cells = fly_arena_reserve(arena, surface->tile_count, sizeof *cells);
    if (!metric_image || !cells) {
        return false;
    }
    for (size_t i = 0; i < surface->tile_count; i++) {
        cells[i] = (uint16_t)fly_metric_image_cell(surface->aspect, fly_surface_in_box(surface, i, 0),
                                                   fly_surface_in_box(surface, i, 1));
        metric_image->weights[cells[i]] += surface->tile_weights[i];
    }
    fly_metric_image_finish(metric_image);
    response->metric_image = metric_image;
    response->metric_image_cells = cells;
    return true;
}

static fly_illumination measure_illumination(const fly_response *response, const float *picture)
{
    float sums[FLY_METRIC_IMAGE_CELLS] = {0};
    for (size_t i = 0; i < response->surface->tile_count; i++) {
        sums[response->metric_image_cells[i]] += response->surface->tile_weights[i] * picture[i];
    }
    return fly_metric_image_measure(response->metric_image, sums);
}

/* Each costs only where the formula reads it. */
static void estimate_measures(const fly_response *response, const fly_color_block *colors, const float *shades,
                              float *picture)
{
    const fly_surface *surface = response->surface;
    const fly_kernels *kernels = response->kernels;
    float lost = 0.0f, burnt = 0.0f;
    if (surface->outline.count > 0) {
        kernels->outline(&surface->outline, surface->samples, colors, shades, response->tone,
                         fly_max3(response->background, fly_splat(0.0f)), &lost, &burnt, NULL);
    }
    picture[fly_picture_offset(surface, FLY_TERM_OUTLINE_LOST)] = response->background.x < 0.0f ? 0.0f : lost;
    picture[fly_picture_offset(surface, FLY_TERM_OUTLINE_BURNT)] = burnt;
    picture[fly_picture_offset(surface, FLY_TERM_FALSE_EDGES)] = kernels->false_edges(&surface->smooth_pairs, shades);
    if (response->with_burnt) {
        const size_t count =
            surface->scenery.count > 0 ? surface->scenery.first + surface->scenery.count : surface->tile_count;
        picture[fly_picture_offset(surface, FLY_TERM_FRAME_BURNT)] =
            kernels->burnt(shades, surface->frame_weights, count);
    }
    if (surface->sampling.with_palette) {
        picture[fly_picture_offset(surface, FLY_TERM_COLOR_ERROR)] = fly_estimate_color_error(surface, shades);
    }
    if (surface->sampling.with_palette && response->with_color_difference) {
        picture[fly_picture_offset(surface, FLY_TERM_COLOR_DIFFERENCE)] =
            fly_estimate_color_difference(surface, kernels, response->tone, colors, shades);
    }
}

float *fly_response_picture(const fly_response *response, const fly_color_block *colors, float level, int worker)
{
    const fly_surface *surface = response->surface;
    const fly_shading_buffers *shading = &response->worker_shading[worker];
    response->kernels->brightness(response->tone, colors, surface->block_count, shading->shades);
    fly_tile_job job = {
        .samples = shading->shades,
        .count = surface->tile_count,
        .plane_count = surface->sampling.plane_count,
        .pair_scales = surface->pair_scales,
        .brightness = shading->picture + fly_picture_offset(surface, FLY_TERM_BRIGHTNESS),
        .variance = shading->picture + fly_picture_offset(surface, FLY_TERM_VARIANCE),
        .contrast =
            surface->sampling.with_pairs ? shading->picture + fly_picture_offset(surface, FLY_TERM_CONTRAST) : NULL,
    };
    response->kernels->tiles(&job);
    fly_response_describe(response, colors, level, worker);
    return shading->picture;
}

void fly_response_describe(const fly_response *response, const fly_color_block *colors, float level, int worker)
{
    const fly_surface *surface = response->surface;
    const fly_shading_buffers *shading = &response->worker_shading[worker];
    shading->picture[fly_picture_offset(surface, FLY_TERM_INCIDENT_LEVEL)] = level;
    shading->picture[fly_picture_offset(surface, FLY_TERM_BACKGROUND)] =
        response->background.x < 0.0f ? 1.0f : fly_brightness_of(fly_luminance(response->background));
    estimate_measures(response, colors, shading->shades, shading->picture);
    if (response->with_histogram) {
        describe_histogram(surface, shading->shades, shading->picture);
    }
    if (response->metric_image) {
        fly_picture_set_illumination(surface, shading->picture, measure_illumination(response, shading->picture));
    }
}
