/* Lights a whole scene with several characters, on a budget of lights. It is after ELE (Seif El-Nasr and Horswill,
 * 2004), but meters the light that falls on each face, and is steered by a style and five sliders.
 *
 *     fly_stage *stage = fly_stage_create(&options, &error);
 *     each frame:
 *         const fly_stage_lighting *lighting = fly_stage_update(stage, &(fly_stage_moment){seconds, camera, actors,
 * count}, &error);
 *
 * The world's up is +Y, and its units are any. One thread at a time may call a stage. It starts no thread. */
#ifndef FIREFLY_STAGE_H
#define FIREFLY_STAGE_H

#include "firefly/director.h"
#include "firefly/match.h"

enum {
    FLY_HEAD_SAMPLES = 128,
    FLY_MAX_STAGE_LIGHTS = 64,
    FLY_MAX_AREAS = 64,
    FLY_MAX_PALETTE = 8,
    FLY_MAX_ACTORS = 65536
};

/* What the stage meters of a character: samples of its head, and the albedo of the rest. Plain data, which any number
 * of actors may share. */
typedef struct fly_head {
    struct fly_head_sample {
        fly_vec3 place, normal; /* from the head's centre, in its radii, with the face towards +Z */
        float area;
        fly_material material;
        uint64_t hidden; /* a bit for each of 64 directions in which the character itself is in the way */
    } samples[FLY_HEAD_SAMPLES];
    float body_albedo;
} fly_head;

/* A round head of one material. */
FLY_API fly_head fly_head_plain(fly_material skin, float body_albedo);

/* The mean over the meshes' area, halfway between luminance and the strongest channel. Indices must be in range. */
FLY_API float fly_geometry_albedo(const fly_geometry *geometry);

/* Samples a character's meshes, and their `paint`, in any pose. `facing` is the way the face looks. */
FLY_API fly_result fly_head_measure(const fly_geometry *geometry, fly_sphere head, fly_vec3 facing,
                                    fly_head *head_model, fly_error *error);

/* Optional, after fly_head_measure: finds the shadows that the character casts on its own head, which makes the meter
 * more exact. `rays` are against the character alone, in the same pose. */
FLY_API void fly_head_find_shadows(fly_head *head_model, fly_sphere head, fly_vec3 facing, fly_rays rays);

/* Their names in 0.2. */
typedef fly_head fly_figure;
#define fly_figure_plain fly_head_plain
#define fly_figure_measure fly_head_measure

/* A character in one frame. Its place in the host's array is its id, and must not change. */
typedef struct fly_actor {
    fly_sphere head;
    fly_vec3 facing;            /* the way that the face looks, up and down too */
    float height;               /* of the whole character, which sets the scale of its lights */
    float importance;           /* the greatest is the focus. 0 leaves it out */
    const fly_head *head_model; /* NULL for middling skin and clothes */
    float exposure;             /* stops added to its own light, from -10 to 10 */
} fly_actor;

typedef enum fly_class { FLY_FOCUS, FLY_NON_FOCUS, FLY_BACKGROUND, FLY_CLASS_COUNT } fly_class;

/* A part of the level that is worth light. Its centre must be in the open, not within a wall. */
typedef struct fly_stage_area {
    fly_sphere bounds;
    fly_class kind;
    float importance; /* 0 to 1 */
    float albedo;     /* 0 for the level's */
} fly_stage_area;

/* The settings of a mood. fly_mood_setting_at describes each. */
typedef enum fly_mood_setting {
    FLY_VISIBILITY,
    FLY_REALISM,
    FLY_CONTRAST,
    FLY_MOOD_WARMTH,
    FLY_TENSION, /* the five sliders */
    FLY_MOOD_AZIMUTH,
    FLY_MOOD_ELEVATION,
    FLY_HUE,
    FLY_SATURATION,
    FLY_LIGHTNESS,
    FLY_UNDER_LIGHTING,
    FLY_BACK_LIGHTING,
    FLY_FLICKER,
    FLY_FLICKER_RATE,
    FLY_ALLOCATION_VISIBILITY,
    FLY_ALLOCATION_DEPTH,
    FLY_ALLOCATION_MODELLING,
    FLY_ALLOCATION_CONTINUITY, /* ELE's weights from here on */
    FLY_ANGLE_VISIBILITY,
    FLY_ANGLE_CONTINUITY,
    FLY_ANGLE_MOOD,
    FLY_ANGLE_PRACTICALS,
    FLY_COLOR_DEPTH,
    FLY_COLOR_CONTRAST,
    FLY_COLOR_HUE,
    FLY_COLOR_SATURATION,
    FLY_COLOR_LIGHTNESS,
    FLY_COLOR_WARMTH,
    FLY_COLOR_PALETTE,
    FLY_COLOR_CONTINUITY,
    FLY_SIDE_LIGHTING, /* from here on, not weights */
    FLY_BACKGROUND_EXPOSURE,
    FLY_BACKGROUND_HUE,
    FLY_BACKGROUND_SATURATION,
    FLY_SKIN_TOLERANCE,
    FLY_MOOD_SETTING_COUNT
} fly_mood_setting;

/* Plain data. NAN leaves a value to the sliders. */
typedef struct fly_mood {
    float values[FLY_MOOD_SETTING_COUNT];
    int palette_count;
    fly_vec3 palette[FLY_MAX_PALETTE]; /* linear. Only their hue and saturation count */
} fly_mood;

FLY_API const char *const fly_class_names[];
FLY_API const char *const fly_style_names[]; /* the first is the default */

/* NULL past the last. */
FLY_API const fly_setting_info *fly_mood_setting_at(size_t index);

FLY_API fly_result fly_mood_of_style(const char *name, fly_mood *mood, fly_error *error);
FLY_API fly_mood fly_mood_of_look(const fly_look *look);
FLY_API fly_result fly_mood_set(fly_mood *mood, const char *name, float value, fly_error *error);
FLY_API fly_result fly_mood_assign(fly_mood *mood, const char *assignments, fly_error *error); /* as for a goal */

typedef struct fly_stage fly_stage;

typedef struct fly_stage_options {
    size_t struct_size; /* set by fly_default_stage_options, so that fields can be added */
    int budget;         /* of lights, those that are fading included */
    int most_actors;
    fly_tone tone;
    float level_albedo; /* the mean of its walls and floors */
    fly_rays
        rays; /* against the level, without the characters. Without them there are no walls, and no area is found */
    bool has_layers;  /* the host can keep a light to the cast or to the level. That keeps pools of light from following
                         people */
    float exposure;   /* stops added to the light that the meter asks for */
    bool has_ambient; /* the host adds the lighting's `ambient`. Otherwise spots alone light the level */
    bool has_gels;    /* the host has layers, and applies the lighting's `gels` in place of `practical_gains` */
} fly_stage_options;

static inline fly_stage_options fly_default_stage_options(void)
{
#ifdef __cplusplus
    fly_stage_options options = {};
#else
    fly_stage_options options = {0};
#endif
    options.struct_size = sizeof options;
    options.budget = 12;
    options.most_actors = 32;
    options.tone = FLY_TONE_NEUTRAL;
    options.level_albedo = 0.4f;
    options.has_layers = true;
    return options;
}

/* `options` may be NULL. */
FLY_API fly_stage *fly_stage_create(const fly_stage_options *options, fly_error *error);
FLY_API void fly_stage_destroy(fly_stage *stage);

/* Each is copied, and may be called in any frame. The lights glide to what is new. */
FLY_API fly_result fly_stage_set_mood(fly_stage *stage, const fly_mood *mood, fly_error *error);
FLY_API fly_result fly_stage_set_practicals(fly_stage *stage, const fly_placed_light *lamps, size_t count,
                                            fly_error *error);

/* With none, areas are found in what the camera sees. */
FLY_API fly_result fly_stage_set_areas(fly_stage *stage, const fly_stage_area *areas, size_t count, fly_error *error);

typedef struct fly_stage_moment {
    double seconds; /* on any clock. Going back is a cut */
    fly_camera camera;
    const fly_actor *actors;
    size_t actor_count;
    bool is_cut; /* the lights snap to the new view */
} fly_stage_moment;

#define fly_duty_names fly_role_names /* its name in 0.2 */

/* A light, and whom or what the stage has assigned it to. */
typedef struct fly_stage_light {
    fly_live_light light; /* a spot. Its id lasts from fading in to fading out, and is not used again */
    fly_role duty;        /* light.role, under its name in 0.2 */
    fly_class kind;
    bool is_on_cast, is_on_level; /* its layers. Both, for a host that has none */
    const int *actors;            /* whom it is for, the one that it is aimed at first */
    size_t actor_count;
    int area; /* which of the host's it is for, or -1 */
} fly_stage_light;

/* A linear colour for each layer. They are equal for a host that has no layers. */
typedef struct fly_layer_colors {
    fly_vec3 on_cast, on_level;
} fly_layer_colors;

typedef struct fly_stage_lighting {
    size_t light_count;
    const fly_stage_light *lights;
    const float *practical_gains; /* a dimmer for each practical, from 0 to 1 */
    int focus;                    /* the actor, or -1 */
    bool has_snapped;
    fly_layer_colors ambient;     /* the room's bounced light, as the value of a white surface. It is not budgeted */
    const fly_layer_colors *gels; /* for each practical, what to multiply its colour by */
} fly_stage_lighting;

/* The call of each frame. It never allocates, and its work is bounded. The result holds until the next call; it is NULL
 * if the moment is not valid, and then nothing has changed. */
FLY_API const fly_stage_lighting *fly_stage_update(fly_stage *stage, const fly_stage_moment *now, fly_error *error);

#endif
