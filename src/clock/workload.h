/* How much simulating a program will take, and the limits on that. */
#pragma once
#include "clock/cell.h"
#include "clock/script.h"
#include "program/program.h"

typedef struct ts_workload {
    double expected_events; /* Roughly, if nothing recurs. */
    int64_t least_events;   /* Roughly, if all does. */
    int64_t most_events;    /* Before the job is refused. */
    const ts_slice *slice;
} ts_workload;

/** Judges each exchange by one member, so that one too large to lay out is refused quickly. */
ts_status ts_workload_weigh(const ts_program *program, const ts_cell *cell,
                            ts_script *const *scripts, bool remembers, ts_workload *workload,
                            ts_error *err);

/** The error for a job that went past `most_events`. */
ts_status ts_workload_refuse(const ts_workload *workload, ts_error *err);
