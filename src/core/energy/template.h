/* A rig template: a list of lights, in which each parameter is fixed, free within bounds, or tied to another light's.
 * docs/goals.md gives the text that sets an entry. */
#ifndef FLY_TEMPLATE_H
#define FLY_TEMPLATE_H

#include "firefly/formula.h"
#include "firefly/rig.h"

typedef enum fly_light_parameter {
    FLY_AZIMUTH, /* degrees to the right of the camera */
    FLY_ELEVATION,
    FLY_DISTANCE, /* in radii; INFINITY for a directional light */
    FLY_STRENGTH, /* over the key's. The key's own is over what the meter asks for */
    FLY_SIZE,     /* angular radius in degrees */
    FLY_WARMTH,
    FLY_ROLL, /* this and the next five are the members of fly_light that have their names */
    FLY_ASPECT,
    FLY_FEATHER,
    FLY_GRADE,
    FLY_ABOVE,
    FLY_BELOW,
    FLY_SEARCHABLE_COUNT,             /* the rest are choices, and always fixed */
    FLY_SHAPE = FLY_SEARCHABLE_COUNT, /* 0 is a disc, and the rest fly_area plus 1 */
    FLY_SHADOWS,
    FLY_ROLE,
    FLY_LEAST_MIRROR, /* the light is out unless the subject's mean material.mirror is at least this */
    FLY_LIGHT_PARAMETER_COUNT
} fly_light_parameter;

typedef enum fly_entry_kind { FLY_UNSET, FLY_FIXED, FLY_FREE, FLY_TIED } fly_entry_kind;

typedef struct fly_entry {
    fly_entry_kind kind;
    float value;     /* or where a free one starts, or what a tied one adds */
    float low, high; /* of a free one */
    int source;      /* a tied one is `gain` times the same parameter of this earlier light */
    float gain;
} fly_entry;

static inline fly_entry fly_fixed(float value)
{
    return (fly_entry){FLY_FIXED, .value = value};
}

static inline fly_entry fly_free(float low, float start, float high)
{
    return (fly_entry){FLY_FREE, start, .low = low, .high = high};
}

static inline fly_entry fly_tied(int source, float gain, float offset)
{
    return (fly_entry){FLY_TIED, offset, .source = source, .gain = gain};
}

typedef struct fly_template_light {
    char name[FLY_NAME_SIZE];
    bool is_lit;
    fly_entry entries[FLY_LIGHT_PARAMETER_COUNT];
} fly_template_light;

static inline bool fly_is_for_mirrors(const fly_template_light *light)
{
    return light->entries[FLY_LEAST_MIRROR].value > 0.0f;
}

/* Every template starts with the lights that the settings speak of. */
enum {
    FLY_KEY_LIGHT,
    FLY_FILL_LIGHT,
    FLY_BACK_LIGHT,
    FLY_MIRROR_LIGHT,
    FLY_HEAD_LIGHT,
    FLY_AMBIENT_LIGHT,
    FLY_STANDARD_LIGHTS,
    FLY_MAX_TEMPLATE_LIGHTS = 64
};

typedef struct fly_template {
    int count;
    fly_template_light lights[FLY_MAX_TEMPLATE_LIGHTS];
} fly_template;

extern const char *const fly_lamp_shape_names[], *const fly_fill_shape_names[];

enum { FLY_ENTRY_SIZE = 4 * FLY_NAME_SIZE };

/* Reads a number, a range or a tie, and cuts the text up. For a tie, `source` is the LIGHT.PARAMETER within it. A range
 * of ratios starts from its geometric middle. */
bool fly_entry_read(char *text, bool is_ratio, fly_entry *entry, const char **source);

/* The standard lights, none lit and with no entry set. */
void fly_template_clear(fly_template *lights);

/* Sets the entry LIGHT.PARAMETER from text of this length, or to a number. Either lights that light. LIGHT.role adds
 * one. */
fly_result fly_template_assign(fly_template *lights, const char *name, const char *text, size_t length,
                               fly_error *error);
fly_result fly_template_set(fly_template *lights, const char *name, float value, fly_error *error);

/* NAN unless the entry is fixed. */
float fly_template_get(const fly_template *lights, const char *name);

/* Copies the entries that are set in `over`, and any lights that it adds. */
void fly_template_overlay(fly_template *lights, const fly_template *over);

#endif
