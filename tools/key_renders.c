/* For key_pictures.py: draws a model from several sides, under one light at a time. */
#include "firefly/studio/render.h"
#include "firefly/vec.h"

#include <string.h>

enum { SIDE = 96, PIXELS = SIDE * SIDE };

static bool draw(fly_tracer *tracer, const fly_camera *camera, const fly_space *space, const float *given,
                 uint16_t *pixels)
{
    const fly_vec3 to_light = {given[0], given[1], given[2]};
    const bool is_ambient = fly_length(to_light) == 0.0f;
    fly_light light = {.role = is_ambient ? FLY_AMBIENT : FLY_KEY,
                       .type = is_ambient ? FLY_LIGHT_AMBIENT : FLY_LIGHT_DIRECTIONAL,
                       .position = to_light,
                       .color = {1.0f, 1.0f, 1.0f},
                       .intensity = 0.25f,
                       .size_degrees = given[3],
                       .casts_shadows = !is_ambient};
    const fly_rig rig = {.tone = FLY_TONE_DISPLAY, .duration = 1.0f, .light_count = 1, .lights = &light};
    const fly_render_options options = {.format = {SIDE, SIDE, true, true}, .frame_count = 1};
    fly_renderer *renderer = fly_renderer_create(tracer, camera, space, &rig, &options, NULL);
    const fly_picture *picture = renderer ? fly_renderer_draw(renderer, 0.0f) : NULL;
    if (picture) {
        memcpy(pixels, picture->pixels, fly_picture_size(picture->format));
    }
    fly_renderer_destroy(renderer);
    return picture;
}

typedef struct view {
    fly_vec3 to_camera, up, target;
    float distance;    /* in radii from the model's centre; or 0, for a parallel view of the target */
    float half_height; /* of that */
} view;

/* Each of a view's lights is a direction, or zero for ambient light, and a size. The pictures are linear RGBA. */
bool draw_model(const char *path, int view_count, const view *views, int light_count, const float *lights,
                uint16_t *pixels)
{
    static const char *const spheres[] = {"spheres", NULL};
    const fly_scene_options options = {.up = {0, 1, 0}, .representations = strstr(path, ".xyz") ? spheres : NULL};
    fly_scene *scene = fly_scene_load(path, &options, &(fly_error){0});
    fly_tracer *tracer = scene ? fly_tracer_create(scene, 1, NULL) : NULL;
    bool is_drawn = tracer;
    for (const view *at = views; is_drawn && at < views + view_count; at++) {
        fly_camera camera = {.position = at->to_camera,
                             .up = at->up,
                             .fov_y_degrees = 20.0f,
                             .aspect = 1.0f,
                             .orthographic = at->distance == 0.0f};
        fly_space space = {0};
        is_drawn = fly_space_create(fly_scene_geometry(scene), &camera, (fly_workers){0}, &space, NULL) == FLY_OK;
        const fly_double3 target = {at->target.x, at->target.y, at->target.z};
        const float half_height = at->half_height / (float)fly_scene_describe(scene)->unit;
        camera.target = camera.orthographic ? fly_scene_from_file(scene, target) : space.center;
        camera.position =
            fly_along(camera.target, space.back,
                      camera.orthographic ? half_height / tanf(fly_radians(10.0f)) : at->distance * space.radius);
        for (int light = 0; is_drawn && light < light_count; light++, lights += 4, pixels += (size_t)4 * PIXELS) {
            is_drawn = draw(tracer, &camera, &space, lights, pixels);
        }
    }
    fly_tracer_destroy(tracer);
    fly_scene_destroy(scene);
    return is_drawn;
}
