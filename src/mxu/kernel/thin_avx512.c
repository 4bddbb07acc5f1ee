/* Thin products of floats on AVX-512: a cache line of each of sixteen rows at a time. */
#include "mxu/matrix.h"
#include <immintrin.h>

typedef __m512 vector;

enum {
    LANES = 16,
    WORDS = 16,
    MOST_COLUMNS = 8,
};

TS_INLINED vector loaded_words(const char *from, int bytes)
{
    return (vector)_mm512_maskz_loadu_epi8(UINT64_MAX >> (64 - bytes), from);
}

TS_INLINED void transposed_words(vector words[WORDS], const char *const rows[LANES], int64_t byte,
                                 int bytes)
{
    vector next[WORDS];
#pragma GCC unroll 16
    for (int r = 0; r < LANES; r++)
        words[r] = loaded_words(rows[r] + byte, bytes);
#pragma GCC unroll 8
    for (int i = 0; i < WORDS; i += 2) {
        next[i] = _mm512_unpacklo_ps(words[i], words[i + 1]);
        next[i + 1] = _mm512_unpackhi_ps(words[i], words[i + 1]);
    }
#pragma GCC unroll 8
    for (int i = 0; i < WORDS; i += 2) {
        const int from = i / 4 * 4 + i / 2 % 2;
        words[i] = _mm512_shuffle_ps(next[from], next[from + 2], 0x44);
        words[i + 1] = _mm512_shuffle_ps(next[from], next[from + 2], 0xee);
    }
    /* Each quarter of a register is now transposed; the quarters themselves follow. */
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
        const vector even[] = {_mm512_shuffle_f32x4(words[i], words[i + 4], 0x88),
                               _mm512_shuffle_f32x4(words[i + 8], words[i + 12], 0x88)};
        const vector odd[] = {_mm512_shuffle_f32x4(words[i], words[i + 4], 0xdd),
                              _mm512_shuffle_f32x4(words[i + 8], words[i + 12], 0xdd)};
        words[i] = _mm512_shuffle_f32x4(even[0], even[1], 0x88);
        words[i + 4] = _mm512_shuffle_f32x4(odd[0], odd[1], 0x88);
        words[i + 8] = _mm512_shuffle_f32x4(even[0], even[1], 0xdd);
        words[i + 12] = _mm512_shuffle_f32x4(odd[0], odd[1], 0xdd);
    }
}

TS_INLINED vector multiply_add(vector sum, vector left, float right)
{
    return _mm512_fmadd_ps(left, _mm512_set1_ps(right), sum);
}

#include "mxu/kernel/dots_loop.h"
#include "mxu/kernel/row_loop.h"

const ts_dots_kernel ts_dots_float_avx512 = {run_dots, MOST_COLUMNS};

void ts_row_pass_avx512(const ts_row_pass *pass)
{
    run_row_pass(pass);
}
