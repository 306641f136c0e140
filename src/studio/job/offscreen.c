#include "firefly/studio/offscreen.h"

#include "core/base/error.h"
#include "firefly/studio/depth_cues.h"
#include "studio/render/floor.h"

#include <glib.h>

struct fly_offscreen {
    fly_gl_context *context;
    fly_gl *gl;
    fly_gl_canvas *canvas;
    fly_picture picture;
};

fly_offscreen *fly_offscreen_create(fly_error *error)
{
    fly_offscreen *offscreen = g_new0(fly_offscreen, 1);
    if ((offscreen->context = fly_gl_context_create(error)) && (offscreen->gl = fly_gl_create(error)) &&
        !(offscreen->canvas = fly_gl_canvas_create(offscreen->gl))) {
        fly_no_memory(error);
    }
    if (!offscreen->canvas) {
        g_clear_pointer(&offscreen, fly_offscreen_destroy);
    }
    return offscreen;
}

void fly_offscreen_destroy(fly_offscreen *offscreen)
{
    if (offscreen) {
        fly_gl_canvas_destroy(offscreen->canvas);
        fly_gl_destroy(offscreen->gl);
        fly_gl_context_destroy(offscreen->context);
        g_free(offscreen->picture.pixels);
        g_free(offscreen);
    }
}

fly_gl *fly_offscreen_gl(const fly_offscreen *offscreen)
{
    return offscreen->gl;
}

static float *draw_floor(const fly_camera *camera, const fly_render_options *options)
{
    const fly_picture_format format = options->format;
    const fly_lens lens = fly_lens_of(camera, format.width, format.height);
    float *shares = g_new(float, (size_t)format.width *(size_t)format.height);
    for (int i = 0; i < format.width * format.height; i++) {
        shares[i] =
            fly_floor_shadow_leaves(options->floor_shadow, &lens, i % format.width, i / format.width, format.has_alpha);
    }
    return shares;
}

const fly_picture *fly_offscreen_draw(fly_offscreen *offscreen, const fly_camera *camera, const fly_light_list *lights,
                                      const fly_render_options *options, fly_error *error)
{
    const bool is_sound = fly_space_face(&(fly_space){0}, camera, NULL) == FLY_OK;
    g_autofree float *shares = options->floor_shadow && is_sound ? draw_floor(camera, options) : NULL;
    const fly_gl_shot shot = {*camera, *lights, options->format, .background = options->background,
                              .background_shares = shares};
    if (fly_gl_draw(offscreen->canvas, &shot, error) != FLY_OK) {
        return NULL;
    }
    offscreen->picture =
        (fly_picture){options->format, g_realloc(offscreen->picture.pixels, fly_picture_size(options->format))};
    fly_gl_read(offscreen->canvas, offscreen->picture.pixels);
    if (options->depth_cues) {
        fly_depth_cues_draw(options->depth_cues, &offscreen->picture, options->background);
    }
    return &offscreen->picture;
}
