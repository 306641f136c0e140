/* Union-find over the numbers below a count. */
#ifndef FLY_MODEL_DISJOINT_SETS_H
#define FLY_MODEL_DISJOINT_SETS_H

#include <glib.h>
#include <stdint.h>

/* Free with g_free. */
static inline uint32_t *fly_sets_create(size_t count)
{
    uint32_t *parents = g_new(uint32_t, count);
    for (uint32_t i = 0; i < count; i++) {
        parents[i] = i;
    }
    return parents;
}

static inline uint32_t fly_sets_find(uint32_t *parents, uint32_t member)
{
    while (parents[member] != member) {
        member = parents[member] = parents[parents[member]];
    }
    return member;
}

static inline void fly_sets_join(uint32_t *parents, uint32_t a, uint32_t b)
{
    a = fly_sets_find(parents, a);
    b = fly_sets_find(parents, b);
    parents[MAX(a, b)] = MIN(a, b);
}

#endif
