#include "studio/export/gltf/lights.h"

#include "core/rig/host.h"
#include "core/surface/space.h"

fly_double3 gltf_origin_of(const fly_scene *scene, bool is_in_file_axes)
{
    const fly_double3 shift = fly_affine_apply(&scene->to_world, (fly_double3){0});
    const double unit = scene->facts.unit;
    return is_in_file_axes ? fly_scene_to_file(scene, fly_splat(0.0f))
                           : (fly_double3){-shift.x * unit, -shift.y * unit, -shift.z * unit};
}

void gltf_lighting_init(gltf_lighting *lighting, gltf_writer *out, const fly_scene *scene, const fly_host *host,
                        bool is_in_file_axes)
{
    out->is_marking = true;
    *lighting =
        (gltf_lighting){out, scene, host, is_in_file_axes, .lamps = g_array_new(FALSE, FALSE, sizeof(gltf_light_node))};
    lighting->node = gltf_add_node(out, FLY_NONE,
                                   json_pack("{ss so}", "name", "Firefly", "translation",
                                             fly_json_double3(gltf_origin_of(scene, is_in_file_axes))));
}

static fly_vec3 turn(const gltf_lighting *lighting, fly_vec3 direction)
{
    return lighting->is_in_file_axes ? fly_scene_direction_to_file(lighting->scene, direction) : fly_unit(direction);
}

static void add_pose(const gltf_lighting *lighting, gltf_pose pose, fly_vec3 position, fly_vec3 back, fly_vec3 up)
{
    gltf_pose_add(pose, fly_scale(turn(lighting, position), fly_length(position) * (float)lighting->scene->facts.unit),
                  turn(lighting, back), turn(lighting, up));
}

/* The scene lies within 1 of its world's origin. */
static void add_camera(gltf_lighting *lighting, const fly_camera *camera)
{
    const double unit = lighting->scene->facts.unit, distance = fly_distance(camera->position, camera->target);
    const double half = fly_camera_half_height(camera) * unit;
    json_t *lens = camera->orthographic ? json_pack("{sf sf}", "xmag", half * camera->aspect, "ymag", half)
                                        : json_pack("{so}", "aspectRatio", fly_json_float(camera->aspect));
    json_object_update_new(lens, json_pack("{sf sf}", "znear", 0.01 * MIN(distance, 1) * unit, "zfar",
                                           4 * (fly_length(camera->position) + 1) * unit));
    const char *type = camera->orthographic ? "orthographic" : "perspective";
    const int index =
        gltf_add(lighting->out, "cameras", json_pack("{ss ss so}", "name", "Firefly camera", "type", type, type, lens));
    g_autofree char *pointer = g_strdup_printf("/cameras/%d/perspective/yfov", index);
    lighting->view_angle = camera->orthographic ? NULL : gltf_pointer_track(lighting->out, lens, pointer, 1);
    lighting->camera =
        gltf_pose_of(lighting->out, gltf_add_node(lighting->out, lighting->node,
                                                  json_pack("{ss si}", "name", "Firefly camera", "camera", index)));
}

void gltf_lighting_add_frame(gltf_lighting *lighting, double seconds, const fly_camera *camera)
{
    if (lighting->out->times->len == 0) {
        add_camera(lighting, camera);
    }
    g_array_append_vals(lighting->out->times, &(float){(float)seconds}, 1);
    add_pose(lighting, lighting->camera, camera->position, fly_sub(camera->position, camera->target), camera->up);
    if (lighting->view_angle) {
        gltf_track_add(lighting->view_angle, &(float){fly_radians(camera->fov_y_degrees)});
    }
}

static gltf_track *track_of(gltf_writer *out, json_t *owner, int light, const char *property, int width)
{
    g_autofree char *pointer = g_strdup_printf("/extensions/" GLTF_LIGHTS "/lights/%d/%s", light, property);
    return gltf_pointer_track(out, owner, pointer, width);
}

/* Blender animates only one of the nodes that share a name. */
static char *name_lamp(const gltf_lighting *lighting, const char *role)
{
    int number = 1;
    for (guint i = 0; i < lighting->lamps->len; i++) {
        number += strcmp(FLY_AT(lighting->lamps, gltf_light_node, i)->role, role) == 0;
    }
    return number > 1 ? g_strdup_printf("Firefly %s %d", role, number) : g_strconcat("Firefly ", role, NULL);
}

/* Every near light gets a range, since some tools make up a huge one. */
static gltf_light_node add_lamp(gltf_lighting *lighting, const char *role, const fly_live_light *light)
{
    gltf_writer *out = lighting->out;
    g_autofree char *name = name_lamp(lighting, role);
    const bool is_near = light->type != FLY_LIGHT_DIRECTIONAL;
    gltf_light_node lamp = {
        .role = role,
        .light = json_pack("{ss ss so*}", "name", name, "type", fly_light_type_names[light->type], "range",
                           is_near ? json_real(fly_host_range(light) * lighting->scene->facts.unit) : NULL)};
    const int index = gltf_add(out, "lights", lamp.light);
    if (!is_near && light->size_degrees > 0.0f) { /* for the Blender add-on */
        json_object_set_new(gltf_object(lamp.light, "extras"), "size_degrees", fly_json_float(light->size_degrees));
    }
    lamp.pose = gltf_pose_of(
        out, gltf_add_node(out, lighting->node,
                           json_pack("{ss s{s{si}}}", "name", name, "extensions", GLTF_LIGHTS, "light", index)));
    lamp.intensity = track_of(out, lamp.light, index, "intensity", 1);
    lamp.color = track_of(out, lamp.light, index, "color", 3);
    for (int i = 0; light->type == FLY_LIGHT_SPOT && i < 2; i++) {
        lamp.cone[i] =
            track_of(out, gltf_object(lamp.light, "spot"), index, i ? "spot/outerConeAngle" : "spot/innerConeAngle", 1);
    }
    return lamp;
}

void gltf_lighting_add_light(gltf_lighting *lighting, guint slot, const char *name, const fly_live_light *light)
{
    if (slot == lighting->lamps->len) {
        const gltf_light_node lamp = add_lamp(lighting, name, light);
        g_array_append_val(lighting->lamps, lamp);
    }
    const gltf_light_node *lamp = FLY_AT(lighting->lamps, gltf_light_node, slot);
    const float intensity = fly_host_intensity(lighting->host, light->type, light->intensity_at_subject,
                                               light->distance * (float)lighting->scene->facts.unit,
                                               (float)gltf_number(lamp->light, "range", 1));
    const float outer = fly_radians(fly_clampf(light->outer_degrees, 1.0f, 89.9f));
    const fly_vec3 color = fly_min3(light->color, fly_splat(1.0f));
    add_pose(lighting, lamp->pose, light->position, fly_scale(light->direction, -1.0f), fly_v3(0.0f, 1.0f, 0.0f));
    gltf_track_add(lamp->intensity, &intensity);
    gltf_track_add(lamp->color, &color.x);
    for (int i = 0; i < 2 && lamp->cone[i]; i++) {
        gltf_track_add(lamp->cone[i], &(float){i ? outer : fly_minf(fly_radians(light->inner_degrees), 0.99f * outer)});
    }
}
