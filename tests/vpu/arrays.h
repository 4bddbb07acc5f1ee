/* Arrays for tests of the vector unit. */
#pragma once
#include "base/numbers.h"
#include "support/testing.h"
#include "tensor/convert.h"
#include "tensor/fill.h"
#include "vpu/formula.h"

#define SHAPE(...) ((ts_shape){TS_COUNT_OF(((int64_t[]){__VA_ARGS__})), {__VA_ARGS__}})
#define SCALAR ((ts_shape){0})
#define VALUES(...) ((const double[]){__VA_ARGS__})

static inline ts_array blank(ts_dtype dtype, ts_shape shape)
{
    return ts_array_create(test_arena(), dtype, &shape);
}

static inline ts_array array_of(ts_dtype dtype, ts_shape shape, const double *values)
{
    const ts_array array = blank(dtype, shape);
    ts_convert_from_f64(array.data, dtype, values, ts_shape_elements(&shape));
    return array;
}

static inline ts_array random_array(ts_dtype dtype, ts_shape shape, uint64_t seed)
{
    const ts_array array = blank(dtype, shape);
    if (ts_shape_elements(&shape) > 0)
        ts_fill_random(&array, &shape, (int64_t[TS_MAX_RANK]){0}, seed, 2);
    return array;
}

static inline double *values_of(const ts_array *array)
{
    const int64_t count = ts_shape_elements(&array->shape);
    double *values = TS_NEW_ARRAY(test_arena(), double, count);
    ts_convert_to_f64(values, array->data, array->dtype, count);
    return values;
}
