#include "fixtures.h"

#include "core/shading/lab.h"

#include <stdlib.h>

static fly_rig *solved(fixture *model, const char *name, fly_motion motion, const fly_solver_options *options)
{
    fly_goal *goal = goal_named(name, motion);
    assert_int_equal(fly_goal_assign(goal, "tiles=256", NULL), FLY_OK);
    fly_rig *rig = fly_solve(&model->geometry, &model->camera, goal, options, NULL);
    assert_non_null(rig);
    fly_goal_destroy(goal);
    return rig;
}

static void every_goal_gives_black_and_white_the_same_light(void **state)
{
    (void)state;
    fixture *lumps = make_lumps();
    fly_solver_options options = fly_default_solver_options();
    options.tone = FLY_TONE_FAITHFUL;
    options.iterations = 0;
    lumps->mesh.material.roughness = 0.8f; /* black gloss would get a softbox */
    for (size_t g = 0; fly_catalogue_at(g); g++) {
        float keys[2];
        for (int is_white = 0; is_white < 2; is_white++) {
            lumps->mesh.material.color = fly_splat(is_white ? 0.9f : 0.01f);
            fly_rig *rig = solved(lumps, fly_catalogue_at(g)->name, FLY_STILL, &options);
            keys[is_white] = rig->lights[0].intensity;
            fly_rig_destroy(rig);
        }
        assert_near(keys[0] / keys[1], 1, 1e-3);
    }
    free(lumps);
}

static void no_light_runs_away_on_any_material(void **state)
{
    (void)state;
    uint64_t random = 7;
    fixture *lumps = make_lumps();
    for (size_t round = 0; round < 34; round++) {
        const float grey = fly_random_unit(&random);
        lumps->mesh.material = (fly_material){fly_splat(round % 3 ? grey * grey : 0), .metallic = (float)(round % 2),
                                              .roughness = round % 5 ? fly_random_unit(&random) : 0, .specular = 1};
        const fly_goal_text *goal = fly_catalogue_at(round / 2);
        fly_rig *rig = solved(lumps, goal->name, (fly_motion)(round / 3 % 2), NULL);
        for (size_t i = 0; i < rig->light_count; i++) {
            assert_true(rig->lights[i].intensity < 8);
        }
        fly_rig_destroy(rig);
    }
    free(lumps);
}

static void a_rim_comes_only_where_the_outline_would_be_lost(void **state)
{
    (void)state;
    fixture *ball = make_ball();
    ball->geometry.sphere_material = (fly_material){fly_splat(0.015f), .roughness = 0.5f, .specular = 1};
    fly_solver_options options = fly_default_solver_options();
    options.tone = FLY_TONE_FAITHFUL;
    for (int page = 0; page < 3; page++) {
        options.has_background = page > 0;
        options.background = fly_splat(page == 1 ? 1.0f : 0.015f);
        fly_rig *rig = solved(ball, "reveal", FLY_STILL, &options);
        assert_int_equal(fly_rig_find(rig, FLY_BACK) != NULL, page == 2);
        fly_rig_destroy(rig);
    }
    free(ball);
}

/* Pairs 1, 7, 17, 25 and 34 of Sharma, Wu and Dalal (2005). */
static void colour_differences_are_ciede2000(void **state)
{
    (void)state;
    static const float pairs[][7] = {
        {50, 2.6772f, -79.7751f, 50, 0, -82.7485f, 2.0425f},
        {50, 0, 0, 50, -1, 2, 2.3669f},
        {50, 2.5f, 0, 73, 25, -18, 27.1492f},
        {60.2574f, -34.0099f, 36.2677f, 60.4626f, -34.1751f, 39.4387f, 1.2644f},
        {2.0776f, 0.0795f, -1.1350f, 0.9033f, -0.0636f, -0.5514f, 0.9082f},
    };
    for (size_t i = 0; i < FLY_COUNT(pairs); i++) {
        assert_near(fly_color_difference(fly_load3(pairs[i]), fly_load3(pairs[i] + 3)), pairs[i][6], 1e-3);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_goal_gives_black_and_white_the_same_light),
        cmocka_unit_test(no_light_runs_away_on_any_material),
        cmocka_unit_test(a_rim_comes_only_where_the_outline_would_be_lost),
        cmocka_unit_test(colour_differences_are_ciede2000),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
