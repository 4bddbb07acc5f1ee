/* Rows times a few columns, which would leave most of a panel's lanes idle. The rows are read
 * where they lie. The arithmetic is that of kernel/kernel.h. */
#pragma once
#include "mxu/matrix.h"

typedef struct ts_dots {
    ts_slab left;
    ts_dtype dtype; /* Of the left: f32, bf16 or int8. */
    /* For int8, int16 columns one after another. Otherwise rows of floats, padded with zeros to a
     * power of two. */
    const void *right;
    ts_slab sums;
    int64_t depth;
    bool first; /* The sums hold nothing yet. */
} ts_dots;

typedef struct ts_dots_kernel {
    void (*multiply)(const ts_dots *dots);
    int64_t most_columns;
} ts_dots_kernel;

extern const ts_dots_kernel ts_dots_int8, ts_dots_float_avx2, ts_dots_float_avx512;
