/* Reverse-mode differentiation of a compiled formula, for a still picture. */
#ifndef FLY_ENERGY_DERIVATIVE_H
#define FLY_ENERGY_DERIVATIVE_H

#include "core/energy/program.h"

/* Every value of one run of a program, and the energy's derivative by each. */
typedef struct fly_tape {
    float *values[FLY_STORE_COUNT], *adjoints[FLY_STORE_COUNT];
    bool *is_reached[FLY_STORE_COUNT]; /* for each block of a store: a derivative has been written there */
    size_t sizes[FLY_STORE_COUNT];
    float *row;
} fly_tape;

/* With room for pictures of this many floats. If memory runs out, the arena says so. */
fly_tape fly_tape_create(const fly_program *program, size_t picture_size, fly_arena *arena);

/* Returns the energy of a picture, which must stay as it is until the tape has been reversed. `still` describes its
 * key. */
float fly_tape_record(fly_tape *tape, const fly_program *program, float *picture, const fly_moments *still);
void fly_tape_reverse(fly_tape *tape, const fly_program *program);

/* The derivative by the building block at this offset of the picture, or NULL where it is all 0. */
static inline const float *fly_tape_derivative(const fly_tape *tape, size_t offset)
{
    return tape->is_reached[FLY_STORE_PICTURE][offset / FLY_BLOCK] ? tape->adjoints[FLY_STORE_PICTURE] + offset : NULL;
}

#endif
