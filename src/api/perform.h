/* One job from its file to its report, for both the command and the library. */
#pragma once
#include "plan/job.h"
#include "report/views.h"
#include "runtime/run.h"

typedef struct ts_job_order {
    const char *path;
    ts_overrides overrides;
    ts_run_options run;
    ts_views views;
    bool show_progress;
} ts_job_order;

/** Collective. A null world estimates, and any other runs. Only rank 0 fills in the report. */
ts_status ts_job_perform(ts_arena *arena, ts_world *world, const ts_job_order *order,
                         json_t *report, ts_verdict *verdict, ts_error *err);
