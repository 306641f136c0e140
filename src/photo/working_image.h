/* A photo at the size that it is studied at, with its subject. */
#ifndef FLY_PHOTO_WORKING_IMAGE_H
#define FLY_PHOTO_WORKING_IMAGE_H

#include "core/base/grid.h"
#include "firefly/photo.h"

typedef struct fly_working_image {
    fly_grid rgb[3], grey; /* as displayed, from 0 to 1 */
    fly_grid mask;         /* the photo's own, or else empty until a subject is found */
    bool has_color;
    fly_box place; /* in the photo, as shares of it */
} fly_working_image;

enum { FLY_WORKING_SIDE = 384 };

/* Of the photo's box, reduced by a whole factor to at most `side` pixels across. */
fly_result fly_working_image_create(fly_working_image *image, const fly_photo *photo, int side, fly_arena *arena,
                                    fly_error *error);

fly_vec3 fly_working_color(const fly_working_image *image, float x, float y);

/* A new mask for the image: an upright oval, in its pixels. */
fly_grid fly_mask_oval(const fly_working_image *image, float x, float y, float half_width, float half_height,
                       fly_arena *arena);

/* Sets the mask to what stands clear of a plain or smoothly shaded backdrop. False if there is no such backdrop. */
bool fly_segment_backdrop(fly_working_image *image, fly_arena *arena);

/* Sets it to whatever is most cut off from the picture's edge. */
void fly_segment_salient(fly_working_image *image, fly_arena *arena);

#endif
