/* Chrome trace events, for Perfetto: a process a chip, and a track for each unit and port. */
#pragma once
#include "program/program.h"
#include "report/json.h"

/** Times the program again, observing it. Says in the report's `trace` how many chips it holds. */
ts_status ts_trace_write(ts_arena *arena, json_t *report, const ts_program *program,
                         const ts_node *chips, const char *path, ts_error *err);
