/* Ambient occlusion for a tile. */
#include "studio/render/cpu/visibility.h"

void fly_render_tile_occlude(fly_render_tile *tile, const fly_tracer *tracer, float range, float value, float beside)
{
    const float strength = strength_of(value + beside) - strength_of(beside);
    const fly_source sky = {FLY_SKY_SOURCE, range,
                            rays_for(strength, tile->is_reflected ? FLY_MOST_RAYS / 2 : FLY_MOST_RAYS),
                            .strength = tile->is_reflected ? 0.0f : strength};
    g_autofree float *open = g_new(float, tile->count);
    for (size_t i = 0; i < tile->count; i++) {
        open[i] = tile->fragments[i].is_mirror ? FLY_UNSEEN : 1.0f;
    }
    fly_render_tile_sample(tile, tracer, &sky, open);
    for (size_t i = 0; i < tile->count; i++) {
        tile->samples[i / FLY_BLOCK].openness[i % FLY_BLOCK] = open[i] < 0.0f ? 1.0f : open[i];
    }
}
