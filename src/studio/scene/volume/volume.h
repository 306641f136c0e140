/* Voxels to surfaces: one for each level of a scan or a map, and one for each region of a label map. */
#ifndef FLY_VOLUME_VOLUME_H
#define FLY_VOLUME_VOLUME_H

#include "studio/io/scalar.h"
#include "studio/io/volume_size.h"
#include "studio/scene/model/isosurface.h"

/* What the several numbers of one voxel are. Of a series, only the first is drawn. */
typedef enum fly_components { FLY_SERIES, FLY_LAYERS, FLY_COLOR_CHANNELS } fly_components;

/* What a file says of one label. */
typedef struct fly_label_entry {
    double value; /* NAN for any in its layer */
    size_t layer;
    const char *name; /* kept by the model, or NULL */
    bool has_color;
    fly_vec3 color;
    bool shares_color; /* with others of its tissue */
} fly_label_entry;

/* What the format says that the values are. */
typedef enum fly_field_kind { FLY_ANY_FIELD, FLY_CRYSTAL_MAP, FLY_MICROSCOPE_MAP, FLY_QUANTUM_FIELD } fly_field_kind;

typedef struct fly_volume {
    double size[3];
    const char *bytes; /* the first voxel; x runs fastest */
    size_t stride;     /* between voxels, in bytes */
    fly_components components;
    size_t component_count, component_stride;
    fly_scalar type;
    bool is_big_endian;
    double slope, intercept;
    fly_affine to_file;        /* from voxel numbers */
    bool is_oriented;          /* the file says which way is up, and the reader has told the model */
    bool is_label_map;         /* by its header. One that does not say so may be one too */
    const GArray *label_table; /* of fly_label_entry, or NULL */
    fly_field_kind kind;
    double mean, deviation; /* of a density map, over its whole cell. The deviation is 0 if it is not known */
    bool is_difference_map;
} fly_volume;

static inline size_t fly_volume_count(const fly_volume *volume)
{
    return (size_t)(volume->size[0] * volume->size[1] * volume->size[2]);
}

/* Between voxels, in the file's units; or 1 if the header's is of no use. */
static inline float fly_volume_spacing(const fly_volume *volume, int axis)
{
    const float spacing = fly_length(fly_affine_column(&volume->to_file, axis));
    return spacing > 1e-12f && spacing < 1e12f ? spacing : 1.0f;
}

static inline double fly_volume_value(const fly_volume *volume, size_t voxel, size_t component)
{
    const char *at = volume->bytes + voxel * volume->stride + component * volume->component_stride;
    return fly_scalar_read(at, volume->type, volume->is_big_endian) * volume->slope + volume->intercept;
}

/* As displayed, in 0xRRGGBB. A transparent voxel is black. */
uint32_t fly_volume_color(const fly_volume *volume, size_t voxel);

/* Steps through the voxels on the grid's walls, which show the background: from 0, to fly_volume_count at the end. */
size_t fly_volume_next_on_wall(const fly_volume *volume, size_t voxel);

/* Checks the size alone, before any data is read. */
fly_result fly_volume_check(const fly_volume *volume, fly_error *error);

fly_result fly_volume_add_surfaces(const fly_volume *given, fly_model *model, fly_error *error);

/* Takes a shape in voxel numbers. `name` and `color` may be NULL. */
void fly_volume_add_part(const fly_volume *volume, const char *name, const fly_vec3 *color, fly_shape *shape,
                         fly_model *model);

#endif
