/* The page of lights: their map, their numbers, and the energy over time. */
#include "viewer/app.h"

static view_dial dial_of(const view_app *app)
{
    const double height = gtk_widget_get_height(app->map);
    return (view_dial){gtk_widget_get_width(app->map) / 2.0, height / 2, height / 2 - 10};
}

static void use_ink(GtkDrawingArea *area, cairo_t *canvas, double alpha)
{
    GdkRGBA ink;
    gtk_style_context_get_color(gtk_widget_get_style_context(GTK_WIDGET(area)), &ink);
    cairo_set_source_rgba(canvas, ink.red, ink.green, ink.blue, alpha);
}

static void draw_map(GtkDrawingArea *area, cairo_t *canvas, int width, int height, void *app)
{
    (void)area, (void)width, (void)height;
    const view_dial dial = dial_of(app);
    for (int ring = 0; ring < 2; ring++) { /* behind the subject, then before it */
        cairo_arc(canvas, dial.x, dial.y, dial.radius * (ring ? G_SQRT2 / 2 : 1), 0, 2 * G_PI);
        cairo_set_source_rgb(canvas, 0.12 + 0.1 * ring, 0.13 + 0.1 * ring, 0.15 + 0.11 * ring);
        cairo_fill(canvas);
    }
    view_dial_draw(app, dial, canvas, true);
}

static void draw_plot(GtkDrawingArea *area, cairo_t *canvas, int width, int height, void *app)
{
    const view_frame *frame = &((const view_app *)app)->frame;
    float low = INFINITY, high = -INFINITY;
    for (size_t i = 0; i < frame->energy_count; i++) {
        low = fly_minf(low, frame->energies[i]), high = fly_maxf(high, frame->energies[i]);
    }
    use_ink(area, canvas, 0.07);
    cairo_paint(canvas);
    const double span = high - low + 0.05 * fabsf(high) + 1e-6;
    for (size_t i = 0; i < frame->energy_count; i++) {
        cairo_line_to(canvas, 4 + (width - 8) * (double)i / (double)MAX(frame->energy_count - 1, 20),
                      height - 8 - (double)(height - 34) * (frame->energies[i] - low) / span);
    }
    cairo_set_source_rgb(canvas, 0.9, 0.5, 0.1);
    cairo_stroke(canvas);
    g_autofree char *text = frame->energy_count > 0
                                ? g_strdup_printf("Energy %.4f", (double)frame->energies[frame->energy_count - 1])
                                : g_strdup("Energy");
    g_autoptr(PangoLayout) layout = gtk_widget_create_pango_layout(GTK_WIDGET(area), text);
    use_ink(area, canvas, 0.8);
    cairo_move_to(canvas, 6, 3);
    pango_cairo_show_layout(canvas, layout);
}

static void begin_drag(view_app *app, double x, double y)
{
    app->ui.dragged = view_dial_role_at(app, dial_of(app), x, y);
}

static void update_drag(GtkGestureDrag *drag, double across, double down, view_app *app)
{
    double x, y;
    gtk_gesture_drag_get_start_point(drag, &x, &y);
    if (app->ui.dragged >= 0) {
        view_dial_drag(app, dial_of(app), x + across, y + down);
    }
}

static void end_drag(view_app *app)
{
    app->ui.dragged = -1;
    app->is_dragging = false;
    view_commit(app);
}

static GtkWidget *area_of(view_app *app, int height, GtkDrawingAreaDrawFunc draw, const char *tip)
{
    GtkWidget *area = g_object_new(GTK_TYPE_DRAWING_AREA, "content-height", height, "tooltip-text", tip, NULL);
    gtk_drawing_area_set_draw_func(GTK_DRAWING_AREA(area), draw, app, NULL);
    return area;
}

GtkWidget *view_lights_create(view_app *app)
{
    GtkWidget *page = view_column(10), *buttons = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 6);
    GtkGesture *drag = gtk_gesture_drag_new();
    app->map = area_of(app, 200, draw_map,
                       "The camera is in the middle; the dark ring is behind the subject. Drag a light to pin it.");
    app->plot = area_of(app, 100, draw_plot, "The goal's energy for the lights as they blend. Lower is better.");
    app->lights = g_object_new(GTK_TYPE_LABEL, "selectable", true, "xalign", 0.0, "can-focus", false, NULL);
    gtk_widget_add_css_class(app->lights, "numbers");
    g_signal_connect_swapped(drag, "drag-begin", G_CALLBACK(begin_drag), app);
    g_signal_connect(drag, "drag-update", G_CALLBACK(update_drag), app);
    g_signal_connect_swapped(drag, "drag-end", G_CALLBACK(end_drag), app);
    gtk_widget_add_controller(app->map, GTK_EVENT_CONTROLLER(drag));
    gtk_box_set_homogeneous(GTK_BOX(buttons), true);
    gtk_box_append(GTK_BOX(buttons), view_button(NULL, "Copy", "Copy every light's numbers, as JSON", "view.copy"));
    gtk_box_append(GTK_BOX(buttons), view_button(NULL, "Unpin all", NULL, "view.unpin"));
    GtkWidget *const parts[] = {app->map, app->lights, buttons, app->plot};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        gtk_box_append(GTK_BOX(page), parts[i]);
    }
    return page;
}

void view_lights_update(view_app *app)
{
    if (!gtk_widget_get_mapped(app->lights)) {
        return;
    }
    g_autoptr(GString) text = g_string_new("<b>light   power right  up</b>");
    const view_lighting *lighting = view_shown_lighting(app);
    for (const view_light *light = lighting->lights; light < lighting->lights + lighting->count; light++) {
        const fly_pin angles = view_angles_of(light->direction);
        g_string_append_printf(text, "\n%-7s %5.2f", light->name, (double)light->intensity);
        g_string_append_printf(text, light->type == FLY_LIGHT_AMBIENT ? "          " : " %4.0f°%3.0f°",
                               (double)angles.azimuth, (double)angles.elevation);
        g_string_append_printf(text, " <span background='#%02x%02x%02x'>  </span>",
                               (unsigned)(255 * sqrtf(light->color.x)), (unsigned)(255 * sqrtf(light->color.y)),
                               (unsigned)(255 * sqrtf(light->color.z)));
    }
    if (strcmp(gtk_label_get_label(GTK_LABEL(app->lights)), text->str) != 0) {
        gtk_label_set_markup(GTK_LABEL(app->lights), text->str);
    }
    gtk_widget_queue_draw(app->map);
    gtk_widget_queue_draw(app->plot);
}
