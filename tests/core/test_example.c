#include "stagehand.h"

#include <string.h>

enum { SIDE = 200 };

typedef struct studio {
    fly_vec3 key, key_color, fill_color, paint, to_rim, rim_tint;
    float fill, rim, stretch;
    bool has_alpha;
} studio;

static uint8_t pixels[SIDE][SIDE][4];

static studio lit_from(float azimuth, float elevation)
{
    return (studio){fly_direction(fly_radians(azimuth), fly_radians(elevation)),
                    {1, 1, 1},
                    {1, 1, 1},
                    {1, 1, 1},
                    .fill = 0.15f,
                    .stretch = 1};
}

/* A matte ellipsoid before a plain wall, with a fill at the camera. */
static fly_photo photograph(studio set)
{
    for (int y = 0; y < SIDE; y++) {
        for (int x = 0; x < SIDE; x++) {
            fly_vec3 at = fly_v3(((float)x - 99.5f) / 80 * set.stretch, (99.5f - (float)y) / 80, 0);
            bool is_inside = fly_length(at) < 1;
            fly_vec3 normal = fly_unit(fly_v3(at.x * set.stretch, at.y, sqrtf(fly_maxf(1 - fly_dot(at, at), 0))));
            const float rim = set.rim * fly_maxf(fly_dot(normal, set.to_rim), 0),
                        key = fly_maxf(fly_dot(normal, set.key), 0) + rim;
            fly_vec3 light = fly_along(fly_scale(set.key_color, key), set.fill_color, set.fill * (0.25f + normal.z));
            light = fly_along(light, set.rim_tint, rim);
            fly_vec3 color = is_inside ? fly_min3(fly_scale(fly_mul(light, set.paint), 0.7f), fly_splat(1))
                                       : fly_v3(0.002f, 0.004f, 0.02f);
            const float values[] = {color.x, color.y, color.z, is_inside || !set.has_alpha};
            for (int c = 0; c < 4; c++) {
                pixels[y][x][c] = (uint8_t)lrintf(255 * powf(values[c], 1 / 2.2f));
            }
        }
    }
    return (fly_photo){.width = SIDE, .height = SIDE, .channels = 4, .pixels = &pixels[0][0][0]};
}

static fly_look look_of(studio set)
{
    fly_look look;
    const fly_photo photo = photograph(set);
    assert_int_equal(fly_photo_analyze(&photo, &look, NULL), FLY_OK);
    return look;
}

static float degrees_between(fly_vec3 a, fly_vec3 b)
{
    return fly_degrees(acosf(fly_minf(fly_dot(fly_unit(a), fly_unit(b)), 1)));
}

static void the_key_is_found_from_any_side(void **state)
{
    (void)state;
    uint64_t random = 3;
    for (int i = 0; i < 24; i++) {
        float azimuth = 130 * fly_random_unit(&random) - 65;
        studio set = lit_from(azimuth, 110 * fly_random_unit(&random) - 55);
        set.stretch = 1 + 0.4f * fly_random_unit(&random);
        set.has_alpha = i % 2;
        const fly_look look = look_of(set);
        assert_near(degrees_between(look.to_light, set.key), 0, 12);
        assert_true(look.rim == 0 && look.confidence > 0.5f);
        if (set.key.z < 0.85f) {
            assert_near(
                degrees_between(fly_v3(look.illumination.x, look.illumination.y, 0), fly_v3(set.key.x, set.key.y, 0)),
                0, 15);
        }
    }
}

static void more_fill_is_a_lower_ratio(void **state)
{
    (void)state;
    studio set = lit_from(-65, 15);
    float last = INFINITY;
    for (int stop = 0; stop < 4; stop++) {
        set.fill = 0.06f * exp2f((float)stop);
        float ratio = look_of(set).key_to_fill;
        assert_true(ratio < last);
        assert_near(log2f(ratio * set.fill), 0, 1);
        last = ratio;
    }
}

static void paint_is_not_taken_for_the_lights_colour(void **state)
{
    (void)state;
    studio set = lit_from(60, 20);
    set.paint = fly_v3(1, 0.35f, 0.15f);
    fly_look look = look_of(set);
    assert_near(fly_distance(look.key_color, fly_splat(1)) + fly_distance(look.fill_color, fly_splat(1)), 0, 0.1);
    set.key_color = fly_v3(1.2f, 1, 0.75f);
    set.fill_color = fly_v3(0.6f, 1, 1.7f);
    look = look_of(set);
    assert_true(look.key_color.x > 1.3f * look.key_color.z && look.fill_color.z > 1.5f * look.fill_color.x);
}

static void a_rim_light_is_found_on_its_side(void **state)
{
    (void)state;
    studio set = lit_from(-45, 20);
    set.rim = 2.5f;
    set.to_rim = fly_direction(fly_radians(145), 0);
    const fly_look look = look_of(set);
    assert_true(look.rim > 0.5f && look.to_rim.x > 0.4f && look.to_rim.z < 0 && look.to_light.x < -0.2f);
}

static void a_second_light_is_found_with_its_colour(void **state)
{
    (void)state;
    studio set = lit_from(-55, 20);
    assert_near(fly_length(look_of(set).to_fill), 0, 0);
    set.rim = 0.45f, set.fill = 0.03f;
    set.to_rim = fly_direction(fly_radians(75), 0);
    set.rim_tint = fly_v3(-0.7f, -0.1f, 1.2f);
    const fly_look look = look_of(set);
    assert_near(degrees_between(look.to_fill, set.to_rim), 0, 30);
    assert_true(look.fill_color.z > 1.8f * look.fill_color.x && look.to_light.x < -0.3f);
}

static fly_light matched_light(fixture *model, const fly_look *look, const char *settings, const fly_face *face)
{
    fly_goal *goal = fly_goal_create_match(look, FLY_MATCH_FIT, FLY_STILL, NULL);
    assert_int_equal(fly_goal_assign(goal, settings, NULL), FLY_OK);
    fly_solver_options options = fly_default_solver_options();
    options.tone = FLY_TONE_SRGB, options.iterations = 0;
    options.face = face ? *face : options.face;
    fly_rig *rig = fly_solve(&model->geometry, &model->camera, goal, &options, NULL);
    const fly_light key = rig->lights[0];
    fly_rig_destroy(rig);
    fly_goal_destroy(goal);
    return key;
}

static void one_setting_runs_from_white_light_to_all_of_the_colour(void **state)
{
    (void)state;
    fixture *lumps = make_lumps();
    studio set = lit_from(60, 20);
    set.paint = fly_v3(1, 0.5f, 0.3f), set.fill_color = fly_v3(0.6f, 1, 1.7f);
    const fly_look look = look_of(set);
    const fly_vec3 full = matched_light(lumps, &look, "example-color=1", NULL).color;
    assert_near(fly_distance(matched_light(lumps, &look, "example-color=0", NULL).color, fly_splat(1)), 0, 1e-4);
    assert_near(fly_distance(matched_light(lumps, &look, NULL, NULL).color, look.key_color), 0, 1e-4);
    assert_near(full.x / full.y, 2, 0.4);
    free(lumps);
}

static void the_key_turns_with_the_face_which_is_metered(void **state)
{
    (void)state;
    fixture *lumps = make_lumps();
    fly_look look = look_of(lit_from(0, 0));
    look.to_light = fly_direction(-0.9f, 0.4f), look.face_forward = fly_direction(-0.5f, 0), look.face_up = FLY_UP;
    fly_face face = {{{0, 0, 0}, 5}, fly_direction(0.6f, 0), FLY_UP};
    lumps->camera.position = fly_v3(0, 0, 5);
    assert_near(degrees_between(matched_light(lumps, &look, NULL, &face).position, fly_direction(0.2f, 0.4f)), 0, 1);
    assert_near(degrees_between(matched_light(lumps, &look, NULL, NULL).position, look.to_light), 0, 1);
    face.forward = look.face_forward;
    const float whole = matched_light(lumps, &look, NULL, &face).intensity;
    face.region = (fly_sphere){{0.4f, -0.3f, 0.85f}, 0.45f}; /* which the key only grazes */
    assert_true(matched_light(lumps, &look, NULL, &face).intensity > 1.1f * whole);
    free(lumps);
}

static void pictures_without_shading_are_refused(void **state)
{
    (void)state;
    uint64_t random = 1;
    fly_look look;
    const fly_photo photo = photograph(lit_from(0, 0));
    for (int kind = 0; kind < 5; kind++) {
        for (int y = 0; y < SIDE; y++) {
            for (int x = 0; x < SIDE; x++) {
                const int values[] = {128, fly_random_below(&random, 256), x, (x / 25 + y / 25) % 2 * 255,
                                      hypot(x - 100, y - 100) < 70 ? 200 : 20};
                memset(pixels[y][x], values[kind], 3);
            }
        }
        assert_int_equal(fly_photo_analyze(&photo, &look, NULL), FLY_ERROR_NO_SHADING);
    }
    assert_int_equal(fly_photo_analyze(&(fly_photo){0}, &look, NULL), FLY_ERROR_ARGUMENT);
    look = (fly_look){0};
    assert_null(fly_goal_create_match(&look, FLY_MATCH_FIT, FLY_STILL, NULL));
}

static void photos_of_any_size_and_content_are_survived(void **state)
{
    (void)state;
    uint64_t random = 9;
    fly_look look;
    for (int i = 0; i < 60; i++) {
        fly_photo photo = photograph(lit_from((float)i * 31, (float)(i % 7) * 20 - 60));
        photo.width = 1 + fly_random_below(&random, SIDE);
        photo.height = 1 + fly_random_below(&random, SIDE);
        photo.channels = i % 3 ? 4 : 1 + i % 4;
        photo.row_bytes = sizeof pixels[0];
        fly_result result = fly_photo_analyze(&photo, &look, NULL);
        fly_goal *goal = result == FLY_OK ? fly_goal_create_match(&look, FLY_MATCH_FIT, FLY_STILL, NULL) : NULL;
        assert_true(result == FLY_ERROR_NO_SHADING || goal);
        fly_goal_destroy(goal);
    }
}

static fly_vec3 matched_key(fixture *model, const fly_look *look, fly_match_method method, const char *settings,
                            const fly_placed_light *lamp)
{
    fly_goal *goal = fly_goal_create_match(look, method, FLY_STILL, NULL);
    assert_int_equal(fly_goal_assign(goal, settings, NULL), FLY_OK);
    fly_solver_options options = fly_default_solver_options();
    options.tone = FLY_TONE_SRGB;
    options.lamps = lamp;
    options.lamp_count = lamp != NULL;
    options.lamps_only_suggest = true;
    fly_rig *rig = fly_solve(&model->geometry, &model->camera, goal, &options, NULL);
    assert_non_null(rig);
    fly_vec3 key = rig->lights[0].position;
    fly_rig_destroy(rig);
    fly_goal_destroy(goal);
    return key;
}

static void the_blend_runs_from_the_scenes_light_to_the_examples(void **state)
{
    (void)state;
    fixture *lumps = make_lumps();
    const studio set = lit_from(-50, 20);
    const fly_look look = look_of(set);
    const fly_placed_light lamp = {.position = fly_direction(0.9f, 0.3f), .power = {1, 1, 1}};
    for (fly_match_method method = FLY_MATCH_FIT; method <= FLY_MATCH_PAPER; method++) {
        const double tolerance = method == FLY_MATCH_FIT ? 8 : 20;
        fly_vec3 half = matched_key(lumps, &look, method, "example-blend=0.5", &lamp);
        assert_near(degrees_between(matched_key(lumps, &look, method, "example-blend=0", &lamp), lamp.position), 0,
                    tolerance);
        assert_near(degrees_between(matched_key(lumps, &look, method, "example-blend=1", &lamp), set.key), 0,
                    tolerance);
        assert_near(degrees_between(matched_key(lumps, &look, method, NULL, NULL), set.key), 0, tolerance);
        assert_near(fly_distance(matched_key(lumps, &look, method, NULL, &lamp), half), 0, 0);
        assert_near(fly_unit(half).x, 0, 0.3);
    }
    free(lumps);
}

static void objects_keep_their_own_examples_as_they_pass_a_lamp(void **state)
{
    (void)state;
    const fly_placed_light lamp = {.type = FLY_LIGHT_POINT, .position = {0, 1, 3}, .power = {9, 9, 9}};
    for (fly_match_method method = FLY_MATCH_FIT; method <= FLY_MATCH_PAPER; method++) {
        stagehand hands[2] = {hire(make_lumps(), NULL), hire(make_cluster(2), NULL)};
        fly_vec3 keys[2][2];
        for (int i = 0; i < 2; i++) {
            const fly_look look = look_of(lit_from(0, i ? -50.0f : 50.0f));
            fly_goal *goal = fly_goal_create_match(&look, method, FLY_STILL, NULL);
            fly_solver_options options = fly_default_solver_options();
            options.lamps_only_suggest = true;
            assert_int_equal(fly_goal_assign(goal, "tiles=256 iterations=20", NULL), FLY_OK);
            assert_int_equal(fly_director_set_goal(hands[i].director, goal, &options, NULL), FLY_OK);
            assert_int_equal(fly_director_set_lamps(hands[i].director, &lamp, 1, NULL), FLY_OK);
            fly_goal_destroy(goal);
        }
        for (int step = 0; step <= 20; step++) {
            const float x = 0.4f * (float)step - 4, transform[12] = {1, 0, 0, x, 0, 1, 0, 0, 0, 0, 1, 0};
            for (int i = 0; i < 2; i++) {
                hands[i].now.transform = transform;
                hands[i].now.camera.target = fly_v3(x, 0, 0);
                hands[i].now.camera.position = fly_v3(x + 0.1f * x, 0, 5);
                tick(&hands[i], 0.2);
                if (step % 20 == 0) {
                    settle(&hands[i]);
                    keys[i][step / 20] = fly_scale(hands[i].lighting->lights[0].direction, -1);
                }
            }
        }
        for (int i = 0; i < 2; i++) {
            assert_true(keys[i][0].x > keys[i][1].x + 0.4f);
            assert_true(keys[0][i].y > keys[1][i].y + 0.3f);
            dismiss(&hands[i]);
        }
    }
}

static void a_moving_light_stays_within_the_look(void **state)
{
    (void)state;
    fixture *lumps = make_lumps();
    const fly_look look = look_of(lit_from(55, -25));
    fly_goal *goal = fly_goal_create_match(&look, FLY_MATCH_FIT, FLY_MOVING, NULL);
    fly_rig *rig = fly_solve(&lumps->geometry, &lumps->camera, goal, NULL, NULL);
    assert_true(fly_rig_moves(rig));
    for (int k = 0; k < 16; k++) {
        assert_near(degrees_between(fly_light_place(&rig->lights[0], NULL, (float)k / 16).position, look.to_light), 0,
                    20);
    }
    fly_rig_destroy(rig);
    fly_goal_destroy(goal);
    free(lumps);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_key_is_found_from_any_side),
        cmocka_unit_test(more_fill_is_a_lower_ratio),
        cmocka_unit_test(paint_is_not_taken_for_the_lights_colour),
        cmocka_unit_test(a_rim_light_is_found_on_its_side),
        cmocka_unit_test(a_second_light_is_found_with_its_colour),
        cmocka_unit_test(one_setting_runs_from_white_light_to_all_of_the_colour),
        cmocka_unit_test(the_key_turns_with_the_face_which_is_metered),
        cmocka_unit_test(pictures_without_shading_are_refused),
        cmocka_unit_test(photos_of_any_size_and_content_are_survived),
        cmocka_unit_test(the_blend_runs_from_the_scenes_light_to_the_examples),
        cmocka_unit_test(objects_keep_their_own_examples_as_they_pass_a_lamp),
        cmocka_unit_test(a_moving_light_stays_within_the_look),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
