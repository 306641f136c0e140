/* How long the level's unit is, which sets the practicals' reach and the characters' usual height. */
#include "studio/playback/play.h"

#include "core/rig/emitters.h"

#define DARK 0.002f /* light on a head that shows next to nothing */
#define BURNING 500.0f

static const struct {
    const char *name;
    float metres;
} units[] = {{"feet", 0.3048f}, {"inches", 0.0254f}, {"centimetres", 0.01f}, {"millimetres", 0.001f}};

G_GNUC_PRINTF(2, 3) static void warn(const fly_play *play, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (play->options.warn) {
        play->options.warn(play->options.user, message);
    }
}

/* The unit in which this is a person's height: a known one if any is near. */
static float unit_for_height(float height)
{
    if (height >= 0.2f && height <= 4.0f) {
        return 1.0f;
    }
    for (size_t i = 0; i < FLY_COUNT(units); i++) {
        if (fabsf(logf(height * units[i].metres / FLY_USUAL_HEIGHT)) < 0.45f) {
            return units[i].metres;
        }
    }
    return FLY_USUAL_HEIGHT / height;
}

/* From the first height that is given. Without one, from how near the camera comes to the first character, or from the
 * level's height: either is a few metres. */
static float guess_unit(const fly_play *play)
{
    const fly_stage_file *file = &play->file;
    for (guint i = 0; i < file->characters->len; i++) {
        if (FLY_AT(file->characters, fly_character, i)->height > 0.0f) {
            return unit_for_height(FLY_AT(file->characters, fly_character, i)->height);
        }
    }
    const fly_scene *level = play->level;
    const float tall =
        fabsf(fly_scene_from_file(level, level->facts.high).y - fly_scene_from_file(level, level->facts.low).y);
    float length = tall * (float)level->facts.unit;
    if (file->characters->len > 0 && file->cameras->len > 0) {
        const fly_vec3 start = fly_scene_from_file(
            level, FLY_AT(FLY_AT(file->characters, fly_character, 0)->waypoints, fly_waypoint, 0)->position);
        length = INFINITY;
        for (guint i = 0; i < file->cameras->len; i++) {
            const fly_camera_key *key = FLY_AT(file->cameras, fly_camera_key, i);
            length = fly_minf(length, key->followed != FLY_NONE
                                          ? fly_length(fly_to_vec3(key->position))
                                          : fly_distance(fly_scene_from_file(level, key->position), start) *
                                                (float)level->facts.unit);
        }
    }
    return length < 100.0f ? 1.0f : length < 1500.0f ? 0.01f : 0.001f;
}

/* The most that any point or spot could give a character at a waypoint, if a unit were a metre; NAN if there is no such
 * lamp or character. */
static float greatest_light(const fly_play *play, float usual_height)
{
    const fly_stage_file *file = &play->file;
    float most = NAN;
    for (guint c = 0; c < file->characters->len; c++) {
        const fly_character *character = FLY_AT(file->characters, fly_character, c);
        const float height =
            (character->height > 0.0f ? character->height : usual_height) / (float)play->level->facts.unit;
        for (guint w = 0; w < character->waypoints->len; w++) {
            const fly_vec3 chest =
                fly_along(fly_scene_from_file(play->level, FLY_AT(character->waypoints, fly_waypoint, w)->position),
                          FLY_UP, 0.6f * height);
            for (guint i = 0; i < play->practicals->len; i++) {
                const fly_placed_light *lamp = FLY_AT(play->practicals, fly_placed_light, i);
                if (fly_lamp_is_near(lamp) && fly_largest(lamp->power) > 0.0f) {
                    most = fmaxf(most, fly_largest(fly_arriving_at(lamp, chest)));
                }
            }
        }
    }
    return most;
}

static void warn_of_guess(const fly_play *play)
{
    g_autofree char *name = g_strdup_printf("units of %g m", (double)play->file.unit);
    for (size_t i = 0; i < FLY_COUNT(units); i++) {
        if (units[i].metres == play->file.unit) {
            g_free(name);
            name = g_strdup(units[i].name);
        }
    }
    warn(play, "the level seems to be in %s, and is lit so; to be sure, give it a \"unit\"%s", name,
         play->file.version < 2 ? ", in \"version\": 2" : "");
}

/* Version 1 had no unit, and gave intensities at one unit's distance. That holds unless its lamps would give no light.
 */
void fly_play_settle_unit(fly_play *play)
{
    fly_stage_file *file = &play->file;
    const float guess = file->unit > 0.0f ? file->unit : guess_unit(play),
                light = greatest_light(play, FLY_USUAL_HEIGHT / guess);
    if (file->unit == 0.0f) {
        file->unit = file->version >= 2 || light < DARK ? guess : 1.0f;
        if (file->unit != 1.0f) {
            warn_of_guess(play);
        }
    }
    const float gain = 1.0f / (file->unit * file->unit);
    if (light * gain < DARK || light * gain > BURNING) {
        warn(play, "the practicals give the characters %s light; see their \"intensity\", and the level's \"unit\"",
             light * gain < DARK ? "next to no" : "far too much");
    }
    for (guint i = 0; i < play->practicals->len; i++) {
        fly_placed_light *lamp = FLY_AT(play->practicals, fly_placed_light, i);
        lamp->power = fly_scale(lamp->power, fly_lamp_is_near(lamp) ? gain : 1.0f);
        FLY_AT(play->level_lights, fly_listed_light, i)->light.power = lamp->power;
    }
    for (guint i = 0; i < file->characters->len; i++) {
        fly_character *character = FLY_AT(file->characters, fly_character, i);
        character->height = character->height > 0.0f ? character->height : FLY_USUAL_HEIGHT / file->unit;
        character->speed = character->speed > 0.0f ? character->speed : 0.7f * character->height;
    }
}
