#include "studio/scene/model/ranges.h"

typedef struct ranges {
    fly_range_task *task;
    void *context;
    size_t count, grain;
} ranges;

static void run_range(void *context, int item, int worker)
{
    (void)worker;
    const ranges *all = context;
    const size_t first = (size_t)item * all->grain;
    all->task(all->context, first, all->count - first < all->grain ? all->count : first + all->grain);
}

void fly_run_ranges(fly_workers workers, fly_range_task *task, void *context, size_t count, size_t grain)
{
    fly_workers_run(workers, run_range, &(ranges){task, context, count, grain}, (int)((count + grain - 1) / grain));
}
