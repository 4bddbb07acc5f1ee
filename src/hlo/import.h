/* Per-device HLO text, lowered into a program. */
#pragma once
#include "program/program.h"

typedef struct ts_hlo_module ts_hlo_module;

ts_status ts_hlo_load(ts_arena *arena, const char *path, ts_where named_at,
                      const ts_hlo_module **module, ts_error *err);

/** The same from memory. `text` has a null after its bytes; it and `file_name` are borrowed. */
ts_status ts_hlo_parse(ts_arena *arena, const char *text, size_t bytes, const char *file_name,
                       const ts_hlo_module **module, ts_error *err);

typedef struct ts_hlo_call {
    ts_where where;
    int32_t input_count;
    const int32_t *inputs; /* One value for each parameter. */
    ts_precision precision;
    const bool *only;
    const ts_node *custom_calls; /* The step's costs by call target, or null. */
} ts_hlo_call;

/** Appends the entry computation. The partition id is the mesh position. */
ts_status ts_hlo_lower(ts_program *program, const ts_hlo_module *module, const ts_hlo_call *call,
                       const int32_t **outputs, int32_t *output_count, ts_error *err);
