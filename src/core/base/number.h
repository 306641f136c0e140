/* Decimal numbers with a point. strtod and printf follow the host's locale, which a library may not change. */
#ifndef FLY_NUMBER_H
#define FLY_NUMBER_H

#include <stddef.h>

enum { FLY_NUMBER_SIZE = 32 };

/* Reads an unsigned number and returns its length: 0 if there is none. */
size_t fly_number_read(const char *text, float *value);
size_t fly_number_read_double(const char *text, double *value);

/* Writes few digits, but enough to read back the same value. */
void fly_number_write(float value, char text[FLY_NUMBER_SIZE]);
void fly_number_write_double(double value, char text[FLY_NUMBER_SIZE]);

#endif
