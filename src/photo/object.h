#ifndef FLY_PHOTO_OBJECT_H
#define FLY_PHOTO_OBJECT_H

#include "photo/light_estimate.h"
#include "photo/working_image.h"

typedef fly_key_reading fly_object_key_reader(const fly_working_image *image, fly_arena *arena);

/* The light on the masked subject, of unknown shape. The estimate has no samples if the subject is too thin.
 * `to_rim` is zero unless a rim light is known. Without `read_key`, a few statistics of the picture stand in. */
fly_light_estimate fly_estimate_object_light(const fly_working_image *image, fly_vec3 to_rim,
                                             fly_object_key_reader *read_key, fly_arena *arena);

#endif
