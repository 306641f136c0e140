#ifndef FLY_PLAYBACK_PLAY_H
#define FLY_PLAYBACK_PLAY_H

#include "studio/playback/character_model.h"

typedef struct fly_play_overrides {
    int budget; /* or 0 */
    fly_mood style, mood;
    bool has_style, is_set[FLY_MOOD_SETTING_COUNT];
} fly_play_overrides;

fly_result fly_play_parse_settings(const char *const *settings, fly_play_overrides *overrides, fly_error *error);

struct fly_play {
    fly_play_options options;
    fly_play_facts facts;
    fly_stage_file file;
    GPtrArray *files;

    fly_scene *level,
        combined; /* `combined` adds the characters: it owns its meshes and parts, and borrows the rest from `level` */
    fly_tracer *level_tracer;
    fly_character_model *models;
    fly_actor *actors;
    GArray *practicals, *lights, *level_lights; /* of fly_placed_light, then twice of fly_listed_light */

    fly_stage *stage;
    fly_play_overrides overrides;
    guint shot;
    fly_play_frame frame;
};

static inline bool fly_lamp_is_near(const fly_placed_light *lamp)
{
    return lamp->type == FLY_LIGHT_POINT || lamp->type == FLY_LIGHT_SPOT;
}

/* Once the practicals are placed: fills in the file's unit, heights and speeds, and scales the practicals to it. */
void fly_play_settle_unit(fly_play *play);

#endif
