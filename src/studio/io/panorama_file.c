/* Reads a Radiance or OpenEXR panorama, and averages it down to the size that the core takes. */
#include "core/base/vec.h"
#include "firefly/studio/picture.h"
#include "studio/io/errors.h"
#include "studio/io/source.h"
#include "studio/io/vips.h"

#include <string.h>

#define MOST_PIXELS (16384.0 * 8192.0)
#define BRIGHTEST 1e7f /* what an infinite pixel counts as */

enum { NARROWEST = 16 };

typedef struct shrinking {
    const VipsImage *image;
    int width;
    fly_vec3 *sums;
    float *counts;
} shrinking;

/* libvips calls this on one thread at a time, with rows in order. */
static int add_rows(VipsRegion *region, VipsRect *area, void *user)
{
    const shrinking *job = user;
    const int bands = job->image->Bands;
    for (int y = area->top; y < area->top + area->height; y++) {
        const float *pixel = (const float *)(region->data + (ptrdiff_t)(y - region->valid.top) * region->bpl) +
                             (ptrdiff_t)(area->left - region->valid.left) * bands;
        const int64_t row = (int64_t)y * (job->width / 2) / job->image->Ysize;
        for (int x = area->left; x < area->left + area->width; x++, pixel += bands) {
            const int64_t at = row * job->width + (int64_t)x * job->width / job->image->Xsize;
            const fly_vec3 color = bands >= 3 ? fly_load3(pixel) : fly_splat(*pixel);
            job->sums[at] = fly_add(job->sums[at], fly_min3(fly_max3(color, fly_splat(0.0f)), fly_splat(BRIGHTEST)));
            job->counts[at]++;
        }
    }
    return 0;
}

static void encode(fly_vec3 color, uint8_t rgbe[4])
{
    int exponent;
    frexpf(fly_largest(color) * (256.0f / 255.4f), &exponent); /* so that rounding cannot reach 256 */
    if (fly_largest(color) > 1e-30f) {
        color = fly_scale(color, ldexpf(256.0f, -exponent));
        rgbe[0] = (uint8_t)lrintf(color.x), rgbe[1] = (uint8_t)lrintf(color.y), rgbe[2] = (uint8_t)lrintf(color.z);
        rgbe[3] = (uint8_t)(exponent + 128);
    }
}

static VipsImage *open_floats(const fly_source *source, fly_error *error)
{
    g_autoptr(fly_image) stored = NULL;
    VipsImage *floats = NULL;
    int status;
    if (source->size >= 4 && memcmp(source->bytes, "\x76\x2f\x31\x01", 4) == 0) {
        status = fly_vips()->call("openexrload", source->path, &floats, "access", VIPS_ACCESS_SEQUENTIAL, NULL);
    } else if (g_str_has_prefix(source->bytes, "#?")) {
        VipsBlob *blob = fly_vips()->blob_new(NULL, source->bytes, source->size);
        status = fly_vips()->call("radload_buffer", blob, &stored, "access", VIPS_ACCESS_SEQUENTIAL, "fail_on",
                                  VIPS_FAIL_ON_TRUNCATED, NULL) ||
                 fly_vips()->call("rad2float", stored, &floats, NULL);
        fly_vips()->area_unref((VipsArea *)blob);
    } else {
        fly_error_set(error, FLY_ERROR_FILE, "it is neither a Radiance (.hdr) nor an OpenEXR (.exr) picture");
        return NULL;
    }
    if (status) {
        fly_vips_fail(error);
    }
    return floats;
}

static fly_panorama *shrink(VipsImage *image, fly_error *error)
{
    if (image->Xsize < NARROWEST || abs(image->Xsize - 2 * image->Ysize) > image->Xsize / 100) {
        fly_error_set(error, FLY_ERROR_FILE,
                      "a panorama is twice as wide as it is high, and at least %d x %d; this is %d x %d", NARROWEST,
                      NARROWEST / 2, image->Xsize, image->Ysize);
        return NULL;
    }
    int width = FLY_MAX_PANORAMA_WIDTH;
    while (width > MIN(image->Xsize, 2 * image->Ysize)) {
        width /= 2;
    }
    const size_t count = (size_t)width * (size_t)width / 2;
    g_autofree fly_vec3 *sums = g_new0(fly_vec3, count);
    g_autofree float *counts = g_new0(float, count);
    g_autofree uint8_t *rgbe = g_new0(uint8_t, 4 * count);
    if (fly_vips()->check_format("panorama", image, VIPS_FORMAT_FLOAT) ||
        fly_vips()->sink_disc(image, add_rows, &(shrinking){image, width, sums, counts})) {
        fly_vips_fail(error);
        return NULL;
    }
    for (size_t i = 0; i < count; i++) {
        encode(fly_scale(sums[i], 1.0f / counts[i]), rgbe + 4 * i);
    }
    return fly_panorama_create(rgbe, width, error);
}

static fly_panorama *read_file(const char *path, fly_error *error)
{
    g_auto(fly_source) source;
    g_autoptr(fly_image) image = fly_source_read(&source, path, error) == FLY_OK ? open_floats(&source, error) : NULL;
    return image && fly_check_limit((double)image->Xsize * image->Ysize, MOST_PIXELS, "pixels", error) == FLY_OK
               ? shrink(image, error)
               : NULL;
}

fly_panorama *fly_panorama_read(const char *path, fly_error *error)
{
    fly_panorama *panorama = read_file(path, error);
    if (!panorama) {
        fly_error_prefix(error, "%s", path);
    }
    return panorama;
}
