/* How the surface answers a light: shadows from the cache or from exact rays, shading, tone, and tiles. */
#ifndef FLY_VISIBILITY_RESPONSE_H
#define FLY_VISIBILITY_RESPONSE_H

#include "core/visibility/shadows.h"

/* Set the inputs before this, and call fly_response_use after. False without memory. */
bool fly_response_prepare(fly_response *response, fly_arena *arena);

/* Dark. If memory runs out, the arena says so. */
fly_shaded fly_shaded_create(const fly_surface *surface, fly_arena *arena);
void fly_shaded_copy(const fly_surface *surface, fly_shaded to, fly_shaded from);

/* Leaves `before` plus the lights in the shading buffers, which it returns unless there are no lights. `delivered`, if
 * not NULL, gets their mean value on a white surface; the solver then shades by itself, even if the host has a
 * renderer. */
fly_shaded fly_response_add(fly_response *response, fly_shaded before, const fly_placed_light *emitters, size_t count,
                            float *delivered, int worker);

/* The same for lights of a rig. `delivered` then has room for each. */
fly_shaded fly_response_shade(fly_response *response, fly_shaded before, const fly_light *lights, size_t light_count,
                              float phase, float *delivered, int worker);

/* Adds these still lights to the basis while there is room. That serves wherever `delivered` is asked for. */
void fly_response_extend_basis(fly_response *response, const fly_light *lights, size_t count);

/* Tones colours and reduces them to the worker's picture, which it returns. `level` is its block incident.level. */
float *fly_response_picture(const fly_response *response, const fly_color_block *colors, float level, int worker);

/* The part of that which gives the picture's single numbers, from the worker's shades. */
void fly_response_describe(const fly_response *response, const fly_color_block *colors, float level, int worker);

/* Makes the picture hold the illumination blocks too. False without memory. */
bool fly_response_add_metric_image(fly_response *response, fly_arena *arena);

/* Where a block from FLY_TERM_BRIGHTNESS to FLY_TERM_ILLUMINATION_CONTRAST lies in a picture: four rows, then numbers.
 */
static inline size_t fly_picture_offset(const fly_surface *surface, fly_term term)
{
    return term >= FLY_TERM_IMAGE_VARIANCE
               ? 4 * surface->tile_count + (size_t)(term - FLY_TERM_IMAGE_VARIANCE) * FLY_BLOCK
               : (size_t)(term - FLY_TERM_BRIGHTNESS) * surface->tile_count;
}

/* In floats. */
static inline size_t fly_picture_size_of(const fly_surface *surface)
{
    return fly_picture_offset(surface, FLY_TERM_SHAPE);
}

static inline void fly_picture_set_illumination(const fly_surface *surface, float *picture, fly_illumination found)
{
    const float values[] = {found.x, found.y, found.beta, found.entropy, found.contrast};
    for (size_t i = 0; i < FLY_COUNT(values); i++) {
        picture[fly_picture_offset(surface, FLY_TERM_ILLUMINATION_X) + i * FLY_BLOCK] = values[i];
    }
}

static inline fly_illumination fly_picture_illumination(const fly_surface *surface, const float *picture)
{
    const float(*at)[FLY_BLOCK] =
        (const float(*)[FLY_BLOCK])(picture + fly_picture_offset(surface, FLY_TERM_ILLUMINATION_X));
    return (fly_illumination){at[0][0], at[1][0], at[2][0], at[3][0], at[4][0]};
}

#endif
