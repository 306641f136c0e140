/* Styles and sliders, and the weights of ELE that follow from them. */
#include "core/base/error.h"
#include "core/base/help.h"
#include "core/energy/settings.h"
#include "core/rig/warmth.h"
#include "core/solver/match_target.h"
#include "stage/state.h"

#define SLIDER(name, standard, help)                                                                                   \
    {                                                                                                                  \
        name, standard, 0, 1, false, false, FLY_HELP(help), NULL                                                       \
    }
#define OPTIONAL(name, low, high, help)                                                                                \
    {                                                                                                                  \
        name, NAN, low, high, false, true, FLY_HELP(help), NULL                                                        \
    }
#define WEIGHT(name, help) OPTIONAL(name, 0, 1000, help)

static const fly_setting_info settings[FLY_MOOD_SETTING_COUNT] = {
    SLIDER("visibility", 0.5f, "brighter faces, keyed from the front, and less darkness round them"),
    SLIDER("realism", 0.5f, "the key comes from where the practicals are, and all light takes their colour"),
    SLIDER("contrast", 0.4f, "less fill, and a darker background"),
    SLIDER("warmth", 0.55f, "from blue to amber"),
    SLIDER("tension", 0.0f, "more contrast of brightness, and of warm against cool"),
    OPTIONAL("mood-azimuth", -180, 180, "where the key should be: degrees to the right of the camera"),
    OPTIONAL("mood-elevation", -60, 70, "and above the level"),
    OPTIONAL("hue", 0, 360, "of the light on the focus: 0 red, 120 green, 240 blue"),
    OPTIONAL("saturation", 0, 1, "of that light"),
    OPTIONAL("lightness", 20, 85, "the light on the focus, as the L* that it gives skin of 53.5"),
    SLIDER("under-lighting", 0.0f, "lowers the key to below the face"),
    SLIDER("back-lighting", 0.0f, "a strong rim round a dim face"),
    SLIDER("flicker", 0.0f, "how deeply the practicals and keys dip"),
    {"flicker-rate", 2.4f, 0.05f, 30, false, false, "dips a second, at most. Three or more can cause seizures", NULL},
    WEIGHT("allocation-visibility", "lighting much of what is seen"),
    WEIGHT("allocation-depth", "more lights on the focus than behind it"),
    WEIGHT("allocation-modelling", "three lights for each character"),
    WEIGHT("allocation-continuity", "keeping the last allocation"),
    WEIGHT("angle-visibility", "a key that shows the face"),
    WEIGHT("angle-continuity", "a key that stays"),
    WEIGHT("angle-mood", "a key at the mood's azimuth and elevation"),
    WEIGHT("angle-practicals", "a key in line with a practical"),
    WEIGHT("color-depth", "a focus that is lighter and warmer than what is behind it"),
    WEIGHT("color-contrast", "the contrast that sliders and tension ask for"),
    WEIGHT("color-hue", "the given hue"),
    WEIGHT("color-saturation", "the given saturation"),
    WEIGHT("color-lightness", "the focus's lightness"),
    WEIGHT("color-warmth", "the slider's warmth"),
    WEIGHT("color-palette", "colours of the palette"),
    WEIGHT("color-continuity", "colours that stay"),
    SLIDER("side-lighting", 0.0f, "takes the key round to either side, so that half of the face is dark"),
    {"background-exposure", 0, -6, 3, false, false, FLY_HELP("stops added to the light on the level"), NULL},
    OPTIONAL("background-hue", 0, 360, "of the light on the level, the practicals' included"),
    OPTIONAL("background-saturation", 0, 1, "of that light"),
    {"skin-tolerance", 8, 1, 100, false, false, FLY_HELP("the colour error that coloured light may give skin"), NULL},
};

const char *const fly_style_names[] = {"natural", "bright", "noir", "firelight", "moonlight", "horror", NULL};

/* The five sliders, and the other settings that are not at their defaults. */
static const struct style {
    float sliders[FLY_TENSION + 1];
    struct style_setting {
        fly_mood_setting setting; /* 0 ends the list */
        float value;
    } others[9];
} styles[] = {
    {{0.5f, 0.5f, 0.4f, 0.55f, 0}, {{0}}},
    {{1.0f, 0.1f, 0.0f, 0.52f, 0}, {{FLY_BACKGROUND_SATURATION, 0.04f}, {FLY_LIGHTNESS, 56}}},
    {{0.25f, 0.1f, 1.0f, 0.48f, 0},
     {{FLY_SIDE_LIGHTING, 1},
      {FLY_LIGHTNESS, 53},
      {FLY_BACK_LIGHTING, 0.2f},
      {FLY_BACKGROUND_EXPOSURE, -1.3f},
      {FLY_BACKGROUND_SATURATION, 0}}},
    {{0.4f, 0.5f, 0.8f, 1.0f, 0},
     {{FLY_FLICKER, 0.3f},
      {FLY_MOOD_ELEVATION, 8},
      {FLY_BACKGROUND_EXPOSURE, -0.1f},
      {FLY_BACKGROUND_HUE, 22},
      {FLY_BACKGROUND_SATURATION, 0.56f},
      {FLY_SKIN_TOLERANCE, 30}}},
    {{0.2f, 0.1f, 0.65f, 0.0f, 0},
     {{FLY_SIDE_LIGHTING, 0.4f},
      {FLY_BACK_LIGHTING, 0.6f},
      {FLY_LIGHTNESS, 43},
      {FLY_BACKGROUND_HUE, 220},
      {FLY_BACKGROUND_SATURATION, 0.4f},
      {FLY_SKIN_TOLERANCE, 30}}},
    {{0.2f, 0.0f, 0.8f, 0.35f, 0.4f},
     {{FLY_UNDER_LIGHTING, 1},
      {FLY_LIGHTNESS, 54},
      {FLY_BACK_LIGHTING, 0.15f},
      {FLY_BACKGROUND_EXPOSURE, -0.9f},
      {FLY_BACKGROUND_HUE, 135},
      {FLY_BACKGROUND_SATURATION, 0.28f}}},
};
_Static_assert(FLY_COUNT(styles) + 1 == FLY_COUNT(fly_style_names), "a row for each");

const fly_setting_info *fly_mood_setting_at(size_t index)
{
    return index < FLY_MOOD_SETTING_COUNT ? &settings[index] : NULL;
}

fly_result fly_mood_of_style(const char *name, fly_mood *mood, fly_error *error)
{
    int style = fly_find_name(fly_style_names, name, "style", error);
    if (style < 0) {
        return FLY_ERROR_ARGUMENT;
    }
    *mood = (fly_mood){0};
    for (int i = 0; i < FLY_MOOD_SETTING_COUNT; i++) {
        mood->values[i] = i <= FLY_TENSION ? styles[style].sliders[i] : settings[i].standard;
    }
    for (const struct style_setting *other = styles[style].others; other->setting != 0; other++) {
        mood->values[other->setting] = other->value;
    }
    return FLY_OK;
}

fly_mood fly_mood_of_look(const fly_look *look)
{
    fly_mood mood;
    fly_mood_of_style(fly_style_names[0], &mood, NULL);
    const fly_pin key = fly_pin_towards(look->to_light);
    mood.values[FLY_MOOD_AZIMUTH] = key.azimuth;
    mood.values[FLY_MOOD_ELEVATION] = fly_clampf(key.elevation, -60.0f, 70.0f);
    mood.values[FLY_REALISM] = 0.1f;
    mood.values[FLY_CONTRAST] = fly_clampf(log2f(look->key_to_fill / 1.6f) / 3.0f, 0.0f, 1.0f);
    mood.values[FLY_VISIBILITY] = fly_clampf(2.0f * look->lightness - 1.0f, 0.0f, 1.0f);
    mood.values[FLY_MOOD_WARMTH] = fly_clampf(0.5f + fly_warmth_of(look->key_color), 0.0f, 1.0f);
    mood.values[FLY_BACK_LIGHTING] = fly_minf(0.25f * look->rim, 0.5f);
    return mood;
}

static fly_result check_value(const fly_setting_info *info, float value, fly_error *error)
{
    return (value >= info->low && value <= info->high) || (isnan(value) && info->may_be_auto)
               ? FLY_OK
               : fly_fail(error, FLY_ERROR_ARGUMENT, "%s must be from %g to %g", info->name, (double)info->low,
                          (double)info->high);
}

fly_result fly_mood_set(fly_mood *mood, const char *name, float value, fly_error *error)
{
    const char *names[FLY_MOOD_SETTING_COUNT + 1] = {0};
    for (int i = 0; i < FLY_MOOD_SETTING_COUNT; i++) {
        names[i] = settings[i].name;
    }
    int index = fly_find_name(names, name, "setting", error);
    if (index < 0 || check_value(&settings[index], value, error) != FLY_OK) {
        return FLY_ERROR_ARGUMENT;
    }
    mood->values[index] = value;
    return FLY_OK;
}

fly_result fly_mood_assign(fly_mood *mood, const char *assignments, fly_error *error)
{
    fly_assignment next;
    while (fly_next_assignment(&assignments, &next, error)) {
        if (fly_mood_set(mood, next.name, next.value, error) != FLY_OK) {
            return FLY_ERROR_ARGUMENT;
        }
    }
    return next.is_faulty ? FLY_ERROR_ARGUMENT : FLY_OK;
}

fly_result fly_mood_check(const fly_mood *mood, fly_error *error)
{
    for (int i = 0; i < FLY_MOOD_SETTING_COUNT; i++) {
        if (check_value(&settings[i], mood->values[i], error) != FLY_OK) {
            return FLY_ERROR_ARGUMENT;
        }
    }
    bool is_sound = mood->palette_count >= 0 && mood->palette_count <= FLY_MAX_PALETTE;
    for (int i = 0; is_sound && i < mood->palette_count; i++) {
        is_sound = fly_finite(mood->palette[i]) && fly_largest(mood->palette[i]) > 0.0f &&
                   fly_largest(fly_scale(mood->palette[i], -1.0f)) <= 0.0f;
    }
    return is_sound ? FLY_OK
                    : fly_fail(error, FLY_ERROR_ARGUMENT, "a palette has up to %d colours, none of them black",
                               FLY_MAX_PALETTE);
}

fly_mood fly_mood_complete(const fly_mood *given)
{
    fly_mood mood = *given;
    const float *values_given = given->values, visibility = values_given[FLY_VISIBILITY],
                realism = values_given[FLY_REALISM];
    const bool has_color = !isnan(values_given[FLY_HUE]) || given->palette_count > 0;
    const float usual[FLY_MOOD_SETTING_COUNT] = {
        [FLY_MOOD_AZIMUTH] = NAN,
        [FLY_MOOD_ELEVATION] = fly_towards_value(28.0f, -38.0f, values_given[FLY_UNDER_LIGHTING]),
        [FLY_HUE] = NAN,
        [FLY_SATURATION] = isnan(values_given[FLY_HUE]) ? NAN : 0.45f,
        [FLY_LIGHTNESS] = FLY_MID_SKIN_LIGHTNESS + 10.0f * (visibility - 0.5f) - 5.0f * values_given[FLY_BACK_LIGHTING],
        [FLY_ALLOCATION_VISIBILITY] = 0.5f + visibility,
        [FLY_ALLOCATION_DEPTH] = 0.6f + values_given[FLY_CONTRAST],
        [FLY_ALLOCATION_MODELLING] = 1.0f,
        [FLY_ALLOCATION_CONTINUITY] = 1.0f,
        [FLY_ANGLE_VISIBILITY] = 1.0f + 2.5f * visibility,
        [FLY_ANGLE_CONTINUITY] = 0.12f,
        [FLY_ANGLE_MOOD] =
            isnan(values_given[FLY_MOOD_AZIMUTH]) ? 0.8f + 2.0f * values_given[FLY_UNDER_LIGHTING] : 3.0f,
        [FLY_ANGLE_PRACTICALS] = isnan(values_given[FLY_MOOD_AZIMUTH])
                                     ? 20.0f * realism * realism * (1.0f - values_given[FLY_UNDER_LIGHTING])
                                     : realism,
        [FLY_COLOR_DEPTH] = has_color ? 0.1f : 1.0f,
        [FLY_COLOR_CONTRAST] = 1.0f,
        [FLY_COLOR_HUE] = 12.0f,
        [FLY_COLOR_SATURATION] = 12.0f,
        [FLY_COLOR_LIGHTNESS] = 4.0f,
        [FLY_COLOR_WARMTH] = has_color ? 0.1f : 1.0f,
        [FLY_COLOR_PALETTE] = 8.0f,
        [FLY_COLOR_CONTINUITY] = 0.05f,
        [FLY_BACKGROUND_HUE] = NAN,
        [FLY_BACKGROUND_SATURATION] = isnan(values_given[FLY_BACKGROUND_HUE]) ? NAN : 0.45f,
    };
    for (int i = 0; i < FLY_MOOD_SETTING_COUNT; i++) {
        mood.values[i] = isnan(values_given[i]) ? usual[i] : values_given[i];
    }
    return mood;
}
