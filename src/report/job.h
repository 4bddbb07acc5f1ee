/* The report of `run` and `estimate`. docs/reports.md lists its keys. */
#pragma once
#include "estimate/alternatives.h"
#include "report/json.h"
#include "runtime/run.h"
#include <stdio.h>

/** `ran` is null for an estimate. */
typedef struct ts_job_outcome {
    const ts_estimate *estimate;
    ts_alternatives alternatives;
    const ts_run_result *ran;
} ts_job_outcome;

/** "ok", "deadlock", "race" or "out_of_memory". */
const char *ts_estimate_status(const ts_estimate *estimate);
void ts_report_job(ts_arena *arena, json_t *report, const ts_job_outcome *outcome);
void ts_print_job(ts_arena *arena, const json_t *report, FILE *out);

/* Its parts. */

/** `steps`, `collectives` and `mxu`. */
void ts_report_steps(ts_arena *arena, json_t *report, const ts_job_outcome *outcome);
/** `hbm` and `tensors`. */
void ts_report_memory(ts_arena *arena, json_t *report, const ts_estimate *estimate);
/** `alignment`, `ici` and `critical_path`. */
void ts_report_links(ts_arena *arena, json_t *report, const ts_estimate *estimate);
/** Appends to `warnings` or `notes`. */
void ts_report_note(ts_arena *arena, json_t *report, ts_note note);
/** "matmul c" */
const char *ts_instruction_title(ts_arena *arena, const ts_program *program, int32_t instruction);
void ts_print_steps(ts_arena *arena, const json_t *report, FILE *out);
