#include "fixtures.h"

#include <string.h>

/* A camera on the world's +X, about a subject of radius 2 at (10, 0, 0). */
static const fly_space space = {{10, 0, 0}, 2, {0, 0, -1}, {0, 1, 0}, {1, 0, 0}};

static void assert_same_place(fly_vec3 a, fly_vec3 b)
{
    assert_near(fly_length(fly_sub(a, b)), 0, 1e-4);
}

static void each_frame_gives_the_same_light(void **state)
{
    (void)state;
    const fly_vec3 positions[] = {
        [FLY_FRAME_CAMERA] = {0, 0, 3}, [FLY_FRAME_SUBJECT] = {3, 0, 0}, [FLY_FRAME_WORLD] = {16, 0, 0}};
    for (int frame = 0; frame < FLY_FRAME_COUNT; frame++) {
        fly_light light = {.type = FLY_LIGHT_POINT,
                           .frame = (fly_frame)frame,
                           .position = positions[frame],
                           .color = {1, 1, 1},
                           .intensity = 2};
        fly_placed_light placed = fly_light_place_in_world(&light, &space, 0);
        assert_same_place(placed.position, fly_v3(16, 0, 0));
        assert_near(placed.power.x / (6 * 6), 2, 1e-5); /* its intensity, at the subject's centre */
    }
}

static void a_timed_path_keeps_its_times_and_its_power(void **state)
{
    (void)state;
    fly_light light = {.type = FLY_LIGHT_POINT, .color = {1, 1, 1}, .intensity = 1};
    light.path = (fly_track){4, true, {{2, 0, 0}, {0, 3, 0}, {-2, 0, 0}, {0, -3, 0}}, {0, 0.1f, 0.6f, 0.8f}};
    for (int k = 0; k < 4; k++) {
        float time = light.path.times[k];
        fly_placed_light placed = fly_light_place(&light, &space, time + 3);
        assert_same_place(placed.position, light.path.values[k]);
        assert_near(placed.power.x, 4, 1e-5);
        float before = fly_length(fly_sub(placed.position, fly_light_place(&light, &space, time - 2e-4f).position));
        float after = fly_length(fly_sub(placed.position, fly_light_place(&light, &space, time + 2e-4f).position));
        assert_near(before / after, 1, 0.05);
    }
}

static void colours_blend_round_the_loop(void **state)
{
    (void)state;
    fly_light light = {.position = {0, 0, 1}, .intensity = 2, .colors = {.count = 2, .values = {{1, 0, 0}, {0, 0, 1}}}};
    assert_same_place(fly_light_place(&light, &space, 0.5f).power, fly_v3(0, 0, 2));
    assert_same_place(fly_light_place(&light, &space, 0.875f).power, fly_v3(1.5f, 0, 0.5f));
}

static void a_faulty_light_is_named(void **state)
{
    (void)state;
    fly_rig *rig = sun_rig(fly_v3(0, 0, 1));
    fly_error error;
    assert_int_equal(fly_rig_check(rig, &error), FLY_OK);
    rig->lights[0].path.count = 2;
    assert_int_equal(fly_rig_check(rig, &error), FLY_ERROR_ARGUMENT);
    assert_non_null(strstr(error.message, "light 1: "));
    rig->lights[0].path.count = 0;
    rig->lights[0].intensity = NAN;
    assert_int_equal(fly_rig_check(rig, NULL), FLY_ERROR_ARGUMENT);
    fly_rig_destroy(rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_frame_gives_the_same_light),
        cmocka_unit_test(a_timed_path_keeps_its_times_and_its_power),
        cmocka_unit_test(colours_blend_round_the_loop),
        cmocka_unit_test(a_faulty_light_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
