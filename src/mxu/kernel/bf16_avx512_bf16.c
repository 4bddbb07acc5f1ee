/* bf16 on AVX-512 BF16: 6 x 64 sums, two steps of K an instruction. */
#include <immintrin.h>
#include <stdint.h>
#include <string.h>

typedef float lane;
typedef lane vector __attribute__((vector_size(64)));

enum {
    VECTORS = 4,
    ROW_OFFSETS = 0,
};

static inline vector multiply_add(vector sum, const char *left, vector right)
{
    int32_t word;
    memcpy(&word, left, sizeof word);
    return _mm512_dpbf16_ps(sum, (__m512bh)right, (__m512bh)_mm512_set1_epi32(word));
}

#include "mxu/kernel/strip_loop.h"

void ts_strip_bf16_avx512_bf16(const ts_strip *strip)
{
    run_strip(strip);
}

static void left_pairs(char *to, int64_t row_bytes, ts_slab from)
{
    const int64_t bytes = 2 * from.columns, whole = bytes / 64 * 64;
    const __mmask64 rest = (UINT64_C(1) << bytes % 64) - 1;
    for (int64_t r = 0; r < from.rows; r++, to += row_bytes, from.data += from.row_bytes) {
        for (int64_t at = 0; at < whole; at += 64)
            _mm512_storeu_si512(to + at, _mm512_rol_epi32(_mm512_loadu_si512(from.data + at), 16));
        if (rest)
            _mm512_storeu_si512(
                to + whole, _mm512_rol_epi32(_mm512_maskz_loadu_epi8(rest, from.data + whole), 16));
    }
}

const ts_packing ts_pack_bf16_pairs = {TS_BF16, TS_F32, 2, left_pairs, ts_right_bf16_pairs};
