/* Solids made by moving a cross-section along a path: the ribbons, arrows, tubes and plates of a cartoon. */
#ifndef FLY_MOLECULE_SWEEP_H
#define FLY_MOLECULE_SWEEP_H

#include "studio/scene/model/model.h"

/* A rectangle with elliptical corners, so also a circle or an ellipse. All are half-lengths. */
typedef struct fly_section {
    float width, thickness;
    float corner_width, corner_thickness;
} fly_section;

/* A section in its place. The directions are unit vectors at right angles. */
typedef struct fly_ring {
    fly_vec3 center, forward, face; /* the section's thickness lies along `face` */
    fly_section section;
} fly_ring;

typedef struct fly_sweep {
    GArray *positions, *normals, *colors, *indices;
    int corner_points; /* from 2 to FLY_MOST_CORNER_POINTS */
    fly_vec3 color;    /* of what is added next */
} fly_sweep;

enum { FLY_MOST_CORNER_POINTS = 6, FLY_MOST_PLATE_CORNERS = 9 };

void fly_sweep_init(fly_sweep *sweep, int corner_points);

/* Moves the triangles into the shape, and frees the rest. */
void fly_sweep_finish(fly_sweep *sweep, fly_shape *shape);

/* `ahead` is the ring a little further on, whose taper and twist tilt the normals. `is_joined` to the last ring. */
void fly_sweep_add_ring(fly_sweep *sweep, const fly_ring *ring, const fly_ring *ahead, bool is_joined);
void fly_sweep_add_cap(fly_sweep *sweep, const fly_ring *ring, bool faces_forward);

void fly_sweep_add_rod(fly_sweep *sweep, fly_vec3 from, fly_vec3 to, float radius);

/* A flat polygon, thickened by `radius` on every side. */
void fly_sweep_add_plate(fly_sweep *sweep, const fly_vec3 *corners, int count, float radius);

#endif
