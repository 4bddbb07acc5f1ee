#include "report/search.h"
#include "base/hash.h"
#include "base/text.h"
#include "plan/product/distributed.h"
#include "report/table.h"
#include "report/terminal.h"
#include <ctype.h>
#include <inttypes.h>
#include <string.h>

enum {
    MOST_NAMED_CHANGES = 3,
};

void ts_report_judged(json_t *entry, const ts_judged *job)
{
    ts_put_text(entry, "status",
                job->problem                      ? "invalid"
                : job->verdict == TS_VERDICT_OK   ? "ok"
                : job->verdict != TS_VERDICT_HANG ? "out_of_memory"
                : job->races                      ? "race"
                                                  : "deadlock");
    if (job->problem) {
        ts_put_text(entry, "error", job->problem);
        return;
    }
    ts_put_text(entry, "topology", job->topology);
    ts_put_integer(entry, "chips", job->chips);
    ts_put_integer(entry, "hbm_peak_bytes", job->peak_bytes);
    ts_put_us(entry, "bound_us", job->bound_ps);
    if (job->verdict == TS_VERDICT_HANG)
        return;
    ts_put_us(entry, "time_us", job->time_ps);
    ts_put_text(entry, "bound_by", ts_limiter_names[job->bound_by]);
}

static void append_python_string(ts_text *text, const char *name)
{
    json_t *holder = ts_json_root(text->arena);
    ts_put_text(holder, "name", name);
    ts_append(
        text, "%s",
        ts_json_text(text->arena, ts_get(holder, "name"), JSON_ENCODE_ANY | JSON_ENSURE_ASCII));
}

static void append_python_axes(ts_text *text, const ts_mesh *mesh, const ts_axes *axes, bool tuple)
{
    ts_append(text, tuple ? "(" : axes->count == 0 ? "None" : "%s", "");
    for (int i = 0; i < axes->count; i++) {
        append_python_string(text, mesh->names[axes->axis[i]]);
        ts_append(text, i + 1 < axes->count ? ", " : tuple && i == 0 ? "," : "%s", "");
    }
    ts_append(text, "%s", tuple ? ")" : "");
}

static void put_jax_lines(ts_arena *arena, json_t *lines, const ts_finalist *winner)
{
    const ts_mesh *mesh = &winner->candidate.mesh;
    const ts_axes all = ts_axes_from_mask((1U << mesh->axis_count) - 1);
    ts_text line = ts_text_in(arena);
    ts_append(&line, "mesh = Mesh(mesh_utils.create_device_mesh((");
    for (int axis = 0; axis < mesh->axis_count; axis++)
        ts_append(&line, "%d%s", mesh->sizes[axis],
                  axis + 1 < mesh->axis_count ? ", "
                  : axis == 0                 ? ","
                                              : "");
    ts_append(&line, "), allow_split_physical_axes=True),");
    ts_put_text(lines, NULL, line.chars);
    line = ts_text_in(arena);
    ts_append(&line, "            ");
    append_python_axes(&line, mesh, &all, true);
    ts_put_text(lines, NULL, ts_format(arena, "%s)", line.chars));
    ts_map *seen = ts_map_create(arena);
    for (int32_t i = 0; i < winner->space->variables.count; i++) {
        const ts_tensor *tensor = &winner->space->variables.items[i].given.tensor;
        line = ts_text_in(arena);
        ts_append(&line, "%s", isdigit((unsigned char)tensor->name[0]) ? "_" : "");
        for (const char *c = tensor->name; *c; c++)
            ts_append(&line, "%c", isalnum((unsigned char)*c) ? *c : '_');
        ts_append(&line, "_spec = PartitionSpec(");
        for (int dim = 0; dim < tensor->shape.rank; dim++) {
            const ts_axes *axes = &winner->candidate.choices[i].sharding.dims[dim];
            append_python_axes(&line, mesh, axes, axes->count > 1);
            ts_append(&line, "%s", dim + 1 < tensor->shape.rank ? ", " : "");
        }
        if (++*ts_map_slot(seen, line.chars, line.length) == 0)
            ts_put_text(lines, NULL, ts_format(arena, "%s)", line.chars));
    }
}

static void put_choices(ts_arena *arena, json_t *entry, const ts_finalist *finalist)
{
    const ts_mesh *mesh = &finalist->candidate.mesh;
    json_t *sizes = ts_put_object(entry, "mesh"), *choices = ts_put_array(entry, "shardings");
    ts_text label = ts_text_in(arena);
    for (int axis = 0; axis < mesh->axis_count; axis++) {
        ts_put_integer(sizes, mesh->names[axis], mesh->sizes[axis]);
        if (mesh->sizes[axis] > 1 || (axis == 0 && ts_mesh_size(mesh) == 1))
            ts_append(&label, "%s%s=%d", label.length ? " " : "", mesh->names[axis],
                      mesh->sizes[axis]);
    }
    int32_t changed = 0;
    for (int32_t i = 0; i < finalist->space->variables.count; i++) {
        const ts_tensor *tensor = &finalist->space->variables.items[i].given.tensor;
        const ts_choice *choice = &finalist->candidate.choices[i];
        const char *spec = ts_sharding_text(arena, mesh, &choice->sharding, tensor->shape.rank);
        const char *algorithm =
            choice->algorithm > 0 ? ts_product_algorithm_names[choice->algorithm] : NULL;
        json_t *item = ts_put_object(choices, NULL);
        ts_put_text(item, "name", tensor->name);
        ts_put_text(item, "sharding", spec);
        ts_put_text(item, "algorithm", algorithm);
        if ((algorithm || !ts_sharding_equal(&choice->sharding, &tensor->sharding)) &&
            changed++ < MOST_NAMED_CHANGES)
            ts_append(&label, "; %s %s%s%s", tensor->name, spec, algorithm ? " by " : "",
                      algorithm ? algorithm : "");
    }
    if (changed > MOST_NAMED_CHANGES)
        ts_append(&label, "; %d more change%s", changed - MOST_NAMED_CHANGES,
                  changed == MOST_NAMED_CHANGES + 1 ? "" : "s");
    ts_append(&label, "%s%s",
              finalist->as_written ? ", as written"
              : *finalist->changes ? "; "
                                   : "",
              finalist->changes);
    ts_put_text(entry, "label", label.chars);
}

/* A variant of a faster row is news only if it is clearly slower or clearly smaller. */
static bool is_variant_of(const ts_finalist *own, const ts_finalist *faster)
{
    const ts_judged *a = &own->judged, *b = &faster->judged;
    if (a->time_ps == b->time_ps && a->peak_bytes == b->peak_bytes)
        return true;
    return !own->as_written && ts_mesh_same_sizes(&own->candidate.mesh, &faster->candidate.mesh) &&
           (double)a->time_ps < 1.01 * (double)b->time_ps &&
           (double)a->peak_bytes > 0.9 * (double)b->peak_bytes;
}

static bool repeats_a_row(const ts_search *search, int32_t index, bool *slice_is_new)
{
    const ts_finalist *own = &search->finalists.items[index];
    *slice_is_new = true;
    for (const ts_finalist *other = search->finalists.items; other < own; other++) {
        *slice_is_new &= other->space != own->space;
        if (other->space == own->space && is_variant_of(own, other))
            return true;
    }
    return false;
}

void ts_report_search(ts_arena *arena, json_t *report, const ts_search *search, int32_t top)
{
    const bool too_large =
        search->least_excess_bytes > 0 || search->given.verdict == TS_VERDICT_OUT_OF_HBM;
    ts_put_text(report, "status",
                search->finalists.count > 0 ? "ok"
                : too_large                 ? "out_of_memory"
                                            : "deadlock");
    ts_put_flag(report, "exhaustive", search->exhaustive);
    ts_put_integer(report, "forecast", search->forecast_count);
    ts_put_integer(report, "timed", search->timed_count);
    ts_report_judged(ts_put_object(report, "given"), &search->given);
    json_t *candidates = ts_put_array(report, "candidates");
    for (int32_t i = 0; i < search->finalists.count; i++) {
        const ts_finalist *finalist = &search->finalists.items[i];
        bool slice_is_new;
        if (repeats_a_row(search, i, &slice_is_new) ||
            (!slice_is_new && json_array_size(candidates) >= (size_t)top))
            continue;
        json_t *entry = ts_put_object(candidates, NULL);
        ts_report_judged(entry, &finalist->judged);
        if (ts_get(report, "given.time_us"))
            ts_put_number(entry, "gain",
                          (double)search->given.time_ps / (double)finalist->judged.time_ps);
        put_choices(arena, entry, finalist);
    }
    if (search->finalists.count > 0) {
        put_jax_lines(arena, ts_put_array(report, "jax"), search->finalists.items);
    } else if (too_large) {
        ts_put_integer(report, "least_excess_bytes", search->least_excess_bytes);
        ts_put_text(report, "smallest_fitting_slice", search->larger_slice);
    }
}

static void print_candidates(ts_arena *arena, const json_t *candidates, FILE *out)
{
    ts_table *table = ts_table_create(arena);
    ts_table_columns(table, "slice|>modelled|>gain|>HBM|bound by|mesh, and what changes");
    for (size_t i = 0; i < json_array_size(candidates); i++) {
        const json_t *row = json_array_get(candidates, i);
        ts_table_cell(table, "%s", ts_get_text(row, "topology"));
        ts_table_cell(table, "%s", ts_get_time(row, "time_us").text);
        ts_table_cell(table, "%s",
                      ts_get_number(row, "gain") > 0
                          ? ts_format(arena, "%.2fx", ts_get_number(row, "gain"))
                          : "");
        ts_table_cell(table, "%s", ts_get_bytes(row, "hbm_peak_bytes").text);
        ts_table_cell(table, "%s", ts_get_text(row, "bound_by"));
        ts_table_cell(table, "%s", ts_get_text(row, "label"));
    }
    ts_table_print(table, out);
}

void ts_print_search(ts_arena *arena, const json_t *report, FILE *out)
{
    const json_t *given = ts_get(report, "given"), *lines = ts_get(report, "jax");
    ts_print_field(out, TS_STYLE_HEADING, "As written",
                   ts_format(arena, "%s%s%s of HBM on %s: %s",
                             ts_get(given, "time_us") ? ts_get_time(given, "time_us").text : "",
                             ts_get(given, "time_us") ? " and " : "",
                             ts_get_bytes(given, "hbm_peak_bytes").text,
                             ts_get_text(given, "topology"), ts_get_text(given, "status")));
    ts_print_field(
        out, ts_get_flag(report, "interrupted") ? TS_STYLE_WARNING : TS_STYLE_HEADING, "Searched",
        ts_format(arena, "%" PRId64 " candidates, and timed %" PRId64 " with the clock; %s",
                  ts_get_integer(report, "forecast"), ts_get_integer(report, "timed"),
                  ts_get_flag(report, "interrupted")  ? "interrupted, so this is the best so far"
                  : ts_get_flag(report, "exhaustive") ? "no other is faster"
                                                      : "there are too many to try all"));
    if (lines) {
        fputc('\n', out);
        print_candidates(arena, ts_get(report, "candidates"), out);
        fputs("\nThe winner in JAX:\n", out);
        for (size_t i = 0; i < json_array_size(lines); i++)
            fprintf(out, "  %s\n", ts_get_text(json_array_get(lines, i), NULL));
    } else if (ts_get(report, "least_excess_bytes")) {
        const char *slice = ts_get_text(report, "smallest_fitting_slice");
        ts_print_field(out, TS_STYLE_BAD, "Verdict",
                       ts_format(arena, "nothing fits: the nearest is %s a device over. %s%s",
                                 ts_get_bytes(report, "least_excess_bytes").text,
                                 *slice ? "Doubling the slice, the first that fits is "
                                        : "No larger slice of this generation fits either",
                                 slice));
    } else {
        ts_print_field(out, TS_STYLE_BAD, "Verdict",
                       "every candidate hangs; `tpuslice estimate` says why");
    }
}
