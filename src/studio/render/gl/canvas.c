/* Deferred rendering of a picture. The opaque G-buffer, and then each peeled layer of glass, is lit by four lights
 * at a time, tone-mapped and composited. */
#include "studio/render/gl/state.h"

#include <stdlib.h>

enum { LIGHTS_AT_ONCE = 4, GLASS_LAYERS = 4, MOST_SAMPLES = 12 << 20 };

struct fly_gl_canvas {
    fly_gl *gl;
    fly_gl_shot shot;
    fly_gl_gbuffer gbuffers[3]; /* the solid one, and two for glass by turns */
    fly_gl_shadow_maps maps;
    GLuint light, toned, picture, query;
    int scale; /* samples along each side of a pixel */
};

fly_gl_canvas *fly_gl_canvas_create(fly_gl *gl)
{
    fly_gl_canvas *canvas = calloc(1, sizeof *canvas);
    if (canvas) {
        canvas->gl = gl;
        glGenQueries(1, &canvas->query);
    }
    return canvas;
}

void fly_gl_canvas_destroy(fly_gl_canvas *canvas)
{
    if (canvas) {
        for (size_t i = 0; i < FLY_COUNT(canvas->gbuffers); i++) {
            fly_gl_gbuffer_clear(&canvas->gbuffers[i]);
        }
        glDeleteTextures(4, (const GLuint[]){canvas->light, canvas->toned, canvas->picture, canvas->maps.texture});
        glDeleteQueries(1, &canvas->query);
        free(canvas);
    }
}

/* To the shot's share of the picture. */
static void confine(const fly_gl_canvas *canvas, int scale)
{
    const fly_gl_shot *shot = &canvas->shot;
    glEnable(GL_SCISSOR_TEST);
    glScissor(0, 0, scale * (shot->share > 0.0f ? (int)(shot->share * (float)shot->format.width) : shot->format.width),
              scale * shot->format.height);
}

static void add_lights(fly_gl_canvas *canvas, const fly_gl_gbuffer *gbuffer, const fly_gl_lighting *lighting,
                       const fly_vec3 ambient[3], bool is_first)
{
    fly_gl *gl = canvas->gl;
    const bool is_draft = canvas->shot.is_draft;
    fly_gl_lighting_prepare(gl, lighting, &canvas->maps,
                            is_draft                 ? (gbuffer->height > 200 ? 512 : 256)
                            : fly_gl_is_software(gl) ? 1024
                                                     : 2048,
                            is_draft);
    fly_gl_gbuffer_bind(gl, gbuffer);
    if (lighting->map_count > 0) {
        fly_gl_use(gl, FLY_GL_SHADOWS);
        fly_gl_lighting_use(gl, lighting, &canvas->maps);
        glUniform1i(fly_gl_uniform(gl, "taps"), is_draft ? 3 : 8);
        fly_gl_gbuffer_run_filtered_pass(gl, gbuffer, gbuffer->visibilities);
    }
    fly_gl_use(gl, FLY_GL_SHADE);
    fly_gl_lighting_use(gl, lighting, &canvas->maps);
    fly_gl_use_surround(gl, &canvas->shot.lights, is_first);
    fly_gl_bind(FLY_UNIT_VISIBILITIES, GL_TEXTURE_2D, gbuffer->visibilities);
    glUniform1i(fly_gl_uniform(gl, "stride"), gbuffer->stride);
    glUniform3fv(fly_gl_uniform(gl, "ambient"), 3, is_first ? &ambient->x : (const float[9]){0});
    glUniform1i(fly_gl_uniform(gl, "tone"), (int)canvas->shot.lights.tone);
    glUniform1i(fly_gl_uniform(gl, "has_ambient_occlusion"),
                gbuffer->occlusion_range > 0.0f && canvas->shot.lights.occlusion_range > 0.0f);
    glBlendFunc(GL_ONE, GL_ONE);
    (is_first ? glDisable : glEnable)(GL_BLEND);
    fly_gl_gbuffer_run_pass(gl, gbuffer, canvas->light);
    glDisable(GL_BLEND);
}

static void light_layer(fly_gl_canvas *canvas, fly_gl_gbuffer *gbuffer)
{
    fly_gl *gl = canvas->gl;
    const fly_light_list *list = &canvas->shot.lights;
    const fly_listed_light *const end = list->lights + list->count;
    fly_vec3 ambient[3] = {0};
    for (const fly_listed_light *listed = list->lights; listed < end; listed++) {
        const bool is_ambient = listed->light.type == FLY_LIGHT_AMBIENT;
        ambient[0] = fly_along(ambient[0], listed->light.power, is_ambient && listed->is_on_cast);
        ambient[1] = fly_along(ambient[1], listed->light.power, is_ambient && listed->is_on_level);
        ambient[2] = fly_along(ambient[2], listed->light.power, is_ambient && listed->light.bounces);
        if (list->occlusion_range > 0.0f &&
            (is_ambient || list->local || !listed->light.casts_shadows || listed->light.bounces)) {
            fly_gl_gbuffer_occlude(gl, gbuffer, list->occlusion_range, canvas->shot.is_draft ? 2 : 8);
        }
    }
    const fly_sphere sharp = fly_gl_sharp_region(gl, &canvas->shot.camera);
    for (const fly_listed_light *listed = list->lights; listed == list->lights || listed < end;) {
        const bool is_first = listed == list->lights;
        fly_gl_lighting lighting = {0};
        for (; listed < end && (lighting.light_count < LIGHTS_AT_ONCE || listed->light.type == FLY_LIGHT_AMBIENT);
             listed++) {
            if (listed->light.type != FLY_LIGHT_AMBIENT) {
                fly_gl_lighting_add(gl, &lighting, listed, sharp, canvas->shot.is_draft);
            }
        }
        add_lights(canvas, gbuffer, &lighting, ambient, is_first);
        if (list->count == 0) {
            break;
        }
    }
    if (list->local) {
        fly_gl_add_local_lights(gl, list, gbuffer, canvas->light);
    }
    const bool is_glass = gbuffer != canvas->gbuffers;
    fly_gl_use(gl, FLY_GL_TONE);
    fly_gl_bind(FLY_UNIT_LIGHT, GL_TEXTURE_2D, canvas->light);
    glUniform1i(fly_gl_uniform(gl, "tone"), (int)list->tone);
    glUniform1i(fly_gl_uniform(gl, "has_emission"), gl->has_emission);
    glUniform1i(fly_gl_uniform(gl, "is_glass"), is_glass);
    glBlendFunc(GL_ONE, GL_SRC1_COLOR);
    (is_glass ? glEnable : glDisable)(GL_BLEND);
    confine(canvas, canvas->scale);
    fly_gl_gbuffer_run_pass(gl, gbuffer, canvas->toned);
    glDisable(GL_SCISSOR_TEST);
    glBlendFunc(GL_ONE, GL_ONE); /* or drawing to several buffers would be refused */
    glDisable(GL_BLEND);
}

/* If there are more layers than are drawn, those in the middle are left out. */
static void add_glass(fly_gl_canvas *canvas, const fly_gl_eye *eye)
{
    const fly_gl_gbuffer *last = canvas->gbuffers;
    const int count = canvas->shot.is_draft ? GLASS_LAYERS / 2 : GLASS_LAYERS;
    GLuint has_any = 1;
    for (int layer = 0; has_any && layer < count; layer++) {
        fly_gl_gbuffer *gbuffer = &canvas->gbuffers[1 + layer % 2];
        fly_gl_bind(FLY_UNIT_LAST_LAYER, GL_TEXTURE_2D, last->buffers[0]);
        glBeginQuery(GL_ANY_SAMPLES_PASSED, canvas->query);
        fly_gl_gbuffer_draw(canvas->gl, gbuffer, eye, layer == 0 ? FLY_GL_FIRST_GLASS : FLY_GL_MORE_GLASS,
                            canvas->gbuffers->stride, layer < count - 1);
        glEndQuery(GL_ANY_SAMPLES_PASSED);
        glGetQueryObjectuiv(canvas->query, GL_QUERY_RESULT, &has_any);
        if (has_any) {
            light_layer(canvas, gbuffer);
        }
        last = gbuffer;
    }
}

static fly_result adopt(fly_gl_canvas *canvas, const fly_gl_shot *shot, fly_error *error)
{
    const fly_picture_format format = shot->format, former = canvas->shot.format;
    GLint largest;
    glGetIntegerv(GL_MAX_TEXTURE_SIZE, &largest);
    if (fly_mini(format.width, format.height) < 1 || fly_maxi(format.width, format.height) > largest) {
        return fly_fail(error, FLY_ERROR_ARGUMENT, "on this device a picture's sides must be from 1 to %d pixels",
                        largest);
    }
    const int scale = shot->is_draft || 2 * fly_maxi(format.width, format.height) > largest ||
                              4.0 * format.width * format.height > MOST_SAMPLES
                          ? 1
                          : 2;
    if (format.width != former.width || format.height != former.height || format.is_deep != former.is_deep ||
        shot->is_draft != canvas->shot.is_draft || scale != canvas->scale) {
        fly_gl_allocate(&canvas->light, GL_RGBA16F, scale * format.width, scale * format.height);
        fly_gl_allocate(&canvas->toned, shot->is_draft ? GL_SRGB8_ALPHA8 : GL_RGBA16F, scale * format.width,
                        scale * format.height);
        fly_gl_allocate(&canvas->picture, format.is_deep ? GL_RGBA16 : GL_RGBA8, format.width, format.height);
    }
    canvas->shot = *shot;
    canvas->scale = scale;
    return FLY_OK;
}

static void resolve(fly_gl_canvas *canvas)
{
    fly_gl *gl = canvas->gl;
    const fly_picture_format format = canvas->shot.format;
    fly_gl_draw_to(gl, &canvas->picture, 1, 0, format.width, format.height);
    fly_gl_use(gl, FLY_GL_RESOLVE);
    fly_gl_bind(FLY_UNIT_LIGHT, GL_TEXTURE_2D, canvas->toned);
    glUniform1i(fly_gl_uniform(gl, "taps"), canvas->scale);
    glUniform1i(fly_gl_uniform(gl, "has_alpha"), format.has_alpha);
    glDisable(GL_DEPTH_TEST);
    confine(canvas, 1);
    glDrawArrays(GL_TRIANGLES, 0, 3);
    glDisable(GL_SCISSOR_TEST);
}

/* What is taken from the background is black, and as opaque. False without memory. */
static bool shade_background(const fly_gl_canvas *canvas, fly_vec3 color)
{
    const fly_gl_shot *shot = &canvas->shot;
    const int scale = canvas->scale, width = scale * shot->format.width;
    fly_vec4 *row = malloc((size_t)width * sizeof *row);
    if (!row) {
        return false;
    }
    fly_gl_bind(FLY_UNIT_LIGHT, GL_TEXTURE_2D, canvas->toned);
    for (int y = 0; y < scale * shot->format.height; y++) {
        for (int x = 0; x < width; x++) {
            const float share = shot->background_shares[y / scale * shot->format.width + x / scale];
            row[x] = (fly_vec4){fly_scale(color, share), 1.0f - share};
        }
        glTexSubImage2D(GL_TEXTURE_2D, 0, 0, y, width, 1, GL_RGBA, GL_FLOAT, row);
    }
    free(row);
    return true;
}

fly_result fly_gl_draw(fly_gl_canvas *canvas, const fly_gl_shot *shot, fly_error *error)
{
    fly_gl *gl = canvas->gl;
    fly_result result = gl->version > 0 ? fly_space_face(&(fly_space){0}, &shot->camera, error)
                                        : fly_fail(error, FLY_ERROR_GEOMETRY, "there is nothing to draw");
    if (result != FLY_OK || (result = adopt(canvas, shot, error)) != FLY_OK) {
        return result;
    }
    const int width = canvas->scale * shot->format.width, height = canvas->scale * shot->format.height;
    const fly_gl_eye eye = fly_gl_eye_of(gl, &shot->camera, width, height);
    const fly_vec4 background = {shot->format.has_alpha && !shot->is_draft ? fly_splat(0.0f) : shot->background,
                                 shot->is_draft};
    fly_gl_gbuffer_draw(gl, canvas->gbuffers, &eye, FLY_GL_SOLIDS, shot->is_draft ? (height > 400 ? 3 : 2) : 1, false);
    fly_gl_draw_to(gl, &canvas->toned, 1, 0, width, height);
    glEnable(GL_FRAMEBUFFER_SRGB); /* a draft is toned straight into its picture */
    confine(canvas, canvas->scale);
    glClearBufferfv(GL_COLOR, 0, &background.xyz.x);
    glDisable(GL_SCISSOR_TEST);
    if (shot->background_shares && !shot->is_draft && !shade_background(canvas, background.xyz)) {
        return fly_no_memory(error);
    }
    light_layer(canvas, canvas->gbuffers);
    if (gl->has_glass) {
        add_glass(canvas, &eye);
    }
    glDisable(GL_FRAMEBUFFER_SRGB);
    if (!shot->is_draft) {
        resolve(canvas);
    }
    return fly_gl_check(error);
}

unsigned fly_gl_texture(const fly_gl_canvas *canvas)
{
    return canvas->shot.is_draft ? canvas->toned : canvas->picture;
}

static void read_as(const fly_gl_canvas *canvas, fly_picture_format format, void *pixels)
{
    fly_gl_draw_to(canvas->gl, &(GLuint){fly_gl_texture(canvas)}, 1, 0, format.width, format.height);
    glPixelStorei(GL_PACK_ALIGNMENT, 1);
    glReadPixels(0, 0, format.width, format.height, format.has_alpha ? GL_RGBA : GL_RGB,
                 format.is_deep ? GL_UNSIGNED_SHORT : GL_UNSIGNED_BYTE, pixels);
}

void fly_gl_read(const fly_gl_canvas *canvas, void *pixels)
{
    read_as(canvas, canvas->shot.format, pixels);
}

void fly_gl_read_rgba(const fly_gl_canvas *canvas, void *pixels)
{
    read_as(canvas, (fly_picture_format){canvas->shot.format.width, canvas->shot.format.height, true, false}, pixels);
}
