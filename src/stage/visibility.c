/* What can be seen from where. Rays are the costliest thing that the host does for a stage, so each frame casts a
 * bounded number. */
#include "core/surface/space.h"
#include "stage/state.h"

#include <string.h>

#define FAINT 0.004f /* the value of a light that is not worth a ray */

enum { BRACKET_RAYS = 8, ACTORS_PER_FRAME = 2, HEAD_POINTS = 5, MAX_NEIGHBOURS = 6, SIGHT_INTERVAL = 3 };

void fly_stage_cast(const fly_stage *stage, const fly_ray *rays, size_t count, bool *blocked)
{
    for (size_t i = 0; i < count; i++) {
        blocked[i] = false;
    }
    if (stage->options.rays.test && count > 0) {
        stage->options.rays.test(stage->options.rays.user, rays, count, blocked);
    }
}

bool fly_stage_is_blocked(const fly_stage *stage, fly_ray ray)
{
    bool blocked;
    fly_stage_cast(stage, &ray, 1, &blocked);
    return blocked;
}

/* The host says only whether a ray is blocked, so two rounds of ever longer rays close in on the wall. */
float fly_stage_free_distance(const fly_stage *stage, fly_ray ray, float least)
{
    float low = least, high = ray.reach;
    for (int round = 0; round < 2 && low < high; round++) {
        fly_ray rays[BRACKET_RAYS];
        bool blocked[BRACKET_RAYS];
        const float ratio = powf(high / low, 1.0f / BRACKET_RAYS);
        for (int i = 0; i < BRACKET_RAYS; i++) {
            rays[i] = ray;
            rays[i].reach = i == BRACKET_RAYS - 1 ? high : (i ? rays[i - 1].reach : low) * ratio;
        }
        fly_stage_cast(stage, rays, BRACKET_RAYS, blocked);
        for (int i = 0; i < BRACKET_RAYS && !blocked[i]; i++) {
            low = rays[i].reach;
        }
        high = fly_minf(low * ratio, high);
    }
    return low;
}

bool fly_stage_is_in_frame(const fly_stage *stage, fly_sphere sphere)
{
    const fly_camera *camera = &stage->now.camera;
    const fly_vec3 in_camera = fly_space_from_world(&stage->camera_space, sphere.center);
    const float half = fly_camera_half_height(camera), depth = camera->orthographic ? 1.0f : -in_camera.z;
    const float slack = sphere.radius * (camera->orthographic ? 1.0f : 1.0f + 0.5f * half * camera->aspect);
    return in_camera.z < sphere.radius && fabsf(in_camera.x) < half * camera->aspect * depth + slack &&
           fabsf(in_camera.y) < half * depth + slack;
}

/* Those who stand nearest to an actor, each as a sphere for the head and one for the chest. */
typedef struct occluders {
    int count;
    fly_sphere spheres[2 * MAX_NEIGHBOURS];
} occluders;

static occluders occluders_near(const fly_stage *stage, int actor)
{
    const fly_actor *self = &stage->now.actors[actor];
    occluders found = {0};
    for (int k = 0; k < stage->member_count && found.count < 2 * MAX_NEIGHBOURS; k++) {
        const fly_actor *other = &stage->now.actors[stage->members[k]];
        const fly_vec3 offset = fly_sub(other->head.center, self->head.center);
        if (other != self && fly_dot(offset, offset) < 2.0f * self->height * self->height) {
            found.spheres[found.count++] = (fly_sphere){other->head.center, 0.9f * other->head.radius};
            found.spheres[found.count++] = (fly_sphere){fly_chest_of(other), 0.13f * other->height};
        }
    }
    return found;
}

static bool is_behind_another(const occluders *others, fly_ray ray)
{
    for (const fly_sphere *ball = others->spheres; ball < others->spheres + others->count; ball++) {
        const fly_vec3 offset = fly_sub(ball->center, ray.origin);
        const float along = fly_dot(offset, ray.direction);
        if (along > 0.0f && along < ray.reach &&
            fly_dot(offset, offset) - along * along < ball->radius * ball->radius) {
            return true;
        }
    }
    return false;
}

static float visibility_of(const fly_stage *stage, int actor, const occluders *others, const fly_placed_light *light,
                           bool walls_count)
{
    const fly_sphere head = stage->now.actors[actor].head;
    const int count = actor == stage->focus ? HEAD_POINTS : 1;
    fly_ray rays[HEAD_POINTS];
    bool blocked[HEAD_POINTS];
    fly_vec3 to_light, right, up;
    fly_light_on(light, head.center, &to_light);
    fly_tangents(to_light, &right, &up);
    for (int i = 0; i < count; i++) {
        static const float offsets[HEAD_POINTS][2] = {
            {0.0f, 0.0f}, {-0.6f, -0.25f}, {0.6f, 0.25f}, {0.25f, -0.6f}, {-0.25f, 0.6f}};
        fly_vec3 origin =
            fly_along(fly_along(head.center, right, offsets[i][0] * head.radius), up, offsets[i][1] * head.radius);
        const float radius =
            count > 1 && light->casts_shadows ? light->spread * fly_distance(light->position, head.center) : 0.0f;
        const fly_vec3 on_disc =
            fly_along(fly_along(light->position, right, offsets[i][0] * radius), up, offsets[i][1] * radius);
        rays[i] = fly_ray_towards(origin, light->type == FLY_LIGHT_DIRECTIONAL ? to_light : on_disc,
                                  light->type == FLY_LIGHT_DIRECTIONAL);
    }
    fly_stage_cast(stage, rays, (size_t)count, blocked);
    float clear = 0.0f;
    for (int i = 0; i < count; i++) {
        clear += !(blocked[i] && walls_count) && !(light->casts_shadows && is_behind_another(others, rays[i]));
    }
    return clear / (float)count;
}

static void measure_visibility(fly_stage *stage, int actor)
{
    fly_actor_state *state = &stage->actor_states[actor];
    const fly_sphere head = stage->now.actors[actor].head;
    const occluders others = occluders_near(stage, actor);
    fly_vec3 to_light;
    for (int i = 0; i < stage->options.budget; i++) {
        const fly_slot *slot = &stage->slots[i];
        bool reaches = slot->is_used && fly_slot_is_on_cast(stage, slot) &&
                       fly_luminance(fly_light_on(&slot->placed, head.center, &to_light)) > 10.0f * FAINT;
        /* A light without shadows does shine through walls on those whom it is not for. */
        state->raw_visibility[i] =
            reaches ? visibility_of(stage, actor, &others, &slot->placed,
                                    slot->placed.casts_shadows ||
                                        (fly_role_is_shared(slot->role) && slot->owner == state->group))
                    : 1.0f;
    }
    for (size_t i = 0; i < stage->practical_count; i++) {
        const fly_placed_light *lamp = &stage->practicals[i];
        bool is_bright = fly_luminance(fly_light_on(lamp, head.center, &to_light)) > FAINT;
        state->raw_visibility[FLY_MAX_STAGE_LIGHTS + i] = !is_bright ? 0.0f
                                                          : lamp->casts_shadows && lamp->type != FLY_LIGHT_AMBIENT
                                                              ? visibility_of(stage, actor, &others, lamp, true)
                                                              : 1.0f;
    }
}

/* A focus whose head is half behind a door is metered on the other half. Each frame tests a share of the samples. */
static void measure_sight(fly_stage *stage)
{
    const fly_actor *focus = &stage->now.actors[stage->focus];
    const struct fly_head_sample *samples = fly_head_model_of(stage, stage->focus)->samples;
    const fly_space axes = fly_head_axes(focus->facing);
    const bool is_new = fly_is_cut(stage) || stage->sighted_actor != stage->focus;
    const unsigned interval = is_new ? 1 : SIGHT_INTERVAL;
    fly_ray rays[FLY_HEAD_SAMPLES];
    bool blocked[FLY_HEAD_SAMPLES];
    unsigned tested[FLY_HEAD_SAMPLES];
    size_t count = 0;
    for (unsigned i = stage->frame % interval; i < FLY_HEAD_SAMPLES; i += interval) {
        const fly_vec3 place =
            fly_along(focus->head.center, fly_space_turn_out(&axes, samples[i].place), focus->head.radius);
        const fly_ray ray = {place, fly_to_camera(stage, place), fly_distance(place, stage->camera_space.center)};
        stage->is_in_sight[i] = fly_stage_is_in_frame(stage, (fly_sphere){place, 0.0f});
        if (stage->is_in_sight[i] && fly_dot(fly_space_turn_out(&axes, samples[i].normal), ray.direction) > -0.1f) {
            rays[count] = ray, tested[count++] = i;
        }
    }
    fly_stage_cast(stage, rays, count, blocked);
    for (size_t i = 0; i < count; i++) {
        stage->is_in_sight[tested[i]] = !blocked[i];
    }
    stage->sighted_actor = stage->focus;
}

/* Measures the focus, and a few others in turn. Members of a large group that has just come into view copy their
 * leader's visibility until their turn comes. */
void fly_stage_update_visibility(fly_stage *stage)
{
    if (stage->focus >= 0) {
        measure_sight(stage);
    }
    for (int k = 0; k < stage->member_count; k++) {
        const int actor = stage->members[k],
                  turn = (k + (int)(stage->frame % 65536 * ACTORS_PER_FRAME)) % stage->member_count;
        fly_actor_state *state = &stage->actor_states[actor];
        const fly_group *group = &stage->groups[state->group];
        const bool is_new = fly_is_cut(stage) || !state->has_visibility;
        if (actor == stage->focus || turn < ACTORS_PER_FRAME || (is_new && k - group->first < FLY_DETAILED_MEMBERS)) {
            measure_visibility(stage, actor);
        } else if (is_new) {
            memcpy(state->raw_visibility, stage->actor_states[group->leader].raw_visibility,
                   sizeof state->raw_visibility);
        }
        if (is_new) {
            memcpy(state->smoothed_visibility, state->raw_visibility, sizeof state->smoothed_visibility);
        }
        state->has_visibility = true;
    }
}
