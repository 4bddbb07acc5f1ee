/* tpuslice run and tpuslice estimate */
#include "report/job.h"
#include "api/perform.h"
#include "cli/command.h"
#include "config/read.h"

static ts_status perform(ts_invocation *call, json_t *report, ts_verdict *verdict, ts_error *err)
{
    ts_job_order order = {.path = call->operands[0],
                          .overrides = ts_option_overrides(call),
                          .run = {.output_dir = ts_option_text(call, "output-dir"),
                                  .verify = !ts_option_value(call, "no-verify")},
                          .views = ts_option_views(call),
                          .show_progress = true};
    TS_TRY(ts_read_number(ts_option_value(call, "pace"), "the factor", 0, TS_MAX_PACE,
                          &order.run.pace, err));
    if (ts_option_value(call, "all"))
        ts_put_flag(report, "all_rows", true);
    return ts_job_perform(call->arena, call->world, &order, report, verdict, err);
}

/* `estimate` takes those after the first three. */
static const ts_option options[] = {
    {"output-dir", "DIR", "write each output as DIR/NAME.npy"},
    {"pace", "FACTOR", "let the modelled delays pass in real time, so many times slower"},
    {"no-verify", NULL, "skip the checks of values"},
    {"topology", "T", "use this slice instead of the job's"},
    {"all", NULL, "print every step and note, not just a screenful"},
    {"html", "FILE", "write the report as a page with pictures"},
    {"trace", "FILE", "write a trace for Perfetto"},
    {"trace-chips", "LIST", "the chips to trace, such as 0-3,8; by default, up to 64"},
    {NULL, NULL, NULL},
};

const ts_command ts_run_command = {
    .name = "run",
    .operands = "JOB",
    .summary = "Compute a job's values, check them, and report its modelled time.",
    .options = options,
    .examples =
        (const char *const[]){"mpirun -n 16 tpuslice run jobs/matmul.yaml",
                              "tpuslice run jobs/matmul.yaml --output-dir out --set planner=best",
                              NULL},
    .run = perform,
    .print = ts_print_job,
    .uses_ranks = true,
};

const ts_command ts_estimate_command = {
    .name = "estimate",
    .operands = "JOB",
    .summary = "Give the same times, memory and hangs as run, with no data and no MPI.",
    .options = options + 3,
    .examples =
        (const char *const[]){
            "tpuslice estimate jobs/matmul.yaml --topology v6e-16 --html report.html",
            "tpuslice estimate jobs/models/llama3_70b_train.yaml --json", NULL},
    .run = perform,
    .print = ts_print_job,
};
