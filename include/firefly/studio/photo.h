/* Photos as files, and a picture of what was found in one. */
#ifndef FIREFLY_STUDIO_PHOTO_H
#define FIREFLY_STUDIO_PHOTO_H

#include "firefly/photo.h"
#include "firefly/studio/picture.h"

#define FLY_MAX_PHOTO_PIXELS 400e6

/* Upright, in sRGB, and shrunk to what analysis needs. `mask` names a picture of the same shape that is white, or
 * opaque, on the subject. `box` is left, top, width and height in the upright file's pixels, or all as shares from 0 to
 * 1. Either may be NULL. Errors name the file. */
FLY_API fly_photo *fly_photo_read(const char *path, const char *mask, const double *box, fly_error *error);
FLY_API void fly_photo_destroy(fly_photo *photo);

/* fly_photo_analyze, with a face detector and a network for painted objects, which are too large for the core. */
FLY_API fly_result fly_photo_find_look(const fly_photo *photo, fly_look *look, fly_error *error);

enum { FLY_EXPLANATION_PANEL = 300 }; /* pixels, to the right of the photo */

/* The photo with the subject's outline and the light's arrow, beside a ball in that light. Free its pixels with free.
 */
FLY_API fly_result fly_look_explain(const fly_look *look, const fly_photo *photo, fly_picture *picture,
                                    fly_error *error);

#endif
