/* A product of int16 matrices in half the multiplications, by Winograd's inner product (1968):
 *
 *     a x + b y = (a + y)(b + x) - a b - x y
 *
 * The last two terms belong to a row alone and to a column alone. It suits processors that add
 * faster than they multiply. No element may pass 2^14 - 1 in magnitude. */
#pragma once
#include "mxu/matrix.h"

enum {
    TS_HALVING_WIDTH = 32,    /* Columns come in multiples of this. */
    TS_HALVING_MULTIPLE = 32, /* And depth in multiples of this. */
};

typedef struct ts_halving {
    ts_slab left;       /* Its columns are the depth. */
    const char *right;  /* Panels of the width above, side by side, in which two k share a word. */
    ts_slab sums;       /* int32 */
    uint32_t *row_work; /* Room for a word a row. */
    bool first;         /* The sums hold nothing yet. */
} ts_halving;

typedef void ts_halving_function(const ts_halving *product);

ts_halving_function ts_halving_avx2;
