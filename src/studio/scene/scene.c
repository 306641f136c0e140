/* Queries on a loaded scene, and conversions between its world and the file's coordinates. */
#include "studio/scene/scene.h"

#include "core/surface/mesh.h"
#include "studio/scene/molecule/molecule.h"

#include <string.h>

fly_result fly_scene_find_clip(const fly_scene *scene, const char *wanted, int *clip, fly_error *error)
{
    const GArray *clips = scene->model.clips;
    if (clips->len == 0) {
        return fly_fail(error, FLY_ERROR_ARGUMENT, "there is no animation in this file");
    }
    g_autofree const char **names = g_new0(const char *, clips->len + 1);
    for (guint i = 0; i < clips->len; i++) {
        names[i] = FLY_AT(clips, fly_clip_facts, i)->name;
    }
    guint64 number;
    bool is_number =
        !g_strv_contains(names, wanted) && g_ascii_string_to_unsigned(wanted, 10, 0, clips->len - 1, &number, NULL);
    *clip = is_number ? (int)number : fly_find_name(names, wanted, "animation", error);
    return *clip < 0 ? FLY_ERROR_ARGUMENT : FLY_OK;
}

char *fly_scene_name_at(const fly_scene *scene, const fly_hit *hit)
{
    if (scene->model.molecule) {
        return fly_molecule_name_near(scene->model.molecule, fly_scene_to_file(scene, hit->position));
    }
    return hit->mesh == FLY_SPHERES
               ? NULL
               : g_strdup(fly_node_name(&scene->model, FLY_AT(scene->parts, fly_part, hit->mesh)->node));
}

const fly_geometry *fly_scene_geometry(const fly_scene *scene)
{
    return &scene->geometry;
}

const fly_scene_facts *fly_scene_describe(const fly_scene *scene)
{
    return &scene->facts;
}

fly_double3 fly_scene_to_file(const fly_scene *scene, fly_vec3 position)
{
    return fly_affine_apply(&scene->to_file, fly_to_double3(position));
}

fly_vec3 fly_scene_from_file(const fly_scene *scene, fly_double3 position)
{
    return fly_to_vec3(fly_affine_apply(&scene->to_world, position));
}

static fly_vec3 turn(const fly_affine *by, fly_vec3 direction)
{
    float rows[12];
    fly_affine_for_normals(by, rows);
    return fly_unit_or(fly_transform_point(rows, direction), fly_splat(0.0f));
}

fly_vec3 fly_scene_direction_to_file(const fly_scene *scene, fly_vec3 direction)
{
    return turn(&scene->to_file, direction);
}

fly_vec3 fly_scene_direction_from_file(const fly_scene *scene, fly_vec3 direction)
{
    return turn(&scene->to_world, direction);
}

static fly_vec3 to_world(const void *scene, const double xyz[3], bool is_direction)
{
    const fly_double3 given = {xyz[0], xyz[1], xyz[2]};
    return is_direction ? fly_scene_direction_from_file(scene, fly_to_vec3(given)) : fly_scene_from_file(scene, given);
}

fly_rig_converter fly_scene_converter(const fly_scene *scene)
{
    return (fly_rig_converter){to_world, scene};
}
