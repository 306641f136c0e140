/* Pictures on surfaces: 8-bit RGBA with a pyramid of smaller copies, in one allocation. */
#ifndef FLY_MODEL_TEXTURE_H
#define FLY_MODEL_TEXTURE_H

#include "firefly/base.h"

typedef enum fly_wrap { FLY_REPEAT, FLY_CLAMP, FLY_MIRROR } fly_wrap;

enum { FLY_LARGEST_TEXTURE = 32768, FLY_TEXTURE_LEVELS = 16 };

typedef struct fly_texture {
    int level_count;
    struct fly_texture_level {
        int width, height;
        uint8_t (*texels)[4];
    } levels[FLY_TEXTURE_LEVELS];
    bool has_alpha; /* some texel is not opaque */
} fly_texture;

/* NULL without memory. Fill its first level, and then complete it. Free with g_free. */
fly_texture *fly_texture_create(int width, int height);
fly_texture *fly_texture_complete(fly_texture *texture);

/* Free with g_free. `path` is the file that holds these bytes, or NULL. */
fly_texture *fly_texture_decode(const void *bytes, size_t size, const char *path, fly_error *error);
fly_texture *fly_texture_read(const char *path, fly_error *error);

/* Moves uv so that sampling gives the nearest texel, but for a blend one footprint wide at the texels' edges. */
void fly_texture_snap(const fly_texture *texture, float area, float uv[2]);

/* Blends four texels of the level that suits a footprint of this area in uv. Values are as stored, from 0 to 1. */
void fly_texture_sample(const fly_texture *texture, const fly_wrap wrap[2], const float uv[2], float area,
                        float rgba[4]);

/* The linear colour of a sample of an sRGB texture. */
fly_vec3 fly_texel_decode(const float rgba[4]);

#endif
