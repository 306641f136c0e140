#ifndef FLY_MODEL_ISOSURFACE_H
#define FLY_MODEL_ISOSURFACE_H

#include "studio/scene/model/field.h"
#include "studio/scene/model/model.h"

/* Two triangles that share the quad's shorter diagonal. */
static inline void fly_split_quad(const fly_vec3 *p, const uint32_t ring[4], uint32_t triangles[6])
{
    static const int corners[6] = {0, 1, 2, 0, 2, 3};
    int first = fly_length(fly_sub(p[ring[0]], p[ring[2]])) > fly_length(fly_sub(p[ring[1]], p[ring[3]]));
    for (int k = 0; k < 6; k++) {
        triangles[k] = ring[(first + corners[k]) % 4];
    }
}

/* The boundary of where the field is above `level`, in grid units, closed where it meets the grid's walls. */
fly_result fly_isosurface(const fly_field *field, float level, fly_workers workers, fly_shape *shape, fly_error *error);

#endif
