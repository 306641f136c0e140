/* The built-in goals and the settings that all goals share. Equations are those of Stoppel, Erga and Bruckner,
 * "Firefly: Virtual Illumination Drones for Interactive Visualization" (2019), as docs/methods.md reads them. */
#include "core/base/error.h"
#include "core/base/vec.h"
#include "core/energy/settings.h"
#include "firefly/rig.h"

#define SMOOTH_PATH " + (1 - alpha) * (max_P(curvature) - 1)" /* Eq. 4 and 9 */

/* Few pixels may be lost to black or white, and the mean stays near gamma. */
#define WELL_EXPOSED                                                                                                   \
    " + clipping * max(avg_P(avg_I(ramp(brightness, 0.93, 1.02) + ramp(brightness, 0.145, 0.075))) - spare, 0)^2"      \
    " + max(abs(avg_P(avg_I(brightness)) - gamma) - leeway, 0)"

static const fly_goal_text goals[] = {
    {
        .name = "reveal",
        .summary = "The most shape shown: every change of shape gets contrast, for a quarter of the loop or more.",
        .energy = "alpha * (avg_I(shape * ramp(avg_P(ramp(contrast, 2, 9)), 0.5, 0))" WELL_EXPOSED ")" SMOOTH_PATH,
        .settings = "alpha=0.98 clipping=40 spare=0.012 leeway=0.09 brightness=auto ambient=auto key-to-fill=4 "
                    "key-to-back=auto lights=4 softness=15 "
                    "fill-angle=auto distance=10 nearest=8 farthest=12.5 elevation=15.3 sweep=47 path-samples=16 "
                    "iterations=48 tiles=1024 tile-samples=1",
        .still_energy = "avg_P(avg_I(shape * ramp(contrast, 9, 2)))" WELL_EXPOSED " + avg_P(max(0.65 - light.z, 0))",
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
};

static const fly_setting_info settings[FLY_SETTING_COUNT] = {
    [FLY_SET_BRIGHTNESS] = {"brightness", 0.3f, 0.02f, 0.95f, false, true,
                            "mean displayed luminance to aim for; gamma in formulas. Auto follows the model's colour"},
    [FLY_SET_EXPOSURE] = {"exposure", 0, -10, 10, false, false, "stops added to every light after the search"},
    [FLY_SET_LIGHTS] = {"lights", 3, 1, 4, true, false,
                        "1 key, 2 with fill, 3 with a back light, 4 with its mirror image too"},
    [FLY_SET_KEY_TO_FILL] = {"key-to-fill", 4, 0.1f, 1000, false, true,
                             "ratio of intensities. Auto searches it if still"},
    [FLY_SET_KEY_TO_BACK] = {"key-to-back", 3, 0.1f, 1000, false, true,
                             "the same. Auto makes it a rim light, and searches it if still"},
    [FLY_SET_AMBIENT] = {"ambient", 0.1f, 0, 10, false, true,
                         "as a share of the key. Auto gives metals and clutter more"},
    [FLY_SET_FILL_ANGLE] = {"fill-angle", 90, -180, 180, false, true,
                            "degrees from key to fill, round the camera's vertical. Auto unties it"},
    [FLY_SET_SOFTNESS] = {"softness", 5, 0, 45, false, false, "the key's angular radius in degrees"},
    [FLY_SET_DIRECTIONAL] = {"directional", 0, 0, 1, true, false,
                             "1 gives a still rig distant lights and a free exposure; 0 leaves brightness to distance"},
    [FLY_SET_DISTANCE] = {"distance", 4, 1.2f, 100, false, false, "radii at which the key is metered to `brightness`"},
    [FLY_SET_NEAREST] = {"nearest", 2, 1.2f, 100, false, false, "least distance of the key; all geometry is within 1"},
    [FLY_SET_FARTHEST] = {"farthest", 8, 1.2f, 100, false, false, "greatest distance of the key"},
    [FLY_SET_ELEVATION] = {"elevation", 10, -90, 60, false, false, "least mean height of the key, in degrees"},
    [FLY_SET_OFF_AXIS] = {"off-axis", 0, 0, 90, false, false, "least angle between a still key and the camera"},
    [FLY_SET_SWEEP] = {"sweep", 44, 0, 150, false, false, "least angle that a moving key spans"},
    [FLY_SET_BEND] = {"bend", 2.5f, 1.1f, 100, false, false, "greatest curvature of the path, where a circle has 1"},
    [FLY_SET_CONTROL_POINTS] = {"control-points", 8, 4, FLY_MAX_KEYS, true, false, "of the path"},
    [FLY_SET_PATH_SAMPLES] = {"path-samples", 14, 4, FLY_MAX_PATH_SAMPLES, true, false,
                              "positions scored on each path"},
    [FLY_SET_CANDIDATES] = {"candidates", 40, 8, FLY_MAX_CANDIDATES, true, false, "rigs tried in each iteration"},
    [FLY_SET_ITERATIONS] = {"iterations", 80, 1, 1e6f, true, false,
                            "ensembles of candidates. An exact search takes 100 or more"},
    [FLY_SET_TILES] = {"tiles", 256, 16, 4096, true, false, "how many of the 64 x 64 tiles are scored"},
    [FLY_SET_TILE_SAMPLES] = {"tile-samples", 4, 1, 4, true, false,
                              "1, or else 4. A formula that reads variance gets 4"},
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
