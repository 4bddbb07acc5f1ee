/* A systolic array, cell by cell and cycle by cycle. It shares no arithmetic with mxu/systolic.h,
 * so each checks the other. */
#pragma once
#include "mxu/systolic.h"

/** A value on its way through the cells, with the place in the product that it is for. */
typedef struct ts_flow {
    bool valid;
    int32_t tile, index; /* `index` counts along the streamed dimension. */
    double value;
} ts_flow;

typedef struct ts_array_cell {
    double held; /* The stationary value or, with output-stationary, the sum so far. */
    double next_held;
    ts_flow sideways; /* What it multiplied in this cycle, and passes right. */
    ts_flow down;     /* A partial sum or, with output-stationary, the other operand. */
} ts_array_cell;

/** Matrices are row-major, and the result starts as zeros. */
typedef struct ts_stepping {
    ts_systolic_array array;
    ts_product_sizes sizes; /* With a batch of 1. */
    const double *left, *right;
    double *result;
    /** If not null, called after each cycle with the cells in row-major order. */
    void (*watch)(void *context, const ts_array_cell *cells);
    void *context;
} ts_stepping;

/** Returns the cycles until the last sum has left. */
int64_t ts_systolic_step(ts_arena *scratch, const ts_stepping *stepping, ts_sram_accesses *sram);
