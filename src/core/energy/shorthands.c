#include "core/energy/shorthands.h"

#include "core/base/vec.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): these are initialisers */
#define FIXED(number)                                                                                                  \
    {                                                                                                                  \
        FLY_FIXED, .value = (number)                                                                                   \
    }
#define FREE(least, start, most)                                                                                       \
    {                                                                                                                  \
        FLY_FREE, (start), .low = (least), .high = (most)                                                              \
    }
#define TIED(light, factor)                                                                                            \
    {                                                                                                                  \
        FLY_TIED, .source = (light), .gain = (factor)                                                                  \
    }
/* NOLINTEND(bugprone-macro-parentheses) */
#define FAR FIXED(INFINITY)
#define NONE FIXED(0)
#define PLAIN NONE, NONE, NONE, NONE, NONE, NONE /* from roll to below */

/* What `auto` stands for, with the key on the left. A fill that starts at the camera reaches every visible cavity, and
 * adds next to nothing at the outline, where the key's own falloff shows the shape. The last row is for added lights.
 */
static const fly_entry usual[FLY_STANDARD_LIGHTS + 1][FLY_LIGHT_PARAMETER_COUNT] = {
    /* azimuth, elevation, distance, strength, size, warmth, (those of a studio), shape, shadows, role */
    {NONE, NONE, FAR, FIXED(1), NONE, FREE(-1, 0, 1), PLAIN, NONE, FIXED(1), FIXED(FLY_KEY), NONE},
    {FREE(-45, 0, 45), FREE(-45, 0, 20), FAR, FREE(0.06f, 0.25f, 0.85f), FIXED(12), NONE, PLAIN, NONE, FIXED(1),
     FIXED(FLY_FILL), NONE},
    {FREE(105, 140, 255), FREE(-30, 20, 60), FAR, FREE(0, 0.3f, 3), FIXED(8), TIED(FLY_FILL_LIGHT, 1), PLAIN, NONE,
     FIXED(1), FIXED(FLY_BACK), NONE},
    {TIED(FLY_BACK_LIGHT, -1), TIED(FLY_BACK_LIGHT, 1), TIED(FLY_BACK_LIGHT, 1), TIED(FLY_BACK_LIGHT, 1),
     TIED(FLY_BACK_LIGHT, 1), TIED(FLY_BACK_LIGHT, 1), PLAIN, NONE, FIXED(1), FIXED(FLY_BACK), NONE},
    {NONE, NONE, FAR, NONE, NONE, TIED(FLY_BACK_LIGHT, 1), PLAIN, NONE, FIXED(1), FIXED(FLY_EXTRA), NONE},
    {NONE, NONE, FAR, FREE(0.02f, 0.1f, 1), NONE, TIED(FLY_FILL_LIGHT, 1), PLAIN, NONE, NONE, FIXED(FLY_AMBIENT), NONE},
    {NONE, NONE, FAR, FIXED(0.25f), FIXED(12), NONE, PLAIN, NONE, FIXED(1), FIXED(FLY_EXTRA), NONE},
};

#define OF(parameter) (1u << (parameter))
#define PLACE (OF(FLY_AZIMUTH) | OF(FLY_ELEVATION))

static const struct {
    fly_setting setting;
    int light;
    unsigned parameters;
} stands_for[] = {
    {FLY_SET_START_AZIMUTH, FLY_KEY_LIGHT, OF(FLY_AZIMUTH)},
    {FLY_SET_START_ELEVATION, FLY_KEY_LIGHT, OF(FLY_ELEVATION)},
    {FLY_SET_ELEVATION, FLY_KEY_LIGHT, OF(FLY_ELEVATION)},
    {FLY_SET_HOLD_KEY, FLY_KEY_LIGHT, PLACE},
    {FLY_SET_DIRECTIONAL, FLY_KEY_LIGHT, OF(FLY_DISTANCE) | OF(FLY_STRENGTH)},
    {FLY_SET_NEAREST, FLY_KEY_LIGHT, OF(FLY_DISTANCE)},
    {FLY_SET_FARTHEST, FLY_KEY_LIGHT, OF(FLY_DISTANCE)},
    {FLY_SET_SOFTNESS, FLY_KEY_LIGHT, OF(FLY_SIZE)},
    {FLY_SET_KEY_WARMTH, FLY_KEY_LIGHT, OF(FLY_WARMTH)},
    {FLY_SET_KEY_SHAPE, FLY_KEY_LIGHT, OF(FLY_SHAPE) | OF(FLY_SIZE)},
    {FLY_SET_KEY_TO_FILL, FLY_FILL_LIGHT, OF(FLY_STRENGTH)},
    {FLY_SET_FILL_ANGLE, FLY_FILL_LIGHT, PLACE | OF(FLY_DISTANCE)},
    {FLY_SET_FILL_AZIMUTH, FLY_FILL_LIGHT, PLACE},
    {FLY_SET_FILL_WARMTH, FLY_FILL_LIGHT, OF(FLY_WARMTH)},
    {FLY_SET_FILL_SHAPE, FLY_FILL_LIGHT, OF(FLY_SHAPE) | OF(FLY_SIZE) | PLACE | OF(FLY_STRENGTH)},
    {FLY_SET_KEY_TO_BACK, FLY_BACK_LIGHT, OF(FLY_STRENGTH)},
    {FLY_SET_KEY_TO_BACK, FLY_MIRROR_LIGHT, OF(FLY_STRENGTH)},
    {FLY_SET_BACK_AZIMUTH, FLY_BACK_LIGHT, PLACE},
    {FLY_SET_BACK_AZIMUTH, FLY_MIRROR_LIGHT, PLACE},
    {FLY_SET_BACK_WARMTH, FLY_BACK_LIGHT, OF(FLY_WARMTH)},
    {FLY_SET_BACK_SHAPE, FLY_BACK_LIGHT, OF(FLY_SHAPE) | OF(FLY_SIZE)},
    {FLY_SET_KEY_TO_HEAD, FLY_HEAD_LIGHT, OF(FLY_STRENGTH)},
    {FLY_SET_AMBIENT, FLY_AMBIENT_LIGHT, OF(FLY_STRENGTH)},
};

void fly_template_yield(fly_template *lights, fly_setting setting)
{
    for (size_t i = 0; i < FLY_COUNT(stands_for); i++) {
        for (int k = 0; stands_for[i].setting == setting && k < FLY_LIGHT_PARAMETER_COUNT; k++) {
            fly_entry *entry = &lights->lights[stands_for[i].light].entries[k];
            entry->kind = stands_for[i].parameters & OF(k) ? FLY_UNSET : entry->kind;
        }
    }
    for (int i = 0; setting == FLY_SET_LIGHTS && i < lights->count; i++) {
        lights->lights[i].is_lit &= i >= FLY_AMBIENT_LIGHT && !fly_is_for_mirrors(&lights->lights[i]);
    }
}

static void fix_unless_auto(fly_entry *entry, float value)
{
    *entry = isnan(value) ? *entry : fly_fixed(value);
}

/* A light that was placed or shaped on purpose does not go out. */
static void keep_lit(fly_entry *strength)
{
    if (strength->kind == FLY_FREE && strength->low == 0.0f) {
        strength->low = 0.1f * strength->high;
        strength->value = fly_maxf(strength->value, strength->low);
    } else if (strength->kind == FLY_FIXED && strength->value == 0.0f) {
        strength->value = usual[FLY_STANDARD_LIGHTS][FLY_STRENGTH].value;
    }
}

static void pin(fly_entry *light, float azimuth, float elevation)
{
    light[FLY_AZIMUTH] = fly_fixed(azimuth);
    light[FLY_ELEVATION] = fly_fixed(elevation);
}

/* The paper's start: between camera and subject, 30 degrees aside, raised by half the circle's radius. */
static void expand_key(fly_entry *key, const float *settings, fly_motion motion)
{
    const float azimuth = settings[FLY_SET_START_AZIMUTH], given = settings[FLY_SET_START_ELEVATION];
    const float nearest = settings[FLY_SET_NEAREST], farthest = settings[FLY_SET_FARTHEST];
    const bool is_held = settings[FLY_SET_HOLD_KEY] > 0.0f;
    const float elevation = !isnan(given) ? given
                            : motion == FLY_STILL || is_held
                                ? 30.0f
                                : fly_degrees(atanf(0.5f * tanf(fly_radians(settings[FLY_SET_START_CONE]))));
    key[FLY_AZIMUTH] = fly_free(fly_minf(azimuth - 50.0f, -100.0f), azimuth, fly_maxf(azimuth + 50.0f, 100.0f));
    key[FLY_ELEVATION] = fly_free(fly_maxf(settings[FLY_SET_ELEVATION], -85.0f), elevation, 85.0f);
    if (is_held) {
        pin(key, azimuth, elevation);
    }
    if (motion == FLY_STILL && settings[FLY_SET_DIRECTIONAL] > 0.0f) {
        key[FLY_STRENGTH] = fly_free(expf(-1.0f), 1.0f, expf(1.0f));
    } else {
        const bool holds_start = FLY_START_DISTANCE >= nearest && FLY_START_DISTANCE <= farthest;
        key[FLY_DISTANCE] = fly_free(
            nearest, holds_start ? FLY_START_DISTANCE : fly_clampf(settings[FLY_SET_DISTANCE], nearest, farthest),
            farthest);
    }
    fix_unless_auto(&key[FLY_WARMTH], settings[FLY_SET_KEY_WARMTH]);
}

/* `side` is -1 if the key starts on the right. */
static void expand_fill(fly_entry *fill, const float *settings, float side)
{
    fix_unless_auto(&fill[FLY_STRENGTH], 1.0f / settings[FLY_SET_KEY_TO_FILL]);
    fill[FLY_WARMTH] = fly_fixed(settings[FLY_SET_FILL_WARMTH]);
    if (settings[FLY_SET_FILL_SHAPE] == 1 + FLY_REFLECTOR) { /* low, and away from the key */
        fill[FLY_AZIMUTH] = fly_free(-100.0f, 45.0f * side, 100.0f);
        fill[FLY_ELEVATION] = fly_free(-50.0f, -10.0f, 40.0f);
    } else if (!isnan(settings[FLY_SET_FILL_ANGLE])) { /* a second moving shadow would confuse, so it is broad */
        fill[FLY_AZIMUTH] = fly_tied(FLY_KEY_LIGHT, 1.0f, side * settings[FLY_SET_FILL_ANGLE]);
        fill[FLY_ELEVATION] = fill[FLY_DISTANCE] = fly_tied(FLY_KEY_LIGHT, 1.0f, 0.0f);
        fill[FLY_SIZE] = fly_fixed(25.0f);
        fill[FLY_SHADOWS] = fly_fixed(0.0f);
    }
}

static void expand_back(fly_entry *back, const float *settings, float side)
{
    if (!isnan(settings[FLY_SET_KEY_TO_BACK])) {
        pin(back, 180.0f - 40.0f * side, 30.0f);
        back[FLY_STRENGTH] = fly_fixed(1.0f / settings[FLY_SET_KEY_TO_BACK]);
    }
    fix_unless_auto(&back[FLY_WARMTH], settings[FLY_SET_BACK_WARMTH]);
}

static void expand_shapes(fly_template *whole, const float *settings)
{
    for (int i = FLY_KEY_LIGHT; i <= FLY_MIRROR_LIGHT; i++) {
        fly_entry *light = whole->lights[i].entries;
        light[FLY_SHAPE] = fly_fixed(settings[FLY_SET_KEY_SHAPE + fly_mini(i, FLY_BACK_LIGHT)]);
        if (light[FLY_SHAPE].value > 0.0f) {
            light[FLY_SIZE] = fly_fixed(settings[FLY_SET_AREA_SIZE]);
            keep_lit(&light[FLY_STRENGTH]);
        }
    }
}

static void start_with_usual(fly_template *whole, const fly_goal *goal, const float *settings, float side)
{
    whole->count = goal->own_template.count;
    for (int i = 0; i < whole->count; i++) {
        fly_template_light *light = &whole->lights[i];
        *light = goal->own_template.lights[i];
        light->is_lit = i == FLY_AMBIENT_LIGHT || (float)i < settings[FLY_SET_LIGHTS];
        for (int k = 0; k < FLY_LIGHT_PARAMETER_COUNT; k++) {
            light->entries[k] = usual[fly_mini(i, FLY_STANDARD_LIGHTS)][k];
        }
    }
    fly_entry *behind = &whole->lights[FLY_BACK_LIGHT].entries[FLY_AZIMUTH];
    behind->value = 180.0f + side * (behind->value - 180.0f);
    whole->lights[FLY_KEY_LIGHT].entries[FLY_SIZE] = fly_fixed(settings[FLY_SET_SOFTNESS]);
    whole->lights[FLY_HEAD_LIGHT].entries[FLY_STRENGTH] = fly_fixed(1.0f / settings[FLY_SET_KEY_TO_HEAD]);
    expand_key(whole->lights[FLY_KEY_LIGHT].entries, settings, goal->motion);
}

/* Round a moving key, `auto` searches the other lights' strengths but leaves their places. */
static void hold_places(fly_template *whole)
{
    for (int i = FLY_FILL_LIGHT; i < FLY_STANDARD_LIGHTS; i++) {
        for (fly_entry *entry = whole->lights[i].entries; entry <= &whole->lights[i].entries[FLY_ELEVATION]; entry++) {
            entry->kind = entry->kind == FLY_FREE ? FLY_FIXED : entry->kind;
        }
    }
}

static void apply_pins(fly_template *whole, const fly_pin pins[FLY_AMBIENT])
{
    for (int i = 0; i < FLY_AMBIENT; i++) {
        if (pins[i].pinned) {
            pin(whole->lights[i].entries, pins[i].azimuth, pins[i].elevation);
            keep_lit(&whole->lights[i].entries[FLY_STRENGTH]);
        }
    }
}

void fly_template_expand(fly_template *whole, const fly_goal *goal, const float settings[FLY_SETTING_COUNT],
                         const fly_template *example, const fly_pin pins[FLY_AMBIENT])
{
    const fly_entry *given = &goal->own_template.lights[FLY_KEY_LIGHT].entries[FLY_AZIMUTH];
    const float azimuth = pins[FLY_KEY].pinned       ? pins[FLY_KEY].azimuth
                          : given->kind != FLY_UNSET ? given->value
                                                     : settings[FLY_SET_START_AZIMUTH];
    const float side = azimuth > 0.0f ? -1.0f : 1.0f;
    const fly_pin own_pins[FLY_AMBIENT] = {
        [FLY_FILL] = {!isnan(settings[FLY_SET_FILL_AZIMUTH]), settings[FLY_SET_FILL_AZIMUTH],
                      settings[FLY_SET_FILL_ELEVATION]},
        [FLY_BACK] = {!isnan(settings[FLY_SET_BACK_AZIMUTH]), settings[FLY_SET_BACK_AZIMUTH],
                      settings[FLY_SET_BACK_ELEVATION]}};
    float fill_settings[FLY_SETTING_COUNT];
    for (int i = 0; i < FLY_SETTING_COUNT; i++) { /* a pinned fill is not tied */
        fill_settings[i] =
            i == FLY_SET_FILL_ANGLE && (pins[FLY_FILL].pinned || own_pins[FLY_FILL].pinned) ? NAN : settings[i];
    }
    start_with_usual(whole, goal, settings, side);
    if (example) {
        fly_template_overlay(whole, example);
    }
    expand_fill(whole->lights[FLY_FILL_LIGHT].entries, fill_settings, side);
    expand_back(whole->lights[FLY_BACK_LIGHT].entries, settings, side);
    fix_unless_auto(&whole->lights[FLY_AMBIENT_LIGHT].entries[FLY_STRENGTH], settings[FLY_SET_AMBIENT]);
    expand_shapes(whole, settings);
    if (goal->motion == FLY_MOVING) {
        hold_places(whole);
    }
    apply_pins(whole, own_pins);
    fly_template_overlay(whole, &goal->own_template);
    apply_pins(whole, pins);
}
