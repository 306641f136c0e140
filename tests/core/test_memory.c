/* The linker routes this program's allocations through here. */
#include "fixtures.h"

#include <stdlib.h>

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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_failed_allocation_is_an_error),
        cmocka_unit_test(a_solver_is_small_and_its_steps_allocate_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
