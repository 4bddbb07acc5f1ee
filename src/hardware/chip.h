/* One chip's figures. Rates are for the whole chip. */
#pragma once
#include "config/node.h"
#include "tensor/shape.h"

/** Formats that some chips multiply but no tensor has: tf32 and fp4. */
enum {
    TS_OTHER_FORMATS = 2,
};

extern const char *const ts_other_format_names[TS_OTHER_FORMATS];

typedef struct ts_chip {
    const char *name;
    const ts_node *document;
    int32_t cores;
    int32_t jax_devices;          /* 2 where JAX shows each core as a device. */
    double core_link_bytes_per_s; /* Between two such devices. */
    double core_link_latency_us;

    int32_t mxu_count;   /* On the chip. */
    int32_t mxu_depth;   /* Rows of weights that a tile holds: the K of one pass. */
    int32_t mxu_width;   /* Columns of a tile. */
    int32_t mxu_rows_in; /* Input rows enter in multiples of this. */
    double mxu_clock_hz;
    double peak_ops_per_s[TS_DTYPE_COUNT]; /* 0 where the MXU lacks the dtype. */
    double other_peak_ops_per_s[TS_OTHER_FORMATS];
    double compute_efficiency; /* The sustained share of the peak. */
    double vector_ops_per_s[TS_DTYPE_COUNT];
    double overlap_rate; /* The share of the shorter of compute and HBM time that is hidden. */
    int64_t launch_ps;
    int64_t exposed_bytes;     /* Of an op's HBM traffic: its first reads and last writes. */
    int32_t weight_fifo_tiles; /* 0 unless DRAM holds only weights, as on TPU v1. */
    int32_t accumulator_rows;

    int64_t hbm_bytes; /* Usable. */
    double hbm_bytes_per_s;
    double hbm_efficiency;
    int64_t installed_sram_bytes;
    int64_t sram_bytes;         /* What tiling may use. */
    double pcie_bytes_per_s;    /* 0 if the chip file gives none. */
    double network_bytes_per_s; /* What its DMA engines can send on all links; may be infinite. */

    int32_t tile_rows[TS_DTYPE_COUNT]; /* Of an array in HBM. */
    int32_t tile_columns[TS_DTYPE_COUNT];
} ts_chip;

/** A chip by its path, by chips/NAME.yaml beside the file that names it, or else by a shipped
 * file's name; `changes`, which may be null, is laid over it. */
ts_status ts_chip_load(ts_arena *arena, const ts_node *name, const ts_node *changes,
                       const ts_chip **chip, ts_error *err);

/** The shape that an array takes in HBM, its last dimensions padded to whole tiles. */
ts_shape ts_chip_padded_shape(const ts_chip *chip, ts_dtype dtype, const ts_shape *shape);
int64_t ts_chip_padded_bytes(const ts_chip *chip, ts_dtype dtype, const ts_shape *shape);
