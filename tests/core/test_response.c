/* The surface and its response, against closed forms and exact rays. */
#include "core/solver/solver.h"
#include "fixtures.h"

#include <stdlib.h>

#define LINEAR_MEAN "avg_P(avg_I(brightness^1.4))"

/* Lambert's phase function: 2/3 (sin a + (pi - a) cos a) / pi. */
static void a_ball_has_the_phases_of_a_planet(void **state)
{
    (void)state;
    fixture *ball = make_ball();
    for (int degrees = 0; degrees <= 120; degrees += 30) {
        float a = fly_radians((float)degrees);
        fly_rig *rig = sun_rig(fly_direction(a, 0));
        double expected = 2.0 / 3 * (sinf(a) + (FLY_PI - a) * cosf(a)) / FLY_PI;
        assert_near(energy_of(ball, LINEAR_MEAN, rig, true), expected, 0.004);
        assert_near(energy_of(ball, LINEAR_MEAN, rig, false), expected, 0.008);
        fly_rig_destroy(rig);
    }
    free(ball);
}

static void a_balls_building_blocks_have_their_closed_forms(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        double value, tolerance;
    } cases[] = {
        {"avg_I(normal.z)", 2.0 / 3, 0.004},
        {"avg_I(normal.x^2)", 0.25, 0.004},
        {"avg_I(depth)", -2.0 / 3, 0.004},
        {"avg_I(albedo) + avg_I(shape)", 2, 1e-3},
        {"avg_I(abs(tensor.x * normal.y - tensor.y * normal.x)) - min(min_I(tensor.y), 0)", 0,
         0.003},                                     /* radial, and up */
        {"avg_I(min(tensor.gap, 1))", 0.6931, 0.01}, /* r^2 / (1 - r^2) */
        /* Under a headlight, brightness is z^(5/7), and z has the density 2 z. */
        {"avg_P(image_variance)", 14.0 / 24 - 14.0 / 19 * 14.0 / 19, 0.001},
        {"avg_P(avg_I(variance) + avg_I((brightness - avg_I(brightness))^2) - image_variance)", 0, 1e-4},
        {"avg_P(entropy)", 1 + (1.8 / 2.8 - 1.02962) / 3.4012, 0.005},
    };
    fixture *ball = make_ball();
    fly_rig *rig = sun_rig(fly_v3(0, 0, 1));
    for (size_t i = 0; i < FLY_COUNT(cases); i++) {
        assert_near(energy_of(ball, cases[i].text, rig, true), cases[i].value, cases[i].tolerance);
    }
    rig->lights[0].type = FLY_LIGHT_POINT;
    rig->lights[0].position = fly_scale(fly_direction(0.5f, 0.25f), 3);
    assert_near(energy_of(ball, "avg_P(elevation + 10 * distance + 100 * curvature)", rig, false), 130.25, 1e-3);
    assert_near(energy_of(ball, "avg_P(light.x / light.z + light.y)", rig, false), tanf(0.5f) + sinf(0.25f), 1e-4);
    fly_rig_destroy(rig);
    free(ball);
}

/* The shadow is an ellipse of area pi r^2 / cos a, clear of the ball as the camera sees it. */
static void a_ball_casts_its_shadow_on_a_floor(void **state)
{
    (void)state;
    const float radius = 0.3f, angle = fly_radians(50), disc = FLY_PI * radius * radius;
    fixture *floor = make_floor(fly_v3(0.55f, 0, 0.8f), radius);
    fly_rig *rig = sun_rig(fly_direction(angle, 0));
    const char *lit_share =
        "avg_P(avg_I(brightness^1.4 * ramp(depth, 0.1, 0.2)) / light.z) / avg_I(ramp(depth, 0.1, 0.2))";
    double expected = 1 - disc / cosf(angle) / (4 - disc);
    assert_near(energy_of(floor, lit_share, rig, true), expected, 0.008);
    assert_near(energy_of(floor, lit_share, rig, false), expected, 0.025);
    rig->lights[0].casts_shadows = false;
    rig->lights[0].reach = 0.01f; /* nothing is near enough to occlude */
    assert_near(energy_of(floor, lit_share, rig, true), 1, 0.003);
    fly_rig_destroy(rig);
    free(floor);
}

static void cached_shadows_agree_with_exact_rays(void **state)
{
    (void)state;
    fixture *cluster = make_cluster(5);
    double error = 0, effect = 0;
    for (int i = 0; i < 12; i++) {
        fly_vec3 direction = fly_spiral_point(i, 30);
        fly_rig *rig = sun_rig(fly_scale(fly_v3(direction.x, direction.z, direction.y), 4));
        rig->lights[0].type = i % 2 ? FLY_LIGHT_POINT : FLY_LIGHT_DIRECTIONAL;
        float exact = energy_of(cluster, LINEAR_MEAN, rig, true), cached = energy_of(cluster, LINEAR_MEAN, rig, false);
        rig->lights[0].casts_shadows = false;
        rig->lights[0].reach = 1e-4f;
        assert_near(cached, exact, 0.015);
        error += fabsf(cached - exact);
        effect += energy_of(cluster, LINEAR_MEAN, rig, true) - exact;
        fly_rig_destroy(rig);
    }
    assert_true(error < 0.1 * effect);
    free(cluster);
}

static void store_position(void *user, fly_vec3 direction, float nearness, void *record, int worker)
{
    (void)worker;
    ++*(int *)user;
    *(fly_sphere *)record = (fly_sphere){direction, nearness};
}

static void the_lattice_blends_back_to_the_position_asked_for(void **state)
{
    (void)state;
    int fills = 0;
    fly_arena arena = {0};
    fly_cache cache = {.shell_count = 3,
                       .coarse_shells = 2,
                       .nearness = {0, 0.2f, 0.5f},
                       .record_size = 64,
                       .fill = store_position,
                       .user = &fills};
    assert_true(fly_cache_prepare(&cache, &arena));
    uint64_t random = 1;
    for (int i = 0; i < 20000; i++) {
        fly_vec3 direction = i < 6 ? fly_scale(fly_v3(i % 3 == 0, i % 3 == 1, i % 3 == 2), i < 3 ? 1 : -1)
                                   : fly_spiral_point(i, 20000),
                 sum = {0};
        float nearness = 0.5f * fly_random_unit(&random), blended = 0;
        fly_blend blend = fly_cache_look_up(&cache, direction, nearness, i % 2, 0);
        for (int k = 0; k < FLY_CORNERS; k++) {
            const fly_sphere *node = blend.rows[k];
            assert_true(blend.weights[k] > -1e-6f);
            sum = fly_along(sum, node->center, blend.weights[k]);
            blended += node->radius * blend.weights[k];
        }
        assert_near(fly_length(fly_sub(sum, direction)), 0, i % 2 ? 0.05 : 0.015);
        assert_near(blended, nearness, 2e-3);
    }
    assert_in_range(fills, 2 * FLY_LATTICE_DIRECTIONS, 3 * FLY_LATTICE_DIRECTIONS);
    fly_arena_free(&arena);
}

static void cached_records_give_the_energy_of_fresh_shading(void **state)
{
    (void)state;
    fixture *lumps = make_lumps();
    for (size_t g = 0; fly_catalogue_at(g); g++) {
        fly_goal *goal = goal_named(fly_catalogue_at(g)->name, FLY_MOVING);
        fly_solver *solver = fly_solver_create(&lumps->geometry, &lumps->camera, goal, NULL, NULL);
        while (fly_solver_step(solver)) {
        }
        fly_rig *rig = fly_solver_rig(solver, NULL);
        fly_coordinates point;
        fly_optimizer_best_point(&solver->optimizer, point);
        fly_candidate choice =
            fly_candidate_from_point(&solver->objective.parameters, &solver->objective.parameters.free, point);
        float fresh;
        assert_true(solver->objective.caches_records);
        fly_solver_score(solver, rig, NULL, &fresh, NULL);
        /* Terms of either sign may cancel at the best, so the start's energy gives the scale too. */
        const float start =
            fly_objective_evaluate(&solver->objective, &solver->objective.parameters.start, false, 0).energy;
        const double share = solver->objective.is_coarse ? 0.1 : 0.05; /* that lattice has half the nodes each way */
        assert_near(fly_objective_evaluate(&solver->objective, &choice, false, 0).energy, fresh,
                    0.004 + share * fmaxf(fabsf(fresh), 0.25f * fabsf(start)));
        fly_rig_destroy(rig);
        fly_solver_destroy(solver);
        fly_goal_destroy(goal);
    }
    free(lumps);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_ball_has_the_phases_of_a_planet),
        cmocka_unit_test(a_balls_building_blocks_have_their_closed_forms),
        cmocka_unit_test(a_ball_casts_its_shadow_on_a_floor),
        cmocka_unit_test(cached_shadows_agree_with_exact_rays),
        cmocka_unit_test(the_lattice_blends_back_to_the_position_asked_for),
        cmocka_unit_test(cached_records_give_the_energy_of_fresh_shading),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
