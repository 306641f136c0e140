/* A square of the picture, stored as fragments. A fragment is one distinct surface within a pixel, with the share of
 * the pixel that it covers. Only pixels in which surfaces meet get many camera rays, and each fragment is shaded
 * once. */
#ifndef FLY_CPU_TILE_H
#define FLY_CPU_TILE_H

#include "firefly/shading.h"
#include "studio/render/cpu/tracer.h"
#include "studio/render/lens.h"

/* A tile is traced with a border of extra pixels, so that filters at its edge see the same neighbours as inside it
 * and leave no seam. */
enum { FLY_TILE_SIDE = 48, FLY_TILE_BORDER = 2, FLY_TILE_SPAN = FLY_TILE_SIDE + 2 * FLY_TILE_BORDER };
enum { FLY_TILE_PIXELS = FLY_TILE_SPAN * FLY_TILE_SPAN, FLY_MOST_FRAGMENTS = 65520, FLY_NO_NEIGHBOUR = UINT16_MAX };

typedef struct fly_fragment {
    fly_vec3 origin; /* of its shadow rays */
    fly_vec3 weight;
    uint16_t neighbours[8]; /* fragments of the same surface in the adjacent pixels */
    uint16_t pixel;         /* index within the tile and its border */
    uint8_t neighbour_count;
    bool is_level;
    uint8_t stratum; /* 0 to 8: which ninth of a sampling pattern it uses; see sampling.h */
} fly_fragment;

typedef struct fly_render_tile {
    int left, top; /* of its first pixel, not counting the border */
    size_t count, block_count;
    fly_fragment *fragments;
    fly_sphere bounds; /* of their origins */
    fly_sample_block *samples;
    fly_color_block *colors;   /* emission plus the lights that do not change */
    fly_color_block *emission; /* alone, if there are local lights */
    fly_vec3 *background;      /* for each pixel, the weight of the background */
    float *shadows;            /* visibilities cached by shadow_keyframes.c */
    bool matte;
} fly_render_tile;

/* Traces the camera rays of a tile whose `left` and `top` are set. If they all miss, nothing is allocated. */
void fly_render_tile_trace(fly_render_tile *tile, const fly_tracer *tracer, const fly_lens *lens, fly_tone tone);

/* The camera ray through the centre of a pixel, and what it hit. */
typedef struct fly_pixel_hit {
    int x, y; /* each under FLY_TILE_SIDE */
    fly_ray ray;
    fly_intersection intersection;
} fly_pixel_hit;

/* A tile of chosen pixels, for measuring light. Fragment i is hit i: there is no anti-aliasing, no background, and
 * nothing behind glass. The hits must come row by row. */
void fly_render_tile_from_hits(fly_render_tile *tile, const fly_tracer *tracer, const fly_lens *lens, fly_tone tone,
                               const fly_pixel_hit *hits, size_t count);

void fly_render_tile_clear(fly_render_tile *tile);

/* Traces ambient occlusion out to `range`, which may be INFINITY. `value` is the total intensity of the light that
 * it will dim: weaker light gets fewer rays. */
void fly_render_tile_occlude(fly_render_tile *tile, const fly_tracer *tracer, float range, float value);

/* The light to give fly_shade, which reads visibilities only for one that casts shadows. Layers are applied through the
 * visibilities, so a light that is limited to one layer must count as such. */
static inline fly_placed_light fly_shaded_light(const fly_listed_light *listed)
{
    fly_placed_light light = listed->light;
    light.casts_shadows |= !listed->is_on_cast || !listed->is_on_level;
    return light;
}

/* Gives each sample's visibility of a light, from 0 to 1. It is -0 for a sample that faces away or is not on the
 * light's layers. Returns false if that is so for all of them. */
bool fly_render_tile_shadow(const fly_render_tile *tile, const fly_tracer *tracer, const fly_listed_light *listed,
                            float *visibility);

/* Adds the indirect light that these lights give. None may be ambient. */
void fly_render_tile_add_indirect(const fly_render_tile *tile, const fly_tracer *tracer, fly_tone tone,
                                  const fly_placed_light *lights, size_t count, fly_color_block *colors);

#endif
