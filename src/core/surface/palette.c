#include "core/surface/palette.h"

#include "core/base/vec.h"
#include "core/shading/lab.h"

#include <string.h>

#define LEAST_SHARE 0.04f

/* Colours are counted as they are met, until the list is full. A common one is met early, since samples are visited
 * in a scattered order. */
enum { MOST_COUNTED = 48, SCATTER = 7919 };

static bool has_color(const fly_material *material)
{
    return material->metallic < 0.5f && material->transmission < 0.5f && fly_largest(material->emission) == 0.0f &&
           fly_largest(material->sheen) == 0.0f;
}

static int find(const fly_vec3 *colors, int count, fly_vec3 color)
{
    int index = 0;
    while (index < count && !(colors[index].x == color.x && colors[index].y == color.y && colors[index].z == color.z)) {
        index++;
    }
    return index;
}

/* Leaves the common colours first in the list, and returns how many they are. `rest` gets the others' share. */
static int find_common(const fly_material *materials, const float *weights, size_t count, fly_vec3 *colors, float *rest)
{
    float shares[MOST_COUNTED + 1] = {0};
    int counted = 0, common = 0;
    for (size_t step = 0; step < count; step++) {
        const size_t i = step * SCATTER % count;
        if (weights[i] > 0.0f && has_color(&materials[i])) {
            const int index = find(colors, counted, materials[i].color);
            colors[index] = materials[i].color;
            counted += index == counted && counted < MOST_COUNTED;
            shares[index] += weights[i];
        }
    }
    *rest = shares[MOST_COUNTED];
    for (int k = 0; k < counted; k++) {
        if (shares[k] >= LEAST_SHARE && common < FLY_PALETTE_SIZE - 1) {
            colors[common++] = colors[k];
        } else {
            *rest += shares[k];
        }
    }
    return common;
}

bool fly_palette_create(fly_palette *palette, const fly_material *materials, const float *weights, size_t count,
                        fly_arena *arena)
{
    palette->groups = fly_arena_reserve(arena, count, 1);
    palette->colors = fly_arena_reserve(arena, count, sizeof *palette->colors);
    palette->brightness = fly_arena_zeroed(arena, count, sizeof(float));
    palette->sensitivity = fly_arena_zeroed(arena, count, sizeof(float));
    if (arena->failed) {
        return false;
    }
    fly_vec3 colors[MOST_COUNTED + 1] = {0};
    float rest;
    const int common = find_common(materials, weights, count, colors, &rest);
    palette->count = common + (rest >= LEAST_SHARE);
    memset(palette->groups, FLY_PALETTE_SIZE, count);
    for (size_t i = 0; i < count; i++) {
        if (weights[i] > 0.0f && has_color(&materials[i])) {
            const float luminance = fly_luminance(materials[i].color);
            palette->groups[i] = (uint8_t)find(colors, common, materials[i].color);
            palette->colors[i] = materials[i].color;
            palette->brightness[i] = fly_brightness_of(luminance);
            const float slope = 124.0f - 36.0f * palette->brightness[i]; /* of L*, within a tenth */
            palette->sensitivity[i] = slope / fly_lightness_tolerance(100.0f * palette->brightness[i]);
        }
    }
    return true;
}
