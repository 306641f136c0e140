/* A volume's values, kept so that a cut through its surfaces can show them. */
#ifndef FLY_MODEL_SCAN_H
#define FLY_MODEL_SCAN_H

#include "studio/scene/model/field.h"

#define FLY_THICK_SLICES 2.5f /* in widths of a voxel */

typedef struct fly_scan {
    fly_field field;
    float window[2]; /* the values of black and white; equal if each cut is to find its own */
} fly_scan;

#endif
