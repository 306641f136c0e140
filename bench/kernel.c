/* The shading kernel beside this processor's limits, on one core. Prints nanoseconds for each block of 16 samples: to
 * shade it, to do as many plain operations, and to move as many bytes. */
#include "core/base/vec.h"
#include "core/shading/kernels.h"

#include <glib.h>
#include <stdio.h>

/* Counted in add_light, for a directional light on a surface with a highlight. Rows are read or written. */
enum { OPERATIONS = 100, ROWS = 20 };
enum { BLOCKS = 384, ROUNDS = 200, CHAINS = 8 }; /* as many blocks as a still `reveal` has */

typedef float row __attribute__((vector_size(4 * FLY_BLOCK), aligned(4)));

static _Alignas(64) fly_sample_block samples[BLOCKS];
static _Alignas(64) fly_color_block colors[BLOCKS];
static _Alignas(64) float visibility[BLOCKS * FLY_BLOCK];

#ifdef __x86_64__
#define WIDEST __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define WIDEST
#endif

static void shade(void)
{
    const fly_placed_light light = {
        .casts_shadows = true, .position = {0.0f, 0.6f, 0.8f}, .power = {1e-3f, 1e-3f, 1e-3f}, .spread = 0.2f};
    fly_shade(&(fly_shading){samples, BLOCKS, false, &light, visibility, colors, .after = colors});
}

/* As many multiplications as additions, in chains that do not wait for each other. */
WIDEST static void compute(void)
{
    row *rows = (row *)samples, products[CHAINS], sums[CHAINS];
    for (int k = 0; k < CHAINS; k++) {
        products[k] = sums[k] = rows[k];
    }
    for (int i = 0; i < BLOCKS * OPERATIONS / (2 * CHAINS); i++) {
#pragma GCC unroll 8
        for (int k = 0; k < CHAINS; k++) {
            products[k] *= 1.0001f;
            sums[k] += 1.0f;
        }
    }
    for (int k = 0; k < CHAINS; k++) {
        *(row *)colors[k].rgb[0] = products[k] + sums[k];
    }
}

WIDEST static void move(void)
{
    for (size_t b = 0; b < BLOCKS; b++) {
        const row *in = (const row *)samples[b].normal;
        row *out = (row *)colors[b].rgb;
        out[0] += (in[0] + in[3]) + (in[6] + in[9]);
        out[1] += (in[1] + in[4]) + (in[7] + in[10]) + in[12];
        out[2] += (in[2] + in[5]) + (in[8] + in[11]) + *(const row *)(visibility + b * FLY_BLOCK);
    }
}

static double nanoseconds(void (*pass)(void))
{
    gint64 fastest = G_MAXINT64;
    for (int attempt = 0; attempt < 20; attempt++) {
        const gint64 start = g_get_monotonic_time();
        for (int round = 0; round < ROUNDS; round++) {
            pass();
        }
        const gint64 time = g_get_monotonic_time() - start;
        fastest = MIN(fastest, time);
    }
    return 1e3 * (double)fastest / (ROUNDS * BLOCKS);
}

int main(void)
{
    const fly_point point = {.normal = {0.0f, 0.0f, 1.0f},
                             .material = {{0.8f, 0.8f, 0.8f}, .roughness = 0.5f, .specular = 1.0f}};
    for (size_t i = 0; i < FLY_COUNT(visibility); i++) {
        fly_sample_store(samples, colors, i, &point, point.normal);
        visibility[i] = 1.0f;
    }
    printf("{\"width\": \"%s\", \"operations\": %d, \"bytes\": %zu, \"shade\": %g, \"compute\": %g, \"move\": %g}\n",
           fly_kernels_at(0)->name, OPERATIONS, ROWS * sizeof(row), nanoseconds(shade), nanoseconds(compute),
           nanoseconds(move));
    return 0;
}
