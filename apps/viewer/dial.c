/* A light's direction is drawn where its highlight would be on a mirror ball: the middle is the camera's, and a light
 * from the side is at 0.71 of the radius. Those behind the subject lie further out. */
#include "viewer/app.h"

#define GRIP 16.0 /* pixels */

static const fly_vec3 role_colors[FLY_AMBIENT] = {{1.0f, 0.8f, 0.2f}, {0.35f, 0.75f, 1.0f}, {0.85f, 0.5f, 1.0f}};

static fly_vec3 place_of(view_dial dial, fly_vec3 direction)
{
    const float scale = (float)dial.radius / sqrtf(fly_maxf(2.0f + 2.0f * direction.z, 1e-4f));
    return fly_v3((float)dial.x + direction.x * scale, (float)dial.y - direction.y * scale, 0.0f);
}

/* A moving key is held by the middle of its path. */
fly_vec3 view_handle_of(const view_app *app, const view_lighting *lighting, const view_light *light)
{
    if (light->role != FLY_KEY || !lighting->key_moves) {
        return light->direction;
    }
    const fly_pin pin = app->ui.design.pins[FLY_KEY];
    fly_vec3 sum = {0};
    for (int i = 1; i < VIEW_TRAIL; i++) {
        sum = fly_add(sum, lighting->path[i]);
    }
    return pin.pinned ? fly_direction(fly_radians(pin.azimuth), fly_radians(pin.elevation)) : fly_unit(sum);
}

static bool has_handle(const view_app *app, const view_lighting *lighting, const view_light *light)
{
    return light->role < FLY_AMBIENT && app->ui.design.source != VIEW_RIG &&
           (light == lighting->lights || light[-1].role != light->role);
}

static void draw_dot(cairo_t *canvas, fly_vec3 at, double radius, fly_vec3 color, double alpha)
{
    cairo_new_path(canvas);
    cairo_arc(canvas, at.x, at.y, radius, 0, 2 * G_PI);
    cairo_set_source_rgba(canvas, color.x, color.y, color.z, alpha);
    cairo_fill(canvas);
}

static void draw_firefly(const view_lighting *lighting, view_dial dial, cairo_t *canvas)
{
    const double size = CLAMP(dial.radius / 50, 2.5, 5);
    for (int i = VIEW_TRAIL - 1; i > 0; i--) {
        const fly_vec3 from = place_of(dial, lighting->tail[i]), to = place_of(dial, lighting->tail[i - 1]);
        const double left = 1 - (double)i / VIEW_TRAIL;
        cairo_set_source_rgba(canvas, 1, 0.86, 0.45, 0.9 * left);
        cairo_set_line_width(canvas, size * (0.3 + 0.8 * left));
        cairo_move_to(canvas, from.x, from.y);
        cairo_line_to(canvas, to.x, to.y);
        cairo_stroke(canvas);
    }
    for (int ring = 3; ring > 0; ring--) {
        draw_dot(canvas, place_of(dial, lighting->tail[0]), size * (0.2 + 0.9 * ring),
                 ring > 1 ? fly_v3(1.0f, 0.8f, 0.3f) : fly_v3(1.0f, 0.98f, 0.88f), ring > 1 ? 0.25 : 1);
    }
}

void view_dial_draw(const view_app *app, view_dial dial, cairo_t *canvas, bool has_handles)
{
    const view_lighting *lighting = view_shown_lighting(app);
    for (int i = 0; has_handles && lighting->key_moves && i < VIEW_TRAIL; i += 2) {
        draw_dot(canvas, place_of(dial, lighting->path[i]), 1, role_colors[FLY_KEY], 0.6);
    }
    if (lighting->key_moves && app->ui.tail > 0.0f && (has_handles || !view_final_picture(app))) {
        draw_firefly(lighting, dial, canvas);
    }
    for (const view_light *light = lighting->lights; has_handles && light < lighting->lights + lighting->count;
         light++) {
        const fly_vec3 at = place_of(dial, view_handle_of(app, lighting, light));
        if (has_handle(app, lighting, light)) {
            const bool is_pinned = app->ui.design.pins[light->role].pinned;
            draw_dot(canvas, at, is_pinned ? 10 : 8, fly_splat(is_pinned ? 1.0f : 0.1f), 0.9);
            draw_dot(canvas, at, 6.5, role_colors[light->role], 1);
        } else if (light->type != FLY_LIGHT_AMBIENT) {
            draw_dot(canvas, at, 3.5, light->role < FLY_AMBIENT ? role_colors[light->role] : fly_splat(0.7f), 0.8);
        }
    }
}

int view_dial_role_at(const view_app *app, view_dial dial, double x, double y)
{
    const view_lighting *lighting = view_shown_lighting(app);
    int role = -1;
    double least = GRIP;
    for (const view_light *light = lighting->lights; light < lighting->lights + lighting->count; light++) {
        const double distance =
            has_handle(app, lighting, light)
                ? fly_distance(place_of(dial, view_handle_of(app, lighting, light)), fly_v3((float)x, (float)y, 0.0f))
                : INFINITY;
        role = distance < least ? (int)light->role : role;
        least = MIN(distance, least);
    }
    return role;
}

void view_dial_drag(view_app *app, view_dial dial, double x, double y)
{
    fly_vec3 normal = fly_v3((float)((x - dial.x) / dial.radius), (float)((dial.y - y) / dial.radius), 0.0f);
    normal = fly_scale(normal, fly_minf(0.995f / (fly_length(normal) + 1e-6f), 1.0f));
    normal.z = sqrtf(1.0f - fly_dot(normal, normal));
    const fly_pin pin = view_angles_of(fly_along(fly_v3(0.0f, 0.0f, -1.0f), normal, 2.0f * normal.z));
    fly_pin *dragged = &app->ui.design.pins[app->ui.dragged];
    dragged->pinned = true, dragged->azimuth = roundf(pin.azimuth), dragged->elevation = roundf(pin.elevation);
    app->ui.design.is_locked = false;
    app->is_dragging = true;
    view_show(app);
}
