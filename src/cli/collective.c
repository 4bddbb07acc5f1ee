#include "report/collective.h"
#include "cli/command.h"

static ts_trial_options read_options(const ts_invocation *call)
{
    return (ts_trial_options){.kind = call->operands[0],
                              .topology = ts_option_text(call, "topology"),
                              .bytes = ts_option_text(call, "bytes"),
                              .factor = ts_option_text(call, "factor"),
                              .algorithm = ts_option_text(call, "algorithm"),
                              .mesh = ts_option_text(call, "mesh"),
                              .placement = ts_option_text(call, "placement"),
                              .axes = ts_option_text(call, "axes"),
                              .faults = ts_option_text(call, "faults"),
                              .dtype = ts_option_text(call, "dtype"),
                              .reduction = ts_option_text(call, "reduction"),
                              .root = ts_option_text(call, "root"),
                              .shift = ts_option_text(call, "shift"),
                              .run_limit = ts_option_text(call, "run-limit"),
                              .estimate = ts_option_value(call, "estimate"),
                              .explain = ts_option_value(call, "explain")};
}

static ts_status read_trial(const ts_invocation *call, const ts_trial_options *options,
                            ts_trial *trial, ts_error *err)
{
    if (!options->topology)
        return ts_bad_input(err, TS_NOWHERE,
                            "collective needs a slice; add --topology, as in --topology v5e-16");
    const ts_slice *slice;
    TS_TRY(ts_option_slice(call, options->topology, &slice, err));
    TS_TRY(ts_trial_read(call->arena, slice, options, NULL, trial, err));
    if (ts_option_value(call, "trace") && ts_trial_row_count(trial) > 1)
        return ts_bad_input(err, TS_NOWHERE,
                            "--trace follows one algorithm at one size; name just one of each");
    return TS_OK;
}

static ts_status run(ts_invocation *call, json_t *report, ts_verdict *verdict, ts_error *err)
{
    const ts_trial_options options = read_options(call);
    ts_trial trial;
    ts_trial_result result;
    TS_TRY(ts_world_agree(call->world, read_trial(call, &options, &trial, err), err));
    TS_TRY(ts_trial_run(call->arena, call->world, &trial, &result, err));
    if (ts_world_rank(call->world) != 0)
        return TS_OK;
    *verdict = result.verdict;
    ts_report_trial(call->arena, report, &trial, &result);
    const ts_trial_row *row = &result.rows.items[result.shown];
    if (options.explain)
        TS_TRY(ts_report_explanation(call->arena, report, row->exchange, err));
    return ts_views_make(call->arena, report, ts_option_views(call), row->program, &result.timing,
                         NULL, err);
}

static const ts_option options[] = {
    {"topology", "T", "the slice: v5e-16, v4:4x4x8, ring:8, torus:4x4, or a file"},
    {"bytes", "N|FIRST:LAST",
     "the larger of a chip's input and output, such as 64K; 1M by default"},
    {"factor", "N", "from one size of a range to the next; 2 by default"},
    {"algorithm", "NAME,...|all", "by default the topology's own, or else auto, the fastest"},
    {"axes", "x,y", "the mesh axes that take part; all by default"},
    {"mesh", "data=4,model=16", "a logical mesh; by default the slice's own x, y and z"},
    {"placement", "P", "jax, best, row_major, or a mapping as in a job"},
    {"faults", "LIST", "slow or dead chips and links, as in a job"},
    {"dtype", "DTYPE", "f32 by default"},
    {"reduction", "sum|max|min", "sum by default"},
    {"root", "N", "the member that broadcasts; 0 by default"},
    {"shift", "N", "how many places a ppermute moves; 1 by default"},
    {"estimate", NULL, "only time it, with no data"},
    {"run-limit", "BYTES", "estimate rows with more data on all chips; 512M in a table of several"},
    {"explain", NULL, "show which chip holds which chunk after each step"},
    {"trace", "FILE", "write a trace for Perfetto"},
    {"trace-chips", "LIST", "the chips to trace, such as 0-3,8; by default, up to 64"},
    {"html", "FILE", "write a page with a chart, or with one row an animation"},
    {NULL, NULL, NULL},
};

static const char *const examples[] = {
    "tpuslice collective all_reduce --topology v5e-16 --bytes 1K:64M --factor 16 --algorithm all",
    "tpuslice collective all_gather --topology ring:4 --algorithm ring --explain",
    "tpuslice collective all_to_all --topology v5p:16x16x16 --bytes 1G --estimate",
    NULL,
};

const ts_command ts_collective_command = {
    .name = "collective",
    .operands = "KIND",
    .summary = "Time, check and compare algorithms for all_gather, reduce_scatter, all_reduce, "
               "all_to_all, broadcast, ppermute or barrier.",
    .options = options,
    .examples = examples,
    .run = run,
    .print = ts_print_trial,
    .uses_ranks = true,
};
