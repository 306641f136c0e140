#include "firefly/studio/svg.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

double fly_svg_tick_step(double span, int steps)
{
    const double power = pow(10, floor(log10(span / steps))), needed = span / steps / power;
    return power * (needed > 5 ? 10 : needed > 2 ? 5 : needed > 1 ? 2 : 1);
}

char *fly_svg_text(double x, double y, const char *anchor, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    for (char *letter = valid; *letter; letter++) {
        *letter = g_ascii_iscntrl(*letter) ? ' ' : *letter; /* XML has no place for them */
    }
    return g_markup_printf_escaped("<text x='%.1f' y='%.1f' text-anchor='%s'>%s</text>\n", x, y, anchor, valid);
}

fly_result fly_svg_write_picture(const char *svg, const char *path, fly_file_kind kind, fly_error *error)
{
    fly_picture picture = {0};
    fly_result result = fly_svg_draw(svg, strlen(svg), &picture, error);
    result = result == FLY_OK ? fly_picture_write(&picture, path, kind, false, 0, error) : result;
    free(picture.pixels);
    return result;
}
