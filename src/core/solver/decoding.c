#include "core/solver/decoding.h"

#include "core/rig/emitters.h"
#include "core/rig/host.h"
#include "core/rig/warmth.h"
#include "core/solver/hollow_light.h"

#define REFLECTOR_DISTANCE 2.5f
#define REFLECTOR_ALBEDO 0.9f

enum { COLOR_KEYS = 16 };

static fly_vec3 key_direction(const fly_candidate *candidate)
{
    return fly_direction(candidate->values[FLY_KEY_AZIMUTH], candidate->values[FLY_KEY_ELEVATION]);
}

fly_vec3 fly_decode_key(const fly_candidate *candidate)
{
    return fly_scale(key_direction(candidate), expf(candidate->values[FLY_LOG_DISTANCE]));
}

/* Each segment's time is its length times a dwell, and no two dwells differ by more than the range of speeds. */
static void time_path(const fly_parameters *parameters, const float *dwell, fly_track *path)
{
    float total = 0.0f, spread = 0.5f * logf(parameters->settings[FLY_SET_SPEED_RANGE]);
    for (int k = 0; k < path->count; k++) {
        const float *once = parameters->around[k], *twice = parameters->around[2 * k % path->count];
        float log_dwell = dwell[0] * once[0] + dwell[1] * once[1] + dwell[2] * twice[0] + dwell[3] * twice[1];
        path->times[k] = total;
        total += (fly_length(fly_sub(path->values[(k + 1) % path->count], path->values[k])) + 1e-3f) *
                 expf(spread * tanhf(log_dwell));
    }
    for (int k = 0; k < path->count; k++) {
        path->times[k] /= total;
    }
}

void fly_decode_path(const fly_parameters *parameters, const fly_candidate *candidate, fly_track *path)
{
    const float *values = candidate->values;
    fly_vec3 axis = key_direction(candidate), right, up;
    float distance = expf(values[FLY_LOG_DISTANCE]), radius = distance * sinf(values[FLY_CONE]);
    fly_vec3 center = fly_scale(axis, distance * cosf(values[FLY_CONE]));
    fly_tangents(axis, &right, &up);
    fly_vec3 normal = fly_unit(fly_along(fly_along(axis, right, values[FLY_TILT_X]), up, values[FLY_TILT_Y]));
    right = fly_unit(fly_cross(up, normal));
    up = fly_cross(normal, right);

    path->count = (int)parameters->settings[FLY_SET_CONTROL_POINTS];
    path->timed = parameters->settings[FLY_SET_SPEED_RANGE] > 1.0f;
    for (int k = 0; k < path->count; k++) {
        float across = 1.0f, out = 0.0f;
        for (int wave = 0; wave < parameters->wave_count; wave++) {
            across += values[FLY_FIRST_WAVE + 2 * wave] * parameters->waves[wave][k];
            out += values[FLY_FIRST_WAVE + 2 * wave + 1] * parameters->waves[wave][k];
        }
        /* From the top, clockwise as the camera sees it: the first frame is a good still. */
        fly_vec3 spoke = fly_along(fly_scale(up, parameters->around[k][0]), right, parameters->around[k][1]);
        path->values[k] = fly_along(center, fly_along(fly_scale(spoke, across), normal, out), radius);
        /* Without near lights, its distance only sets a steady strength. */
        if (parameters->holds_distance || parameters->lacks & FLY_LACKS_NEAR_LIGHTS) {
            path->values[k] = fly_scale(fly_unit(path->values[k]), distance);
        }
    }
    if (path->timed) {
        time_path(parameters, values + FLY_DWELL, path);
    }
}

static bool changes_color(const fly_candidate *candidate)
{
    return candidate->values[FLY_WARMTH_WAVE] != 0.0f || candidate->values[FLY_WARMTH_WAVE + 1] != 0.0f;
}

float fly_decode_warmth(const fly_candidate *candidate, float phase)
{
    const float mean = candidate->values[FLY_VARIABLE(FLY_KEY_LIGHT, FLY_WARMTH)], angle = 2.0f * FLY_PI * phase;
    const float *wave = candidate->values + FLY_WARMTH_WAVE;
    return changes_color(candidate) ? fly_clampf(mean + wave[0] * cosf(angle) + wave[1] * sinf(angle), -1.0f, 1.0f)
                                    : mean;
}

/* Each light's parameters, in their entries' units. */
typedef float light_parameters[FLY_SEARCHABLE_COUNT];

/* The key's strength counts as 1, since the others are relative to it. */
static void resolve(const fly_parameters *parameters, const fly_candidate *candidate, fly_vec3 key,
                    light_parameters *resolved)
{
    static const float least[FLY_SEARCHABLE_COUNT] = {-INFINITY, -INFINITY, 1.1f, 0.0f,  0.0f,  -1.0f,
                                                      -INFINITY, 0.0f,      0.0f, -1.0f, -1.0f, -1.0f};
    static const float most[FLY_SEARCHABLE_COUNT] = {INFINITY, INFINITY, INFINITY, 100.0f, 60.0f,  1.0f,
                                                     INFINITY, 1.0f,     1.0f,     1.0f,   100.0f, 100.0f};
    for (int i = 0; i < parameters->lights.count; i++) {
        for (int k = 0; k < FLY_SEARCHABLE_COUNT; k++) {
            const fly_entry *entry = fly_parameters_entry(parameters, i, (fly_light_parameter)k);
            const float variable = candidate->values[FLY_VARIABLE(i, k)];
            resolved[i][k] =
                entry->kind == FLY_FIXED ? entry->value
                : entry->kind == FLY_FREE
                    ? fly_entry_value(entry, (fly_light_parameter)k, variable)
                    : fly_clampf(entry->gain * resolved[entry->source][k] + entry->value, least[k], most[k]);
        }
        if (i == FLY_KEY_LIGHT) {
            resolved[i][FLY_AZIMUTH] = fly_degrees(atan2f(key.x, key.z));
            resolved[i][FLY_ELEVATION] = fly_degrees(atan2f(key.y, hypotf(key.x, key.z)));
            resolved[i][FLY_DISTANCE] = resolved[i][FLY_DISTANCE] == INFINITY ? INFINITY : fly_length(key);
            resolved[i][FLY_STRENGTH] = 1.0f;
        }
    }
}

static fly_vec3 position_of(const light_parameters decoded)
{
    const fly_vec3 direction = fly_direction(fly_radians(decoded[FLY_AZIMUTH]), fly_radians(decoded[FLY_ELEVATION]));
    return fly_scale(direction, decoded[FLY_DISTANCE] == INFINITY ? 1.0f : decoded[FLY_DISTANCE]);
}

/* It gives back what it catches, times the share of the subject's sky that it fills: that of a disc of the same area.
 */
static void reflect_key(const fly_parameters *parameters, fly_light *card, const fly_light *key)
{
    card->position =
        fly_scale(fly_unit(card->position), fly_minf(REFLECTOR_DISTANCE, parameters->settings[FLY_SET_DISTANCE]));
    card->size_degrees = fly_minf(1.5f * card->size_degrees, 60.0f);
    fly_placed_light placed = fly_light_place(key, NULL, 0.0f);
    float slope = tanf(fly_radians(card->size_degrees)), disc = 4.0f / FLY_PI * slope * slope;
    card->intensity =
        REFLECTOR_ALBEDO * disc / (1.0f + disc) * fly_luminance(fly_caught_light(&placed, card->position));
}

/* Each kind of light takes the parameters that it has. A card's strength is its opacity. */
static void add_studio_parameters(const light_parameters decoded, fly_light *light)
{
    if (light->type == FLY_LIGHT_AREA && light->area != FLY_RING) {
        light->roll_degrees = decoded[FLY_ROLL];
        light->aspect = decoded[FLY_ASPECT];
        light->feather = decoded[FLY_FEATHER];
        light->grade = decoded[FLY_GRADE];
    }
    if (fly_is_card(light)) {
        light->opacity = fly_minf(decoded[FLY_STRENGTH], 1.0f);
        light->intensity = 0.0f;
    }
    if (light->type == FLY_LIGHT_AMBIENT) {
        light->above = decoded[FLY_ABOVE], light->below = decoded[FLY_BELOW];
        light->frame = fly_is_graded_sky(light) ? FLY_FRAME_SUBJECT : FLY_FRAME_CAMERA;
    }
}

/* It is level with the world, and turns with the camera. */
static void add_panorama(const fly_parameters *parameters, const light_parameters decoded, fly_light *light)
{
    light->panorama = parameters->panorama;
    light->position = parameters->zenith;
    light->roll_degrees = decoded[FLY_ROLL];
}

static void make_light(const fly_parameters *parameters, const fly_entry *entries, const light_parameters decoded,
                       float gain, fly_light *light)
{
    const fly_role role = (fly_role)entries[FLY_ROLE].value;
    const int shape = (int)entries[FLY_SHAPE].value;
    const bool is_ambient = role == FLY_AMBIENT, casts_shadows = !is_ambient && entries[FLY_SHADOWS].value > 0.0f;
    *light = (fly_light){
        .role = role,
        .type = is_ambient                          ? FLY_LIGHT_AMBIENT
                : shape > 0                         ? FLY_LIGHT_AREA
                : decoded[FLY_DISTANCE] == INFINITY ? FLY_LIGHT_DIRECTIONAL
                                                    : FLY_LIGHT_POINT,
        .position = is_ambient ? fly_splat(0.0f) : position_of(decoded),
        .color = fly_mul(fly_warm_color(decoded[FLY_WARMTH]),
                         parameters->tints[role == FLY_BACK ? 2 : role == FLY_FILL || is_ambient]),
        .intensity = gain * decoded[FLY_STRENGTH],
        .size_degrees = decoded[FLY_SIZE],
        .casts_shadows = casts_shadows,
        .reach = casts_shadows ? 0.0f : parameters->reach,
        .area = (fly_area)fly_maxi(shape - 1, 0),
    };
    add_studio_parameters(decoded, light);
}

/* `sources`, if not NULL, gets each light's place in the template. */
static size_t lay_out(const fly_parameters *parameters, const fly_candidate *candidate, fly_vec3 key, float phase,
                      fly_light_group group, fly_light *lights, int *sources)
{
    light_parameters resolved[FLY_MAX_TEMPLATE_LIGHTS];
    resolve(parameters, candidate, key, resolved);
    resolved[FLY_KEY_LIGHT][FLY_WARMTH] = fly_decode_warmth(candidate, phase);
    const float metered = parameters->settings[FLY_SET_DISTANCE];
    const float falloff = parameters->meters_each ? 1.0f : metered * metered / fly_dot(key, key);
    const float gain =
        expf(candidate->values[FLY_LOG_GAIN] + candidate->values[FLY_VARIABLE(FLY_KEY_LIGHT, FLY_STRENGTH)]);
    size_t count = 0;
    for (int i = 0; i < parameters->lights.count; i++) {
        const fly_template_light *decoded = &parameters->lights.lights[i];
        const bool changes = parameters->travels[i] || (i == FLY_FILL_LIGHT && parameters->varies_fill);
        if (!decoded->is_lit || resolved[i][FLY_STRENGTH] == 0.0f ||
            (group != FLY_ALL_LIGHTS && changes != (group == FLY_TRAVELLING_LIGHTS))) {
            continue;
        }
        make_light(parameters, decoded->entries, resolved[i], gain * (parameters->falls_off[i] ? falloff : 1.0f),
                   &lights[count]);
        if (i == FLY_AMBIENT_LIGHT && parameters->panorama) {
            add_panorama(parameters, resolved[i], &lights[count]);
        }
        if (fly_is_hollow_light(parameters, i)) {
            fly_hollow_light_place(parameters->hollow, resolved[i][FLY_ASPECT], &lights[count]);
        }
        if (fly_is_reflector(&lights[count])) {
            reflect_key(parameters, &lights[count], &lights[0]);
        }
        if (sources) {
            sources[count] = i;
        }
        count++;
    }
    return count;
}

size_t fly_decode_lights(const fly_parameters *parameters, const fly_candidate *candidate, fly_vec3 key, float phase,
                         fly_light_group group, fly_light *lights)
{
    size_t count =
        fly_host_limit(parameters->lacks, lights, lay_out(parameters, candidate, key, phase, group, lights, NULL));
    if (parameters->lacks & FLY_LACKS_STRENGTHS && group == FLY_ALL_LIGHTS) {
        fly_host_equalize(lights, count, NULL);
    }
    return count;
}

bool fly_decode_hollow_path(const fly_parameters *parameters, const fly_candidate *candidate, const fly_track *key_path,
                            fly_track *path)
{
    if (!fly_is_hollow_light(parameters, FLY_HEAD_LIGHT) || !parameters->lights.lights[FLY_HEAD_LIGHT].is_lit) {
        return false;
    }
    light_parameters resolved[FLY_MAX_TEMPLATE_LIGHTS] = {{0}};
    *path = *key_path;
    for (int k = 0; k < path->count; k++) {
        resolve(parameters, candidate, key_path->values[k], resolved);
        path->values[k] = fly_hollow_place(parameters->hollow, position_of(resolved[FLY_HEAD_LIGHT]),
                                           resolved[FLY_HEAD_LIGHT][FLY_ASPECT]);
    }
    return resolved[FLY_HEAD_LIGHT][FLY_STRENGTH] > 0.0f;
}

/* A reflector stays where it is. */
static void add_tracks(const fly_parameters *parameters, const fly_candidate *candidate, const fly_track *path,
                       const int *sources, fly_light *lights, size_t count)
{
    for (int k = 0; k < path->count; k++) {
        light_parameters resolved[FLY_MAX_TEMPLATE_LIGHTS];
        resolve(parameters, candidate, path->values[k], resolved);
        for (size_t i = 0; i < count; i++) {
            if (parameters->travels[sources[i]] && !fly_is_reflector(&lights[i]) &&
                lights[i].type != FLY_LIGHT_AMBIENT) {
                lights[i].path = k == 0 ? *path : lights[i].path;
                const fly_vec3 place = position_of(resolved[sources[i]]);
                lights[i].path.values[k] =
                    fly_is_hollow_light(parameters, sources[i])
                        ? fly_hollow_place(parameters->hollow, place, resolved[sources[i]][FLY_ASPECT])
                        : place;
            }
        }
    }
    lights[0].colors.count = changes_color(candidate) ? COLOR_KEYS : 0;
    for (int k = 0; k < lights[0].colors.count; k++) {
        lights[0].colors.values[k] =
            fly_mul(fly_warm_color(fly_decode_warmth(candidate, (float)k / COLOR_KEYS)), parameters->tints[0]);
    }
}

/* The gains go into its colours, whose mean stays as it was, for hosts that take only that. */
static void add_fill_track(const fly_candidate *candidate, fly_light *fill)
{
    float gains[FLY_FILL_KEYS], mean = 0.0f;
    for (int k = 0; k < FLY_FILL_KEYS; k++) {
        gains[k] = expf(candidate->values[FLY_LOG_FILL_GAINS + k]);
        mean += gains[k] / FLY_FILL_KEYS;
    }
    fill->intensity *= mean;
    fill->colors.count = FLY_FILL_KEYS;
    for (int k = 0; k < FLY_FILL_KEYS; k++) {
        fill->colors.values[k] = fly_scale(fill->color, gains[k] / mean);
    }
}

size_t fly_decode_rig(const fly_parameters *parameters, const fly_candidate *candidate, fly_light *lights)
{
    if (parameters->motion == FLY_STILL) {
        return fly_decode_lights(parameters, candidate, fly_decode_key(candidate), 0.0f, FLY_ALL_LIGHTS, lights);
    }
    fly_track path = {0};
    int sources[FLY_MAX_TEMPLATE_LIGHTS];
    fly_decode_path(parameters, candidate, &path);
    size_t count = lay_out(parameters, candidate, path.values[0], 0.0f, FLY_ALL_LIGHTS, lights, sources);
    add_tracks(parameters, candidate, &path, sources, lights, count);
    if (parameters->varies_fill && count > 1 && sources[1] == FLY_FILL_LIGHT) {
        add_fill_track(candidate, &lights[1]);
    }
    count = fly_host_limit(parameters->lacks, lights, count);
    if (parameters->lacks & FLY_LACKS_STRENGTHS) {
        fly_host_equalize(lights, count, NULL);
    }
    return count;
}

#ifndef __EMSCRIPTEN__
size_t fly_decode_sources(const fly_parameters *parameters, const fly_candidate *candidate, fly_light *lights,
                          int *sources)
{
    return fly_host_limit(
        parameters->lacks, lights,
        lay_out(parameters, candidate, fly_decode_key(candidate), 0.0f, FLY_ALL_LIGHTS, lights, sources));
}
#endif
