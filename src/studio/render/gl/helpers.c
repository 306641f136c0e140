/* The few calls to OpenGL that every pass makes. */
#include "studio/render/gl/state.h"

#include <string.h>

const char *fly_gl_device(const fly_gl *gl)
{
    return gl->device;
}

bool fly_gl_is_software(const fly_gl *gl)
{
    return strstr(gl->device, "llvmpipe") || strstr(gl->device, "softpipe");
}

void fly_gl_use(fly_gl *gl, fly_gl_program program)
{
    glUseProgram(gl->program = gl->programs[program]);
    glUniform1i(fly_gl_uniform(gl, "has_layers"), gl->has_layers);
}

GLint fly_gl_uniform(const fly_gl *gl, const char *name)
{
    return glGetUniformLocation(gl->program, name);
}

fly_result fly_gl_check(fly_error *error)
{
    const GLenum failure = glGetError();
    return failure == GL_NO_ERROR ? FLY_OK
           : failure == GL_OUT_OF_MEMORY
               ? fly_fail(error, FLY_ERROR_MEMORY, "the graphics device is out of memory")
               : fly_fail(error, FLY_ERROR_DEVICE, "the graphics device failed (OpenGL error %#x)", failure);
}

void fly_gl_bind(int unit, GLenum target, GLuint texture)
{
    glActiveTexture(GL_TEXTURE0 + (GLenum)unit);
    glBindTexture(target, texture);
    glBindSampler((GLuint)unit, 0);
}

void fly_gl_fill_buffer_texture(GLuint texture, GLuint buffer, GLenum format, const void *bytes, size_t size)
{
    glBindBuffer(GL_TEXTURE_BUFFER, buffer);
    glBufferData(GL_TEXTURE_BUFFER, (GLsizeiptr)size, bytes, GL_STATIC_DRAW);
    fly_gl_bind(FLY_UNIT_PLACES, GL_TEXTURE_BUFFER, texture);
    glTexBuffer(GL_TEXTURE_BUFFER, format, buffer);
}

void fly_gl_allocate(GLuint *texture, GLenum format, int width, int height)
{
    glDeleteTextures(1, texture);
    glGenTextures(1, texture);
    fly_gl_bind(FLY_UNIT_LIGHT, GL_TEXTURE_2D, *texture);
    glTexImage2D(GL_TEXTURE_2D, 0, (GLint)format, width, height, 0,
                 format == GL_DEPTH_COMPONENT32F ? GL_DEPTH_COMPONENT : GL_RGBA, GL_FLOAT, NULL);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
}

void fly_gl_draw_to(const fly_gl *gl, const GLuint *colors, int count, GLuint depth, int width, int height)
{
    GLenum buffers[FLY_GL_GBUFFER_TEXTURES];
    glBindFramebuffer(GL_FRAMEBUFFER, gl->framebuffer);
    for (int i = 0; i < FLY_GL_GBUFFER_TEXTURES; i++) {
        const GLuint texture = i < count ? colors[i] : 0;
        glFramebufferTexture(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0 + (GLenum)i, texture, 0);
        buffers[i] = texture ? GL_COLOR_ATTACHMENT0 + (GLenum)i : GL_NONE;
    }
    glFramebufferTexture(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, depth, 0);
    glDrawBuffers(fly_maxi(count, 1), buffers);
    glReadBuffer(buffers[0]);
    glViewport(0, 0, width, height);
}
