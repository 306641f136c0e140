#include "core/solver/face_frame.h"

#include "core/shading/rows.h"
#include "core/solver/pin.h"
#include "core/surface/space.h"

#define FOLLOWED_TURN 70.0f /* degrees from the camera */
#define FRONTAL 6.0f        /* a face within this has no far side */
#define REST_SHARE 0.18f

fly_space fly_face_axes(fly_vec3 forward, fly_vec3 up)
{
    const fly_vec3 back = fly_unit(forward), right = fly_unit_or(fly_cross(up, back), fly_v3(1.0f, 0.0f, 0.0f));
    return (fly_space){.right = right, .up = fly_cross(back, right), .back = back};
}

fly_vec3 fly_direction_from_face(const fly_face *face, const fly_space *space, fly_vec3 direction)
{
    const fly_space axes = fly_face_axes(fly_space_turn_in(space, face->forward), fly_space_turn_in(space, face->up));
    const float turn = fly_pin_towards(axes.back).azimuth,
                excess = fly_maxf(fabsf(turn) - FOLLOWED_TURN, 0.0f) * 180.0f / (180.0f - FOLLOWED_TURN);
    return fly_turned(fly_space_turn_out(&axes, direction), FLY_UP, fly_radians(-copysignf(excess, turn)));
}

void fly_place_key_from_face(fly_entry *key, fly_face_side side, const fly_face *face, const fly_space *space)
{
    fly_entry *azimuth = &key[FLY_AZIMUTH], *elevation = &key[FLY_ELEVATION];
    const float turn = fly_pin_towards(fly_space_turn_in(space, face->forward)).azimuth;
    if (side != FLY_SIDE_AS_GIVEN && fabsf(turn) > FRONTAL &&
        (turn * azimuth->value > 0.0f) != (side == FLY_SIDE_SHORT)) {
        *azimuth = (fly_entry){azimuth->kind, -azimuth->value, .low = -azimuth->high, .high = -azimuth->low};
    }
    const fly_pin placed = fly_pin_towards(fly_direction_from_face(
        face, space, fly_direction(fly_radians(azimuth->value), fly_radians(elevation->value))));
    const float shifts[] = {placed.azimuth - azimuth->value, placed.elevation - elevation->value};
    for (int i = 0; i < 2; i++) {
        fly_entry *entry = &key[FLY_AZIMUTH + i];
        const float most = i ? 89.0f : 360.0f;
        entry->value = fly_clampf(entry->value + shifts[i], -most, most);
        entry->low = fly_maxf(entry->low + shifts[i], -most), entry->high = fly_minf(entry->high + shifts[i], most);
    }
}

void fly_weigh_face(const fly_surface *surface, const fly_face *face)
{
    const fly_vec3 center = fly_space_from_world(&surface->space, face->region.center);
    const float radius = face->region.radius / surface->space.radius;
    float on_face = 0.0f, metered = 0.0f;
    for (int pass = 0; pass < 2 && (pass == 0 || on_face > 0.0f); pass++) {
        for (size_t i = 0; i < surface->tile_count; i++) {
            const fly_vec3 place = fly_rows_get(surface->samples[i / FLY_BLOCK].position, i % FLY_BLOCK);
            const float area = surface->area_weights[i],
                        weight = area * fly_clampf(4.0f - 3.5f * fly_distance(place, center) / radius, 0.0f, 1.0f);
            if (pass == 0) {
                on_face += weight, metered += surface->frame_weights[i];
            } else {
                surface->tile_weights[i] = fly_towards_value(weight / on_face, area, REST_SHARE);
                surface->frame_weights[i] = metered * surface->tile_weights[i];
            }
        }
    }
}
