#include "firefly/studio/sheet.h"

#include "studio/render/text.h"
#include "studio/scene/model/color.h"

#include <glib.h>

fly_sheet fly_sheet_of(int width, int height, int count)
{
    fly_sheet best = {0};
    for (int columns = 1; columns <= count; columns++) {
        fly_sheet trial = {width, height, count, columns, width / columns, height / ((count + columns - 1) / columns)};
        best = MIN(trial.cell_width, trial.cell_height) >= MIN(best.cell_width, best.cell_height) ? trial : best;
    }
    return best;
}

fly_picture fly_sheet_picture(const fly_sheet *sheet, const fly_render_options *cells)
{
    fly_picture picture = {cells->format, NULL};
    picture.format.width = sheet->width;
    picture.format.height = sheet->height;
    picture.pixels = sheet->count > 1 ? g_malloc0(fly_picture_size(picture.format)) : NULL;
    fly_vec3 shown = fly_displayed_color(cells->background);
    for (int i = 0; picture.pixels && !picture.format.has_alpha && i < sheet->width * sheet->height; i++) {
        fly_blend_pixel(&picture, i % sheet->width, i / sheet->width, shown, 1.0f);
    }
    return picture;
}

fly_result fly_sheet_place(const fly_sheet *sheet, int index, const fly_picture *cell, const char *name,
                           const fly_picture *whole, fly_error *error)
{
    int left = index % sheet->columns * sheet->cell_width, top = index / sheet->columns * sheet->cell_height;
    fly_paste_picture(whole, cell, left, top);
    return fly_draw_text(whole, (fly_rectangle){left, top, sheet->cell_width, sheet->cell_height},
                         MAX(MIN(sheet->cell_width, sheet->cell_height) / 18, 6), name, error);
}
