/* A goal's insides. */
#ifndef FLY_SETTINGS_H
#define FLY_SETTINGS_H

#include "core/energy/fixture_template.h"
#include "firefly/match.h"

typedef enum fly_setting {
    FLY_SET_BRIGHTNESS,
    FLY_SET_EXPOSURE,
    FLY_SET_LIGHTS,
    FLY_SET_KEY_TO_FILL,
    FLY_SET_KEY_TO_BACK,
    FLY_SET_AMBIENT,
    FLY_SET_FILL_ANGLE,
    FLY_SET_SOFTNESS,
    FLY_SET_DIRECTIONAL,
    FLY_SET_DISTANCE,
    FLY_SET_NEAREST,
    FLY_SET_FARTHEST,
    FLY_SET_ELEVATION,
    FLY_SET_OFF_AXIS,
    FLY_SET_SWEEP,
    FLY_SET_BEND,
    FLY_SET_CONTROL_POINTS,
    FLY_SET_PATH_SAMPLES,
    FLY_SET_CANDIDATES,
    FLY_SET_ITERATIONS,
    FLY_SET_TILES,
    FLY_SET_TILE_SAMPLES,
    FLY_SET_START_AZIMUTH,
    FLY_SET_START_ELEVATION,
    FLY_SET_SPEED_RANGE,
    FLY_SET_KEY_WARMTH,
    FLY_SET_FILL_WARMTH,
    FLY_SET_KEY_SHAPE, /* then fill and back, in the order of the roles. 0 is a disc, and the rest fly_area plus 1 */
    FLY_SET_FILL_SHAPE,
    FLY_SET_BACK_SHAPE,
    FLY_SET_AREA_SIZE,
    FLY_SET_HOLD_KEY,
    FLY_SET_FILL_AZIMUTH, /* then its elevation, and the same for the back light */
    FLY_SET_FILL_ELEVATION,
    FLY_SET_BACK_AZIMUTH,
    FLY_SET_BACK_ELEVATION,
    FLY_SET_BACK_WARMTH,
    FLY_SET_KEY_TO_HEAD,
    FLY_SET_CAST_SHADOWS,
    FLY_SET_EXAMPLE_BLEND,
    FLY_SET_RIVAL_SHARE,
    FLY_SET_FLOOR_SHADOW,
    FLY_SET_START_CONE,
    FLY_SET_STEADY_BRIGHTNESS,
    FLY_SET_TONE_CURVE, /* 0, or a fly_tone plus 1 */
    FLY_SET_LOCAL_EFFECT,
    FLY_SET_LOCAL_CELLS,
    FLY_SET_LOCAL_STEPS,
    FLY_SET_HOLLOW_LIGHT,
    FLY_SET_FROM_FACE, /* 0, or a fly_face_side */
    FLY_SET_EXAMPLE_COLOR,
    FLY_SETTING_COUNT
} fly_setting;

/* The short side of a turned face is the one that it turns away from the camera. */
typedef enum fly_face_side { FLY_SIDE_AS_GIVEN = 1, FLY_SIDE_SHORT, FLY_SIDE_BROAD } fly_face_side;

#define FLY_OUTSIDE_SUBJECT 1.2f /* radii: a light this far out is clear of the subject, whatever its shape */
#define FLY_WIDEST_SPEED_RANGE 2.5f

enum { FLY_MAX_PATH_SAMPLES = 64, FLY_MAX_CANDIDATES = 256, FLY_MAX_PARAMETERS = 64 };

typedef struct fly_host_block {
    fly_block_function *compute;
    void *user;
} fly_host_block;

typedef struct fly_parameter {
    const fly_formula *first_use;
    float value;          /* NAN until set */
    fly_host_block block; /* stands in its place, if given */
} fly_parameter;

struct fly_goal {
    fly_motion motion;
    fly_formula *formula;
    float settings[FLY_SETTING_COUNT]; /* NAN for "auto" */
    fly_template own_template;         /* the entries that were given beside those */
    int parameter_count;
    fly_parameter parameters[FLY_MAX_PARAMETERS];
    fly_look *look; /* the example, or NULL */
    fly_match_method method;
    fly_fixture_template *fixtures; /* in place of all other lights; or NULL */
};

/* Parameters whose values only a solver knows. The first two are the settings `brightness` and `local-effect`, and the
 * rest are the example's. */
typedef enum fly_target {
    FLY_TARGET_GAMMA,
    FLY_TARGET_LOCAL_EFFECT,
    FLY_TARGET_LIGHT_X,
    FLY_TARGET_LIGHT_Y,
    FLY_TARGET_LIGHT_Z,
    FLY_TARGET_SHADE,
    FLY_TARGET_LIKENESS,
    FLY_TARGET_THETA_X, /* from here, as in fly_illumination */
    FLY_TARGET_THETA_Y,
    FLY_TARGET_BETA,
    FLY_TARGET_ENTROPY,
    FLY_TARGET_CONTRAST,
    FLY_TARGET_COUNT
} fly_target;

float fly_goal_parameter(const fly_goal *goal, const char *name, const float targets[FLY_TARGET_COUNT]);
fly_host_block fly_goal_block(const fly_goal *goal, const char *name);

/* The softness that a matching goal starts with. */
static inline float fly_look_softness(const fly_look *look)
{
    return look->softness_degrees > 35.0f ? 35.0f : look->softness_degrees > 2.0f ? look->softness_degrees : 2.0f;
}

/* One of the example's colours, as the setting `example-color` scales it. */
fly_vec3 fly_example_color(const fly_goal *goal, fly_vec3 color, fly_vec3 cast);

typedef struct fly_assignment {
    char name[FLY_NAME_SIZE];
    float value;
    const char *text; /* if the name has a dot, as those of a template's entries do */
    size_t length;
    bool is_faulty;
} fly_assignment;

/* Reads one "NAME=VALUE" from text, which may be NULL. False at the end, or at an error. */
bool fly_next_assignment(const char **cursor, fly_assignment *next, fly_error *error);

#endif
