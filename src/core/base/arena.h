/* Allocations that are freed together, with one check for failure. */
#ifndef FLY_ARENA_H
#define FLY_ARENA_H

#include "firefly/base.h"

typedef struct fly_arena {
    struct fly_allocation *last;
    bool failed; /* some allocation returned NULL */
} fly_arena;

/* Aligned for the widest vector. Pages that are never written cost nothing, so the memory is not cleared. */
void *fly_arena_reserve(fly_arena *arena, size_t count, size_t size);
void *fly_arena_zeroed(fly_arena *arena, size_t count, size_t size);
void fly_arena_free(fly_arena *arena);

#endif
