/* Each lane sums one row, in order, so eight rows are transposed in registers as they are read. */
#include "mxu/kernel/kernel.h"
#include "tensor/convert.h"
#include <immintrin.h>
#include <math.h>

enum {
    LANES = 8,
    WORDS = 4, /* Of each row at a time. */
    CHAINS = 2,
    BYTES_AHEAD = 256,
};

/* One pass of eight rows. Two run side by side, since each must wait for its own last sum. */
typedef struct chain {
    int64_t row, k, length;
    const char *rows[LANES]; /* From k. The last is repeated if there are too few. */
    __m256 sums[TS_MOST_DOT_COLUMNS];
} chain;

TS_INLINED void transposed_words(__m256 words[WORDS], const chain *at, int64_t byte)
{
    __m256 rows[WORDS];
#pragma GCC unroll 4
    for (int r = 0; r < WORDS; r++)
        rows[r] = _mm256_loadu2_m128((const float *)(at->rows[r + WORDS] + byte),
                                     (const float *)(at->rows[r] + byte));
    const __m256 low[] = {_mm256_unpacklo_ps(rows[0], rows[1]),
                          _mm256_unpacklo_ps(rows[2], rows[3])};
    const __m256 high[] = {_mm256_unpackhi_ps(rows[0], rows[1]),
                           _mm256_unpackhi_ps(rows[2], rows[3])};
    words[0] = _mm256_shuffle_ps(low[0], low[1], 0x44);
    words[1] = _mm256_shuffle_ps(low[0], low[1], 0xee);
    words[2] = _mm256_shuffle_ps(high[0], high[1], 0x44);
    words[3] = _mm256_shuffle_ps(high[0], high[1], 0xee);
}

TS_INLINED __m256 element_of(const __m256 words[WORDS], int index, const int per_word)
{
    const __m256i bits = (__m256i)words[index / per_word];
    return per_word == 1 ? words[index]
           : index % 2   ? (__m256)_mm256_and_si256(bits, _mm256_set1_epi32(-65536))
                         : (__m256)_mm256_slli_epi32(bits, 16);
}

/* Elements `from` to `end` of each chain, in whole groups of words; gives where it stopped. */
TS_INLINED int64_t run_words(const ts_dots *dots, chain *chains, int64_t from, int64_t end,
                             const int count, const int columns, const int per_word)
{
    const int group = WORDS * per_word;
    __m256 sums[CHAINS][TS_MOST_DOT_COLUMNS];
#pragma GCC unroll 8
    for (int i = 0; i < count * columns; i++)
        sums[i / columns][i % columns] = chains[i / columns].sums[i % columns];
    for (; from + group <= end; from += group)
#pragma GCC unroll 2
        for (int h = 0; h < count; h++) {
            const float *right = (const float *)dots->right + chains[h].k + from;
            const int64_t byte = from / per_word * 4, turn = byte / 16 % 4 * 2;
            __builtin_prefetch(chains[h].rows[turn] + byte + BYTES_AHEAD, 0, 2);
            __builtin_prefetch(chains[h].rows[turn + 1] + byte + BYTES_AHEAD, 0, 2);
            __m256 words[WORDS];
            transposed_words(words, &chains[h], byte);
#pragma GCC unroll 8
            for (int e = 0; e < group; e++)
#pragma GCC unroll 4
                for (int c = 0; c < columns; c++)
                    sums[h][c] = _mm256_fmadd_ps(element_of(words, e, per_word),
                                                 _mm256_set1_ps(right[c * dots->left.columns + e]),
                                                 sums[h][c]);
        }
#pragma GCC unroll 8
    for (int i = 0; i < count * columns; i++)
        chains[i / columns].sums[i % columns] = sums[i / columns][i % columns];
    return from;
}

TS_INLINED int64_t run_columns(const ts_dots *dots, chain *chains, int64_t from, int64_t end,
                               const int count, const int per_word)
{
    if (dots->sums.columns == 1)
        return run_words(dots, chains, from, end, count, 1, per_word);
    if (dots->sums.columns == 2)
        return run_words(dots, chains, from, end, count, 2, per_word);
    return run_words(dots, chains, from, end, count, TS_MOST_DOT_COLUMNS, per_word);
}

TS_INLINED int64_t run_chains(const ts_dots *dots, chain *chains, int64_t from, int64_t end,
                              const int count)
{
    return dots->dtype == TS_F32 ? run_columns(dots, chains, from, end, count, 1)
                                 : run_columns(dots, chains, from, end, count, 2);
}

static void finish_chain(const ts_dots *dots, chain *at, int64_t done)
{
    done = done < at->length ? run_chains(dots, at, done, at->length, 1) : done;
    const ts_slab totals = ts_slab_rows(dots->sums, at->row, LANES);
    const bool fresh = dots->first && at->k == 0;
    for (int64_t c = 0; c < totals.columns; c++) {
        const float *right = (const float *)dots->right + c * dots->left.columns + at->k;
        for (int64_t r = 0; r < totals.rows; r++) {
            float sum = at->sums[c][r], *total = (float *)(totals.data + r * totals.row_bytes) + c;
            for (int64_t i = done; i < at->length; i++)
                sum = fmaf(dots->dtype == TS_F32
                               ? ((const float *)at->rows[r])[i]
                               : ts_f32_from_bf16(((const uint16_t *)at->rows[r])[i]),
                           right[i], sum);
            sum = fresh ? sum : *total + sum;
            *total = isnan(sum) ? ts_f32_from_bits(TS_ONE_NAN) : sum + 0.0F;
        }
    }
}

static void begin_chain(const ts_dots *dots, chain *at, int64_t row, int64_t k)
{
    const ts_slab left = dots->left;
    at->row = row;
    at->k = k;
    at->length = ts_min(dots->depth, left.columns - k);
    for (int r = 0; r < LANES; r++)
        at->rows[r] = left.data + ts_min(row + r, left.rows - 1) * left.row_bytes +
                      k * (dots->dtype == TS_F32 ? 4 : 2);
    for (int c = 0; c < TS_MOST_DOT_COLUMNS; c++)
        at->sums[c] = _mm256_setzero_ps();
}

void ts_dots_float_avx2(const ts_dots *dots)
{
    chain chains[CHAINS];
    int count = 0;
    for (int64_t row = 0; row < dots->left.rows; row += LANES)
        for (int64_t k = 0; k < dots->left.columns; k += dots->depth) {
            begin_chain(dots, &chains[count++], row, k);
            if (count < CHAINS)
                continue;
            const int64_t done =
                run_chains(dots, chains, 0, ts_min(chains[0].length, chains[1].length), CHAINS);
            finish_chain(dots, &chains[0], done);
            finish_chain(dots, &chains[1], done);
            count = 0;
        }
    if (count > 0)
        finish_chain(dots, chains, 0);
}
