/* A sample's two GGX lobes, the base's and the clearcoat's, as rays follow them. */
#ifndef FLY_CPU_LOBES_H
#define FLY_CPU_LOBES_H

#include "core/shading/rows.h"
#include "studio/render/cpu/tile.h"

/* Below this roughness a lobe is narrower than a pixel, so its rays are neither scattered nor filtered. */
#define FLY_POLISHED 0.065f

/* How often the neighbours are averaged, to put a lobe's strata together. */
static inline uint8_t fly_filter_passes(float roughness)
{
    return roughness >= 0.15f ? 2 : roughness >= FLY_POLISHED;
}

typedef struct fly_lobe {
    fly_vec3 normal;
    fly_vec3 weight; /* its reflectance, times the share that is mirrored rather than shaded */
    float roughness, blur;
} fly_lobe;

fly_lobe fly_lobe_of(const fly_sample_block *block, size_t lane, fly_lobe_kind kind);

/* fly_surround_share, for one sample. */
float fly_mirrored_share(float roughness);

/* Whether all that a sample shows of the surround's lights is mirrored. */
bool fly_is_mirror(const fly_sample_block *block, size_t lane);

/* A normal of GGX's distribution. Four rays in each of nine strata make one even pattern; both numbers wrap. */
fly_vec3 fly_microfacet(fly_vec3 normal, float roughness, int ray, int stratum);

/* The unit direction, turned if need be so that it leaves a face on the side of its normal. */
static inline fly_vec3 fly_clear_of(fly_vec3 direction, fly_vec3 normal)
{
    return fly_unit_or(fly_along(direction, normal, fly_maxf(0.02f - fly_dot(direction, normal), 0.0f)), normal);
}

/* Of a veil. */
float fly_slanted_opacity(float head_on, float cosine);

#endif
