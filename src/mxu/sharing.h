/* Which products of a call share operands. */
#pragma once
#include "mxu/block.h"

typedef struct ts_sharing {
    TS_LIST(ts_grid) grids; /* Each distinct pair of operands is in exactly one. */
    int32_t *same_as;       /* For each product, the first with the same operands. */
} ts_sharing;

/** With `swapped`, the grids' left operands are the arrays' right ones. */
ts_sharing ts_find_sharing(ts_arena *arena, const ts_product_arrays *arrays, int32_t count,
                           bool swapped);
