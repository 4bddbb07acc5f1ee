/* The inner loops, one for each instruction set, and the arithmetic that they all share.
 *
 * A pass starts from zero and takes one fused multiply-add for each k, in order; its sum is then
 * added to the total. Subnormal operands and results are flushed to zero. In the end every zero is
 * positive and every NaN is the same one. Integers wrap, so their order does not matter. */
#pragma once
#include "mxu/kernel/dots.h"
#include "mxu/kernel/halving.h"
#include "mxu/kernel/pack.h"

enum {
    TS_STRIP_ROWS = 6,
    TS_ONE_NAN = 0x7fc00000,
};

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
    bool last;  /* Nothing more will be added. */
} ts_strip;

typedef void ts_strip_function(const ts_strip *strip);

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
    ts_dots_function *float_dots,
        *int8_dots; /* Null where the kernels above serve for any width. */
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
