/* Where to put a volume's surface when no level is given. `range` holds the field's least and greatest values. */
#ifndef FLY_VOLUME_LEVELS_H
#define FLY_VOLUME_LEVELS_H

#include "studio/scene/volume/volume.h"

/* The boundary between air and the body. */
float fly_scan_level(const fly_field *field, const float range[2]);

/* For lobes of either sign in a background of zero, the magnitude that parts them from it. NAN for any other field. */
float fly_signed_level(const fly_volume *volume, const fly_field *field, const float range[2]);

/* Water's value if the scan is a CT, and otherwise NAN. Air's is 1000 less. */
float fly_ct_water(const fly_field *field, const float range[2]);

/* The value that this share of the voxels lie below. */
float fly_field_quantile(const fly_field *field, const float range[2], double share);

#endif
