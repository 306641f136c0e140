#include "core/search/design.h"

#include "core/surface/space.h"

#define START_AZIMUTH (-30.0f) /* from the left, where viewers expect light */
#define START_CONE 25.0f
#define FILL_SIZE 25.0f
#define BACK_SIZE 8.0f

_Static_assert((int)FLY_MAX_DIMENSIONS >= 6 + 2 * FLY_MAX_WAVES, "a path's variables must fit the search");

static void free_variable(fly_design *design, int variable, float low, float high, float step)
{
    fly_bounds *bounds = &design->bounds;
    design->free_variables[bounds->count] = variable;
    bounds->axes[bounds->count++] = (fly_axis){design->start.values[variable], low, high, step};
}

static void free_angle(fly_design *design, int variable, float low, float high, float step)
{
    free_variable(design, variable, fly_radians(low), fly_radians(high), fly_radians(step));
}

static void set_direction(fly_design *design, int azimuth_variable, fly_pin pin, float azimuth, float elevation)
{
    design->start.values[azimuth_variable] = fly_radians(pin.pinned ? pin.azimuth : azimuth);
    design->start.values[azimuth_variable + 1] = fly_radians(pin.pinned ? pin.elevation : elevation);
}

static float setting_or_standard(const fly_design *design, fly_setting setting)
{
    return isnan(design->settings[setting]) ? fly_setting_at(setting)->standard : design->settings[setting];
}

static bool is_searched(const fly_design *design, fly_setting setting)
{
    return design->motion == FLY_STILL && isnan(design->settings[setting]);
}

/* The paper's start: 30 degrees aside, raised by half the circle's radius. */
static void design_key(fly_design *design, fly_pin pin)
{
    const float *settings = design->settings;
    float *start = design->start.values, cone = fly_radians(START_CONE);
    float nearest = logf(settings[FLY_SET_NEAREST]), farthest = logf(settings[FLY_SET_FARTHEST]);
    bool moves = design->motion == FLY_MOVING;
    set_direction(design, FLY_KEY_AZIMUTH, pin, START_AZIMUTH, moves ? fly_degrees(atanf(0.5f * tanf(cone))) : 30.0f);
    start[FLY_CONE] = moves ? cone : 0.0f;
    start[FLY_LOG_DISTANCE] = design->is_directional
                                  ? logf(settings[FLY_SET_DISTANCE])
                                  : fly_clampf(logf(settings[FLY_SET_START_DISTANCE]), nearest, farthest);
    if (!pin.pinned) {
        free_angle(design, FLY_KEY_AZIMUTH, -100.0f, 100.0f, 16.0f);
        free_angle(design, FLY_KEY_ELEVATION, fly_maxf(settings[FLY_SET_ELEVATION], -85.0f), 85.0f, 10.0f);
    }
    if (design->is_directional) {
        free_variable(design, FLY_LOG_EXPOSURE, -1.0f, 1.0f, 0.15f);
    } else {
        free_variable(design, FLY_LOG_DISTANCE, nearest, farthest, 0.12f);
    }
    if (moves) {
        free_angle(design, FLY_CONE, fly_maxf(0.45f * settings[FLY_SET_SWEEP], 2.0f), 80.0f, 8.0f);
        free_angle(design, FLY_TILT_X, -50.0f, 50.0f, 9.0f);
        free_angle(design, FLY_TILT_Y, -50.0f, 50.0f, 9.0f);
    }
}

static void design_others(fly_design *design, const fly_pin pins[FLY_AMBIENT], const fly_surface *surface)
{
    float *start = design->start.values, lights = design->settings[FLY_SET_LIGHTS];
    float key_azimuth = fly_degrees(start[FLY_KEY_AZIMUTH]), side = key_azimuth > 0.0f ? -1.0f : 1.0f;
    set_direction(design, FLY_FILL_AZIMUTH, pins[FLY_FILL], key_azimuth + 90.0f * side, 10.0f);
    set_direction(design, FLY_BACK_AZIMUTH, pins[FLY_BACK], 180.0f - 40.0f * side, 30.0f);
    start[FLY_LOG_FILL] = -logf(setting_or_standard(design, FLY_SET_KEY_TO_FILL));
    start[FLY_LOG_BACK] = -logf(setting_or_standard(design, FLY_SET_KEY_TO_BACK));
    /* Metal has no diffuse colour: away from its highlights it shows only the environment. In a room the
     * ambient light stands for what the walls throw back. */
    float extra = isnan(design->settings[FLY_SET_AMBIENT]) ? 0.35f * surface->metallic + (design->is_indoors ? 0.1f : 0.0f) : 0.0f;
    start[FLY_LOG_AMBIENT] = logf(setting_or_standard(design, FLY_SET_AMBIENT) + extra);

    design->fill_is_tied = !pins[FLY_FILL].pinned && !is_searched(design, FLY_SET_FILL_ANGLE);
    design->settings[FLY_SET_FILL_ANGLE] = setting_or_standard(design, FLY_SET_FILL_ANGLE) * side;
    design->free_strength[FLY_FILL] = lights >= 2.0f && is_searched(design, FLY_SET_KEY_TO_FILL);
    design->free_strength[FLY_BACK] = lights >= 3.0f && is_searched(design, FLY_SET_KEY_TO_BACK);
    design->free_strength[FLY_AMBIENT] = is_searched(design, FLY_SET_AMBIENT);
    if (lights >= 2.0f && !design->fill_is_tied && !pins[FLY_FILL].pinned) {
        free_angle(design, FLY_FILL_AZIMUTH, -120.0f, 120.0f, 22.0f);
        free_angle(design, FLY_FILL_ELEVATION, -60.0f, 70.0f, 18.0f);
    }
    if (design->free_strength[FLY_FILL]) {
        free_variable(design, FLY_LOG_FILL, logf(0.08f), logf(0.7f), 0.35f);
    }
    if (design->free_strength[FLY_BACK]) {
        free_variable(design, FLY_LOG_BACK, logf(0.1f), logf(0.9f), 0.35f);
    }
    if (design->free_strength[FLY_BACK] && !pins[FLY_BACK].pinned) {
        free_angle(design, FLY_BACK_AZIMUTH, 110.0f, 250.0f, 20.0f);
        free_angle(design, FLY_BACK_ELEVATION, -10.0f, 60.0f, 14.0f);
    }
    if (design->free_strength[FLY_AMBIENT]) {
        free_variable(design, FLY_LOG_AMBIENT, start[FLY_LOG_AMBIENT] - 0.7f, start[FLY_LOG_AMBIENT] + 1.2f, 0.3f);
    }
}

/* Waves start at two to a turn, since one to a turn only moves or tilts the circle. A wave of m adds about m^2 - 1
 * times its height to the curvature, so its steps shrink by that much. */
static void design_waves(fly_design *design)
{
    int count = (int)design->settings[FLY_SET_CONTROL_POINTS];
    for (int k = 0; k < count; k++) {
        design->around[k][0] = cosf(2.0f * FLY_PI * (float)k / (float)count);
        design->around[k][1] = sinf(2.0f * FLY_PI * (float)k / (float)count);
    }
    design->wave_count = fly_mini(count - 3, FLY_MAX_WAVES);
    for (int wave = 0; wave < design->wave_count; wave++) {
        int turns = 2 + wave / 2;
        for (int k = 0; k < count; k++) {
            design->waves[wave][k] = design->around[k * turns % count][wave % 2];
        }
        float step = 0.05f / (float)(turns * turns - 1);
        free_variable(design, FLY_FIRST_WAVE + 2 * wave, -0.6f, 0.6f, step);
        free_variable(design, FLY_FIRST_WAVE + 2 * wave + 1, -0.8f, 0.8f, 2.0f * step);
    }
}

void fly_design_create(fly_design *design, const fly_goal *goal, const fly_pin pins[FLY_AMBIENT], const fly_surface *surface)
{
    *design = (fly_design){.motion = goal->motion, .key_is_pinned = pins[FLY_KEY].pinned, .key_intensity = 1.0f};
    for (int i = 0; i < FLY_SETTING_COUNT; i++) {
        design->settings[i] = goal->settings[i];
    }
    design->is_directional = goal->motion == FLY_STILL && goal->settings[FLY_SET_DIRECTIONAL] > 0.0f;
    design->is_indoors = surface->kind == FLY_SUBJECT_ROOM;
    design->reach = design->is_indoors ? 0.6f * FLY_ROOM_RADII : surface->kind == FLY_SUBJECT_PART ? 2.0f : 0.0f;
    for (int i = FLY_SET_DISTANCE; design->is_indoors && i <= FLY_SET_FARTHEST; i++) {
        design->settings[i] = fly_minf(design->settings[i], (i == FLY_SET_FARTHEST ? 1.0f : 0.8f) * FLY_ROOM_RADII);
    }
    design_key(design, pins[FLY_KEY]);
    design_others(design, pins, surface);
    design->bounds.broad_count = design->bounds.count;
    if (goal->motion == FLY_MOVING) {
        design_waves(design);
    }
}

fly_choice fly_design_choose(const fly_design *design, const float *point)
{
    fly_choice choice = design->start;
    for (int i = 0; i < design->bounds.count; i++) {
        choice.values[design->free_variables[i]] = point[i];
    }
    return choice;
}

static fly_vec3 direction_of(const fly_choice *choice, int azimuth_variable)
{
    return fly_direction(choice->values[azimuth_variable], choice->values[azimuth_variable + 1]);
}

fly_vec3 fly_design_key(const fly_choice *choice)
{
    return fly_scale(direction_of(choice, FLY_KEY_AZIMUTH), expf(choice->values[FLY_LOG_DISTANCE]));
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
    path->timed = false;
    for (int k = 0; k < path->count; k++) {
        float across = 1.0f, out = 0.0f;
        for (int wave = 0; wave < design->wave_count; wave++) {
            across += values[FLY_FIRST_WAVE + 2 * wave] * design->waves[wave][k];
            out += values[FLY_FIRST_WAVE + 2 * wave + 1] * design->waves[wave][k];
        }
        /* From the top, clockwise as the camera sees it: the first frame is a good still. */
        fly_vec3 spoke = fly_along(fly_scale(up, design->around[k][0]), right, design->around[k][1]);
        path->values[k] = fly_along(center, fly_along(fly_scale(spoke, across), normal, out), radius);
    }
}

/* About how much of a distant light a rounded subject shows to the camera, relative to a headlight. */
static float frontal_share(fly_vec3 direction)
{
    float half = 0.5f + 0.5f * direction.z;
    return half * sqrtf(half);
}

static float total_light(const fly_design *design, const fly_choice *choice)
{
    const float *values = choice->values;
    float fill = design->settings[FLY_SET_LIGHTS] >= 2.0f ? expf(values[FLY_LOG_FILL]) : 0.0f;
    return frontal_share(direction_of(choice, FLY_KEY_AZIMUTH)) + 1.2f * expf(values[FLY_LOG_AMBIENT]) +
           0.8f * fill * frontal_share(direction_of(choice, FLY_FILL_AZIMUTH));
}

static void set_light(fly_light *light, fly_role role, fly_light_type type, fly_vec3 position, float intensity,
                      float size)
{
    *light = (fly_light){.role = role, .type = type, .position = position, .color = fly_splat(1.0f),
                         .intensity = intensity, .size_degrees = size};
    light->casts_shadows = role == FLY_KEY || role == FLY_BACK;
}

static fly_vec3 turn_about_vertical(fly_vec3 p, float cosine, float sine)
{
    return fly_v3(p.x * cosine + p.z * sine, p.y, p.z * cosine - p.x * sine);
}

static void tie_to_key(fly_light *fill, const fly_light *key, float degrees, float share)
{
    float cosine = cosf(fly_radians(degrees)), sine = sinf(fly_radians(degrees));
    fill->type = key->type;
    fill->intensity = key->intensity * share;
    fill->position = turn_about_vertical(key->position, cosine, sine);
    fill->path.count = key->path.count;
    for (int k = 0; k < key->path.count; k++) {
        fill->path.values[k] = turn_about_vertical(key->path.values[k], cosine, sine);
    }
}

size_t fly_design_lights(const fly_design *design, const fly_choice *choice, fly_vec3 key, const fly_track *path,
                         fly_light lights[FLY_DESIGN_LIGHTS])
{
    const float *settings = design->settings, *values = choice->values;
    float intensity = design->key_intensity, softness = settings[FLY_SET_SOFTNESS];
    if (design->is_directional) {
        /* Turning a light then leaves the exposure about right, so the search need not learn that. */
        intensity *= expf(values[FLY_LOG_EXPOSURE]) * total_light(design, &design->start) / total_light(design, choice);
        set_light(&lights[0], FLY_KEY, FLY_LIGHT_DIRECTIONAL, fly_unit(key), intensity, softness);
    } else {
        float falloff = settings[FLY_SET_DISTANCE] * settings[FLY_SET_DISTANCE] / fly_dot(key, key);
        set_light(&lights[0], FLY_KEY, FLY_LIGHT_POINT, key, intensity * falloff, softness);
    }
    if (path) {
        lights[0].path = *path;
    }
    size_t count = 1;
    if (settings[FLY_SET_LIGHTS] >= 2.0f) {
        float share = expf(values[FLY_LOG_FILL]);
        set_light(&lights[count++], FLY_FILL, FLY_LIGHT_DIRECTIONAL, direction_of(choice, FLY_FILL_AZIMUTH),
                  intensity * share, FILL_SIZE);
        if (design->fill_is_tied) {
            tie_to_key(&lights[1], &lights[0], settings[FLY_SET_FILL_ANGLE], share);
        }
    }
    if (settings[FLY_SET_LIGHTS] >= 3.0f) {
        set_light(&lights[count++], FLY_BACK, FLY_LIGHT_DIRECTIONAL, direction_of(choice, FLY_BACK_AZIMUTH),
                  intensity * expf(values[FLY_LOG_BACK]), BACK_SIZE);
    }
    if (settings[FLY_SET_AMBIENT] != 0.0f) {
        set_light(&lights[count++], FLY_AMBIENT, FLY_LIGHT_AMBIENT, fly_splat(0.0f),
                  intensity * expf(values[FLY_LOG_AMBIENT]), 0.0f);
    }
    for (size_t i = 0; i < count; i++) {
        lights[i].reach = lights[i].casts_shadows ? 0.0f : design->reach;
        if (design->is_indoors && lights[i].type == FLY_LIGHT_DIRECTIONAL) {
            lights[i].type = FLY_LIGHT_POINT;
            lights[i].position = fly_scale(lights[i].position, settings[FLY_SET_DISTANCE]);
        }
    }
    return count;
}

size_t fly_design_travelling_count(const fly_design *design)
{
    return design->settings[FLY_SET_LIGHTS] >= 2.0f && design->fill_is_tied ? 2 : 1;
}
