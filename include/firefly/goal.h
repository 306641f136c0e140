/* A goal is a named energy formula with its rig settings. Lower energy is better. */
#ifndef FIREFLY_GOAL_H
#define FIREFLY_GOAL_H

#include "firefly/formula.h"

typedef enum fly_motion { FLY_STILL, FLY_MOVING } fly_motion;

/* A goal as it is written down: in the catalogue, in a goal file, or by a host. */
typedef struct fly_goal_text {
    const char *name;
    const char *summary;
    const char *energy;
    const char *settings;       /* "NAME=VALUE ...": parameters of the formula and settings of the rig; or NULL */
    const char *still_energy;   /* optional: replaces `energy` for a still rig */
    const char *still_settings; /* optional: applied after `settings` for a still rig */
    const struct fly_installation *installation; /* optional: lamps in a room; see firefly/fixtures.h */
} fly_goal_text;

/* The built-in goals; NULL past the last. The first is the default. */
FLY_API const fly_goal_text *fly_catalogue_at(size_t index);
FLY_API const fly_goal_text *fly_catalogue_find(const char *name, fly_error *error);

/* A setting that every goal has. */
typedef struct fly_setting_info {
    const char *name;
    float standard; /* NAN for "auto" */
    float low, high;
    bool whole;
    bool may_be_auto;
    const char *help;
    const char *const *choices; /* names for the values from 0 up, ended by NULL; or NULL for a plain number */
} fly_setting_info;

/* NULL past the last. */
FLY_API const fly_setting_info *fly_setting_at(size_t index);

typedef struct fly_goal fly_goal;

FLY_API fly_goal *fly_goal_create(const fly_goal_text *text, fly_motion motion, fly_error *error);
FLY_API fly_goal *fly_goal_copy(const fly_goal *goal, fly_error *error);
FLY_API void fly_goal_destroy(fly_goal *goal);

/* Sets a parameter of the formula or a setting of the rig. NAN means "auto". */
FLY_API fly_result fly_goal_set(fly_goal *goal, const char *name, float value, fly_error *error);

/* NAN if it is "auto", has no value yet, or is unknown. */
FLY_API float fly_goal_get(const fly_goal *goal, const char *name);

/* Sets several from text: "alpha=0.9 key-to-fill=auto key-shape=ring". */
FLY_API fly_result fly_goal_assign(fly_goal *goal, const char *assignments, fly_error *error);

/* One picture's tiles, a row of `count` for each building block of that name. */
typedef struct fly_tiles {
    size_t count;
    const float *weight; /* in avg_I. They sum to 1 */
    const float *brightness, *albedo, *normal[3], *x, *y, *depth;
    fly_vec3 key; /* its position, in the subject's space */
} fly_tiles;

/* Writes a value for each tile, from its arguments alone: results are cached, and workers call it at once. */
typedef void fly_block_function(void *user, const fly_tiles *tiles, float *values);

/* Makes a parameter of the formula a building block that varies over image and path, as `brightness` does. */
FLY_API fly_result fly_goal_add_block(fly_goal *goal, const char *name, fly_block_function *compute, void *user,
                                      fly_error *error);

/* Fails if a parameter has no value or two settings disagree. The solver checks this too. */
FLY_API fly_result fly_goal_check(const fly_goal *goal, fly_error *error);

/* Whether its template builds a studio: it has a dark card, or sets a roll, aspect, above or below. A
 * director cannot blend those, so such a goal is for fly_solve. */
FLY_API bool fly_goal_is_studio(const fly_goal *goal);

/* The tree belongs to the goal. */
FLY_API const fly_formula *fly_goal_formula(const fly_goal *goal);

#endif
