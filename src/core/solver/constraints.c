#include "core/solver/constraints.h"

#include "core/base/vec.h"
#include "core/solver/decoding.h"
#include "core/visibility/clearance.h"

#define BAD_ANGLE 0.35f     /* radians */
#define GREATEST_SPEED 1.8f /* over the mean */
#define WALL_MARGIN 0.17f   /* of the key's distance */
#define GAP 0.06f           /* radii, between a light in sight and the surface */
#define HOLLOW_GAP 0.08f    /* of a hollow's radius, if that is less */
#define BAD_SHORTFALL 0.1f  /* radii */

enum { SIGHT_SAMPLES = 48 };

static float excess(float value, float limit)
{
    return fly_maxf(value - limit, 0.0f);
}

/* Abramowitz and Stegun 4.4.45, within 7e-5. Unlike acosf it vectorises. */
static inline float arc_cosine(float x)
{
    float a = fly_minf(fabsf(x), 1.0f);
    float angle = sqrtf(1.0f - a) * (1.5707288f + a * (-0.2121144f + a * (0.0742610f - a * 0.0187293f)));
    return 0.5f * FLY_PI - copysignf(0.5f * FLY_PI - angle, x);
}

/* The range of speeds keeps the slowest above half the mean, but not the fastest under twice that. */
static float speed_violation(const fly_path *path, const fly_moments *moments)
{
    float violation = 0.0f;
    for (size_t i = 0; i < moments->count; i++) {
        float step = fly_length(fly_sub(moments->keys[(i + 1) % moments->count], moments->keys[i]));
        violation += excess(step * (float)moments->count / path->length, GREATEST_SPEED);
    }
    return violation;
}

float fly_path_violation(const fly_parameters *parameters, const fly_path *path, const fly_moments *moments)
{
    const float *settings = parameters->settings;
    size_t count = moments->count;
    fly_vec3 directions[FLY_MAX_PATH_SAMPLES];
    float from_zenith = 0.0f, bend = 0.0f, least_cosine = 1.0f;
    for (size_t i = 0; i < count; i++) {
        directions[i] = fly_scale(moments->keys[i], 1.0f / fly_length(moments->keys[i]));
        from_zenith += arc_cosine(directions[i].y);
        bend = fly_maxf(bend, moments->bends[i]);
    }
    /* Points half a loop apart span no more than the whole path does, so the true sweep is never less. */
    for (size_t i = 0; i < count / 2; i++) {
        least_cosine = fly_minf(least_cosine, fly_dot(directions[i], directions[i + count / 2]));
    }
    float elevation = 0.5f * FLY_PI - from_zenith / (float)count;
    float angles = (parameters->key_is_pinned ? 0.0f : excess(fly_radians(settings[FLY_SET_ELEVATION]), elevation)) +
                   excess(fly_radians(settings[FLY_SET_SWEEP]), arc_cosine(least_cosine));
    float distances = excess(0.999f * settings[FLY_SET_NEAREST] / path->nearest, 1.0f) +
                      excess(0.999f * path->farthest / settings[FLY_SET_FARTHEST], 1.0f);
    return angles / BAD_ANGLE + 3.0f * distances + excess(bend / settings[FLY_SET_BEND], 1.0f) +
           (settings[FLY_SET_SPEED_RANGE] > 1.0f ? speed_violation(path, moments) : 0.0f);
}

float fly_rival_margin(const fly_parameters *parameters, const fly_light *lights, const float *delivered, size_t count)
{
    float violation = 0.0f, greatest = -1.0f;
    for (size_t i = 1; i < count; i++) {
        if (parameters->free_strength[lights[i].role] && !lights[i].panorama &&
            !(parameters->is_indoors && lights[i].role == FLY_AMBIENT)) {
            const float margin = delivered[i] / fly_maxf(delivered[0], 0.1f * delivered[i] + 1e-30f) -
                                 parameters->settings[FLY_SET_RIVAL_SHARE];
            violation += fly_maxf(margin, 0.0f);
            greatest = fly_maxf(greatest, margin);
        }
    }
    return violation > 0.0f ? violation : greatest;
}

float fly_off_axis_margin(const fly_parameters *parameters, const fly_light *key)
{
    const float least = parameters->key_is_pinned ? 0.0f : fly_radians(parameters->settings[FLY_SET_OFF_AXIS]);
    return least > 0.0f ? (least - arc_cosine(fly_unit(key->position).z)) / BAD_ANGLE : -1.0f;
}

static float sight_violation(const fly_surface *surface, const fly_path *path, fly_vec3 place, float gap)
{
    fly_vec3 places[SIGHT_SAMPLES] = {place};
    float bends[SIGHT_SAMPLES], sum = 0.0f;
    const int count = path ? SIGHT_SAMPLES : 1;
    if (path) {
        fly_path_sample(path, count, places, bends);
    }
    for (int i = 0; i < count; i++) {
        sum +=
            fly_length(places[i]) < 1.01f * FLY_OUTSIDE_SUBJECT ? fly_sight_shortfall(surface, places[i], gap) : 0.0f;
    }
    return sum / (float)count / BAD_SHORTFALL;
}

float fly_sight_violation(const fly_parameters *parameters, const fly_surface *surface, const fly_path *path,
                          fly_vec3 place)
{
    return parameters->settings[FLY_SET_NEAREST] < FLY_OUTSIDE_SUBJECT ? sight_violation(surface, path, place, GAP)
                                                                       : 0.0f;
}

float fly_hollow_violation(const fly_parameters *parameters, const fly_surface *surface, const fly_candidate *candidate,
                           const fly_track *key_path)
{
    fly_track track;
    fly_path path;
    if (!fly_decode_hollow_path(parameters, candidate, key_path, &track)) {
        return 0.0f;
    }
    fly_path_build(&path, track.values, track.count);
    return sight_violation(surface, &path, track.values[0], fly_minf(HOLLOW_GAP * parameters->hollow.radius, GAP));
}

float fly_wall_violation(const fly_response *response, const fly_moments *moments)
{
    fly_vec3 middle = {0};
    float violation = 0.0f;
    for (size_t i = 0; i < moments->count; i++) {
        middle = fly_along(middle, moments->keys[i], 1.0f / (float)moments->count);
    }
    for (size_t i = 0; i < moments->count; i++) {
        const fly_vec3 key = moments->keys[i];
        const fly_vec3 beyond = fly_along(key, fly_unit(fly_sub(key, middle)), WALL_MARGIN * fly_length(key));
        violation += (float)(fly_is_walled_off(response, key) + fly_is_walled_off(response, beyond));
    }
    return violation / (float)moments->count;
}
