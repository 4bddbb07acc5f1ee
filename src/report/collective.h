/* The report of `tpuslice collective`. */
#pragma once
#include "report/json.h"
#include "trial/trial.h"
#include <stdio.h>

void ts_report_trial(ts_arena *arena, json_t *report, const ts_trial *trial,
                     const ts_trial_result *result);
void ts_print_trial(ts_arena *arena, const json_t *report, FILE *out);

/** Adds `explain`: the first group's messages and holdings, step by step. */
ts_status ts_report_explanation(ts_arena *arena, json_t *report, const ts_exchange *exchange,
                                ts_error *err);
void ts_print_explanation(ts_arena *arena, const json_t *explanation, FILE *out);
