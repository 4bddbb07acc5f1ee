/* All that can be known of a job without data. */
#pragma once
#include "clock/clock.h"
#include "plan/job.h"
#include "program/memory.h"

typedef struct ts_estimate {
    const ts_job *job; /* Null for a program that came from no job. */
    const ts_program *program;
    ts_memory memory;
    ts_timing timing;
    int64_t bound_ps;
} ts_estimate;

/** Places the mesh, by the clock where the placement is `best`, and plans the job. */
ts_status ts_job_compile(ts_arena *arena, const ts_job *job, const ts_program **program,
                         ts_error *err);

ts_status ts_estimate_program(ts_arena *arena, const ts_job *job, const ts_program *program,
                              const ts_clock_options *options, ts_estimate *estimate,
                              ts_error *err);

/** A hang comes before running out of HBM. */
ts_verdict ts_estimate_verdict(const ts_estimate *estimate);
