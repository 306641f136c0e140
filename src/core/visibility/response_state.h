/* The state that shadows.c and response.c share: one finds each sample's visibility, and the other shades with it. */
#ifndef FLY_VISIBILITY_RESPONSE_STATE_H
#define FLY_VISIBILITY_RESPONSE_STATE_H

#include "core/visibility/cache.h"
#include "core/visibility/image_metrics.h"
#include "core/visibility/mirrors.h"
#include "core/visibility/render_batch.h"

/* Every sample under some lights. */
typedef struct fly_shaded {
    fly_color_block *colors;
    float *incident; /* the light that falls on each, which only the solver's own shading knows */
} fly_shaded;

/* One worker's buffers, each with room for every sample. */
typedef struct fly_shading_buffers {
    float *visibility;
    int32_t *lit; /* the same, in bits */
    fly_shaded shaded;
    float *shades;  /* displayed luminance */
    float *picture; /* the building blocks that a light changes; see fly_picture_offset */
} fly_shading_buffers;

enum { FLY_BASIS_LIGHTS = 12 };

/* Light adds up, so a light whose strength alone is searched need be shaded only once. */
typedef struct fly_basis {
    size_t count;
    bool is_exact; /* the source of shadows that it holds for */
    float reach;
    fly_light lights[FLY_BASIS_LIGHTS]; /* of intensity 1 */
    fly_shaded shaded[FLY_BASIS_LIGHTS];
    float delivered[FLY_BASIS_LIGHTS];
} fly_basis;

typedef struct fly_response {
    /* Inputs. */
    fly_surface *surface;
    const fly_kernels *kernels;
    fly_workers workers;
    fly_tone tone;
    fly_vec3 background; /* linear; negative if it is not known */
    bool with_histogram; /* for image variance and entropy */
    bool with_burnt, with_color_difference;
    const float *mean_weights;      /* of the tiles, in the mean brightness that `gamma` stands for */
    fly_rays rays;                  /* the host's; may have no test */
    fly_render_batch *render_batch; /* if not NULL, the host's renderer does the shading */

    /* Set later. */
    bool is_exact;      /* shadows are found afresh, by the rays if there are any, not taken from the cache */
    bool has_penumbras; /* a light's size softens its shadows, at several times the cost */
    float reach;        /* of ambient occlusion */
    fly_metric_image *metric_image; /* for the illumination blocks, or NULL */
    uint16_t *metric_image_cells;   /* each tile's */
    fly_cache shadows;
    fly_basis basis;
    fly_mirrors mirrors;
    fly_shading_buffers *worker_shading;
    fly_shaded dark; /* under no light */
    float *sky;      /* each sample's light from each direction of the environment */
} fly_response;

#endif
