/* Conversion between element types, with XLA's meaning. */
#pragma once
#include "tensor/dtype.h"
#include <string.h>

static inline uint32_t ts_bits_of_f32(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline float ts_f32_from_bits(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline float ts_f32_from_bf16(uint16_t bits)
{
    return ts_f32_from_bits((uint32_t)bits << 16);
}

/** As a TPU does it: to nearest even, with subnormals flushed. Every NaN becomes the same one. */
static inline uint16_t ts_bf16_from_f32(float value)
{
    const uint32_t bits = ts_bits_of_f32(value);
    const uint32_t magnitude = bits & 0x7fffffffU;
    uint32_t rounded = bits + 0x7fffU + ((bits >> 16) & 1U);
    rounded = magnitude < 0x00800000U ? bits & 0x80000000U : rounded;
    rounded = magnitude > 0x7f800000U ? 0x7fc00000U : rounded;
    return (uint16_t)(rounded >> 16);
}

/** Floats round to nearest even; float to integer truncates and saturates, with NaN as 0; integer
 *  to integer wraps. Vectorised. The arrays do not overlap. */
void ts_convert(void *to, ts_dtype to_dtype, const void *from, ts_dtype from_dtype, int64_t count);

/** Exact, but for 64-bit integers over 2^53. */
void ts_convert_to_f64(double *to, const void *from, ts_dtype from_dtype, int64_t count);
void ts_convert_from_f64(void *to, ts_dtype to_dtype, const double *from, int64_t count);
