/* Finds what a tile's pixels show, and in which of them surfaces meet. One ray goes through each centre, and one
 * through each corner between centres that differ. */
#ifndef FLY_CPU_FIRST_HITS_H
#define FLY_CPU_FIRST_HITS_H

#include "studio/render/cpu/bins.h"
#include "studio/render/cpu/tile_builder.h"

/* Every pixel within two of the tile gets a ray, and beyond that only an anchor's. */
enum { FLY_CENTERS_WIDTH = FLY_TILE_SIDE + 4, FLY_CENTERS_RING = 4 * (FLY_TILE_SPAN / FLY_ANCHOR_STEP) };
enum { FLY_CENTERS = FLY_CENTERS_WIDTH * FLY_CENTERS_WIDTH + FLY_CENTERS_RING };

/* An outline is an edge against the background, whose steps show most. */
typedef enum fly_pixel_kind { FLY_PLAIN_PIXEL, FLY_EDGE_PIXEL, FLY_OUTLINE_PIXEL } fly_pixel_kind;

typedef struct fly_first_hits {
    uint16_t pixels[FLY_CENTERS]; /* of the rays */
    fly_ray rays[FLY_CENTERS];
    fly_intersection hits[FLY_CENTERS];
    uint16_t places[FLY_TILE_PIXELS]; /* each pixel's among those */
    uint8_t kinds[FLY_TILE_PIXELS];
} fly_first_hits;

/* Under 1 if two hits about a pixel apart are on one smooth surface. */
static inline float fly_hits_apart(const fly_lens *lens, const fly_intersection *a, const fly_intersection *b)
{
    if (a->distance == INFINITY || b->distance == INFINITY) {
        return a->distance == b->distance ? 0.0f : INFINITY;
    }
    if (a->hit.mesh == b->hit.mesh && a->hit.primitive == b->hit.primitive) {
        return 0.0f;
    }
    const float gap =
        fabsf(fly_dot(fly_sub(a->hit.position, b->hit.position), a->normal)) / fly_lens_footprint(lens, a->distance);
    return (a->hit.mesh != b->hit.mesh || a->hit.mesh == FLY_SPHERES ? 1.0f : 0.0f) +
           fly_maxf(gap, 12.0f * (1.0f - fabsf(fly_dot(a->normal, b->normal))));
}

/* Returns whether the tile shows anything. `bin` may be NULL. */
bool fly_first_hits_find(fly_first_hits *found, const fly_tile_builder *builder, const fly_bin *bin);

/* For rays through a pixel within the tile, where it and the eight round it show only spheres that are several pixels
 * wide: finds their hits among those. Returns false if that does not settle them all. */
bool fly_first_hits_among_spheres(const fly_first_hits *found, const fly_tile_builder *builder, int pixel,
                                  const fly_ray *rays, size_t count, fly_intersection *hits);

#endif
