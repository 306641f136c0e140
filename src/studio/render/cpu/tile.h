/* A square of the picture, stored as fragments. Only pixels in which surfaces meet get many camera rays, and each
 * fragment is shaded once.
 *
 * What is seen through glass is made of fragments too. Their colours are added to a host's, the first glass on their
 * ray, before that is toned. What glossy fragments mirror is a tile of its own, whose hosts are those fragments. */
#ifndef FLY_CPU_TILE_H
#define FLY_CPU_TILE_H

#include "core/shading/surround_state.h"
#include "studio/render/cpu/anchors.h"
#include "studio/render/cpu/tracer.h"
#include "studio/render/lens.h"

/* A tile is traced with a border of extra pixels, so that filters at its edge see the same neighbours as inside it
 * and leave no seam. It is a step between anchors wide, and a pixel more at the right and the bottom. */
enum { FLY_TILE_SIDE = 48, FLY_TILE_BORDER = FLY_ANCHOR_STEP, FLY_TILE_SPAN = FLY_TILE_SIDE + 2 * FLY_TILE_BORDER + 1 };
enum { FLY_TILE_PIXELS = FLY_TILE_SPAN * FLY_TILE_SPAN };

/* A ray that has passed through something, and goes on into the surround. */
typedef struct fly_escape {
    fly_vec3 origin, direction, weight;
    float blur;
    uint16_t host;
} fly_escape;

typedef enum fly_lobe_kind { FLY_BASE_LOBE, FLY_CLEARCOAT_LOBE, FLY_LOBE_COUNT } fly_lobe_kind;

#define FLY_NO_RAYS (-1.0f)
#define FLY_ANCHORS_RAYS (-2.0f)

/* One lobe of each fragment. The arrays are NULL if none mirrors anything. */
typedef struct fly_reflection {
    fly_vec3 *weights;   /* negative for no lobe */
    size_t look_count;   /* of directions within the pixel, along which the surround is looked up */
    fly_ray_block *rays; /* for each of those, a block for each block of samples */
    float *blurs;        /* of the whole pixel */
    uint8_t *filter_passes;

    /* For each fragment and then each anchor, the share of its rays that hit nothing, or one of the two values above.
     * The hosts of the hits are numbered in the same way. */
    float *open;
    struct fly_render_tile *hits; /* or NULL */
} fly_reflection;

typedef struct fly_render_tile {
    int left, top; /* of its first pixel, not counting the border */
    size_t count, block_count;
    fly_fragment *fragments;
    uint16_t *heads;   /* each pixel's first fragment */
    fly_sphere bounds; /* of their origins */
    fly_anchors anchors;
    fly_sample_block *samples;
    fly_color_block *colors;   /* emission plus the lights that do not change */
    fly_color_block *emission; /* alone, if there are local lights */
    fly_vec3 *background;      /* for each pixel, the weight of the background */
    float *shadows;            /* visibilities cached by shadow_keyframes.c */
    bool matte, has_cast, has_level, has_mirrors;
    bool is_reflected; /* it shows less, so it gets fewer rays. It has no background */
    fly_vec3 *pages;   /* if it has hosts: for each fragment, the weight of the background that is seen through it */
    size_t escape_count;
    fly_escape *escapes;
    fly_reflection reflections[FLY_LOBE_COUNT];
} fly_render_tile;

static inline fly_fragment_grid fly_render_tile_grid(const fly_render_tile *tile)
{
    return (fly_fragment_grid){tile->fragments, tile->heads, FLY_TILE_SPAN};
}

/* Finds the neighbours of all its fragments. */
void fly_render_tile_link(const fly_render_tile *tile);

static inline int fly_stratum_of(const fly_render_tile *tile, int pixel)
{
    return (tile->left + pixel % FLY_TILE_SPAN) % 3 + (tile->top + pixel / FLY_TILE_SPAN) % 3 * 3;
}

struct fly_bin;

/* Traces the camera rays of a tile whose `left` and `top` are set. If they all miss, nothing is allocated. With no
 * surround nothing is mirrored, and glass shows only the page. The subject mirrors itself if `has_occlusion`. `bin` may
 * be NULL. */
void fly_render_tile_trace(fly_render_tile *tile, const struct fly_bin *bin, const fly_tracer *tracer,
                           const fly_lens *lens, fly_tone tone, const fly_surround *surround, bool has_occlusion);

/* The camera ray through the centre of a pixel, and what it hit. */
typedef struct fly_pixel_hit {
    int x, y; /* each under FLY_TILE_SIDE */
    fly_ray ray;
    fly_intersection intersection;
} fly_pixel_hit;

/* A tile of chosen pixels, for measuring light. Fragment i is hit i: there is no anti-aliasing, no background, and
 * nothing behind glass. */
void fly_render_tile_from_hits(fly_render_tile *tile, const fly_tracer *tracer, const fly_lens *lens, fly_tone tone,
                               const fly_pixel_hit *hits, size_t count);

void fly_render_tile_clear(fly_render_tile *tile);

/* Traces ambient occlusion out to `range`, which may be INFINITY. `value` is the total intensity of the light that
 * it will dim, and `beside` that of other light on the same surfaces. The less the first shows, the fewer its rays. */
void fly_render_tile_occlude(fly_render_tile *tile, const fly_tracer *tracer, float range, float value, float beside);

/* The light to give fly_shade, which reads visibilities only for one that casts shadows. Layers are applied through the
 * visibilities, so a light that is limited to one layer must count as such. Ambient light has none to apply them
 * through: see fly_render_tile_shade. */
static inline fly_placed_light fly_shaded_light(const fly_listed_light *listed)
{
    fly_placed_light light = listed->light;
    light.casts_shadows |= light.type != FLY_LIGHT_AMBIENT && (!listed->is_on_cast || !listed->is_on_level);
    return light;
}

/* fly_shade for the tile's samples, or copies of them, which also keeps ambient light to its layers. */
void fly_render_tile_shade(const fly_render_tile *tile, const fly_listed_light *listed, const fly_shading *shading);

/* Gives each sample's visibility of a light, from 0 to 1. It is -0 for a sample that faces away or is not on the
 * light's layers. Returns false if that is so for all of them. */
bool fly_render_tile_shadow(const fly_render_tile *tile, const fly_tracer *tracer, const fly_listed_light *listed,
                            float *visibility);

/* Adds the indirect light that these lights give. None may be ambient. */
void fly_render_tile_add_indirect(const fly_render_tile *tile, const fly_tracer *tracer, fly_tone tone,
                                  const fly_placed_light *lights, size_t count, fly_color_block *colors);

/* Smooths a row for each channel of what a white surface would show, and adds what the fragments make of it. */
void fly_render_tile_add_irradiance(const fly_render_tile *tile, float *sums[3], fly_color_block *colors);

/* Adds what one lobe mirrors. `hit_colors` are the finished colours of its hits, if it has any. */
void fly_render_tile_add_reflection(const fly_render_tile *tile, fly_lobe_kind kind, const fly_surround *surround,
                                    const fly_color_block *hit_colors, fly_color_block *colors);

/* Adds what lies behind glass to its hosts. It adds to each pixel's `background` too. */
void fly_render_tile_add_transmitted(const fly_render_tile *tile, const fly_surround *surround, fly_color_block *colors,
                                     fly_vec3 *background);

#endif
