#include "studio/render/cpu/anchors.h"

#include <glib.h>

enum { STEP = FLY_ANCHOR_STEP, KEPT_PATCHES = 6 };

#define CLOSE 0.12f   /* how far apart two fragments of a patch may be */
#define STRICTER 2.0f /* a lower step than parts neighbours casts a shadow that anchors would miss */

static void copy_anchors(fly_anchors *anchors, fly_fragment_grid grid, size_t most, int left, int top)
{
    const int span = (grid.span + STEP - 1) / STEP;
    uint16_t *heads = g_new0(uint16_t, (size_t)span * (size_t)span), *sources = g_new(uint16_t, most);
    size_t count = 0;
    for (int cell = 0; cell < span * span; cell++) {
        uint16_t source = grid.heads[(size_t)(cell / span * grid.span + cell % span) * STEP];
        heads[cell] = source == FLY_NO_FRAGMENT ? source : (uint16_t)count;
        for (; source != FLY_NO_FRAGMENT; source = grid.fragments[source].next) {
            sources[count++] = source;
        }
    }
    *anchors = (fly_anchors){count, .grid = {g_new0(fly_fragment, count), heads, span},
                             .sources = g_renew(uint16_t, sources, count)};
    for (size_t i = 0; i < count; i++) {
        fly_fragment *anchor = &anchors->grid.fragments[i];
        *anchor = grid.fragments[anchors->sources[i]];
        const int column = anchor->pixel % grid.span / STEP, row = anchor->pixel / grid.span / STEP;
        anchor->per_gap *= STRICTER;
        anchor->pixel = (uint16_t)(row * span + column);
        anchor->next = anchor->next == FLY_NO_FRAGMENT ? anchor->next : (uint16_t)(i + 1);
        anchor->stratum = (uint8_t)((left / STEP + column + 3) % 3 + (top / STEP + row + 3) % 3 * 3);
    }
}

static fly_patch patch_of(const fly_anchors *anchors, int cell, const fly_fragment *fragment)
{
    fly_patch patch;
#pragma GCC unroll 4
    for (int k = 0; k < 4; k++) {
        const uint16_t match = fly_grid_match(anchors->grid, cell + k / 2 * anchors->grid.span + k % 2, fragment,
                                              STRICTER * fragment->per_gap);
        patch.anchors[k] = (uint16_t)MIN(match, anchors->count);
    }
    return patch;
}

/* Much alike, so that the same anchors suit both. */
static inline bool are_close(const fly_fragment *a, const fly_fragment *b)
{
    return fly_fragments_apart(a, b, a->per_gap) < CLOSE;
}

/* Gives a stencil to each fragment between four anchors' pixels, from the first at the top left. */
static void add_cell(fly_anchors *anchors, fly_fragment_grid grid, int column, int row)
{
    const int span = anchors->grid.span, width = STEP + (column == span - 2), height = STEP + (row == span - 2);
    const fly_fragment *owners[KEPT_PATCHES];
    const size_t first = anchors->patch_count;
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++) {
            const int pixel = (row * STEP + y) * grid.span + column * STEP + x;
            for (uint16_t i = grid.heads[pixel]; i != FLY_NO_FRAGMENT; i = grid.fragments[i].next) {
                const size_t made = anchors->patch_count - first, kept = MIN(made, KEPT_PATCHES);
                size_t k = 0;
                while (k < kept && !are_close(owners[k], &grid.fragments[i])) {
                    k++;
                }
                if (k == kept) {
                    k = made;
                    owners[MIN(k, KEPT_PATCHES - 1)] = k < KEPT_PATCHES ? &grid.fragments[i] : owners[KEPT_PATCHES - 1];
                    anchors->patches[anchors->patch_count++] =
                        patch_of(anchors, row * span + column, &grid.fragments[i]);
                }
                anchors->stencils[i] = (fly_stencil){(uint16_t)(first + k), (uint8_t)x, (uint8_t)y};
            }
        }
    }
}

fly_anchors fly_anchors_of(fly_fragment_grid grid, size_t count, int left, int top)
{
    fly_anchors anchors;
    copy_anchors(&anchors, grid, count, left, top);
    anchors.stencils = g_new(fly_stencil, count);
    anchors.patches = g_new(fly_patch, count);
    for (int row = 0; row < anchors.grid.span - 1; row++) {
        for (int column = 0; column < anchors.grid.span - 1; column++) {
            add_cell(&anchors, grid, column, row);
        }
    }
    anchors.patches = g_renew(fly_patch, anchors.patches, anchors.patch_count);
    return anchors;
}

void fly_anchors_clear(fly_anchors *anchors)
{
    g_free(anchors->grid.fragments);
    g_free(anchors->grid.heads);
    g_free(anchors->sources);
    g_free(anchors->stencils);
    g_free(anchors->patches);
}
