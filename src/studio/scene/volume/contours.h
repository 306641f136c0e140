/* A field's surfaces, at the options' levels or at its own. */
#ifndef FLY_VOLUME_CONTOURS_H
#define FLY_VOLUME_CONTOURS_H

#include "studio/scene/model/box.h"
#include "studio/scene/volume/volume.h"

enum { FLY_MOST_LEVELS = 16 };

/* Checks only how a level is written. */
fly_result fly_level_check(const char *text, fly_error *error);

/* Adds a node for each level. If a cut is to show the values, this gives the model a scan, whose field the caller
 * fills. */
fly_result fly_volume_add_levels(const fly_volume *volume, const fly_field *field, const float range[2],
                                 fly_model *model, fly_error *error);

#define FLY_SITE_MARGIN 1.0f /* angstroms round a site, in which its surface closes */

/* What holds a site and its margin, in the numbers of a grid. */
fly_box fly_site_box(const fly_map_site *site, const fly_affine *to_file);

/* The surface at `level`, cut down to the model's site. `sign` is 1 for the higher values, or -1 for the lower. */
fly_result fly_site_surface(const fly_volume *volume, const fly_field *field, const fly_map_site *site, float level,
                            float sign, fly_workers workers, fly_shape *shape, fly_error *error);

/* For an index below a model's `tissue_count`. */
const char *fly_tissue_name(size_t index);

#endif
