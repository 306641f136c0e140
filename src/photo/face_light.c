/* The light on a posed face. Beards, brows and make-up are unknown, but alike on both sides. So in logarithms, the
 * difference between a point and its mirror image is all light, while their mean is trusted only on bare skin. */
#include "photo/face.h"

#include "core/base/least_squares.h"

#define USUAL_SOFTNESS 0.15f
#define USUAL_POWER T(up, 0.5f) /* from light to displayed values */

enum { DIRECTIONS = 64, PAIRS = FLY_FACE_POINTS / 2 };

typedef float point_row[FLY_FACE_POINTS];

typedef struct observation {
    const fly_face_template *face;
    _Alignas(64) point_row values, weights; /* logarithms, less the template's own marks */
    float trust[PAIRS][2];                  /* in a pair's mean, and in its difference */
} observation;

typedef struct lighting_fit {
    fly_vec3 to_light; /* in the face's axes */
    float softness, fill, explained, cost;
} lighting_fit;

static void pair_at(int pair, int *left, int *right)
{
    const int row = pair / (FLY_FACE_COLUMNS / 2), column = pair % (FLY_FACE_COLUMNS / 2);
    *left = row * FLY_FACE_COLUMNS + column, *right = (row + 1) * FLY_FACE_COLUMNS - 1 - column;
}

/* Solves for the exposure and the tone curve's power. If `reweighs`, pairs that then miss widely lose their trust. */
static void try_light(observation *seen, lighting_fit fit, bool reweighs, lighting_fit *best)
{
    _Alignas(64) point_row lit;
    fly_face_template_light(seen->face, fit.to_light, fit.softness, lit);
    for (size_t i = 0; i < FLY_FACE_POINTS; i++) {
        lit[i] = logf(lit[i] + fit.fill * (1.0f - T(fz, 0.5f) + T(fz, 0.5f) * seen->face->normal[2][i]));
    }
    fly_least_squares sums = {.count = 2};
    float unknowns[2] = {0}, scale = 0.0f;
    for (int pass = 0; pass <= reweighs; pass++) {
        for (int pair = 0, a, b; pair < PAIRS; pair++) {
            pair_at(pair, &a, &b);
            const float share = seen->weights[a] / (seen->weights[a] + seen->weights[b] + 1e-6f);
            const float terms[2][FLY_MOST_UNKNOWNS] = {{1.0f, fly_towards_value(lit[b], lit[a], share)},
                                                       {0.0f, 0.5f * (lit[a] - lit[b])}};
            const float values[2] = {fly_towards_value(seen->values[b], seen->values[a], share),
                                     0.5f * (seen->values[a] - seen->values[b])};
            for (int k = 0; k < 2; k++) {
                const float miss = values[k] - unknowns[0] * terms[k][0] - unknowns[1] * terms[k][1];
                if (pass) {
                    seen->trust[pair][k] /= 1.0f + miss * miss / scale;
                } else {
                    fly_least_squares_add(&sums, terms[k], values[k], seen->trust[pair][k]);
                }
            }
        }
        if (!pass) {
            const float mean = (float)(sums.products[0][2] / (sums.products[0][0] + 1e-9));
            const float variance = (float)(sums.squared_sum - mean * sums.products[0][2]) + 1e-6f;
            fly_least_squares_add(&sums, (float[FLY_MOST_UNKNOWNS]){0.0f, 1.0f}, USUAL_POWER, T(pw, 1.0f) * variance);
            fly_least_squares_solve(&sums, 0.0f, unknowns);
            const float misfit =
                (float)(sums.squared_sum - unknowns[0] * sums.products[0][2] - unknowns[1] * sums.products[1][2]);
            fit.explained = 1.0f - misfit / variance;
            fit.cost = unknowns[1] > 0.0f ? misfit * (1.0f - T(fr, 0.15f) * fit.to_light.z) : INFINITY;
            scale = T(cs, 4.0f) * misfit / (float)sums.weight + 1e-6f;
        }
    }
    *best = reweighs || fit.cost < best->cost ? fit : *best;
}

static lighting_fit fit_light(observation *seen)
{
    lighting_fit best = {.to_light = {0.0f, 0.0f, 1.0f}, .softness = USUAL_SOFTNESS, .fill = 0.2f, .cost = INFINITY};
    for (int stage = 0; stage < 2; stage++) {
        if (stage) {
            try_light(seen, best, true, &best);
            try_light(seen, best, true, &best);
            best.cost = INFINITY;
            try_light(seen, best, false, &best);
        }
        for (int d = 0; d < 2 * DIRECTIONS && !stage; d++) {
            const lighting_fit trial = {fly_face_direction(d / 2, DIRECTIONS), USUAL_SOFTNESS,
                                        .fill = d % 2 ? 0.1f : 0.6f};
            try_light(seen, trial, false, &best);
        }
        for (int round = 0; round < 8; round++) {
            for (int k = 0; k < 8; k++) {
                const float step = (k % 2 ? 0.2f : -0.2f) * powf(0.72f, (float)round);
                lighting_fit trial = best;
                fly_vec3 ways[2];
                fly_tangents(trial.to_light, &ways[0], &ways[1]);
                trial.to_light = fly_unit(fly_along(trial.to_light, ways[k / 2 % 2], k < 4 ? step : 0.0f));
                trial.softness = fly_clampf(trial.softness + (k / 2 == 2 ? step : 0.0f), 0.02f, T(ms, 0.6f));
                trial.fill = fly_clampf(trial.fill * expf(k / 2 == 3 ? 3.0f * step : 0.0f), 0.03f, T(mf, 3.0f));
                try_light(seen, trial, false, &best);
            }
        }
    }
    return best;
}

static void observe(const fly_found_face *found, observation *seen)
{
    const fly_face_template *face = seen->face;
    fly_pose_sample(&found->pose, face, found->image.grey, 1.0f, seen->values, seen->weights);
    float mean = 1e-3f;
    for (size_t i = 0; i < FLY_FACE_POINTS; i++) {
        mean += seen->values[i] * seen->weights[i] / FLY_FACE_POINTS;
    }
    for (size_t i = 0; i < FLY_FACE_POINTS; i++) {
        seen->values[i] = logf(seen->values[i] + T(eps, 0.3f) * mean) - T(al, 0.4f) * logf(face->albedo[i]);
    }
    for (int pair = 0, a, b; pair < PAIRS; pair++) {
        pair_at(pair, &a, &b);
        const float bare = powf(face->albedo[a], T(ap, 2.0f)) * (face->position[1][a] < -48.0f ? T(lo, 0.4f) : 1.0f);
        seen->trust[pair][0] = T(tm, 0.7f) * bare * 0.5f * (seen->weights[a] + seen->weights[b]);
        seen->trust[pair][1] = sqrtf(bare) * seen->weights[a] * seen->weights[b];
    }
}

fly_light_estimate fly_estimate_face_light(const fly_found_face *found, const fly_face_template *face,
                                           fly_face_key_reader *read_key, fly_arena *arena)
{
    _Alignas(64) point_row x, y, lit;
    observation seen = {.face = face};
    fly_light_estimate estimate = {
        .power = 2.2f, .shading_samples = fly_arena_reserve(arena, FLY_FACE_POINTS, sizeof(fly_shading_sample))};
    if (!estimate.shading_samples) {
        return estimate;
    }
    observe(found, &seen);
    lighting_fit fit = fit_light(&seen);
    fly_vec3 axes[3];
    fly_pose_axes(&found->pose, axes);
    fly_pose_project(&found->pose, face, 1.0f, x, y);
    const fly_space space = {.right = axes[0], .up = axes[1], .back = axes[2]};
    estimate.confidence = fly_clampf(fit.explained, 0.0f, 1.0f);
    if (read_key) {
        fly_vec3 to_light;
        const float confidence = read_key(found, &to_light, arena);
        to_light = fly_space_turn_in(&space, to_light);
        fit.to_light = fly_unit(fly_mix(to_light, fit.to_light, T(mix, 0.0f) * estimate.confidence));
        estimate.confidence = confidence;
    }
    fly_face_template_light(face, fit.to_light, 0.0f, lit);
    for (size_t i = 0; i < FLY_FACE_POINTS; i++) {
        estimate.shading_samples[estimate.count] = (fly_shading_sample){
            fly_space_turn_out(&space, fly_v3(face->normal[0][i], face->normal[1][i], face->normal[2][i])),
            fly_working_color(&found->image, x[i], y[i]), sqrtf(face->albedo[i]),
            .facing = lit[i] > 0.03f ? lit[i] : -0.2f};
        estimate.count += seen.weights[i] > 0.5f && face->albedo[i] > 0.75f;
    }
    estimate.to_light = fly_space_turn_out(&space, fit.to_light);
    estimate.explained = fly_clampf(fit.explained, 0.0f, 1.0f);
    estimate.softness_degrees = fly_degrees(fit.softness);
    return estimate;
}
