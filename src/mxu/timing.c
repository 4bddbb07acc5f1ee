#include "mxu/timing.h"
#include "base/numbers.h"
#include "base/text.h"
#include <math.h>

/* The dtype that the cells multiply, and how many passes of it make one product. */
typedef struct passes {
    ts_dtype dtype;
    int count;
} passes;

static passes passes_for(const ts_chip *chip, ts_dtype dtype, ts_precision precision)
{
    static const int bf16_passes[TS_PRECISION_COUNT] = {1, 3, 6};
    const double *peak = chip->peak_ops_per_s;
    if (dtype == TS_F32 && peak[TS_BF16] > 0)
        return (passes){TS_BF16, bf16_passes[precision]};
    if (peak[dtype] > 0 || ts_dtype_is_float(dtype) || dtype == TS_INT4 || dtype == TS_INT8)
        return (passes){dtype, 1};
    /* Other integers go through a byte of each operand at a time. */
    const int bytes = (int)ts_dtype_host_bytes(dtype);
    return (passes){peak[TS_INT8] > 0 ? TS_INT8 : TS_BF16, bytes * bytes};
}

static bool multiplies(const ts_chip *chip, ts_dtype dtype)
{
    return chip->peak_ops_per_s[passes_for(chip, dtype, TS_PRECISION_DEFAULT).dtype] > 0;
}

ts_status ts_mxu_accepts(ts_arena *arena, const ts_chip *chip, ts_dtype dtype, ts_where where,
                         ts_error *err)
{
    if (multiplies(chip, dtype))
        return TS_OK;
    const char *names[TS_DTYPE_COUNT];
    int count = 0;
    for (ts_dtype own = 0; own < TS_DTYPE_COUNT; own++)
        if (chip->peak_ops_per_s[own] > 0 || (own == TS_F32 && multiplies(chip, own)))
            names[count++] = ts_dtype_name(own);
    return ts_bad_input(err, where, "the matrix unit of %s cannot multiply %s; use %s", chip->name,
                        ts_dtype_name(dtype), ts_join(arena, names, count, "or"));
}

double ts_mxu_peak(ts_device device, ts_dtype dtype, ts_precision precision)
{
    const passes taken = passes_for(device.chip, dtype, precision);
    return device.chip->peak_ops_per_s[taken.dtype] / taken.count / device.per_chip;
}

/* The cycles in which rows enter the busiest MXU, or wait for weights. Whole tiles are dealt out
 * first; the rows of those left over are split among the MXUs that would otherwise be idle. */
static int64_t busy_cycles(const ts_chip *chip, int64_t mxus, int64_t tiles, int64_t rows)
{
    const int64_t rounds = tiles / mxus, rest = tiles % mxus;
    const int64_t last_rows =
        rest == 0 ? rows : ts_round_up(ts_divide_up(rows, mxus / rest), chip->mxu_rows_in);
    const int64_t earlier = rest == 0 ? rounds - 1 : rounds;
    return ts_add_capped(ts_multiply_capped(earlier, ts_max(rows, chip->mxu_depth)), last_rows);
}

ts_mxu_work ts_mxu_work_of(ts_device device, ts_product_sizes sizes, ts_dtype dtype,
                           ts_precision precision)
{
    const ts_chip *chip = device.chip;
    ts_mxu_work work = {
        .flops = 2 * (double)sizes.batch * (double)sizes.m * (double)sizes.k * (double)sizes.n,
        .peak_flops_per_s = ts_mxu_peak(device, dtype, precision),
    };
    if (work.flops == 0)
        return work;
    const ts_systolic_array array = {chip->mxu_depth, chip->mxu_width, TS_WEIGHT_STATIONARY, true};
    const int64_t tiles = ts_systolic_fold(&array, sizes).tiles;
    const int64_t rows = ts_round_up(sizes.m, chip->mxu_rows_in);
    const int64_t mxus = ts_max(1, chip->mxu_count / device.per_chip);
    const int pass_count = passes_for(chip, dtype, precision).count;
    const int64_t busy = busy_cycles(chip, mxus, ts_multiply_capped(tiles, pass_count), rows);
    /* The first load, the fill and the drain: all of a one-row product but that row. */
    const int64_t ends = ts_systolic_cycles(&array, (ts_product_sizes){1, 1, 1, 1}).cycles - 1;
    const double row_flops = 2 * (double)array.rows * (double)array.columns;
    /* The published peak sets the rate of rows, which for narrow dtypes is above the clock's. */
    const double rows_per_s = work.peak_flops_per_s * pass_count / row_flops / (double)mxus;
    work.padded_flops = row_flops * (double)tiles * (double)rows;
    work.cycles = ts_add_capped(busy, ends);
    work.seconds = (double)busy / (rows_per_s * chip->compute_efficiency) +
                   (double)ends / fmax(rows_per_s, chip->mxu_clock_hz);
    return work;
}

int64_t ts_largest_tile(ts_device device, ts_dtype dtype)
{
    const double bytes_a_cell = 4 * ts_dtype_bits(dtype) / 8.0 + 4;
    const int64_t side =
        (int64_t)sqrt((double)device.chip->sram_bytes / device.per_chip / bytes_a_cell);
    const int64_t unit = device.chip->mxu_width;
    return side < unit ? ts_max(1, side) : side - side % unit;
}

ts_tiling ts_tile_product(ts_device device, ts_product_sizes sizes, ts_dtype dtype, int64_t side)
{
    const int64_t smaller_bytes =
        ts_dtype_bytes(dtype, ts_multiply_capped(sizes.k, ts_min(sizes.m, sizes.n)));
    const bool stays = side == 0 && smaller_bytes <= device.chip->sram_bytes / device.per_chip / 2;
    side = side > 0 ? side : ts_largest_tile(device, dtype);
    if (stays)
        return (ts_tiling){side, 1, 1};
    return (ts_tiling){side, ts_divide_up(sizes.n, side), ts_divide_up(sizes.m, side)};
}

double ts_hbm_seconds(ts_device device, int64_t bytes)
{
    const ts_chip *chip = device.chip;
    return (double)bytes * device.per_chip / (chip->hbm_bytes_per_s * chip->hbm_efficiency);
}

double ts_overlapped_seconds(ts_device device, double compute_s, int64_t hbm_bytes)
{
    const int64_t exposed = ts_min(hbm_bytes, device.chip->exposed_bytes / device.per_chip);
    const double hbm_s = ts_hbm_seconds(device, hbm_bytes - exposed);
    return ts_hbm_seconds(device, exposed) + fmax(compute_s, hbm_s) +
           (1 - device.chip->overlap_rate) * fmin(compute_s, hbm_s);
}
