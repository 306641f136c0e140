/* A rig as PyMOL's settings. The script holds numbers alone, and no name from the model. */
#include "firefly/studio/export.h"
#include "studio/io/source.h"
#include "studio/scene/scene.h"

/* One highlight is enough, since a strong light is several. Fog and its own powers would bend the shading. */
static const char preamble[] = "# Lights by Firefly. Load the model, then run this.\n"
                               "set depth_cue, 0\nset ray_trace_fog, 0\nset power, 1\nset reflect_power, 1\n"
                               "set spec_count, 1\nset spec_direct, 0\n";

static void add_view(GString *text, const fly_scene *scene, const fly_export_frame *frame)
{
    const fly_camera *camera = &frame->camera;
    const fly_vec3 x = fly_scene_direction_to_file(scene, frame->space.right),
                   y = fly_scene_direction_to_file(scene, frame->space.up),
                   z = fly_scene_direction_to_file(scene, frame->space.back);
    const fly_double3 target = fly_scene_to_file(scene, camera->target);
    const double unit = scene->facts.unit, distance = fly_distance(camera->position, camera->target) * unit,
                 middle = fly_dot(camera->position, frame->space.back) * unit;
    const double numbers[] = {x.x,
                              y.x,
                              z.x,
                              x.y,
                              y.y,
                              z.y,
                              x.z,
                              y.z,
                              z.z,
                              0,
                              0,
                              -distance,
                              target.x,
                              target.y,
                              target.z,
                              MAX(middle - 1.1 * unit, 0.05 * distance),
                              MAX(middle, distance) + 1.1 * unit,
                              camera->orthographic ? camera->fov_y_degrees : -camera->fov_y_degrees};
    for (size_t i = 0; i < FLY_COUNT(numbers); i++) {
        g_string_append_printf(text, "%s%.7g", i ? ", " : "set_view (", numbers[i]);
    }
    g_string_append(text, ")");
}

static void add_lights(GString *text, const fly_export_frame *frame, const char *gap)
{
    const fly_pymol_settings lights = fly_rig_pymol_settings(frame->rig, &frame->space, frame->phase);
    g_string_append_printf(text, "set ambient, %.4f%sset direct, %.4f%sset reflect, %.4f%sset light_count, %d",
                           lights.ambient, gap, lights.headlight, gap, lights.reflect, gap, lights.count + 1);
    for (int i = 0; i < lights.count; i++) {
        const fly_vec3 way = lights.directions[i];
        g_string_append_printf(text, "%sset light%.0d, [%.4f, %.4f, %.4f]", gap, i > 0 ? i + 1 : 0, way.x, way.y,
                               way.z);
    }
}

fly_result fly_pymol_write(const fly_scene *scene, const fly_export_frame *frames, int count, double frame_rate,
                           const char *path, fly_error *error)
{
    g_autoptr(GString) text = g_string_new(preamble);
    add_view(text, scene, frames);
    add_lights(g_string_append_c(text, '\n'), frames, "\n");
    g_string_append_printf(text, count > 1 ? "\nset movie_fps, %g\nmset 1 x%d\n" : "\n", frame_rate, count);
    bool camera_moves = false;
    for (int frame = 1; frame < count; frame++) {
        camera_moves |= fly_distance(frames->camera.position, frames[frame].camera.position) > 0.0f;
    }
    for (int frame = 0; count > 1 && frame < count; frame++) {
        g_string_append_printf(text, "mdo %d: ", frame + 1);
        add_lights(text, &frames[frame], "; ");
        if (camera_moves) {
            add_view(g_string_append(text, "; "), scene, &frames[frame]);
        }
        g_string_append_c(text, '\n');
    }
    return fly_write_file(path, text->str, text->len, error);
}
