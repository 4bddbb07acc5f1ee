/* Winograd's inner product on AVX2: 2 x 32 sums. Each step is paired with the one half way along.
 */
#include "mxu/kernel/halving.h"
#include <immintrin.h>
#include <string.h>

enum {
    ROWS = 2,
    VECTORS = TS_HALVING_WIDTH / 8,
};

typedef uint32_t words __attribute__((vector_size(32), may_alias));

/* One panel, with the sums that it adds to. */
typedef struct panel {
    const words *early, *late;
    int64_t steps; /* In each half. */
    char *sums;
    words column_terms[VECTORS];
} panel;

TS_INLINED words multiply_pairs(words a, words b)
{
    return (words)_mm256_madd_epi16((__m256i)a, (__m256i)b);
}

TS_INLINED words add_pairs(words a, words b)
{
    return (words)_mm256_add_epi16((__m256i)a, (__m256i)b);
}

TS_INLINED words spread(const char *at)
{
    int32_t word;
    memcpy(&word, at, sizeof word);
    return (words)_mm256_set1_epi32(word);
}

static uint32_t row_term(const char *row, int64_t depth)
{
    const words *early = (const words *)row, *late = (const words *)(row + depth);
    words sum = {0};
    for (int64_t v = 0; v < depth / (int64_t)sizeof sum; v++)
        sum -= multiply_pairs(early[v], late[v]);
    return sum[0] + sum[1] + sum[2] + sum[3] + sum[4] + sum[5] + sum[6] + sum[7];
}

static void find_column_terms(panel *at)
{
    words sums[VECTORS] = {{0}};
    for (int64_t step = 0; step < at->steps; step++)
#pragma GCC unroll 4
        for (int v = 0; v < VECTORS; v++)
            sums[v] -= multiply_pairs(at->early[step * VECTORS + v], at->late[step * VECTORS + v]);
    memcpy(at->column_terms, sums, sizeof sums);
}

TS_INLINED void run_tile(const ts_halving *product, const panel *at, int64_t row, const int rows)
{
    const int64_t row_bytes = product->left.row_bytes, half_bytes = at->steps * 4;
    const char *left = product->left.data + row * row_bytes;
    const words *early = at->early, *late = at->late;
    const int count = rows * VECTORS;
    words sums[ROWS * VECTORS], pending = {0};
#pragma GCC unroll 8
    for (int i = 0; i < count; i++)
        sums[i] = at->column_terms[i % VECTORS] + product->row_work[row + i / VECTORS];
    ts_slab_prefetch((ts_slab){at->sums + row * product->sums.row_bytes, product->sums.row_bytes,
                               rows, TS_HALVING_WIDTH},
                     4);
    /* Each row reads the panel afresh, and each product is added one turn late. The
     * assembly holds the compiler to that order, which is a fifth faster on Zen than its own. */
#pragma GCC unroll 2
    for (; early < at->late; early += VECTORS, late += VECTORS, left += 4)
#pragma GCC unroll 2
        for (int r = 0; r < rows; r++) {
            __asm__ volatile("" : "+r"(early), "+r"(late));
            const words a = spread(left + r * row_bytes);
            const words b = spread(left + r * row_bytes + half_bytes);
#pragma GCC unroll 4
            for (int v = 0; v < VECTORS; v++) {
                const words next = multiply_pairs(add_pairs(a, late[v]), add_pairs(b, early[v]));
                words *previous = &sums[(r * VECTORS + v + count - 1) % count];
                __asm__ volatile("vpaddd %1, %0, %0" : "+x"(*previous) : "x"(pending), "x"(next));
                pending = next;
            }
        }
    sums[count - 1] += pending;
    const bool first = product->first;
#pragma GCC unroll 8
    for (int i = 0; i < count; i++) {
        words *total =
            (words *)(at->sums + (row + i / VECTORS) * product->sums.row_bytes) + i % VECTORS;
        *total = sums[i] + (first ? (words){0} : *total);
    }
}

void ts_halving_avx2(const ts_halving *product)
{
    const int64_t rows = product->sums.rows, depth = product->left.columns;
    for (int64_t r = 0; r < rows; r++)
        product->row_work[r] = row_term(product->left.data + r * product->left.row_bytes, depth);
    for (int64_t column = 0; column < product->sums.columns; column += TS_HALVING_WIDTH) {
        panel at = {.early = (const words *)(product->right + column * depth * 2),
                    .steps = depth / 4,
                    .sums = product->sums.data + column * 4};
        at.late = at.early + at.steps * VECTORS;
        find_column_terms(&at);
        int64_t row = 0;
        for (; row + ROWS <= rows; row += ROWS)
            run_tile(product, &at, row, ROWS);
        for (; row < rows; row++)
            run_tile(product, &at, row, 1);
    }
}
