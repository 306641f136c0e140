/* What a meter must know of each tone curve. */
#ifndef FLY_TONES_H
#define FLY_TONES_H

#include "core/base/vec.h"
#include "firefly/rig.h"

/* About the power that undoes it. */
static inline float fly_tone_power(fly_tone tone)
{
    static const float powers[FLY_TONE_COUNT] = {
        [FLY_TONE_FIGURE] = 1.4f,  [FLY_TONE_NEUTRAL] = 2.2f,  [FLY_TONE_SRGB] = 2.2f,  [FLY_TONE_FILMIC] = 2.8f,
        [FLY_TONE_DISPLAY] = 1.0f, [FLY_TONE_FAITHFUL] = 1.4f, [FLY_TONE_AGX] = 2.8f,   [FLY_TONE_AGX_THREE] = 3.0f,
        [FLY_TONE_ACES] = 2.0f,    [FLY_TONE_ACES_1] = 2.0f,   [FLY_TONE_ACES_2] = 2.5f};
    return powers[tone];
}

/* The light on a lit side that shows colours most nearly as given. Under a curve that clips it leaves room for the
 * peak. */
static inline float fly_tone_level(fly_tone tone)
{
    static const float levels[FLY_TONE_COUNT] = {
        [FLY_TONE_FIGURE] = 0.85f,  [FLY_TONE_NEUTRAL] = 1.0f,   [FLY_TONE_SRGB] = 0.88f, [FLY_TONE_FILMIC] = 1.1f,
        [FLY_TONE_DISPLAY] = 0.92f, [FLY_TONE_FAITHFUL] = 1.04f, [FLY_TONE_AGX] = 1.25f,  [FLY_TONE_AGX_THREE] = 1.05f,
        [FLY_TONE_ACES] = 0.96f,    [FLY_TONE_ACES_1] = 1.6f,    [FLY_TONE_ACES_2] = 2.1f};
    return levels[tone];
}

/* The brightest light that it takes, over that level. */
static inline float fly_tone_headroom(fly_tone tone)
{
    static const float ratios[FLY_TONE_COUNT] = {
        [FLY_TONE_FIGURE] = 1.15f,  [FLY_TONE_NEUTRAL] = 1.5f,   [FLY_TONE_SRGB] = 1.25f, [FLY_TONE_FILMIC] = 1.8f,
        [FLY_TONE_DISPLAY] = 1.15f, [FLY_TONE_FAITHFUL] = 1.55f, [FLY_TONE_AGX] = 1.8f,   [FLY_TONE_AGX_THREE] = 1.8f,
        [FLY_TONE_ACES] = 1.8f,     [FLY_TONE_ACES_1] = 1.8f,    [FLY_TONE_ACES_2] = 1.8f};
    return ratios[tone];
}

/* Whether any light shows a colour as given. The film-like curves, from `agx` on, change every colour. */
static inline bool fly_tone_keeps_colors(fly_tone tone)
{
    return tone != FLY_TONE_FIGURE && tone != FLY_TONE_FILMIC && tone < FLY_TONE_AGX;
}

/* The colour of a light that shows as `shown`. `faithful` curves each channel by itself, which deepens it. */
static inline fly_vec3 fly_tone_tint(fly_tone tone, fly_vec3 shown)
{
    const float power = tone == FLY_TONE_FAITHFUL ? fly_tone_power(tone) / fly_tone_power(FLY_TONE_SRGB) : 1.0f;
    return fly_v3(powf(shown.x, power), powf(shown.y, power), powf(shown.z, power));
}

#endif
