/* The size that a volume's header announces, which bounds how far its gzip data may unpack. */
#ifndef FLY_IO_VOLUME_SIZE_H
#define FLY_IO_VOLUME_SIZE_H

#include <stddef.h>

#define FLY_MAX_VOXELS 2147483648.0

/* The size of the voxels that a NIfTI, NRRD or CCP4 file's first bytes announce; 0 for any other file. A NUL ends the
 * bytes.
 */
size_t fly_stated_volume_size(const char *path, const char *bytes, size_t size);

#endif
