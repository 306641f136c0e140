/* Whatever its shape, an object's surface faces outwards at its outline, and on average more so the nearer it is to
 * that. So the mask is inflated to a balloon, and brightness is compared with the balloon's normals. docs/methods.md
 * says how the weights below were found. */
#include "core/example/object.h"

#include "core/base/squares.h"

#define WHOLLY 0.9f /* of a cell that is on the subject */
#define SMOOTH_MISFIT 0.12f
#define SRGB_ODDS 3.0
#define USUAL_SOFTNESS 10.0f

enum { SIDE = 96, RELAXATIONS = 90, LEAST_CELLS = 60, FITTED_CELLS = 1200 };

typedef struct balloon {
    fly_grid coverage, inside, grey, rgb[3];
    fly_grid heights; /* squared */
    float white;      /* the grey of the lit parts */
} balloon;

/* The solution of Laplacian(u) = -4 is a hemisphere's squared height over any disc. */
static void inflate(const balloon *shape)
{
    const int width = shape->heights.width, count = fly_grid_count(shape->heights);
    float *u = shape->heights.values;
    for (int round = 0; round < 2 * RELAXATIONS; round++) {
        for (int i = width + 1 + round % 2; i < count - width - 1; i += 2) { /* an odd width makes this a chequer */
            float relaxed = 0.25f * (u[i - 1] + u[i + 1] + u[i - width] + u[i + width]) + 1.0f;
            u[i] = shape->coverage.values[i] > 0.5f ? u[i] + 1.9f * (relaxed - u[i]) : 0.0f;
        }
    }
}

static balloon make_balloon(const fly_print *print, fly_arena *arena)
{
    fly_box box = fly_grid_bounds(print->mask);
    float cell = fly_maxf(fly_maxf(box.width, box.height) / SIDE, 0.5f);
    int width = ((int)(box.width / cell) + 4) | 1, height = (int)(box.height / cell) + 4;
    box = (fly_box){box.left - 2.0f * cell, box.top - 2.0f * cell, cell * (float)width, cell * (float)height};
    balloon shape = {.coverage = fly_grid_resample(print->mask, NULL, box, width, height, arena),
                     .inside = fly_grid_create(width, height, arena),
                     .grey = fly_grid_create(width, height, arena)};
    for (int c = 0; c < 3; c++) {
        shape.rgb[c] = fly_grid_resample(print->rgb[c], &print->mask, box, width, height, arena);
    }
    shape.heights = fly_grid_create(width, height, arena);
    fly_histogram greys = {0};
    for (int y = 2; y + 1 < shape.heights.height; y++) {
        for (int i = y * width + 2; i + 1 < (y + 1) * width; i++) {
            float *rgb[3] = {&shape.rgb[0].values[i], &shape.rgb[1].values[i], &shape.rgb[2].values[i]};
            for (int c = 0; c < 3; c++) {
                *rgb[c] /= fly_maxf(shape.coverage.values[i], 1e-3f);
            }
            shape.inside.values[i] = shape.coverage.values[i] > WHOLLY;
            shape.grey.values[i] = fly_luminance(fly_v3(*rgb[0], *rgb[1], *rgb[2]));
            fly_histogram_add(&greys, shape.grey.values[i], shape.inside.values[i]);
        }
    }
    shape.white = greys.total >= LEAST_CELLS ? fly_maxf(fly_histogram_quantile(&greys, 0.93f), 0.004f) : 0.0f;
    inflate(&shape);
    return shape;
}

static fly_vec3 normal_at(const balloon *shape, int i)
{
    const float *u = shape->heights.values + i;
    float right = 0.5f * (u[-1] - u[1]), up = 0.5f * (u[shape->heights.width] - u[-shape->heights.width]);
    return fly_unit(fly_v3(right, up, 2.0f * sqrtf(fly_maxf(*u - 0.5f * sqrtf(right * right + up * up), 1e-3f))));
}

/* How many cells from the outline, up to 3. */
static int depth_at(const balloon *shape, int i)
{
    const int width = shape->inside.width, x = i % width, y = i / width;
    int depth = 3;
    for (int dy = -2; dy <= 2; dy++) {
        for (int dx = fly_maxi(dy, -dy) - 2; dx <= 2 - fly_maxi(dy, -dy); dx++) {
            depth = fly_grid_at(shape->inside, x + dx, y + dy) > 0.0f
                        ? depth
                        : fly_mini(depth, fly_maxi(dx, -dx) + fly_maxi(dy, -dy));
        }
    }
    return depth;
}

/* Three signs of the light's side, each from a fit of value = level + side . outwards, and two of its slant. */
typedef struct signs {
    fly_vec3 side;
    float outline_falloff; /* a frontal light leaves the whole outline darker than what lies within */
    fly_vec3 slope;        /* the usual way in which brightness rises, however steeply */
} signs;

static signs read_signs(const balloon *shape, const fly_reading *reading, const int *cells, fly_arena *arena)
{
    fly_squares outline = {.count = 3}, middle = {.count = 3}, falloff = {.count = 3};
    const fly_grid smooth = fly_grid_blur_within(shape->grey, shape->inside, 3, arena);
    const float *grey = shape->grey.values, per_white = 1.0f / shape->white;
    const int width = shape->grey.width;
    signs found = {0};
    float slopes = 1e-3f;
    for (size_t k = 0; smooth.values && k < reading->count; k++) {
        const int i = cells[k], depth = depth_at(shape, i);
        const fly_vec3 normal = reading->glimpses[k].normal,
                       outwards = fly_unit_or(fly_v3(normal.x, normal.y, 0.0f), fly_splat(0.0f));
        const float terms[3] = {1.0f, outwards.x, outwards.y}, value = fly_minf(grey[i] * per_white, 1.15f);
        fly_squares_add(&middle, terms, value,
                        fly_clampf((normal.z - 0.75f) / 0.2f, 0.0f, 1.0f) * hypotf(normal.x, normal.y));
        if (depth <= 2) {
            fly_squares_add(&outline, terms, value, depth == 1);
            fly_squares_add(&falloff, terms,
                            fly_clampf(logf((value + 0.05f) / (fly_minf(smooth.values[i] * per_white, 1.15f) + 0.05f)),
                                       -0.7f, 0.7f),
                            1.0f);
        }
        if (depth > 1) {
            fly_vec3 rise = fly_scale(fly_v3(grey[i + 1] - grey[i - 1], grey[i - width] - grey[i + width], 0.0f),
                                      0.5f / (grey[i] + 0.15f * shape->white));
            found.slope = fly_along(found.slope, rise, 1.0f / (fly_length(rise) + 0.02f));
            slopes++;
        }
    }
    const fly_squares *fits[] = {&outline, &middle, &falloff};
    static const float weights[] = {1.69f, 0.97f, 0.62f};
    for (size_t k = 0; k < FLY_COUNT(fits); k++) {
        float unknowns[3];
        fly_squares_solve(fits[k], 0.02f, unknowns);
        found.side = fly_along(found.side, fly_v3(unknowns[1], unknowns[2], 0.0f), weights[k]);
        found.outline_falloff = -unknowns[0];
    }
    found.slope = fly_scale(found.slope, 1.0f / slopes);
    return found;
}

static fly_vec3 leaning(fly_vec3 side, float slant)
{
    return fly_along(fly_v3(0.0f, 0.0f, cosf(slant)), side, sinf(slant));
}

/* The balloon as a matte surface under one key. */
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
static matte_fit fit_matte(const balloon *shape, const fly_reading *reading, fly_vec3 side, matte_samples *samples)
{
    samples->count = (size_t)fly_mini((int)reading->count, FITTED_CELLS) / 8 * 8;
    for (size_t i = 0; i < samples->count; i++) {
        const fly_glimpse *glimpse = &reading->glimpses[i * reading->count / samples->count];
        samples->along[i] = fly_dot(glimpse->normal, side);
        samples->towards[i] = glimpse->normal.z;
        samples->shown[i] = fly_luminance(glimpse->color) / shape->white;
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
static void read_highlight(const balloon *shape, fly_reading *reading)
{
    fly_vec3 normal = {0};
    float peak = 0.0f, weight = 0.0f;
    for (size_t k = 0; k < reading->count; k++) {
        peak = fly_maxf(peak, fly_luminance(reading->glimpses[k].color));
    }
    for (size_t k = 0; peak > 0.5f && peak > 8.0f * shape->white && k < reading->count; k++) {
        float excess = fly_maxf(fly_luminance(reading->glimpses[k].color) - 0.5f * peak, 0.0f);
        normal = fly_along(normal, reading->glimpses[k].normal, excess);
        weight += excess;
    }
    if (weight > 0.0f && fly_length(normal) > 0.99f * weight) {
        normal = fly_unit(normal);
        reading->to_light = fly_along(fly_v3(0.0f, 0.0f, -1.0f), normal, 2.0f * normal.z);
        reading->explained = 0.8f;
    }
}

fly_reading fly_read_object(const fly_print *print, fly_vec3 to_rim, fly_arena *arena)
{
    const balloon shape = make_balloon(print, arena);
    size_t room = (size_t)fly_grid_count(shape.heights);
    fly_reading reading = {.glimpses = fly_arena_reserve(arena, room, sizeof(fly_glimpse))};
    int *cells = fly_arena_reserve(arena, room, sizeof *cells);
    matte_samples *samples = fly_arena_reserve(arena, 1, sizeof *samples);
    if (arena->failed || shape.white == 0.0f) {
        return reading;
    }
    size_t clear_count = 0; /* the glimpses that the rim does not reach come first, and only they show the key */
    for (int pass = 0; pass < 2; pass++) {
        clear_count = reading.count;
        for (int i = 0; i < (int)room; i++) {
            if (shape.inside.values[i] > 0.0f &&
                (fly_dot(normal_at(&shape, i), to_rim) < -0.25f * fly_length(to_rim) + 1e-9f) != pass) {
                cells[reading.count] = i;
                fly_vec3 color = fly_v3(shape.rgb[0].values[i], shape.rgb[1].values[i], shape.rgb[2].values[i]);
                reading.glimpses[reading.count++] =
                    (fly_glimpse){normal_at(&shape, i), color, .albedo = 1.0f, .is_outline = depth_at(&shape, i) <= 2};
            }
        }
    }
    const size_t whole_count = reading.count;
    reading.count = clear_count >= LEAST_CELLS ? clear_count : whole_count;
    const signs found = read_signs(&shape, &reading, cells, arena);
    const fly_vec3 side = fly_unit_or(found.side, fly_v3(0.0f, 1.0f, 0.0f));
    const matte_fit fit = fit_matte(&shape, &reading, side, samples);

    /* The more like its balloon the object looks, the more the fit is worth against the signs. */
    float signed_slant = 0.21f + 0.49f * fly_length(found.side) + 0.29f * fit.slant - 0.88f * found.outline_falloff +
                         0.64f * fly_dot(found.slope, side);
    float trust = fly_clampf((0.45f - fit.misfit) / 0.35f, 0.15f, 1.0f);
    reading.to_light = leaning(side, fly_clampf(signed_slant + (fit.slant - signed_slant) * trust, 0.02f, 2.0f));
    reading.power = trust > 0.5f ? fit.power : 2.2f;
    reading.explained = fly_clampf(1.0f - fit.misfit, 0.0f, 1.0f);
    reading.softness_degrees = fit_softness(samples, fit);
    reading.count = whole_count;
    read_highlight(&shape, &reading);
    for (size_t k = 0; k < reading.count; k++) {
        reading.glimpses[k].facing = fly_dot(reading.glimpses[k].normal, reading.to_light);
    }
    return reading;
}
