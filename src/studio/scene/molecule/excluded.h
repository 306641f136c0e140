/* The solvent-excluded volume (Richards 1977): what a ball the size of water cannot reach. */
#ifndef FLY_MOLECULE_EXCLUDED_H
#define FLY_MOLECULE_EXCLUDED_H

#include "studio/scene/model/isosurface.h"

#define FLY_PROBE_RADIUS 1.4f

/* Fills the field with each voxel's distance from the nearest place where the probe's centre can be, so the surface
 * is its level `probe`. It is exact within two voxels of that. All lengths are in voxels, and `radii` are the atoms'
 * own; the probe's is at most 12. `is_exposed` tells which atoms the probe touches. */
void fly_fill_probe_distances(const fly_field *field, const fly_vec3 *centers, const float *radii, size_t count,
                              float probe, fly_workers workers, bool *is_exposed);

#endif
