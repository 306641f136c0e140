/* Pictures in memory, and as still and film files. Errors give the cause. */
#ifndef FIREFLY_STUDIO_PICTURE_H
#define FIREFLY_STUDIO_PICTURE_H

#include "firefly/rig.h"
#include "firefly/studio/base.h"

#define FLY_MAX_PICTURE_SIDE 16384

typedef struct fly_picture_format {
    int width, height;
    bool has_alpha; /* straight, not premultiplied */
    bool is_deep;   /* 16 bits in the machine's order, rather than 8 */
} fly_picture_format;

/* sRGB, row by row from the top. */
typedef struct fly_picture {
    fly_picture_format format;
    void *pixels;
} fly_picture;

static inline size_t fly_pixel_size(fly_picture_format format)
{
    return (size_t)(format.has_alpha ? 4 : 3) * (format.is_deep ? 2 : 1);
}

static inline size_t fly_picture_size(fly_picture_format format)
{
    return (size_t)format.width * (size_t)format.height * fly_pixel_size(format);
}

typedef enum fly_file_kind {
    FLY_PNG,
    FLY_JPEG,
    FLY_TIFF,
    FLY_WEBP,
    FLY_GIF,
    FLY_MP4,
    FLY_JSON,
    FLY_GLB,
    FLY_GLTF,
    FLY_HDR,
    FLY_PML
} fly_file_kind;

/* By the extension. */
FLY_API fly_result fly_file_kind_of(const char *path, fly_file_kind *kind, fly_error *error);

/* Starts the library behind photos and the rarer picture formats now, rather than at its first use. */
FLY_API void fly_picture_codecs_load(void);

/* Draws SVG text without alpha. Free the pixels with free. */
FLY_API fly_result fly_svg_draw(const char *text, size_t size, fly_picture *picture, fly_error *error);

/* Tagged as sRGB. A deep picture is stored with 16 bits if `keeps_depth`; a `dpi` of 0 means 72. */
FLY_API fly_result fly_picture_write(const fly_picture *picture, const char *path, fly_file_kind kind, bool keeps_depth,
                                     double dpi, fly_error *error);

/* A looping MP4, GIF or WebP, streamed to ffmpeg. Ignore SIGPIPE while one is open. ffmpeg is killed if the thread
 * that opened the film ends. */
typedef struct fly_film fly_film;

/* A GIF's palette is made from its first frames, which are not shown: give it this many from all over the loop. */
enum { FLY_GIF_PALETTE_FRAMES = 4 };

FLY_API fly_film *fly_film_open(const char *path, fly_file_kind kind, fly_picture_format format, double frame_rate,
                                fly_error *error);
FLY_API fly_result fly_film_add(fly_film *film, const fly_picture *picture, fly_error *error);

/* Finishes the file and frees the film, which may be NULL. */
FLY_API fly_result fly_film_close(fly_film *film, fly_error *error);

/* Reads an equirectangular .hdr or .exr of up to 16384 x 8192 pixels, and averages it down to at most
 * FLY_MAX_PANORAMA_WIDTH. Its errors name the file. Free it with fly_panorama_release. */
FLY_API fly_panorama *fly_panorama_read(const char *path, fly_error *error);

#endif
