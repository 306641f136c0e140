#include "core/search/layout.h"

#include "core/host/host.h"
#include "core/rig/emitters.h"
#include "core/rig/warmth.h"

#define FILL_SIZE 12.0f
#define TIED_FILL_SIZE 25.0f
#define BACK_SIZE 8.0f
#define REFLECTOR_DISTANCE 2.5f
#define REFLECTOR_ALBEDO 0.9f

enum { COLOR_KEYS = 16 };

static fly_vec3 direction_of(const fly_choice *choice, int azimuth_variable)
{
    return fly_direction(choice->values[azimuth_variable], choice->values[azimuth_variable + 1]);
}

fly_vec3 fly_design_key(const fly_choice *choice)
{
    return fly_scale(direction_of(choice, FLY_KEY_AZIMUTH), expf(choice->values[FLY_LOG_DISTANCE]));
}

/* Each segment's time is its length times a dwell, and no two dwells differ by more than the range of speeds. */
static void time_path(const fly_design *design, const float *dwell, fly_track *path)
{
    float total = 0.0f, spread = 0.5f * logf(design->settings[FLY_SET_SPEED_RANGE]);
    for (int k = 0; k < path->count; k++) {
        const float *once = design->around[k], *twice = design->around[2 * k % path->count];
        float wish = dwell[0] * once[0] + dwell[1] * once[1] + dwell[2] * twice[0] + dwell[3] * twice[1];
        path->times[k] = total;
        total += (fly_length(fly_sub(path->values[(k + 1) % path->count], path->values[k])) + 1e-3f) *
                 expf(spread * tanhf(wish));
    }
    for (int k = 0; k < path->count; k++) {
        path->times[k] /= total;
    }
}

void fly_design_path(const fly_design *design, const fly_choice *choice, fly_track *path)
{
    const float *values = choice->values;
    fly_vec3 axis = direction_of(choice, FLY_KEY_AZIMUTH), right, up;
    float distance = expf(values[FLY_LOG_DISTANCE]), radius = distance * sinf(values[FLY_CONE]);
    fly_vec3 center = fly_scale(axis, distance * cosf(values[FLY_CONE]));
    fly_tangents(axis, &right, &up);
    fly_vec3 normal = fly_unit(fly_along(fly_along(axis, right, values[FLY_TILT_X]), up, values[FLY_TILT_Y]));
    right = fly_unit(fly_cross(up, normal));
    up = fly_cross(normal, right);

    path->count = (int)design->settings[FLY_SET_CONTROL_POINTS];
    path->timed = design->settings[FLY_SET_SPEED_RANGE] > 1.0f;
    for (int k = 0; k < path->count; k++) {
        float across = 1.0f, out = 0.0f;
        for (int wave = 0; wave < design->wave_count; wave++) {
            across += values[FLY_FIRST_WAVE + 2 * wave] * design->waves[wave][k];
            out += values[FLY_FIRST_WAVE + 2 * wave + 1] * design->waves[wave][k];
        }
        /* From the top, clockwise as the camera sees it: the first frame is a good still. */
        fly_vec3 spoke = fly_along(fly_scale(up, design->around[k][0]), right, design->around[k][1]);
        path->values[k] = fly_along(center, fly_along(fly_scale(spoke, across), normal, out), radius);
        if (design->lacks & FLY_LACKS_NEAR_LIGHTS) { /* its distance then only sets a steady strength */
            path->values[k] = fly_scale(fly_unit(path->values[k]), distance);
        }
    }
    if (path->timed) {
        time_path(design, values + FLY_DWELL, path);
    }
}

static bool changes_color(const fly_choice *choice)
{
    return choice->values[FLY_WARMTH + 1] != 0.0f || choice->values[FLY_WARMTH + 2] != 0.0f;
}

float fly_design_warmth(const fly_choice *choice, float phase)
{
    const float *warmth = choice->values + FLY_WARMTH, angle = 2.0f * FLY_PI * phase;
    return changes_color(choice)
               ? fly_clampf(warmth[0] + warmth[1] * cosf(angle) + warmth[2] * sinf(angle), -1.0f, 1.0f)
               : warmth[0];
}

static float total_light(const fly_design *design, const fly_choice *choice)
{
    const float *values = choice->values;
    float fill = design->settings[FLY_SET_LIGHTS] >= 2.0f ? expf(values[FLY_LOG_FILL]) : 0.0f;
    return fly_frontal_share(direction_of(choice, FLY_KEY_AZIMUTH)) + 1.2f * expf(values[FLY_LOG_AMBIENT]) +
           0.8f * fill * fly_frontal_share(direction_of(choice, FLY_FILL_AZIMUTH));
}

static void set_light(fly_light *light, fly_role role, fly_light_type type, fly_vec3 position, float intensity,
                      float size)
{
    *light = (fly_light){.role = role,
                         .type = type,
                         .position = position,
                         .color = fly_splat(1.0f),
                         .intensity = intensity,
                         .size_degrees = size};
    light->casts_shadows = type != FLY_LIGHT_AMBIENT;
}

static fly_vec3 turn_about_vertical(fly_vec3 p, float cosine, float sine)
{
    return fly_v3(p.x * cosine + p.z * sine, p.y, p.z * cosine - p.x * sine);
}

/* A second moving shadow would confuse, so this fill is broad and casts none. */
static void tie_to_key(fly_light *fill, const fly_light *key, float degrees, float share)
{
    float cosine = cosf(fly_radians(degrees)), sine = sinf(fly_radians(degrees));
    fill->type = key->type;
    fill->casts_shadows = false;
    fill->size_degrees = TIED_FILL_SIZE;
    fill->intensity = key->intensity * share;
    fill->position = turn_about_vertical(key->position, cosine, sine);
}

/* It gives back what it catches, times the share of the subject's sky that it fills: that of a disc of the same area.
 */
static void reflect_key(const fly_design *design, fly_light *card, const fly_light *key)
{
    card->position =
        fly_scale(fly_unit(card->position), fly_minf(REFLECTOR_DISTANCE, design->settings[FLY_SET_DISTANCE]));
    card->size_degrees = fly_minf(1.5f * card->size_degrees, 60.0f);
    fly_placed_light placed = fly_light_place(key, NULL, 0.0f);
    float slope = tanf(fly_radians(card->size_degrees)), disc = 4.0f / FLY_PI * slope * slope;
    card->intensity =
        REFLECTOR_ALBEDO * disc / (1.0f + disc) * fly_luminance(fly_caught_light(&placed, card->position));
}

/* Gives a light its colour, its shape and its share of the shadows. Indoors, none may be far away. */
static void finish_light(const fly_design *design, fly_light *lights, int index, float key_warmth)
{
    const float *settings = design->settings;
    fly_light *light = &lights[index];
    int shape = light->role < FLY_AMBIENT ? (int)settings[FLY_SET_KEY_SHAPE + light->role] : 0;
    bool is_filling = light->role == FLY_FILL || light->role == FLY_AMBIENT;
    float warmth = is_filling || isnan(settings[FLY_SET_BACK_WARMTH]) ? settings[FLY_SET_FILL_WARMTH]
                                                                      : settings[FLY_SET_BACK_WARMTH];
    light->color = fly_mul(fly_warm_color(index == 0 ? key_warmth : warmth), design->tints[is_filling]);
    light->casts_shadows &= index < design->most_shadows;
    light->reach = light->casts_shadows ? 0.0f : design->reach;
    if ((design->is_indoors || shape > 0) && light->type == FLY_LIGHT_DIRECTIONAL) {
        light->type = FLY_LIGHT_POINT;
        light->position = fly_scale(light->position, settings[FLY_SET_DISTANCE]);
    }
    if (shape > 0) {
        light->type = FLY_LIGHT_AREA;
        light->area = (fly_area)(shape - 1);
        light->size_degrees = settings[FLY_SET_AREA_SIZE];
    }
    if (fly_is_reflector(light)) {
        reflect_key(design, light, &lights[0]);
    }
}

size_t fly_design_lights(const fly_design *design, const fly_choice *choice, fly_vec3 key, float phase,
                         fly_light lights[FLY_DESIGN_LIGHTS])
{
    const float *settings = design->settings, *values = choice->values;
    float intensity = design->key_intensity, softness = settings[FLY_SET_SOFTNESS] + values[FLY_SOFTENING];
    if (design->is_directional) {
        /* Turning a light then leaves the exposure about right, so the search need not learn that. */
        intensity *= expf(values[FLY_LOG_EXPOSURE]) * total_light(design, &design->start) / total_light(design, choice);
        set_light(&lights[0], FLY_KEY, FLY_LIGHT_DIRECTIONAL, fly_unit(key), intensity, softness);
    } else {
        float falloff = settings[FLY_SET_DISTANCE] * settings[FLY_SET_DISTANCE] / fly_dot(key, key);
        set_light(&lights[0], FLY_KEY, FLY_LIGHT_POINT, key, intensity * falloff, softness);
    }
    size_t count = 1;
    if (settings[FLY_SET_LIGHTS] >= 2.0f) {
        float share = expf(values[FLY_LOG_FILL]);
        set_light(&lights[count++], FLY_FILL, FLY_LIGHT_DIRECTIONAL, direction_of(choice, FLY_FILL_AZIMUTH),
                  intensity * share, FILL_SIZE);
        if (design->fill_is_tied) {
            tie_to_key(&lights[1], &lights[0], settings[FLY_SET_FILL_ANGLE], share);
        } else if (design->fill_distance > 0.0f) {
            lights[1].type = FLY_LIGHT_POINT;
            lights[1].position = fly_scale(lights[1].position, design->fill_distance);
        }
    }
    if (settings[FLY_SET_LIGHTS] >= 3.0f) {
        set_light(&lights[count++], FLY_BACK, FLY_LIGHT_DIRECTIONAL, direction_of(choice, FLY_BACK_AZIMUTH),
                  intensity * expf(values[FLY_LOG_BACK]), BACK_SIZE);
    }
    if (settings[FLY_SET_LIGHTS] >= 4.0f) {
        lights[count] = lights[count - 1];
        lights[count].intensity *= expf(values[FLY_LOG_MIRROR]);
        lights[count++].position.x *= -1.0f;
    }
    if (settings[FLY_SET_LIGHTS] >= 5.0f) {
        set_light(&lights[count++], FLY_EXTRA, FLY_LIGHT_DIRECTIONAL, fly_v3(0.0f, 0.0f, 1.0f),
                  intensity / settings[FLY_SET_KEY_TO_HEAD], 0.0f);
    }
    if (settings[FLY_SET_AMBIENT] != 0.0f) {
        set_light(&lights[count++], FLY_AMBIENT, FLY_LIGHT_AMBIENT, fly_splat(0.0f),
                  intensity * expf(values[FLY_LOG_AMBIENT]), 0.0f);
    }
    for (size_t i = 0; i < count; i++) {
        finish_light(design, lights, (int)i, fly_design_warmth(choice, phase));
    }
    return fly_host_limit(design->lacks, lights, count);
}

static size_t moving_lights(const fly_design *design, const fly_choice *choice, fly_light lights[FLY_DESIGN_LIGHTS])
{
    fly_track path = {0};
    fly_design_path(design, choice, &path);
    size_t count = fly_design_lights(design, choice, path.values[0], 0.0f, lights);
    lights[0].path = path;
    lights[0].colors.count = changes_color(choice) ? COLOR_KEYS : 0;
    for (int k = 0; k < lights[0].colors.count; k++) {
        lights[0].colors.values[k] =
            fly_mul(fly_warm_color(fly_design_warmth(choice, (float)k / COLOR_KEYS)), design->tints[0]);
    }
    if (design->fill_is_tied) {
        float angle = fly_radians(design->settings[FLY_SET_FILL_ANGLE]);
        for (int k = 0; k < path.count; k++) {
            path.values[k] = turn_about_vertical(path.values[k], cosf(angle), sinf(angle));
        }
        lights[1].path = path;
    }
    return count;
}

size_t fly_design_rig(const fly_design *design, const fly_choice *choice, fly_light lights[FLY_DESIGN_LIGHTS])
{
    const size_t count = design->motion == FLY_STILL
                             ? fly_design_lights(design, choice, fly_design_key(choice), 0.0f, lights)
                             : moving_lights(design, choice, lights);
    if (design->lacks & FLY_LACKS_STRENGTHS) {
        fly_host_equalize(lights, count, NULL);
    }
    return count;
}

size_t fly_design_travelling_count(const fly_design *design)
{
    return design->fill_is_tied || design->has_reflector ? 2 : 1;
}
