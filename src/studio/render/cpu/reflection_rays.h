/* The rays that find what a lobe mirrors of the subject: from anchors where that is soft or faint, and elsewhere from
 * each fragment. */
#ifndef FLY_CPU_REFLECTION_RAYS_H
#define FLY_CPU_REFLECTION_RAYS_H

#include "studio/render/cpu/lobes.h"
#include "studio/render/cpu/tile_builder.h"

/* A lobe's share of its pixel, for it to get rays within a reflection or inside glass. */
#define FLY_WORTH_DEPTH 0.15f

/* A pixel's four rays, on a rotated grid. */
static const float fly_lobe_offsets[FLY_PIXEL_RAYS][2] = {
    {-0.125f, -0.375f}, {0.375f, -0.125f}, {0.125f, 0.375f}, {-0.375f, 0.125f}};

typedef struct fly_reflector {
    const fly_tile_builder *builder;
    fly_reflection *reflection;
    fly_lobe *lobes;
    const float *shares; /* each fragment's, of its pixel */
    int depth;
} fly_reflector;

/* How a fragment's place and lobe change from pixel to pixel, across and down. */
typedef struct fly_differentials {
    fly_vec3 origin[2], normal[2];
    bool is_lone;
} fly_differentials;

static inline float fly_lobe_share(const fly_reflector *job, size_t index)
{
    return job->shares[index] * fly_largest(job->lobes[index].weight);
}

static inline fly_vec3 fly_mirrored(fly_vec3 to_eye, fly_vec3 normal)
{
    return fly_sub(fly_scale(normal, 2.0f * fly_maxf(fly_dot(normal, to_eye), 0.0f)), to_eye);
}

fly_differentials fly_differentials_of(const fly_reflector *job, size_t index);

/* Adds to `hits` what the lobes of these fragments meet, and sets how open they are. They must be marked
 * FLY_ANCHORS_RAYS. It overwrites the list. */
void fly_reflector_trace(const fly_reflector *job, fly_tile_builder *hits, uint16_t *chosen, size_t wanted);

#endif
