/* Area lights, lingering, colour, and the host's own building blocks. */
#include "core/rig/emitters.h"
#include "core/rig/warmth.h"
#include "fixtures.h"

#include <stdlib.h>
#include <string.h>

static const fly_space plain = {.radius = 1, .right = {1, 0, 0}, .up = {0, 1, 0}, .back = {0, 0, 1}};

static fly_vec3 light_at_center(const fly_rig *rig, size_t index, float phase, fly_detail detail)
{
    fly_placed_light emitters[FLY_MAX_EMITTERS];
    fly_vec3 sum = {0}, facing = fly_unit(fly_light_place(&rig->lights[index], &plain, phase).position);
    for (size_t i = fly_emit(rig, index, &plain, phase, detail, emitters); i-- > 0;) {
        sum = fly_along(sum, fly_arriving_at(&emitters[i], fly_splat(0)),
                        fly_dot(fly_unit(emitters[i].position), facing));
    }
    return sum;
}

static void an_area_light_of_any_shape_has_its_stated_intensity(void **state)
{
    (void)state;
    uint64_t random = 3;
    for (int round = 0; round < 200; round++) {
        fly_rig *rig = sun_rig(fly_scale(fly_spiral_point(round, 200), 2 + 5 * fly_random_unit(&random)));
        rig->lights[0].type = FLY_LIGHT_AREA;
        rig->lights[0].area = (fly_area)(round % FLY_CARD);
        rig->lights[0].size_degrees = 60 * fly_random_unit(&random);
        rig->lights[0].roll_degrees = 360 * fly_random_unit(&random);
        assert_near(light_at_center(rig, 0, 0, (fly_detail)(round / 4 % 2)).y, 1, 1e-3);
        fly_rig_destroy(rig);
    }
}

static void a_strip_is_upright_until_it_is_rolled(void **state)
{
    (void)state;
    fly_rig *rig = sun_rig(fly_v3(0, 0, 4));
    rig->lights[0] = (fly_light){.type = FLY_LIGHT_AREA, .area = FLY_STRIP, .position = {0, 0, 4}, .size_degrees = 45};
    fly_placed_light emitters[FLY_MAX_EMITTERS];
    size_t top = fly_rig_emitters(rig, 0, &plain, 0, emitters) - 1;
    assert_near(fly_distance(emitters[top].position, fly_v3(0, 4 * 5.0f / 6, 4)), 0, 1e-4);
    rig->lights[0].roll_degrees = 90;
    fly_rig_emitters(rig, 0, &plain, 0, emitters);
    assert_near(fly_distance(emitters[top].position, fly_v3(4 * 5.0f / 6, 0, 4)), 0, 1e-4);
    fly_rig_destroy(rig);
}

static void a_reflector_gives_back_what_it_catches(void **state)
{
    (void)state;
    fly_rig *rig = fly_rig_create(2);
    rig->lights[0] = (fly_light){
        .intensity = 1, .path = {4, false, {{-1, 0, 0}, {0, 1, 0}, {1, 0, 0}, {0, -1, 0}}, {0}}, .color = {1, 0.5f, 0}};
    rig->lights[1] = (fly_light){FLY_FILL,           FLY_LIGHT_AREA,    .position = {3, 0, 0},
                                 .color = {1, 1, 1}, .intensity = 0.2f, .area = FLY_REFLECTOR};
    fly_vec3 facing = light_at_center(rig, 1, 0, FLY_FINE);
    assert_true(fly_rig_light_changes(rig, 1) && facing.z == 0);
    assert_near(fly_luminance(facing), 0.2, 1e-4);
    assert_near(light_at_center(rig, 1, 0.25f, FLY_FINE).x / facing.x, 0.5, 1e-3);
    assert_near(light_at_center(rig, 1, 0.5f, FLY_FINE).x, 0, 1e-3);
    fly_rig_destroy(rig);
}

static float solved_energy(fixture *model, const char *name, const char *settings)
{
    fly_goal *goal = goal_named(name, FLY_MOVING);
    assert_int_equal(fly_goal_assign(goal, settings, NULL), FLY_OK);
    fly_solver *solver = fly_solver_create(&model->geometry, &model->camera, goal, NULL, NULL);
    while (fly_solver_step(solver)) {
    }
    fly_rig *rig = fly_solver_rig(solver, NULL);
    fly_rays rays = rays_of(model);
    float energy = NAN;
    assert_int_equal(fly_solver_score(solver, rig, &rays, &energy, NULL), FLY_OK);
    fly_rig_destroy(rig);
    fly_solver_destroy(solver);
    fly_goal_destroy(goal);
    return energy;
}

static void each_feature_helps_its_goal(void **state)
{
    (void)state;
    static const char *const trials[][3] = {
        {"calm", "key-shape=disc", "key-shape=box"},
        {"rim", "burn=0 back-shape=disc", "burn=0 back-shape=strip"},
        {"even", "key-shape=disc", "key-shape=ring"},
        {"even", "lights=1", "lights=2 fill-shape=reflector"},
        {"threatening", "key-warmth=0.3", "key-warmth=auto"},
        {"dramatic", "iterations=160", "speed-range=2.5"},
    };
    fixture *cluster = make_cluster(5);
    for (size_t i = 0; i < FLY_COUNT(trials); i++) {
        float without = solved_energy(cluster, trials[i][0], trials[i][1]),
              with = solved_energy(cluster, trials[i][0], trials[i][2]);
        if (!(with < without - 1e-3f)) {
            fail_msg("%s takes %s from %g to %g", trials[i][2], trials[i][0], without, with);
        }
    }
    free(cluster);
}

static void the_key_lingers_where_the_goal_is_best_and_keeps_its_speed_limits(void **state)
{
    (void)state;
    enum { FRAMES = 128 };
    fixture *ball = make_ball();
    for (uint64_t seed = 0; seed < 8; seed++) {
        fly_goal *goal =
            goal_of("avg_P(abs(light.x - 0.8) + abs(light.y - 0.3))", "speed-range=2.5 tiles=16 sweep=70", FLY_MOVING);
        fly_solver_options options = fly_default_solver_options();
        options.seed = seed;
        fly_rig *rig = fly_solve(&ball->geometry, &ball->camera, goal, &options, NULL);
        float steps[FRAMES], misses[FRAMES], mean = 0, covariance = 0;
        for (int i = 0; i < FRAMES; i++) {
            fly_vec3 here = fly_light_place(rig->lights, NULL, (float)i / FRAMES).position;
            steps[i] = fly_distance(here, fly_light_place(rig->lights, NULL, (float)(i + 1) / FRAMES).position);
            misses[i] = fabsf(fly_unit(here).x - 0.8f) + fabsf(fly_unit(here).y - 0.3f);
            mean += steps[i] / FRAMES;
        }
        for (int i = 0; i < FRAMES; i++) {
            assert_true(steps[i] > mean / 2 && steps[i] < 2 * mean);
            covariance += (steps[i] / mean - 1) * misses[i] / FRAMES;
        }
        assert_true(covariance > 0.02f);
        fly_rig_destroy(rig);
        fly_goal_destroy(goal);
    }
    free(ball);
}

static void colour_follows_the_formula_at_one_luminance(void **state)
{
    (void)state;
    fixture *ball = make_ball();
    fly_goal *goal = goal_of("avg_P((light.warmth - light.x)^2) + max_P(curvature) + abs(avg_P(light.x))",
                             "key-warmth=auto sweep=80 tiles=16", FLY_MOVING);
    fly_rig *rig = fly_solve(&ball->geometry, &ball->camera, goal, NULL, NULL);
    float luminance = fly_luminance(fly_light_place(rig->lights, NULL, 0).power);
    for (int i = 0; i < 20; i++) {
        fly_placed_light key = fly_light_place(rig->lights, NULL, (float)i / 20);
        assert_near(fly_warmth_of(key.power), fly_unit(key.position).x, 0.1);
        assert_near(fly_luminance(key.power) / luminance, 1, 1e-4);
    }
    fly_rig_destroy(rig);
    fly_goal_destroy(goal);
    free(ball);
}

static void lit_side(void *side, const fly_tiles *tiles, float *values)
{
    for (size_t i = 0; i < tiles->count; i++) {
        values[i] = *(const float *)side * tiles->brightness[i] * tiles->normal[0][i];
    }
}

static void a_callback_is_a_building_block_like_any_other(void **state)
{
    (void)state;
    fixture *lumps = make_lumps();
    float side = 1;
    fly_goal *own = goal_of("avg_I(max_P(mine))", NULL, FLY_MOVING),
             *written = goal_of("avg_I(max_P(brightness * normal.x))", NULL, FLY_MOVING);
    assert_int_equal(fly_goal_add_block(own, "other", lit_side, &side, NULL), FLY_ERROR_ARGUMENT);
    assert_int_equal(fly_goal_add_block(own, "mine", lit_side, &side, NULL), FLY_OK);
    fly_goal *copy = fly_goal_copy(own, NULL);
    fly_goal_destroy(own);
    char text[64];
    fly_formula_print(fly_goal_formula(copy), text, sizeof text);
    assert_string_equal(text, "avg_I(max_P(mine))");
    fly_rig *rigs[] = {fly_solve(&lumps->geometry, &lumps->camera, copy, NULL, NULL),
                       fly_solve(&lumps->geometry, &lumps->camera, written, NULL, NULL)};
    assert_same_rig(rigs[0], rigs[1]);

    fly_error error;
    fly_goal *unreduced = goal_of("avg_P(mine)", NULL, FLY_MOVING);
    assert_int_equal(fly_goal_add_block(unreduced, "mine", lit_side, &side, &error), FLY_ERROR_FORMULA);
    assert_non_null(strstr(error.message, "mine varies over the image"));
    fly_rig_destroy(rigs[0]);
    fly_rig_destroy(rigs[1]);
    fly_goal_destroy(unreduced);
    fly_goal_destroy(written);
    fly_goal_destroy(copy);
    free(lumps);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_area_light_of_any_shape_has_its_stated_intensity),
        cmocka_unit_test(a_strip_is_upright_until_it_is_rolled),
        cmocka_unit_test(a_reflector_gives_back_what_it_catches),
        cmocka_unit_test(each_feature_helps_its_goal),
        cmocka_unit_test(the_key_lingers_where_the_goal_is_best_and_keeps_its_speed_limits),
        cmocka_unit_test(colour_follows_the_formula_at_one_luminance),
        cmocka_unit_test(a_callback_is_a_building_block_like_any_other),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
