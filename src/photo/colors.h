/* The colours of a look's lights, and of its backdrop. */
#ifndef FLY_PHOTO_COLORS_H
#define FLY_PHOTO_COLORS_H

#include "photo/light_estimate.h"
#include "photo/working_image.h"

/* The look must have its subject, its shade and its lights' directions. In a scene, a change of colour across the
 * picture also places the fill. */
void fly_find_colors(const fly_working_image *image, const fly_light_estimate *estimate, fly_look *look);

/* From what lies round the look's subject, outside the image's mask. */
void fly_find_backdrop(const fly_working_image *image, fly_look *look);

#endif
