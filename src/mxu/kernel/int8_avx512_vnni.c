/* int8 on AVX-512 VNNI: 6 x 64 sums, four steps of K an instruction. */
#include <immintrin.h>
#include <stdint.h>
#include <string.h>

typedef uint32_t lane;
typedef lane vector __attribute__((vector_size(64)));

enum {
    VECTORS = 4,
    ROW_OFFSETS = 1,
};

static inline vector multiply_add(vector sum, const char *left, vector right)
{
    int32_t word;
    memcpy(&word, left, sizeof word);
    return (vector)_mm512_dpbusd_epi32((__m512i)sum, (__m512i)right, _mm512_set1_epi32(word));
}

#include "mxu/kernel/strip_loop.h"

void ts_strip_int8_avx512_vnni(const ts_strip *strip)
{
    run_strip(strip);
}

TS_INLINED __m512i store_and_sum(char *to, __m512i quads, __m512i excess)
{
    _mm512_storeu_si512(to, quads);
    return _mm512_dpbusd_epi32(excess, _mm512_set1_epi8(INT8_MIN), quads);
}

static void left_quads(char *to, int64_t row_bytes, ts_slab from)
{
    const int64_t whole = from.columns / 64 * 64;
    const __mmask64 rest = (UINT64_C(1) << from.columns % 64) - 1;
    for (int64_t r = 0; r < from.rows; r++, to += row_bytes, from.data += from.row_bytes) {
        __m512i excess = _mm512_setzero_si512();
        for (int64_t at = 0; at < whole; at += 64)
            excess = store_and_sum(to + at, _mm512_loadu_si512(from.data + at), excess);
        if (rest)
            excess =
                store_and_sum(to + whole, _mm512_maskz_loadu_epi8(rest, from.data + whole), excess);
        const int32_t undo = -_mm512_reduce_add_epi32(excess);
        memcpy(to + ts_round_up(from.columns, 4), &undo, sizeof undo);
    }
}

const ts_packing ts_pack_int8_quads = {TS_INT8, TS_INT32, 4, left_quads, ts_right_int8_quads};
