/* Rays and paths from the camera through a tile's pixels. */
#ifndef FLY_CPU_PIXEL_RAYS_H
#define FLY_CPU_PIXEL_RAYS_H

#include "studio/render/cpu/tile_builder.h"

#include <string.h>

/* `x` and `y` run from 0 to 1 within the pixel. */
static inline fly_ray fly_pixel_ray(const fly_tile_builder *builder, int pixel, float x, float y)
{
    const int column = builder->tile->left - FLY_TILE_BORDER + pixel % FLY_TILE_SPAN,
              row = builder->tile->top - FLY_TILE_BORDER + pixel / FLY_TILE_SPAN;
    return fly_lens_ray(builder->lens, (float)column + x, (float)row + y);
}

static inline void fly_start_camera_path(fly_ray_path *path, const fly_lens *lens, int pixel, const fly_ray *ray,
                                         float weight, int number)
{
    static const fly_ray_path fresh = {.host = FLY_NO_FRAGMENT, .fragment = FLY_NO_FRAGMENT};
    memcpy(path, &fresh, sizeof fresh);
    path->ray = *ray, path->weight = fly_splat(weight), path->number = number, path->pixel = (uint16_t)pixel;
    *(lens->orthographic ? &path->footprint : &path->spread) = lens->pixel;
}

/* Whether a pixel is in the tile, or within this many of it. */
static inline bool fly_pixel_is_within(int pixel, int margin)
{
    const int x = pixel % FLY_TILE_SPAN - FLY_TILE_BORDER, y = pixel / FLY_TILE_SPAN - FLY_TILE_BORDER;
    return MIN(x, y) >= -margin && MAX(x, y) < FLY_TILE_SIDE + margin;
}

static inline bool fly_hit_is_on_veil(const fly_scene *scene, const fly_hit *hit)
{
    return hit->mesh != FLY_SPHERES && FLY_AT(scene->parts, fly_part, hit->mesh)->material->is_veil;
}

#endif
