/* A job's report as one screen of text. */
#include "base/text.h"
#include "report/hang.h"
#include "report/job.h"
#include "report/table.h"
#include "report/terminal.h"
#include <inttypes.h>
#include <string.h>

enum {
    MOST_NOTES = 5,
    MOST_OUTPUTS = 4,
};

static void print_slice(ts_arena *arena, const json_t *report, FILE *out)
{
    ts_text text = ts_text_in(arena), wraps = ts_text_in(arena);
    for (size_t axis = 0; axis < json_array_size(ts_get(report, "wrap")); axis++)
        if (json_is_true(json_array_get(ts_get(report, "wrap"), axis)))
            ts_append(&wraps, "%s%c", wraps.length ? ", " : "wraparound on ", "xyz"[axis]);
    const int64_t chips = ts_get_integer(report, "chips"),
                  slices = ts_get_integer(report, "slices");
    ts_append(
        &text, "%s: %" PRId64 " chip%s as %s%s, %s", ts_get_text(report, "topology"), chips,
        chips == 1 ? "" : "s", slices > 1 ? ts_format(arena, "%" PRId64 " slices of ", slices) : "",
        ts_get_joined(arena, report, "shape", "x"), wraps.length ? wraps.chars : "no wraparound");
    ts_print_field(out, TS_STYLE_HEADING, "Slice", text.chars);
    ts_print_field(out, TS_STYLE_HEADING, "Plan",
                   ts_format(arena, "placement %s, planner %s", ts_get_text(report, "placement"),
                             ts_get_text(report, "planner")));
    fputc('\n', out);
    if (ts_get_integer(report, "devices") == 1)
        return;
    ts_table *table = ts_table_create(arena);
    ts_table_columns(table, "mesh axis|>size|lies along|links|>hops apart|ring|>flows on a link");
    for (size_t i = 0; i < json_array_size(ts_get(report, "alignment")); i++) {
        const json_t *axis = json_array_get(ts_get(report, "alignment"), i);
        const bool single = ts_get_integer(axis, "size") == 1;
        ts_table_cell(table, "%s", ts_get_text(axis, "axis"));
        ts_table_cell(table, "%" PRId64, ts_get_integer(axis, "size"));
        ts_table_cell(table, "%s", ts_get_joined(arena, axis, "physical_axes", ", "));
        ts_table_cell(table, "%s", ts_get_joined(arena, axis, "tiers", ", "));
        ts_table_cell(table, "%" PRId64, ts_get_integer(axis, "max_hops"));
        ts_table_cell(table, "%s",
                      single ? ""
                      : ts_get_flag(axis, "ring_closes")
                          ? "closes"
                          : ts_format(arena, "open: %" PRId64 " hops back",
                                      ts_get_integer(axis, "closing_hops")));
        ts_table_cell(table, "%" PRId64, ts_get_integer(axis, "busiest_link_flows"));
    }
    ts_table_print(table, out);
    fputc('\n', out);
}

static void print_time(ts_arena *arena, const json_t *report, FILE *out)
{
    ts_print_field(out, TS_STYLE_HEADING, "Modelled",
                   ts_format(arena, "%s, against a lower bound of %s; bound by %s",
                             ts_get_time(report, "time_us").text,
                             ts_get_time(report, "bound_us").text,
                             ts_get_text(report, "bound_by")));
    ts_print_field(out, TS_STYLE_PLAIN, "",
                   ts_format(arena,
                             "%s of compute and %s of exposed communication; %s more is hidden",
                             ts_get_time(report, "compute_us").text,
                             ts_get_time(report, "exposed_communication_us").text,
                             ts_get_time(report, "hidden_communication_us").text));
    const json_t *straggler = ts_get(report, "straggler");
    if (straggler)
        ts_print_field(
            out, TS_STYLE_WARNING, "Straggler",
            ts_format(arena, "%s holds %s of the critical path",
                      ts_get(straggler, "link")
                          ? ts_format(arena, "the link from chip %" PRId64 " to %" PRId64,
                                      ts_get_integer(straggler, "link.from"),
                                      ts_get_integer(straggler, "link.to"))
                          : ts_format(arena, "chip %" PRId64, ts_get_integer(straggler, "chip")),
                      ts_get_time(straggler, "time_us").text));
    if (ts_get(report, "mxu.utilization"))
        ts_print_field(
            out, TS_STYLE_HEADING, "MXU",
            ts_format(
                arena,
                "%.1f%% of peak in products, with %.1f%% padding; model FLOPs utilisation %.1f%%",
                100 * ts_get_number(report, "mxu.utilization"),
                100 * ts_get_number(report, "mxu.padding_waste"),
                100 * ts_get_number(report, "mxu.model_flops_utilization")));
}

static void print_memory(ts_arena *arena, const json_t *hbm, FILE *out)
{
    const double share = ts_get_number(hbm, "peak_bytes") / ts_get_number(hbm, "capacity_bytes");
    ts_print_field(out, share > 1 ? TS_STYLE_BAD : TS_STYLE_HEADING, "HBM",
                   ts_format(arena, "%s of %s a device (%.1f%%), at %s",
                             ts_get_bytes(hbm, "peak_bytes").text,
                             ts_get_bytes(hbm, "capacity_bytes").text, 100 * share,
                             ts_get_text(hbm, "peak_step")));
    for (size_t i = 0; i < json_array_size(ts_get(hbm, "largest")) && i < (share >= 0.9    ? 6
                                                                           : share >= 0.25 ? 3
                                                                                           : 0);
         i++) {
        const json_t *buffer = json_array_get(ts_get(hbm, "largest"), i);
        const int64_t count = ts_get_integer(buffer, "count");
        ts_print_field(out, TS_STYLE_PLAIN, "",
                       ts_format(arena, "%s%s in %s %s [%s]",
                                 count > 1 ? ts_format(arena, "%" PRId64 " x ", count) : "",
                                 ts_get_bytes(buffer, "padded_bytes").text,
                                 ts_get_text(buffer, "name"), ts_get_text(buffer, "dtype"),
                                 ts_get_joined(arena, buffer, "shape", ", ")));
    }
}

static void print_notes(ts_arena *arena, const json_t *notes, ts_style style, const char *label,
                        bool all, FILE *out)
{
    for (size_t i = 0; i < json_array_size(notes); i++) {
        const json_t *note = json_array_get(notes, i);
        const char *where = ts_get_text(note, "where");
        if (i == MOST_NOTES && !all) {
            ts_print_field(
                out, style, "",
                ts_format(arena, "and %zu more, which --all shows", json_array_size(notes) - i));
            return;
        }
        ts_print_field(
            out, style, label,
            ts_format(arena, "%s%s%s", where, *where ? ": " : "", ts_get_text(note, "text")));
    }
}

static void print_run(ts_arena *arena, const json_t *report, FILE *out)
{
    const char *name;
    json_t *output, *outputs = (json_t *)ts_get(report, "outputs");
    size_t printed = 0;
    json_object_foreach(outputs, name, output)
    {
        if (printed++ == MOST_OUTPUTS && !ts_get_flag(report, "all_rows")) {
            ts_print_field(
                out, TS_STYLE_PLAIN, "",
                ts_format(arena, "and %zu more", json_object_size(outputs) - MOST_OUTPUTS));
            break;
        }
        ts_print_field(
            out, TS_STYLE_HEADING, printed == 1 ? "Output" : "",
            ts_format(arena, "%s, checksum %s%s%s", name, ts_get_text(output, "checksum"),
                      ts_get(output, "file") ? ", in " : "", ts_get_text(output, "file")));
    }
    const int64_t ranks = ts_get_integer(report, "ranks"),
                  threads = ts_get_integer(report, "host.threads");
    ts_print_field(out, TS_STYLE_HEADING, "Host",
                   ts_format(arena,
                             "%.3f s to execute and %.3f s to check, on %" PRId64
                             " rank%s of %" PRId64 " thread%s (%s)",
                             ts_get_number(report, "host.execute_s"),
                             ts_get_number(report, "host.verify_s"), ranks, ranks == 1 ? "" : "s",
                             threads, threads == 1 ? "" : "s", ts_get_text(report, "host.kernel")));
}

static const char *verdict_text(ts_arena *arena, const json_t *report)
{
    const char *status = ts_get_text(report, "status");
    if (strcmp(status, "ok") == 0)
        return !ts_get(report, "host") ? "ok: it ends, and it fits; no values were computed"
               : ts_get_flag(report, "verified")
                   ? "ok: it ends, it fits, and its values passed their checks"
                   : "ok: it ends, and it fits; its values were not checked";
    if (strcmp(status, "out_of_memory") == 0)
        return ts_format(arena, "out of HBM, by %s a device",
                         ts_bytes_label(ts_get_integer(report, "hbm.peak_bytes") -
                                        ts_get_integer(report, "hbm.capacity_bytes"))
                             .text);
    if (strcmp(status, "mismatch") == 0)
        return ts_format(arena, "wrong values, first in %s (%s); nothing was written",
                         ts_get_text(report, "mismatch.step"),
                         ts_get_text(report, "mismatch.where"));
    return status;
}

void ts_print_job(ts_arena *arena, const json_t *report, FILE *out)
{
    const bool hangs = ts_get(report, "deadlock") || ts_get(report, "race"),
               all = ts_get_flag(report, "all_rows");
    print_slice(arena, report, out);
    if (!hangs) {
        ts_print_steps(arena, report, out);
        print_time(arena, report, out);
        print_memory(arena, ts_get(report, "hbm"), out);
    }
    if (ts_get(report, "host") && !hangs)
        print_run(arena, report, out);
    print_notes(arena, ts_get(report, "notes"), TS_STYLE_PLAIN, "Note", all, out);
    print_notes(arena, ts_get(report, "warnings"), TS_STYLE_WARNING, "Warning", all, out);
    ts_print_hang(arena, report, out);
    for (size_t i = 0; i < json_array_size(ts_get(report, "advice")); i++)
        ts_print_field(out, TS_STYLE_WARNING, "Advice",
                       ts_get_text(json_array_get(ts_get(report, "advice"), i), NULL));
    ts_print_field(out,
                   strcmp(ts_get_text(report, "status"), "ok") == 0 ? TS_STYLE_GOOD : TS_STYLE_BAD,
                   "Verdict", verdict_text(arena, report));
}
