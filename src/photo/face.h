/* Faces are found and read by rendering a template face under many lights, and correlating each rendering with the
 * picture. */
#ifndef FLY_PHOTO_FACE_H
#define FLY_PHOTO_FACE_H

#include "core/shading/kernels.h"
#include "photo/face_template.h"
#include "photo/light_estimate.h"
#include "photo/working_image.h"

enum {
    FLY_POSE_X,
    FLY_POSE_Y,
    FLY_POSE_SIZE,
    FLY_POSE_LENGTH,
    FLY_POSE_YAW,
    FLY_POSE_PITCH,
    FLY_POSE_ROLL,
    FLY_POSE_COUNT
};

/* Where the template's middle is in the working image; the logarithms of pixels a millimetre, and of how much longer
 * than usual it is; and its turns. */
typedef struct fly_face_pose {
    float values[FLY_POSE_COUNT];
    float score;
} fly_face_pose;

#define FLY_FACE_MIDDLE (0.5f * (FLY_FACE_TOP + FLY_FACE_BOTTOM))

/* The face's axes in the camera's. */
void fly_pose_axes(const fly_face_pose *pose, fly_vec3 axes[3]);

/* Where each of its points falls in a picture of `scale` times the working image's size. */
void fly_pose_project(const fly_face_pose *pose, const fly_face_template *face, float scale, float *x, float *y);

/* Reads such a picture at those points. A weight is 0 where the point is off the picture, or hidden by the face itself.
 */
void fly_pose_sample(const fly_face_pose *pose, const fly_face_template *face, fly_grid grid, float scale, float *shown,
                     float *weights);

/* How likely a face is there, before its shape is looked at: from 0 to 1. */
float fly_pose_prior(const fly_working_image *image, const fly_face_pose *pose);

/* The correlation uses the direction of the brightness gradient along each diagonal, and hardly its size. So every part
 * of a face counts, and no single blob or edge can pass for one. Slopes are 0 where a weight is. */
void fly_find_slopes(fly_grid shown, const float *weights, float *falling, float *rising);

enum { FLY_FACE_CANDIDATES = 14 };

/* The likeliest places, roughly. Returns how many. */
int fly_detect_faces(const fly_working_image *image, const fly_face_template *face,
                     fly_face_pose poses[FLY_FACE_CANDIDATES], fly_arena *arena);

/* Fits each of the poses in place, and returns the best. Its score is up to about 0.38 by chance, and 0.4 to 0.65 for a
 * face. `usual` is what a detector expects; if it is NULL, an upright face of skin's colour is. */
fly_face_pose fly_fit_face(const fly_working_image *image, const fly_face_template *face, fly_face_pose *poses,
                           int count, const fly_face_pose *usual, fly_arena *arena);

/* The best of the likeliest places, or of the whole picture as a close crop, fitted. */
fly_face_pose fly_find_face(const fly_working_image *image, const fly_face_template *face, fly_arena *arena);

typedef struct fly_found_face {
    fly_working_image image; /* that the pose is in, which may be a close-up */
    fly_face_pose pose;
    float evidence; /* a detector's: from 0 for a doubtful face to 2 or more for a clear one */
} fly_found_face;

typedef fly_key_reading fly_face_key_reader(const fly_found_face *found, fly_arena *arena);

/* Without `read_key`, the template's fit alone finds the key. */
fly_light_estimate fly_estimate_face_light(const fly_found_face *found, const fly_face_template *face,
                                           fly_face_key_reader *read_key, fly_arena *arena);

#endif
