/* The table of steps and their collectives. A long job shows the rows that take longest. */
#include "base/text.h"
#include "report/job.h"
#include "report/table.h"
#include "report/terminal.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_ROWS = 14,
};

typedef struct row {
    const json_t *entry;
    double time_us;
    int64_t step, place; /* A step's collectives come before it or after it. */
} row;

static int compare_times(const void *first, const void *second)
{
    const row *a = first, *b = second;
    return a->time_us != b->time_us ? (a->time_us < b->time_us ? 1 : -1)
                                    : (int)(a->place - b->place);
}

static int compare_places(const void *first, const void *second)
{
    const row *a = first, *b = second;
    return (int)(a->step != b->step ? a->step - b->step : a->place - b->place);
}

/* JAX's names are paths, whose ends say most. */
static const char *short_name(ts_arena *arena, const char *name)
{
    enum {
        MOST_BYTES = 30
    };
    const size_t length = strlen(name);
    const char *tail = length > MOST_BYTES ? strchr(name + length - MOST_BYTES, '/') : NULL;
    return tail ? ts_format(arena, "...%s", tail) : name;
}

static void add_step(ts_arena *arena, ts_table *table, const json_t *step)
{
    const double flops = ts_get_number(step, "flops"), bytes = ts_get_number(step, "hbm_bytes");
    ts_table_cell(table, "%s %s", ts_get_text(step, "op"),
                  short_name(arena, ts_get_text(step, "name")));
    const bool waits = ts_get_number(step, "time_us") == 0;
    ts_table_cell(table, "%s", ts_get_time(step, waits ? "communication_us" : "time_us").text);
    ts_table_cell(table, "%s",
                  waits ? "" : ts_bytes_label(bytes < 0x1p62 ? (int64_t)bytes : INT64_MAX).text);
    ts_table_cell(table, "%s", "");
    ts_text about = ts_text_in(arena);
    if (flops > 0)
        ts_append(&about, "%s, %.0f FLOP/B, MXU %.0f%%, ", ts_flops_label(flops).text,
                  ts_get_number(step, "intensity"), 100 * ts_get_number(step, "mxu_utilization"));
    ts_append(&about, "bound by %s", ts_get_text(step, "bound_by"));
    if (ts_get(step, "added_error"))
        ts_append(&about, "; adds error of %.2g%% RMS, %.3g at most",
                  100 * ts_get_number(step, "added_error.relative_rms"),
                  ts_get_number(step, "added_error.largest"));
    ts_table_cell(table, "%s", about.chars);
}

static void add_collective(ts_arena *arena, ts_table *table, const json_t *collective,
                           double time_us)
{
    const char *reason = ts_get_text(collective, "reason");
    const int64_t count = ts_get_integer(collective, "count");
    ts_table_cell(table, "%s%s %s%s", *reason ? "+ " : "", ts_get_text(collective, "kind"),
                  ts_get_joined(arena, collective, "axes", ","),
                  count > 1 ? ts_format(arena, " (x%" PRId64 ")", count) : "");
    ts_table_cell(table, "%s", ts_time_label(ts_ps_from_seconds(time_us * 1e-6)).text);
    ts_table_cell(table, "%s", ts_get_bytes(collective, "bytes").text);
    ts_table_cell(table, "%" PRId64, ts_get_integer(collective, "max_hops"));
    ts_table_cell(table, "%s%s%s", ts_get_text(collective, "algorithm"), *reason ? ": " : "",
                  reason);
}

void ts_print_steps(ts_arena *arena, const json_t *report, FILE *out)
{
    const json_t *steps = ts_get(report, "steps"), *collectives = ts_get(report, "collectives");
    TS_LIST(row) rows = {0};
    bool *exchanges = TS_NEW_ARRAY(arena, bool, (int64_t)json_array_size(steps));
    for (size_t i = 0; i < json_array_size(collectives); i++) {
        const json_t *entry = json_array_get(collectives, i);
        const int64_t step = ts_get_integer(entry, "step");
        const bool after = ts_get_integer(entry, "order") >
                           ts_get_integer(json_array_get(steps, (size_t)step), "order");
        exchanges[step] = true;
        TS_PUSH(arena, rows) =
            (row){entry, ts_get_number(entry, "time_us") * ts_get_number(entry, "count"), step,
                  (int64_t)i + (after ? 1 : -(int64_t)json_array_size(collectives))};
    }
    for (size_t i = 0; i < json_array_size(steps); i++) {
        const json_t *entry = json_array_get(steps, i);
        const double time_us = ts_get_number(entry, "time_us") +
                               (exchanges[i] ? 0 : ts_get_number(entry, "communication_us"));
        if (time_us > 0)
            TS_PUSH(arena, rows) = (row){entry, time_us, (int64_t)i, 0};
    }
    if (rows.count == 0)
        return;
    const int32_t shown =
        rows.count > MOST_ROWS && !ts_get_flag(report, "all_rows") ? MOST_ROWS : rows.count;
    qsort(rows.items, (size_t)rows.count, sizeof(row), compare_times);
    qsort(rows.items, (size_t)shown, sizeof(row), compare_places);
    ts_table *table = ts_table_create(arena);
    ts_table_columns(table, "step (+ inserted)|>time|>bytes|>hops|on each chip");
    for (int32_t i = 0; i < shown; i++)
        if (ts_get(rows.items[i].entry, "kind"))
            add_collective(arena, table, rows.items[i].entry, rows.items[i].time_us);
        else
            add_step(arena, table, rows.items[i].entry);
    ts_table_print(table, out);
    if (shown < rows.count)
        fprintf(out, "These are the longest %d of %d rows; --all shows the rest.\n", shown,
                rows.count);
    fputc('\n', out);
}
