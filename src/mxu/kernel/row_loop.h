/* The loop of the kernels for one row. The including file first defines `vector`, LANES and
 * `multiply_add` as for kernel/dots_loop.h, and:
 *   loaded_words  (an address, how many bytes may be read) */
#pragma once
#include "mxu/kernel/lanes.h"

enum {
    ROWS_AT_ONCE = 8,
};

/* For bf16, the even columns and then the odd ones. */
typedef vector row_sums[2][TS_MOST_ROW_COLUMNS / LANES];

TS_INLINED void add_words(row_sums sums, const float *scales, ts_slab right, int64_t index,
                          int bytes, const int rows, const int per_word)
{
    vector held[] = {sums[0][index], sums[per_word - 1][index]};
#pragma GCC unroll 8
    for (int r = 0; r < rows; r++) {
        const vector words =
            loaded_words(right.data + r * right.row_bytes + index * (int64_t)sizeof words, bytes);
#pragma GCC unroll 2
        for (int half = 0; half < per_word; half++)
            held[half] = multiply_add(held[half], floats_in(words, half, per_word), scales[r]);
    }
#pragma GCC unroll 2
    for (int half = 0; half < per_word; half++)
        sums[half][index] = held[half];
}

TS_INLINED void add_rows(row_sums sums, const char *left, ts_slab right, int64_t k, const int rows,
                         const int per_word)
{
    const int64_t bytes = right.columns * (4 / per_word), size = sizeof(vector);
    float scales[ROWS_AT_ONCE];
#pragma GCC unroll 8
    for (int r = 0; r < rows; r++)
        scales[r] = ts_float_at(left, k + r, per_word == 1 ? TS_F32 : TS_BF16);
    right = ts_slab_rows(right, k, rows);
    ts_lookahead next = {right.data + rows * right.row_bytes, right.row_bytes, bytes, 0};
    for (int64_t index = 0; index < bytes / size; index++) {
        ts_fetch_lines(&next, (int)(rows * size / TS_LINE_BYTES));
        add_words(sums, scales, right, index, (int)size, rows, per_word);
    }
    if (bytes % size > 0)
        add_words(sums, scales, right, bytes / size, (int)(bytes % size), rows, per_word);
}

TS_INLINED void add_to_total(float *totals, const vector *sums, int64_t column, int64_t word)
{
    totals[column] = ts_settled(totals[column] + ((const float *)sums)[word]);
}

TS_INLINED void run_row(const ts_row_pass *pass, const int per_word)
{
    const ts_slab right = pass->right;
    const int64_t vectors = ts_divide_up(right.columns, (int64_t)LANES * per_word);
    row_sums sums;
    for (int half = 0; half < per_word; half++)
        memset(sums[half], 0, (size_t)vectors * sizeof(vector));
    int64_t k = 0;
    for (; k + ROWS_AT_ONCE <= right.rows; k += ROWS_AT_ONCE)
        add_rows(sums, pass->left, right, k, ROWS_AT_ONCE, per_word);
    for (; k < right.rows; k++)
        add_rows(sums, pass->left, right, k, 1, per_word);
    float *totals = pass->totals;
    if (pass->first)
        memset(totals, 0, (size_t)right.columns * sizeof *totals);
    const int64_t words = right.columns / per_word;
    for (int64_t word = 0; word < words; word++)
        for (int half = 0; half < per_word; half++)
            add_to_total(totals, sums[half], word * per_word + half, word);
    if (right.columns % per_word)
        add_to_total(totals, sums[0], right.columns - 1, words);
}

static void run_row_pass(const ts_row_pass *pass)
{
    if (pass->dtype == TS_F32)
        run_row(pass, 1);
    else
        run_row(pass, 2);
}
