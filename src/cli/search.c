/* tpuslice search */
#include "report/search.h"
#include "base/file.h"
#include "base/numbers.h"
#include "cli/command.h"
#include "config/read.h"
#include <string.h>

static ts_status read_documents(const ts_invocation *call, ts_search_options *options,
                                ts_error *err)
{
    const ts_node *slices = ts_option_values(call, "topology"), *document;
    options->document_count = (int32_t)ts_max(slices->count, 1);
    const ts_node **documents = TS_NEW_ARRAY(call->arena, const ts_node *, options->document_count);
    options->documents = documents;
    TS_TRY(ts_yaml_load(call->arena, call->operands[0], TS_NOWHERE, &document, err));
    for (int32_t i = 0; i < options->document_count; i++) {
        ts_overrides overrides = ts_option_overrides(call);
        overrides.topology = slices->count > 0 ? slices->items[i]->text : NULL;
        TS_TRY(ts_overrides_apply(call->arena, document, &overrides, &documents[i], err));
        if (slices->count > 0)
            documents[i] = ts_job_refitted(call->arena, documents[i]);
    }
    return TS_OK;
}

static ts_status run(ts_invocation *call, json_t *report, ts_verdict *verdict, ts_error *err)
{
    ts_search_options options = {.effort = 1, .show_progress = true};
    ts_search search;
    int64_t top = 8;
    TS_TRY(ts_read_number(ts_option_value(call, "effort"), "the effort", 0.01, 1000,
                          &options.effort, err));
    TS_TRY(ts_read_integer(ts_option_value(call, "top"), "the number of rows", 1, 1000, &top, err));
    TS_TRY(read_documents(call, &options, err));
    options.interrupted = ts_catch_interrupt();
    TS_TRY(ts_search_run(call->arena, &options, &search, err));
    ts_report_search(call->arena, report, &search, (int32_t)top);
    ts_put_flag(report, "interrupted", *options.interrupted);
    if (search.finalists.count == 0) {
        *verdict = ts_get(report, "least_excess_bytes") ? TS_VERDICT_OUT_OF_HBM : TS_VERDICT_HANG;
        return TS_OK;
    }
    const char *path = ts_option_text(call, "emit");
    const char *text =
        path ? ts_job_text(call->arena, search.finalists.items->judged.document) : NULL;
    return path ? ts_file_write(call->arena, path, text, strlen(text), err) : TS_OK;
}

const ts_command ts_search_command = {
    .name = "search",
    .operands = "JOB",
    .summary = "Find the fastest mesh, shardings, placement and algorithms that fit.",
    .options =
        (const ts_option[]){
            {"emit", "FILE", "write the winner as a job file"},
            {"topology", "T", "search on this slice instead; repeat it to compare slices"},
            {"top", "N", "how many candidates to list; 8 by default"},
            {"effort", "FACTOR", "search so many times longer; 1 by default"},
            {"html", "FILE", "write a page with a chart"},
            {NULL, NULL, NULL},
        },
    .examples =
        (const char *const[]){
            "tpuslice search jobs/models/megatron_mlp.yaml --emit best.yaml",
            "tpuslice search jobs/matmul.yaml --topology v4:4x4x8:twisted --topology v5e-128",
            NULL},
    .run = run,
    .print = ts_print_search,
};
