#include "core/rig/surround.h"

#include "core/rig/emitters.h"
#include "core/rig/sky_shape.h"
#include "core/shading/kernels.h"
#include "core/shading/panorama.h"
#include "core/surface/space.h"

#include <string.h>

#define LEAST_SPREAD 0.01f /* a panel of no size would have no finite radiance */

static bool is_panel(const fly_light *light)
{
    return light->type == FLY_LIGHT_AREA && light->area != FLY_RING;
}

bool fly_rig_light_is_in_surround(const fly_rig *rig, size_t index)
{
    if (!is_panel(&rig->lights[index])) {
        return rig->lights[index].type == FLY_LIGHT_AMBIENT;
    }
    int earlier = 0;
    for (size_t i = 0; i < index && earlier < FLY_MAX_PANELS; i++) {
        earlier += is_panel(&rig->lights[i]);
    }
    return earlier < FLY_MAX_PANELS;
}

/* What a white surface shows of a rectangle of radiance 1 that it faces, by the tangents of the half sides. */
static float form_factor(float a, float b)
{
    const float per_a = 1.0f / sqrtf(1.0f + a * a), per_b = 1.0f / sqrtf(1.0f + b * b);
    return 2.0f / FLY_PI * (a * per_a * atanf(b * per_a) + b * per_b * atanf(a * per_b));
}

static fly_vec3 turned_in(const fly_light *light, const fly_space *space, fly_vec3 direction)
{
    return light->frame == FLY_FRAME_CAMERA ? direction : fly_space_turn_in(space, direction);
}

fly_panel fly_panel_of(const fly_rig *rig, size_t index, const fly_space *space, float phase)
{
    const fly_light *light = &rig->lights[index];
    const fly_placed_light whole = fly_rig_place(rig, index, space, phase);
    const float distance = fly_length(whole.position), length = fly_maxf(whole.spread, LEAST_SPREAD),
                width = length * fly_light_aspect(light);
    fly_panel panel = {
        .center = whole.position,
        .away = fly_unit(whole.position),
        .half_width = width * distance,
        .half_length = length * distance,
        .feather = light->feather,
        .grade = light->grade,
        .radiance = fly_scale(fly_arriving_at(&whole, fly_splat(0.0f)), 1.0f / form_factor(width, length)),
        .opacity = fly_is_card(light) ? light->opacity : 0.0f,
    };
    fly_area_axes(panel.away, turned_in(light, space, FLY_UP), light->roll_degrees, &panel.across, &panel.along);
    return panel;
}

/* An ambient light's own X, Y and Z. Upright and not turned, they are its frame's. */
static void sky_axes(const fly_light *light, const fly_space *space, fly_vec3 axes[3])
{
    const fly_vec3 top = fly_unit_or(light->position, FLY_UP);
    const fly_vec3 side = fly_unit_or(fly_cross(top, fly_v3(0.0f, 0.0f, 1.0f)), fly_v3(1.0f, 0.0f, 0.0f));
    axes[0] = turned_in(light, space, fly_turned(side, top, fly_radians(light->roll_degrees)));
    axes[1] = turned_in(light, space, top);
    axes[2] = fly_cross(axes[0], axes[1]);
}

static void add_sky(fly_surround *surround, const fly_light *light, const fly_space *space, float phase)
{
    const fly_vec3 power = fly_light_place(light, space, phase).power;
    if (light->panorama) {
        surround->panorama = light->panorama;
        surround->panorama_power = power;
        sky_axes(light, space, surround->panorama_axes);
    } else if (fly_is_graded_sky(light)) {
        surround->horizon = power;
        surround->zenith = turned_in(light, space, fly_unit_or(light->position, FLY_UP));
        surround->above = light->above, surround->below = light->below;
    } else {
        surround->uniform = fly_add(surround->uniform, power);
    }
}

void fly_surround_of(fly_surround *surround, const fly_rig *rig, const fly_space *space, float phase)
{
    memset(surround, 0, sizeof *surround);
    for (size_t i = 0; i < rig->light_count; i++) {
        if (rig->lights[i].type == FLY_LIGHT_AMBIENT) {
            add_sky(surround, &rig->lights[i], space, phase);
        } else if (is_panel(&rig->lights[i]) && surround->panel_count < FLY_MAX_PANELS) {
            surround->panels[surround->panel_count++] = fly_panel_of(rig, i, space, phase);
        }
    }
}

void fly_surround_to_world(fly_surround *surround, const fly_space *space)
{
    surround->zenith = fly_space_turn_out(space, surround->zenith);
    for (int k = 0; k < 3; k++) {
        surround->panorama_axes[k] = fly_space_turn_out(space, surround->panorama_axes[k]);
    }
    for (fly_panel *panel = surround->panels; panel < surround->panels + surround->panel_count; panel++) {
        panel->center = fly_space_to_world(space, panel->center);
        panel->across = fly_space_turn_out(space, panel->across);
        panel->along = fly_space_turn_out(space, panel->along);
        panel->away = fly_space_turn_out(space, panel->away);
        panel->half_width *= space->radius, panel->half_length *= space->radius;
    }
}

void fly_surround_look(const fly_surround *surround, const fly_ray_block *rays, size_t block_count,
                       fly_color_block *radiance)
{
    fly_kernels_at(0)->look_around(surround, rays, block_count, radiance);
}

/* Takes off a sky what a card hides of it, as three patches along the card. */
static void subtract_card(fly_sky_shape *shape, const fly_panel *card, const fly_light *sky, fly_vec3 zenith)
{
    const float distance = fly_length(card->center), a = card->half_width / distance, b = card->half_length / distance;
    const float share = asinf(a * b / sqrtf((1.0f + a * a) * (1.0f + b * b))) / FLY_PI;
    for (int k = -1; k <= 1; k++) {
        const fly_vec3 direction = fly_turned(card->away, card->across, 0.6f * (float)k * atanf(b));
        const float height = fly_dot(direction, zenith);
        fly_sky_shape_add_patch(shape, direction, share / 3.0f,
                                -card->opacity * (1.0f + height * (height > 0.0f ? sky->above : -sky->below)));
    }
}

size_t fly_emit_sky(const fly_rig *rig, size_t index, const fly_space *space, float phase, fly_placed_light *emitters)
{
    const fly_light *light = &rig->lights[index];
    fly_placed_light sky = fly_light_place(light, space, phase);
    const fly_panorama *panorama = light->panorama;
    const int source_count = panorama ? panorama->source_count : 0;
    fly_vec3 axes[3] = {0};
    if (panorama || fly_is_graded_sky(light)) {
        sky_axes(light, space, axes);
        const float odd = 0.5f * (light->above - light->below), even = 0.5f * (light->above + light->below);
        fly_sky_shape_add(&sky.shape, axes[1], 0.5f * even, 2.0f / 3.0f * odd, 5.0f / 32.0f * even);
    }
    for (int i = 0; i < source_count; i++) {
        emitters[i] = (fly_placed_light){.type = FLY_LIGHT_DIRECTIONAL,
                                         .casts_shadows = true,
                                         .position = fly_from_axes(axes, panorama->sources[i].direction),
                                         .power = fly_mul(sky.power, panorama->sources[i].power),
                                         .spread = panorama->sources[i].spread,
                                         .bounces = sky.bounces,
                                         .is_in_surround = true};
    }
    if (panorama) {
        sky.power = fly_mul(sky.power, panorama->rest);
        sky.shape = fly_sky_shape_turned(&panorama->shape, axes);
    }
    for (size_t i = 0; i < rig->light_count; i++) {
        if (fly_is_card(&rig->lights[i]) && fly_rig_light_is_in_surround(rig, i)) {
            const fly_panel card = fly_panel_of(rig, i, space, phase);
            subtract_card(&sky.shape, &card, light, axes[1]);
        }
    }
    sky.is_in_surround = true;
    emitters[source_count] = sky;
    return (size_t)source_count + 1;
}
