#include "core/rig/path.h"
#include "fixtures.h"

static void build_ellipse(fly_path *path, int count, float a, float b)
{
    fly_vec3 points[FLY_MAX_KEYS];
    for (int k = 0; k < count; k++) {
        float angle = 2 * FLY_PI * (float)k / (float)count;
        points[k] = fly_v3(a * cosf(angle), b * sinf(angle), 0);
    }
    fly_path_build(path, points, count);
}

static float greatest_bend(const fly_path *path)
{
    fly_vec3 positions[14];
    float bends[14], greatest = 0;
    fly_path_sample(path, 14, positions, bends);
    for (int i = 0; i < 14; i++) {
        greatest = fly_maxf(greatest, bends[i]);
    }
    return greatest;
}

static void a_circle_has_its_length_and_a_bend_of_one_at_any_size(void **state)
{
    (void)state;
    const float radii[] = {0.01f, 1, 300};
    for (size_t i = 0; i < FLY_COUNT(radii); i++) {
        for (int count = 6; count <= FLY_MAX_KEYS; count += 2) {
            fly_path path;
            build_ellipse(&path, count, radii[i], radii[i]);
            assert_near(path.length / radii[i], 2 * FLY_PI, 0.01);
            assert_near(path.curvature[1][3] * radii[i], 1, 0.01);
            assert_near(greatest_bend(&path), 1, 0.01);
            assert_near(path.nearest / radii[i], 1, 1e-3);
        }
    }
}

static void handles_have_the_papers_length(void **state)
{
    (void)state;
    fly_path path;
    build_ellipse(&path, 8, 1, 1);
    assert_near(fly_length(path.cubic[0][1]) / 3 / sqrtf(2), 0.187536, 1e-5);
}

static void an_ellipse_bends_most_at_its_ends(void **state)
{
    (void)state;
    fly_path path;
    build_ellipse(&path, 16, 2, 1);
    assert_near(greatest_bend(&path), 2 * 9.68845 / (2 * FLY_PI), 0.03); /* a / b^2, times the perimeter */
}

static void speed_is_constant_and_the_loop_closes(void **state)
{
    (void)state;
    enum { STEPS = 200 };
    fly_path path;
    build_ellipse(&path, 8, 3, 1);
    for (int i = 0; i < STEPS; i++) {
        fly_vec3 step = fly_sub(fly_path_at(&path, (float)(i + 1) / STEPS), fly_path_at(&path, (float)i / STEPS));
        assert_near(fly_length(step) * STEPS / path.length, 1, 0.02);
    }
    assert_near(fly_length(fly_sub(fly_path_at(&path, 1), fly_path_at(&path, 0))), 0, 1e-4);
}

static void samples_are_where_the_light_will_be(void **state)
{
    (void)state;
    fly_path path;
    fly_vec3 positions[64];
    float bends[64];
    build_ellipse(&path, 5, 3, 1);
    fly_path_sample(&path, 64, positions, bends);
    for (int i = 0; i < 64; i++) {
        assert_near(fly_length(fly_sub(positions[i], fly_path_at(&path, (float)i / 64))), 0, 1e-4);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_circle_has_its_length_and_a_bend_of_one_at_any_size),
        cmocka_unit_test(handles_have_the_papers_length),
        cmocka_unit_test(an_ellipse_bends_most_at_its_ends),
        cmocka_unit_test(speed_is_constant_and_the_loop_closes),
        cmocka_unit_test(samples_are_where_the_light_will_be),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
