#include "core/solver/path_meter.h"

#include "core/rig/timing.h"
#include "core/solver/steady_fill.h"

#define HEADROOM 0.96f /* some moments lie above the mean of the readings */

enum { METERED_MOMENTS = 4 };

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
    float light = 0.0f, mean = 0.0f, delivered[FLY_MAX_TEMPLATE_LIGHTS];
    for (int i = 0; i < METERED_MOMENTS; i++) {
        fly_candidate exposed = *candidate;
        fly_objective_expose(objective, &exposed, keys[i]);
        light += expf(-exposed.values[FLY_LOG_GAIN]) / METERED_MOMENTS;
    }
    candidate->values[FLY_LOG_GAIN] = logf(HEADROOM / light);
    for (int i = 0; i < METERED_MOMENTS; i++) {
        const fly_shaded shaded =
            fly_response_shade(response, objective->given_light, objective->worker_buffers[0].lights,
                               lights_at(objective, candidate, keys[i]), 0.0f, delivered, 0);
        mean += fly_mean_brightness(response, shaded.colors, 1.0f) / METERED_MOMENTS;
    }
    const float asked = objective->parameters.settings[FLY_SET_BRIGHTNESS];
    if (!isnan(asked) && mean > 0.0f) {
        candidate->values[FLY_LOG_GAIN] += fly_tone_power(response->tone) * fly_minf(logf(asked / mean), 0.25f);
    }
    objective->steady_brightness = isnan(asked) ? mean : asked;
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
        const fly_light *fill = fly_fill_among(lights, count);
        if (fill) {
            const float usual = fill->intensity;
            fly_shade_steadied(&objective->response, objective->steady_brightness, objective->worker_buffers[0].fill,
                               objective->given_light, lights, count, 0);
            candidate->values[FLY_LOG_FILL_GAINS + i] = logf(fill->intensity / usual);
        }
    }
    objective->steady_brightness = searched_brightness;
}
