#include "core/search/brief.h"

#include "core/base/squares.h"
#include "core/rig/emitters.h"

#define LEAST_OVERLAP 0.9f
#define LEAST_EXPLAINED 0.3f
#define LEAST_FILL 0.03f

/* The key is the sum of the directions to the lamps, weighted by their light at the subject. What comes from the far
 * side of that is the fill. False if there is no light. */
static bool read_lamps(const fly_solver_options *options, const fly_space *space, fly_plain_rig *rig)
{
    fly_vec3 sum = {0}, sides[2] = {0};
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < options->lamp_count; i++) {
            fly_placed_light lamp = fly_placed_from_world(options->lamps[i], space);
            fly_vec3 direction, light = fly_light_on(&lamp, fly_splat(0.0f), &direction);
            sum = fly_along(sum, direction, pass == 0 ? fly_luminance(light) : 0.0f);
            bool is_far = fly_dot(direction, sum) <= 0.0f;
            sides[is_far] = fly_along(sides[is_far], light, (float)pass);
        }
    }
    float near = fly_luminance(sides[0]), far = fly_luminance(sides[1]);
    rig->to_light = fly_unit(sum);
    rig->fill = fly_clampf(far / fly_maxf(near, 1e-30f), LEAST_FILL, 1.0f);
    rig->key_color = near > 0.0f ? fly_scale(sides[0], 1.0f / near) : fly_splat(1.0f);
    rig->fill_color = far > 0.0f ? fly_scale(sides[1], 1.0f / far) : rig->key_color;
    return near + far > 0.0f;
}

/* The example's brightness at a place in its box, and in `coverage` how much of the subject is there. */
static float example_at(const fly_look *look, float x, float y, float *coverage)
{
    x = fly_clampf(x * FLY_LOOK_SIDE - 0.5f, 0.0f, FLY_LOOK_SIDE - 1.001f);
    y = fly_clampf(y * FLY_LOOK_SIDE - 0.5f, 0.0f, FLY_LOOK_SIDE - 1.001f);
    float sum = 0.0f, weight = 1e-6f;
    for (int k = 0; k < 4; k++) {
        int column = (int)x + k % 2, row = (int)y + k / 2;
        float share =
            (1.0f - fabsf(x - (float)column)) * (1.0f - fabsf(y - (float)row)) * (float)look->coverage[row][column];
        sum += share * (float)look->brightness[row][column];
        weight += share;
    }
    *coverage = weight / UINT8_MAX;
    return sum / weight / UINT8_MAX;
}

/* The outlines must agree, and some light on the model's own normals must explain the example well: a coin has a
 * ball's outline. */
static bool lay_example_over(const fly_look *look, const fly_surface *surface)
{
    fly_squares fit = {.count = 5};
    float *brightness = fly_surface_fact(surface, FLY_TERM_EXAMPLE_BRIGHTNESS), shared = 0.0f, own = 0.0f, unknowns[5];
    for (size_t tile = 0; tile < surface->tile_count; tile++) {
        float sum = 0.0f, weight = 1e-6f, coverage;
        for (size_t i = tile; i < surface->tile_count * (size_t)surface->sampling.plane_count;
             i += surface->tile_count) {
            sum += example_at(look, fly_surface_in_box(surface, i, 0), fly_surface_in_box(surface, i, 1), &coverage) *
                   coverage;
            weight += coverage;
        }
        brightness[tile] = sum / weight;
        shared += surface->area_weights[tile] * surface->coverage * weight / (float)surface->sampling.plane_count;
        float paint = sqrtf(fly_surface_fact(surface, FLY_TERM_ALBEDO)[tile]);
        const float terms[] = {1.0f, paint, paint * fly_surface_fact(surface, FLY_TERM_NORMAL_X)[tile],
                               paint * fly_surface_fact(surface, FLY_TERM_NORMAL_Y)[tile],
                               paint * fly_surface_fact(surface, FLY_TERM_NORMAL_Z)[tile]};
        fly_squares_add(&fit, terms, brightness[tile], surface->area_weights[tile]);
    }
    for (int i = 0; i < FLY_LOOK_SIDE * FLY_LOOK_SIDE; i++) {
        own += (float)((const uint8_t *)look->coverage)[i] / (UINT8_MAX * FLY_LOOK_SIDE * FLY_LOOK_SIDE);
    }
    float overlap = shared / (own + surface->coverage - shared), explained = fly_squares_solve(&fit, 1e-5f, unknowns);
    return overlap > LEAST_OVERLAP - 0.5f * surface->clutter && fabsf(logf(look->aspect / surface->aspect)) < 0.06f &&
           explained > LEAST_EXPLAINED - surface->clutter;
}

fly_brief fly_brief_create(const fly_goal *goal, const fly_solver_options *options, const fly_surface *surface)
{
    const fly_look *look = goal->look;
    fly_brief brief = {.look = look, .method = goal->method, .blend = goal->settings[FLY_SET_EXAMPLE_BLEND]};
    bool has_lamps = read_lamps(options, &surface->space, &brief.scene);
    brief.blend = !has_lamps ? 1.0f : isnan(brief.blend) ? 0.5f : brief.blend;
    const float blend = brief.blend, power = fly_tone_power(options->tone), linear = powf(look->shade, power);
    if (goal->method == FLY_MATCH_PAPER) {
        brief.start = (fly_plain_rig){brief.scene.to_light, has_lamps ? brief.scene.fill : 0.2f, fly_splat(1.0f),
                                      fly_splat(1.0f)};
        return brief;
    }
    fly_vec3 from = has_lamps ? brief.scene.to_light : look->to_light,
             axis = fly_unit_or(fly_cross(from, look->to_light), fly_v3(0.0f, 1.0f, 0.0f));
    float fill = fly_clampf(linear / (FLY_FILL_CAUGHT * (1.0f - linear)), LEAST_FILL, 1.0f);
    brief.start = (fly_plain_rig){
        .to_light = fly_turned(from, axis, blend * acosf(fly_clampf(fly_dot(from, look->to_light), -1.0f, 1.0f))),
        .fill = powf(fill, blend) * powf(brief.scene.fill, 1.0f - blend),
        .key_color = fly_mix(brief.scene.key_color, look->key_color, blend),
        .fill_color = fly_mix(brief.scene.fill_color, look->fill_color, blend),
    };
    brief.shade = powf(1.0f / (1.0f + 1.0f / (FLY_FILL_CAUGHT * brief.start.fill)), 1.0f / power);
    brief.is_same_shape = lay_example_over(look, surface) && blend == 1.0f;
    return brief;
}
