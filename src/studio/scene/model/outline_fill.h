/* Fills the outlines that a plane makes with a surface. */
#ifndef FLY_MODEL_OUTLINE_FILL_H
#define FLY_MODEL_OUTLINE_FILL_H

#include "studio/scene/model/model.h"

/* Takes segments in the plane z = 0, as pairs of fly_vec3 in any order, whose ends meet exactly. Gives a shape that
 * faces +z and covers what they enclose, and returns its area. A line that is far from closing encloses nothing. */
float fly_fill_outline(const GArray *ends, fly_shape *shape);

#endif
