/* The topology report for a terminal. */
#include "base/text.h"
#include "report/table.h"
#include "report/topology.h"
#include <inttypes.h>
#include <string.h>

enum {
    MOST_HOPS_SHOWN = 24,
};

static char *counted(ts_arena *arena, const json_t *json, const char *path, const char *one,
                     const char *several)
{
    const int64_t count = ts_get_integer(json, path);
    return ts_format(arena, "%" PRId64 " %s", count, count == 1 ? one : several);
}

static const char *wiring_text(ts_arena *arena, const json_t *report)
{
    static const char *const axes[] = {"x", "y", "z"};
    const char *wiring = ts_get_text(report, "wiring");
    if (strcmp(wiring, "torus") != 0)
        return wiring[0] == 't' ? "twisted torus" : (wiring[0] == 'b' ? "Boardfly" : "fat tree");
    const json_t *wrap = ts_get(report, "wrap");
    const char *wrapped[TS_TORUS_AXES];
    int count = 0;
    for (size_t axis = 0; axis < TS_TORUS_AXES; axis++)
        if (json_is_true(json_array_get(wrap, axis)))
            wrapped[count++] = axes[axis];
    return count ? ts_format(arena, "torus that wraps in %s", ts_join(arena, wrapped, count, "and"))
                 : "mesh with no wraparound";
}

static void print_layout(ts_arena *arena, const json_t *report, FILE *out)
{
    ts_text text = ts_text_in(arena);
    ts_append(&text, "%s: %s", ts_get_text(report, "name"),
              counted(arena, report, "chips", "chip", "chips"));
    if (ts_get_integer(report, "devices") > ts_get_integer(report, "chips"))
        ts_append(&text, " (%s in JAX)", counted(arena, report, "devices", "device", "devices"));
    if (ts_get_integer(report, "slices") > 1)
        ts_append(&text, " in %s, each", counted(arena, report, "slices", "slice", "slices"));
    ts_append(&text, " wired as %s, a %s", ts_get_joined(arena, report, "shape", "x"),
              wiring_text(arena, report));
    ts_print_field(out, TS_STYLE_HEADING, "Slice", text.chars);
    ts_print_field(out, TS_STYLE_HEADING, "Housing",
                   ts_format(arena, "%s, %s, %s, %s",
                             counted(arena, report, "hosts", "host", "hosts"),
                             counted(arena, report, "boards", "board", "boards"),
                             counted(arena, report, "racks", "rack", "racks"),
                             counted(arena, report, "pods", "pod", "pods")));
}

static void print_cubes(ts_arena *arena, const json_t *cubes, FILE *out)
{
    const json_t *used = ts_get(cubes, "used");
    ts_text text = ts_text_in(arena);
    ts_append(&text, "uses %zu of the pod's %" PRId64, json_array_size(used),
              ts_get_integer(cubes, "in_pod"));
    for (size_t rack = 0; rack < json_array_size(used); rack++) {
        const int64_t cube = json_integer_value(json_array_get(used, rack));
        if (cube != (int64_t)rack)
            ts_append(&text, "; spare %" PRId64 " replaces %zu", cube, rack);
    }
    ts_print_field(out, TS_STYLE_HEADING, "Cubes", text.chars);
}

static void print_network(ts_arena *arena, const json_t *report, FILE *out)
{
    const json_t *tree = ts_get(report, "fat_tree");
    ts_print_field(out, TS_STYLE_HEADING, "Distance",
                   ts_format(arena, "diameter %s, mean %.2f",
                             counted(arena, report, "diameter", "hop", "hops"),
                             ts_get_number(report, "mean_hops")));
    if (ts_get_integer(report, "bisection.links") > 0)
        ts_print_field(out, TS_STYLE_HEADING, "Bisection",
                       ts_format(arena, "%s, %s each way%s",
                                 counted(arena, report, "bisection.links", "link", "links"),
                                 ts_rate_label(1e9 * ts_get_number(report, "bisection.gb_s")).text,
                                 ts_get_integer(report, "slices") > 1 ? ", in one slice" : ""));
    const char *optical =
        json_is_integer(ts_get(report, "optical_switches"))
            ? counted(arena, report, "optical_switches", "optical switch", "optical switches")
            : "optical switches (number not published)";
    ts_print_field(
        out, TS_STYLE_HEADING, "Parts",
        ts_format(arena, "%s, %s, %s, %s",
                  counted(arena, report, "copper_links", "copper link", "copper links"),
                  counted(arena, report, "optical_links", "optical link", "optical links"), optical,
                  counted(arena, report, "packet_switches", "packet switch", "packet switches")));
    ts_print_field(out, TS_STYLE_HEADING, "Fat tree",
                   ts_format(arena, "one port a chip would take %s and %s of %s in %s; diameter %s",
                             counted(arena, tree, "links", "link", "links"),
                             counted(arena, tree, "switches", "switch", "switches"),
                             counted(arena, tree, "switch_ports", "port", "ports"),
                             counted(arena, tree, "levels", "level", "levels"),
                             counted(arena, tree, "diameter", "hop", "hops")));
}

static void print_tiers(ts_arena *arena, const json_t *tiers, FILE *out)
{
    static const char *const joins[TS_TIER_COUNT] = {"cores of a chip", "chips of a board",
                                                     "boards of a rack", "racks of a pod", "pods"};
    ts_table *table = ts_table_create(arena);
    ts_table_columns(table, "tier|joins|medium|>links|>rate each way|>latency");
    for (int tier = 0; tier < TS_TIER_COUNT; tier++) {
        const json_t *row = ts_get(tiers, ts_tier_names[tier]);
        if (!row)
            continue;
        ts_table_cell(table, "%s", ts_tier_names[tier]);
        ts_table_cell(table, "%s", joins[tier]);
        ts_table_cell(table, "%s", ts_get_text(row, "medium"));
        ts_table_cell(table, "%" PRId64, ts_get_integer(row, "links"));
        ts_table_cell(table, "%s", ts_rate_label(1e9 * ts_get_number(row, "gb_s")).text);
        ts_table_cell(table, "%s", ts_get_time(row, "latency_us").text);
    }
    fputc('\n', out);
    ts_table_print(table, out);
}

static void add_peak(ts_table *table, const json_t *tflops)
{
    const double value = json_number_value(tflops);
    if (tflops)
        ts_table_cell(table, "%s/s", ts_flops_label(1e12 * value).text);
    else
        ts_table_cell(table, "-");
}

/* One column for each enclosure, one row for each quantity. */
static void print_totals(ts_arena *arena, const json_t *report, FILE *out)
{
    json_t *totals = json_object_get(report, "totals"), *total, *peak;
    const char *level, *dtype;
    ts_table *table = ts_table_create(arena);
    ts_table_columns(table, "total|>chip|>board|>rack|>pod|>all here");
    ts_table_cell(table, "chips");
    json_object_foreach(totals, level, total)
        ts_table_cell(table, "%" PRId64, ts_get_integer(total, "chips"));
    json_object_foreach(json_object_get(report, "peak_tflops"), dtype, peak)
    {
        ts_table_cell(table, "MXU %s", dtype);
        json_object_foreach(totals, level, total)
            add_peak(table, ts_get(ts_get(total, "peak_tflops"), dtype));
    }
    static const char *const sizes[][2] = {{"usable HBM", "hbm_bytes"}, {"SRAM", "sram_bytes"}};
    for (int row = 0; row < 2; row++) {
        ts_table_cell(table, "%s", sizes[row][0]);
        json_object_foreach(totals, level, total)
            ts_table_cell(table, "%s", ts_get_bytes(total, sizes[row][1]).text);
    }
    ts_table_cell(table, "HBM rate");
    json_object_foreach(totals, level, total)
        ts_table_cell(table, "%s", ts_rate_label(1e9 * ts_get_number(total, "hbm_gb_s")).text);
    fputc('\n', out);
    ts_table_print(table, out);
}

static void print_chip(ts_arena *arena, const json_t *report, FILE *out)
{
    const char *dtype;
    json_t *rate;
    ts_text text = ts_text_in(arena);
    ts_append(&text, "%s: %s of %" PRId64 "x%" PRId64 "; vector TFLOP/s",
              ts_get_text(report, "chip"), counted(arena, report, "mxu.count", "MXU", "MXUs"),
              ts_get_integer(report, "mxu.depth"), ts_get_integer(report, "mxu.width"));
    const char *separator = " ";
    json_object_foreach(json_object_get(report, "vector_tflops"), dtype, rate)
    {
        ts_append(&text, "%s%s %.3g", separator, dtype, json_number_value(rate));
        separator = ", ";
    }
    ts_print_field(out, TS_STYLE_HEADING, "Chip", text.chars);
}

static void print_path(ts_arena *arena, const json_t *path, FILE *out)
{
    const json_t *links = ts_get(path, "links");
    ts_text text = ts_text_in(arena);
    ts_append(&text, "chip %" PRId64 " to %" PRId64 ": %s, %s", ts_get_integer(path, "from"),
              ts_get_integer(path, "to"), counted(arena, path, "hops", "hop", "hops"),
              ts_get_time(path, "latency_us").text);
    if (ts_get_number(path, "message_latency_us") > 0)
        ts_append(&text, " and %s at the ends", ts_get_time(path, "message_latency_us").text);
    if (json_array_size(links) > 0)
        ts_append(&text, ", %s; tier %s (level %" PRId64 ")",
                  ts_rate_label(1e9 * ts_get_number(path, "gb_s")).text, ts_get_text(path, "tier"),
                  ts_get_integer(path, "level"));
    ts_print_field(out, TS_STYLE_HEADING, "Path", text.chars);
    text = ts_text_in(arena);
    for (size_t hop = 0; hop < json_array_size(links) && hop < MOST_HOPS_SHOWN; hop++) {
        const json_t *link = json_array_get(links, hop);
        ts_append(&text, "-%s-> %s ", ts_get_text(link, "tier"), ts_get_text(link, "to"));
    }
    if (json_array_size(links) > MOST_HOPS_SHOWN)
        ts_append(&text, "and %zu more", json_array_size(links) - MOST_HOPS_SHOWN);
    else if (text.length > 0)
        text.chars[text.length - 1] = '\0';
    if (text.length > 0)
        ts_print_field(out, TS_STYLE_PLAIN, "", text.chars);
}

static void print_placement(ts_arena *arena, const json_t *placement, FILE *out)
{
    const char *axis, *note = ts_get_text(placement, "note");
    json_t *size;
    ts_text text = ts_text_in(arena);
    json_object_foreach(json_object_get(placement, "mesh"), axis, size)
        ts_append(&text, "%s=%" PRId64 ", ", axis, ts_get_integer(size, NULL));
    ts_append(&text, "placement %s", ts_get_text(placement, "name"));
    ts_print_field(out, TS_STYLE_HEADING, "Mesh", text.chars);
    if (note[0])
        ts_print_field(out, TS_STYLE_WARNING, "Note", note);
}

void ts_print_topology(ts_arena *arena, const json_t *report, FILE *out)
{
    print_layout(arena, report, out);
    if (ts_get(report, "cubes"))
        print_cubes(arena, ts_get(report, "cubes"), out);
    print_chip(arena, report, out);
    print_network(arena, report, out);
    if (ts_get(report, "path"))
        print_path(arena, ts_get(report, "path"), out);
    if (ts_get(report, "placement"))
        print_placement(arena, ts_get(report, "placement"), out);
    fputc('\n', out);
    const json_t *drawing = ts_get(report, "drawing");
    for (size_t line = 0; line < json_array_size(drawing); line++)
        fprintf(out, "%s\n", json_string_value(json_array_get(drawing, line)));
    if (json_object_size(ts_get(report, "tiers")) > 0)
        print_tiers(arena, ts_get(report, "tiers"), out);
    print_totals(arena, report, out);
}
