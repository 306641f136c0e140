/* Searches the weights of local lights by gradient, for the least mean energy of some views. */
#ifndef FLY_SOLVER_LOCAL_SEARCH_H
#define FLY_SOLVER_LOCAL_SEARCH_H

#include "core/solver/local_lattice.h"

typedef struct fly_local_search {
    size_t view_count;
    fly_local_view *views;
    fly_local_lattice lattice;
    fly_workers workers;
    float effect; /* the setting local-effect */
    int iteration, iteration_count;

    /* For each node. The weights are the exponentials of the variables, blurred. */
    fly_local_weights *variables, *weights, *gradient, *mean, *square, *spare;
} fly_local_search;

/* Set the members up to the iteration count, but for the lattice, with views that are prepared. False without memory.
 */
bool fly_local_search_prepare(fly_local_search *search, float cells, fly_arena *arena);

/* Starts afresh, from a rig's ordinary lights. */
void fly_local_search_start(fly_local_search *search, const fly_rig *rig, const fly_moments *still);

/* Of the variables as they are. The second leaves its result in `gradient`. */
float fly_local_search_energy(fly_local_search *search);
void fly_local_search_differentiate(fly_local_search *search);

void fly_local_search_step(fly_local_search *search);

/* The caller owns them. NULL without memory. */
fly_local_lights *fly_local_search_result(fly_local_search *search);

#endif
