/* Why a program hangs: `deadlock` or `race` in a report. */
#pragma once
#include "clock/hang.h"
#include "report/json.h"
#include <stdio.h>

/** "deadlock" or "race". */
const char *ts_hang_status(const ts_hang *hang);
void ts_report_hang(ts_arena *arena, json_t *report, const ts_program *program,
                    const ts_hang *hang);
/** Prints nothing if the report has neither. */
void ts_print_hang(ts_arena *arena, const json_t *report, FILE *out);
