/* What the same job would come to with `placement: best`, and with `planner: best`. */
#pragma once
#include "estimate/estimate.h"

typedef struct ts_alternative {
    bool tried; /* Not if the job already has it, or it cannot matter. */
    bool timed; /* By the clock. Otherwise scaled from closed forms, as large jobs are. */
    bool hangs, fits;
    int64_t time_ps;
} ts_alternative;

typedef struct ts_alternatives {
    ts_alternative placement, planner;
} ts_alternatives;

ts_alternatives ts_try_alternatives(ts_arena *arena, const ts_estimate *estimate);
