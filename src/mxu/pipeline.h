/* A product on a chip like TPU v1, whose DRAM holds only weights (Jouppi et al., 2017).
 *
 * Weight tiles come through a FIFO, inputs from the unified buffer, and sums collect in
 * accumulators until Activate moves them back. The host's link, the weight fetcher, the matrix unit
 * and the activation unit all work at once. */
#pragma once
#include "mxu/timing.h"

typedef enum ts_stage {
    TS_STAGE_READ_HOST,
    TS_STAGE_READ_WEIGHTS,
    TS_STAGE_MULTIPLY,
    TS_STAGE_ACTIVATE,
    TS_STAGE_WRITE_HOST,
    TS_STAGE_COUNT,
} ts_stage;

/** The names of TPU v1's instructions. */
extern const char *const ts_stage_names[TS_STAGE_COUNT];

/** Times count from the product's start. Spans of one stage never overlap. */
typedef struct ts_stage_span {
    ts_stage stage;
    int64_t start_ps, end_ps;
} ts_stage_span;

typedef TS_LIST(ts_stage_span) ts_stage_spans;

typedef struct ts_pipelined_product {
    ts_product_sizes sizes; /* At least 1 each. */
    ts_dtype operand, result;
    bool from_host, to_host; /* The left operand and the result cross PCIe as it runs. */
} ts_pipelined_product;

typedef struct ts_pipeline_time {
    int64_t time_ps;
    int64_t busy_ps[TS_STAGE_COUNT];
    int64_t weight_tiles, weight_bytes; /* Fetched, padding and repeats included. */
} ts_pipeline_time;

static inline bool ts_has_weight_fifo(const ts_chip *chip)
{
    return chip->weight_fifo_tiles > 0;
}

/** With an arena, also lists the spans: one for each tile, or for each stage of a large product. */
ts_pipeline_time ts_pipeline_run(const ts_chip *chip, const ts_pipelined_product *product,
                                 ts_arena *arena, ts_stage_spans *spans);
