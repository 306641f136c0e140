/* Moves each light towards its angle at a limited speed, keeps it on this side of the walls, and aims it. */
#include "core/surface/space.h"
#include "stage/state.h"

#define TOP_SPEED 0.95f /* radians a second */
#define STAND_OFF 0.9f  /* of the distance to a wall */
#define LOOK_AHEAD 0.5f /* seconds */

static const struct {
    float distance; /* in heights */
    float size_degrees;
    bool casts_shadows;
} by_role[FLY_ROLE_COUNT] = {
    [FLY_KEY] = {1.6f, 9.0f, true},        [FLY_FILL] = {1.4f, 20.0f, false}, [FLY_BACK] = {1.3f, 6.0f, true},
    [FLY_EYE] = {1.0f, 6.0f, false},       [FLY_BODY] = {1.2f, 15.0f, false}, [FLY_SET] = {0.0f, 5.0f, true},
    [FLY_FLOOR_LIGHT] = {2.2f, 5.0f, true}};

/* A key that follows a practical may be far round to the side, or behind. The fill then wraps it: it crosses to the
 * key's side, and carries its light onto the face. High contrast and side lighting put that off. */
static void update_wrap(const fly_stage *stage, fly_group *group)
{
    const fly_vec3 to_camera = fly_to_camera(stage, stage->now.actors[group->leader].head.center);
    const float across = fly_dot(group->key, fly_cross(FLY_UP, fly_horizontal(to_camera))),
                start = 0.55f - 0.55f * stage->mood.values[FLY_SIDE_LIGHTING] -
                        0.3f * stage->mood.values[FLY_UNDER_LIGHTING];
    group->side = fabsf(across) > 0.2f || group->side == 0.0f ? copysignf(1.0f, across) : group->side;
    group->wrap = fly_clampf((start - fly_dot(group->key, to_camera)) / 0.6f, 0.0f, 1.0f);
}

/* The floor light is raised enough for a shadow at the feet; under-lighting lowers it, for one on the wall. */
static fly_vec3 floor_direction(const fly_stage *stage, const fly_group *group)
{
    const float usual = fly_clampf(asinf(fly_clampf(group->key.y, -1.0f, 1.0f)) + 0.15f, 0.5f, 0.9f);
    return fly_direction(atan2f(group->key.x, group->key.z),
                         fly_towards_value(usual, -0.2f, stage->mood.values[FLY_UNDER_LIGHTING]));
}

/* The fill stands on the camera's other side from the key, until it wraps, and the back light opposite the key. */
static fly_vec3 wanted_direction(const fly_stage *stage, const fly_slot *slot)
{
    const fly_group *group = &stage->groups[stage->actor_states[slot->subject].group];
    const fly_vec3 to_camera = fly_to_camera(stage, slot->anchor),
                   right = fly_unit_or(fly_cross(FLY_UP, to_camera), stage->camera_space.right);
    const fly_vec3 away = fly_scale(right, -fly_clampf(2.5f * fly_dot(group->key, right), -1.0f, 1.0f)),
                   wrapped = fly_unit(fly_along(fly_along(to_camera, right, 1.05f * group->side), FLY_UP,
                                                fly_minf(group->key.y, 0.5f)));
    /* One that a wall has pushed close gives way towards the camera, where there is room. */
    const float room =
        slot->is_new
            ? 1.0f
            : fly_clampf(2.0f * slot->target_distance / stage->now.actors[slot->subject].height - 0.4f, 0.0f, 1.0f);
    /* Eye and body lights lean towards the key, the more so where its angle makes the style. */
    const float pull = (slot->role == FLY_BODY ? 2.0f : 0.8f) + 4.0f * stage->mood.values[FLY_SIDE_LIGHTING] +
                       2.5f * stage->mood.values[FLY_UNDER_LIGHTING];
    const fly_vec3 leaning =
        fly_unit_or(fly_along(to_camera, fly_mix(group->key, wrapped, group->wrap), room * pull), to_camera);
    switch (slot->role) {
    case FLY_KEY: return group->wanted_key;
    case FLY_FILL:
        return fly_unit(fly_mix(to_camera,
                                fly_mix(fly_along(to_camera, away, 0.35f), wrapped, fly_minf(1.6f * group->wrap, 1.0f)),
                                0.4f + 0.6f * room));
    case FLY_BACK:
        return fly_unit(fly_along(fly_along(fly_scale(fly_horizontal(to_camera), -1.0f), away, 0.75f), FLY_UP, 0.5f));
    case FLY_FLOOR_LIGHT: return floor_direction(stage, group);
    case FLY_EYE:
        return fly_unit_or(fly_along(leaning, stage->actor_states[slot->subject].unlit_side, room), to_camera);
    default: return leaning;
    }
}

static void turn_towards(const fly_stage *stage, fly_slot *slot, fly_vec3 wanted)
{
    const float cosine = fly_dot(slot->direction, wanted), angle = acosf(fly_clampf(cosine, -1.0f, 1.0f));
    const fly_vec3 tangent = fly_unit_or(fly_along(wanted, slot->direction, -cosine), stage->camera_space.right);
    const float speed = fly_minf(TOP_SPEED, angle * fly_minf(2.6f, 1.0f / fly_maxf(stage->step, 1e-6f)));
    slot->velocity = fly_mix(slot->velocity, fly_scale(tangent, speed), fly_ease(stage, 7.0f));
    slot->direction = fly_unit(fly_along(slot->direction, slot->velocity, stage->step));
}

/* Brings a light of the focus in ahead of a pillar or a door's edge, the faster the sooner that would hide it. A jump
 * at the last moment would show on the face. */
static void come_in_early(const fly_stage *stage, fly_slot *slot, fly_vec3 moved, float farthest)
{
    static const float times[] = {0.08f, 0.16f, 0.25f, 0.36f};
    fly_ray rays[FLY_COUNT(times)];
    bool blocked[FLY_COUNT(times)];
    for (size_t i = 0; i < FLY_COUNT(times); i++) {
        rays[i] = (fly_ray){fly_along(slot->anchor, moved, times[i] / fly_maxf(stage->step, 1e-3f)),
                            fly_unit(fly_along(slot->direction, slot->velocity, times[i])), slot->distance / STAND_OFF};
    }
    fly_stage_cast(stage, rays, FLY_COUNT(times), blocked);
    for (size_t i = 0; i < FLY_COUNT(times); i++) {
        if (blocked[i]) {
            const float wanted = STAND_OFF * fly_stage_free_distance(stage, rays[i], 0.1f * farthest);
            slot->distance *= powf(fly_minf(wanted / slot->distance, 1.0f), fly_minf(stage->step / times[i], 1.0f));
            slot->target_distance = fly_minf(slot->target_distance, slot->distance);
            return;
        }
    }
}

/* Sets the light's distance. It moves in gradually where the subject's course would put it behind a wall, and at once
 * if it is behind one already. */
static void keep_clear(const fly_stage *stage, fly_slot *slot, fly_vec3 moved, float farthest)
{
    if (!slot->is_new && slot->subject == stage->focus && (slot->role <= FLY_FILL || slot->role == FLY_EYE)) {
        come_in_early(stage, slot, moved, farthest);
    }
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

/* High contrast makes every light smaller, and so harder. */
static void set_cone(const fly_stage *stage, fly_slot *slot, fly_vec3 axis, float outer)
{
    const float hardness = fly_maxf(2.0f * stage->mood.values[FLY_CONTRAST] - 1.0f, 0.0f);
    slot->placed = (fly_placed_light){FLY_LIGHT_SPOT,
                                      by_role[slot->role].casts_shadows,
                                      fly_along(slot->anchor, slot->direction, slot->distance),
                                      fly_scale(slot->tint, slot->distance * slot->distance),
                                      tanf(fly_radians(by_role[slot->role].size_degrees) * (1.0f - 0.8f * hardness)),
                                      axis,
                                      cosf(slot->half_angle),
                                      cosf(outer),
                                      .bounces = false};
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
    float outer = fly_minf((slot->role == FLY_EYE    ? 1.7f
                            : slot->role == FLY_BODY ? 2.4f
                                                     : 3.0f) *
                                   slot->half_angle +
                               0.02f,
                           1.5f);
    if (slot->role == FLY_BODY) { /* its colour must stay off the face */
        const fly_sphere head = stage->now.actors[slot->subject].head;
        outer =
            fly_clampf(angle_at(position, axis, (fly_sphere){head.center, -0.5f * head.radius}), 0.5f * outer, outer);
    }
    set_cone(stage, slot, axis, outer);
}

/* Its edge is so soft that no pool is seen to follow the group; side lighting makes it a hard beam. */
static void aim_at_floor(const fly_stage *stage, fly_slot *slot, float height)
{
    const float drop = 0.3f * height * (1.0f - stage->mood.values[FLY_UNDER_LIGHTING]),
                side = stage->mood.values[FLY_SIDE_LIGHTING];
    slot->half_angle =
        fly_towards_value(slot->half_angle, 0.15f + 0.25f * side * side, slot->is_new ? 1.0f : fly_ease(stage, 2.0f));
    set_cone(stage, slot, fly_unit(fly_along(fly_scale(slot->direction, -slot->distance), FLY_UP, -drop)),
             1.1f - 1.55f * slot->half_angle);
    const float headroom = fly_stage_headroom(stage, slot, slot->is_new ? 24 : 8);
    slot->headroom = fly_towards_value(slot->headroom, headroom,
                                       slot->is_new ? 1.0f : fly_ease(stage, headroom < slot->headroom ? 4.0f : 0.8f));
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

/* Of luminance 1: the colour of the lamps that reach the actor, weighed against a little of the room's. */
static fly_vec3 local_color(const fly_stage *stage, int actor)
{
    fly_vec3 sum = fly_scale(stage->room_color, 0.02f), to_light;
    for (size_t i = 0; i < stage->practical_count; i++) {
        sum = fly_along(sum, fly_practical_on(stage, i, stage->now.actors[actor].head.center, &to_light),
                        stage->practicals[i].type == FLY_LIGHT_AMBIENT
                            ? 0.0f
                            : stage->actor_states[actor].raw_visibility[FLY_MAX_STAGE_LIGHTS + i]);
    }
    return fly_chromaticity(sum);
}

/* Lights on a face have as much colour as its skin allows. A fill that does not wrap, and the back light, take some of
 * the background's. The body light makes up on the clothes what colour the key had to give up. */
static fly_vec3 tint_of(const fly_stage *stage, const fly_slot *slot)
{
    const fly_group *group = &stage->groups[stage->actor_states[slot->subject].group];
    const fly_vec3 background = fly_stage_color_for(stage, FLY_BACKGROUND, stage->room_color),
                   on_face = fly_max3(fly_mix(fly_splat(1.0f), group->color, group->saturation), fly_splat(0.02f));
    switch (slot->role) {
    case FLY_FILL: return fly_mix(on_face, background, 0.4f * (1.0f - group->wrap));
    case FLY_BACK: return fly_mix(group->color, background, 0.7f);
    case FLY_BODY:
        return fly_chromaticity(fly_mul(group->color, fly_mix(fly_splat(1.0f), group->color, fly_lost_color(group))));
    case FLY_FLOOR_LIGHT:
        return fly_mix(fly_mix(group->color, on_face, 0.5f), background, 0.3f + 0.6f * stage->filter_share);
    default: return on_face;
    }
}

static void place_on_actor(fly_stage *stage, fly_slot *slot)
{
    const int subject = slot->is_orphan                 ? slot->subject
                        : slot->role <= FLY_FLOOR_LIGHT ? stage->groups[slot->owner].leader
                                                        : slot->owner;
    if ((size_t)subject >= stage->now.actor_count || !(stage->now.actors[subject].importance > 0.0f)) {
        return;
    }
    const fly_actor *actor = &stage->now.actors[subject];
    const fly_vec3 moved =
        follow(slot, subject,
               slot->role == FLY_BODY          ? fly_along(fly_chest_of(actor), FLY_UP, -0.15f * actor->height)
               : slot->role == FLY_FLOOR_LIGHT ? fly_chest_of(actor)
                                               : actor->head.center);
    if (slot->is_new) {
        slot->direction = slot->role == FLY_KEY ? stage->groups[slot->owner].key : wanted_direction(stage, slot);
    } else {
        turn_towards(stage, slot, slot->is_orphan ? slot->direction : wanted_direction(stage, slot));
    }
    if (slot->role == FLY_KEY && !slot->is_orphan) {
        stage->groups[slot->owner].key = slot->direction;
    }
    slot->kind = subject == stage->focus ? FLY_FOCUS : FLY_NON_FOCUS;
    if (!slot->is_orphan) {
        slot->tint = fly_mix(slot->tint, tint_of(stage, slot), slot->is_new ? 1.0f : fly_ease(stage, 6.0f));
    }
    keep_clear(stage, slot, moved, by_role[slot->role].distance * actor->height);
    if (slot->role == FLY_FLOOR_LIGHT) {
        aim_at_floor(stage, slot, actor->height);
    } else {
        aim(stage, slot, slot->role == FLY_BODY ? 0.2f * actor->height : 1.2f * actor->head.radius);
    }
}

static void place_on_area(const fly_stage *stage, fly_slot *slot)
{
    const fly_stage_area *area = &stage->area_states[slot->owner].area;
    slot->kind = area->kind;
    slot->tint =
        fly_mix(slot->tint,
                fly_stage_color_for(stage, stage->filter_share > 0.5f ? FLY_BACKGROUND : area->kind, stage->room_color),
                slot->is_new ? 1.0f : fly_ease(stage, 1.5f));
    if (slot->is_new) {
        fly_stage_site_area_light(stage, slot);
    }
    set_cone(stage, slot, slot->placed.aim, acosf(slot->placed.cos_outer));
}

void fly_stage_place(fly_stage *stage)
{
    for (fly_group *group = stage->groups; group < stage->groups + stage->options.budget; group++) {
        if (group->leader >= 0) {
            const fly_vec3 color = fly_stage_color_for(stage, group->leader == stage->focus ? FLY_FOCUS : FLY_NON_FOCUS,
                                                       local_color(stage, group->leader));
            group->color = fly_mix(group->color, color, group->gain > 0.0f ? fly_ease(stage, 2.5f) : 1.0f);
            group->saturation = fly_towards_value(group->saturation, group->wanted_saturation, fly_ease(stage, 8.0f));
            update_wrap(stage, group);
        }
    }
    for (fly_slot *slot = stage->slots; slot < stage->slots + stage->options.budget; slot++) {
        if (slot->is_used && slot->role != FLY_SET) {
            place_on_actor(stage, slot);
        } else if (slot->is_used && !slot->is_orphan) {
            place_on_area(stage, slot);
        }
    }
}
