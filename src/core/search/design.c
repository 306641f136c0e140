#include "core/search/design.h"

#include "core/surface/space.h"

#define START_CONE 25.0f
#define RIM_TO_KEY 2.5f
#define LEAST_DISTANCE 1.25f

void fly_design_free(fly_design *design, int variable, float low, float high, float step)
{
    fly_bounds *bounds = &design->bounds;
    design->free_variables[bounds->count] = variable;
    bounds->axes[bounds->count++] = (fly_axis){design->start.values[variable], low, high, step};
}

void fly_design_free_angle(fly_design *design, int variable, float low, float high, float step)
{
    fly_design_free(design, variable, fly_radians(low), fly_radians(high), fly_radians(step));
}

void fly_design_aim(fly_design *design, int azimuth_variable, fly_pin pin, float azimuth, float elevation)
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

/* Shadows' edges can read as edges of the shape, which a formula cannot see. The risk grows as forms shadow each other,
 * until they are too small to show an edge. An automatic fill answers it, with a softer key nearer the camera. */
static float edginess_of(const fly_surface *surface)
{
    const float most = surface->kind == FLY_SUBJECT_WHOLE ? 0.62f : 0.37f; /* a pocket needs its depth */
    return fly_minf(0.06f + 3.0f * surface->clutter, fly_clampf(0.9f - 1.3f * surface->clutter, 0.25f, most));
}

/* Only for a goal that keeps its key off the axis at all. */
static float most_off_axis(const fly_design *design, const fly_surface *surface)
{
    const float least = fly_maxf(design->settings[FLY_SET_OFF_AXIS], design->settings[FLY_SET_ELEVATION]);
    const bool is_whole = surface->kind == FLY_SUBJECT_WHOLE && surface->camera.spot.radius == 0.0f;
    return is_whole && is_searched(design, FLY_SET_KEY_TO_FILL) && design->settings[FLY_SET_OFF_AXIS] > 0.0f
               ? fly_radians(fly_maxf(59.0f - 60.0f * edginess_of(surface), 1.1f * least))
               : INFINITY;
}

/* The paper's start: between camera and subject, 30 degrees aside, raised by half the circle's radius. */
static void design_key(fly_design *design, fly_pin pin)
{
    const float *settings = design->settings;
    float *start = design->start.values, cone = fly_radians(START_CONE);
    float nearest = logf(settings[FLY_SET_NEAREST]), farthest = logf(settings[FLY_SET_FARTHEST]);
    bool moves = design->motion == FLY_MOVING;
    float azimuth = settings[FLY_SET_START_AZIMUTH], raised = moves ? fly_degrees(atanf(0.5f * tanf(cone))) : 30.0f;
    fly_design_aim(design, FLY_KEY_AZIMUTH, pin, azimuth,
                   isnan(settings[FLY_SET_START_ELEVATION]) ? raised : settings[FLY_SET_START_ELEVATION]);
    const float off_axis = hypotf(start[FLY_KEY_AZIMUTH], start[FLY_KEY_ELEVATION]);
    for (int i = 0; !pin.pinned && off_axis > design->most_off_axis && i < 2; i++) {
        start[FLY_KEY_AZIMUTH + i] *= design->most_off_axis / off_axis;
    }
    start[FLY_CONE] = moves ? cone : 0.0f;
    bool starts_in_range =
        logf(FLY_START_DISTANCE) >= nearest && logf(FLY_START_DISTANCE) <= farthest && !design->is_directional;
    start[FLY_LOG_DISTANCE] =
        starts_in_range ? logf(FLY_START_DISTANCE) : fly_clampf(logf(settings[FLY_SET_DISTANCE]), nearest, farthest);
    if (!pin.pinned) {
        fly_design_free_angle(design, FLY_KEY_AZIMUTH, fly_minf(azimuth - 50.0f, -100.0f),
                              fly_maxf(azimuth + 50.0f, 100.0f), 16.0f);
        fly_design_free_angle(design, FLY_KEY_ELEVATION, fly_maxf(settings[FLY_SET_ELEVATION], -85.0f), 85.0f, 10.0f);
    }
    if (design->is_directional) {
        fly_design_free(design, FLY_LOG_EXPOSURE, -1.0f, 1.0f, 0.15f);
    } else {
        fly_design_free(design, FLY_LOG_DISTANCE, nearest, farthest, 0.12f);
    }
    if (moves) {
        fly_design_free_angle(design, FLY_CONE, fly_maxf(0.45f * settings[FLY_SET_SWEEP], 2.0f), 80.0f, 8.0f);
        fly_design_free_angle(design, FLY_TILT_X, -50.0f, 50.0f, 9.0f);
        fly_design_free_angle(design, FLY_TILT_Y, -50.0f, 50.0f, 9.0f);
    }
}

/* A fill that is not tied starts at the camera. From there it reaches every visible cavity, and adds next to nothing at
 * the outline, where the key's own falloff shows the shape. `side` is -1 if the key starts on the right. */
static void design_fill(fly_design *design, fly_pin pin, float side, float edginess)
{
    bool is_lit = design->settings[FLY_SET_LIGHTS] >= 2.0f;
    fly_design_aim(design, FLY_FILL_AZIMUTH, pin, 0.0f, 0.0f);
    design->start.values[FLY_LOG_FILL] = -logf(setting_or_standard(design, FLY_SET_KEY_TO_FILL));
    design->fill_is_tied = is_lit && !pin.pinned && !isnan(design->settings[FLY_SET_FILL_ANGLE]);
    design->free_strength[FLY_FILL] = is_lit && is_searched(design, FLY_SET_KEY_TO_FILL);
    if (is_lit && !pin.pinned && is_searched(design, FLY_SET_FILL_ANGLE)) {
        fly_design_free_angle(design, FLY_FILL_AZIMUTH, -45.0f, 45.0f, 10.0f);
        fly_design_free_angle(design, FLY_FILL_ELEVATION, -45.0f, 20.0f, 8.0f);
    }
    const float least = logf((design->motion == FLY_MOVING ? 0.7f : 1.0f) * edginess);
    if (isnan(design->settings[FLY_SET_KEY_TO_FILL])) {
        design->start.values[FLY_LOG_FILL] = fly_maxf(design->start.values[FLY_LOG_FILL], least);
        design->start.values[FLY_SOFTENING] = 50.0f * fly_maxf(edginess - 0.4f, 0.0f);
    }
    if (design->free_strength[FLY_FILL]) {
        design->least_fill = edginess;
        fly_design_free(design, FLY_LOG_FILL, least, logf(0.85f), 0.35f);
    }
    design->settings[FLY_SET_FILL_ANGLE] *= side;
}

/* A reflector stands low, on the side away from the key. What it catches decides its strength. */
static void design_reflector(fly_design *design, fly_pin pin, float side)
{
    design->has_reflector = true;
    fly_design_aim(design, FLY_FILL_AZIMUTH, pin, 45.0f * side, -10.0f);
    design->start.values[FLY_LOG_FILL] = logf(0.2f);
    if (design->motion == FLY_STILL && !pin.pinned) {
        fly_design_free_angle(design, FLY_FILL_AZIMUTH, -100.0f, 100.0f, 14.0f);
        fly_design_free_angle(design, FLY_FILL_ELEVATION, -50.0f, 40.0f, 10.0f);
    }
}

/* An automatic back light is a rim: it just grazes the outline, which in perspective faces a little towards the camera.
 * So little of it is seen that it must be stronger than the key. A plain subject has few outlines, and under a
 * moving key bears more. Glass would mirror it, unseen by the search. */
static void design_back(fly_design *design, fly_pin pin, float side, const fly_surface *surface)
{
    bool is_rim = isnan(design->settings[FLY_SET_KEY_TO_BACK]) && surface->kind == FLY_SUBJECT_WHOLE && !pin.pinned &&
                  !surface->has_glass;
    float outline = surface->view.orthographic ? 0.0f : fly_degrees(asinf(1.0f / fly_maxf(surface->view.eye.z, 2.0f)));
    fly_design_aim(design, FLY_BACK_AZIMUTH, pin, 180.0f - (is_rim ? outline + 14.0f : 40.0f) * side,
                   is_rim ? 5.0f : 30.0f);
    float plainness = design->motion == FLY_MOVING ? fly_clampf((0.11f - surface->clutter) / 0.04f, 0.0f, 1.0f) : 0.0f;
    design->start.values[FLY_LOG_BACK] =
        is_rim ? logf(RIM_TO_KEY * (1.0f + 0.5f * plainness)) : -logf(setting_or_standard(design, FLY_SET_KEY_TO_BACK));
    design->free_strength[FLY_BACK] =
        design->settings[FLY_SET_LIGHTS] >= 3.0f && is_searched(design, FLY_SET_KEY_TO_BACK);
    if (design->free_strength[FLY_BACK]) {
        const float brightest_rim = fly_clampf(10.5f - 19.0f * edginess_of(surface), 0.25f, 6.0f);
        const float most = is_rim ? brightest_rim : surface->has_glass ? 0.35f : 0.7f;
        design->start.values[FLY_LOG_BACK] = fly_minf(design->start.values[FLY_LOG_BACK], logf(most));
        fly_design_free(design, FLY_LOG_BACK, logf(0.05f), logf(most), 0.45f);
    }
    if (design->free_strength[FLY_BACK] && !pin.pinned) {
        fly_design_free_angle(design, FLY_BACK_AZIMUTH, 105.0f, 255.0f, 7.0f);
        fly_design_free_angle(design, FLY_BACK_ELEVATION, -20.0f, 60.0f, 10.0f);
    }
}

/* Metal has no diffuse colour: away from its highlights it shows only the environment. In a room, ambient light stands
 * for what the walls throw back. Among many small forms, deep shadows would read as edges that are not there, which the
 * formula cannot see, so that share is not the search's to lower. */
static void design_ambient(fly_design *design, const fly_surface *surface)
{
    float usual = 0.04f + 0.4f * surface->mirroring + (design->is_indoors ? 0.16f : 0.0f);
    float for_edges = fly_maxf(edginess_of(surface) - (design->motion == FLY_MOVING ? 0.52f : 0.46f), 0.0f);
    float calming = fly_maxf(0.4f * (surface->clutter - 0.12f), for_edges);
    float automatic = usual + calming;
    design->start.values[FLY_LOG_AMBIENT] =
        logf(isnan(design->settings[FLY_SET_AMBIENT]) ? automatic : design->settings[FLY_SET_AMBIENT]);
    design->free_strength[FLY_AMBIENT] = is_searched(design, FLY_SET_AMBIENT);
    if (design->free_strength[FLY_AMBIENT]) {
        fly_design_free(design, FLY_LOG_AMBIENT, logf(0.6f * usual - 0.012f + calming),
                        logf((design->is_indoors ? 1.5f : 4.5f) * usual + calming), 0.3f);
    }
}

static void design_colors(fly_design *design)
{
    const bool is_free = isnan(design->settings[FLY_SET_KEY_WARMTH]),
               changes = design->motion == FLY_MOVING && !(design->lacks & FLY_LACKS_CHANGING_COLOR);
    design->start.values[FLY_WARMTH] = is_free ? 0.0f : design->settings[FLY_SET_KEY_WARMTH];
    for (int i = 0; is_free && i < (changes ? 3 : 1); i++) {
        fly_design_free(design, FLY_WARMTH + i, -1.0f, 1.0f, 0.2f);
    }
}

/* Under a mask few directions reach the subject, so it pays to stay in them. */
static void design_dwell(fly_design *design, const fly_surface *surface)
{
    if (isnan(design->settings[FLY_SET_SPEED_RANGE])) {
        bool is_masked = surface->kind == FLY_SUBJECT_PART || surface->camera.spot.radius > 0.0f;
        design->settings[FLY_SET_SPEED_RANGE] = is_masked ? FLY_WIDEST_SPEED_RANGE : 1.0f;
    }
    for (int i = 0; design->settings[FLY_SET_SPEED_RANGE] > 1.0f && i < 4; i++) {
        fly_design_free(design, FLY_DWELL + i, -2.5f, 2.5f, 0.6f);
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
    design->wave_count = fly_mini(fly_mini(count - 3, FLY_MAX_WAVES), (FLY_MAX_DIMENSIONS - design->bounds.count) / 2);
    for (int wave = 0; wave < design->wave_count; wave++) {
        int turns = 2 + wave / 2;
        for (int k = 0; k < count; k++) {
            design->waves[wave][k] = design->around[k * turns % count][wave % 2];
        }
        float step = 0.08f / (float)(turns * turns - 1);
        fly_design_free(design, FLY_FIRST_WAVE + 2 * wave, -0.6f, 0.6f, step);
        fly_design_free(design, FLY_FIRST_WAVE + 2 * wave + 1, -0.8f, 0.8f, 2.0f * step);
    }
}

/* Brings the key's range of distances within the walls. */
static void confine(fly_design *design, fly_subject_kind kind, float clearance)
{
    float *settings = design->settings, shrinking = clearance / settings[FLY_SET_FARTHEST];
    design->is_indoors = kind == FLY_SUBJECT_ROOM || clearance < INFINITY;
    design->reach = kind == FLY_SUBJECT_ROOM ? 0.6f * FLY_ROOM_RADII : kind == FLY_SUBJECT_PART ? 2.0f : 0.0f;
    for (int i = FLY_SET_DISTANCE; i <= FLY_SET_FARTHEST; i++) {
        if (kind == FLY_SUBJECT_ROOM) {
            settings[i] = fly_minf(settings[i], (i == FLY_SET_FARTHEST ? 1.0f : 0.8f) * FLY_ROOM_RADII);
        } else if (shrinking < 1.0f) {
            settings[i] = fly_maxf(settings[i] * shrinking, LEAST_DISTANCE * (i == FLY_SET_DISTANCE ? 1.1f : 1.0f));
        }
    }
}

static void cap_lights(fly_design *design, const fly_solver_options *options)
{
    float *settings = design->settings;
    int most = options->most_lights < 0 ? FLY_DESIGN_LIGHTS : options->most_lights;
    settings[FLY_SET_LIGHTS] = fly_minf(settings[FLY_SET_LIGHTS], (float)(most >= 3 ? most - 1 : most));
    settings[FLY_SET_AMBIENT] = most >= 3 ? settings[FLY_SET_AMBIENT] : 0.0f;
    design->most_shadows = options->most_shadows < 0 ? FLY_DESIGN_LIGHTS : options->most_shadows;
    if (settings[FLY_SET_CAST_SHADOWS] == 0.0f) {
        design->most_shadows = 0;
        design->reach = FLY_NO_REACH;
    }
}

static void heed_host(fly_design *design, const fly_host *host)
{
    float *settings = design->settings;
    const unsigned lacks = design->lacks =
        (host ? host->lacks : 0) & ~(design->is_indoors ? FLY_LACKS_NEAR_LIGHTS : 0u);
    for (int role = 0; lacks & FLY_LACKS_AREAS && role < FLY_AMBIENT; role++) {
        settings[FLY_SET_KEY_SHAPE + role] = 0.0f;
    }
    design->reach = lacks & FLY_LACKS_OCCLUSION ? FLY_NO_REACH : design->reach;
    /* The headlight alone has a strength of its own, so it makes the best fill. */
    if (lacks & FLY_LACKS_STRENGTHS && isnan(settings[FLY_SET_FILL_ANGLE]) && isnan(settings[FLY_SET_FILL_AZIMUTH])) {
        settings[FLY_SET_FILL_AZIMUTH] = settings[FLY_SET_FILL_ELEVATION] = 0.0f;
    }
}

/* The caller's pins come before the goal's. */
static void gather_pins(fly_design *design, const fly_solver_options *options, fly_pin pins[FLY_AMBIENT])
{
    const float *settings = design->settings, raised = settings[FLY_SET_START_ELEVATION];
    const fly_pin own[FLY_AMBIENT] = {
        {settings[FLY_SET_HOLD_KEY] > 0.0f, settings[FLY_SET_START_AZIMUTH], isnan(raised) ? 30.0f : raised},
        {!isnan(settings[FLY_SET_FILL_AZIMUTH]), settings[FLY_SET_FILL_AZIMUTH], settings[FLY_SET_FILL_ELEVATION]},
        {!isnan(settings[FLY_SET_BACK_AZIMUTH]), settings[FLY_SET_BACK_AZIMUTH], settings[FLY_SET_BACK_ELEVATION]},
    };
    for (int role = 0; role < FLY_AMBIENT; role++) {
        pins[role] = options->pins[role].pinned ? options->pins[role] : own[role];
    }
    design->key_is_pinned = pins[FLY_KEY].pinned;
}

static void design_others(fly_design *design, const fly_pin pins[FLY_AMBIENT], const fly_surface *surface)
{
    float side = design->start.values[FLY_KEY_AZIMUTH] > 0.0f ? -1.0f : 1.0f;
    if (design->settings[FLY_SET_LIGHTS] >= 2.0f && design->settings[FLY_SET_FILL_SHAPE] == 1 + FLY_REFLECTOR) {
        design_reflector(design, pins[FLY_FILL], side);
    } else {
        design_fill(design, pins[FLY_FILL], side, edginess_of(surface));
    }
    design_back(design, pins[FLY_BACK], side, surface);
    design_ambient(design, surface);
}

void fly_design_create(fly_design *design, const fly_goal *goal, const fly_solver_options *options,
                       const fly_surface *surface, float clearance, const fly_brief *brief)
{
    *design =
        (fly_design){.motion = goal->motion, .key_intensity = 1.0f, .mood = 1.0f, .tints = {{1, 1, 1}, {1, 1, 1}}};
    for (int i = 0; i < FLY_SETTING_COUNT; i++) {
        design->settings[i] = goal->settings[i];
    }
    design->is_directional = goal->motion == FLY_STILL && goal->settings[FLY_SET_DIRECTIONAL] > 0.0f;
    confine(design, surface->kind, clearance);
    cap_lights(design, options);
    heed_host(design, options->host);
    /* Only from the camera's own place can a fill reach the whole of a deep pocket. */
    bool is_close_up = surface->kind == FLY_SUBJECT_PART && !surface->view.orthographic;
    design->fill_distance = is_close_up ? fly_clampf(surface->view.eye.z, LEAST_DISTANCE, clearance) : 0.0f;
    if (brief) {
        fly_pin start = fly_pin_towards(brief->start.to_light);
        design->settings[FLY_SET_START_AZIMUTH] = start.azimuth;
        design->settings[FLY_SET_START_ELEVATION] = fly_clampf(start.elevation, -84.0f, 84.0f);
    }
    fly_pin pins[FLY_AMBIENT];
    gather_pins(design, options, pins);
    design->most_off_axis = brief ? INFINITY : most_off_axis(design, surface);
    design_key(design, pins[FLY_KEY]);
    if (brief) {
        fly_design_follow_brief(design, brief, pins, surface);
    } else {
        design_others(design, pins, surface);
    }
    int broad_count = design->bounds.count;
    design_colors(design);
    if (goal->motion == FLY_MOVING) {
        design_dwell(design, surface);
        design_waves(design);
    }
    design->bounds.broad_count = broad_count;
}

fly_choice fly_design_choose(const fly_design *design, const float *point)
{
    fly_choice choice = design->start;
    for (int i = 0; i < design->bounds.count; i++) {
        choice.values[design->free_variables[i]] = point[i];
    }
    return choice;
}

fly_choice fly_design_choice_for(const fly_design *design, fly_vec3 to_light, float fill)
{
    fly_choice choice = design->start;
    fly_pin key = fly_pin_towards(to_light);
    choice.values[FLY_KEY_AZIMUTH] = fly_radians(key.azimuth);
    choice.values[FLY_KEY_ELEVATION] = fly_radians(key.elevation);
    choice.values[FLY_LOG_FILL] = logf(fill);
    return choice;
}

void fly_design_locate(const fly_design *design, const fly_choice *choice, float *point)
{
    for (int i = 0; i < design->bounds.count; i++) {
        const fly_axis *axis = &design->bounds.axes[i];
        point[i] = fly_clampf(choice->values[design->free_variables[i]], axis->low, axis->high);
    }
}
