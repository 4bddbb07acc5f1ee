#include "tensor/dtype.h"
#include "base/numbers.h"
#include <float.h>
#include <math.h>
#include <strings.h>

typedef struct dtype_facts {
    const char *names[5]; /* Ours first. */
    int bits;
    bool is_signed;
    int fraction_bits; /* 0 for an integer. */
    double smallest, largest;
} dtype_facts;

static const dtype_facts facts[TS_DTYPE_COUNT] = {
    [TS_BOOL] = {.names = {"bool", "pred"}, .bits = 8},
    [TS_INT4] = {.names = {"int4", "s4", "i4"}, .bits = 4, .is_signed = true},
    [TS_INT8] = {.names = {"int8", "s8", "i8"}, .bits = 8, .is_signed = true},
    [TS_UINT8] = {.names = {"uint8", "u8"}, .bits = 8},
    [TS_INT16] = {.names = {"int16", "s16", "i16"}, .bits = 16, .is_signed = true},
    [TS_UINT16] = {.names = {"uint16", "u16"}, .bits = 16},
    [TS_INT32] = {.names = {"int32", "s32", "i32"}, .bits = 32, .is_signed = true},
    [TS_UINT32] = {.names = {"uint32", "u32"}, .bits = 32},
    [TS_INT64] = {.names = {"int64", "s64", "i64"}, .bits = 64, .is_signed = true},
    [TS_UINT64] = {.names = {"uint64", "u64"}, .bits = 64},
    [TS_F8E4M3] =
        {{"fp8_e4m3", "fp8", "e4m3", "float8_e4m3fn", "f8e4m3fn"}, 8, true, 3, 0x1p-6, 448},
    [TS_F8E5M2] = {{"fp8_e5m2", "e5m2", "float8_e5m2", "f8e5m2"}, 8, true, 2, 0x1p-14, 57344},
    [TS_F16] = {{"f16", "float16", "fp16", "half"}, 16, true, 10, 0x1p-14, 65504},
    [TS_BF16] = {{"bf16", "bfloat16"}, 16, true, 7, FLT_MIN, 0x1.fep127},
    [TS_F32] = {{"f32", "float32", "fp32", "float"}, 32, true, 23, FLT_MIN, FLT_MAX},
};

const char *ts_dtype_name(ts_dtype dtype)
{
    return facts[dtype].names[0];
}

bool ts_dtype_parse(const char *name, ts_dtype *dtype)
{
    for (int i = 0; i < TS_DTYPE_COUNT; i++)
        for (int k = 0; k < TS_COUNT_OF(facts[i].names) && facts[i].names[k]; k++)
            if (strcasecmp(name, facts[i].names[k]) == 0) {
                *dtype = (ts_dtype)i;
                return true;
            }
    return false;
}

size_t ts_dtype_host_bytes(ts_dtype dtype)
{
    return (size_t)(facts[dtype].bits + 7) / 8;
}

int ts_dtype_bits(ts_dtype dtype)
{
    return facts[dtype].bits;
}

bool ts_dtype_is_float(ts_dtype dtype)
{
    return facts[dtype].fraction_bits > 0;
}

bool ts_dtype_is_signed(ts_dtype dtype)
{
    return facts[dtype].is_signed;
}

int64_t ts_dtype_bytes(ts_dtype dtype, int64_t elements)
{
    const int64_t bits = ts_multiply_capped(elements, facts[dtype].bits);
    return bits == INT64_MAX ? INT64_MAX : ts_divide_up(bits, 8);
}

double ts_dtype_roundoff(ts_dtype dtype)
{
    return ldexp(1, -facts[dtype].fraction_bits - 1);
}

double ts_dtype_smallest(ts_dtype dtype)
{
    return facts[dtype].smallest;
}

double ts_dtype_largest(ts_dtype dtype)
{
    return facts[dtype].largest;
}
