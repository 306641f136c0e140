#include "photo/working_image.h"

#include "core/base/error.h"

enum { MOST_TAPS = 4, LEAST_SIDE = 16 };

static fly_result check_photo(const fly_photo *photo, fly_box box, fly_error *error)
{
    if (!photo->pixels || photo->channels < 1 || photo->channels > 4 || photo->width < 1 || photo->height < 1) {
        return fly_fail(error, FLY_ERROR_ARGUMENT, "a photo needs pixels, a size, and 1 to 4 channels");
    }
    if (!(box.left >= 0.0f && box.top >= 0.0f && box.left + box.width <= 1.001f && box.top + box.height <= 1.001f)) {
        return fly_fail(error, FLY_ERROR_ARGUMENT, "the box does not lie within the photo");
    }
    if (!(box.width * (float)photo->width >= LEAST_SIDE && box.height * (float)photo->height >= LEAST_SIDE)) {
        return fly_fail(error, FLY_ERROR_NO_SHADING, "no usable shading: the picture is under %d pixels across",
                        LEAST_SIDE);
    }
    return FLY_OK;
}

/* The mean of a square of pixels, or of a few in each direction. Colour is weighted by the mask, so that nothing
 * behind the subject leaks into its outline. */
static void reduce_cell(fly_working_image *image, const fly_photo *photo, int left, int top, int size, int index)
{
    size_t channels = (size_t)photo->channels,
           row_bytes = photo->row_bytes ? photo->row_bytes : channels * (size_t)photo->width;
    const size_t color_step = channels >= 3;
    const int step = (size + MOST_TAPS - 1) / MOST_TAPS;
    int sums[3] = {0}, covered = 0, count = 0;
    for (int y = top + step / 2; y < top + size; y += step) {
        for (int x = left + step / 2; x < left + size; x += step, count++) {
            const uint8_t *pixel = photo->pixels + (size_t)y * row_bytes + (size_t)x * channels;
            int weight = 1 + (photo->mask    ? photo->mask[(size_t)y * (size_t)photo->width + (size_t)x]
                              : channels % 2 ? 255
                                             : pixel[channels - 1]);
            sums[0] += weight * pixel[0], sums[1] += weight * pixel[color_step],
                sums[2] += weight * pixel[2 * color_step];
            covered += weight;
        }
    }
    fly_vec3 color =
        fly_scale(fly_v3((float)sums[0], (float)sums[1], (float)sums[2]), 1.0f / (255.0f * (float)covered));
    image->rgb[0].values[index] = color.x, image->rgb[1].values[index] = color.y, image->rgb[2].values[index] = color.z;
    image->grey.values[index] = fly_luminance(color);
    image->mask.values[index] = (float)(covered - count) / (255.0f * (float)count);
}

fly_result fly_working_image_create(fly_working_image *image, const fly_photo *photo, int side, fly_arena *arena,
                                    fly_error *error)
{
    bool is_boxed = photo->box[2] != 0.0f || photo->box[3] != 0.0f;
    fly_box box =
        is_boxed ? (fly_box){photo->box[0], photo->box[1], photo->box[2], photo->box[3]} : (fly_box){0, 0, 1, 1};
    fly_result result = check_photo(photo, box, error);
    if (result != FLY_OK) {
        return result;
    }
    int left = (int)(box.left * (float)photo->width), top = (int)(box.top * (float)photo->height);
    int width = fly_mini((int)lrintf(box.width * (float)photo->width), photo->width - left);
    int height = fly_mini((int)lrintf(box.height * (float)photo->height), photo->height - top);
    int size = (fly_maxi(width, height) + side - 1) / side;
    if (fly_mini(width, height) / size < LEAST_SIDE / 2) {
        return fly_fail(error, FLY_ERROR_NO_SHADING, "no usable shading: the picture is too narrow");
    }
    fly_grid *grids[] = {&image->rgb[0], &image->rgb[1], &image->rgb[2], &image->grey, &image->mask};
    for (size_t i = 0; i < FLY_COUNT(grids); i++) {
        *grids[i] = fly_grid_create(width / size, height / size, arena);
    }
    if (arena->failed) {
        return fly_no_memory(error);
    }
    float covered = 0.0f, colored = 0.0f;
    for (int y = 0, i = 0; y < image->grey.height; y++) {
        for (int x = 0; x < image->grey.width; x++, i++) {
            reduce_cell(image, photo, left + x * size, top + y * size, size, i);
            covered += image->mask.values[i];
            colored += fabsf(image->rgb[0].values[i] - image->rgb[2].values[i]) > 0.03f;
        }
    }
    image->has_color = colored > 0.02f * (float)fly_grid_count(image->grey);
    image->place = (fly_box){(float)left / (float)photo->width, (float)top / (float)photo->height,
                             (float)(image->grey.width * size) / (float)photo->width,
                             (float)(image->grey.height * size) / (float)photo->height};
    /* A mask that leaves out next to nothing has no outline to go by. */
    image->mask = covered > 0.98f * (float)fly_grid_count(image->grey) ? (fly_grid){0} : image->mask;
    return FLY_OK;
}

fly_vec3 fly_working_color(const fly_working_image *image, float x, float y)
{
    float color[3];
    for (int c = 0; c < 3; c++) {
        color[c] = fly_grid_between(image->rgb[c], x, y);
    }
    return fly_load3(color);
}

fly_grid fly_mask_oval(const fly_working_image *image, float x, float y, float half_width, float half_height,
                       fly_arena *arena)
{
    const fly_grid mask = fly_grid_create(image->grey.width, image->grey.height, arena);
    for (int row = 0, i = 0; row < mask.height; row++) {
        for (int column = 0; column < mask.width; column++, i++) {
            const float across = ((float)column + 0.5f - x) / half_width, down = ((float)row + 0.5f - y) / half_height;
            mask.values[i] = across * across + down * down < 1.0f;
        }
    }
    return mask;
}
