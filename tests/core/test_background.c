/* Directors that search on other threads. These are the tests for ThreadSanitizer. */
#define _POSIX_C_SOURCE 200809L

#include "stagehand.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

static void wait_for_searches(stagehand *hand, size_t count)
{
    do {
        tick(hand, FRAME);
        sched_yield();
    } while (hand->lighting->search_count < count);
}

/* Rewrites its geometry right after each call, so a director that had not copied it would race. */
static void *use_at_random(void *seed)
{
    uint64_t random = *(const uint64_t *)seed;
    fly_pool *pool = fly_pool_create(random % 2 ? 2 : 1);
    fly_director_options options = fly_default_director_options();
    options.workers = fly_pool_workers(pool);
    for (int round = 0; round < 4; round++) {
        stagehand hand = hire(make_cluster(random), &options);
        for (int frame = 0; frame < 900 || hand.lighting->search_count < 3; frame++) {
            int event = frame < 900 ? fly_random_below(&random, 300) : 9;
            orbit_to(&hand, 0.01f * (float)frame);
            hand.now.is_cut = event == 0;
            hand.now.subject += event == 1;
            if (event == 2) {
                set_goal(hand.director, fly_catalogue_at((size_t)fly_random_below(&random, 8))->name, FLY_MOVING, NULL);
            }
            if (event == 3) {
                fly_director_anchor(hand.director, FLY_KEY, (fly_anchor)fly_random_below(&random, 3), NULL);
            }
            fly_director_set_geometry(hand.director, &hand.model->geometry, NULL);
            hand.model->spheres[frame % 24].radius = 0.2f + 0.1f * fly_random_unit(&random);
            tick(&hand, FRAME);
            assert_true(fly_finite(key_position(&hand)));
            sched_yield();
        }
        hand.now.is_cut = true;
        tick(&hand, FRAME);
        assert_true(hand.lighting->is_searching);
        dismiss(&hand);
    }
    fly_pool_destroy(pool);
    return NULL;
}

static void several_run_at_once_and_are_destroyed_in_mid_search(void **state)
{
    (void)state;
    uint64_t seeds[] = {1, 2, 3};
    pthread_t threads[FLY_COUNT(seeds)];
    for (size_t i = 0; i < FLY_COUNT(seeds); i++) {
        assert_int_equal(pthread_create(&threads[i], NULL, use_at_random, &seeds[i]), 0);
    }
    for (size_t i = 0; i < FLY_COUNT(seeds); i++) {
        pthread_join(threads[i], NULL);
    }
}

typedef struct gate {
    atomic_bool is_reached, is_open;
} gate;

static void paint_after_gate(void *user, const fly_hit *hit, fly_point *point)
{
    (void)hit, (void)point;
    gate *own = user;
    atomic_store(&own->is_reached, true);
    while (!atomic_load(&own->is_open)) {
        sched_yield();
    }
}

static void no_call_waits_for_a_search_that_is_stuck(void **state)
{
    (void)state;
    gate barrier = {0};
    fixture *ball = make_ball();
    ball->geometry.paint = paint_after_gate;
    ball->geometry.paint_user = &barrier;
    fly_director_options options = fly_default_director_options();
    stagehand hand = hire(ball, &options);
    while (!atomic_load(&barrier.is_reached)) {
        tick(&hand, 0);
    }
    for (int frame = 0; frame < 100; frame++) {
        ball->spheres[0].radius += 0.001f;
        fly_director_set_geometry(hand.director, &ball->geometry, NULL);
        set_goal(hand.director, "calm", FLY_STILL, NULL);
        tick(&hand, FRAME);
        assert_true(hand.lighting->is_searching && hand.lighting->search_count == 0);
    }
    atomic_store(&barrier.is_open, true);
    wait_for_searches(&hand, 2);
    dismiss(&hand);
}

typedef struct queue {
    void (*job)(void *context);
    void *context;
    int launches;
} queue;

static void enqueue(void *user, void (*job)(void *context), void *context)
{
    queue *jobs = user;
    *jobs = (queue){job, context, jobs->launches + 1};
}

static void the_hosts_jobs_serve_and_may_outlive_the_director(void **state)
{
    (void)state;
    queue jobs = {0};
    fly_director_options options = fly_default_director_options();
    options.launcher = (fly_launcher){enqueue, &jobs};
    stagehand hand = hire(make_ball(), &options);
    tick(&hand, 0);
    jobs.job(jobs.context);
    for (int frame = 0; frame < 600; frame++) {
        tick(&hand, FRAME);
    }
    assert_true(hand.lighting->is_settled && hand.lighting->search_count == 1 && jobs.launches == 1);
    orbit_to(&hand, 1);
    tick(&hand, FRAME);
    assert_int_equal(jobs.launches, 2);
    dismiss(&hand);
    jobs.job(jobs.context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(several_run_at_once_and_are_destroyed_in_mid_search),
        cmocka_unit_test(no_call_waits_for_a_search_that_is_stuck),
        cmocka_unit_test(the_hosts_jobs_serve_and_may_outlive_the_director),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
