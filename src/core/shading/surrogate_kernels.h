/* Sums radial basis functions at a block of points. Part of kernel_table.c. */
#include "core/shading/kernels.h"
#include "core/shading/wide.h"

enum { VALUES_AT_ONCE = 4 };

static void interpolate(const fly_radial_bases *given, const float *points, float *values)
{
    const fly_radial_bases bases = *given;
    float heights[FLY_MAX_BASES][FLY_BLOCK];
    for (size_t j = 0; j < bases.count; j++) {
        fly_wide sums[FLY_BLOCK / FLY_LANES] = {0};
        for (size_t i = 0; i < bases.dimension_count; i++) {
            FLY_EACH_LANE (lane) {
                const fly_wide offset =
                    fly_load(points + i * FLY_BLOCK + lane) - bases.centers[j * bases.center_stride + i];
                sums[lane / FLY_LANES] += offset * offset;
            }
        }
        FLY_EACH_LANE (lane) {
            fly_store(heights[j] + lane, 1.0f / fly_root(1.0f + sums[lane / FLY_LANES]));
        }
    }
    for (size_t first = 0; first < bases.value_count; first += VALUES_AT_ONCE) {
        FLY_EACH_LANE (lane) {
            fly_wide a = {0}, b = {0}, c = {0}, d = {0};
            for (size_t j = 0; j < bases.count; j++) {
                const float *weights = bases.weights + j * bases.weight_stride + first;
                const fly_wide height = fly_load(heights[j] + lane);
                a += height * weights[0], b += height * weights[1], c += height * weights[2], d += height * weights[3];
            }
            const fly_wide sums[VALUES_AT_ONCE] = {a, b, c, d};
            for (size_t k = 0; k < VALUES_AT_ONCE; k++) {
                fly_store(values + (first + k) * FLY_BLOCK + lane, sums[k] + bases.far[first + k]);
            }
        }
    }
}
