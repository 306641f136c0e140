/* The built-in goals and the settings that all goals share. Equations are those of Stoppel, Erga and Bruckner,
 * "Firefly: Virtual Illumination Drones for Interactive Visualization" (2019), as docs/methods.md reads them. */
#include "core/base/error.h"
#include "core/base/vec.h"
#include "core/energy/settings.h"
#include "firefly/rig.h"

#define SMOOTH_PATH " + (1 - alpha) * (max_P(curvature) - 1)" /* Eq. 4 and 9 */

/* Few pixels may be lost to black or white, and the mean stays near gamma. What is black may look it. */
#define WELL_EXPOSED                                                                                                   \
    " + clipping * max(avg_P(avg_I(spot.undo * (ramp(brightness, 0.93, 1.02) + ramp(brightness, 0.145, 0.075) * "      \
    "ramp(albedo, 0.03, 0.12)))) - spare, 0)^2"                                                                        \
    " + max(abs(avg_P(avg_I(spot.undo * brightness)) - gamma) - leeway, 0)"

#define SHOWN_IN_THE_LOOP "avg_I(shape * ramp(avg_P(ramp(contrast, 2, 9)), 0.5, 0))"
#define SHOWN_AT_ONCE "avg_P(avg_I(shape * ramp(contrast, 9, 2)))"
#define AT_GAMMA "abs(avg_I(brightness) - gamma)"

/* Asked for variance or a bright outline, a search would otherwise burn the subject out. */
#define UNBURNT " + burn * avg_I(ramp(brightness, 0.88, 1))"

/* (w - t)^2 - t^2 for a warmth w and its target t, which leaves a white key's energy as it was. */
#define COLORED(target) " + color * avg_P(light.warmth * (light.warmth - 2 * (" target ")))"

/* From -1 to 1, over the path's lowest to highest. */
#define RISE "(light.y - avg_P(light.y)) / (max_P(light.y) - avg_P(light.y) + 0.05)"

/* Eq. 16 to 18. A tile is hidden if it faces away from the light's side of the picture. */
#define ACROSS(vector) "(" vector ".x * light.x + " vector ".y * light.y)"
#define AZIMUTH_ENERGY                                                                                                 \
    "avg_I(tensor.gap * max_P(1 - " ACROSS(                                                                            \
        "tensor") " / sqrt(light.x^2 + light.y^2 + 0.01))) / (avg_I(tensor.gap) + 1e-6)"
#define ELEVATION_ENERGY                                                                                               \
    "avg_I(max_P(ramp(" ACROSS("normal") ", 0.05, -0.05) * abs(" ACROSS("normal") " + normal.z * light.z)))"

/* The key stays low over the relief's own plane, and to the upper left, whence viewers expect light. */
#define GRAZING                                                                                                        \
    " + graze * avg_P(max(avg_I(normal.x) * light.x + avg_I(normal.y) * light.y + avg_I(normal.z) * light.z - "        \
    "height, 0))"                                                                                                      \
    " + side * avg_P(max(light.x + 0.3, 0) + max(0.3 - light.y, 0))"

static const fly_goal_text goals[] = {
    {
        .name = "reveal",
        .summary = "The most shape shown: every change of shape gets contrast, for a quarter of the loop or more.",
        .energy = "alpha * (" SHOWN_IN_THE_LOOP WELL_EXPOSED ")" SMOOTH_PATH,
        .settings = "alpha=0.98 clipping=40 spare=0.012 leeway=0.09 brightness=auto ambient=auto key-to-fill=4 "
                    "key-to-back=auto lights=4 softness=15 "
                    "fill-angle=auto distance=10 nearest=8 farthest=12.5 elevation=15.3 sweep=47 path-samples=16 "
                    "speed-range=auto iterations=48 tiles=1024 tile-samples=1",
        .still_energy = SHOWN_AT_ONCE WELL_EXPOSED " + avg_P(max(0.65 - light.z, 0))",
        .still_settings = "directional=1 key-to-fill=auto off-axis=23 elevation=12 softness=18 tiles=2048",
    },
    {
        .name = "balanced",
        .summary = "Keeps the picture's mean brightness steady, and allows strong shadows (Eq. 7).",
        .energy = "alpha * max_P(abs(avg_I(brightness) - gamma))" SMOOTH_PATH,
        .settings = "iterations=150",
    },
    {
        .name = "even",
        .summary = "Keeps every part near one brightness, all the time (Eq. 8).",
        .energy = "alpha * avg_I(max_P(abs(brightness - gamma)))" SMOOTH_PATH,
    },
    {
        .name = "detail",
        .summary = "Gives every part local contrast at some moment, at a steady brightness (Eq. 10).",
        .energy =
            "alpha * (xi * avg_I(min_P(abs(variance - theta))) + avg_P(avg_I(abs(brightness - gamma))))" SMOOTH_PATH,
    },
    {
        .name = "dramatic",
        .summary = "Chiaroscuro: a hard key from the right, warmer as it sinks, against a cool fill (Eq. 11).",
        .energy = "alpha * (avg_P(" AT_GAMMA UNBURNT
                  " - stark * image_variance - side * min(light.x, 0.85) + max(0.1 - light.z, 0))" COLORED(
                      "0.3 - 0.3 * " RISE) ")" SMOOTH_PATH,
        .settings = "burn=1 stark=1 side=0.3 color=0.3 key-to-fill=14 key-to-back=2 ambient=0.03 start-azimuth=55 "
                    "start-elevation=20 "
                    "elevation=15 key-warmth=auto fill-warmth=-0.15 brightness=0.36",
    },
    {
        .name = "threatening",
        .summary = "A low key from underneath, from steel to ember, with little fill and a strong back light (Eq. 12).",
        .energy = "alpha * (avg_P(" AT_GAMMA UNBURNT
                  " - stark * image_variance + low * abs(elevation + pi / 3) + max(0.2 - light.z, 0))" COLORED(
                      "0.3 - 0.45 * " RISE) ")" SMOOTH_PATH,
        .settings = "burn=1 stark=1 low=0.3 color=0.3 key-to-fill=8 key-to-back=1 ambient=0.05 start-azimuth=-10 "
                    "start-elevation=-50 "
                    "elevation=-90 key-warmth=auto fill-warmth=-0.3 brightness=0.27",
    },
    {
        .name = "calm",
        .summary = "A high key, level with the camera, and a fill nearly as strong (Eq. 13).",
        .energy = "alpha * (avg_P(" AT_GAMMA
                  " + flat * image_variance + level * abs(elevation))" COLORED("0.2 - 0.1 * " RISE) ")" SMOOTH_PATH,
        .settings =
            "flat=2 level=0.3 color=0.3 key-to-fill=1.2 key-to-back=4 ambient=0.3 softness=15 start-elevation=0 "
            "elevation=-90 key-warmth=auto brightness=0.58 distance=6 nearest=4 farthest=10",
    },
    {
        .name = "still-life",
        .summary =
            "A photographer's light: from above, across the main folds, just grazing the far sides (Eq. 14 to 19).",
        .energy = "alpha * (across * " AZIMUTH_ENERGY " + " ELEVATION_ENERGY
                  " + avg_I(max_P(abs(brightness - gamma))) + max_P(" AT_GAMMA UNBURNT ")"
                  " + front * max_P(max(0.45 - light.z, 0)))" SMOOTH_PATH,
        .settings = "across=0.5 front=3 burn=2 brightness=0.48 softness=10 elevation=20 ambient=0.15 start-azimuth=-15 "
                    "start-elevation=35",
    },
    {
        .name = "raking",
        .summary = "For coins and inscriptions: a hard key low over the relief, from the upper left.",
        .energy = "alpha * (" SHOWN_IN_THE_LOOP WELL_EXPOSED GRAZING ")" SMOOTH_PATH,
        .settings =
            "alpha=0.98 clipping=40 spare=0.02 leeway=0.09 graze=1 height=0.45 side=0.5 brightness=auto ambient=auto "
            "key-to-fill=16 lights=2 softness=4 fill-angle=auto distance=20 nearest=14 farthest=28 "
            "start-azimuth=-60 start-elevation=40 path-samples=16 iterations=48 tiles=1024 tile-samples=1",
        .still_energy = SHOWN_AT_ONCE WELL_EXPOSED GRAZING,
        .still_settings = "directional=1 tiles=2048",
    },
    {
        .name = "rim",
        .summary = "Draws the outline with lights from behind, and leaves the front dim but readable.",
        .energy = "alpha * avg_P(2 * " AT_GAMMA
                  " - avg_I(brightness * (1 - normal.z)^2) / (avg_I((1 - normal.z)^2) + 1e-6)" UNBURNT
                  " + max(light.z + 0.6, 0) + max(light.y - 0.6, 0))" SMOOTH_PATH,
        .settings = "burn=2 brightness=0.28 key-to-fill=50 key-to-back=1 ambient=0.008 fill-angle=auto softness=8 "
                    "start-azimuth=-140 start-elevation=20 distance=8 nearest=5 farthest=12",
    },
};

static const char *const lamp_shapes[] = {"disc", "box", "strip", "ring", NULL};
static const char *const fill_shapes[] = {"disc", "box", "strip", "ring", "reflector", NULL};

#define NUMBER(...)                                                                                                    \
    {                                                                                                                  \
        __VA_ARGS__, NULL                                                                                              \
    }

/* Give a new setting a hyphen, which no parameter of a stored formula can have. */
static const fly_setting_info settings[FLY_SETTING_COUNT] = {
    [FLY_SET_BRIGHTNESS] =
        NUMBER("brightness", 0.3f, 0.02f, 0.95f, false, true,
               "mean displayed luminance to aim for; gamma in formulas. Auto follows the model's colour"),
    [FLY_SET_EXPOSURE] = NUMBER("exposure", 0, -10, 10, false, false, "stops added to every light after the search"),
    [FLY_SET_LIGHTS] =
        NUMBER("lights", 3, 1, 4, true, false, "1 key, 2 with fill, 3 with a back light, 4 with its mirror image too"),
    [FLY_SET_KEY_TO_FILL] =
        NUMBER("key-to-fill", 4, 0.1f, 1000, false, true, "ratio of intensities. Auto searches it if still"),
    [FLY_SET_KEY_TO_BACK] = NUMBER("key-to-back", 3, 0.1f, 1000, false, true,
                                   "the same. Auto makes it a rim light, and searches it if still"),
    [FLY_SET_AMBIENT] =
        NUMBER("ambient", 0.1f, 0, 10, false, true, "as a share of the key. Auto gives metals and clutter more"),
    [FLY_SET_FILL_ANGLE] = NUMBER("fill-angle", 90, -180, 180, false, true,
                                  "degrees from key to fill, round the camera's vertical. Auto unties it"),
    [FLY_SET_SOFTNESS] = NUMBER("softness", 5, 0, 45, false, false, "the key's angular radius in degrees"),
    [FLY_SET_DIRECTIONAL] =
        NUMBER("directional", 0, 0, 1, true, false,
               "1 gives a still rig distant lights and a free exposure; 0 leaves brightness to distance"),
    [FLY_SET_DISTANCE] =
        NUMBER("distance", 4, 1.2f, 100, false, false, "radii at which the key is metered to `brightness`"),
    [FLY_SET_NEAREST] =
        NUMBER("nearest", 2, 1.2f, 100, false, false, "least distance of the key; all geometry is within 1"),
    [FLY_SET_FARTHEST] = NUMBER("farthest", 8, 1.2f, 100, false, false, "greatest distance of the key"),
    [FLY_SET_ELEVATION] = NUMBER("elevation", 10, -90, 60, false, false, "least mean height of the key, in degrees"),
    [FLY_SET_OFF_AXIS] = NUMBER("off-axis", 0, 0, 90, false, false, "least angle between a still key and the camera"),
    [FLY_SET_SWEEP] = NUMBER("sweep", 44, 0, 150, false, false, "least angle that a moving key spans"),
    [FLY_SET_BEND] =
        NUMBER("bend", 2.5f, 1.1f, 100, false, false, "greatest curvature of the path, where a circle has 1"),
    [FLY_SET_CONTROL_POINTS] = NUMBER("control-points", 8, 4, FLY_MAX_KEYS, true, false, "of the path"),
    [FLY_SET_PATH_SAMPLES] =
        NUMBER("path-samples", 14, 4, FLY_MAX_PATH_SAMPLES, true, false, "positions scored on each path"),
    [FLY_SET_CANDIDATES] = NUMBER("candidates", 40, 8, FLY_MAX_CANDIDATES, true, false, "rigs tried in each iteration"),
    [FLY_SET_ITERATIONS] =
        NUMBER("iterations", 80, 1, 1e6f, true, false,
               "ensembles of candidates: twice as many if the key may linger, and 100 or more if exact"),
    [FLY_SET_TILES] = NUMBER("tiles", 256, 16, 4096, true, false, "how many of the 64 x 64 tiles are scored"),
    [FLY_SET_TILE_SAMPLES] =
        NUMBER("tile-samples", 4, 1, 4, true, false, "1, or else 4. A formula that reads variance gets 4"),
    [FLY_SET_START_AZIMUTH] = NUMBER("start-azimuth", -30, -180, 180, false, false,
                                     "where the key is metered and its search starts: degrees to the right"),
    [FLY_SET_START_ELEVATION] =
        NUMBER("start-elevation", NAN, -80, 80, false, true, "and upwards. Auto is 30 if still, else 13"),
    [FLY_SET_SPEED_RANGE] = NUMBER("speed-range", 1, 1, FLY_WIDEST_SPEED_RANGE, false, true,
                                   "the key's fastest over its slowest, at most. Auto lets it linger under a mask"),
    [FLY_SET_KEY_WARMTH] =
        NUMBER("key-warmth", 0, -1, 1, false, true, "-1 blue, 0 white, 1 amber. Auto searches it along the path"),
    [FLY_SET_FILL_WARMTH] = NUMBER("fill-warmth", 0, -1, 1, false, false, "the same for fill, back and ambient light"),
    [FLY_SET_KEY_SHAPE] = {"key-shape", 0, 0, 3, true, false, "disc, box, strip or ring", lamp_shapes},
    [FLY_SET_FILL_SHAPE] = {"fill-shape", 0, 0, 4, true, false, "the same, or reflector", fill_shapes},
    [FLY_SET_BACK_SHAPE] = {"back-shape", 0, 0, 3, true, false, "disc, box, strip or ring", lamp_shapes},
    [FLY_SET_AREA_SIZE] =
        NUMBER("area-size", 30, 1, 60, false, false, "half the angle that a box, strip, ring or reflector spans"),
};

const fly_goal_text *fly_catalogue_at(size_t index)
{
    return index < FLY_COUNT(goals) ? &goals[index] : NULL;
}

const fly_goal_text *fly_catalogue_find(const char *name, fly_error *error)
{
    const char *names[FLY_COUNT(goals) + 1] = {0};
    for (size_t i = 0; i < FLY_COUNT(goals); i++) {
        names[i] = goals[i].name;
    }
    int index = fly_find_name(names, name, "goal", error);
    return index < 0 ? NULL : &goals[index];
}

const fly_setting_info *fly_setting_at(size_t index)
{
    return index < FLY_SETTING_COUNT ? &settings[index] : NULL;
}
