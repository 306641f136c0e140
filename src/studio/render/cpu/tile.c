#include "studio/render/cpu/tile.h"

#include <glib.h>

void fly_render_tile_link(const fly_render_tile *tile)
{
    for (size_t i = 0; i < tile->count; i++) {
        fly_grid_linked(fly_render_tile_grid(tile), i);
    }
}

void fly_render_tile_clear(fly_render_tile *tile)
{
    fly_anchors_clear(&tile->anchors);
    g_free(tile->heads);
    g_free(tile->fragments);
    g_free(tile->samples);
    g_free(tile->colors);
    g_free(tile->emission);
    g_free(tile->background);
    g_free(tile->shadows);
    g_free(tile->pages);
    g_free(tile->escapes);
    for (fly_reflection *reflection = tile->reflections; reflection < tile->reflections + FLY_LOBE_COUNT;
         reflection++) {
        if (reflection->hits) {
            fly_render_tile_clear(reflection->hits);
        }
        g_free(reflection->hits);
        g_free(reflection->weights);
        g_free(reflection->rays);
        g_free(reflection->blurs);
        g_free(reflection->open);
        g_free(reflection->filter_passes);
    }
    *tile = (fly_render_tile){.left = tile->left, .top = tile->top};
}
