/* The page of the photo that is matched: what was found in it, and a box to say where its subject is. */
#include "viewer/controls.h"

typedef struct page {
    view_app *app;
    GtkWidget *picture, *panel, *marks;
    double box[4]; /* while it is drawn, in the widget's pixels */
} page;

static void draw_box(GtkDrawingArea *area, cairo_t *canvas, int width, int height, void *user)
{
    (void)area;
    const page *tab = user;
    const double *kept = tab->app->ui.design.box;
    if (tab->box[2] != 0) {
        cairo_rectangle(canvas, tab->box[0], tab->box[1], tab->box[2], tab->box[3]);
    } else if (kept[2] > 0 && kept[2] <= 1 && kept[3] <= 1) {
        cairo_rectangle(canvas, kept[0] * width, kept[1] * height, kept[2] * width, kept[3] * height);
    }
    cairo_set_source_rgb(canvas, 1, 1, 1);
    cairo_stroke(canvas);
}

static void update_drag(GtkGestureDrag *drag, double across, double down, page *tab)
{
    gtk_gesture_drag_get_start_point(drag, &tab->box[0], &tab->box[1]);
    tab->box[2] = across, tab->box[3] = down;
    gtk_widget_queue_draw(tab->marks);
}

/* A click takes the box away. */
static void end_drag(page *tab)
{
    view_design *design = &tab->app->ui.design;
    const double size[2] = {gtk_widget_get_width(tab->marks), gtk_widget_get_height(tab->marks)};
    const bool is_box = fabs(tab->box[2]) > 8 && fabs(tab->box[3]) > 8;
    for (int axis = 0; design->source == VIEW_PHOTO && axis < 2; axis++) {
        const double from = round(1e3 * CLAMP(tab->box[axis] / size[axis], 0, 1)) / 1e3,
                     to = round(1e3 * CLAMP((tab->box[axis] + tab->box[axis + 2]) / size[axis], 0, 1)) / 1e3;
        design->box[axis] = is_box ? MIN(from, to) : 0;
        design->box[axis + 2] = is_box ? fabs(to - from) : 0;
    }
    memset(tab->box, 0, sizeof tab->box);
    gtk_widget_queue_draw(tab->marks);
    view_commit(tab->app);
}

static bool is_match(const view_app *app)
{
    return app->ui.design.source == VIEW_PHOTO;
}

static bool is_fit(const view_app *app)
{
    return is_match(app) && !view_options_hold(app->ui.design.options, "method", "paper");
}

static bool can_blend(const view_app *app)
{
    return is_match(app) && app->model->has_lights;
}

static const char *get_setting(const view_app *app, const char *name)
{
    return view_design_setting(&app->ui.design, name);
}

static void set_setting(view_app *app, const char *name, const char *value)
{
    view_design *design = &app->ui.design;
    fly_error error;
    fly_goal *goal = fly_goal_create(fly_catalogue_at(0), FLY_STILL, &error);
    if (goal && (!value || fly_goal_assign(goal, view_format("%s=%s", name, value), &error) == FLY_OK)) {
        view_design_set_setting(design, name, value);
        design->is_locked = false;
    } else {
        view_notify(app, error.message);
    }
    fly_goal_destroy(goal);
}

static const view_control_info matching[] = {
    {VIEW_SLIDER, "_Colour", .option = "example-color", .range = {0, 1, 0.5},
     .tip = "From white light, through the colours that the photo's lights seem to have, to all of its colour",
     .applies = is_fit, .get = get_setting, .set = set_setting},
    {VIEW_SWITCH, "_Ignore faces", .option = "from-face", .on = "off",
     .tip = "Keep a portrait's lights where they stand to the camera, whichever way the model looks", .applies = is_fit,
     .get = get_setting, .set = set_setting},
    {VIEW_SLIDER, "_Blend", .option = "example-blend", .range = {0, 1, 0.5},
     .tip = "From the model file's own light to the photo's", .applies = can_blend, .get = get_setting,
     .set = set_setting},
    {VIEW_CHOICE, "M_ethod", .option = "method", "Default", .choices = cli_method_names, .applies = is_match},
    {VIEW_FILE, "Mas_k", .option = "photo-mask", "None", .applies = is_match},
    {0}};

GtkWidget *view_photo_create(view_app *app)
{
    page *tab = g_new(page, 1);
    *tab = (page){app, gtk_picture_new(), gtk_picture_new(), gtk_drawing_area_new(), {0}};
    GtkWidget *overlay = gtk_overlay_new();
    GtkGesture *drag = gtk_gesture_drag_new();
    app->photo = view_column(10);
    g_object_set_data_full(G_OBJECT(app->photo), "page", tab, g_free);
    gtk_picture_set_content_fit(GTK_PICTURE(tab->picture), GTK_CONTENT_FIT_FILL);
    gtk_drawing_area_set_draw_func(GTK_DRAWING_AREA(tab->marks), draw_box, tab, NULL);
    gtk_overlay_set_child(GTK_OVERLAY(overlay), tab->picture);
    gtk_overlay_add_overlay(GTK_OVERLAY(overlay), tab->marks);
    g_signal_connect(drag, "drag-update", G_CALLBACK(update_drag), tab);
    g_signal_connect_swapped(drag, "drag-end", G_CALLBACK(end_drag), tab);
    gtk_widget_add_controller(tab->marks, GTK_EVENT_CONTROLLER(drag));
    gtk_box_append(GTK_BOX(app->photo), overlay);
    gtk_box_append(
        GTK_BOX(app->photo),
        g_object_new(GTK_TYPE_LABEL, "label",
                     "Drop a photo on the window to match its light. Drag a box over it to mark its subject.", "wrap",
                     true, "xalign", 0.0, "max-width-chars", 20, NULL));
    gtk_box_append(GTK_BOX(app->photo), view_button(NULL, "Choose a photo…", NULL, "view.open"));
    view_add_controls(app, app->photo, "Match", matching);
    gtk_box_append(GTK_BOX(app->photo), tab->panel);
    return app->photo;
}

static void show_part(GtkWidget *picture, const view_event *event, int left, int width, int height)
{
    const size_t stride = 3 * (size_t)event->width, start = 3 * (size_t)left;
    g_autoptr(GBytes) bytes = g_bytes_new_from_bytes(event->pixels, start, g_bytes_get_size(event->pixels) - start);
    g_autoptr(GdkTexture) texture = gdk_memory_texture_new(width, height, GDK_MEMORY_R8G8B8, bytes, stride);
    gtk_picture_set_paintable(GTK_PICTURE(picture), GDK_PAINTABLE(texture));
    gtk_widget_set_size_request(picture, -1, MIN(300 * height / width, 400));
}

void view_photo_show(view_app *app, const view_event *event)
{
    const page *tab = g_object_get_data(G_OBJECT(app->photo), "page");
    show_part(tab->picture, event, 0, event->photo_size[0], event->photo_size[1]);
    show_part(tab->panel, event, event->photo_size[0], event->width - event->photo_size[0],
              MIN(event->height, 480) - 1);
    gtk_stack_set_visible_child_name(GTK_STACK(app->pages), "photo");
}
