#include "core/solver/path_meter.h"

#include "core/rig/timing.h"

#define HEADROOM 0.97f /* some moments lie above the mean of the readings */
#define MOST_FILL_GAIN 2.5f
#define LEAST_FILL_GAIN 0.1f
/* A little of each change is left, too little to see. It spares the highlights when the key is furthest aside. */
#define SHARE_LEFT 0.15f
#define MOST_LEFT 0.01f
#define CLOSE_ENOUGH 0.002f /* in displayed brightness */

enum { METERED_MOMENTS = 4, MOST_ROUNDS = 4 };

static void add_scaled(const fly_objective *objective, float *sum, const float *before, const float *added, float gain,
                       size_t count)
{
    const fly_blend blend = {{before, added, before, before}, {1.0f, gain}};
    objective->response.kernels->blend(FLY_TERM_NUMBER, sum, &blend, count);
}

static float mean_with_fill(const fly_objective *objective, fly_shaded others, fly_shaded fill, float gain, int worker)
{
    const fly_response *response = &objective->response;
    const size_t tiles = objective->surface.tile_count;
    float *shades = response->worker_shading[worker].shades, sum = 0.0f;
    for (size_t first = 0; first < tiles * (size_t)objective->surface.sampling.plane_count; first += FLY_BLOCK) {
        fly_color_block color;
        add_scaled(objective, (float *)&color, (const float *)&others.colors[first / FLY_BLOCK],
                   (const float *)&fill.colors[first / FLY_BLOCK], gain, 3 * (size_t)FLY_BLOCK);
        response->kernels->brightness(response->tone, &color, 1, shades + first);
    }
    for (int plane = 0; plane < objective->surface.sampling.plane_count; plane++) {
        sum += response->kernels->reduce(FLY_TERM_ADD, shades + (size_t)plane * tiles, response->mean_weights, tiles);
    }
    return sum / (float)objective->surface.sampling.plane_count;
}

/* By the secant method. The mean rises with the gain, nearly in a straight line. */
static float find_fill_gain(const fly_objective *objective, fly_shaded others, fly_shaded fill, int worker)
{
    const float plain = mean_with_fill(objective, others, fill, 1.0f, worker);
    const float wanted = objective->steady_brightness + fly_clampf(SHARE_LEFT * (plain - objective->steady_brightness), -MOST_LEFT, MOST_LEFT);
    float gain = 1.0f, error = plain - wanted, slope = 0.3f * wanted;
    for (int round = 0; round < MOST_ROUNDS && fabsf(error) > CLOSE_ENOUGH && slope > 1e-4f; round++) {
        const float next = fly_clampf(gain - error / slope, LEAST_FILL_GAIN, MOST_FILL_GAIN);
        if (next == gain) {
            break;
        }
        const float next_error = mean_with_fill(objective, others, fill, next, worker) - wanted;
        slope = (next_error - error) / (next - gain);
        gain = next, error = next_error;
    }
    return gain;
}

/* The fill, if it is lit, follows the key in any list of lights. */
static fly_light *fill_among(fly_light *lights, size_t count)
{
    return count > 1 && lights[1].role == FLY_FILL ? &lights[1] : NULL;
}

fly_shaded fly_shade_steadied(fly_objective *objective, fly_shaded before, fly_light *lights, size_t count, int worker)
{
    fly_response *response = &objective->response;
    fly_light *fill = fill_among(lights, count);
    float delivered[FLY_MAX_TEMPLATE_LIGHTS];
    if (!fill) {
        return fly_response_shade(response, before, lights, count, 0.0f, delivered, worker);
    }
    const fly_shaded of_fill = objective->worker_buffers[worker].fill;
    fly_shaded_copy(&objective->surface, of_fill,
                    fly_response_shade(response, response->dark, fill, 1, 0.0f, delivered, worker));
    const fly_light first = lights[0];
    lights[0] = *fill, *fill = first; /* so that the others stand together, led by the key */
    const fly_shaded sum = fly_response_shade(response, before, lights + 1, count - 1, 0.0f, delivered, worker);
    *fill = lights[0], lights[0] = first;
    const float gain = find_fill_gain(objective, sum, of_fill, worker);
    fill->intensity *= gain;
    const size_t samples = objective->surface.block_count * FLY_BLOCK;
    add_scaled(objective, (float *)sum.colors, (const float *)sum.colors, (const float *)of_fill.colors, gain,
               3 * samples);
    add_scaled(objective, sum.incident, sum.incident, of_fill.incident, gain, samples);
    return sum;
}

static void place_key(const fly_parameters *parameters, const fly_candidate *candidate, fly_vec3 *keys, int count)
{
    fly_track track;
    fly_path path;
    fly_decode_path(parameters, candidate, &track);
    fly_path_build(&path, track.values, track.count);
    for (int i = 0; i < count; i++) {
        const float phase = (float)i / (float)count;
        keys[i] = fly_path_at(&path, track.timed ? fly_timed_share(&track, &path, phase) : phase);
    }
}

static size_t lights_at(fly_objective *objective, const fly_candidate *candidate, fly_vec3 key)
{
    return fly_decode_lights(&objective->parameters, candidate, key, 0.0f, FLY_ALL_LIGHTS,
                             objective->worker_buffers[0].lights);
}

void fly_meter_path(fly_objective *objective, fly_candidate *candidate)
{
    fly_response *response = &objective->response;
    fly_vec3 keys[METERED_MOMENTS];
    place_key(&objective->parameters, candidate, keys, METERED_MOMENTS);
    float log_gain = 0.0f, mean = 0.0f, delivered[FLY_MAX_TEMPLATE_LIGHTS];
    for (int i = 0; i < METERED_MOMENTS; i++) {
        fly_candidate exposed = *candidate;
        fly_objective_expose(objective, &exposed, keys[i]);
        log_gain += exposed.values[FLY_LOG_GAIN] / METERED_MOMENTS;
    }
    candidate->values[FLY_LOG_GAIN] = log_gain + logf(HEADROOM);
    for (int i = 0; i < METERED_MOMENTS; i++) {
        const fly_shaded shaded =
            fly_response_shade(response, objective->given_light, objective->worker_buffers[0].lights,
                               lights_at(objective, candidate, keys[i]), 0.0f, delivered, 0);
        mean += fly_mean_brightness(response, shaded.colors, 1.0f) / METERED_MOMENTS;
    }
    objective->steady_brightness = mean;
}

void fly_meter_fill_track(fly_objective *objective, fly_candidate *candidate)
{
    const float searched_brightness = objective->steady_brightness; /* the search may go on, with its records */
    fly_meter_path(objective, candidate);
    fly_light *lights = objective->worker_buffers[0].lights;
    fly_vec3 keys[FLY_FILL_KEYS];
    place_key(&objective->parameters, candidate, keys, FLY_FILL_KEYS);
    for (int i = 0; objective->parameters.varies_fill && i < FLY_FILL_KEYS; i++) {
        const size_t count = lights_at(objective, candidate, keys[i]);
        const fly_light *fill = fill_among(lights, count);
        if (fill) {
            const float usual = fill->intensity;
            fly_shade_steadied(objective, objective->given_light, lights, count, 0);
            candidate->values[FLY_LOG_FILL_GAINS + i] = logf(fill->intensity / usual);
        }
    }
    objective->steady_brightness = searched_brightness;
}
