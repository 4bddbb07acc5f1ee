#include "vpu/arithmetic.h"
#include "base/vectorized.h"
#include "vpu/elementary.h"
#include "vpu/formula.h"
#include "vpu/lanes.h"
#include <assert.h>

/* A case that sets each lane `out[i]`. */
#define EACH_LANE(kind, value)                                                                     \
    case kind:                                                                                     \
        for (int64_t i = 0; i < count; i++)                                                        \
            out[i] = (value);                                                                      \
        break

TS_INLINE float round_away(float x)
{
    const float whole = truncf(x);
    return fabsf(x - whole) >= 0.5F ? whole + copysignf(1.0F, x) : whole;
}

TS_VECTORIZED static void real_unary(ts_scalar_kind kind, float *restrict out, const float *a,
                                     int64_t count)
{
    switch (kind) {
        EACH_LANE(TS_SCALAR_NEGATE, -a[i]);
        EACH_LANE(TS_SCALAR_ABS, fabsf(a[i]));
        EACH_LANE(TS_SCALAR_SIGN, fabsf(a[i]) > 0.0F ? copysignf(1.0F, a[i]) : a[i]);
        EACH_LANE(TS_SCALAR_FLOOR, floorf(a[i]));
        EACH_LANE(TS_SCALAR_CEIL, ceilf(a[i]));
        EACH_LANE(TS_SCALAR_ROUND_EVEN, rintf(a[i]));
        EACH_LANE(TS_SCALAR_ROUND_AWAY, round_away(a[i]));
        EACH_LANE(TS_SCALAR_EXP, ts_exp(a[i]));
        EACH_LANE(TS_SCALAR_EXPM1, ts_expm1(a[i]));
        EACH_LANE(TS_SCALAR_LOG, ts_log(a[i]));
        EACH_LANE(TS_SCALAR_LOG1P, ts_log1p(a[i]));
        EACH_LANE(TS_SCALAR_LOGISTIC, ts_logistic(a[i]));
        EACH_LANE(TS_SCALAR_TANH, ts_tanh(a[i]));
        EACH_LANE(TS_SCALAR_ERF, ts_erf(a[i]));
        EACH_LANE(TS_SCALAR_SQRT, sqrtf(a[i]));
        EACH_LANE(TS_SCALAR_RSQRT, 1.0F / sqrtf(a[i]));
        EACH_LANE(TS_SCALAR_CBRT, ts_cbrt(a[i]));
        EACH_LANE(TS_SCALAR_SINE, a[i] == 0.0F ? a[i] : (float)ts_wide_sine(a[i], 0));
        EACH_LANE(TS_SCALAR_COSINE, (float)ts_wide_sine(a[i], 1));
        EACH_LANE(TS_SCALAR_TAN,
                  a[i] == 0.0F ? a[i] : (float)(ts_wide_sine(a[i], 0) / ts_wide_sine(a[i], 1)));
    default:
        assert(false && "not defined on floats");
    }
}

TS_VECTORIZED static void real_binary(ts_scalar_kind kind, float *restrict out, const float *a,
                                      const float *b, const float *c, int64_t count)
{
    switch (kind) {
        EACH_LANE(TS_SCALAR_ADD, a[i] + b[i]);
        EACH_LANE(TS_SCALAR_SUBTRACT, a[i] - b[i]);
        EACH_LANE(TS_SCALAR_MULTIPLY, a[i] * b[i]);
        EACH_LANE(TS_SCALAR_DIVIDE, a[i] / b[i]);
        EACH_LANE(TS_SCALAR_REMAINDER, fmodf(a[i], b[i])); /* Exact in every libm. */
        EACH_LANE(TS_SCALAR_POWER, ts_power(a[i], b[i]));
        EACH_LANE(TS_SCALAR_ATAN2, ts_atan2(a[i], b[i]));
        EACH_LANE(TS_SCALAR_MAXIMUM, ts_maximum(a[i], b[i]));
        EACH_LANE(TS_SCALAR_MINIMUM, ts_minimum(a[i], b[i]));
        EACH_LANE(TS_SCALAR_CLAMP, ts_minimum(ts_maximum(a[i], b[i]), c[i]));
    default:
        assert(false && "not defined on floats");
    }
}

TS_VECTORIZED static void real_test(ts_scalar_kind kind, int64_t *restrict out, const float *a,
                                    const float *b, int64_t count)
{
    switch (kind) {
        EACH_LANE(TS_SCALAR_CONVERT, a[i] != 0.0F);
        EACH_LANE(TS_SCALAR_IS_FINITE, fabsf(a[i]) < INFINITY);
        EACH_LANE(TS_SCALAR_EQUAL, a[i] == b[i]);
        EACH_LANE(TS_SCALAR_NOT_EQUAL, a[i] != b[i]);
        EACH_LANE(TS_SCALAR_LESS, a[i] < b[i]);
        EACH_LANE(TS_SCALAR_LESS_EQUAL, a[i] <= b[i]);
        EACH_LANE(TS_SCALAR_GREATER, a[i] > b[i]);
        EACH_LANE(TS_SCALAR_GREATER_EQUAL, a[i] >= b[i]);
    default:
        assert(false && "not a test");
    }
}

/* These order their operands. `flip` is the top bit for uint64, and otherwise 0. */
TS_VECTORIZED static void integer_order(ts_scalar_kind kind, int64_t *restrict out,
                                        const int64_t *a, const int64_t *b, int64_t flip,
                                        int64_t count)
{
    switch (kind) {
        EACH_LANE(TS_SCALAR_CONVERT, a[i] != 0);
        EACH_LANE(TS_SCALAR_EQUAL, a[i] == b[i]);
        EACH_LANE(TS_SCALAR_NOT_EQUAL, a[i] != b[i]);
        EACH_LANE(TS_SCALAR_LESS, (a[i] ^ flip) < (b[i] ^ flip));
        EACH_LANE(TS_SCALAR_LESS_EQUAL, (a[i] ^ flip) <= (b[i] ^ flip));
        EACH_LANE(TS_SCALAR_GREATER, (a[i] ^ flip) > (b[i] ^ flip));
        EACH_LANE(TS_SCALAR_GREATER_EQUAL, (a[i] ^ flip) >= (b[i] ^ flip));
        EACH_LANE(TS_SCALAR_MAXIMUM, (a[i] ^ flip) > (b[i] ^ flip) ? a[i] : b[i]);
        EACH_LANE(TS_SCALAR_MINIMUM, (a[i] ^ flip) < (b[i] ^ flip) ? a[i] : b[i]);
    default:
        assert(false && "not an ordering");
    }
}

TS_INLINE bool is_negative(uint64_t value, bool is_signed)
{
    return is_signed & (bool)(value >> 63);
}

TS_INLINE uint64_t magnitude(uint64_t value, bool is_signed)
{
    return is_negative(value, is_signed) ? -value : value;
}

/* In HLO, x / 0 is all ones and x % 0 is x. */
static uint64_t quotient(uint64_t a, uint64_t b, bool is_signed)
{
    if (b == 0)
        return UINT64_MAX;
    const uint64_t size = magnitude(a, is_signed) / magnitude(b, is_signed);
    return is_negative(a ^ b, is_signed) ? -size : size;
}

static uint64_t integer_power(uint64_t base, uint64_t exponent, bool is_signed)
{
    if (is_negative(exponent, is_signed) && magnitude(base, true) != 1)
        return 0;
    uint64_t result = 1;
    for (; exponent != 0; exponent >>= 1, base *= base)
        result *= exponent & 1 ? base : 1;
    return result;
}

TS_INLINE uint64_t shift_in_sign(uint64_t value, uint64_t places, uint64_t bits)
{
    const int64_t at_top = (int64_t)(value << (64 - bits));
    return (uint64_t)(at_top >> (places < bits ? places + 64 - bits : 63));
}

/* The same, and wraps the value to `mask` and `sign`. */
#define WRAPPED(kind, value) EACH_LANE(kind, (((uint64_t)(value)&mask) ^ sign) - sign)

TS_VECTORIZED static void integer_arithmetic(ts_scalar_kind kind, uint64_t *restrict out,
                                             const uint64_t *a, const uint64_t *b, uint64_t bits,
                                             bool is_signed, int64_t count)
{
    const uint64_t mask = UINT64_MAX >> (64 - bits);
    const uint64_t sign = (uint64_t)is_signed << (bits - 1);
    switch (kind) {
        WRAPPED(TS_SCALAR_NEGATE, -a[i]);
        WRAPPED(TS_SCALAR_ABS, magnitude(a[i], is_signed));
        WRAPPED(TS_SCALAR_SIGN, is_negative(a[i], is_signed) ? UINT64_MAX : a[i] != 0);
        WRAPPED(TS_SCALAR_NOT, ~a[i]);
        WRAPPED(TS_SCALAR_POPCOUNT, (uint64_t)__builtin_popcountll(a[i] & mask));
        WRAPPED(TS_SCALAR_LEADING_ZEROS,
                a[i] == 0 ? bits : (uint64_t)__builtin_clzll(a[i] << (64 - bits)));
        WRAPPED(TS_SCALAR_ADD, a[i] + b[i]);
        WRAPPED(TS_SCALAR_SUBTRACT, a[i] - b[i]);
        WRAPPED(TS_SCALAR_MULTIPLY, a[i] * b[i]);
        WRAPPED(TS_SCALAR_DIVIDE, quotient(a[i], b[i], is_signed));
        WRAPPED(TS_SCALAR_REMAINDER, a[i] - quotient(a[i], b[i], is_signed) * b[i]);
        WRAPPED(TS_SCALAR_POWER, integer_power(a[i], b[i], is_signed));
        WRAPPED(TS_SCALAR_AND, a[i] & b[i]);
        WRAPPED(TS_SCALAR_OR, a[i] | b[i]);
        WRAPPED(TS_SCALAR_XOR, a[i] ^ b[i]);
        WRAPPED(TS_SCALAR_SHIFT_LEFT, b[i] < bits ? a[i] << (b[i] & 63) : 0);
        WRAPPED(TS_SCALAR_SHIFT_RIGHT_LOGICAL, b[i] < bits ? (a[i] & mask) >> (b[i] & 63) : 0);
        WRAPPED(TS_SCALAR_SHIFT_RIGHT_ARITHMETIC, shift_in_sign(a[i], b[i], bits));
    default:
        assert(false && "not defined on integers");
    }
}

TS_VECTORIZED void ts_shift_evenly(const ts_term *term, uint64_t *restrict out, const uint64_t *a,
                                   uint64_t places, int64_t count)
{
    const uint64_t bits = (uint64_t)ts_dtype_bits(term->dtype);
    const uint64_t mask = places < bits ? UINT64_MAX >> (64 - bits) : 0;
    const uint64_t sign = (uint64_t)ts_dtype_is_signed(term->dtype) << (bits - 1);
    const unsigned by = places & 63;
    switch (term->kind) {
        WRAPPED(TS_SCALAR_SHIFT_LEFT, a[i] << by);
        WRAPPED(TS_SCALAR_SHIFT_RIGHT_LOGICAL, (a[i] & mask) >> by);
    default:
        assert(false && "not a logical shift");
    }
}

TS_VECTORIZED static void select_reals(float *restrict out, const int64_t *chosen, const float *a,
                                       const float *b, int64_t count)
{
    for (int64_t i = 0; i < count; i++) {
        const float if_true = a[i], if_false = b[i];
        out[i] = chosen[i] ? if_true : if_false;
    }
}

TS_VECTORIZED static void select_integers(int64_t *restrict out, const int64_t *chosen,
                                          const int64_t *a, const int64_t *b, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        out[i] = b[i] ^ ((a[i] ^ b[i]) & -chosen[i]);
}

TS_VECTORIZED static void order_keys(int64_t *restrict keys, const float *reals, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        keys[i] = ts_order_key(reals[i]);
}

static void convert(void *out, ts_dtype to, const void *in, ts_dtype from, int64_t count)
{
    const bool from_real = ts_dtype_is_float(from);
    if (to == TS_BOOL && from_real) {
        real_test(TS_SCALAR_CONVERT, out, in, in, count);
    } else if (to == TS_BOOL) {
        integer_order(TS_SCALAR_CONVERT, out, in, in, 0, count);
    } else if (from_real && !ts_dtype_is_float(to)) {
        ts_lanes staged;
        ts_convert(&staged, to, in, TS_F32, count);
        ts_lanes_load(out, &staged, to, count);
    } else {
        if (from_real == ts_dtype_is_float(to))
            memcpy(out, in, (size_t)count * ts_lane_bytes(to));
        else
            ts_convert(out, TS_F32, in, from == TS_UINT64 ? TS_UINT64 : TS_INT64, count);
        ts_lanes_round(out, to, count);
    }
}

static void apply_to_reals(const ts_term *term, void *out, const void *const in[3], int64_t count)
{
    if (term->total_order && ts_scalar_is_comparison(term->kind)) {
        ts_lanes left, right;
        order_keys(left.integers, in[0], count);
        order_keys(right.integers, in[1], count);
        integer_order(term->kind, out, left.integers, right.integers, 0, count);
    } else if (term->dtype == TS_BOOL) {
        real_test(term->kind, out, in[0], in[1], count);
    } else {
        if (ts_scalar_arity(term->kind) == 1)
            real_unary(term->kind, out, in[0], count);
        else
            real_binary(term->kind, out, in[0], in[1], in[2], count);
        ts_lanes_round(out, term->dtype, count);
    }
}

static void apply_to_integers(ts_scalar_kind kind, ts_dtype dtype, void *out,
                              const void *const in[3], int64_t count)
{
    const int64_t flip = dtype == TS_UINT64 ? INT64_MIN : 0;
    if (kind == TS_SCALAR_CLAMP) {
        ts_lanes raised;
        integer_order(TS_SCALAR_MAXIMUM, raised.integers, in[0], in[1], flip, count);
        integer_order(TS_SCALAR_MINIMUM, out, raised.integers, in[2], flip, count);
    } else if (ts_scalar_is_comparison(kind) || kind == TS_SCALAR_MAXIMUM ||
               kind == TS_SCALAR_MINIMUM) {
        integer_order(kind, out, in[0], in[1], flip, count);
    } else {
        integer_arithmetic(dtype == TS_BOOL && kind == TS_SCALAR_ADD ? TS_SCALAR_OR : kind, out,
                           in[0], in[1], dtype == TS_BOOL ? 1 : (uint64_t)ts_dtype_bits(dtype),
                           ts_dtype_is_signed(dtype), count);
    }
}

void ts_term_apply(const ts_term *term, ts_dtype operand_dtype, void *result,
                   const void *const operands[3], int64_t count)
{
    const bool real = ts_dtype_is_float(operand_dtype);
    if (term->kind == TS_SCALAR_CONVERT) {
        convert(result, term->dtype, operands[0], operand_dtype, count);
    } else if (term->kind == TS_SCALAR_BITCAST) {
        ts_lanes staged;
        ts_lanes_store(&staged, operand_dtype, operands[0], count);
        ts_lanes_load(result, &staged, term->dtype, count);
    } else if (term->kind == TS_SCALAR_SELECT) {
        if (real)
            select_reals(result, operands[0], operands[1], operands[2], count);
        else
            select_integers(result, operands[0], operands[1], operands[2], count);
    } else if (real) {
        apply_to_reals(term, result, operands, count);
    } else {
        apply_to_integers(term->kind, operand_dtype, result, operands, count);
    }
}
