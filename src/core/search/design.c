#include "core/search/design.h"

#include "core/surface/space.h"

#define START_AZIMUTH (-30.0f) /* from the left, where viewers expect light */
#define START_CONE 25.0f
#define FILL_SIZE 12.0f
#define TIED_FILL_SIZE 25.0f
#define RIM_TO_KEY 2.5f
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

/* The paper's start: between camera and subject, 30 degrees aside, raised by half the circle's radius. */
static void design_key(fly_design *design, fly_pin pin)
{
    const float *settings = design->settings;
    float *start = design->start.values, cone = fly_radians(START_CONE);
    float nearest = logf(settings[FLY_SET_NEAREST]), farthest = logf(settings[FLY_SET_FARTHEST]);
    bool moves = design->motion == FLY_MOVING;
    set_direction(design, FLY_KEY_AZIMUTH, pin, START_AZIMUTH, moves ? fly_degrees(atanf(0.5f * tanf(cone))) : 30.0f);
    start[FLY_CONE] = moves ? cone : 0.0f;
    bool starts_in_range =
        logf(FLY_START_DISTANCE) >= nearest && logf(FLY_START_DISTANCE) <= farthest && !design->is_directional;
    start[FLY_LOG_DISTANCE] =
        starts_in_range ? logf(FLY_START_DISTANCE) : fly_clampf(logf(settings[FLY_SET_DISTANCE]), nearest, farthest);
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

/* A fill that is not tied starts at the camera. From there it reaches every visible cavity, and adds next to nothing at
 * the outline, where the key's own falloff shows the shape. `side` is -1 if the key starts on the right. */
static void design_fill(fly_design *design, fly_pin pin, float side, float clutter)
{
    bool is_lit = design->settings[FLY_SET_LIGHTS] >= 2.0f;
    set_direction(design, FLY_FILL_AZIMUTH, pin, 0.0f, 0.0f);
    design->start.values[FLY_LOG_FILL] = -logf(setting_or_standard(design, FLY_SET_KEY_TO_FILL));
    design->fill_is_tied = !pin.pinned && !isnan(design->settings[FLY_SET_FILL_ANGLE]);
    design->free_strength[FLY_FILL] = is_lit && is_searched(design, FLY_SET_KEY_TO_FILL);
    if (is_lit && !pin.pinned && is_searched(design, FLY_SET_FILL_ANGLE)) {
        free_angle(design, FLY_FILL_AZIMUTH, -45.0f, 45.0f, 10.0f);
        free_angle(design, FLY_FILL_ELEVATION, -45.0f, 20.0f, 8.0f);
    }
    if (design->free_strength[FLY_FILL]) {
        /* The more forms shadow each other, the more their shadows' edges need a fill. */
        float least = logf(fly_minf(0.08f + 2.6f * clutter, 0.37f));
        design->start.values[FLY_LOG_FILL] = fly_maxf(design->start.values[FLY_LOG_FILL], least);
        free_variable(design, FLY_LOG_FILL, least, logf(0.85f), 0.35f);
    }
    design->settings[FLY_SET_FILL_ANGLE] *= side;
}

/* An automatic back light is a rim: it just grazes the outline, which in perspective faces a little towards the camera.
 * So little of it is seen that it must be stronger than the key. A plain subject has few outlines, and under a
 * moving key bears more. Glass would mirror it, unseen by the search. */
static void design_back(fly_design *design, fly_pin pin, float side, const fly_surface *surface)
{
    bool is_rim = isnan(design->settings[FLY_SET_KEY_TO_BACK]) && surface->kind == FLY_SUBJECT_WHOLE && !pin.pinned &&
                  !surface->has_glass;
    float outline = surface->view.orthographic ? 0.0f : fly_degrees(asinf(1.0f / fly_maxf(surface->view.eye.z, 2.0f)));
    set_direction(design, FLY_BACK_AZIMUTH, pin, 180.0f - (is_rim ? outline + 14.0f : 40.0f) * side,
                  is_rim ? 5.0f : 30.0f);
    float plainness = design->motion == FLY_MOVING ? fly_clampf((0.11f - surface->clutter) / 0.04f, 0.0f, 1.0f) : 0.0f;
    design->start.values[FLY_LOG_BACK] =
        is_rim ? logf(RIM_TO_KEY * (1.0f + 0.5f * plainness)) : -logf(setting_or_standard(design, FLY_SET_KEY_TO_BACK));
    design->free_strength[FLY_BACK] =
        design->settings[FLY_SET_LIGHTS] >= 3.0f && is_searched(design, FLY_SET_KEY_TO_BACK);
    if (design->free_strength[FLY_BACK]) {
        free_variable(design, FLY_LOG_BACK, logf(0.05f),
                      logf(is_rim               ? 3.0f
                           : surface->has_glass ? 0.35f
                                                : 0.7f),
                      0.45f);
    }
    if (design->free_strength[FLY_BACK] && !pin.pinned) {
        free_angle(design, FLY_BACK_AZIMUTH, 105.0f, 255.0f, 7.0f);
        free_angle(design, FLY_BACK_ELEVATION, -20.0f, 60.0f, 10.0f);
    }
}

/* Metal has no diffuse colour: away from its highlights it shows only the environment. In a room, ambient light stands
 * for what the walls throw back. Among many small forms, deep shadows would read as edges that are not there, which the
 * formula cannot see, so that share is not the search's to lower. */
static void design_ambient(fly_design *design, const fly_surface *surface)
{
    float usual = 0.04f + 0.4f * surface->metallic + (design->is_indoors ? 0.16f : 0.0f);
    float calming = 0.5f * fly_maxf(surface->clutter - 0.12f, 0.0f), automatic = usual + calming;
    design->start.values[FLY_LOG_AMBIENT] =
        logf(isnan(design->settings[FLY_SET_AMBIENT]) ? automatic : design->settings[FLY_SET_AMBIENT]);
    design->free_strength[FLY_AMBIENT] = is_searched(design, FLY_SET_AMBIENT);
    if (design->free_strength[FLY_AMBIENT]) {
        free_variable(design, FLY_LOG_AMBIENT, logf(0.6f * usual + calming),
                      logf((design->is_indoors ? 1.5f : 4.5f) * usual + calming), 0.3f);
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
        float step = 0.08f / (float)(turns * turns - 1);
        free_variable(design, FLY_FIRST_WAVE + 2 * wave, -0.6f, 0.6f, step);
        free_variable(design, FLY_FIRST_WAVE + 2 * wave + 1, -0.8f, 0.8f, 2.0f * step);
    }
}

void fly_design_create(fly_design *design, const fly_goal *goal, const fly_pin pins[FLY_AMBIENT],
                       const fly_surface *surface)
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
    float side = design->start.values[FLY_KEY_AZIMUTH] > 0.0f ? -1.0f : 1.0f;
    design_fill(design, pins[FLY_FILL], side, surface->clutter);
    design_back(design, pins[FLY_BACK], side, surface);
    design_ambient(design, surface);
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
    if (settings[FLY_SET_LIGHTS] >= 4.0f) {
        lights[count] = lights[count - 1];
        lights[count++].position.x *= -1.0f;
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
