/* The inner loops, one for each instruction set, and the arithmetic that they all share.
 *
 * A pass starts from zero and takes one fused multiply-add for each k, in order; its sum is then
 * added to the total. Subnormal operands and results are flushed to zero. In the end every zero is
 * positive and every NaN is the same one. Integers wrap, so their order does not matter. */
#pragma once
#include "mxu/kernel/dots.h"
#include "mxu/kernel/halving.h"
#include "mxu/kernel/pack.h"
#include "tensor/convert.h"
#include <math.h>

enum {
    TS_STRIP_ROWS = 6,
    TS_MOST_ROW_COLUMNS = 1024, /* Of a ts_row_pass, whose sums stay in the first-level cache. */
    TS_ONE_NAN = 0x7fc00000,
};

TS_INLINED float ts_settled(float total)
{
    return isnan(total) ? ts_f32_from_bits(TS_ONE_NAN) : total + 0.0F;
}

/** Of a row of f32 or bf16. */
TS_INLINED float ts_float_at(const void *row, int64_t index, ts_dtype dtype)
{
    return dtype == TS_F32 ? ((const float *)row)[index]
                           : ts_f32_from_bf16(((const uint16_t *)row)[index]);
}

/** A few packed rows times some packed panels. */
typedef struct ts_strip {
    const char *left;
    int64_t left_row_bytes;
    ts_panels right;
    ts_slab sums;  /* At most TS_STRIP_ROWS rows. */
    ts_slab ahead; /* Bytes that the next strip will want, to be fetched meanwhile. */
    int64_t steps;
    int64_t pass_steps;
    bool first; /* The sums hold nothing yet. */
    bool cold;  /* The sums are too many to be in a near cache. */
    bool last;  /* Nothing more will be added. */
} ts_strip;

typedef void ts_strip_function(const ts_strip *strip);

/** One pass of one row of floats, over a right operand that is read where it lies. */
typedef struct ts_row_pass {
    const char *left;
    ts_slab right;
    ts_dtype dtype; /* Of both: f32 or bf16. */
    float *totals;
    bool first;
} ts_row_pass;

typedef void ts_row_function(const ts_row_pass *pass);

typedef struct ts_kernel {
    ts_strip_function *multiply;
    const ts_packing *packing;
    ts_halving_function *halving; /* For large blocks of int8; null if `multiply` is faster. */
} ts_kernel;

typedef struct ts_kernel_set {
    const char *name;
    int64_t panel_width;
    int64_t cache_bytes; /* For the panels; half the second-level cache of such processors. */
    bool flushes;        /* By kernel/flush.h; or else tiny operands go to ts_strip_f32_flushing. */
    ts_kernel f32, bf16, int8;
    /* Null where the kernels above serve for any shape. */
    const ts_dots_kernel *float_dots, *int8_dots;
    ts_row_function *float_row;
} ts_kernel_set;

enum {
    TS_MAX_KERNEL_SETS = 5,
};

/** Those that this processor can run, fastest first; gives their number. */
int ts_kernel_sets(const ts_kernel_set *sets[TS_MAX_KERNEL_SETS]);

/* These take panels of either width. */
ts_strip_function ts_strip_f32_flushing, ts_strip_int64;

ts_strip_function ts_strip_f32_portable, ts_strip_int8_portable;
ts_strip_function ts_strip_f32_neon, ts_strip_int8_neon;
ts_strip_function ts_strip_f32_avx2, ts_strip_int8_avx2;
ts_strip_function ts_strip_f32_avx512, ts_strip_int8_avx512;
ts_strip_function ts_strip_bf16_avx512_bf16, ts_strip_int8_avx512_vnni;
ts_row_function ts_row_pass_avx2, ts_row_pass_avx512;
