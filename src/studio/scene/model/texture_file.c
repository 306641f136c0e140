/* From a picture's bytes to a texture. */
#include "studio/scene/model/texture.h"

#include "studio/io/errors.h"
#include "studio/io/source.h"
#include "studio/io/vips.h"

#include <string.h>
#include <turbojpeg.h>
#ifdef FLY_HAS_SPNG
#include <spng.h>
#endif
#ifdef FLY_HAS_WEBP
#include <webp/decode.h>
#endif

static int copy_rows(VipsRegion *region, VipsRect *area, void *user)
{
    fly_texture *texture = user;
    size_t bands = (size_t)region->im->Bands;
    const uint8_t *first = region->data;
    for (int y = area->top; y < area->top + area->height; y++) {
        const uint8_t *from = first + (size_t)(y - region->valid.top) * VIPS_REGION_LSKIP(region);
        uint8_t(*to)[4] = texture->levels[0].texels + (size_t)y * (size_t)area->width;
        for (int x = 0; x < area->width; x++, from += bands) {
            memcpy(to[x], from, 3);
            to[x][3] = bands > 3 ? from[3] : 255;
        }
    }
    return 0;
}

static fly_texture *decode_png(const void *bytes, size_t size)
{
#ifdef FLY_HAS_SPNG
    struct spng_ihdr header;
    spng_ctx *decoder = spng_ctx_new(0);
    const bool is_png = !spng_set_image_limits(decoder, FLY_LARGEST_TEXTURE, FLY_LARGEST_TEXTURE) &&
                        !spng_set_png_buffer(decoder, bytes, size) && !spng_get_ihdr(decoder, &header);
    fly_texture *texture = is_png ? fly_texture_create((int)header.width, (int)header.height) : NULL;
    if (texture && spng_decode_image(decoder, texture->levels[0].texels, 4 * (size_t)header.width * header.height,
                                     SPNG_FMT_RGBA8, SPNG_DECODE_TRNS)) {
        g_clear_pointer(&texture, g_free);
    }
    spng_ctx_free(decoder);
    return texture;
#else
    (void)bytes, (void)size;
    return NULL; /* libvips will do it */
#endif
}

static fly_texture *decode_jpeg(const void *bytes, size_t size)
{
    int width = 0, height = 0;
    tjhandle decoder = tjInitDecompress();
    const bool is_jpeg = !tjDecompressHeader3(decoder, bytes, size, &width, &height, &(int){0}, &(int){0}) &&
                         MIN(width, height) > 0 && MAX(width, height) <= FLY_LARGEST_TEXTURE;
    fly_texture *texture = is_jpeg ? fly_texture_create(width, height) : NULL;
    if (texture && tjDecompress2(decoder, bytes, size, *texture->levels[0].texels, width, 0, height, TJPF_RGBA,
                                 TJFLAG_STOPONWARNING)) {
        g_clear_pointer(&texture, g_free);
    }
    tjDestroy(decoder);
    return texture;
}

static fly_texture *decode_webp(const void *bytes, size_t size)
{
#ifdef FLY_HAS_WEBP
    int width = 0, height = 0;
    const bool is_webp = size > 4 && memcmp(bytes, "RIFF", 4) == 0 && WebPGetInfo(bytes, size, &width, &height) &&
                         MAX(width, height) <= FLY_LARGEST_TEXTURE;
    fly_texture *texture = is_webp ? fly_texture_create(width, height) : NULL;
    if (texture &&
        !WebPDecodeRGBAInto(bytes, size, *texture->levels[0].texels, 4 * (size_t)width * (size_t)height, 4 * width)) {
        g_clear_pointer(&texture, g_free);
    }
    return texture;
#else
    (void)bytes, (void)size;
    return NULL;
#endif
}

static fly_texture *decode_any(const void *bytes, size_t size, const char *path, fly_error *error)
{
    g_autoptr(fly_image) given = fly_vips_open(bytes, size, path, error);
    if (!given ||
        fly_check_limit(MAX(given->Xsize, given->Ysize), FLY_LARGEST_TEXTURE, "pixels across", error) != FLY_OK) {
        return NULL;
    }
    g_autoptr(fly_image) rgb = NULL, narrow = NULL;
    g_autofree fly_texture *texture = fly_texture_create(given->Xsize, given->Ysize);
    if (!texture) {
        fly_no_memory(error);
        return NULL;
    }
    if (fly_vips()->colourspace(given, &rgb, VIPS_INTERPRETATION_sRGB, NULL) ||
        fly_vips()->cast_uchar(rgb, &narrow, NULL) || fly_vips()->check_bands_atleast("texture", narrow, 3) ||
        fly_vips()->sink_disc(narrow, copy_rows, texture)) {
        fly_vips_fail(error);
        return NULL;
    }
    return g_steal_pointer(&texture);
}

/* glTF's three usual formats do not wait for libvips to start, which would be a third of a whole run. */
fly_texture *fly_texture_decode(const void *bytes, size_t size, const char *path, fly_error *error)
{
    fly_texture *texture = decode_png(bytes, size);
    texture = texture ? texture : decode_jpeg(bytes, size);
    texture = texture ? texture : decode_webp(bytes, size);
    texture = texture ? texture : decode_any(bytes, size, path, error);
    return texture ? fly_texture_complete(texture) : NULL;
}

fly_texture *fly_texture_read(const char *path, fly_error *error)
{
    g_auto(fly_source) source;
    return fly_source_read(&source, path, error) == FLY_OK ? fly_texture_decode(source.bytes, source.size, path, error)
                                                           : NULL;
}
