/* Products through the software MXU. The bits depend on the chip's MXU depth alone: never on the
 * kernel, the threads, or which other products are in the call. */
#pragma once
#include "hardware/chip.h"

/** JAX's, for f32 operands. */
typedef enum ts_precision {
    TS_PRECISION_DEFAULT,
    TS_PRECISION_HIGH,
    TS_PRECISION_HIGHEST,
    TS_PRECISION_COUNT,
} ts_precision;

extern const char *const ts_precision_names[TS_PRECISION_COUNT];

/** A two-operand einsum: a small number labels each dimension. Each label is on exactly two or all
 *  three of the arrays, and once on each. The right operand is the stationary one. */
typedef struct ts_product {
    int8_t left_labels[TS_MAX_RANK];
    int8_t right_labels[TS_MAX_RANK];
    int8_t result_labels[TS_MAX_RANK];
    ts_precision precision;
    int32_t tile; /* The side of a tile in on-chip memory, or 0 for the best. Only for time. */
} ts_product;

typedef struct ts_product_sizes {
    int64_t batch, m, k, n;
} ts_product_sizes;

ts_product_sizes ts_product_measure(const ts_product *product, const ts_shape *left,
                                    const ts_shape *right, int result_rank);

/** Fails, naming the chip's own dtypes, if its MXU cannot multiply this one. */
ts_status ts_mxu_accepts(ts_arena *arena, const ts_chip *chip, ts_dtype dtype, ts_where where,
                         ts_error *err);

/** One device's arrays. The operands share a dtype. Sums are f32 or int32, and are then converted
 *  to the result's dtype. */
typedef struct ts_product_arrays {
    ts_array left, right, result;
} ts_product_arrays;

/** Keeps packing buffers between calls. */
typedef struct ts_mxu ts_mxu;

/** Fails if TPUSLICE_KERNEL names a kernel that this processor cannot run. */
ts_status ts_mxu_create(ts_arena *arena, int32_t depth, int threads, ts_mxu **mxu, ts_error *err);
const char *ts_mxu_kernel_name(const ts_mxu *mxu);

typedef struct ts_product_check {
    int32_t first_wrong; /* An index into the arrays, or -1. */
    double host_s;       /* The part of the call that checking took. */
} ts_product_check;

/** Computes `count` products of the same shapes. An operand that several share is packed once. With
 *  `verify`, each is checked against float64 arithmetic before it is narrowed. */
ts_product_check ts_mxu_multiply(ts_mxu *mxu, const ts_product *product,
                                 const ts_product_arrays *arrays, int32_t count, bool verify);

/** The most host memory that such a call takes beyond its arrays. */
int64_t ts_mxu_scratch_bytes(ts_product_sizes sizes, ts_dtype dtype, int32_t count, int threads);
