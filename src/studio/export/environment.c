/* A rig as a panorama. three.js, model-viewer and Blender read it alike: its middle is +X, and its top +Y. */
#include "core/rig/surround.h"
#include "core/shading/panorama.h"
#include "core/shading/rows.h"
#include "firefly/studio/export.h"
#include "studio/io/source.h"
#include "studio/io/vips.h"
#include "studio/scene/scene.h"

#define LEAST_DEGREES 2.0f /* a smaller disc would be a few pixels, and noisy to sample */
#define EDGE_BLUR 0.0015f  /* radians: a quarter of a pixel smooths a box's edge */

enum { WIDTH = 1024, HEIGHT = WIDTH / 2 };

/* Its pixels together give a white surface that faces it the light's value. */
static void add_disc(fly_vec3 *pixels, fly_vec3 to_light, float degrees, fly_vec3 value)
{
    const float edge = cosf(fly_radians(fly_maxf(degrees, LEAST_DEGREES))), step = FLY_PI / HEIGHT;
    g_autoptr(GArray) inside = g_array_new(FALSE, FALSE, sizeof(int));
    float irradiance = 0.0f;
    for (int row = 0; row < HEIGHT; row++) {
        const float height = 0.5f * FLY_PI - step * ((float)row + 0.5f);
        for (int column = 0; column < WIDTH && cosf(height - asinf(fly_clampf(to_light.y, -1.0f, 1.0f))) >= edge;
             column++) {
            const float cosine =
                fly_dot(to_light, fly_panorama_direction(((float)column + 0.5f) / WIDTH, ((float)row + 0.5f) / HEIGHT));
            if (cosine >= edge) {
                irradiance += cosine * cosf(height) * step * step;
                g_array_append_vals(inside, &(int){row * WIDTH + column}, 1);
            }
        }
    }
    for (guint i = 0; i < inside->len; i++) {
        fly_vec3 *pixel = &pixels[g_array_index(inside, int, i)];
        *pixel = fly_along(*pixel, value, FLY_PI / irradiance);
    }
}

/* Takes directions between the scene's world and that of the model as other tools will open it. */
static fly_vec3 as_exported(const fly_scene *scene, fly_vec3 direction)
{
    return fly_gltf_keeps_file(scene) ? fly_scene_direction_to_file(scene, direction) : direction;
}

/* Boxes, cards, sky and panorama, as the subject's centre sees them. */
static void draw_surround(fly_vec3 *pixels, const fly_scene *scene, const fly_export_frame *frame)
{
    fly_surround surround;
    fly_surround_of(&surround, frame->rig, &frame->space, frame->phase);
    const fly_space turned = {.radius = 1.0f,
                              .right = as_exported(scene, frame->space.right),
                              .up = as_exported(scene, frame->space.up),
                              .back = as_exported(scene, frame->space.back)};
    fly_surround_to_world(&surround, &turned);
    for (int first = 0; first < WIDTH * HEIGHT; first += FLY_BLOCK) {
        const int row = first / WIDTH, column = first % WIDTH;
        fly_ray_block rays = {0};
        fly_color_block radiance;
        for (size_t i = 0; i < FLY_BLOCK; i++) {
            fly_rows_set(
                rays.direction, i,
                fly_panorama_direction(((float)column + (float)i + 0.5f) / WIDTH, ((float)row + 0.5f) / HEIGHT));
            rays.blur[i] = EDGE_BLUR;
        }
        fly_surround_look(&surround, &rays, 1, &radiance);
        for (size_t i = 0; i < FLY_BLOCK; i++) {
            pixels[(size_t)first + i] = fly_rows_get(radiance.rgb, i);
        }
    }
}

fly_result fly_environment_write(const fly_scene *scene, const fly_export_frame *frame, const char *path,
                                 fly_error *error)
{
    const size_t count = (size_t)WIDTH * HEIGHT;
    g_autofree fly_vec3 *pixels = g_new(fly_vec3, count);
    draw_surround(pixels, scene, frame);
    for (size_t i = 0; i < frame->rig->light_count; i++) {
        if (!fly_rig_light_is_in_surround(frame->rig, i)) {
            const fly_live_light light = fly_rig_live_light(frame->rig, i, &frame->space, frame->phase);
            add_disc(pixels, as_exported(scene, fly_unit(fly_sub(light.position, frame->space.center))),
                     light.size_degrees, fly_scale(light.color, light.intensity_at_subject));
        }
    }
    g_autoptr(fly_image) image =
        fly_vips()->image_new_from_memory(pixels, count * sizeof *pixels, WIDTH, HEIGHT, 3, VIPS_FORMAT_FLOAT),
                         coded = NULL;
    g_autofree void *bytes = NULL;
    size_t size;
    return !image || fly_vips()->float2rad(image, &coded, NULL) ||
                   fly_vips()->radsave_buffer(coded, &bytes, &size, NULL)
               ? fly_vips_fail(error)
               : fly_write_file(path, bytes, size, error);
}
