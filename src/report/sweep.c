#include "base/text.h"
#include "report/search.h"
#include "report/table.h"
#include "report/terminal.h"
#include <inttypes.h>
#include <string.h>

static void append_value(ts_text *text, const ts_node *node)
{
    if (node->kind == TS_NODE_SCALAR) {
        ts_append(text, "%s", node->text);
        return;
    }
    ts_append(text, node->kind == TS_NODE_LIST ? "[" : "{");
    for (int32_t i = 0; i < node->count; i++) {
        ts_append(text, "%s", i > 0 ? ", " : "");
        if (node->kind == TS_NODE_MAP)
            ts_append(text, "%s: ", node->keys[i]->text);
        append_value(text, node->items[i]);
    }
    ts_append(text, node->kind == TS_NODE_LIST ? "]" : "}");
}

static const char *turn_text(ts_arena *arena, const json_t *report, const json_t *turn)
{
    const json_t *keys = ts_get(report, "keys"), *values[2];
    const size_t key = (size_t)ts_get_integer(turn, "key");
    for (int end = 0; end < 2; end++)
        values[end] =
            ts_get(json_array_get(ts_get(report, "rows"),
                                  (size_t)ts_get_integer(turn, end ? "rows.1" : "rows.0")),
                   "values");
    ts_text text = ts_text_in(arena);
    ts_append(&text, "from bound by %s to %s as %s goes from %s to %s", ts_get_text(turn, "from"),
              ts_get_text(turn, "to"), json_string_value(json_array_get(keys, key)),
              json_string_value(json_array_get(values[0], key)),
              json_string_value(json_array_get(values[1], key)));
    for (size_t other = 0; other < json_array_size(keys); other++)
        if (other != key)
            ts_append(&text, ", with %s %s", json_string_value(json_array_get(keys, other)),
                      json_string_value(json_array_get(values[0], other)));
    return text.chars;
}

/* Between rows that differ in just one value, and that the next in its list. */
static void put_turns(ts_arena *arena, json_t *report, const ts_sweep *sweep)
{
    json_t *turns = ts_put_array(report, "turns");
    const json_t *rows = ts_get(report, "rows");
    int32_t stride = 1;
    for (int32_t key = sweep->variations.count - 1; key >= 0;
         stride *= sweep->variations.items[key--].values->count)
        for (int32_t row = stride; row < (int32_t)json_array_size(rows); row++) {
            const char *before =
                ts_get_text(json_array_get(rows, (size_t)(row - stride)), "bound_by");
            const char *after = ts_get_text(json_array_get(rows, (size_t)row), "bound_by");
            if ((sweep->first_row + row) / stride % sweep->variations.items[key].values->count ==
                    0 ||
                !*before || !*after || strcmp(before, after) == 0)
                continue;
            json_t *turn = ts_put_object(turns, NULL);
            ts_put_integer(turn, "key", key);
            ts_put_integers(turn, "rows", (int32_t[]){row - stride, row}, 2);
            ts_put_text(turn, "from", before);
            ts_put_text(turn, "to", after);
            ts_put_text(turn, "text", turn_text(arena, report, turn));
        }
}

void ts_report_sweep(ts_arena *arena, json_t *report, const ts_sweep *sweep)
{
    json_t *keys = ts_put_array(report, "keys"), *rows = ts_put_array(report, "rows");
    for (int32_t i = 0; i < sweep->variations.count; i++)
        ts_put_text(keys, NULL, sweep->variations.items[i].path);
    for (int32_t row = 0; row < sweep->row_count && sweep->rows[row].judged; row++) {
        json_t *entry = ts_put_object(rows, NULL), *values = ts_put_array(entry, "values");
        for (int32_t i = 0; i < sweep->variations.count; i++) {
            ts_text text = ts_text_in(arena);
            append_value(&text, ts_sweep_value(sweep, row, i));
            ts_put_text(values, NULL, text.chars);
        }
        ts_report_judged(entry, &sweep->rows[row]);
    }
    put_turns(arena, report, sweep);
}

static void add_row(ts_arena *arena, ts_table *table, const json_t *row, bool csv)
{
    static const char *const times[] = {"time_us", "bound_us"};
    for (size_t i = 0; i < json_array_size(ts_get(row, "values")); i++)
        ts_table_cell(table, "%s", ts_get_text(json_array_get(ts_get(row, "values"), i), NULL));
    for (int i = 0; i < 2; i++)
        ts_table_cell(table, "%s",
                      !ts_get(row, times[i]) ? ""
                      : csv ? ts_format(arena, "%.6f", ts_get_number(row, times[i]))
                            : ts_get_time(row, times[i]).text);
    ts_table_cell(table, "%s",
                  ts_get(row, "error") ? ""
                  : csv ? ts_format(arena, "%" PRId64, ts_get_integer(row, "hbm_peak_bytes"))
                        : ts_get_bytes(row, "hbm_peak_bytes").text);
    ts_table_cell(table, "%s", ts_get_text(row, "bound_by"));
    ts_table_cell(table, "%s", ts_get_text(row, ts_get(row, "error") && !csv ? "error" : "status"));
    if (csv)
        ts_table_cell(table, "%s", ts_get_text(row, "error"));
}

void ts_print_sweep(ts_arena *arena, const json_t *report, FILE *out)
{
    enum {
        MOST_TURNS = 12
    };
    const bool csv = strcmp(ts_get_text(report, "format"), "csv") == 0;
    const json_t *rows = ts_get(report, "rows"), *turns = ts_get(report, "turns");
    ts_table *table = ts_table_create(arena);
    for (size_t i = 0; i < json_array_size(ts_get(report, "keys")); i++)
        ts_table_column(table, ts_get_text(json_array_get(ts_get(report, "keys"), i), NULL), false);
    ts_table_columns(table, csv ? ">time_us|>bound_us|>hbm_peak_bytes|bound_by|status|error"
                                : ">modelled|>bound|>HBM|bound by|status");
    for (size_t i = 0; i < json_array_size(rows); i++)
        add_row(arena, table, json_array_get(rows, i), csv);
    if (csv) {
        ts_table_print_csv(table, out);
        return;
    }
    ts_table_print(table, out);
    for (size_t i = 0; i < json_array_size(turns) && i <= MOST_TURNS; i++)
        ts_print_field(out, TS_STYLE_HEADING, i == 0 ? "It turns" : "",
                       i < MOST_TURNS ? ts_get_text(json_array_get(turns, i), "text")
                                      : "and more, which --json lists");
    if (ts_get_flag(report, "interrupted"))
        ts_print_field(out, TS_STYLE_WARNING, "Stopped", "by Ctrl-C, so later rows are missing");
}
