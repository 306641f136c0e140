/* Lays a lattice of local lights over what some views see, and lists the nodes that matter. */
#ifndef FLY_SOLVER_LOCAL_LATTICE_H
#define FLY_SOLVER_LOCAL_LATTICE_H

#include "core/solver/local_view.h"

typedef struct fly_local_lattice {
    fly_local_lights layout; /* with no weights */

    /* The corners of the cells that hold a tile are searched. One more node stands for all the others, and is plain. */
    size_t node_count;
    uint32_t *places;             /* of each in the whole lattice */
    uint32_t (*neighbours[3])[2]; /* along each axis. A node stands in for any that it lacks */
} fly_local_lattice;

/* Also sorts each view's samples into its cells. A cell is about 1 / `cells` of the first view. False without memory.
 */
bool fly_local_lattice_create(fly_local_lattice *lattice, fly_local_view *views, size_t view_count, float cells,
                              fly_arena *arena);

#endif
