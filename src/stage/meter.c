/* Sets each light's strength. A face is metered on the light that falls on it, so dark and pale skin get the same. A
 * group's key is set for whoever needs least, and eye lights make up the rest. */
#include "core/shading/rows.h"
#include "stage/head_view.h"

#define MAX_LOG_RATE 2.4f /* of a light's change, in its logarithm a second */
#define EASING 8.0f
#define EYE_GLINT 0.06f    /* of the key: an eye light's least */
#define SPILL_SHARE 0.25f  /* of the focus's light, that one light of another may give it */
#define EVENING_COST 0.12f /* of an eye light, which flattens, against an error of exposure */
#define GREATEST_GAIN 3.0f
#define BURNING_GAIN 1.6f /* beyond this a key burns what faces it, so an eye light takes over if there is one */

enum { METER_INTERVAL = 4, METERED_PER_FRAME = 16, CUT_ROUNDS = 5 };

/* About the most that a light will give the focus's head within the next moment. Dimming takes that long. */
static float predict_spill(const fly_stage *stage, const fly_placed_light *light, float visibility)
{
    const fly_actor *focus = &stage->now.actors[stage->focus];
    float most = 0.0f;
    for (int k = 0; k < 3; k++) {
        const fly_vec3 place = fly_along(focus->head.center, stage->focus_velocity, 0.35f * (float)k);
        fly_vec3 to_light;
        float value = fly_luminance(fly_light_on(light, place, &to_light));
        value *=
            light->type == FLY_LIGHT_AMBIENT ? 0.9f
            : stage->options.has_gels
                ? 0.8f
                : 0.15f + 0.6f * fly_frontal_share(fly_v3(0.0f, 0.0f, fly_dot(to_light, fly_to_camera(stage, place))));
        const bool needs_ray = visibility < 0.5f && value > fly_maxf(most, 0.3f) && light->casts_shadows;
        const bool is_shaded =
            needs_ray &&
            fly_stage_is_blocked(stage, fly_ray_towards(place, light->position, light->type == FLY_LIGHT_DIRECTIONAL));
        most = fly_maxf(most, is_shaded || (visibility < 0.5f && !needs_ray) ? value * visibility : value);
    }
    return most;
}

/* The most that a light may have without burning a spot on someone who stands close in front of it. */
static float ceiling_among_neighbours(const fly_stage *stage, const fly_slot *slot)
{
    float least = INFINITY;
    for (int k = 0; k < stage->member_count; k++) {
        const fly_actor *actor = &stage->now.actors[stage->members[k]];
        const fly_vec3 to_head = fly_sub(actor->head.center, slot->placed.position);
        if (stage->members[k] == slot->subject || fly_dot(to_head, to_head) > slot->distance * slot->distance) {
            continue;
        }
        const fly_sphere parts[] = {actor->head, {fly_chest_of(actor), 0.14f * actor->height}};
        for (const fly_sphere *part = parts; part < parts + FLY_COUNT(parts); part++) {
            const fly_vec3 offset = fly_sub(part->center, slot->placed.position);
            const float distance = fly_length(offset) + 1e-30f,
                        gap = fly_maxf(distance - part->radius, 0.0f) / slot->distance;
            const float inside = fly_clampf(
                ((fly_dot(offset, slot->placed.aim) + 0.5f * part->radius) / distance - slot->placed.cos_outer) /
                    (slot->placed.cos_inner - slot->placed.cos_outer),
                1e-3f, 1.0f);
            least = fly_minf(least, gap * gap / (inside * inside));
        }
    }
    return exp2f(stage->options.exposure) * least;
}

/* Caps the lights of others, so that they dim as the focus passes through them. */
static void limit_spill(fly_stage *stage, float wanted)
{
    const int group = stage->actor_states[stage->focus].group;
    for (int i = 0; i < stage->options.budget; i++) {
        fly_slot *slot = &stage->slots[i];
        const bool serves_focus = slot->subject == stage->focus ||
                                  (fly_role_is_shared(slot->role) && slot->owner == group && !slot->is_orphan);
        if (slot->is_used && !serves_focus && fly_slot_is_on_cast(stage, slot)) {
            slot->ceiling =
                SPILL_SHARE * wanted /
                fly_maxf(predict_spill(stage, &slot->placed, stage->actor_states[stage->focus].raw_visibility[i]),
                         1e-6f);
            slot->ceiling = fly_minf(
                slot->ceiling, fly_role_is_for_level(slot->role) ? INFINITY : ceiling_among_neighbours(stage, slot));
        } else {
            slot->ceiling = slot->is_used && slot->role == FLY_BODY ? ceiling_among_neighbours(stage, slot) : INFINITY;
        }
    }
}

/* Practicals that would overexpose the focus are dimmed, each in proportion to what it gives. With gels that
 * leaves the level alone, so the key can take over more of their work, and their shadows make less of a step. */
static void set_dimmers(fly_stage *stage, float wanted)
{
    float total = 1e-9f, strongest = 1e-9f, lights[FLY_MAX_LAMPS];
    for (size_t i = 0; i < stage->practical_count; i++) {
        total += lights[i] = predict_spill(stage, &stage->practicals[i],
                                           stage->actor_states[stage->focus].raw_visibility[FLY_MAX_STAGE_LIGHTS + i]);
        strongest = fly_maxf(strongest, lights[i]);
    }
    const float lost = fly_lost_color(&stage->groups[stage->actor_states[stage->focus].group]),
                share = 0.25f * stage->mood.values[FLY_REALISM];
    const float allowed = wanted * (stage->options.has_gels ? (0.12f + share) * (1.0f - 0.5f * lost) : 0.38f + share),
                excess = fly_maxf(total / allowed - 1.0f, 0.0f);
    for (size_t i = 0; i < stage->practical_count; i++) {
        stage->wanted_dimmers[i] =
            fly_clampf(1.0f / (1.0f + 1.15f * excess * lights[i] / strongest), 0.02f, stage->level_dimmer);
    }
}

static float wanted_light(const fly_stage *stage, int actor)
{
    return exp2f(stage->now.actors[actor].exposure) *
           fly_stage_level_for(stage, actor == stage->focus ? FLY_FOCUS : FLY_NON_FOCUS,
                               fly_luminance_of_lightness(FLY_MID_SKIN_LIGHTNESS));
}

/* The light on each sample of a head, by where it comes from, as in fly_metered. */
typedef struct head_light {
    fly_color_block given[FLY_VIEW_BLOCKS], shared[FLY_VIEW_BLOCKS], eye[FLY_VIEW_BLOCKS];
    float eye_level; /* the eye light's at present */
} head_light;

static float luminance_at(const fly_color_block *light, size_t sample)
{
    return fly_luminance(fly_rows_get(light[sample / FLY_BLOCK].rgb, sample % FLY_BLOCK));
}

static void read_regions(const fly_stage *stage, fly_actor_state *state, const fly_head_view *view,
                         const head_light *light, float wanted)
{
    const fly_group *group = &stage->groups[state->group];
    const float gain = group->gain > 0.0f ? group->gain : 1.0f;
    float present[FLY_VIEW_SAMPLES], lit_side[FLY_VIEW_SAMPLES], total = 0.0f;
    for (size_t i = 0; i < view->count; i++) {
        present[i] = luminance_at(light->given, i) + gain * luminance_at(light->shared, i) +
                     light->eye_level * luminance_at(light->eye, i);
    }
    state->metered = (fly_metered){.wanted = wanted};
    state->skin_luminance = view->region_count > 0 ? fly_luminance(view->regions[0].color) : 0.0f;
    state->saturation = 1.0f;
    state->unlit_side = fly_splat(0.0f);
    for (int r = 0; r < view->region_count; r++) {
        const struct fly_head_region *region = &view->regions[r];
        fly_head_view_lit_side(view, r, present, lit_side);
        const fly_vec3 given_color = fly_head_view_mean(view, lit_side, light->given);
        const float given = fly_luminance(given_color),
                    shared = fly_luminance(fly_head_view_mean(view, lit_side, light->shared)),
                    eye = fly_luminance(fly_head_view_mean(view, lit_side, light->eye));
        const float saturation =
            fly_stage_saturation_for(stage, region->color, given_color, fly_maxf(wanted - given, 0.0f), group->color);
        state->saturation =
            fly_minf(state->saturation, fly_towards_value(1.0f, saturation, fly_minf(4.0f * region->weight, 1.0f)));
        const float reached = (given + gain * shared) / wanted, missed = fly_maxf(0.8f - eye, 0.0f);
        state->unlit_side = fly_along(state->unlit_side, region->normal,
                                      8.0f * region->weight * fly_maxf(1.0f - reached, 0.0f) * missed);
        /* Too little light harms a colour more than too much. */
        const float weight = region->weight / sqrtf(fly_clampf(reached + light->eye_level * eye / wanted, 0.5f, 2.0f));
        state->metered.regions[r] = (struct fly_region_reading){weight, given, shared, eye};
        total += weight;
    }
    for (int r = 0; r < view->region_count; r++) {
        state->metered.regions[r].weight /= total;
    }
}

static void meter_actor(fly_stage *stage, int index)
{
    fly_actor_state *state = &stage->actor_states[index];
    const fly_vec3 center = stage->now.actors[index].head.center;
    fly_head_view view;
    fly_head_view_create(stage, index, &view);
    head_light light = {0};
    fly_vec3 to_light;
    for (size_t i = 0; i < stage->practical_count; i++) {
        const float visibility = state->smoothed_visibility[FLY_MAX_STAGE_LIGHTS + i];
        if (visibility > 0.01f) {
            fly_head_view_add_light(&view, stage->practicals[i],
                                    fly_scale(stage->filters[i], visibility * stage->dimmers[i]), light.given);
        }
    }
    fly_head_view_add_light(&view, (fly_placed_light){FLY_LIGHT_AMBIENT, .power = stage->ambient.on_cast},
                            fly_splat(1.0f), light.given);
    for (int i = 0; i < stage->options.budget; i++) {
        const fly_slot *slot = &stage->slots[i];
        if (!slot->is_used || !fly_slot_is_on_cast(stage, slot) ||
            fly_luminance(fly_light_on(&slot->placed, center, &to_light)) < 0.02f) {
            continue;
        }
        const bool serves_actor = slot->is_wanted &&
                                  slot->owner == (fly_role_is_shared(slot->role) ? state->group : index) &&
                                  slot->role <= FLY_EYE;
        const float visibility = slot->placed.casts_shadows ? state->smoothed_visibility[i] : 1.0f;
        if (serves_actor && slot->role == FLY_EYE) {
            fly_head_view_add_light(&view, slot->placed, fly_splat(visibility), light.eye);
            light.eye_level = slot->level;
        } else {
            fly_head_view_add_light(
                &view, slot->placed,
                fly_splat(visibility * (serves_actor ? slot->share : slot->level * fly_slot_strength(slot))),
                serves_actor ? light.shared : light.given);
        }
    }
    const float wanted = wanted_light(stage, index);
    read_regions(stage, state, &view, &light, wanted);
    if (index == stage->focus) {
        set_dimmers(stage, wanted);
        limit_spill(stage, wanted);
    }
}

/* By a limited ratio a second, so that nothing steps. `floor` lets it rise from next to nothing. */
static float approach(const fly_stage *stage, float from, float to, float floor, float rate, float easing)
{
    const float change = logf((to + floor) / (from + floor)) * fly_ease(stage, easing), most = rate * stage->step;
    return fly_maxf((from + floor) * expf(fly_clampf(change, -most, most)) - floor, 0.0f);
}

/* A dark head loses its outline sooner than a pale one. */
static float rim_factor(const fly_head *head_model)
{
    float paleness = 0.0f, area = 1e-9f;
    for (int i = 0; i < FLY_HEAD_SAMPLES; i++) {
        paleness += head_model->samples[i].area * fly_luminance(head_model->samples[i].material.color);
        area += head_model->samples[i].area;
    }
    return fly_maxf(1.0f - paleness / area, 0.4f);
}

/* Each light's part in its group. One that a wall has pushed close to the head fades, as it would only burn a spot. */
static void set_shares(fly_stage *stage)
{
    const float *mood = stage->mood.values;
    const float fill = (stage->options.has_ambient ? 0.3f : 0.6f) * fly_stage_fill_ratio(stage),
                back = 0.8f + 0.3f * mood[FLY_TENSION] + 2.4f * mood[FLY_BACK_LIGHTING];
    for (fly_slot *slot = stage->slots; slot < stage->slots + stage->options.budget; slot++) {
        if (slot->is_used && fly_role_is_shared(slot->role) && !slot->is_orphan) {
            const float wrap = stage->groups[slot->owner].wrap,
                        paleness =
                            fly_clampf(0.3f + 2.0f * stage->actor_states[slot->subject].skin_luminance, 0.0f, 1.0f),
                        shares[] = {fly_towards_value(1.0f, paleness, wrap), fly_towards_value(fill, 0.8f, wrap),
                                    back * (1.0f - wrap)};
            const float clearance =
                fly_clampf(slot->distance / stage->now.actors[slot->subject].head.radius / 3.0f - 0.5f, 0.0f, 1.0f);
            const float share = shares[slot->role] * clearance *
                                (slot->role == FLY_BACK ? rim_factor(fly_head_model_of(stage, slot->subject)) : 1.0f);
            slot->share = slot->is_new ? share : approach(stage, slot->share, share, 0.15f, MAX_LOG_RATE, EASING);
        }
    }
}

static float greatest_gain(const fly_stage *stage, int actor)
{
    return GREATEST_GAIN * exp2f(stage->options.exposure + fly_maxf(stage->now.actors[actor].exposure, 0.0f));
}

/* Sums over the regions, for least squares in the group's gain and the eye light's level. */
typedef struct exposure_sums {
    float shared_squared, eye_squared, shared_eye, shared_short, eye_short;
    float given, shared;
} exposure_sums;

static exposure_sums sums_of(const fly_metered *metered)
{
    exposure_sums sums = {.shared_squared = 1e-8f};
    for (const struct fly_region_reading *at = metered->regions; at < metered->regions + FLY_MAX_REGIONS; at++) {
        sums.shared_squared += at->weight * at->shared * at->shared;
        sums.eye_squared += at->weight * at->eye * at->eye;
        sums.shared_eye += at->weight * at->shared * at->eye;
        sums.shared_short += at->weight * at->shared * (metered->wanted - at->given);
        sums.eye_short += at->weight * at->eye * (metered->wanted - at->given);
        sums.given += at->weight * at->given;
        sums.shared += at->weight * at->shared;
    }
    return sums;
}

static float gain_for(exposure_sums sums, float eye_level)
{
    return (sums.shared_short - eye_level * sums.shared_eye) / sums.shared_squared;
}

static float eye_level_for(exposure_sums sums, float gain)
{
    return (sums.eye_short - gain * sums.shared_eye) / (sums.eye_squared + 1e-6f);
}

/* As much as evens out the regions. For a head of one colour that is none. */
static float evening_eye_level(exposure_sums sums)
{
    const float overlap = sums.shared_eye / sums.shared_squared;
    return (sums.eye_short - overlap * sums.shared_short) /
           (sums.eye_squared - overlap * sums.shared_eye + EVENING_COST);
}

static void set_gain(fly_stage *stage, fly_group *group)
{
    const float wanted = stage->actor_states[group->leader].metered.wanted;
    const exposure_sums leader = sums_of(&stage->actor_states[group->leader].metered);
    const bool has_eye = leader.eye_squared > 0.0f;
    const float needed =
        gain_for(leader, fly_clampf(evening_eye_level(leader), EYE_GLINT * group->gain, 0.7f * wanted));
    float gain = needed;
    group->wanted_saturation = 1.0f;
    for (int k = 0; k < group->count; k++) {
        const int actor = stage->members[group->first + k];
        gain = fly_minf(gain, 1.15f * gain_for(sums_of(&stage->actor_states[actor].metered), 0.0f));
        group->wanted_saturation = fly_minf(group->wanted_saturation, stage->actor_states[actor].saturation);
    }
    /* The leader comes first, unless an eye light can make it up. And some key always stays, to model the face. */
    gain = fly_maxf(gain, needed * (has_eye ? 0.1f : group->leader == stage->focus ? 0.8f : 0.55f));
    gain = fly_clampf(gain, fly_minf(0.15f * wanted / fly_maxf(leader.shared, 0.1f), 0.35f),
                      greatest_gain(stage, group->leader) * (has_eye ? BURNING_GAIN / GREATEST_GAIN : 1.0f));
    group->gain = group->gain > 0.0f ? approach(stage, group->gain, gain, 0.1f, MAX_LOG_RATE, EASING) : gain;
    for (int k = 0; k < group->count; k++) {
        fly_actor_state *state = &stage->actor_states[stage->members[group->first + k]];
        const exposure_sums sums = sums_of(&state->metered);
        state->need = fly_clampf(1.0f - (sums.given + group->gain * sums.shared) / state->metered.wanted, 0.0f, 1.0f);
    }
}

static float wanted_level(const fly_stage *stage, const fly_slot *slot)
{
    if (slot->role == FLY_SET) {
        return fly_stage_area_level(stage, slot);
    }
    if (slot->role == FLY_FLOOR_LIGHT) {
        return fly_stage_floor_level(stage, slot);
    }
    const fly_actor_state *state = &stage->actor_states[slot->owner];
    const fly_group *group = &stage->groups[state->group];
    const float gain = group->gain;
    if (slot->role == FLY_BODY) {
        /* What the eye light gives the face, or enough to carry the room's colour. */
        return fly_maxf(state->need * state->metered.wanted, (0.1f + 0.2f * fly_lost_color(group)) *
                                                                 (1.0f - 0.5f * group->wrap) *
                                                                 fly_minf(gain, state->metered.wanted));
    }
    return fly_clampf(eye_level_for(sums_of(&state->metered), gain), EYE_GLINT * gain,
                      greatest_gain(stage, slot->owner) * BURNING_GAIN / GREATEST_GAIN);
}

/* A member of a large group has its leader's reading until its turn comes. */
static void copy_reading(fly_stage *stage, int actor, int leader)
{
    fly_actor_state *state = &stage->actor_states[actor];
    const fly_actor_state *from = &stage->actor_states[leader];
    state->metered = from->metered;
    state->metered.wanted = wanted_light(stage, actor);
    state->saturation = from->saturation;
}

static void meter_once(fly_stage *stage)
{
    const unsigned interval = (unsigned)fly_maxi(METER_INTERVAL, stage->member_count / METERED_PER_FRAME);
    const float share = fly_ease(stage, 12.0f);
    for (int k = 0; k < stage->member_count; k++) {
        const int actor = stage->members[k];
        fly_actor_state *state = &stage->actor_states[actor];
        for (size_t i = 0; i < FLY_MAX_STAGE_LIGHTS + stage->practical_count; i++) {
            state->smoothed_visibility[i] =
                fly_towards_value(state->smoothed_visibility[i], state->raw_visibility[i], share);
        }
        const fly_group *group = &stage->groups[state->group];
        const bool is_new = fly_is_cut(stage) || group->gain == 0.0f || state->metered.wanted == 0.0f;
        if (is_new && k - group->first >= FLY_DETAILED_MEMBERS && actor != stage->focus) {
            copy_reading(stage, actor, group->leader);
        } else if (is_new || actor == stage->focus || ((unsigned)actor + stage->frame) % interval == 0) {
            meter_actor(stage, actor);
        }
    }
    for (fly_group *group = stage->groups; group < stage->groups + stage->options.budget; group++) {
        if (group->leader >= 0) {
            set_gain(stage, group);
        }
    }
    for (fly_slot *slot = stage->slots; slot < stage->slots + stage->options.budget; slot++) {
        if (slot->is_used) {
            const bool is_shared = fly_role_is_shared(slot->role) && !slot->is_orphan;
            const float wanted = fly_minf(is_shared         ? slot->share * stage->groups[slot->owner].gain
                                          : slot->is_wanted ? wanted_level(stage, slot)
                                                            : slot->level,
                                          stage->focus >= 0 ? slot->ceiling : INFINITY);
            const float floor = slot->role == FLY_EYE ? 0.8f : 0.4f; /* it must come up quickly from a glint */
            slot->level = slot->is_new
                              ? wanted
                              : approach(stage, slot->level, wanted, floor, MAX_LOG_RATE, is_shared ? 30.0f : 14.0f);
        }
    }
    for (size_t i = 0; i < stage->practical_count; i++) {
        const float wanted = stage->focus >= 0 ? stage->wanted_dimmers[i] : stage->level_dimmer;
        stage->dimmers[i] =
            approach(stage, stage->dimmers[i], wanted, 0.0f, wanted < stage->dimmers[i] ? MAX_LOG_RATE : 0.6f, EASING);
    }
}

void fly_stage_meter(fly_stage *stage)
{
    set_shares(stage);
    for (int round = 0; round < (fly_is_cut(stage) ? CUT_ROUNDS : 1); round++) {
        meter_once(stage);
    }
}
