/* Ambient occlusion for a tile. */
#include "studio/render/cpu/sampling.h"

enum { SKY_RAYS = 8, FEW_NEIGHBOURS = 4 };

/* A fragment with few neighbours to average with samples more strata itself. */
static int strata_sampled(const fly_fragment *fragment)
{
    return fragment->neighbour_count < FEW_NEIGHBOURS ? 3 : 1;
}

/* A normal plus a point of the unit sphere is a direction with the cosine's distribution. */
void fly_render_tile_occlude(fly_render_tile *tile, const fly_tracer *tracer, float range, float value)
{
    const int rays = rays_for(value, tile->is_reflected ? SKY_RAYS / 2 : SKY_RAYS);
    fly_vec3 sphere[SKY_RAYS][STRATA];
    for (int i = 0; i < rays * STRATA; i++) {
        sphere[i / STRATA][i % STRATA] = fly_spiral_point(i, rays * STRATA);
    }
    g_autofree float *unoccluded = g_new0(float, tile->count);
    ray_queue queue = {.tracer = tracer, .sums = unoccluded};
    for (size_t i = 0; i < tile->count; i++) {
        const fly_fragment *fragment = &tile->fragments[i];
        fly_vec3 normal = normal_of(tile, i);
        for (int stratum = 0; !fragment->is_mirror && stratum < strata_sampled(fragment); stratum++) {
            for (int r = 0; r < rays; r++) {
                fly_vec3 direction =
                    fly_along(sphere[r][(fragment->stratum + 2 * r + 3 * stratum) % STRATA], normal, 1.001f);
                push(&queue, i, (fly_ray){fragment->origin, fly_scale(direction, 1.0f / fly_length(direction)), range});
            }
        }
    }
    flush(&queue);
    for (size_t i = 0; i < tile->count; i++) {
        const fly_fragment *fragment = &tile->fragments[i];
        unoccluded[i] = fragment->is_mirror ? -1.0f : unoccluded[i] / (float)(rays * strata_sampled(fragment));
    }
    smooth_over_neighbours(tile, unoccluded);
    for (size_t i = 0; i < tile->count; i++) {
        tile->samples[i / FLY_BLOCK].openness[i % FLY_BLOCK] = unoccluded[i] < 0.0f ? 1.0f : unoccluded[i];
    }
}
