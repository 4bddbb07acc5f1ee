/* The report of `tpuslice mxu`. */
#pragma once
#include "mxu/stepper.h"
#include "report/json.h"
#include <stdio.h>

void ts_report_mxu(json_t *report, const ts_systolic_array *array, ts_product_sizes sizes);
/** Steps the array, and adds its result if that is small. With `frames`, also every cycle. */
void ts_report_stepping(ts_arena *arena, json_t *report, ts_stepping stepping, json_t *frames);
void ts_print_mxu(ts_arena *arena, const json_t *report, FILE *out);
