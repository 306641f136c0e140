/* The light on a posed face: the template is lit from many directions, with its cast shadows, and compared. */
#include "photo/face.h"

#define FITTED_POWER 1.4f /* short of linear, so that the shadows count in the fit */
#define USUAL_SOFTNESS 0.15f
#define BEARD_LINE (-48.0f)

enum { DIRECTIONS = 64 };

typedef float point_row[FLY_FACE_POINTS];

/* Both are 0 at points that are off the face or the picture. */
typedef struct face_values {
    _Alignas(64) point_row linear, albedo;
    float squares, variance; /* of the former */
} face_values;

typedef struct lighting_fit {
    fly_vec3 to_light; /* in the face's axes */
    float softness, misfit, cost;
} lighting_fit;

static void try_light(const fly_face_template *face, const face_values *observed, fly_vec3 to_light, float softness,
                      lighting_fit *best)
{
    const fly_kernels *kernels = fly_kernels_at(0);
    _Alignas(64) point_row lit;
    const float *albedo = observed->albedo, *linear = observed->linear;
    fly_face_template_light(face, to_light, softness, lit);
    for (size_t i = 0; i < FLY_FACE_POINTS; i++) {
        lit[i] *= albedo[i];
    }
    const float *pairs[5][2] = {{lit, lit}, {lit, albedo}, {albedo, albedo}, {lit, linear}, {albedo, linear}};
    float sums[5];
    for (int k = 0; k < 5; k++) {
        sums[k] = kernels->reduce(FLY_TERM_ADD, pairs[k][0], pairs[k][1], FLY_FACE_POINTS);
    }
    lighting_fit fit = {.to_light = to_light, .softness = softness};
    float key, fill;
    fit.misfit = observed->squares - fly_fit_key_and_fill(sums, sums[3], sums[4], 0.02f * FLY_FACE_POINTS, &key, &fill);
    fit.cost = fit.misfit * (1.2f - 0.2f * to_light.z); /* a beard or a fringe alone is no sign of a light far round */
    *best = fit.cost < best->cost ? fit : *best;
}

static lighting_fit fit_light(const fly_face_template *face, const face_values *observed)
{
    lighting_fit best = {.to_light = {0.0f, 0.0f, 1.0f}, .softness = USUAL_SOFTNESS, .cost = INFINITY};
    for (int d = 0; d < DIRECTIONS; d++) {
        try_light(face, observed, fly_face_direction(d, DIRECTIONS), USUAL_SOFTNESS, &best);
    }
    for (int round = 0; round < 8; round++) {
        const lighting_fit start = best;
        float step = 0.2f * powf(0.7f, (float)round);
        fly_vec3 right, up;
        fly_tangents(start.to_light, &right, &up);
        for (int way = -1; way <= 1; way += 2) {
            try_light(face, observed, fly_unit(fly_along(start.to_light, right, (float)way * step)), start.softness,
                      &best);
            try_light(face, observed, fly_unit(fly_along(start.to_light, up, (float)way * step)), start.softness,
                      &best);
            try_light(face, observed, start.to_light, fly_clampf(start.softness + (float)way * step, 0.02f, 0.6f),
                      &best);
        }
    }
    return best;
}

/* A beard may cover the lower face, which therefore counts for less. */
static void observe(const fly_found_face *found, const fly_face_template *face, face_values *observed)
{
    fly_pose_sample(&found->pose, face, found->image.grey, 1.0f, observed->linear, observed->albedo);
    float sum = 0.0f, weights = 1e-6f;
    observed->squares = 0.0f;
    for (size_t i = 0; i < FLY_FACE_POINTS; i++) {
        const float weight = observed->albedo[i] * (face->position[1][i] < BEARD_LINE ? 0.7f : 1.0f),
                    value = observed->linear[i] = weight * powf(observed->linear[i], FITTED_POWER);
        observed->albedo[i] = weight * face->albedo[i];
        sum += weight * value, weights += weight * weight, observed->squares += value * value;
    }
    observed->variance = fly_maxf(observed->squares - sum * sum / weights, 1e-9f);
}

fly_light_estimate fly_estimate_face_light(const fly_found_face *found, const fly_face_template *face,
                                           fly_face_key_reader *read_key, fly_arena *arena)
{
    _Alignas(64) point_row x, y, lit;
    face_values observed;
    fly_light_estimate estimate = {
        .power = 2.2f, .shading_samples = fly_arena_reserve(arena, FLY_FACE_POINTS, sizeof(fly_shading_sample))};
    if (!estimate.shading_samples) {
        return estimate;
    }
    observe(found, face, &observed);
    lighting_fit fit = fit_light(face, &observed);
    fly_vec3 axes[3];
    fly_pose_axes(&found->pose, axes);
    const fly_space space = {.right = axes[0], .up = axes[1], .back = axes[2]};
    estimate.explained = fly_clampf(1.0f - fit.misfit / observed.variance, 0.0f, 1.0f);
    const float trust = estimate.explained * estimate.explained;
    estimate.confidence = 0.3f + 0.7f * trust;
    /* A misfit blurs the template's shadows too, and says nothing of the key's size. */
    estimate.softness_degrees = fly_degrees(fly_towards_value(USUAL_SOFTNESS, fit.softness, trust));
    if (read_key) {
        const fly_key_reading key = read_key(found, arena);
        fit.to_light = fly_unit(fly_mix(fly_space_turn_in(&space, key.to_light), fit.to_light, 0.8f * trust));
        estimate.confidence = key.confidence, estimate.softness_degrees = key.softness_degrees;
    }
    estimate.to_light = fly_space_turn_out(&space, fit.to_light);
    fly_pose_project(&found->pose, face, 1.0f, x, y);
    fly_face_template_light(face, fit.to_light, 0.0f, lit);
    for (size_t i = 0; i < FLY_FACE_POINTS; i++) {
        estimate.shading_samples[estimate.count] = (fly_shading_sample){
            fly_space_turn_out(&space, fly_v3(face->normal[0][i], face->normal[1][i], face->normal[2][i])),
            fly_working_color(&found->image, x[i], y[i]), sqrtf(face->albedo[i]),
            .facing = lit[i] > 0.03f ? lit[i] : -0.2f};
        estimate.count += observed.albedo[i] > 0.55f;
    }
    return estimate;
}
