/* The sampled rigs in play. Each fades in over the blend time, on top of whatever mixture came before it, so the lights
 * are always a weighted mean of sampled rigs, and neither their positions nor their velocities jump, however often a
 * new one comes (after Stoppel et al. 2019, Eq. 3). */
#ifndef FLY_BLEND_H
#define FLY_BLEND_H

#include "core/director/sampled_rig.h"
#include "core/director/view_state.h"

enum { FLY_MOST_SAMPLED_RIGS = 16 };

typedef struct fly_mixer {
    int first, count;
    float weights[FLY_MOST_SAMPLED_RIGS]; /* oldest first */
    fly_space space;
    fly_anchor anchors[FLY_ROLE_COUNT];                  /* by role */
    fly_sampled_rig sampled_rigs[FLY_MOST_SAMPLED_RIGS]; /* a ring */
} fly_mixer;

static inline const fly_sampled_rig *fly_mixer_sampled_rig(const fly_mixer *mixer, int age)
{
    return &mixer->sampled_rigs[(mixer->first + age) % FLY_MOST_SAMPLED_RIGS];
}

static inline const fly_sampled_rig *fly_mixer_newest(const fly_mixer *mixer)
{
    return fly_mixer_sampled_rig(mixer, mixer->count - 1);
}

/* There must be room. Anchored lights are taken from the sampled rig before it. */
void fly_mixer_add(fly_mixer *mixer, const fly_sampled_rig *sampled_rig, double start);

/* Ends every blend at once. */
void fly_mixer_snap(fly_mixer *mixer);

/* After `anchors` has changed. Each light stays just where it is. */
void fly_mixer_apply_anchors(fly_mixer *mixer);

/* Says where a subject is that no search has measured yet. There must be one sampled rig. */
void fly_mixer_guess_subject(fly_mixer *mixer, const fly_view_state *now, fly_sphere world);

/* Sets the weights, and the space's centre and radius. `step` is the time since the last call. */
void fly_mixer_advance(fly_mixer *mixer, const fly_view_state *now, double seconds, float step, float blend_seconds);

/* One light of the mixture, in the mixer's space. */
typedef struct fly_mixed_light {
    fly_light_sample sample;
    fly_light_type type;
    fly_area area;
    float size_degrees, shadow_strength;
    float feather, grade; /* of a box or a strip */
    bool moves;
} fly_mixed_light;

fly_mixed_light fly_mixer_light(const fly_mixer *mixer, int id, float phase);

/* The same blend for two lights of a director's rigs: moves one a share of the way to the other. */
void fly_light_blend(fly_light *light, const fly_light *target, float share);

#endif
