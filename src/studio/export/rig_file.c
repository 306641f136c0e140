/* Rig files; docs/formats.md defines them. The core reads and writes their text. */
#include "core/rig/rig_print.h"
#include "firefly/studio/files.h"
#include "studio/io/json.h"
#include "studio/io/source.h"
#include "studio/scene/scene.h"

static void to_file(const void *scene, fly_vec3 value, bool is_direction, double xyz[3])
{
    const fly_double3 found =
        is_direction ? fly_to_double3(fly_scene_direction_to_file(scene, value)) : fly_scene_to_file(scene, value);
    xyz[0] = found.x, xyz[1] = found.y, xyz[2] = found.z;
}

/* Through Jansson, to be laid out like every other file. */
fly_result fly_rig_write(const fly_rig *rig, const fly_scene *scene, const char *path, fly_error *error)
{
    const fly_rig_file_frame frame = {to_file, scene, scene ? fly_scene_describe(scene)->unit : 1};
    const size_t size = fly_rig_print(rig, scene ? &frame : NULL, NULL, 0) + 1;
    g_autofree char *text = g_malloc(size);
    fly_rig_print(rig, scene ? &frame : NULL, text, size);
    g_autoptr(json_t) root = json_loads(text, 0, NULL);
    return root ? fly_json_write(root, path, error)
                : fly_fail(error, FLY_ERROR_ARGUMENT, "the rig has a number that is not finite");
}

fly_rig *fly_rig_read(const char *path, const fly_scene *scene, fly_error *error)
{
    g_auto(fly_source) source;
    fly_rig *rig = NULL;
    if (fly_source_read(&source, path, error) == FLY_OK && fly_source_as_text(&source, error) == FLY_OK) {
        g_autofree char *text = g_utf8_make_valid(source.bytes, -1);
        const fly_rig_converter from_file = fly_scene_converter(scene);
        rig = fly_rig_parse(text, scene ? &from_file : NULL, error);
    }
    if (!rig) {
        fly_error_prefix(error, "%s", path);
    }
    return rig;
}
