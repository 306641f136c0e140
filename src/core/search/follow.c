/* The lights other than the key, as an example asks for them. */
#include "core/search/design.h"

#define AMBIENT_TO_FILL 0.2f
#define USUAL_LIGHTNESS 0.85f /* of a subject under `reveal`: its mean over its lit side's */
#define NO_LIGHT 0.002f       /* of the key */

/* Leaves a setting that the user gave. Otherwise a still rig searches from `low` to `high`, if that is a range. */
static void set_strength(fly_design *design, int variable, float given, float start, float low, float high)
{
    design->start.values[variable] = logf(isnan(given) ? start : given);
    if (isnan(given) && design->motion == FLY_STILL && low < high) {
        fly_design_free(design, variable, logf(fly_minf(low, start)), logf(fly_maxf(high, start)), 0.35f);
    }
}

/* On the example's own shape every light can be found. On another, the fill may only be lowered, where this model would
 * show paler shadows. */
void fly_design_follow_brief(fly_design *design, const fly_brief *brief, const fly_pin pins[FLY_AMBIENT],
                             const fly_surface *surface)
{
    float *settings = design->settings;
    const bool is_own = brief->method == FLY_MATCH_FIT, is_free = brief->is_same_shape && design->motion == FLY_STILL;
    const float fill = brief->start.fill, rim = is_own ? brief->look->rim * brief->blend : 0.0f;
    design->is_fitted = is_free;
    design->tints[0] = brief->start.key_color;
    design->tints[1] = brief->start.fill_color;
    design->mood = is_own
                       ? fly_clampf(1.0f + (brief->look->lightness / USUAL_LIGHTNESS - 1.0f) * brief->blend, 0.4f, 1.0f)
                       : 0.85f;
    if (is_free && isnan(settings[FLY_SET_BRIGHTNESS])) {
        const float *example = fly_surface_fact(surface, FLY_TERM_EXAMPLE_BRIGHTNESS);
        settings[FLY_SET_BRIGHTNESS] = 1e-3f;
        for (size_t i = 0; i < surface->tile_count; i++) {
            settings[FLY_SET_BRIGHTNESS] += example[i] * surface->area_weights[i];
        }
    }
    settings[FLY_SET_FILL_SHAPE] =
        settings[FLY_SET_FILL_SHAPE] == 1 + FLY_REFLECTOR ? 1 + FLY_BOX : settings[FLY_SET_FILL_SHAPE];

    fly_design_aim(design, FLY_FILL_AZIMUTH, pins[FLY_FILL], 0.0f, 0.0f);
    set_strength(design, FLY_LOG_FILL, 1.0f / settings[FLY_SET_KEY_TO_FILL], fill,
                 is_free  ? NO_LIGHT
                 : is_own ? 0.4f * fill
                          : FLY_LEAST_PAPER_FILL,
                 is_free || !is_own ? 1.0f : fill);
    float ambient = (is_own ? AMBIENT_TO_FILL * fill : 0.02f) + 0.3f * surface->mirroring;
    set_strength(design, FLY_LOG_AMBIENT, settings[FLY_SET_AMBIENT], ambient, is_free ? NO_LIGHT : 1.0f,
                 is_free ? 1.0f : 0.0f);

    bool has_back = pins[FLY_BACK].pinned || !isnan(settings[FLY_SET_KEY_TO_BACK]) || rim > 0.0f;
    fly_pin behind = fly_pin_towards(rim > 0.0f ? brief->look->to_rim : fly_v3(0.5f, 0.1f, -0.86f));
    settings[FLY_SET_LIGHTS] = fly_minf(settings[FLY_SET_LIGHTS], is_free ? 4.0f : has_back ? 3.0f : 2.0f);
    fly_design_aim(design, FLY_BACK_AZIMUTH, pins[FLY_BACK], behind.azimuth + (behind.azimuth < 0.0f ? 360.0f : 0.0f),
                   behind.elevation);
    set_strength(design, FLY_LOG_BACK, 1.0f / settings[FLY_SET_KEY_TO_BACK], rim > 0.0f ? rim : 0.3f,
                 is_free ? NO_LIGHT : 1.0f, is_free ? 7.0f : 0.0f);
    if (is_free && !pins[FLY_FILL].pinned) {
        fly_design_free_angle(design, FLY_FILL_AZIMUTH, -110.0f, 110.0f, 14.0f);
        fly_design_free_angle(design, FLY_FILL_ELEVATION, -80.0f, 80.0f, 10.0f);
    }
    if (is_free && !pins[FLY_BACK].pinned) {
        fly_design_free_angle(design, FLY_BACK_AZIMUTH, 105.0f, 255.0f, 8.0f);
        fly_design_free_angle(design, FLY_BACK_ELEVATION, -60.0f, 70.0f, 10.0f);
    }
    if (is_free) {
        fly_design_free(design, FLY_LOG_MIRROR, -6.0f, 2.0f, 0.7f);
    }
    if (is_free && settings[FLY_SET_SOFTNESS] == fly_look_softness(brief->look)) {
        fly_design_free(design, FLY_SOFTENING, 2.0f - settings[FLY_SET_SOFTNESS], 35.0f - settings[FLY_SET_SOFTNESS],
                        5.0f);
    }
}
