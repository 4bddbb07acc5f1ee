/* The loop of every SIMD kernel: a tile of sums stays in registers for a whole pass.
 *
 * The including file first defines:
 *   lane           float or uint32_t: a sum
 *   vector         a register of lanes
 *   VECTORS        how many make the width of a panel: 2 or 4
 *   ROW_OFFSETS    whether sums start from the word after each left row
 *   multiply_add   (sum, the left word's address, the right words) */
#pragma once
#include "base/numbers.h"
#include "mxu/kernel/kernel.h"
#include <string.h>

#define INLINED static inline __attribute__((always_inline))

enum {
    LANES = sizeof(vector) / sizeof(lane),
    WIDTH = VECTORS * LANES,
    IS_FLOAT = _Generic((lane)0, float : true, default : false),
};

typedef int32_t lane_bits __attribute__((vector_size(sizeof(vector))));
typedef lane stored_vector __attribute__((vector_size(sizeof(vector)), aligned(4), may_alias));

typedef struct tile {
    const char *right;
    char *sums;
    int64_t row_bytes;
} tile;

INLINED stored_vector *sums_at(tile at, int row)
{
    return (stored_vector *)(at.sums + row * at.row_bytes);
}

INLINED vector start_of_row(const char *after_row)
{
    lane offset = 0;
    if (ROW_OFFSETS)
        memcpy(&offset, after_row, sizeof offset);
    return (vector){0} + offset;
}

INLINED void run_pass(const ts_strip *strip, tile at, int64_t step, const int rows,
                      const int vectors)
{
    const int64_t end = ts_min(step + strip->pass_steps, strip->steps);
    const char *left = strip->left;
    const int64_t left_bytes = strip->left_row_bytes;
    vector sums[TS_STRIP_ROWS][VECTORS];
#pragma GCC unroll 6
    for (int r = 0; r < rows; r++)
#pragma GCC unroll 4
        for (int v = 0; v < vectors; v++)
            sums[r][v] = start_of_row(left + r * left_bytes + end * 4);
#pragma GCC unroll 2
    for (int64_t k = step; k < end; k++) {
        const stored_vector *words = (const stored_vector *)at.right + k * VECTORS;
        vector right[VECTORS];
#pragma GCC unroll 4
        for (int v = 0; v < vectors; v++)
            right[v] = words[v];
#pragma GCC unroll 6
        for (int r = 0; r < rows; r++)
#pragma GCC unroll 4
            for (int v = 0; v < vectors; v++)
                sums[r][v] = multiply_add(sums[r][v], left + r * left_bytes + k * 4, right[v]);
    }
    const bool fresh = strip->first && step == 0;
#pragma GCC unroll 6
    for (int r = 0; r < rows; r++)
#pragma GCC unroll 4
        for (int v = 0; v < vectors; v++) {
            if (!fresh)
                sums[r][v] += sums_at(at, r)[v];
            sums_at(at, r)[v] = sums[r][v];
        }
}

INLINED void run_passes(const ts_strip *strip, tile at, const int rows, const int vectors)
{
    for (int64_t step = 0; step < strip->steps; step += strip->pass_steps)
        run_pass(strip, at, step, rows, vectors);
}

/* Only with both counts constant do the sums stay in registers. */
INLINED void run_rows(const ts_strip *strip, tile at, const int vectors)
{
    switch (strip->sums.rows) {
    case 1:
        run_passes(strip, at, 1, vectors);
        break;
    case 2:
        run_passes(strip, at, 2, vectors);
        break;
    case 3:
        run_passes(strip, at, 3, vectors);
        break;
    case 4:
        run_passes(strip, at, 4, vectors);
        break;
    case 5:
        run_passes(strip, at, 5, vectors);
        break;
    default:
        run_passes(strip, at, TS_STRIP_ROWS, vectors);
    }
}

static void settle_zeros_and_nans(tile at, int64_t rows, int vectors)
{
    for (int r = 0; r < rows; r++)
        for (int v = 0; v < vectors; v++) {
            const lane_bits bits = (lane_bits)(sums_at(at, r)[v] + (vector){0});
            const lane_bits is_nan = (bits & INT32_MAX) > 0x7f800000;
            sums_at(at, r)[v] = (vector)((bits & ~is_nan) | (is_nan & TS_ONE_NAN));
        }
}

static void run_tile(const ts_strip *strip, tile at, int vectors)
{
    if (vectors == VECTORS)
        run_rows(strip, at, VECTORS);
    else if (vectors == 1)
        run_rows(strip, at, 1);
    else if (VECTORS > 2)
        run_rows(strip, at, 2);
    if (IS_FLOAT && strip->last)
        settle_zeros_and_nans(at, strip->sums.rows, vectors);
}

/* The last columns go through a whole tile, so that nothing past them is touched. */
static void run_ragged_tile(const ts_strip *strip, tile at, int64_t columns)
{
    vector whole[TS_STRIP_ROWS][VECTORS];
    const size_t bytes = (size_t)columns * sizeof(lane);
    for (int r = 0; r < strip->sums.rows && !strip->first; r++) {
        memset(whole[r], 0, sizeof whole[r]);
        memcpy(whole[r], sums_at(at, r), bytes);
    }
    const int vectors = (int)ts_divide_up(columns, LANES);
    run_tile(strip, (tile){at.right, (char *)whole, sizeof whole[0]},
             vectors > 2 ? VECTORS : vectors);
    for (int r = 0; r < strip->sums.rows; r++)
        memcpy(sums_at(at, r), whole[r], bytes);
}

static void run_strip(const ts_strip *strip)
{
    tile at = {strip->right.data, strip->sums.data, strip->sums.row_bytes};
    int64_t columns = strip->sums.columns;
    for (; columns >= WIDTH; columns -= WIDTH) {
        /* The totals arrive while the first pass runs. */
        for (int r = 0; r < strip->sums.rows; r++)
            for (size_t byte = 0; byte < WIDTH * sizeof(lane); byte += TS_LINE_BYTES)
                __builtin_prefetch((char *)sums_at(at, r) + byte + TS_LINE_BYTES - 1, 1);
        run_tile(strip, at, VECTORS);
        at.right += strip->right.panel_bytes;
        at.sums += WIDTH * sizeof(lane);
    }
    if (columns > 0)
        run_ragged_tile(strip, at, columns);
}
