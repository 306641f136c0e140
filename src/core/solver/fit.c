/* A finished rig, for another host. */
#include "core/base/error.h"
#include "core/rig/host.h"
#include "core/solver/meter.h"
#include "core/solver/solver.h"

#include <string.h>

#define MOST_STOPS 3.0f

static fly_shaded shade(fly_response *response, const fly_rig *rig)
{
    fly_response_use(response, true, fly_rig_reach(rig));
    return fly_response_shade(response, response->dark, rig->lights, rig->light_count, 0.0f, NULL, 0);
}

/* The light on the subject's lit side, over the level that the rig's own tone curve asks for. */
static float relative_level(fly_response *response, const fly_rig *rig)
{
    return fly_read_incident(response->surface, response->kernels, shade(response, rig).incident).subject /
           fly_tone_level(rig->tone);
}

/* `faithful` shades other albedos than the rest do, so one surface cannot show both pictures. But the curves agree at
 * their levels, and away from there each has its own power. */
static float gain_to_match(fly_response *response, const fly_rig *given, const fly_rig *rig)
{
    if (given->tone == FLY_TONE_FAITHFUL || rig->tone == FLY_TONE_FAITHFUL) {
        const float power = fly_tone_power(rig->tone) / fly_tone_power(given->tone);
        const float wanted = powf(relative_level(response, given), power), found = relative_level(response, rig);
        return found > 0.0f && wanted > 0.0f ? wanted / found : 1.0f;
    }
    response->tone = given->tone;
    const float brightness = fly_mean_brightness(response, shade(response, given).colors, 1.0f);
    response->tone = rig->tone;
    return fly_gain_for_brightness(response, shade(response, rig).colors, brightness);
}

fly_rig *fly_solver_fit(fly_solver *solver, const fly_rig *given, fly_error *error)
{
    if (fly_rig_check(given, error) != FLY_OK) {
        return NULL;
    }
    fly_objective *objective = &solver->objective;
    fly_response *response = &objective->response;
    fly_rig *rig = fly_rig_create(given->light_count);
    if (!rig) {
        fly_no_memory(error);
        return NULL;
    }
    *rig = (fly_rig){response->tone, given->duration, given->light_count, .lights = rig->lights};
    memcpy(rig->lights, given->lights, given->light_count * sizeof *rig->lights);
    if (fly_rig_is_photometric(rig) && solver->options.host && solver->options.host->falloff == FLY_INVERSE_SQUARE) {
        return rig; /* real lamps stay as they are */
    }
    rig->light_count = fly_host_limit(objective->parameters.lacks, rig->lights, rig->light_count);
    fly_rig_hold_panorama(rig);
    if (objective->parameters.lacks & FLY_LACKS_STRENGTHS) {
        fly_host_equalize(rig->lights, rig->light_count, &objective->surface.space);
    }
    const bool was_exact = response->is_exact;
    const float gain = gain_to_match(response, given, rig);
    fly_response_use(response, was_exact, objective->parameters.reach);
    fly_rig_expose(rig, fly_clampf(log2f(gain), -MOST_STOPS, MOST_STOPS));
    return rig;
}
