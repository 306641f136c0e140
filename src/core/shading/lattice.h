/* Samples in the cells of a lattice of local lights, as the kernels read them. A vector runs along a node's weights. */
#ifndef FLY_SHADING_LATTICE_H
#define FLY_SHADING_LATTICE_H

#include "core/base/vec.h"
#include "firefly/local_lights.h"

enum { FLY_CELL_CORNERS = 8 }; /* numbered x + 2 y + 4 z */

typedef struct fly_lattice_sample {
    float within[3]; /* its cell, from 0 to 1 */
    float normal[3];
    float openness;
    uint32_t index; /* in the rows of results */
} fly_lattice_sample;

/* Consecutive samples that share a cell. */
typedef struct fly_lattice_run {
    uint32_t corners[FLY_CELL_CORNERS];
    uint32_t first, count;
} fly_lattice_run;

typedef struct fly_lattice_job {
    float directions[3][FLY_BLOCK]; /* lane 0 is the rig's, and has none */
    const fly_lattice_sample *samples;
    const fly_lattice_run *runs;
    size_t run_count;
    fly_local_weights *weights;
    float *shares, *irradiances; /* for each sample: w_0, and the sum over the local lights */
} fly_lattice_job;

/* One step of Adam (Kingma and Ba, 2015) on rows of numbers. The rates are already corrected for their start at 0. */
typedef struct fly_adam_job {
    float *values, *mean, *square;
    const float *gradient;
    size_t count;
    float mean_rate, square_rate, step, floor, most; /* no value rises above the last */
} fly_adam_job;

static inline size_t fly_lattice_node(const int size[3], int x, int y, int z)
{
    return ((size_t)z * (size_t)size[1] + (size_t)y) * (size_t)size[0] + (size_t)x;
}

static inline size_t fly_lattice_node_count(const int size[3])
{
    return fly_lattice_node(size, 0, 0, size[2]);
}

static inline uint32_t fly_lattice_corner(const int size[3], uint32_t cell, int corner)
{
    return cell + (uint32_t)fly_lattice_node(size, corner & 1, corner >> 1 & 1, corner >> 2);
}

/* Returns the first corner of the cell that holds a position in the subject's frame. */
static inline uint32_t fly_lattice_locate(const fly_local_lights *local, fly_vec3 position, float within[3])
{
    const fly_vec3 offset = fly_scale(fly_sub(position, local->origin), 1.0f / local->spacing);
    int cell[3];
    for (int axis = 0; axis < 3; axis++) {
        const float place = fly_clampf(fly_dot(offset, local->axes[axis]), 0.0f, (float)(local->size[axis] - 1));
        cell[axis] = fly_mini((int)place, local->size[axis] - 2);
        within[axis] = place - (float)cell[axis];
    }
    return (uint32_t)fly_lattice_node(local->size, cell[0], cell[1], cell[2]);
}

static inline void fly_lattice_job_aim(fly_lattice_job *job, const fly_local_lights *local)
{
    for (int k = 0; k < FLY_LOCAL_LIGHTS; k++) {
        job->directions[0][k + 1] = local->directions[k].x;
        job->directions[1][k + 1] = local->directions[k].y;
        job->directions[2][k + 1] = local->directions[k].z;
    }
}

#endif
