/* A rig in a form that can be blended with any other: each light's state at even moments of the loop. */
#ifndef FLY_DIRECTOR_SAMPLED_RIG_H
#define FLY_DIRECTOR_SAMPLED_RIG_H

#include "firefly/director.h"

enum { FLY_RIG_SAMPLES = 32 };

/* The slots after the key's. A light blends only with those that had its slot before. */
enum { FLY_FILL_ID = FLY_KEY_ID + 1, FLY_AMBIENT_ID, FLY_BACK_ID, FLY_SECOND_BACK_ID, FLY_HEADLIGHT_ID };
_Static_assert(FLY_HEADLIGHT_ID + 1 == FLY_DIRECTOR_LIGHTS, "each of a director's lights has a slot");

/* In radii. So far off, a point light differs from a directional one by a few per cent at the subject's edge. */
#define FLY_FAR_AWAY 40.0f

/* In the subject's space. */
typedef struct fly_light_sample {
    fly_vec3 direction;
    float log_distance;
    fly_vec3 value; /* what a white surface at the centre shows */
} fly_light_sample;

typedef struct fly_sampled_light {
    bool is_lit, moves, casts_shadows;
    bool is_frozen; /* its samples are in the space below, not in the present one */
    fly_light_type type;
    fly_area area;
    float size_degrees, feather, grade;
    fly_space frozen;
    fly_light_sample samples[FLY_RIG_SAMPLES]; /* only the first, unless it moves */
} fly_sampled_light;

typedef struct fly_sampled_rig {
    double start; /* of its blend */
    fly_tone tone;
    float reach;
    fly_subject_kind kind;

    uint64_t subject;
    fly_sphere local, world; /* round the subject: in its own coordinates, and as of the last frame */
    fly_vec3 velocity;
    bool is_coasting; /* the host has turned to another subject */

    fly_sampled_light lights[FLY_DIRECTOR_LIGHTS];
} fly_sampled_rig;

/* Sets the tone, reach and lights. The loop is started where the key best matches that of the sampled rig's former
 * content. */
void fly_sample_rig(fly_sampled_rig *sampled_rig, const fly_rig *rig, const fly_space *space);

fly_light_sample fly_light_sample_at(const fly_sampled_light *light, float phase);

static inline fly_role fly_role_of(int id)
{
    static const fly_role roles[FLY_DIRECTOR_LIGHTS] = {FLY_KEY, FLY_FILL, FLY_AMBIENT, FLY_BACK, FLY_BACK, FLY_EXTRA};
    return roles[id];
}

fly_light_sample fly_sample_light(const fly_rig *rig, size_t index, const fly_space *space, float phase);

#endif
