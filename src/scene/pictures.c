#include "scene/pictures.h"

#include "scene/model.h"
#include "scene/source.h"

#include <string.h>

static void ignore(const char *domain, GLogLevelFlags level, const char *message, void *user)
{
    (void)domain, (void)level, (void)message, (void)user;
}

static void *start(void *unused)
{
    g_log_set_handler("VIPS", G_LOG_LEVEL_WARNING, ignore, NULL); /* what matters comes back as an error */
    vips_init("firefly");
    vips_cache_set_max(0);
    return unused;
}

void fly_pictures_start(void)
{
    static GOnce once = G_ONCE_INIT;
    g_once(&once, start, NULL);
}

fly_result fly_pictures_fail(fly_error *error)
{
    g_autofree char *message = vips_error_buffer_copy();
    return fly_bad_file(error, "%.*s", (int)strcspn(message, "\n"), message);
}

/* Only plain picture formats: left to guess, libvips would also run documents and scripts. */
static const char *loader_for(const void *bytes, size_t size)
{
    static const char *const loaders[] = {"jpegload_buffer", "pngload_buffer", "webpload_buffer",
                                          "tiffload_buffer", "gifload_buffer", "heifload_buffer"};
    fly_pictures_start();
    for (size_t i = 0; i < FLY_COUNT(loaders); i++) {
        if (vips_type_find("VipsForeignLoad", loaders[i]) && vips_foreign_is_a_buffer(loaders[i], bytes, size)) {
            return loaders[i];
        }
    }
    return NULL;
}

bool fly_pictures_need_magick(const void *bytes, size_t size)
{
    return !loader_for(bytes, size);
}

VipsImage *fly_pictures_open(const void *bytes, size_t size, const char *path, fly_error *error)
{
    const char *loader = loader_for(bytes, size);
    VipsImage *image = NULL;
    if (loader) {
        VipsBlob *blob = vips_blob_new(NULL, bytes, size);
        if (vips_call(loader, blob, &image, "access", VIPS_ACCESS_SEQUENTIAL, "fail_on", VIPS_FAIL_ON_TRUNCATED,
                      NULL)) {
            fly_pictures_fail(error);
        }
        vips_area_unref(VIPS_AREA(blob));
        return image;
    }
    if (size >= 4 && memcmp(bytes, "\253KTX", 4) == 0) {
        fly_error_set(error, FLY_ERROR_FILE, "KTX2 is not decoded");
        return NULL;
    }
    if (!path || !(fly_has_extension(path, ".tga") || fly_has_extension(path, ".bmp"))) {
        fly_error_set(error, FLY_ERROR_FILE, "it is not PNG, JPEG, WebP, HEIC, AVIF, TIFF, GIF, BMP or TGA");
        return NULL;
    }
    g_autofree char *typed = g_strconcat(path + strlen(path) - 3, ":", path, NULL);
    g_autoptr(fly_image) stored = NULL;
    if (vips_call("magickload", typed, &stored, NULL) ||
        vips_autorot(stored, &image, NULL)) { /* TGA rows often run upwards */
        fly_pictures_fail(error);
    }
    return image;
}
