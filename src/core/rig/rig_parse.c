/* The text of a rig file, as docs/formats.md defines it. It is read here so that every host reads it alike. */
#include "core/base/error.h"
#include "core/base/json_view.h"
#include "core/rig/emitters.h"
#include "core/rig/local_lights.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_LIGHTS = 2048, NAME_SIZE = 64 };

/* One JSON object. The first mistake sets `failed` and the error, and later reads do nothing. A member that is missing
 * leaves its default. */
typedef struct reader {
    const char *object;
    fly_error *error;
    bool failed;
    const fly_rig_converter *converter; /* of its positions, or NULL */
    bool has_directions;
} reader;

static reader open_object(const char *object, const char *const *keys, fly_error *error)
{
    return (reader){.object = object, .error = error, .failed = !fly_json_view_check_keys(object, keys, error)};
}

static const char *member(const reader *in, const char *key)
{
    return in->failed ? NULL : fly_json_view_member(in->object, key);
}

static void refuse(reader *in, const char *key, const char *expected)
{
    fly_error_set(in->error, FLY_ERROR_FILE, "\"%s\" must be %s", key, expected);
    in->failed = true;
}

static float read_number(reader *in, const char *key, float fallback)
{
    const char *value = member(in, key);
    double number = fallback;
    if (value && !fly_json_view_number(value, &number)) {
        refuse(in, key, "a number");
    }
    return (float)number;
}

static bool read_flag(reader *in, const char *key, bool fallback)
{
    const char *value = member(in, key);
    if (value && *value != 't' && *value != 'f') {
        refuse(in, key, "true or false");
    }
    return value ? *value == 't' : fallback;
}

static int read_name(reader *in, const char *key, const char *const *names, int fallback)
{
    const char *value = member(in, key);
    char name[NAME_SIZE];
    if (!fly_json_view_string(value, name, sizeof name)) {
        if (value) {
            refuse(in, key, "a name in quotes");
        }
        return fallback;
    }
    const int index = fly_find_name(names, name, key, in->error);
    in->failed = index < 0;
    return in->failed ? fallback : index;
}

static bool parse_triple(const reader *in, const char *array, fly_vec3 *triple)
{
    double xyz[3];
    if (!fly_json_view_numbers(array, xyz, 3)) {
        return false;
    }
    *triple = in->converter ? in->converter->to_world(in->converter->user, xyz, in->has_directions)
                            : fly_v3((float)xyz[0], (float)xyz[1], (float)xyz[2]);
    return true;
}

/* Measured over a long line, since the file's origin may lie far outside the world. */
static float world_length(const fly_rig_converter *converter, float length)
{
    const double times = 0x1p40, origin[3] = {0}, end[3] = {times * length, 0, 0};
    if (!converter || !(length > 0.0f)) {
        return length;
    }
    const fly_vec3 line =
        fly_sub(converter->to_world(converter->user, end, false), converter->to_world(converter->user, origin, false));
    return fly_length(fly_scale(line, (float)(1 / times)));
}

static void read_triple(reader *in, const char *key, fly_vec3 *triple)
{
    const char *value = member(in, key);
    if (value && !parse_triple(in, value, triple)) {
        refuse(in, key, "three numbers in brackets");
    }
}

static void read_track(reader *in, const char *key, fly_track *track)
{
    static const char *const keys[] = {"values", "times", NULL};
    const char *object = member(in, key);
    if (!object) {
        return;
    }
    const char *value = fly_json_view_first(fly_json_view_member(object, "values"), '['),
               *given_times = fly_json_view_member(object, "times");
    while (track->count < FLY_MAX_KEYS && parse_triple(in, value, &track->values[track->count])) {
        value = fly_json_view_next(value);
        track->count++;
    }
    double times[FLY_MAX_KEYS] = {0};
    if (value || track->count == 0 || (given_times && !fly_json_view_numbers(given_times, times, track->count))) {
        refuse(in, key, "an object with up to 32 \"values\" of three numbers each, and perhaps as many \"times\"");
        return;
    }
    track->timed = given_times != NULL;
    for (int i = 0; i < track->count; i++) {
        track->times[i] = (float)times[i];
    }
    in->failed = open_object(object, keys, in->error).failed;
}

/* Decodes the base64 of a JSON string. Returns whether it holds exactly this many bytes. */
static bool parse_base64(const char *value, uint8_t *bytes, size_t count)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    size_t done = 0;
    uint32_t bits = 0, bit_count = 0;
    for (value++; *value != '"' && *value != '='; value++) {
        value += value[0] == '\\' && value[1] == '/'; /* some writers escape it */
        const char *digit = strchr(digits, *value);
        bits = bits << 6 | (uint32_t)(digit ? digit - digits : 0);
        bit_count += 6;
        if (!digit || (bit_count >= 8 && done == count)) {
            return false;
        }
        if (bit_count >= 8) {
            bit_count -= 8;
            bytes[done++] = (uint8_t)(bits >> bit_count);
        }
    }
    return done == count;
}

/* The rig holds it from the start, so that it is freed after a later mistake too. */
static void read_panorama(reader *in, fly_rig *rig, fly_light *light)
{
    static const char *const keys[] = {"width", "rgbe", NULL};
    const char *object = member(in, "panorama");
    if (!object) {
        return;
    }
    reader inner = open_object(object, keys, in->error);
    const float width = read_number(&inner, "width", 0.0f);
    const char *text = member(&inner, "rgbe");
    const bool is_sized = width >= 2.0f && width <= FLY_MAX_PANORAMA_WIDTH && width == floorf(width);
    const size_t count = is_sized ? 2 * (size_t)width * (size_t)width : 0;
    uint8_t *bytes = is_sized ? malloc(count) : NULL;
    if (rig->panorama) {
        refuse(in, "panorama", "in one light only");
    } else if (is_sized && !bytes) {
        fly_no_memory(in->error);
    } else if (!bytes || !text || *text != '"' || !parse_base64(text, bytes, count)) {
        refuse(in, "panorama", "a \"width\" of up to 1024, and in \"rgbe\" the base64 of half as many rows");
    } else {
        light->panorama = rig->panorama = fly_panorama_create(bytes, (int)width, in->error);
    }
    in->failed = !light->panorama;
    free(bytes);
}

static void read_studio_members(reader *in, fly_rig *rig, fly_light *light)
{
    light->aspect = read_number(in, "aspect", 0.0f);
    light->feather = read_number(in, "feather", 0.0f);
    light->grade = read_number(in, "grade", 0.0f);
    light->opacity = read_number(in, "opacity", fly_is_card(light) ? 1.0f : 0.0f);
    light->above = read_number(in, "above", 0.0f);
    light->below = read_number(in, "below", 0.0f);
    read_panorama(in, rig, light);
}

/* `light` is one of the rig's, and starts zeroed. */
static bool read_light(const char *object, const fly_rig_converter *converter, fly_rig *rig, fly_light *light,
                       fly_error *error)
{
    static const char *const keys[] = {
        "role",     "type",   "frame",   "color",  "intensity",     "size_degrees",  "shadows", "reach",
        "position", "path",   "colors",  "target", "inner_degrees", "outer_degrees", "shape",   "roll_degrees",
        "bounces",  "aspect", "feather", "grade",  "opacity",       "above",         "below",   "panorama",
        "candela",  "metre",  NULL};
    reader in = open_object(object, keys, error);
    light->role = (fly_role)read_name(&in, "role", fly_role_names, FLY_EXTRA);
    const fly_light_type usual_type = member(&in, "shape")         ? FLY_LIGHT_AREA
                                      : light->role == FLY_AMBIENT ? FLY_LIGHT_AMBIENT
                                                                   : FLY_LIGHT_DIRECTIONAL;
    light->type = (fly_light_type)read_name(&in, "type", fly_light_type_names, (int)usual_type);
    light->frame = (fly_frame)read_name(&in, "frame", fly_frame_names, FLY_FRAME_CAMERA);
    light->area = (fly_area)read_name(&in, "shape", fly_area_names, FLY_BOX);
    light->casts_shadows = read_flag(&in, "shadows", true);
    light->bounces = read_flag(&in, "bounces", false);
    light->intensity = read_number(&in, "intensity", fly_is_card(light) ? 0.0f : 1.0f);
    light->size_degrees = read_number(&in, "size_degrees", 0.0f);
    light->reach = read_number(&in, "reach", 0.0f);
    light->inner_degrees = read_number(&in, "inner_degrees", 0.0f);
    light->outer_degrees = read_number(&in, "outer_degrees", 45.0f);
    light->roll_degrees = read_number(&in, "roll_degrees", 0.0f);
    read_studio_members(&in, rig, light);
    light->color = fly_splat(1.0f);
    read_triple(&in, "color", &light->color);
    read_track(&in, "colors", &light->colors);

    /* The remaining triples are in the light's frame. */
    in.converter = light->frame == FLY_FRAME_WORLD ? converter : NULL;
    in.has_directions = light->type == FLY_LIGHT_DIRECTIONAL || light->type == FLY_LIGHT_AMBIENT;
    read_triple(&in, "position", &light->position);
    read_triple(&in, "target", &light->target);
    read_track(&in, "path", &light->path);
    light->candela = read_number(&in, "candela", 0.0f);
    light->metre = world_length(in.converter, read_number(&in, "metre", member(&in, "candela") ? 1.0f : 0.0f));
    if (light->path.count > 0) {
        light->position = light->path.values[0];
    } else if (!in.failed && light->type != FLY_LIGHT_AMBIENT && !member(&in, "position")) {
        fly_error_set(error, FLY_ERROR_FILE, "it needs a \"position\" or a \"path\"");
        return false;
    }
    return !in.failed;
}

static fly_result check_header(const char *root, fly_error *error)
{
    char format[NAME_SIZE] = "missing";
    double version = 0;
    fly_json_view_string(fly_json_view_member(root, "format"), format, sizeof format);
    fly_json_view_number(fly_json_view_member(root, "version"), &version);
    if (strcmp(format, FLY_RIG_FILE_FORMAT) != 0) {
        return fly_fail(error, FLY_ERROR_FILE, "\"format\" must be \"" FLY_RIG_FILE_FORMAT "\", but is %s", format);
    }
    if (version > FLY_RIG_FILE_VERSION) {
        return fly_fail(error, FLY_ERROR_FILE,
                        "this is version %g of the format, and this Firefly reads up to version %d", version,
                        FLY_RIG_FILE_VERSION);
    }
    if (version < 1 || version != floor(version)) {
        return fly_fail(error, FLY_ERROR_FILE, "\"version\" must be a whole number, such as %d", FLY_RIG_FILE_VERSION);
    }
    return FLY_OK;
}

static bool read_rig(const char *root, const fly_rig_converter *converter, fly_rig *rig, fly_error *error)
{
    static const char *const keys[] = {"format", "version", "tone", "duration", "lights", "local", NULL};
    reader in = open_object(root, keys, error);
    rig->tone = (fly_tone)read_name(&in, "tone", fly_tone_names, FLY_TONE_FIGURE);
    rig->duration = read_number(&in, "duration", rig->duration);
    const char *light = fly_json_view_first(member(&in, "lights"), '[');
    for (size_t i = 0; light; i++, light = fly_json_view_next(light)) {
        if (!read_light(light, converter, rig, &rig->lights[i], error)) {
            fly_error_prefix(error, "light %zu", i + 1);
            return false;
        }
    }
    if (member(&in, "local") && !(rig->local = fly_local_lights_parse(member(&in, "local"), error))) {
        fly_error_prefix(error, "local lights");
        return false;
    }
    return !in.failed && fly_rig_check(rig, error) == FLY_OK;
}

fly_rig *fly_rig_parse(const char *text, const fly_rig_converter *converter, fly_error *error)
{
    const char *root = fly_json_view_open(text, error);
    if (!root || check_header(root, error) != FLY_OK) {
        return NULL;
    }
    size_t count = 0;
    for (const char *light = fly_json_view_first(fly_json_view_member(root, "lights"), '['); light;
         light = fly_json_view_next(light)) {
        count++;
    }
    if (count > MAX_LIGHTS) {
        fly_error_set(error, FLY_ERROR_FILE, "%zu lights are over the limit of %d", count, MAX_LIGHTS);
        return NULL;
    }
    fly_rig *rig = fly_rig_create(count);
    if (!rig) {
        fly_no_memory(error);
    } else if (!read_rig(root, converter, rig, error)) {
        fly_rig_destroy(rig);
        return NULL;
    }
    return rig;
}
