/* Hosts' limits, and the flat calls. */
#include "bindings/bvh.h"
#include "fixtures.h"

#include <stdlib.h>
#include <string.h>

static const char *const host_names[] = {"gltf-three", "gltf-blender", "gltf-unity", "gltf-godot", "hdr",      "pymol",
                                         "vtk",        "blender",      "three",      "unity",      "unity-urp"};

static void assert_within(const fly_rig *rig, unsigned lacks)
{
    for (const fly_light *light = rig->lights; light < rig->lights + rig->light_count; light++) {
        const bool is_ambient = light->type == FLY_LIGHT_AMBIENT;
        assert_false(lacks & FLY_LACKS_AMBIENT && is_ambient);
        assert_false(lacks & FLY_LACKS_SHADOWS && light->casts_shadows);
        assert_false(lacks & FLY_LACKS_SHADOWLESS && !is_ambient && !light->casts_shadows);
        assert_false(lacks & FLY_LACKS_AREAS && light->type == FLY_LIGHT_AREA);
        assert_false(lacks & FLY_LACKS_NEAR_LIGHTS && !is_ambient && light->type != FLY_LIGHT_DIRECTIONAL &&
                     !(light->type == FLY_LIGHT_AREA && fly_length(light->position) > 49));
        assert_false(lacks & FLY_LACKS_CHANGING_COLOR && light->colors.count > 0);
        assert_false(lacks & FLY_LACKS_COLOR && light->color.x != light->color.z);
    }
}

static void solved_and_fitted_rigs_keep_each_hosts_limits_and_the_exposure(void **state)
{
    (void)state;
    fixture *model = make_lumps();
    fly_goal *goal = goal_named("calm", FLY_MOVING);
    assert_int_equal(fly_goal_assign(goal, "fill-shape=box iterations=6 brightness=0.45", NULL), FLY_OK);
    fly_rig *free_rig = fly_solve(&model->geometry, &model->camera, goal, NULL, NULL);
    const float brightness = energy_of(model, "avg_P(avg_I(brightness))", free_rig, false);
    for (size_t i = 0; i < FLY_COUNT(host_names); i++) {
        fly_solver_options options = fly_default_solver_options();
        options.host = fly_host_find(host_names[i], NULL);
        options.tone = options.host->tone;
        fly_solver *solver = fly_solver_create(&model->geometry, &model->camera, goal, &options, NULL);
        while (fly_solver_step(solver)) {
        }
        fly_rig *rigs[] = {fly_solver_rig(solver, NULL), fly_solver_fit(solver, free_rig, NULL)};
        for (int k = 0; k < 2; k++) {
            assert_within(rigs[k], options.host->lacks);
            assert_near(energy_of(model, "avg_P(avg_I(brightness))", rigs[k], false), brightness, 0.06);
            fly_rig_destroy(rigs[k]);
        }
        fly_solver_destroy(solver);
    }
    fly_rig_destroy(free_rig);
    fly_goal_destroy(goal);
    free(model);
}

/* PyMOL gives each light reflect / (0.5 sum(1 - z)). */
static void equal_lights_add_up_to_a_rig_that_was_solved_for_them(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= 6; seed++) {
        fixture *model = make_cluster(seed);
        fly_solver_options options = fly_default_solver_options();
        options.host = fly_host_find("pymol", NULL);
        options.iterations = 2, options.seed = seed;
        fly_goal *goal = goal_named(seed % 3 ? "reveal" : "dramatic", seed % 2 ? FLY_STILL : FLY_MOVING);
        fly_rig *rig = fly_solve(&model->geometry, &model->camera, goal, &options, NULL);
        const fly_pymol_settings equal = fly_rig_pymol_settings(rig, NULL, 0.3f);
        float total = 0.0f, halves = 0.0f;
        for (size_t i = 0; i < rig->light_count; i++) {
            total += fly_light_place(&rig->lights[i], NULL, 0.3f).power.y;
        }
        for (int i = 0; i < equal.count; i++) {
            halves += 0.5f * (1.0f - equal.directions[i].z);
        }
        assert_near(equal.ambient + equal.headlight + (float)equal.count * equal.reflect / halves, total, 1e-3);
        fly_rig_destroy(rig);
        fly_goal_destroy(goal);
        free(model);
    }
}

static void the_bvh_blocks_what_plain_rays_do(void **state)
{
    (void)state;
    fixture *model = make_lumps();
    fly_bvh *bvh = fly_bvh_create(&model->geometry);
    uint64_t random = 7;
    int blocked_count = 0;
    for (int i = 0; i < 600; i++) {
        const fly_ray ray = {fly_scale(fly_spiral_point(i, 600), 2.0f * fly_random_unit(&random)),
                             i % 9 ? fly_spiral_point(i * 77 % 600, 600) : fly_v3(0, 0, 1), i % 2 ? INFINITY : 0.8f};
        bool own, plain;
        fly_bvh_rays(bvh).test(bvh, &ray, 1, &own);
        rays_of(model).test(rays_of(model).user, &ray, 1, &plain);
        assert_int_equal(own, plain);
        blocked_count += own;
    }
    assert_in_range(blocked_count, 100, 500);
    fly_bvh_destroy(bvh);
    free(model);
}

static void add_lumps(fly_session *session, const fixture *model, float grey, bool is_new)
{
    const float material[FLY_MATERIAL_SIZE] = {1, 1, 1, 0, 1, 0};
    static float colors[3 * MOST_VERTICES];
    for (size_t i = 0; i < FLY_COUNT(colors); i++) {
        colors[i] = grey;
    }
    fly_session_clear(session, is_new);
    assert_int_equal(fly_session_add_mesh(session, model->mesh.positions, model->mesh.normals, colors, NULL,
                                          (int)model->mesh.vertex_count, model->indices,
                                          (int)model->mesh.triangle_count, NULL, material, false),
                     FLY_OK);
}

static void geometry_may_change_in_the_middle_of_a_live_search(void **state)
{
    (void)state;
    const float camera[FLY_CAMERA_SIZE] = {0, 0, 5, 0, 0, 0, 0, 1, 0, 30, 1};
    fixture *model = make_lumps();
    fly_session *session = fly_session_create();
    assert_int_equal(fly_session_update(session, 0, camera, NULL, false, 1), FLY_ERROR_GEOMETRY);
    assert_int_equal(fly_session_set_goal(session, "even", "iterations=3 directional=1 brightness=0.3", false), FLY_OK);
    float strengths[2];
    int frame = 0;
    for (int is_dark = 0; is_dark < 2; is_dark++) {
        for (int change = 0; change < 9 || !fly_session_is_settled(session); change++) {
            if (change < 9) {
                add_lumps(session, model, is_dark ? 0.2f : 0.8f, true);
            }
            assert_int_equal(
                fly_session_update(session, 0.2 * frame++, camera, NULL, false, change < 9 ? 1e-4 : INFINITY), FLY_OK);
        }
        strengths[is_dark] = fly_session_lights(session)[FLY_ROW_INTENSITY];
    }
    assert_near(strengths[1] / strengths[0], 4, 0.6);
    assert_null(fly_session_search_error(session));

    add_lumps(session, model, 0.2f, false); /* the same content starts no search */
    assert_int_equal(fly_session_update(session, 0.2 * frame, camera, NULL, false, 0), FLY_OK);
    assert_true(fly_session_is_settled(session));
    fly_session_destroy(session);
    free(model);
}

static fly_vec3 key_direction(fly_session *session, double seconds, const float *camera)
{
    assert_int_equal(fly_session_update(session, seconds, camera, NULL, true, INFINITY), FLY_OK);
    return fly_load3(fly_session_lights(session) + FLY_ROW_DIRECTION);
}

static void pins_anchors_and_glass_reach_the_director(void **state)
{
    (void)state;
    const float front[FLY_CAMERA_SIZE] = {0, 0, 5, 0, 0, 0, 0, 1, 0, 30, 1},
                side[FLY_CAMERA_SIZE] = {5, 0, 0, 0, 0, 0, 0, 1, 0, 30, 1};
    const float pane[] = {-9, -9, 3, 9, -9, 3, 0, 9, 3}, material[FLY_MATERIAL_SIZE] = {1, 1, 1, 0, 1, 0};
    fixture *model = make_lumps();
    fly_session *session = fly_session_create();
    assert_int_equal(fly_session_mark_glass(session), FLY_ERROR_ARGUMENT);
    assert_int_equal(fly_session_pin(session, "ambient", 0, 0), FLY_ERROR_ARGUMENT);
    assert_int_equal(fly_session_pin(session, "key", 0, 91), FLY_ERROR_ARGUMENT);
    assert_int_equal(fly_session_anchor(session, "key", "floor"), FLY_ERROR_ARGUMENT);

    /* The pane is before the subject, so if it were opaque the camera would see nothing to light. */
    add_lumps(session, model, 0.8f, true);
    assert_int_equal(
        fly_session_add_mesh(session, pane, NULL, NULL, NULL, 3, (uint32_t[]){0, 1, 2}, 1, NULL, material, true),
        FLY_OK);
    assert_int_equal(fly_session_mark_glass(session), FLY_OK);
    assert_int_equal(fly_session_set_goal(session, "even", "iterations=2", false), FLY_OK);
    assert_int_equal(fly_session_pin(session, "key", 60, 0), FLY_OK);
    const fly_vec3 pinned = key_direction(session, 0, front);
    assert_null(fly_session_search_error(session));
    assert_near(fly_distance(pinned, fly_v3(-0.866f, 0, -0.5f)), 0, 0.05);

    assert_int_equal(fly_session_pin(session, "key", NAN, 0), FLY_OK);
    assert_int_equal(fly_session_anchor(session, "key", "world"), FLY_OK);
    assert_near(fly_distance(key_direction(session, 1, side), pinned), 0, 0.05);
    fly_session_destroy(session);
    free(model);
}

static void live_lights_are_captured_as_a_rig(void **state)
{
    (void)state;
    const float camera[FLY_CAMERA_SIZE] = {3, 0, 4, 0, 0, 0, 0, 1, 0, 30, 1};
    fixture *model = make_lumps();
    fly_session *session = fly_session_create();
    float seconds;
    assert_int_equal(fly_session_capture(session, NULL, &seconds), FLY_ERROR_ARGUMENT);
    assert_int_equal(fly_session_set_host(session, "three", NULL, 1), FLY_OK);
    assert_int_equal(fly_session_set_goal(session, "even", "iterations=2", true), FLY_OK);
    add_lumps(session, model, 0.8f, true);
    const fly_vec3 start = key_direction(session, 0, camera);
    assert_int_equal(fly_session_capture(session, "gltf", &seconds), FLY_ERROR_ARGUMENT);
    assert_int_equal(fly_session_capture(session, NULL, &seconds), FLY_OK);
    assert_near(seconds, 6, 0);
    const float *rows = fly_session_lights(session);
    assert_near(fly_distance(fly_load3(rows + FLY_ROW_DIRECTION), start), 0, 0.03);
    assert_int_equal(fly_session_seek(session, 0.5f), FLY_OK);
    assert_true(fly_distance(fly_load3(rows + FLY_ROW_DIRECTION), start) > 0.1f);

    assert_int_equal(fly_session_capture(session, "gltf-three", &seconds), FLY_OK);
    for (const float *row = rows; row < rows + (ptrdiff_t)fly_session_light_count(session) * FLY_ROW_SIZE;
         row += FLY_ROW_SIZE) {
        assert_true(row[FLY_ROW_TYPE] == (float)FLY_LIGHT_DIRECTIONAL && row[FLY_ROW_SHADOWS] == 0.0f);
    }
    fly_session_destroy(session);
    free(model);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(solved_and_fitted_rigs_keep_each_hosts_limits_and_the_exposure),
        cmocka_unit_test(equal_lights_add_up_to_a_rig_that_was_solved_for_them),
        cmocka_unit_test(the_bvh_blocks_what_plain_rays_do),
        cmocka_unit_test(geometry_may_change_in_the_middle_of_a_live_search),
        cmocka_unit_test(pins_anchors_and_glass_reach_the_director),
        cmocka_unit_test(live_lights_are_captured_as_a_rig),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
