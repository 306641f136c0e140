/* Where a light is, and how it shines, at one moment. */
#include "core/rig/emitters.h"
#include "core/rig/sky_shape.h"
#include "core/rig/timing.h"
#include "core/surface/space.h"

static fly_vec3 position_at(const fly_light *light, float phase)
{
    if (light->path.count == 0) {
        return light->position;
    }
    fly_path path;
    fly_path_build(&path, light->path.values, light->path.count);
    return fly_path_at(&path, light->path.timed ? fly_timed_share(&light->path, &path, phase) : phase);
}

static fly_vec3 color_at(const fly_light *light, float phase)
{
    const fly_track *track = &light->colors;
    if (track->count == 0) {
        return light->color;
    }
    float part;
    int key = fly_track_find(track, phase, &part);
    return fly_mix(track->values[key], track->values[(key + 1) % track->count], part);
}

static fly_vec3 into_space(const fly_light *light, const fly_space *space, fly_vec3 position)
{
    if (light->frame == FLY_FRAME_CAMERA) {
        return position;
    }
    bool is_place = light->frame == FLY_FRAME_WORLD && light->type != FLY_LIGHT_DIRECTIONAL;
    return is_place ? fly_space_from_world(space, position) : fly_space_turn_in(space, position);
}

fly_placed_light fly_light_place(const fly_light *light, const fly_space *space, float phase)
{
    phase -= floorf(phase);
    fly_placed_light placed = {
        .type = light->type == FLY_LIGHT_AREA ? FLY_LIGHT_POINT : light->type,
        .casts_shadows = light->casts_shadows && light->type != FLY_LIGHT_AMBIENT,
        .position = into_space(light, space, position_at(light, phase)),
        .power = fly_scale(color_at(light, phase), light->intensity),
        .spread = tanf(fly_radians(light->size_degrees)),
        .bounces = light->bounces,
    };
    if (light->type == FLY_LIGHT_DIRECTIONAL) {
        placed.position = fly_unit(placed.position);
    } else if (light->metre > 0.0f) {
        const float metre = light->metre / space->radius;
        placed.power = fly_scale(placed.power, metre * metre);
        placed.spread *= metre / fly_maxf(fly_length(placed.position), metre * placed.spread + 1e-20f);
    } else if (light->type != FLY_LIGHT_AMBIENT) {
        fly_vec3 start = into_space(light, space, light->path.count > 0 ? light->path.values[0] : light->position);
        placed.power = fly_scale(placed.power, fly_dot(start, start));
    }
    if (light->type == FLY_LIGHT_SPOT) {
        placed.aim = fly_unit(fly_sub(into_space(light, space, light->target), placed.position));
        placed.cos_inner = cosf(fly_radians(light->inner_degrees));
        placed.cos_outer = cosf(fly_radians(light->outer_degrees));
    }
    return placed;
}

fly_placed_light fly_placed_to_world(fly_placed_light placed, const fly_space *space)
{
    if (placed.type == FLY_LIGHT_DIRECTIONAL) {
        placed.position = fly_space_turn_out(space, placed.position);
    } else if (placed.type != FLY_LIGHT_AMBIENT) {
        placed.position = fly_space_to_world(space, placed.position);
        placed.power = fly_scale(placed.power, space->radius * space->radius);
        placed.aim = fly_space_turn_out(space, placed.aim);
    } else {
        placed.shape = fly_sky_shape_turned(&placed.shape, (fly_vec3[]){space->right, space->up, space->back});
    }
    return placed;
}

fly_placed_light fly_placed_from_world(fly_placed_light placed, const fly_space *space)
{
    if (placed.type == FLY_LIGHT_DIRECTIONAL) {
        placed.position = fly_unit(fly_space_turn_in(space, placed.position));
    } else if (placed.type != FLY_LIGHT_AMBIENT) {
        placed.position = fly_space_from_world(space, placed.position);
        placed.power = fly_scale(placed.power, 1.0f / (space->radius * space->radius));
        placed.aim = fly_space_turn_in(space, placed.aim);
    } else {
        placed.shape =
            fly_sky_shape_turned(&placed.shape, (fly_vec3[]){fly_space_turn_in(space, fly_v3(1.0f, 0.0f, 0.0f)),
                                                             fly_space_turn_in(space, FLY_UP),
                                                             fly_space_turn_in(space, fly_v3(0.0f, 0.0f, 1.0f))});
    }
    return placed;
}

fly_placed_light fly_light_place_in_world(const fly_light *light, const fly_space *space, float phase)
{
    return fly_placed_to_world(fly_light_place(light, space, phase), space);
}
