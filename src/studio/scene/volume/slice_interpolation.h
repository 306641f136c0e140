/* Fills the gaps between thick slices, in a picture that crosses them. */
#ifndef FLY_VOLUME_SLICE_INTERPOLATION_H
#define FLY_VOLUME_SLICE_INTERPOLATION_H

#include "studio/scene/model/isosurface.h"

/* `rows` has a line of each slice, and the slices are `gap` of its samples apart. The result has `steps` rows for each
 * gap, and every `steps`-th is a given one. */
fly_field fly_interpolate_slices(const fly_field *rows, float gap, int steps);

#endif
