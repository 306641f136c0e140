/* Where a light is, and how it shines, at one moment. */
#include "core/rig/path.h"
#include "core/surface/space.h"

static float key_time(const fly_track *track, int key)
{
    return track->timed && key < track->count ? track->times[key] : (float)key / (float)track->count;
}

/* The key at or before `phase`, and how far the phase is towards the next. */
static int find_key(const fly_track *track, float phase, float *part)
{
    int key = track->count - 1;
    while (key > 0 && key_time(track, key) > phase) {
        key--;
    }
    *part = (phase - key_time(track, key)) / (key_time(track, key + 1) - key_time(track, key));
    return key;
}

static float segment_length(const fly_path *path, int key)
{
    return path->arc[key][FLY_PATH_STATIONS - 1] - path->arc[key][0];
}

static float segment_pace(const fly_track *track, const fly_path *path, int key)
{
    key = (key + track->count) % track->count;
    return segment_length(path, key) / (key_time(track, key + 1) - key_time(track, key));
}

/* Reaches each control point on time. The pace at a point is the harmonic mean of the paces on either side, which
 * keeps speed continuous and never turns the light back (Fritsch and Butland's monotone cubic). */
static float timed_share(const fly_track *track, const fly_path *path, float phase)
{
    float t;
    int key = find_key(track, phase, &t);
    float before = segment_pace(track, path, key - 1), own = segment_pace(track, path, key);
    float after = segment_pace(track, path, key + 1);
    float leaving = 2.0f * before / (before + own), arriving = 2.0f * after / (after + own);
    float eased = t * t * (3.0f - 2.0f * t) + t * (1.0f - t) * ((1.0f - t) * leaving - t * arriving);
    return (path->arc[key][0] + eased * segment_length(path, key)) / path->length;
}

static fly_vec3 position_at(const fly_light *light, float phase)
{
    if (light->path.count == 0) {
        return light->position;
    }
    fly_path path;
    fly_path_build(&path, light->path.values, light->path.count);
    return fly_path_at(&path, light->path.timed ? timed_share(&light->path, &path, phase) : phase);
}

static fly_vec3 color_at(const fly_light *light, float phase)
{
    const fly_track *track = &light->colors;
    if (track->count == 0) {
        return light->color;
    }
    float part;
    int key = find_key(track, phase, &part);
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
        .type = light->type,
        .casts_shadows = light->casts_shadows && light->type != FLY_LIGHT_AMBIENT,
        .position = into_space(light, space, position_at(light, phase)),
        .power = fly_scale(color_at(light, phase), light->intensity),
        .spread = tanf(fly_radians(light->size_degrees)),
    };
    if (light->type == FLY_LIGHT_DIRECTIONAL) {
        placed.position = fly_unit(placed.position);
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

fly_placed_light fly_light_place_in_world(const fly_light *light, const fly_space *space, float phase)
{
    fly_placed_light placed = fly_light_place(light, space, phase);
    if (light->type == FLY_LIGHT_DIRECTIONAL) {
        placed.position = fly_space_turn_out(space, placed.position);
    } else if (light->type != FLY_LIGHT_AMBIENT) {
        placed.position = fly_space_to_world(space, placed.position);
        placed.power = fly_scale(placed.power, space->radius * space->radius);
        placed.aim = fly_space_turn_out(space, placed.aim);
    }
    return placed;
}
