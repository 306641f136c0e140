/* Turns rays into a tile's fragments: those of the camera, and those that glossy fragments reflect. */
#ifndef FLY_CPU_TILE_BUILDER_H
#define FLY_CPU_TILE_BUILDER_H

#include "core/surface/point.h"
#include "studio/render/cpu/tile.h"
#include "studio/scene/scene.h"

enum { FLY_HITS_AT_ONCE = 32 };
enum { FLY_PIXEL_RAYS = 4 }; /* that a pixel gets besides its first, where that differs from a neighbour's */

/* What is known of a fragment's place while the tile is built. */
typedef struct fly_fragment_site {
    fly_vec3 face_normal;
    float footprint, spread; /* as in its path */
    fly_vec3 sight;          /* the direction of the ray that found it */
    fly_vec3 page;
    float coating, coat_depth; /* the opacity of a clear shell just above it, or 0, and how far that reaches */
    uint32_t mesh;
    const fly_model_material *medium;
} fly_fragment_site;

/* What a path has met, to tell whether it differs from its neighbours. */
typedef struct fly_path_summary {
    uint32_t layers; /* a hash of their meshes */
    fly_vec3 color;  /* of those layers, unlit */
    fly_vec3 normal; /* of the last */
    float weight;    /* at the last */
} fly_path_summary;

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
    float coating;   /* the opacity of the layer before, if that could be a clear shell; or 0 */
    int layer, bends;
    float travelled;
    uint16_t pixel;
    float first_weight; /* 0 if it needs no summary */
    fly_path_summary summary;
} fly_ray_path;

static inline void fly_path_reweigh(fly_ray_path *path, float factor)
{
    path->weight = fly_scale(path->weight, factor);
    path->first_weight *= factor;
}

typedef struct fly_tile_builder {
    fly_render_tile *tile;
    const fly_tracer *tracer;
    const fly_scene *scene;
    const fly_lens *lens;
    fly_tone tone;
    const fly_surround *surround; /* or NULL */
    size_t capacity, escape_capacity;
    bool has_hosts, has_lobes[FLY_LOBE_COUNT];
    bool merges;                            /* a hit is merged into a fragment of the same surface in its pixel */
    fly_material last_material, last_toned; /* most fragments have the material of the one before */
    fly_facet last_facet;
    fly_fragment_site *sites;
    uint8_t counts[FLY_TILE_PIXELS]; /* of each pixel's fragments */
} fly_tile_builder;

void fly_tile_builder_begin(fly_tile_builder *builder);

/* Adds a fragment for each of up to FLY_HITS_AT_ONCE hits, and moves its path on to the far side of it, with the weight
 * that gets through. */
void fly_tile_builder_add_hits(fly_tile_builder *builder, const fly_intersection *const *intersections,
                               fly_ray_path *const *paths, size_t count);

/* Follows paths from their first hits, a layer of all at a time, until they are spent or leave the subject. */
void fly_tile_builder_follow(fly_tile_builder *builder, const fly_intersection *first_hits, fly_ray_path *paths,
                             size_t count);

/* Sends what is left of one pixel's paths to the page or the surround. `gap` is the angle from a lone path to its
 * neighbours, or negative if that is not known. */
void fly_tile_builder_end_paths(fly_tile_builder *builder, const fly_ray_path *paths, size_t count, float gap);

/* Scales a path that has been followed, and the fragments that it made, to make room for more in its pixel. */
void fly_tile_builder_reweigh(fly_tile_builder *builder, fly_ray_path *path, float factor);

/* Places the anchors, pads the last block of samples, and trims the arrays. The caller frees `sites`. */
void fly_tile_builder_complete(fly_tile_builder *builder);

/* Traces what a completed tile's glossy fragments mirror. */
void fly_tile_builder_reflect(const fly_tile_builder *builder, bool casts_rays);

#endif
