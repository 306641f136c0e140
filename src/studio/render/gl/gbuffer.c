/* The G-buffer: the surface that the camera sees in each pixel, and its ambient occlusion. */
#include "studio/render/gl/state.h"

fly_gl_eye fly_gl_eye_of(const fly_gl *gl, const fly_camera *camera, int width, int height)
{
    fly_space axes = {0};
    fly_space_face(&axes, camera, NULL);
    const float half = fly_camera_half_height(camera),
                middle = fly_dot(fly_sub(camera->position, gl->bounds.center), axes.back);
    const float far = fly_maxf(middle + 1.01f * gl->bounds.radius, 1e-3f * gl->bounds.radius),
                near = fly_maxf(middle - 1.01f * gl->bounds.radius, 5e-4f * far);
    return (fly_gl_eye){{camera->position, !camera->orthographic}, {axes.right, half * (float)width / (float)height},
                        {fly_scale(axes.up, -1.0f), half},         {fly_scale(axes.back, -1.0f), 0.0f},
                        {near, far, (float)width, (float)height},  {0}};
}

static void resize(fly_gl_gbuffer *gbuffer, int width, int height, int stride, bool has_layers)
{
    static const GLenum formats[FLY_GL_GBUFFER_TEXTURES] = {GL_RGBA32F, GL_RGBA8, GL_RGBA8, GL_RGBA16F,
                                                            GL_RGBA8,   GL_RGBA8, GL_RGBA8, GL_RGBA16};
    for (int i = 0; i < FLY_GL_GBUFFER_TEXTURES; i++) {
        const bool is_used = has_layers || i < FLY_GL_GBUFFER_TEXTURES - 3;
        fly_gl_allocate(&gbuffer->buffers[i], formats[i], is_used ? width : 1, is_used ? height : 1);
    }
    fly_gl_allocate(&gbuffer->depth, GL_DEPTH_COMPONENT32F, width, height);
    GLuint *const cells[] = {&gbuffer->raw, &gbuffer->ambient_occlusion, &gbuffer->visibilities};
    for (size_t i = 0; i < FLY_COUNT(cells); i++) {
        fly_gl_allocate(cells[i], GL_RGBA8, (width + stride - 1) / stride, (height + stride - 1) / stride);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, stride > 1 ? GL_LINEAR : GL_NEAREST);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, stride > 1 ? GL_LINEAR : GL_NEAREST);
    }
    gbuffer->stride = stride;
    gbuffer->has_layers = has_layers;
    gbuffer->width = width, gbuffer->height = height;
}

void fly_gl_gbuffer_draw(fly_gl *gl, fly_gl_gbuffer *gbuffer, const fly_gl_eye *eye, fly_gl_pass pass, int stride,
                         bool is_farthest)
{
    if (pass == FLY_GL_SOLIDS && gbuffer->version == gl->version && gbuffer->stride == stride &&
        fly_gl_eyes_equal(eye, &gbuffer->eye)) {
        return;
    }
    if (gbuffer->width != (int)eye->range[2] || gbuffer->height != (int)eye->range[3] || gbuffer->stride != stride ||
        gbuffer->has_layers != gl->has_layers) {
        resize(gbuffer, (int)eye->range[2], (int)eye->range[3], stride, gl->has_layers);
    }
    gbuffer->eye = *eye;
    gbuffer->version = gl->version;
    gbuffer->occlusion_range = 0.0f;
    gbuffer->is_farthest = is_farthest;
    GLuint buffers[FLY_GL_GBUFFER_TEXTURES];
    memcpy(buffers, gbuffer->buffers, sizeof buffers);
    buffers[3] *= gl->has_emission;
    buffers[4] *= pass != FLY_GL_SOLIDS;
    fly_gl_draw_to(gl, buffers,
                   gl->has_layers          ? FLY_GL_GBUFFER_TEXTURES
                   : pass != FLY_GL_SOLIDS ? 5
                                           : 3 + gl->has_emission,
                   gbuffer->depth, gbuffer->width, gbuffer->height);
    glDepthMask(GL_TRUE);
    glClearBufferfv(GL_COLOR, 0, (const float[4]){0});
    glClearBufferfv(GL_DEPTH, 0, &(float){!is_farthest});
    glDepthFunc(is_farthest ? GL_GREATER : GL_LESS);
    fly_gl_draw_geometry(gl, eye, pass);
}

void fly_gl_gbuffer_bind(const fly_gl *gl, const fly_gl_gbuffer *gbuffer)
{
    for (int i = 0; i < FLY_GL_GBUFFER_TEXTURES; i++) {
        fly_gl_bind(FLY_UNIT_GBUFFER + i, GL_TEXTURE_2D, gbuffer->buffers[i]);
    }
    fly_gl_bind(FLY_UNIT_AMBIENT_OCCLUSION, GL_TEXTURE_2D, gbuffer->ambient_occlusion);
    fly_gl_use_eye(gl, &gbuffer->eye);
    glBindVertexArray(gl->no_vertices);
}

/* The triangle lies at the depth that the buffer was cleared to, so the depth test skips what is empty. */
void fly_gl_gbuffer_run_pass(fly_gl *gl, const fly_gl_gbuffer *gbuffer, GLuint target)
{
    fly_gl_draw_to(gl, &target, 1, gbuffer->depth, gbuffer->width, gbuffer->height);
    glEnable(GL_DEPTH_TEST);
    glDepthMask(GL_FALSE);
    glDepthFunc(GL_NOTEQUAL);
    glDepthRange(!gbuffer->is_farthest, !gbuffer->is_farthest);
    glDrawArrays(GL_TRIANGLES, 0, 3);
    glDepthRange(0, 1);
}

void fly_gl_gbuffer_run_filtered_pass(fly_gl *gl, const fly_gl_gbuffer *gbuffer, GLuint target)
{
    for (int pass = 0; pass < 2; pass++) {
        if (pass == 1) {
            fly_gl_use(gl, FLY_GL_FILTER);
            fly_gl_bind(FLY_UNIT_LIGHT, GL_TEXTURE_2D, gbuffer->raw);
        }
        glUniform1i(fly_gl_uniform(gl, "stride"), gbuffer->stride);
        if (gbuffer->stride == 1) {
            fly_gl_gbuffer_run_pass(gl, gbuffer, pass ? target : gbuffer->raw);
        } else {
            fly_gl_draw_to(gl, pass ? &target : &gbuffer->raw, 1, 0,
                           (gbuffer->width + gbuffer->stride - 1) / gbuffer->stride,
                           (gbuffer->height + gbuffer->stride - 1) / gbuffer->stride);
            glDrawArrays(GL_TRIANGLES, 0, 3);
        }
    }
}

void fly_gl_gbuffer_occlude(fly_gl *gl, fly_gl_gbuffer *gbuffer, float occlusion_range, int rays)
{
    if (gbuffer->occlusion_range == occlusion_range) {
        return;
    }
    gbuffer->occlusion_range = occlusion_range;
    const float last = fly_minf(occlusion_range, 0.8f * gl->bounds.radius);
    fly_gl_gbuffer_bind(gl, gbuffer);
    fly_gl_use(gl, FLY_GL_OCCLUDE);
    glUniform1i(fly_gl_uniform(gl, "taps"), rays);
    glUniform2f(fly_gl_uniform(gl, "step_range"), last / (last < occlusion_range ? 90.0f : 25.0f), last);
    fly_gl_gbuffer_run_filtered_pass(gl, gbuffer, gbuffer->ambient_occlusion);
}

void fly_gl_gbuffer_clear(fly_gl_gbuffer *gbuffer)
{
    glDeleteTextures(FLY_GL_GBUFFER_TEXTURES, gbuffer->buffers);
    glDeleteTextures(4,
                     (const GLuint[]){gbuffer->depth, gbuffer->raw, gbuffer->ambient_occlusion, gbuffer->visibilities});
}
