/* The material model and tone curves, in batches. The solver scores with these and renderers draw with them, so
 * what is scored is what is shown. */
#ifndef FIREFLY_SHADING_H
#define FIREFLY_SHADING_H

#include "firefly/rig.h"

#define FLY_BLOCK 16

/* Sixteen surface samples, a row for each number. Unused lanes should repeat a used one. */
typedef struct fly_sample_block {
    float position[3][FLY_BLOCK];
    float normal[3][FLY_BLOCK];
    float to_eye[3][FLY_BLOCK];
    float diffuse[3][FLY_BLOCK];
    float specular[3][FLY_BLOCK]; /* Fresnel reflectance, head-on */
    float roughness[FLY_BLOCK];
    float openness[FLY_BLOCK]; /* the share of ambient light that arrives */
    float edge_on[FLY_BLOCK];  /* Fresnel reflectance at grazing angles */

    /* Not 0 where there is a clearcoat, sheen or occlusion map. A block that has none is shaded without the next
     * rows. What those layers take from the base, as this eye sees them, is already off the rows above. */
    uint32_t has_layers[FLY_BLOCK];
    float clearcoat[FLY_BLOCK]; /* its strength times its Fresnel reflectance */
    float clearcoat_roughness[FLY_BLOCK];
    float clearcoat_normal[3][FLY_BLOCK];
    float sheen[3][FLY_BLOCK];
    float sheen_roughness[FLY_BLOCK];
    float occlusion[FLY_BLOCK];

    float transmitted[3][FLY_BLOCK]; /* the share of what lies behind that comes through. fly_shade does not add it */
} fly_sample_block;

typedef struct fly_color_block {
    float rgb[3][FLY_BLOCK];
} fly_color_block;

/* The material to shade for a tone curve. Under `faithful` its colours change, so that a light of 1 shows them as they
 * were given; under the others it stays as it is. The solver and the studio's renderers call this themselves. */
FLY_API fly_material fly_tone_material(fly_tone tone, fly_material material);

/* Whether it needs no more than `matte` shading. */
FLY_API bool fly_material_is_matte(const fly_material *material);

/* Stores sample number `index`, fully open, and starts its colour at the material's emission. */
FLY_API void fly_sample_store(fly_sample_block *samples, fly_color_block *colors, size_t index, const fly_point *point,
                              fly_vec3 to_eye);

typedef struct fly_shading {
    const fly_sample_block *samples;
    size_t block_count;
    bool matte;                    /* no sample has a highlight or layers, so none is computed */
    const fly_placed_light *light; /* in the samples' coordinates */
    const float *visibility;       /* 0 to 1 for each sample; read only if the light casts shadows */
    const fly_color_block *before;
    fly_color_block *after; /* before + this light, in linear RGB. The two may be the same */
    /* The caller adds what smooth lobes mirror, so a light that `is_in_surround` leaves that share of them out. */
    bool adds_surround;
} fly_shading;

FLY_API void fly_shade(const fly_shading *shading);

/* Applies a tone curve in place. The result runs from 0 to 1 and is still linear: encode it as sRGB to show it. */
FLY_API void fly_tone_map(fly_tone tone, fly_color_block *colors, size_t block_count);

#endif
