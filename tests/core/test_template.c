#include "fixtures.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static fly_rig *solved(fixture *model, const char *energy, const char *settings, fly_motion motion)
{
    fly_goal *goal = goal_of(energy, settings, motion);
    fly_rig *rig = fly_solve(&model->geometry, &model->camera, goal, NULL, NULL);
    assert_non_null(rig);
    fly_goal_destroy(goal);
    return rig;
}

static float azimuth_of(fly_vec3 position)
{
    return fly_degrees(atan2f(position.x, position.z));
}

static float elevation_of(fly_vec3 position)
{
    return fly_degrees(asinf(fly_unit(position).y));
}

static void random_ranges_and_ties_hold_in_the_rig(void **state)
{
    (void)state;
    uint64_t random = 13;
    fixture *ball = make_ball();
    for (int round = 0; round < 24; round++) {
        const double low = -70 + 100 * (double)fly_random_unit(&random), gain = (double)fly_random_unit(&random) - 0.5;
        const double offset = 40 * (double)fly_random_unit(&random) - 20, strength = 0.1 + 0.02 * round;
        char settings[300];
        snprintf(settings, sizeof settings,
                 "tiles=64 iterations=20 off-axis=0 lights=1 ambient=0 key.azimuth=%f..%f key.elevation=25 "
                 "other.role=extra other.azimuth=%f*key.azimuth%+f other.elevation=-key.elevation other.strength=%f",
                 low, low + 30, gain, offset, strength);
        fly_rig *rig = solved(ball, round % 2 ? "avg_P(light.x)" : "-avg_P(light.x)", settings, FLY_STILL);
        const fly_light *key = rig->lights, *other = key + 1;
        assert_int_equal(rig->light_count, 2);
        assert_near(azimuth_of(key->position), round % 2 ? low : low + 30, 0.5);
        assert_near(elevation_of(key->position), 25, 1e-2);
        assert_near(azimuth_of(other->position), gain * azimuth_of(key->position) + offset, 1e-2);
        assert_near(elevation_of(other->position), -25, 1e-2);
        assert_near(other->intensity / key->intensity, strength, 1e-4);
        fly_rig_destroy(rig);
    }
    free(ball);
}

static void a_light_that_is_tied_to_a_moving_key_travels_with_it(void **state)
{
    (void)state;
    fixture *ball = make_ball();
    fly_rig *rig = solved(ball, "avg_P(light.x)",
                          "tiles=64 iterations=4 lights=1 twin.role=fill twin.azimuth=-key.azimuth "
                          "twin.elevation=key.elevation twin.distance=key.distance",
                          FLY_MOVING);
    for (int moment = 0; moment < 8; moment++) {
        const fly_vec3 key = fly_light_place(rig->lights, NULL, (float)moment / 8).position;
        const fly_vec3 twin = fly_light_place(fly_rig_find(rig, FLY_FILL), NULL, (float)moment / 8).position;
        assert_near(fly_distance(twin, fly_v3(-key.x, key.y, key.z)), 0, 1e-2);
    }
    fly_rig_destroy(rig);
    free(ball);
}

static void a_shorthand_is_its_entry_and_the_later_one_wins(void **state)
{
    (void)state;
    static const char *const pairs[][2] = {
        {"key-to-fill=8", "fill.strength=0.125"},
        {"ambient=0.3", "ambient.strength=0.3"},
        {"fill.strength=0.5 key-to-fill=8", "key-to-fill=2 fill.strength=0.125"},
    };
    fixture *lumps = make_lumps();
    for (size_t i = 0; i < FLY_COUNT(pairs); i++) {
        fly_rig *rigs[2];
        for (int k = 0; k < 2; k++) {
            char settings[100];
            snprintf(settings, sizeof settings, "tiles=64 iterations=3 %s", pairs[i][k]);
            rigs[k] = solved(lumps, "-avg_P(image_variance)", settings, FLY_STILL);
        }
        assert_same_rig(rigs[0], rigs[1]);
        fly_rig_destroy(rigs[0]);
        fly_rig_destroy(rigs[1]);
    }
    free(lumps);
}

static void mistakes_are_named(void **state)
{
    (void)state;
    static const char *const mistakes[][2] = {
        {"kee.azimuth=3", "\"key\""},
        {"key.azimut=3", "\"azimuth\""},
        {"key.elevation=100", "from -90 to 90"},
        {"fill.strength=0.5..0.1", "a range rises"},
        {"fill.strength=1..2..3..4", "not a number"},
        {"fill.azimuth=back.azimuth", "earlier"},
        {"fill.azimuth=key.elevation", "not a number"},
        {"fill.shadows=0..1", "neither searched nor tied"},
        {"key.strength=0", "cannot go out"},
        {"fill.role=back", "keeps its role"},
        {"second.role=key", "fill, back, ambient or extra"},
    };
    for (size_t i = 0; i < FLY_COUNT(mistakes); i++) {
        fly_goal *goal = goal_named("even", FLY_STILL);
        fly_error error;
        assert_int_equal(fly_goal_assign(goal, mistakes[i][0], &error), FLY_ERROR_ARGUMENT);
        if (!strstr(error.message, mistakes[i][1])) {
            fail_msg("%s: %s", mistakes[i][0], error.message);
        }
        fly_goal_destroy(goal);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_ranges_and_ties_hold_in_the_rig),
        cmocka_unit_test(a_light_that_is_tied_to_a_moving_key_travels_with_it),
        cmocka_unit_test(a_shorthand_is_its_entry_and_the_later_one_wins),
        cmocka_unit_test(mistakes_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
