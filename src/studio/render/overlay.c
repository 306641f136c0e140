#include "studio/render/text.h"

#include <string.h>

void fly_paste_picture(const fly_picture *picture, const fly_picture *part, int left, int top)
{
    const size_t pixel = fly_pixel_size(part->format), row = pixel * (size_t)part->format.width;
    for (size_t y = 0; y < (size_t)part->format.height; y++) {
        memcpy((char *)picture->pixels + (((size_t)top + y) * (size_t)picture->format.width + (size_t)left) * pixel,
               (const char *)part->pixels + y * row, row);
    }
}

/* Pale letters over a dark edge read on any background. */
fly_result fly_draw_text(const fly_picture *picture, fly_rectangle area, int size, const char *text, fly_error *error)
{
    g_auto(fly_text) letters;
    const fly_result result = fly_text_init(&letters, text, size, error);
    for (int shift = 1; result == FLY_OK && shift >= 0; shift--) {
        fly_text_draw(&letters, picture, area, area.left + size / 2 + shift, area.top + size / 2 + shift,
                      fly_splat(shift ? 0.1f : 0.85f));
    }
    return result;
}
