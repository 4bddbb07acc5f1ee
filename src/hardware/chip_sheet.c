/* Chip files that give peaks as a data sheet does. */
#include "hardware/chip_formats.h"
#include "hardware/figures.h"
#include <math.h>

static const ts_figure_rule RULES[] = {
    {"name", TS_FIGURE_TEXT, false},
    {"cores.count", TS_FIGURE_COUNT, false},
    {"cores.device_link.bandwidth_gbps", TS_FIGURE_RATE, true},
    {"cores.device_link.latency_us", TS_FIGURE_AMOUNT, true},
    {"mxu.per_core", TS_FIGURE_COUNT, false},
    {"mxu.depth", TS_FIGURE_COUNT, false},
    {"mxu.width", TS_FIGURE_COUNT, false},
    {"mxu.rows_in", TS_FIGURE_COUNT, false},
    {"mxu.frequency_ghz", TS_FIGURE_RATE, false},
    {"mxu.weight_fifo_tiles", TS_FIGURE_COUNT, true},
    {"mxu.accumulator_rows", TS_FIGURE_COUNT, true},
    {"peak_tflops", TS_FIGURE_OTHER, false},
    {"vector_tflops", TS_FIGURE_OTHER, false},
    {"compute_efficiency", TS_FIGURE_SHARE, false},
    {"compute_dma_overlap_rate", TS_FIGURE_FRACTION, false},
    {"launch_us", TS_FIGURE_AMOUNT, false},
    {"memory.gmem.capacity_gb", TS_FIGURE_SIZE, false},
    {"memory.gmem.reserved_gb", TS_FIGURE_AMOUNT, false},
    {"memory.gmem.bandwidth_gbps", TS_FIGURE_RATE, false},
    {"memory.gmem.utilization", TS_FIGURE_SHARE, false},
    {"memory.gmem.exposed_kb", TS_FIGURE_AMOUNT, true},
    {"memory.lmem.capacity_kb", TS_FIGURE_SIZE, false},
    {"memory.lmem.utilization", TS_FIGURE_SHARE, false},
    {"tile.columns", TS_FIGURE_COUNT, false},
    {"tile.rows_32_bit", TS_FIGURE_COUNT, false},
    {"tile.rows_16_bit", TS_FIGURE_COUNT, false},
    {"tile.rows_8_bit", TS_FIGURE_COUNT, false},
    {"pcie_gbps", TS_FIGURE_RATE, false},
    {0},
};

static void read_tiles(const ts_node *document, ts_chip *chip)
{
    for (int dtype = 0; dtype < TS_DTYPE_COUNT; dtype++) {
        const int bits = ts_dtype_bits((ts_dtype)dtype);
        const char *rows = bits >= 32   ? "tile.rows_32_bit"
                           : bits == 16 ? "tile.rows_16_bit"
                                        : "tile.rows_8_bit";
        chip->tile_rows[dtype] = ts_figure_count(document, rows) * (bits == 4 ? 2 : 1);
        chip->tile_columns[dtype] = ts_figure_count(document, "tile.columns");
    }
}

static ts_status read_device_link(const ts_node *document, ts_chip *chip, ts_error *err)
{
    const ts_node *link = ts_figure_node(document, "cores.device_link");
    const ts_node *figure;
    if (!link)
        return TS_OK;
    TS_TRY(ts_read_required(link, "bandwidth_gbps", "cores.device_link", &figure, err));
    TS_TRY(ts_read_required(link, "latency_us", "cores.device_link", &figure, err));
    chip->jax_devices = 2;
    chip->core_link_bytes_per_s = 1e9 * ts_figure(link, "bandwidth_gbps");
    chip->core_link_latency_us = ts_figure(link, "latency_us");
    return TS_OK;
}

ts_status ts_chip_read_sheet(ts_arena *arena, const ts_node *document, ts_chip *chip, ts_error *err)
{
    TS_TRY(ts_figures_check(arena, document, "a chip", RULES, err));
    const double mxus = ts_figure(document, "cores.count") * ts_figure(document, "mxu.per_core");
    chip->mxu_count = (int32_t)fmin(mxus, INT32_MAX);
    chip->mxu_depth = ts_figure_count(document, "mxu.depth");
    chip->mxu_width = ts_figure_count(document, "mxu.width");
    chip->mxu_rows_in = ts_figure_count(document, "mxu.rows_in");
    chip->mxu_clock_hz = 1e9 * ts_figure(document, "mxu.frequency_ghz");
    chip->weight_fifo_tiles = ts_figure_count(document, "mxu.weight_fifo_tiles");
    chip->accumulator_rows = ts_figure_count(document, "mxu.accumulator_rows");
    chip->exposed_bytes = llround(1024 * ts_figure(document, "memory.gmem.exposed_kb"));
    chip->launch_ps = llround(TS_PS_PER_US * ts_figure(document, "launch_us"));
    chip->hbm_efficiency = ts_figure(document, "memory.gmem.utilization");
    chip->pcie_bytes_per_s = 1e9 * ts_figure(document, "pcie_gbps");
    chip->network_bytes_per_s = INFINITY;
    read_tiles(document, chip);
    if (!chip->weight_fifo_tiles != !chip->accumulator_rows)
        return ts_bad_input(err, ts_node_get(document, "mxu")->where,
                            "give both mxu.weight_fifo_tiles and mxu.accumulator_rows, or neither");
    TS_TRY(read_device_link(document, chip, err));
    TS_TRY(ts_read_dtype_rates(arena, document, "peak_tflops", 1e12, chip->peak_ops_per_s,
                               chip->other_peak_ops_per_s, err));
    return ts_read_dtype_rates(arena, document, "vector_tflops", 1e12, chip->vector_ops_per_s, NULL,
                               err);
}
