#include "core/rig/path.h"
#include "fixtures.h"

#include <stdlib.h>
#include <string.h>

typedef struct outcome {
    fly_rig *rig;
    float start, final;
} outcome;

static outcome solve(const fixture *model, const fly_goal *goal, const fly_solver_options *options,
                     const fly_rays *rays)
{
    outcome result;
    fly_solver *solver = fly_solver_create(&model->geometry, &model->camera, goal, options, NULL);
    assert_non_null(solver);
    fly_rig *first = fly_solver_rig(solver, NULL);
    while (fly_solver_step(solver)) {
    }
    result.rig = fly_solver_rig(solver, NULL);
    assert_int_equal(fly_solver_score(solver, first, rays, &result.start, NULL), FLY_OK);
    assert_int_equal(fly_solver_score(solver, result.rig, rays, &result.final, NULL), FLY_OK);
    fly_rig_destroy(first);
    fly_solver_destroy(solver);
    return result;
}

static float final_energy(const fixture *model, const fly_goal *goal)
{
    outcome result = solve(model, goal, NULL, NULL);
    fly_rig_destroy(result.rig);
    return result.final;
}

static void run_backwards(void *user, fly_task *task, void *context, int item_count)
{
    (void)user;
    while (item_count-- > 0) {
        task(context, item_count, item_count % 3);
    }
}

static void one_rig_with_any_workers(void **state)
{
    (void)state;
    fixture *lumps = make_lumps();
    for (int motion = FLY_STILL; motion <= FLY_MOVING; motion++) {
        fly_goal *goal = goal_named("reveal", (fly_motion)motion);
        fly_solver_options options = fly_default_solver_options();
        options.iterations = 20;
        fly_rig *alone = fly_solve(&lumps->geometry, &lumps->camera, goal, &options, NULL);
        const int counts[] = {0, 2, 3, 11};
        for (size_t i = 0; i < FLY_COUNT(counts); i++) {
            fly_pool *pool = fly_pool_create(counts[i]);
            options.workers = counts[i] ? fly_pool_workers(pool) : (fly_workers){3, run_backwards, NULL};
            fly_rig *rig = fly_solve(&lumps->geometry, &lumps->camera, goal, &options, NULL);
            assert_same_rig(rig, alone);
            fly_rig_destroy(rig);
            fly_pool_destroy(pool);
        }
        fly_rig_destroy(alone);
        fly_goal_destroy(goal);
    }
    free(lumps);
}

static void shuffle_triangles(fixture *model, uint64_t *random)
{
    uint32_t(*triangles)[3] = (uint32_t(*)[3])model->indices;
    for (int i = (int)model->mesh.triangle_count - 1; i > 0; i--) {
        uint32_t *other = triangles[fly_random_below(random, i + 1)];
        const uint32_t turned[3] = {other[1], other[2], other[0]};
        memmove(other, triangles[i], sizeof turned);
        memcpy(triangles[i], turned, sizeof turned);
    }
}

static void one_energy_at_any_scale_place_and_order(void **state)
{
    (void)state;
    const float scales[] = {1e-9f, 0.37f, 2540, 1e12f};
    uint64_t random = 9;
    for (int round = 0; round < 6; round++) {
        fly_goal *goal = goal_named((const char *[]){"reveal", "even", "detail"}[round / 2], (fly_motion)(round % 2));
        fixture *original = make_lumps();
        float expected = final_energy(original, goal);
        for (size_t i = 0; i < FLY_COUNT(scales); i++) {
            fixture *changed = make_lumps();
            move_and_scale(changed, fly_scale(fly_spiral_point(fly_random_below(&random, 99), 99), 2), scales[i]);
            shuffle_triangles(changed, &random);
            assert_near(final_energy(changed, goal), expected, 0.01 * expected);
            free(changed);
        }
        free(original);
        fly_goal_destroy(goal);
    }
}

static void assert_good_path(const fly_light *key, float least_elevation)
{
    enum { FRAMES = 128 };
    fly_path path;
    fly_vec3 places[FRAMES];
    float bends[FRAMES], elevation = 0, least_cosine = 1;
    fly_path_build(&path, key->path.values, key->path.count);
    fly_path_sample(&path, FRAMES, places, bends);
    for (int i = 0; i < FRAMES; i++) {
        assert_true(fly_length(places[i]) > 1.2f);
        assert_true(bends[i] <= 3);
        elevation += fly_degrees(asinf(fly_unit(places[i]).y)) / FRAMES;
        for (int j = 0; j < i; j++) {
            least_cosine = fly_minf(least_cosine, fly_dot(fly_unit(places[i]), fly_unit(places[j])));
        }
    }
    assert_true(elevation >= least_elevation);
    assert_true(fly_degrees(acosf(least_cosine)) >= 40);
}

static void every_goal_gains_on_a_smooth_wide_clear_path(void **state)
{
    (void)state;
    for (uint64_t round = 0; round < 12; round++) {
        fixture *cluster = make_cluster(round);
        fly_goal *goal = goal_named(fly_catalogue_at(round % 4)->name, FLY_MOVING);
        fly_solver_options options = fly_default_solver_options();
        fly_rays rays = rays_of(cluster);
        options.seed = round;
        if (round % 4 == 0) { /* `reveal` starts near its best, unless it is given the paper's circle */
            fly_goal_assign(goal, "key.azimuth=-60..-30..25 start-cone=25", NULL);
        }
        outcome result = solve(cluster, goal, &options, &rays);
        assert_true(result.final < 0.95f * result.start);
        assert_good_path(fly_rig_find(result.rig, FLY_KEY), round % 4 == 0 ? 15 : 9.5f);
        fly_rig_destroy(result.rig);
        fly_goal_destroy(goal);
        free(cluster);
    }
}

static void the_cache_gains_nearly_what_exact_rays_do(void **state)
{
    (void)state;
    fixture *cluster = make_cluster(2);
    fly_goal *goal = goal_named("even", FLY_MOVING);
    fly_solver_options options = fly_default_solver_options();
    fly_goal_assign(goal, "tiles=96", NULL);
    options.rays = rays_of(cluster);
    outcome fast = solve(cluster, goal, &options, &options.rays);
    options.exact = true;
    options.iterations = 40;
    outcome exact = solve(cluster, goal, &options, &options.rays);
    assert_true(fast.start == exact.start);
    assert_true(fast.start - fast.final > 0.95f * (exact.start - exact.final));
    fly_rig_destroy(fast.rig);
    fly_rig_destroy(exact.rig);
    fly_goal_destroy(goal);
    free(cluster);
}

static void the_search_finds_a_known_optimum_and_respects_pins(void **state)
{
    (void)state;
    fixture *ball = make_ball();
    fly_goal *goal = goal_of("avg_P(abs(light.x - 0.6) + abs(elevation - 0.5) + abs(distance - 5))", NULL, FLY_STILL);
    fly_solver_options options = fly_default_solver_options();
    options.pins[FLY_BACK] = (fly_pin){true, 120, 10};
    outcome result = solve(ball, goal, &options, NULL);
    assert_near(result.final, 0, 0.01);
    assert_near(fly_dot(fly_rig_find(result.rig, FLY_BACK)->position, fly_direction(fly_radians(120), fly_radians(10))),
                1, 1e-6);
    fly_vec3 key = result.rig->lights[0].position, fill = fly_rig_find(result.rig, FLY_FILL)->position;
    assert_near(key.x * fill.x + key.z * fill.z, 0, 1e-3); /* 90 degrees round */
    fly_rig_destroy(result.rig);
    fly_goal_destroy(goal);
    free(ball);
}

static void an_instance_is_lit_as_its_copy_is(void **state)
{
    (void)state;
    static const float mirrored_and_moved[12] = {-2, 0, 0, 6, 0, 2, 0, 0, 0, 0, 2, 0};
    fixture *instance = make_lumps(), *copy = make_lumps();
    fly_goal *goal = goal_named("even", FLY_STILL);
    for (size_t v = 0; v < copy->mesh.vertex_count; v++) {
        copy->positions[v].x *= -1;
        copy->normals[v].x *= -1;
    }
    move_and_scale(copy, fly_v3(3, 0, 0), 2);
    instance->mesh.transform = mirrored_and_moved;
    instance->camera = copy->camera;
    assert_near(final_energy(instance, goal) / final_energy(copy, goal), 1, 0.01);
    fly_goal_destroy(goal);
    free(instance);
    free(copy);
}

static void assert_refused(fixture *model, const char *energy, const char *words)
{
    fly_error error;
    fly_goal *goal = goal_of(energy, NULL, FLY_MOVING);
    assert_null(fly_solve(&model->geometry, &model->camera, goal, NULL, &error));
    if (!strstr(error.message, words)) {
        fail_msg("expected \"%s\" in \"%s\"", words, error.message);
    }
    fly_goal_destroy(goal);
    free(model);
}

static void bad_input_gets_an_error(void **state)
{
    (void)state;
    fixture *model = make_lumps();
    model->indices[77] = MOST_VERTICES;
    assert_refused(model, "1", "does not have");
    model = make_lumps();
    model->positions[5].y = NAN;
    assert_refused(model, "1", "not finite");
    model = make_ball();
    model->geometry.sphere_count = 0;
    assert_refused(model, "1", "nothing to light");
    model = make_lumps();
    model->camera.target.z = 9;
    assert_refused(model, "1", "sees nothing");
    model = make_ball();
    model->camera.up = fly_v3(0, 0, 1);
    assert_refused(model, "1", "line of sight");
    model = make_ball();
    model->geometry.subject = (fly_subject){FLY_SUBJECT_ROOM, {{0, 0, 1}, 0.3f}};
    assert_refused(model, "1", "host's rays");
    assert_refused(make_ball(), "avg_P(distance) / 0", "no finite value");
}

/* What a program built against an older header passes: only the first `size` bytes exist. */
static void *truncated(const void *options, size_t size)
{
    void *copy = memcpy(malloc(size), options, size);
    return memcpy(copy, &size, sizeof size);
}

static void older_option_structs_get_defaults_for_newer_members(void **state)
{
    (void)state;
    fixture *ball = make_ball();
    fly_goal *goal = goal_named("reveal", FLY_STILL);
    fly_solver_options solver = fly_default_solver_options();
    solver.iterations = 0, solver.tone = FLY_TONE_SRGB;
    fly_rig *expected = fly_solve(&ball->geometry, &ball->camera, goal, &solver, NULL);
    solver.most_lights = 1;
    void *old = truncated(&solver, offsetof(fly_solver_options, most_lights));
    fly_rig *rig = fly_solve(&ball->geometry, &ball->camera, goal, old, NULL);
    assert_same_rig(rig, expected);
    free(old);

    fly_director_options director_options = fly_default_director_options();
    director_options.is_stepped = true, director_options.cpu_share = -1;
    old = truncated(&director_options, offsetof(fly_director_options, cpu_share));
    fly_director *director = fly_director_create(old, NULL);
    assert_non_null(director);
    free(old);

    fly_stage_options stage_options = fly_default_stage_options();
    stage_options.most_actors = -1;
    old = truncated(&stage_options, offsetof(fly_stage_options, most_actors));
    fly_stage *stage = fly_stage_create(old, NULL);
    assert_non_null(stage);
    free(old);

    fly_stage_destroy(stage);
    fly_director_destroy(director);
    fly_rig_destroy(rig);
    fly_rig_destroy(expected);
    fly_goal_destroy(goal);
    free(ball);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_rig_with_any_workers),
        cmocka_unit_test(one_energy_at_any_scale_place_and_order),
        cmocka_unit_test(every_goal_gains_on_a_smooth_wide_clear_path),
        cmocka_unit_test(the_cache_gains_nearly_what_exact_rays_do),
        cmocka_unit_test(the_search_finds_a_known_optimum_and_respects_pins),
        cmocka_unit_test(an_instance_is_lit_as_its_copy_is),
        cmocka_unit_test(bad_input_gets_an_error),
        cmocka_unit_test(older_option_structs_get_defaults_for_newer_members),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
