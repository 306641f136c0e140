/* Joins the molecules that a simulation's periodic box has split. */
#ifndef FLY_MOLECULE_PERIODIC_H
#define FLY_MOLECULE_PERIODIC_H

#include "studio/scene/molecule/molecule.h"

/* What one frame passes to the next, so that a film does not jump by a box. It starts as zeros. */
typedef struct fly_periodic_track {
    bool has_center, was_split;
    fly_vec3 center; /* of the largest molecule */
} fly_periodic_track;

/* For the latest frame. The box's first edge lies along X, and its second in the XY plane. If a chain of residues was
 * split, every molecule is also moved to its image nearest to the largest, so that a complex comes together. */
void fly_molecule_make_whole(fly_molecule *molecule, const fly_vec3 edges[3], fly_periodic_track *track);

#endif
