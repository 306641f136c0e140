/* Lettering on a finished picture: labels, legends and scale bars. Colours are as displayed. */
#ifndef FLY_RENDER_TEXT_H
#define FLY_RENDER_TEXT_H

#include "studio/render/overlay.h"

#include <glib.h>

/* Text that has been set in type, to be measured and then drawn any number of times. */
typedef struct fly_text {
    int size;          /* of the font, in pixels. A line is about 1.2 times as high, with its baseline near 0.93 */
    int width, height; /* of the ink */
    int top;           /* from the top of the line to the ink */
    uint8_t *ink;      /* coverage, row by row; NULL if the text is blank */
} fly_text;

/* In the system's sans-serif face. The text is taken as it is, never as markup. */
fly_result fly_text_init(fly_text *text, const char *utf8, int size, fly_error *error);
void fly_text_clear(fly_text *text);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(fly_text, fly_text_clear)

/* With the ink's left at `x` and the line's top at `y`, so texts of one size share a baseline. Cut off at `area`,
 * which lies within the picture. */
void fly_text_draw(const fly_text *text, const fly_picture *picture, fly_rectangle area, int x, int y, fly_vec3 color);

/* From the area's top left, with letters `size` pixels high. */
fly_result fly_draw_text(const fly_picture *picture, fly_rectangle area, int size, const char *text, fly_error *error);

/* Cut off at the picture's edges. */
void fly_fill_rectangle(const fly_picture *picture, fly_rectangle rectangle, fly_vec3 color);

static inline fly_rectangle fly_picture_area(const fly_picture *picture)
{
    return (fly_rectangle){0, 0, picture->format.width, picture->format.height};
}

/* Black or white, whichever reads better on this linear background. A picture with alpha is taken to be for paper. */
static inline fly_vec3 fly_ink_color(fly_picture_format format, fly_vec3 background)
{
    return fly_splat(format.has_alpha || fly_luminance(background) > 0.18f ? 0.0f : 0.95f);
}

/* A 36th of the shorter side, which is 7 points in a figure 90 mm high, at any resolution. */
static inline int fly_print_text_size(int width, int height)
{
    return MAX(MIN(width, height) / 36, 8);
}

#endif
