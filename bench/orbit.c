/* What the viewer does in a frame, without a window: firefly-bench-orbit MODEL prints, as JSON, milliseconds a frame
 * while orbiting and while still, and the share of a still frame that the converged director takes. */
#include "firefly/director.h"
#include "firefly/studio/camera.h"
#include "firefly/studio/gl.h"

#include <glib.h>
#include <stdio.h>
#include <stdlib.h>

enum { WIDTH = 960, HEIGHT = 720, FRAMES = 40 };

typedef struct view {
    fly_director *director;
    fly_gl_canvas *canvas;
    fly_moment now;
    gint64 in_director;
} view;

static double time_frames(view *own, float degrees)
{
    static uint8_t pixels[4 * WIDTH * HEIGHT];
    const gint64 start = g_get_monotonic_time();
    own->in_director = 0;
    for (int frame = 0; frame < FRAMES; frame++) {
        own->now.seconds += 0.04;
        own->now.camera = degrees > 0.0f ? fly_camera_orbit(&own->now.camera, degrees) : own->now.camera;
        own->in_director -= g_get_monotonic_time();
        const fly_lighting *lighting = fly_director_update(own->director, &own->now, NULL);
        own->in_director += g_get_monotonic_time();
        fly_listed_light lights[FLY_DIRECTOR_LIGHTS];
        for (size_t i = 0; i < lighting->light_count; i++) {
            lights[i] =
                (fly_listed_light){fly_live_light_place(&lighting->lights[i]), lighting->space.center, true, true};
        }
        fly_gl_draw(own->canvas,
                    &(fly_gl_shot){own->now.camera,
                                   {FLY_TONE_FIGURE, G_MAXFLOAT, lighting->light_count, .lights = lights},
                                   {WIDTH, HEIGHT, true, false},
                                   {0.014f, 0.015f, 0.02f},
                                   .is_draft = true},
                    NULL);
        fly_gl_read(own->canvas, pixels);
    }
    return (double)(g_get_monotonic_time() - start) / 1e3 / FRAMES;
}

int main(int argument_count, char **arguments)
{
    fly_error error = {.message = "usage: firefly-bench-orbit MODEL"};
    fly_scene *scene =
        argument_count == 2 ? fly_scene_load(arguments[1], &(fly_scene_options){.clay = true}, &error) : NULL;
    fly_tracer *tracer = scene ? fly_tracer_create(scene, 2, &error) : NULL;
    fly_gl_context *context = tracer ? fly_gl_context_create(&error) : NULL;
    fly_gl *gl = context ? fly_gl_create(&error) : NULL;
    fly_view chosen;
    if (!gl || fly_gl_set_scene(gl, scene, true, &error) ||
        fly_view_choose(tracer, &(fly_view_options){1.0f, .camera_index = FLY_CAMERA_FILE_OR_AUTOMATIC}, &chosen,
                        &error)) {
        fprintf(stderr, "%s\n", error.message);
        return EXIT_FAILURE;
    }
    chosen.camera.aspect = (float)WIDTH / HEIGHT;
    view own = {fly_director_create(NULL, NULL), fly_gl_canvas_create(gl), {.camera = chosen.camera}, 0};
    fly_director_set_geometry(own.director, &chosen.geometry, NULL);
    time_frames(&own, 2.0f);
    const double orbiting = time_frames(&own, 2.0f);
    while (own.now.seconds += 0.2, !fly_director_update(own.director, &own.now, NULL)->is_settled) {
        g_usleep(5000);
    }
    const double still = time_frames(&own, 0.0f);
    printf("[%.2f, %.2f, %.5f]\n", orbiting, still, (double)own.in_director / 1e3 / FRAMES / still);
    fly_director_destroy(own.director);
    return EXIT_SUCCESS;
}
