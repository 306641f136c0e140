/* Lights as the points that are shaded. */
#ifndef FLY_EMITTERS_H
#define FLY_EMITTERS_H

#include "core/base/vec.h"
#include "firefly/rig.h"

/* The solver scores an area light that casts shadows with half as many points as a picture is drawn with. */
typedef enum fly_detail { FLY_COARSE, FLY_FINE } fly_detail;

static inline bool fly_is_reflector(const fly_light *light)
{
    return light->type == FLY_LIGHT_AREA && light->area == FLY_REFLECTOR;
}

static inline bool fly_is_card(const fly_light *light)
{
    return light->type == FLY_LIGHT_AREA && light->area == FLY_CARD;
}

static inline bool fly_is_graded_sky(const fly_light *light)
{
    return light->above != 0.0f || light->below != 0.0f;
}

static inline float fly_light_aspect(const fly_light *light)
{
    return light->aspect > 0.0f ? fly_maxf(light->aspect, 0.01f) : light->area == FLY_STRIP ? FLY_STRIP_WIDTH : 1.0f;
}

fly_placed_light fly_placed_to_world(fly_placed_light placed, const fly_space *space);
fly_placed_light fly_placed_from_world(fly_placed_light placed, const fly_space *space);

/* What a white surface at `position` shows if it faces the light. */
static inline fly_vec3 fly_arriving_at(const fly_placed_light *light, fly_vec3 position)
{
    fly_vec3 offset = fly_sub(light->position, position);
    bool falls = light->type == FLY_LIGHT_POINT || light->type == FLY_LIGHT_SPOT;
    return fly_scale(light->power, falls ? 1.0f / fly_maxf(fly_dot(offset, offset), 1e-12f) : 1.0f);
}

/* The same within a spot's cone, and the direction that it comes from. */
static inline fly_vec3 fly_light_on(const fly_placed_light *light, fly_vec3 place, fly_vec3 *to_light)
{
    *to_light =
        light->type == FLY_LIGHT_AMBIENT
            ? fly_splat(0.0f)
            : fly_unit(light->type == FLY_LIGHT_DIRECTIONAL ? light->position : fly_sub(light->position, place));
    float inside =
        light->type == FLY_LIGHT_SPOT
            ? fly_clampf((-fly_dot(*to_light, light->aim) - light->cos_outer) / (light->cos_inner - light->cos_outer),
                         0.0f, 1.0f)
            : 1.0f;
    return fly_scale(fly_arriving_at(light, place), inside * inside);
}

/* What a subject's shadow side gets of a fill at the camera, with the ambient light that goes with it. */
#define FLY_FILL_CAUGHT 0.8f

/* About how much of a distant light a rounded subject shows to the camera, relative to a headlight. */
static inline float fly_frontal_share(fly_vec3 direction)
{
    float half = fly_maxf(0.5f + 0.5f * direction.z, 0.0f);
    return half * sqrtf(half);
}

/* The key's light on a card at `position`, which is turned halfway between the key and the subject, and so is
 * foreshortened for both. */
fly_vec3 fly_caught_light(const fly_placed_light *key, fly_vec3 position);

/* fly_light_place, for one light of a rig: a reflector has followed the key. */
fly_placed_light fly_rig_place(const fly_rig *rig, size_t index, const fly_space *space, float phase);

/* Unit vectors along an area light's width and height, if it stands in this direction from the subject. */
void fly_area_axes(fly_vec3 direction, fly_vec3 upright, float roll_degrees, fly_vec3 *across, fly_vec3 *along);

/* fly_rig_emitters in the subject's space. */
size_t fly_emit(const fly_rig *rig, size_t index, const fly_space *space, float phase, fly_detail detail,
                fly_placed_light *emitters);

#endif
