/* The OpenGL renderer's speed on whatever device is at hand. It needs only the core, the renderer and EGL:
 *
 *     cmake -B build-gpu -DFIREFLY_STUDIO=OFF -DFIREFLY_RASTER=ON && cmake --build build-gpu
 *     build-gpu/bin/firefly-bench-raster [IMAGES]
 *
 * The paper scores 560 images of 1920 x 1200 an iteration. The subject is a lumpy ball of 100,000 triangles. */
#define _POSIX_C_SOURCE 200809L

#include "core/base/vec.h"
#include "firefly/studio/gl.h"

#include <epoxy/gl.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { SIDE = 225, TRIANGLES = 2 * (SIDE - 1) * (SIDE - 1), MOST_IMAGES = 560, GRID = 128, WIDTH = 1920 };

static double milliseconds(void)
{
    struct timespec now;
    glFinish();
    clock_gettime(CLOCK_MONOTONIC, &now);
    return 1e3 * (double)now.tv_sec + 1e-6 * (double)now.tv_nsec;
}

static fly_mesh make_subject(void)
{
    static fly_vec3 positions[SIDE * SIDE];
    static uint32_t indices[TRIANGLES / 2][6];
    for (uint32_t i = 0, count = 0; i < SIDE * SIDE; i++) {
        const uint32_t row = i / SIDE, column = i % SIDE,
                       corners[6] = {i, i + 1, i + SIDE, i + 1, i + SIDE + 1, i + SIDE};
        const fly_vec3 way =
            fly_direction(2.0f * FLY_PI * (float)column / (SIDE - 1), FLY_PI * ((float)row / (SIDE - 1) - 0.5f));
        positions[i] = fly_scale(way, 0.85f + 0.15f * sinf(9.0f * way.x) * cosf(7.0f * way.y + 5.0f * way.z));
        for (int k = 0; row + 1 < SIDE && column + 1 < SIDE && k < 6; k++) {
            indices[count][k] = corners[k];
            count += k == 5;
        }
    }
    return (fly_mesh){&positions[0].x, .vertex_count = FLY_COUNT(positions), .indices = indices[0],
                      .triangle_count = TRIANGLES,
                      .material = {.color = {0.8f, 0.7f, 0.6f}, .roughness = 0.5f, .specular = 1.0f}};
}

static fly_placed_light key_at(int index)
{
    return (fly_placed_light){
        FLY_LIGHT_POINT,
        true,
        fly_scale(fly_direction(sinf((float)index), 0.3f + 0.5f * cosf(1.7f * (float)index)), 4.0f),
        {12, 12, 12},
        .spread = 0.2f};
}

/* As the solver asks for them: four samples in each of 64 x 64 tiles. */
static double time_candidates(fly_gl *gl, const fly_camera *camera, int count)
{
    static float places[GRID * GRID][2];
    static fly_vec3 colors[MOST_IMAGES][GRID * GRID];
    static fly_placed_light lights[MOST_IMAGES];
    static size_t firsts[MOST_IMAGES + 1];
    for (int i = 0; i < GRID * GRID; i++) {
        const int row = i / GRID;
        places[i][0] = ((float)(i % GRID) + 0.5f) / GRID, places[i][1] = ((float)row + 0.5f) / GRID;
    }
    double start = 0;
    for (int round = 0; round < 2; round++) { /* the first warms up */
        for (int i = 0; i < count; i++) {
            lights[i] = key_at(i + round * count);
            firsts[i + 1] = (size_t)i + 1;
        }
        start = milliseconds();
        fly_gl_candidates(gl).render(gl, &(fly_batch){camera,
                                                      (size_t)count,
                                                      firsts,
                                                      lights,
                                                      FLY_COUNT(places),
                                                      (const float(*)[2])places,
                                                      colors[0],
                                                      {1.0f / GRID, 1.0f / GRID},
                                                      FLY_TONE_FIGURE});
    }
    return milliseconds() - start;
}

static double time_pictures(fly_gl_canvas *canvas, fly_camera camera, int height, int count, bool is_orbiting)
{
    double start = 0;
    for (int i = -1; i < count; i++) {
        start = i == 0 ? milliseconds() : start;
        camera.position = fly_scale(fly_direction(is_orbiting ? 0.01f * (float)i : 0.0f, 0.0f), 4.0f);
        const fly_listed_light lights[] = {
            {key_at(i), {0, 0, 0}, true, true},
            {{.casts_shadows = true,
              .position = fly_unit(camera.position),
              .power = {0.2f, 0.2f, 0.2f},
              .spread = 0.2f},
             {0, 0, 0},
             true,
             true},
            {{FLY_LIGHT_AMBIENT, .power = {0.05f, 0.05f, 0.05f}}, {0, 0, 0}, true, true}};
        fly_gl_draw(canvas,
                    &(fly_gl_shot){camera,
                                   {FLY_TONE_FIGURE, INFINITY, is_orbiting ? 3 : 1, .lights = lights},
                                   {WIDTH, height, true, false},
                                   .is_draft = !is_orbiting},
                    NULL);
    }
    return milliseconds() - start;
}

int main(int argument_count, char **arguments)
{
    const int count =
        argument_count > 1 ? fly_mini(fly_maxi((int)strtol(arguments[1], NULL, 10), 1), MOST_IMAGES) : MOST_IMAGES;
    const fly_mesh mesh = make_subject();
    const fly_camera camera = {{0, 0, 4}, {0, 0, 0}, {0, 1, 0}, 30.0f, .aspect = 1.6f};
    fly_error error = {.message = "out of memory"};
    fly_gl_context *context = fly_gl_context_create(&error);
    fly_gl *gl = context ? fly_gl_create(&error) : NULL;
    fly_gl_canvas *canvas = gl ? fly_gl_canvas_create(gl) : NULL;
    if (!canvas || fly_gl_set_geometry(gl, &(fly_geometry){&mesh, .mesh_count = 1}, &error) != FLY_OK) {
        fprintf(stderr, "%s\n", error.message);
        return EXIT_FAILURE;
    }
    printf("%s\n", fly_gl_device(gl));
    printf("%d candidates, at the solver's samples: %.1f ms\n", count, time_candidates(gl, &camera, count));
    printf("%d candidates, as whole images of 1920 x 1200: %.1f ms\n", count,
           time_pictures(canvas, camera, 1200, count, false));
    printf("An orbiting view of 1920 x 1080, at four samples a pixel: %.1f frames a second\n",
           1e3 * count / time_pictures(canvas, camera, 1080, count, true));
    fly_gl_canvas_destroy(canvas);
    fly_gl_destroy(gl);
    fly_gl_context_destroy(context);
    return EXIT_SUCCESS;
}
