/* tpuslice sweep */
#include "base/text.h"
#include "cli/command.h"
#include "config/read.h"
#include "report/search.h"
#include <string.h>

static ts_status read_variations(const ts_invocation *call, ts_sweep *sweep, ts_error *err)
{
    const ts_node *given = ts_option_values(call, "vary");
    if (given->count == 0)
        return ts_bad_input(
            err, TS_NOWHERE,
            "sweep needs something to vary, as in --vary 'sizes.batch=[256, 1024]'");
    for (int32_t i = 0; i < given->count; i++) {
        ts_variation variation;
        TS_TRY(ts_setting_parse(call->arena, "--vary", given->items[i]->text, &variation.path,
                                &variation.values, err));
        if (variation.values->kind != TS_NODE_LIST || variation.values->count == 0)
            return ts_bad_input(err, given->where,
                                "%s needs a list of values, as in '%s=[A, B, C]'", variation.path,
                                variation.path);
        TS_PUSH(call->arena, sweep->variations) = variation;
    }
    return TS_OK;
}

static ts_status read_part(const ts_invocation *call, ts_sweep *sweep, ts_error *err)
{
    const ts_node *part = ts_option_value(call, "part");
    const char *slash = part ? strchr(part->text, '/') : NULL;
    if (!part)
        return TS_OK;
    if (!slash)
        return ts_bad_input(err, part->where, "a part is I/N, such as 1/4");
    TS_TRY(ts_read_integer(ts_node_scalar(call->arena, slash + 1, part->where), "N", 1,
                           TS_MAX_SWEEP_ROWS, &sweep->part_count, err));
    const char *number = ts_substring(call->arena, part->text, (size_t)(slash - part->text));
    return ts_read_integer(ts_node_scalar(call->arena, number, part->where), "I", 1,
                           sweep->part_count, &sweep->part, err);
}

static ts_status run(ts_invocation *call, json_t *report, ts_verdict *verdict, ts_error *err)
{
    (void)verdict;
    const ts_overrides overrides = ts_option_overrides(call);
    const ts_node *document;
    ts_sweep sweep = {.part = 1, .part_count = 1};
    if (ts_option_value(call, "csv") && ts_option_value(call, "json"))
        return ts_bad_input(err, TS_NOWHERE, "give either --csv or --json");
    TS_TRY(read_variations(call, &sweep, err));
    TS_TRY(read_part(call, &sweep, err));
    TS_TRY(ts_yaml_load(call->arena, call->operands[0], TS_NOWHERE, &document, err));
    TS_TRY(ts_overrides_apply(call->arena, document, &overrides, &document, err));
    /* A CSV file cannot say that it was cut short, so there Ctrl-C just ends the command. */
    static const atomic_bool never = false;
    const atomic_bool *interrupted = ts_option_value(call, "csv") ? &never : ts_catch_interrupt();
    TS_TRY(ts_sweep_run(call->arena, document, &sweep, interrupted, err));
    ts_report_sweep(call->arena, report, &sweep);
    ts_put_flag(report, "interrupted", *interrupted);
    if (ts_option_value(call, "csv"))
        ts_put_text(report, "format", "csv");
    return TS_OK;
}

const ts_command ts_sweep_command = {
    .name = "sweep",
    .operands = "JOB",
    .summary = "Estimate a job under every combination of some values.",
    .options =
        (const ts_option[]){
            {"vary", "KEY.PATH=[A,B]", "the values of one key, as for --set; may be repeated"},
            {"topology", "T", "use this slice instead of the job's"},
            {"csv", NULL, "print the table as CSV"},
            {"part", "I/N", "only the Ith of N shares of the rows, for job arrays"},
            {"html", "FILE", "write a page with a chart"},
            {NULL, NULL, NULL},
        },
    .examples =
        (const char *const[]){
            "tpuslice sweep jobs/models/fsdp.yaml --vary 'sizes.batch=[512, 4096, 32768]'",
            "tpuslice sweep jobs/matmul.yaml --vary 'topology=[v5e-16, v6e-16]' --csv", NULL},
    .run = run,
    .print = ts_print_sweep,
};
