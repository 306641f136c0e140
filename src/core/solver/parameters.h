/* The rigs that a search may choose from: a goal's template, within what the walls and the host allow, as a function of
 * a few numbers.
 *
 * A path is a circle (axis, distance, width, tilt) plus waves along it. The paper moves each control point by itself,
 * which nearly always raises the curvature; here the smooth changes are the coordinates. */
#ifndef FLY_SOLVER_PARAMETERS_H
#define FLY_SOLVER_PARAMETERS_H

#include "core/energy/shorthands.h"
#include "core/optimize/optimizer.h"
#include "core/solver/match_target.h"

/* Angles are in radians, sizes in degrees, and distances and strengths are logarithms. */
enum {
    FLY_LOG_GAIN,       /* on every light; the meter sets it */
    FLY_LOG_FILL_GAINS, /* and these, on the fill at even moments of the loop */
    FLY_FILL_KEYS = 16,
    FLY_CONE = FLY_LOG_FILL_GAINS + FLY_FILL_KEYS,
    FLY_TILT_X,
    FLY_TILT_Y,
    FLY_WARMTH_WAVE,                 /* cosine and sine of the key's change of warmth round the loop */
    FLY_DWELL = FLY_WARMTH_WAVE + 2, /* how long the key lingers: cosine and sine at one turn, and at two */
    FLY_FIRST_WAVE = FLY_DWELL + 4,  /* then, for each wave, one across the circle and one out of its plane */
    FLY_MAX_WAVES = 8,
    FLY_FIRST_LIGHT_VARIABLE = FLY_FIRST_WAVE + 2 * FLY_MAX_WAVES,
    FLY_VARIABLE_COUNT = FLY_FIRST_LIGHT_VARIABLE + FLY_MAX_TEMPLATE_LIGHTS * FLY_SEARCHABLE_COUNT
};

#define FLY_VARIABLE(light, parameter) (FLY_FIRST_LIGHT_VARIABLE + (light)*FLY_SEARCHABLE_COUNT + (parameter))

enum {
    FLY_KEY_AZIMUTH = FLY_VARIABLE(FLY_KEY_LIGHT, FLY_AZIMUTH),
    FLY_KEY_ELEVATION = FLY_VARIABLE(FLY_KEY_LIGHT, FLY_ELEVATION),
    FLY_LOG_DISTANCE = FLY_VARIABLE(FLY_KEY_LIGHT, FLY_DISTANCE),
    FLY_LOG_FILL = FLY_VARIABLE(FLY_FILL_LIGHT, FLY_STRENGTH),
};

typedef struct fly_candidate {
    float values[FLY_VARIABLE_COUNT];
} fly_candidate;

/* Those that one search moves. */
typedef struct fly_free_variables {
    fly_bounds bounds;
    int variables[FLY_MAX_DIMENSIONS];
} fly_free_variables;

typedef struct fly_parameters {
    fly_motion motion;
    float settings[FLY_SETTING_COUNT];
    fly_template lights;                     /* every entry is set */
    bool travels[FLY_MAX_TEMPLATE_LIGHTS];   /* it changes with the key's place */
    bool falls_off[FLY_MAX_TEMPLATE_LIGHTS]; /* and dims with the key's distance */
    bool free_strength[FLY_ROLE_COUNT];      /* of any light with that role */
    bool is_indoors;                         /* no light may be far away */
    bool key_is_pinned;
    bool meters_each;    /* every candidate is exposed by the meter. Otherwise the key's distance sets the brightness */
    bool meters_path;    /* or the whole path is exposed by it, once that is found */
    bool varies_fill;    /* to hold the mean brightness along that path */
    bool holds_distance; /* the path lies on a sphere */
    fly_sphere hollow;   /* that the hollow light circles; of radius 0 if there is none */
    unsigned lacks;      /* the host's */
    float reach;         /* of ambient occlusion */
    fly_vec3 tints[3];   /* of the key; of fill and ambient light; and of back lights */
    fly_panorama *panorama; /* of the ambient light, or NULL */
    fly_vec3 zenith;        /* the world's up, in the subject's space */
    fly_candidate start;

    /* Round a moving key, the steady variables are searched first, and then the path. */
    fly_free_variables free, steady;

    int wave_count;
    float around[FLY_MAX_KEYS][2]; /* cosine and sine of each control point's angle */
    float waves[FLY_MAX_WAVES][FLY_MAX_KEYS];
} fly_parameters;

/* `clearance` is how far lights can go; see fly_clearance. `match_target` is NULL unless the goal has an example. Fails
 * if too many entries are free. */
fly_result fly_parameters_create(fly_parameters *parameters, const fly_goal *goal, const fly_solver_options *options,
                                 const fly_surface *surface, float clearance, const fly_match_target *match_target,
                                 fly_error *error);

static inline const fly_entry *fly_parameters_entry(const fly_parameters *parameters, int light,
                                                    fly_light_parameter parameter)
{
    return &parameters->lights.lights[light].entries[parameter];
}

static inline bool fly_is_hollow_light(const fly_parameters *parameters, int light)
{
    return light == FLY_HEAD_LIGHT && parameters->hollow.radius > 0.0f;
}

/* From a variable to its entry's own unit. */
float fly_entry_value(const fly_entry *entry, fly_light_parameter parameter, float variable);

/* The start, with its key turned this way and this share of fill. */
fly_candidate fly_candidate_with_key(const fly_parameters *parameters, fly_vec3 to_light, float fill);

/* From a point of a search to a value for every variable, and back. */
fly_candidate fly_candidate_from_point(const fly_parameters *parameters, const fly_free_variables *free,
                                       const float *point);
void fly_candidate_to_point(const fly_free_variables *free, const fly_candidate *candidate, float *point);

#endif
