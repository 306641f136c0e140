#include "studio/render/scale_bar.h"

#include "studio/scene/model/color.h"
#include "studio/scene/model/units.h"

#include <string.h>

enum { MOST_ANGSTROMS = 100 }; /* molecules are measured in them, well past a nanometre */

static double round_down(double length)
{
    const double power = pow(10, floor(log10(length)));
    return power * (length >= 5 * power ? 5 : length >= 2 * power ? 2 : 1);
}

/* The length alone chooses the unit, but for a file in inches or feet, which keeps to those. */
static const fly_length_unit *handy_unit(double metres, const char *file_symbol)
{
    const fly_length_unit *foot = fly_unit_named("ft"), *inch = fly_unit_named("in"),
                          *own = fly_unit_named(file_symbol);
    if (own == foot || own == inch) {
        return metres >= foot->metres ? foot : inch;
    }
    return fly_unit_within(metres < MOST_ANGSTROMS * FLY_ANGSTROM ? FLY_ANGSTROM : metres);
}

fly_scale_bar fly_scale_bar_of(const fly_scene_facts *scene, double units_per_pixel, int most_pixels)
{
    const double metres_per_pixel = units_per_pixel * scene->metres, most = MAX(most_pixels, 1) * metres_per_pixel;
    const fly_length_unit *unit = handy_unit(most, scene->unit_symbol);
    const double metres = round_down(most / unit->metres) * unit->metres;
    fly_scale_bar bar = {.length = metres / scene->metres, .pixels = (int)lrint(metres / metres_per_pixel)};
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    g_snprintf(bar.label, sizeof bar.label, "%s %s",
               g_ascii_formatd(number, sizeof number, "%.6g", metres / unit->metres), unit->symbol);
    return bar;
}

int fly_scale_bar_height(int text_size)
{
    return text_size * 5 / 2;
}

static void erase(const fly_picture *picture, fly_rectangle area)
{
    const size_t pixel = fly_pixel_size(picture->format);
    const int left = MAX(area.left, 0), width = MIN(area.left + area.width, picture->format.width) - left;
    for (int y = MAX(area.top, 0); width > 0 && y < MIN(area.top + area.height, picture->format.height); y++) {
        memset((char *)picture->pixels + ((size_t)y * (size_t)picture->format.width + (size_t)left) * pixel, 0,
               (size_t)width * pixel);
    }
}

fly_result fly_scale_bar_draw(const fly_scale_bar *bar, const fly_picture *picture, int bottom, int text_size,
                              fly_vec3 background, fly_error *error)
{
    g_auto(fly_text) label;
    const fly_result result = fly_text_init(&label, bar->label, text_size, error);
    const int width = MAX(bar->pixels, label.width), left = picture->format.width - text_size - width,
              top = bottom - fly_scale_bar_height(text_size), pad = text_size * 2 / 3;
    const fly_rectangle backing = {left - pad, top, width + pad + text_size, bottom - top};
    if (picture->format.has_alpha) { /* a close view fills the frame */
        erase(picture, backing);
    } else {
        fly_fill_rectangle(picture, backing, fly_displayed_color(background));
    }
    const fly_vec3 ink = fly_ink_color(picture->format, background);
    fly_text_draw(&label, picture, fly_picture_area(picture), left + (width - label.width) / 2, top + text_size / 6,
                  ink);
    fly_fill_rectangle(
        picture,
        (fly_rectangle){left + (width - bar->pixels) / 2, top + text_size * 3 / 2, bar->pixels, MAX(text_size / 5, 2)},
        ink);
    return result;
}
