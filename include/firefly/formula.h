/* The language that goals are written in; docs/goals.md is its manual.
 *
 *     avg_I(max_P(abs(brightness - gamma)))
 *
 * A formula parses to a tree of plain structs. Editors may also build trees of their own and print them. */
#ifndef FIREFLY_FORMULA_H
#define FIREFLY_FORMULA_H

#include "firefly/base.h"

typedef enum fly_term {
    FLY_TERM_NUMBER,
    FLY_TERM_PARAMETER,

    FLY_TERM_ADD,
    FLY_TERM_SUBTRACT,
    FLY_TERM_MULTIPLY,
    FLY_TERM_DIVIDE,
    FLY_TERM_POWER,
    FLY_TERM_NEGATE,

    FLY_TERM_ABS,
    FLY_TERM_SQRT,
    FLY_TERM_EXP,
    FLY_TERM_LOG,
    FLY_TERM_MIN,
    FLY_TERM_MAX,
    FLY_TERM_CLAMP,
    FLY_TERM_RAMP,

    FLY_TERM_PATH_AVG,
    FLY_TERM_PATH_MIN,
    FLY_TERM_PATH_MAX,
    FLY_TERM_IMAGE_AVG,
    FLY_TERM_IMAGE_MIN,
    FLY_TERM_IMAGE_MAX,

    FLY_TERM_BRIGHTNESS,
    FLY_TERM_VARIANCE,
    FLY_TERM_CONTRAST,
    FLY_TERM_LOCAL_CHANGE,
    FLY_TERM_IMAGE_VARIANCE,
    FLY_TERM_ENTROPY,
    FLY_TERM_INCIDENT_LEVEL,
    FLY_TERM_COLOR_ERROR,
    FLY_TERM_COLOR_DIFFERENCE,
    FLY_TERM_FALSE_EDGES,
    FLY_TERM_LOCAL_INVENTED,
    FLY_TERM_LOCAL_INVERTED,
    FLY_TERM_LOCAL_SPILL,
    FLY_TERM_LOCAL_BLOTCHES,
    FLY_TERM_OUTLINE_LOST,
    FLY_TERM_OUTLINE_BURNT,
    FLY_TERM_FRAME_BURNT,
    FLY_TERM_BACKGROUND,
    FLY_TERM_ILLUMINATION_X,
    FLY_TERM_ILLUMINATION_Y,
    FLY_TERM_ILLUMINATION_BETA,
    FLY_TERM_ILLUMINATION_ENTROPY,
    FLY_TERM_ILLUMINATION_CONTRAST,
    FLY_TERM_SHAPE,
    FLY_TERM_ALBEDO,
    FLY_TERM_DEPTH,
    FLY_TERM_RELATIVE_DEPTH,
    FLY_TERM_FORM_X,
    FLY_TERM_FORM_Y,
    FLY_TERM_FORM_Z,
    FLY_TERM_NORMAL_X,
    FLY_TERM_NORMAL_Y,
    FLY_TERM_NORMAL_Z,
    FLY_TERM_TENSOR_X,
    FLY_TERM_TENSOR_Y,
    FLY_TERM_TENSOR_GAP,
    FLY_TERM_POSITION_X,
    FLY_TERM_POSITION_Y,
    FLY_TERM_GLOSS,
    FLY_TERM_METAL,
    FLY_TERM_GLASS,
    FLY_TERM_MIRROR,
    FLY_TERM_ALBEDO_CONTRAST,
    FLY_TERM_EXAMPLE_BRIGHTNESS,
    FLY_TERM_SPOT_UNDO,
    FLY_TERM_LIGHT_X,
    FLY_TERM_LIGHT_Y,
    FLY_TERM_LIGHT_Z,
    FLY_TERM_ELEVATION,
    FLY_TERM_DISTANCE,
    FLY_TERM_HOST_BLOCK, /* see fly_goal_add_block. Its name is in `parameter` */
    FLY_TERM_LIGHT_WARMTH,
    FLY_TERM_BACK_STRENGTH,
    FLY_TERM_ADDED_SHARE,
    FLY_TERM_CURVATURE,
    FLY_TERM_COUNT
} fly_term;

typedef enum fly_term_kind { FLY_LEAF, FLY_OPERATOR, FLY_FUNCTION, FLY_REDUCTION, FLY_BUILDING_BLOCK } fly_term_kind;

enum { FLY_OVER_PATH = 1, FLY_OVER_IMAGE = 2 };

typedef struct fly_term_info {
    const char *name;
    fly_term_kind kind;
    int operand_count;
    unsigned domain; /* FLY_OVER_*: what a block varies over, or what a reduction removes */
    const char *help;
} fly_term_info;

/* NULL if `term` is not one of the above. */
FLY_API const fly_term_info *fly_term_describe(fly_term term);

#define FLY_NAME_SIZE 32
#define FLY_MAX_FORMULA_NODES 1024
#define FLY_MAX_FORMULA_DEPTH 64

typedef struct fly_formula {
    fly_term term;
    int column; /* where it stood in the text, from 1 */
    float number;
    char parameter[FLY_NAME_SIZE];
    const struct fly_formula *operands[3];
} fly_formula;

/* Parses text that must reduce to one number. Names that the language does not know become parameters. Returns the
 * root, or NULL with the column in `error`. */
FLY_API fly_formula *fly_formula_parse(const char *text, fly_error *error);
FLY_API void fly_formula_destroy(fly_formula *root);

/* Prints text that parses to the same tree, in any locale. Like snprintf, returns the length that it needs. */
FLY_API size_t fly_formula_print(const fly_formula *formula, char *text, size_t size);

#endif
