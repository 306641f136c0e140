/* The triangles and spheres that may show in each tile of a picture. */
#ifndef FLY_CPU_BINS_H
#define FLY_CPU_BINS_H

#include "studio/render/lens.h"

#include <glib.h>

enum { FLY_BIN_PARTS = 4 };

/* A triangle of a mesh, or one of FLY_SPHERES. */
typedef struct fly_primitive {
    uint32_t mesh, index;
} fly_primitive;

/* Each share of the geometry is sorted by a thread of its own, into an array that is NULL while it is empty. */
typedef struct fly_bin {
    GArray *parts[FLY_BIN_PARTS];
} fly_bin;

static inline size_t fly_bin_size(const fly_bin *bin)
{
    size_t size = 0;
    for (int part = 0; part < FLY_BIN_PARTS; part++) {
        size += bin->parts[part] ? bin->parts[part]->len : 0;
    }
    return size;
}

/* A bin for each of `across` x `down` tiles, row by row. NULL if the geometry is too dense for them to pay, or if a
 * sphere reaches the eye. */
fly_bin *fly_bins_create(const fly_geometry *geometry, const fly_lens *lens, int across, int down, fly_workers workers);

void fly_bins_destroy(fly_bin *bins, int count);

#endif
