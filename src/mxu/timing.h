/* A product on a modelled chip: its MXUs' time, and its traffic through on-chip memory. */
#pragma once
#include "mxu/systolic.h"

/** A chip, or the half of one that JAX shows as a device. */
typedef struct ts_device {
    const ts_chip *chip;
    int32_t per_chip;
} ts_device;

/** Useful FLOPs a second, after the passes that f32 and wide integers take. */
double ts_mxu_peak(ts_device device, ts_dtype dtype, ts_precision precision);

typedef struct ts_mxu_work {
    double flops, padded_flops;
    double peak_flops_per_s;
    int64_t cycles; /* Of the busiest MXU, at the dtype's own rate. */
    double seconds;
} ts_mxu_work;

/** Weight-stationary tiles, shared among the device's MXUs. */
ts_mxu_work ts_mxu_work_of(ts_device device, ts_product_sizes sizes, ts_dtype dtype,
                           ts_precision precision);

/** The largest side at which two tiles of each operand and one of sums fit in on-chip memory. */
int64_t ts_largest_tile(ts_device device, ts_dtype dtype);

/** How often each operand is read from HBM, when the result is made a square tile at a time. */
typedef struct ts_tiling {
    int64_t side;
    int64_t left_reads, right_reads;
} ts_tiling;

/** A `side` of 0 takes the largest, and keeps a whole operand on the chip if one fits. */
ts_tiling ts_tile_product(ts_device device, ts_product_sizes sizes, ts_dtype dtype, int64_t side);

/** At the sustained rate. */
double ts_hbm_seconds(ts_device device, int64_t bytes);

/** Compute and HBM traffic together, without the launch. */
double ts_overlapped_seconds(ts_device device, double compute_s, int64_t hbm_bytes);
