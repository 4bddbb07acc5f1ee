/* Rows times a few columns, which would leave most of a panel's lanes idle. The rows are read
 * where they lie. The arithmetic is that of kernel/kernel.h. */
#pragma once
#include "mxu/matrix.h"

enum {
    TS_MOST_DOT_COLUMNS = 4,
};

typedef struct ts_dots {
    ts_slab left;
    ts_dtype dtype;    /* Of the left: f32, bf16 or int8. */
    const void *right; /* TS_MOST_DOT_COLUMNS columns, one after another, as float or int16. */
    ts_slab sums;
    int64_t depth;
    bool first; /* The sums hold nothing yet. */
} ts_dots;

typedef void ts_dots_function(const ts_dots *dots);

ts_dots_function ts_dots_int8, ts_dots_float_avx2;
