/* A stage file's content, in the level file's coordinates. docs/stage.md defines the format. */
#ifndef FLY_PLAYBACK_STAGE_FILE_H
#define FLY_PLAYBACK_STAGE_FILE_H

#include "firefly/studio/play.h"
#include "studio/io/json.h"
#include "studio/scene/model/model.h"

#define FLY_USUAL_HEIGHT 1.75f /* of a character, in metres */

typedef struct fly_block {
    fly_double3 from, to;
    fly_material material;
} fly_block;

typedef struct fly_practical {
    fly_light_type type;
    fly_double3 position, target;
    fly_vec3 color;
    float intensity, radius, cone_degrees;
    bool casts_shadows;
} fly_practical;

typedef struct fly_stage_file_area {
    fly_double3 center;
    fly_stage_area area; /* but for its centre */
} fly_stage_file_area;

/* What a character faces or the camera aims at: a fixed place, or a character. */
typedef struct fly_aim_target {
    bool is_given;
    int character; /* or FLY_NONE */
    fly_double3 place;
} fly_aim_target;

typedef struct fly_waypoint {
    float time;
    fly_double3 position;
    fly_aim_target facing;
    const char *clip;
} fly_waypoint;

typedef struct fly_character {
    const char *name, *model, *clip, *idle, *head;
    float height, speed; /* 0 if they are left out, until the unit is settled */
    float importance, turn_degrees, exposure;
    bool is_grounded;
    fly_vec3 skin, clothes, hair;
    GArray *waypoints;
} fly_character;

typedef struct fly_camera_key {
    float time, fov_y_degrees;
    bool is_cut;
    fly_double3 position;
    int followed; /* the position is from this character's feet; or FLY_NONE */
    fly_aim_target target;
} fly_camera_key;

typedef struct fly_stage_file_cue {
    float time;
    int focus; /* or FLY_NONE */
    fly_mood mood;
} fly_stage_file_cue;

typedef struct fly_stage_file {
    json_t *root; /* holds the names */
    const char *path;
    GPtrArray *files, *names; /* `files` starts with the stage file itself */
    int version;
    float unit; /* in metres; 0 if it is left out, until it is settled */
    float duration, budget;
    fly_tone tone;
    const char *level;
    fly_vec3 up;
    bool keeps_level_lights;
    GArray *blocks, *practicals, *areas, *characters, *cameras, *cues;
    GArray *tension; /* of fly_vec3: time and value */
} fly_stage_file;

/* Clear `file` whatever this returns. Errors give the line or key, but not the path. */
fly_result fly_stage_file_read(fly_stage_file *file, const char *path, bool needs_camera, fly_error *error);
void fly_stage_file_clear(fly_stage_file *file);

#endif
