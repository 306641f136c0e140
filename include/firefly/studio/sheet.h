/* A grid of pictures, each with its name; and a scale bar. */
#ifndef FIREFLY_STUDIO_SHEET_H
#define FIREFLY_STUDIO_SHEET_H

#include "firefly/studio/render.h"

typedef struct fly_sheet {
    int width, height, count;
    int columns, cell_width, cell_height;
} fly_sheet;

typedef struct fly_scale_bar {
    double length; /* in the file's units */
    int pixels;
    char label[32]; /* such as "20 mm" */
} fly_scale_bar;

/* The grid whose cells hold the largest squares. */
FLY_API fly_sheet fly_sheet_of(int width, int height, int count);

/* Filled with the background of these cells. A sheet of one has no pixels, since that cell is all of it. Free with
 * free. */
FLY_API fly_picture fly_sheet_picture(const fly_sheet *sheet, const fly_render_options *cells);

FLY_API fly_result fly_sheet_place(const fly_sheet *sheet, int index, const fly_picture *cell, const char *name,
                                   const fly_picture *whole, fly_error *error);

#endif
