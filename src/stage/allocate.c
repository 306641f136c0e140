/* Shares out the budget (ELE's Eq. 1). Each of its terms is a sum over lights, so the best allocation is the lights of
 * greatest utility. */
#include "stage/state.h"

#define FADE_SECONDS 1.1f
#define URGENT_FADE_SECONDS 0.7f /* for the focus */
#define AREA_FADE_SECONDS 1.8f

typedef struct candidate {
    fly_role role;
    int owner;
    float utility;
} candidate;

typedef struct ranking {
    const fly_stage *stage;
    int count;
    candidate candidates[FLY_MAX_STAGE_LIGHTS + 1]; /* the best first */
} ranking;

static int slot_for(const fly_stage *stage, fly_role role, int owner)
{
    for (int i = 0; i < stage->options.budget; i++) {
        const fly_slot *slot = &stage->slots[i];
        if (slot->is_used && !slot->is_orphan && slot->role == role && slot->owner == owner) {
            return i;
        }
    }
    return FLY_NO_INDEX;
}

/* `gains` is what the light adds to visibility, depth and modelling. One that is lit already gets a bonus, so that near
 * ties do not flicker. */
static void consider(ranking *best, fly_role role, int owner, float weight, fly_vec3 gains)
{
    const fly_stage *stage = best->stage;
    const float *weights = stage->mood.values + FLY_ALLOCATION_VISIBILITY, hysteresis = 1.0f + 0.5f * weights[3];
    const float threshold = best->count == stage->options.budget ? best->candidates[best->count - 1].utility : 0.01f;
    float utility = weight * fly_dot(gains, fly_load3(weights));
    if (utility * hysteresis <= threshold) {
        return;
    }
    int slot = slot_for(stage, role, owner), place = best->count;
    utility *= slot >= 0 && stage->slots[slot].is_wanted ? hysteresis : 1.0f;
    for (; place > 0 && best->candidates[place - 1].utility < utility; place--) {
        best->candidates[place] = best->candidates[place - 1];
    }
    best->candidates[place] = (candidate){role, owner, utility};
    best->count = fly_mini(best->count + 1, stage->options.budget);
}

static void rank_candidates(ranking *best)
{
    const fly_stage *stage = best->stage;
    for (int g = 0; g < stage->options.budget; g++) {
        const fly_group *group = &stage->groups[g];
        if (group->leader >= 0) {
            const float weight = stage->actor_states[group->leader].weight * (group->count > 1 ? 1.15f : 1.0f),
                        depth = group->leader == stage->focus ? 1.0f : 0.3f;
            consider(best, FLY_KEY, g, weight, fly_v3(1.0f, depth, 1.0f));
            consider(best, FLY_FILL, g, weight, fly_v3(0.2f + 0.6f * group->wrap, 0.1f * depth, 0.45f));
            consider(best, FLY_BACK, g, weight * (1.0f + stage->mood.values[FLY_BACK_LIGHTING]),
                     fly_v3(0.0f, 0.25f * depth, 0.3f * (1.0f - group->wrap)));
            if (stage->options.has_layers) { /* otherwise the key itself falls on the floor */
                consider(best, FLY_FLOOR_LIGHT, g, weight, fly_v3(0.25f, 0.2f * depth, 0.25f));
            }
        }
    }
    for (int k = 0; k < stage->member_count; k++) {
        const int actor = stage->members[k];
        const fly_actor_state *state = &stage->actor_states[actor];
        const float darkness = fly_clampf(1.0f - fly_head_model_of(stage, actor)->body_albedo / 0.15f, 0.0f, 1.0f);
        consider(best, FLY_EYE, actor, state->weight,
                 fly_v3((actor == stage->focus ? 0.7f : 0.1f) + 1.5f * state->need, 0.0f, 0.0f));
        consider(best, FLY_BODY, actor, state->weight,
                 fly_v3(0.2f * darkness + 0.5f * state->need + 0.6f * fly_lost_color(&stage->groups[state->group]),
                        0.0f, 0.0f));
    }
    for (int i = 0; i < FLY_MAX_AREAS; i++) {
        static const fly_vec3 gains[FLY_CLASS_COUNT] = {{1.0f, 0.5f, 0.0f}, {0.3f, 0.05f, 0.0f}, {0.3f, 0.0f, 0.0f}};
        if (stage->area_states[i].is_used) {
            const bool matters_less = stage->options.has_ambient && !stage->has_named_areas;
            consider(best, FLY_SET, i, stage->area_states[i].weight * (matters_less ? 0.6f : 1.0f),
                     gains[stage->area_states[i].area.kind]);
        }
    }
}

void fly_stage_release_slots(fly_stage *stage, fly_role first, fly_role last, int owner)
{
    for (fly_slot *slot = stage->slots; slot < stage->slots + stage->options.budget; slot++) {
        slot->is_orphan |= slot->role >= first && slot->role <= last && slot->owner == owner;
    }
}

static void fade(fly_stage *stage, fly_slot *slot, bool key_is_waiting)
{
    const bool is_urgent = slot->is_wanted ? slot->subject == stage->focus : key_is_waiting;
    const float seconds = is_urgent                           ? URGENT_FADE_SECONDS
                          : fly_role_is_for_level(slot->role) ? AREA_FADE_SECONDS
                                                              : FADE_SECONDS;
    slot->fade = fly_clampf(slot->fade + (slot->is_wanted ? stage->step : -stage->step) / seconds, 0.0f, 1.0f);
    slot->is_used = slot->is_wanted || slot->fade > 0.0f;
}

/* A light that is wanted waits for one that is not to fade out, so the budget always holds. */
void fly_stage_allocate(fly_stage *stage)
{
    fly_slot *const end = stage->slots + stage->options.budget;
    for (fly_slot *slot = stage->slots; slot < end; slot++) {
        slot->is_used &= !fly_is_cut(stage);
        slot->is_orphan |= slot->is_used && (slot->role == FLY_EYE || slot->role == FLY_BODY) &&
                           stage->actor_states[slot->owner].group < 0;
    }
    ranking best = {.stage = stage};
    rank_candidates(&best);
    for (fly_slot *slot = stage->slots; slot < end; slot++) {
        slot->is_wanted = false;
    }
    bool key_is_waiting = false;
    fly_slot *free_slot = stage->slots;
    for (const candidate *chosen = best.candidates; chosen < best.candidates + best.count; chosen++) {
        const int existing = slot_for(stage, chosen->role, chosen->owner);
        while (free_slot < end && free_slot->is_used) {
            free_slot++;
        }
        if (existing >= 0) {
            stage->slots[existing].is_wanted = true;
        } else if (free_slot < end) {
            *free_slot = (fly_slot){.is_used = true,
                                    .is_wanted = true,
                                    .is_new = true,
                                    .id = stage->next_id,
                                    .owner = chosen->owner,
                                    .subject = FLY_NO_INDEX,
                                    .role = chosen->role};
            stage->next_id = (stage->next_id + 1) & INT32_MAX / 2;
        } else {
            key_is_waiting |= chosen->role == FLY_KEY;
        }
    }
    for (fly_slot *slot = stage->slots; slot < end; slot++) {
        if (slot->is_used) {
            fade(stage, slot, key_is_waiting);
        }
    }
}
