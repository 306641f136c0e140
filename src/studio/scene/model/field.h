#ifndef FLY_MODEL_FIELD_H
#define FLY_MODEL_FIELD_H

#include <stddef.h>

/* Values on a grid, x fastest. */
typedef struct fly_field {
    int size[3];
    float *values;
} fly_field;

static inline size_t fly_field_count(const fly_field *field)
{
    return (size_t)field->size[0] * (size_t)field->size[1] * (size_t)field->size[2];
}

static inline float *fly_field_at(const fly_field *field, int x, int y, int z)
{
    return field->values + ((size_t)z * (size_t)field->size[1] + (size_t)y) * (size_t)field->size[0] + (size_t)x;
}

#endif
