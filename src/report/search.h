/* The reports of `tpuslice search` and `tpuslice sweep`. */
#pragma once
#include "report/json.h"
#include "search/search.h"
#include "search/sweep.h"
#include <stdio.h>

/** A judged job's status, times and memory. */
void ts_report_judged(json_t *entry, const ts_judged *job);

/** Lists the `top` fastest, and the fastest on every other slice. */
void ts_report_search(ts_arena *arena, json_t *report, const ts_search *search, int32_t top);
void ts_print_search(ts_arena *arena, const json_t *report, FILE *out);

void ts_report_sweep(ts_arena *arena, json_t *report, const ts_sweep *sweep);
/** As CSV if the report's `format` says so. */
void ts_print_sweep(ts_arena *arena, const json_t *report, FILE *out);
