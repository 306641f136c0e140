/* The header of a CCP4 or MRC map, through gemmi. Plain enough for the C++ shim to include. */
#ifndef FLY_VOLUME_CCP4_HEADER_H
#define FLY_VOLUME_CCP4_HEADER_H

#include "firefly/base.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { FLY_MOST_OPERATIONS = 192 };

typedef struct fly_ccp4_header {
    int mode;
    bool is_big_endian;
    bool has_unsigned_bytes; /* as IMOD writes mode 0 */
    size_t size;             /* in bytes, with the extended header */
    int sides[3], starts[3]; /* of columns, rows and sections */
    int axes[3];             /* the cell's axis that each of those runs along */
    int samples[3];          /* along the cell's axes */
    double cell[3][3];       /* from fractions of the cell to angstroms */
    double origin[3];
    double least, greatest, mean, deviation;
    int space_group;
    bool is_skewed;
    int operation_count;
    double operations[FLY_MOST_OPERATIONS][3][4]; /* on fractions of the cell */
} fly_ccp4_header;

fly_result fly_ccp4_header_read(const char *bytes, size_t size, fly_ccp4_header *header, fly_error *error);

#ifdef __cplusplus
}
#endif

#endif
