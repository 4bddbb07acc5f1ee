#include "search/verdict.h"
#include "base/parallel.h"
#include "base/progress.h"
#include "base/text.h"

typedef struct court {
    ts_judged *jobs;
    int32_t count;
    const atomic_bool *interrupted;
    ts_arena **arenas; /* One a thread. */
    ts_progress progress;
} court;

static void record(ts_arena *arena, const ts_estimate *estimate, ts_judged *job)
{
    const ts_program *program = estimate->program;
    job->verdict = ts_estimate_verdict(estimate);
    job->races = estimate->timing.hang && estimate->timing.hang->kind >= TS_HANG_SEMAPHORE_LEFT;
    job->bound_by = estimate->bound_by;
    job->topology = ts_format(arena, "%s", program->machine->slice->name);
    job->chips = program->machine->slice->chip_count;
    job->time_ps = estimate->timing.time_ps;
    job->bound_ps = estimate->bound_ps;
    job->peak_bytes = estimate->memory.peak_bytes;
    job->capacity_bytes = estimate->memory.capacity_bytes;
    job->work = estimate->timing.simulated_events + 50 * (int64_t)program->instructions.count +
                100 * (int64_t)job->chips;
    for (int32_t i = 0; i < program->instructions.count; i++) {
        const ts_instruction *instruction = &program->instructions.items[i];
        if (instruction->opcode == TS_OP_COLLECTIVE &&
            !instruction->collective.exchange->request.algorithm)
            job->collective_kinds |= 1U << instruction->collective.exchange->request.kind;
    }
}

static void judge(void *context, int64_t index, int thread)
{
    court *all = context;
    ts_judged *judged = &all->jobs[index];
    if (*all->interrupted && index > 0)
        return;
    if (thread == 0)
        ts_progress_update(&all->progress, (double)index / all->count);
    ts_arena *arena = all->arenas[thread], *scratch = ts_arena_create(arena);
    ts_job job;
    ts_estimate estimate;
    ts_error err;
    if (ts_job_read(scratch, judged->document, &job, &err) == TS_OK &&
        ts_job_estimate(scratch, &job, &estimate, &err) == TS_OK)
        record(arena, &estimate, judged);
    else
        judged->problem = ts_format(arena, "%s", err.message);
    judged->judged = true;
    ts_arena_destroy(scratch);
}

void ts_judge_all(ts_arena *arena, ts_judged *jobs, int32_t count, const atomic_bool *interrupted,
                  const char *activity)
{
    const int threads = ts_host_threads();
    court all = {jobs, count, interrupted, TS_NEW_ARRAY(arena, ts_arena *, threads),
                 ts_progress_begin(activity, activity != NULL)};
    for (int thread = 0; thread < threads; thread++)
        all.arenas[thread] = ts_arena_create(arena);
    ts_parallel_for(threads, count, judge, &all);
    ts_progress_end(&all.progress);
}
