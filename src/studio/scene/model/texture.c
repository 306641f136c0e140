#include "studio/scene/model/texture.h"

#include "core/shading/wide.h"
#include "studio/scene/model/color.h"

#include <glib.h>
#include <string.h>

static inline uint32_t texel_at(const uint8_t *bytes)
{
    uint32_t texel;
    memcpy(&texel, bytes, sizeof texel);
    return texel;
}

/* Two channels at a time, each with a byte to spare for its sum. `step` is the bytes to a texel's neighbour. */
static inline void halve_row(const uint8_t *restrict top, const uint8_t *restrict bottom, size_t step,
                             uint8_t *restrict row, size_t count)
{
    const uint32_t mask = 0x00FF00FF;
    for (size_t x = 0; x < count; x++) {
        const uint32_t texels[4] = {texel_at(top + 8 * x), texel_at(top + 8 * x + step), texel_at(bottom + 8 * x),
                                    texel_at(bottom + 8 * x + step)};
        uint32_t even = 0x00020002, odd = 0x00020002;
        for (int k = 0; k < 4; k++) {
            even += texels[k] & mask;
            odd += texels[k] >> 8 & mask;
        }
        const uint32_t mean = (even >> 2 & mask) | (odd >> 2 & mask) << 8;
        memcpy(row + 4 * x, &mean, sizeof mean);
    }
}

static void halve(const struct fly_texture_level *from, const struct fly_texture_level *to)
{
    for (int y = 0; y < to->height; y++) {
        uint8_t(*top)[4] = from->texels + (size_t)MIN(2 * y, from->height - 1) * (size_t)from->width;
        uint8_t(*bottom)[4] = from->texels + (size_t)MIN(2 * y + 1, from->height - 1) * (size_t)from->width;
        uint8_t(*row)[4] = to->texels + (size_t)y * (size_t)to->width;
        if (from->width > 1) {
            halve_row(*top, *bottom, 4, *row, (size_t)to->width);
        } else {
            halve_row(*top, *bottom, 0, *row, 1);
        }
    }
}

fly_texture *fly_texture_create(int width, int height)
{
    fly_texture layout = {0};
    size_t texel_count = 0;
    for (bool last = false; !last; width = MAX(width / 2, 1), height = MAX(height / 2, 1)) {
        layout.levels[layout.level_count++] = (struct fly_texture_level){width, height, NULL};
        texel_count += (size_t)width * (size_t)height;
        last = width == 1 && height == 1;
    }
    fly_texture *texture = g_try_malloc(sizeof layout + 4 * texel_count);
    if (texture) {
        *texture = layout;
        uint8_t(*texels)[4] = (uint8_t(*)[4])(texture + 1);
        for (int i = 0; i < layout.level_count; i++) {
            texture->levels[i].texels = texels;
            texels += (size_t)layout.levels[i].width * (size_t)layout.levels[i].height;
        }
    }
    return texture;
}

fly_texture *fly_texture_complete(fly_texture *texture)
{
    const struct fly_texture_level *whole = texture->levels;
    uint32_t common_bits = UINT32_MAX;
    for (size_t i = 0; i < (size_t)whole->width * (size_t)whole->height; i++) {
        common_bits &= texel_at(whole->texels[i]);
    }
    texture->has_alpha = ((const uint8_t *)&common_bits)[3] < UINT8_MAX;
    for (int i = 1; i < texture->level_count; i++) {
        halve(&texture->levels[i - 1], &texture->levels[i]);
    }
    return texture;
}

static inline int wrapped(int index, int size, fly_wrap wrap)
{
    if ((unsigned)index < (unsigned)size) {
        return index;
    }
    if (wrap == FLY_CLAMP) {
        return index < 0 ? 0 : size - 1;
    }
    const int period = wrap == FLY_MIRROR ? 2 * size : size;
    index = period & (period - 1) ? (index % period + period) % period : index & (period - 1);
    return index < size ? index : period - 1 - index;
}

void fly_texture_snap(const fly_texture *texture, float area, float uv[2])
{
    const float sides[2] = {(float)texture->levels->width, (float)texture->levels->height};
    const float blend = fly_clampf(sqrtf(area * sides[0] * sides[1]), 1e-6f, 1.0f); /* in texels */
    for (int axis = 0; axis < 2; axis++) {
        const float place = uv[axis] * sides[axis], edge = roundf(place);
        uv[axis] = (edge + fly_clampf((place - edge) / blend, -0.5f, 0.5f)) / sides[axis];
    }
}

/* Channel by channel, in the order of memory. */
static inline fly_wide load_texel(const uint8_t texel[4])
{
    uint32_t packed;
    memcpy(&packed, texel, sizeof packed);
    const fly_mask spread = (int32_t)GUINT32_FROM_LE(packed) & (fly_mask){0xFF, 0xFF00, 0xFF0000, 0};
    return fly_to_float(spread | (fly_mask){0, 0, 0, texel[3]}) * (fly_wide){1.0f, 0x1p-8f, 0x1p-16f, 1.0f};
}

void fly_texture_sample(const fly_texture *texture, const fly_wrap wrap[2], const float uv[2], float area,
                        float rgba[4])
{
    const struct fly_texture_level *level = texture->levels;
    while (level + 1 < texture->levels + texture->level_count &&
           area * (float)level->width * (float)level->height > 3.0f) {
        level++;
    }
    const fly_wide place =
        fly_clamp((fly_wide){uv[0] * (float)level->width, uv[1] * (float)level->height} - 0.5f, -1e9f, 1e9f);
    const fly_wide corner = fly_floor(place), share = place - corner;
    const int left = (int)corner[0], top = (int)corner[1];
    const int columns[2] = {wrapped(left, level->width, wrap[0]), wrapped(left + 1, level->width, wrap[0])};
    /* The next pixels read the rows nearby, and each is a cache line of its own. */
    for (int ahead = 2; ahead <= 4; ahead++) {
        __builtin_prefetch(level->texels + (size_t)CLAMP(top - ahead + 1, 0, level->height - 1) * (size_t)level->width +
                           columns[0]);
        __builtin_prefetch(level->texels + (size_t)CLAMP(top + ahead, 0, level->height - 1) * (size_t)level->width +
                           columns[0]);
    }
    fly_wide rows[2];
    for (int k = 0; k < 2; k++) {
        uint8_t(*row)[4] = level->texels + (size_t)wrapped(top + k, level->height, wrap[1]) * (size_t)level->width;
        const fly_wide first = load_texel(row[columns[0]]);
        rows[k] = first + (load_texel(row[columns[1]]) - first) * share[0];
    }
    fly_store(rgba, (rows[0] + (rows[1] - rows[0]) * share[1]) / 255.0f);
}

fly_vec3 fly_texel_decode(const float rgba[4])
{
    static float linear[UINT8_MAX + 2];
    static gsize is_filled;
    if (g_once_init_enter(&is_filled)) {
        for (int i = 0; i <= UINT8_MAX + 1; i++) {
            linear[i] = fly_linear_from_srgb((float)i / UINT8_MAX);
        }
        g_once_init_leave(&is_filled, true);
    }
    float rgb[3];
    for (int c = 0; c < 3; c++) {
        const float place = rgba[c] * UINT8_MAX;
        const int below = (int)place;
        rgb[c] = linear[below] + (linear[below + 1] - linear[below]) * (place - (float)below);
    }
    return fly_load3(rgb);
}
