/* The picture, with the lights over it, and the pointer's work in it. */
#include "cli/parse.h"
#include "viewer/app.h"

#define SPOT_RADIUS 0.16f
#define SQUARE 8.0f /* pixels, of the pattern behind a transparent picture */

typedef struct {
    GtkWidget parent;
    view_app *app;
    view_placement start; /* of a drag */
    bool has_moved, is_hovered;
} ViewPort;

typedef struct {
    GtkWidgetClass parent;
} ViewPortClass;

GType view_port_get_type(void);
G_DEFINE_TYPE(ViewPort, view_port, GTK_TYPE_WIDGET) /* NOLINT(performance-no-int-to-ptr): GLib's own */

static bool find_figure_size(const view_app *app, double size[2])
{
    const char *given = view_options_get(app->ui.design.options, "resolution");
    return given && cli_parse_numbers(given, 2, size);
}

/* A figure with a size of its own is shown whole, in its own proportions. */
graphene_rect_t view_picture_box(const view_app *app)
{
    const double width = gtk_widget_get_width(app->viewport), height = gtk_widget_get_height(app->viewport);
    double size[2];
    if (!find_figure_size(app, size) || width == 0) {
        return GRAPHENE_RECT_INIT(0, 0, (float)width, (float)height);
    }
    const double scale = MIN(width / size[0], height / size[1]);
    const double across = MAX(round(scale * size[0]), 1), down = MAX(round(scale * size[1]), 1);
    return GRAPHENE_RECT_INIT((float)floor((width - across) / 2), (float)floor((height - down) / 2), (float)across,
                              (float)down);
}

/* A software driver has enough to do without a dense screen's extra pixels. */
void view_measure_picture(view_app *app)
{
    const graphene_size_t shown = view_picture_box(app).size;
    const int scale = gtk_widget_get_scale_factor(app->viewport),
              draft_scale = view_engine_is_software(app->engine) ? 1 : scale;
    double size[2] = {(double)shown.width * scale, (double)shown.height * scale};
    find_figure_size(app, size);
    app->ui.width = (int)shown.width * draft_scale, app->ui.height = (int)shown.height * draft_scale;
    app->ui.figure_width = (int)size[0], app->ui.figure_height = (int)size[1];
}

static view_dial dial_of(const view_app *app)
{
    const graphene_rect_t box = view_picture_box(app);
    return (view_dial){box.origin.x + box.size.width / 2, box.origin.y + box.size.height / 2,
                       0.48 * MIN(box.size.width, box.size.height)};
}

/* From 0 to 1 within the picture. */
static fly_vec3 share_at(const view_app *app, double x, double y)
{
    const graphene_rect_t box = view_picture_box(app);
    return fly_v3(((float)x - box.origin.x) / box.size.width, ((float)y - box.origin.y) / box.size.height, 0.0f);
}

static void draw_squares(GtkSnapshot *snapshot, const graphene_rect_t *box)
{
    const GdkRGBA light = {1, 1, 1, 1}, dark = {0.88f, 0.88f, 0.88f, 1};
    gtk_snapshot_push_repeat(snapshot, box, &GRAPHENE_RECT_INIT(0, 0, 2 * SQUARE, 2 * SQUARE));
    gtk_snapshot_append_color(snapshot, &light, &GRAPHENE_RECT_INIT(0, 0, 2 * SQUARE, 2 * SQUARE));
    gtk_snapshot_append_color(snapshot, &dark, &GRAPHENE_RECT_INIT(0, 0, SQUARE, SQUARE));
    gtk_snapshot_append_color(snapshot, &dark, &GRAPHENE_RECT_INIT(SQUARE, SQUARE, SQUARE, SQUARE));
    gtk_snapshot_pop(snapshot);
}

/* One from before the box changed its shape keeps its proportions, as the camera keeps its height. */
static void draw_picture(GtkSnapshot *snapshot, GdkTexture *picture, const graphene_rect_t *box)
{
    const float width = box->size.height * (float)gdk_paintable_get_intrinsic_aspect_ratio(GDK_PAINTABLE(picture));
    graphene_rect_t place = *box;
    if (fabsf(width - box->size.width) > 1.0f) {
        place.origin.x += (box->size.width - width) / 2;
        place.size.width = width;
    }
    gtk_snapshot_push_clip(snapshot, box);
    gtk_snapshot_append_texture(snapshot, picture, &place);
    gtk_snapshot_pop(snapshot);
}

static void write_label(GtkWidget *widget, GtkSnapshot *snapshot, const char *text, float x)
{
    g_autoptr(PangoLayout) layout = gtk_widget_create_pango_layout(widget, text);
    gtk_snapshot_save(snapshot);
    gtk_snapshot_translate(snapshot, &GRAPHENE_POINT_INIT(x, 10));
    gtk_snapshot_append_layout(snapshot, layout, &(GdkRGBA){0.9f, 0.9f, 0.9f, 1});
    gtk_snapshot_restore(snapshot);
}

static void draw(GtkWidget *widget, GtkSnapshot *snapshot)
{
    const ViewPort *port = (ViewPort *)widget;
    const view_app *app = port->app;
    const float width = (float)gtk_widget_get_width(widget), height = (float)gtk_widget_get_height(widget);
    const graphene_rect_t whole = GRAPHENE_RECT_INIT(0, 0, width, height);
    if (!app->picture) {
        gtk_snapshot_append_color(snapshot, &(GdkRGBA){0.122f, 0.129f, 0.149f, 1}, &whole);
        return;
    }
    const graphene_rect_t box = view_picture_box(app);
    GdkTexture *final = view_final_picture(app);
    gtk_snapshot_append_color(snapshot, &(GdkRGBA){0.4f, 0.4f, 0.4f, 1}, &whole);
    if (final && view_options_get(app->ui.design.options, "no-background")) {
        draw_squares(snapshot, &box);
    }
    draw_picture(snapshot, final ? final : app->picture, &box);
    if (app->ui.is_split) {
        gtk_snapshot_append_color(snapshot, &(GdkRGBA){0.8f, 0.8f, 0.8f, 0.6f},
                                  &GRAPHENE_RECT_INIT(floorf(width / 2), 0, 1, height));
        write_label(widget, snapshot, app->ui.is_stage ? "The level's lights" : "LightKit", box.origin.x + 12);
        write_label(widget, snapshot, "Firefly", width / 2 + 12);
    }
    if (app->ui.is_stage) {
        return;
    }
    cairo_t *canvas = gtk_snapshot_append_cairo(snapshot, &whole);
    const fly_spot spot = app->ui.spot;
    if (spot.radius > 0.0f) {
        cairo_set_source_rgba(canvas, 0.4, 0.9, 1, 0.7);
        cairo_set_dash(canvas, (const double[]){5}, 1, 0);
        cairo_arc(canvas, box.origin.x + spot.x * box.size.width, box.origin.y + spot.y * box.size.height,
                  spot.radius * box.size.height, 0, 2 * G_PI);
        cairo_stroke(canvas);
        cairo_set_dash(canvas, NULL, 0, 0);
    }
    view_dial_draw(app, dial_of(app), canvas, port->is_hovered && !app->is_spotting);
    cairo_destroy(canvas);
}

static void resize(GtkWidget *widget, int width, int height, int baseline)
{
    (void)width, (void)height, (void)baseline;
    view_app *app = ((ViewPort *)widget)->app;
    const int former[2] = {app->ui.width, app->ui.height};
    view_measure_picture(app);
    if (former[0] != app->ui.width || former[1] != app->ui.height) {
        app->revision = view_engine_submit(app->engine, &app->ui);
    }
}

static void view_port_class_init(ViewPortClass *class)
{
    class->parent.snapshot = draw;
    class->parent.size_allocate = resize;
}

static void view_port_init(ViewPort *port)
{
    gtk_widget_set_focusable(&port->parent, true);
    gtk_widget_set_hexpand(&port->parent, true);
    gtk_widget_set_vexpand(&port->parent, true);
    gtk_widget_set_size_request(&port->parent, 200, 120);
}

/* Before its roll. The last frame may lag behind the wheel. */
static fly_camera camera_of(const view_app *app)
{
    const view_design *design = &app->ui.design;
    fly_camera camera = view_camera_from_file(&app->frame.world,
                                              view_design_is_placed(design) ? design->placement : app->frame.placement);
    camera.orthographic = app->frame.camera.orthographic;
    return camera;
}

static bool has_camera(const view_app *app)
{
    return app->model && !app->ui.is_stage && app->model->opening == app->ui.opening &&
           app->frame.placement.fov_y_degrees > 0;
}

static void place_camera(view_app *app, fly_camera camera)
{
    view_design_place(&app->ui.design, view_camera_to_file(&app->frame.world, camera), camera.orthographic);
}

static void begin_drag(GtkGestureDrag *drag, double x, double y, ViewPort *port)
{
    view_app *app = port->app;
    gtk_widget_grab_focus(&port->parent);
    port->start = view_design_is_placed(&app->ui.design) ? app->ui.design.placement : app->frame.placement;
    port->has_moved = false;
    const bool is_left = gtk_gesture_single_get_current_button(GTK_GESTURE_SINGLE(drag)) == GDK_BUTTON_PRIMARY;
    app->ui.dragged = is_left && !app->ui.is_stage ? view_dial_role_at(app, dial_of(app), x, y) : -1;
}

static void update_drag(GtkGestureDrag *drag, double across, double down, ViewPort *port)
{
    view_app *app = port->app;
    const guint button = gtk_gesture_single_get_current_button(GTK_GESTURE_SINGLE(drag));
    const bool is_shifted = gtk_event_controller_get_current_event_state(GTK_EVENT_CONTROLLER(drag)) & GDK_SHIFT_MASK;
    const float height = view_picture_box(app).size.height;
    double x, y;
    gtk_gesture_drag_get_start_point(drag, &x, &y);
    if (!(port->has_moved |= hypot(across, down) > 4) || !has_camera(app)) {
        return;
    }
    if (app->ui.dragged >= 0) {
        view_dial_drag(app, dial_of(app), x + across, y + down);
        return;
    }
    const float roll = fly_radians((float)view_options_number(app->ui.design.options, "camera-roll-angle", 0));
    const fly_vec3 step =
        fly_turned(fly_v3((float)across / height, (float)down / height, 0.0f), fly_v3(0.0f, 0.0f, 1.0f), roll);
    fly_camera camera = view_camera_from_file(&app->frame.world, port->start);
    camera.orthographic = app->frame.camera.orthographic;
    if (button == GDK_BUTTON_SECONDARY) {
        view_camera_zoom(&camera, expf(2.0f * (float)down / height));
    } else {
        (button == GDK_BUTTON_MIDDLE || is_shifted ? view_camera_pan : view_camera_orbit)(&camera, step.x, step.y);
    }
    place_camera(app, camera);
    app->is_dragging = true;
    view_show(app);
}

/* A click on a light frees it; anywhere else it chooses the focus. */
static void end_drag(GtkGestureDrag *drag, double across, double down, ViewPort *port)
{
    (void)across, (void)down;
    view_ui_state *ui = &port->app->ui;
    double x, y;
    gtk_gesture_drag_get_start_point(drag, &x, &y);
    if (!port->has_moved && ui->dragged >= 0 && ui->design.pins[ui->dragged].pinned) {
        memset(&ui->design.pins[ui->dragged], 0, sizeof(fly_pin));
    } else if (!port->has_moved && !view_design_is_plate(&ui->design) &&
               gtk_gesture_single_get_current_button(GTK_GESTURE_SINGLE(drag)) == GDK_BUTTON_PRIMARY) {
        const fly_vec3 place = share_at(port->app, x, y);
        ui->picked[0] = place.x, ui->picked[1] = place.y;
        ui->pick_requests++;
    }
    ui->dragged = -1;
    port->app->is_dragging = false;
    view_commit(port->app);
}

static gboolean scroll(GtkEventControllerScroll *wheel, double across, double down, view_app *app)
{
    (void)across;
    const float steps =
        (float)down / (gtk_event_controller_scroll_get_unit(wheel) == GDK_SCROLL_UNIT_WHEEL ? 1.0f : 20.0f);
    if (app->is_spotting) {
        app->ui.spot.radius = fly_clampf(app->ui.spot.radius * expf(-0.12f * steps), 0.03f, 1.0f);
    } else if (has_camera(app)) {
        fly_camera camera = camera_of(app);
        view_camera_zoom(&camera, expf(0.12f * steps));
        place_camera(app, camera);
    }
    view_commit_soon(app);
    return true;
}

void view_move_spot(view_app *app)
{
    fly_spot *spot = &app->ui.spot;
    const fly_vec3 place = share_at(app, app->pointer[0], app->pointer[1]);
    *spot = (fly_spot){fly_clampf(place.x, 0.0f, 1.0f), fly_clampf(place.y, 0.0f, 1.0f),
                       spot->radius > 0.0f ? spot->radius : SPOT_RADIUS};
    view_show(app);
}

static void hover(ViewPort *port, double x, double y)
{
    view_app *app = port->app;
    const bool has_moved = x != app->pointer[0] || y != app->pointer[1];
    app->pointer[0] = x, app->pointer[1] = y;
    if (!port->is_hovered) {
        gtk_widget_queue_draw(&port->parent);
    }
    port->is_hovered = true;
    gtk_widget_set_cursor_from_name(
        &port->parent, !app->ui.is_stage && view_dial_role_at(app, dial_of(app), x, y) >= 0 ? "grab" : NULL);
    if (app->is_spotting && has_moved) {
        view_move_spot(app);
    }
}

static void leave(ViewPort *port)
{
    port->is_hovered = false;
    gtk_widget_queue_draw(&port->parent);
}

GtkWidget *view_viewport_create(view_app *app)
{
    ViewPort *port = g_object_new(view_port_get_type(), "accessible-role", GTK_ACCESSIBLE_ROLE_IMG, NULL);
    port->app = app;
    GtkGesture *drag = gtk_gesture_drag_new();
    GtkEventController *wheel = gtk_event_controller_scroll_new(GTK_EVENT_CONTROLLER_SCROLL_VERTICAL),
                       *motion = gtk_event_controller_motion_new();
    gtk_gesture_single_set_button(GTK_GESTURE_SINGLE(drag), 0);
    g_signal_connect(drag, "drag-begin", G_CALLBACK(begin_drag), port);
    g_signal_connect(drag, "drag-update", G_CALLBACK(update_drag), port);
    g_signal_connect(drag, "drag-end", G_CALLBACK(end_drag), port);
    g_signal_connect(wheel, "scroll", G_CALLBACK(scroll), app);
    g_signal_connect_swapped(motion, "motion", G_CALLBACK(hover), port);
    g_signal_connect_swapped(motion, "leave", G_CALLBACK(leave), port);
    gtk_widget_add_controller(&port->parent, GTK_EVENT_CONTROLLER(drag));
    gtk_widget_add_controller(&port->parent, wheel);
    gtk_widget_add_controller(&port->parent, motion);
    return &port->parent;
}
