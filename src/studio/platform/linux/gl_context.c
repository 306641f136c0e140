#include "core/base/error.h"
#include "firefly/studio/platform.h"

#include <epoxy/egl.h>
#include <stdlib.h>

enum { MOST_DEVICES = 16 };

struct fly_gl_context {
    EGLDisplay display;
    EGLContext context;
};

static bool open_on(EGLDisplay display, fly_gl_context *created)
{
    static const EGLint attributes[] = {
        EGL_CONTEXT_MAJOR_VERSION,           3,       EGL_CONTEXT_MINOR_VERSION, 3, EGL_CONTEXT_OPENGL_PROFILE_MASK,
        EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT, EGL_NONE};
    if (display == EGL_NO_DISPLAY || !eglInitialize(display, NULL, NULL) || !eglBindAPI(EGL_OPENGL_API)) {
        return false;
    }
    *created = (fly_gl_context){display, eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, attributes)};
    return created->context != EGL_NO_CONTEXT &&
           eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, created->context);
}

/* Devices are listed with the software one last. */
fly_gl_context *fly_gl_context_create(fly_error *error)
{
    fly_gl_context *created = malloc(sizeof *created);
    EGLDeviceEXT devices[MOST_DEVICES];
    EGLint count = 0;
    if (created && epoxy_has_egl() && epoxy_has_egl_extension(EGL_NO_DISPLAY, "EGL_EXT_platform_device")) {
        eglQueryDevicesEXT(MOST_DEVICES, devices, &count);
    }
    for (int i = 0; i < count; i++) {
        if (open_on(eglGetPlatformDisplayEXT(EGL_PLATFORM_DEVICE_EXT, devices[i], NULL), created)) {
            return created;
        }
    }
    free(created);
    fly_error_set(
        error, FLY_ERROR_DEVICE,
        "no OpenGL 3.3 context can be had through EGL: install a GPU's driver, or Mesa's libegl1 and libgl1-mesa-dri");
    return NULL;
}

/* The display is the whole process's, so it is left open. */
void fly_gl_context_destroy(fly_gl_context *context)
{
    if (context) {
        eglMakeCurrent(context->display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
        eglDestroyContext(context->display, context->context);
        free(context);
    }
}
