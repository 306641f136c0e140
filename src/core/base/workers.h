#ifndef FLY_WORKERS_H
#define FLY_WORKERS_H

#include "firefly/base.h"

static inline size_t fly_worker_count(fly_workers workers)
{
    return workers.run && workers.count > 1 ? (size_t)workers.count : 1;
}

/* One turn of a busy wait. */
static inline void fly_relax(void)
{
#if defined(__x86_64__) || defined(__i386__)
    __builtin_ia32_pause();
#endif
}

#endif
