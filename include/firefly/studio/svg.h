/* What charts and plans share. They are made as SVG, which is drawn for any other kind of picture. */
#ifndef FIREFLY_STUDIO_SVG_H
#define FIREFLY_STUDIO_SVG_H

#include "firefly/studio/picture.h"

/* 1, 2 or 5 times a power of ten, which cuts the span into at most so many steps. */
FLY_API double fly_svg_tick_step(double span, int steps);

/* A text element, whatever bytes the text has. `anchor` is "start", "middle" or "end". Free it with g_free. */
FLY_API char *fly_svg_text(double x, double y, const char *anchor, const char *text);

/* Draws it into a still picture of this kind. */
FLY_API fly_result fly_svg_write_picture(const char *svg, const char *path, fly_file_kind kind, fly_error *error);

#endif
