/* Reductions by one operation that may go in any order. Floats are totalled in f64. */
#pragma once
#include "vpu/lanes.h"
#include "vpu/op.h"

typedef union ts_totals {
    _Alignas(64) double reals[TS_LANES];
    int64_t integers[TS_LANES];
} ts_totals;

/** The one operation of such a reduction, or TS_SCALAR_KIND_COUNT for any other formula. */
ts_scalar_kind ts_plain_reduction(const ts_formula *formula);

/** The operation, and the dtype of its results. */
typedef struct ts_plain {
    ts_scalar_kind kind;
    ts_dtype dtype;
} ts_plain;

void ts_totals_begin(ts_totals *totals, const ts_array *initial, int64_t count);

/** Each lane joins its own total. */
void ts_totals_fold(ts_plain plain, ts_totals *totals, const ts_lanes *values, int64_t count);

/** All of a region joins total number `index`. */
void ts_totals_fold_row(ts_plain plain, ts_totals *totals, int64_t index, const ts_array *input,
                        const ts_region *row);

/** Rounded to the dtype. */
void ts_totals_read(ts_plain plain, const ts_totals *totals, ts_lanes *to, int64_t count);
