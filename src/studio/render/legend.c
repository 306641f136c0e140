#include "studio/render/legend.h"

#include "studio/scene/model/color.h"
#include "studio/scene/model/color_scale.h"
#include "studio/scene/scene.h"

/* In sizes of the text. */
#define ROW_HEIGHT 3.0f
#define FOOT 0.5f
#define BAR_WIDTH 18.0f
#define BAR_HEIGHT 0.9f

typedef struct legend_row {
    const fly_color_scale *scale;
    fly_text title, labels[FLY_MOST_CLASSES];
    int label_count;
} legend_row;

static void legend_row_clear(legend_row *row)
{
    fly_text_clear(&row->title);
    for (int i = 0; i < row->label_count; i++) {
        fly_text_clear(&row->labels[i]);
    }
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(legend_row, legend_row_clear)

static int pixels(float sizes, int text_size)
{
    return MAX((int)lrintf(sizes * (float)text_size), 1);
}

int fly_legend_height(size_t rows, int text_size)
{
    return pixels(ROW_HEIGHT, text_size) * (int)rows + pixels(FOOT, text_size);
}

/* Tick 0, 1 or 2 is at the low end, the middle or the high end. */
static char *tick_label(const fly_color_scale *scale, int tick)
{
    if (scale->ends[0]) {
        return g_strdup(tick == 1 ? "" : scale->ends[tick / 2]);
    }
    const double value = scale->low + 0.5 * tick * ((double)scale->high - scale->low);
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    return g_strconcat(tick == 1 || !scale->is_open[tick / 2] ? ""
                       : tick == 0                            ? "≤ "
                                                              : "≥ ",
                       value < 0 ? "−" : "", g_ascii_formatd(number, sizeof number, "%.6g", fabs(value)), NULL);
}

static fly_result set_labels(legend_row *row, int size, fly_error *error)
{
    const fly_color_scale *scale = row->scale;
    g_autofree char *title = scale->has_more_classes
                                 ? g_strdup_printf("%s (first %d)", scale->title, scale->class_count)
                                 : g_strdup(scale->title);
    fly_result result = fly_text_init(&row->title, title, size, error);
    for (int c = 0; result == FLY_OK && c < scale->class_count; c++) {
        result = fly_text_init(&row->labels[row->label_count++], scale->classes[c].name, size, error);
    }
    for (int tick = 0; result == FLY_OK && scale->class_count == 0 && tick < 3; tick++) {
        g_autofree char *label = tick_label(scale, tick);
        result = fly_text_init(&row->labels[row->label_count++], label, size, error);
    }
    return result;
}

static void draw_bar(const legend_row *row, const fly_picture *picture, fly_rectangle bar, fly_vec3 ink)
{
    const fly_color_scale *scale = row->scale;
    const int size = row->title.size, line = pixels(0.06f, size);
    fly_fill_rectangle(
        picture, (fly_rectangle){bar.left - line, bar.top - line, bar.width + 2 * line, bar.height + 2 * line}, ink);
    for (int x = 0; x < bar.width; x++) {
        const float value = fly_towards_value(scale->low, scale->high, ((float)x + 0.5f) / (float)bar.width);
        const fly_vec3 color = scale->class_count > 0 ? scale->classes[x * scale->class_count / bar.width].color
                                                      : fly_color_scale_at(scale, value);
        fly_fill_rectangle(picture, (fly_rectangle){bar.left + x, bar.top, 1, bar.height}, fly_displayed_color(color));
    }
    for (int i = 0; i < row->label_count; i++) {
        const int x = bar.left + (scale->class_count > 0 ? bar.width * (2 * i + 1) / (2 * scale->class_count)
                                                         : (bar.width + line) * i / 2 - line);
        if (scale->class_count == 0 && row->labels[i].ink) {
            fly_fill_rectangle(picture, (fly_rectangle){x, bar.top + bar.height, line, pixels(0.3f, size)}, ink);
        }
        fly_text_draw(&row->labels[i], picture, fly_picture_area(picture), x - row->labels[i].width / 2,
                      bar.top + bar.height + pixels(0.35f, size), ink);
    }
}

/* It grows if the names of its classes need the room. */
static int bar_width(const legend_row *row, int picture_width)
{
    const int size = row->title.size, count = row->scale->class_count;
    int needed = 0;
    for (int c = 0; c < count; c++) {
        needed = MAX(needed, count * (row->labels[c].width + pixels(0.4f, size)));
    }
    return MAX(MIN(pixels(BAR_WIDTH, size), picture_width * 3 / 5),
               MIN(needed, picture_width - row->title.width - pixels(2.4f, size)));
}

/* The bar is centred, unless its title needs more room on the left. A title that is too long even so is cut off. */
static void draw_row(const legend_row *row, const fly_picture *picture, int top, fly_vec3 background)
{
    const int size = row->title.size, width = picture->format.width, gap = pixels(0.8f, size),
              overhang = row->scale->class_count > 0 ? 0 : row->labels[2].width / 2;
    fly_rectangle bar = {
        .top = top + pixels(0.5f, size), .width = bar_width(row, width), .height = pixels(BAR_HEIGHT, size)};
    bar.left = MIN(MAX((width - bar.width) / 2, row->title.width + 2 * gap), width - bar.width - overhang - gap);
    const int left = MAX(bar.left - gap - row->title.width, gap);
    const fly_vec3 ink = fly_ink_color(picture->format, background);
    if (!picture->format.has_alpha) { /* a close view fills the frame */
        fly_fill_rectangle(picture,
                           (fly_rectangle){left - gap, top, bar.left + bar.width + overhang + 2 * gap - left,
                                           pixels(ROW_HEIGHT, size)},
                           fly_displayed_color(background));
    }
    fly_text_draw(&row->title, picture,
                  (fly_rectangle){0, 0, CLAMP(bar.left - gap / 2, 0, width), picture->format.height}, left,
                  bar.top - pixels(0.12f, size), ink);
    draw_bar(row, picture, bar, ink);
}

fly_result fly_legend_draw(const fly_scene *scene, const fly_picture *picture, int text_size, fly_vec3 background,
                           fly_error *error)
{
    const GArray *scales = scene->model.scales;
    const int top = picture->format.height - fly_legend_height(scales->len, text_size);
    for (guint s = 0; s < scales->len; s++) {
        g_auto(legend_row) row = {.scale = FLY_AT(scales, fly_color_scale, s)};
        if (set_labels(&row, text_size, error) != FLY_OK) {
            return FLY_ERROR_FILE;
        }
        draw_row(&row, picture, top + (int)s * pixels(ROW_HEIGHT, text_size), background);
    }
    return FLY_OK;
}
