#include "core/visibility/lit_side.h"

#include "core/shading/lab.h"
#include "core/shading/rows.h"

#define LIT_FROM 0.6f
#define LIT_TO 0.85f
#define PEAK_FROM 0.97f
#define PEAK_TO 0.995f

enum { BINS = 48 };

/* Samples are sorted into bins by one value, and the bins sum another. */
typedef struct bin {
    float weight, sum;
} bin;

FLY_SMALL int bin_at(float place)
{
    return (int)fly_clampf(place * BINS, 0.0f, BINS - 1);
}

FLY_SMALL void add_to(bin *bins, float place, float weight, float value)
{
    bin *slot = &bins[bin_at(place)];
    slot->weight += weight;
    slot->sum += weight * value;
}

/* The mean of the summed value, over the samples between two shares of the sorted one. `factors`, unless NULL, gets
 * the factor on each bin's sum. */
static float mean_between(const bin *bins, float from, float to, float *factors)
{
    float total = 0.0f, below = 0.0f, sum = 0.0f;
    for (int i = 0; i < BINS; i++) {
        total += bins[i].weight;
    }
    for (int i = 0; i < BINS; below += bins[i++].weight) {
        const float taken = fly_minf(below + bins[i].weight, to * total) - fly_maxf(below, from * total);
        sum += taken > 0.0f ? bins[i].sum * (taken / bins[i].weight) : 0.0f;
        if (factors) {
            factors[i] = taken > 0.0f ? taken / (bins[i].weight * (to - from) * total) : 0.0f;
        }
    }
    return total > 0.0f ? sum / ((to - from) * total) : 0.0f;
}

/* A sample's place is x / (x + mean), so that the bins are finest where most samples are, whatever the peak. Returns
 * that mean. */
static float sort_incident(const fly_surface *surface, const fly_kernels *kernels, const float *incident, bin *bins)
{
    const float *weights = surface->frame_weights;
    const float mean = kernels->reduce(FLY_TERM_ADD, incident, weights, surface->block_count * FLY_BLOCK) + 1e-30f;
    for (size_t i = 0; i < surface->tile_count; i++) {
        add_to(bins, incident[i] / (incident[i] + mean), weights[i], incident[i]);
    }
    return mean;
}

fly_meter_reading fly_read_incident(const fly_surface *surface, const fly_kernels *kernels, const float *incident)
{
    const fly_sample_set *scenery = &surface->scenery;
    bin bins[BINS] = {0};
    const float mean = sort_incident(surface, kernels, incident, bins);
    const float subject = mean_between(bins, LIT_FROM, LIT_TO, NULL);
    for (size_t i = scenery->first; i < scenery->first + scenery->count; i++) {
        add_to(bins, incident[i] / (incident[i] + mean), surface->frame_weights[i], incident[i]);
    }
    return (fly_meter_reading){subject, scenery->count > 0 ? mean_between(bins, LIT_FROM, LIT_TO, NULL) : subject,
                               mean_between(bins, PEAK_FROM, PEAK_TO, NULL)};
}

void fly_incident_gradient(const fly_surface *surface, const fly_kernels *kernels, const float *incident, float scale,
                           float *gradient)
{
    bin bins[BINS] = {0};
    float factors[BINS];
    const float mean = sort_incident(surface, kernels, incident, bins);
    mean_between(bins, LIT_FROM, LIT_TO, factors);
    for (size_t i = 0; i < surface->tile_count; i++) {
        gradient[i] = scale * surface->frame_weights[i] * factors[bin_at(incident[i] / (incident[i] + mean))];
    }
}

/* With `gradient`, also adds `scale` times the error's derivative by each shade to it. */
static float color_error(const fly_surface *surface, const float *shades, float scale, float *gradient)
{
    const fly_palette *palette = &surface->palette;
    const size_t ranges[2][2] = {{0, surface->tile_count},
                                 {surface->scenery.first, surface->scenery.first + surface->scenery.count}};
    bin bins[FLY_PALETTE_SIZE + 1][BINS] = {0};
    for (int k = 0; k < 2; k++) {
        for (size_t i = ranges[k][0]; i < ranges[k][1]; i++) {
            add_to(bins[palette->groups[i]], shades[i], surface->frame_weights[i],
                   (shades[i] - palette->brightness[i]) * palette->sensitivity[i]);
        }
    }
    float worst = 0.0f, factors[BINS];
    int worst_group = -1;
    for (int group = 0; group < palette->count; group++) {
        const float error = fabsf(mean_between(bins[group], LIT_FROM, LIT_TO, NULL));
        worst_group = error > worst ? group : worst_group;
        worst = fly_maxf(worst, error);
    }
    if (!gradient || worst_group < 0) {
        return worst;
    }
    scale *= copysignf(1.0f, mean_between(bins[worst_group], LIT_FROM, LIT_TO, factors));
    for (int k = 0; k < 2; k++) {
        for (size_t i = ranges[k][0]; i < ranges[k][1]; i++) {
            gradient[i] += palette->groups[i] == worst_group ? scale * factors[bin_at(shades[i])] *
                                                                   surface->frame_weights[i] * palette->sensitivity[i]
                                                             : 0.0f;
        }
    }
    return worst;
}

float fly_estimate_color_error(const fly_surface *surface, const float *shades)
{
    return color_error(surface, shades, 0.0f, NULL);
}

void fly_add_color_error_gradient(const fly_surface *surface, const float *shades, float scale, float *gradient)
{
    color_error(surface, shades, scale, gradient);
}

float fly_estimate_color_difference(const fly_surface *surface, const fly_kernels *kernels, fly_tone tone,
                                    const fly_color_block *colors, const float *shades)
{
    const fly_palette *palette = &surface->palette;
    bin bins[FLY_PALETTE_SIZE + 1][BINS] = {0};
    for (size_t i = 0; i < surface->tile_count; i++) {
        add_to(bins[palette->groups[i]], shades[i], surface->frame_weights[i], 0.0f);
    }
    float factors[FLY_PALETTE_SIZE + 1][BINS] = {0}, worst = 0.0f;
    for (int group = 0; group < palette->count; group++) {
        mean_between(bins[group], LIT_FROM, LIT_TO, factors[group]);
    }
    fly_vec3 given[FLY_PALETTE_SIZE] = {0}, shown[FLY_PALETTE_SIZE] = {0};
    for (size_t first = 0; first < surface->tile_count; first += FLY_BLOCK) {
        fly_color_block toned = colors[first / FLY_BLOCK];
        kernels->tone_map(tone, &toned, 1);
        for (size_t i = first; i < first + FLY_BLOCK; i++) {
            const int group = palette->groups[i];
            const float weight = surface->frame_weights[i] * factors[group][bin_at(shades[i])];
            if (weight > 0.0f) {
                given[group] = fly_along(given[group], palette->colors[i], weight);
                shown[group] = fly_along(shown[group], fly_rows_get(toned.rgb, i - first), weight);
            }
        }
    }
    for (int group = 0; group < palette->count; group++) {
        worst =
            fly_maxf(worst, fly_color_difference(fly_lab_from_linear(given[group]), fly_lab_from_linear(shown[group])));
    }
    return worst;
}
