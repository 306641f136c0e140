/* Turns rays into a tile's fragments: those of the camera, and those that glossy fragments reflect. */
#ifndef FLY_CPU_TILE_BUILDER_H
#define FLY_CPU_TILE_BUILDER_H

#include "studio/render/cpu/tile.h"
#include "studio/scene/scene.h"

enum { FLY_PATHS_AT_ONCE = 4, FLY_FRAGMENTS_PER_PIXEL = FLY_MOST_FRAGMENTS / FLY_TILE_PIXELS };

/* What is known of a fragment's place while the tile is built. */
typedef struct fly_fragment_site {
    fly_vec3 normal, face_normal; /* the first is the smooth one, before any normal map */
    float footprint, spread;      /* as in its path */
    fly_vec3 sight;               /* the direction of the ray that found it */
    fly_vec3 page;
    uint32_t mesh;
    const fly_model_material *medium;
} fly_fragment_site;

/* A ray on its way through see-through layers. */
typedef struct fly_ray_path {
    fly_ray ray;
    fly_vec3 weight;
    float footprint, spread;          /* a pixel's width at the ray's origin, and its growth for each unit of length */
    float blur;                       /* of the surround, if it gets there */
    const fly_model_material *medium; /* the solid glass that it is in, or NULL */
    uint16_t host;                    /* of the fragments that it meets from here on */
    uint16_t fragment;                /* of the layer before */
    int number;      /* among its pixel's paths; negative if it is too few for rough glass to scatter it */
    float roughness; /* the greatest that has scattered it */
    bool is_faint;   /* it shows too little for the reflections in glass along it to matter */
    int layer, bends;
    float travelled;
} fly_ray_path;

typedef struct fly_tile_builder {
    fly_render_tile *tile;
    const fly_tracer *tracer;
    const fly_scene *scene;
    const fly_lens *lens;
    fly_tone tone;
    const fly_surround *surround; /* or NULL */
    size_t capacity, escape_capacity;
    bool has_hosts;
    bool merges;                            /* a hit is merged into a fragment of the same surface in its pixel */
    fly_material last_material, last_toned; /* most fragments have the material of the one before */
    fly_fragment_site *sites;
    uint16_t starts[FLY_TILE_PIXELS + 1]; /* each pixel's first fragment. The caller sets them as it goes */
} fly_tile_builder;

/* Adds a fragment for a hit, and moves the path on to the far side of it, with the weight that gets through. */
void fly_tile_builder_add_hit(fly_tile_builder *builder, int pixel, fly_intersection intersection, fly_ray_path *path);

/* Follows up to FLY_PATHS_AT_ONCE paths from their first hits to their ends. It overwrites both arrays. Returns
 * whether polished glass has thrown them so far apart that more are needed. */
bool fly_tile_builder_add_paths(fly_tile_builder *builder, int pixel, fly_intersection *intersections,
                                fly_ray_path *paths, size_t count);

/* Scales all that a pixel has so far, to make room for more rays. Its escapes start at `first_escape`. */
void fly_tile_builder_reweigh(fly_tile_builder *builder, int pixel, size_t first_escape, float factor);

/* Connects the fragments, pads the last block of samples, and trims the arrays. The caller frees `sites`. */
void fly_tile_builder_complete(fly_tile_builder *builder);

/* Traces what a completed tile's glossy fragments mirror. */
void fly_tile_builder_reflect(const fly_tile_builder *builder, bool casts_rays);

#endif
