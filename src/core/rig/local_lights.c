#include "core/rig/local_lights.h"

#include "core/shading/kernels.h"
#include "core/shading/rows.h"

#include <stdlib.h>
#include <string.h>

enum { BLOCKS_AT_ONCE = 16 };

static size_t size_in_bytes(const int size[3])
{
    return sizeof(fly_local_lights) + fly_lattice_node_count(size) * sizeof(fly_local_weights);
}

bool fly_lattice_size_is_valid(const int size[3])
{
    return size[0] >= 2 && size[1] >= 2 && size[2] >= 2 &&
           (double)size[0] * size[1] * size[2] <= (double)FLY_MAX_LATTICE_NODES;
}

fly_local_lights *fly_local_lights_create(const int size[3])
{
    fly_local_lights *local = fly_lattice_size_is_valid(size) ? calloc(1, size_in_bytes(size)) : NULL;
    if (local) {
        local->intensity = local->spacing = 1.0f;
        local->axes[0].x = local->axes[1].y = local->axes[2].z = 1.0f;
        memcpy(local->size, size, sizeof local->size);
        local->weights = (fly_local_weights *)(local + 1);
        for (size_t i = 0; i < fly_lattice_node_count(size); i++) {
            local->weights[i].rig = 1.0f;
        }
    }
    return local;
}

fly_local_lights *fly_local_lights_copy(const fly_local_lights *local)
{
    fly_local_lights *copy = malloc(size_in_bytes(local->size));
    if (copy) {
        *copy = *local;
        copy->weights = memcpy(copy + 1, local->weights, size_in_bytes(local->size) - sizeof *copy);
    }
    return copy;
}

void fly_local_lights_destroy(fly_local_lights *local)
{
    free(local);
}

const char *fly_local_lights_violation(const fly_local_lights *local)
{
    if (!fly_lattice_size_is_valid(local->size) || !local->weights) {
        return "the lattice needs 2 nodes or more along each axis, and at most 131072 in all";
    }
    if (!(local->spacing >= 1e-6f && local->intensity >= 0.0f) || !isfinite(local->spacing + local->intensity) ||
        !fly_finite(local->origin)) {
        return "origin, spacing and intensity must be finite, the spacing above 0 and the intensity not negative";
    }
    for (int k = 0; k < 3 + FLY_LOCAL_LIGHTS; k++) {
        if (!(fabsf(fly_length(k < 3 ? local->axes[k] : local->directions[k - 3]) - 1.0f) < 0.01f)) {
            return "each axis and direction must have a length of 1";
        }
    }
    for (int k = 0; k < FLY_LOCAL_ANCHORS; k++) {
        if (!fly_finite(local->anchors[k])) {
            return "an anchor is not finite";
        }
    }
    return NULL;
}

fly_local_lights fly_local_lights_turned_in(const fly_local_lights *local, const fly_space *space)
{
    fly_local_lights turned = *local;
    turned.origin = fly_space_turn_in(space, local->origin);
    for (int axis = 0; axis < 3; axis++) {
        turned.axes[axis] = fly_space_turn_in(space, local->axes[axis]);
    }
    for (int k = 0; k < FLY_LOCAL_LIGHTS; k++) {
        turned.directions[k] = fly_space_turn_in(space, local->directions[k]);
    }
    return turned;
}

void fly_local_lights_shade(const fly_local_lights *local, const fly_space *space, const fly_sample_block *samples,
                            const fly_color_block *emission, size_t block_count, fly_color_block *colors)
{
    fly_lattice_sample placed[BLOCKS_AT_ONCE * FLY_BLOCK];
    fly_lattice_run runs[FLY_COUNT(placed)];
    float shares[FLY_COUNT(placed)], irradiances[FLY_COUNT(placed)];
    fly_lattice_job job = {
        .samples = placed, .runs = runs, .weights = local->weights, .shares = shares, .irradiances = irradiances};
    fly_lattice_job_aim(&job, local);
    for (size_t first = 0; first < block_count; first += BLOCKS_AT_ONCE) {
        const size_t count = block_count - first < BLOCKS_AT_ONCE ? block_count - first : BLOCKS_AT_ONCE;
        job.run_count = 0;
        for (uint32_t i = 0; i < count * FLY_BLOCK; i++) {
            const fly_sample_block *block = &samples[first + i / FLY_BLOCK];
            const fly_vec3 normal = fly_rows_get(block->normal, i % FLY_BLOCK),
                           offset = fly_sub(fly_rows_get(block->position, i % FLY_BLOCK), space->center);
            placed[i] = (fly_lattice_sample){.normal = {normal.x, normal.y, normal.z},
                                             .openness = block->openness[i % FLY_BLOCK] * local->intensity,
                                             .index = i};
            const uint32_t cell = fly_lattice_locate(local, fly_scale(offset, 1.0f / space->radius), placed[i].within);
            if (i == 0 || runs[job.run_count - 1].corners[0] != cell) {
                fly_lattice_run *run = &runs[job.run_count++];
                run->first = i, run->count = 0;
                for (int c = 0; c < FLY_CELL_CORNERS; c++) {
                    run->corners[c] = fly_lattice_corner(local->size, cell, c);
                }
            }
            runs[job.run_count - 1].count++;
        }
        fly_kernels_at(0)->lattice_gather(&job);
        fly_kernels_at(0)->add_local_light(samples + first, emission + first, colors + first, shares, irradiances,
                                           count, colors + first);
    }
}
