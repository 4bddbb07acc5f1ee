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
    const ts_slab *ahead; /* To fetch, a part with each pass. */
    int64_t ahead_step_bytes;
} tile;

TS_INLINED vector start_of_row(const char *after_row)
{
    lane offset = 0;
    if (ROW_OFFSETS)
        memcpy(&offset, after_row, sizeof offset);
    return (vector){0} + offset;
}

TS_INLINED vector settled(vector sum)
{
    const vector positive_zeros = sum + (vector){0};
    const lane_bits is_number = positive_zeros == sum;
    return (vector)(((lane_bits)positive_zeros & is_number) | (TS_ONE_NAN & ~is_number));
}

TS_INLINED void add_pass(tile at, vector sums[TS_STRIP_ROWS][VECTORS], const int rows,
                         const int vectors, const bool fresh, const bool last)
{
#pragma GCC unroll 6
    for (int r = 0; r < rows; r++, at.sums += at.row_bytes) {
        /* Or else the compiler keeps the address of every vector, on the stack. */
        __asm__ volatile("" : "+r"(at.sums));
        stored_vector *totals = (stored_vector *)at.sums;
#pragma GCC unroll 4
        for (int v = 0; v < vectors; v++) {
            vector total = sums[r][v];
            if (!fresh)
                total += totals[v];
            if (IS_FLOAT && last)
                total = settled(total);
            totals[v] = total;
        }
    }
}

/* One pass, or two whole ones side by side. */
TS_INLINED void run_pass(const ts_strip *strip, tile at, int64_t step, const int rows,
                         const int vectors, const int passes)
{
    const int64_t length = strip->pass_steps, end = ts_min(step + length, strip->steps);
    const char *left = strip->left;
    const int64_t left_bytes = strip->left_row_bytes;
    ts_slab part = *at.ahead;
    part.data += step * at.ahead_step_bytes;
    part.columns = passes * (end - step) * at.ahead_step_bytes;
    ts_slab_prefetch(part, 1);
    vector sums[2][TS_STRIP_ROWS][VECTORS];
#pragma GCC unroll 6
    for (int r = 0; r < rows; r++)
#pragma GCC unroll 4
        for (int v = 0; v < vectors; v++)
            sums[0][r][v] = sums[1][r][v] = start_of_row(left + r * left_bytes + end * 4);
#pragma GCC unroll 4
    for (int64_t first = step; first < end; first++)
#pragma GCC unroll 2
        for (int p = 0; p < passes; p++) {
            const int64_t k = first + p * length;
            const stored_vector *words = (const stored_vector *)at.right + k * VECTORS;
            vector right[VECTORS];
#pragma GCC unroll 4
            for (int v = 0; v < vectors; v++)
                right[v] = words[v];
#pragma GCC unroll 6
            for (int r = 0; r < rows; r++)
#pragma GCC unroll 4
                for (int v = 0; v < vectors; v++)
                    sums[p][r][v] =
                        multiply_add(sums[p][r][v], left + r * left_bytes + k * 4, right[v]);
        }
#pragma GCC unroll 2
    for (int p = 0; p < passes; p++) {
        const bool fresh = strip->first && step + p == 0;
        if (IS_FLOAT && strip->last && end + p * length == strip->steps)
            add_pass(at, sums[p], rows, vectors, fresh, true);
        else if (fresh)
            add_pass(at, sums[p], rows, vectors, true, false);
        else
            add_pass(at, sums[p], rows, vectors, false, false);
    }
}

TS_INLINED void run_passes(const ts_strip *strip, tile at, const int rows, const int vectors)
{
    int64_t step = 0;
    /* A tile of one vector has too few sums to keep the multipliers busy. */
    for (; IS_FLOAT && vectors == 1 && step + 2 * strip->pass_steps <= strip->steps;
         step += 2 * strip->pass_steps)
        run_pass(strip, at, step, rows, 1, 2);
    for (; step < strip->steps; step += strip->pass_steps)
        run_pass(strip, at, step, rows, vectors, 1);
}

/* Only with both counts constant do the sums stay in registers. */
TS_INLINED void run_rows(const ts_strip *strip, tile at, const int vectors)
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

static void run_tile(const ts_strip *strip, tile at, int64_t vectors)
{
    if (vectors == VECTORS)
        run_rows(strip, at, VECTORS);
    else if (vectors == 1 || VECTORS == 2)
        run_rows(strip, at, 1);
    else if (vectors == 2)
        run_rows(strip, at, 2);
    else
        run_rows(strip, at, VECTORS - 1);
}

TS_INLINED void copy_lanes(void *to, const void *from, int64_t count)
{
#ifdef __AVX512F__
    const int64_t last = count / LANES;
#pragma GCC unroll 3
    for (int v = 0; v < VECTORS - 1; v++)
        if (v < last)
            ((stored_vector *)to)[v] = ((const stored_vector *)from)[v];
    const __mmask16 mask = (__mmask16)((1U << count % LANES) - 1);
    _mm512_mask_storeu_epi32((stored_vector *)to + last, mask,
                             _mm512_maskz_loadu_epi32(mask, (const stored_vector *)from + last));
#else
    memcpy(to, from, (size_t)count * sizeof(lane));
#endif
}

/* Columns that end inside a vector go through a whole tile, so that nothing past them is touched.
 */
static void run_ragged_tile(const ts_strip *strip, tile at, int64_t columns)
{
    vector whole[TS_STRIP_ROWS][VECTORS];
    for (int r = 0; r < strip->sums.rows && !strip->first; r++) {
        whole[r][columns / LANES] = (vector){0};
        copy_lanes(whole[r], at.sums + r * at.row_bytes, columns);
    }
    tile padded = at;
    padded.sums = (char *)whole;
    padded.row_bytes = sizeof whole[0];
    run_tile(strip, padded, columns / LANES + 1);
    for (int r = 0; r < strip->sums.rows; r++)
        copy_lanes(at.sums + r * at.row_bytes, whole[r], columns);
}

static void run_strip(const ts_strip *strip)
{
    ts_slab ahead;
    tile at = {strip->right.data, strip->sums.data, strip->sums.row_bytes, &ahead,
               ts_divide_up(strip->ahead.columns, strip->steps)};
    const int64_t share = ts_divide_up(TS_STRIP_ROWS, ts_divide_up(strip->sums.columns, WIDTH));
    for (int64_t rest = strip->sums.columns, row = 0; rest > 0; rest -= WIDTH, row += share) {
        const int64_t columns = ts_min(rest, WIDTH);
        /* The totals arrive while the first pass runs. */
        for (int r = 0; r < strip->sums.rows && strip->cold; r++)
            for (size_t byte = 0; byte < WIDTH * sizeof(lane); byte += TS_LINE_BYTES)
                __builtin_prefetch(at.sums + r * at.row_bytes + byte + TS_LINE_BYTES - 1, 1);
        ahead = ts_slab_rows(strip->ahead, row, share);
        if (columns % LANES == 0)
            run_tile(strip, at, columns / LANES);
        else
            run_ragged_tile(strip, at, columns);
        at.right += strip->right.panel_bytes;
        at.sums += WIDTH * sizeof(lane);
    }
}
