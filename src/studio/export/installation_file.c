#include "studio/export/installation_file.h"

#include "studio/io/tokenizer.h"

#include <math.h>
#include <string.h>

static const char *const facing_names[] = {"any", "up", "down", "sideways", NULL};

json_t *fly_assignments_write(const char *assignments)
{
    json_t *object = assignments ? json_object() : NULL;
    g_autofree char *text = assignments ? g_strdelimit(g_strdup(assignments), "=", ' ') : NULL;
    char *cursor = text;
    for (const char *name; text && (name = fly_next_word(&cursor));) {
        double value;
        json_object_set_new(object, name,
                            fly_next_number(&cursor, &value) ? json_real(value) : json_string(fly_next_word(&cursor)));
    }
    return object;
}

bool fly_assignments_append(GString *text, const char *name, const json_t *value)
{
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    const char *word = json_is_number(value) ? g_ascii_formatd(number, sizeof number, "%.9g", json_number_value(value))
                                             : json_string_value(value);
    g_string_append_printf(text, "%s%s=%s", text->len ? " " : "", name, word ? word : "");
    return word && !strpbrk(name, "= ") && !strchr(word, '=');
}

static bool read_triple(const json_t *array, double xyz[3])
{
    bool is_triple = json_array_size(array) == 3;
    for (size_t i = 0; i < 3; i++) {
        is_triple &= json_is_number(json_array_get(array, i));
        xyz[i] = json_number_value(json_array_get(array, i));
    }
    return is_triple;
}

static void read_name(fly_members *in, char name[FLY_FIXTURE_NAME_SIZE])
{
    fly_member_require(in, "name");
    const char *given = fly_member_text(in, "name");
    fly_member_if(in, "name", g_strlcpy(name, given ? given : "", FLY_FIXTURE_NAME_SIZE) < FLY_FIXTURE_NAME_SIZE,
                  "at most 20 letters");
}

static bool read_fixture(const json_t *object, fly_fixture *fixture, fly_error *error)
{
    fly_members in = {object, error, false};
    g_autoptr(GString) text = g_string_new(NULL);
    const char *key;
    json_t *value;
    read_name(&in, fixture->name);
    json_object_foreach ((json_t *)object, key, value) {
        const bool is_right = strcmp(key, "name") == 0 ||
                              (fly_assignments_append(text, key, value) && text->len < sizeof fixture->entries);
        fly_member_if(&in, key, is_right, "a number, a range such as \"1..2.5\", or a tie such as \"left.x+1\"");
    }
    g_strlcpy(fixture->entries, text->str, sizeof fixture->entries);
    return !in.failed;
}

static bool read_objects(const json_t *array, fly_named_surface *surface)
{
    surface->object_count = MIN(json_array_size(array), FLY_MAX_SURFACE_OBJECTS);
    bool is_right = surface->object_count > 0 && surface->object_count == json_array_size(array);
    for (size_t i = 0; is_right && i < surface->object_count; i++) {
        const char *name = json_string_value(json_array_get(array, i));
        is_right =
            name && g_strlcpy(surface->objects[i], name, sizeof surface->objects[i]) < sizeof surface->objects[i];
    }
    return is_right;
}

static bool read_box(const json_t *array, fly_named_surface *surface)
{
    surface->has_box = json_array_size(array) == 2 && read_triple(json_array_get(array, 0), surface->box[0]) &&
                       read_triple(json_array_get(array, 1), surface->box[1]);
    for (int axis = 0; axis < 3; axis++) {
        surface->has_box &= surface->box[0][axis] <= surface->box[1][axis];
    }
    return surface->has_box;
}

static bool read_surface(const json_t *object, fly_named_surface *surface, fly_error *error)
{
    static const char *const keys[] = {"name", "objects", "box", "facing", NULL};
    fly_members in = {object, error, false};
    fly_member_allow(&in, keys);
    read_name(&in, surface->name);
    fly_member_if(&in, "objects", read_objects(json_object_get(object, "objects"), surface),
                  "a list of 1 to 8 names, of at most 127 bytes each");
    fly_member_if(&in, "box", read_box(json_object_get(object, "box"), surface),
                  "its least and its greatest corner, as [[0, 0, 0], [2, 1, 3]]");
    const json_t *facing = json_object_get(object, "facing");
    if (json_is_string(facing) || !facing) {
        surface->facing = (fly_facing)fly_member_name(&in, "facing", facing_names, FLY_FACING_ANY);
    } else {
        const double *to = surface->direction;
        surface->facing = FLY_FACING_DIRECTION;
        fly_member_if(&in, "facing", read_triple(facing, surface->direction) && hypot(hypot(to[0], to[1]), to[2]) > 0,
                      "up, down, sideways or a direction such as [1, 0, 0]");
    }
    return !in.failed;
}

static size_t count_of(fly_members *in, const char *key, size_t most)
{
    g_autofree char *expected = g_strdup_printf("a list of 1 to %zu objects, in braces", most);
    const json_t *list = json_object_get(in->object, key);
    bool is_right = json_array_size(list) >= 1 && json_array_size(list) <= most;
    for (size_t i = 0; i < json_array_size(list); i++) {
        is_right &= json_is_object(json_array_get(list, i));
    }
    fly_member_require(in, key);
    return json_array_size(fly_member_if(in, key, is_right, expected));
}

bool fly_installation_read(const json_t *object, fly_installation *installation, fly_error *error)
{
    static const char *const keys[] = {"fixtures", "surfaces", "origin", "metre", "bounces", "white_lux", NULL};
    fly_members in = {object, error, false};
    fly_installation_clear(installation);
    float bounces = (float)installation->bounces;
    fly_member_allow(&in, keys);
    fly_member_number(&in, "metre", &installation->metre);
    fly_member_number(&in, "white_lux", &installation->white_lux);
    fly_member_number(&in, "bounces", &bounces);
    installation->bounces = bounces == floorf(bounces) && fabsf(bounces) < 1e6f ? (int)bounces : -1;
    fly_member_if(&in, "origin", read_triple(json_object_get(object, "origin"), installation->origin),
                  "three numbers in brackets");
    installation->fixture_count = count_of(&in, "fixtures", FLY_MAX_FIXTURES);
    installation->surface_count = count_of(&in, "surfaces", FLY_MAX_NAMED_SURFACES);
    for (size_t i = 0; !in.failed && i < installation->fixture_count; i++) {
        if (!read_fixture(json_array_get(json_object_get(object, "fixtures"), i), &installation->fixtures[i], error)) {
            fly_error_prefix(error, "fixture %zu", i + 1);
            return false;
        }
    }
    for (size_t i = 0; !in.failed && i < installation->surface_count; i++) {
        if (!read_surface(json_array_get(json_object_get(object, "surfaces"), i), &installation->surfaces[i], error)) {
            fly_error_prefix(error, "surface %zu", i + 1);
            return false;
        }
    }
    return !in.failed;
}

static json_t *write_triple(const double xyz[3])
{
    return json_pack("[fff]", xyz[0], xyz[1], xyz[2]);
}

static json_t *write_surface(const fly_named_surface *surface)
{
    json_t *objects = surface->object_count > 0 ? json_array() : NULL;
    for (size_t i = 0; i < surface->object_count; i++) {
        json_array_append_new(objects, fly_json_text(surface->objects[i]));
    }
    return json_pack("{ss so* so* so*}", "name", surface->name, "objects", objects, "box",
                     surface->has_box ? json_pack("[oo]", write_triple(surface->box[0]), write_triple(surface->box[1]))
                                      : NULL,
                     "facing",
                     surface->facing == FLY_FACING_DIRECTION ? write_triple(surface->direction)
                     : surface->facing == FLY_FACING_ANY     ? NULL
                                                             : json_string(facing_names[surface->facing]));
}

json_t *fly_installation_write(const fly_installation *installation)
{
    json_t *fixtures = json_array(), *surfaces = json_array();
    for (size_t i = 0; i < installation->fixture_count; i++) {
        json_t *fixture = json_pack("{ss}", "name", installation->fixtures[i].name);
        json_object_update_new(fixture, fly_assignments_write(installation->fixtures[i].entries));
        json_array_append_new(fixtures, fixture);
    }
    for (size_t i = 0; i < installation->surface_count; i++) {
        json_array_append_new(surfaces, write_surface(&installation->surfaces[i]));
    }
    const double *origin = installation->origin;
    return json_pack("{so so so* so* so* so*}", "fixtures", fixtures, "surfaces", surfaces, "origin",
                     origin[0] != 0 || origin[1] != 0 || origin[2] != 0 ? write_triple(origin) : NULL, "metre",
                     installation->metre != 1.0f ? fly_json_float(installation->metre) : NULL, "bounces",
                     installation->bounces != FLY_MAX_BOUNCES ? json_integer(installation->bounces) : NULL, "white_lux",
                     installation->white_lux > 0.0f ? fly_json_float(installation->white_lux) : NULL);
}
