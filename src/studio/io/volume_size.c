#include "studio/io/volume_size.h"

#include "firefly/studio/base.h"
#include "studio/io/nifti_header.h"
#include "studio/io/tokenizer.h"

#include <string.h>

static double count_nifti_voxels(const char *bytes, size_t size, size_t *voxel_size)
{
    fly_nifti_header header;
    if (!fly_nifti_header_read(bytes, size, &header)) {
        return 0;
    }
    double count = 1;
    for (int axis = 0; axis < FLY_NIFTI_AXES; axis++) {
        count *= header.sides[axis];
    }
    *voxel_size = header.voxel_size;
    return count;
}

static double count_nrrd_voxels(const char *bytes)
{
    const char *line = g_str_has_prefix(bytes, "NRRD") ? strstr(bytes, "\nsizes:") : NULL;
    char *cursor = line ? strchr(line, ':') + 1 : NULL;
    double count = line != NULL, side;
    while (cursor && *cursor == ' ' && fly_next_number(&cursor, &side)) {
        count *= side;
    }
    return count;
}

/* A CCP4 map starts with its three sides. */
static double count_map_voxels(const char *bytes, size_t size)
{
    enum { MARK = 208, BYTE_ORDER_MARK = 212 };
    double count = size > BYTE_ORDER_MARK && memcmp(bytes + MARK, "MAP ", 4) == 0;
    for (size_t axis = 0; count > 0 && axis < 3; axis++) {
        count *= fly_scalar_read(bytes + 4 * axis, FLY_I32, bytes[BYTE_ORDER_MARK] == 0x11);
    }
    return count;
}

size_t fly_stated_volume_size(const char *path, const char *bytes, size_t size)
{
    size_t voxel_size = sizeof(double); /* NRRD's widest */
    const double count = fly_has_extension(path, ".nii.gz") || fly_has_extension(path, ".nii")
                             ? count_nifti_voxels(bytes, size, &voxel_size)
                         : fly_has_extension(path, ".nrrd.gz") ? count_nrrd_voxels(bytes)
                         : fly_has_extension(path, ".mrc.gz") || fly_has_extension(path, ".map.gz") ||
                                 fly_has_extension(path, ".ccp4.gz")
                             ? count_map_voxels(bytes, size)
                             : 0;
    return count > 0 && count <= FLY_MAX_VOXELS ? (size_t)count * voxel_size : 0;
}
