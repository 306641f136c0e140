/* A stage file, played: its level, its characters on their way, its camera, and the lights that the stage gives them.
 */
#ifndef FIREFLY_STUDIO_PLAY_H
#define FIREFLY_STUDIO_PLAY_H

#include "firefly/stage.h"
#include "firefly/studio/render.h"

#define FLY_STAGE_FILE_VERSION 2

typedef struct fly_play fly_play;

/* What is pointed to must outlive the play. */
typedef struct fly_play_options {
    float aspect;
    int thread_count;
    const char *const
        *settings; /* "NAME=VALUE" of the mood, or `budget`, over all that the file says. Ended by NULL, or NULL */
    void (*warn)(void *user, const char *message);
    void *user;
    const fly_host *host; /* optional: for its tone curve, and without layers of light */
    float exposure;       /* in stops */
    bool is_for_plan;     /* the file may lack a camera; it then cannot be played */
} fly_play_options;

typedef struct fly_play_facts {
    double duration;
    int budget;
    size_t character_count;
    const char *const *names; /* of the characters */
    const char *const *files; /* all that were read, ended by NULL */
    const fly_scene *level;
} fly_play_facts;

typedef struct fly_play_frame {
    double seconds;
    bool is_cut, is_in_cue; /* `is_in_cue`: within two seconds after a cue */
    fly_camera camera;
    const fly_scene *scene; /* level and cast together */
    fly_tracer *tracer;
    const fly_actor *actors;
    const fly_stage_lighting *lighting;
    fly_light_list lights, level_lights; /* the stage's with the dimmed practicals; and the practicals alone */
    double update_seconds;               /* that fly_stage_update took */
} fly_play_frame;

/* Errors name the file, and the line or key. A wrong setting in the options is FLY_ERROR_ARGUMENT. */
FLY_API fly_play *fly_play_load(const char *path, const fly_play_options *options, fly_error *error);
FLY_API void fly_play_destroy(fly_play *play);
FLY_API const fly_play_facts *fly_play_describe(const fly_play *play);

FLY_API void fly_play_set_aspect(fly_play *play, float aspect);

/* The frame holds until the next call. Going back is a cut. */
FLY_API const fly_play_frame *fly_play_advance(fly_play *play, double seconds, fly_error *error);

/* The level from above, with a grid in the file's coordinates, its practicals, waypoints and cameras: SVG text of this
 * size in pixels. Free it with g_free. */
FLY_API char *fly_play_plan_view(const fly_play *play, int width, int height, fly_error *error);

/* Fails as fly_play_load would for these settings. */
FLY_API fly_result fly_play_check_settings(const char *const *settings, fly_error *error);

/* Scores a play's frames as they are drawn, beside the level's own lights and a three-point rig fixed to the camera.
 * docs/stage.md defines each measure. */
typedef struct fly_play_metrics fly_play_metrics;

FLY_API fly_play_metrics *fly_play_metrics_create(const fly_play *play);
FLY_API void fly_play_metrics_destroy(fly_play_metrics *metrics);

/* Adds the play's present frame. */
FLY_API void fly_play_metrics_add(fly_play_metrics *metrics);

/* A new jansson object. */
FLY_API struct json_t *fly_play_metrics_describe(const fly_play_metrics *metrics);

#endif
