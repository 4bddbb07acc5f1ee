/* HBM on the fullest device, from shapes alone. */
#pragma once
#include "program/program.h"

typedef struct ts_live_buffer {
    int32_t value;               /* -1 for a collective's own buffers. */
    int32_t count;               /* Of alike buffers, such as a weight's layers. */
    int64_t bytes, padded_bytes; /* Of each. */
    int inflated_dim;            /* The dimension that padding inflates most, or -1. */
} ts_live_buffer;

typedef struct ts_memory {
    int64_t capacity_bytes;
    int64_t peak_bytes;
    int32_t peak_instruction;        /* -1 for the start. */
    int64_t *bytes_during;           /* Each instruction. */
    TS_LIST(ts_live_buffer) largest; /* At the peak, largest first; a few. */
} ts_memory;

ts_memory ts_program_memory(ts_arena *arena, const ts_program *program);
/** The dimension that padding to tiles inflates most, or -1. */
int ts_inflated_dim(const ts_chip *chip, const ts_value *value);
