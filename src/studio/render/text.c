#include "studio/render/text.h"

#include "studio/io/vips.h"

fly_result fly_text_init(fly_text *text, const char *utf8, int size, fly_error *error)
{
    *text = (fly_text){.size = size};
    g_autofree char *font = g_strdup_printf("sans %dpx", size), *valid = g_utf8_make_valid(utf8, -1),
                    *markup = g_markup_escape_text(valid, -1);
    if (!*g_strchug(valid)) {
        return FLY_OK; /* libvips refuses text with no ink */
    }
    g_autoptr(fly_image) letters = NULL;
    if (fly_vips()->text(&letters, markup, "font", font, NULL) != 0 ||
        !(text->ink = fly_vips()->image_write_to_memory(letters, &(size_t){0}))) {
        return fly_vips_fail(error);
    }
    text->width = letters->Xsize;
    text->height = letters->Ysize;
    text->top = letters->Yoffset;
    return FLY_OK;
}

void fly_text_clear(fly_text *text)
{
    g_clear_pointer(&text->ink, g_free);
}

void fly_text_draw(const fly_text *text, const fly_picture *picture, fly_rectangle area, int x, int y, fly_vec3 color)
{
    y += text->top;
    for (int row = MAX(area.top - y, 0); text->ink && row < MIN(text->height, area.top + area.height - y); row++) {
        for (int column = MAX(area.left - x, 0); column < MIN(text->width, area.left + area.width - x); column++) {
            const uint8_t ink = text->ink[(size_t)row * (size_t)text->width + (size_t)column];
            if (ink > 0) {
                fly_blend_pixel(picture, x + column, y + row, color, (float)ink / UINT8_MAX);
            }
        }
    }
}

void fly_fill_rectangle(const fly_picture *picture, fly_rectangle rectangle, fly_vec3 color)
{
    for (int y = MAX(rectangle.top, 0); y < MIN(rectangle.top + rectangle.height, picture->format.height); y++) {
        for (int x = MAX(rectangle.left, 0); x < MIN(rectangle.left + rectangle.width, picture->format.width); x++) {
            fly_blend_pixel(picture, x, y, color, 1.0f);
        }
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
