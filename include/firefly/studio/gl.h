/* The OpenGL renderer: pictures, and candidates for the solver. It needs OpenGL 3.3, shares its material model and tone
 * curves with the solver and the tracer, and but for fly_gl_set_scene depends only on the core and libepoxy.
 * Every call is for the thread on which its context is current. */
#ifndef FIREFLY_STUDIO_GL_H
#define FIREFLY_STUDIO_GL_H

#include "firefly/pictures.h"
#include "firefly/studio/platform.h"
#include "firefly/studio/render.h"

typedef struct fly_gl fly_gl;

FLY_API fly_gl *fly_gl_create(fly_error *error);
FLY_API void fly_gl_destroy(fly_gl *gl);

/* The driver's name for its device. */
FLY_API const char *fly_gl_device(const fly_gl *gl);
FLY_API bool fly_gl_is_software(const fly_gl *gl);

/* Each replaces what was drawn before. The geometry's material callback is not called, so plain geometry has its
 * meshes' constant materials. A scene that has only been posed anew keeps its textures and its unmoved meshes;
 * `is_new` says that it is a different scene. */
FLY_API fly_result fly_gl_set_geometry(fly_gl *gl, const fly_geometry *geometry, fly_error *error);
FLY_API fly_result fly_gl_set_scene(fly_gl *gl, const fly_scene *scene, bool is_new, fly_error *error);

/* For the solver's options. Say if its subject is not the geometry's own, as for a room. */
FLY_API void fly_gl_set_subject(fly_gl *gl, fly_subject subject);
FLY_API fly_batch_renderer fly_gl_candidates(fly_gl *gl);

typedef struct fly_gl_shot {
    fly_camera camera;
    fly_light_list lights;
    fly_picture_format format;
    fly_vec3 background;            /* linear; unused with alpha */
    bool is_draft;                  /* for a live view on a slow device: opaque, one sample a pixel, coarser shadows */
    float share;                    /* above 0, only this much from the left is drawn, over the last picture */
    const float *background_shares; /* optional: how much of the background is left in each pixel, row by row */
} fly_gl_shot;

/* A picture's buffers. What the camera sees, and each shadow, is kept for as long as it does not change. */
typedef struct fly_gl_canvas fly_gl_canvas;

FLY_API fly_gl_canvas *fly_gl_canvas_create(fly_gl *gl);
FLY_API void fly_gl_canvas_destroy(fly_gl_canvas *canvas);
FLY_API fly_result fly_gl_draw(fly_gl_canvas *canvas, const fly_gl_shot *shot, fly_error *error);

/* The last picture: as a texture with its top row first, or copied to `pixels` in the shot's format. */
FLY_API unsigned fly_gl_texture(const fly_gl_canvas *canvas);
FLY_API void fly_gl_read(const fly_gl_canvas *canvas, void *pixels);
FLY_API void fly_gl_read_rgba(const fly_gl_canvas *canvas, void *pixels); /* 8 bits each, whatever the format */

#endif
