/* The linker routes this program's allocations through here. */
#include "stagehand.h"

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names. */
void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);

static int allocations, failing = -1;
static size_t bytes;

void *__wrap_malloc(size_t size)
{
    bytes += size;
    return allocations++ == failing ? NULL : __real_malloc(size);
}

void *__wrap_calloc(size_t count, size_t size)
{
    bytes += count * size;
    return allocations++ == failing ? NULL : __real_calloc(count, size);
}
/* NOLINTEND(bugprone-reserved-identifier) */

static void each_failed_allocation_is_an_error(void **state)
{
    (void)state;
    fixture *ball = make_ball();
    fly_solver_options options = fly_default_solver_options();
    options.iterations = 1;
    fly_rig *rig = NULL;
    for (failing = 0; !rig; failing++) {
        fly_error error = {0};
        allocations = 0;
        fly_goal *goal = fly_goal_create(fly_catalogue_at(0), FLY_MOVING, &error);
        rig = goal ? fly_solve(&ball->geometry, &ball->camera, goal, &options, &error) : NULL;
        assert_int_equal(error.code, rig ? FLY_OK : FLY_ERROR_MEMORY);
        fly_goal_destroy(goal);
    }
    assert_true(failing > 20);
    failing = -1;
    fly_rig_destroy(rig);
    free(ball);
}

static void matching_survives_each_failed_allocation(void **state)
{
    (void)state;
    static uint8_t pixels[64][64];
    for (int y = 0; y < 64; y++) {
        for (int x = 0; x < 64; x++) {
            pixels[y][x] = hypot(x - 31.5, y - 31.5) < 28 ? (uint8_t)(240 - 4 * hypot(x - 22, y - 22)) : 0;
        }
    }
    fixture *ball = make_ball();
    fly_solver_options options = fly_default_solver_options();
    options.iterations = 1;
    for (fly_match_method method = FLY_MATCH_FIT; method <= FLY_MATCH_PAPER; method++) {
        fly_rig *rig = NULL;
        for (failing = 0; !rig; failing++) {
            fly_error error = {0};
            fly_look look;
            allocations = 0;
            fly_result result = fly_photo_analyze(
                &(fly_photo){.width = 64, .height = 64, .channels = 1, .pixels = pixels[0]}, &look, &error);
            fly_goal *goal = result == FLY_OK ? fly_goal_create_match(&look, method, FLY_STILL, &error) : NULL;
            rig = goal ? fly_solve(&ball->geometry, &ball->camera, goal, &options, &error) : NULL;
            assert_int_equal(error.code, rig ? FLY_OK : FLY_ERROR_MEMORY);
            fly_goal_destroy(goal);
        }
        assert_true(failing > 40);
        fly_rig_destroy(rig);
    }
    failing = -1;
    free(ball);
}

static void a_stage_allocates_only_as_it_is_made(void **state)
{
    (void)state;
    fly_stage *stage = NULL;
    for (failing = 0; !stage; failing++) {
        fly_error error = {0};
        allocations = 0;
        stage = fly_stage_create(NULL, &error);
        assert_int_equal(error.code, stage ? FLY_OK : FLY_ERROR_MEMORY);
    }
    failing = -1;
    allocations = 0;
    const fly_actor actor = {{{0, 1.6f, 0}, 0.1f}, {0, 0, 1}, 1.7f, 1, NULL, 0};
    for (int frame = 0; frame < 100; frame++) {
        const fly_stage_moment now = {
            frame * FRAME, {{0, 1, 4}, {0, 1, 0}, {0, 1, 0}, 40, .aspect = 1}, &actor, 1, frame == 50};
        assert_int_equal(fly_stage_update(stage, &now, NULL)->light_count, 6);
    }
    assert_int_equal(allocations, 0);
    fly_stage_destroy(stage);
}

static void a_solver_is_small_and_its_steps_allocate_nothing(void **state)
{
    (void)state;
    fixture *lumps = make_lumps();
    for (size_t g = 0; fly_catalogue_at(g); g++) {
        fly_goal *goal = goal_named(fly_catalogue_at(g)->name, FLY_MOVING);
        bytes = 0;
        fly_solver *solver = fly_solver_create(&lumps->geometry, &lumps->camera, goal, NULL, NULL);
        assert_in_range(bytes, 1, 28 << 20);
        allocations = 0;
        while (fly_solver_step(solver)) {
        }
        assert_int_equal(allocations, 0);
        fly_solver_destroy(solver);
        fly_goal_destroy(goal);
    }
    free(lumps);
}

static void a_director_survives_each_failed_allocation(void **state)
{
    (void)state;
    fixture *floor = make_floor(fly_v3(0, 0, 0.3f), 0.3f);
    floor->mesh.is_scenery = true;
    fly_director_options options = fly_default_director_options();
    options.is_stepped = true;
    fly_goal *goal = goal_of("avg_P(avg_I(brightness))", "iterations=1 tiles=16", FLY_MOVING);
    fly_moment now = {.camera = floor->camera, .transform = (const float[12]){1, 0, 0, 0.1f, 0, 1, 0, 0, 0, 0, 1, 0}};
    for (failing = 0, allocations = 1; allocations > failing - 1; failing++) {
        fly_error error = {0};
        allocations = 0;
        fly_director *director = fly_director_create(&options, &error);
        if (director && fly_director_set_goal(director, goal, NULL, &error) == FLY_OK &&
            fly_director_set_geometry(director, &floor->geometry, &error) == FLY_OK) {
            fly_director_update(director, &now, NULL);
            fly_director_work(director, INFINITY);
            const fly_lighting *lighting = fly_director_update(director, &now, NULL);
            assert_true(lighting->light_count > 0);
            error = lighting->search_error ? *lighting->search_error : error;
            fly_rig_destroy(fly_director_rig(director, &error));
        }
        assert_int_equal(error.code, allocations > failing ? FLY_ERROR_MEMORY : FLY_OK);
        fly_director_destroy(director);
    }
    assert_true(failing > 40);
    failing = -1;
    fly_goal_destroy(goal);
    free(floor);
}

static void a_frames_calls_allocate_nothing(void **state)
{
    (void)state;
    stagehand hand = hire(make_lumps(), NULL);
    for (int frame = 0; frame < 200; frame++) {
        orbit_to(&hand, 0.02f * (float)frame);
        hand.model->positions[9].x += 1e-3f;
        allocations = 0;
        fly_director_set_geometry(hand.director, &hand.model->geometry, NULL);
        allocations *= frame >= 100; /* by then it has all of its copies */
        hand.now.seconds += FRAME;
        hand.lighting = fly_director_update(hand.director, &hand.now, NULL);
        assert_int_equal(allocations, 0);
        fly_director_work(hand.director, frame % 4 ? 0 : INFINITY);
    }
    assert_true(hand.lighting->search_count > 5);
    dismiss(&hand);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_failed_allocation_is_an_error),
        cmocka_unit_test(a_director_survives_each_failed_allocation),
        cmocka_unit_test(matching_survives_each_failed_allocation),
        cmocka_unit_test(a_stage_allocates_only_as_it_is_made),
        cmocka_unit_test(a_frames_calls_allocate_nothing),
        cmocka_unit_test(a_solver_is_small_and_its_steps_allocate_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
