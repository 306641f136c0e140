/* Measures the light on a head or on the level, in a small tile of the CPU renderer. Materials, shadows and ambient
 * occlusion are that renderer's, so what is scored is what is drawn. */
#ifndef FLY_PLAYBACK_PROBE_H
#define FLY_PLAYBACK_PROBE_H

#include "studio/playback/play.h"
#include "studio/render/cpu/tile.h"

enum {
    FLY_PROBE_SIDE = 16,
    FLY_PROBE_PIXELS = FLY_PROBE_SIDE * FLY_PROBE_SIDE,
    FLY_PROBE_BLOCKS = FLY_PROBE_PIXELS / FLY_BLOCK
};

/* Start it zeroed. Each use replaces the last one's pixels. */
typedef struct fly_probe {
    fly_render_tile tile;
    bool is_skin[FLY_PROBE_PIXELS];
    fly_vec3 base_colors[FLY_PROBE_PIXELS];
    fly_sample_block clay[FLY_PROBE_BLOCKS]; /* the tile's samples in matte white, which show the incident light */
} fly_probe;

void fly_probe_clear(fly_probe *probe);

/* False if the head is not in view: it shows in under a third of the disc round it. */
bool fly_probe_head(const fly_play *play, int character, fly_probe *probe);

/* The level, all over the frame. */
bool fly_probe_level(const fly_play *play, fly_probe *probe);

/* Linear colours of the samples under some lights, and of their clay copies. */
typedef struct fly_probe_colors {
    fly_color_block colors[FLY_PROBE_BLOCKS], incident[FLY_PROBE_BLOCKS];
} fly_probe_colors;

/* Sets the colours to the emission plus these lights. */
void fly_probe_shade(const fly_play *play, const fly_probe *probe, const fly_light_list *lights, fly_probe_colors *lit);

/* `visibility` is read only if the light casts shadows. */
void fly_probe_add_light(const fly_probe *probe, const fly_listed_light *listed, const float *visibility,
                         fly_probe_colors *lit);

typedef struct fly_lightness {
    float mean, deviation; /* L* */
    float clipped;         /* the share over 99 */
    float incident;        /* of a head: the light on its skin's lit side, over the tone curve's level */
    float color_error;     /* of that skin */
} fly_lightness;

/* Tones the colours in place. */
fly_lightness fly_probe_lightness(const fly_probe *probe, fly_tone tone, fly_probe_colors *lit);

#endif
