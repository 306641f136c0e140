/* CGL's core profile is the newest that the system has, and so at least 3.3. */
#define GL_SILENCE_DEPRECATION

#include "core/base/error.h"
#include "firefly/studio/platform.h"

#include <OpenGL/OpenGL.h>

fly_gl_context *fly_gl_context_create(fly_error *error)
{
    const CGLPixelFormatAttribute attributes[] = {kCGLPFAOpenGLProfile,
                                                  (CGLPixelFormatAttribute)kCGLOGLPVersion_GL3_Core, 0};
    CGLPixelFormatObj format = NULL;
    CGLContextObj context = NULL;
    GLint screen_count;
    CGLError result = CGLChoosePixelFormat(attributes, &format, &screen_count);
    if (result == kCGLNoError) {
        result = CGLCreateContext(format, NULL, &context);
        CGLReleasePixelFormat(format);
    }
    if (result != kCGLNoError) {
        fly_error_set(error, FLY_ERROR_DEVICE, "no OpenGL 3.3 context can be had: %s", CGLErrorString(result));
        return NULL;
    }
    CGLSetCurrentContext(context);
    return (fly_gl_context *)context;
}

void fly_gl_context_destroy(fly_gl_context *context)
{
    if (context) {
        CGLSetCurrentContext(NULL);
        CGLReleaseContext((CGLContextObj)context);
    }
}
