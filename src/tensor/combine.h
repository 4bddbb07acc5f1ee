/* The arithmetic inside a collective. */
#pragma once
#include "tensor/dtype.h"

typedef enum ts_reduction {
    TS_REDUCE_SUM,
    TS_REDUCE_MAX,
    TS_REDUCE_MIN,
    TS_REDUCE_PRODUCT,
    TS_REDUCTION_COUNT,
} ts_reduction;

extern const char *const ts_reduction_names[TS_REDUCTION_COUNT];

/** total[i] = total[i] op part[i], rounded to the dtype. Commutative to the bit; NaN spreads;
 *  integers wrap; on bool, sum and max are "or", and min and product "and". */
void ts_combine(void *total, const void *part, int64_t count, ts_dtype dtype,
                ts_reduction reduction);
