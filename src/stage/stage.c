/* The stage's public calls, and one frame from the host's moment to its lights. */
#include "core/base/error.h"
#include "core/base/options.h"
#include "core/solver/solver.h"
#include "core/surface/space.h"
#include "stage/state.h"

#include <string.h>

const char *const fly_class_names[] = {"focus", "non-focus", "background", NULL};

fly_stage *fly_stage_create(const fly_stage_options *options, fly_error *error)
{
    fly_stage_options full = fly_default_stage_options();
    fly_options_overlay(&full, sizeof full, options);
    if (full.budget < 1 || full.budget > FLY_MAX_STAGE_LIGHTS || full.most_actors < 1 ||
        full.most_actors > FLY_MAX_ACTORS || (unsigned)full.tone >= FLY_TONE_COUNT ||
        !(fabsf(full.exposure) <= 10.0f)) {
        fly_error_set(error, FLY_ERROR_ARGUMENT,
                      "a stage has a budget of 1 to %d lights, 1 to %d actors, a known tone curve, and an exposure "
                      "within 10 stops",
                      FLY_MAX_STAGE_LIGHTS, FLY_MAX_ACTORS);
        return NULL;
    }
    full.level_albedo = fly_clampf(full.level_albedo, 0.1f, 1.0f);
    full.has_gels &= full.has_layers;
    fly_arena arena = {0};
    fly_stage *stage = fly_arena_zeroed(&arena, 1, sizeof *stage);
    if (stage) {
        stage->arena = arena;
        stage->options = full;
        stage->focus = FLY_NO_INDEX;
        stage->plain_head =
            fly_head_plain((fly_material){{0.5f, 0.33f, 0.25f}, .roughness = 0.6f, .specular = 1.0f}, 0.25f);
        stage->actor_states = fly_arena_zeroed(&stage->arena, (size_t)full.most_actors, sizeof *stage->actor_states);
        stage->members = fly_arena_reserve(&stage->arena, (size_t)full.most_actors + 1, sizeof(int));
        stage->served =
            fly_arena_reserve(&stage->arena, 3 * (size_t)full.most_actors + FLY_MAX_STAGE_LIGHTS, sizeof(int));
        fly_stage_prepare_meter(stage);
        fly_mood mood;
        fly_mood_of_style(fly_style_names[0], &mood, NULL);
        fly_stage_set_mood(stage, &mood, NULL);
    }
    if (!stage || !fly_stage_prepare_angles(stage) || !fly_stage_prepare_colors(stage)) {
        fly_stage_destroy(stage);
        fly_no_memory(error);
        return NULL;
    }
    return stage;
}

void fly_stage_destroy(fly_stage *stage)
{
    if (stage) {
        fly_arena arena = stage->arena;
        fly_arena_free(&arena);
    }
}

fly_result fly_stage_set_mood(fly_stage *stage, const fly_mood *mood, fly_error *error)
{
    fly_result result = fly_mood_check(mood, error);
    if (result == FLY_OK) {
        /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): NAN must equal NAN here. */
        stage->are_colors_stale |= memcmp(mood, &stage->given_mood, sizeof *mood) != 0;
        stage->given_mood = *mood;
        stage->mood = fly_mood_complete(mood);
    }
    return result;
}

fly_result fly_stage_set_practicals(fly_stage *stage, const fly_placed_light *lamps, size_t count, fly_error *error)
{
    if (count > FLY_MAX_LAMPS) {
        return fly_fail(error, FLY_ERROR_ARGUMENT, "a stage counts at most %d practicals: give it the nearest",
                        FLY_MAX_LAMPS);
    }
    fly_result result = fly_lamps_check(lamps, count, error);
    for (size_t i = 0; result == FLY_OK && i < count; i++) {
        stage->practicals[i] = lamps[i];
        stage->dimmers[i] = i < stage->practical_count ? stage->dimmers[i] : 1.0f;
        stage->wanted_dimmers[i] = i < stage->practical_count ? stage->wanted_dimmers[i] : 1.0f;
    }
    stage->practical_count = result == FLY_OK ? count : stage->practical_count;
    return result;
}

static bool is_sphere(fly_sphere sphere)
{
    return fly_length(sphere.center) < 1e15f && sphere.radius > 1e-15f && sphere.radius < 1e15f;
}

fly_result fly_stage_set_areas(fly_stage *stage, const fly_stage_area *areas, size_t count, fly_error *error)
{
    bool is_valid = count <= FLY_MAX_AREAS && (areas || count == 0);
    for (size_t i = 0; is_valid && i < count; i++) {
        is_valid = is_sphere(areas[i].bounds) && (unsigned)areas[i].kind < FLY_CLASS_COUNT &&
                   areas[i].importance >= 0.0f && areas[i].importance <= 1.0f && areas[i].albedo >= 0.0f &&
                   areas[i].albedo <= 1.0f;
    }
    if (!is_valid) {
        return fly_fail(error, FLY_ERROR_ARGUMENT,
                        "a stage has at most %d areas, each with a finite sphere, a class, and an importance and "
                        "albedo from 0 to 1",
                        FLY_MAX_AREAS);
    }
    for (size_t i = 0; (count > 0 || stage->has_named_areas) && i < FLY_MAX_AREAS; i++) {
        fly_area_state *state = &stage->area_states[i];
        if (i >= count || !state->is_used ||
            fly_distance(state->area.bounds.center, areas[i].bounds.center) > 0.1f * areas[i].bounds.radius) {
            fly_stage_release_slots(stage, FLY_SET, FLY_SET, (int)i);
            *state = (fly_area_state){.is_used = i < count};
        }
        state->area = i < count ? areas[i] : state->area;
    }
    stage->has_named_areas = count > 0;
    return FLY_OK;
}

static fly_result check_moment(const fly_stage *stage, const fly_stage_moment *now, fly_error *error)
{
    if (!isfinite(now->seconds) || now->actor_count > (size_t)stage->options.most_actors ||
        (now->actor_count > 0 && !now->actors)) {
        return fly_fail(error, FLY_ERROR_ARGUMENT,
                        "the time must be finite, and the actors no more than most_actors (%d)",
                        stage->options.most_actors);
    }
    for (size_t i = 0; i < now->actor_count; i++) {
        const fly_actor *actor = &now->actors[i];
        if (actor->importance != 0.0f &&
            !(is_sphere(actor->head) && is_sphere((fly_sphere){actor->facing, actor->height}) &&
              actor->importance > 0.0f && isfinite(actor->importance) && fabsf(actor->exposure) <= 10.0f)) {
            return fly_fail(error, FLY_ERROR_ARGUMENT,
                            "actor %zu needs finite numbers, a head, height and importance above 0, and an exposure "
                            "within 10 stops",
                            i);
        }
    }
    return FLY_OK;
}

/* Three waves, the fastest at the mood's rate. Their sum dips no more often than that. */
static float flicker(fly_stage *stage)
{
    static const float rates[] = {1.0f, 0.613f, 0.271f};
    float sum = 0.0f;
    for (size_t i = 0; i < FLY_COUNT(rates); i++) {
        float *phase = &stage->flicker_phases[i];
        *phase = fmodf(
            *phase + (fly_is_cut(stage) ? 0.0f : stage->step * rates[i] * stage->mood.values[FLY_FLICKER_RATE]), 1.0f);
        sum += 0.5f - 0.5f * cosf(2.0f * FLY_PI * *phase);
    }
    stage->flicker = fly_towards_value(stage->flicker, stage->mood.values[FLY_FLICKER], fly_ease(stage, 2.0f));
    return 1.0f - 0.3f * stage->flicker * sum;
}

static size_t list_served(const fly_stage *stage, const fly_slot *slot, int *served)
{
    size_t count = 0;
    if (!fly_role_is_for_level(slot->role) && (size_t)slot->subject < stage->now.actor_count) {
        served[count++] = slot->subject;
    }
    const fly_group *group = fly_role_is_shared(slot->role) && !slot->is_orphan ? &stage->groups[slot->owner] : NULL;
    for (int k = 1; group && k < group->count; k++) {
        served[count] = stage->members[group->first + k];
        count += stage->actor_states[served[count]].raw_visibility[slot - stage->slots] > 0.0f;
    }
    return count;
}

static fly_stage_light describe(const fly_stage *stage, const fly_slot *slot, float flicker_gain)
{
    const fly_placed_light *placed = &slot->placed;
    const bool is_area = fly_role_is_for_level(slot->role), flickers = is_area || slot->role <= FLY_FILL;
    const fly_role role = is_area ? FLY_SET : slot->role;
    const float value =
        slot->level * fly_slot_strength(slot) * fly_largest(slot->tint) * (flickers ? flicker_gain : 1.0f);
    return (fly_stage_light){
        .light = {.id = slot->id,
                  .role = role,
                  .type = FLY_LIGHT_SPOT,
                  .position = placed->position,
                  .direction = placed->aim,
                  .color = fly_scale(slot->tint, 1.0f / fly_largest(slot->tint)),
                  .intensity = value * slot->distance * slot->distance,
                  .intensity_at_subject = value,
                  .size_degrees = fly_degrees(atanf(placed->spread)),
                  .distance = slot->distance,
                  .radius = placed->spread * slot->distance,
                  .range = INFINITY,
                  .inner_degrees = fly_degrees(slot->half_angle),
                  .outer_degrees = fly_degrees(acosf(placed->cos_outer)),
                  .casts_shadows = placed->casts_shadows,
                  .shadow_strength = placed->casts_shadows},
        .duty = role,
        .kind = slot->kind,
        .is_on_cast = fly_slot_is_on_cast(stage, slot),
        .is_on_level = is_area || !stage->options.has_layers,
        .area = slot->role == FLY_SET && stage->has_named_areas && !slot->is_orphan ? slot->owner : FLY_NO_INDEX,
    };
}

static void write_lighting(fly_stage *stage)
{
    const float flicker_gain = flicker(stage);
    int *served = stage->served;
    stage->lighting = (fly_stage_lighting){
        0, stage->lights, stage->gains, stage->focus, fly_is_cut(stage), stage->ambient, stage->gels};
    for (fly_slot *slot = stage->slots; slot < stage->slots + stage->options.budget; slot++) {
        if (slot->is_used) {
            fly_stage_light *light = &stage->lights[stage->lighting.light_count++];
            *light = describe(stage, slot, flicker_gain);
            light->actors = served;
            served += light->actor_count = list_served(stage, slot, served);
        }
        slot->is_new = false;
    }
    for (size_t i = 0; i < stage->practical_count; i++) {
        const fly_light_type type = stage->practicals[i].type;
        const float gain = type == FLY_LIGHT_POINT || type == FLY_LIGHT_SPOT ? flicker_gain : 1.0f;
        stage->gains[i] = gain * fly_level_dimmer(stage, i);
        stage->gels[i] = (fly_layer_colors){fly_scale(stage->filters[i], gain * stage->dimmers[i]),
                                            fly_scale(stage->filters[i], stage->gains[i])};
    }
}

const fly_stage_lighting *fly_stage_update(fly_stage *stage, const fly_stage_moment *now, fly_error *error)
{
    fly_space eye = {.center = now->camera.position, .radius = 1.0f};
    if (check_moment(stage, now, error) != FLY_OK || fly_space_face(&eye, &now->camera, error) != FLY_OK) {
        return NULL;
    }
    const bool is_cut = now->is_cut || !stage->has_started || now->seconds < stage->now.seconds;
    stage->step = is_cut ? INFINITY : (float)fmin(now->seconds - stage->now.seconds, 1.0);
    stage->now = *now;
    stage->camera_space = eye;
    fly_stage_group(stage);
    fly_stage_find_areas(stage);
    fly_stage_choose_colors(stage);
    fly_stage_update_room(stage);
    if (is_cut) { /* the angles need to know which practicals reach whom, and the allocation who needs an eye light */
        memset(stage->slots, 0, sizeof stage->slots);
        fly_stage_update_visibility(stage);
    }
    for (int round = 0; round < (is_cut ? 2 : 1); round++) {
        fly_stage_allocate(stage);
        fly_stage_choose_angles(stage);
        fly_stage_place(stage);
        fly_stage_update_visibility(stage);
        fly_stage_meter(stage);
    }
    write_lighting(stage);
    stage->has_started = true;
    stage->frame++;
    return &stage->lighting;
}
