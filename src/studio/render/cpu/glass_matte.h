#ifndef FLY_CPU_GLASS_MATTE_H
#define FLY_CPU_GLASS_MATTE_H

#include "core/base/vec.h"

/* For a picture with alpha. Of a pixel's share of the page, `behind`, all but `bare` comes through glass. This makes
 * that share grey, and changes the pixel's linear colour to match, so that laid over `page` it looks as if drawn there.
 */
void fly_matte_glass(fly_vec3 page, fly_vec3 bare, fly_vec3 *behind, fly_vec3 *color);

#endif
