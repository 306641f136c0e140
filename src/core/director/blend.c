#include "core/director/blend.h"

#include "core/rig/emitters.h"
#include "core/surface/space.h"

#define COASTING_SECONDS 0.7f

static fly_sampled_rig *sampled_rig_at(fly_mixer *mixer, int age)
{
    return &mixer->sampled_rigs[(mixer->first + age) % FLY_MOST_SAMPLED_RIGS];
}

/* A light that comes or goes fades where it is, rather than flying in from somewhere. */
static void share_place(fly_sampled_light *dark, const fly_sampled_light *lit)
{
    *dark = *lit;
    dark->is_lit = false;
}

void fly_mixer_add(fly_mixer *mixer, const fly_sampled_rig *sampled_rig, double start)
{
    fly_sampled_rig *added = sampled_rig_at(mixer, mixer->count);
    *added = *sampled_rig;
    added->start = start;
    for (int id = 0; mixer->count > 0 && id < FLY_DIRECTOR_LIGHTS; id++) {
        const fly_sampled_light *last = &fly_mixer_newest(mixer)->lights[id];
        bool was_lit = false;
        for (int age = 0; age < mixer->count; age++) {
            was_lit |= sampled_rig_at(mixer, age)->lights[id].is_lit;
        }
        if (mixer->anchors[fly_role_of(id)] != FLY_ADAPTIVE) {
            added->lights[id] = *last;
        } else if (was_lit && !added->lights[id].is_lit) {
            share_place(&added->lights[id], last);
        }
        for (int age = 0; !was_lit && added->lights[id].is_lit && age < mixer->count; age++) {
            share_place(&sampled_rig_at(mixer, age)->lights[id], &added->lights[id]);
        }
    }
    mixer->weights[mixer->count++] = 0.0f;
}

static void drop_oldest(fly_mixer *mixer)
{
    mixer->first = (mixer->first + 1) % FLY_MOST_SAMPLED_RIGS;
    mixer->count--;
}

void fly_mixer_snap(fly_mixer *mixer)
{
    while (mixer->count > 1) {
        drop_oldest(mixer);
    }
}

static fly_light_sample unfreeze(fly_light_sample sample, const fly_sampled_light *light, const fly_space *space)
{
    if (light->type == FLY_LIGHT_AMBIENT || light->type == FLY_LIGHT_DIRECTIONAL) {
        sample.direction = fly_space_turn_in(space, fly_space_turn_out(&light->frozen, sample.direction));
        return sample;
    }
    float distance = expf(sample.log_distance);
    fly_vec3 position =
        fly_space_from_world(space, fly_space_to_world(&light->frozen, fly_scale(sample.direction, distance)));
    float new_distance = fly_maxf(fly_length(position), 1e-3f);
    float nearer = distance * light->frozen.radius / (new_distance * space->radius);
    return (fly_light_sample){fly_unit(position), logf(new_distance), fly_scale(sample.value, nearer * nearer)};
}

void fly_mixer_guess_subject(fly_mixer *mixer, const fly_view_state *now, fly_sphere world)
{
    fly_sampled_rig *sampled_rig = sampled_rig_at(mixer, 0);
    sampled_rig->subject = now->subject;
    sampled_rig->local = fly_untransform_sphere(&now->placement, world);
    sampled_rig->world = world;
    sampled_rig->is_coasting = false;
}

void fly_mixer_apply_anchors(fly_mixer *mixer)
{
    for (int i = 0; i < mixer->count * FLY_DIRECTOR_LIGHTS; i++) {
        fly_sampled_light *light = &sampled_rig_at(mixer, i / FLY_DIRECTOR_LIGHTS)->lights[i % FLY_DIRECTOR_LIGHTS];
        fly_anchor anchor = mixer->anchors[fly_role_of(i % FLY_DIRECTOR_LIGHTS)];
        if (anchor == FLY_FIXED_TO_WORLD && !light->is_frozen) {
            light->is_frozen = true;
            light->frozen = mixer->space;
        } else if (anchor == FLY_FIXED_TO_CAMERA && light->is_frozen) {
            light->is_frozen = false;
            for (int k = 0; k < (light->moves ? FLY_RIG_SAMPLES : 1); k++) {
                light->samples[k] = unfreeze(light->samples[k], light, &mixer->space);
            }
        }
    }
}

/* The host no longer says where a former subject is, so that glides to a halt. */
static void follow_subject(fly_sampled_rig *sampled_rig, const fly_view_state *now, float step)
{
    sampled_rig->is_coasting |= sampled_rig->subject != now->subject;
    if (sampled_rig->is_coasting) {
        sampled_rig->velocity = fly_scale(sampled_rig->velocity, expf(-step / COASTING_SECONDS));
        sampled_rig->world.center = fly_along(sampled_rig->world.center, sampled_rig->velocity, step);
        return;
    }
    fly_sphere world = fly_transform_sphere(&now->placement, sampled_rig->local);
    sampled_rig->velocity =
        step > 0.0f ? fly_scale(fly_sub(world.center, sampled_rig->world.center), 1.0f / step) : sampled_rig->velocity;
    sampled_rig->world = world;
}

void fly_mixer_advance(fly_mixer *mixer, const fly_view_state *now, double seconds, float step, float blend_seconds)
{
    while (mixer->count > 1 && seconds - sampled_rig_at(mixer, 1)->start >= blend_seconds) {
        drop_oldest(mixer);
    }
    float later = 0.0f;
    for (int age = mixer->count - 1; age >= 0; age--) {
        float t = age == 0 ? 1.0f : (float)(seconds - sampled_rig_at(mixer, age)->start) / blend_seconds;
        float eased = t * t * (3.0f - 2.0f * t);
        mixer->weights[age] = fly_maxf(eased - later, 0.0f);
        later = eased;
        follow_subject(sampled_rig_at(mixer, age), now, step);
    }
    /* As offsets from one of them, which stay precise far from the world's origin. */
    const fly_vec3 origin = sampled_rig_at(mixer, 0)->world.center;
    fly_vec3 offset = {0};
    mixer->space.radius = 0.0f;
    for (int age = 0; age < mixer->count; age++) {
        offset = fly_along(offset, fly_sub(sampled_rig_at(mixer, age)->world.center, origin), mixer->weights[age]);
        mixer->space.radius += sampled_rig_at(mixer, age)->world.radius * mixer->weights[age];
    }
    mixer->space.center = fly_add(origin, offset);
}

/* Directions are blended in a stereographic chart, which has no seam. Its one pole is low behind the subject, where no
 * goal puts a light. */
static const fly_vec3 chart_middle = {0.0f, 0.6f, 0.8f};

static fly_vec3 into_chart(fly_vec3 direction)
{
    fly_vec3 from_pole = fly_add(direction, chart_middle);
    return fly_scale(from_pole, 2.0f / fly_maxf(fly_dot(from_pole, from_pole), 1e-12f));
}

static fly_vec3 out_of_chart(fly_vec3 place)
{
    return fly_unit(fly_sub(fly_scale(place, 2.0f / fly_maxf(fly_dot(place, place), 1e-12f)), chart_middle));
}

static float seen_share(fly_vec3 direction)
{
    return fly_frontal_share(direction) + 0.03f;
}

/* Direction and distance blend apart, so a light goes round the subject and never through it. What is blended of its
 * strength is what the camera sees: a strong rim that swings to the front would otherwise flash. */
static void add_beam(fly_light_sample *sum, fly_light_sample sample, float weight, bool is_lit)
{
    sum->direction = fly_along(sum->direction, into_chart(sample.direction), weight);
    sum->log_distance += sample.log_distance * weight;
    sum->value = fly_along(sum->value, sample.value, is_lit ? weight * seen_share(sample.direction) : 0.0f);
}

/* Once the weights sum to 1. */
static void finish_beam(fly_light_sample *sum)
{
    sum->direction = out_of_chart(sum->direction);
    sum->value = fly_scale(sum->value, 1.0f / seen_share(sum->direction));
}

/* Moves `position` part of the way to `target`, and returns the intensity there. */
static float blend_position(fly_vec3 *position, float intensity, fly_vec3 target, float target_intensity, float share)
{
    const fly_vec3 ends[] = {*position, target};
    fly_light_sample sum = {.log_distance = 0.0f};
    for (int i = 0; i < 2; i++) {
        const fly_light_sample sample = {fly_unit(ends[i]), logf(fly_maxf(fly_length(ends[i]), 1e-3f)),
                                         fly_splat(i ? target_intensity : intensity)};
        add_beam(&sum, sample, i ? share : 1.0f - share, true);
    }
    finish_beam(&sum);
    *position = fly_scale(sum.direction, expf(sum.log_distance));
    return sum.value.x;
}

void fly_light_blend(fly_light *light, const fly_light *target, float share)
{
    light->intensity = blend_position(&light->position, light->intensity, target->position, target->intensity, share);
    light->color = fly_mix(light->color, target->color, share);
    for (int k = 0; k < fly_mini(light->path.count, target->path.count); k++) {
        blend_position(&light->path.values[k], 0.0f, target->path.values[k], 0.0f, share);
    }
    for (int k = 0; k < fly_mini(light->colors.count, target->colors.count); k++) {
        light->colors.values[k] = fly_mix(light->colors.values[k], target->colors.values[k], share);
    }
}

fly_mixed_light fly_mixer_light(const fly_mixer *mixer, int id, float phase)
{
    fly_mixed_light mixed = {.type = id == FLY_AMBIENT_ID ? FLY_LIGHT_AMBIENT : FLY_LIGHT_DIRECTIONAL};
    float of_area = 0.0f, heaviest = 0.0f, of_near = 0.0f;
    for (int age = 0; age < mixer->count; age++) {
        const fly_sampled_light *light = &fly_mixer_sampled_rig(mixer, age)->lights[id];
        float weight = mixer->weights[age];
        fly_light_sample sample = fly_light_sample_at(light, phase);
        sample = light->is_frozen ? unfreeze(sample, light, &mixer->space) : sample;
        add_beam(&mixed.sample, sample, weight, light->is_lit);
        mixed.size_degrees += light->size_degrees * weight;
        mixed.shadow_strength += light->casts_shadows ? weight : 0.0f;
        mixed.moves |= light->moves && weight > 1e-3f;
        of_near += light->type == FLY_LIGHT_POINT || light->type == FLY_LIGHT_AREA ? weight : 0.0f;
        of_area += light->type == FLY_LIGHT_AREA ? weight : 0.0f;
        if (light->type == FLY_LIGHT_AREA && weight > heaviest) {
            heaviest = weight;
            mixed.area = light->area;
            mixed.feather = light->feather, mixed.grade = light->grade;
        }
    }
    finish_beam(&mixed.sample);
    mixed.type = of_area > 0.5f ? FLY_LIGHT_AREA : of_near > 0.0f ? FLY_LIGHT_POINT : mixed.type;
    return mixed;
}
