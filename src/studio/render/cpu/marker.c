#include "studio/render/cpu/marker.h"

#include "studio/render/overlay.h"

#include <glib.h>

enum { TAIL_POINTS = 96, MAP_DOTS = 72 };

static const fly_vec3 glow = {1.0f, 0.86f, 0.45f}, core = {1.0f, 0.98f, 0.88f}, guide = {0.55f, 0.57f, 0.60f};

/* A disc that fades out over `blur` pixels about its edge. */
static void draw_dot(const fly_picture *picture, fly_vec3 at, float radius, float blur, fly_vec3 color, float alpha)
{
    float extent = radius + blur, width = (float)picture->format.width, height = (float)picture->format.height;
    for (int y = (int)fly_clampf(at.y - extent, 0.0f, height); y < (int)fly_clampf(at.y + extent + 1.0f, 0.0f, height);
         y++) {
        for (int x = (int)fly_clampf(at.x - extent, 0.0f, width);
             x < (int)fly_clampf(at.x + extent + 1.0f, 0.0f, width); x++) {
            float inside =
                fly_clampf(0.5f + (radius - hypotf((float)x + 0.5f - at.x, (float)y + 0.5f - at.y)) / blur, 0.0f, 1.0f);
            if (inside * alpha > 0.002f) {
                fly_blend_pixel(picture, x, y, color, inside * inside * alpha);
            }
        }
    }
}

/* `points` run from the light back along its tail. A depth of 0 or less marks one that cannot be seen. */
static void draw_firefly(const fly_picture *picture, const fly_vec3 points[TAIL_POINTS], float size)
{
    for (int i = TAIL_POINTS - 1; i > 0; i--) {
        float left = 1.0f - (float)i / TAIL_POINTS, radius = size * (0.25f + 0.45f * left);
        float length = hypotf(points[i].x - points[i - 1].x, points[i].y - points[i - 1].y);
        int steps = points[i].z > 0.0f && points[i - 1].z > 0.0f ? (int)fly_clampf(length / radius, 1.0f, 64.0f) : 0;
        for (int s = 0; s < steps; s++) {
            draw_dot(picture, fly_mix(points[i], points[i - 1], (float)s / (float)steps), radius, 1.5f, glow,
                     left * fly_minf(0.6f * length / (float)steps / radius, 0.8f));
        }
    }
    if (points[0].z > 0.0f) {
        draw_dot(picture, points[0], 2.0f * size, 4.0f * size, glow, 0.55f);
        draw_dot(picture, points[0], size, 1.5f, core, 1.0f);
    }
}

static fly_vec3 place_at(const fly_marker *marker, float phase)
{
    return fly_light_place(marker->light, marker->space, phase).position;
}

/* The light's direction, as a highlight would show it on a ball: the middle is the camera's. One behind the subject
 * lies outside the ball. */
static fly_vec3 on_map(fly_vec3 position, fly_vec3 middle, float radius)
{
    fly_vec3 direction = fly_unit(position);
    float scale = radius / sqrtf(fly_maxf(1.0f + direction.z, 0.02f));
    return fly_v3(middle.x + direction.x * scale, middle.y - direction.y * scale, 1.0f);
}

static void draw_map(const fly_marker *marker, const fly_picture *picture, const fly_vec3 trail[TAIL_POINTS])
{
    float radius = 0.06f * (float)MIN(picture->format.width, picture->format.height),
          size = fly_maxf(0.075f * radius, 1.0f);
    fly_vec3 middle =
        fly_v3((float)picture->format.width - 1.6f * radius, (float)picture->format.height - 1.6f * radius, 1.0f);
    draw_dot(picture, middle, radius, 1.5f, fly_splat(0.3f), 0.4f);
    draw_dot(picture, middle, 0.6f * size, 1.5f, guide, 0.9f);
    for (int i = 0; i < MAP_DOTS; i++) {
        draw_dot(picture, on_map(place_at(marker, (float)i / MAP_DOTS), middle, radius), 0.25f * size, 1.5f, guide,
                 0.8f);
    }
    fly_vec3 points[TAIL_POINTS];
    for (int i = 0; i < TAIL_POINTS; i++) {
        points[i] = on_map(trail[i], middle, radius);
    }
    draw_firefly(picture, points, size);
}

static fly_vec3 in_picture(const fly_marker *marker, const fly_picture *picture, fly_vec3 position)
{
    fly_vec3 at = fly_lens_project(marker->lens, fly_space_to_world(marker->space, position));
    bool is_inside =
        at.x > 0.0f && at.y > 0.0f && at.x < (float)picture->format.width && at.y < (float)picture->format.height;
    at.z = is_inside && marker->light->type != FLY_LIGHT_DIRECTIONAL ? at.z : 0.0f;
    return at;
}

void fly_marker_draw(const fly_marker *marker, const fly_picture *picture)
{
    if (!marker->light || marker->light->path.count == 0) {
        return;
    }
    fly_vec3 trail[TAIL_POINTS], points[TAIL_POINTS];
    for (int i = 0; i < TAIL_POINTS; i++) {
        trail[i] = place_at(marker, marker->phase - marker->tail * (float)i / TAIL_POINTS);
        points[i] = in_picture(marker, picture, trail[i]);
        if (points[i].z > 0.0f) {
            bool is_hidden;
            fly_ray sight = fly_ray_towards(fly_lens_ray(marker->lens, points[i].x, points[i].y).origin,
                                            fly_space_to_world(marker->space, trail[i]), false);
            fly_tracer_occluded(marker->tracer, &sight, 1, &is_hidden);
            points[i].z = is_hidden ? 0.0f : points[i].z;
        }
    }
    if (marker->tail > 0.0f) {
        draw_firefly(picture, points, fly_maxf(0.009f * (float)picture->format.height, 1.0f));
    }
    if (marker->has_map) {
        draw_map(marker, picture, trail);
    }
}
