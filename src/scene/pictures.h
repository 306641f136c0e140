/* Starts libvips, which reads and writes every still picture. */
#ifndef FLY_PICTURES_H
#define FLY_PICTURES_H

#include "firefly/base.h"

#include <vips/vips.h>

typedef VipsImage fly_image;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(fly_image, g_object_unref)

void fly_pictures_start(void);

/* Moves libvips' last complaint into `error`. */
fly_result fly_pictures_fail(fly_error *error);

#endif
