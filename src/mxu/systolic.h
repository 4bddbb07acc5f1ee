/* Cycles and memory accesses of C[m, n] = A[m, k] B[k, n] on one systolic array, in closed form. */
#pragma once
#include "mxu/product.h"

/** What stays in the cells: a tile of B, of C, or of A. */
typedef enum ts_dataflow {
    TS_WEIGHT_STATIONARY,
    TS_OUTPUT_STATIONARY,
    TS_INPUT_STATIONARY,
    TS_DATAFLOW_COUNT,
} ts_dataflow;

extern const char *const ts_dataflow_names[TS_DATAFLOW_COUNT]; /* "ws", "os", "is" */

typedef struct ts_systolic_array {
    int64_t rows, columns;
    ts_dataflow dataflow;
    bool overlap; /* A tile is loaded, and enters the array, behind the one before. */
} ts_systolic_array;

/** How a product lies on an array. */
typedef struct ts_folding {
    int64_t down, across; /* The sizes that lie along the array's rows and columns. */
    int64_t streamed;     /* The third, which passes through each tile a row a cycle. */
    int64_t tiles_down, tiles_across, tiles;
    int64_t load_cycles; /* Of one tile. */
} ts_folding;

ts_folding ts_systolic_fold(const ts_systolic_array *array, ts_product_sizes sizes);

/** Elements that cross between SRAM and the array; the zeros of padding do not. */
typedef struct ts_sram_accesses {
    int64_t left_reads, right_reads;
    int64_t result_reads; /* Partial sums, fetched to be added to. */
    int64_t result_writes;
} ts_sram_accesses;

/** Counts stick at INT64_MAX. cycles = load + fill + streaming + drain. */
typedef struct ts_systolic_count {
    int64_t cycles;
    int64_t load_cycles;      /* Waiting for a stationary tile. */
    int64_t fill_cycles;      /* The skew down the rows. */
    int64_t streaming_cycles; /* With a row entering; padding wastes some of them. */
    int64_t drain_cycles;     /* The skew across the columns. */
    ts_sram_accesses sram;
} ts_systolic_count;

/** For sizes of at least 1. */
ts_systolic_count ts_systolic_cycles(const ts_systolic_array *array, ts_product_sizes sizes);
