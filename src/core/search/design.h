/* The rigs that a search may choose from: key, fill, back and ambient, as a function of a few numbers. Each number
 * is free, tied to the key, or pinned.
 *
 * A path is a circle (axis, distance, width, tilt) plus waves along it. The paper moves each control point by itself,
 * which nearly always raises the curvature; here the smooth changes are the coordinates. */
#ifndef FLY_DESIGN_H
#define FLY_DESIGN_H

#include "core/energy/settings.h"
#include "core/search/anneal.h"
#include "core/search/brief.h"

enum {
    FLY_KEY_AZIMUTH,
    FLY_KEY_ELEVATION,
    FLY_LOG_DISTANCE,
    FLY_CONE,
    FLY_TILT_X,
    FLY_TILT_Y,
    FLY_LOG_EXPOSURE,
    FLY_FILL_AZIMUTH,
    FLY_FILL_ELEVATION,
    FLY_LOG_FILL,
    FLY_BACK_AZIMUTH,
    FLY_BACK_ELEVATION,
    FLY_LOG_BACK,
    FLY_LOG_MIRROR, /* the second back light over the first */
    FLY_LOG_AMBIENT,
    FLY_SOFTENING,                  /* degrees added to the key's size */
    FLY_WARMTH,                     /* the key's mean, then the cosine and sine of its change round the loop */
    FLY_DWELL = FLY_WARMTH + 3,     /* how long the key lingers: cosine and sine at one turn, and at two */
    FLY_FIRST_WAVE = FLY_DWELL + 4, /* then, for each wave, one across the circle and one out of its plane */
    FLY_MAX_WAVES = 8,
    FLY_VARIABLE_COUNT = FLY_FIRST_WAVE + 2 * FLY_MAX_WAVES
};

#define FLY_START_DISTANCE 3.0f

enum { FLY_DESIGN_LIGHTS = 6 };

typedef struct fly_choice {
    float values[FLY_VARIABLE_COUNT];
} fly_choice;

typedef struct fly_design {
    fly_motion motion;
    float settings[FLY_SETTING_COUNT];
    bool is_directional; /* a still key at a fixed distance, with a free exposure */
    bool is_indoors;     /* no light may be far away */
    bool key_is_pinned, fill_is_tied, has_reflector;
    bool is_fitted; /* to a picture of this very model */
    int most_shadows;
    unsigned lacks;      /* the host's */
    float fill_distance; /* 0 for a directional fill */
    float reach;         /* of ambient occlusion */
    float key_intensity; /* at the metering distance */
    float own_light;     /* the share of the light that the scene's lamps leave to the rig */
    float mood;          /* scales an automatic brightness */
    fly_vec3 tints[2];   /* of the key, and of fill and ambient light */
    fly_choice start;

    fly_bounds bounds; /* of the free variables */
    int free_variables[FLY_MAX_DIMENSIONS];
    float most_off_axis;           /* of the key, in radians */
    float least_fill;              /* over the key */
    bool free_strength[FLY_EXTRA]; /* by role */

    int wave_count;
    float around[FLY_MAX_KEYS][2]; /* cosine and sine of each control point's angle */
    float waves[FLY_MAX_WAVES][FLY_MAX_KEYS];
} fly_design;

/* `clearance` is how far lights can go; see fly_clearance. `brief` is NULL unless the goal has an example. */
void fly_design_create(fly_design *design, const fly_goal *goal, const fly_solver_options *options,
                       const fly_surface *surface, float clearance, const fly_brief *brief);

/* Lets the search choose a variable, from its start. Angles are in degrees. */
void fly_design_free(fly_design *design, int variable, float low, float high, float step);
void fly_design_free_angle(fly_design *design, int variable, float low, float high, float step);

/* Starts a light's two angles here, unless it is pinned. */
void fly_design_aim(fly_design *design, int azimuth_variable, fly_pin pin, float azimuth, float elevation);

/* Fill, back and ambient light for a goal with an example. */
void fly_design_follow_brief(fly_design *design, const fly_brief *brief, const fly_pin pins[FLY_AMBIENT],
                             const fly_surface *surface);

/* The start, with its key turned this way and this share of fill. */
fly_choice fly_design_choice_for(const fly_design *design, fly_vec3 to_light, float fill);

/* From a point of the search to a value for every variable, and back. */
fly_choice fly_design_choose(const fly_design *design, const float *point);
void fly_design_locate(const fly_design *design, const fly_choice *choice, float *point);

#endif
