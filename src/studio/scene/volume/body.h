/* The outside of a body in a scan, and what lies round it. */
#ifndef FLY_VOLUME_BODY_H
#define FLY_VOLUME_BODY_H

#include "studio/scene/volume/volume.h"

/* The surface at `level`, smoothed, with its pits closed and nothing inside it. `air` is the value round the body. */
fly_result fly_skin_surface(const fly_volume *volume, const fly_field *field, bool is_ct, float air, float level,
                            fly_workers workers, fly_shape *shape, fly_error *error);

/* Turns a CT scanner's table into air, and returns whether there was one. */
bool fly_remove_table(const fly_volume *volume, const fly_field *field, float air);

#endif
