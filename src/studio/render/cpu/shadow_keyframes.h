/* A broad light's shadows change slowly. So a film traces them only at keyframes, whenever the light has gone some way,
 * and interpolates between the two nearest. */
#ifndef FLY_CPU_SHADOW_KEYFRAMES_H
#define FLY_CPU_SHADOW_KEYFRAMES_H

#include "studio/render/cpu/tile.h"

typedef struct fly_shadow_track fly_shadow_track;

typedef struct fly_shadow_keyframes {
    size_t light_count;       /* in the list */
    size_t track_count;       /* of those that have keyframes */
    fly_shadow_track *tracks; /* for each light */
    fly_listed_light *lights; /* room for the list */
} fly_shadow_keyframes;

fly_shadow_keyframes fly_shadow_keyframes_plan(const fly_rig *rig, const fly_space *space, int frame_count);
void fly_shadow_keyframes_clear(fly_shadow_keyframes *keyframes);

/* Moves to a phase. Every tile that is not empty must be drawn before the next call, or it misses a new keyframe. */
void fly_shadow_keyframes_seek(fly_shadow_keyframes *keyframes, const fly_rig *rig, const fly_space *space,
                               float phase);

/* The interpolated form of fly_render_tile_shadow, for the light with this index in the list. Returns false, and does
 * nothing, if that is traced in every frame. */
bool fly_shadow_keyframes_sample(const fly_shadow_keyframes *keyframes, fly_render_tile *tile, const fly_tracer *tracer,
                                 size_t index, float *visibility);

#endif
