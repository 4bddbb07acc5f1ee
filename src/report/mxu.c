#include "report/mxu.h"
#include "base/text.h"
#include "report/table.h"
#include "report/terminal.h"
#include <assert.h>
#include <inttypes.h>
#include <string.h>

enum {
    MOST_SHOWN_SIDE = 12,
};

static void put_counts(json_t *entry, const ts_systolic_array *array, ts_product_sizes sizes)
{
    const ts_systolic_count count = ts_systolic_cycles(array, sizes);
    const ts_folding fold = ts_systolic_fold(array, sizes);
    const double products = (double)sizes.m * (double)sizes.k * (double)sizes.n;
    const double busy_cycles = products / (double)(array->rows * array->columns);
    ts_put_text(entry, "dataflow", ts_dataflow_names[array->dataflow]);
    ts_put_integer(entry, "cycles", count.cycles);
    ts_put_number(entry, "utilization", busy_cycles / (double)count.cycles);
    ts_put_integer(entry, "tiles", fold.tiles);
    ts_put_integer(entry, "streamed", fold.streamed);
    json_t *lost = ts_put_object(entry, "lost_cycles"), *sram = ts_put_object(entry, "sram");
    ts_put_integer(lost, "load", count.load_cycles);
    ts_put_integer(lost, "fill", count.fill_cycles);
    ts_put_integer(lost, "drain", count.drain_cycles);
    ts_put_number(lost, "padding", (double)count.streaming_cycles - busy_cycles);
    ts_put_integer(sram, "left_reads", count.sram.left_reads);
    ts_put_integer(sram, "right_reads", count.sram.right_reads);
    ts_put_integer(sram, "result_reads", count.sram.result_reads);
    ts_put_integer(sram, "result_writes", count.sram.result_writes);
    ts_put_number(sram, "left_reuse", products / (double)count.sram.left_reads);
    ts_put_number(sram, "right_reuse", products / (double)count.sram.right_reads);
}

void ts_report_mxu(json_t *report, const ts_systolic_array *array, ts_product_sizes sizes)
{
    ts_put_integer(report, "m", sizes.m);
    ts_put_integer(report, "k", sizes.k);
    ts_put_integer(report, "n", sizes.n);
    ts_put_integers(report, "array", (int32_t[]){(int32_t)array->rows, (int32_t)array->columns}, 2);
    ts_put_flag(report, "overlap", array->overlap);
    put_counts(report, array, sizes);
    json_t *all = ts_put_array(report, "dataflows");
    for (ts_systolic_array other = {array->rows, array->columns, 0, array->overlap};
         other.dataflow < TS_DATAFLOW_COUNT; other.dataflow++)
        put_counts(ts_put_object(all, NULL), &other, sizes);
}

typedef struct filming {
    json_t *frames;
    const ts_systolic_array *array;
} filming;

/* An idle cell is [what it will hold], and a busy one [one factor, the other, the sum]. */
static void put_frame(void *context, const ts_array_cell *cells)
{
    const filming *film = context;
    const bool sums_stay = film->array->dataflow == TS_OUTPUT_STATIONARY;
    json_t *frame = ts_put_array(film->frames, NULL);
    for (const ts_array_cell *cell = cells; cell < cells + film->array->rows * film->array->columns;
         cell++) {
        json_t *entry = ts_put_array(frame, NULL);
        if (!cell->sideways.valid) {
            ts_put_number(entry, NULL, sums_stay ? cell->held : cell->next_held);
            continue;
        }
        ts_put_number(entry, NULL, cell->sideways.value);
        ts_put_number(entry, NULL, sums_stay ? cell->down.value : cell->held);
        ts_put_number(entry, NULL, sums_stay ? cell->held : cell->down.value);
    }
}

static void put_matrix(json_t *report, const char *key, const double *values, int64_t rows,
                       int64_t columns)
{
    if (rows > MOST_SHOWN_SIDE || columns > MOST_SHOWN_SIDE)
        return;
    json_t *matrix = ts_put_array(report, key);
    for (int64_t row = 0; row < rows; row++) {
        json_t *line = ts_put_array(matrix, NULL);
        for (int64_t column = 0; column < columns; column++)
            ts_put_number(line, NULL, values[row * columns + column]);
    }
}

void ts_report_stepping(ts_arena *arena, json_t *report, ts_stepping stepping, json_t *frames)
{
    filming film = {frames, &stepping.array};
    ts_sram_accesses sram;
    stepping.watch = frames ? put_frame : NULL;
    stepping.context = &film;
    ts_put_integer(report, "stepped_cycles", ts_systolic_step(arena, &stepping, &sram));
    put_matrix(report, "left", stepping.left, stepping.sizes.m, stepping.sizes.k);
    put_matrix(report, "right", stepping.right, stepping.sizes.k, stepping.sizes.n);
    put_matrix(report, "result", stepping.result, stepping.sizes.m, stepping.sizes.n);
}

static void print_grid(ts_arena *arena, const char *title, const char *const *cells, size_t count,
                       size_t columns, FILE *out)
{
    assert(columns > 0);
    ts_table *table = ts_table_create(arena);
    ts_table_column(table, title, false);
    for (size_t column = 0; column < columns; column++)
        ts_table_column(table, "", true);
    for (size_t i = 0; i < count; i++) {
        if (i % columns == 0)
            ts_table_cell(table, "%s", "");
        ts_table_cell(table, "%s", cells[i]);
    }
    ts_table_print(table, out);
}

static void print_matrix(ts_arena *arena, const char *title, const json_t *matrix, FILE *out)
{
    const size_t columns = json_array_size(json_array_get(matrix, 0)),
                 count = json_array_size(matrix) * columns;
    const char **cells = TS_NEW_ARRAY(arena, const char *, (int64_t)count);
    for (size_t i = 0; i < count; i++)
        cells[i] = ts_format(
            arena, "%g",
            json_number_value(json_array_get(json_array_get(matrix, i / columns), i % columns)));
    if (count > 0)
        print_grid(arena, title, cells, count, columns, out);
}

static void print_frames(ts_arena *arena, const json_t *report, FILE *out)
{
    const json_t *frames = ts_get(report, "frames");
    ts_print_line(out, TS_STYLE_PLAIN,
                  strcmp(ts_get_text(report, "dataflow"), "os") == 0
                      ? "\"a*b>s\" multiplies a, from the left, by b, from above, and keeps the "
                        "sum s. \"[s]\" is idle."
                      : "\"a*w>s\" multiplies a, from the left, by the w that the cell holds, adds "
                        "the sum from "
                        "above, and passes s down. \"[w]\" is idle, with w loaded.");
    for (size_t cycle = 0; cycle < json_array_size(frames); cycle++) {
        const json_t *frame = json_array_get(frames, cycle);
        const char **cells = TS_NEW_ARRAY(arena, const char *, (int64_t)json_array_size(frame));
        for (size_t i = 0; i < json_array_size(frame); i++) {
            const json_t *cell = json_array_get(frame, i);
            cells[i] = ts_format(arena, json_array_size(cell) == 1 ? "[%.4g]" : "%.4g*%.4g>%.4g",
                                 ts_get_number(cell, "0"), ts_get_number(cell, "1"),
                                 ts_get_number(cell, "2"));
        }
        print_grid(arena, ts_format(arena, "cycle %zu", cycle + 1), cells, json_array_size(frame),
                   (size_t)ts_get_integer(report, "array.1"), out);
    }
}

void ts_print_mxu(ts_arena *arena, const json_t *report, FILE *out)
{
    ts_print_field(
        out, TS_STYLE_HEADING, "Product",
        ts_format(arena,
                  "[%" PRId64 ", %" PRId64 "] x [%" PRId64 ", %" PRId64 "] on a %s array, %s, %s",
                  ts_get_integer(report, "m"), ts_get_integer(report, "k"),
                  ts_get_integer(report, "k"), ts_get_integer(report, "n"),
                  ts_get_joined(arena, report, "array", "x"), ts_get_text(report, "dataflow"),
                  ts_get_flag(report, "overlap") ? "with each tile behind the one before"
                                                 : "a tile at a time"));
    ts_print_field(
        out, TS_STYLE_HEADING, "Cycles",
        ts_format(arena,
                  "%" PRId64 ", at %.1f%% utilisation; lost: %" PRId64 " to loading, %" PRId64
                  " to fill, %" PRId64 " to drain and %.0f to padding",
                  ts_get_integer(report, "cycles"), 100 * ts_get_number(report, "utilization"),
                  ts_get_integer(report, "lost_cycles.load"),
                  ts_get_integer(report, "lost_cycles.fill"),
                  ts_get_integer(report, "lost_cycles.drain"),
                  ts_get_number(report, "lost_cycles.padding")));
    fputc('\n', out);
    static const char *const counts[] = {"cycles", "sram.left_reads", "sram.right_reads",
                                         "sram.result_reads", "sram.result_writes"};
    ts_table *table = ts_table_create(arena);
    ts_table_columns(table,
                     "dataflow|>cycles|>A reads|>B reads|>C reads|>C writes|>A reuse|>B reuse");
    for (size_t i = 0; i < TS_DATAFLOW_COUNT; i++) {
        const json_t *row = json_array_get(ts_get(report, "dataflows"), i);
        ts_table_cell(table, "%s", ts_get_text(row, "dataflow"));
        for (size_t k = 0; k < sizeof counts / sizeof *counts; k++)
            ts_table_cell(table, "%" PRId64, ts_get_integer(row, counts[k]));
        ts_table_cell(table, "%.1f", ts_get_number(row, "sram.left_reuse"));
        ts_table_cell(table, "%.1f", ts_get_number(row, "sram.right_reuse"));
    }
    ts_table_print(table, out);
    if (!ts_get(report, "stepped_cycles"))
        return;
    fputc('\n', out);
    print_matrix(arena, "A", ts_get(report, "left"), out);
    print_matrix(arena, "B", ts_get(report, "right"), out);
    if (ts_get(report, "frames"))
        print_frames(arena, report, out);
    print_matrix(arena, "C", ts_get(report, "result"), out);
}
