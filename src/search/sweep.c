#include "search/sweep.h"
#include "base/numbers.h"
#include <stdio.h>

const ts_node *ts_sweep_value(const ts_sweep *sweep, int32_t row, int32_t variation)
{
    int32_t rest = sweep->first_row + row;
    for (int32_t later = sweep->variations.count - 1; later > variation; later--)
        rest /= sweep->variations.items[later].values->count;
    const ts_node *values = sweep->variations.items[variation].values;
    return values->items[rest % values->count];
}

ts_status ts_sweep_run(ts_arena *arena, const ts_node *document, ts_sweep *sweep,
                       const atomic_bool *interrupted, ts_error *err)
{
    int64_t total = 1;
    for (int32_t i = 0; i < sweep->variations.count; i++)
        total = ts_multiply_capped(total, sweep->variations.items[i].values->count);
    if (total > TS_MAX_SWEEP_ROWS)
        return ts_bad_input(err, TS_NOWHERE, "a sweep has at most %d rows; vary fewer values",
                            TS_MAX_SWEEP_ROWS);
    sweep->first_row = (int32_t)(total * (sweep->part - 1) / sweep->part_count);
    sweep->row_count = (int32_t)(total * sweep->part / sweep->part_count) - sweep->first_row;
    sweep->rows = TS_NEW_ARRAY(arena, ts_judged, sweep->row_count);
    for (int32_t row = 0; row < sweep->row_count; row++) {
        const ts_node **changed = &sweep->rows[row].document;
        *changed = document;
        for (int32_t i = 0; i < sweep->variations.count; i++)
            TS_TRY(ts_job_set(arena, *changed, sweep->variations.items[i].path,
                              ts_sweep_value(sweep, row, i), changed, err));
    }
    ts_judge_all(arena, sweep->rows, sweep->row_count, interrupted, "sweeping");
    for (int32_t row = 0; row < sweep->row_count; row++)
        if (!sweep->rows[row].problem)
            return TS_OK;
    if (sweep->row_count == 0 || sweep->part_count > 1)
        return TS_OK;
    snprintf(err->message, sizeof err->message, "%s", sweep->rows->problem);
    return err->status = TS_ERR_INPUT;
}
