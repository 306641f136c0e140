/* Goals that put a given look on a model. A look is plain data; photo.h finds one in a picture. */
#ifndef FIREFLY_MATCH_H
#define FIREFLY_MATCH_H

#include "firefly/goal.h"

/* The measures of Zupko and Seif El-Nasr, "A tool for Adaptive Lighting Design", section 5.2. */
typedef struct fly_illumination {
    float x, y;     /* cosine and sine of theta, the way in which the picture brightens: right and up */
    float beta;     /* how far the light sits that way: 0 in the middle, 1 at the outline */
    float entropy;  /* in 30 bins, from 0 to 1 */
    float contrast; /* 1 less the darker half's brightness over the brighter half's */
} fly_illumination;

typedef enum fly_photo_subject {
    FLY_OBJECT, /* marked, or standing clear of a plain backdrop */
    FLY_FACE,
    FLY_SCENE, /* neither: whatever stands out most */
} fly_photo_subject;

enum { FLY_LOOK_SIDE = 128 };

/* Plain data. Directions are unit vectors: x right, y up, z towards the camera. */
typedef struct fly_look {
    fly_photo_subject sitter;
    fly_vec3 to_light;
    float key_to_fill;
    float shade;     /* the shadow side's displayed brightness over the lit side's */
    float lightness; /* the same for the whole subject */
    float softness_degrees;
    fly_vec3 key_color, fill_color; /* linear, of luminance 1 */
    float rim;                      /* its intensity over the key's; 0 if there is none */
    fly_vec3 to_rim;
    float confidence; /* the chance that `to_light` is within 20 degrees of the truth */
    fly_illumination illumination;

    /* The subject, stretched from its box to a square. */
    float box[4]; /* left, top, width and height, as shares of the picture */
    float aspect; /* of that, in pixels */
    uint8_t brightness[FLY_LOOK_SIDE][FLY_LOOK_SIDE], coverage[FLY_LOOK_SIDE][FLY_LOOK_SIDE];
    float face[5]; /* if it is one: the middle as shares of the picture, two radii as shares of its height, and the roll
                    */

    /* Any of these may be left zero. */
    fly_vec3 face_forward, face_up; /* where a face looks, and its crown */
    fly_vec3 to_fill;               /* zero if the fill shows no side of its own */
    fly_vec3 rim_color;             /* zero for the key's */
    fly_vec3 cast; /* the rest of the lit side's colour, which may be light or paint; linear, of luminance 1 */
    bool has_backdrop;
    fly_vec3 backdrop; /* linear, as displayed */
} fly_look;

/* The light that gives a matte ball this theta and beta: all that the paper's measures say without a model. */
FLY_API fly_vec3 fly_illumination_to_light(const fly_illumination *illumination);

typedef enum fly_match_method {
    FLY_MATCH_FIT,   /* the look's own lights, adjusted until the model appears as the example does */
    FLY_MATCH_PAPER, /* a descent over the response surface, towards the example's illumination */
} fly_match_method;

/* The look is copied. The setting `example-blend` runs from the light that the solver's lamps suggest (0) to the
 * example's (1). */
FLY_API fly_goal *fly_goal_create_match(const fly_look *look, fly_match_method method, fly_motion motion,
                                        fly_error *error);

#endif
