#include "core/base/arena.h"

#include <stdlib.h>
#include <string.h>

enum { ALIGNMENT = 64 };

struct fly_allocation {
    struct fly_allocation *previous;
};

void *fly_arena_reserve(fly_arena *arena, size_t count, size_t size)
{
    const size_t extra = sizeof(struct fly_allocation) + ALIGNMENT;
    bool fits = size == 0 || count <= (SIZE_MAX - extra) / size;
    struct fly_allocation *allocation = fits ? malloc(count * size + extra) : NULL;
    if (!allocation) {
        arena->failed = true;
        return NULL;
    }
    allocation->previous = arena->last;
    arena->last = allocation;
    char *start = (char *)(allocation + 1);
    return start + (ALIGNMENT - (uintptr_t)start % ALIGNMENT) % ALIGNMENT;
}

void *fly_arena_zeroed(fly_arena *arena, size_t count, size_t size)
{
    void *memory = fly_arena_reserve(arena, count, size);
    return memory ? memset(memory, 0, count * size) : NULL;
}

void fly_arena_free(fly_arena *arena)
{
    while (arena->last) {
        struct fly_allocation *previous = arena->last->previous;
        free(arena->last);
        arena->last = previous;
    }
    arena->failed = false;
}
