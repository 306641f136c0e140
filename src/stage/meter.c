/* Sets each light's strength. A face is metered on the light that falls on it, so dark and pale skin get the same. A
 * group's key is set for whoever needs least, and eye lights make up the rest. */
#include "core/rig/tones.h"
#include "core/shading/rows.h"
#include "core/surface/space.h"
#include "stage/state.h"

#define MAX_LOG_RATE 2.4f /* of a light's change, in its logarithm a second */
#define EASING 8.0f
#define EYE_GLINT 0.06f  /* of the key: an eye light's least */
#define LIT_SIDE 0.5f    /* standard deviations above the mean */
#define GREY_CARD 0.2f   /* a darker wall gets no more light than one of this albedo */
#define AREA_GAIN 1.8f   /* an area's light falls at a slant, and fades towards its edge */
#define SPILL_SHARE 0.3f /* of the focus's light, that one light of another may give it */
#define GREATEST_GAIN 3.0f

enum { BLOCKS = 2, SAMPLES = BLOCKS * FLY_BLOCK, METER_INTERVAL = 4, CUT_ROUNDS = 5 };

/* The side of a head that the camera sees, in white clay. */
typedef struct visible_head {
    fly_sample_block samples[BLOCKS];
    float weights[SAMPLES]; /* sum to 1 */
} visible_head;

/* The crown is mostly hair, and the key favours it, so it counts for less. */
static void sample_head(const fly_stage *stage, int index, visible_head *view)
{
    const fly_actor *actor = &stage->now.actors[index];
    const fly_head *head_model = fly_head_model_of(stage, index);
    const fly_vec3 facing = fly_horizontal(actor->facing), to_camera = fly_to_camera(stage, actor->head.center);
    fly_color_block emission[BLOCKS];
    float total = 1e-9f;
    size_t count = 0;
    for (const struct fly_head_sample *sample = head_model->samples;
         sample < head_model->samples + FLY_HEAD_SAMPLES && count < SAMPLES; sample++) {
        const fly_vec3 normal = fly_turn_with(facing, sample->normal);
        const float weight = sample->area * fly_dot(normal, to_camera) * fly_clampf(1.3f - sample->place.y, 0.3f, 1.0f);
        if (weight > 0.0f) {
            const fly_point point = {
                fly_along(actor->head.center, fly_turn_with(facing, sample->place), actor->head.radius), normal,
                .material = fly_clay()};
            fly_sample_store(view->samples, emission, count, &point, to_camera);
            view->samples[count / FLY_BLOCK].openness[count % FLY_BLOCK] = 0.85f;
            total += view->weights[count++] = weight;
        }
    }
    for (size_t i = 0; i < SAMPLES; i++) {
        if (i >= count) {
            fly_sample_store(view->samples, emission, i, &(fly_point){actor->head.center, .normal = to_camera},
                             to_camera);
        }
        view->weights[i] = i < count ? view->weights[i] / total : 0.0f;
    }
}

static void add_light(const visible_head *view, fly_placed_light light, float gain, fly_color_block *sum)
{
    static const float clear[SAMPLES] = {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,
                                         1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1};
    light.power = fly_scale(light.power, gain);
    fly_shade(&(fly_shading){view->samples, BLOCKS, true, &light, clear, sum, .after = sum});
}

static float mean_luminance(const visible_head *view, const fly_color_block *colors)
{
    float sum = 0.0f;
    for (size_t i = 0; i < SAMPLES; i++) {
        sum += view->weights[i] * fly_luminance(fly_rows_get(colors[i / FLY_BLOCK].rgb, i % FLY_BLOCK));
    }
    return sum;
}

/* The light on the lit side, from the mean and deviation. With so few samples, percentiles would jump between
 * frames. */
static float lit_side(const visible_head *view, const fly_color_block *light)
{
    const float mean = mean_luminance(view, light);
    float variance = 0.0f;
    for (size_t i = 0; i < SAMPLES; i++) {
        const float off = fly_luminance(fly_rows_get(light[i / FLY_BLOCK].rgb, i % FLY_BLOCK)) - mean;
        variance += view->weights[i] * off * off;
    }
    return mean + LIT_SIDE * sqrtf(variance);
}

/* The light that shows a surface of this luminance at the class's lightness. */
static float level_for(const fly_stage *stage, fly_class kind, float luminance)
{
    const fly_tone tone = stage->options.tone;
    const float ratio = fly_luminance_of_lightness(stage->tints[kind].lightness) / luminance;
    return exp2f(stage->options.exposure) * fly_tone_level(tone) *
           powf(ratio, fly_tone_power(tone) / fly_tone_power(FLY_TONE_SRGB));
}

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
            light->type == FLY_LIGHT_AMBIENT
                ? 0.9f
                : 0.15f + 0.6f * fly_frontal_share(fly_v3(0.0f, 0.0f, fly_dot(to_light, fly_to_camera(stage, place))));
        const bool needs_ray = visibility < 0.5f && value > fly_maxf(most, 0.3f) && light->casts_shadows;
        const bool is_shaded =
            needs_ray &&
            fly_stage_is_blocked(stage, fly_ray_towards(place, light->position, light->type == FLY_LIGHT_DIRECTIONAL));
        most = fly_maxf(most, is_shaded || (visibility < 0.5f && !needs_ray) ? value * visibility : value);
    }
    return most;
}

/* Caps the lights of others, so that they dim as the focus passes through them. */
static void limit_spill(fly_stage *stage, float wanted)
{
    const int group = stage->actor_states[stage->focus].group;
    for (int i = 0; i < stage->options.budget; i++) {
        fly_slot *slot = &stage->slots[i];
        const bool serves_focus = slot->subject == stage->focus ||
                                  (fly_role_is_shared(slot->role) && slot->owner == group && !slot->is_orphan);
        if (slot->is_used && !serves_focus && (slot->role != FLY_SET || !stage->options.has_layers)) {
            slot->ceiling =
                SPILL_SHARE * wanted /
                fly_maxf(predict_spill(stage, &slot->placed, stage->actor_states[stage->focus].raw_visibility[i]),
                         1e-6f);
        } else {
            slot->ceiling = INFINITY;
        }
    }
}

/* Practicals that would overexpose the focus are dimmed, each in proportion to what it gives. */
static void set_dimmers(fly_stage *stage, float wanted)
{
    float total = 1e-9f, strongest = 1e-9f, lights[FLY_MAX_LAMPS];
    for (size_t i = 0; i < stage->practical_count; i++) {
        total += lights[i] = predict_spill(stage, &stage->practicals[i],
                                           stage->actor_states[stage->focus].raw_visibility[FLY_MAX_STAGE_LIGHTS + i]);
        strongest = fly_maxf(strongest, lights[i]);
    }
    const float allowed = wanted * (0.5f + 0.25f * stage->mood.values[FLY_REALISM]),
                excess = fly_maxf(total / allowed - 1.0f, 0.0f);
    const float level = fly_clampf(fly_luminance_of_lightness(stage->tints[FLY_BACKGROUND].lightness) /
                                       fly_luminance_of_lightness(40.0f),
                                   0.3f, 1.0f);
    for (size_t i = 0; i < stage->practical_count; i++) {
        stage->wanted_dimmers[i] = fly_clampf(1.0f / (1.0f + 1.15f * excess * lights[i] / strongest), 0.02f, level);
    }
}

static void meter_actor(fly_stage *stage, int index)
{
    fly_actor_state *state = &stage->actor_states[index];
    const fly_group *group = &stage->groups[state->group];
    const fly_vec3 center = stage->now.actors[index].head.center;
    visible_head view;
    sample_head(stage, index, &view);
    fly_color_block given[BLOCKS] = {0}, shared[BLOCKS] = {0}, eye[BLOCKS] = {0};
    float eye_level = 0.0f;
    fly_vec3 to_light;
    for (size_t i = 0; i < stage->practical_count; i++) {
        const float visibility = state->smoothed_visibility[FLY_MAX_STAGE_LIGHTS + i];
        if (visibility > 0.01f) {
            add_light(&view, stage->practicals[i], visibility * stage->dimmers[i], given);
        }
    }
    for (int i = 0; i < stage->options.budget; i++) {
        const fly_slot *slot = &stage->slots[i];
        if (!slot->is_used || (slot->role == FLY_SET && stage->options.has_layers) ||
            fly_luminance(fly_light_on(&slot->placed, center, &to_light)) < 0.02f) {
            continue;
        }
        const bool serves_actor = slot->is_wanted &&
                                  slot->owner == (fly_role_is_shared(slot->role) ? state->group : index) &&
                                  slot->role <= FLY_EYE;
        const float visibility = slot->placed.casts_shadows ? state->smoothed_visibility[i] : 1.0f;
        if (serves_actor && slot->role == FLY_EYE) {
            add_light(&view, slot->placed, visibility, eye);
            eye_level = slot->level;
        } else {
            add_light(&view, slot->placed,
                      visibility * (serves_actor ? slot->share : slot->level * fly_slot_strength(slot)),
                      serves_actor ? shared : given);
        }
    }
    fly_metered *metered = &state->metered;
    *metered =
        (fly_metered){mean_luminance(&view, given), mean_luminance(&view, shared), mean_luminance(&view, eye), 0.0f};
    const float gain = group->gain > 0.0f ? group->gain : 1.0f;
    for (size_t i = 0; i < (size_t)BLOCKS * 3 * FLY_BLOCK; i++) {
        ((float *)given)[i] += gain * ((float *)shared)[i] + eye_level * ((float *)eye)[i];
    }
    const float present = fly_maxf(metered->given + gain * metered->shared + eye_level * metered->eye, 1e-4f);
    const float level = level_for(stage, index == stage->focus ? FLY_FOCUS : FLY_NON_FOCUS,
                                  fly_luminance_of_lightness(FLY_MID_SKIN_LIGHTNESS));
    metered->wanted = level * fly_minf(present / fly_maxf(lit_side(&view, given), 1e-4f), 1.0f);
    if (index == stage->focus) {
        set_dimmers(stage, metered->wanted);
        limit_spill(stage, metered->wanted);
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
    const float shares[] = {
        1.0f,
        0.6f * exp2f(-3.0f * mood[FLY_CONTRAST] - 1.6f * mood[FLY_TENSION] + 0.6f * (mood[FLY_VISIBILITY] - 0.5f)),
        0.5f + 0.3f * mood[FLY_TENSION] + 1.6f * mood[FLY_BACK_LIGHTING]};
    for (fly_slot *slot = stage->slots; slot < stage->slots + stage->options.budget; slot++) {
        if (slot->is_used && fly_role_is_shared(slot->role) && !slot->is_orphan) {
            const float clearance =
                fly_clampf(slot->distance / stage->now.actors[slot->subject].head.radius / 3.0f - 0.5f, 0.0f, 1.0f);
            const float share = shares[slot->role] * clearance *
                                (slot->role == FLY_BACK ? rim_factor(fly_head_model_of(stage, slot->subject)) : 1.0f);
            slot->share = slot->is_new ? share : approach(stage, slot->share, share, 0.15f, MAX_LOG_RATE, EASING);
        }
    }
}

static float greatest_gain(const fly_stage *stage)
{
    return GREATEST_GAIN * exp2f(stage->options.exposure);
}

static float gain_for(const fly_metered *metered, float eye_level)
{
    return (metered->wanted - metered->given - eye_level * metered->eye) / fly_maxf(metered->shared, 1e-4f);
}

static void set_gain(fly_stage *stage, fly_group *group)
{
    const fly_metered *leader = &stage->actor_states[group->leader].metered;
    const float needed = gain_for(leader, EYE_GLINT * group->gain);
    float gain = needed;
    for (int k = 0; k < group->count; k++) {
        const int actor = stage->members[group->first + k];
        gain = fly_minf(gain, 1.15f * gain_for(&stage->actor_states[actor].metered, 0.0f));
    }
    /* The leader comes first, unless an eye light can make it up. And some key always stays, to model the face. */
    gain = fly_maxf(gain, needed * (leader->eye > 0.0f ? 0.1f : group->leader == stage->focus ? 0.8f : 0.55f));
    gain = fly_clampf(gain, fly_minf(0.15f * leader->wanted / fly_maxf(leader->shared, 0.1f), 0.35f),
                      greatest_gain(stage));
    group->gain = group->gain > 0.0f ? approach(stage, group->gain, gain, 0.1f, MAX_LOG_RATE, EASING) : gain;
    for (int k = 0; k < group->count; k++) {
        fly_actor_state *state = &stage->actor_states[stage->members[group->first + k]];
        state->need = fly_clampf(
            1.0f - (state->metered.given + group->gain * state->metered.shared) / state->metered.wanted, 0.0f, 1.0f);
    }
}

/* What the practicals leave short of the class's lightness, and always enough to colour it. */
static float area_level(const fly_stage *stage, const fly_slot *slot)
{
    const fly_stage_area *area = &stage->area_states[slot->owner].area;
    const float albedo = area->albedo > 0.0f ? area->albedo : stage->options.level_albedo;
    const float wanted = AREA_GAIN * level_for(stage, area->kind, fly_maxf(albedo, GREY_CARD));
    float given = 0.0f;
    for (size_t i = 0; i < stage->practical_count; i++) {
        fly_vec3 to_light;
        const float light = fly_luminance(fly_light_on(&stage->practicals[i], slot->anchor, &to_light));
        given += 0.5f * stage->dimmers[i] * light * fly_maxf(fly_dot(to_light, slot->direction), 0.2f);
    }
    const float clearance = fly_clampf(1.5f * slot->distance / area->bounds.radius - 0.75f, 0.0f,
                                       1.0f); /* a cramped light only makes a hot spot */
    return clearance * fly_maxf(wanted - given, 0.25f * wanted);
}

static float wanted_level(const fly_stage *stage, const fly_slot *slot)
{
    if (slot->role == FLY_SET) {
        return area_level(stage, slot);
    }
    const fly_actor_state *state = &stage->actor_states[slot->owner];
    const float gain = stage->groups[state->group].gain;
    if (slot->role == FLY_BODY) {
        return fly_maxf(state->need * state->metered.wanted, 0.15f * gain); /* what the eye light gives the face */
    }
    return fly_clampf(state->need * state->metered.wanted / fly_maxf(state->metered.eye, 1e-3f), EYE_GLINT * gain,
                      greatest_gain(stage));
}

static void meter_once(fly_stage *stage, bool is_last)
{
    const float share = fly_ease(stage, 12.0f);
    for (int k = 0; k < stage->member_count; k++) {
        const int actor = stage->members[k];
        fly_actor_state *state = &stage->actor_states[actor];
        for (size_t i = 0; i < FLY_MAX_STAGE_LIGHTS + stage->practical_count; i++) {
            state->smoothed_visibility[i] =
                fly_towards_value(state->smoothed_visibility[i], state->raw_visibility[i], share);
        }
        const fly_group *group = &stage->groups[state->group];
        const bool is_due = fly_is_cut(stage)
                                ? is_last || k - group->first < FLY_DETAILED_MEMBERS
                                : group->gain == 0.0f || ((unsigned)actor + stage->frame) % METER_INTERVAL == 0;
        if (actor == stage->focus || is_due || state->metered.wanted == 0.0f) {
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
        const float wanted = stage->focus >= 0 ? stage->wanted_dimmers[i] : 1.0f;
        stage->dimmers[i] =
            approach(stage, stage->dimmers[i], wanted, 0.0f, wanted < stage->dimmers[i] ? MAX_LOG_RATE : 0.6f, EASING);
    }
}

void fly_stage_meter(fly_stage *stage)
{
    set_shares(stage);
    for (int round = 0; round < (fly_is_cut(stage) ? CUT_ROUNDS : 1); round++) {
        meter_once(stage, round == CUT_ROUNDS - 1);
    }
}
