#include "core/base/workers.h"

#include "core/base/error.h"

void fly_workers_run(fly_workers workers, fly_task *task, void *context, int item_count)
{
    if (fly_worker_count(workers) > 1 && item_count > 1) {
        workers.run(workers.user, task, context, item_count);
        return;
    }
    for (int item = 0; item < item_count; item++) {
        task(context, item, 0);
    }
}

#ifdef FLY_NO_THREADS
fly_pool *fly_pool_create(int thread_count)
{
    (void)thread_count;
    return NULL;
}

fly_workers fly_pool_workers(fly_pool *pool)
{
    (void)pool;
    return (fly_workers){0};
}

void fly_pool_destroy(fly_pool *pool)
{
    (void)pool;
}

fly_runner *fly_runner_create(fly_error *error)
{
    fly_error_set(error, FLY_ERROR_ARGUMENT, "this build has no threads: set is_stepped, or give a launcher");
    return NULL;
}

void fly_runner_launch(void *runner, void (*job)(void *context), void *context)
{
    (void)runner;
    job(context);
}

void fly_runner_destroy(fly_runner *runner)
{
    (void)runner;
}
#endif
