/* What lies outside the subject's sphere, coarsely: the floor, the walls and the furniture that can hide a light. Cells
 * are those of a cube map, cut into shells whose thickness grows with distance, so a level of any size fits. */
#ifndef FLY_SURROUNDINGS_H
#define FLY_SURROUNDINGS_H

#include "firefly/geometry.h"

enum { FLY_SURROUNDINGS_SIDE = 24, FLY_SURROUNDINGS_CELLS = 6 * FLY_SURROUNDINGS_SIDE * FLY_SURROUNDINGS_SIDE };

typedef struct fly_surroundings {
    uint64_t shells[FLY_SURROUNDINGS_CELLS]; /* a bit for each */
} fly_surroundings;

/* Whatever falls within the subject's sphere goes to its voxels. All is in the subject's space. */
void fly_surroundings_mark_point(fly_surroundings *around, uint8_t *voxels, fly_vec3 point);
void fly_surroundings_mark_triangle(fly_surroundings *around, uint8_t *voxels, fly_vec3 a, fly_vec3 b, fly_vec3 c);
void fly_surroundings_mark_sphere(fly_surroundings *around, uint8_t *voxels, fly_sphere sphere);

/* The ray's origin should be outside the subject's sphere. */
bool fly_surroundings_block(const fly_surroundings *around, fly_ray ray);

#endif
