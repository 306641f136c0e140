/* Estimates the light on an object by comparing its brightness with the normals of its inflated mask. */
#include "photo/object.h"

#include "photo/image_features.h"

#define SMOOTH_MISFIT 0.12f
#define BALL_MISFIT 0.08f /* well under this, the inflated mask is the true shape, and no reader does better */
#define SRGB_ODDS 3.0
#define USUAL_SOFTNESS 10.0f

enum { FITTED_CELLS = 1200 };

static fly_vec3 direction_from_slant(fly_vec3 side, float slant)
{
    return fly_along(fly_v3(0.0f, 0.0f, cosf(slant)), side, sinf(slant));
}

/* The inflated mask as a matte surface under one key. */
typedef struct matte_fit {
    float slant, width, power, misfit;
} matte_fit;

typedef struct matte_samples {
    size_t count;
    float along[FITTED_CELLS], towards[FITTED_CELLS], shown[FITTED_CELLS], linear[FITTED_CELLS];
} matte_samples;

static float fit_at(const matte_samples *samples, const matte_fit *fit, float *key, float *fill)
{
    enum { LANES = 8 };
    float sine = sinf(fit->slant), cosine = cosf(fit->slant), sums[4][LANES] = {0}, totals[4] = {0};
    for (size_t first = 0; first < samples->count; first += LANES) {
        for (size_t lane = 0; lane < LANES; lane++) {
            size_t i = first + lane;
            float lit = fly_soft_cosine(samples->along[i] * sine + samples->towards[i] * cosine, fit->width);
            sums[0][lane] += lit * lit, sums[1][lane] += lit;
            sums[2][lane] += lit * samples->linear[i], sums[3][lane] += samples->linear[i];
        }
    }
    for (int i = 0; i < 4 * LANES; i++) {
        totals[i / LANES] += sums[i / LANES][i % LANES];
    }
    float count = (float)samples->count;
    return fly_fit_key_and_fill((float[]){totals[0], totals[1], count}, totals[2], totals[3], 0.03f * count, key, fill);
}

/* Finds the best slant for the fit's width and power, and its misfit as a share of the displayed variance. */
static void fit_slant(const matte_samples *samples, matte_fit *fit)
{
    float key, fill, most = -1.0f, best = 0.0f, error = 0.0f, sum = 0.0f, squares = 0.0f;
    for (int round = 0; round < 2; round++) {
        float from = round ? best - 0.14f : 0.0f, step = round ? 0.02f : 0.14f;
        for (int i = 0; i < 15; i++) {
            fit->slant = fly_maxf(from + step * (float)i, 0.0f);
            float gain = fit_at(samples, fit, &key, &fill);
            best = gain > most ? fit->slant : best;
            most = fly_maxf(gain, most);
        }
    }
    fit->slant = best;
    fit_at(samples, fit, &key, &fill);
    for (size_t i = 0; i < samples->count; i++) {
        float lit = fly_soft_cosine(samples->along[i] * sinf(best) + samples->towards[i] * cosf(best), fit->width);
        float miss = powf(key * lit + fill, 1.0f / fit->power) - samples->shown[i];
        error += miss * miss, sum += samples->shown[i], squares += samples->shown[i] * samples->shown[i];
    }
    fit->misfit = error / fly_maxf(squares - sum * sum / (float)samples->count, 1e-6f);
}

static void linearise(matte_samples *samples, float power)
{
    for (size_t i = 0; i < samples->count; i++) {
        samples->linear[i] = powf(samples->shown[i], power);
    }
}

/* A picture's curve is not known either: it may be linear, as from a laboratory's camera, or sRGB. Each guess
 * counts by how well it fits, so that a little noise cannot tip the result from one to another. */
static matte_fit fit_matte(const fly_inflation *shape, const fly_light_estimate *estimate, fly_vec3 side,
                           matte_samples *samples)
{
    samples->count = (size_t)fly_mini((int)estimate->count, FITTED_CELLS) / 8 * 8;
    for (size_t i = 0; i < samples->count; i++) {
        const fly_shading_sample *shading_sample = &estimate->shading_samples[i * estimate->count / samples->count];
        samples->along[i] = fly_dot(shading_sample->normal, side);
        samples->towards[i] = shading_sample->normal.z;
        samples->shown[i] = fly_luminance(shading_sample->color) / shape->white;
    }
    static const float powers[] = {2.2f, 1.4f, 1.0f};
    matte_fit blend = {.width = 0.15f, .misfit = INFINITY};
    double total = 0.0;
    for (size_t p = 0; p < FLY_COUNT(powers); p++) {
        linearise(samples, powers[p]);
        matte_fit fit = {.width = blend.width, .power = powers[p]};
        fit_slant(samples, &fit);
        double weight = (p == 0 ? SRGB_ODDS : 1.0) * pow(fit.misfit + 0.004, -6.0);
        total += weight;
        blend.slant += (fit.slant - blend.slant) * (float)(weight / total);
        blend.power += (fit.power - blend.power) * (float)(weight / total);
        blend.misfit = fly_minf(blend.misfit, fit.misfit);
    }
    linearise(samples, blend.power);
    return blend;
}

/* A broad key wraps round the terminator. Only on a smooth object can that be told from its own bumps. */
static float fit_softness(const matte_samples *samples, matte_fit hard)
{
    matte_fit best = hard;
    for (int step = 0; hard.misfit < SMOOTH_MISFIT && step < 6; step++) {
        matte_fit fit = {.width = 0.02f + 0.09f * (float)step, .power = hard.power};
        fit_slant(samples, &fit);
        best = fit.misfit < best.misfit ? fit : best;
    }
    float trust = fly_clampf(2.0f - 2.0f * hard.misfit / SMOOTH_MISFIT, 0.0f, 1.0f) *
                  fly_minf(sinf(fly_minf(hard.slant, 1.5f)) / 0.5f, 1.0f);
    return USUAL_SOFTNESS + (fly_degrees(1.5f * best.width) - USUAL_SOFTNESS) * trust;
}

/* A mirror ball is black but for the light's own image. */
static void estimate_from_highlight(const fly_inflation *shape, fly_light_estimate *estimate)
{
    fly_vec3 normal = {0};
    float peak = 0.0f, weight = 0.0f;
    for (size_t k = 0; k < estimate->count; k++) {
        peak = fly_maxf(peak, fly_luminance(estimate->shading_samples[k].color));
    }
    for (size_t k = 0; peak > 0.5f && peak > 8.0f * shape->white && k < estimate->count; k++) {
        float excess = fly_maxf(fly_luminance(estimate->shading_samples[k].color) - 0.5f * peak, 0.0f);
        normal = fly_along(normal, estimate->shading_samples[k].normal, excess);
        weight += excess;
    }
    if (weight > 0.0f && fly_length(normal) > 0.99f * weight) {
        normal = fly_unit(normal);
        estimate->to_light = fly_along(fly_v3(0.0f, 0.0f, -1.0f), normal, 2.0f * normal.z);
        estimate->explained = estimate->confidence = 0.8f;
    }
}

fly_light_estimate fly_estimate_object_light(const fly_working_image *image, fly_vec3 to_rim,
                                             fly_object_key_reader *read_key, fly_arena *arena)
{
    const fly_inflation shape = fly_inflation_create(image, arena);
    size_t room = (size_t)fly_grid_count(shape.heights);
    fly_light_estimate estimate = {.shading_samples = fly_arena_reserve(arena, room, sizeof(fly_shading_sample))};
    int *cells = fly_arena_reserve(arena, room, sizeof *cells);
    matte_samples *samples = fly_arena_reserve(arena, 1, sizeof *samples);
    if (arena->failed || shape.white == 0.0f) {
        return estimate;
    }
    size_t clear_count = 0; /* the samples that the rim does not reach come first, and only they show the key */
    for (int pass = 0; pass < 2; pass++) {
        clear_count = estimate.count;
        for (int i = 0; i < (int)room; i++) {
            if (shape.inside.values[i] > 0.0f &&
                (fly_dot(fly_inflation_normal(&shape, i), to_rim) < -0.25f * fly_length(to_rim) + 1e-9f) != pass) {
                cells[estimate.count] = i;
                fly_vec3 color = fly_v3(shape.rgb[0].values[i], shape.rgb[1].values[i], shape.rgb[2].values[i]);
                estimate.shading_samples[estimate.count++] =
                    (fly_shading_sample){fly_inflation_normal(&shape, i), color, .albedo = 1.0f,
                                         .is_outline = shape.depths.values[i] <= 2.0f};
            }
        }
    }
    const size_t whole_count = estimate.count;
    estimate.count = clear_count >= FLY_LEAST_CELLS ? clear_count : whole_count;
    const fly_shading_cues found = fly_measure_shading_cues(&shape, &estimate, cells, arena);
    const matte_fit fit = fit_matte(&shape, &estimate, found.side, samples);

    /* The better the inflated mask explains the picture, the more its fit counts against the shading cues. */
    const float trust = fly_clampf((0.35f - fit.misfit) / 0.25f, 0.0f, 1.0f);
    estimate.to_light =
        direction_from_slant(found.side, fly_clampf(fly_towards_value(found.slant, fit.slant, trust), 0.02f, 2.0f));
    estimate.power = trust > 0.3f ? fit.power : 2.2f;
    estimate.explained = fly_clampf(1.0f - fit.misfit, 0.0f, 1.0f);
    estimate.confidence = 0.4f + 0.55f * estimate.explained * estimate.explained;
    if (read_key && fit.misfit > 0.5f * BALL_MISFIT) {
        const fly_key_reading key = read_key(image, arena);
        const float share = fly_minf(2.0f * fit.misfit / BALL_MISFIT - 1.0f, 1.0f);
        /* The two readings err differently, so their mean is better, unless paint has confused even the network. */
        const float apart = fly_distance(estimate.to_light, key.to_light),
                    confidence = key.confidence / (1.0f + apart * apart),
                    kept = 0.45f * key.confidence * key.confidence;
        estimate.to_light = fly_unit(fly_mix(estimate.to_light, key.to_light, share * (1.0f - kept)));
        estimate.confidence = fly_towards_value(estimate.confidence, confidence, share);
    }
    estimate.softness_degrees = fit_softness(samples, fit);
    estimate.count = whole_count;
    estimate_from_highlight(&shape, &estimate);
    for (size_t k = 0; k < estimate.count; k++) {
        estimate.shading_samples[k].facing = fly_dot(estimate.shading_samples[k].normal, estimate.to_light);
    }
    return estimate;
}
