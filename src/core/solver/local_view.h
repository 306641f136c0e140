/* One view's energy under local lights, and its gradient by their weights:
 *
 *     weights -> each sample's light -> colour -> brightness -> building blocks -> formula
 *
 * and back along the same chain. */
#ifndef FLY_SOLVER_LOCAL_VIEW_H
#define FLY_SOLVER_LOCAL_VIEW_H

#include "core/energy/derivative.h"
#include "core/visibility/dense_picture.h"
#include "firefly/solver.h"

typedef struct fly_local_view {
    fly_surface surface; /* dense */
    fly_response response;
    fly_program program;
    fly_tape tape;
    fly_dense_picture picture;
    fly_shaded lamp_light, plain; /* emission and the host's lamps; those and the rig */
    fly_moments still;
    float level; /* that the meter asks for, or 0 if the formula does not read it */
    fly_lattice_job lattice;
    float *by_share, *by_irradiance, *by_incident;
    fly_local_weights *gradient;
} fly_local_view;

/* For a view whose surface is built, and whose response is prepared and has its lamps. False without memory. */
bool fly_local_view_prepare(fly_local_view *view, const fly_goal *goal, const float *targets, fly_arena *arena);

/* Shades the rig's ordinary lights, which are the plain picture. */
void fly_local_view_light(fly_local_view *view, const fly_rig *rig, const fly_moments *still);

/* With NULL for weights, that of the plain picture. */
float fly_local_view_energy(fly_local_view *view, const fly_local_weights *weights, fly_workers workers);

/* After the energy, once: sets the view's gradient, for this many nodes. */
void fly_local_view_differentiate(fly_local_view *view, size_t node_count, fly_workers workers);

#endif
