/* Small integer helpers, and arithmetic that never overflows silently. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

#define TS_COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

static inline int64_t ts_min(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t ts_max(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

/** For a >= 0 and b > 0. */
static inline int64_t ts_divide_up(int64_t a, int64_t b)
{
    return a / b + (a % b != 0);
}

static inline int64_t ts_gcd(int64_t a, int64_t b)
{
    while (b != 0) {
        const int64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

/** In [0, modulus), for negative values too. */
static inline int32_t ts_wrap(int64_t value, int32_t modulus)
{
    const int64_t rest = value % modulus;
    return (int32_t)(rest < 0 ? rest + modulus : rest);
}

/* These take values >= 0 and stick at INT64_MAX, so that one check at the end is enough. */

static inline int64_t ts_add_capped(int64_t a, int64_t b)
{
    int64_t sum;
    return __builtin_add_overflow(a, b, &sum) ? INT64_MAX : sum;
}

static inline int64_t ts_multiply_capped(int64_t a, int64_t b)
{
    int64_t product;
    return __builtin_mul_overflow(a, b, &product) ? INT64_MAX : product;
}

static inline int64_t ts_round_up(int64_t value, int64_t multiple)
{
    return ts_multiply_capped(ts_divide_up(value, multiple), multiple);
}
