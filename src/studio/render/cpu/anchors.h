/* Shadows and ambient occlusion mostly change slowly across a surface. So they are traced at anchors, the fragments
 * of every third pixel each way, and interpolated between those that lie on the same surface. */
#ifndef FLY_CPU_ANCHORS_H
#define FLY_CPU_ANCHORS_H

#include "studio/render/cpu/fragments.h"

enum { FLY_ANCHOR_STEP = 3 };

/* The four anchors round some fragments, on their surface. One that is missing has the index after the last. */
typedef struct fly_patch {
    uint16_t anchors[4];
} fly_patch;

/* A fragment's patch, and its place in that. */
typedef struct fly_stencil {
    uint16_t patch;
    uint8_t across, down;
} fly_stencil;

/* The bilinear weight of one of a patch's anchors. None is 0, as it may be the only one there is. */
static inline float fly_stencil_weight(fly_stencil stencil, int corner)
{
    const float across = ((float)stencil.across + 0.05f) * (1.0f / (FLY_ANCHOR_STEP + 0.1f)),
                down = ((float)stencil.down + 0.05f) * (1.0f / (FLY_ANCHOR_STEP + 0.1f));
    return (corner % 2 ? across : 1.0f - across) * (corner / 2 ? down : 1.0f - down);
}

typedef struct fly_anchors {
    size_t count, patch_count;
    fly_patch *patches;
    fly_fragment_grid grid; /* copies, linked to each other */
    uint16_t *sources;      /* the fragment that each is a copy of */
    fly_stencil *stencils;  /* one for each fragment; NULL if there are no anchors */
} fly_anchors;

/* The outermost only lend their rays to those within, as they lack neighbours. */
static inline bool fly_anchor_is_outermost(const fly_anchors *anchors, const fly_fragment *anchor)
{
    const int span = anchors->grid.span, column = anchor->pixel % span, row = anchor->pixel / span;
    return column == 0 || row == 0 || column == span - 1 || row == span - 1;
}

/* The grid's first pixel is an anchor's. `left` and `top` place it in the picture, so that strata run on from tile to
 * tile. */
fly_anchors fly_anchors_of(fly_fragment_grid grid, size_t count, int left, int top);

void fly_anchors_clear(fly_anchors *anchors);

#endif
