#include "fixtures.h"

#include <stdlib.h>

static float mean_of(fixture *model, const char *energy)
{
    fly_rig *sun = sun_rig(fly_v3(0, 0, 1));
    float value = energy_of(model, energy, sun, false);
    fly_rig_destroy(sun);
    return value;
}

static void the_spot_weighs_the_means_and_can_be_undone(void **state)
{
    (void)state;
    fixture *ball = make_ball();
    float half_height = 5 * tanf(fly_radians(17));
    ball->camera.spot = (fly_spot){0.6f, 0.35f, 0.08f};
    assert_near(mean_of(ball, "avg_I(position.x)"), 0.2 * half_height, 0.01);
    assert_near(mean_of(ball, "avg_I(position.y)"), 0.3 * half_height, 0.01);
    assert_near(mean_of(ball, "min_I(position.x)"), 0.04 * half_height, 0.03);
    assert_near(mean_of(ball, "avg_I(spot.undo * normal.z)"), 2.0 / 3, 0.01);

    fly_error error;
    fly_goal *goal = goal_named("reveal", FLY_STILL);
    ball->camera.spot = (fly_spot){0.02f, 0.02f, 0.05f};
    assert_null(fly_solve(&ball->geometry, &ball->camera, goal, NULL, &error));
    assert_int_equal(error.code, FLY_ERROR_GEOMETRY);
    fly_goal_destroy(goal);
    free(ball);
}

static void scenery_is_no_part_of_the_subject(void **state)
{
    (void)state;
    fixture *floor = make_floor(fly_v3(0.5f, 0, 0.2f), 0.2f);
    floor->mesh.is_scenery = true;
    assert_near(mean_of(floor, "avg_I(normal.z)"), 2.0 / 3, 0.01);
    floor->mesh.is_scenery = false;
    floor->geometry.sphere_is_scenery = &(bool){true};
    assert_near(mean_of(floor, "min_I(normal.z)"), 1, 1e-4);
    free(floor);
}

/* A clay ball in a box that is this many radii to each wall, and open at the front if `sides` is 5. */
static fixture *make_room(float size, size_t sides)
{
    static const uint32_t quads[6][4] = {{0, 1, 2, 3}, {0, 1, 4, 5}, {2, 3, 6, 7},
                                         {0, 2, 4, 6}, {1, 3, 5, 7}, {4, 5, 6, 7}};
    fixture *room = make_ball();
    for (int v = 0; v < 8; v++) {
        room->positions[v] = fly_scale(fly_v3(v & 1 ? 1 : -1, v & 2 ? 1 : -1, v & 4 ? 1 : -1), size);
    }
    for (size_t i = 0; i < 6 * sides; i++) {
        room->indices[i] = quads[i / 6][i % 6 < 3 ? i % 6 : i % 6 - 2];
    }
    room->mesh.vertex_count = 8;
    room->mesh.triangle_count = 2 * sides;
    room->mesh.is_scenery = true;
    room->geometry.mesh_count = 1;
    room->camera = (fly_camera){.position = {0, 0, 0.9f * size}, .up = {0, 1, 0}, .fov_y_degrees = 60, .aspect = 1};
    return room;
}

static void the_solvers_own_shadows_know_the_walls(void **state)
{
    (void)state;
    fixture *room = make_room(4, 5);
    double error = 0;
    for (int i = 0; i < 40; i++) {
        fly_rig *sun = sun_rig(fly_spiral_point(i, 40));
        const char *energy = "avg_P(avg_I(brightness))";
        error += fabsf(energy_of(room, energy, sun, false) - energy_of(room, energy, sun, true)) / 40;
        assert_true(sun->lights[0].position.z > 0.3f || energy_of(room, energy, sun, false) < 0.02f);
        fly_rig_destroy(sun);
    }
    assert_near(error, 0, 0.03);
    free(room);
}

static void in_a_closed_room_the_lights_stay_inside(void **state)
{
    (void)state;
    for (int round = 0; round < 6; round++) {
        float size = round < 4 ? 3 : 6;
        fixture *room = make_room(size, 6);
        fly_solver_options options = fly_default_solver_options();
        options.rays = round / 2 == 1 ? rays_of(room) : options.rays;
        fly_goal *goal = goal_named("reveal", (fly_motion)(round % 2));
        fly_goal_assign(goal, "tiles=128", NULL);
        fly_rig *rig = fly_solve(&room->geometry, &room->camera, goal, &options, NULL);
        for (int moment = 0; moment < 32; moment++) {
            fly_placed_light key = fly_light_place(rig->lights, NULL, (float)moment / 32);
            assert_int_equal(key.type, FLY_LIGHT_POINT);
            assert_true(fly_largest(fly_max3(key.position, fly_scale(key.position, -1))) < size);
        }
        assert_near(energy_of(room, "avg_P(incident.level)", rig, true), 1, 0.25); /* near walls hold it down */
        fly_rig_destroy(rig);
        fly_goal_destroy(goal);
        free(room);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_spot_weighs_the_means_and_can_be_undone),
        cmocka_unit_test(scenery_is_no_part_of_the_subject),
        cmocka_unit_test(the_solvers_own_shadows_know_the_walls),
        cmocka_unit_test(in_a_closed_room_the_lights_stay_inside),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
