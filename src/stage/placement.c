/* Moves each light towards its angle at a limited speed, keeps it on this side of the walls, and aims it. */
#include "core/rig/tones.h"
#include "core/surface/space.h"
#include "stage/state.h"

#define TOP_SPEED 0.8f  /* radians a second */
#define STAND_OFF 0.9f  /* of the distance to a wall */
#define LOOK_AHEAD 0.5f /* seconds */

static const struct {
    float distance; /* in heights, or in an area's radii */
    float size_degrees;
    bool casts_shadows;
} by_role[FLY_ROLE_COUNT] = {
    [FLY_KEY] = {1.6f, 9.0f, true},  [FLY_FILL] = {1.4f, 20.0f, false}, [FLY_BACK] = {1.3f, 6.0f, true},
    [FLY_EYE] = {1.0f, 6.0f, false}, [FLY_BODY] = {1.2f, 15.0f, false}, [FLY_SET] = {1.5f, 8.0f, true}};

/* The fill stands on the camera's other side from the key, and the back light opposite the key. */
static fly_vec3 wanted_direction(const fly_stage *stage, const fly_slot *slot)
{
    const fly_group *group = &stage->groups[stage->actor_states[slot->subject].group];
    const fly_vec3 to_camera = fly_to_camera(stage, slot->anchor),
                   right = fly_unit_or(fly_cross(FLY_UP, to_camera), stage->camera_space.right);
    const fly_vec3 away = fly_scale(right, -fly_clampf(2.5f * fly_dot(group->key, right), -1.0f, 1.0f));
    switch (slot->role) {
    case FLY_KEY: return group->wanted_key;
    case FLY_FILL: return fly_unit(fly_along(to_camera, away, 0.35f));
    case FLY_BACK:
        return fly_unit(fly_along(fly_along(fly_scale(fly_horizontal(to_camera), -1.0f), away, 0.75f), FLY_UP, 0.5f));
    default: return fly_unit_or(fly_along(to_camera, group->key, 1.1f), to_camera);
    }
}

/* From above if there is room, as lamps hang; otherwise from the camera's side, which is known to be open. */
static fly_vec3 area_direction(const fly_stage *stage, const fly_slot *slot, float reach)
{
    const fly_vec3 to_camera = fly_to_camera(stage, slot->anchor),
                   aside = fly_scale(stage->camera_space.right, slot->id % 2 ? 0.4f : -0.4f);
    const fly_vec3 trials[] = {fly_along(fly_add(to_camera, aside), FLY_UP, 0.6f),
                               fly_along(fly_sub(to_camera, aside), FLY_UP, 0.6f), fly_along(to_camera, FLY_UP, 0.25f)};
    for (size_t i = 0; i < FLY_COUNT(trials); i++) {
        if (!fly_stage_is_blocked(stage, (fly_ray){slot->anchor, fly_unit(trials[i]), reach})) {
            return fly_unit(trials[i]);
        }
    }
    return to_camera;
}

static void turn_towards(const fly_stage *stage, fly_slot *slot, fly_vec3 wanted)
{
    const float cosine = fly_dot(slot->direction, wanted), angle = acosf(fly_clampf(cosine, -1.0f, 1.0f));
    const fly_vec3 tangent = fly_unit_or(fly_along(wanted, slot->direction, -cosine), stage->camera_space.right);
    const float speed = fly_minf(TOP_SPEED, angle * fly_minf(1.8f, 1.0f / fly_maxf(stage->step, 1e-6f)));
    slot->velocity = fly_mix(slot->velocity, fly_scale(tangent, speed), fly_ease(stage, 7.0f));
    slot->direction = fly_unit(fly_along(slot->direction, slot->velocity, stage->step));
}

/* Sets the light's distance. It moves in gradually where the subject's course would put it behind a wall, and at once
 * if it is behind one already. */
static void keep_clear(const fly_stage *stage, fly_slot *slot, fly_vec3 moved, float farthest)
{
    const fly_vec3 ahead =
        fly_along(slot->anchor, moved, slot->is_new ? 0.0f : LOOK_AHEAD / fly_maxf(stage->step, 1e-3f));
    const fly_ray rays[3] = {
        {slot->anchor, slot->direction, fly_minf(1.15f * slot->target_distance, farthest) / STAND_OFF},
        {ahead, fly_unit(fly_along(slot->direction, slot->velocity, LOOK_AHEAD)), slot->target_distance / STAND_OFF},
        {slot->anchor, slot->direction, slot->target_distance / STAND_OFF}};
    bool blocked[3] = {true, true, true};
    fly_stage_cast(stage, rays, slot->is_new ? 0 : 3, blocked);
    slot->target_distance =
        fly_minf(slot->target_distance *
                     expf(fly_minf(stage->step, 0.08f) * (blocked[1] && slot->target_distance > 0.35f * farthest ? -1.5f
                                                          : blocked[0] || blocked[1]                             ? 0.0f
                                                                                     : 1.5f)),
                 farthest);
    slot->distance =
        fly_towards_value(slot->distance, slot->target_distance, slot->is_new ? 1.0f : fly_ease(stage, 10.0f));
    if (blocked[2] || slot->distance > rays[2].reach * STAND_OFF) {
        const float reach = (slot->is_new ? farthest : fly_maxf(slot->distance, slot->target_distance)) / STAND_OFF;
        const float free_distance =
            STAND_OFF *
            fly_stage_free_distance(stage, (fly_ray){slot->anchor, slot->direction, reach}, 0.004f * farthest);
        slot->target_distance = slot->is_new ? free_distance : fly_minf(slot->target_distance, free_distance);
        slot->distance = slot->is_new ? free_distance : fly_minf(slot->distance, free_distance);
    }
}

static float angle_at(fly_vec3 apex, fly_vec3 aim, fly_sphere sphere)
{
    const fly_vec3 offset = fly_sub(sphere.center, apex);
    return acosf(fly_clampf(fly_dot(aim, fly_unit(offset)), -1.0f, 1.0f)) +
           atanf(sphere.radius / (fly_length(offset) + 1e-30f));
}

/* A group's cone holds each member's head and chest. The legs lie in its soft edge. */
static void aim(const fly_stage *stage, fly_slot *slot, float radius)
{
    const fly_vec3 position = fly_along(slot->anchor, slot->direction, slot->distance);
    const fly_group *group = fly_role_is_shared(slot->role) && !slot->is_orphan ? &stage->groups[slot->owner] : NULL;
    const float share = slot->is_new ? 1.0f : fly_ease(stage, 3.0f);
    fly_vec3 middle = {0};
    for (int k = 0; group && k < group->count; k++) {
        middle =
            fly_along(middle, fly_sub(fly_chest_of(&stage->now.actors[stage->members[group->first + k]]), slot->anchor),
                      0.6f / (float)group->count);
    }
    slot->aim_offset = group ? fly_mix(slot->aim_offset, middle, share) : slot->aim_offset;
    const fly_vec3 axis = fly_unit(fly_sub(fly_add(slot->anchor, slot->aim_offset), position));
    float subject_angle = angle_at(position, axis, (fly_sphere){slot->anchor, radius}), group_angle = subject_angle;
    for (int k = 0; group && k < group->count; k++) {
        const fly_actor *actor = &stage->now.actors[stage->members[group->first + k]];
        group_angle =
            fly_maxf(group_angle, angle_at(position, axis, (fly_sphere){fly_chest_of(actor), 0.2f * actor->height}));
    }
    slot->half_angle =
        slot->is_orphan
            ? slot->half_angle
            : fly_minf(fly_maxf(fly_towards_value(slot->half_angle, group_angle, share), subject_angle), 1.2f);
    const float outer =
        fly_minf(slot->role == FLY_SET ? 4.0f * slot->half_angle
                                       : (slot->role == FLY_EYE ? 1.7f : 2.3f) * slot->half_angle + 0.02f,
                 1.5f);
    slot->placed = (fly_placed_light){FLY_LIGHT_SPOT,
                                      by_role[slot->role].casts_shadows,
                                      position,
                                      fly_scale(slot->tint, slot->distance * slot->distance),
                                      tanf(fly_radians(by_role[slot->role].size_degrees)),
                                      axis,
                                      cosf(slot->half_angle),
                                      cosf(outer),
                                      .bounces = false};
}

/* Returns how far the anchor moved. When the group's leader changes, the light stays where it is, and its direction and
 * distance are taken from the new head. */
static fly_vec3 follow(fly_slot *slot, int subject, fly_vec3 anchor)
{
    const bool is_same = subject == slot->subject && !slot->is_new;
    const fly_vec3 moved = is_same ? fly_sub(anchor, slot->anchor) : fly_splat(0.0f);
    if (!is_same && !slot->is_new) {
        const fly_vec3 offset = fly_sub(slot->placed.position, anchor);
        slot->direction = fly_unit(offset);
        slot->target_distance = slot->distance = fly_length(offset);
        slot->aim_offset = fly_sub(fly_add(slot->anchor, slot->aim_offset), anchor);
    }
    slot->subject = subject;
    slot->anchor = anchor;
    return moved;
}

/* Of luminance 1: the colour of the practicals that reach the actor, weighed against a little white. */
static fly_vec3 local_color(const fly_stage *stage, int actor)
{
    fly_vec3 sum = fly_splat(0.03f), to_light;
    for (size_t i = 0; i < stage->practical_count; i++) {
        sum = fly_along(sum, fly_light_on(&stage->practicals[i], stage->now.actors[actor].head.center, &to_light),
                        stage->actor_states[actor].raw_visibility[FLY_MAX_STAGE_LIGHTS + i]);
    }
    return fly_scale(sum, 1.0f / fly_luminance(sum));
}

static fly_vec3 light_color(const fly_stage *stage, fly_vec3 shown)
{
    const fly_vec3 color = fly_tone_tint(stage->options.tone, shown);
    return fly_scale(color, 1.0f / fly_luminance(color));
}

/* Fill and back light take some of the background's colour. With realism, all take some of the practicals'. */
static fly_vec3 tint_of(const fly_stage *stage, const fly_slot *slot)
{
    const float realism = stage->mood.values[FLY_REALISM];
    const bool is_prescribed = stage->mood.palette_count > 0 || !isnan(stage->mood.values[FLY_SATURATION]);
    const fly_vec3 of_class =
        light_color(stage, fly_mix(stage->colors[slot->kind], stage->colors[FLY_BACKGROUND],
                                   slot->role == FLY_FILL || slot->role == FLY_BACK ? 0.6f : 0.0f));
    const fly_vec3 color = fly_mix(of_class, fly_mul(of_class, local_color(stage, slot->subject)),
                                   is_prescribed ? 0.0f : 0.8f * realism * realism);
    return fly_scale(color, 1.0f / fly_luminance(color));
}

static void place_on_actor(fly_stage *stage, fly_slot *slot)
{
    const int subject = slot->is_orphan                  ? slot->subject
                        : fly_role_is_shared(slot->role) ? stage->groups[slot->owner].leader
                                                         : slot->owner;
    if ((size_t)subject >= stage->now.actor_count || !(stage->now.actors[subject].importance > 0.0f)) {
        return;
    }
    const fly_actor *actor = &stage->now.actors[subject];
    const fly_vec3 moved = follow(
        slot, subject,
        slot->role == FLY_BODY ? fly_along(fly_chest_of(actor), FLY_UP, -0.15f * actor->height) : actor->head.center);
    if (slot->is_new) {
        slot->direction = slot->role == FLY_KEY ? stage->groups[slot->owner].key : wanted_direction(stage, slot);
    } else {
        turn_towards(stage, slot, slot->is_orphan ? slot->direction : wanted_direction(stage, slot));
    }
    if (slot->role == FLY_KEY && !slot->is_orphan) {
        stage->groups[slot->owner].key = slot->direction;
    }
    slot->kind = subject == stage->focus ? FLY_FOCUS : FLY_NON_FOCUS;
    slot->tint = fly_mix(slot->tint, tint_of(stage, slot), slot->is_new ? 1.0f : fly_ease(stage, 2.0f));
    keep_clear(stage, slot, moved, by_role[slot->role].distance * actor->height);
    aim(stage, slot, slot->role == FLY_BODY ? 0.2f * actor->height : 1.2f * actor->head.radius);
}

static void place_on_area(const fly_stage *stage, fly_slot *slot)
{
    const fly_stage_area *area = &stage->area_states[slot->owner].area;
    const float farthest = by_role[FLY_SET].distance * area->bounds.radius;
    if (slot->is_new) {
        slot->anchor = area->bounds.center;
        slot->direction = area_direction(stage, slot, farthest);
        keep_clear(stage, slot, fly_splat(0.0f), farthest);
    }
    slot->kind = area->kind;
    slot->tint =
        fly_mix(slot->tint, light_color(stage, stage->colors[area->kind]), slot->is_new ? 1.0f : fly_ease(stage, 1.5f));
    aim(stage, slot, 0.38f * area->bounds.radius);
}

void fly_stage_place(fly_stage *stage)
{
    for (fly_slot *slot = stage->slots; slot < stage->slots + stage->options.budget; slot++) {
        if (slot->is_used && slot->role != FLY_SET) {
            place_on_actor(stage, slot);
        } else if (slot->is_used && !slot->is_orphan) {
            place_on_area(stage, slot);
        }
    }
}
