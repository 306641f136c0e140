#include "studio/playback/stage_file.h"

#include "firefly/studio/photo.h"
#include "studio/io/source.h"
#include "studio/scene/model/color.h"

#include <string.h>

#define KEYS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define FAR 1e9f

enum { MOST_CHARACTERS = 1024, MOST_ITEMS = 100000 };

typedef void item_reader(fly_members *in, fly_stage_file *file, void *item, const void *former);

/* An error says which item, from 1. Items with a time must come in its order. */
static GArray *read_list(fly_members *outer, const char *key, size_t most, size_t size, item_reader *read,
                         fly_stage_file *file)
{
    GArray *items = g_array_new(FALSE, TRUE, (guint)size);
    const json_t *list =
        fly_member_if(outer, key, json_is_array(json_object_get(outer->object, key)), "a list in brackets");
    outer->failed |=
        !outer->failed && fly_check_limit((double)json_array_size(list), (double)most, key, outer->error) != FLY_OK;
    double last_time = -1;
    for (guint i = 0; !outer->failed && i < json_array_size(list); i++) {
        fly_members in = {json_array_get(list, i), outer->error, false};
        g_array_set_size(items, i + 1);
        g_assert(items->data);
        read(&in, file, items->data + i * size, i > 0 ? items->data + (i - 1) * size : NULL);
        const json_t *time = json_object_get(in.object, "time");
        fly_member_if(&in, "time", json_number_value(time) > last_time, "later than the one before");
        last_time = json_number_value(time);
        if ((outer->failed = in.failed)) {
            fly_error_prefix(in.error, "\"%s\", item %u", key, i + 1);
        }
    }
    return items;
}

static void read_range(fly_members *in, const char *key, float low, float high, float *value)
{
    fly_member_number(in, key, value);
    g_autofree char *expected = g_strdup_printf("from %g to %g", (double)low, (double)high);
    fly_member_if(in, key, *value >= low && *value <= high, expected);
}

/* So that a file's version says which releases can read it. */
static void refuse_in_version_1(fly_members *in, const fly_stage_file *file, const char *const *keys)
{
    for (; *keys; keys++) {
        fly_member_if(in, *keys, file->version >= 2, "left out, or the file's \"version\" 2");
    }
}

/* Leaves `value` at 0 if the member is absent. */
static void read_length(fly_members *in, const char *key, float *value)
{
    if (json_object_get(in->object, key)) {
        read_range(in, key, 1e-6f, FAR, value);
    }
}

static void read_time(fly_members *in, bool is_first, float *time)
{
    if (!is_first) {
        fly_member_require(in, "time");
    }
    read_range(in, "time", 0, 86400, time);
}

static void read_place(fly_members *in, const char *key, fly_double3 *place)
{
    bool is_place = json_unpack(json_object_get(in->object, key), "[FFF!]", &place->x, &place->y, &place->z) == 0;
    fly_member_if(in, key, is_place && MAX(fabs(place->x), MAX(fabs(place->y), fabs(place->z))) <= FAR,
                  "three numbers in brackets, within 1e9");
}

static bool parse_color(const json_t *given, fly_vec3 *color)
{
    double rgb[3];
    if (json_unpack((json_t *)given, "[FFF!]", &rgb[0], &rgb[1], &rgb[2]) != 0) {
        return json_is_string(given) && fly_color_parse(json_string_value(given), color, NULL) == FLY_OK;
    }
    *color = fly_color_decode(rgb, 1);
    return MIN(rgb[0], MIN(rgb[1], rgb[2])) >= 0 && MAX(rgb[0], MAX(rgb[1], rgb[2])) <= 1;
}

static void read_color(fly_members *in, const char *key, uint32_t usual, fly_vec3 *color)
{
    *color = fly_color_from_hex(usual);
    fly_member_if(in, key, parse_color(json_object_get(in->object, key), color),
                  "a colour: a name, \"#rrggbb\", or three numbers from 0 to 1");
}

/* Relative to the stage file. */
static char *find_file(const json_t *object, const char *key, fly_stage_file *file)
{
    const char *given = json_string_value(json_object_get(object, key));
    g_autofree char *path = given ? fly_find_beside(file->path, given) : NULL;
    guint index = file->files->len;
    if (path && !g_ptr_array_find_with_equal_func(file->files, path, g_str_equal, &index)) {
        g_ptr_array_add(file->files, g_strdup(path));
    }
    return path ? file->files->pdata[index] : NULL;
}

/* Runs first, so that the list of inputs is complete even if the stage file has an error. */
static void list_files(fly_stage_file *file)
{
    static const char *const places[][2] = {{"characters", "model"}, {"cues", "photo"}};
    find_file(json_object_get(file->root, "level"), "model", file);
    for (size_t p = 0; p < FLY_COUNT(places); p++) {
        const json_t *list = json_object_get(file->root, places[p][0]);
        for (size_t i = 0; i < MIN(json_array_size(list), MOST_ITEMS); i++) {
            find_file(json_array_get(list, i), places[p][1], file);
        }
    }
}

static const char *read_path(fly_members *in, const char *key, fly_stage_file *file)
{
    const char *given = fly_member_text(in, key), *path = given ? find_file(in->object, key, file) : NULL;
    if (given && !path) {
        in->failed = fly_bad_file(in->error, "\"%s\": there is no file %s", key, given) != FLY_OK;
    }
    return path;
}

static int read_character_name(fly_members *in, const char *key, const fly_stage_file *file)
{
    const char *name = fly_member_text(in, key);
    int index = name ? fly_find_name((const char *const *)file->names->pdata, name, "character", in->error) : FLY_NONE;
    if (name && (in->failed = index < 0)) {
        fly_error_prefix(in->error, "\"%s\"", key);
    }
    return index;
}

static fly_aim_target read_target(fly_members *in, const char *key, const fly_stage_file *file)
{
    fly_aim_target target = {json_object_get(in->object, key) != NULL, FLY_NONE, {0, 0, 0}};
    if (json_is_string(json_object_get(in->object, key))) {
        target.character = read_character_name(in, key, file);
    } else {
        read_place(in, key, &target.place);
    }
    return target;
}

static void read_block(fly_members *in, fly_stage_file *file, void *item, const void *former)
{
    (void)file, (void)former;
    fly_block *block = item;
    float glow = 0.0f;
    fly_member_allow(in, KEYS("name", "from", "to", "color", "roughness", "glow"));
    fly_member_require(in, "from");
    fly_member_require(in, "to");
    read_place(in, "from", &block->from);
    read_place(in, "to", &block->to);
    block->material = (fly_material){.roughness = 0.8f, .specular = 1.0f};
    read_color(in, "color", 0xA8A49C, &block->material.color);
    read_range(in, "roughness", 0, 1, &block->material.roughness);
    read_range(in, "glow", 0, 1000, &glow);
    block->material.emission = fly_scale(block->material.color, glow);
}

static void read_practical(fly_members *in, fly_stage_file *file, void *item, const void *former)
{
    (void)file, (void)former;
    fly_practical *lamp = item;
    *lamp = (fly_practical){.intensity = 1.0f, .cone_degrees = 45.0f};
    fly_member_allow(
        in, KEYS("name", "type", "position", "target", "color", "intensity", "radius", "cone_degrees", "shadows"));
    lamp->type =
        (fly_light_type)fly_member_name(in, "type", KEYS("directional", "point", "spot", "ambient"),
                                        json_object_get(in->object, "target") ? FLY_LIGHT_SPOT : FLY_LIGHT_POINT);
    if (lamp->type != FLY_LIGHT_AMBIENT) {
        fly_member_require(in, "position");
    }
    if (lamp->type == FLY_LIGHT_SPOT) {
        fly_member_require(in, "target");
    }
    read_place(in, "position", &lamp->position);
    read_place(in, "target", &lamp->target);
    read_color(in, "color", 0xFFFFFF, &lamp->color);
    read_range(in, "intensity", 0, FAR, &lamp->intensity);
    read_range(in, "radius", 0, FAR, &lamp->radius);
    read_range(in, "cone_degrees", 1, 90, &lamp->cone_degrees);
    lamp->casts_shadows = fly_member_flag(in, "shadows", true);
}

static void read_area(fly_members *in, fly_stage_file *file, void *item, const void *former)
{
    (void)file, (void)former;
    fly_stage_file_area *area = item;
    area->area.importance = 1.0f;
    fly_member_allow(in, KEYS("name", "center", "radius", "class", "importance", "albedo"));
    fly_member_require(in, "center");
    fly_member_require(in, "radius");
    read_place(in, "center", &area->center);
    read_range(in, "radius", 1e-6f, FAR, &area->area.bounds.radius);
    area->area.kind = (fly_class)fly_member_name(in, "class", fly_class_names, FLY_BACKGROUND);
    read_range(in, "importance", 0, 1, &area->area.importance);
    read_range(in, "albedo", 0, 1, &area->area.albedo);
}

static void read_waypoint(fly_members *in, fly_stage_file *file, void *item, const void *former)
{
    fly_waypoint *point = item;
    fly_member_allow(in, KEYS("time", "position", "facing", "clip"));
    read_time(in, !former, &point->time);
    if (former) {
        point->position = ((const fly_waypoint *)former)->position;
    } else {
        fly_member_require(in, "position");
    }
    read_place(in, "position", &point->position);
    point->facing = read_target(in, "facing", file);
    point->clip = fly_member_text(in, "clip");
    file->duration = MAX(file->duration, point->time);
}

static void read_character(fly_members *in, fly_stage_file *file, void *item, const void *former)
{
    fly_character *character = item;
    *character = (fly_character){.importance = former ? 0.5f : 1.0f};
    fly_member_allow(in, KEYS("name", "model", "clip", "idle", "head", "height", "importance", "speed", "turn_degrees",
                              "skin", "clothes", "hair", "waypoints", "exposure", "grounded"));
    refuse_in_version_1(in, file, KEYS("exposure", "grounded"));
    fly_member_require(in, "name");
    character->name = fly_member_text(in, "name");
    character->model = read_path(in, "model", file);
    character->clip = fly_member_text(in, "clip");
    character->idle = fly_member_text(in, "idle");
    character->head = fly_member_text(in, "head");
    read_length(in, "height", &character->height);
    read_length(in, "speed", &character->speed);
    read_range(in, "exposure", -10, 10, &character->exposure);
    character->is_grounded = fly_member_flag(in, "grounded", true);
    read_range(in, "importance", 1e-3f, 1000, &character->importance);
    read_range(in, "turn_degrees", -360, 360, &character->turn_degrees);
    read_color(in, "skin", 0xC99A7C, &character->skin);
    read_color(in, "clothes", 0x5A7390, &character->clothes);
    read_color(in, "hair", 0x5B4130, &character->hair);
    fly_member_require(in, "waypoints");
    character->waypoints = read_list(in, "waypoints", MOST_ITEMS, sizeof(fly_waypoint), read_waypoint, file);
    fly_member_if(in, "waypoints", character->waypoints->len > 0, "a list of one or more");
}

static void read_camera_key(fly_members *in, fly_stage_file *file, void *item, const void *former)
{
    fly_camera_key *key = item;
    *key = former ? *(const fly_camera_key *)former : (fly_camera_key){.fov_y_degrees = 35.0f};
    fly_member_allow(in, KEYS("time", "position", "follow", "target", "fov_y_degrees", "cut"));
    read_time(in, !former, &key->time);
    if (!former) {
        fly_member_require(in, "position");
        fly_member_require(in, "target");
    }
    read_place(in, "position", &key->position);
    if (json_object_get(in->object, "position") || json_object_get(in->object, "follow")) {
        key->followed = read_character_name(in, "follow", file);
    }
    key->target = json_object_get(in->object, "target") ? read_target(in, "target", file) : key->target;
    read_range(in, "fov_y_degrees", 1, 150, &key->fov_y_degrees);
    key->is_cut = fly_member_flag(in, "cut", false);
    file->duration = MAX(file->duration, key->time);
}

static void read_style(fly_members *in, fly_stage_file *file, fly_mood *mood)
{
    const char *style = fly_member_text(in, "style"), *path = read_path(in, "photo", file);
    fly_member_if(in, "photo", !style, "left out where there is a \"style\"");
    fly_photo *photo = path && !in->failed ? fly_photo_read(path, NULL, NULL, in->error) : NULL;
    g_autofree fly_look *look = g_new(fly_look, 1);
    if (style && !in->failed) {
        in->failed = fly_mood_of_style(style, mood, in->error) != FLY_OK;
    } else if (path && !in->failed && !(in->failed = !photo || fly_photo_find_look(photo, look, in->error) != FLY_OK)) {
        *mood = fly_mood_of_look(look);
    }
    fly_photo_destroy(photo);
}

/* A cue keeps what the one before it set, unless it names a style or a photo. */
static void read_cue(fly_members *in, fly_stage_file *file, void *item, const void *former)
{
    enum { FIXED_KEYS = 5 };
    const char *keys[FIXED_KEYS + FLY_MOOD_SETTING_COUNT + 1] = {"time", "style", "photo", "focus", "palette"};
    for (size_t i = 0; i < FLY_MOOD_SETTING_COUNT; i++) {
        keys[FIXED_KEYS + i] = fly_mood_setting_at(i)->name;
    }
    fly_stage_file_cue *cue = item;
    *cue = former ? *(const fly_stage_file_cue *)former : (fly_stage_file_cue){.focus = FLY_NONE};
    if (!former) {
        fly_mood_of_style(fly_style_names[0], &cue->mood, NULL);
    }
    fly_member_allow(in, keys);
    refuse_in_version_1(in, file, keys + FIXED_KEYS + FLY_SIDE_LIGHTING);
    read_time(in, !former, &cue->time);
    cue->focus = json_object_get(in->object, "focus") ? read_character_name(in, "focus", file) : cue->focus;
    read_style(in, file, &cue->mood);
    for (const char *const *key = keys + FIXED_KEYS; *key && !in->failed; key++) {
        const json_t *given = json_object_get(in->object, *key);
        float value = NAN;
        if (!json_is_null(given)) {
            fly_member_number(in, *key, &value);
        }
        in->failed |= given && !in->failed && fly_mood_set(&cue->mood, *key, value, in->error) != FLY_OK;
    }
    const json_t *palette = json_object_get(in->object, "palette");
    bool is_palette = json_is_array(palette) && json_array_size(palette) <= FLY_MAX_PALETTE;
    for (size_t i = 0; is_palette && i < json_array_size(palette); i++) {
        is_palette =
            parse_color(json_array_get(palette, i), &cue->mood.palette[i]) && fly_largest(cue->mood.palette[i]) > 0.0f;
    }
    cue->mood.palette_count = fly_member_if(in, "palette", is_palette, "a list of up to 8 colours, none of them black")
                                  ? (int)json_array_size(palette)
                                  : cue->mood.palette_count;
}

static void read_tension(fly_members *in, fly_stage_file *file, void *item, const void *former)
{
    (void)file;
    fly_vec3 *point = item;
    fly_member_allow(in, KEYS("time", "value"));
    read_time(in, !former, &point->x);
    fly_member_require(in, "value");
    read_range(in, "value", 0, 1, &point->y);
}

static void read_unit(fly_members *in, fly_stage_file *file)
{
    static const float metres[] = {1.0f, 0.01f, 0.001f, 0.0254f, 0.3048f};
    refuse_in_version_1(in, file, KEYS("unit"));
    if (json_is_string(json_object_get(in->object, "unit"))) {
        const int index = fly_member_name(in, "unit", KEYS("m", "cm", "mm", "in", "ft"), 0);
        file->unit = metres[MAX(index, 0)];
    } else {
        read_length(in, "unit", &file->unit);
    }
}

static void read_level(fly_members *outer, fly_stage_file *file)
{
    fly_member_require(outer, "level");
    fly_members in = {json_object_get(outer->object, "level"), outer->error, outer->failed};
    fly_member_allow(&in, KEYS("model", "up", "lights", "blocks", "unit"));
    read_unit(&in, file);
    file->level = read_path(&in, "model", file);
    int up = fly_member_name(&in, "up", KEYS("auto", "+X", "+Y", "+Z", "-X", "-Y", "-Z"), 0);
    file->up = fly_scale(fly_v3(up % 3 == 1, up % 3 == 2, up > 0 && up % 3 == 0), up > 3 ? -1.0f : 1.0f);
    file->keeps_level_lights = fly_member_name(&in, "lights", KEYS("keep", "off"), 0) == 0;
    file->blocks = read_list(&in, "blocks", MOST_ITEMS, sizeof(fly_block), read_block, file);
    in.failed |= !in.failed && !file->level && file->blocks->len == 0 &&
                 fly_bad_file(in.error, "it needs a \"model\" or \"blocks\"") != FLY_OK;
    if (in.failed && !outer->failed) {
        fly_error_prefix(in.error, "\"level\"");
    }
    outer->failed = in.failed;
}

/* Ahead of the rest, so that any part can name any character. */
static void list_names(fly_members *in, fly_stage_file *file)
{
    const json_t *characters = json_object_get(in->object, "characters");
    for (size_t i = 0; !in->failed && i < MIN(json_array_size(characters), MOST_CHARACTERS); i++) {
        const char *name = json_string_value(json_object_get(json_array_get(characters, i), "name"));
        in->failed = name && g_strv_contains((const char *const *)file->names->pdata, name) &&
                     fly_bad_file(in->error, "two \"characters\" have the name \"%s\"", name) != FLY_OK;
        g_ptr_array_add(file->names, (void *)(name ? name : ""));
    }
}

fly_result fly_stage_file_read(fly_stage_file *file, const char *path, bool needs_camera, fly_error *error)
{
    *file = (fly_stage_file){.path = path,
                             .files = g_ptr_array_new_null_terminated(1, g_free, TRUE),
                             .names = g_ptr_array_new_null_terminated(1, NULL, TRUE),
                             .budget = (float)fly_default_stage_options().budget};
    g_ptr_array_add(file->files, g_strdup(path));
    file->root = fly_json_read(path, "firefly-stage", FLY_STAGE_FILE_VERSION, error);
    file->version = (int)json_number_value(json_object_get(file->root, "version"));
    fly_members in = {file->root, error, !file->root};
    fly_member_allow(&in, KEYS("format", "version", "duration", "budget", "tone", "level", "practicals", "areas",
                               "characters", "camera", "cues", "tension"));
    list_files(file);
    list_names(&in, file);
    read_level(&in, file);
    file->practicals = read_list(&in, "practicals", FLY_MAX_LAMPS, sizeof(fly_practical), read_practical, file);
    file->areas = read_list(&in, "areas", FLY_MAX_AREAS, sizeof(fly_stage_file_area), read_area, file);
    file->characters = read_list(&in, "characters", MOST_CHARACTERS, sizeof(fly_character), read_character, file);
    if (needs_camera) {
        fly_member_require(&in, "camera");
    }
    file->cameras = read_list(&in, "camera", MOST_ITEMS, sizeof(fly_camera_key), read_camera_key, file);
    fly_member_if(&in, "camera", file->cameras->len > 0, "a list of one or more");
    file->cues = read_list(&in, "cues", MOST_ITEMS, sizeof(fly_stage_file_cue), read_cue, file);
    file->tension = read_list(&in, "tension", MOST_ITEMS, sizeof(fly_vec3), read_tension, file);
    file->duration = MAX(file->duration, 1.0f);
    read_range(&in, "duration", 0.01f, 86400, &file->duration);
    read_range(&in, "budget", 1, FLY_MAX_STAGE_LIGHTS, &file->budget);
    fly_member_if(&in, "budget", file->budget == floorf(file->budget), "a whole number");
    file->tone = (fly_tone)fly_member_name(&in, "tone", fly_tone_names, FLY_TONE_NEUTRAL);
    return in.failed ? FLY_ERROR_FILE : FLY_OK;
}

void fly_stage_file_clear(fly_stage_file *file)
{
    for (guint i = 0; file->characters && i < file->characters->len; i++) {
        g_clear_pointer(&FLY_AT(file->characters, fly_character, i)->waypoints, g_array_unref);
    }
    GArray **arrays[] = {&file->blocks,  &file->practicals, &file->areas,  &file->characters,
                         &file->cameras, &file->cues,       &file->tension};
    for (size_t i = 0; i < FLY_COUNT(arrays); i++) {
        g_clear_pointer(arrays[i], g_array_unref);
    }
    g_clear_pointer(&file->files, g_ptr_array_unref);
    g_clear_pointer(&file->names, g_ptr_array_unref);
    g_clear_pointer(&file->root, json_decref);
}
