/* The trace and the page's pictures, for a program that has been timed. */
#pragma once
#include "clock/clock.h"
#include "program/memory.h"
#include "report/json.h"

typedef struct ts_views {
    bool page;
    const char *trace_path;      /* Or null. */
    const ts_node *traced_chips; /* "0-3,8", or null for the first few. */
} ts_views;

/** Writes the trace, and adds the report's `scene`. `memory` may be null. */
ts_status ts_views_make(ts_arena *arena, json_t *report, ts_views views, const ts_program *program,
                        const ts_timing *timing, const ts_memory *memory, ts_error *err);
