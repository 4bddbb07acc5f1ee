/* The loop of the float dots kernels. Each lane sums one row, in order, so rows are transposed in
 * registers as they are read.
 *
 * The including file first defines:
 *   vector            a register of LANES floats
 *   WORDS             how many 32-bit words of each row are read at a time
 *   MOST_COLUMNS      4 or 8
 *   transposed_words  (the WORDS vectors, the rows, an offset, how many bytes may be read)
 *   multiply_add      (sum, left lanes, one right element) */
#pragma once
#include "mxu/kernel/lanes.h"

enum {
    GROUP_BYTES = 4 * WORDS,
    MOST_PASSES = 4,
};

typedef struct row_group {
    const char *rows[LANES]; /* The last is repeated if there are too few. */
    ts_lookahead next;
    vector totals[MOST_COLUMNS];
} row_group;

/* Only as constants do these let the sums stay in registers. */
typedef struct layout {
    int columns, per_word;
} layout;

TS_INLINED void add_element(vector *sums, const vector words[WORDS], const ts_dots *dots, int64_t k,
                            int index, const layout is)
{
    const vector left = floats_in(words[index / is.per_word], index % 2, is.per_word);
    const float *right = (const float *)dots->right + (k + index) * is.columns;
#pragma GCC unroll 8
    for (int c = 0; c < is.columns; c++)
        sums[c] = multiply_add(sums[c], left, right[c]);
}

TS_INLINED void add_groups(vector sums[][MOST_COLUMNS], row_group *at, const ts_dots *dots,
                           int64_t k, const int passes, const layout is)
{
    vector words[MOST_PASSES][WORDS];
#pragma GCC unroll 4
    for (int p = 0; p < passes; p++)
        transposed_words(words[p], at->rows, (k + p * dots->depth) * (4 / is.per_word),
                         GROUP_BYTES);
#pragma GCC unroll 32
    for (int e = 0; e < WORDS * is.per_word; e++) {
        if (e % (2 * is.per_word) == 0) /* The next rows arrive as fast as these are used. */
            ts_fetch_lines(&at->next, passes * LANES * 8 / TS_LINE_BYTES);
#pragma GCC unroll 4
        for (int p = 0; p < passes; p++)
            add_element(sums[p], words[p], dots, k + p * dots->depth, e, is);
    }
}

/* Several passes may run side by side, since each must wait for its own last sum. */
TS_INLINED void run_passes(row_group *at, const ts_dots *dots, int64_t k, int64_t length,
                           const int passes, const layout is)
{
    const int group = WORDS * is.per_word, element_bytes = 4 / is.per_word;
    const int rest = (int)(length % group);
    vector sums[MOST_PASSES][MOST_COLUMNS];
#pragma GCC unroll 8
    for (int i = 0; i < passes * is.columns; i++)
        sums[i / is.columns][i % is.columns] = (vector){0};
    for (int64_t done = 0; done + group <= length; done += group)
        add_groups(sums, at, dots, k + done, passes, is);
#pragma GCC unroll 4
    for (int p = 0; p < passes; p++) {
        if (rest > 0) {
            const int64_t from = k + (p + 1) * length - rest;
            vector words[WORDS];
            transposed_words(words, at->rows, from * element_bytes, rest * element_bytes);
            for (int e = 0; e < rest; e++)
                add_element(sums[p], words, dots, from, e, is);
        }
#pragma GCC unroll 8
        for (int c = 0; c < is.columns; c++)
            at->totals[c] += sums[p][c];
    }
}

TS_INLINED void run_rows(row_group *at, const ts_dots *dots, const layout is)
{
    const int64_t depth = dots->depth, end = dots->left.columns;
    int64_t k = 0;
    for (; is.columns == 1 && k + 4 * depth <= end; k += 4 * depth)
        run_passes(at, dots, k, depth, 4, is);
    for (; is.columns < 4 && k + 2 * depth <= end; k += 2 * depth)
        run_passes(at, dots, k, depth, 2, is);
    for (; k < end; k += depth)
        run_passes(at, dots, k, ts_min(depth, end - k), 1, is);
}

TS_INLINED void run_columns(row_group *at, const ts_dots *dots, const int per_word)
{
    if (dots->sums.columns == 1)
        run_rows(at, dots, (layout){1, per_word});
    else if (dots->sums.columns == 2)
        run_rows(at, dots, (layout){2, per_word});
    else if (dots->sums.columns <= 4 || MOST_COLUMNS == 4)
        run_rows(at, dots, (layout){4, per_word});
    else
        run_rows(at, dots, (layout){MOST_COLUMNS, per_word});
}

static void run_dots(const ts_dots *dots)
{
    const ts_slab left = dots->left;
    for (int64_t row = 0; row < left.rows; row += LANES) {
        const ts_slab sums = ts_slab_rows(dots->sums, row, LANES);
        row_group at;
        at.next = (ts_lookahead){left.data + (row + LANES) * left.row_bytes, left.row_bytes,
                                 left.columns * (dots->dtype == TS_F32 ? 4 : 2), 0};
#pragma GCC unroll 8
        for (int c = 0; c < MOST_COLUMNS; c++)
            at.totals[c] = (vector){0};
        for (int r = 0; r < LANES; r++)
            at.rows[r] = left.data + ts_min(row + r, left.rows - 1) * left.row_bytes;
        for (int64_t r = 0; r < sums.rows && !dots->first; r++)
            for (int64_t c = 0; c < sums.columns; c++)
                at.totals[c][r] = ((const float *)(sums.data + r * sums.row_bytes))[c];
        if (dots->dtype == TS_F32)
            run_columns(&at, dots, 1);
        else
            run_columns(&at, dots, 2);
        for (int64_t r = 0; r < sums.rows; r++)
            for (int64_t c = 0; c < sums.columns; c++)
                ((float *)(sums.data + r * sums.row_bytes))[c] = ts_settled(at.totals[c][r]);
    }
}
