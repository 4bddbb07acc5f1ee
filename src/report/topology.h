/* The report of `tpuslice topology`. */
#pragma once
#include "hardware/machine.h"
#include "report/json.h"
#include <stdio.h>

typedef struct ts_topology_view {
    const ts_slice *slice;
    const ts_machine *machine; /* A mesh to show on it, or null. */
    bool has_path;
    int32_t path[2];
} ts_topology_view;

void ts_report_topology(ts_arena *arena, const ts_topology_view *view, json_t *report);
void ts_print_topology(ts_arena *arena, const json_t *report, FILE *out);

/** Appends lines of at most TS_SCREEN_COLUMNS, and a legend, to a JSON array. */
void ts_draw_topology(ts_arena *arena, const ts_topology_view *view, json_t *lines);
