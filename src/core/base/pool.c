/* The only file of the core that starts threads. Search jobs last some 50 microseconds, less than waking a thread
 * takes, so idle workers spin briefly before they sleep. */
#define _POSIX_C_SOURCE 200809L

#include "core/base/vec.h"
#include "core/base/workers.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { SPINS_PER_YIELD = 256, SPINS_BEFORE_SLEEP = 40 * SPINS_PER_YIELD };

struct fly_pool {
    /* The job. It cannot change while a claimed item is unfinished, so workers read it only after a claim. */
    fly_task *task;
    void *context;
    int item_count;
    atomic_int unclaimed, unfinished;

    atomic_int sleepers, started;
    atomic_bool closing;
    pthread_mutex_t mutex;
    pthread_cond_t wake;
    int thread_count;
    pthread_t threads[FLY_MAX_THREADS];
};

static bool run_one(fly_pool *pool, int worker)
{
    int unclaimed = atomic_load(&pool->unclaimed);
    while (unclaimed > 0) {
        if (atomic_compare_exchange_weak(&pool->unclaimed, &unclaimed, unclaimed - 1)) {
            pool->task(pool->context, pool->item_count - unclaimed, worker);
            atomic_fetch_sub(&pool->unfinished, 1);
            return true;
        }
    }
    return false;
}

/* Yields now and then, in case there are more threads than cores. */
static void spin(unsigned turn)
{
    fly_relax();
    if (turn % SPINS_PER_YIELD == 0) {
        sched_yield();
    }
}

static void sleep_until_needed(fly_pool *pool)
{
    pthread_mutex_lock(&pool->mutex);
    atomic_fetch_add(&pool->sleepers, 1);
    if (atomic_load(&pool->unclaimed) == 0 && !atomic_load(&pool->closing)) {
        pthread_cond_wait(&pool->wake, &pool->mutex);
    }
    atomic_fetch_sub(&pool->sleepers, 1);
    pthread_mutex_unlock(&pool->mutex);
}

static void wake_all(fly_pool *pool)
{
    pthread_mutex_lock(&pool->mutex);
    pthread_mutex_unlock(&pool->mutex);
    pthread_cond_broadcast(&pool->wake);
}

static void *work(void *argument)
{
    fly_pool *pool = argument;
    int worker = atomic_fetch_add(&pool->started, 1) + 1;
    unsigned idle = 0;
    while (!atomic_load(&pool->closing)) {
        if (run_one(pool, worker)) {
            idle = 0;
        } else if (++idle < SPINS_BEFORE_SLEEP) {
            spin(idle);
        } else {
            sleep_until_needed(pool);
            idle = 0;
        }
    }
    return NULL;
}

static void run(void *user, fly_task *task, void *context, int item_count)
{
    fly_pool *pool = user;
    pool->task = task;
    pool->context = context;
    pool->item_count = item_count;
    atomic_store(&pool->unfinished, item_count);
    atomic_store(&pool->unclaimed, item_count);
    if (atomic_load(&pool->sleepers) > 0) {
        wake_all(pool);
    }
    while (run_one(pool, 0)) {
    }
    for (unsigned turn = 1; atomic_load(&pool->unfinished) > 0; turn++) {
        spin(turn);
    }
}

fly_pool *fly_pool_create(int thread_count)
{
    fly_pool *pool = thread_count > 1 ? calloc(1, sizeof *pool) : NULL;
    if (!pool) {
        return NULL;
    }
    pthread_mutex_init(&pool->mutex, NULL);
    pthread_cond_init(&pool->wake, NULL);
    int wanted = fly_mini(thread_count, FLY_MAX_THREADS) - 1;
    while (pool->thread_count < wanted && pthread_create(&pool->threads[pool->thread_count], NULL, work, pool) == 0) {
        pool->thread_count++;
    }
    if (pool->thread_count == 0) {
        fly_pool_destroy(pool);
        return NULL;
    }
    return pool;
}

fly_workers fly_pool_workers(fly_pool *pool)
{
    return pool ? (fly_workers){pool->thread_count + 1, run, pool} : (fly_workers){0};
}

void fly_pool_destroy(fly_pool *pool)
{
    if (!pool) {
        return;
    }
    atomic_store(&pool->closing, true);
    wake_all(pool);
    for (int i = 0; i < pool->thread_count; i++) {
        pthread_join(pool->threads[i], NULL);
    }
    pthread_cond_destroy(&pool->wake);
    pthread_mutex_destroy(&pool->mutex);
    free(pool);
}
