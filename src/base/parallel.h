/* The one way in which work is spread over cores. */
#pragma once
#include "base/arena.h"

/** How many threads the host offers: OMP_NUM_THREADS, or else its cores. */
int ts_host_threads(void);

/** `thread` is below the `threads` given, and no two calls with the same one overlap. */
typedef void ts_task(void *context, int64_t index, int thread);

/** Calls `task` for each index below `count`, in no fixed order, on up to `threads` threads. A task
 *  allocates only from an arena of its thread's own; a failure unwinds on the calling thread. */
void ts_parallel_for(int threads, int64_t count, ts_task *task, void *context);
