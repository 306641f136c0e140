#include "core/solver/steady_fill.h"

#include "core/base/vec.h"
#include "core/energy/template.h"

#define MOST_FILL_GAIN 2.5f
#define LEAST_FILL_GAIN 0.1f
/* A little of each change is left, too little to see. It spares the highlights when the key is furthest aside. */
#define SHARE_LEFT 0.15f
#define MOST_LEFT 0.01f
#define CLOSE_ENOUGH 0.002f /* in displayed brightness */

enum { MOST_ROUNDS = 4 };

static void add_scaled(const fly_response *response, float *sum, const float *before, const float *added, float gain,
                       size_t count)
{
    const fly_blend blend = {{before, added, before, before}, {1.0f, gain}};
    response->kernels->blend(FLY_TERM_NUMBER, sum, &blend, count);
}

static float mean_with_fill(const fly_response *response, fly_shaded others, fly_shaded fill, float gain, int worker)
{
    const size_t tiles = response->surface->tile_count;
    float *shades = response->worker_shading[worker].shades, sum = 0.0f;
    for (size_t first = 0; first < tiles * (size_t)response->surface->sampling.plane_count; first += FLY_BLOCK) {
        fly_color_block color;
        add_scaled(response, (float *)&color, (const float *)&others.colors[first / FLY_BLOCK],
                   (const float *)&fill.colors[first / FLY_BLOCK], gain, 3 * (size_t)FLY_BLOCK);
        response->kernels->brightness(response->tone, &color, 1, shades + first);
    }
    for (int plane = 0; plane < response->surface->sampling.plane_count; plane++) {
        sum += response->kernels->reduce(FLY_TERM_ADD, shades + (size_t)plane * tiles, response->mean_weights, tiles);
    }
    return sum / (float)response->surface->sampling.plane_count;
}

/* By the secant method. The mean rises with the gain, nearly in a straight line. */
static float find_fill_gain(const fly_response *response, fly_shaded others, fly_shaded fill, float brightness,
                            int worker)
{
    const float plain = mean_with_fill(response, others, fill, 1.0f, worker);
    const float wanted = brightness + fly_clampf(SHARE_LEFT * (plain - brightness), -MOST_LEFT, MOST_LEFT);
    float gain = 1.0f, error = plain - wanted, slope = 0.3f * wanted;
    for (int round = 0; round < MOST_ROUNDS && fabsf(error) > CLOSE_ENOUGH && slope > 1e-4f; round++) {
        const float next = fly_clampf(gain - error / slope, LEAST_FILL_GAIN, MOST_FILL_GAIN);
        if (next == gain) {
            break;
        }
        const float next_error = mean_with_fill(response, others, fill, next, worker) - wanted;
        slope = (next_error - error) / (next - gain);
        gain = next, error = next_error;
    }
    return gain;
}

fly_light *fly_fill_among(fly_light *lights, size_t count)
{
    return count > 1 && lights[1].role == FLY_FILL ? &lights[1] : NULL;
}

fly_shaded fly_shade_steadied(fly_response *response, float brightness, fly_shaded of_fill, fly_shaded before,
                              fly_light *lights, size_t count, int worker)
{
    fly_light *fill = fly_fill_among(lights, count);
    float delivered[FLY_MAX_TEMPLATE_LIGHTS];
    if (!fill) {
        return fly_response_shade(response, before, lights, count, 0.0f, delivered, worker);
    }
    fly_shaded_copy(response->surface, of_fill,
                    fly_response_shade(response, response->dark, fill, 1, 0.0f, delivered, worker));
    const fly_light first = lights[0];
    lights[0] = *fill, *fill = first; /* so that the others stand together, led by the key */
    const fly_shaded sum = fly_response_shade(response, before, lights + 1, count - 1, 0.0f, delivered, worker);
    *fill = lights[0], lights[0] = first;
    const float gain = find_fill_gain(response, sum, of_fill, brightness, worker);
    fill->intensity *= gain;
    const size_t samples = response->surface->block_count * FLY_BLOCK;
    add_scaled(response, (float *)sum.colors, (const float *)sum.colors, (const float *)of_fill.colors, gain,
               3 * samples);
    add_scaled(response, sum.incident, sum.incident, of_fill.incident, gain, samples);
    return sum;
}
