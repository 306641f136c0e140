/* Starts libvips, which reads and writes every still picture. */
#ifndef FLY_PICTURES_H
#define FLY_PICTURES_H

#include "firefly/base.h"

#include <vips/vips.h>

typedef VipsImage fly_image;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(fly_image, g_object_unref)

void fly_pictures_start(void);

/* Reads no further than the header yet. `path` may be NULL; it is needed only for BMP and TGA, which go through
 * ImageMagick. */
VipsImage *fly_pictures_open(const void *bytes, size_t size, const char *path, fly_error *error);
bool fly_pictures_need_magick(const void *bytes, size_t size);

/* Moves libvips' last complaint into `error`. */
fly_result fly_pictures_fail(fly_error *error);

#endif
