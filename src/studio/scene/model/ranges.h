/* Shares a loop among workers. */
#ifndef FLY_MODEL_RANGES_H
#define FLY_MODEL_RANGES_H

#include "firefly/base.h"

typedef void fly_range_task(void *context, size_t first, size_t end);

/* Calls the task for stretches of `grain` items that together cover 0 to `count`. */
void fly_run_ranges(fly_workers workers, fly_range_task *task, void *context, size_t count, size_t grain);

#endif
