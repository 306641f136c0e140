/* A scan's voxels to the surface at one level. */
#ifndef FLY_VOLUME_H
#define FLY_VOLUME_H

#include "scene/formats/scalar.h"
#include "scene/isosurface.h"

#define FLY_MAX_VOXELS 2147483648.0

typedef struct fly_volume {
    double size[3];
    const char *bytes; /* the first voxel; x runs fastest */
    size_t stride;     /* between voxels, in bytes */
    fly_scalar type;
    bool is_big_endian;
    double slope, intercept;
    fly_affine to_file; /* from voxel numbers */
    bool is_oriented;   /* the file says which way is up, and the reader has told the model */
} fly_volume;

/* Checks the size alone, before any data is read. */
fly_result fly_volume_check(const fly_volume *volume, fly_error *error);

fly_result fly_volume_add_surface(const fly_volume *volume, fly_model *model, fly_error *error);

#endif
