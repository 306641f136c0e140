/* Colours that stand for values, and what a legend says of them. */
#ifndef FLY_MODEL_COLOR_SCALE_H
#define FLY_MODEL_COLOR_SCALE_H

#include "firefly/vec.h"
#include "studio/io/errors.h"
#include "studio/scene/model/texture.h"

#include <glib.h>

typedef enum fly_palette {
    FLY_VIRIDIS,
    FLY_BLUE_WHITE_RED,
    FLY_RED_WHITE_BLUE,
    FLY_RAINBOW,
    FLY_PLDDT_CLASSES,
    FLY_SECONDARY_CLASSES,
} fly_palette;

enum { FLY_MOST_CLASSES = 12 };

typedef struct fly_color_class {
    const char *name;
    fly_vec3 color; /* linear */
} fly_color_class;

typedef struct fly_color_scale {
    const char *choice; /* the "WHAT[:LOW,HIGH]" of the option that it is for */
    const char *title;
    fly_palette palette;
    float low, high;                           /* the values at its ends. With classes, a value is the number of one */
    bool is_open[2];                           /* some values lie beyond that end */
    const char *ends[2];                       /* words for the ends, in place of numbers; or NULL */
    fly_color_class classes[FLY_MOST_CLASSES]; /* that the legend lists, in place of a range */
    int class_count;
    bool has_more_classes; /* than there is room for */
} fly_color_scale;

/* Whether a choice "WHAT[:LOW,HIGH]" has this WHAT. */
bool fly_choice_is(const char *choice, const char *name);

/* Sets the ends to the choice's range if it has one. Otherwise they are round numbers that hold all values but
 * outliers, and lie evenly about zero if `is_centered`. Values that are not finite are ignored. */
fly_result fly_color_scale_fit(fly_color_scale *scale, const float *values, size_t count, bool is_centered,
                               fly_error *error);

/* Opens the ends that the least and the greatest value lie beyond. */
void fly_color_scale_admit(fly_color_scale *scale, const float extremes[2]);

/* The listed scale for this choice, which is this one if there is none yet: so a film's frames, and the files of one
 * picture, share a legend. The pointer holds until the next call. */
const fly_color_scale *fly_keep_scale(GArray *scales, const fly_color_scale *scale);

/* The last of the options "[NAME=]WHAT" that colours by this field, or NULL. */
const char *const *fly_find_choice(const char *const *colors, const char *field);

/* Whether a good share of the scale lies on each side of zero. */
bool fly_color_scale_is_signed(const fly_color_scale *scale);

/* Linear. A value that is not a number is grey. */
fly_vec3 fly_color_scale_at(const fly_color_scale *scale, float value);

/* The scale as a picture, and a value's place in it. Triangles then show the scale's colours between their corners,
 * which a blend of the corners' colours would not. Free with g_free. */
fly_texture *fly_color_scale_texture(const fly_color_scale *scale);
void fly_color_scale_uv(const fly_color_scale *scale, float value, float uv[2]);

/* Lists a class, unless one has that name and colour. */
void fly_color_scale_add_class(fly_color_scale *scale, fly_color_class added);

/* Lists those of the palette's own classes whose bits are set. */
void fly_color_scale_list_palette(fly_color_scale *scale, unsigned mask);

#endif
