/* Chip files that describe cores, lanes, memories and DMA engines. */
#include "base/numbers.h"
#include "hardware/chip_formats.h"
#include "hardware/figures.h"
#include <math.h>

static const ts_figure_rule RULES[] = {
    {"name", TS_FIGURE_TEXT, false},
    {"architecture", TS_FIGURE_TEXT, true},
    {"process", TS_FIGURE_TEXT, true},
    {"frequency_ghz", TS_FIGURE_RATE, false},
    {"tiu_frequency_ghz", TS_FIGURE_RATE, false},
    {"align_bytes", TS_FIGURE_COUNT, false},
    {"compute_dma_overlap_rate", TS_FIGURE_FRACTION, false},
    {"compute_efficiency", TS_FIGURE_SHARE, false},
    {"cores.count", TS_FIGURE_COUNT, false},
    {"cores.lanes_per_core", TS_FIGURE_COUNT, false},
    {"compute_units.cube.m", TS_FIGURE_COUNT, false},
    {"compute_units.cube.k", TS_FIGURE_COUNT, false},
    {"compute_units.cube.n", TS_FIGURE_COUNT, false},
    {"compute_units.cube.mac_per_lane", TS_FIGURE_OTHER, false},
    {"compute_units.vector.eu_per_lane", TS_FIGURE_OTHER, false},
    {"memory.gmem.type", TS_FIGURE_TEXT, true},
    {"memory.gmem.capacity_gb", TS_FIGURE_SIZE, false},
    {"memory.gmem.bandwidth_gbps", TS_FIGURE_RATE, false},
    {"memory.gmem.utilization", TS_FIGURE_SHARE, false},
    {"memory.gmem.latency_ns", TS_FIGURE_AMOUNT, false},
    {"memory.lmem.capacity_kb", TS_FIGURE_SIZE, false},
    {"memory.lmem.bandwidth_gbps", TS_FIGURE_RATE, false},
    {"memory.lmem.latency_ns", TS_FIGURE_AMOUNT, false},
    {"memory.lmem.utilization", TS_FIGURE_SHARE, false},
    {"dma_engines.gdma.bandwidth_gbps", TS_FIGURE_RATE, false},
    {"dma_engines.gdma.startup_latency_ns", TS_FIGURE_AMOUNT, false},
    {"dma_engines.gdma.efficiency", TS_FIGURE_SHARE, false},
    {"dma_engines.sdma.bandwidth_gbps", TS_FIGURE_RATE, false},
    {"dma_engines.sdma.startup_latency_ns", TS_FIGURE_AMOUNT, false},
    {"dma_engines.sdma.efficiency", TS_FIGURE_SHARE, false},
    {"hau.sort_width", TS_FIGURE_COUNT, false},
    {"hau.compare_cycles", TS_FIGURE_AMOUNT, false},
    {"hau.init_cycles", TS_FIGURE_AMOUNT, false},
    {"noc.topology", TS_FIGURE_TEXT, true},
    {"noc.mesh_cols", TS_FIGURE_COUNT, false},
    {"noc.mesh_rows", TS_FIGURE_COUNT, false},
    {"noc.bandwidth_gbps", TS_FIGURE_RATE, false},
    {"noc.latency_ns", TS_FIGURE_AMOUNT, false},
    {"pcie_gbps", TS_FIGURE_RATE, true},
    {0},
};

static double engine_gb_s(const ts_node *document, const char *path)
{
    const ts_node *engine = ts_figure_node(document, path);
    return ts_figure(engine, "bandwidth_gbps") * ts_figure(engine, "efficiency");
}

static void read_memory(const ts_node *document, double cores, ts_chip *chip)
{
    const ts_node *gmem = ts_figure_node(document, "memory.gmem");
    const ts_node *lmem = ts_figure_node(document, "memory.lmem");
    const double core_gb_s =
        fmin(engine_gb_s(document, "dma_engines.gdma"), ts_figure(lmem, "bandwidth_gbps"));
    chip->hbm_efficiency =
        fmin(ts_figure(gmem, "utilization"), cores * core_gb_s / ts_figure(gmem, "bandwidth_gbps"));
    chip->launch_ps =
        llround(1e3 * (ts_figure(document, "dma_engines.gdma.startup_latency_ns") +
                       ts_figure(gmem, "latency_ns") + ts_figure(lmem, "latency_ns")));
    chip->network_bytes_per_s = 1e9 * cores * engine_gb_s(document, "dma_engines.sdma");
    chip->pcie_bytes_per_s = 1e9 * ts_figure(document, "pcie_gbps");

    const int64_t align_bits = 8 * (int64_t)ts_figure_count(document, "align_bytes");
    for (int dtype = 0; dtype < TS_DTYPE_COUNT; dtype++) {
        chip->tile_rows[dtype] = 1;
        chip->tile_columns[dtype] =
            (int32_t)ts_divide_up(align_bits, ts_dtype_bits((ts_dtype)dtype));
    }
}

ts_status ts_chip_read_units(ts_arena *arena, const ts_node *document, ts_chip *chip, ts_error *err)
{
    TS_TRY(ts_figures_check(arena, document, "a chip", RULES, err));
    const double cores = ts_figure(document, "cores.count");
    const double lanes = cores * ts_figure(document, "cores.lanes_per_core");
    chip->mxu_count = (int32_t)cores;
    chip->mxu_rows_in = ts_figure_count(document, "compute_units.cube.m");
    chip->mxu_depth = ts_figure_count(document, "compute_units.cube.k");
    chip->mxu_width = ts_figure_count(document, "compute_units.cube.n");
    chip->mxu_clock_hz = 1e9 * ts_figure(document, "tiu_frequency_ghz");
    read_memory(document, cores, chip);
    TS_TRY(ts_read_dtype_rates(arena, document, "compute_units.cube.mac_per_lane",
                               2 * lanes * chip->mxu_clock_hz, chip->peak_ops_per_s,
                               chip->other_peak_ops_per_s, err));
    return ts_read_dtype_rates(arena, document, "compute_units.vector.eu_per_lane",
                               1e9 * lanes * ts_figure(document, "frequency_ghz"),
                               chip->vector_ops_per_s, NULL, err);
}
