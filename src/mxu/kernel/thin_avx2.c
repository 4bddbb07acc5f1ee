/* Thin products of floats on AVX2: eight rows at a time. */
#include "mxu/matrix.h"
#include <immintrin.h>

typedef __m256 vector;

enum {
    LANES = 8,
    WORDS = 4,
    MOST_COLUMNS = 4,
};

TS_INLINED vector loaded_words(const char *from, int bytes)
{
    if (bytes == sizeof(vector))
        return _mm256_loadu_ps((const float *)from);
    const __m256i index = _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7);
    const __m256i whole = _mm256_set1_epi32(bytes / 4);
    const __m256i words =
        _mm256_maskload_epi32((const int *)from, _mm256_cmpgt_epi32(whole, index));
    const int odd_bf16 = bytes % 4 ? ((const uint16_t *)from)[bytes / 2 - 1] : 0;
    return (vector)(words | (_mm256_set1_epi32(odd_bf16) & _mm256_cmpeq_epi32(whole, index)));
}

TS_INLINED __m128 first_bytes(const char *from, int bytes)
{
    return bytes == sizeof(__m128) ? _mm_loadu_ps((const float *)from)
                                   : _mm256_castps256_ps128(loaded_words(from, bytes));
}

TS_INLINED void transposed_words(vector words[WORDS], const char *const rows[LANES], int64_t byte,
                                 int bytes)
{
    vector pairs[WORDS];
#pragma GCC unroll 4
    for (int r = 0; r < WORDS; r++)
        pairs[r] = _mm256_set_m128(first_bytes(rows[r + WORDS] + byte, bytes),
                                   first_bytes(rows[r] + byte, bytes));
    const vector low[] = {_mm256_unpacklo_ps(pairs[0], pairs[1]),
                          _mm256_unpacklo_ps(pairs[2], pairs[3])};
    const vector high[] = {_mm256_unpackhi_ps(pairs[0], pairs[1]),
                           _mm256_unpackhi_ps(pairs[2], pairs[3])};
    words[0] = _mm256_shuffle_ps(low[0], low[1], 0x44);
    words[1] = _mm256_shuffle_ps(low[0], low[1], 0xee);
    words[2] = _mm256_shuffle_ps(high[0], high[1], 0x44);
    words[3] = _mm256_shuffle_ps(high[0], high[1], 0xee);
}

TS_INLINED vector multiply_add(vector sum, vector left, float right)
{
    return _mm256_fmadd_ps(left, _mm256_set1_ps(right), sum);
}

#include "mxu/kernel/dots_loop.h"
#include "mxu/kernel/row_loop.h"

const ts_dots_kernel ts_dots_float_avx2 = {run_dots, MOST_COLUMNS};

void ts_row_pass_avx2(const ts_row_pass *pass)
{
    run_row_pass(pass);
}
