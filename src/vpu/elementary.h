/* Elementary functions from additions, multiplications and divisions alone, so that their bits are
 * the same with every libm and processor. They have no branches, so loops over them vectorise. The
 * common ones work in f32, within 4 units in the last place; the rest work in f64. */
#pragma once
#include "tensor/convert.h"
#include <math.h>

#define TS_INLINE static inline __attribute__((always_inline))

/* Gives e^r - 1, where x = r + n ln 2, and 2^(n-1). For x in [-86.9, 89]. */
TS_INLINE float ts_exp_split(float x, float *half_scale)
{
    const float rounder = 0x1.8p23F; /* Adding it leaves the nearest integer in the low bits. */
    const float shifted = x * 1.44269504F + rounder;
    const float n = shifted - rounder;
    const float r = (x - n * 0x1.62e4p-1F) - n * 1.42860682e-6F;
    *half_scale = ts_f32_from_bits((ts_bits_of_f32(shifted) + 126U) << 23);
    const float r2 = r * r;
    const float tail = (1.0F / 720 + r * (1.0F / 5040)) * r2 + (1.0F / 24 + r * (1.0F / 120));
    return r + r2 * (tail * r2 + (0.5F + r * (1.0F / 6)));
}

/** Results under 2^-125 are zero, much as a TPU flushes subnormals. */
TS_INLINE float ts_exp(float x)
{
    const float least = -86.9F;
    const float above = x < least ? least : x;
    float half_scale;
    const float rest = ts_exp_split(above > 89.0F ? 89.0F : above, &half_scale);
    const float result = (rest + 1.0F) * 2.0F * half_scale;
    return x < least ? 0.0F : result;
}

TS_INLINE float ts_expm1(float x)
{
    const float above = x < -20.0F ? -20.0F : x;
    float half_scale;
    const float rest = ts_exp_split(above > 89.0F ? 89.0F : above, &half_scale);
    const float result = (rest * half_scale + (half_scale - 0.5F)) * 2.0F;
    return fabsf(x) < 0x1p-30F ? x : result;
}

TS_INLINE float ts_log(float x)
{
    const bool subnormal = x < 0x1p-126F;
    const uint32_t root_half = 0x3f3504f3U;
    const uint32_t bits = ts_bits_of_f32(subnormal ? x * 0x1p24F : x) + (0x3f800000U - root_half);
    const float exponent = (float)(int32_t)(bits >> 23) - (subnormal ? 151.0F : 127.0F);
    const float f = ts_f32_from_bits((bits & 0x007fffffU) + root_half) - 1.0F;
    /* log(1 + f) = 2 atanh(s), and 2s = f - sf. */
    const float s = f / (f + 2.0F);
    const float z = s * s;
    const float tail = z * (2.0F / 3 + z * (2.0F / 5 + z * (2.0F / 7 + z * (2.0F / 9))));
    float result = exponent * 0x1.62e4p-1F + (f - s * (f - tail) + exponent * 1.42860682e-6F);
    result = x < INFINITY ? result : x;
    result = x == 0.0F ? -INFINITY : result;
    return x < 0.0F ? NAN : result;
}

TS_INLINE float ts_log1p(float x)
{
    const float sum = x + 1.0F;
    const float lost = (x - (sum - 1.0F)) / sum;
    const float result = ts_log(sum) + (((sum > 0.0F) & (sum < INFINITY)) ? lost : 0.0F);
    return x == 0.0F ? x : result;
}

TS_INLINE float ts_logistic(float x)
{
    return 1.0F / (1.0F + ts_exp(-x));
}

TS_INLINE float ts_tanh(float x)
{
    const float grown = ts_expm1(-2.0F * fabsf(x));
    return copysignf(grown / (grown + 2.0F), x);
}

/* The polynomial is a weighted minimax fit to -log(erfc(a)) / a on [0, 4]. */
TS_INLINE float ts_erf(float x)
{
    const float a = fabsf(x) > 4.0F ? 4.0F : fabsf(x);
    const float high =
        0.000205793448F + a * (0.00125167659F + a * (-0.000380970615F + a * 4.07030667e-05F));
    const float fit =
        1.12837921F + a * (0.636616496F + a * (0.102814421F + a * (-0.0193217576F + a * high)));
    return copysignf(ts_expm1(-a * fit), x);
}

/* For x > 0, finite, and within the range of f32. */
TS_INLINE double ts_wide_log(double x)
{
    const uint64_t root_half = UINT64_C(0x3fe6a09e667f3bcd);
    uint64_t bits;
    memcpy(&bits, &x, sizeof bits);
    bits += UINT64_C(0x3ff0000000000000) - root_half;
    const double exponent = (double)((int32_t)(bits >> 52) - 1023);
    bits = (bits & UINT64_C(0x000fffffffffffff)) + root_half;
    memcpy(&x, &bits, sizeof x);
    const double s = (x - 1) / (x + 1);
    double series = 0;
#pragma GCC unroll 8
    for (int k = 15; k > 0; k -= 2)
        series = series * (s * s) + 2.0 / k;
    return exponent * M_LN2 + s * series;
}

TS_INLINE double ts_wide_exp(double x)
{
    x = x < -200 ? -200 : x;
    x = x > 200 ? 200 : x;
    const double shifted = x * M_LOG2E + 0x1.8p52;
    const double r = x - (shifted - 0x1.8p52) * M_LN2;
    double series = 1;
#pragma GCC unroll 10
    for (int k = 10; k > 0; k--)
        series = 1 + series * (r * (1.0 / k));
    uint64_t bits;
    memcpy(&bits, &shifted, sizeof bits);
    bits = (bits + 1023) << 52;
    double scale;
    memcpy(&scale, &bits, sizeof scale);
    return series * scale;
}

/* |x|^y, for y other than 0. */
TS_INLINE float ts_magnitude_power(float x, double y)
{
    const double base = fabsf(x);
    double logarithm = ts_wide_log(base);
    logarithm = base < INFINITY ? logarithm : base;
    logarithm = base == 0 ? -INFINITY : logarithm;
    return (float)ts_wide_exp(y * logarithm);
}

TS_INLINE float ts_cbrt(float x)
{
    return copysignf(ts_magnitude_power(x, 1.0 / 3), x);
}

/** With the special cases of C's pow. */
TS_INLINE float ts_power(float x, float y)
{
    const bool whole = rintf(y) == y;
    const bool odd = whole & (rintf(y * 0.5F) != y * 0.5F);
    float result = ts_magnitude_power(x, y);
    result = ((fabsf(x) == 1.0F) & (fabsf(y) == INFINITY)) ? 1.0F : result;
    result = odd ? copysignf(result, x) : result;
    result = ((x < 0.0F) & (x > -INFINITY) & !whole) ? NAN : result;
    return ((y == 0.0F) | (x == 1.0F)) ? 1.0F : result;
}

/** sin(x + quarters * pi / 2), for any x. Each 28-bit piece of 2 / pi times x is exact in f64, so
 *  whole turns drop out with no error. */
TS_INLINE double ts_wide_sine(float x, double quarters)
{
    static const double two_over_pi[] = {0xa2f9836p-28,  0xe4e4415p-56,  0x29fc275p-84,
                                         0x7d1f534p-112, 0xddc0db6p-140, 0x295993cp-168,
                                         0x439041fp-196};
    double fraction = 0;
#pragma GCC unroll 7
    for (int piece = 0; piece < 7; piece++) {
        const double part = x * two_over_pi[piece];
        fraction += part - 4 * rint(part / 4);
        quarters += rint(fraction);
        fraction -= rint(fraction);
    }
    const double r = fraction * M_PI_2;
    double sine = 1, cosine = 1;
#pragma GCC unroll 6
    for (int k = 12; k > 0; k -= 2) {
        sine = 1 - sine * (r * r * (1.0 / (k * (k + 1))));
        cosine = 1 - cosine * (r * r * (1.0 / (k * (k - 1))));
    }
    const double quadrant = quarters - 4 * floor(quarters / 4);
    const double magnitude = ((quadrant == 1) | (quadrant == 3)) ? cosine : sine * r;
    return quadrant >= 2 ? -magnitude : magnitude;
}

TS_INLINE float ts_atan2(float y, float x)
{
    const double rise = fabsf(y), run = fabsf(x);
    double slope = rise < run ? rise / run : run / rise;
    slope = rise == run ? (rise == 0 ? 0 : 1) : slope;
    /* Two halvings of the angle leave a short series. */
    slope /= 1 + sqrt(1 + slope * slope);
    slope /= 1 + sqrt(1 + slope * slope);
    double series = 0;
#pragma GCC unroll 7
    for (int k = 13; k > 0; k -= 2)
        series = 4.0 / k - series * (slope * slope);
    double angle = rise > run ? M_PI_2 - slope * series : slope * series;
    angle = copysignf(1.0F, x) < 0 ? M_PI - angle : angle;
    return copysignf((float)angle, y);
}

/** These pass NaN on, and put -0 below +0. */
TS_INLINE float ts_maximum(float a, float b)
{
    const float tied = ts_f32_from_bits(ts_bits_of_f32(a) & ts_bits_of_f32(b));
    const float larger = ((a > b) | (a != a)) ? a : b;
    return a == b ? tied : larger;
}

TS_INLINE float ts_minimum(float a, float b)
{
    return -ts_maximum(-a, -b);
}

/** An integer that orders floats totally: -NaN, -inf, ..., -0, +0, ..., inf, NaN. */
TS_INLINE int32_t ts_order_key(float value)
{
    const uint32_t bits = ts_bits_of_f32(value);
    return (int32_t)(bits >> 31 ? bits ^ 0x7fffffffU : bits);
}
