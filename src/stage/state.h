/* What the parts of a stage share. Each frame runs them in this order:
 *
 *     groups -> areas -> colours -> room -> allocation -> angles -> placement -> visibility -> metering -> output */
#ifndef FLY_STAGE_STATE_H
#define FLY_STAGE_STATE_H

#include "core/optimize/optimizer.h"
#include "core/rig/emitters.h"
#include "core/surface/space.h"
#include "firefly/shading.h"
#include "firefly/stage.h"

enum { FLY_DETAILED_MEMBERS = 3 }; /* of each group: at a cut, only these get rays and every round of metering */
enum { FLY_HEAD_DIRECTIONS = 64 }; /* of a head sample's `hidden`, on fly_spiral_point */
enum { FLY_NO_INDEX = -1, FLY_MAX_FOUND_AREAS = 16, FLY_MAX_SOURCES = FLY_MAX_STAGE_LIGHTS + FLY_MAX_LAMPS };

#define FLY_MID_SKIN_LIGHTNESS 53.5f /* L* */

/* A slot's role: the twin of a group's key on the level's layer, which casts the group's shadows. Hosts see it as
 * FLY_SET. */
#define FLY_FLOOR_LIGHT FLY_EXTRA

enum { FLY_MAX_REGIONS = 3 };

/* The light on a head. Each region is one of its main colours, and is read on its own lit side. */
typedef struct fly_metered {
    struct fly_region_reading {
        float weight; /* they sum to 1 */
        float given;  /* practicals, and spill from others' lights */
        float shared; /* its group's lights, at a gain of 1 */
        float eye;    /* an eye light at a level of 1 */
    } regions[FLY_MAX_REGIONS];
    float wanted;
} fly_metered;

typedef struct fly_actor_state {
    float weight;        /* 1 for the focus; 0 out of sight */
    bool is_hidden;      /* behind the level */
    bool has_visibility; /* raw_visibility has been measured */
    int group;
    float need; /* the share of its light that its group does not give it */
    fly_metered metered;
    float skin_luminance;
    float saturation;    /* the share of its group's colour that its skin allows */
    fly_vec3 unlit_side; /* the way that the head faces where light is short and its eye light misses; or 0 */
    /* Of each slot's light, then of each practical. Rays give the raw value every few frames, and the meter reads the
     * smoothed one, so that a passing shadow makes no step in the light. */
    float raw_visibility[FLY_MAX_SOURCES], smoothed_visibility[FLY_MAX_SOURCES];
} fly_actor_state;

/* Characters who stand close together, and share key, fill and back light. */
typedef struct fly_group {
    int leader;       /* FLY_NO_INDEX if it is free */
    int first, count; /* in the stage's members, the leader first */
    bool has_angle;
    fly_vec3 key, wanted_key; /* from the leader's head */
    float gain;               /* the key's value there. 0 until it is metered */
    float side;               /* of the key: 1 on the camera's right, -1 on its left */
    float wrap;               /* 0 for a key that shows the face, to 1 for one that leaves that to the fill */
    fly_vec3 color;           /* that the key would have, if skin allowed it */
    float saturation, wanted_saturation; /* the share of that which its members' skin allows */
} fly_group;

typedef struct fly_area_state {
    bool is_used;
    fly_stage_area area;
    float weight, unseen_seconds;
} fly_area_state;

/* One light of the budget. */
typedef struct fly_slot {
    bool is_used, is_wanted, is_new;
    bool is_orphan; /* its owner is gone, and it only fades */
    int id, owner;  /* a group, an actor or an area, by its role */
    int subject;    /* the actor that it follows */
    fly_role role;
    fly_class kind;
    float fade, level; /* the level is its value at the anchor */
    float ceiling;     /* of the level, so that its spill does not overexpose the focus */
    float share;       /* of its group's gain */
    float headroom;    /* of a light on the level: the share of its level that leaves no hot spot */
    fly_vec3 anchor, direction, velocity, aim_offset, tint;
    float distance, target_distance, half_angle; /* the distance eases to its target, which keeps clear of walls */
    fly_placed_light placed;                     /* of level 1 */
} fly_slot;

/* A search for one group's key, spread over frames. */
typedef struct fly_angle_search {
    fly_optimizer optimizer;
    int group; /* or FLY_NO_INDEX */
} fly_angle_search;

/* Oklab's a and b of a light's colour, times 100, and the L* that it should give. */
typedef struct fly_tint {
    float a, b, lightness;
} fly_tint;

struct fly_stage {
    fly_arena arena;
    fly_stage_options options;
    fly_mood mood, given_mood; /* the first has its weights filled in */
    fly_head plain_head;
    fly_vec3 head_directions[FLY_HEAD_DIRECTIONS];
    fly_sample_block clay; /* which the meter copies, and gives places and normals */
    size_t practical_count;
    fly_placed_light practicals[FLY_MAX_LAMPS];
    fly_vec3 filters[FLY_MAX_LAMPS]; /* bring each to the mood's colour, and keep its luminance */
    float dimmers[FLY_MAX_LAMPS], wanted_dimmers[FLY_MAX_LAMPS]; /* on the cast; without gels, on the level too */
    float gains[FLY_MAX_LAMPS];
    fly_layer_colors gels[FLY_MAX_LAMPS];

    /* The room, which changes slowly. */
    float background_gain; /* from the mood's background exposure */
    float level_dimmer;    /* of all practicals */
    float filter_share;    /* 0 leaves the practicals their own colours */
    fly_vec3 room_color;   /* of the practicals round the camera's subject */
    fly_layer_colors ambient;

    /* This frame. */
    fly_stage_moment now;
    fly_space camera_space; /* the camera's place and axes */
    float step;             /* seconds since the last; INFINITY in a cut, which ends all easing */
    bool has_started;
    unsigned frame;
    fly_vec3 focus_place, focus_velocity;
    int focus, next_id, next_group;
    int sighted_actor;                  /* the focus when the next was last measured */
    bool is_in_sight[FLY_HEAD_SAMPLES]; /* each sample of its head is in the frame, and not behind the level */

    fly_actor_state *actor_states;
    int *members, *served;
    int member_count;
    fly_group groups[FLY_MAX_STAGE_LIGHTS];
    fly_area_state area_states[FLY_MAX_AREAS];
    bool has_named_areas;
    fly_slot slots[FLY_MAX_STAGE_LIGHTS];
    fly_angle_search angle_searches[2]; /* the focus's, and one that takes the other groups in turn */

    fly_optimizer color_search;
    bool are_colors_stale;
    fly_tint wanted_tints[FLY_CLASS_COUNT], tints[FLY_CLASS_COUNT];
    fly_vec3 colors[FLY_CLASS_COUNT];
    float flicker, flicker_phases[3];

    fly_stage_light lights[FLY_MAX_STAGE_LIGHTS];
    fly_stage_lighting lighting;
};

/* The share of the way to a target that this frame covers. */
static inline float fly_ease(const fly_stage *stage, float per_second)
{
    return 1.0f - expf(-per_second * stage->step);
}

static inline bool fly_is_cut(const fly_stage *stage)
{
    return stage->step == INFINITY;
}

static inline float fly_slot_strength(const fly_slot *slot)
{
    return slot->fade * slot->fade * (3.0f - 2.0f * slot->fade);
}

static inline bool fly_role_is_shared(fly_role role)
{
    return role <= FLY_BACK;
}

static inline bool fly_role_is_for_level(fly_role role)
{
    return role == FLY_SET || role == FLY_FLOOR_LIGHT;
}

static inline bool fly_slot_is_on_cast(const fly_stage *stage, const fly_slot *slot)
{
    return !fly_role_is_for_level(slot->role) || !stage->options.has_layers;
}

/* The share of its colour that the key has given up for the skin's sake. */
static inline float fly_lost_color(const fly_group *group)
{
    return fly_clampf(1.0f - group->saturation, 0.0f, 1.0f);
}

/* Scaled to a luminance of 1. */
static inline fly_vec3 fly_chromaticity(fly_vec3 color)
{
    return fly_luminance(color) > 0.0f ? fly_scale(color, 1.0f / fly_luminance(color)) : fly_splat(1.0f);
}

/* What a practical gives a place, with its filter and without its dimmer. */
static inline fly_vec3 fly_practical_on(const fly_stage *stage, size_t index, fly_vec3 place, fly_vec3 *to_light)
{
    return fly_mul(fly_light_on(&stage->practicals[index], place, to_light), stage->filters[index]);
}

static inline float fly_level_dimmer(const fly_stage *stage, size_t index)
{
    return stage->options.has_gels ? stage->level_dimmer : stage->dimmers[index];
}

static inline const fly_head *fly_head_model_of(const fly_stage *stage, int actor)
{
    return stage->now.actors[actor].head_model ? stage->now.actors[actor].head_model : &stage->plain_head;
}

static inline fly_vec3 fly_chest_of(const fly_actor *actor)
{
    return fly_along(actor->head.center, FLY_UP, -0.3f * actor->height);
}

static inline fly_vec3 fly_to_camera(const fly_stage *stage, fly_vec3 from)
{
    return stage->now.camera.orthographic
               ? stage->camera_space.back
               : fly_unit_or(fly_sub(stage->camera_space.center, from), stage->camera_space.back);
}

static inline fly_vec3 fly_horizontal(fly_vec3 direction)
{
    return fly_unit(fly_v3(direction.x, 0.0f, direction.z));
}

/* A head's own axes, with the face towards `back`. It turns and nods, and is taken not to roll. */
static inline fly_space fly_head_axes(fly_vec3 facing)
{
    const fly_vec3 ahead = fly_unit_or(facing, fly_v3(0.0f, 0.0f, 1.0f)),
                   right = fly_unit_or(fly_cross(FLY_UP, ahead), fly_v3(1.0f, 0.0f, 0.0f));
    return (fly_space){.right = right, .up = fly_cross(ahead, right), .back = ahead};
}

/* How much the shadow side gets, from about 1 for flat light to 0. */
static inline float fly_stage_fill_ratio(const fly_stage *stage)
{
    const float *mood = stage->mood.values;
    return exp2f(-3.0f * mood[FLY_CONTRAST] - 1.6f * mood[FLY_TENSION] + 0.6f * (mood[FLY_VISIBILITY] - 0.5f));
}

/* Linear luminance from L*. */
static inline float fly_luminance_of_lightness(float lightness)
{
    float root = (lightness + 16.0f) / 116.0f;
    return root * root * root;
}

/* mood.c */
fly_result fly_mood_check(const fly_mood *mood, fly_error *error);
fly_mood fly_mood_complete(const fly_mood *given);

/* colors.c */
/* The light that shows a surface of this luminance at the class's lightness. */
float fly_stage_level_for(const fly_stage *stage, fly_class kind, float luminance);
/* A class's light, of luminance 1, among practicals of this colour. */
fly_vec3 fly_stage_color_for(const fly_stage *stage, fly_class kind, fly_vec3 practicals);
/* The share of `color` that `strength` of light may have beside what is `given`, before skin looks wrong. */
float fly_stage_saturation_for(const fly_stage *stage, fly_vec3 skin, fly_vec3 given, float strength, fly_vec3 color);

/* room.c: the light on the level. */
void fly_stage_update_room(fly_stage *stage);
/* Sets a new area light's direction, distance and headroom. */
void fly_stage_site_area_light(const fly_stage *stage, fly_slot *slot);
/* The share of its level that a placed light can have, as far as these rays tell, without a hot spot. */
float fly_stage_headroom(const fly_stage *stage, const fly_slot *slot, int ray_count);
float fly_stage_area_level(const fly_stage *stage, const fly_slot *slot);
float fly_stage_floor_level(const fly_stage *stage, const fly_slot *slot);

/* visibility.c: all rays to the host. */
void fly_stage_cast(const fly_stage *stage, const fly_ray *rays, size_t count, bool *blocked);
bool fly_stage_is_blocked(const fly_stage *stage, fly_ray ray);
/* How far the ray gets before a wall, to a few per cent under. */
float fly_stage_free_distance(const fly_stage *stage, fly_ray ray, float least);
bool fly_stage_is_in_frame(const fly_stage *stage, fly_sphere sphere);
void fly_stage_update_visibility(fly_stage *stage);

void fly_stage_group(fly_stage *stage);
void fly_stage_find_areas(fly_stage *stage);
bool fly_stage_prepare_colors(fly_stage *stage);
void fly_stage_choose_colors(fly_stage *stage);
void fly_stage_allocate(fly_stage *stage);
bool fly_stage_prepare_angles(fly_stage *stage);
void fly_stage_choose_angles(fly_stage *stage);
void fly_stage_place(fly_stage *stage);
void fly_stage_prepare_meter(fly_stage *stage);
void fly_stage_meter(fly_stage *stage);

/* Makes orphans of the owner's lights that have these roles. They fade out where they are. */
void fly_stage_release_slots(fly_stage *stage, fly_role first, fly_role last, int owner);

#endif
