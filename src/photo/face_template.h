/* A plain face, built from a few bumps and marks. Lengths are millimetres from between the eyes:
 * x to the picture's right, y up, z forwards. */
#ifndef FLY_PHOTO_FACE_TEMPLATE_H
#define FLY_PHOTO_FACE_TEMPLATE_H

#include "core/base/arena.h"
#include "core/base/vec.h"

#define FLY_FACE_TOP 40.0f
#define FLY_FACE_BOTTOM (-102.0f)
#define FLY_FACE_HALF_WIDTH 57.0f

enum {
    FLY_FACE_COLUMNS = 24,
    FLY_FACE_ROWS = 30,
    FLY_FACE_POINTS = FLY_FACE_COLUMNS * FLY_FACE_ROWS,
    FLY_FACE_AZIMUTHS = 16
};

typedef struct fly_face_template {
    _Alignas(64) float position[3][FLY_FACE_POINTS];
    float normal[3][FLY_FACE_POINTS];
    float weight[FLY_FACE_POINTS];                      /* 1 within the oval, and 0 in the grid's corners */
    float albedo[FLY_FACE_POINTS];                      /* linear, with the skin's as 1 */
    float horizons[FLY_FACE_AZIMUTHS][FLY_FACE_POINTS]; /* the least z of a light that is seen, by its side */
} fly_face_template;

/* NULL without memory. */
fly_face_template *fly_face_template_create(fly_arena *arena);

/* Mirrored pairs, over all directions that are not well behind the face. */
fly_vec3 fly_face_direction(int index, int count);

/* What each point gets of a key with this angular radius, in radians. */
void fly_face_template_light(const fly_face_template *face, fly_vec3 to_light, float softness, float *lit);

/* As it would be displayed under a soft key and a fill. */
void fly_face_template_draw(const fly_face_template *face, fly_vec3 to_light, float *shown);

#endif
