/* Who matters in this frame, and who shares lights with whom. */
#include "core/surface/space.h"
#include "stage/state.h"

#define JOIN_DISTANCE 0.8f   /* in heights, from the group's leader */
#define LEAVE_DISTANCE 1.25f /* further, for hysteresis */
#define MARGIN 0.9f          /* in heights round the frame, so that people enter it lit */

enum { OCCLUSION_RAYS_PER_FRAME = 4 };

static void choose_focus(fly_stage *stage)
{
    const fly_actor *actors = stage->now.actors;
    int focus =
        stage->focus >= 0 && (size_t)stage->focus < stage->now.actor_count && actors[stage->focus].importance > 0.0f
            ? stage->focus
            : FLY_NO_INDEX;
    for (int i = 0; i < (int)stage->now.actor_count; i++) {
        focus = actors[i].importance > (focus < 0 ? 0.0f : actors[focus].importance) ? i : focus;
    }
    if (focus >= 0) {
        const fly_vec3 moved =
            fly_scale(fly_sub(actors[focus].head.center, stage->focus_place), 1.0f / fly_maxf(stage->step, 1e-4f));
        stage->focus_velocity = focus == stage->focus ? fly_mix(stage->focus_velocity, fly_v3(moved.x, 0.0f, moved.z),
                                                                fly_ease(stage, 12.0f))
                                                      : fly_splat(0.0f);
        stage->focus_place = actors[focus].head.center;
    }
    stage->focus = focus;
}

/* Those behind a wall count for a little, since they may step out. */
static void weigh(fly_stage *stage, int index)
{
    const fly_actor *actor = &stage->now.actors[index];
    fly_actor_state *state = &stage->actor_states[index];
    if (index == stage->focus || !(actor->importance > 0.0f) ||
        !fly_stage_is_in_frame(stage, (fly_sphere){fly_chest_of(actor), MARGIN * actor->height})) {
        state->weight = index == stage->focus;
        return;
    }
    const float distance = fly_distance(actor->head.center, stage->camera_space.center);
    if (fly_is_cut(stage) || stage->now.actor_count <= OCCLUSION_RAYS_PER_FRAME ||
        ((size_t)index + (size_t)stage->frame * OCCLUSION_RAYS_PER_FRAME) % stage->now.actor_count <
            OCCLUSION_RAYS_PER_FRAME) {
        state->is_hidden = fly_stage_is_blocked(
            stage, (fly_ray){actor->head.center, fly_to_camera(stage, actor->head.center), distance});
    }
    const float size = actor->height / (fly_camera_half_height(&stage->now.camera) *
                                        (stage->now.camera.orthographic ? 1.0f : distance));
    state->weight = (0.25f + 0.45f * actor->importance / stage->now.actors[stage->focus].importance) *
                    fly_clampf(size / 0.6f, 0.1f, 1.0f) * (state->is_hidden ? 0.4f : 1.0f);
}

/* In the leader's heights. */
static float distance_to(const fly_stage *stage, int actor, const fly_group *group)
{
    const fly_actor *leader = &stage->now.actors[group->leader];
    return fly_distance(stage->now.actors[actor].head.center, leader->head.center) / leader->height;
}

static bool is_behind_wall(const fly_stage *stage, int actor, const fly_group *group)
{
    return fly_stage_is_blocked(stage, fly_ray_towards(stage->now.actors[actor].head.center,
                                                       stage->now.actors[group->leader].head.center, false));
}

static float weight_of(const fly_stage *stage, const fly_group *group)
{
    return group->leader < 0 ? 0.0f : stage->actor_states[group->leader].weight;
}

static void remove_group(fly_stage *stage, int group)
{
    fly_stage_release_slots(stage, FLY_KEY, FLY_FLOOR_LIGHT, group);
    stage->groups[group].leader = FLY_NO_INDEX;
    for (size_t i = 0; i < FLY_COUNT(stage->angle_searches); i++) {
        stage->angle_searches[i].group =
            stage->angle_searches[i].group == group ? FLY_NO_INDEX : stage->angle_searches[i].group;
    }
}

/* The member of greatest weight leads. The present leader has a margin, for hysteresis. */
static void update_leaders(fly_stage *stage)
{
    for (int g = 0; g < stage->options.budget; g++) {
        if (stage->groups[g].leader >= 0 && weight_of(stage, &stage->groups[g]) == 0.0f) {
            stage->groups[g].leader = FLY_NO_INDEX;
        }
    }
    for (int i = 0; i < (int)stage->now.actor_count; i++) {
        const fly_actor_state *state = &stage->actor_states[i];
        if (state->group >= 0 && state->weight > 1.3f * weight_of(stage, &stage->groups[state->group])) {
            stage->groups[state->group].leader = i;
        }
    }
    for (int g = 0; g < stage->options.budget; g++) {
        const fly_group *group = &stage->groups[g];
        bool is_absorbed = group->leader < 0;
        for (const fly_group *other = stage->groups; !is_absorbed && other < stage->groups + stage->options.budget;
             other++) {
            is_absorbed = other != group && weight_of(stage, other) >= weight_of(stage, group) &&
                          distance_to(stage, group->leader, other) < JOIN_DISTANCE &&
                          !is_behind_wall(stage, group->leader, other);
        }
        if (is_absorbed) {
            remove_group(stage, g);
        }
    }
}

/* A new group takes its angle from the one that it leaves. */
static int find_group(fly_stage *stage, int actor, int former)
{
    int nearest = FLY_NO_INDEX, weakest = 0;
    float least = JOIN_DISTANCE;
    for (int g = 0; g < stage->options.budget; g++) {
        float distance = stage->groups[g].leader < 0 ? INFINITY : distance_to(stage, actor, &stage->groups[g]);
        nearest = distance < least ? g : nearest;
        least = fly_minf(distance, least);
        weakest = weight_of(stage, &stage->groups[g]) < weight_of(stage, &stage->groups[weakest]) ? g : weakest;
    }
    if (nearest >= 0 && actor != stage->focus && !is_behind_wall(stage, actor, &stage->groups[nearest])) {
        return nearest;
    }
    if (stage->actor_states[actor].weight <= 1.3f * weight_of(stage, &stage->groups[weakest])) {
        return FLY_NO_INDEX;
    }
    const fly_group parent = former >= 0 ? stage->groups[former] : (fly_group){0};
    remove_group(stage, weakest);
    stage->groups[weakest] = (fly_group){.leader = actor,
                                         .has_angle = parent.has_angle,
                                         .key = parent.key,
                                         .wanted_key = parent.key,
                                         .side = parent.side,
                                         .saturation = parent.saturation,
                                         .wanted_saturation = parent.saturation};
    return weakest;
}

static void assign_group(fly_stage *stage, int actor)
{
    fly_actor_state *state = &stage->actor_states[actor];
    const fly_group *group = state->group >= 0 ? &stage->groups[state->group] : NULL;
    if (state->weight == 0.0f) {
        state->group = FLY_NO_INDEX;
    } else if (!group || group->leader < 0 || distance_to(stage, actor, group) > LEAVE_DISTANCE) {
        state->group = find_group(stage, actor, state->group);
    }
    state->has_visibility &= state->group >= 0;
}

/* A group that was displaced in this frame still has members, who find another in the next. */
static void list_members(fly_stage *stage)
{
    for (int g = 0; g < stage->options.budget; g++) {
        stage->groups[g].count = 0;
    }
    for (size_t i = 0; i < stage->now.actor_count; i++) {
        int *group = &stage->actor_states[i].group;
        *group = *group >= 0 && stage->groups[*group].leader >= 0 ? *group : FLY_NO_INDEX;
        if (*group >= 0) {
            stage->groups[*group].count++;
        }
    }
    stage->member_count = 0;
    for (fly_group *group = stage->groups; group < stage->groups + stage->options.budget; group++) {
        group->first = stage->member_count;
        stage->member_count += group->count;
        group->count = group->leader >= 0;
        stage->members[group->first] = group->leader;
    }
    for (int i = 0; i < (int)stage->now.actor_count; i++) {
        fly_group *group = stage->actor_states[i].group >= 0 ? &stage->groups[stage->actor_states[i].group] : NULL;
        if (group && group->leader != i) {
            stage->members[group->first + group->count++] = i;
        }
    }
}

void fly_stage_group(fly_stage *stage)
{
    choose_focus(stage);
    for (int i = 0; i < stage->options.most_actors; i++) {
        if ((size_t)i < stage->now.actor_count) {
            weigh(stage, i);
        } else {
            stage->actor_states[i].weight = 0.0f;
        }
        stage->actor_states[i].group =
            fly_is_cut(stage) || stage->actor_states[i].weight == 0.0f ? FLY_NO_INDEX : stage->actor_states[i].group;
    }
    for (int g = 0; fly_is_cut(stage) && g < stage->options.budget; g++) {
        remove_group(stage, g);
    }
    update_leaders(stage);
    if (stage->focus >= 0) {
        assign_group(stage, stage->focus);
    }
    for (int i = 0; i < (int)stage->now.actor_count; i++) {
        assign_group(stage, i);
    }
    list_members(stage);
}
