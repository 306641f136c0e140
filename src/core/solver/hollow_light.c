#include "core/solver/hollow_light.h"

/* Of the key, under a spot. More would mend the rest of the subject by flattening the hollow. */
#define MOST_AMBIENT 0.12f

static fly_vec3 tile_place(const fly_surface *surface, size_t tile)
{
    return fly_v3(fly_surface_fact(surface, FLY_TERM_POSITION_X)[tile],
                  fly_surface_fact(surface, FLY_TERM_POSITION_Y)[tile],
                  -fly_surface_fact(surface, FLY_TERM_DEPTH)[tile]);
}

static fly_sphere measure_mask(const fly_surface *surface)
{
    fly_vec3 middle = {0};
    float variance = 0.0f;
    for (size_t i = 0; i < surface->tile_count; i++) {
        middle = fly_along(middle, tile_place(surface, i), surface->tile_weights[i]);
    }
    for (size_t i = 0; i < surface->tile_count; i++) {
        const fly_vec3 offset = fly_sub(tile_place(surface, i), middle);
        variance += surface->tile_weights[i] * fly_dot(offset, offset);
    }
    return (fly_sphere){middle, sqrtf(variance)};
}

fly_sphere fly_hollow_light_add(fly_template *lights, const fly_surface *surface)
{
    fly_template_light *light = &lights->lights[FLY_HEAD_LIGHT];
    if (light->is_lit || !fly_surface_is_masked(surface)) {
        return (fly_sphere){0};
    }
    const fly_sphere hollow = measure_mask(surface);
    const fly_entry *key = lights->lights[FLY_KEY_LIGHT].entries;
    light->is_lit = hollow.radius > 0.0f;
    for (int angle = FLY_AZIMUTH; angle <= FLY_ELEVATION; angle++) { /* it circles the line of sight */
        light->entries[angle] = fly_tied(FLY_KEY_LIGHT, 0.9f, -0.9f * key[angle].value);
    }
    light->entries[FLY_DISTANCE] = fly_free(0.4f, 1.0f, 3.0f);
    light->entries[FLY_STRENGTH] = fly_free(0.0f, 0.5f, 3.0f);
    light->entries[FLY_ASPECT] = fly_free(0.25f, 0.7f, 1.0f);
    light->entries[FLY_SIZE] = fly_fixed(8.0f);
    fly_entry *ambient = &lights->lights[FLY_AMBIENT_LIGHT].entries[FLY_STRENGTH];
    if (surface->kind == FLY_SUBJECT_WHOLE && ambient->kind == FLY_FREE && ambient->value < MOST_AMBIENT) {
        ambient->high = fly_minf(ambient->high, MOST_AMBIENT);
    }
    return hollow;
}

void fly_hollow_light_place(fly_sphere hollow, float width, fly_light *light)
{
    const float from_hollow = fly_length(light->position) * hollow.radius;
    light->position = fly_hollow_place(hollow, light->position, width);
    const float nearer = from_hollow / fly_maxf(fly_length(light->position), 1e-3f);
    light->intensity *= nearer * nearer;
    light->size_degrees = fly_minf(light->size_degrees * nearer, 45.0f);
}
