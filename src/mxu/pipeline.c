#include "mxu/pipeline.h"
#include "base/numbers.h"
#include "base/units.h"

enum {
    MOST_TILES_FOLLOWED =
        1024, /* Past this, all but the ends is the slowest stage's steady work. */
};

const char *const ts_stage_names[TS_STAGE_COUNT] = {
    "Read_Host_Memory", "Read_Weights", "MatrixMultiply/Convolve", "Activate", "Write_Host_Memory",
};

typedef struct pipeline {
    const ts_chip *chip;
    const ts_pipelined_product *product;
    ts_arena *arena;
    ts_stage_spans *spans;
    int64_t tiles_down, tiles_across, tile_bytes;
    ts_pipeline_time time;
    int64_t free_ps[TS_STAGE_COUNT];
    int64_t drained_ps[2]; /* When each half of the accumulators is empty. */
    int64_t tile, column_count;
    int64_t started_ps;                        /* When rows began to enter the last tile. */
    int64_t left_fifo_ps[MOST_TILES_FOLLOWED]; /* When each tile had moved into the array. */
    int64_t input_ps[MOST_TILES_FOLLOWED]; /* When the band's inputs to each tile row arrived. */
} pipeline;

static int64_t cycles_ps(const pipeline *p, double cycles)
{
    return ts_ps_from_seconds(cycles / p->chip->mxu_clock_hz);
}

static int64_t multiply_ps(const pipeline *p, double rows)
{
    const ts_chip *chip = p->chip;
    const double peak =
        ts_mxu_peak((ts_device){chip, 1}, p->product->operand, TS_PRECISION_DEFAULT);
    return ts_ps_from_seconds(2 * rows * chip->mxu_depth * chip->mxu_width /
                              (peak * chip->compute_efficiency));
}

static int64_t host_ps(const pipeline *p, bool crosses, ts_dtype dtype, double elements)
{
    const double bytes = crosses ? elements * ts_dtype_bits(dtype) / 8 : 0;
    return ts_ps_from_seconds(bytes / p->chip->pcie_bytes_per_s);
}

static int64_t weights_ps(const pipeline *p, int64_t bytes)
{
    return ts_ps_from_seconds(ts_hbm_seconds((ts_device){p->chip, 1}, bytes));
}

/* Queues work on a stage, and gives its end. */
static int64_t occupy(pipeline *p, ts_stage stage, int64_t ready_ps, int64_t length_ps)
{
    if (length_ps == 0)
        return ready_ps;
    const int64_t start_ps = ts_max(ready_ps, p->free_ps[stage]);
    const int64_t end_ps = ts_min(start_ps + length_ps, TS_MAX_PS);
    p->free_ps[stage] = end_ps;
    p->time.busy_ps[stage] += end_ps - start_ps;
    p->time.time_ps = ts_max(p->time.time_ps, end_ps);
    if (p->arena)
        TS_PUSH(p->arena, *p->spans) = (ts_stage_span){stage, start_ps, end_ps};
    return end_ps;
}

/* Fetches the next weight tile and sends a band's rows through it. */
static int64_t follow_tile(pipeline *p, int64_t rows, int64_t ready_ps)
{
    const int64_t tile = p->tile++, slot_before = tile - p->chip->weight_fifo_tiles;
    const int64_t fetched_ps =
        occupy(p, TS_STAGE_READ_WEIGHTS, slot_before < 0 ? 0 : p->left_fifo_ps[slot_before],
               weights_ps(p, p->tile_bytes));
    /* It shifts into the array's spare weights once the tile before has started. */
    const int64_t rows_ps = multiply_ps(p, (double)rows);
    p->left_fifo_ps[tile] = ts_max(fetched_ps, p->started_ps) + cycles_ps(p, p->chip->mxu_depth);
    const int64_t end_ps =
        occupy(p, TS_STAGE_MULTIPLY, ts_max(ready_ps, p->left_fifo_ps[tile]), rows_ps);
    p->started_ps = end_ps - rows_ps;
    return end_ps;
}

static int64_t skew_ps(const pipeline *p)
{
    return cycles_ps(p, (double)p->chip->mxu_depth + p->chip->mxu_width - 2);
}

static void follow_band(pipeline *p, int64_t rows)
{
    const ts_pipelined_product *product = p->product;
    const int64_t depth = p->chip->mxu_depth, width = p->chip->mxu_width;
    for (int64_t down = 0; down < p->tiles_down; down++) {
        const int64_t inputs = rows * ts_min(depth, product->sizes.k - down * depth);
        p->input_ps[down] =
            occupy(p, TS_STAGE_READ_HOST, 0,
                   host_ps(p, product->from_host, product->operand, (double)inputs));
    }
    for (int64_t across = 0; across < p->tiles_across; across++) {
        int64_t *drained_ps = &p->drained_ps[p->column_count++ % 2], summed_ps = 0;
        for (int64_t down = 0; down < p->tiles_down; down++)
            summed_ps = follow_tile(p, rows, ts_max(p->input_ps[down], *drained_ps));
        *drained_ps =
            occupy(p, TS_STAGE_ACTIVATE, summed_ps + skew_ps(p), cycles_ps(p, (double)rows));
        const int64_t outputs = rows * ts_min(width, product->sizes.n - across * width);
        occupy(p, TS_STAGE_WRITE_HOST, *drained_ps,
               host_ps(p, product->to_host, product->result, (double)outputs));
    }
}

/* Each stage as one span, which ends no sooner than the stage that feeds it. */
static void summarize(pipeline *p)
{
    const ts_pipelined_product *product = p->product;
    const ts_product_sizes sizes = product->sizes;
    const double rows = (double)sizes.batch * (double)sizes.m, across = (double)p->tiles_across;
    const int64_t lengths_ps[TS_STAGE_COUNT] = {
        host_ps(p, product->from_host, product->operand, rows * (double)sizes.k),
        weights_ps(p, p->time.weight_bytes),
        multiply_ps(p, rows * (double)p->tiles_down * across),
        cycles_ps(p, rows * across),
        host_ps(p, product->to_host, product->result, rows * (double)sizes.n),
    };
    const int64_t lag_ps = weights_ps(p, p->tile_bytes) + cycles_ps(p, p->chip->mxu_depth);
    for (ts_stage stage = 0; stage < TS_STAGE_COUNT; stage++) {
        const int64_t latest_start_ps = ts_max(0, p->time.time_ps - lengths_ps[stage]);
        occupy(p, stage, stage < TS_STAGE_MULTIPLY ? 0 : latest_start_ps + lag_ps,
               lengths_ps[stage]);
    }
}

ts_pipeline_time ts_pipeline_run(const ts_chip *chip, const ts_pipelined_product *product,
                                 ts_arena *arena, ts_stage_spans *spans)
{
    const ts_product_sizes sizes = product->sizes;
    const ts_systolic_array array = {chip->mxu_depth, chip->mxu_width, TS_WEIGHT_STATIONARY, true};
    const ts_folding fold = ts_systolic_fold(&array, sizes);
    pipeline p = {
        .chip = chip,
        .product = product,
        .arena = arena,
        .spans = spans,
        .tiles_down = fold.tiles_down,
        .tiles_across = fold.tiles_across,
        .tile_bytes = ts_dtype_bytes(product->operand, array.rows * array.columns),
    };
    /* A band of rows fills half the accumulators, while the other half drains. */
    const int64_t band_rows = ts_max(1, chip->accumulator_rows / 2);
    p.time.weight_tiles = ts_multiply_capped(fold.tiles, ts_divide_up(sizes.m, band_rows));
    p.time.weight_bytes = ts_multiply_capped(p.time.weight_tiles, p.tile_bytes);
    if (p.time.weight_tiles > MOST_TILES_FOLLOWED)
        summarize(&p);
    else
        for (int64_t matrix = 0; matrix < sizes.batch; matrix++)
            for (int64_t row = 0; row < sizes.m; row += band_rows)
                follow_band(&p, ts_min(band_rows, sizes.m - row));
    return p.time;
}
