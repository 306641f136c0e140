/* Units of length. */
#ifndef FLY_MODEL_UNITS_H
#define FLY_MODEL_UNITS_H

#include "firefly/studio/base.h"

#define FLY_ANGSTROM 1e-10
#define FLY_MILLIMETRE 1e-3

typedef struct fly_length_unit {
    const char *symbol;
    double metres;
    const char *spellings; /* in lower case, between blanks. Each may have a plural s */
} fly_length_unit;

/* By any usual spelling; or NULL. */
const fly_length_unit *fly_unit_named(const char *name);

/* The largest of the metric units, in steps of a thousand, that is no longer than this. Below those, the angstrom. */
const fly_length_unit *fly_unit_within(double metres);

/* "UNIT", or "NUMBER UNIT" such as "0.25mm". `factor` gets the number, or 0 if there is none. */
const fly_length_unit *fly_unit_parse(const char *text, double *factor, fly_error *error);

#endif
