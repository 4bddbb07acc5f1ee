/* The float types that have subnormals of their own: f16 and the two fp8s. */
#pragma once
#include "tensor/convert.h"

typedef struct ts_small_float {
    uint32_t exponent_bits, fraction_bits;
    bool has_infinity; /* Without it, only the pattern of all ones is NaN. */
} ts_small_float;

#define TS_FORMAT_F16 ((ts_small_float){5, 10, true})
#define TS_FORMAT_E5M2 ((ts_small_float){5, 2, true})
#define TS_FORMAT_E4M3 ((ts_small_float){4, 3, false})

static inline uint32_t ts_small_float_rebias(ts_small_float format)
{
    return 127 - ((1U << (format.exponent_bits - 1)) - 1);
}

/** The first magnitude that is not finite. */
static inline uint32_t ts_small_float_limit(ts_small_float format)
{
    const uint32_t end = 1U << (format.exponent_bits + format.fraction_bits);
    return end - (format.has_infinity ? 1U << format.fraction_bits : 1);
}

/** The f32 whose last bit is worth the format's smallest subnormal. */
static inline float ts_small_float_anchor(ts_small_float format)
{
    return ts_f32_from_bits((ts_small_float_rebias(format) + 24 - format.fraction_bits) << 23);
}

static inline float ts_small_float_decode(ts_small_float format, uint32_t bits)
{
    const uint32_t width = format.exponent_bits + format.fraction_bits;
    const uint32_t magnitude = bits & ((1U << width) - 1), limit = ts_small_float_limit(format);
    const float anchor = ts_small_float_anchor(format);
    uint32_t wide =
        (magnitude << (23 - format.fraction_bits)) + (ts_small_float_rebias(format) << 23);
    if (magnitude >> format.fraction_bits == 0)
        wide = ts_bits_of_f32(ts_f32_from_bits(ts_bits_of_f32(anchor) + magnitude) - anchor);
    if (magnitude >= limit)
        wide = format.has_infinity && magnitude == limit ? 0x7f800000U : 0x7fc00000U;
    return ts_f32_from_bits(wide | (bits >> width) << 31);
}

static inline uint32_t ts_small_float_encode(ts_small_float format, float value)
{
    const uint32_t width = format.exponent_bits + format.fraction_bits;
    const uint32_t dropped = 23 - format.fraction_bits, limit = ts_small_float_limit(format);
    const uint32_t bits = ts_bits_of_f32(value), wide = bits & 0x7fffffffU;
    const uint32_t rebias = ts_small_float_rebias(format);
    const float anchor = ts_small_float_anchor(format);
    const uint32_t half = (1U << (dropped - 1)) - 1 + ((wide >> dropped) & 1U);
    uint32_t magnitude = (wide - (rebias << 23) + half) >> dropped;
    if (wide < (rebias + 1) << 23)
        magnitude = ts_bits_of_f32(ts_f32_from_bits(wide) + anchor) - ts_bits_of_f32(anchor);
    magnitude = (magnitude < limit ? magnitude : limit) | (bits >> 31) << width;
    return wide > 0x7f800000U ? limit | 1U << (format.fraction_bits - 1) : magnitude;
}
