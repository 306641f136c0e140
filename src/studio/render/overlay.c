#include "studio/render/overlay.h"

#include <string.h>

void fly_paste_picture(const fly_picture *picture, const fly_picture *part, int left, int top)
{
    const size_t pixel = fly_pixel_size(part->format), row = pixel * (size_t)part->format.width;
    for (size_t y = 0; y < (size_t)part->format.height; y++) {
        memcpy((char *)picture->pixels + (((size_t)top + y) * (size_t)picture->format.width + (size_t)left) * pixel,
               (const char *)part->pixels + y * row, row);
    }
}
