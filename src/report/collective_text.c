#include "base/text.h"
#include "report/collective.h"
#include "report/hang.h"
#include "report/table.h"
#include <inttypes.h>

static void print_heading(ts_arena *arena, const json_t *report, FILE *out)
{
    const int64_t groups = ts_get_integer(report, "groups");
    ts_text text = ts_text_in(arena);
    ts_append(&text, "%s", ts_get_text(report, "kind"));
    if (ts_get(report, "reduction"))
        ts_append(&text, " (%s)", ts_get_text(report, "reduction"));
    if (ts_get_integer(report, "rows.0.bytes") > 0)
        ts_append(&text, " of %s", ts_get_text(report, "dtype"));
    ts_append(&text, " over %s on %s: %" PRId64 " group%s of %" PRId64 ". Times are modelled.",
              ts_get_joined(arena, report, "axes", ", "), ts_get_text(report, "topology"), groups,
              groups == 1 ? "" : "s", ts_get_integer(report, "group_size"));
    ts_print_line(out, TS_STYLE_HEADING, text.chars);
    fputc('\n', out);
}

static void add_row(ts_table *table, const json_t *row)
{
    const bool ends = ts_get(row, "time_us");
    ts_table_cell(table, "%s", ts_get_bytes(row, "bytes").text);
    ts_table_cell(table, "%s", ts_get_text(row, "algorithm"));
    ts_table_cell(table, "%s", ends ? ts_get_time(row, "time_us").text : "deadlock");
    ts_table_cell(table, "%s", ts_get_time(row, "bound_us").text);
    ts_table_cell(table, ends ? "%.2f" : "-", ts_get_number(row, "algbw_gb_s"));
    ts_table_cell(table, ends ? "%.2f" : "-", ts_get_number(row, "busbw_gb_s"));
    ts_table_cell(table,
                  ts_get(row, "wrong") ? "%" PRId64
                  : ends               ? "est."
                                       : "-",
                  ts_get_integer(row, "wrong"));
    ts_table_cell(table, "%" PRId64, ts_get_integer(row, "steps"));
    const json_t *link = ts_get(row, "busiest_link");
    ts_table_cell(table, link ? "%" PRId64 ">%" PRId64 " %s %3.0f%%" : "-",
                  ts_get_integer(link, "from"), ts_get_integer(link, "to"),
                  ts_get_text(link, "tier"), 100 * ts_get_number(link, "utilization"));
}

static void print_winners(ts_arena *arena, const json_t *winners, FILE *out)
{
    for (size_t i = 0; i < json_array_size(winners); i++) {
        const json_t *reign = json_array_get(winners, i);
        const bool one_size =
            ts_get_integer(reign, "from_bytes") == ts_get_integer(reign, "to_bytes");
        ts_print_field(out, TS_STYLE_GOOD, i == 0 ? "Fastest" : "",
                       ts_format(arena, one_size ? "%s at %s" : "%s from %s to %s",
                                 ts_get_text(reign, "algorithm"),
                                 ts_get_bytes(reign, "from_bytes").text,
                                 ts_get_bytes(reign, "to_bytes").text));
    }
}

void ts_print_trial(ts_arena *arena, const json_t *report, FILE *out)
{
    print_heading(arena, report, out);
    ts_table *table = ts_table_create(arena);
    ts_table_columns(table,
                     ">size|algorithm|>time|>bound|>algbw|>busbw|>wrong|>steps|>busiest link");
    const json_t *rows = ts_get(report, "rows");
    bool estimated = false, wrong = false;
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        add_row(table, row);
        estimated |= ts_get_flag(row, "estimated");
        wrong |= ts_get_integer(row, "wrong") > 0;
    }
    ts_table_print(table, out);
    fputc('\n', out);
    ts_print_field(out, TS_STYLE_PLAIN, "Units",
                   "algbw and busbw are in GB/s; the link's share is of the time that it is busy");
    print_winners(arena, ts_get(report, "winners"), out);
    const json_t *left_out = ts_get(report, "left_out");
    for (size_t i = 0; i < json_array_size(left_out); i++)
        ts_print_field(out, TS_STYLE_WARNING, i == 0 ? "Left out" : "",
                       ts_get_text(json_array_get(left_out, i), "reason"));
    if (estimated && !ts_get_flag(report, "estimate"))
        ts_print_field(out, TS_STYLE_WARNING, "Estimated",
                       "rows marked est. ran with no data, being too large for this host's memory "
                       "or for --run-limit; their times are the same");
    if (wrong)
        ts_print_field(out, TS_STYLE_BAD, "Wrong",
                       "some results failed their check; --explain on a small slice shows where "
                       "each chunk went");
    ts_print_hang(arena, report, out);
    if (ts_get(report, "explain"))
        ts_print_explanation(arena, ts_get(report, "explain"), out);
}
