/* A job under every combination of some values. */
#pragma once
#include "search/verdict.h"

enum {
    TS_MAX_SWEEP_ROWS = 100000,
};

typedef struct ts_variation {
    const char *path;
    const ts_node *values; /* A list. */
} ts_variation;

typedef struct ts_sweep {
    TS_LIST(ts_variation) variations; /* The last varies fastest. */
    int64_t part, part_count;         /* Only this share of the rows, counting from 1. */
    int32_t first_row, row_count;     /* Filled in, as are the rows. */
    ts_judged *rows;
} ts_sweep;

/** A row that cannot be planned says why; if none can, that is the error. */
ts_status ts_sweep_run(ts_arena *arena, const ts_node *document, ts_sweep *sweep,
                       const atomic_bool *interrupted, ts_error *err);
/** The value that one variation has in one of the sweep's rows. */
const ts_node *ts_sweep_value(const ts_sweep *sweep, int32_t row, int32_t variation);
