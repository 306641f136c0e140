/* Rig files; docs/formats.md defines them. The core parses their text, so that hosts without the studio can too. */
#include "core/rig/emitters.h"
#include "firefly/studio/files.h"
#include "studio/export/local_lights_json.h"
#include "studio/io/source.h"
#include "studio/scene/scene.h"

/* What a triple of numbers is, which decides how it passes between the scene's world and the model file's. */
typedef enum triple_kind { AS_IS, PLACE, DIRECTION } triple_kind;

typedef struct converter {
    const fly_scene *scene;
    triple_kind kind;
} converter;

static const converter unconverted = {NULL, AS_IS};

static converter converter_for(const fly_light *light, const fly_scene *scene)
{
    bool converts = scene && light->frame == FLY_FRAME_WORLD;
    bool is_direction = light->type == FLY_LIGHT_DIRECTIONAL || light->type == FLY_LIGHT_AMBIENT;
    return (converter){scene, !converts ? AS_IS : is_direction ? DIRECTION : PLACE};
}

static json_t *write_triple(fly_vec3 value, converter how)
{
    return how.kind == PLACE
               ? fly_json_double3(fly_scene_to_file(how.scene, value))
               : fly_json_vec3(how.kind == DIRECTION ? fly_scene_direction_to_file(how.scene, value) : value);
}

static json_t *write_track(const fly_track *track, converter how)
{
    if (track->count == 0) {
        return NULL;
    }
    json_t *values = json_array(), *times = track->timed ? json_array() : NULL;
    for (int i = 0; i < track->count; i++) {
        json_array_append_new(values, write_triple(track->values[i], how));
        json_array_append_new(times, fly_json_float(track->times[i]));
    }
    return json_pack("{so so*}", "values", values, "times", times);
}

static json_t *unless_zero(float value)
{
    return value != 0.0f ? fly_json_float(value) : NULL;
}

/* Its pixels, rather than its file's name: the rig then opens anywhere, and says nothing of this machine. */
static json_t *write_panorama(const fly_panorama *panorama)
{
    int width;
    const uint8_t *pixels = fly_panorama_pixels(panorama, &width);
    g_autofree char *text = g_base64_encode(pixels, 2 * (size_t)width * (size_t)width);
    return json_pack("{si ss}", "width", width, "rgbe", text);
}

/* The members that version 4 adds. */
static json_t *write_studio_members(const fly_light *light, converter how)
{
    json_t *object = json_object();
    if (light->panorama || fly_is_graded_sky(light)) {
        json_object_update_new(object,
                               json_pack("{ss so* so*}", "frame", fly_frame_names[light->frame], "position",
                                         fly_length(light->position) > 0.0f ? write_triple(light->position, how) : NULL,
                                         "roll_degrees", unless_zero(light->roll_degrees)));
    }
    if (light->metre > 0.0f) {
        const double unit = how.scene ? fly_scene_describe(how.scene)->unit : 1;
        json_object_update_new(object, json_pack("{so so}", "candela", fly_json_float(light->candela), "metre",
                                                 fly_json_float((float)(light->metre * unit))));
    }
    json_object_update_new(object, json_pack("{so* so* so* so* so* so* so*}", "aspect", unless_zero(light->aspect),
                                             "feather", unless_zero(light->feather), "grade", unless_zero(light->grade),
                                             "opacity", fly_is_card(light) ? fly_json_float(light->opacity) : NULL,
                                             "above", unless_zero(light->above), "below", unless_zero(light->below),
                                             "panorama", light->panorama ? write_panorama(light->panorama) : NULL));
    return object;
}

static json_t *write_light(const fly_light *light, const fly_scene *scene)
{
    converter how = converter_for(light, scene);
    json_t *object =
        json_pack("{ss ss so so}", "role", fly_role_names[light->role], "type", fly_light_type_names[light->type],
                  "color", fly_json_vec3(light->color), "intensity", fly_json_float(light->intensity));
    if (light->type != FLY_LIGHT_AMBIENT) {
        json_object_update_new(object,
                               json_pack("{ss so sb so* so*}", "frame", fly_frame_names[light->frame], "size_degrees",
                                         fly_json_float(light->size_degrees), "shadows", light->casts_shadows,
                                         "position", light->path.count ? NULL : write_triple(light->position, how),
                                         "path", write_track(&light->path, how)));
    }
    if (light->type == FLY_LIGHT_SPOT) {
        json_object_update_new(object, json_pack("{so so so}", "target", write_triple(light->target, how),
                                                 "inner_degrees", fly_json_float(light->inner_degrees), "outer_degrees",
                                                 fly_json_float(light->outer_degrees)));
    }
    if (light->type == FLY_LIGHT_AREA) {
        json_object_update_new(object, json_pack("{ss so}", "shape", fly_area_names[light->area], "roll_degrees",
                                                 fly_json_float(light->roll_degrees)));
    }
    json_object_update_new(object, json_pack("{so* so* so*}", "bounces", light->bounces ? json_true() : NULL, "reach",
                                             light->reach > 0.0f ? fly_json_float(light->reach) : NULL, "colors",
                                             write_track(&light->colors, unconverted)));
    return object;
}

fly_result fly_rig_write(const fly_rig *rig, const fly_scene *scene, const char *path, fly_error *error)
{
    json_t *lights = json_array();
    int version = rig->tone > FLY_TONE_FAITHFUL  ? 4
                  : rig->tone > FLY_TONE_DISPLAY ? 3
                  : rig->tone > FLY_TONE_SRGB    ? 2
                                                 : 1; /* the least that holds the rig */
    for (size_t i = 0; i < rig->light_count; i++) {
        json_t *light = write_light(&rig->lights[i], scene),
               *added = write_studio_members(&rig->lights[i], converter_for(&rig->lights[i], scene));
        version = json_object_size(added) > 0 ? 4 : version;
        json_object_update_new(light, added);
        json_array_append_new(lights, light);
        version = rig->lights[i].type == FLY_LIGHT_AREA || rig->lights[i].bounces ? MAX(version, 2) : version;
    }
    g_autoptr(json_t) root =
        json_pack("{ss si ss so so so*}", "format", FLY_RIG_FILE_FORMAT, "version", rig->local ? 4 : version, "tone",
                  fly_tone_names[rig->tone], "duration", fly_json_float(rig->duration), "lights", lights, "local",
                  fly_local_lights_json(rig->local));
    return fly_json_write(root, path, error);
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
