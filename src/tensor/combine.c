#include "tensor/combine.h"
#include "base/numbers.h"
#include "base/vectorized.h"
#include "tensor/convert.h"
#include <math.h>

enum {
    BLOCK = 1024,
};

const char *const ts_reduction_names[TS_REDUCTION_COUNT] = {"sum", "max", "min", "product"};

#define EACH(expression)                                                                           \
    for (int64_t i = 0; i < count; i++)                                                            \
        a[i] = (expression);                                                                       \
    return

/* Processors differ in which NaN they pass on. */
static inline float one_nan(float value)
{
    return value == value ? value : NAN;
}

/* +0 is larger than -0, so that the order of the operands never shows. */
static inline float larger(float a, float b)
{
    const float tie = a == b ? ts_f32_from_bits(ts_bits_of_f32(a) & ts_bits_of_f32(b)) : NAN;
    return a > b ? a : b > a ? b : tie;
}

TS_VECTORIZED static void combine_floats(float *restrict a, const float *restrict b, int64_t count,
                                         ts_reduction reduction)
{
    switch (reduction) {
    case TS_REDUCE_SUM:
        EACH(one_nan(a[i] + b[i]));
    case TS_REDUCE_MAX:
        EACH(larger(a[i], b[i]));
    case TS_REDUCE_MIN:
        EACH(one_nan(-larger(-a[i], -b[i])));
    default:
        EACH(one_nan(a[i] * b[i]));
    }
}

/* Flipping the top bit makes unsigned order serve for signed values. */
TS_VECTORIZED static void combine_integers(uint64_t *restrict a, const uint64_t *restrict b,
                                           int64_t count, ts_reduction reduction, uint64_t flip)
{
    switch (reduction) {
    case TS_REDUCE_SUM:
        EACH(a[i] + b[i]);
    case TS_REDUCE_MAX:
        EACH((a[i] ^ flip) > (b[i] ^ flip) ? a[i] : b[i]);
    case TS_REDUCE_MIN:
        EACH((a[i] ^ flip) < (b[i] ^ flip) ? a[i] : b[i]);
    default:
        EACH(a[i] * b[i]);
    }
}

static void combine_block(void *total, const void *part, int64_t count, ts_dtype dtype,
                          ts_reduction reduction)
{
    union {
        float floats[BLOCK];
        uint64_t integers[BLOCK];
    } a, b;
    const ts_dtype wide = ts_dtype_is_float(dtype) ? TS_F32 : TS_UINT64;
    ts_convert(&a, wide, total, dtype, count);
    ts_convert(&b, wide, part, dtype, count);
    if (wide == TS_F32)
        combine_floats(a.floats, b.floats, count, reduction);
    else
        combine_integers(a.integers, b.integers, count, reduction,
                         (uint64_t)ts_dtype_is_signed(dtype) << 63);
    ts_convert(total, dtype, &a, wide, count);
}

void ts_combine(void *total, const void *part, int64_t count, ts_dtype dtype,
                ts_reduction reduction)
{
    if (dtype == TS_F32) {
        combine_floats(total, part, count, reduction);
        return;
    }
    const size_t bytes = ts_dtype_host_bytes(dtype);
    for (int64_t done = 0; done < count; done += BLOCK)
        combine_block((char *)total + (size_t)done * bytes,
                      (const char *)part + (size_t)done * bytes, ts_min(BLOCK, count - done), dtype,
                      reduction);
}
