/* Draws what analysis understood of a photo. */
#include "core/base/error.h"
#include "core/rig/emitters.h"
#include "firefly/studio/photo.h"
#include "photo/light_estimate.h"
#include "studio/render/text.h"
#include "studio/scene/model/color.h"

#include <glib.h>
#include <stdlib.h>

enum { SIDE = 720, PANEL = FLY_EXPLANATION_PANEL, LEAST_HEIGHT = 480, BALL = 115 };

static const fly_vec3 paper = {0.122f, 0.129f, 0.149f}, outline_color = {0.3f, 0.9f, 1.0f},
                      arrow_color = {1.0f, 0.8f, 0.2f};

static float between(const uint8_t *values, size_t step, int width, int height, float x, float y)
{
    x = fly_clampf(x * (float)width - 0.5f, 0.0f, (float)width - 1.001f);
    y = fly_clampf(y * (float)height - 0.5f, 0.0f, (float)height - 1.001f);
    float sum = 0.0f;
    for (int k = 0; k < 4; k++) {
        int column = (int)x + k % 2, row = (int)y + k / 2;
        sum += (1.0f - fabsf(x - (float)column)) * (1.0f - fabsf(y - (float)row)) *
               (float)values[((size_t)row * (size_t)width + (size_t)column) * step];
    }
    return sum / UINT8_MAX;
}

static fly_vec3 photo_at(const fly_photo *photo, float x, float y)
{
    float values[4] = {0};
    for (int c = 0; c < photo->channels; c++) {
        values[c] = between(photo->pixels + c, (size_t)photo->channels, photo->width, photo->height, x, y);
    }
    return fly_mix(paper, photo->channels < 3 ? fly_splat(values[0]) : fly_load3(values),
                   photo->channels % 2 ? 1.0f : values[photo->channels - 1]);
}

static float coverage_at(const fly_look *look, float x, float y)
{
    x = (x - look->box[0]) / look->box[2], y = (y - look->box[1]) / look->box[3];
    return x < 0.0f || x > 1.0f || y < 0.0f || y > 1.0f
               ? 0.0f
               : between(&look->coverage[0][0], 1, FLY_LOOK_SIDE, FLY_LOOK_SIDE, x, y);
}

/* The share of a small ring that lies on the subject is a half on its outline. */
static float outline_at(const fly_look *look, float x, float y, int width, int height)
{
    float inside = 0.0f;
    for (int k = 0; k < 8; k++) {
        float angle = 0.25f * FLY_PI * (float)k;
        inside += fly_clampf(4.0f * coverage_at(look, x + 1.6f * cosf(angle) / (float)width,
                                                y + 1.6f * sinf(angle) / (float)height) -
                                 1.5f,
                             0.0f, 1.0f) /
                  8.0f;
    }
    return 4.0f * inside * (1.0f - inside);
}

static float distance_to_stroke(fly_vec3 at, fly_vec3 from, fly_vec3 to)
{
    fly_vec3 along = fly_sub(to, from);
    return fly_distance(
        at, fly_along(from, along, fly_clampf(fly_dot(fly_sub(at, from), along) / fly_dot(along, along), 0.0f, 1.0f)));
}

/* It travels with the light, and is shorter the nearer that is to the camera. */
static void draw_arrow(const fly_picture *picture, int width, int height, const fly_look *look, fly_vec3 to_light,
                       float thickness)
{
    const fly_vec3 flat = fly_v3(to_light.x, -to_light.y, 0.0f), out = fly_unit_or(flat, fly_v3(0.0f, -1.0f, 0.0f)),
                   aside = fly_v3(out.y, -out.x, 0.0f);
    const fly_vec3 middle = fly_v3((look->box[0] + 0.5f * look->box[2]) * (float)width,
                                   (look->box[1] + 0.5f * look->box[3]) * (float)height, 0.0f);
    const float radius = 0.25f * (look->box[2] * (float)width + look->box[3] * (float)height);
    const fly_vec3 tip = fly_along(middle, flat, 0.5f * radius),
                   tail = fly_along(tip, out, 24.0f + 130.0f * fly_length(flat)), barb = fly_along(tip, out, 20.0f);
    for (int i = 0; i < width * height; i++) {
        const int x = i % width, y = i / width;
        fly_vec3 at = fly_v3((float)x, (float)y, 0.0f);
        float distance = fly_minf(distance_to_stroke(at, tip, tail),
                                  fly_minf(distance_to_stroke(at, tip, fly_along(barb, aside, 11.0f)),
                                           distance_to_stroke(at, tip, fly_along(barb, aside, -11.0f))));
        if (distance < thickness + 2.0f) {
            fly_blend_pixel(picture, x, y, fly_scale(arrow_color, fly_clampf(thickness - distance, 0.0f, 1.0f)),
                            fly_minf(thickness + 2.0f - distance, 1.0f));
        }
    }
}

static fly_vec3 ball_color(const fly_look *look, fly_vec3 normal)
{
    float key = fly_soft_cosine(fly_dot(normal, look->to_light), sinf(fly_radians(look->softness_degrees)));
    const float facing = fly_length(look->to_fill) > 0.0f ? fly_maxf(fly_dot(normal, look->to_fill), 0.0f) : normal.z;
    float fill = FLY_FILL_CAUGHT * (0.4f + 0.8f * facing) / look->key_to_fill,
          rim = look->rim * fly_maxf(fly_dot(normal, look->to_rim), 0.0f);
    fly_vec3 light = fly_along(fly_along(fly_scale(look->key_color, key), look->fill_color, fill),
                               fly_largest(look->rim_color) > 0.0f ? look->rim_color : look->key_color, rim);
    light = fly_min3(fly_scale(light, 0.8f / (1.0f + 1.0f / look->key_to_fill)), fly_splat(1.0f));
    return fly_v3(fly_srgb_from_linear(light.x), fly_srgb_from_linear(light.y), fly_srgb_from_linear(light.z));
}

static fly_result draw_panel(const fly_picture *picture, int left, const fly_look *look, fly_error *error)
{
    for (int y = -BALL; y <= BALL; y++) {
        for (int x = -BALL; x <= BALL; x++) {
            fly_vec3 normal = fly_v3((float)x / BALL, (float)-y / BALL, 0.0f);
            float edge = BALL * (1.0f - fly_length(normal));
            normal.z = sqrtf(fly_maxf(1.0f - fly_dot(normal, normal), 0.0f));
            if (edge > 0.0f) {
                fly_blend_pixel(picture, left + PANEL / 2 + x, PANEL / 2 + y, ball_color(look, normal),
                                fly_minf(edge, 1.0f));
            }
        }
    }
    const fly_vec3 key = look->to_light;
    g_autofree char *text = g_strdup_printf(
        "Subject: %s\nKey: %.0f° %s, %.0f° %s\nKey to fill: %.1f\nSoftness: %.0f°\nRim light: %s\nConfidence: %.0f%%",
        fly_photo_subject_names[look->sitter], (double)fly_degrees(atan2f(fabsf(key.x), key.z)),
        key.x < 0.0f ? "left" : "right", (double)fly_degrees(asinf(fly_minf(fabsf(key.y), 1.0f))),
        key.y < 0.0f ? "below" : "above", (double)look->key_to_fill, (double)look->softness_degrees,
        look->rim > 0.0f ? "yes" : "none", 100.0 * look->confidence);
    return fly_draw_text(picture, (fly_rectangle){left + 24, PANEL, PANEL - 24, LEAST_HEIGHT - PANEL}, 19, text, error);
}

fly_result fly_look_explain(const fly_look *look, const fly_photo *photo, fly_picture *picture, fly_error *error)
{
    const int longer = MAX(photo->width, photo->height), width = photo->width * SIDE / longer,
              height = photo->height * SIDE / longer;
    picture->format = (fly_picture_format){.width = width + PANEL, .height = MAX(height, LEAST_HEIGHT)};
    picture->pixels = calloc(1, fly_picture_size(picture->format));
    if (!picture->pixels) {
        return fly_no_memory(error);
    }
    for (int y = 0; y < picture->format.height; y++) {
        for (int x = 0; x < picture->format.width; x++) {
            float across = ((float)x + 0.5f) / (float)width, down = ((float)y + 0.5f) / (float)height;
            bool is_photo = x < width && y < height;
            fly_blend_pixel(picture, x, y,
                            is_photo ? fly_mix(photo_at(photo, across, down), outline_color,
                                               outline_at(look, across, down, width, height))
                                     : paper,
                            1.0f);
        }
    }
    draw_arrow(picture, width, height, look, look->to_light, 3.5f);
    if (look->rim > 0.0f) {
        draw_arrow(picture, width, height, look, look->to_rim, 1.8f);
    }
    if (fly_length(look->to_fill) > 0.0f) {
        draw_arrow(picture, width, height, look, look->to_fill, 1.8f);
    }
    return draw_panel(picture, width, look, error);
}
