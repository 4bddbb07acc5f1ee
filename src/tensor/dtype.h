/* Element types. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum ts_dtype {
    TS_BOOL,
    TS_INT4, /* One int8_t an element on the host; four bits in the model. */
    TS_INT8,
    TS_UINT8,
    TS_INT16,
    TS_UINT16,
    TS_INT32,
    TS_UINT32,
    TS_INT64,
    TS_UINT64,
    TS_F8E4M3, /* The variant with no infinity: JAX's float8_e4m3fn. */
    TS_F8E5M2,
    TS_F16,
    TS_BF16,
    TS_F32,
    TS_DTYPE_COUNT,
} ts_dtype;

const char *ts_dtype_name(ts_dtype dtype); /* "bf16", "int8", "f32" */

/** Takes our names and those of NumPy, JAX and HLO, in any case. */
bool ts_dtype_parse(const char *name, ts_dtype *dtype);

size_t ts_dtype_host_bytes(ts_dtype dtype);
int ts_dtype_bits(ts_dtype dtype);
bool ts_dtype_is_float(ts_dtype dtype);
bool ts_dtype_is_signed(ts_dtype dtype);

/** Modelled bytes of so many elements, unpadded; sticks at INT64_MAX. */
int64_t ts_dtype_bytes(ts_dtype dtype, int64_t elements);

/** Of a float type: the largest relative error of one rounding, and the range of normal values. */
double ts_dtype_roundoff(ts_dtype dtype);
double ts_dtype_smallest(ts_dtype dtype);
double ts_dtype_largest(ts_dtype dtype);
