/* The goals that match an example. */
#include "core/base/error.h"
#include "core/base/vec.h"
#include "core/energy/settings.h"
#include "core/energy/shared_formulas.h"

#include <stdlib.h>

#define FACING "(normal.x * example.light.x + normal.y * example.light.y + normal.z * example.light.z)"
#define MEAN_WHERE(weight) "avg_I(brightness * " weight ") / (avg_I(" weight ") + 1e-6)"
#define AWAY "ramp(" FACING ", 0.15, -0.15)"
#define TOWARDS "ramp(" FACING ", 0.3, 0.8)"

/* The key stays with the example's, and the shadow side is as much darker than the lit side. */
#define SAME_LOOK                                                                                                      \
    "direction * (1 - light.x * example.light.x - light.y * example.light.y - light.z * example.light.z)"              \
    " + min(20 * avg_I(" AWAY "), 1) * abs(" MEAN_WHERE(AWAY) " / (" MEAN_WHERE(TOWARDS) " + 1e-6) - example.shade)"

/* On the example's own shape, every tile can match. The square root heeds small misses and forgives large ones. */
#define SAME_PICTURE "avg_I(sqrt((brightness - example.brightness)^2 + 4e-4))"

/* Theta says nothing where beta is 0. */
#define SAME_ILLUMINATION                                                                                              \
    "(illumination.x * illumination.beta - example.x * example.beta)^2 + (illumination.y * illumination.beta - "       \
    "example.y * example.beta)^2"                                                                                      \
    " + 0.05 * (illumination.entropy - example.entropy)^2 + 0.2 * (illumination.contrast - example.contrast)^2"

#define SHARED                                                                                                         \
    "key-to-fill=auto ambient=auto fill-angle=auto distance=10 nearest=7 farthest=14 elevation=-90 "                   \
    "sweep=24 "

static const fly_goal_text fitted = {
    .name = "match",
    .energy = "alpha * (avg_P(" SAME_LOOK ")" METERED ")" SMOOTH_PATH,
    .settings = SHARED "direction=10 rival-share=100 key-to-back=auto lights=4 iterations=32 tiles=1024",
    .still_energy = "avg_P(example.likeness * " SAME_PICTURE " + (1 - example.likeness) * (" SAME_LOOK "))",
    .still_settings = "key.distance=far tiles=2048",
};

static const fly_goal_text paper = {
    .name = "match",
    .energy = "alpha * avg_P(10 * (" SAME_ILLUMINATION ") + " AT_GAMMA ")" SMOOTH_PATH,
    .settings = SHARED "lights=2 rival-share=100 iterations=40 tiles=768 tile-samples=1",
    .still_energy = "avg_P(" SAME_ILLUMINATION ")",
    .still_settings = "key.distance=far",
};

static bool is_color(fly_vec3 color)
{
    return fly_finite(color) && fly_largest(fly_scale(color, -1.0f)) <= 0.0f;
}

static bool is_sound(const fly_look *look)
{
    const fly_illumination *measured = &look->illumination;
    return fabsf(fly_length(look->to_light) - 1.0f) < 0.01f &&
           fly_finite(fly_add(fly_add(look->to_rim, look->to_fill), fly_add(look->face_forward, look->face_up))) &&
           is_color(look->key_color) && is_color(look->fill_color) && is_color(look->rim_color) &&
           is_color(look->cast) && is_color(look->backdrop) && look->shade > 0.0f && look->shade < 1.0f &&
           look->lightness > 0.0f && look->rim >= 0.0f && look->aspect > 0.0f &&
           isfinite(look->lightness + look->rim + look->aspect + measured->x + measured->y + measured->beta +
                    measured->entropy + measured->contrast);
}

fly_goal *fly_goal_create_match(const fly_look *look, fly_match_method method, fly_motion motion, fly_error *error)
{
    if (!is_sound(look) || (unsigned)method > FLY_MATCH_PAPER) {
        fly_error_set(error, FLY_ERROR_ARGUMENT, "the look has a value out of range, or the method is unknown");
        return NULL;
    }
    fly_goal *goal = fly_goal_create(method == FLY_MATCH_PAPER ? &paper : &fitted, motion, error);
    if (goal && !(goal->look = malloc(sizeof *look))) {
        fly_no_memory(error);
        fly_goal_destroy(goal);
        return NULL;
    }
    if (goal) {
        *goal->look = *look;
        goal->method = method;
        goal->settings[FLY_SET_SOFTNESS] = method == FLY_MATCH_PAPER ? 10.0f : fly_look_softness(look);
        goal->settings[FLY_SET_FROM_FACE] = method == FLY_MATCH_FIT && fly_length(look->face_forward) > 0.0f;
    }
    return goal;
}

fly_vec3 fly_example_color(const fly_goal *goal, fly_vec3 color, fly_vec3 cast)
{
    const float share = 2.0f * goal->settings[FLY_SET_EXAMPLE_COLOR];
    const float own = fly_minf(share, 1.0f), more = fly_largest(cast) > 0.0f ? share - own : 0.0f;
    const fly_vec3 scaled = {powf(color.x, own) * powf(cast.x, more), powf(color.y, own) * powf(cast.y, more),
                             powf(color.z, own) * powf(cast.z, more)};
    return fly_scale(scaled, fly_luminance(color) / fly_maxf(fly_luminance(scaled), 1e-9f));
}
