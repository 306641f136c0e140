#include "core/solver/match_target.h"

#include "core/base/least_squares.h"
#include "core/rig/emitters.h"
#include "core/rig/tones.h"
#include "core/solver/face_frame.h"

#define LEAST_OVERLAP 0.85f
#define LEAST_EXPLAINED 0.15f
#define AMBIENT_TO_FILL 0.2f
#define NO_LIGHT 0.002f /* of the key */
#define LEAST_FILL 0.03f
#define FURTHEST_ROUND 100.0f /* degrees from the camera, that the turn of a face may take the key */

/* The key is the sum of the directions to the lamps, weighted by their light at the subject. What comes from the far
 * side of that is the fill. False if no light has a direction: a sky alone suggests no rig. */
static bool read_lamps(const fly_solver_options *options, const fly_space *space, fly_plain_rig *rig)
{
    fly_vec3 sum = {0}, sides[2] = {0};
    bool is_directed = false;
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < options->lamp_count; i++) {
            fly_placed_light lamp = fly_placed_from_world(options->lamps[i], space);
            fly_vec3 direction, light = fly_light_on(&lamp, fly_splat(0.0f), &direction);
            sum = fly_along(sum, direction, pass == 0 ? fly_luminance(light) : 0.0f);
            is_directed |= lamp.type != FLY_LIGHT_AMBIENT && fly_luminance(light) > 0.0f;
            bool is_far = fly_dot(direction, sum) <= 0.0f;
            sides[is_far] = fly_along(sides[is_far], light, (float)pass);
        }
    }
    float near = fly_luminance(sides[0]), far = fly_luminance(sides[1]);
    rig->to_light = fly_unit(sum);
    rig->fill = fly_clampf(far / fly_maxf(near, 1e-30f), LEAST_FILL, 1.0f);
    rig->key_color = near > 0.0f ? fly_scale(sides[0], 1.0f / near) : fly_splat(1.0f);
    rig->fill_color = far > 0.0f ? fly_scale(sides[1], 1.0f / far) : rig->key_color;
    return is_directed;
}

/* The example's brightness at a place in its box, and in `coverage` how much of the subject is there. */
static float example_at(const fly_look *look, float x, float y, float *coverage)
{
    x = fly_clampf(x * FLY_LOOK_SIDE - 0.5f, 0.0f, FLY_LOOK_SIDE - 1.001f);
    y = fly_clampf(y * FLY_LOOK_SIDE - 0.5f, 0.0f, FLY_LOOK_SIDE - 1.001f);
    float sum = 0.0f, weight = 1e-6f;
    for (int k = 0; k < 4; k++) {
        int column = (int)x + k % 2, row = (int)y + k / 2;
        float share =
            (1.0f - fabsf(x - (float)column)) * (1.0f - fabsf(y - (float)row)) * (float)look->coverage[row][column];
        sum += share * (float)look->brightness[row][column];
        weight += share;
    }
    *coverage = weight / UINT8_MAX;
    return sum / weight / UINT8_MAX;
}

/* The outlines must agree, and some light on the model's own normals must explain the example well: a coin has a
 * ball's outline. */
static bool lay_example_over(const fly_look *look, const fly_surface *surface)
{
    fly_least_squares fit = {.count = 5};
    float *brightness = fly_surface_fact(surface, FLY_TERM_EXAMPLE_BRIGHTNESS), shared = 0.0f, own = 0.0f, unknowns[5];
    for (size_t tile = 0; tile < surface->tile_count; tile++) {
        float sum = 0.0f, weight = 1e-6f, coverage;
        for (size_t i = tile; i < surface->tile_count * (size_t)surface->sampling.plane_count;
             i += surface->tile_count) {
            sum += example_at(look, fly_surface_in_box(surface, i, 0), fly_surface_in_box(surface, i, 1), &coverage) *
                   coverage;
            weight += coverage;
        }
        brightness[tile] = sum / weight;
        shared += surface->area_weights[tile] * surface->coverage * weight / (float)surface->sampling.plane_count;
        float paint = sqrtf(fly_surface_fact(surface, FLY_TERM_ALBEDO)[tile]);
        const float terms[] = {1.0f, paint, paint * fly_surface_fact(surface, FLY_TERM_NORMAL_X)[tile],
                               paint * fly_surface_fact(surface, FLY_TERM_NORMAL_Y)[tile],
                               paint * fly_surface_fact(surface, FLY_TERM_NORMAL_Z)[tile]};
        fly_least_squares_add(&fit, terms, brightness[tile], surface->area_weights[tile]);
    }
    for (int i = 0; i < FLY_LOOK_SIDE * FLY_LOOK_SIDE; i++) {
        own += (float)((const uint8_t *)look->coverage)[i] / (UINT8_MAX * FLY_LOOK_SIDE * FLY_LOOK_SIDE);
    }
    float overlap = shared / (own + surface->coverage - shared),
          explained = fly_least_squares_solve(&fit, 1e-5f, unknowns);
    return overlap > LEAST_OVERLAP && fabsf(logf(look->aspect / surface->aspect)) < 0.06f &&
           explained > LEAST_EXPLAINED;
}

static fly_entry free_about(float low, float start, float high)
{
    return fly_free(fly_minf(low, start), start, fly_maxf(high, start));
}

/* On another shape the lights stand as they were read. The fill may be lowered, where this model would show paler
 * shadows, and ambient light raised, where it is a metal and would show none. */
static void copy_example(fly_match_target *match_target, const fly_goal *goal, const fly_surface *surface)
{
    const bool is_paper = match_target->method == FLY_MATCH_PAPER;
    const float fill = match_target->start.fill, rim = is_paper ? 0.0f : match_target->look->rim * match_target->blend;
    const fly_pin key = fly_pin_towards(match_target->start.to_light),
                  behind = fly_pin_towards(rim > 0.0f ? match_target->to_rim : fly_v3(0.5f, 0.1f, -0.86f)),
                  aside = fly_pin_towards(match_target->to_fill);
    const float ambient = is_paper ? 0.02f : AMBIENT_TO_FILL * fill,
                elevation = fly_clampf(key.elevation, -84.0f, 84.0f);
    float metal = 0.0f;
    for (size_t i = 0; i < surface->tile_count; i++) {
        metal += surface->tile_weights[i] * fly_surface_fact(surface, FLY_TERM_METAL)[i];
    }
    const bool is_held = goal->settings[FLY_SET_HOLD_KEY] > 0.0f;
    fly_template_light *lights = match_target->lights.lights;
    fly_template_clear(&match_target->lights);
    lights[FLY_KEY_LIGHT].entries[FLY_AZIMUTH] =
        is_held ? fly_fixed(key.azimuth)
                : fly_free(fly_minf(key.azimuth - 50.0f, -100.0f), key.azimuth, fly_maxf(key.azimuth + 50.0f, 100.0f));
    lights[FLY_KEY_LIGHT].entries[FLY_ELEVATION] =
        is_held ? fly_fixed(elevation)
                : fly_free(fly_maxf(goal->settings[FLY_SET_ELEVATION], -85.0f), elevation, 85.0f);
    lights[FLY_FILL_LIGHT].entries[FLY_AZIMUTH] = fly_fixed(aside.azimuth);
    lights[FLY_FILL_LIGHT].entries[FLY_ELEVATION] = fly_fixed(aside.elevation);
    lights[FLY_FILL_LIGHT].entries[FLY_STRENGTH] = goal->motion == FLY_MOVING ? fly_fixed(fill)
                                                   : is_paper ? free_about(FLY_LEAST_PAPER_FILL, fill, 1.0f)
                                                              : fly_free(0.4f * fill, fill, fill);
    lights[FLY_AMBIENT_LIGHT].entries[FLY_STRENGTH] =
        is_paper || goal->motion == FLY_MOVING
            ? fly_fixed(ambient)
            : fly_free(ambient, ambient, fly_towards_value(2.0f * ambient, 0.4f, metal));
    lights[FLY_BACK_LIGHT].entries[FLY_AZIMUTH] = fly_fixed(behind.azimuth + (behind.azimuth < 0.0f ? 360.0f : 0.0f));
    lights[FLY_BACK_LIGHT].entries[FLY_ELEVATION] = fly_fixed(behind.elevation);
    lights[FLY_BACK_LIGHT].entries[FLY_STRENGTH] = fly_fixed(rim);
    lights[FLY_MIRROR_LIGHT].entries[FLY_STRENGTH] = fly_fixed(0.0f);
}

/* On the example's own shape every light can be found. */
static void free_all(fly_match_target *match_target, const fly_goal *goal)
{
    static const struct {
        int light;
        fly_light_parameter parameter;
        float low, high;
    } ranges[] = {
        {FLY_FILL_LIGHT, FLY_AZIMUTH, -110, 110},    {FLY_FILL_LIGHT, FLY_ELEVATION, -80, 80},
        {FLY_FILL_LIGHT, FLY_STRENGTH, NO_LIGHT, 1}, {FLY_AMBIENT_LIGHT, FLY_STRENGTH, NO_LIGHT, 1},
        {FLY_BACK_LIGHT, FLY_AZIMUTH, 105, 255},     {FLY_BACK_LIGHT, FLY_ELEVATION, -60, 70},
        {FLY_BACK_LIGHT, FLY_STRENGTH, NO_LIGHT, 7}, {FLY_MIRROR_LIGHT, FLY_STRENGTH, NO_LIGHT, 7},
    };
    for (size_t i = 0; i < FLY_COUNT(ranges); i++) {
        fly_entry *entry = &match_target->lights.lights[ranges[i].light].entries[ranges[i].parameter];
        const bool is_out = ranges[i].parameter == FLY_STRENGTH && entry->value == 0.0f;
        *entry = free_about(ranges[i].low, is_out ? 0.3f : entry->value, ranges[i].high);
    }
    fly_entry *key = match_target->lights.lights[FLY_KEY_LIGHT].entries;
    key[FLY_STRENGTH] = fly_free(0.37f, 1.0f, 2.7f);
    if (goal->settings[FLY_SET_SOFTNESS] == fly_look_softness(match_target->look)) {
        key[FLY_SIZE] = fly_free(2.0f, goal->settings[FLY_SET_SOFTNESS], 35.0f);
    }
}

/* A light stands to the model's face as it did to the example's, unless that would leave the picture dark. */
static fly_vec3 onto_face(const fly_look *look, const fly_face *face, const fly_space *space, fly_vec3 direction)
{
    if (!face || fly_length(direction) == 0.0f) {
        return direction;
    }
    const fly_space axes = fly_face_axes(look->face_forward, look->face_up);
    const fly_pin moved = fly_pin_towards(fly_direction_from_face(face, space, fly_space_turn_in(&axes, direction)));
    const float most = fly_maxf(fabsf(fly_pin_towards(direction).azimuth), FURTHEST_ROUND);
    return fly_direction(fly_radians(fly_clampf(moved.azimuth, -most, most)), fly_radians(moved.elevation));
}

/* Between the scene's light and the example's. */
static void blend_with_scene(fly_match_target *match_target, const fly_goal *goal, fly_vec3 to_light, bool has_lamps,
                             fly_tone tone)
{
    const fly_look *look = match_target->look;
    const fly_vec3 key_color = fly_example_color(goal, look->key_color, look->cast),
                   fill_color = fly_example_color(goal, look->fill_color, look->cast);
    const float blend = match_target->blend, power = fly_tone_power(tone), linear = powf(look->shade, power);
    fly_vec3 from = has_lamps ? match_target->scene.to_light : to_light,
             axis = fly_unit_or(fly_cross(from, to_light), fly_v3(0.0f, 1.0f, 0.0f));
    float fill = fly_clampf(linear / (FLY_FILL_CAUGHT * (1.0f - linear)), LEAST_FILL, 1.0f);
    match_target->start = (fly_plain_rig){
        .to_light = fly_turned(from, axis, blend * acosf(fly_clampf(fly_dot(from, to_light), -1.0f, 1.0f))),
        .fill = powf(fill, blend) * powf(match_target->scene.fill, 1.0f - blend),
        .key_color = fly_mix(match_target->scene.key_color, fly_tone_tint(tone, key_color), blend),
        .fill_color = fly_mix(match_target->scene.fill_color, fly_tone_tint(tone, fill_color), blend),
    };
    match_target->rim_color = fly_largest(look->rim_color) > 0.0f
                                  ? fly_tone_tint(tone, fly_example_color(goal, look->rim_color, look->cast))
                                  : match_target->start.key_color;
    match_target->shade = powf(1.0f / (1.0f + 1.0f / (FLY_FILL_CAUGHT * match_target->start.fill)), 1.0f / power);
}

void fly_match_target_create(fly_match_target *match_target, const fly_goal *goal, const fly_solver_options *options,
                             const fly_surface *surface)
{
    const float blend = goal->settings[FLY_SET_EXAMPLE_BLEND];
    const bool has_lamps = read_lamps(options, &surface->space, &match_target->scene);
    match_target->look = goal->look;
    match_target->method = goal->method;
    match_target->blend = !has_lamps ? 1.0f : isnan(blend) ? 0.5f : blend;
    if (goal->method == FLY_MATCH_PAPER) {
        match_target->start = (fly_plain_rig){match_target->scene.to_light, has_lamps ? match_target->scene.fill : 0.2f,
                                              fly_splat(1.0f), fly_splat(1.0f)};
        match_target->rim_color = fly_splat(1.0f);
    } else {
        const fly_look *look = goal->look;
        match_target->is_same_shape = lay_example_over(look, surface) && match_target->blend == 1.0f;
        const fly_face *face =
            fly_follows_face(goal, options) && fly_length(look->face_forward) > 0.0f && !match_target->is_same_shape
                ? &options->face
                : NULL;
        match_target->to_fill = onto_face(look, face, &surface->space, look->to_fill);
        match_target->to_rim = onto_face(look, face, &surface->space, look->to_rim);
        blend_with_scene(match_target, goal, onto_face(look, face, &surface->space, look->to_light), has_lamps,
                         options->tone);
    }
    copy_example(match_target, goal, surface);
    match_target->is_fitted = match_target->is_same_shape && goal->motion == FLY_STILL;
    if (match_target->is_fitted) {
        free_all(match_target, goal);
    }
}
