/* A few hundred of a frame's pixels, shaded with exact rays. */
#ifndef FLY_GLIMPSE_H
#define FLY_GLIMPSE_H

#include "firefly/shading.h"
#include "play/play.h"

enum {
    FLY_GLIMPSE_SIDE = 16,
    FLY_GLIMPSE_PIXELS = FLY_GLIMPSE_SIDE * FLY_GLIMPSE_SIDE,
    FLY_GLIMPSE_BLOCKS = FLY_GLIMPSE_PIXELS / FLY_BLOCK
};

typedef struct fly_pixels {
    size_t count;
    bool is_cast;
    fly_vec3 origins[FLY_GLIMPSE_PIXELS];
    fly_sample_block samples[FLY_GLIMPSE_BLOCKS];
    fly_color_block emission[FLY_GLIMPSE_BLOCKS];
} fly_pixels;

/* False if the head is not in view: under a third of the disc round it shows it. */
bool fly_glimpse_head(const fly_play *play, int character, fly_pixels *pixels);

/* The level, all over the frame. */
bool fly_glimpse_level(const fly_play *play, fly_pixels *pixels);

/* Linear colours: emission, and these lights. */
void fly_glimpse_shade(const fly_play *play, const fly_pixels *pixels, const fly_light_list *lights,
                       fly_color_block *colors);

typedef struct fly_lightness {
    float mean, deviation; /* L* */
    float clipped;         /* the share over 99 */
} fly_lightness;

/* Tones the colours in place. */
fly_lightness fly_glimpse_lightness(const fly_pixels *pixels, fly_tone tone, fly_color_block *colors);

#endif
