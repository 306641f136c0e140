#include "core/director/sampled_rig.h"

#include "core/rig/emitters.h"

#include <string.h>

fly_light_sample fly_sample_light(const fly_rig *rig, size_t index, const fly_space *space, float phase)
{
    fly_placed_light placed = fly_rig_place(rig, index, space, phase);
    bool is_near = placed.type == FLY_LIGHT_POINT || placed.type == FLY_LIGHT_SPOT;
    return (fly_light_sample){fly_unit_or(placed.position, fly_v3(0.0f, 1.0f, 0.0f)),
                              logf(is_near ? fly_maxf(fly_length(placed.position), 1e-6f) : FLY_FAR_AWAY),
                              fly_arriving_at(&placed, fly_splat(0.0f))};
}

static void take_light(fly_sampled_light *sampled, const fly_rig *rig, size_t index, const fly_space *space)
{
    const fly_light *light = &rig->lights[index];
    *sampled = (fly_sampled_light){
        .is_lit = true,
        .moves = fly_rig_light_changes(rig, index),
        .casts_shadows = light->casts_shadows,
        .type = light->type,
        .area = light->area == FLY_REFLECTOR ? FLY_BOX : light->area,
        .size_degrees = light->size_degrees,
        .feather = light->feather,
        .grade = light->grade,
    };
    for (int k = 0; k < (sampled->moves ? FLY_RIG_SAMPLES : 1); k++) {
        sampled->samples[k] = fly_sample_light(rig, index, space, (float)k / FLY_RIG_SAMPLES);
    }
}

/* Two like paths that are out of step would blend to a much smaller one. */
static int best_shift(const fly_sampled_light *former, const fly_sampled_light *key)
{
    int best = 0;
    float most = -INFINITY;
    for (int shift = 0; former->moves && key->moves && shift < FLY_RIG_SAMPLES; shift++) {
        float likeness = 0.0f;
        for (int k = 0; k < FLY_RIG_SAMPLES; k++) {
            likeness += fly_dot(former->samples[k].direction, key->samples[(k + shift) % FLY_RIG_SAMPLES].direction);
        }
        best = likeness > most ? shift : best;
        most = fly_maxf(likeness, most);
    }
    return best;
}

void fly_sample_rig(fly_sampled_rig *sampled_rig, const fly_rig *rig, const fly_space *space)
{
    const fly_sampled_light former = sampled_rig->lights[FLY_KEY_ID];
    memset(sampled_rig->lights, 0, sizeof sampled_rig->lights);
    sampled_rig->tone = rig->tone;
    sampled_rig->reach = fly_rig_reach(rig);
    for (size_t i = 0; i < rig->light_count; i++) {
        int id = 0;
        while (id < FLY_HEADLIGHT_ID && (fly_role_of(id) != rig->lights[i].role || sampled_rig->lights[id].is_lit)) {
            id++;
        }
        take_light(&sampled_rig->lights[id], rig, i, space);
    }
    int shift = best_shift(&former, &sampled_rig->lights[FLY_KEY_ID]);
    for (fly_sampled_light *light = sampled_rig->lights; light < sampled_rig->lights + FLY_DIRECTOR_LIGHTS; light++) {
        const fly_sampled_light unshifted = *light;
        for (int k = 0; light->moves && k < FLY_RIG_SAMPLES; k++) {
            light->samples[k] = unshifted.samples[(k + shift) % FLY_RIG_SAMPLES];
        }
    }
}

/* A cubic B-spline: its acceleration is continuous, and it never overshoots into a negative colour. */
fly_light_sample fly_light_sample_at(const fly_sampled_light *light, float phase)
{
    if (!light->moves) {
        return light->samples[0];
    }
    float place = (phase - floorf(phase)) * FLY_RIG_SAMPLES, t = place - floorf(place), s = 1.0f - t;
    const float weights[4] = {s * s * s / 6.0f, 2.0f / 3.0f - t * t * (1.0f - 0.5f * t),
                              2.0f / 3.0f - s * s * (1.0f - 0.5f * s), t * t * t / 6.0f};
    fly_light_sample sum = {0};
    for (int k = 0; k < 4; k++) {
        const fly_light_sample *sample = &light->samples[((int)place + k - 1 + FLY_RIG_SAMPLES) % FLY_RIG_SAMPLES];
        sum.direction = fly_along(sum.direction, sample->direction, weights[k]);
        sum.log_distance += sample->log_distance * weights[k];
        sum.value = fly_along(sum.value, sample->value, weights[k]);
    }
    sum.direction = fly_unit(sum.direction);
    return sum;
}
