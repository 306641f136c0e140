/* Colours that stand for values, and what a legend says of them. */
#ifndef FLY_MODEL_COLOR_SCALE_H
#define FLY_MODEL_COLOR_SCALE_H

#include "studio/scene/model/model.h"

typedef enum fly_palette {
    FLY_VIRIDIS,
    FLY_BLUE_WHITE_RED,
    FLY_RED_WHITE_BLUE,
    FLY_RAINBOW,
    FLY_PLDDT_CLASSES,
    FLY_SECONDARY_CLASSES,
} fly_palette;

typedef struct fly_color_scale {
    const char *choice; /* the "WHAT[:LOW,HIGH]" of the option that it is for */
    const char *title;
    fly_palette palette;
    float low, high;     /* the values at its ends. With classes, a value is the number of one */
    bool is_open[2];     /* some values lie beyond that end */
    const char *ends[2]; /* words for the ends, in place of numbers; or NULL */
    unsigned class_mask; /* the classes that the legend lists */
} fly_color_scale;

/* Whether a choice "WHAT[:LOW,HIGH]" has this WHAT. */
bool fly_choice_is(const char *choice, const char *name);

/* Sets the ends to the choice's range if it has one. Otherwise they are round numbers that hold all values but
 * outliers, and lie evenly about zero if `is_centered`. Values that are not finite are ignored. */
fly_result fly_color_scale_fit(fly_color_scale *scale, const float *values, size_t count, bool is_centered,
                               fly_error *error);

/* The model's scale for this choice, which is this one if it has none yet: so a film's frames, and the files of one
 * picture, share a legend. The pointer holds until the next call. */
const fly_color_scale *fly_model_keep_scale(const fly_model *model, const fly_color_scale *scale);

/* Whether a good share of the scale lies on each side of zero. */
bool fly_color_scale_is_signed(const fly_color_scale *scale);

/* Linear. A value that is not a number is grey. */
fly_vec3 fly_color_scale_at(const fly_color_scale *scale, float value);

/* A class's label, or NULL past the last and in a palette without classes. */
const char *fly_palette_class(fly_palette palette, int index);

#endif
