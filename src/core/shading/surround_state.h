/* The studio at one moment, as rays see it. core/rig/surround.h makes one from a rig. */
#ifndef FLY_SHADING_SURROUND_STATE_H
#define FLY_SHADING_SURROUND_STATE_H

#include "firefly/shading.h"

/* A softbox, a strip or a card. */
typedef struct fly_panel {
    fly_vec3 center;
    fly_vec3 across, along, away; /* unit; the last points from the subject */
    float half_width, half_length;
    float feather, grade;
    fly_vec3 radiance; /* its mean; 0 for a card */
    float opacity;     /* 0 for a lamp */
} fly_panel;

enum { FLY_MAX_PANELS = 16 };

typedef struct fly_surround {
    fly_vec3 uniform;
    fly_vec3 horizon, zenith; /* of the graded sky: its radiance there, and the unit direction of its top */
    float above, below;
    const fly_panorama *panorama; /* or NULL */
    fly_vec3 panorama_power;
    fly_vec3 panorama_axes[3]; /* its own X, Y and Z */
    int panel_count;
    fly_panel panels[FLY_MAX_PANELS];
} fly_surround;

/* Sixteen rays. */
typedef struct fly_ray_block {
    float origin[3][FLY_BLOCK];
    float direction[3][FLY_BLOCK]; /* unit */
    float blur[FLY_BLOCK];         /* fly_surround_blur, and any more that a pixel's width asks for */
} fly_ray_block;

#endif
