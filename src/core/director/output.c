#include "core/director/output.h"

#include "core/rig/emitters.h"
#include "core/surface/space.h"

#define RANGE 4.0f /* times the subject's far side. glTF's window then dims it by under half a per cent */

_Static_assert(FLY_RIG_SAMPLES <= FLY_MAX_KEYS, "a cue's moments must fit a track");

static fly_vec3 place_of(const fly_light_sample *sample)
{
    return fly_scale(sample->direction, expf(sample->log_distance));
}

fly_vec3 fly_output_position(const fly_mixer *mixer, const fly_light_sample *sample)
{
    return fly_space_to_world(&mixer->space, place_of(sample));
}

static fly_live_light describe(const fly_space *space, bool fills_view, int id, const fly_mixed_light *mixed,
                               float roll_degrees)
{
    const bool is_near = mixed->type != FLY_LIGHT_DIRECTIONAL && mixed->type != FLY_LIGHT_AMBIENT;
    float radii = expf(mixed->sample.log_distance), distance = radii * space->radius,
          value = fly_largest(mixed->sample.value);
    fly_live_light light = {
        .id = id,
        .type = mixed->type,
        .position = fly_space_to_world(space, place_of(&mixed->sample)),
        .direction = fly_scale(fly_space_turn_out(space, mixed->sample.direction), -1.0f),
        .color = value > 0.0f ? fly_scale(mixed->sample.value, 1.0f / value) : fly_splat(1.0f),
        .intensity = is_near ? value * distance * distance : value,
        .intensity_at_subject = value,
        .distance = distance,
        .size_degrees = mixed->size_degrees,
        .radius = distance * tanf(fly_radians(mixed->size_degrees)),
        .range = is_near && !fills_view ? RANGE * (distance + space->radius) : INFINITY,
        .inner_degrees = fills_view ? 180.0f : fly_degrees(asinf(fly_minf(1.1f / radii, 0.98f))),
        .casts_shadows = mixed->shadow_strength > 0.0f,
        .shadow_strength = fly_minf(mixed->shadow_strength, 1.0f),
        .area = mixed->area,
    };
    light.outer_degrees = fills_view ? 180.0f : fly_minf(1.6f * light.inner_degrees, 89.0f);
    if (mixed->type == FLY_LIGHT_AREA) {
        fly_area_axes(fly_scale(light.direction, -1.0f), space->up, roll_degrees, &light.half_width,
                      &light.half_height);
        light.half_width =
            fly_scale(light.half_width, light.radius * (mixed->area == FLY_STRIP ? FLY_STRIP_WIDTH : 1.0f));
        light.half_height = fly_scale(light.half_height, light.radius);
    }
    return light;
}

fly_live_light fly_rig_live_light(const fly_rig *rig, size_t index, const fly_space *space, float phase)
{
    const fly_light *source = &rig->lights[index];
    const fly_mixed_light mixed = {.sample = fly_sample_light(rig, index, space, phase),
                                   .type = source->type,
                                   .area = source->area == FLY_REFLECTOR ? FLY_BOX : source->area,
                                   .size_degrees = source->size_degrees,
                                   .shadow_strength = source->casts_shadows && source->type != FLY_LIGHT_AMBIENT};
    fly_live_light light = describe(space, false, (int)index, &mixed, source->roll_degrees);
    light.role = source->role;
    if (source->aspect > 0.0f) {
        light.half_width = fly_scale(fly_unit(light.half_width), light.radius * fly_light_aspect(source));
    }
    if (source->type == FLY_LIGHT_SPOT) {
        light.direction = fly_light_place_in_world(source, space, phase).aim;
        light.inner_degrees = source->inner_degrees, light.outer_degrees = source->outer_degrees;
    }
    return light;
}

fly_placed_light fly_live_light_place(const fly_live_light *light)
{
    return (fly_placed_light){
        .type = light->type == FLY_LIGHT_AREA ? FLY_LIGHT_POINT : light->type,
        .casts_shadows = light->casts_shadows,
        .position = light->type == FLY_LIGHT_DIRECTIONAL ? fly_scale(light->direction, -1.0f) : light->position,
        .power = fly_scale(light->color, light->intensity),
        .spread = tanf(fly_radians(light->size_degrees)),
        .aim = light->direction,
        .cos_inner = cosf(fly_radians(light->inner_degrees)),
        .cos_outer = cosf(fly_radians(light->outer_degrees)),
    };
}

static bool is_seen(const fly_mixed_light *mixed)
{
    return fly_largest(mixed->sample.value) > 1e-20f;
}

void fly_output_lights(const fly_mixer *mixer, fly_lighting *lighting)
{
    lighting->space = mixer->space;
    lighting->light_count = 0;
    for (int id = 0; id < FLY_DIRECTOR_LIGHTS; id++) {
        fly_mixed_light mixed = fly_mixer_light(mixer, id, lighting->phase);
        if (is_seen(&mixed)) {
            lighting->lights[lighting->light_count] =
                describe(&mixer->space, fly_mixer_newest(mixer)->kind == FLY_SUBJECT_ROOM, id, &mixed, 0.0f);
            lighting->lights[lighting->light_count++].role = fly_role_of(id);
        }
    }
}

/* A rig's light keeps its power along its path. Whatever the mixture does beyond that goes into the colours. */
static void add_tracks(const fly_mixer *mixer, int id, fly_light *light)
{
    float span = 0.0f, power = light->intensity * fly_dot(light->position, light->position);
    light->colors.count = FLY_RIG_SAMPLES;
    for (int k = 0; k < FLY_RIG_SAMPLES; k++) {
        fly_light_sample sample = fly_mixer_light(mixer, id, (float)k / FLY_RIG_SAMPLES).sample;
        fly_vec3 place = light->path.values[k] = place_of(&sample);
        light->path.times[k] = (float)k / FLY_RIG_SAMPLES;
        light->colors.values[k] = fly_scale(sample.value, fly_dot(place, place) / power);
        span = fly_maxf(span, fly_length(fly_sub(place, light->position)));
    }
    light->path.timed = span > 1e-3f;
    light->path.count = light->path.timed ? FLY_RIG_SAMPLES : 0;
}

fly_rig *fly_output_rig(const fly_mixer *mixer)
{
    fly_rig *rig = fly_rig_create(FLY_DIRECTOR_LIGHTS);
    if (!rig) {
        return NULL;
    }
    rig->tone = fly_mixer_newest(mixer)->tone;
    rig->light_count = 0;
    for (int id = 0; id < FLY_DIRECTOR_LIGHTS; id++) {
        fly_mixed_light mixed = fly_mixer_light(mixer, id, 0.0f);
        if (!is_seen(&mixed)) {
            continue;
        }
        fly_light *light = &rig->lights[rig->light_count++];
        *light = (fly_light){
            .role = fly_role_of(id),
            .type = mixed.type,
            .position = place_of(&mixed.sample),
            .color = fly_scale(mixed.sample.value, 1.0f / fly_luminance(mixed.sample.value)),
            .intensity = fly_luminance(mixed.sample.value),
            .size_degrees = fly_minf(mixed.size_degrees, 60.0f),
            .casts_shadows = mixed.shadow_strength > 0.5f,
            .area = mixed.area,
            .feather = mixed.type == FLY_LIGHT_AREA ? mixed.feather : 0.0f,
            .grade = mixed.type == FLY_LIGHT_AREA ? mixed.grade : 0.0f,
        };
        light->reach = light->casts_shadows ? 0.0f : fly_mixer_newest(mixer)->reach;
        if (mixed.moves) {
            add_tracks(mixer, id, light);
        }
    }
    return rig;
}
