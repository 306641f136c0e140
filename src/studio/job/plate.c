/* A plate's grid. Each column is as wide as its widest view and each row as high as its highest, so that a long or a
 * flat subject wastes no room. */
#include "studio/job/plate.h"

#include "studio/render/text.h"

/* In sizes of the text. */
#define LABEL_HEIGHT 1.5
#define LABEL_WIDTH 5.5
#define GAP 0.6     /* at the least, round each panel */
#define PADDING 0.3 /* within a panel, on each side */

typedef struct grid {
    int counts[2];                     /* of columns and rows */
    int order[FLY_MOST_VIEWS];         /* the view in each place, row by row */
    double extents[2][FLY_MOST_VIEWS]; /* of each column and row, in the world */
    double scale;                      /* pixels to the world's unit */
} grid;

typedef struct page {
    int sides[2];
    double text_size;
} page;

/* A panel's side. A column is no narrower than its label. */
static double side_of(const page *room, const grid *cells, int axis, int index, double scale)
{
    return fmax(cells->extents[axis][index] * scale + 2 * PADDING * room->text_size,
                axis == 0 ? LABEL_WIDTH * room->text_size : 1);
}

static double spare_room(const page *room, const grid *cells, int axis, double scale)
{
    double used = GAP * room->text_size;
    for (int i = 0; i < cells->counts[axis]; i++) {
        used += side_of(room, cells, axis, i, scale) + (GAP + axis * LABEL_HEIGHT) * room->text_size;
    }
    return room->sides[axis] - used;
}

/* The scale is 0 if the labels alone are too much. */
static grid grid_of(const page *room, const fly_extent *extents, int count, int columns, bool runs_down)
{
    grid cells = {.counts = {columns, (count + columns - 1) / columns}};
    double largest = 1e-9;
    for (int i = 0; i < count; i++) {
        const int column = i % columns, row = i / columns;
        cells.order[i] = runs_down ? column * cells.counts[1] + row : i;
        const fly_extent *extent = &extents[cells.order[i]];
        cells.extents[0][column] = fmax(cells.extents[0][column], extent->width);
        cells.extents[1][row] = fmax(cells.extents[1][row], extent->height);
        largest = fmax(largest, fly_maxf(extent->width, extent->height));
    }
    double step = MAX(room->sides[0], room->sides[1]) / largest;
    for (int i = 0; i < 24; i++) {
        step /= 2;
        const double trial = cells.scale + step;
        cells.scale =
            MIN(spare_room(room, &cells, 0, trial), spare_room(room, &cells, 1, trial)) >= 0 ? trial : cells.scale;
    }
    return cells;
}

/* Empty places count against a grid, so it has them only for a much larger scale. */
static double merit_of(const grid *cells, int count)
{
    return cells->scale * count / MAX(cells->counts[0] * cells->counts[1], 1);
}

/* The three pairs of `all` stay together, side by side or one over the other. */
static grid largest_grid(const page *room, const fly_extent *extents, const fly_view_list *views)
{
    grid best = {0};
    for (int columns = views->count; columns > 0; columns--) {
        if (!views->is_all || views->count % columns == 0) {
            const grid trial = grid_of(room, extents, views->count, columns, views->is_all && columns == 3);
            best = merit_of(&trial, views->count) > merit_of(&best, views->count) ? trial : best;
        }
    }
    return best;
}

/* The first pixel of a column or row. The spare room goes evenly between them and round them. */
static int start_of(const page *room, const grid *cells, int axis, int index)
{
    const double gap = GAP * room->text_size + spare_room(room, cells, axis, cells->scale) / (cells->counts[axis] + 1);
    double start = gap;
    for (int i = 0; i < index; i++) {
        start += side_of(room, cells, axis, i, cells->scale) + gap + axis * LABEL_HEIGHT * room->text_size;
    }
    return (int)start;
}

fly_result fly_job_lay_out_plate(fly_job *job, fly_view_options options, int footer, float radius, fly_error *error)
{
    const fly_view_list *views = &job->views;
    const fly_picture_format format = job->options.format;
    fly_camera cameras[FLY_MOST_VIEWS];
    fly_extent extents[FLY_MOST_VIEWS];
    for (int i = views->count - 1; i >= 0; i--) {
        const char *const name[] = {views->names[i], NULL};
        options.names = name;
        if (fly_view_choose(job->tracer, &options, &job->facts.view, error) != FLY_OK) {
            return FLY_ERROR_ARGUMENT;
        }
        cameras[i] = job->facts.view.camera;
        extents[i] = radius > 0.0f ? (fly_extent){2.0f * radius, 2.0f * radius}
                                   : fly_subject_extent(job->scene, &options, &cameras[i]);
    }
    const page room = {{format.width, format.height - footer}, job->text_size};
    const grid cells = largest_grid(&room, extents, views);
    if (cells.counts[0] == 0) {
        return fly_fail(error, FLY_ERROR_ARGUMENT, "a picture of %d x %d is too small for %d views with their labels",
                        format.width, format.height, views->count);
    }
    const double scale = cells.scale * (options.zoom > 0.0f ? options.zoom : 1.0f);
    for (int i = 0; i < views->count; i++) {
        const int column = i % cells.counts[0], row = i / cells.counts[0];
        fly_job_panel *panel = &job->panels[i];
        *panel = (fly_job_panel){views->names[cells.order[i]],
                                 cameras[cells.order[i]],
                                 start_of(&room, &cells, 0, column),
                                 start_of(&room, &cells, 1, row),
                                 (int)side_of(&room, &cells, 0, column, cells.scale),
                                 (int)side_of(&room, &cells, 1, row, cells.scale)};
        panel->camera.aspect = (float)panel->width / (float)panel->height;
        fly_camera_set_height(&panel->camera, (float)(panel->height / scale));
    }
    job->facts.view.camera = job->panels[0].camera;
    return FLY_OK;
}

fly_result fly_job_label_plate(const fly_job *job, const fly_picture *picture, fly_error *error)
{
    for (const fly_job_panel *panel = job->panels; panel < job->panels + job->views.count; panel++) {
        g_autofree char *name = g_strdup(panel->view);
        *name = g_ascii_toupper(*name);
        g_auto(fly_text) label;
        if (fly_text_init(&label, name, job->text_size, error) != FLY_OK) {
            return FLY_ERROR_FILE;
        }
        fly_text_draw(&label, picture, fly_picture_area(picture), panel->left + (panel->width - label.width) / 2,
                      panel->top + panel->height, fly_ink_color(picture->format, fly_job_background(job)));
    }
    return FLY_OK;
}
