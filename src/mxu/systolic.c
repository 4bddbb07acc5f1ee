#include "mxu/systolic.h"
#include "base/numbers.h"

const char *const ts_dataflow_names[TS_DATAFLOW_COUNT] = {"ws", "os", "is"};

ts_folding ts_systolic_fold(const ts_systolic_array *array, ts_product_sizes sizes)
{
    ts_folding fold = {.down = sizes.k, .across = sizes.n, .streamed = sizes.m};
    if (array->dataflow == TS_INPUT_STATIONARY)
        fold = (ts_folding){.down = sizes.k, .across = sizes.m, .streamed = sizes.n};
    if (array->dataflow == TS_OUTPUT_STATIONARY)
        fold = (ts_folding){.down = sizes.m, .across = sizes.n, .streamed = sizes.k};
    else
        fold.load_cycles = array->rows;
    fold.tiles_down = ts_divide_up(fold.down, array->rows);
    fold.tiles_across = ts_divide_up(fold.across, array->columns);
    fold.tiles =
        ts_multiply_capped(sizes.batch, ts_multiply_capped(fold.tiles_down, fold.tiles_across));
    return fold;
}

static int64_t product_of(int64_t a, int64_t b, int64_t c, int64_t d)
{
    return ts_multiply_capped(ts_multiply_capped(a, b), ts_multiply_capped(c, d));
}

static ts_sram_accesses count_accesses(ts_dataflow dataflow, ts_folding fold, int64_t batch)
{
    const int64_t held = product_of(batch, fold.down, fold.across, 1);
    const int64_t sideways = product_of(batch, fold.down, fold.streamed, fold.tiles_across);
    const int64_t downwards = product_of(batch, fold.across, fold.streamed, fold.tiles_down);
    const int64_t refetched = product_of(batch, fold.across, fold.streamed, fold.tiles_down - 1);
    if (dataflow == TS_OUTPUT_STATIONARY)
        return (ts_sram_accesses){sideways, downwards, 0, held};
    if (dataflow == TS_INPUT_STATIONARY)
        return (ts_sram_accesses){held, sideways, refetched, downwards};
    return (ts_sram_accesses){sideways, held, refetched, downwards};
}

ts_systolic_count ts_systolic_cycles(const ts_systolic_array *array, ts_product_sizes sizes)
{
    const ts_folding fold = ts_systolic_fold(array, sizes);
    /* With overlap only the first tile starts on an empty array. The others wait just for the part
     * of their load that outlasts the tile before. */
    const int64_t alone = array->overlap ? 1 : fold.tiles;
    const int64_t wait_cycles = ts_max(0, fold.load_cycles - fold.streamed);
    ts_systolic_count count = {
        .load_cycles = ts_add_capped(ts_multiply_capped(alone, fold.load_cycles),
                                     ts_multiply_capped(fold.tiles - alone, wait_cycles)),
        .fill_cycles = ts_multiply_capped(alone, array->rows - 1),
        .streaming_cycles = ts_multiply_capped(fold.tiles, fold.streamed),
        .drain_cycles = ts_multiply_capped(alone, array->columns - 1),
        .sram = count_accesses(array->dataflow, fold, sizes.batch),
    };
    count.cycles = ts_add_capped(ts_add_capped(count.load_cycles, count.fill_cycles),
                                 ts_add_capped(count.streaming_cycles, count.drain_cycles));
    return count;
}
