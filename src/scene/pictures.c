#include "scene/pictures.h"

#include "scene/model.h"
#include "scene/source.h"

#include <dlfcn.h>
#include <string.h>

static void ignore(const char *domain, GLogLevelFlags level, const char *message, void *user)
{
    (void)domain, (void)level, (void)message, (void)user;
}

static void *start(void *table)
{
    fly_vips_calls *calls = table;
    void *library = dlopen(FLY_VIPS_LIBRARY, RTLD_LAZY | RTLD_GLOBAL);
    if (!library) {
        g_error("%s", dlerror());
    }
#define FIND(name) calls->name = (__typeof__(calls->name))dlsym(library, "vips_" #name);
    FLY_VIPS_CALLS(FIND)
    g_log_set_handler("VIPS", G_LOG_LEVEL_WARNING, ignore, NULL); /* what matters comes back as an error */
    calls->init("firefly");
    calls->cache_set_max(0);
    return calls;
}

const fly_vips_calls *fly_vips(void)
{
    static GOnce once = G_ONCE_INIT;
    static fly_vips_calls calls;
    return g_once(&once, start, &calls);
}

fly_result fly_pictures_fail(fly_error *error)
{
    g_autofree char *message = fly_vips()->error_buffer_copy();
    return fly_bad_file(error, "%.*s", (int)strcspn(message, "\n"), message);
}

/* Only plain picture formats: left to guess, libvips would also run documents and scripts. */
static const char *loader_for(const void *bytes, size_t size)
{
    static const char *const loaders[] = {"jpegload_buffer", "pngload_buffer", "webpload_buffer",
                                          "tiffload_buffer", "gifload_buffer", "heifload_buffer"};
    for (size_t i = 0; i < FLY_COUNT(loaders); i++) {
        if (fly_vips()->type_find("VipsForeignLoad", loaders[i]) &&
            fly_vips()->foreign_is_a_buffer(loaders[i], bytes, size)) {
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
        VipsBlob *blob = fly_vips()->blob_new(NULL, bytes, size);
        if (fly_vips()->call(loader, blob, &image, "access", VIPS_ACCESS_SEQUENTIAL, "fail_on", VIPS_FAIL_ON_TRUNCATED,
                             NULL)) {
            fly_pictures_fail(error);
        }
        fly_vips()->area_unref((VipsArea *)blob);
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
    if (fly_vips()->call("magickload", typed, &stored, NULL) ||
        fly_vips()->autorot(stored, &image, NULL)) { /* TGA rows often run upwards */
        fly_pictures_fail(error);
    }
    return image;
}
