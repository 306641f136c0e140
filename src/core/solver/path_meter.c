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

/* Some moments of a path, for the workers to read one each. */
typedef struct moments {
    fly_objective *objective;
    const fly_candidate *candidate;
    fly_vec3 keys[FLY_FILL_KEYS];
    float readings[FLY_FILL_KEYS];
} moments;

static size_t decode_moment(const moments *job, int moment, int worker)
{
    return fly_decode_lights(&job->objective->parameters, job->candidate, job->keys[moment], 0.0f, FLY_ALL_LIGHTS,
                             job->objective->worker_buffers[worker].lights);
}

static void read_light(void *context, int moment, int worker)
{
    moments *job = context;
    fly_candidate exposed = *job->candidate;
    fly_objective_expose(job->objective, &exposed, job->keys[moment], worker);
    job->readings[moment] = expf(-exposed.values[FLY_LOG_GAIN]);
}

static void read_fill_gain(void *context, int moment, int worker)
{
    moments *job = context;
    fly_objective *objective = job->objective;
    const fly_objective_scratch *buffers = &objective->worker_buffers[worker];
    const size_t count = decode_moment(job, moment, worker);
    const fly_light *fill = fly_fill_among(buffers->lights, count);
    job->readings[moment] = job->candidate->values[FLY_LOG_FILL_GAINS + moment];
    if (fill) {
        const float usual = fill->intensity;
        fly_shade_steadied(&objective->response, objective->steady_brightness, buffers->fill, objective->given_light,
                           buffers->lights, count, worker);
        job->readings[moment] = logf(fill->intensity / usual);
    }
}

void fly_meter_path(fly_objective *objective, fly_candidate *candidate)
{
    fly_response *response = &objective->response;
    moments job = {objective, .candidate = candidate};
    place_key(&objective->parameters, candidate, job.keys, METERED_MOMENTS);
    fly_workers_run(response->workers, read_light, &job, METERED_MOMENTS);
    float light = 0.0f, mean = 0.0f, delivered[FLY_MAX_TEMPLATE_LIGHTS];
    for (int i = 0; i < METERED_MOMENTS; i++) {
        light += job.readings[i] / METERED_MOMENTS;
    }
    candidate->values[FLY_LOG_GAIN] = logf(HEADROOM / light);
    for (int i = 0; i < METERED_MOMENTS; i++) {
        const fly_shaded shaded =
            fly_response_shade(response, objective->given_light, objective->worker_buffers[0].lights,
                               decode_moment(&job, i, 0), 0.0f, delivered, 0);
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
    if (objective->parameters.varies_fill) {
        moments job = {objective, .candidate = candidate};
        place_key(&objective->parameters, candidate, job.keys, FLY_FILL_KEYS);
        fly_workers_run(objective->response.workers, read_fill_gain, &job, FLY_FILL_KEYS);
        memcpy(candidate->values + FLY_LOG_FILL_GAINS, job.readings, sizeof job.readings);
    }
    objective->steady_brightness = searched_brightness;
}
