#include "tensor/convert.h"
#include "base/numbers.h"
#include "base/vectorized.h"
#include "tensor/small_float.h"

/* Floats pass through f32 and integers through int64, a block at a time. */
enum {
    BLOCK = 512,
};

#define EACH(to_type, from_type, expression)                                                       \
    for (int64_t i = 0; i < count; i++) {                                                          \
        const from_type x = ((const from_type *)from)[i];                                          \
        ((to_type *)to)[i] = (to_type)(expression); /* NOLINT(bugprone-macro-parentheses) */       \
    }                                                                                              \
    return

TS_VECTORIZED static void widen_floats(float *restrict to, const void *restrict from,
                                       ts_dtype dtype, int64_t count)
{
    switch (dtype) {
    case TS_F8E4M3:
        EACH(float, uint8_t, ts_small_float_decode(TS_FORMAT_E4M3, x));
    case TS_F8E5M2:
        EACH(float, uint8_t, ts_small_float_decode(TS_FORMAT_E5M2, x));
    case TS_F16:
        EACH(float, uint16_t, ts_small_float_decode(TS_FORMAT_F16, x));
    case TS_BF16:
        EACH(float, uint16_t, ts_f32_from_bf16(x));
    case TS_INT4:
    case TS_INT8:
        EACH(float, int8_t, x);
    case TS_BOOL:
    case TS_UINT8:
        EACH(float, uint8_t, x);
    case TS_INT16:
        EACH(float, int16_t, x);
    case TS_UINT16:
        EACH(float, uint16_t, x);
    case TS_INT32:
        EACH(float, int32_t, x);
    case TS_UINT32:
        EACH(float, uint32_t, x);
    case TS_INT64:
        EACH(float, int64_t, x);
    case TS_UINT64:
        EACH(float, uint64_t, x);
    default:
        EACH(float, float, x);
    }
}

static inline double saturate(double value, double least, double most)
{
    const double number = value == value ? value : 0;
    return number < least ? least : number > most ? most : number;
}

TS_VECTORIZED static void truncate_doubles(void *restrict to, ts_dtype dtype,
                                           const double *restrict from, int64_t count)
{
    switch (dtype) {
    case TS_BOOL:
        EACH(uint8_t, double, x != 0);
    case TS_INT4:
        EACH(int8_t, double, saturate(x, -8, 7));
    case TS_INT8:
        EACH(int8_t, double, saturate(x, INT8_MIN, INT8_MAX));
    case TS_UINT8:
        EACH(uint8_t, double, saturate(x, 0, UINT8_MAX));
    case TS_INT16:
        EACH(int16_t, double, saturate(x, INT16_MIN, INT16_MAX));
    case TS_UINT16:
        EACH(uint16_t, double, saturate(x, 0, UINT16_MAX));
    case TS_INT32:
        EACH(int32_t, double, saturate(x, INT32_MIN, INT32_MAX));
    case TS_UINT32:
        EACH(uint32_t, double, saturate(x, 0, UINT32_MAX));
    case TS_INT64:
        EACH(int64_t, double, x >= 0x1p63 ? INT64_MAX : (int64_t)saturate(x, -0x1p63, 0x1p63));
    default:
        EACH(uint64_t, double,
             x >= 0x1p64   ? UINT64_MAX
             : x >= 0x1p63 ? (uint64_t)(x - 0x1p63) | UINT64_C(1) << 63
                           : (uint64_t)saturate(x, 0, 0x1p63));
    }
}

TS_VECTORIZED static void narrow_floats(void *restrict to, ts_dtype dtype,
                                        const float *restrict from, int64_t count)
{
    switch (dtype) {
    case TS_F8E4M3:
        EACH(uint8_t, float, ts_small_float_encode(TS_FORMAT_E4M3, x));
    case TS_F8E5M2:
        EACH(uint8_t, float, ts_small_float_encode(TS_FORMAT_E5M2, x));
    case TS_F16:
        EACH(uint16_t, float, ts_small_float_encode(TS_FORMAT_F16, x));
    case TS_BF16:
        EACH(uint16_t, float, ts_bf16_from_f32(x));
    default:
        EACH(float, float, x);
    }
}

TS_VECTORIZED static void widen_integers(int64_t *restrict to, const void *restrict from,
                                         ts_dtype dtype, int64_t count)
{
    switch (dtype) {
    case TS_INT4:
    case TS_INT8:
        EACH(int64_t, int8_t, x);
    case TS_BOOL:
    case TS_UINT8:
        EACH(int64_t, uint8_t, x);
    case TS_INT16:
        EACH(int64_t, int16_t, x);
    case TS_UINT16:
        EACH(int64_t, uint16_t, x);
    case TS_INT32:
        EACH(int64_t, int32_t, x);
    case TS_UINT32:
        EACH(int64_t, uint32_t, x);
    default:
        EACH(int64_t, int64_t, x);
    }
}

TS_VECTORIZED static void narrow_integers(void *restrict to, ts_dtype dtype,
                                          const int64_t *restrict from, int64_t count)
{
    switch (dtype) {
    case TS_BOOL:
        EACH(uint8_t, int64_t, x != 0);
    case TS_INT4:
        EACH(int8_t, int64_t, ((x & 15) ^ 8) - 8);
    case TS_INT8:
    case TS_UINT8:
        EACH(uint8_t, int64_t, x);
    case TS_INT16:
    case TS_UINT16:
        EACH(uint16_t, int64_t, x);
    case TS_INT32:
    case TS_UINT32:
        EACH(uint32_t, int64_t, x);
    default:
        EACH(int64_t, int64_t, x);
    }
}

TS_VECTORIZED static void block_to_f64(double *restrict to, const void *restrict source,
                                       ts_dtype dtype, int64_t count)
{
    const void *from = source;
    float floats[BLOCK];
    switch (dtype) {
    case TS_INT32:
        EACH(double, int32_t, x);
    case TS_UINT32:
        EACH(double, uint32_t, x);
    case TS_INT64:
        EACH(double, int64_t, x);
    case TS_UINT64:
        EACH(double, uint64_t, x);
    case TS_F32:
        break;
    default:
        widen_floats(floats, source, dtype, count);
        from = floats;
    }
    EACH(double, float, x); // NOLINT(clang-analyzer-core.uninitialized.Assign): all were filled.
}

static void convert_block(void *to, ts_dtype to_dtype, const void *from, ts_dtype from_dtype,
                          int64_t count)
{
    if (ts_dtype_is_float(to_dtype)) {
        float floats[BLOCK];
        widen_floats(floats, from, from_dtype, count);
        narrow_floats(to, to_dtype, floats, count);
    } else if (ts_dtype_is_float(from_dtype)) {
        double doubles[BLOCK];
        block_to_f64(doubles, from, from_dtype, count);
        truncate_doubles(to, to_dtype, doubles, count);
    } else {
        int64_t integers[BLOCK];
        widen_integers(integers, from, from_dtype, count);
        narrow_integers(to, to_dtype, integers, count);
    }
}

void ts_convert(void *to, ts_dtype to_dtype, const void *from, ts_dtype from_dtype, int64_t count)
{
    const size_t to_bytes = ts_dtype_host_bytes(to_dtype);
    const size_t from_bytes = ts_dtype_host_bytes(from_dtype);
    if (count == 0)
        return;
    if (to_dtype == from_dtype)
        memcpy(to, from, (size_t)count * to_bytes);
    else if (to_dtype == TS_F32)
        widen_floats(to, from, from_dtype, count);
    else if (from_dtype == TS_F32 && ts_dtype_is_float(to_dtype))
        narrow_floats(to, to_dtype, from, count);
    else
        for (int64_t done = 0; done < count; done += BLOCK)
            convert_block((char *)to + (size_t)done * to_bytes, to_dtype,
                          (const char *)from + (size_t)done * from_bytes, from_dtype,
                          ts_min(BLOCK, count - done));
}

void ts_convert_to_f64(double *to, const void *from, ts_dtype from_dtype, int64_t count)
{
    const size_t from_bytes = ts_dtype_host_bytes(from_dtype);
    for (int64_t done = 0; done < count; done += BLOCK)
        block_to_f64(to + done, (const char *)from + (size_t)done * from_bytes, from_dtype,
                     ts_min(BLOCK, count - done));
}

void ts_convert_from_f64(void *to, ts_dtype to_dtype, const double *from, int64_t count)
{
    if (!ts_dtype_is_float(to_dtype)) {
        truncate_doubles(to, to_dtype, from, count);
        return;
    }
    /* By way of f32, as JAX takes a float64 array. */
    const size_t to_bytes = ts_dtype_host_bytes(to_dtype);
    for (int64_t done = 0; done < count; done += BLOCK) {
        float floats[BLOCK];
        const int64_t length = ts_min(BLOCK, count - done);
        for (int64_t i = 0; i < length; i++)
            floats[i] = (float)from[done + i];
        narrow_floats((char *)to + (size_t)done * to_bytes, to_dtype, floats, length);
    }
}
