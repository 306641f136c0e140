/* The cells of a dense surface, in which every covered pixel is a tile. Each level averages 2 x 2 cells of the one
 * before, as the measures do (docs/methods.md). Cells are numbered level by level, and the tiles come first. */
#ifndef FLY_SURFACE_PYRAMID_H
#define FLY_SURFACE_PYRAMID_H

#include "core/base/arena.h"

/* Cells of the patch level are 8 x 8 pixels of the measures' picture, and those of Stoppel et al.'s grid of 64 x 64. */
enum { FLY_PYRAMID_LEVELS = 4, FLY_PATCH_LEVEL = 2 };

typedef struct fly_cell_pair {
    uint32_t cells[2];
    float weight, scale; /* its share of its set, and a factor that the set defines */
} fly_cell_pair;

typedef struct fly_cell_pairs {
    size_t count;
    fly_cell_pair *pairs;
} fly_cell_pairs;

typedef struct fly_pyramid {
    size_t firsts[FLY_PYRAMID_LEVELS + 1]; /* each level's first cell, and then the count of all */
    uint32_t *parents;
    float *shares;              /* of its parent's pixels */
    uint32_t *patches;          /* each tile's cell at the patch level */
    uint32_t (*shape_pairs)[2]; /* each tile's. One that has none names itself twice */
    fly_cell_pairs smooth;      /* neighbouring tiles of one colour between which the shape does not change */
    fly_cell_pairs joined; /* neighbouring cells above the tiles. The scale is 1 on a plane, and falls as it turns */
    fly_cell_pairs flat;   /* neighbouring patches that face the same way */
} fly_pyramid;

static inline size_t fly_pyramid_size(const fly_pyramid *pyramid)
{
    return pyramid->firsts[FLY_PYRAMID_LEVELS];
}

/* From a value for each tile to the mean of each cell. */
void fly_pyramid_average(const fly_pyramid *pyramid, float *values);

/* The adjoint: adds to each cell its share of the derivatives by all the cells above it. */
void fly_pyramid_distribute(const fly_pyramid *pyramid, float *derivatives);

#endif
