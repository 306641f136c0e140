#ifndef FLY_WORKERS_H
#define FLY_WORKERS_H

#include "firefly/base.h"

static inline size_t fly_worker_count(fly_workers workers)
{
    return workers.run && workers.count > 1 ? (size_t)workers.count : 1;
}

/* A thread that runs one job at a time, and sleeps in between. */
typedef struct fly_runner fly_runner;

fly_runner *fly_runner_create(fly_error *error);
void fly_runner_launch(void *runner, void (*job)(void *context), void *context);

/* Lets it finish any job that was launched. NULL is allowed. */
void fly_runner_destroy(fly_runner *runner);

/* One turn of a busy wait. */
static inline void fly_relax(void)
{
#if defined(__x86_64__) || defined(__i386__)
    __builtin_ia32_pause();
#endif
}

#endif
