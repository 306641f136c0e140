/* Local lights at samples, and the adjoint that takes a gradient back to their weights. Part of kernel_table.c. */
#include "core/shading/lattice.h"
#include "core/shading/wide.h"

#include "core/shading/local_model.h"

enum { NODE_VECTORS = FLY_BLOCK / FLY_LANES };

static const float rig_lane[FLY_BLOCK] = {1.0f};

FLY_INLINE fly_wide local_response(const fly_lattice_job *job, const fly_lattice_sample *sample, int lane)
{
    const fly_wide cosine = fly_load(job->directions[0] + lane) * sample->normal[0] +
                            fly_load(job->directions[1] + lane) * sample->normal[1] +
                            fly_load(job->directions[2] + lane) * sample->normal[2];
    return fly_broad_cosine(cosine) * (1.0f - fly_load(rig_lane + lane));
}

FLY_INLINE fly_wide between(fly_wide a, fly_wide b, float share)
{
    return a + (b - a) * share;
}

static void lattice_gather(const fly_lattice_job *given)
{
    const fly_lattice_job job = *given;
    for (size_t r = 0; r < job.run_count; r++) {
        const fly_lattice_run run = job.runs[r];
        fly_wide corners[NODE_VECTORS][FLY_CELL_CORNERS];
        FLY_EACH_LANE (lane) {
            for (int c = 0; c < FLY_CELL_CORNERS; c++) {
                corners[lane / FLY_LANES][c] = fly_load((const float *)&job.weights[run.corners[c]] + lane);
            }
        }
        for (size_t i = run.first; i < run.first + run.count; i++) {
            const fly_lattice_sample sample = job.samples[i];
            const float x = sample.within[0], y = sample.within[1], z = sample.within[2];
            float terms[FLY_BLOCK];
            FLY_EACH_LANE (lane) {
                const fly_wide *w = corners[lane / FLY_LANES];
                const fly_wide weights = between(between(between(w[0], w[1], x), between(w[2], w[3], x), y),
                                                 between(between(w[4], w[5], x), between(w[6], w[7], x), y), z);
                fly_store(terms + lane, weights * local_response(&job, &sample, lane));
                if (lane == 0) {
                    job.shares[sample.index] = weights[0];
                }
            }
            job.irradiances[sample.index] = fly_fold_sum(terms) * sample.openness;
        }
    }
}

/* Reads the energy's derivatives from the rows, and adds those by the weights to `weights`. */
static void lattice_scatter(const fly_lattice_job *given)
{
    const fly_lattice_job job = *given;
    for (size_t r = 0; r < job.run_count; r++) {
        const fly_lattice_run run = job.runs[r];
        FLY_EACH_LANE (lane) {
            fly_wide sums[FLY_CELL_CORNERS] = {0};
            for (size_t i = run.first; i < run.first + run.count; i++) {
                const fly_lattice_sample sample = job.samples[i];
                const fly_wide whole =
                    local_response(&job, &sample, lane) * (job.irradiances[sample.index] * sample.openness) +
                    fly_load(rig_lane + lane) * job.shares[sample.index];
                const fly_wide far = whole * sample.within[2], halves[2] = {whole - far, far};
#pragma GCC unroll 2
                for (size_t z = 0; z < 2; z++) {
                    const fly_wide upper = halves[z] * sample.within[1], lower = halves[z] - upper;
                    const fly_wide upper_right = upper * sample.within[0], lower_right = lower * sample.within[0];
                    sums[4 * z] += lower - lower_right, sums[4 * z + 1] += lower_right;
                    sums[4 * z + 2] += upper - upper_right, sums[4 * z + 3] += upper_right;
                }
            }
            for (int c = 0; c < FLY_CELL_CORNERS; c++) {
                float *node = (float *)&job.weights[run.corners[c]] + lane;
                fly_store(node, fly_load(node) + sums[c]);
            }
        }
    }
}

static void add_local_light(const fly_sample_block *samples, const fly_color_block *emission,
                            const fly_color_block *plain, const float *shares, const float *irradiances,
                            size_t block_count, fly_color_block *out)
{
    for (size_t b = 0; b < block_count; b++) {
        FLY_EACH_LANE (lane) {
            const fly_wide share = fly_load(shares + b * FLY_BLOCK + lane),
                           irradiance = fly_load(irradiances + b * FLY_BLOCK + lane);
            for (int c = 0; c < 3; c++) {
                const fly_wide emitted = fly_load(emission[b].rgb[c] + lane);
                fly_store(out[b].rgb[c] + lane, emitted + (fly_load(plain[b].rgb[c] + lane) - emitted) * share +
                                                    fly_load(samples[b].diffuse[c] + lane) * irradiance);
            }
        }
    }
}

/* Gives each node `share` of each of two neighbours. */
static void lattice_blur(fly_local_weights *out, const fly_local_weights *in, const uint32_t (*neighbours)[2],
                         float share, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        FLY_EACH_LANE (lane) {
            const fly_wide sides = fly_load((const float *)&in[neighbours[i][0]] + lane) +
                                   fly_load((const float *)&in[neighbours[i][1]] + lane);
            fly_store((float *)&out[i] + lane,
                      fly_load((const float *)&in[i] + lane) * (1.0f - 2.0f * share) + sides * share);
        }
    }
}

static void adam(const fly_adam_job *given)
{
    const fly_adam_job job = *given;
    for (size_t i = 0; i < job.count; i += FLY_LANES) {
        const fly_wide gradient = fly_load(job.gradient + i);
        const fly_wide mean = between(fly_load(job.mean + i), gradient, job.mean_rate);
        const fly_wide square = between(fly_load(job.square + i), gradient * gradient, job.square_rate);
        fly_store(job.mean + i, mean);
        fly_store(job.square + i, square);
        fly_store(job.values + i,
                  fly_min(fly_load(job.values + i) - mean * fly_rsqrt(square + job.floor * job.floor) * job.step,
                          fly_real(job.most)));
    }
}
