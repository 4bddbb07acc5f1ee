#include "base/parallel.h"
#include "base/numbers.h"
#include <stdatomic.h>
#ifdef _OPENMP
#include <omp.h>
#endif

typedef struct task_queue {
    ts_task *task;
    void *context;
    int64_t count;
    atomic_int_fast64_t next_index;
    atomic_int next_thread;
} task_queue;

int ts_host_threads(void)
{
#ifdef _OPENMP
    return omp_get_max_threads();
#else
    return 1;
#endif
}

static ts_status drain(void *context, ts_error *err)
{
    (void)err;
    task_queue *queue = context;
    const int thread = queue->next_thread++;
    for (int64_t index; (index = queue->next_index++) < queue->count;)
        queue->task(queue->context, index, thread);
    return TS_OK;
}

void ts_parallel_for(int threads, int64_t count, ts_task *task, void *context)
{
    if (ts_min(threads, count) <= 1) {
        for (int64_t index = 0; index < count; index++)
            task(context, index, 0);
        return;
    }
    task_queue queue = {.task = task, .context = context, .count = count};
    atomic_bool exhausted = false;
#pragma omp parallel num_threads(threads)
    {
        ts_error err;
        if (ts_guarded(drain, &queue, &err) != TS_OK) {
            exhausted = true;
            queue.next_index = count;
        }
    }
    if (exhausted)
        ts_out_of_memory();
}
