/* The rigs that a search may choose from: key, fill, back and ambient, as a function of a few numbers. Each number
 * is free, tied to the key, or pinned.
 *
 * A path is a circle (axis, distance, width, tilt) plus waves along it. The paper moves each control point by itself,
 * which nearly always raises the curvature; here the smooth changes are the coordinates. */
#ifndef FLY_DESIGN_H
#define FLY_DESIGN_H

#include "core/energy/settings.h"
#include "core/search/anneal.h"
#include "core/surface/surface.h"
#include "firefly/solver.h"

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
    FLY_LOG_AMBIENT,
    FLY_FIRST_WAVE, /* then, for each wave, one across the circle and one out of its plane */
    FLY_MAX_WAVES = 8,
    FLY_VARIABLE_COUNT = FLY_FIRST_WAVE + 2 * FLY_MAX_WAVES
};

#define FLY_START_DISTANCE 3.0f

enum { FLY_DESIGN_LIGHTS = 5 };

typedef struct fly_choice {
    float values[FLY_VARIABLE_COUNT];
} fly_choice;

typedef struct fly_design {
    fly_motion motion;
    float settings[FLY_SETTING_COUNT];
    bool is_directional; /* a still key at a fixed distance, with a free exposure */
    bool is_indoors;     /* no light may be far away */
    bool key_is_pinned, fill_is_tied;
    float reach;         /* of ambient occlusion */
    float key_intensity; /* at the metering distance */
    fly_choice start;

    fly_bounds bounds; /* of the free variables */
    int free_variables[FLY_MAX_DIMENSIONS];
    bool free_strength[FLY_EXTRA]; /* by role */

    int wave_count;
    float around[FLY_MAX_KEYS][2]; /* cosine and sine of each control point's angle */
    float waves[FLY_MAX_WAVES][FLY_MAX_KEYS];
} fly_design;

void fly_design_create(fly_design *design, const fly_goal *goal, const fly_pin pins[FLY_AMBIENT],
                       const fly_surface *surface);

/* From a point of the search to a value for every variable. */
fly_choice fly_design_choose(const fly_design *design, const float *point);

/* The centre of the key's path, or its place if it is still. */
fly_vec3 fly_design_key(const fly_choice *choice);

void fly_design_path(const fly_design *design, const fly_choice *choice, fly_track *path);

/* The rig with its key at one place, or on a path. The lights that travel with the key come first. */
size_t fly_design_lights(const fly_design *design, const fly_choice *choice, fly_vec3 key, const fly_track *path,
                         fly_light lights[FLY_DESIGN_LIGHTS]);

size_t fly_design_travelling_count(const fly_design *design);

#endif
