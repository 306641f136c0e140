/* Goal files; docs/formats.md defines them. */
#include "core/energy/fixture_goal.h"
#include "firefly/studio/files.h"
#include "studio/export/installation_file.h"
#include "studio/io/source.h"

#include <string.h>

#define FORMAT "firefly-goal"

/* The least that holds it. Version 3 adds rooms, and these building blocks, settings and entries. */
static int version_of(const fly_goal_text *text)
{
    g_autofree char *all = g_strjoin(" ", text->energy ? text->energy : "", text->settings ? text->settings : "",
                                     text->still_energy ? text->still_energy : "", text->still_settings, NULL);
    static const char words[] = "material\\.|local[.-]|albedo\\.contrast|color\\.difference|added\\.share|=card|"
                                "(\\.(roll|aspect|feather|grade|above|below)|least-mirror|tone-curve|floor-shadow|"
                                "start-cone|steady-brightness) *=";
    return text->installation || g_regex_match_simple(words, all, 0, 0) ? 3 : 2;
}

fly_result fly_goal_write(const fly_goal_text *text, const char *path, fly_error *error)
{
    json_t *still = text->still_energy || text->still_settings
                        ? json_pack("{ss* so*}", "energy", text->still_energy, "settings",
                                    fly_assignments_write(text->still_settings))
                        : NULL;
    g_autoptr(json_t) root =
        json_pack("{ss si ss* ss* ss so* so* so*}", "format", FORMAT, "version", version_of(text), "name", text->name,
                  "summary", text->summary, "energy", text->energy, "settings", fly_assignments_write(text->settings),
                  "still", still, "room", text->installation ? fly_installation_write(text->installation) : NULL);
    return root ? fly_json_write(root, path, error)
                : fly_bad_file(error, "the goal has no formula, or its text is not UTF-8");
}

static bool read_text(const json_t *object, const char *key, const char **text, fly_error *error)
{
    const json_t *value = json_object_get(object, key);
    *text = g_strdup(json_string_value(value));
    if (value && !*text) {
        fly_error_set(error, FLY_ERROR_FILE, "\"%s\" must be text in quotes", key);
    }
    return !value || *text;
}

/* JSON's members have no order. Shorthands go first, then the lights that are added, and then the entries. */
static int rank_of(const char *name)
{
    return !strchr(name, '.') ? 0 : g_str_has_suffix(name, ".role") ? 1 : 2;
}

static bool read_settings(const json_t *object, const char **assignments, fly_error *error)
{
    json_t *settings = json_object_get(object, "settings"), *value;
    g_autoptr(GString) text = g_string_new(NULL);
    const char *name;
    bool is_right = !settings || json_is_object(settings);
    for (int rank = 0; rank < 3; rank++) {
        json_object_foreach (settings, name, value) {
            is_right &= rank_of(name) != rank || fly_assignments_append(text, name, value);
        }
    }
    if (!is_right) {
        fly_error_set(error, FLY_ERROR_FILE, "\"settings\" must be an object of names, each with a number or a word");
    }
    *assignments = settings ? g_strdup(text->str) : NULL;
    return is_right;
}

static bool read_room(const json_t *root, fly_goal_text *text, fly_error *error)
{
    const json_t *room = json_object_get(root, "room");
    fly_installation *installation = room ? g_new(fly_installation, 1) : NULL;
    text->installation = installation;
    if (room && !fly_installation_read(room, installation, error)) {
        fly_error_prefix(error, "room");
        return false;
    }
    return true;
}

static bool read_goal(const json_t *root, fly_goal_text *text, fly_error *error)
{
    static const char *const keys[] = {"format",   "version", "name", "summary", "energy",
                                       "settings", "still",   "room", NULL};
    static const char *const still_keys[] = {"energy", "settings", NULL};
    const json_t *still = json_object_get(root, "still");
    bool is_read = fly_json_check_keys(root, keys, error) == FLY_OK &&
                   (!still || fly_json_check_keys(still, still_keys, error) == FLY_OK) &&
                   read_text(root, "name", &text->name, error) && read_text(root, "summary", &text->summary, error) &&
                   read_text(root, "energy", &text->energy, error) && read_settings(root, &text->settings, error) &&
                   read_text(still, "energy", &text->still_energy, error) &&
                   read_settings(still, &text->still_settings, error) && read_room(root, text, error);
    if (is_read && !text->energy) {
        fly_error_set(error, FLY_ERROR_FILE, "the goal needs an \"energy\" formula");
        return false;
    }
    fly_goal *goal = is_read ? fly_goal_create(text, FLY_STILL, error) : NULL; /* which reads every part of it */
    is_read = goal && (!text->installation || fly_goal_check_fixtures(goal, error) == FLY_OK);
    fly_goal_destroy(goal);
    return is_read;
}

/* In version 1, a goal that named no brightness aimed for 0.3. */
static void migrate(const json_t *root, fly_goal_text *text)
{
    if (json_number_value(json_object_get(root, "version")) < 2) {
        g_autofree char *given = (char *)text->settings;
        const json_t *settings = json_object_get(root, "settings");
        const bool is_named = json_object_get(settings, "brightness") || json_object_get(settings, "gamma");
        text->settings = is_named ? g_strdup(given) : g_strjoin(" ", "brightness=0.3", given, NULL);
    }
}

fly_goal_text *fly_goal_read(const char *path, fly_error *error)
{
    g_autoptr(json_t) root = fly_json_read(path, FORMAT, FLY_GOAL_FILE_VERSION, error);
    fly_goal_text *text = g_new0(fly_goal_text, 1);
    if (!root || !read_goal(root, text, error)) {
        fly_error_prefix(error, "%s", path);
        g_clear_pointer(&text, fly_goal_text_destroy);
    } else {
        migrate(root, text);
    }
    return text;
}

void fly_goal_text_destroy(fly_goal_text *text)
{
    if (text) {
        const char *parts[] = {text->name,     text->summary,      text->energy,
                               text->settings, text->still_energy, text->still_settings};
        for (size_t i = 0; i < FLY_COUNT(parts); i++) {
            g_free((char *)parts[i]);
        }
        g_free((fly_installation *)text->installation);
        g_free(text);
    }
}
