/* Random numbers that follow from a seed alone, never from a thread (SplitMix64). */
#ifndef FLY_RANDOM_H
#define FLY_RANDOM_H

#include <stdint.h>

static inline uint64_t fly_random_bits(uint64_t *state)
{
    uint64_t z = *state += 0x9E3779B97F4A7C15u;
    z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9u;
    z = (z ^ (z >> 27)) * 0x94D049BB133111EBu;
    return z ^ (z >> 31);
}

/* From 0 to under 1. */
static inline float fly_random_unit(uint64_t *state)
{
    return (float)(int32_t)(fly_random_bits(state) >> 40) * 0x1p-24f;
}

static inline int fly_random_below(uint64_t *state, int bound)
{
    return (int)(((fly_random_bits(state) >> 32) * (uint64_t)bound) >> 32);
}

/* A threshold from over 0 to 1 for ordered dither, by Roberts's R2 sequence: multiples of 1 / p and 1 / p^2 for the
 * plastic number p, in 32-bit fixed point. */
static inline float fly_dither(int column, int row)
{
    const uint32_t threshold = 0x80000000u + (uint32_t)column * 0xC13FA9A9u + (uint32_t)row * 0x91E10DA5u;
    return ((float)(int32_t)(threshold >> 8) + 1.0f) * 0x1p-24f;
}

#endif
