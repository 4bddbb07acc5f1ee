#include "report/collective.h"
#include "report/hang.h"
#include <string.h>

/** As nccl-tests defines it, so that the best figure is the same for any number of members. */
static double bus_factor(const ts_request *request)
{
    const double others = 1 - 1.0 / request->groups->size;
    if (request->kind == TS_ALL_REDUCE)
        return 2 * others;
    return ts_kind_has_pieces(request->kind) ? others : 1;
}

static void put_busiest_link(json_t *entry, const ts_trial_row *row)
{
    const ts_link *link = &row->exchange->machine->slice->links[row->busiest_link];
    json_t *busiest = ts_put_object(entry, "busiest_link");
    ts_put_integer(busiest, "from", link->from);
    ts_put_integer(busiest, "to", link->to);
    ts_put_text(busiest, "tier", ts_tier_names[link->tier]);
    ts_put_integer(busiest, "bytes", row->busiest_bytes);
    ts_put_number(busiest, "utilization", (double)row->busiest_ps / (double)row->time_ps);
}

static void put_row(json_t *rows, const ts_trial_row *row)
{
    const ts_exchange *exchange = row->exchange;
    json_t *entry = ts_put_object(rows, NULL);
    ts_put_text(entry, "algorithm", exchange->algorithm_name);
    ts_put_integer(entry, "bytes", exchange->bytes);
    ts_put_text(entry, "status", row->hangs ? "deadlock" : row->wrong_count ? "mismatch" : "ok");
    ts_put_integer(entry, "steps", exchange->steps);
    ts_put_us(entry, "bound_us", row->bound_ps);
    if (!exchange->request.custom)
        ts_put_us(entry, "formula_us", exchange->cost_ps);
    ts_put_flag(entry, "estimated", !row->ran);
    if (row->hangs)
        return;
    const double gb_s = row->time_ps ? 1e3 * (double)exchange->bytes / (double)row->time_ps : 0;
    ts_put_us(entry, "time_us", row->time_ps);
    ts_put_number(entry, "algbw_gb_s", gb_s);
    ts_put_number(entry, "busbw_gb_s", gb_s * bus_factor(&exchange->request));
    if (row->ran)
        ts_put_integer(entry, "wrong", row->wrong_count);
    if (row->busiest_link >= 0)
        put_busiest_link(entry, row);
}

static bool is_sound(const ts_trial_row *row)
{
    return !row->hangs && row->wrong_count == 0;
}

/** The runs of sizes over which one algorithm is the fastest. Of equals, the earlier row wins. */
static void put_winners(json_t *winners, const ts_trial_result *result)
{
    json_t *reign = NULL;
    const ts_trial_row *end = result->rows.items + result->rows.count;
    for (const ts_trial_row *row = result->rows.items; row < end;) {
        const int64_t elements = row->exchange->request.elements;
        const ts_trial_row *best = NULL;
        for (; row < end && row->exchange->request.elements == elements; row++)
            if (is_sound(row) && (!best || row->time_ps < best->time_ps))
                best = row;
        if (!best) {
            reign = NULL;
            continue;
        }
        if (!reign ||
            strcmp(ts_get_text(reign, "algorithm"), best->exchange->algorithm_name) != 0) {
            reign = ts_put_object(winners, NULL);
            ts_put_text(reign, "algorithm", best->exchange->algorithm_name);
            ts_put_integer(reign, "from_bytes", best->exchange->bytes);
        }
        ts_put_integer(reign, "to_bytes", best->exchange->bytes);
    }
}

void ts_report_trial(ts_arena *arena, json_t *report, const ts_trial *trial,
                     const ts_trial_result *result)
{
    const ts_machine *machine = trial->machine;
    ts_put_text(report, "status",
                result->verdict == TS_VERDICT_OK     ? "ok"
                : result->verdict == TS_VERDICT_HANG ? "deadlock"
                                                     : "mismatch");
    ts_put_text(report, "kind", ts_collective_kind_names[trial->request.kind]);
    ts_put_text(report, "topology", machine->slice->name);
    ts_put_integer(report, "chips", machine->slice->chip_count);
    ts_put_axes(report, "axes", &machine->mesh, &trial->axes);
    ts_put_integer(report, "group_size", trial->group_size);
    ts_put_integer(report, "groups", machine->device_count / trial->group_size);
    ts_put_text(report, "dtype", ts_dtype_name(trial->request.dtype));
    if (ts_kind_reduces(trial->request.kind))
        ts_put_text(report, "reduction", ts_reduction_names[trial->request.reduction]);
    ts_put_flag(report, "estimate", trial->estimate);
    json_t *rows = ts_put_array(report, "rows");
    for (int32_t i = 0; i < result->rows.count; i++)
        put_row(rows, &result->rows.items[i]);
    if (ts_trial_row_count(trial) > trial->sizes.count)
        put_winners(ts_put_array(report, "winners"), result);
    if (result->timing.hang)
        ts_report_hang(arena, report, result->rows.items[result->shown].program,
                       result->timing.hang);
    json_t *left_out = ts_put_array(report, "left_out");
    for (int32_t i = 0; i < result->left_out.count; i++) {
        json_t *entry = ts_put_object(left_out, NULL);
        ts_put_text(entry, "algorithm", result->left_out.items[i].algorithm);
        ts_put_text(entry, "reason", result->left_out.items[i].reason);
    }
}
