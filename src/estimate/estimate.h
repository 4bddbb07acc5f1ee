/* All that can be known of a job without data. Safe from several threads, each with its arena. */
#pragma once
#include "clock/clock.h"
#include "plan/job.h"
#include "program/memory.h"

typedef enum ts_limiter {
    TS_LIMITER_COMPUTE,
    TS_LIMITER_MEMORY,
    TS_LIMITER_LINKS,
    TS_LIMITER_COUNT,
} ts_limiter;

extern const char *const ts_limiter_names[TS_LIMITER_COUNT];

typedef struct ts_estimate {
    const ts_job *job; /* Null for a program that came from no job. */
    const ts_program *program;
    ts_memory memory;
    ts_timing timing;
    int64_t bound_ps;
    /* The links if communication lasts longer than local work; else what most of that waits for. */
    ts_limiter bound_by;
} ts_estimate;

/** Places the mesh, by the clock where the placement is `best`, and plans the job. */
ts_status ts_job_compile(ts_arena *arena, const ts_job *job, const ts_program **program,
                         ts_error *err);

/** `options` may be null. */
ts_status ts_estimate_program(ts_arena *arena, const ts_job *job, const ts_program *program,
                              const ts_clock_options *options, ts_estimate *estimate,
                              ts_error *err);

/** Both of the above. The job must outlive the estimate. */
ts_status ts_job_estimate(ts_arena *arena, const ts_job *job, ts_estimate *estimate, ts_error *err);

/** A hang comes before running out of HBM. */
ts_verdict ts_estimate_verdict(const ts_estimate *estimate);

/** What a local instruction waits for. */
ts_limiter ts_cost_limiter(const ts_cost *cost);

/** The share of the devices that execute an instruction. */
double ts_executing_share(const ts_program *program, const ts_instruction *instruction);

/** About how many events the clock would follow with no shortcuts. */
double ts_program_events(const ts_program *program);
