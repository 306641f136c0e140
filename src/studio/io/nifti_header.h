/* The header of a NIfTI-1 or NIfTI-2 file. An ANALYZE header reads as a NIfTI-1 that has no orientation. */
#ifndef FLY_IO_NIFTI_HEADER_H
#define FLY_IO_NIFTI_HEADER_H

#include "studio/io/scalar.h"

enum { FLY_NIFTI_AXES = 7 };

typedef struct fly_nifti_header {
    size_t size; /* its own */
    bool is_big_endian;
    double sides[FLY_NIFTI_AXES]; /* space, time, and then components. Each is at least 1 */
    fly_scalar type;
    size_t voxel_size;
    bool is_packed_color;     /* a voxel is three or four bytes */
    const char *unusual_type; /* the name of a type that has no single value, or NULL */
    int intent;
    double voxel_offset, slope, intercept;
    double metres;        /* in its unit of length; 0 if it states none */
    bool is_oriented;     /* it has a qform or an sform */
    double to_file[3][4]; /* from voxel numbers */
} fly_nifti_header;

/* False if it is cut short or corrupt. */
bool fly_nifti_header_read(const char *bytes, size_t size, fly_nifti_header *header);

#endif
