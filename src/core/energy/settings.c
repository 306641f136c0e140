/* The settings that all goals share. */
#include "core/energy/settings.h"

#include "core/base/help.h"
#include "firefly/rig.h"

#include <math.h>

#define NUMBER(name, standard, low, high, whole, may_be_auto, help)                                                    \
    {                                                                                                                  \
        name, standard, low, high, whole, may_be_auto, FLY_HELP(help), NULL                                            \
    }

static const char *const tone_choices[] = {"auto", "figure",    "neutral", "srgb",   "filmic", "display", "faithful",
                                           "agx",  "agx-three", "aces",    "aces-1", "aces-2", NULL};
_Static_assert(sizeof tone_choices == (FLY_TONE_COUNT + 2) * sizeof *tone_choices, "in the order of fly_tone");

static const char *const face_choices[] = {"off", "on", "short", "broad", NULL};

/* Give a new setting a hyphen, which no parameter of a stored formula can have. */
static const fly_setting_info settings[FLY_SETTING_COUNT] = {
    [FLY_SET_BRIGHTNESS] =
        NUMBER("brightness", NAN, 0.02f, 0.95f, false, true,
               "mean displayed luminance to aim for; gamma in formulas. Auto meters the incident light"),
    [FLY_SET_EXPOSURE] = NUMBER("exposure", 0, -10, 10, false, false, "stops added to every light after the search"),
    [FLY_SET_LIGHTS] =
        NUMBER("lights", 3, 1, 5, true, false,
               "1 key, 2 with fill, 3 with a back light, 4 with its mirror image, 5 with a headlight too"),
    [FLY_SET_KEY_TO_FILL] = NUMBER("key-to-fill", 4, 0.1f, 1000, false, true, "ratio of intensities. Auto searches it"),
    [FLY_SET_KEY_TO_BACK] =
        NUMBER("key-to-back", 3, 0.1f, 1000, false, true, "the same. Auto searches it, and may put the light out"),
    [FLY_SET_AMBIENT] = NUMBER("ambient", 0.1f, 0, 10, false, true, "as a share of the key. Auto searches it"),
    [FLY_SET_FILL_ANGLE] = NUMBER("fill-angle", 90, -180, 180, false, true,
                                  "degrees from key to fill, round the camera's vertical. Auto unties it"),
    [FLY_SET_SOFTNESS] = NUMBER("softness", 5, 0, 45, false, false, "the key's angular radius in degrees"),
    [FLY_SET_DIRECTIONAL] =
        NUMBER("directional", 0, 0, 1, true, false,
               "1 gives a still rig distant lights and a free exposure; 0 leaves brightness to distance"),
    [FLY_SET_DISTANCE] =
        NUMBER("distance", 4, 0.2f, 100, false, false, "radii at which the key is metered to `brightness`"),
    [FLY_SET_NEAREST] = NUMBER("nearest", 2, 0.2f, 100, false, false,
                               "least distance of the key; within 1.2 it must stay in sight, and clear of the surface"),
    [FLY_SET_FARTHEST] = NUMBER("farthest", 8, 1.2f, 100, false, false, "greatest distance of the key"),
    [FLY_SET_ELEVATION] = NUMBER("elevation", 10, -90, 60, false, false, "least mean height of the key, in degrees"),
    [FLY_SET_OFF_AXIS] = NUMBER("off-axis", 0, 0, 90, false, false, "least angle between a still key and the camera"),
    [FLY_SET_SWEEP] = NUMBER("sweep", 44, 0, 150, false, false, "least angle that a moving key spans"),
    [FLY_SET_BEND] =
        NUMBER("bend", 2.5f, 1.1f, 100, false, false, "greatest curvature of the path, where a circle has 1"),
    [FLY_SET_CONTROL_POINTS] = NUMBER("control-points", 8, 4, FLY_MAX_KEYS, true, false, "of the path"),
    [FLY_SET_PATH_SAMPLES] =
        NUMBER("path-samples", 14, 4, FLY_MAX_PATH_SAMPLES, true, false, "positions scored on each path"),
    [FLY_SET_CANDIDATES] = NUMBER("candidates", 40, 8, FLY_MAX_CANDIDATES, true, false,
                                  "rigs tried in each iteration. For a still, fewer than 16 are chosen by a surrogate"),
    [FLY_SET_ITERATIONS] =
        NUMBER("iterations", 80, 1, 1e6f, true, false,
               "ensembles of candidates: twice as many, and 56 or more, if the key may linger; 100 or more if exact"),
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
    [FLY_SET_FILL_WARMTH] = NUMBER("fill-warmth", 0, -1, 1, false, false, "the same for fill and ambient light"),
    [FLY_SET_KEY_SHAPE] = {"key-shape", 0, 0, 3, true, false, "disc, box, strip or ring", fly_lamp_shape_names},
    [FLY_SET_FILL_SHAPE] = {"fill-shape", 0, 0, 4, true, false, "the same, or reflector", fly_fill_shape_names},
    [FLY_SET_BACK_SHAPE] = {"back-shape", 0, 0, 3, true, false, "disc, box, strip or ring", fly_lamp_shape_names},
    [FLY_SET_AREA_SIZE] =
        NUMBER("area-size", 30, 1, 60, false, false, "half the angle that a box, strip, ring or reflector spans"),
    [FLY_SET_HOLD_KEY] = NUMBER("hold-key", 0, 0, 1, true, false, "1 pins the key where it starts"),
    [FLY_SET_FILL_AZIMUTH] =
        NUMBER("fill-azimuth", NAN, -180, 180, false, true, "pins the fill, in degrees to the right"),
    [FLY_SET_FILL_ELEVATION] = NUMBER("fill-elevation", 0, -90, 90, false, false, "and then upwards"),
    [FLY_SET_BACK_AZIMUTH] =
        NUMBER("back-azimuth", NAN, -180, 180, false, true, "pins the back light, in degrees to the right"),
    [FLY_SET_BACK_ELEVATION] = NUMBER("back-elevation", 0, -90, 90, false, false, "and then upwards"),
    [FLY_SET_BACK_WARMTH] =
        NUMBER("back-warmth", NAN, -1, 1, false, true, "of back lights and headlight. Auto is the fill's"),
    [FLY_SET_KEY_TO_HEAD] = NUMBER("key-to-head", 3, 0.1f, 1000, false, false, "ratio of intensities, for lights=5"),
    [FLY_SET_CAST_SHADOWS] =
        NUMBER("cast-shadows", 1, 0, 1, true, false, "0 leaves out all shadows and ambient occlusion"),
    [FLY_SET_EXAMPLE_BLEND] = NUMBER("example-blend", NAN, 0, 1, false, true,
                                     "from the scene's light (0) to the example's (1). Auto is 0.5 if it has any"),
    [FLY_SET_RIVAL_SHARE] = NUMBER("rival-share", 0.6f, 0, 100, false, false,
                                   "the most that a searched light may deliver, over what the key does"),
    [FLY_SET_FLOOR_SHADOW] =
        NUMBER("floor-shadow", 0, 0, 1, true, false, "1 gives the studio's pictures a floor by default"),
    [FLY_SET_START_CONE] =
        NUMBER("start-cone", 25, 2, 80, false, false, "angular radius of the circle that a path starts as"),
    [FLY_SET_STEADY_BRIGHTNESS] =
        NUMBER("steady-brightness", 0, 0, 1, true, false,
               "1 meters a whole path, and varies the fill to hold the picture's mean brightness"),
    [FLY_SET_TONE_CURVE] = {"tone-curve", 0, 0, FLY_TONE_COUNT, true, false,
                            FLY_HELP("the studio's by default: auto, or a curve's name"), tone_choices},
    [FLY_SET_LOCAL_EFFECT] =
        NUMBER("local-effect", 0, 0, 1, false, false,
               "of a still rig's local lights, from none to the strongest; local.effect in formulas"),
    [FLY_SET_LOCAL_CELLS] = NUMBER("local-cells", 32, 4, 64, true, false, "of their lattice, across the subject"),
    [FLY_SET_LOCAL_STEPS] = NUMBER("local-steps", 50, 1, 1e4f, true, false, "of their search by gradient"),
    [FLY_SET_HOLLOW_LIGHT] =
        NUMBER("hollow-light", 0, 0, 1, true, false, "1 tries a second moving light, close over what a mask picks out"),
    [FLY_SET_FROM_FACE] =
        {"from-face", 0, 0, FLY_SIDE_BROAD, true, false,
         FLY_HELP("off; on, to place the key from where the face looks; or also on its short or broad side"),
         face_choices},
    [FLY_SET_EXAMPLE_COLOR] =
        NUMBER("example-color", 0.5f, 0, 1, false, false,
               "0 white light; 0.5 the colours that the example's lights seem to have; 1 all of its colour"),
};

const fly_setting_info *fly_setting_at(size_t index)
{
    return index < FLY_SETTING_COUNT ? &settings[index] : NULL;
}
