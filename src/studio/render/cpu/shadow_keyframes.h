/* A broad light's shadows change slowly. So a film traces them only at keyframes, some frames apart, and
 * interpolates between the two nearest. */
#ifndef FLY_CPU_SHADOW_KEYFRAMES_H
#define FLY_CPU_SHADOW_KEYFRAMES_H

#include "studio/render/cpu/tile.h"

/* Two keyframes are cached: slot 0 holds the even-numbered one, and slot 1 the odd. */
typedef struct fly_shadow_keyframes {
    int count;          /* in the loop; 0 if every frame is traced */
    size_t light_count; /* of those that move and cast shadows */
    int held[2];
    bool is_new[2];
    float odd_share;
    fly_listed_light *lights[2]; /* the whole list */
} fly_shadow_keyframes;

fly_shadow_keyframes fly_shadow_keyframes_plan(const fly_rig *rig, const fly_space *space, int frame_count);
void fly_shadow_keyframes_clear(fly_shadow_keyframes *keyframes);

/* Moves to a phase. Every tile that is not empty must be drawn before the next call, or it misses a new keyframe. */
void fly_shadow_keyframes_seek(fly_shadow_keyframes *keyframes, const fly_rig *rig, const fly_space *space,
                               float phase);

/* The interpolated form of fly_render_tile_shadow. `index` counts all the lights of the list, and `rank` only those
 * that move and cast shadows. */
void fly_shadow_keyframes_sample(const fly_shadow_keyframes *keyframes, fly_render_tile *tile, const fly_tracer *tracer,
                                 size_t index, size_t rank, float *visibility);

#endif
