#include "core/solver/parameters.h"

#include "core/base/error.h"
#include "core/solver/face_frame.h"
#include "core/solver/hollow_light.h"
#include "core/surface/space.h"

#define LEAST_DISTANCE 1.25f
#define OFF_THE_WALLS 0.9f
#define FAR_PATH 50.0f /* radii: a moving key is always a point */

/* A strength that may go out is searched as the logarithm of itself plus this. */
static float floor_of(const fly_entry *entry)
{
    return entry->kind == FLY_FREE && entry->low == 0.0f ? 0.1f * entry->high : 0.0f;
}

static float variable_of(const fly_entry *entry, fly_light_parameter parameter, float value)
{
    return parameter <= FLY_ELEVATION  ? fly_radians(value)
           : parameter <= FLY_STRENGTH ? logf(value + floor_of(entry))
                                       : value;
}

float fly_entry_value(const fly_entry *entry, fly_light_parameter parameter, float variable)
{
    if (parameter <= FLY_ELEVATION || parameter > FLY_STRENGTH) {
        return parameter <= FLY_ELEVATION ? fly_degrees(variable) : variable;
    }
    const float value = expf(variable) - floor_of(entry);
    return value < 0.2f * floor_of(entry) ? 0.0f : value; /* so faint a light is not worth drawing */
}

static bool add_free(fly_free_variables *free, int variable, fly_axis axis)
{
    if (free->bounds.count == FLY_MAX_DIMENSIONS) {
        return false;
    }
    free->variables[free->bounds.count] = variable;
    free->bounds.axes[free->bounds.count++] = axis;
    return true;
}

static bool free_path_variable(fly_parameters *parameters, int variable, float low, float high, float step)
{
    return add_free(&parameters->free, variable, (fly_axis){parameters->start.values[variable], low, high, step});
}

/* Frees one kind of entry in one light, if it is free. A path's records are cached by the key's place, so all else but
 * the key's colour is steady. */
static bool free_entry(fly_parameters *parameters, int light, fly_light_parameter parameter)
{
    static const float steps[2][FLY_SEARCHABLE_COUNT] = {
        {0.17f, 0.15f, 0.2f, 0.35f, 5.0f, 0.2f, 20.0f, 0.15f, 0.15f, 0.3f, 0.5f, 0.4f},
        {0.28f, 0.175f, 0.12f, 0.15f, 5.0f, 0.2f, 20.0f, 0.15f, 0.15f, 0.3f, 0.5f, 0.4f}};
    const fly_entry *entry = fly_parameters_entry(parameters, light, parameter);
    if (entry->kind != FLY_FREE || !parameters->lights.lights[light].is_lit) {
        return true;
    }
    const bool is_key = light == FLY_KEY_LIGHT,
               is_of_path = is_key && (parameter <= FLY_DISTANCE || parameter == FLY_WARMTH);
    const float low = variable_of(entry, parameter, entry->low), high = variable_of(entry, parameter, entry->high);
    const int variable = FLY_VARIABLE(light, (int)parameter);
    parameters->free_strength[(int)fly_parameters_entry(parameters, light, FLY_ROLE)->value] |=
        parameter == FLY_STRENGTH;
    return add_free(parameters->motion == FLY_MOVING && !is_of_path ? &parameters->steady : &parameters->free, variable,
                    (fly_axis){parameters->start.values[variable], low, high,
                               fly_clampf(0.5f * (high - low), 1e-3f, steps[is_key][parameter])});
}

static void free_circle(fly_parameters *parameters)
{
    parameters->start.values[FLY_CONE] = fly_radians(parameters->settings[FLY_SET_START_CONE]);
    free_path_variable(parameters, FLY_CONE, fly_radians(fly_maxf(0.45f * parameters->settings[FLY_SET_SWEEP], 2.0f)),
                       fly_radians(80.0f), fly_radians(8.0f));
    for (int tilt = FLY_TILT_X; !parameters->holds_distance && tilt <= FLY_TILT_Y; tilt++) {
        free_path_variable(parameters, tilt, fly_radians(-50.0f), fly_radians(50.0f), fly_radians(9.0f));
    }
}

static void free_timing(fly_parameters *parameters, const fly_surface *surface)
{
    const bool changes_color = fly_parameters_entry(parameters, FLY_KEY_LIGHT, FLY_WARMTH)->kind == FLY_FREE &&
                               !(parameters->lacks & FLY_LACKS_CHANGING_COLOR);
    for (int i = 0; changes_color && i < 2; i++) {
        free_path_variable(parameters, FLY_WARMTH_WAVE + i, -1.0f, 1.0f, 0.2f);
    }
    if (isnan(parameters->settings[FLY_SET_SPEED_RANGE])) { /* under a mask few directions reach the subject */
        parameters->settings[FLY_SET_SPEED_RANGE] = fly_surface_is_masked(surface) ? FLY_WIDEST_SPEED_RANGE : 1.0f;
    }
    for (int i = 0; parameters->settings[FLY_SET_SPEED_RANGE] > 1.0f && i < 4; i++) {
        free_path_variable(parameters, FLY_DWELL + i, -2.5f, 2.5f, 0.6f);
    }
}

/* Waves start at two to a turn, since one to a turn only moves or tilts the circle. A wave of m adds about m^2 - 1
 * times its height to the curvature, so its steps shrink by that much. */
static void free_waves(fly_parameters *parameters)
{
    int count = (int)parameters->settings[FLY_SET_CONTROL_POINTS];
    for (int k = 0; k < count; k++) {
        parameters->around[k][0] = cosf(2.0f * FLY_PI * (float)k / (float)count);
        parameters->around[k][1] = sinf(2.0f * FLY_PI * (float)k / (float)count);
    }
    parameters->wave_count =
        fly_mini(fly_mini(count - 3, FLY_MAX_WAVES), (FLY_MAX_DIMENSIONS - parameters->free.bounds.count) / 2);
    for (int wave = 0; wave < parameters->wave_count; wave++) {
        int turns = 2 + wave / 2;
        for (int k = 0; k < count; k++) {
            parameters->waves[wave][k] = parameters->around[k * turns % count][wave % 2];
        }
        float step = 0.08f / (float)(turns * turns - 1);
        free_path_variable(parameters, FLY_FIRST_WAVE + 2 * wave, -0.6f, 0.6f, step);
        if (!parameters->holds_distance) {
            free_path_variable(parameters, FLY_FIRST_WAVE + 2 * wave + 1, -0.8f, 0.8f, 2.0f * step);
        }
    }
}

/* The key's angles come first, and colours after all that is broad. */
static bool free_variables(fly_parameters *parameters, const fly_surface *surface)
{
    bool fits = true;
    for (int light = 0; light < parameters->lights.count; light++) {
        for (int k = 0; k < FLY_SEARCHABLE_COUNT; k++) {
            const fly_entry *entry = fly_parameters_entry(parameters, light, (fly_light_parameter)k);
            const float start = entry->value == INFINITY ? parameters->settings[FLY_SET_DISTANCE] : entry->value;
            parameters->start.values[FLY_VARIABLE(light, k)] =
                entry->kind == FLY_TIED ? 0.0f : variable_of(entry, (fly_light_parameter)k, start);
            fits &= k == FLY_WARMTH || free_entry(parameters, light, (fly_light_parameter)k);
        }
    }
    if (parameters->motion == FLY_MOVING) {
        free_circle(parameters);
    }
    parameters->free.bounds.broad_count = parameters->free.bounds.count;
    for (int light = 0; light < parameters->lights.count; light++) {
        fits &= free_entry(parameters, light, FLY_WARMTH);
    }
    parameters->steady.bounds.broad_count = parameters->steady.bounds.count;
    if (parameters->motion == FLY_MOVING) {
        free_timing(parameters, surface);
        free_waves(parameters);
    }
    return fits;
}

/* The limits and the caches go by the settings, so they follow an entry for the key's distance. A path needs some room
 * about a fixed one. */
static void adopt_key_distance(float *settings, fly_entry given, fly_motion motion)
{
    if (given.kind == FLY_UNSET || (given.value == INFINITY && motion == FLY_STILL)) {
        return;
    }
    const float middle = settings[FLY_SET_DISTANCE] = given.value == INFINITY ? FAR_PATH : given.value;
    settings[FLY_SET_NEAREST] = given.kind == FLY_FREE ? given.low : fly_maxf(0.8f * middle, FLY_OUTSIDE_SUBJECT);
    settings[FLY_SET_FARTHEST] =
        fly_maxf(given.kind == FLY_FREE ? given.high : 1.25f * middle, 1.1f * settings[FLY_SET_NEAREST]);
}

/* Brings the key's range of distances within the walls. */
static void constrain(fly_parameters *parameters, fly_subject_kind kind, float clearance)
{
    float *settings = parameters->settings, shrinking = clearance / settings[FLY_SET_FARTHEST];
    parameters->is_indoors = kind == FLY_SUBJECT_ROOM || clearance < INFINITY;
    parameters->reach = kind == FLY_SUBJECT_ROOM ? 0.6f * FLY_ROOM_RADII : kind == FLY_SUBJECT_PART ? 2.0f : 0.0f;
    for (int i = FLY_SET_DISTANCE; i <= FLY_SET_FARTHEST; i++) {
        if (kind == FLY_SUBJECT_ROOM) {
            settings[i] = fly_minf(settings[i], (i == FLY_SET_FARTHEST ? 1.0f : 0.8f) * FLY_ROOM_RADII);
        } else if (shrinking < 1.0f) {
            settings[i] = fly_maxf(settings[i] * shrinking, LEAST_DISTANCE * (i == FLY_SET_DISTANCE ? 1.1f : 1.0f));
        }
    }
}

/* Indoors, and for an area light or a path, "far" is as far as the key is metered. */
static void confine_light(const fly_parameters *parameters, int index, fly_entry *entries)
{
    const float *settings = parameters->settings;
    const float most =
        !parameters->is_indoors ? INFINITY : settings[parameters->holds_distance ? FLY_SET_DISTANCE : FLY_SET_FARTHEST];
    fly_entry *distance = &entries[FLY_DISTANCE];
    const bool is_near = parameters->is_indoors || entries[FLY_SHAPE].value > 0.0f ||
                         (parameters->motion == FLY_MOVING && parameters->travels[index]);
    if (distance->kind == FLY_FIXED) {
        distance->value =
            is_near && distance->value == INFINITY ? settings[FLY_SET_DISTANCE] : fly_minf(distance->value, most);
    } else if (distance->kind == FLY_FREE && distance->high > most) {
        const float low = fly_minf(distance->low, settings[FLY_SET_NEAREST]);
        *distance = fly_free(low, fly_clampf(distance->value, low, settings[FLY_SET_DISTANCE]), most);
    }
}

static void trace_ties(fly_parameters *parameters, int index)
{
    const fly_entry *entries = parameters->lights.lights[index].entries, *distance = &entries[FLY_DISTANCE];
    parameters->travels[index] = index == FLY_KEY_LIGHT || entries[FLY_SHAPE].value == 1 + FLY_REFLECTOR;
    for (const fly_entry *entry = entries; entry <= distance; entry++) {
        parameters->travels[index] |= entry->kind == FLY_TIED && parameters->travels[entry->source];
    }
    parameters->falls_off[index] =
        index == FLY_KEY_LIGHT || (distance->kind == FLY_TIED && parameters->falls_off[distance->source]);
}

/* Lights are kept in the order key, fill, ambient, and then as listed. One that is out still takes up its place, so
 * the caps also hold while a director fades from one goal's lights to another's. */
static void cap_lights(fly_parameters *parameters, const fly_solver_options *options)
{
    const bool has_shadows = parameters->settings[FLY_SET_CAST_SHADOWS] > 0.0f;
    for (int rank = 0; rank < parameters->lights.count; rank++) {
        const int index = rank == 2 ? FLY_AMBIENT_LIGHT : rank > 2 && rank <= FLY_AMBIENT_LIGHT ? rank - 1 : rank;
        fly_template_light *light = &parameters->lights.lights[index];
        const fly_entry *strength = &light->entries[FLY_STRENGTH];
        light->is_lit &= !(strength->kind == FLY_FIXED && strength->value == 0.0f) &&
                         (options->most_lights < 0 || rank < options->most_lights);
        light->entries[FLY_SHADOWS].value *=
            (float)(has_shadows && (options->most_shadows < 0 || index < options->most_shadows));
    }
    parameters->reach = has_shadows ? parameters->reach : FLY_NO_REACH;
}

static void heed_host(fly_parameters *parameters, const fly_host *host)
{
    float *settings = parameters->settings;
    const unsigned lacks = parameters->lacks =
        (host ? host->lacks : 0) &
        ~(parameters->is_indoors || settings[FLY_SET_NEAREST] < FLY_OUTSIDE_SUBJECT ? FLY_LACKS_NEAR_LIGHTS : 0u);
    for (int role = 0; lacks & FLY_LACKS_AREAS && role < FLY_AMBIENT; role++) {
        settings[FLY_SET_KEY_SHAPE + role] = 0.0f;
    }
    parameters->reach = lacks & FLY_LACKS_OCCLUSION ? FLY_NO_REACH : parameters->reach;
}

/* Where only the headlight has a strength of its own, it makes the best fill. */
static void make_fill_a_headlight(fly_entry *fill)
{
    for (fly_entry *angle = fill; angle <= &fill[FLY_ELEVATION]; angle++) {
        const bool stays_near = angle->kind == FLY_TIED && fabsf(angle->gain) < 0.5f;
        *angle = angle->kind == FLY_FREE || stays_near ? fly_fixed(0.0f) : *angle;
    }
}

/* A ring behind the subject lights its whole outline. In a host that has no such light, two lights stand on it. */
static void split_ring(fly_template *lights)
{
    fly_entry *back = lights->lights[FLY_BACK_LIGHT].entries;
    if (lights->lights[FLY_BACK_LIGHT].is_lit && back[FLY_SHAPE].value == 1 + FLY_RING &&
        back[FLY_AZIMUTH].kind == FLY_FIXED && back[FLY_AZIMUTH].value == 180.0f) {
        back[FLY_AZIMUTH].value -= back[FLY_SIZE].value;
        back[FLY_SIZE] = fly_fixed(0.5f * back[FLY_SIZE].value);
        back[FLY_DISTANCE] = fly_fixed(INFINITY);
        back[FLY_SHAPE] = fly_fixed(0.0f);
        lights->lights[FLY_MIRROR_LIGHT].is_lit = true;
    }
}

/* Only a key whose distance sets the exposure needs room about a fixed one. */
static void plan_path_meter(fly_parameters *parameters, fly_entry given_distance)
{
    const fly_template_light *fill = &parameters->lights.lights[FLY_FILL_LIGHT];
    parameters->meters_path =
        parameters->motion == FLY_MOVING && parameters->settings[FLY_SET_STEADY_BRIGHTNESS] > 0.0f;
    parameters->varies_fill =
        parameters->meters_path && fill->is_lit && fill->entries[FLY_SHAPE].value != 1 + FLY_REFLECTOR;
    parameters->holds_distance = parameters->meters_path && given_distance.kind == FLY_FIXED;
    if (parameters->holds_distance) {
        float *settings = parameters->settings;
        if (parameters->is_indoors && settings[FLY_SET_DISTANCE] < given_distance.value) { /* or it burns the walls */
            settings[FLY_SET_DISTANCE] = fly_maxf(OFF_THE_WALLS * settings[FLY_SET_DISTANCE], 1.1f * LEAST_DISTANCE);
            settings[FLY_SET_NEAREST] = 0.9f * settings[FLY_SET_DISTANCE];
        }
        parameters->lights.lights[FLY_KEY_LIGHT].entries[FLY_DISTANCE].value = settings[FLY_SET_DISTANCE];
    }
}

/* Dark cards, and lights that are there to be mirrored, are of no use to a host that has no area lights. The
 * latter also give way to a headlight, whose slot they have in a director. */
static void drop_unseen_lights(fly_parameters *parameters, const fly_surface *surface)
{
    const float *mirror = fly_surface_fact(surface, FLY_TERM_MIRROR);
    const fly_template_light *head = &parameters->lights.lights[FLY_HEAD_LIGHT];
    float mean = 0.0f;
    for (size_t i = 0; !(parameters->lacks & FLY_LACKS_AREAS) && i < surface->tile_count; i++) {
        mean += surface->tile_weights[i] * mirror[i];
    }
    for (fly_template_light *light = parameters->lights.lights;
         light < parameters->lights.lights + parameters->lights.count; light++) {
        light->is_lit &= !(fly_is_for_mirrors(light) && light != head && head->is_lit) &&
                         mean >= light->entries[FLY_LEAST_MIRROR].value &&
                         !(parameters->lacks & FLY_LACKS_AREAS && light->entries[FLY_SHAPE].value == 1 + FLY_CARD);
    }
}

/* From a little weaker than the key to so strong that the other lights are all but out. */
static void adopt_panorama(fly_parameters *parameters, const fly_goal *goal, fly_panorama *panorama)
{
    fly_entry *sky = parameters->lights.lights[FLY_AMBIENT_LIGHT].entries;
    parameters->panorama = panorama;
    sky[FLY_STRENGTH] = fly_free(0.7f, 3.0f, 100.0f);
    sky[FLY_WARMTH] = sky[FLY_ABOVE] = sky[FLY_BELOW] = fly_fixed(0.0f);
    if (goal->own_template.lights[FLY_AMBIENT_LIGHT].entries[FLY_ROLL].kind == FLY_UNSET) {
        sky[FLY_ROLL] = fly_free(-180.0f, 0.0f, 180.0f);
    }
}

fly_result fly_parameters_create(fly_parameters *parameters, const fly_goal *goal, const fly_solver_options *options,
                                 const fly_surface *surface, float clearance, const fly_match_target *match_target,
                                 fly_error *error)
{
    memset(parameters, 0, sizeof *parameters);
    parameters->motion = goal->motion;
    parameters->tints[0] = match_target ? match_target->start.key_color : fly_splat(1.0f);
    parameters->tints[1] = match_target ? match_target->start.fill_color : fly_splat(1.0f);
    parameters->tints[2] = match_target ? match_target->rim_color : fly_splat(1.0f);
    memcpy(parameters->settings, goal->settings, sizeof parameters->settings);
    const fly_entry distance = goal->own_template.lights[FLY_KEY_LIGHT].entries[FLY_DISTANCE];
    adopt_key_distance(parameters->settings, distance, goal->motion);
    constrain(parameters, surface->kind, clearance);
    heed_host(parameters, options->host);
    fly_template_expand(&parameters->lights, goal, parameters->settings, match_target ? &match_target->lights : NULL,
                        options->pins);
    if (!match_target && fly_follows_face(goal, options) && !options->pins[FLY_KEY].pinned) {
        fly_place_key_from_face(parameters->lights.lights[FLY_KEY_LIGHT].entries,
                                (fly_face_side)goal->settings[FLY_SET_FROM_FACE], &options->face, &surface->space);
    }
    if (parameters->lacks & FLY_LACKS_STRENGTHS) {
        make_fill_a_headlight(parameters->lights.lights[FLY_FILL_LIGHT].entries);
    }
    if (parameters->lacks & (FLY_LACKS_AREAS | FLY_LACKS_SHADOWLESS)) {
        split_ring(&parameters->lights);
    }
    if (options->panorama && parameters->lacks & FLY_LACKS_AREAS) {
        return fly_fail(error, FLY_ERROR_ARGUMENT, "the host %s takes no panorama", options->host->name);
    }
    if (options->panorama) {
        adopt_panorama(parameters, goal, options->panorama);
    }
    parameters->zenith = fly_space_turn_in(&surface->space, FLY_UP);
    if (goal->motion == FLY_MOVING && parameters->settings[FLY_SET_HOLLOW_LIGHT] > 0.0f && options->rays.test &&
        !(parameters->lacks & (FLY_LACKS_NEAR_LIGHTS | FLY_LACKS_STRENGTHS | FLY_LACKS_AMBIENT))) {
        parameters->hollow = fly_hollow_light_add(&parameters->lights, surface);
    }
    drop_unseen_lights(parameters, surface);
    cap_lights(parameters, options);
    plan_path_meter(parameters, distance);
    for (int i = 0; i < parameters->lights.count; i++) {
        trace_ties(parameters, i);
        if (!fly_is_hollow_light(parameters, i)) {
            confine_light(parameters, i, parameters->lights.lights[i].entries);
        }
    }
    const fly_entry *key = parameters->lights.lights[FLY_KEY_LIGHT].entries;
    parameters->key_is_pinned = key[FLY_AZIMUTH].kind == FLY_FIXED && key[FLY_ELEVATION].kind == FLY_FIXED;
    parameters->meters_each =
        goal->motion == FLY_STILL && (isnan(parameters->settings[FLY_SET_BRIGHTNESS]) || distance.kind != FLY_UNSET ||
                                      key[FLY_DISTANCE].kind != FLY_FREE);
    return free_variables(parameters, surface)
               ? FLY_OK
               : fly_fail(error, FLY_ERROR_ARGUMENT, "the search takes at most %d free entries: fix or tie some",
                          FLY_MAX_DIMENSIONS);
}

fly_candidate fly_candidate_from_point(const fly_parameters *parameters, const fly_free_variables *free,
                                       const float *point)
{
    fly_candidate candidate = parameters->start;
    for (int i = 0; i < free->bounds.count; i++) {
        candidate.values[free->variables[i]] = point[i];
    }
    return candidate;
}

fly_candidate fly_candidate_with_key(const fly_parameters *parameters, fly_vec3 to_light, float fill)
{
    fly_candidate candidate = parameters->start;
    fly_pin key = fly_pin_towards(to_light);
    candidate.values[FLY_KEY_AZIMUTH] = fly_radians(key.azimuth);
    candidate.values[FLY_KEY_ELEVATION] = fly_radians(key.elevation);
    candidate.values[FLY_LOG_FILL] = logf(fill);
    return candidate;
}

void fly_candidate_to_point(const fly_free_variables *free, const fly_candidate *candidate, float *point)
{
    for (int i = 0; i < free->bounds.count; i++) {
        const fly_axis *axis = &free->bounds.axes[i];
        point[i] = fly_clampf(candidate->values[free->variables[i]], axis->low, axis->high);
    }
}
