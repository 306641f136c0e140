/* Sets each light's strength. A face is metered on the light that falls on it, so dark and pale skin get the same. A
 * group's key is set for whoever needs least, and eye lights make up the rest. */
#include "core/shading/rows.h"
#include "core/surface/space.h"
#include "stage/state.h"

#define MAX_LOG_RATE 2.4f /* of a light's change, in its logarithm a second */
#define EASING 8.0f
#define EYE_GLINT 0.06f   /* of the key: an eye light's least */
#define SPILL_SHARE 0.25f /* of the focus's light, that one light of another may give it */
#define USUAL_SHEEN 0.02f /* what skin mirrors of a light near the camera */
#define NEAR_COSINE 0.92f /* between neighbours among a head's directions */
#define OPENNESS 0.93f    /* what the level and others are taken to leave of a light without shadows */
#define GREATEST_GAIN 3.0f
#define BURNING_GAIN 1.6f /* beyond this a key burns what faces it, so an eye light takes over if there is one */

enum { BLOCKS = 5, SAMPLES = BLOCKS * FLY_BLOCK, METER_INTERVAL = 4, METERED_PER_FRAME = 16, CUT_ROUNDS = 5 };

/* The side of a head that the camera sees, in white clay. */
typedef struct visible_head {
    fly_sample_block samples[BLOCKS];
    float weights[SAMPLES]; /* sum to 1 */
    size_t count, block_count;
    fly_vec3 skin;
    uint64_t hidden[SAMPLES], any_hidden;
    const fly_vec3 *directions;
    fly_vec3 center, back; /* of the head, and what turns the world's directions into its own */
} visible_head;

/* The share of the light from this direction that the character leaves each sample: a blend of the nearest known ones.
 */
static void find_self_shadows(const visible_head *view, fly_vec3 to_light, float *clear)
{
    const fly_vec3 own = fly_turn_with(view->back, to_light);
    float total = 1e-9f, hidden[SAMPLES] = {0};
    for (int k = 0; view->any_hidden && k < FLY_HEAD_DIRECTIONS; k++) {
        const float weight = fly_dot(own, view->directions[k]) - NEAR_COSINE;
        total += fly_maxf(weight, 0.0f);
        for (size_t i = 0; weight > 0.0f && i < view->count; i++) {
            hidden[i] += view->hidden[i] >> k & 1 ? weight : 0.0f;
        }
    }
    for (size_t i = 0; i < SAMPLES; i++) {
        clear[i] = 1.0f - hidden[i] / total;
    }
}

static bool are_alike(fly_vec3 a, fly_vec3 b)
{
    const fly_vec3 difference = fly_sub(a, b), sum = fly_add(a, b);
    return fly_dot(difference, difference) <= 0.0225f * fly_dot(sum, sum);
}

/* Skin is the commonest colour that is seen. The upper half, which may be hair, counts for less. */
static fly_material find_skin(const struct fly_head_sample *const *seen, const float *areas, size_t count)
{
    fly_material skin = {0};
    float most = -1.0f;
    bool is_counted[SAMPLES] = {0};
    for (size_t trial = 0; trial < count; trial++) {
        float area = 0.0f;
        for (size_t i = trial; !is_counted[trial] && i < count; i++) {
            const bool counts = are_alike(seen[i]->material.color, seen[trial]->material.color);
            area += counts ? areas[i] * (seen[i]->place.y < 0.0f ? 1.0f : 0.25f) : 0.0f;
            is_counted[i] |= counts && i > trial;
        }
        skin = area > most ? seen[trial]->material : skin;
        most = fly_maxf(area, most);
    }
    return skin;
}

/* Gives the clay the skin's sheen, in the proportion that it has to the skin's colour. A glancing light would wash out
 * dark skin long before it read as too much on matte clay. */
static void add_sheen(visible_head *view, fly_tone tone, fly_material skin)
{
    const float albedo = fly_luminance(fly_tone_material(tone, skin).color),
                sheen = skin.specular / fly_maxf(albedo + USUAL_SHEEN, 0.1f);
    for (size_t i = 0; i < view->block_count * FLY_BLOCK; i++) {
        fly_sample_block *block = &view->samples[i / FLY_BLOCK];
        fly_rows_set(block->diffuse, i % FLY_BLOCK, fly_splat(1.0f - USUAL_SHEEN * sheen));
        fly_rows_set(block->specular, i % FLY_BLOCK, fly_splat(0.04f * sheen));
        block->edge_on[i % FLY_BLOCK] = sheen;
        block->roughness[i % FLY_BLOCK] = fly_maxf(skin.roughness, 0.5f); /* so few samples would miss a highlight */
    }
}

/* Skin counts far more than hair or a hat. The shares ease, since a turn of the head can change which colour it is. */
static void sample_head(fly_stage *stage, int index, visible_head *view)
{
    const fly_actor *actor = &stage->now.actors[index];
    const fly_head *head_model = fly_head_model_of(stage, index);
    const fly_vec3 facing = fly_horizontal(actor->facing), to_camera = fly_to_camera(stage, actor->head.center);
    const struct fly_head_sample *seen[SAMPLES];
    size_t count = 0;
    view->any_hidden = 0;
    view->directions = stage->head_directions;
    view->center = actor->head.center, view->back = fly_v3(-facing.x, 0.0f, facing.z);
    for (const struct fly_head_sample *sample = head_model->samples;
         sample < head_model->samples + FLY_HEAD_SAMPLES && count < SAMPLES; sample++) {
        const fly_vec3 normal = fly_turn_with(facing, sample->normal),
                       place = fly_along(actor->head.center, fly_turn_with(facing, sample->place), actor->head.radius);
        view->weights[count] = sample->area * fly_dot(normal, fly_to_camera(stage, place));
        if (view->weights[count] > 0.0f) {
            fly_sample_block *block = &view->samples[count / FLY_BLOCK];
            if (count % FLY_BLOCK == 0) {
                *block = stage->clay;
            }
            fly_rows_set(block->position, count % FLY_BLOCK, place);
            fly_rows_set(block->normal, count % FLY_BLOCK, normal);
            fly_rows_set(block->to_eye, count % FLY_BLOCK, to_camera);
            /* Half of the directions lie above its horizon, and those that are hidden are mostly low. */
            block->openness[count % FLY_BLOCK] =
                OPENNESS * (1.0f - (float)__builtin_popcountll(sample->hidden) / (0.6f * FLY_HEAD_DIRECTIONS));
            view->any_hidden |= view->hidden[count] = sample->hidden;
            seen[count++] = sample;
        }
    }
    view->count = count;
    view->block_count = (count + FLY_BLOCK - 1) / FLY_BLOCK;
    float shown[SAMPLES];
    find_self_shadows(view, to_camera, shown);
    for (size_t i = 0; i < count; i++) {
        view->weights[i] *= 0.02f + shown[i];
    }
    const fly_material skin = find_skin(seen, view->weights, count);
    add_sheen(view, stage->options.tone, skin);
    view->skin = skin.color;
    stage->actor_states[index].skin_luminance = fly_luminance(skin.color);
    fly_actor_state *state = &stage->actor_states[index];
    const float share = state->has_skin ? fly_ease(stage, index == stage->focus ? 6.0f : 6.0f * METER_INTERVAL) : 1.0f;
    for (size_t i = 0; i < FLY_HEAD_SAMPLES; i++) {
        state->skin_shares[i] = fly_towards_value(
            state->skin_shares[i], are_alike(head_model->samples[i].material.color, view->skin) ? 1.0f : 0.03f, share);
    }
    state->has_skin = true;
    float total = 1e-9f;
    for (size_t i = 0; i < count; i++) {
        total += view->weights[i] *= state->skin_shares[seen[i] - head_model->samples];
    }
    for (size_t i = 0; i < count; i++) {
        view->weights[i] /= total;
    }
}

void fly_stage_prepare_meter(fly_stage *stage)
{
    fly_color_block emission;
    for (size_t i = 0; i < FLY_BLOCK; i++) {
        fly_sample_store(&stage->clay, &emission, i, &(fly_point){.normal = FLY_UP, .material = fly_clay()}, FLY_UP);
    }
    for (int i = 0; i < FLY_HEAD_DIRECTIONS; i++) {
        stage->head_directions[i] = fly_spiral_point(i, FLY_HEAD_DIRECTIONS);
    }
}

static void add_light(const visible_head *view, fly_placed_light light, fly_vec3 gain, fly_color_block *sum)
{
    float clear[SAMPLES];
    if (light.casts_shadows) {
        fly_vec3 to_light;
        fly_light_on(&light, view->center, &to_light);
        find_self_shadows(view, to_light, clear);
    }
    light.power = fly_mul(light.power, gain);
    fly_shade(&(fly_shading){view->samples, view->block_count, false, &light, clear, sum, .after = sum});
}

static fly_vec3 light_at(const fly_color_block *light, size_t sample)
{
    return fly_rows_get(light[sample / FLY_BLOCK].rgb, sample % FLY_BLOCK);
}

/* Weights for the lit side, which is from the 60th to the 85th percentile of the light.
 * A sample counts as far as it lies in that band, so that the reading is continuous. */
static void find_lit_side(const visible_head *view, const float *light, float *weights)
{
    for (size_t i = 0; i < view->count; i++) {
        float below = 0.0f;
        for (size_t k = 0; k < view->count; k++) {
            below += light[k] < light[i] || (light[k] == light[i] && k < i) ? view->weights[k] : 0.0f;
        }
        const float above = below + view->weights[i];
        weights[i] = fly_maxf(fly_minf(above, 0.85f) - fly_maxf(below, 0.6f), 0.0f) / 0.25f;
    }
}

static fly_vec3 weighted_mean(const visible_head *view, const float *weights, const fly_color_block *light)
{
    fly_vec3 sum = {0};
    for (size_t i = 0; i < view->count; i++) {
        sum = fly_along(sum, light_at(light, i), weights[i]);
    }
    return sum;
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
            add_light(&view, stage->practicals[i], fly_scale(stage->filters[i], visibility * stage->dimmers[i]), given);
        }
    }
    add_light(&view, (fly_placed_light){FLY_LIGHT_AMBIENT, .power = stage->ambient.on_cast}, fly_splat(1.0f), given);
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
            add_light(&view, slot->placed, fly_splat(visibility), eye);
            eye_level = slot->level;
        } else {
            add_light(&view, slot->placed,
                      fly_splat(visibility * (serves_actor ? slot->share : slot->level * fly_slot_strength(slot))),
                      serves_actor ? shared : given);
        }
    }
    const float gain = group->gain > 0.0f ? group->gain : 1.0f;
    float light[SAMPLES], lit_side[SAMPLES];
    for (size_t i = 0; i < view.count; i++) {
        light[i] = fly_luminance(
            fly_along(fly_along(light_at(given, i), light_at(shared, i), gain), light_at(eye, i), eye_level));
    }
    find_lit_side(&view, light, lit_side);
    const fly_vec3 given_color = weighted_mean(&view, lit_side, given);
    fly_metered *metered = &state->metered;
    *metered = (fly_metered){fly_luminance(given_color), fly_luminance(weighted_mean(&view, lit_side, shared)),
                             fly_luminance(weighted_mean(&view, lit_side, eye)), 0.0f};
    metered->wanted = wanted_light(stage, index);
    state->saturation = fly_stage_saturation_for(stage, view.skin, given_color,
                                                 fly_maxf(metered->wanted - metered->given, 0.0f), group->color);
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

static float gain_for(const fly_metered *metered, float eye_level)
{
    return (metered->wanted - metered->given - eye_level * metered->eye) / fly_maxf(metered->shared, 1e-4f);
}

static void set_gain(fly_stage *stage, fly_group *group)
{
    const fly_metered *leader = &stage->actor_states[group->leader].metered;
    const float needed = gain_for(leader, EYE_GLINT * group->gain);
    float gain = needed;
    group->wanted_saturation = 1.0f;
    for (int k = 0; k < group->count; k++) {
        const int actor = stage->members[group->first + k];
        gain = fly_minf(gain, 1.15f * gain_for(&stage->actor_states[actor].metered, 0.0f));
        group->wanted_saturation = fly_minf(group->wanted_saturation, stage->actor_states[actor].saturation);
    }
    /* The leader comes first, unless an eye light can make it up. And some key always stays, to model the face. */
    gain = fly_maxf(gain, needed * (leader->eye > 0.0f ? 0.1f : group->leader == stage->focus ? 0.8f : 0.55f));
    gain = fly_clampf(gain, fly_minf(0.15f * leader->wanted / fly_maxf(leader->shared, 0.1f), 0.35f),
                      greatest_gain(stage, group->leader) * (leader->eye > 0.0f ? BURNING_GAIN / GREATEST_GAIN : 1.0f));
    group->gain = group->gain > 0.0f ? approach(stage, group->gain, gain, 0.1f, MAX_LOG_RATE, EASING) : gain;
    for (int k = 0; k < group->count; k++) {
        fly_actor_state *state = &stage->actor_states[stage->members[group->first + k]];
        state->need = fly_clampf(
            1.0f - (state->metered.given + group->gain * state->metered.shared) / state->metered.wanted, 0.0f, 1.0f);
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
    return fly_clampf(state->need * state->metered.wanted / fly_maxf(state->metered.eye, 1e-3f), EYE_GLINT * gain,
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
    state->has_skin = false;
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
