/* A rig as PyMOL's settings. The script holds numbers alone, and no name from the model. */
#include "firefly/studio/export.h"
#include "studio/io/source.h"
#include "studio/scene/model/color.h"
#include "studio/scene/scene.h"

/* One highlight is enough, since a strong light is several. PyMOL's own powers would bend the shading. */
static const char preamble[] = "# Lights by Firefly. Load the model, then run this.\n"
                               "set power, 1\nset reflect_power, 1\nset spec_count, 1\nset spec_direct, 0\n";

/* Only Python can ask whether there is a movie. hosts/python/firefly/pymol.py treats one in the same way: what an
 * earlier run added is taken out, a movie of the user's is only added to, and a new one plays the states. */
static const char movie_script[] =
    "python\n"
    "def firefly_movie(fps, lights, views):\n"
    "    import re\n"
    "    ours = r'set ambient, \\S+ set direct, \\S+ set reflect, \\S+ set light_count, \\d+(; set light\\d?, "
    "\\[.*?\\])*'\n"
    "    commands, keys = (x or [] for x in cmd.get_session('none')['movie'][5:7])\n"
    "    is_ours = all(re.fullmatch(ours + r'(; set_view \\(.*?\\))?', x) for x in commands)\n"
    "    if commands and is_ours and not any(key[0] for key in keys):\n"
    "        cmd.mset('')\n"
    "    for frame, text in enumerate(commands[:cmd.get_movie_length()], 1):\n"
    "        if re.search(ours, text):\n"
    "            cmd.mdo(frame, re.sub(';?' + ours, '', text))\n"
    "    is_new, states = not cmd.get_movie_length(), cmd.count_states()\n"
    "    if is_new:\n"
    "        cmd.set('movie_fps', fps)\n"
    "        cmd.mset(('1 -%d ' % states) * max(round(len(lights) / states), 1) if states > 1 else '1 x%d' % "
    "len(lights))\n"
    "    count = cmd.get_movie_length()\n"
    "    for frame in range(count):\n"
    "        at = frame * len(lights) * max(round(count / len(lights)), 1) // count % len(lights)\n"
    "        if is_new:\n"
    "            cmd.mdo(frame + 1, '; '.join([lights[at], *views[at:at + 1]]))\n"
    "        else:\n"
    "            cmd.mappend(frame + 1, lights[at])\n"
    "\n";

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

static void add_movie(GString *text, const fly_scene *scene, const fly_export_frame *frames, int count,
                      double frame_rate)
{
    bool camera_moves = false;
    for (int frame = 1; frame < count; frame++) {
        camera_moves |= fly_distance(frames->camera.position, frames[frame].camera.position) > 0.0f;
    }
    g_string_append_printf(text, "%sfirefly_movie(%g, [\n", movie_script, frame_rate);
    for (int frame = 0; frame < count; frame++) {
        add_lights(g_string_append_c(text, '\''), &frames[frame], "; ");
        g_string_append(text, "',\n");
    }
    g_string_append(text, "], [\n");
    for (int frame = 0; camera_moves && frame < count; frame++) {
        add_view(g_string_append_c(text, '\''), scene, &frames[frame]);
        g_string_append(text, "',\n");
    }
    g_string_append(text, "])\npython end\n");
}

fly_result fly_pymol_write(const fly_scene *scene, const fly_export_frame *frames, int count, double frame_rate,
                           const fly_vec3 *background, const char *path, fly_error *error)
{
    g_autoptr(GString) text = g_string_new(preamble);
    if (background) {
        const fly_vec3 shown = fly_scale(fly_displayed_color(*background), 255.0f);
        g_string_append_printf(text, "bg_color 0x%02lx%02lx%02lx\n", lrintf(shown.x), lrintf(shown.y), lrintf(shown.z));
    }
    if (count > 1) {
        add_movie(text, scene, frames, count, frame_rate);
    }
    add_view(text, scene, frames);
    add_lights(g_string_append_c(text, '\n'), frames, "\n");
    g_string_append_c(text, '\n');
    return fly_write_file(path, text->str, text->len, error);
}
