#ifndef FLY_CPU_TRACER_H
#define FLY_CPU_TRACER_H

#include "firefly/studio/render.h"

#define FLY_COINCIDENT 2e-5f /* of a ray's length: faces this close lie in one place */

/* The hit record: a ray's nearest intersection. */
typedef struct fly_intersection {
    fly_hit hit;
    float distance;  /* INFINITY for nothing */
    fly_vec3 normal; /* of the flat face, unit, by its winding */
} fly_intersection;

/* Slower to make and faster to trace, for a scene that is drawn from many places. */
fly_tracer *fly_tracer_create_for_film(const fly_scene *scene, int thread_count, fly_error *error);

/* A tracer for a scene that has the base's meshes first, and then more. Only the new ones get a BVH. The base must
 * outlive it. */
fly_tracer *fly_tracer_create_over(const fly_tracer *base, const fly_scene *scene, fly_error *error);

const fly_scene *fly_tracer_scene(const fly_tracer *tracer);

/* The least and greatest corners of a box round everything. */
void fly_tracer_bounds(const fly_tracer *tracer, fly_vec3 ends[2]);

/* Closest hits for camera rays, and any-hit tests for shadow rays. Both are fastest when consecutive rays are
 * coherent. Glass is hit by camera rays but casts no shadow. The back of a one-sided face casts a shadow but is not
 * hit. Of two coincident faces, the one that faces the ray is hit. A shadow ray's direction need not be unit: its reach
 * is then in lengths of that. */
void fly_tracer_intersect(const fly_tracer *tracer, const fly_ray *rays, size_t count, fly_intersection *intersections);
void fly_tracer_occluded(const fly_tracer *tracer, const fly_ray *rays, size_t count, bool *blocked);

/* The same for so many rays at most, which fan out to a light's disc or the sky. */
enum { FLY_SCATTERED_RAYS = 256 };
void fly_tracer_occluded_scattered(const fly_tracer *tracer, const fly_ray *rays, size_t count, bool *blocked);

/* For first hits that were found with no regard to cut-outs: traces again the rays that met a hole. */
void fly_tracer_pass_holes(const fly_tracer *tracer, const fly_ray *rays, size_t count,
                           fly_intersection *intersections);

/* Closest hits for the incoherent rays of indirect light, which pass through hulls. */
void fly_tracer_intersect_indirect(const fly_tracer *tracer, const fly_ray *rays, size_t count,
                                   fly_intersection *intersections);

#endif
